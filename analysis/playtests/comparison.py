"""Real win rates beside simulated ones."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from tabletop_balance.analysis.playtests import names
from tabletop_balance.analysis.playtests.estimates import ALL_SIZES, Rate, Shown
from tabletop_balance.analysis.playtests.plays import DIARY
from tabletop_balance.analysis.playtests.record import NO_SIZE, Record, Simulated
from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.manifest import SettingRecord
from tabletop_balance.analysis.results.run import CHARACTER, TABLE, TEAM, Run, SettingResult
from tabletop_balance.analysis.results.statistics import OVERPOWERED, UNDERPOWERED, Estimate
from tabletop_balance.simulate.ending import RIVALS
from tabletop_balance.simulate.errors import BalanceError, listing

AGREES, DISAGREES, TOO_FEW = "agrees", "disagrees", "too few to tell"
AGREES_WITHIN = 0.05
_FOLDERS = re.compile(r"[^+]*[\\/]")  # A strategy may join several files by +.


def set_against(record: Record, run: Run) -> Record:
    """The record with the run's win rates in it, so that its report needs the run no more."""
    if run.manifest.kind == "tournament":
        raise BalanceError("--against was given a tournament. Give the folder that `balance sweep` wrote.")
    tables = _tables_of_game(record, run)
    if not record.tables and all(each.ending == DIARY for each in record.joint):
        raise BalanceError(
            "the log gives only one player's results, which cannot be set against a run. "
            "Log each play's winner and what the others played, or leave out --against."
        )
    logged, played = set(record.plays_by_size) - {NO_SIZE}, {each.setting.players for each in tables}
    if logged.isdisjoint(played):
        raise BalanceError(
            f"the log has tables of {listing(sorted(logged))}, but the run has only {listing(sorted(played))}. "
            f"Sweep again with --players {','.join(map(str, sorted(logged)))}."
        )
    teams = [each.name for joint in record.joint for each in joint.counts if each.by == TEAM]
    spelling = {names.key(name): name for name in (*teams, *record.characters)}
    simulated = [
        Simulated(style, table.setting.players, rate.by, name, rate.value, rate.low, rate.high, rate.verdict)
        for table, style in zip(tables, _styles(tables), strict=True)
        for rate in table.rates
        if rate.games and table.setting.players in logged and (table.kind == RIVALS or rate.by in (TABLE, TEAM))
        for name in [spelling.get(names.key(rate.name), rate.name) if rate.by in (CHARACTER, TEAM) else rate.name]
    ]
    warnings = []
    if missing := sorted(logged - played):
        warnings.append(f"The run has no tables of {listing(missing, 'or')}, so those plays are not compared.")
    ending = tables[0].game.ending
    cast = {names.key(name) for name in (*tables[0].game.characters, *ending.teams)}
    if strangers := [name for name in record.characters if names.key(name) not in cast]:
        shown = [*strangers[:5], f"{len(strangers) - 5} more"] if len(strangers) > 6 else strangers
        warnings.append(f"The run has no character called {listing(shown, 'or')}. Spell them alike to compare them.")
    if not simulated:
        warnings.append("The run has no win rates at the log's table sizes, so nothing is compared.")
    shares = {spelling.get(names.key(name), name): each for name, each in zip(ending.teams, ending.shares, strict=True)}
    return replace(
        record,
        simulated=simulated,
        warnings=[*record.warnings, *warnings],
        band=list(ending.band or ()),
        shares=shares if set(shares) == set(teams) else {},
    )


def _tables_of_game(record: Record, run: Run) -> list[SettingResult]:
    logged = set(map(names.key, record.characters))
    fits = {
        name: (
            len(logged & set(map(names.key, game.characters))),
            names.key(record.title) in (names.key(game.name), names.key(game.title)),
        )
        for name, game in run.manifest.games.items()
    }
    best, *rivals = [name for name in fits if fits[name] == max(fits.values())]
    if rivals:
        raise BalanceError(f"the run holds {listing(fits)}, and the log could be of any. Sweep the one game alone.")
    # Where each character keeps a seat, its rate is as much the seat's, and the log's estimates keep the two apart.
    tables = [each for each in run.results if each.setting.game == best and not _has_fixed_seats(each)]
    if not tables:
        raise BalanceError("the run keeps each character in one seat. Sweep again with --set seating=random.")
    return tables


def _has_fixed_seats(table: SettingResult) -> bool:
    rules = table.setting.rules
    return rules.get("seating") == "listed" and rules.get("cast") != ["any"]


def _styles(tables: Sequence[SettingResult]) -> list[str]:
    """Each table's way of playing, and whatever else but its size sets it apart."""
    modes = {each.setting.rules.get("mode") for each in tables}

    def told(setting: SettingRecord, shown: Callable[[str], str]) -> str:
        varied = [
            f"{name}={value if isinstance(setting.rules.get(name), list) else shown(str(value))}"
            for name, value in setting.varied.items()
            if name not in ("mode", "players")
        ]
        mode = [f"{setting.rules.get('mode')} mode"] if len(modes) > 1 else []
        return ", ".join([setting.style or "the simulated style", *mode, *varied])

    # The report is made to be sent, so a varied file goes by its name alone.
    short = {told(each.setting, str): told(each.setting, partial(_FOLDERS.sub, "")) for each in tables}
    short = dict(zip(short, names.told_apart(short.values()), strict=True))
    return [short[told(each.setting, str)] for each in tables]


