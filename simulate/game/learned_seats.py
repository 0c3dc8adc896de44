"""The learned players at a designer's table, and how each reads a view."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.game.box import NUMBER_KINDS
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.learned_choice import CODE, IS_MEASURING, MEMORY_AT, Reading
from tabletop_balance.simulate.learning.memory import Memory, compiled_choice
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape
from tabletop_balance.simulate.options import rules_tuple
from tabletop_balance.simulate.policy import Policy
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import field_kinds

Lengths = NDArray[np.int64]  # By [question, field of its view]: how many numbers that holds.


def least_lengths(design: Design) -> Lengths:
    """With no room for any array."""
    return _padded([[kind in NUMBER_KINDS for kind in field_kinds(each.view)] for each in design.learners_sights])


def _padded(rows: Sequence[Sequence[int]]) -> Lengths:
    lengths = np.ones((len(rows), max(map(len, rows), default=0)), np.int64)
    for number, row in enumerate(rows):
        lengths[number, : len(row)] = row
    return lengths


def shape_of(design: Design, setting: Setting, lengths: Lengths) -> GameShape:
    if design.learners_shape:
        return design.learners_shape(setting)
    rules = rules_tuple(design.fields, setting.players, setting.rules)
    decisions = (
        DecisionShape(part.name, tuple(zip(sight.view._fields, sizes, strict=False)), len(part.option_names(rules)))
        for part, sight, sizes in zip(design.box.questions, design.learners_sights, lengths.tolist(), strict=True)
    )
    return GameShape(setting.players, len(design.characters), tuple(decisions))


class LearnedSeats:
    """Keep it while a game holds the addresses in its readings. Until one is seated, the learner plays at random."""

    def __init__(self, design: Design, setting: Setting) -> None:
        policies = (policy for player in setting.strategies.values() for policy in player.policies.values())
        members = {policy.learned.member for policy in policies if policy.learned}
        self._memories = {member: Memory(member, setting.bars) for member in members if member}
        if None in members:
            self.novice = Memory(LearnedPlayer.untrained(shape_of(design, setting, least_lengths(design))))
        self._readings = {each: _reading(self._memories[each] if each else self.novice) for each in members}

    def reading(self, policy: Policy) -> Reading:
        assert policy.learned
        return self._readings[policy.learned.member]

    def seat_learner(self, memory: int) -> None:
        """In an arena, the learned players who have no weights play from this address."""
        if learner := self._readings.get(None):
            learner.words[MEMORY_AT] = memory

    def show_learner(self, shape: GameShape) -> None:
        """How the learner's views are laid out."""
        if learner := self._readings.get(None):
            learner.lengths[:] = _lengths(shape)

    def measure(self) -> Lengths:
        """From here on, the most numbers that each field of the learner's views has held."""
        learner = self._readings[None]
        learner.words[IS_MEASURING] = 1
        return learner.longest


def _lengths(shape: GameShape) -> Lengths:
    return _padded([[length for _, length in each.fields] for each in shape.decisions])


def _reading(memory: Memory) -> Reading:
    words = np.zeros(3, np.int64)
    words[CODE], words[MEMORY_AT] = compiled_choice().address, memory.address
    return Reading(words, _lengths(memory.encoding.shape), _lengths(memory.encoding.shape))
