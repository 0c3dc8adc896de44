"""The weights that a simple strategy has given to cards and spaces, kept from game to game in compiled play.

A strategy that reads only a whole number or two of its view meets the same few cases again and again. It can change
nothing and has no luck, so within one setting it gives each case the same weight every time.
"""

import ast
import inspect
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.intrinsics import unrolled, while_compiling
from tabletop_balance.simulate.compile.source import syntax_of
from tabletop_balance.simulate.game.box import Part
from tabletop_balance.simulate.game.seating import Inputs, Policies
from tabletop_balance.simulate.game.values import WHOLES
from tabletop_balance.simulate.policy import Policy

_MOST_FIELDS = 2
_CASES = 32  # For which there is at least room.
# A case is the fields' values as digits in this base, which is odd so that cases spread over the room.
_BASE = 2**20 + 37
_NO_CASE = -(2**62)


class Kept(NamedTuple):
    """One case. Each of its options has a stamp, whose last bits say where its weight is kept."""

    stamps: NDArray[np.int64]
    weights: NDArray[np.float64]
    first: int  # The stamp of option 0.

    def has(self, number: int) -> bool:
        return bool(self.stamps[self._place(number)] == self.first + number)

    def weight(self, number: int) -> float:
        return float(self.weights[self._place(number)])

    def put(self, number: int, weight: float) -> None:
        if self.first != _NO_CASE:
            self.stamps[self._place(number)], self.weights[self._place(number)] = self.first + number, weight

    def _place(self, number: int) -> int:
        return self.first + number & len(self.stamps) - 1


class Recall(NamedTuple):
    policies: Policies
    widths: NDArray[np.int64]  # As in `Inputs`.
    rooms: tuple[tuple[NDArray[np.int64], NDArray[np.float64]], ...]  # In the order of `_recalled`.

    def kept(self, policy: Policy, part: Part, view: Any) -> Kept | None:
        for room, (own, asked, fields) in unrolled(zip(self.rooms, _recalled(self.policies), strict=True)):
            if own is policy and asked is part:
                return _case(room[0], room[1], int(self.widths[part.number]), view, fields)
        return None


def new_recall(policies: Policies, inputs: Inputs) -> Recall | None:
    if not _recalled(policies):
        return None
    rooms = tuple(_room(int(inputs.widths[part.number])) for _, part, _ in unrolled(_recalled(policies)))
    return Recall(policies, inputs.widths, rooms)


def _room(width: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    size = _CASES << width.bit_length()
    return np.zeros(size, np.int64), np.zeros(size)


def _case(stamps: Any, weights: Any, width: int, view: Any, fields: tuple[str, ...]) -> Kept | None:
    case, fits = 1, True
    for name in unrolled(fields):
        value = getattr(view, name)
        if not isinstance(value, WHOLES):
            return None
        digit = int(value) + _BASE // 2
        case, fits = case * _BASE + digit, fits & (digit >= 0) & (digit < _BASE)
    return Kept(stamps, weights, case * width if fits else _NO_CASE)


@while_compiling
def _recalled(policies: Policies) -> tuple[tuple[Policy, Part, tuple[str, ...]], ...]:
    """Each with the fields that it reads."""
    return tuple(
        (policy, choice.parts[0], fields)
        for choice in policies.design.box.choices.values()
        if choice.option is None and choice.shown is None and choice.parts[0].is_from_setting
        for policy, sight in zip(policies.by_decision[choice.number], policies.own_sights[choice.number], strict=True)
        if not (policy.learned or policy.solver or policy.is_even)
        and (fields := fields_read(policy.snapshot.function)) is not None
        and len(fields) <= _MOST_FIELDS
        and set(fields) <= _numbers_in(sight.view)
    )


def _numbers_in(view: Any) -> set[str]:
    return {name for name, kind in view.__annotations__.items() if kind in ("int", "bool")}


def fields_read(strategy: Any) -> tuple[str, ...] | None:
    """None if it does anything with its view but name a field."""
    definition = syntax_of(strategy) if inspect.isfunction(strategy) else None
    parameters = [*definition.args.posonlyargs, *definition.args.args] if definition else []
    if not definition or not parameters:
        return None
    nodes = list(ast.walk(definition))
    uses = {each for each in nodes if isinstance(each, ast.Name) and each.id == parameters[0].arg}
    reads = [each for each in nodes if isinstance(each, ast.Attribute) and each.value in uses]
    return tuple(sorted({each.attr for each in reads})) if len(reads) == len(uses) else None
