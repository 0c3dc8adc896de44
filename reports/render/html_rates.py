"""Win rates as both pages draw them, and the sliders of a report over the settings that were played."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tabletop_balance.analysis.results.run import TABLE, Rate, SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import TONES
from tabletop_balance.reports.render.html_shell import rounded
from tabletop_balance.reports.sections import evidence, play, verdicts
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.errors import listing

_AXIS_LABELS = {"mode": "Mode", "players": "Players", "style": "Style of play"}


@dataclass(frozen=True)
class RateRow:
    """Its figures are wins in 100, or scores."""

    name: str
    value: float
    low: float
    high: float
    fair: float
    band: tuple[float, float]  # What counts as fair, or as on target.
    verdict: str
    tone: str


@dataclass(frozen=True)
class RateGroup:
    by: str  # Such as `character`, `seat`, `team`, `table` or `score`.
    finding: str
    rows: Sequence[RateRow]
    heading: str
    is_score: bool = False


@dataclass(frozen=True)
class Axis:
    label: str
    values: Sequence[object]
    is_slider: bool


@dataclass(frozen=True)
class Stop:
    """One setting that was played."""

    at: Sequence[object]  # A value for each axis. None where that axis has no effect.
    games: int
    groups: Sequence[RateGroup]
    is_printed: Sequence[bool | None]  # For each axis that is a rule: whether it has its printed value.
    printed: int | None  # Which stop is the same table with the varied rules as printed.
    caveat: str


@dataclass(frozen=True)
class Explorer:
    axes: Sequence[Axis]
    stops: Sequence[Stop]
    first: int
    printed_name: str


def rate_groups(table: SettingResult) -> list[RateGroup]:
    is_score, groups = table.kind == SCORE, []
    for by, rates in wording.grouped(table.estimates, lambda rate: rate.by).items():
        usual = f"{'Average score' if is_score else 'Wins in 100'}, by {wording.noun(by)}"
        heading = {TABLE: "The table's wins in 100", SCORE: "Average score"}.get(by, usual)
        groups.append(RateGroup(by, _finding(rates), [_row(rate) for rate in rates], heading, is_score))
    return groups


def _finding(rates: Sequence[Rate]) -> str:
    first = rates[0]
    if not any(rate.games for rate in rates):
        return verdicts.verdict_on(rates).answer.removesuffix(".")
    if first.by == SCORE:
        return f"A lone player scores {wording.in_units(first, first.value)} on average"
    return verdicts.title(rates)


def _row(rate: Rate) -> RateRow:
    """A lone player's average has no target, and so no verdict."""
    fair = rate.fair if rate.verdict else math.nan
    figures = rate.value, rate.low, rate.high, fair, *(rate.band or (fair - rate.margin, fair + rate.margin))
    value, low, high, fair, least, most = (rounded(rate.unit * each) for each in figures)
    label = wording.subject(rate) if rate.by == TABLE else evidence.label_of(rate, [rate])
    name, tone = (label, TONES.get(rate.verdict, "open")) if rate.verdict else ("Average", "even")
    return RateRow(name, value, low, high, fair, (least, most), rate.verdict, tone)


def explorer(tables: Sequence[SettingResult]) -> Explorer:
    """For the tables of one game."""
    names = wording.differing_axes(tables)
    places = [tuple(wording.axes(table).get(name) for name in names) for table in tables]
    axes = [_axis(name, [place[index] for place in places]) for index, name in enumerate(names)]
    marks = [[_is_printed(table, name) for name in names] for table in tables]
    # Tables that differ only in their varied rules share one printed game.
    kinds = [
        tuple(value for value, mark in zip(place, own, strict=True) if mark is None)
        for place, own in zip(places, marks, strict=True)
    ]
    printed = {kinds[index]: index for index, own in enumerate(marks) if False not in own and True in own}
    stops = [
        Stop(place, table.games, rate_groups(table), own, printed.get(kind), play.outplayed_note([table]))
        for table, place, own, kind in zip(tables, places, marks, kinds, strict=True)
    ]
    unchanged = printed.values() or range(len(stops))
    worst = max(unchanged, key=lambda index: max((abs(rate.excess) for rate in tables[index].rates), default=0))
    # Where the run also set a rule for every table, the printed game itself was not played.
    is_whole = all(
        tables[at].game.changed_rules(tables[at].setting.rules).keys() <= {"mode"} for at in printed.values()
    )
    varied = [name for name, mark in zip(names, marks[0], strict=True) if mark is not None]
    return Explorer(axes, stops, worst, "as printed" if is_whole else f"{listing(varied)} as printed")


def _is_printed(table: SettingResult, axis: str) -> bool | None:
    """Whether a varied rule has its printed value at this table. None for any other axis, such as a strategy's."""
    options, rules = table.game.options, table.setting.rules
    sheet, _, cell = axis.partition(".")
    if axis in _AXIS_LABELS:
        return None
    if isinstance(rules.get(sheet), dict):
        if cell:
            return cell not in rules[sheet].get("edits", {})
        if rules[sheet].get("edits"):  # Its cards differ by those cells, whichever file it is.
            return bool(rules[sheet]["file"] == options[sheet]["default"]["file"])
    by_size = f"{axis}.{table.setting.players}"
    name = axis if axis in options else by_size if by_size in options else None
    return name not in table.game.changed_rules(rules) if name else None


def _axis(name: str, values: Sequence[object]) -> Axis:
    known = [value for value in dict.fromkeys(values) if value is not None]
    numbers = [value for value in known if isinstance(value, int | float)]
    ordered: Sequence[object] = sorted(numbers) if len(numbers) == len(known) else known
    return Axis(_AXIS_LABELS.get(name, name), ordered, name not in ("mode", "style"))
