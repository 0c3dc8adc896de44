"""The learned players at a designer's table, and how each reads a view."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.game.box import NUMBER_KINDS
from tabletop_balance.simulate.game.catalogues import catalogues, linked
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.learned_choice import MEMORY_AT, Reading
from tabletop_balance.simulate.game.search import Search
from tabletop_balance.simulate.learning.memory import Memory, compiled_choice
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape
from tabletop_balance.simulate.learning.weights import refitted
from tabletop_balance.simulate.options import rules_tuple
from tabletop_balance.simulate.policy import Policy
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import field_kinds

Searches = Mapping[LearnedPlayer | None, Callable[[int], Search]]  # Each takes a number of simulations.


def least_shape(design: Design, setting: Setting) -> GameShape:
    """With room only for the fields that are declared as numbers, unless the game gives its own shape."""
    if design.learners_shape:
        return design.learners_shape(setting)
    rules, decisions = rules_tuple(design.fields, setting.players, setting.rules), []
    listed, has_items = catalogues(design.box, rules), design.box.sheets or design.box.boards
    for part, sight in zip(design.box.questions, design.learners_sights, strict=True):
        lengths = [int(kind in NUMBER_KINDS) for kind in field_kinds(sight.view)]
        fields = tuple(zip(sight.view._fields, lengths, strict=True))
        decision = DecisionShape(part.name, fields, len(part.option_names(rules)))
        decisions.append(linked(decision, design.box, part, sight) if listed or not has_items else decision)
    met = {name for each in decisions for name in (each.among, *(link.catalogue for link in each.links))}
    used = tuple(each for each in listed if each.name in met)  # A sheet may be only a table for the rules to look in.
    return GameShape(setting.players, len(design.characters), tuple(decisions), used)


class LearnedSeats:
    """Keep it while a game holds the addresses in its readings. Until one is seated, the learner plays at random."""

    def __init__(self, design: Design, setting: Setting, searches: Searches) -> None:
        self._searches = searches
        self._memories: dict[LearnedPlayer | None, Memory] = {}
        for learned in setting.learned.values():
            if learned.member not in self._memories:
                player = learned.member or LearnedPlayer.untrained(learned.shape or least_shape(design, setting))
                if learned.member and player.shape.catalogues:
                    rules = rules_tuple(design.fields, setting.players, setting.rules)
                    player = refitted(player, catalogues(design.box, rules))
                self._memories[learned.member] = Memory(player, setting.bars if learned.member else None)
        self._readings = {member: _reading(memory) for member, memory in self._memories.items()}

    def reading(self, policy: Policy) -> Reading:
        assert policy.learned
        member, simulations = policy.learned.member, policy.learned.simulations
        search = self._searches[member](simulations) if member in self._searches and simulations else None
        return self._readings[member]._replace(search=search)

    def seat_learner(self, memory: int, shape: GameShape) -> None:
        """In an arena, the learned players who have no weights play from this address. Their schema stays the same."""
        if learner := self._readings.get(None):
            learner.words[MEMORY_AT], learner.lengths[:] = memory, _lengths(shape)


def _lengths(shape: GameShape) -> NDArray[np.int64]:
    rows = [list(each.lengths.values()) for each in shape.decisions]
    lengths = np.zeros((len(rows), max(map(len, rows), default=0)), np.int64)
    for number, row in enumerate(rows):
        lengths[number, : len(row)] = row
    return lengths


def _reading(memory: Memory) -> Reading:
    words = np.array([compiled_choice().address, memory.address], np.int64)
    return Reading(words, _lengths(memory.encoding.shape), None)
