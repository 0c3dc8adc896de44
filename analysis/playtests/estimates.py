"""What one version's plays show: plain counts, the model's estimates and verdicts, and what to play next."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import expit, logit

from tabletop_balance.analysis.playtests.logit import Floats
from tabletop_balance.analysis.playtests.model import Model, Trait
from tabletop_balance.analysis.playtests.record import UNKNOWN, Count, Joint, Record
from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.run import SEAT, TABLE, TEAM
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.simulate.ending import RIVALS, TEAMS

ALL_SIZES = 0
_LIKELY = NormalDist().inv_cdf(0.8)
# A trait is tied to its regulars once not knowing their skill multiplies its variance by this.
_TIED_FROM = 2.0
# An estimate is stuck once its variance is this many times a plain count's: more plays like these will not narrow it.
_STUCK_FROM = 4.0
_UNKNOWN_VARIANCE = 4.0
_MOSTLY = 0.8
_ALLOWANCE = 1.05  # Widens the intervals for the prior's pull on a very strong character.
NO_TARGET = "no target"


@dataclass(frozen=True)
class Rate:
    """One character or seat, at one table size or over them all."""

    size: int
    by: str
    name: str
    games_by_size: dict[int, int]
    wins: float
    value: float  # The model's win rate among equal players.
    log_odds_error: float
    z: float
    plays: int  # All those that it could have been in.
    margin: float
    is_blurred_by_regulars: bool
    band: tuple[float, float] | None = field(default=None, kw_only=True)  # A co-operative table's target.

    @property
    def games(self) -> int:
        return sum(self.games_by_size.values())

    @property
    def fair(self) -> float:
        return sum(games / self.games / size for size, games in self.games_by_size.items())

    @property
    def std_error(self) -> float:
        return self.log_odds_error * self.value * (1 - self.value)

    @property
    def low(self) -> float:
        return float(expit(logit(self.value) - self.z * self.log_odds_error))

    @property
    def high(self) -> float:
        return float(expit(logit(self.value) + self.z * self.log_odds_error))

    @property
    def verdict(self) -> str:
        return statistics.verdict(self.low, self.high, self.fair, self.margin)

    @property
    def is_tied(self) -> bool:
        """Whether it cannot be told from its player."""
        return self.is_blurred_by_regulars and self.verdict == UNDECIDED

    @property
    def is_stuck(self) -> bool:
        return self.is_tied or self.log_odds_error**2 * self.games * self.value * (1 - self.value) > _STUCK_FROM

    @property
    def more_plays(self) -> int | None:
        """To reach a verdict, if the rate is as it looks."""
        if self.verdict != UNDECIDED:
            return None
        room = max(abs(abs(self.value - self.fair) - self.margin), self.margin / 2)
        return self.more_plays_to_see(room, (self.value + self.fair) / 2)

    def more_plays_to_see(self, gap: float, near: float) -> int | None:
        """After which a gap between two rates round `near` shows four times in five. None if more would not help."""
        if self.is_stuck or gap < 1e-9:
            return None
        spread = near * (1 - near)
        # In a handful of plays the prior narrows the interval, and that part does not grow with the log.
        error = max(self.log_odds_error * spread, math.sqrt(spread / self.games))
        needed = self.plays * (error * (self.z + _LIKELY) / gap) ** 2
        return math.ceil(max(needed - self.plays, self.plays / 10))


@dataclass(frozen=True)
class Pairing:
    """The play that would best tell a character or a seat from its regular."""

    by: str
    name: str
    regular: str
    times: int  # That the regular had it.
    other_regulars: int
    give_to: str | None  # None if nobody else is in the log.
    instead: str | None  # What the regular should take.


class _Cell(NamedTuple):
    size: int
    plays: int
    games: int
    wins: float
    value: float
    slopes: Floats


class Shown(Protocol):
    """One version's plays of one ending."""

    name: str
    ending: str

    @property
    def plays(self) -> Mapping[int, int]: ...
    @property
    def rates(self) -> Sequence[Rate]: ...
    @property
    def overall(self) -> Sequence[Rate]: ...


