"""Intervals and verdicts. docs/statistics.md explains the choices."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, betaincinv, stdtrit

RISK = 0.05
OVERPOWERED, UNDERPOWERED, FAIR, UNDECIDED = "overpowered", "underpowered", "fair", "undecided"
TOO_EASY, TOO_HARD, ON_TARGET = "too easy", "too hard", "on target"
# Imagined decisive games that keep a few shared wins from passing for certainty.
_CAUTION = 4.0
_POWER = 0.8
_SMALLEST_SUMMED_GAP = 1e-3


@dataclass(frozen=True)
class Estimate:
    value: float
    std_error: float
    low: float
    high: float


UNKNOWN = Estimate(math.nan, math.nan, math.nan, math.nan)


class Figure(Protocol):
    """An Estimate, or a win rate."""

    @property
    def value(self) -> float: ...
    @property
    def std_error(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


class WinRate(Figure, Protocol):
    @property
    def fair(self) -> float: ...
    @property
    def games(self) -> int: ...
    @property
    def margin(self) -> float: ...
    @property
    def lasting(self) -> float:
        """The reach that its interval would keep after any number of games."""

    def widest(self, low: float, high: float) -> tuple[float, float]:
        """These bounds, however the unfinished games would have ended."""


def z_score(rows: int = 1) -> float:
    """How many standard errors wide the intervals of `rows` figures must be to hold together (Bonferroni)."""
    return -NormalDist().inv_cdf(RISK / 2 / max(rows, 1))


def win_rate(outcomes: Sequence[int], rows: int = 1) -> Estimate:
    """From games counted by their number of winners, with losses first.

    The interval is Clopper and Pearson's on an effective number of games (Korn and Graubard, 1998), since a shared win
    varies less than a win or a loss. Wilson's is too narrow in the far tails that many rows need.
    """
    games = sum(outcomes)
    if not games:
        return Estimate(math.nan, math.nan, 0.0, 1.0)
    rate = sum(Fraction(count, winners) for winners, count in enumerate(outcomes) if winners) / games
    square = sum(Fraction(count, winners**2) for winners, count in enumerate(outcomes) if winners) / games
    variance, mean = float(square - rate**2), float(rate)
    effective = games * (games * mean * (1 - mean) + _CAUTION) / (games * variance + _CAUTION)
    wins, losses, tail = effective * mean, effective * (1 - mean), RISK / 2 / max(rows, 1)
    low = float(betaincinv(wins, losses + 1, tail)) if wins else 0.0
    high = 1 - float(betaincinv(losses, wins + 1, tail)) if losses else 1.0
    return Estimate(mean, math.sqrt(variance / max(games - 1, 1)), low, high)


def wilson(rate: float, trials: float) -> tuple[float, float]:
    z = z_score()
    centre = rate + z**2 / (2 * trials)
    reach = z * math.sqrt(rate * (1 - rate) / trials + (z / (2 * trials)) ** 2)
    low, high = ((centre + sign * reach) / (1 + z**2 / trials) for sign in (-1, 1))
    return (low if rate > 0 else 0.0), (high if rate < 1 else 1.0)


def ratio(tally: Sequence[int], *, is_rate: bool, rows: int = 1) -> Estimate:
    """Σx / Σy with a 95% interval. Games are the independent units, however many rounds each holds.

    An average's interval holds together with those of `rows` figures in all.
    """
    games, x, y, xx, xy, yy = map(int, tally)
    if not y:
        return UNKNOWN
    exact = Fraction(x, y)
    value, variance = float(exact), float((xx - 2 * exact * xy + exact**2 * yy) / y**2)
    counted = float(Fraction(y**2, yy))  # Games that count toward the denominator.
    if is_rate:
        spread = value * (1 - value)
        trials = counted * (counted * spread + _CAUTION) / (counted**2 * variance + _CAUTION)
        return Estimate(value, math.sqrt(variance), *wilson(value, trials))
    if min(games, counted) < 2:
        return Estimate(value, math.nan, math.nan, math.nan)
    error = math.sqrt(variance * counted / (counted - 1))
    reach = float(stdtrit(counted - 1, 1 - RISK / 2 / rows)) * error
    return Estimate(value, error, value - reach, value + reach)


def difference(first: Figure, second: Figure) -> Estimate:
    """Of two independent estimates, by squaring and adding the reaches of their intervals (Newcombe, 1998)."""
    gap = first.value - second.value
    below = math.hypot(first.value - first.low, second.high - second.value)
    above = math.hypot(first.high - first.value, second.value - second.low)
    return Estimate(gap, math.hypot(first.std_error, second.std_error), gap - below, gap + above)


def verdict(low: float, high: float, fair: float, margin: float) -> str:
    if low > fair + margin:
        return OVERPOWERED
    if high < fair - margin:
        return UNDERPOWERED
    return FAIR if low >= fair - margin and high <= fair + margin else UNDECIDED


def difficulty(low: float, high: float, band: tuple[float, float]) -> str:
    if low > band[1]:
        return TOO_EASY
    if high < band[0]:
        return TOO_HARD
    return ON_TARGET if band[0] <= low and high <= band[1] else UNDECIDED


def allowing_for(unfinished: float, low: float, high: float) -> tuple[float, float]:
    """Bounds on a rate among finished games, once this share of unfinished ones may be all lost or all won."""
    return low * (1 - unfinished), high * (1 - unfinished) + unfinished


def _room(rate: WinRate, value: float) -> float:
    """How far a rate is from being undecided. At 0 or less, no interval is narrow enough."""
    (least, most), fair, margin = rate.widest(value, value), rate.fair, rate.margin
    return max(least - fair - margin, fair - margin - most, min(least - fair + margin, fair + margin - most))


def is_blocked(rate: WinRate, unfinished: float) -> bool:
    """Whether the unfinished games leave a verdict undecided wherever in its interval the rate lies."""
    if unfinished in (0, 1):
        return bool(unfinished)
    fairest = min(max((rate.fair - sum(rate.widest(0, 0)) / 2) / (1 - unfinished), rate.low), rate.high)
    return all(_room(rate, value) <= 0 for value in (rate.low, fairest, rate.high))


def growth_to_decide(rate: WinRate, rows: int) -> float:
    """About how many times more games would decide a verdict, if the rate stays where it is."""
    reach, room = (rate.high - rate.low) / 2, _room(rate, rate.value)
    # A rate whose interval holds the fair share is most likely near it, whatever the noise says.
    if rate.low <= rate.fair <= rate.high:
        room = _room(rate, rate.fair) / 2
        # After a handful of games the interval is cut off at 0 and 1, and so understates the doubt.
        reach = max(reach, z_score(rows) * math.sqrt(rate.fair * (1 - rate.fair) / max(rate.games, 1)))
    if room <= rate.lasting:
        return math.inf
    return max(2.0, (reach**2 - rate.lasting**2) / (room**2 - rate.lasting**2))


def playtests_needed(rate: float, fair: float) -> int:
    """Real games from which on an exact one-sided test at 5% shows the difference at least four times in five.

    Wins are whole numbers, so one more game can lower the power. The count is past the last such dip.
    """
    if rate < fair:
        rate, fair = 1 - rate, 1 - fair
    sure, likely, gap = NormalDist().inv_cdf(1 - RISK), NormalDist().inv_cdf(_POWER), rate - fair
    rough = ((sure * math.sqrt(fair * (1 - fair)) + likely * math.sqrt(rate * (1 - rate))) / gap) ** 2
    if gap < _SMALLEST_SUMMED_GAP:
        return math.ceil(rough + 3 / gap)  # Past every dip, and by under 1%.
    games = np.arange(max(0, math.floor(rough - 3 / gap) - 20), math.ceil(rough + 6 / gap) + 20)
    enough = np.maximum(1, np.floor(games * fair + sure * np.sqrt(games * fair * (1 - fair))) - 2)
    while (lenient := _at_least(enough, games, fair) > RISK).any():
        enough += lenient
    return int(games[_at_least(enough, games, rate) < _POWER].max()) + 1


def _at_least(wins: NDArray[np.float64], games: NDArray[np.int64], chance: float) -> NDArray[np.float64]:
    return np.where(wins > games, 0.0, betainc(wins, np.maximum(games - wins + 1, 1), chance))
