"""Intervals that take in how independent trainings differ. docs/statistics.md gives the reasons."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, stdtrit

from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.statistics import RISK, Estimate

FEWEST_TRAININGS = 4
_ERRORS_IN_MARGIN = 9  # With that many standard errors in the margin, nine in ten alike seats come out fair.
_CLEAR = 0.01  # How rarely the dice alone may pass for a difference between trainings.


@dataclass(frozen=True)
class Spread:
    """The variance between trainings, as a multiple of what the dice alone would give."""

    ratio: float
    freedom: float

    @classmethod
    def pooled(cls, spreads: Iterable["Spread"]) -> "Spread":
        """Where a few stand far above the rest, only their degrees of freedom count (Satterthwaite, 1946)."""
        known = [each for each in spreads if math.isfinite(each.ratio)]
        if not (total := sum(each.ratio * each.freedom for each in known)):
            return UNMEASURED
        freedom = total**2 / sum(each.ratio**2 * each.freedom for each in known)
        return cls(total / sum(each.freedom for each in known), freedom)

    @property
    def is_clear(self) -> bool:
        return bool(self.ratio * self.freedom > chdtri(self.freedom, _CLEAR))

    def reach(self, family: int, at_least: float = 0.0) -> float:
        """In the dice's standard errors."""
        return _student(self.freedom, family) * math.sqrt(max(self.ratio, at_least))


UNMEASURED = Spread(math.inf, 1)


class Widened(NamedTuple):
    estimate: Estimate
    lasting: float  # How far the interval would still reach after any number of games; 0 unless that is clear.


class Peers:
    """Like figures of one table, such as its seats' win rates, which share what they show of the trainings' spread."""

    def __init__(self, estimates: Sequence[Estimate], by_training: Sequence[Sequence[float]], family: int) -> None:
        """`estimates` allow for the dice alone. `by_training` has each training's value of each."""
        self._estimates, self._family = estimates, family
        values = np.array(by_training, float).reshape(len(by_training), len(estimates))
        self._freedom = len(values) - 1
        # From the interval, since a rate's standard error is 0 where every game ends alike.
        self._dice = np.array([each.high - each.low for each in estimates]) / 2 / statistics.z_score(family)
        self._errors, self._ratios = np.full((2, len(estimates)), math.inf)
        known = np.isfinite(values).all(axis=0) & np.isfinite(self._dice) & (len(values) >= FEWEST_TRAININGS)
        self.spread = UNMEASURED
        if known.any():
            gaps = (values[:, known] - values[:, known].mean(axis=0)) / math.sqrt(len(values) * self._freedom)
            self._errors[known] = np.linalg.norm(gaps, axis=0)
            gaps /= np.where(self._dice[known] > 0, self._dice[known], math.inf)
            self._ratios[known] = (gaps**2).sum(axis=0)
            self.spread = Spread(float(self._ratios[known].mean()), self._freedom * _dimensions(gaps))

    def widened(self, run: Spread = UNMEASURED) -> list[Widened]:
        """None is taken to vary less than it was seen to. `run` is the spread of all figures in the family."""
        found = []
        for estimate, dice, error, own in zip(self._estimates, self._dice, self._errors, self._ratios, strict=True):
            ratio = max(own, self.spread.ratio)
            if math.isinf(ratio):
                found.append(Widened(replace(estimate, low=-math.inf, high=math.inf), 0.0))
                continue
            reach = float(dice) * min(each.reach(self._family, ratio) for each in (self.spread, run))
            is_clear = ratio > 1 and (self.spread.is_clear or Spread(own, self._freedom).is_clear)
            lasting = reach * math.sqrt(1 - 1 / ratio) if is_clear else 0.0
            found.append(Widened(_at_least(estimate, float(error), reach), lasting))
        return found

    def growth_worth_playing(self, margin: float) -> float:
        """How many times more games leave the dice small beside the margin, or else beside the trainings' spread."""
        growths = [
            (dice / max(margin / _ERRORS_IN_MARGIN, dice * math.sqrt(own - 1) / 2 if each.lasting else 0, 1e-9)) ** 2
            for dice, own, each in zip(
                self._dice, np.maximum(self._ratios, self.spread.ratio), self.widened(), strict=True
            )
            if dice > 0
        ]
        return float(max(growths, default=0))


def _dimensions(gaps: NDArray[np.float64]) -> float:
    """In how many independent ways the figures vary (Huynh and Feldt, 1976). Shares of one whole lose one."""
    trainings, figures = gaps.shape
    products = gaps @ gaps.T
    if figures < 3 or not products.any():
        return 1.0
    seen = products.trace() ** 2 / (products**2).sum()
    return float(np.clip((trainings * seen - 2) / max(trainings - 1 - seen, 1e-9), 1, figures - 1))


def _student(freedom: float, family: int) -> float:
    return -float(stdtrit(freedom, RISK / 2 / max(family, 1)))


def _at_least(estimate: Estimate, error: float, reach: float) -> Estimate:
    low, high = min(estimate.low, estimate.value - reach), max(estimate.high, estimate.value + reach)
    return Estimate(estimate.value, max(estimate.std_error, error), low, high)


def across(estimate: Estimate, parts: Sequence[Sequence[float]], *, is_rate: bool, family: int = 1) -> Estimate:
    """A lone figure Σx / Σy, given each training's (Σx, Σy). Without any trainings it stays as it is."""
    if not parts or math.isnan(estimate.value):
        return estimate
    having = [(x, y) for x, y in parts if y]
    if len(parts) < FEWEST_TRAININGS or len(having) < 2:
        return Estimate(estimate.value, math.nan, *((0.0, 1.0) if is_rate else (math.nan, math.nan)))
    total, freedom = sum(y for _, y in having), len(having) - 1
    squares = sum(((x / y - estimate.value) * (y / total)) ** 2 for x, y in having)
    error = math.sqrt(squares * len(having) / freedom)
    wide = _at_least(estimate, error, _student(freedom, family) * error)
    return replace(wide, low=max(wide.low, 0.0), high=min(wide.high, 1.0)) if is_rate else wide


def ratio(sums: Sequence[int], parts: Sequence[Sequence[int]], *, is_rate: bool) -> Estimate:
    """`statistics.ratio`, given the same sums for each training too."""
    return across(statistics.ratio(sums, is_rate=is_rate), [part[1:3] for part in parts], is_rate=is_rate)
