"""The scores of each seat and character. In a game played for a score, characters are judged by them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.manifest import GameRecord, SettingRecord
from tabletop_balance.analysis.results.rows import SEAT, places, swappable_places
from tabletop_balance.analysis.results.statistics import Estimate
from tabletop_balance.analysis.results.trainings import Peers, Widened, across
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.histogram import STEPS, Histogram
from tabletop_balance.simulate.tallies import SCORE_SUMS, SCORES, Tallies


@dataclass(frozen=True)
class Edge:
    """A character's average score less the others'."""

    gap: Estimate
    others: float
    scale: float  # What the margin is a share of.
    verdict: str
    needs_effort: bool = False  # Whether the trainings' spread, or better players, keep it undecided.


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


def scores_of(
    game: GameRecord,
    setting: SettingRecord,
    tallies: Tallies,
    family: int,
    margin: float,
    trainings: Sequence[Tallies] = (),
    slack: float = 0.0,
) -> list[Scores]:
    """In a game played for a score, the intervals allow for players who score `slack` more."""
    if SCORE_SUMS not in tallies:
        return []
    sums, histogram = tallies[SCORE_SUMS], Histogram.of(tallies[SCORES])
    is_solo = game.ending.kind(setting.players) == SCORE
    judged = swappable_places(game, setting) if is_solo else []
    parts = [each.get(SCORE_SUMS, 0 * sums) for each in trainings]

    def of(by: str, name: str, index: int, edge: Edge | None = None) -> Scores:
        together, deciles = family if is_solo else 1, quantiles(histogram, index, (0.1, 0.5, 0.9))
        by_training = [(each[index][1], each[index][0] * STEPS) for each in parts]
        average = across(_average(sums[index], together), by_training, is_rate=False, family=together)
        average = replace(average, high=average.high + slack) if is_solo else average
        return Scores(by, name, int(sums[index][0]), average, _deviation(sums[index]), deciles, edge)

    def gaps(counts: NDArray[Any], indices: Sequence[int]) -> list[Estimate]:
        return [
            statistics.difference(_average(counts[index], family), _average(counts[0] - counts[index], family))
            for index in indices
        ]

    def edge(index: int, gap: Estimate, lasting: float) -> Edge:
        others, scale = _average(sums[0] - sums[index], family), of(SEAT, "1", 0).scale
        gap = replace(gap, low=math.nan, high=math.nan) if math.isinf(gap.low) else gap
        gap, lasting = replace(gap, low=gap.low - slack, high=gap.high + slack), lasting + slack
        verdict = statistics.verdict(gap.low, gap.high, 0, margin * scale)
        is_stuck = verdict == statistics.UNDECIDED and lasting > abs(abs(gap.value) - margin * scale)
        return Edge(gap, others.value, scale, verdict, is_stuck)

    edges: dict[int, Edge] = {}
    for kind in dict.fromkeys(by for by, _, _ in judged):
        indices = [index for by, _, index in judged if by == kind]
        found = [Widened(gap, 0.0) for gap in gaps(sums, indices)]
        if parts:
            by_training = [[gap.value for gap in gaps(each, indices)] for each in parts]
            found = Peers(gaps(sums, indices), by_training, family).widened()
        edges |= {index: edge(index, *each) for index, each in zip(indices, found, strict=True)}
    return [of(by, name, index, edges.get(index)) for by, name, index in places(game, setting)]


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
