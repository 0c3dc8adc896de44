"""Stored runs and what they show. Nothing here plays a game."""
