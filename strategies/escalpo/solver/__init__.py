"""Equilibrium play for a round of the card game, and exact best responses."""
