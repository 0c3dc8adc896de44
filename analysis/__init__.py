"""From tallies to estimates and verdicts: stored runs, the worth of cards, and real playtests."""
