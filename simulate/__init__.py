"""The engine, the games, statistics and stored results. Internal: import `tabletop_balance`."""
