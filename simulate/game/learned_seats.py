"""The learned players at a designer's table: how each reads a view, in compiled and in plain play."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.games.common import Seating
from tabletop_balance.simulate.learning.memory import Memory, compiled_choice
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape
from tabletop_balance.simulate.policy import BoundPolicy
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import Decision, field_kinds

Lengths = Sequence[NDArray[np.int64]]  # By decision, how many numbers each field of its view holds.


def least_lengths(design: Design) -> Lengths:
    """With no room for any array."""
    kinds = [field_kinds(decision.view) for decision in design.decisions]
    return [np.array([kind in ("int", "float", "bool") for kind in each], np.int64) for each in kinds]


def shape_of(design: Design, setting: Setting, lengths: Lengths) -> GameShape:
    counts = [len(design.box.option_names(each, setting.rules)) for each in design.decisions]
    decisions = (
        DecisionShape(each.name, tuple(zip(each.view._fields, sizes.tolist(), strict=True)), count)  # type: ignore[attr-defined]
        for each, sizes, count in zip(design.decisions, lengths, counts, strict=True)
    )
    return GameShape(setting.players, len(design.characters), tuple(decisions))


class LearnedSeats:
    """Keep it while a kernel holds the seating's addresses. Until one is seated, the learner plays at random."""

    def __init__(self, design: Design, setting: Setting, seating: Seating) -> None:
        self._design, self._setting, self._seating = design, setting, seating
        self._reading: dict[BoundPolicy, tuple[DecisionShape, NDArray[np.int64]]] = {}
        for number, bound in self._seated():
            if bound.memory:
                self._read_as(bound, bound.memory.encoding.shape.decisions[number])
        if seating.learners:
            self.novice = Memory(LearnedPlayer.untrained(shape_of(design, setting, least_lengths(design))))
            self.show_learner(self.novice.encoding.shape)
            self.seat_learner(self.novice.address)

    def seat_learner(self, memory: int) -> None:
        self._seating.seat_learner(memory)

    def show_learner(self, shape: GameShape, longest: Lengths = ()) -> None:
        """How the learner's views are laid out, and where to note the longest arrays that they hold."""
        for number, bound in self._seated():
            if not bound.memory:
                self._read_as(bound, shape.decisions[number])
                bound.words[2] = longest[number].ctypes.data if longest else 0

    def choose(
        self,
        bound: BoundPolicy,
        decision: Decision,
        seat: int,
        character: int,
        view: Any,
        options: Sequence[int],
        word: int,
    ) -> int:
        """For plain play. It asks the compiled network, since NumPy's would round a few choices the other way."""
        shape, number = self._reading[bound][0], [each.name for each in self._design.decisions].index(decision.name)
        flat, allowed = shape.flatten(view), np.zeros(shape.options, np.uint8)
        allowed[list(options)] = 1
        question = (number, seat, character, flat.ctypes.data, allowed.ctypes.data, word)
        return compiled_choice()(int(bound.words[0]), 0, *question)

    def _seated(self) -> Iterator[tuple[int, BoundPolicy]]:
        for number, decision in enumerate(self._design.decisions):
            for player in self._setting.strategies.values():
                if (policy := player.policies[decision.name]).learned:
                    yield number, self._seating.bound(policy)

    def _read_as(self, bound: BoundPolicy, shape: DecisionShape) -> None:
        self._reading[bound] = shape, np.array([length for _, length in shape.fields], np.int64)
        bound.words[1] = self._reading[bound][1].ctypes.data
