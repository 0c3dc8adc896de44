"""What a designer's rules count for themselves: measures, and the win rates of tagged seats."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.run import SEAT, SettingResult, Tag, tags_of
from tabletop_balance.analysis.results.statistics import Estimate
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Chart, Dots, Finding, Panel, Point, Section, Subheading, TextTable
from tabletop_balance.reports.sections import play
from tabletop_balance.reports.wording import hundredths
from tabletop_balance.simulate.ending import TEAMS

_MOST_COLUMNS, _MOST_SETTINGS, _MOST_PARTS = 5, 40, 20
_CAVEAT = "The tag need not be the cause: a seat may get a tag because it is already ahead or behind."
_MOST_POINTS, _MOST_ROWS = 12, 40


def section(results: Sequence[SettingResult]) -> Section | None:
    about = results[0].game.measures
    present = [name for name in about if any(name in result.measures for result in results)]
    if not (wholes := [name for name in present if not about[name].get("whole")]):
        return None
    meanings = [about[name]["meaning"] for name in wholes]
    blocks: list[Block] = []
    if len(results) == 1:
        rows = [[name, meaning, *_alone(results[0], name)] for name, meaning in zip(wholes, meanings, strict=True)]
        blocks.append(TextTable(["Measure", "Meaning", "Average", "Interval"], rows, "They are also in measures.csv."))
    else:
        blocks.append(TextTable(["Measure", "Meaning"], list(zip(wholes, meanings, strict=True))))
        blocks += _by_setting(results, wholes, wholes)
    for whole in wholes:
        if parts := [name for name in present if about[name].get("whole") == whole]:
            blocks += _split(results, whole, parts)
    return Section("The game's measures", blocks)


def _scale(result: SettingResult, name: str) -> int:
    return 100 if result.game.measures[name]["is_rate"] else 1


def _alone(result: SettingResult, name: str) -> list[str]:
    figure, scale = result.measures[name], _scale(result, name)
    if (
        figure.value == 0 == figure.low
    ):  # Something rare may have been missed, and the games cannot say how large it is.
        return ["0 in these games", wording.NO_FIGURE]
    digits = wording.digits_for([scale * figure.value], 2)
    unit = " in 100" if scale > 1 else ""
    return [wording.figure(scale * figure.value, digits) + unit, wording.interval(figure, scale, digits)]


def _by_setting(results: Sequence[SettingResult], names: Sequence[str], labels: Sequence[str]) -> Iterator[TextTable]:
    name_of, shown = wording.namer(results), results[:_MOST_SETTINGS]
    columns = [_column(shown, name, label) for name, label in zip(names, labels, strict=True)]
    rest = f"The first {len(shown)} of {len(results):,} settings. " if len(shown) < len(results) else ""
    for start in range(0, len(columns), _MOST_COLUMNS):
        header, *rows = zip(["Setting", *map(name_of, shown)], *columns[start : start + _MOST_COLUMNS], strict=True)
        yield TextTable(header, rows, f"{rest}Each figure and its interval is in measures.csv.")


def _column(results: Sequence[SettingResult], name: str, label: str) -> list[str]:
    scale = _scale(results[0], name)
    values = {result: scale * result.measures[name].value for result in results if name in result.measures}
    digits = wording.digits_for(values.values(), 2)
    cells = [wording.figure(values[each], digits) if each in values else wording.NO_FIGURE for each in results]
    return [f"{label} (in 100)" if scale > 1 else label, *cells]


def _split(results: Sequence[SettingResult], whole: str, parts: Sequence[str]) -> Iterator[Block]:
    about = results[0].game.measures
    by = about[parts[0]]["split"]
    labels = {part: ("Seat " if by == SEAT else "") + part.removeprefix(f"{whole}.") for part in parts}
    result = play.example([each for each in results if not each.measures.keys().isdisjoint(parts)])
    own = {part: result.measures[part] for part in parts if part in result.measures}
    yield Subheading(f"{whole}, by {by}")
    if ranked := sorted((part for part in own if own[part].high >= own[part].low), key=lambda part: -own[part].value):
        most, least = own[ranked[0]], own[ranked[-1]]
        digits = wording.digits_for([most.value, least.value], 2)
        ends = [f"{wording.figure(own[part].value, digits)} for {labels[part]}" for part in (ranked[-1], ranked[0])]
        is_clear = most.low - least.high > (most.high - most.low + least.high - least.low) / 2
        title = f"{whole} runs from {ends[0]} to {ends[1]}" if is_clear else f"{whole} shows no clear gap by {by}"
        points = [Point.of(labels[part], own[part]) for part in wording.ends(ranked, _MOST_PARTS)]
        plot = Dots([Panel("", points)], about[whole]["meaning"].rstrip(".") or whole)
        name = f"{wording.slug(result.game.name)}-split-{list(about).index(whole) + 1}-{wording.slug(whole)}"
        yield Chart(name, title, plot, f"For {wording.situation(result)}.")
    if len(results) == 1:
        yield TextTable([wording.sentence(by), "Average", "Interval"], [[labels[p], *_alone(result, p)] for p in own])
    elif len(parts) <= _MOST_PARTS:
        yield from _by_setting(results, parts, list(labels.values()))


def _sure_gap(tag: Tag) -> float:
    """Many tags are searched, so a gap must be twice its interval's reach to count."""
    gap = abs(tag.wins.value - tag.usual) - (tag.wins.high - tag.wins.low)
    return -math.inf if math.isnan(gap) else gap


