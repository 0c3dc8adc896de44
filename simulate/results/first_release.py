"""Moved to formats.py."""

from tabletop_balance.simulate.results.formats import ROLE_COLUMNS

__all__ = ["ROLE_COLUMNS"]
