"""What a varied setting does to the difficulty of a co-operative game, or to a solo score."""

import math
from collections.abc import Iterator, Mapping, Sequence

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import ON_TARGET, UNKNOWN
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Curves, Heat, Panel, Point, TextTable
from tabletop_balance.reports.sections import claims, difficulty, fairness, standings
from tabletop_balance.reports.sections.gauge import Gauge, is_known
from tabletop_balance.reports.sections.play import is_learned
from tabletop_balance.reports.sections.varied import (
    MOST_CURVES,
    MOST_LISTED,
    file_of,
    measure_curve,
    value_of,
    values_of,
)
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE
from tabletop_balance.simulate.errors import listing


def one_key(results: Sequence[SettingResult], key: str) -> tuple[Answer, list[Block]]:
    question, name_of, gauge = f"What does {key} change?", wording.namer(results, [key]), Gauge.of(results)
    tracks: dict[str, list[SettingResult]] = {}
    for result in filter(is_known, results):
        tracks.setdefault(name_of(result), []).append(result)
    if not (comparable := [name for name, track in tracks.items() if len(track) > 1]):
        return Answer(question, f"Unknown: no two settings with finished games differ in {key} alone."), []

    def ends(name: str) -> tuple[SettingResult, SettingResult]:
        return min(tracks[name], key=lambda t: t.achievement.high), max(tracks[name], key=lambda t: t.achievement.low)

    def rise(start: SettingResult, end: SettingResult) -> float:
        return end.achievement.low - start.achievement.high

    def move(*steps: SettingResult) -> str:
        return "from " + " to ".join(f"{gauge.figure(t.achievement)} at {key}={value_of(t, key)}" for t in steps)

    def interest(name: str) -> tuple[bool, float]:
        return rise(*ends(name)) > 0 and all(map(is_learned, tracks[name])), rise(*ends(name))

    context, *rest = sorted(comparable, key=interest, reverse=True)
    title, said = f"{key} does not move {gauge.name} by more than luck could", []
    if rise(*ends(context)) > 0:
        title = f"{key} moves {gauge.name} {move(*ends(context))}"
        most = "" if interest(context)[0] else ", where it matters most"
        said = [f"That is for {context}{most}."] if context else []
        for name in rest:
            at = {value_of(result, key): result for result in tracks[name]}
            start, end = (at.get(value_of(result, key)) for result in ends(context))
            if start and end and rise(end, start) > 0:
                said.append(f"For {name} it goes the other way: {move(start, end)}.")
                break
    series = [
        Panel(name, [Point.of(value_of(t, key), t.achievement, gauge.scale) for t in tracks[name]])
        for name in tracks
        if name in [context, *rest][:MOST_CURVES]
    ]
    plot, file = Curves(series, key, wording.sentence(gauge.name)), file_of(results[0], key)
    tables: list[Block] = []
    if results[0].kind == COOPERATIVE:
        table = results[0].rates[0]
        plot = Curves(series, key, plot.y_axis, 100 * table.fair, 100 * table.margin, "", "target")
        said.append(_on_target(tracks, key))
        tables = [_difficulty_table(results, key)]
    blocks = [Chart(file, title, plot), *measure_curve(results, key, context, file), *tables]
    return Answer(question, claims.joined(f"{title}.", *said)), blocks


def _on_target(tracks: Mapping[str, Sequence[SettingResult]], key: str) -> str:
    found = {
        name: values_of([t for t in track if t.rates[0].verdict == ON_TARGET], key) for name, track in tracks.items()
    }
    told = [
        (listing(values, "or") if len(values) <= MOST_LISTED else f"one of {len(values)} values")
        + (f" ({name})" if name else "")
        for name, values in found.items()
        if values
    ]
    if not told:
        return "No value is shown to be on target."
    more = f"; and in {len(told) - MOST_LISTED} more cases" if len(told) > MOST_LISTED else ""
    return f"The game is on target where it is {'; '.join(told[:MOST_LISTED])}{more}."


def _difficulty_table(results: Sequence[SettingResult], key: str) -> TextTable:
    values, rows = values_of(results, key), []
    for value in values[:: math.ceil(len(values) / (2 * fairness.MOST_ROWS))]:
        rates = [result.rates[0] for result in results if value_of(result, key) == value]
        rows.append([str(value), wording.span((rate.value for rate in rates), scale=100), difficulty.tally(rates)])
    return TextTable([key, difficulty.WIN_AXIS, "Verdict"], rows, "All are in win_rates.csv.")


def heat_map(results: Sequence[SettingResult], across: str, down: str) -> Iterator[Chart]:
    """For one style and table size, as settings that differ in more must not be pooled."""
    known = [t for t in results if is_known(t) and None not in (value_of(t, across), value_of(t, down))]
    if not known:
        return
    name_of, gauge = wording.namer(known, [across, down]), Gauge.of(known)
    context = name_of(standings.example(known))
    found = {(value_of(t, down), value_of(t, across)): t.achievement for t in known if name_of(t) == context}
    rows, columns = values_of(known, down), values_of(known, across)
    cells = [[found.get((row, column), UNKNOWN) for column in columns] for row in rows]
    values = [[gauge.scale * cell.value for cell in row] for row in cells]
    reaches = [[gauge.scale * (cell.high - cell.low) / 2 for cell in row] for row in cells]
    middle = None if known[0].kind == SCORE else 100 * known[0].rates[0].fair
    scale = wording.sentence(gauge.name)
    plot = Heat([*map(str, rows)], [*map(str, columns)], values, reaches, across, down, scale, middle)
    title = f"{scale}: {wording.span((each.value for each in found.values()), gauge.digits, gauge.scale)}"
    mark = "" if middle is None else "The mark on the scale is the middle of the target."
    caption = claims.joined(f"For {context}." if context else "", mark)
    yield Chart(f"{wording.slug(known[0].game.name)}-heat", f"{title}, by {across} and {down}", plot, caption)
