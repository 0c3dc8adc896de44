"""Checks what plain play passes to a decision, and converts it as compiled code does."""

import numbers
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.log import is_whole
from tabletop_balance.simulate.strategy import Decision, field_kinds

NAN_CAUSES = "Look for 0/0 or the root of a negative number"
# For each kind of field: its conversion, the values which that leaves as they are, and what to do about others.
_CONVERSIONS: Mapping[str, tuple[Callable[[Any], Any], Callable[[Any], bool], str]] = {
    "int": (int, is_whole, "Declare it as float, or round it"),
    "float": (float, lambda value: isinstance(value, numbers.Real | np.bool_) and value == value, NAN_CAUSES),
    "bool": (bool, lambda value: is_whole(value) and value in (0, 1), "Declare it as int, or compare it: count > 0"),
}


def as_declared(view: Any, decision: Decision) -> Any:
    declared: Any = decision.view
    if getattr(view, "_fields", None) != declared._fields:
        raise BalanceError(f"the decision `{decision.name}` needs a {declared.__name__}(...) as its view")
    values = []
    for name, kind, value in zip(declared._fields, field_kinds(declared), view, strict=True):
        if kind in _CONVERSIONS and _CONVERSIONS[kind][1](value):
            values.append(_CONVERSIONS[kind][0](value))
        elif kind not in _CONVERSIONS and isinstance(value, np.ndarray) and (value.dtype, value.ndim) == (np.int64, 1):
            values.append(np.broadcast_to(value, value.shape))  # Read-only.
        else:
            wanted = kind if kind in _CONVERSIONS else "a flat array of np.int64"
            fix = f". {_CONVERSIONS[kind][2]}" if kind in _CONVERSIONS and isinstance(value, numbers.Real) else ""
            got = value.item() if isinstance(value, np.generic) else value
            raise BalanceError(f"{declared.__name__}.{name} is declared as {wanted}, and got {got!r}{fix}")
    return declared(*values)


def check_allowed(allowed: Any, options: int) -> None:
    fix = "It holds True or False for each option, not option numbers or counts: write [True, False, ...] or counts > 0"
    if len(allowed) != options:
        raise BalanceError(f"`allowed` has {len(allowed)} entries for {options} options. {fix}")
    for entry in allowed:
        if entry not in (0, 1):
            raise BalanceError(f"`allowed` holds {entry}. {fix}")
