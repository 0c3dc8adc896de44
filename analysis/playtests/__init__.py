"""Logs of real games: reading them, and saying what they show."""
