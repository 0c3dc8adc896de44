"""Win rates as both pages draw them, and the sliders of a report over the settings that were played."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tabletop_balance.reports import wording
from tabletop_balance.reports.render.html_shell import rounded
from tabletop_balance.reports.sections import fairness, scores, standings
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.results.run import CHARACTER, TABLE, Rate, SettingResult
from tabletop_balance.simulate.results.statistics import UNDECIDED

# A verdict's tone gives its mark a shape and a colour. Any other word is drawn as still open.
TONES = {
    **dict.fromkeys(("overpowered", "underpriced", "too easy", "dominant"), "high"),
    **dict.fromkeys(("underpowered", "overpriced", "too hard", "dead"), "low"),
    **dict.fromkeys(("fair", "on target", "fine"), "even"),
    "undecided": "open",
    "uncastable": "never",
}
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
    printed: object = None


@dataclass(frozen=True)
class Stop:
    """One setting that was played."""

    at: Sequence[object]  # A value for each axis. None where that axis has no effect.
    games: int
    groups: Sequence[RateGroup]
    printed: int | None  # Which stop is the same table with the varied settings as printed.


@dataclass(frozen=True)
class Explorer:
    axes: Sequence[Axis]
    stops: Sequence[Stop]
    first: int


def rate_groups(table: SettingResult) -> list[RateGroup]:
    if table.kind == SCORE:
        return _score_groups(table)
    groups = []
    for by in dict.fromkeys(rate.by for rate in table.rates):
        rates = standings.rates_by([table], by)
        heading = "The table's wins in 100" if by == TABLE else f"Wins in 100, by {by}"
        groups.append(RateGroup(by, _finding(rates), [_rate_row(rate) for rate in rates], heading))
    return groups


def _finding(rates: Sequence[Rate]) -> str:
    first = rates[0]
    if not any(rate.games for rate in rates):
        return "No game finished"
    if first.by != TABLE:
        return fairness.finding(rates, f"Every {first.by}")
    opening = "Too few games to tell" if first.verdict == UNDECIDED else wording.sentence(first.verdict)
    return f"{opening}: the table wins {wording.hundredths(first.value, 0)} in 100; the target is {wording.band(first)}"


def _rate_row(rate: Rate) -> RateRow:
    band = rate.band or (rate.fair - rate.margin, rate.fair + rate.margin)
    name = "The table" if rate.by == TABLE else fairness.subject(rate)
    return _row(name, [100 * each for each in (rate.value, rate.low, rate.high, rate.fair, *band)], rate.verdict)


def _row(name: str, figures: Sequence[float], verdict: str) -> RateRow:
    value, low, high, fair, least, most = map(rounded, figures)
    tone = TONES.get(verdict, "open") if verdict else "even"
    return RateRow(name, value, low, high, fair, (least, most), verdict, tone)


def _score_groups(table: SettingResult) -> list[RateGroup]:
    """A lone player's average has no target, and a character is judged against the others."""
    if not table.scores:
        return [RateGroup("score", "No game ended with a score", [], "Average score", is_score=True)]
    mean = table.achievement
    row = _row("Average", [mean.value, mean.low, mean.high, *[math.nan] * 3], "")
    said = f"A lone player scores {wording.figure(mean.value, scores.digits_of([table]))} on average"
    groups, rows = [RateGroup("score", said, [row], "Average score", is_score=True)], []
    for _, name, edge in sorted(scores.edges([table]), key=lambda each: table.game.characters.index(each[1])):
        margin = table.margin * edge.scale
        gaps = (edge.gap.value, edge.gap.low, edge.gap.high, 0, -margin, margin)
        rows.append(_row(name, [edge.others + gap for gap in gaps], edge.verdict))
    if rows:
        said = scores.verdict_on([table]).removesuffix(".")
        groups.append(RateGroup(CHARACTER, said, rows, "Average score, by character", is_score=True))
    return groups


def explorer(tables: Sequence[SettingResult]) -> Explorer:
    """For the tables of one game."""
    names, options = wording.differing_axes(tables), tables[0].game.options
    places = [tuple(wording.axes(table).get(name) for name in names) for table in tables]
    printed = {name: shown(options[name]["default"]) for name in names if name in options and name != "mode"}
    axes = [_axis(name, [place[index] for place in places], printed) for index, name in enumerate(names)]
    index_of = {place: index for index, place in enumerate(places)}

    def as_printed(table: SettingResult, place: Sequence[object]) -> int | None:
        def value(name: str) -> object:
            follows = options[name]["follows"]
            return printed.get(follows, shown(table.setting.rules[follows])) if follows else printed[name]

        pairs = zip(names, place, strict=True)
        return index_of.get(tuple(value(name) if name in printed and now is not None else now for name, now in pairs))

    stops = [
        Stop(place, table.games, rate_groups(table), as_printed(table, place) if printed else None)
        for table, place in zip(tables, places, strict=True)
    ]
    unchanged = [index for index, stop in enumerate(stops) if stop.printed == index] or range(len(stops))
    worst = max(unchanged, key=lambda index: max((abs(rate.excess) for rate in tables[index].rates), default=0))
    return Explorer(axes, stops, worst)


def _axis(name: str, values: Sequence[object], printed: Mapping[str, object]) -> Axis:
    known = [value for value in dict.fromkeys(values) if value is not None]
    numbers = [value for value in known if isinstance(value, int | float)]
    ordered: Sequence[object] = sorted(numbers) if len(numbers) == len(known) else known
    return Axis(_AXIS_LABELS.get(name, name), ordered, name not in ("mode", "style"), printed.get(name))
