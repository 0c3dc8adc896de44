"""How a game plays, from its tallies: where the points come from, the race for the lead, and who beats whom."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.analysis.results import statistics, trainings
from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import Estimate
from tabletop_balance.simulate.histogram import STEPS
from tabletop_balance.simulate.spec import STORY_MEASURES
from tabletop_balance.simulate.tallies import (
    BEATS,
    DEFICIT_EDGES,
    DEFICITS,
    FORCED,
    GAIN,
    OUTCOMES,
    SHARE_STEPS,
    STANDINGS,
)

UNNAMED = "(no reason given)"
_MOSTLY = 0.8
_FIT_STEPS = 100


class Source(NamedTuple):
    """The average points that one seat has from it."""

    name: str
    winners: Estimate
    others: Estimate


def sources_of(result: SettingResult) -> list[Source]:
    """The winners' largest first. Seats of one game are taken as independent, so the intervals are only a guide."""
    by_winners = result.tallies[OUTCOMES].sum(axis=(0, 1))
    seats = int(by_winners[1:].sum()), int(by_winners[0])

    def average(count: int, sums: list[int]) -> Estimate:
        _, total, squares = sums
        return statistics.ratio([count, total, count * STEPS, squares, total * STEPS, count * STEPS**2], is_rate=False)

    found = [
        Source(key.removeprefix(GAIN) or UNNAMED, *map(average, seats, sums.tolist()))
        for key, sums in sorted(result.tallies.items())
        if key.startswith(GAIN)
    ]
    return sorted(found, key=lambda each: 0.0 if math.isnan(each.winners.value) else -each.winners.value)


def points_by_source(result: SettingResult) -> dict[str, float]:
    """The average of any seat, by the reason as the rules give it."""
    seats = max(1, int(result.tallies[OUTCOMES].sum()))
    gains = {key.removeprefix(GAIN): sums for key, sums in sorted(result.tallies.items()) if key.startswith(GAIN)}
    return {name: int(sums[:, 1].sum()) / STEPS / seats for name, sums in gains.items()}


def race_of(result: SettingResult) -> dict[str, Estimate]:
    """Our measures of the running score, if that is what mostly decides the game."""
    won_on_points, followed = result.tallies.get(STANDINGS, (0, 0))
    if not followed or won_on_points < _MOSTLY * followed:
        return {}
    ours = (each.name for each in STORY_MEASURES if result.game.measures[each.name]["meaning"] == each.meaning)
    return {name: result.measures[name] for name in ours if not math.isnan(result.measures[name].value)}


class Deficit(NamedTuple):
    """The seats that trail the leader at halfway by more than `above` points, and by `up_to` at most."""

    above: float
    up_to: float
    seats: int
    wins: float  # Their average share of the win.


def deficits_of(result: SettingResult, most_rows: int = len(DEFICIT_EDGES) + 1) -> list[Deficit]:
    """The leaders come first. To keep within `most_rows`, the rarest deficits are joined to their neighbours."""
    if DEFICITS not in result.tallies or not race_of(result):
        return []
    edges = itertools.pairwise((-math.inf, *DEFICIT_EDGES, math.inf))
    counted = zip(edges, result.tallies[DEFICITS].tolist(), strict=True)
    rows = [Deficit(*span, seats // SHARE_STEPS, won / seats) for span, (won, seats) in counted if seats]
    while len(rows) > most_rows:
        at = min(range(1, len(rows) - 1), key=lambda at: rows[at].seats + rows[at + 1].seats)
        near, far = rows[at : at + 2]
        seats = near.seats + far.seats
        rows[at : at + 2] = [
            Deficit(near.above, far.up_to, seats, (near.wins * near.seats + far.wins * far.seats) / seats)
        ]
    return rows


def choices_of(result: SettingResult) -> tuple[float, float]:
    """The share of the decisions that have only one option, and how many a player is asked in a game."""
    forced, asked = result.tallies.get(FORCED, (0, 0))
    return forced / max(asked, 1), asked / max(result.games * result.setting.players, 1)


class Matchup(NamedTuple):
    winner: str
    loser: str
    share: Estimate  # The first's, of the games that just one of the two won.
    expected: float  # From how each does against all comers.


def matchups_of(result: SettingResult) -> list[Matchup]:
    """Each pair of characters that met, both ways round. Their intervals hold together."""
    if BEATS not in result.tallies:
        return []
    beats, names = result.tallies[BEATS].astype(float), result.setting.characters or result.game.characters
    met, strengths = beats + beats.T, _strengths(beats)
    pairs = [(one, other) for one, other in itertools.permutations(range(len(names)), 2) if met[one, other]]

    def share(one: int, other: int) -> Estimate:
        parts = [
            (each[BEATS][one, other], each[BEATS][one, other] + each[BEATS][other, one]) for each in result.trainings
        ]
        own = statistics.win_rate([int(beats[other, one]), int(beats[one, other])], len(pairs) // 2)
        return trainings.across(own, parts, is_rate=True, family=len(pairs) // 2)

    return [Matchup(names[a], names[b], share(a, b), strengths[a] / (strengths[a] + strengths[b])) for a, b in pairs]


def _strengths(beats: NDArray[np.float64]) -> list[float]:
    """Bradley and Terry's model, by Zermelo's iteration. Half a win each way keeps an unbeaten one finite."""
    wins = beats + 0.5 * (1 - np.eye(len(beats)))
    strengths = np.ones(len(beats))
    for _ in range(_FIT_STEPS):
        strengths = wins.sum(axis=1) / ((wins + wins.T) / np.add.outer(strengths, strengths)).sum(axis=1)
        strengths /= strengths.mean()
    return list(strengths.tolist())
