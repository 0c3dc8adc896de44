"""How many games are enough, going by those played so far."""

import math

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.scores import scores_of
from tabletop_balance.analysis.results.statistics import Figure
from tabletop_balance.simulate.ending import SCORE

_REACHES_IN_MARGIN, _LEAST_GROWTH, _MOST_GROWTH = 4, 1.1, 3


def games_for_precision(result: SettingResult, precision: float) -> int:
    """How many games bring every win rate within ± `precision`, going by those played so far.

    In a game played for a score, it is the average scores, as a share of their size. Where trainings clearly
    differ, games can only narrow the dice's part.
    """
    pairs = zip(result.rates, result.dice_rows, strict=True)
    known: list[Figure] = [row.estimate if rate.lasting else rate for rate, row in pairs if rate.games]
    reaches = [max(each.high - each.value, each.value - each.low) for each in known]
    reach = _score_reach(result) if result.kind == SCORE else max(reaches, default=0.0)
    if reach <= precision:
        return result.games
    # Aim short while the estimate is rough: the next look costs nothing, and games played in excess are lost.
    growth = (reach / precision) ** 2
    return math.ceil(result.games * (min(growth / 2, 50) if growth > 4 else growth * 1.01))


def _score_reach(result: SettingResult) -> float:
    scores = scores_of(result.game, result.setting, result.tallies, result.rows, result.margin)
    return max(
        ((each.average.high - each.average.value) / scores[-1].scale for each in scores if each.games > 1), default=0.0
    )


def games_worth_playing(result: SettingResult, margin: float) -> int:
    """For a learned player: beyond these, games add little to what the margin needs or the trainings' spread allows."""
    growths = [each.growth_worth_playing(margin) for each in result.peers.values()]
    if result.kind == SCORE:
        growths = [(_score_reach(result) * _REACHES_IN_MARGIN / max(margin, 1e-9)) ** 2]
    growth = max(growths, default=0.0)
    return math.ceil(result.games * min(growth, _MOST_GROWTH)) if growth > _LEAST_GROWTH else result.games
