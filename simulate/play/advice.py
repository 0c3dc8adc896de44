"""What the learned player makes of a position: how often it takes each option, and the reward that it expects.

It is asked just as if it sat in the seat, so it goes by that seat's view and can give no secret away.
"""

import collections
import copy
import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.learned_seats import LearnedSeats, least_shape
from tabletop_balance.simulate.game.table.table import Table, table_class
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import GameShape
from tabletop_balance.simulate.learning.weights import refitted
from tabletop_balance.simulate.play.sitting import Sitting
from tabletop_balance.simulate.play.staging import Asked, Opinion
from tabletop_balance.simulate.policy import Learned, Policy
from tabletop_balance.simulate.setting import Setting

_PICKS = 60  # Of each training.
_WORDS = 2**32
_MOST_SWINGS, _LEAST_SWING = 3, 0.1  # The latter as a share of the range of rewards.


@dataclass(frozen=True)
class _OneQuestion:
    """An arena, so that a rollout can record a view as the game's own table lays it out."""

    shape: GameShape
    ask: Callable[[], object]
    games_at_once: int = 1

    def play(self, memory: int, first: int, count: int) -> None:
        self.ask()


class _Training:
    def __init__(self, design: Design, setting: Setting, player: LearnedPlayer) -> None:
        player = refitted(player, least_shape(design, setting).catalogues)
        learner = Learned(shape=player.shape)
        self._player, self._policy = player, Policy.of_learned(learner)
        self._memory, self._rollout = Memory(player), Rollout(player.shape)
        self._seats = LearnedSeats(design, setting.knowing(dict.fromkeys(setting.learned, learner)), {})
        self._seats.seat_learner(self._memory.address, player.shape)

    def pick(self, table: Table, asked: Asked, word: int) -> int:
        """On a copy, since a table may note what a player has planned."""
        return copy.copy(table)._ask_learned(*asked, self._policy, self._seats.reading(self._policy), word)

    def reward(self, table: Table, asked: Asked) -> float | None:
        """The value head's. None where the player sees only one option, and so has never been asked."""
        self._rollout.play(_OneQuestion(self._player.shape, lambda: self.pick(table, asked, 0)), self._memory, 0, 1)
        steps, values = self._rollout.views(asked.part.number)
        if not len(steps):
            return None
        expected = self._player.outputs(asked.part.number, values, asked.seat, int(steps["character"][0]))[0, -1]
        return float(self._player.encoding.reward_centre + self._player.encoding.reward_spread * expected)


def opinions(sitting: Sitting, trained: Setting, places: Collection[int], *, with_picks: bool) -> dict[int, Opinion]:
    """By place among the sitting's steps. The place after the last is the question that waits."""
    design, found = sitting.match.design, {}
    trainings = [_Training(design, trained, each) for each in next(iter(trained.ensembles.values())).players]

    def opinion(table: Table, asked: Asked) -> Opinion:
        # A built-in game maps the network's options to its own, so picks are counted, on evenly spread luck.
        luck, count = random.Random(0), _PICKS * with_picks
        picks = collections.Counter(
            each.pick(table, asked, int((at + luck.random()) / count * _WORDS))
            for each in trainings
            for at in range(count)
        )
        rewards = (each.reward(table, asked) for each in trainings)
        shares = {int(option): times / picks.total() for option, times in picks.most_common()}
        return Opinion(shares, [each for each in rewards if each is not None])

    class Advised(table_class(design)):  # type: ignore[misc]
        _place = 0

        def _ask(self, choice: Choice, part: Part, seat: int, own: Any, allowed: Any, so_far: Any, secret: bool) -> int:
            if self._place in places:
                asked = Asked(choice, part, seat, own, allowed, so_far)
                found[self._place] = sitting.staging.opinion(self, asked, lambda each: opinion(self, each))
            self._place += 1
            return int(super()._ask(choice, part, seat, own, allowed, so_far, secret))

    sitting.play_again(Advised, len(sitting.steps))
    return found


def swings(rewards: Sequence[Sequence[float]], *, is_share: bool) -> list[int]:
    """The places after which the reward moved most, in the order of play. `rewards` are by place and training.

    A move counts only if every training saw it go the same way.
    """
    moves = np.diff(rewards, axis=0)
    sizes = np.abs(moves.mean(1)) * ((moves > 0).all(1) | (moves < 0).all(1))
    least = _LEAST_SWING * (1 if is_share else np.ptp(np.mean(rewards, 1)))
    return sorted(int(at) for at in np.argsort(-sizes, kind="stable")[:_MOST_SWINGS] if sizes[at] > least)
