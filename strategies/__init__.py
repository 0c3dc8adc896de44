"""Built-in players, strategy specs and the solver. Internal: import `tabletop_balance`."""
