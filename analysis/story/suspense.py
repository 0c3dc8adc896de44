"""When a game is as good as decided, and how often its favourite changes, by the players' own chances of winning.

A *side* is a seat among rivals, one of two teams, or the table and the game that it plays against. Each side knows only
its own chance, as of its last decision. A conditional logit makes those into an onlooker's chances for all sides. It is
fitted on half of the games. The other half check its calibration, and give the figures.
"""

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, ndtr, softmax

from tabletop_balance.analysis.results import trainings
from tabletop_balance.analysis.results.observations import (
    DECIDED_AT,
    FAVOURITE_CHANGES,
    FAVOURITE_WINS,
    OUTSIDER_WINS,
    Suspense,
)
from tabletop_balance.analysis.results.statistics import Estimate, z_score
from tabletop_balance.analysis.story.forecasts import (
    FEWEST_GAMES,
    MOST_CALIBRATION_ERROR,
    Batch,
    Calibration,
    Numbers,
    Watcher,
    Wholes,
    calibration_error,
)

DECISIONS = 200_000
_USUAL_GAMES, _MOST_DECISIONS = (1600, 8000), 3_000_000
_MOMENTS, _FITTED_MOMENTS = 30, 10_000  # That are kept of a game, and that the logit is fitted on.
# A game is as good as decided from the least of these chances at which the favourite goes on to win nine games in ten.
_SURE, _SURE_CHANCES, _LEAST_SURE = 0.9, (0.9, 0.92, 0.94, 0.96, 0.98), 0.87
_LOOKS, _CLEAR_LEAD = 10, 0.1  # The favourite is looked for so often in a game, and must be this far ahead.
_LEAST_CHANCE, _RIDGE = 0.002, 1e-4
_LUCKY_RACES, _LUCKY_STEPS, _NODES = 2000, 20, 8


class Moments(NamedTuple):
    """Of some games, in order of play. Each game has its first decision among them."""

    games: Wholes
    turns: Wholes  # The decisions so far.
    progress: Numbers  # Those as a share of the game's.
    expected: Numbers  # By side, as of its last decision. NaN before its first.
    order: Wholes  # The sides, from the one that is deciding to the one that did longest ago.
    wins: Numbers  # Each side's share, in the end.
    trainings: Wholes

    def only(self, rows: Wholes | slice) -> "Moments":
        return Moments._make(each[rows] for each in self)


def watch(watcher: Watcher, most_games: int, *, are_rivals: bool) -> Suspense | None:
    fewest, most = _USUAL_GAMES
    games = int(min(max(DECISIONS / watcher.length, fewest), most, most_games, _MOST_DECISIONS / watcher.length))
    return suspense_of(watcher.batches(games), math.ceil(watcher.length / _MOMENTS), are_rivals=are_rivals)


