"""Plays a table's learned players, and keeps what they expected at each decision and what came of it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from tabletop_balance.simulate.learning import storage
from tabletop_balance.simulate.learning.assessment import Told, luck
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.weights import refitted
from tabletop_balance.simulate.setting import Setting

Numbers = NDArray[np.float64]
Wholes = NDArray[np.int64]

MOST_CALIBRATION_ERROR = 0.04  # Of a win, or of the size of a score. Luck alone gives up to about half of this.
FEWEST_GAMES = 800  # Half of them check the chances.
_FIRST_GAMES, _VALUES_AT_ONCE = 16, 4_000_000
# The edges of the fitted bins. Narrow ones in the middle would only add noise.
_QUANTILES = (0.01, 0.025, 0.05, *(tenths / 10 for tenths in range(1, 10)), 0.95, 0.975, 0.99)
_CHECKED_BINS = 10


class Batch(NamedTuple):
    """Finished games of one training. The steps are in order of play, and number their games from 0."""

    training: int
    steps: NDArray[Any]
    rewards: Numbers  # By game and seat.
    views: NDArray[np.float32]  # By step: the first numbers of its view.

    @property
    def turns(self) -> Wholes:
        """For each step, how many came before it in its game."""
        games = self.steps["game"]
        return np.arange(len(games)) - np.searchsorted(games, games)


class Watcher:
    def __init__(self, table: Setting, weights: Sequence[bytes], seed: int, purpose: str, told: Told) -> None:
        self._arenas = [table.game.arena(table, luck(table, seed, purpose, each)) for each in range(len(weights))]
        players = (storage.from_bytes(each, "a kept training") for each in weights)
        self._players = [refitted(each, self._arenas[0].shape.catalogues) for each in players]
        self._rollout, self._told = Rollout(self._players[0].shape), told
        self._rollout.play(self._arenas[0], Memory(self._players[0], table.bars), 0, _FIRST_GAMES)
        self._bars, self.length = table.bars, max(1.0, len(self._rollout.steps) / _FIRST_GAMES)

    def batches(self, games: int, exploration: float = 0.0, view_numbers: int = 0) -> Iterator[Batch]:
        """The trainings share the games. `exploration` is the share of their picks that are made at random."""
        widest = max(each.numbers + each.options for each in self._rollout.shape.decisions)
        at_once, share, made = max(1, int(_VALUES_AT_ONCE / widest / self.length)), games // len(self._players), 0
        for training, (player, arena) in enumerate(zip(self._players, self._arenas, strict=True)):
            memory = Memory(player, self._bars)
            memory.state["exploration"], memory.state["skips_unfinished"] = exploration, True
            for first in range(0, share, at_once):
                self._told(made)
                self._rollout.play(arena, memory, first, min(at_once, share - first))
                made += len(self._rollout.steps)
                if len((batch := self._batch(training, view_numbers)).steps):
                    yield batch

    def _batch(self, training: int, view_numbers: int) -> Batch:
        steps, rewards = self._rollout.steps, self._rollout.rewards
        views = np.zeros((len(steps), view_numbers), np.float32)
        for number, decision in enumerate(self._rollout.shape.decisions if view_numbers else ()):
            width = min(view_numbers, decision.numbers)
            views[steps["decision"] == number, :width] = self._rollout.views(number)[1][:, :width]
        order = np.argsort(steps["game"], kind="stable")
        order = order[~np.isnan(rewards[steps["game"][order], 0])]
        kept = steps[order]
        games, kept["game"] = np.unique(kept["game"], return_inverse=True)
        return Batch(training, kept, rewards[games].astype(np.float64), views[order])


class Calibration:
    """From what a player expects, in any scale, to the reward that it gets on average: an isotonic regression."""

    def __init__(self, expected: Numbers, rewards: Numbers) -> None:
        edges = np.unique(np.quantile(expected, _QUANTILES))
        _, bins, counts = np.unique(np.searchsorted(edges, expected), return_inverse=True, return_counts=True)
        self._expected = np.bincount(bins, expected) / counts
        self._rewards = isotonic_regression(np.bincount(bins, rewards) / counts, weights=counts).x

    def __call__(self, expected: Numbers) -> Numbers:
        return np.asarray(np.interp(expected, self._expected, self._rewards))


def calibration_error(forecasts: Numbers, rewards: Numbers, is_late: NDArray[np.bool_]) -> float:
    """The mean gap between a forecast and what came of those like it. Early and late ones are checked apart."""
    edges = np.linspace(forecasts.min(), forecasts.max(), _CHECKED_BINS + 1)[1:-1]
    bins = 2 * np.searchsorted(edges, forecasts) + is_late
    return float(np.abs(np.bincount(bins.ravel(), (forecasts - rewards).ravel())).sum() / forecasts.size)
