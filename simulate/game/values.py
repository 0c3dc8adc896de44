"""Checks of the values that rules pass to the table. They run in plain play and compiled."""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import is_compiled

NAN_CAUSES = "Look for 0/0 or the root of a negative number"
WHOLES = (int, np.integer, np.bool_)
NUMBERS = (int, float, np.integer, np.floating, np.bool_)
_LARGEST_WHOLE = 2.0**63


def is_whole(value: object) -> bool:
    """2.0 counts."""
    if isinstance(value, (float, np.floating)):
        return bool(abs(float(value)) < _LARGEST_WHOLE and value == int(value))
    return isinstance(value, WHOLES)


def listed(values: Any) -> Any:
    """Values to go through one by one, which plain Python does far faster with a list than with an array."""
    if not is_compiled() and isinstance(values, np.ndarray):
        return values.tolist()
    return values


def zeros(count: int, zero: float = 0) -> Any:
    """Room for numbers of the kind of `zero`. An array is quicker when compiled, and a list in plain Python."""
    if is_compiled():
        return np.zeros(count, np.float64 if isinstance(zero, float) else np.int64)
    return [zero] * count


def seat_after(seat: int, step: int, players: int) -> int:
    """Step 0 is the next seat."""
    other = seat + 1 + step
    return other if other < players else other - players
