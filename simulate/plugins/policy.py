"""Strategies made ready for a kernel: frozen functions with their parameters."""

import functools
import math
import numbers
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.plugins.loader import describe_exception
from tabletop_balance.simulate.plugins.snapshot import Snapshot
from tabletop_balance.simulate.plugins.strategy import Number, TableBuilder

# The card game adds weights in 32-bit floats, which these limits keep exact enough.
SMALLEST_WEIGHT, LARGEST_WEIGHT = 1e-20, 1e30
# Added to each of its weights: nothing beside a real weight, and an even choice when all are 0.
ZERO_WEIGHT = 1e-30
SMALL_WHOLE = 2**24


@dataclass(frozen=True, eq=False)
class Policy:
    """How a player makes one decision."""

    snapshot: Snapshot
    parameters: Mapping[str, Number]
    # Parameters at their defaults. They are compiled in, so that a part they switch off costs nothing.
    fixed: frozenset[str]
    table: TableBuilder | None = None
    # False only for a built-in table, whose indices are right by construction: checks would make it five times slower.
    checks_bounds: bool = True

    @property
    def kinds(self) -> tuple[str, ...]:
        return ("table",) * bool(self.table) + tuple(type(value).__name__ for value in self.parameters.values())

    @property
    def code_key(self) -> tuple[object, ...]:
        """All that its machine code depends on. Other parameters are data, so a grid of values compiles once."""
        return self.snapshot.fingerprint, self.kinds, self.constants, self.unsigned, self.checks_bounds

    @property
    def constants(self) -> tuple[Number | None, ...]:
        values = (value if name in self.fixed else None for name, value in self.parameters.items())
        return (None,) * bool(self.table) + tuple(values)

    @property
    def unsigned(self) -> tuple[bool, ...]:
        """Which parameters are not negative, and small if whole.

        Knowing it lets sums of them be done in 32 bits, and with no check for overflow.
        """
        flags = (value >= 0 and (isinstance(value, float) or value < SMALL_WHOLE) for value in self.parameters.values())
        return (False,) * bool(self.table) + tuple(flags)

    def pack(self, players: int, rules: Mapping[str, Any]) -> "BoundPolicy":
        if self.table is None:
            return BoundPolicy(self, as_words(self.parameters.values()), ())
        table = self.build_table(players, rules)
        return BoundPolicy(self, as_words([table.ctypes.data, table.size, *self.parameters.values()]), (table,))

    def build_table(self, players: int, rules: Mapping[str, Any]) -> NDArray[np.float32]:
        assert self.table is not None
        try:
            return np.ascontiguousarray(self.table(players, rules), np.float32).ravel()
        except BalanceError:
            raise
        except Exception as error:
            raise BalanceError(describe_exception(error, self.snapshot.files)) from error


@dataclass(frozen=True, eq=False)
class BoundPolicy:
    """A policy's parameters as compiled code reads them. Keep it for as long as its address is in use."""

    policy: Policy
    words: NDArray[np.int64]
    tables: tuple[NDArray[np.float32], ...]

    @property
    def address(self) -> int:
        return int(self.words.ctypes.data)

    def ask(self, view: object, option: object) -> Any:
        return self.policy.snapshot.function(view, option, *self.tables, *self.policy.parameters.values())

    def blame(self, view: object, options: Iterable[object], *, scores: bool = False) -> BalanceError:
        """Finds what went wrong in compiled code by asking the plain function the same question."""
        snapshot, options = self.policy.snapshot, list(options)
        for option in options:
            try:
                answer, place = traced(snapshot, view, option, *self.tables, *self.policy.parameters.values())
            except Exception as error:
                return BalanceError(f"{describe_exception(error, snapshot.files)} Make the strategy handle this case.")
            if problem := weight_problem(answer, scores=scores):
                return BalanceError(f"{place}: {snapshot.function.__name__} {problem}")
        stop = next(filter(None, (self.stop(view, option) for option in options)), None)
        return BalanceError(stop) if stop else snapshot.differs_when_compiled()

    def stop(self, view: object, option: object) -> str | None:
        """The place and cause, if a check stops the compiled strategy. Python may well go on, as with a huge number."""
        return self._find_stop(view, option, self.address)

    @functools.cached_property
    def _find_stop(self) -> Callable[[object, object, int], str | None]:
        from tabletop_balance.simulate.native.calls import strategy_stop_finder

        return strategy_stop_finder(self.policy)


def as_words(values: Iterable[Number]) -> NDArray[np.int64]:
    """Numbers as compiled code reads them: 64 bits each."""
    return np.array(
        [np.float64(value).view(np.int64) if isinstance(value, float) else value for value in values], np.int64
    )


def traced(snapshot: Snapshot, *arguments: object) -> tuple[Any, str]:
    """What the plain function returns, and the file and line from which it does."""
    places = []

    def trace(frame: FrameType, event: str, _value: Any) -> Any:
        if event == "return" and frame.f_code.co_filename in snapshot.files:
            places.append(f"{frame.f_code.co_filename}, line {frame.f_lineno}")
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        with np.errstate(all="ignore"):
            answer = snapshot.function(*arguments)
    finally:
        sys.settrace(earlier)
    return answer, places[-1]


def weight_problem(answer: Any, *, scores: bool = False) -> str | None:
    if not isinstance(answer, numbers.Real | np.bool_):
        return f"returned {answer!r}. Return a number on every path."
    value = float(max(-(10**300), min(answer, 10**300)) if isinstance(answer, int) else answer)
    if math.isnan(value):
        return "returned NaN. Return a real number, and look for 0/0 or the root of a negative number."
    if scores or 0 <= value <= LARGEST_WEIGHT:
        return None
    if value < 0:
        return f"gave the negative weight {value:g}. Weights must be 0 or more: try max(0, ...)."
    return f"gave the weight {value:g}. Scale the weights down to at most {LARGEST_WEIGHT:g}."


@dataclass(frozen=True, eq=False)
class Player:
    """A strategy with a policy for every decision of its role."""

    spec: str  # As the designer wrote it.
    source: str  # The spec with absolute paths.
    identity: str  # The spec without paths or default parameters.
    label: str
    summary: str
    policies: Mapping[str, Policy]
    parameters: Mapping[str, Number]
    traits: frozenset[str]
    plugin_hash: str | None  # None for a built-in strategy.
