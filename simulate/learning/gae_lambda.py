"""Chooses how far ahead a decision is judged: the λ of generalised advantage estimation.

Judging it by the reward expected a few decisions later spares much noise, but misleads where the view hides a part of
how the game stands. That shows when the game's past, such as what a rival expected, predicts the player's errors.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.memory import Rollout

NEAREST, FURTHEST = 0.7, 0.97
_TELLING_SHARE = 0.01  # Of the errors' variance. If the past explains this much, λ is halfway from NEAREST to 1.
_FADING = 0.97


class GaeLambda:
    def __init__(self) -> None:
        self.value = FURTHEST
        self._products = np.zeros((7, 7))

    def observe(self, rollout: Rollout, reward_centre: float, reward_spread: float) -> None:
        order = np.argsort(rollout.steps["game"], kind="stable")
        steps = {name: rollout.steps[name][order] for name in ("game", "seat", "expected")}
        rewards = np.nan_to_num(rollout.rewards[steps["game"], steps["seat"]], posinf=0, neginf=0)
        errors = (rewards - reward_centre) / reward_spread - steps["expected"]
        series = np.array([np.ones(len(order)), steps["expected"], *_past(steps), errors], np.float64)
        self._products = _FADING * self._products + np.einsum("in,jn->ij", series, series)
        hidden = max(0.0, 1 - self._unexplained(6) / self._unexplained(2))
        self.value = round(min(1 - (1 - NEAREST) / (1 + hidden / _TELLING_SHARE), FURTHEST), 2)

    def _unexplained(self, series: int) -> float:
        """The squared errors that are left after a regression on the first so many series."""
        shared = self._products[:series, -1]
        slopes = np.linalg.lstsq(self._products[:series, :series], shared)[0]
        return max(float(self._products[-1, -1] - slopes @ shared), 1e-9)


def _past(steps: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
    """For steps in order of game: how long it has run, what was expected a step ago, and what a rival last expected."""
    places, expected = np.arange(len(steps["game"])), steps["expected"]
    new_game = np.diff(steps["game"], prepend=-1) != 0
    new_seat = new_game | (np.diff(steps["seat"], prepend=-1) != 0)
    game_start, turn_start = (np.maximum.accumulate(places * new) for new in (new_game, new_seat))
    after_rival = turn_start > game_start
    return [places - game_start, expected[places - 1] * ~new_seat, after_rival, expected[turn_start - 1] * after_rival]