def suspense_of(batches: Iterable[Batch], stride: int, *, are_rivals: bool) -> Suspense | None:
    """It keeps one decision in every `stride`. None, if there are too few games to check the chances."""
    parts, games = [], 0
    for batch in batches:
        parts.append(_moments(batch, games, stride, are_rivals=are_rivals))
        games += len(batch.rewards)
    if games < FEWEST_GAMES:
        return None
    every = Moments._make(map(np.concatenate, zip(*parts, strict=True)))
    fitted, checked = (every.only(np.flatnonzero(every.games % 2 == half)) for half in (0, 1))
    onlooker = _Onlooker(fitted)
    known, chances = onlooker.chances(fitted), onlooker.chances(checked)
    sure = next((each for each in _SURE_CHANCES if _sure_wins(fitted, known, each) >= _SURE), math.inf)
    is_late = (checked.turns > np.median(checked.turns))[:, None]
    # All the sides together misplace this much of the one win, so a large table's many small chances hide nothing.
    error = calibration_error(chances, checked.wins, is_late) * chances.shape[1] / 2
    if error > MOST_CALIBRATION_ERROR or _sure_wins(checked, chances, sure) < _LEAST_SURE:
        return Suspense(games // 2, error)
    by_game = checked.trainings[checked.turns == 0]
    figures = {name: _mean(each, by_game, name) for name, each in _figures(checked, chances, sure).items()}
    return Suspense(games // 2, error, figures, by_luck(chances.shape[1]))


def _moments(batch: Batch, first_game: int, stride: int, *, are_rivals: bool) -> Moments:
    games, sides, wins, turns = batch.steps["game"].astype(np.int64), batch.steps["seat"], batch.rewards, batch.turns
    if not are_rivals:  # The first seat's side, and whoever or whatever is against it.
        sides, wins = wins[games, sides] != wins[games, 0], np.column_stack([wins[:, 0], 1 - wins[:, 0]])
    places = np.arange(len(games))
    kept = np.flatnonzero((turns == 0) | ((turns + games) % stride == 0))
    latest = np.maximum.accumulate(np.where(sides[:, None] == np.arange(wins.shape[1]), places[:, None], -1))[kept]
    has_decided = latest >= (places - turns)[kept, None]
    return Moments(
        first_game + games[kept],
        turns[kept],
        (turns / np.bincount(games)[games])[kept],
        np.where(has_decided, batch.steps["expected"][latest], np.nan).astype(np.float64),
        np.argsort(np.where(has_decided, -latest, 1), axis=1, kind="stable"),
        wins[games[kept]],
        np.full(len(kept), batch.training),
    )


class _Onlooker:
    def __init__(self, moments: Moments) -> None:
        deciding = np.arange(len(moments.games)), moments.order[:, 0]
        self._own = Calibration(moments.expected[deciding], moments.wins[deciding])
        self._at_first = moments.wins[moments.turns == 0].mean(axis=0)
        self._usual_turn = float(moments.turns.mean()) + 1
        # A random sample, since every so many moments might all be the same seat's.
        sample = moments.only(np.random.default_rng(0).permutation(len(moments.games))[:_FITTED_MOMENTS])
        features, wins = self._features(sample), np.take_along_axis(sample.wins, sample.order, 1)
        start = np.tile(np.eye(features.shape[2])[0], (wins.shape[1], 1))

        def loss(flat: Numbers) -> tuple[float, Numbers]:
            weights = flat.reshape(start.shape)
            logs = log_softmax(np.einsum("msf,sf->ms", features, weights), axis=1)
            slope = np.einsum("msf,ms->sf", features, np.exp(logs) - wins) / len(wins) + 2 * _RIDGE * (weights - start)
            return float(-(wins * logs).sum() / len(wins) + _RIDGE * ((weights - start) ** 2).sum()), slope.ravel()

        # Rounded, since the last digits depend on the processor.
        self._weights = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B").x.reshape(start.shape).round(2)

    def _features(self, moments: Moments) -> Numbers:
        """For the sides in their `order`. The first takes the deciding side at its word, and shares out the rest."""
        own = np.where(np.isnan(moments.expected), self._at_first, self._own(moments.expected))
        own = np.take_along_axis(own, moments.order, 1).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        shared = np.hstack([own[:, :1], (1 - own[:, :1]) * own[:, 1:] / own[:, 1:].sum(axis=1, keepdims=True)])
        steady = np.stack([np.log(shared), np.log(own), np.ones_like(own)], axis=2)
        # A player whose view has no clock is too sure early on, or too unsure late.
        lateness = np.minimum(moments.turns / self._usual_turn, 2) - 1
        return np.concatenate([steady, steady * lateness[:, None, None]], axis=2)

    def chances(self, moments: Moments) -> Numbers:
        in_order = softmax(np.einsum("msf,sf->ms", self._features(moments), self._weights), axis=1)
        return np.take_along_axis(in_order, np.argsort(moments.order, axis=1), 1)


def _deciding_moments(moments: Moments, chances: Numbers, sure: float) -> Wholes:
    """The first in each game at which some side is so sure, if there is one."""
    reached = np.flatnonzero(chances.max(axis=1) >= sure)
    return np.asarray(reached[np.unique(moments.games[reached], return_index=True)[1]])


def _sure_wins(moments: Moments, chances: Numbers, sure: float) -> float:
    """The most that the favourites of those moments may be taken to win, allowing for luck."""
    first = _deciding_moments(moments, chances, sure)
    won = moments.wins[first, chances[first].argmax(axis=1)]
    return float(won.mean() + math.sqrt(_SURE * (1 - _SURE) / len(won))) if len(won) else 1.0


def _figures(moments: Moments, chances: Numbers, sure: float) -> dict[str, Numbers]:
    """For each game."""
    starts, first = np.flatnonzero(moments.turns == 0), _deciding_moments(moments, chances, sure)
    games, wins, rows = moments.games[starts], moments.wins[starts], np.arange(len(starts))
    decided_at = np.ones(len(games))
    decided_at[np.searchsorted(games, moments.games[first])] = moments.progress[first]
    clock = moments.games + moments.progress
    looks = [chances[np.searchsorted(clock, games + look / _LOOKS + 1e-9) - 1] for look in range(_LOOKS)]
    favourite, changes = np.full(len(games), -1), np.zeros(len(games))
    for look in (*looks, wins):
        second, best = np.sort(look, axis=1)[:, -2:].T
        now = np.where(best - second >= _CLEAR_LEAD, look.argmax(axis=1), favourite)
        changes += (now != favourite) & (favourite >= 0)
        favourite = now
    halfway = looks[_LOOKS // 2]
    return {
        DECIDED_AT: decided_at,
        FAVOURITE_CHANGES: changes,
        FAVOURITE_WINS: wins[rows, halfway.argmax(axis=1)],
        OUTSIDER_WINS: wins[rows, halfway.argmin(axis=1)],
    }


def _mean(values: Numbers, by_training: Wholes, name: str) -> Estimate:
    mean, error = float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values))
    parts = np.column_stack([np.bincount(by_training, values), np.bincount(by_training)]).tolist()
    by_dice = Estimate(mean, error, mean - z_score() * error, mean + z_score() * error)
    return trainings.across(by_dice, parts, is_rate=name != FAVOURITE_CHANGES)


@functools.cache
def by_luck(sides: int) -> dict[str, float]:
    """The figures of a race in which each side takes random steps, and everyone knows the exact chances."""
    steps = np.random.default_rng(0).normal(size=(_LUCKY_RACES, _LUCKY_STEPS, sides))
    games, turns = np.divmod(np.arange(_LUCKY_RACES * _LUCKY_STEPS), _LUCKY_STEPS)
    places = (steps.cumsum(axis=1) - steps).reshape(-1, sides) / np.sqrt(_LUCKY_STEPS - turns)[:, None]
    # A side wins if all the others end behind it. Gauss-Hermite quadrature averages that over where it may end.
    leads, chances = places[:, :, None] - places[:, None, :], np.zeros_like(places)
    for end, weight in zip(*np.polynomial.hermite_e.hermegauss(_NODES), strict=True):
        chances += weight * ndtr(leads + end).prod(axis=2) / ndtr(end)
    chances /= chances.sum(axis=1, keepdims=True)
    wins = np.eye(sides)[steps.sum(axis=1).argmax(axis=1)]
    moments = Moments(games, turns, turns / _LUCKY_STEPS, chances, np.argsort(chances), wins[games], 0 * games)
    return {name: float(each.mean()) for name, each in _figures(moments, chances, _SURE).items()}
