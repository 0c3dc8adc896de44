"""One verdict on each card or option, from its rows at every table where it was valued, and their figures."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.worth import DEAD, DEALT, DOMINANT, FINE, Valuation, Worth, earned, unit_of
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Chart, Dots, Panel, Point, Scatter, TextTable
from tabletop_balance.reports.sections import play
from tabletop_balance.reports.sections.evidence import MOST_PICTURED, MOST_ROWS
from tabletop_balance.reports.wording import counted, few, figure, players_of
from tabletop_balance.simulate.ending import SCORE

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


def as_played(tables: Sequence[Valued]) -> list[Valued]:
    return [replace(each, valuation=each.as_played) for each in tables]


def how_to_decide(tables: Sequence[Valued]) -> str:
    """Only a learned player's effort buys a longer valuation."""
    results = [each.result for each in tables]
    if not any(each.setting.learned for each in results):
        return ""
    return f"More effort may decide: --strategy {play.more_effort(results)}"


def comparable(table: Valued) -> list[Worth]:
    """The rows of one sheet and decision: those that show the most faults, then cards, and then dealt ones."""
    faulty = {each.row.card for each in rulings([table]) if each.row.is_faulty}
    kinds: dict[tuple[str, str], list[Worth]] = {}
    for row in table.valuation.deciding:
        if not math.isnan(row.worth) and (row.offered or row.is_faulty):
            kinds.setdefault((row.sheet, row.decision), []).append(row)

    def merit(rows: Sequence[Worth]) -> tuple[bool, int, int, int, bool]:
        shown, named = sum(each.is_faulty for each in rows), sum(each.card in faulty for each in rows)
        return bool(rows[0].sheet), shown, named, len(rows), rows[0].decision == DEALT

    return max(kinds.values(), key=merit, default=[])


def point_of(row: Worth, position: object, verdict: str, note: str = "") -> Point:
    """A dealt card's is for one copy, or a common card would look better than a rare one."""
    copies = row.offered if row.decision == DEALT and row.offered else 1
    return Point(position, row.worth / copies, row.low / copies, row.high / copies, verdict, note)


def axis_of(row: Worth, table: Valued) -> str:
    unit = "Score" if table.result.kind == SCORE else "Wins in 100"
    what = "gained by being dealt one copy" if row.decision == DEALT else f"lost without it at “{row.decision}”"
    return f"{unit} {what}, with {counted(table.players, 'player')}"


def _verdicts(table: Valued, rows: Sequence[Worth]) -> list[str]:
    """Each card's own at this table, which may come from another of its rows."""
    worst = {each.row.card: each.row.verdict for each in reversed(rulings([table]))}
    return [worst[row.card] if row.sheet else row.verdict for row in rows]


def dots(table: Valued, most: int = MOST_PICTURED) -> Dots | None:
    """The faulty, and as many of the best and the worst as fit."""
    if not (rows := comparable(table)):
        return None
    points = [point_of(row, row.name, verdict) for row, verdict in zip(rows, _verdicts(table, rows), strict=True)]
    points.sort(key=lambda each: -each.value)
    at_fault = {each.row.name for each in rulings([table]) if each.row.is_faulty}
    faulty, rest = ([each for each in points if (each.position in at_fault) == wanted] for wanted in (True, False))
    kept = wording.ends(faulty, most)
    room = most - len(kept)
    kept += rest[: room - room // 2] + rest[::-1][: room // 2]
    line = "no gain" if rows[0].decision == DEALT else "no loss"
    return Dots([Panel("", [each for each in points if each in kept], 0)], axis_of(rows[0], table), line=line)


def figures(tables: Sequence[Valued], name: str = "worth") -> list[Block]:
    """For each table size, a chart of each sheet, or else of the options, and a table of them all."""
    blocks: list[Block] = []
    for table in tables:
        rows = sorted(table.valuation.rows, key=lambda each: each.price is None)
        for number, sheet in enumerate(dict.fromkeys(each.sheet for each in rows if each.sheet) or [""], 1):
            size, place = f"-{table.players}-players" * (table is not tables[0]), f"-sheet-{number}" * (number > 1)
            blocks += filter(None, [_chart(table, sheet, name + size + place)])
        blocks.append(_table(table))
    return blocks


def _chart(whole: Valued, sheet: str, name: str) -> Chart | None:
    table = whole.only(lambda row: row.sheet == sheet)
    if not (plot := dots(table, MOST_ROWS)):
        return None
    rows, name = comparable(table), f"{wording.slug(table.result.setting.game)}-{name}"
    faulty = list(dict.fromkeys(each.name for each in rulings([table]) if each.row.is_faulty))
    found = f"{few(faulty)} should change" if faulty else "nothing is shown to be too strong or too weak"
    title, caption = f"With {counted(table.players, 'player')}, {found}", ""
    if rows[0].decision == DEALT:
        caption = "Each is held against the plain card, or without one, against a random other."
    if any(each.price is None for each in rows):
        return Chart(name, title, plot, caption)
    # With many cards, only those at fault have room for a name.
    named = [each.name for each in rows] if len(rows) <= 2 * MOST_ROWS else faulty[:MOST_ROWS]
    points = [
        point_of(row, row.price, verdict, row.name * (row.name in named))
        for row, verdict in zip(rows, _verdicts(table, rows), strict=True)
    ]
    caption = caption or "A card of great worth is dominant only if it crowds out cards that cost as much or more."
    return Chart(name, title, Scatter(points, "Price", plot.axis), caption)


def interval_of(value: float, low: float, high: float) -> str:
    return wording.NO_FIGURE if math.isnan(value) else f"{figure(value)} ({figure(low)} to {figure(high)})"


def _table(table: Valued) -> TextTable:
    every, pictured = table.valuation.rows, comparable(table)
    rows = sorted(every, key=lambda each: (not each.is_faulty, each not in pictured, rank(each)))[:MOST_ROWS]
    decisions = [each.decision for each in rows]
    rows.sort(key=lambda each: decisions.index(each.decision))
    has_prices = any(each.price is not None for each in rows)

    def price(row: Worth) -> list[str]:
        now = "" if row.price is None else str(row.price)
        return [now if row.suggested_price is None else f"{now} to {row.suggested_price}"] * has_prices

    cells = [
        [
            each.name + "*" * each.is_retrained,
            each.decision,
            *price(each),
            *(figure(count, 2) for count in (each.offered, each.taken)),
            interval_of(each.worth, each.low, each.high),
            each.verdict,
        ]
        for each in rows
    ]
    dealt = ", or is dealt another card for each copy" * any(each.decision == DEALT for each in rows)
    told = [
        f"With {counted(table.players, 'player')}. Offered and Taken are times a game, for one seat.",
        f"Worth is {'the score' if table.result.kind == SCORE else 'the wins in 100'} that a seat loses when it may "
        f"not take that choice{dealt}.",
    ]
    if len({each.decision for each in rows}) > 1:
        told.append("Compare only rows of one decision.")
    if any(each.is_retrained for each in rows):
        told.append("The players learned to live with the losses marked *. The others might shrink if they did.")
    if len(rows) < len(every):
        told.append(f"All {len(every)} rows are in worth.csv.")
    header = ["Name", "Decision", *["Price"] * has_prices, "Offered", "Taken", "Worth", "Verdict"]
    return TextTable(header, cells, " ".join(told))
