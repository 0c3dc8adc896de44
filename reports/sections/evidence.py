"""The figures and tables of a set of estimates, whatever they are of."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tabletop_balance.analysis.results.run import SEAT, TABLE, TEAM, Average, Rate
from tabletop_balance.analysis.results.statistics import Figure
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Chart, Curves, Dots, Heat, Panel, Point, TextTable
from tabletop_balance.reports.sections import standings, verdicts
from tabletop_balance.reports.sections.standings import Group, Rates, results_of
from tabletop_balance.reports.wording import hundredths, in_units, joined, sentence
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE

MOST_ROWS, MOST_PICTURED, MOST_CURVES = 14, 6, 6  # In a table or a figure, on page one, and in a graph.
WIN_AXIS = "Wins in 100"
_MOST_EXTREMES, _MOST_SETTINGS = 4, 24


class Mark(NamedTuple):
    """An estimate's place in a figure."""

    rate: Rate
    label: object
    kind: str = ""  # Its name in the legend, if that is not its verdict.
    note: str = ""

    def point(self, *, from_fair: bool = False) -> Point:
        rate = self.rate
        value, low, high = (rate.unit * (each - rate.fair * from_fair) for each in (rate.value, rate.low, rate.high))
        return Point(self.label, value, low, high, self.kind or verdicts.standing(rate), self.note)


class _Scale(NamedTuple):
    axis: str
    fair: float | None
    margin: float
    line: str
    band: str = "margin"
    from_fair: bool = False


def _scale(rates: Rates) -> _Scale:
    first, margin = rates[0], min(rate.unit * rate.margin for rate in rates)
    if first.by == SCORE:
        return _Scale("Average score", None, 0, "")
    if first.band:
        return _Scale("The table's wins in 100", 100 * first.fair, margin, "", "target")
    # Where there are several fair shares, only the gaps can share a line.
    if not first.is_relative and len({round(rate.fair, 9) for rate in rates}) == 1:
        return _Scale(WIN_AXIS, 100 * first.fair, margin, "fair share")
    axis, line = {
        SCORE: ("Average score, beyond the others'", "the others"),
        COOPERATIVE: (f"{WIN_AXIS} that the {wording.singular(first.by)} adds", "nothing added"),
    }.get(first.result.kind, (f"{WIN_AXIS} beyond fair", "fair share"))
    return _Scale(axis, 0, margin, line, from_fair=True)


def dots(marks: Sequence[Mark], axis: str = "") -> Dots:
    """Its axis names the table size, if they share one that no label gives."""
    rates = [mark.rate for mark in marks]
    scale, sizes = _scale(rates), {rate.result.setting.players for rate in rates}
    is_sized = len(sizes) == 1 and rates[0].by != TABLE and not isinstance(rates[0], Average)
    panel = Panel("", [mark.point(from_fair=scale.from_fair) for mark in marks], scale.fair)
    axis = (axis or scale.axis) + f", with {wording.players_of(sizes)}" * is_sized
    return Dots([panel], axis, scale.margin, scale.line, scale.band)


def curves(series: Sequence[tuple[str, Sequence[Mark]]], x_axis: str) -> Curves:
    scale = _scale([mark.rate for _, marks in series for mark in marks])
    panels = [Panel(name, [mark.point(from_fair=scale.from_fair) for mark in marks]) for name, marks in series]
    return Curves(panels, x_axis, scale.axis, scale.fair, scale.margin, scale.line, scale.band)


def heat(
    rows: Sequence[object], columns: Sequence[object], grid: Sequence[Sequence[Figure | None]], unit: float, *axes: str
) -> Heat:
    """`axes` name the columns, the rows and the scale."""
    values = [[unit * cell.value if cell else math.nan for cell in row] for row in grid]
    reaches = [[unit * (cell.high - cell.low) / 2 if cell else math.nan for cell in row] for row in grid]
    across, down, scale = axes
    return Heat([*map(str, rows)], [*map(str, columns)], values, reaches, across, down, scale)


def label_of(rate: Rate, among: Rates) -> str:
    """Its row in a figure. A co-operative table has one for each size."""
    if rate.by != TABLE:
        return wording.subject(rate) if rate.by in (SEAT, TEAM) else rate.name
    return wording.namer(results_of(among), ["style"])(rate.result) or wording.size_and_mode(rate.result)


def picture(rates: Rates, players: int) -> Dots | None:
    """For page one: everyone at the table that its sentences speak of."""
    if not (known := [rate for rate in rates if rate.games]):
        return None
    lead = standings.lead_of([rate for rate in known if rate.result.setting.players == players] or known)
    own = [rate for rate in known if rate.result is lead.result or rate.by == TABLE]
    kept = wording.ends(sorted(own, key=lambda rate: -rate.excess), MOST_PICTURED)
    return dots([Mark(rate, label_of(rate, rates)) for rate in own if rate in kept])


def blocks(rates: Rates, name: str = "", title: str = "") -> list[Block]:
    """The figure and the table. Their `name` and `title` follow from the rates, unless given."""
    if not any(rate.games for rate in rates):
        return []
    first = rates[0]
    if first.by == TABLE:
        (plot, caption), table, usual = _difficulty_plot(rates), _difficulty_table(rates), "difficulty"
    else:
        (plot, caption), table, usual = (
            _plot(rates),
            _table(rates),
            f"{'solo-' * isinstance(first, Average)}{wording.plural(first.by)}",
        )
    file = f"{wording.slug(first.result.game.name)}-{wording.slug(name or usual)}"
    return [Chart(file, title or verdicts.title(rates), plot, caption), table]


