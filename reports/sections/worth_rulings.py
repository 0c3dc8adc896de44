"""One verdict on each card or option, from its rows at every table where it was valued."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.worth import DEAD, DEALT, DOMINANT, FINE, Valuation, Worth, earned, unit_of
from tabletop_balance.reports.sections import learned_play
from tabletop_balance.simulate.errors import listing

ORDER = (DOMINANT, DEAD, UNDECIDED, FINE)


@dataclass(frozen=True)
class Valued:
    """A table with its valuation."""

    result: SettingResult
    valuation: Valuation
    as_played: Valuation  # Before allowing for the better players that were found.

    @property
    def players(self) -> int:
        return self.result.setting.players

    @property
    def is_outplayed(self) -> bool:
        """Whether better players gain so much that nothing can be called fine."""
        return unit_of(self.result.kind) * self.result.slack > self.valuation.margin

    def only(self, is_kept: Callable[[Worth], bool]) -> "Valued":
        both = (replace(each, rows=list(filter(is_kept, each.rows))) for each in (self.valuation, self.as_played))
        return Valued(self.result, *both)


@dataclass(frozen=True)
class Ruling:
    row: Worth
    table: Valued  # The row's.
    where: str = ""  # At which decision or tables, if the verdict is not the same at all of them.

    @property
    def name(self) -> str:
        return self.row.name if self.row.sheet else f"“{self.row.name}”"

    @property
    def label(self) -> str:
        return f"{self.name} ({self.where})" if self.where else self.name

    @property
    def state(self) -> str:
        """Follows "is"."""
        unused = "too weak" if self.row.decision == DEALT else "never worth taking"
        return {DOMINANT: "too strong", DEAD: unused}.get(self.row.verdict, self.row.verdict)


def versions(run: Run, game: str) -> list[list[Valued]]:
    """The tables of each version of the game that was valued, smallest first."""
    found: dict[str, list[Valued]] = {}
    for valuation, as_played in zip(earned(run), run.worth, strict=True):
        result = run.everything[valuation.setting]
        if result.setting.game == game and valuation.rows:
            found.setdefault(repr(result.setting.varied), []).append(Valued(result, valuation, as_played))
    return [sorted(tables, key=lambda each: each.players) for tables in found.values()]


def only(tables: Sequence[Valued], is_kept: Callable[[Worth], bool]) -> list[Valued]:
    """The tables that have such rows, with those alone."""
    return [own for each in tables if (own := each.only(is_kept)).valuation.rows]


def rank(row: Worth) -> tuple[int, float]:
    """The worst verdict first, and then the greatest worth."""
    return ORDER.index(row.verdict), math.inf if math.isnan(row.worth) else -row.worth


def rulings(tables: Sequence[Valued]) -> list[Ruling]:
    """By the worst row, and the worst first. A card that is too strong here and too weak there has a ruling of each."""
    by_subject: dict[tuple[str, str], list[Ruling]] = {}
    for table in tables:
        for row in table.valuation.deciding:
            by_subject.setdefault((row.sheet or row.decision, row.name), []).append(Ruling(row, table))
    found = []
    for every in by_subject.values():
        # A table where it never came up casts no doubt on those where it did.
        rows = sorted(
            [each for each in every if each.row.offered or each.row.is_faulty] or every, key=lambda each: rank(each.row)
        )
        for verdict in dict.fromkeys(each.row.verdict for each in rows if each is rows[0] or each.row.is_faulty):
            same = [each for each in rows if each.row.verdict == verdict]
            found.append(replace(same[0], where=_where(same, rows)))
    return sorted(found, key=lambda each: rank(each.row))


def _where(same: Sequence[Ruling], every: Sequence[Ruling]) -> str:
    row, sizes = same[0].row, {each.table.players for each in same}
    is_one_of_several = row.is_faulty and row.decision != DEALT and any(e.row.decision != row.decision for e in every)
    is_partial = sizes != {each.table.players for each in every}
    return ", ".join([f"at “{row.decision}”"] * is_one_of_several + [f"with {players_of(sizes)}"] * is_partial)


def players_of(sizes: Iterable[int]) -> str:
    counts = sorted(set(sizes))
    return f"{listing(counts)} player{'s' * (counts != [1])}"


def as_played(tables: Sequence[Valued]) -> list[Valued]:
    return [replace(each, valuation=each.as_played) for each in tables]


def how_to_decide(tables: Sequence[Valued]) -> str:
    """Only a learned player's effort buys a longer valuation."""
    results = [each.result for each in tables]
    if not any(each.setting.learned for each in results):
        return ""
    return f"More effort may decide: --strategy {learned_play.more_effort(results)}"
