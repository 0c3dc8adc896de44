"""A hint, and the turns on which a game swung. Both rest on playouts, for as long as a person will wait."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from tabletop_balance.simulate.game.table.asking import OWN_CHOICE
from tabletop_balance.simulate.play.playouts import REWARDS, TAKEN, Playouts, World

Hear = Callable[[float], None]  # It is told the share that is done, and may raise.
WORLDS = 20
_SHOWN, _MOST_PER_OPTION, _MOST_PER_POINT, _BATCH = 3, 4000, 2000, 8
_MOST_SWINGS, _LEAST_SWING = 3, 0.1  # The latter as a share of the range of rewards.


@dataclass(frozen=True)
class Estimate:
    """A mean reward, and half the width of its 95% interval."""

    value: float
    doubt: float
    games: int

    @classmethod
    def of(cls, rewards: NDArray[np.float64], *, is_share: bool) -> "Estimate":
        """`rewards` are by world and playout. Those of one world are alike, so each of several worlds counts once."""
        played = [row[~np.isnan(row)] for row in rewards]
        games = sum(map(len, played))
        samples = played[0] if len(played) == 1 else np.array([row.mean() for row in played if len(row)])
        if len(samples) < 2:
            return cls(float(samples.mean()) if len(samples) else math.nan, math.inf, games)
        doubt = stdtrit(len(samples) - 1, 0.975) * samples.std(ddof=1) / math.sqrt(len(samples))
        return cls(float(samples.mean()), max(float(doubt), min(1, 3 / games) * is_share), games)  # The rule of three.


def own_picks(playouts: Playouts, world: World, count: int) -> dict[int, float]:
    """How often the seat's stand-in takes each option, the usual one first. That goes by its view alone."""
    taken = playouts.play(world, OWN_CHOICE, 0, count)[:, TAKEN]
    options, times = np.unique(taken[~np.isnan(taken)], return_counts=True)
    return {int(options[at]): float(times[at] / times.sum()) for at in np.argsort(-times, kind="stable")}


def best_options(
    playouts: Playouts,
    worlds: Sequence[World],
    seat: int,
    options: Sequence[int],
    *,
    is_share: bool,
    seconds: float,
    hear: Hear,
) -> dict[int, Estimate]:
    """The best few, in order. The first of `options` is the stand-in's own pick, and is always among them.

    Half the time goes to successive halving. The finalists then get fresh playouts, so that the luck which got them
    there does not flatter them.
    """
    start, number, batch = time.monotonic(), 0, _BATCH if playouts.is_compiled else 1

    def race(runners: Sequence[int], until: float, most: int) -> dict[int, Estimate]:
        nonlocal number
        rewards: dict[int, list[list[float]]] = {option: [[] for _ in worlds] for option in runners}
        lap = 0
        while lap * batch < most and (lap < 2 or time.monotonic() < start + until * seconds):
            at, number, lap = lap % len(worlds), number + batch, lap + 1
            for option in runners:
                rewards[option][at] += playouts.play(worlds[at], option, number, batch)[:, REWARDS + seat].tolist()
                hear(min(1, (time.monotonic() - start) / seconds))
        found = {option: Estimate.of(_padded(own), is_share=is_share) for option, own in rewards.items()}
        return dict(sorted(found.items(), key=lambda each: -np.nan_to_num(each[1].value, nan=-math.inf)))

    rivals = list(options[1:])
    heats = max(0, math.ceil(math.log2(max(1, len(rivals)) / (_SHOWN - 1))))
    for heat in range(1, heats + 1):
        rivals = list(race(rivals, heat / heats / 2, _MOST_PER_OPTION // 2))[: max(_SHOWN - 1, -(-len(rivals) // 2))]
    return race([options[0], *rivals], 1, _MOST_PER_OPTION)


def _padded(rows: Sequence[Sequence[float]]) -> NDArray[np.float64]:
    width = max(map(len, rows))
    return np.array([[*row, *[math.nan] * (width - len(row))] for row in rows])


def chances(
    playouts: Playouts, points: Sequence[World], seat: int, *, is_share: bool, seconds: float, hear: Hear
) -> list[Estimate]:
    """A seat's reward from each of these positions on."""
    start, batch = time.monotonic(), _BATCH if playouts.is_compiled else 1
    rewards: list[list[float]] = [[] for _ in points]
    while len(rewards[0]) < _MOST_PER_POINT and (len(rewards[0]) < 2 or time.monotonic() < start + seconds):
        for own, point in zip(rewards, points, strict=True):
            own += playouts.play(point, OWN_CHOICE, len(own), batch)[:, REWARDS + seat].tolist()
            hear(min(1, (time.monotonic() - start) / seconds))
    return [Estimate.of(np.array([own]), is_share=is_share) for own in rewards]


def swings(estimates: Sequence[Estimate], *, is_share: bool) -> list[int]:
    """The places after which the reward moved most, in the order of play. A move that luck could explain is none."""
    values = [each.value for each in estimates]
    least = _LEAST_SWING * (1 if is_share else np.nanmax(values) - np.nanmin(values))
    moves = {
        at: size
        for at, (before, after) in enumerate(pairwise(estimates))
        # Half as wide again, since many are compared.
        if (size := abs(after.value - before.value)) > max(least, 1.5 * math.hypot(before.doubt, after.doubt))
    }
    return sorted(sorted(moves, key=moves.__getitem__, reverse=True)[:_MOST_SWINGS])
