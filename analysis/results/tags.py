"""How often the seats with a tag win. A tag is not dealt at random, so it counts toward no verdict."""

import math
from dataclasses import dataclass

from tabletop_balance.analysis.results import statistics, trainings
from tabletop_balance.analysis.results.rows import members_win_rates
from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import Estimate
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE, TEAMS
from tabletop_balance.simulate.tallies import SHARE_STEPS, TAG, TAG_TEAMS


@dataclass(frozen=True)
class Tag:
    name: str
    games: int  # Those in which a seat had it.
    seats: int
    wins: Estimate  # Unknown in a game played for a score, which nobody wins.
    usual: float  # What any seat wins, or in a team game any seat of the same teams.


def tags_of(result: SettingResult) -> list[Tag]:
    return [_tag(result, key.removeprefix(TAG)) for key in sorted(result.tallies) if key.startswith(TAG)]


def _tag(result: SettingResult, name: str) -> Tag:
    sums = [int(each) for each in result.tallies[TAG + name]]
    parts = [list(each.get(TAG + name, [0, 0, 0])) for each in result.trainings]
    wins, usual = trainings.ratio(sums, parts, is_rate=True), 1 / result.setting.players
    if result.kind == SCORE:
        wins, usual = statistics.UNKNOWN, math.nan
    elif result.kind == COOPERATIVE:
        usual = result.rates[0].value
    elif result.kind == TEAMS:
        by_team = result.tallies[TAG_TEAMS + name].astype(float)
        usual = float(by_team @ members_win_rates(result.tallies) / by_team.sum())
    return Tag(name, sums[0], sums[2] // SHARE_STEPS, wins, usual)