@dataclass(frozen=True)
class Pair:
    real: Rate
    simulated: Simulated

    @cached_property
    def gap(self) -> Estimate:
        theirs = self.simulated
        return statistics.difference(self.real, Estimate(theirs.value, 0.0, theirs.low, theirs.high))

    @property
    def distance(self) -> float:
        """The gap past the margin, as a share of its interval's reach. They disagree above 1."""
        gap = self.gap
        reach = gap.value - gap.low if gap.value > 0 else gap.high - gap.value
        return max(abs(gap.value) - self.real.margin, abs(gap.value) / 100) / max(reach, 1e-9)

    @property
    def verdict(self) -> str:
        if self.gap.low > self.real.margin or self.gap.high < -self.real.margin:
            return DISAGREES
        return AGREES if max(self.gap.high, -self.gap.low) <= max(AGREES_WITHIN, self.real.margin) else TOO_FEW

    @property
    def more_plays(self) -> int | None:
        """To show that they disagree or that they agree, whichever is nearer, if the real rate is as it looks."""
        if self.verdict != TOO_FEW:
            return None
        gap, margin = abs(self.gap.value), self.real.margin
        room = max(gap - margin, max(AGREES_WITHIN, margin) - gap) - (self.simulated.high - self.simulated.low) / 2
        return self.real.more_plays_to_see(room, (self.real.value + self.simulated.value) / 2)

    @property
    def is_open_claim(self) -> bool:
        """Whether the simulation finds it unfair, and the log neither confirms nor denies that."""
        claim = self.simulated.verdict
        return claim in (OVERPOWERED, UNDERPOWERED) and self.real.verdict != claim and self.verdict != DISAGREES

    @property
    def more_plays_to_confirm(self) -> int | None:
        """For the log to reach the simulation's verdict, if the simulation is right."""
        real, value = self.real, self.simulated.value
        if not self.is_open_claim:
            return None
        return real.more_plays_to_see(abs(value - real.fair) - real.margin, (value + real.fair) / 2)


@dataclass(frozen=True)
class Style:
    name: str
    pairs: list[Pair]

    @property
    def verdict(self) -> str:
        """The log's intervals hold together, so the true style is seldom ruled out, however many are tried."""
        verdicts = {pair.verdict for pair in self.pairs}
        return next(each for each in (DISAGREES, TOO_FEW, AGREES) if each in verdicts)

    @property
    def worst(self) -> Pair:
        """The pair that comes nearest to a disagreement, or goes furthest past one."""
        return max(self.pairs, key=lambda pair: pair.distance)

    @property
    def misfit(self) -> float:
        return sum(pair.distance**2 for pair in self.pairs) / len(self.pairs)

    @property
    def more_plays(self) -> int | None:
        """One clear gap rules it out, while agreement needs every rate."""
        if self.verdict != TOO_FEW:
            return None
        waiting = [(pair.more_plays, abs(pair.gap.value)) for pair in self.pairs if pair.verdict == TOO_FEW]
        if apart := [plays for plays, gap in waiting if plays and gap > AGREES_WITHIN]:
            return min(apart)
        return max(plays or 0 for plays, _ in waiting) if all(plays for plays, _ in waiting) else None


def styles(version: Shown, simulated: Sequence[Simulated]) -> list[Style]:
    grouped: defaultdict[str, defaultdict[tuple[int, str], list[Simulated]]] = defaultdict(lambda: defaultdict(list))
    for each in (each for each in simulated if (each.by in (TABLE, TEAM)) != (version.ending == RIVALS)):
        grouped[each.style][each.size, each.by].append(each)
    real: defaultdict[tuple[int, str], dict[str, Rate]] = defaultdict(dict)
    for rate in version.rates:
        real[rate.size, rate.by][rate.name] = rate
    found = []
    for style, groups in grouped.items():
        pairs = [pair for group, theirs in groups.items() for pair in _pairs(real[group], theirs)]
        if pairs:
            found.append(Style(style, pairs + _over_all_sizes(version, pairs)))
    return found


def _pairs(real: dict[str, Rate], simulated: list[Simulated]) -> list[Pair]:
    shared = [each for each in simulated if each.name in real]
    if simulated[0].by == CHARACTER and not len(real) == len(shared) == len(simulated):
        # They met other opponents, so only how they stand to each other can be compared.
        total = sum(each.value for each in shared)
        if len(shared) < 2 or not total:
            return []
        scale = sum(real[each.name].value for each in shared) / total
        shared = [
            replace(e, value=min(scale * e.value, 1), low=min(scale * e.low, 1), high=min(scale * e.high, 1))
            for e in shared
        ]
    return [Pair(real[each.name], each) for each in shared]


def _over_all_sizes(version: Shown, pairs: Sequence[Pair]) -> list[Pair]:
    simulated = {(pair.real.by, pair.real.name, pair.real.size): pair.simulated for pair in pairs}
    pooled = []
    for rate in version.overall:
        if rate.size == ALL_SIZES and all((rate.by, rate.name, size) in simulated for size in rate.games_by_size):
            parts = [(simulated[rate.by, rate.name, size], n / rate.games) for size, n in rate.games_by_size.items()]
            value, low, high = (sum(getattr(each, end) * n for each, n in parts) for end in ("value", "low", "high"))
            verdict = statistics.verdict(low, high, rate.fair, rate.margin)
            pooled.append(
                Pair(rate, Simulated(parts[0][0].style, ALL_SIZES, rate.by, rate.name, value, low, high, verdict))
            )
    return pooled
