"""The charts and tables of worth. A chart shows one kind of row, since rows of different kinds do not compare."""

import math
from collections.abc import Sequence

from tabletop_balance.analysis.results.worth import DEALT, Worth
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Chart, Dots, Panel, Point, Scatter, TextTable
from tabletop_balance.reports.sections.worth_rulings import Valued, rank, rulings
from tabletop_balance.reports.wording import counted, figure
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.errors import listing

_MOST_NAMED, _MOST_PICTURED, _MOST_ROWS = 4, 6, 14


def few(names: Sequence[str], word: str = "and") -> str:
    if len(names) > _MOST_NAMED + 1:
        return listing([*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} others"], word)
    return listing(names, word)


def comparable(table: Valued) -> list[Worth]:
    """The rows of one sheet and decision: those that show the most faults, then cards, and then dealt ones."""
    faulty = {each.row.card for each in rulings([table]) if each.row.is_faulty}
    kinds: dict[tuple[str, str], list[Worth]] = {}
    for row in table.valuation.deciding:
        if not math.isnan(row.worth) and (row.offered or row.is_faulty):
            kinds.setdefault((row.sheet, row.decision), []).append(row)

    def merit(rows: Sequence[Worth]) -> tuple[bool, int, int, bool]:
        return bool(rows[0].sheet), sum(each.card in faulty for each in rows), len(rows), rows[0].decision == DEALT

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


def dots(table: Valued, most: int = _MOST_PICTURED) -> Dots | None:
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
    if not (plot := dots(table, _MOST_ROWS)):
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
    named = [each.name for each in rows] if len(rows) <= 2 * _MOST_ROWS else faulty[:_MOST_ROWS]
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
    rows = sorted(every, key=lambda each: (not each.is_faulty, each not in pictured, rank(each)))[:_MOST_ROWS]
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
