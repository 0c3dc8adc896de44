"""The best play that we have, which page one's answers go by."""

import math
from collections.abc import Sequence

from tabletop_balance.reports import wording
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE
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


def best_play(results: Sequence[SettingResult], ranking: Sequence[str] = ()) -> list[SettingResult]:
    """For each table size and version of the rules, the settings that were played best.

    Learned players come first, then the styles in `ranking`, such as `optimal optimal`. Without rivals the style that
    does best counts. Among rivals nothing ranks a designer's strategies, so all count but random play.
    """

    def rank(result: SettingResult) -> tuple[int, float]:
        style = " ".join(strategies(result))
        if is_learned(result):
            return 0, 0
        if style in ranking:
            return 1, ranking.index(style)
        if result.kind in (COOPERATIVE, SCORE):
            return 2, math.inf if math.isnan(result.achievement.value) else -result.achievement.value
        return 2, RANDOM in strategies(result)

    tables: dict[str, list[SettingResult]] = {}
    for result in results:
        tables.setdefault(wording.describe(result, without=["style"]), []).append(result)
    best = {each for table in tables.values() for top in [min(map(rank, table))] for each in table if rank(each) == top}
    return [result for result in results if result in best]
