"""The strongest play that was measured, which the answers go by."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.learning.ensemble import style_name
from tabletop_balance.simulate.learning.exploitability import strongest
from tabletop_balance.simulate.setting import Slot

LEARNED, RANDOM = "learned", "random"


def strategies(result: SettingResult) -> list[str]:
    """The table's, by role, as they are typed without their defaults."""
    return [player["identity"] for slot, player in result.setting.strategies.items() if not Slot.parse(slot).who]


def is_learned(result: SettingResult) -> bool:
    return bool(result.setting.learned) and all(
        name.partition(":")[0].startswith(LEARNED) for name in strategies(result)
    )


def _has_plugins(result: SettingResult) -> bool:
    return any(player["plugin_hash"] for player in result.setting.strategies.values())


def name_in_record(result: SettingResult) -> str:
    players = result.setting.strategies
    return style_name(player["spec"] for slot, player in players.items() if not Slot.parse(slot).who)


def table_of(result: SettingResult) -> str:
    return wording.describe(result, without=["style"])


def strongest_play(results: Sequence[SettingResult], ranking: Sequence[str] = ()) -> list[SettingResult]:
    """For each table size and version of the rules, the settings whose players are the strongest measured."""
    tables: dict[str, list[SettingResult]] = {}
    for result in results:
        tables.setdefault(table_of(result), []).append(result)
    found = {
        each
        for table in tables.values()
        for each in (_against_learned(table) if any(map(is_learned, table)) else _by_rank(table, ranking))
    }
    return [result for result in results if result in found]


def _by_rank(table: Sequence[SettingResult], ranking: Sequence[str]) -> list[SettingResult]:
    """The styles in `ranking`, such as `optimal optimal`, come first. Without rivals the style that does best counts.

    Among rivals nothing ranks a designer's strategies, so all count but random play.
    """

    def rank(result: SettingResult) -> tuple[int, float]:
        style = " ".join(strategies(result))
        if style in ranking and not _has_plugins(result):
            return 0, ranking.index(style)
        if result.kind in (COOPERATIVE, SCORE):
            return 1, math.inf if math.isnan(result.achievement.value) else -result.achievement.value
        return 1, RANDOM in strategies(result)

    top = min(map(rank, table))
    return [result for result in table if rank(result) == top]


def _against_learned(table: Sequence[SettingResult]) -> list[SettingResult]:
    """The learned player, unless a written style was shown to be stronger."""
    first = min(filter(is_learned, table), key=lambda each: each.slack)
    learned = [each for each in table if is_learned(each) and each.slack == first.slack]
    written = [each for each in table if not each.setting.learned]
    if first.kind in (COOPERATIVE, SCORE):
        own = first.achievement
        reach = -math.inf if math.isnan(own.value) else max(own.value, own.high - first.slack)
        return _by_rank(ahead, ()) if (ahead := [each for each in written if each.achievement.low > reach]) else learned
    names = strongest(first.record, set(map(name_in_record, written))) if first.record else [LEARNED]
    return [*learned * (LEARNED in names), *(each for each in written if name_in_record(each) in names)]


@dataclass(frozen=True)
class Playbook:
    """What is known of a game's styles of play."""

    ranking: Sequence[str] = ()
    # By style: its players in words that need no explaining, and a shorter name for a picture.
    plain: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    def strongest(self, results: Sequence[SettingResult]) -> list[SettingResult]:
        return strongest_play(results, self.ranking)

    def names(self, result: SettingResult) -> tuple[str, str]:
        """A style that is not listed keeps its label, as the designer chose it."""
        own, style = strategies(result), result.setting.style.partition(";")[0]
        if is_learned(result):
            return "players who taught themselves the game", "self-taught"
        if set(own) == {RANDOM}:
            return "players who choose at random", "at random"
        if " ".join(own) in self.plain and not _has_plugins(result):
            return self.plain[" ".join(own)]
        return (style if self.plain else f'the strategy "{style}"'), style

    def players(self, results: Sequence[SettingResult]) -> str:
        return listing(dict.fromkeys(self.names(result)[0] for result in results), "or")
