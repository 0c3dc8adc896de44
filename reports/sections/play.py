"""The best play that we have, which page one's answers go by."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tabletop_balance.reports import wording
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.results.run import SettingResult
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


def best_play(results: Sequence[SettingResult], ranking: Sequence[str] = ()) -> list[SettingResult]:
    """For each table size and version of the rules, the settings that were played best.

    Learned players come first, then the styles in `ranking`, such as `optimal optimal`. Without rivals the style that
    does best counts. Among rivals nothing ranks a designer's strategies, so all count but random play.
    """

    def rank(result: SettingResult) -> tuple[int, float]:
        style = " ".join(strategies(result))
        if is_learned(result):
            return 0, 0
        if style in ranking and not _has_plugins(result):
            return 1, ranking.index(style)
        if result.kind in (COOPERATIVE, SCORE):
            return 2, math.inf if math.isnan(result.achievement.value) else -result.achievement.value
        return 2, RANDOM in strategies(result)

    tables: dict[str, list[SettingResult]] = {}
    for result in results:
        tables.setdefault(wording.describe(result, without=["style"]), []).append(result)
    best = {each for table in tables.values() for top in [min(map(rank, table))] for each in table if rank(each) == top}
    return [result for result in results if result in best]


@dataclass(frozen=True)
class Playbook:
    """What is known of a game's styles of play."""

    ranking: Sequence[str] = ()
    # By style: its players in words that need no explaining, and a shorter name for a picture.
    plain: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    def best(self, results: Sequence[SettingResult]) -> list[SettingResult]:
        return best_play(results, self.ranking)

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
