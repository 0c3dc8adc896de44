"""Figures, wording, the PDF and the terminal summary. Internal: import `tabletop_balance`."""
