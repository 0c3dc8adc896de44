"""A game with people at the table: what each seat is shown, hints, and a position saved as a test."""
