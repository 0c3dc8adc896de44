"""How a game plays among learned players: its suspense, its choices, its ways to win and its pairs of cards."""
