"""Win rates as both pages draw them, and the sliders of a report over the settings that were played."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tabletop_balance.reports import wording
from tabletop_balance.reports.render.html_shell import rounded
from tabletop_balance.reports.sections import fairness
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.results.run import Rate, SettingResult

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
    """Its figures are wins in 100."""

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
    by: str  # Such as `character`, `seat`, `team` or `table`.
    finding: str
    rows: Sequence[RateRow]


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
    groups = []
    for by in dict.fromkeys(rate.by for rate in table.rates):
        rates = fairness.rates_by([table], by)
        finding = fairness.finding(rates, f"Every {by}") if any(rate.games for rate in rates) else "No game finished"
        groups.append(RateGroup(by, finding, [_row(rate) for rate in rates]))
    return groups


def _row(rate: Rate) -> RateRow:
    band = rate.fair - rate.table.margin, rate.fair + rate.table.margin
    value, low, high, fair, least, most = (
        rounded(100 * share) for share in (rate.value, rate.low, rate.high, rate.fair, *band)
    )
    tone = TONES.get(rate.verdict, "open")
    return RateRow(fairness.subject(rate), value, low, high, fair, (least, most), rate.verdict, tone)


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
    worst = max(unchanged, key=lambda index: max(abs(rate.excess) for rate in tables[index].rates))
    return Explorer(axes, stops, worst)


def _axis(name: str, values: Sequence[object], printed: Mapping[str, object]) -> Axis:
    known = [value for value in dict.fromkeys(values) if value is not None]
    numbers = [value for value in known if isinstance(value, int | float)]
    ordered: Sequence[object] = sorted(numbers) if len(numbers) == len(known) else known
    return Axis(_AXIS_LABELS.get(name, name), ordered, name not in ("mode", "style"), printed.get(name))
