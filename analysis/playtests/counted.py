"""What team and co-operative plays show. They get plain counts with exact intervals, and no model of skill."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tabletop_balance.analysis.playtests.estimates import ALL_SIZES, Rate
from tabletop_balance.analysis.playtests.record import Count, Joint, Record
from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.run import TABLE, TEAM
from tabletop_balance.simulate.ending import TEAMS

NO_TARGET = "no target"


@dataclass(frozen=True)
class CountedRate(Rate):
    bounds: tuple[float, float]
    due: float | None  # Its fair share, if it has one.
    band: tuple[float, float] | None

    @property
    def fair(self) -> float:
        return sum(self.band) / 2 if self.band else math.nan if self.due is None else self.due

    @property
    def low(self) -> float:
        return self.bounds[0]

    @property
    def high(self) -> float:
        return self.bounds[1]

    @property
    def verdict(self) -> str:
        if self.band:
            return statistics.difficulty(self.low, self.high, self.band)
        if self.due is None:
            return NO_TARGET
        return statistics.UNDECIDED if self.is_blurred_by_regulars else super().verdict

    @property
    def more_plays(self) -> int | None:
        if not self.band or self.verdict != statistics.UNDECIDED:
            return super().more_plays
        edge = min(self.band, key=lambda each: abs(each - self.value))
        return self.more_plays_to_see(abs(edge - self.value), (edge + self.value) / 2)


def _has_a_target(count: Count) -> bool:
    return count.by == TABLE or count.fair is not None


class Counts:
    """One version's plays of one ending. Rates that can get a verdict hold together, and so do the others."""

    def __init__(self, record: Record, joint: Joint) -> None:
        self.name, self.ending, self._record = joint.version, joint.ending, record
        self.plays = {each[0]: each[1] for each in joint.plays}
        alike = defaultdict(list)
        for each in joint.counts:
            alike[each.by, each.name].append(each)
        # A co-operative game's difficulty belongs to a table size, so its sizes are not added up.
        pooled = [each for each in alike.values() if len(each) > 1 and each[0].by != TABLE]
        self._families = Counter(map(_has_a_target, [*joint.counts, *(each[0] for each in pooled)]))
        self.rates = [self._rate([each]) for each in joint.counts]
        over_all = {(each[0].by, each[0].name): self._rate(each) for each in pooled}
        self.overall = [*over_all.values(), *(rate for rate in self.rates if (rate.by, rate.name) not in over_all)]

    def _rate(self, counts: Sequence[Count]) -> CountedRate:
        first, record = counts[0], self._record
        family = self._families[_has_a_target(first)]
        games, wins = sum(each.games for each in counts), sum(each.wins for each in counts)
        exact, shares = statistics.win_rate([games - wins, wins], family), [each.fair for each in counts]
        due = None if None in shares else sum((each.fair or 0) * each.games for each in counts) / games
        if first.by == TEAM and self.ending == TEAMS:
            due = record.shares.get(first.name, due)
        return CountedRate(
            size=first.size if len(counts) == 1 else ALL_SIZES,
            by=first.by,
            name=first.name,
            games_by_size={each.size: each.games for each in counts},
            wins=float(wins),
            value=wins / games,
            log_odds_error=math.sqrt(1 / (wins + 0.5) + 1 / (games - wins + 0.5)),
            z=statistics.z_score(family),
            plays=sum(self.plays[each.size] for each in counts),
            margin=record.margin / 100,
            is_blurred_by_regulars=first.is_tied,
            bounds=(exact.low, exact.high),
            due=due,
            band=(record.band[0], record.band[1]) if record.band and first.by == TABLE else None,
        )
