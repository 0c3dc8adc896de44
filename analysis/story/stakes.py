"""Which decisions matter: those in which a pick at random would cost the player something.

The players make some picks at random. Weighing each pick by its likelihood then gives an unbiased, noisy reading of
that cost. A regression tree groups the decisions on half of the games, and the other half measure each group: an honest
tree (Athey and Imbens, 2016).
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.analysis.results.observations import Stakes
from tabletop_balance.analysis.results.statistics import z_score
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

DECISIONS = 400_000
_SLIPS, _EXPLORATION = 2, (0.1, 0.5)  # A seat's random picks in a game, within these shares of its decisions.
_VIEW_NUMBERS, _BINS = 16, 8  # What the tree may ask about, besides the time, the options and the player's hopes.
_DEPTH, _LEAST_LEAF, _CLEAR_SPLIT = 3, 2000, 3.5  # The last is in standard errors.
_LEAST_COST = 0.002  # Of a win, or of the size of a score.
_VAGUEST = 0.02  # If the other decisions may cost this much, they are not shown to matter little.


def watch(watcher: Watcher, most_games: int, players: int, *, is_score: bool) -> Stakes | None:
    games = int(min(max(DECISIONS / watcher.length, 2 * FEWEST_GAMES), most_games, 4 * DECISIONS / watcher.length))
    exploration = float(np.clip(_SLIPS * players / watcher.length, *_EXPLORATION))
    return stakes_of(watcher.batches(games, exploration, _VIEW_NUMBERS), is_score=is_score)


def stakes_of(batches: Iterable[Batch], *, is_score: bool) -> Stakes | None:
    """None, if the games are too few to tell, or the players' hopes are not calibrated."""
    every = list(batches)
    if sum(len(each.rewards) for each in every) < FEWEST_GAMES:
        return None
    steps, turns, rewards, later, views = map(np.concatenate, zip(*map(_columns, every), strict=True))
    expected, is_checked = steps["expected"].astype(np.float64), np.cumsum(turns == 0) % 2 == 0  # Every second game.
    scale = (max(abs(rewards.mean()), rewards.std()) or 1.0) if is_score else 1.0
    calibrated = Calibration(expected[~is_checked], rewards[~is_checked])
    hopes, is_late = calibrated(expected), turns > np.median(turns)
    if calibration_error(hopes[is_checked], rewards[is_checked], is_late[is_checked]) > MOST_CALIBRATION_ERROR * scale:
        return None
    # The player's hope at its next decision is the steadier guide. The reward also shows what its view does not.
    weights = (steps["chance"] - 1 / steps["option_count"]) / steps["explored_chance"]
    soon, in_the_end = (
        weights * (each - hopes) for each in (np.where(np.isnan(later), rewards, calibrated(later)), rewards)
    )
    features = np.column_stack([turns, steps["option_count"], hopes, views]).astype(np.float32)
    groups = []
    for decision in np.unique(steps["decision"]):
        rows = np.flatnonzero(steps["decision"] == decision)
        leaves = _leaves(_binned(features[rows]), soon[rows], is_checked[rows], np.arange(len(rows)), _DEPTH)
        groups += [rows[leaf] for leaf in leaves if len(leaf) > 1]
    return _judged(groups, soon, in_the_end, float(scale)) if groups else None


def _columns(batch: Batch) -> tuple[NDArray[np.generic], ...]:
    """The steps, their turns, the seat's reward, what it expected at its next decision if any, and the views."""
    steps = batch.steps
    owners = steps["game"].astype(np.int64) * batch.rewards.shape[1] + steps["seat"]
    order, later = np.argsort(owners, kind="stable"), np.full(len(steps), np.nan)
    later[order[:-1]] = np.where(owners[order[1:]] == owners[order[:-1]], steps["expected"][order[1:]], np.nan)
    return steps, batch.turns, batch.rewards.ravel()[owners], later, batch.views


def _binned(features: NDArray[np.float32]) -> NDArray[np.uint8]:
    """By feature and row."""
    sample = np.nan_to_num(features[np.random.default_rng(0).integers(len(features), size=_LEAST_LEAF)])
    edges = np.quantile(sample, np.arange(1, _BINS) / _BINS, axis=0, method="lower")
    return np.ascontiguousarray(np.sum([features > each for each in edges], axis=0, dtype=np.uint8).T)


def _leaves(
    bins: NDArray[np.uint8], costs: Numbers, is_checked: NDArray[np.bool_], rows: Wholes, depth: int
) -> Iterator[Wholes]:
    """The checked rows of each leaf. Only the others decide the splits."""
    fitted, best, is_left = rows[~is_checked[rows]], _CLEAR_SPLIT, None
    own = costs[fitted]
    for feature in bins if depth and len(fitted) >= 2 * _LEAST_LEAF else ():
        left = np.array([np.bincount(feature[fitted], each, _BINS).cumsum() for each in (None, own, own**2)])
        counts, sums, squares = np.stack([left, left[:, -1:] - left], axis=1)  # By side and cut.
        means = sums / np.maximum(counts, 1)
        error = np.sqrt((squares / np.maximum(counts, 1) ** 2).sum(axis=0) + 1e-12)
        gaps = np.abs(means[0] - means[1]) / error * (counts.min(axis=0) >= _LEAST_LEAF)
        if gaps.max() > best:
            best, is_left = gaps.max(), feature[rows] <= gaps.argmax()
    if is_left is None:
        yield rows[is_checked[rows]]
        return
    for side in (rows[is_left], rows[~is_left]):
        yield from _leaves(bins, costs, is_checked, side, depth - 1)


def _judged(groups: list[Wholes], soon: Numbers, in_the_end: Numbers, scale: float) -> Stakes | None:
    def reach(costs: Numbers, family: int) -> float:
        return z_score(family) * float(costs.std()) / math.sqrt(len(costs))

    def cost_shown(rows: Wholes) -> float:
        readings = (each[rows] for each in (soon, in_the_end))
        clear = (float(each.mean()) for each in readings if each.mean() > reach(each, 2 * len(groups)))
        return next((each for each in clear if each >= _LEAST_COST * scale), 0.0)

    costs, sizes = np.array(list(map(cost_shown, groups))), np.array(list(map(len, groups)))
    idle = [soon[rows] for rows, cost in zip(groups, costs, strict=True) if not cost]
    idle_cost = max(0.0, float((rest := np.concatenate(idle)).mean())) + reach(rest, 1) if idle else 0.0
    real = float(sizes[costs > 0].sum())
    if idle_cost > _VAGUEST * scale and real < 0.95 * sizes.sum():
        return None
    return Stakes(real / float(sizes.sum()), float(costs @ sizes) / max(real, 1), idle_cost)
