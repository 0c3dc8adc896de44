"""How to speak of how well players without rivals do: by the table's wins, or by the score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import Estimate
from tabletop_balance.reports import wording
from tabletop_balance.reports.sections import scores
from tabletop_balance.simulate.ending import SCORE


@dataclass(frozen=True)
class Gauge:
    """How to speak of `SettingResult.achievement`."""

    name: str
    scale: int
    digits: int
    up: str
    down: str

    @classmethod
    def of(cls, results: Sequence[SettingResult]) -> "Gauge":
        if results[0].kind == SCORE:
            return cls("the average score", 1, scores.digits_of(results), "higher", "lower")
        return cls("the table's wins in 100", 100, 1, "easier", "harder")

    def figure(self, estimate: Estimate, *, sign: bool = False) -> str:
        return wording.figure(self.scale * estimate.value, self.digits, sign=sign)

    def interval(self, estimate: Estimate) -> str:
        return wording.interval(estimate, self.scale, self.digits)


def is_known(result: SettingResult) -> bool:
    return not math.isnan(result.achievement.value + result.achievement.low)