class Version:
    """Its plays of each against all. The intervals of all its rates hold together."""

    ending = RIVALS

    def __init__(self, record: Record, name: str) -> None:
        self.name, self._record = name, record
        self.model = Model(record, name)
        self.plays = {size.size: size.plays for size in self.model.sizes}
        cells = self._cells()
        count = sum(len(each) + (len(each) > 1) for each in cells.values())
        self._z = _ALLOWANCE * statistics.z_score(count)
        strengths = sum(len(size.traits) for size in self.model.sizes)
        self._covariance = self.model.fit.covariance[:strengths, :strengths]
        self._if_skills_were_known = np.linalg.inv(self.model.fit.information[:strengths, :strengths])
        by_size = [self._rate(trait, [cell], cell.size) for trait, each in cells.items() for cell in each]
        self.rates = sorted(by_size, key=lambda rate: rate.size)
        overall = {
            trait: self._rate(trait, each, ALL_SIZES if len(each) > 1 else each[0].size)
            for trait, each in cells.items()
        }
        self.overall = list(overall.values())
        self.pairings = [self._pairing(trait) for trait, rate in overall.items() if rate.is_tied]
        self.fixed_seats = self._fixed_seats(overall)

    def _name(self, trait: Trait) -> str:
        return str(trait.number) if trait.by == SEAT else self._record.characters[trait.number]

    def _cells(self) -> dict[Trait, list[_Cell]]:
        cells = defaultdict(list)
        start, width = 0, sum(len(size.traits) for size in self.model.sizes)
        for size in self.model.sizes:
            end = start + len(size.traits)
            values, slopes = size.among_equals(self.model.fit.effects[start:end])
            slopes = np.pad(slopes, ((0, 0), (start, width - end)))
            games, wins = size.known.sum(axis=0), size.known.T @ (size.won / size.won.sum(axis=1)[:, None]).ravel()
            for at, trait in enumerate(size.traits):
                if games[at] and trait.number != UNKNOWN:
                    cell = _Cell(size.size, size.plays, int(games[at]), float(wins[at]), float(values[at]), slopes[at])
                    cells[trait].append(cell)
            start = end
        return dict(sorted(cells.items()))

    def _rate(self, trait: Trait, cells: list[_Cell], size: int) -> Rate:
        weights = np.array([cell.games for cell in cells]) / sum(cell.games for cell in cells)
        value = float(np.clip(weights @ [cell.value for cell in cells], 1e-9, 1 - 1e-9))
        slopes = weights @ np.array([cell.slopes for cell in cells]) / (value * (1 - value))
        used = np.flatnonzero(slopes)
        variance, least = (
            max(float(slopes[used] @ each[np.ix_(used, used)] @ slopes[used]), 0.0)
            for each in (self._covariance, self._if_skills_were_known)
        )
        if variance < 1e-12:  # It has only met itself.
            variance = least = _UNKNOWN_VARIANCE
        return Rate(
            size=size,
            by=trait.by,
            name=self._name(trait),
            games_by_size={cell.size: cell.games for cell in cells},
            wins=sum(cell.wins for cell in cells),
            value=value,
            log_odds_error=math.sqrt(variance),
            z=self._z,
            plays=sum(cell.plays for cell in cells),
            margin=self._record.margin / 100,
            is_blurred_by_regulars=variance > _TIED_FROM * least and self._is_mostly_regulars(trait),
        )

    def _times(self, trait: Trait) -> Floats:
        """How often each player had it."""
        return np.asarray(self.model.habits[:, [self.model.traits.index(trait)]].toarray()[:, 0])

    def _is_mostly_regulars(self, trait: Trait) -> bool:
        if trait not in self.model.regulars:
            return False
        times, regulars = self._times(trait), self.model.regulars[trait]
        theirs = times[regulars].sum()
        return bool(2 * theirs > times.sum() and theirs >= _MOSTLY * self.model.plays_by_player[regulars].sum())

    def _fixed_seats(self, overall: dict[Trait, Rate]) -> dict[str, int]:
        """The characters that cannot be told from their usual seat."""
        together: defaultdict[Trait, Counter[int]] = defaultdict(Counter)
        for size in self.model.sizes:
            counts = (size.known.T @ size.known[:, -size.size :]).toarray()
            for trait, row in zip(size.traits[: -size.size], counts, strict=False):
                together[trait].update(dict(enumerate(row, 1)))
        return {
            rate.name: seat
            for trait, rate in overall.items()
            if rate.is_stuck and rate.verdict == UNDECIDED
            for seat, times in together[trait].items()
            if times > _MOSTLY * rate.games
        }

    def _pairing(self, trait: Trait) -> Pairing:
        """Hands it to the player best known without it, and its regular the common one that they know least."""
        model, times = self.model, self._times(trait)
        regulars = model.regulars[trait]
        regular = int(regulars[times[regulars].argmax()])
        without = model.plays_by_player - times
        without[regulars] = 0
        own, totals = model.habits[[regular]].toarray()[0], model.habits.sum(axis=0)
        others = [
            (own[at], -totals[at], each)
            for at, each in enumerate(model.traits)
            if each.by == trait.by and each.number not in (trait.number, UNKNOWN)
        ]
        names = self._record.players
        return Pairing(
            by=trait.by,
            name=self._name(trait),
            regular=names[model.players[regular]],
            times=int(times[regular]),
            other_regulars=len(regulars) - 1,
            give_to=names[model.players[without.argmax()]] if without.any() else None,
            instead=self._name(min(others)[2]) if others else None,
        )


@dataclass(frozen=True)
class CountedRate(Rate):
    bounds: tuple[float, float]
    due: float | None  # Its fair share, if it has one.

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
