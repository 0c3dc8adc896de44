"""Limits on a designer's loops and on what they build, in compiled and in plain play, and a count of lines run."""

import collections
import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from tabletop_balance.simulate.compile.obstacles import Obstacle

MOST_LAPS = 100_000  # Of one `while` loop.
MOST_STEPS = 10_000_000  # Laps of all the `for` loops in one call of a function.
MOST_ENTRIES = 10_000_000  # Of a list, array or text that is made by joining others.
LAPS = "_balance_laps_"  # With a `while` loop's line, the variable in which plain play counts its laps.
_FEWEST_LAPS_OF_AN_ENDLESS_LOOP = 200

ENDLESS_WHILE = f"this loop never ends: it went round {MOST_LAPS:,} times. Make sure that its condition can turn false."
ENDLESS_FOR = (
    f"this loop never ends, or takes too long: a function's `for` loops may go round {MOST_STEPS:,} times in all. "
    "Shorten it, and add nothing to a list while looping over it."
)
TOO_LONG = f"a list, array or text would have more than {MOST_ENTRIES:,} entries. Make sure that it stops growing."


class GivingUp(BaseException):
    """A game has run too many lines. No `except Exception` catches it."""

    def __init__(self, endless: Obstacle | None) -> None:
        self.endless = endless  # The loop that seems never to end, unless the game is only slow.


class LineCounter:
    """Counts the lines that this thread runs in some files, or in any, and notes which they are."""

    def __init__(self, is_counted: Callable[[str], bool] | None = None, patience: int = sys.maxsize) -> None:
        """With `is_counted` the count is rough: a function whose lines have all run counts its length for a call."""
        self.lines, self.run = 0, collections.defaultdict[str, set[int]](set)
        self._is_counted, self._patience = is_counted and functools.cache(is_counted), patience

    @contextlib.contextmanager
    def counting(self) -> Iterator[None]:
        """Raises `GivingUp` after so many more lines. Slow laps would take hours to reach a loop's own limit."""
        lines, next_look = 0, self._patience // 2
        half_way: dict[tuple[FrameType, str], int] | None = None
        # By the id of a code object, which is held too: its lines that are still to run, and how many it has.
        known: dict[int, tuple[set[int], int, CodeType]] = {}

        def step(frame: FrameType, event: str, _value: object) -> Any:
            nonlocal lines, next_look, half_way
            if event == "line":
                lines += 1
                if self._is_counted:
                    self.run[frame.f_code.co_filename].add(frame.f_lineno)
                    known[id(frame.f_code)][0].discard(frame.f_lineno)
                if lines > next_look:
                    if half_way is not None:
                        raise GivingUp(_endless(half_way, _laps_around(frame)))
                    half_way, next_look = _laps_around(frame), self._patience
            return step

        def call(frame: FrameType, _event: str, _value: object) -> Any:
            nonlocal lines
            if (found := known.get(id(frame.f_code))) is None:
                found = known[id(frame.f_code)] = self._lines_of(frame.f_code)
            if found[0]:
                return step
            lines += found[1]
            return None

        earlier = sys.gettrace()
        sys.settrace(call if self._is_counted else step)
        try:
            yield
        finally:
            sys.settrace(earlier)
            self.lines += lines

    def _lines_of(self, code: CodeType) -> tuple[set[int], int, CodeType]:
        if not (self._is_counted and self._is_counted(code.co_filename)):
            return set(), 0, code
        own = {line for *_, line in code.co_lines() if line}
        own = own - {code.co_firstlineno} or own
        may_be_endless = any(name.startswith(LAPS) for name in code.co_varnames)
        return own - self.run[code.co_filename] | ({0} if may_be_endless else set()), len(own), code


def _laps_around(frame: FrameType | None) -> dict[tuple[FrameType, str], int]:
    """Of the `while` loops that have begun in this frame and in its callers."""
    found: dict[tuple[FrameType, str], int] = {}
    while frame:
        found |= {(frame, name): laps for name, laps in frame.f_locals.items() if name.startswith(LAPS)}
        frame = frame.f_back
    return found


def _endless(before: dict[tuple[FrameType, str], int], now: dict[tuple[FrameType, str], int]) -> Obstacle | None:
    going = [loop for loop in before if now.get(loop, 0) - before[loop] >= _FEWEST_LAPS_OF_AN_ENDLESS_LOOP]
    if not going:
        return None
    frame, name = loop = max(going, key=now.__getitem__)
    problem = f"this loop never ends, or takes too long: it went round {now[loop]:,} times in one game"
    cure = "Make sure that its condition can turn false, or stop a long game with `return table.unfinished()`."
    return Obstacle(frame.f_code.co_filename, int(name.removeprefix(LAPS)), problem, cure, is_mistake=True)
