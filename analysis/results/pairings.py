"""Each setup against the characters. A pair may be too strong though neither of the two is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results import statistics, trainings
from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import Estimate
from tabletop_balance.simulate.characters import Setup
from tabletop_balance.simulate.ending import RIVALS, SCORE
from tabletop_balance.simulate.histogram import STEPS
from tabletop_balance.simulate.tallies import PAIR_OUTCOMES, PAIR_SCORES, Tallies


@dataclass(frozen=True)
class Pairing:
    setup: str
    name: str
    character: str
    games: int
    estimate: Estimate  # Its win rate, or in a game played for a score, its average.
    fair: float | None  # Only rivals have a share that is due to each pair, and so a verdict.
    verdict: str | None


def pairings_of(result: SettingResult) -> list[Pairing]:
    """The intervals of one setting's pairs all hold together. Pairs that never met are left out."""
    met = list(_met(result))
    return [_pairing(result, *each, len(met)) for each in met]


def _met(result: SettingResult) -> Iterator[tuple[Setup, int, int]]:
    for setup in result.game.setups:
        if PAIR_OUTCOMES + setup.name in result.tallies:
            games = result.tallies[PAIR_OUTCOMES + setup.name].sum(axis=2)
            characters, values = games.nonzero()
            yield from ((setup, *pair) for pair in sorted(zip(values.tolist(), characters.tolist(), strict=True)))


def _pairing(result: SettingResult, setup: Setup, value: int, character: int, family: int) -> Pairing:
    is_solo = result.kind == SCORE

    def figure(tallies: Tallies) -> tuple[int, Estimate]:
        if not is_solo:
            outcomes = list(map(int, tallies[PAIR_OUTCOMES + setup.name][character, value]))
            return sum(outcomes), statistics.win_rate(outcomes, family)
        games, total, squares = map(int, tallies[PAIR_SCORES + setup.name][character, value])
        sums = [games, total, games * STEPS, squares, total * STEPS, games * STEPS**2]
        return games, statistics.ratio(sums, is_rate=False, rows=family)

    games, own = figure(result.tallies)
    parts = [(count and count * each.value, count) for count, each in map(figure, result.trainings)]
    own = trainings.across(own, parts, is_rate=not is_solo, family=family)
    least, most = (-math.inf, math.inf) if is_solo else (0.0, 1.0)
    own = replace(own, low=max(own.low - result.slack, least), high=min(own.high + result.slack, most))
    fair, verdict = None, None
    if result.kind == RIVALS:
        unfinished, fair = result.unfinished / (games + result.unfinished), 1 / result.setting.players
        verdict = statistics.verdict(*statistics.allowing_for(unfinished, own.low, own.high), fair, result.margin)
    characters = result.setting.characters or result.game.characters
    return Pairing(setup.name, setup.values[value], characters[character], games, own, fair, verdict)
