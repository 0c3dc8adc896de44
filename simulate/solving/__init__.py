"""The perfect player: it solves a small game that hides nothing, and plays from the solution."""