def _plot(rates: Rates) -> tuple[Dots, str]:
    """With its caption. Where styles and table sizes both differ, the size and mode with the widest gap are drawn."""
    results, drawn = results_of(rates), rates
    margin = f"{100 * rates[0].margin:g}%" if isinstance(rates[0], Average) else wording.margin_of(results[0])
    band = "the target" if rates[0].band else f"the margin of {margin}"
    caption = f"Lines are intervals, often smaller than their dots. The band is {band}."
    if set(wording.differing_axes(results)) > {"players"}:
        worst = wording.size_and_mode(standings.worst_first(rates)[0].result)
        drawn = [rate for rate in rates if wording.size_and_mode(rate.result) == worst]
        rest = [rate for rate in rates if rate not in drawn]
        caption = f"For {worst}. {caption}"
        if gaps := [rate.excess for rate in rest if rate.games]:
            ends = " to ".join(hundredths(end(gaps), sign=True) for end in (min, max))
            others = wording.counted(len(results_of(rest)), "table")
            caption += f" At the other {others}, gaps run from {ends} wins in 100."
    return dots(_marks(drawn)), caption


def _marks(rates: Rates) -> list[Mark]:
    """Everyone if there is one table, a row for each table if they fit, and else the extremes."""
    tables = wording.grouped(rates, lambda rate: rate.result)
    row_of = wording.namer(list(tables))
    if len(tables if len(tables) > 1 else rates) > MOST_ROWS:
        return [
            Mark(rate, f"{verdicts.subject(group)}: {row_of(rate.result)}".rstrip(": "))
            for group in standings.both_ends(rates, MOST_ROWS - 2)
            for rate in group.members
        ]
    if len(tables) == 1:
        return [Mark(rate, label_of(rate, rates)) for rate in rates]
    noted = [group for own in tables.values() if len(own) > 1 for group in standings.cases(own)]
    notes = {
        group.lead: group.lead.name
        if len(group.members) == 1 or group.lead.by == SEAT
        else f"{len(group.members)} alike"
        for group in noted
    }
    return [Mark(rate, row_of(rate.result), note=notes.get(rate, "")) for rate in rates]


def _table(rates: Rates) -> TextTable:
    results, is_score = results_of(rates), isinstance(rates[0], Average)
    name_of, several = wording.namer(results), len(results) > 1
    shown = [Group(rate, [rate]) for rate in rates]
    if len(rates) > MOST_ROWS:
        shown = standings.both_ends(rates, _MOST_EXTREMES)
    rows = [
        [
            verdicts.subject(group),
            *([name_of(lead.result)] if several else []),
            wording.span((rate.value for rate in own), wording.digits_of(lead), lead.unit),
            " to ".join(in_units(lead, end) for end in (min(r.low for r in own), max(r.high for r in own))),
            wording.band(lead) or in_units(lead, lead.fair),
            " or ".join(dict.fromkeys(map(verdicts.standing, [lead, *own]))),
        ]
        for group in shown
        for lead, own in [(group.lead, group.members)]
    ]
    value, file = ("Average", "scores.csv") if is_score else (WIN_AXIS, "win_rates.csv")
    fair = {COOPERATIVE: "Target" if rates[0].band else "Without", SCORE: "The others"}.get(results[0].kind, "Fair")
    header = [
        sentence(wording.noun(rates[0].by)),
        *(["Setting"] if several else []),
        value,
        "Interval",
        fair,
        "Verdict",
    ]
    count = sum(len(group.members) for group in shown)
    rest = f"The furthest above and below fair: {count} of {len(rates):,}. All are in {file}."
    is_wider = not is_score and any(result.unfinished for result in results)
    wider = "A verdict also allows for the unfinished games."
    return TextTable(header, rows, joined(rest * (count < len(rates)), wider * is_wider))


def _by_setting(rates: Rates) -> list[Mark]:
    """Each setting of a co-operative game, or the easiest and the hardest of many."""
    name_of = wording.namer(results_of(rates))
    shown = wording.ends(sorted(rates, key=lambda rate: -rate.excess), _MOST_SETTINGS)
    return [Mark(rate, name_of(rate.result) or wording.size_and_mode(rate.result)) for rate in rates if rate in shown]


def _difficulty_plot(rates: Rates) -> tuple[Dots | Curves, str]:
    caption = f"{verdicts.target_note(rates)} How hard a game is depends on how well it is played."
    if len({rate.result.setting.players for rate in rates}) == 1:
        return dots(_by_setting(rates)), caption
    tracks = wording.ends(list(verdicts.tracks(rates).items()), MOST_CURVES)
    series = [(name, [Mark(rate, rate.result.setting.players) for rate in track]) for name, track in tracks]
    return curves(series, "Players"), caption


def _difficulty_table(rates: Rates) -> TextTable:
    rows = [
        [str(label), hundredths(rate.value), wording.interval(rate), rate.verdict]
        for rate, label, *_ in _by_setting(rates)
    ]
    rest = f"The easiest and hardest of {len(rates):,}. All are in win_rates.csv." if len(rows) < len(rates) else ""
    return TextTable(["Setting", WIN_AXIS, "Interval", "Verdict"], rows, rest)
