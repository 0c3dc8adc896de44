"""The scores of each seat and character. In a game played for a score, characters are judged by them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.histogram import STEPS, Histogram
from tabletop_balance.simulate.results import statistics
from tabletop_balance.simulate.results.manifest import GameRecord, SettingRecord
from tabletop_balance.simulate.results.rows import CHARACTER, SEAT, places, swappable
from tabletop_balance.simulate.results.statistics import Estimate
from tabletop_balance.simulate.tallies import SCORE_SUMS, SCORES, Tallies


@dataclass(frozen=True)
class Edge:
    """A character's average score less the others'."""

    gap: Estimate
    others: float
    scale: float  # What the margin is a share of.
    verdict: str


@dataclass(frozen=True)
class Scores:
    by: str
    name: str
    games: int
    average: Estimate
    deviation: float
    deciles: Sequence[float]  # The first, the median and the last.
    edge: Edge | None

    @property
    def scale(self) -> float:
        """The average's size, or the spread if that is larger, as when scores lie on both sides of 0."""
        return max(abs(self.average.value), self.deviation) or 1.0


def scores_of(game: GameRecord, setting: SettingRecord, tallies: Tallies, family: int, margin: float) -> list[Scores]:
    if SCORE_SUMS not in tallies:
        return []
    sums, histogram = tallies[SCORE_SUMS], Histogram.of(tallies[SCORES])
    is_solo = game.ending.kind(setting.players) == SCORE
    judged = swappable(game, setting) if is_solo else []

    def of(by: str, name: str, index: int, edge: Edge | None = None) -> Scores:
        average, deciles = _average(sums[index], family if is_solo else 1), quantiles(histogram, index, (0.1, 0.5, 0.9))
        return Scores(by, name, int(sums[index][0]), average, _deviation(sums[index]), deciles, edge)

    def edge(index: int) -> Edge:
        own, others = _average(sums[index], family), _average(sums[0] - sums[index], family)
        gap, scale = statistics.difference(own, others), of(SEAT, "1", 0).scale
        return Edge(gap, others.value, scale, statistics.verdict(gap.low, gap.high, 0, margin * scale))

    return [
        of(by, name, index, edge(index) if by == CHARACTER and name in judged else None)
        for by, name, index in places(game, setting)
    ]


def _average(sums: Sequence[int], family: int) -> Estimate:
    games, total, squares = map(int, sums)
    tally = [games, total, games * STEPS, squares, total * STEPS, games * STEPS**2]
    return statistics.ratio(tally, is_rate=False, rows=family)


def _deviation(sums: Sequence[int]) -> float:
    games, total, squares = map(int, sums)
    return math.sqrt((games * squares - total**2) / (games * (games - 1))) / STEPS if games > 1 else math.nan


def quantiles(histogram: Histogram, column: int, shares: Sequence[float]) -> list[float]:
    """The least values that these shares of the games do not exceed. A bin stands for its middle."""
    running = np.cumsum(histogram.counts[:, column].astype(float))
    if not running[-1]:
        return [math.nan] * len(shares)
    return [histogram.values[np.searchsorted(running, share * running[-1])] + histogram.width / 2 for share in shares]
