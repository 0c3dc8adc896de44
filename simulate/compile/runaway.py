"""Limits on a designer's loops and on what they build, to which `native/loops.py` holds compiled code.

Plain play runs the designer's code untouched, so it has none. It plays a game to its end only once compiled play has.
Until then it is watched, and gives up on a game that runs long.
"""

import contextlib
import dis
import sys
from collections.abc import Collection, Iterator
from types import FrameType
from typing import Any

import numpy as np

MOST_LAPS = 100_000  # Of one `while` loop.
MOST_STEPS = 10_000_000  # Laps of all the `for` loops in one call of a function.
MOST_ENTRIES = 10_000_000  # Of a list, array or text that is made by joining others.
_PATIENCE = 50_000  # In lines run.

ENDLESS_WHILE = f"this loop never ends: it went round {MOST_LAPS:,} times. Make sure that its condition can turn false."
ENDLESS_FOR = (
    f"this loop never ends, or takes too long: a function's `for` loops may go round {MOST_STEPS:,} times in all. "
    "Shorten it, and add nothing to a list while looping over it."
)
TOO_LONG = f"a list, array or text would have more than {MOST_ENTRIES:,} entries. Make sure that it stops growing."


class _GivingUp(BaseException):
    """No `except Exception` catches it."""


@contextlib.contextmanager
def watched(files: Collection[str]) -> Iterator[None]:
    """Leaves the block quietly if code from these files runs long."""
    lines = 0

    def trace(frame: FrameType, event: str, _value: object) -> Any:
        nonlocal lines
        if frame.f_code.co_filename not in files:
            return None
        lines += 1
        # A designer's bare `except` would catch it, so code with a `try` is given up before it begins.
        has_try = event == "call" and dis.opmap["PUSH_EXC_INFO"] in frame.f_code.co_code[::2]
        if has_try or lines > _PATIENCE or any(map(_is_too_long, frame.f_locals.values())):
            raise _GivingUp
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        with contextlib.suppress(_GivingUp):
            yield
    finally:
        sys.settrace(earlier)


def _is_too_long(value: Any) -> bool:
    """A constant table, which is read-only, may be of any size."""
    if isinstance(value, np.ndarray):
        return value.flags.writeable and value.size > MOST_ENTRIES
    return type(value) in (list, str) and len(value) > MOST_ENTRIES
