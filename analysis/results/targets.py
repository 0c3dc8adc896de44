"""What a designer wants of their game, and by how much a run misses it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tabletop_balance.analysis.results.manifest import GameRecord
from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TABLE, TEAM, SettingResult
from tabletop_balance.simulate.ending import SCORE

DIFFICULTY, SEATS = "difficulty", "seats"
FAIRNESS = {DIFFICULTY: TABLE, "teams": TEAM, "characters": CHARACTER, SEATS: SEAT}
CARDS = "cards"


def by_of(target: str) -> str:
    """The kind of win rate that a target of fairness is about. A setup is a target by its own name."""
    return FAIRNESS.get(target, target)


def target_of(by: str) -> str:
    return next((name for name in FAIRNESS if FAIRNESS[name] == by), by)


def fairness_targets(game: GameRecord) -> list[str]:
    return [*FAIRNESS, *(each.name for each in game.setups)]


@dataclass(frozen=True)
class Target:
    name: str  # One of FAIRNESS, CARDS, a setup, or a measure that must lie from `low` to `high`, whatever its name.
    low: float = -math.inf
    high: float = math.inf
    headroom: float = 0.0  # The share of the designer's band to stay out of, at each end.

    @property
    def is_measure(self) -> bool:
        return math.isfinite(self.low)

    def __str__(self) -> str:
        if not self.is_measure:
            special = {CARDS: "no mispriced card", DIFFICULTY: "the table's wins on target"}
            return special.get(self.name, f"fair {self.name}" if self.name in FAIRNESS else f"every {self.name} fair")
        return f"{self.name} from {self.low:g} to {self.high:g}"


@dataclass(frozen=True)
class Miss:
    """How far the worst figure lies outside its target; 0 or less is inside.

    It counts points for a win rate, percent for a measure or a score, and one for each mispriced card.
    """

    value: float
    low: float
    high: float
    strain: float  # The root mean square of all gaps, which still improves while the worst one stays.

    @property
    def met(self) -> bool:
        return self.high <= 0

    @property
    def failed(self) -> bool:
        return self.low > 0


def mispriced(result: SettingResult) -> list[dict[str, object]]:
    return [row for row in result.setting.tables.get(CARDS, ()) if row["price"] != "fair"]


def miss(results: Sequence[SettingResult], targets: Sequence[Target], *, partial: bool = False) -> Miss:
    """A target that the rules leave without any figure is not met, unless these are only a part of the results."""
    absent = (-math.inf, -math.inf, -math.inf, 0.0) if partial else (math.inf,) * 4
    gaps = [gap for target in targets for gap in [gap for each in results for gap in _gaps(each, target)] or [absent]]
    values, lows, highs, sizes = zip(*gaps, strict=True)
    return Miss(max(values), max(lows), max(highs), math.sqrt(sum(size**2 for size in sizes) / len(sizes)))


def _gaps(result: SettingResult, target: Target) -> Iterator[tuple[float, float, float, float]]:
    if target.is_measure:
        if figure := result.measures.get(target.name):
            scale = 100 / (max(abs(target.low), abs(target.high)) or 1)
            gaps = _outside(figure.value, figure.low, figure.high, target.low, target.high, scale)
            yield (*gaps, max(gaps[0], 0))
    elif target.name == CARDS:
        count = len(mispriced(result))
        yield (count or -math.inf, count or -math.inf, count or -math.inf, count)
    else:
        for rate in (rate for rate in result.rates if rate.by == by_of(target.name)):
            least, most = rate.band or (rate.fair - rate.margin, rate.fair + rate.margin)
            spare = target.headroom * (most - least)
            least, most = least + spare, most - spare
            value, low, high = _outside(rate.value, rate.least, rate.most, least, most, 100)
            if rate.games:  # A version must not look fairer for leaving games unfinished.
                lowest, highest = rate.widest(rate.value, rate.value)
                value = 100 * max(least - lowest, highest - most)
            yield value, low, high, 100 * abs(rate.excess)
        if result.kind == SCORE:
            for edge in (each.edge for each in result.scores if each.edge and each.by == by_of(target.name)):
                gap, margin = edge.gap, result.margin * edge.scale
                gaps = _outside(gap.value, gap.low, gap.high, -margin, margin, 100 / edge.scale)
                yield (*gaps, gaps[0] + 100 * result.margin)


def _outside(
    value: float, low: float, high: float, least: float, most: float, scale: float
) -> tuple[float, float, float]:
    """The distance beyond the range: as estimated, at the least and at the most."""
    if math.isnan(value + low + high):
        return math.inf, -math.inf, math.inf
    return (
        scale * max(least - value, value - most),
        scale * max(least - high, low - most),
        scale * max(least - low, high - most),
    )
