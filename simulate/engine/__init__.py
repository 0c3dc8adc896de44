"""Plays settings in chunks, on threads or on a cluster."""
