"""Sheets, piles and decisions over cards, for a designer's own game."""
