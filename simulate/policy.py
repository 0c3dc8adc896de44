"""Policies: strategies made ready for a kernel, each a snapshot of a function with its parameters."""

import dis
import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.diagnosis import describe_answer, describe_exception, differs_when_compiled
from tabletop_balance.simulate.compile.isolation import Isolation
from tabletop_balance.simulate.compile.snapshot import Snapshot, take_snapshot
from tabletop_balance.simulate.compile.source import code_of
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.options import RuleField, rule_numbers, rules_tuple
from tabletop_balance.simulate.strategy import SMALL_WHOLE, WEIGHT_RANGE, Number, TableBuilder

if TYPE_CHECKING:
    from tabletop_balance.simulate.learning.ensemble import Ensemble
    from tabletop_balance.simulate.learning.memory import Memory
    from tabletop_balance.simulate.learning.player import LearnedPlayer
    from tabletop_balance.simulate.learning.shape import GameShape

LEARNED = "learned"
SMALLEST_WEIGHT, LARGEST_WEIGHT = WEIGHT_RANGE
# Added to each of its weights: nothing beside a real weight, and an even choice when all are 0.
ZERO_WEIGHT = 1e-30


@dataclass(frozen=True, eq=False)
class Learned:
    """Stands for a player who teaches itself the game. Training gives it an ensemble, whose members take turns.

    In an arena, one with no member is the learner.
    """

    effort: float = 1.0
    ensemble: "Ensemble | None" = None
    member: "LearnedPlayer | None" = None
    is_first: bool = True  # Of the members who take turns.
    shape: "GameShape | None" = None  # How the learner reads views.
    observer: Callable[[int, Any], None] | None = None  # In plain play it is shown each question's number and view.

    @property
    def reads(self) -> "GameShape | None":
        return self.member.shape if self.member else self.shape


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
    rule_fields: tuple[RuleField, ...] | None = None  # Those of its `rules`, if it takes them.
    is_branchless: bool = False  # As its strategy says.
    learned: Learned | None = None  # Then its function is never asked.
    takes_highest: bool = False  # Its function gives scores, and ties for the highest are drawn evenly.

    @classmethod
    def of_learned(cls, learned: Learned) -> "Policy":
        return cls(_no_function(), {}, frozenset(), learned=learned)

    @functools.cached_property
    def is_even(self) -> bool:
        """Whether its function does nothing but return 1, so that there is no need to call it."""
        steps = [(each.opname, each.argval) for each in dis.get_instructions(code_of(self.snapshot.function))]
        return steps == [(each.opname, each.argval) for each in dis.get_instructions(lambda: 1.0)]

    @property
    def kinds(self) -> tuple[str, ...]:
        return ("table",) * bool(self.table) + tuple(type(value).__name__ for value in self.parameters.values())

    @property
    def code_key(self) -> tuple[object, ...]:
        """All that its machine code depends on. Other parameters are data, so a grid of values compiles once."""
        if self.learned:
            return LEARNED, self.learned.reads.schema_key if self.learned.reads else ""
        rules = None if self.rule_fields is None else tuple(each.shape for each in self.rule_fields)
        parameters = self.kinds, self.constants, self.unsigned
        return self.snapshot.fingerprint, *parameters, self.checks_bounds, rules, self.takes_highest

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

    def bind(self, players: int, rules: Mapping[str, Any]) -> "BoundPolicy":
        tables = [self.build_table(players, rules)] if self.table else []
        read = [] if self.rule_fields is None else [rules_tuple(self.rule_fields, players, rules)]
        words = [
            *(word for table in tables for word in (table.ctypes.data, table.size)),
            *self.parameters.values(),
            *(number for each in read for number in rule_numbers(each)),
        ]
        return BoundPolicy(self, as_words(words), (*tables, *read, *self.parameters.values()))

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
    arguments: tuple[object, ...]  # What the plain function gets after the view and the option.
    memory: "Memory | None" = None  # A learned player's, whose address is the first word.

    @property
    def address(self) -> int:
        return int(self.words.ctypes.data)

    def ask(self, view: object, option: object) -> Any:
        return self.policy.snapshot.function(view, option, *self.arguments)

    def blame(self, view: object, options: Iterable[object], *, scores: bool = False) -> BalanceError:
        """Finds what went wrong in compiled code by asking the plain function the same question."""
        snapshot, options, rest = self.policy.snapshot, list(options), self.arguments
        ask = functools.partial(Isolation([snapshot.function], None).play, 0)
        in_python = (
            ask(lambda each: describe_answer(snapshot, (view, each, *rest), scores=scores), option)
            for option in options
        )
        when_compiled = (self.stop(view, option) for option in options)
        problem = next(filter(None, itertools.chain(in_python, when_compiled)), None)
        return BalanceError(problem) if problem else differs_when_compiled(snapshot)

    def stop(self, view: object, option: object) -> str | None:
        """The place and cause, if a check stops the compiled strategy. Python may well go on, as with a huge number."""
        return self._find_stop(view, option, self.address)

    @functools.cached_property
    def _find_stop(self) -> Callable[[object, object, int], str | None]:
        from tabletop_balance.simulate.compile.kernels.calls import policy_stop_finder

        return policy_stop_finder(self.policy)


def unasked(_view: object, _option: int) -> float:
    """In the place of a learned player's function. No game would accept its answer."""
    return -1.0


@functools.cache
def _no_function() -> Snapshot:
    return take_snapshot(unasked)


def as_words(values: Iterable[Number]) -> NDArray[np.int64]:
    """Numbers as compiled code reads them: 64 bits each."""
    return np.array(
        [np.float64(value).view(np.int64) if isinstance(value, float) else value for value in values], np.int64
    )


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

    @property
    def learned(self) -> Learned | None:
        """If a learned player makes any of its decisions."""
        return next((policy.learned for policy in self.policies.values() if policy.learned), None)

    def knowing(self, learned: Learned) -> "Player":
        """With another learned player in the place of its own."""
        policies = {name: Policy.of_learned(learned) if each.learned else each for name, each in self.policies.items()}
        return replace(self, policies=policies)
