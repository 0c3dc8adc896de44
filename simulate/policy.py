"""Policies: strategies made ready for a kernel, each a snapshot of a function with its parameters."""

import dis
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.diagnosis import describe_exception
from tabletop_balance.simulate.compile.snapshot import Snapshot, take_snapshot
from tabletop_balance.simulate.compile.source import code_of
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.options import RuleField, rules_tuple
from tabletop_balance.simulate.strategy import WEIGHT_RANGE, Number, TableBuilder

if TYPE_CHECKING:
    from tabletop_balance.simulate.learning.ensemble import Ensemble
    from tabletop_balance.simulate.learning.player import LearnedPlayer
    from tabletop_balance.simulate.learning.shape import GameShape
    from tabletop_balance.simulate.solving.solver import Solver

LEARNED, PERFECT = "learned", "perfect"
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
    simulations: int = 0  # At each decision, if it looks ahead where that is safe.
    shape: "GameShape | None" = None  # How the learner reads views.
    observer: Callable[[int, Any], None] | None = None  # In plain play it is shown each question's number and view.

    @classmethod
    def as_trained(cls, ensemble: "Ensemble") -> "Learned":
        """It looks ahead if that was found to pay."""
        return cls(ensemble=ensemble, simulations=ensemble.record.simulations)

    @property
    def reads(self) -> "GameShape | None":
        return self.member.shape if self.member else self.shape

    @property
    def searches(self) -> bool:
        return bool(self.member and self.simulations)


@dataclass(frozen=True, eq=False)
class Policy:
    """How a player makes one decision."""

    snapshot: Snapshot
    parameters: Mapping[str, Number]
    # Parameters at their defaults. A vector loop has them compiled in, so a part that they switch off is free.
    fixed: frozenset[str]
    table: TableBuilder | None = None
    has_own_table: bool = True  # False for a table of ours, which needs no fingerprint.
    rule_fields: tuple[RuleField, ...] | None = None  # Those of its `rules`, if it takes them.
    is_branchless: bool = False  # As its strategy says.
    learned: Learned | None = None  # Then its function is never asked.
    takes_highest: bool = False  # Its function gives scores, and ties for the highest are drawn evenly.
    solver: "Solver | None" = None  # Of a perfect player, whose function is never asked.

    @classmethod
    def of_learned(cls, learned: Learned) -> "Policy":
        return cls(_no_function(), {}, frozenset(), learned=learned)

    @classmethod
    def of_solver(cls, solver: "Solver") -> "Policy":
        return cls(_no_function(), {"effort": solver.effort}, frozenset(), solver=solver)

    @functools.cached_property
    def is_even(self) -> bool:
        """Whether its function does nothing but return 1, so that there is no need to call it."""
        steps = [(each.opname, each.argval) for each in dis.get_instructions(code_of(self.snapshot.function))]
        return steps == [(each.opname, each.argval) for each in dis.get_instructions(lambda: 1.0)]

    @property
    def code_key(self) -> tuple[object, ...]:
        """All that its machine code depends on. Parameters are inputs, so a grid of values compiles once."""
        if self.learned:
            return LEARNED, self.learned.reads.schema_key if self.learned.reads else "", self.learned.searches
        if self.solver:
            return (PERFECT,)
        rules = None if self.rule_fields is None else tuple(each.shape for each in self.rule_fields)
        kinds = [type(value).__name__ for value in self.parameters.values()]
        return self.snapshot.fingerprint, bool(self.table), *kinds, rules, self.takes_highest

    def bind(self, players: int, rules: Mapping[str, Any]) -> "BoundPolicy":
        if self.solver:
            return BoundPolicy(self, (self.solver.solution(players, rules).book,))
        tables = [self.build_table(players, rules)] if self.table else []
        read = [] if self.rule_fields is None else [rules_tuple(self.rule_fields, players, rules)]
        return BoundPolicy(self, (*tables, *read, *self.parameters.values()))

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
    policy: Policy
    arguments: tuple[object, ...]  # What its function gets after the view and the option.

    def ask(self, view: object, option: object) -> Any:
        return self.policy.snapshot.function(view, option, *self.arguments)


def unasked(_view: object, _option: int) -> float:
    """In the place of a learned player's function. No game would accept its answer."""
    return -1.0


def evenly(view: object, option: int) -> float:
    return 1.0


@functools.cache
def random_policy() -> Policy:
    return Policy(take_snapshot(evenly), {}, frozenset())


@functools.cache
def _no_function() -> Snapshot:
    return take_snapshot(unasked)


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
