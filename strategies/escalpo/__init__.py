"""The card game's built-in players, and its solver."""