def standing_out(results: Sequence[SettingResult]) -> list[str]:
    """The tags that surely go with winning or losing by more than the margin, the clearest first."""
    found = [tag for result in results for tag in tags_of(result) if _sure_gap(tag) > result.margin]
    return list(dict.fromkeys(tag.name for tag in sorted(found, key=_sure_gap, reverse=True)))


def tags(results: Sequence[SettingResult]) -> Section | None:
    found = [(result, tag) for result in results for tag in tags_of(result)]
    if not found:
        return None
    name_of = wording.namer(results)
    clearest = sorted(found, key=lambda each: -_sure_gap(each[1]))
    result, tag = clearest[0]
    if math.isnan(tag.wins.value):
        return Section("Tags", [_tag_table(found, clearest, results, has_wins=False)])
    peers = "any seat on the same teams" if result.kind == TEAMS else "any seat"
    title = "No tag clearly goes with winning or losing"
    if _sure_gap(tag) > 0:
        wins, usual = hundredths(tag.wins.value), hundredths(tag.usual)
        title = f'A seat tagged "{tag.name}" wins {wins} games in 100; {peers} wins {usual}'
    else:
        result = play.example([each for each, tag in found if not math.isnan(tag.wins.value)])
    where = f"With {name_of(result)}: " if name_of(result) and _sure_gap(tag) > 0 else ""
    finding = Finding(
        "What goes with winning?",
        f"{where}{title}.",
        _CAVEAT + " That is the clearest gap." * bool(where),
        "Tags get no verdict. To judge one, make it a setup if it is dealt before play, or else a setting to vary.",
    )
    if _sure_gap(tag) > 0:
        advice = "To learn whether it is the cause, deal it at random or take it away, and sweep again."
        finding = replace(finding, advice=advice, risk=100 * _sure_gap(tag))
    own = sorted([tag for each, tag in clearest if each is result][:_MOST_POINTS], key=lambda t: t.usual - t.wins.value)
    points = [Point.of(t.name, statistics.difference(t.wins, Estimate(t.usual, 0, t.usual, t.usual)), 100) for t in own]
    plot = Dots([Panel("", points, 0)], f"Wins in 100, above or below {peers}", line=peers)
    chart = Chart(f"{wording.slug(result.game.name)}-tags", title, plot, f"For {wording.situation(result)}.")
    return Section("Tags", [finding, chart, _tag_table(found, clearest, results)])


def _tag_table(
    found: Sequence[tuple[SettingResult, Tag]],
    clearest: Sequence[tuple[SettingResult, Tag]],
    results: Sequence[SettingResult],
    *,
    has_wins: bool = True,
) -> TextTable:
    name_of, shown = wording.namer(results), {id(tag) for _, tag in clearest[:_MOST_ROWS]}
    rows = [
        [
            tag.name,
            *([name_of(result)] if len(results) > 1 else []),
            hundredths(tag.games / (result.games - result.unfinished)),
            *([hundredths(tag.wins.value), wording.interval(tag.wins), hundredths(tag.usual)] if has_wins else []),
        ]
        for result, tag in sorted(found, key=lambda each: each[1].name)
        if id(tag) in shown
    ]
    figures = ["Wins in 100", "Interval", "Usual"] if has_wins else []
    header = ["Tag", *(["Setting"] if len(results) > 1 else []), "Games in 100 that have it", *figures]
    some = f"The {len(rows)} clearest of {len(found):,}. " if len(rows) < len(found) else ""
    return TextTable(header, rows, f"{some}All are in tags.csv.")
