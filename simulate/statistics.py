"""Intervals and verdicts. docs/statistics.md explains the choices."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist
from typing import Any

from scipy.special import betaincinv, stdtrit

RISK = 0.05
OVERPOWERED, UNDERPOWERED, FAIR, UNDECIDED = "overpowered", "underpowered", "fair", "undecided"
# Imagined decisive games that keep a few shared wins from passing for certainty.
_CAUTION = 4.0


@dataclass(frozen=True)
class Estimate:
    value: float
    std_error: float
    low: float
    high: float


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


def ratio(tally: Sequence[int], *, is_rate: bool) -> Estimate:
    """Σx / Σy with a 95% interval. Games are the independent units, however many rounds each holds."""
    games, x, y, xx, xy, yy = map(int, tally)
    if not y:
        return Estimate(math.nan, math.nan, math.nan, math.nan)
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
    reach = float(stdtrit(counted - 1, 1 - RISK / 2)) * error
    return Estimate(value, error, value - reach, value + reach)


def difference(first: Any, second: Any) -> Estimate:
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


def growth_to_decide(rate: Any, margin: float, rows: int) -> float:
    """About how many times more games would decide a verdict, if the rate stays where it is."""
    reach, room = (rate.high - rate.low) / 2, abs(abs(rate.value - rate.fair) - margin)
    # A rate whose interval holds the fair share is most likely near it, whatever the noise says.
    if rate.low <= rate.fair <= rate.high:
        room = margin / 2
        # After a handful of games the interval is cut off at 0 and 1, and so understates the doubt.
        reach = max(reach, z_score(rows) * math.sqrt(rate.fair * (1 - rate.fair) / max(rate.games, 1)))
    return max(2.0, (reach / room) ** 2) if room else math.inf


def playtests_needed(rate: float, fair: float) -> int:
    """Real games after which a one-sided test at 5% shows the difference four times in five."""
    sure, likely = NormalDist().inv_cdf(0.95), NormalDist().inv_cdf(0.8)
    reach = sure * math.sqrt(fair * (1 - fair)) + likely * math.sqrt(rate * (1 - rate))
    gap = abs(rate - fair)
    return math.ceil((reach / gap) ** 2 + 1 / gap)  # The last term allows for wins being whole numbers.
