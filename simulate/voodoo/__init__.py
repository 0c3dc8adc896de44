"""The dice game: Vudù."""
