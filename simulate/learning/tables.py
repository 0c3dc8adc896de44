"""Tables to learn at, or to be measured at, made from any game's setting."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tabletop_balance.simulate.learning.memory import rewards_at
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import GameShape
from tabletop_balance.simulate.policy import LEARNED, Learned, Player, Policy
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting, Slot

Style = Mapping[str, Player]  # By role.


def learner(setting: Setting, member: LearnedPlayer | None = None, simulations: int = 0) -> Style:
    """One learned player in every role. Without a member, it is the learner."""

    def in_role(role: str) -> Player:
        decisions = [each.name for each in setting.game.decisions if each.role == role]
        policies = {name: Policy.of_learned(Learned(member=member, simulations=simulations)) for name in decisions}
        return Player(LEARNED, LEARNED, LEARNED, LEARNED, "", policies, {}, frozenset(), None)

    return {role: in_role(role) for role in setting.game.roles}


def self_play(setting: Setting, member: LearnedPlayer | None = None, simulations: int = 0) -> Setting:
    """The setting's rules and size, with one learned player in every seat."""
    players = learner(setting, member, simulations)
    kept = {name: getattr(setting, name) for name in ("bars", "swaps", "scripts")}
    return Setting(setting.game, setting.players, setting.rules, players, **kept)


class Visiting:
    """An arena in which a visitor takes each seat of a setting in turn. Only the visitor's rewards are reported."""

    def __init__(self, setting: Setting, visitor: Style, key: Key) -> None:
        self._arenas = []
        for seat in range(setting.players):
            slots = {str(Slot.of_seat(role, seat)): player for role, player in visitor.items()}
            table = replace(setting, strategies={**setting.strategies, **slots})
            self._arenas.append(setting.game.arena(table, stream_key(seat, list(key))))
        self.games_at_once = self._arenas[0].games_at_once * setting.players

    @property
    def shape(self) -> GameShape:
        return self._arenas[0].shape

    def play(self, memory: int, first: int, count: int) -> None:
        """Each seat gets an equal run of the games, so the same request always gives the same games."""
        (expected, rewards), share = rewards_at(memory), count // len(self._arenas)
        for seat, arena in enumerate(self._arenas):
            start = first + seat * share
            arena.play(memory, start, share)
            rewards[start - expected :][:share, np.arange(len(self._arenas)) != seat] = np.nan
