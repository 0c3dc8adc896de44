"""The report of real playtests."""
