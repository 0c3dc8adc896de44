"""What the varied settings do: a curve for each, and a heat map for the first two."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from tabletop_balance.analysis.results.frames import setting_cells
from tabletop_balance.analysis.results.run import TABLE, TEAM, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, ON_TARGET
from tabletop_balance.analysis.results.worth import card_in, cards_under
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Chart, Curves, Finding, Heat, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import evidence, play, standings, verdicts
from tabletop_balance.reports.sections.evidence import MOST_CURVES, MOST_ROWS, Mark
from tabletop_balance.reports.sections.play import Results, is_learned
from tabletop_balance.reports.sections.standings import Rates, is_unfair, rates_by
from tabletop_balance.reports.wording import grouped, hundredths, in_units, joined, plural, singular
from tabletop_balance.simulate.ending import RIVALS, SCORE, TEAMS
from tabletop_balance.simulate.errors import listing

_MOST_KEYS, _MOST_LISTED = 3, 6
# The designer asked these questions, so the first two are on page one.
_ADVICE = (
    "Pick a value from the report's table of what-ifs. Confirm it on another --seed before you print it.",
    "Choose its value likewise.",
    "",
)
Cells = Mapping[tuple[object, object], Rate]  # By row and column.


def _value_of(result: SettingResult, key: str) -> Any:
    return result.setting.varied[key] if key in result.setting.varied else setting_cells(result.setting).get(key)


def _values_of(results: Iterable[SettingResult], key: str) -> list[object]:
    return list(dict.fromkeys(value for result in results if (value := _value_of(result, key)) is not None))


def section(results: Results) -> Section | None:
    every = [*results[0].setting.varied, *results[0].compared]
    if not (keys := [key for key in every if len(_values_of(results, key)) > 1]):
        return None
    blocks: list[Block] = []
    for key, advice in zip(keys, _ADVICE, strict=False):
        having = [result for result in results if _value_of(result, key) is not None]
        file = f"{wording.slug(results[0].game.name)}-vary-{every.index(key) + 1}-{wording.slug(key)}"
        found, shown = _one_key(_opposed(having) or having, key, file)
        blocks += [replace(found, caveat=play.basis(having), advice=advice, is_asked=True), *shown]
    if len(keys) > 1:
        blocks += (_unfairness_maps if _opposed(results) else _achievement_map)(_opposed(results) or results, *keys[:2])
    if keys[_MOST_KEYS:]:
        blocks.append(f"The effects of {listing(keys[_MOST_KEYS:])} are in the CSV files.")
    return Section("What-ifs", blocks)


def _opposed(results: Results) -> Results:
    return [result for result in results if result.kind in (RIVALS, TEAMS)]


def _at_stake(results: Results) -> list[Rate]:
    """The teams' wins if there are teams, everyone's among rivals, and else the table's wins or the score."""
    if not _opposed(results):
        return [result.estimates[0] for result in results]
    return [rate for result in results for rate in rates_by([result], TEAM) or result.rates]


def _one_key(results: Results, key: str, file: str) -> tuple[Finding, list[Block]]:
    question, name_of = f"What does {key} change?", wording.namer(results, [key])
    contexts, rates, is_opposed = {each: name_of(each) for each in results}, _at_stake(results), _opposed(results)
    # A track is one subject's rates over the values of the key, with all else the same.
    tracks = grouped((rate for rate in rates if rate.games), lambda rate: (contexts[rate.result], rate.by, rate.name))
    if not (comparable := [track for track in tracks.values() if len(track) > 1]):
        why = f"no two settings with finished games differ in {key} alone" if tracks else "no game finished"
        return Finding(question, f"Unknown: {why}."), []
    strongest = set(play.strongest_play(results)) if any(map(is_learned, results)) else set()
    ranked = sorted(comparable, key=lambda track: _interest(track, strongest), reverse=True)
    track, by, context = ranked[0], ranked[0][0].by, contexts[ranked[0][0].result]
    widest = "" if _interest(track, strongest)[0] else ", where it matters most"
    least, most = min(track, key=lambda rate: rate.high - rate.fair), max(track, key=lambda rate: rate.low - rate.fair)
    where = reverse = ""
    if _sure_swing(track) > 0:
        title = f"{key} moves {_whose(least, most)}{' most:' if is_opposed else ''} {_move(least, most, key)}"
        where = f"That is for {context}{'' if is_opposed else widest}." if context else ""
        same = {contexts[each[0].result]: each for each in comparable if (each[0].by, each[0].name) == (by, most.name)}
        reverse = _reversal(same, least, most, key)
    else:
        title = _no_move(key, [each[0] for each in comparable], track)
    if is_opposed:
        peers = (each for (name, kind, _), each in tracks.items() if (name, kind) == (context, by))
        drawn = sorted(peers, key=_sure_swing, reverse=True)[:MOST_CURVES]
        drawn.sort(key=lambda each: each[0].result.rates.index(each[0]))
        named = [(wording.subject(each[0]), each) for each in drawn]
        caption = f"For {context}{widest}."
    else:
        named, caption = [(name, each) for (name, *_), each in tracks.items() if each in ranked[:MOST_CURVES]], ""
    series = [(name, [Mark(rate, _value_of(rate.result, key)) for rate in each]) for name, each in named]
    chart = Chart(file, title, evidence.curves(series, key), caption if context else "")
    alike = [each for each in results if contexts[each] == context]
    blocks: list[Block] = [chart, *_measure_curve(alike, key, context, file)]
    is_qualified = bool(reverse) or any(map(is_learned, results))
    answer, changes = joined(f"{title}.", where * is_qualified, reverse), where * (not is_qualified)
    if is_opposed:
        found = Finding(question, joined(answer, _scope(results[0], key)), joined(changes, _where_unfair(rates, key)))
        return found, [*blocks, _unfairness_table(rates, key)]
    if by == TABLE:
        found = Finding(question, joined(answer, _on_target(tracks, key)), changes)
        return found, [*blocks, _difficulty_table(rates, key)]
    return Finding(question, answer, changes), blocks


def _interest(track: Rates, strongest: Collection[SettingResult]) -> tuple[bool, float]:
    """What moves under the strongest play is told before what moves under any other."""
    swing = _sure_swing(track)
    return swing > 0 and all(rate.result in strongest for rate in track), swing


def _sure_swing(track: Rates) -> float:
    return max(rate.low - rate.fair for rate in track) - min(rate.high - rate.fair for rate in track)


def _whose(least: Rate, most: Rate) -> str:
    group = max(map(standings.group_of, (least, most)), key=lambda each: len(each.members))
    return f"the wins in 100 of {verdicts.name_of(group)}" if len(group.members) > 2 else wording.quantity(most)


def _move(start: Rate, end: Rate, key: str) -> str:
    def at(rate: Rate) -> str:
        fair = f" (fair is {hundredths(rate.fair)})" if start.fair != end.fair else ""
        return f"{in_units(rate, rate.value)} at {key}={_value_of(rate.result, key)}{fair}"

    return f"from {at(start)} to {at(end)}"


def _no_move(key: str, subjects: Rates, track: Rates) -> str:
    whom = listing(dict.fromkeys(f"{singular(rate.by)}'s" for rate in subjects), "or")
    what = f"moves no {whom} win rate"
    if track[0].by in (TABLE, SCORE):
        what = f"does not move {wording.quantity(track[0])}"
    elif len({round(rate.fair, 9) for rate in track}) > 1:
        what = "moves nobody's gap from the fair share"
    noise = "luck or better play" if any(rate.result.slack for rate in (*subjects, *track)) else "luck"
    return f"{key} {what} by more than {noise} could"


def _reversal(tracks: Mapping[str, Rates], least: Rate, most: Rate, key: str) -> str:
    """Where the step that lifts someone most sets them back instead."""
    found = []
    for context, track in tracks.items():
        at = {_value_of(rate.result, key): rate for rate in track}
        start, end = (at.get(_value_of(rate.result, key)) for rate in (least, most))
        if start and end and (drop := (start.low - start.fair) - (end.high - end.fair)) > 0:
            found.append((drop, f"For {context} it goes the other way: {_move(start, end, key)}."))
    return max(found)[1] if found else ""


def _scope(result: SettingResult, key: str) -> str:
    """A card that every seat can get moves no seat's win rate, however strong it is."""
    if not (card := card_in(key, result.setting.rules)) and not cards_under(result.setting.rules, key):
        return ""
    name = card[1] if card else "any card"
    return f"That compares the players, and does not say whether {name} is too strong or too weak."


def _where_unfair(rates: Rates, key: str) -> str:
    if not (unfair := _values_of(standings.unfair_tables(rates), key)):
        kinds = dict.fromkeys(singular(rate.by) for rate in rates)
        if all(rate.verdict == FAIR for rate in rates):
            return f"Every {listing(kinds)} is fair at every value."
        return f"No {listing(kinds, 'or')} is shown to be unfair, but some are undecided."
    if not (others := [value for value in _values_of(standings.results_of(rates), key) if value not in unfair]):
        return "A gap shows at every value."
    if min(len(unfair), len(others)) > _MOST_LISTED:
        return f"A gap shows at {len(unfair):,} of {len(unfair) + len(others):,} values."
    if len(unfair) <= len(others):
        return f"A gap shows where it is {listing(unfair, 'or')}."
    return f"A gap shows at every value but {listing(others)}."


def _on_target(tracks: Mapping[tuple[str, str, str], Rates], key: str) -> str:
    told = [
        (listing(values, "or") if len(values) <= _MOST_LISTED else f"one of {len(values)} values")
        + (f" ({context})" if context else "")
        for (context, *_), track in tracks.items()
        if (values := _values_of((rate.result for rate in track if rate.verdict == ON_TARGET), key))
    ]
    if not told:
        return "No value is shown to be on target."
    more = f"; and in {len(told) - _MOST_LISTED} more cases" if len(told) > _MOST_LISTED else ""
    return f"The game is on target where it is {'; '.join(told[:_MOST_LISTED])}{more}."


def _unfairness_table(rates: Rates, key: str) -> TextTable:
    rows = []
    for value, own in grouped(rates, lambda rate: _value_of(rate.result, key)).items():
        worst = max(own, key=lambda rate: (bool(rate.games), abs(rate.excess)))
        name = verdicts.subject(standings.group_of(worst)) if worst.games else wording.NO_FIGURE
        unfair = f"{sum(map(is_unfair, own)):,} of {len(own):,}"
        rows.append((abs(worst.excess), [str(value), unfair, name, hundredths(worst.value - worst.fair, sign=True)]))
    ends = wording.ends(sorted(rows), MOST_ROWS)
    shown = [row for gap, row in rows if (gap, row) in ends]
    caption = f"The most and least fair of {len(rows):,} values." if len(shown) < len(rows) else ""
    return TextTable([key, "Beyond the margin", "Furthest from fair", "Wins in 100 beyond fair"], shown, caption)


def _difficulty_table(rates: Rates, key: str) -> TextTable:
    rows = [
        [str(value), wording.span((rate.value for rate in own), scale=100), verdicts.tally(own)]
        for value, own in grouped(rates, lambda rate: _value_of(rate.result, key)).items()
    ]
    shown = rows[:: math.ceil(len(rows) / (2 * MOST_ROWS))]
    return TextTable([key, "The table's wins in 100", "Verdict"], shown, "All are in win_rates.csv.")


def _measure_curve(track: Results, key: str, context: str, file: str) -> Iterator[Chart]:
    """The first of the game's measures that clearly moves."""
    for measure, about in track[0].game.measures.items():
        known = [each for each in track if measure in each.measures and not math.isnan(each.measures[measure].low)]
        points = [Point.of(_value_of(result, key), result.measures[measure]) for result in known]
        if points and max(p.low for p in points) - min(p.high for p in points) > max(p.high - p.low for p in points):
            least, most = (end(points, key=lambda point: point.value) for end in (min, max))
            digits = wording.digits_for([least.value, most.value, most.value - least.value], 2)
            ends = [f"{wording.figure(point.value, digits)} at {key}={point.position}" for point in (least, most)]
            plot = Curves([Panel("", points)], key, about["meaning"].rstrip(".") or measure)
            title = f"{measure} goes from {ends[0]} to {ends[1]}"
            yield Chart(f"{file}-measure", title, plot, f"For {context}." if context else "")
            return


def _cells(rates: Iterable[Rate], across: str, down: str) -> Cells:
    """Of the rates in one cell, the last is kept."""
    found = {(_value_of(rate.result, down), _value_of(rate.result, across)): rate for rate in rates if rate.games}
    return {cell: rate for cell, rate in found.items() if None not in cell}


def _heat(results: Results, cells: Cells, across: str, down: str, value: Callable[[Rate], float], scale: str) -> Heat:
    rows, columns = _values_of(results, down), _values_of(results, across)
    grid = [[cells.get((row, column)) for column in columns] for row in rows]
    values = [[rate.unit * value(rate) if rate else math.nan for rate in row] for row in grid]
    reaches = [[rate.unit * (rate.high - rate.low) / 2 if rate else math.nan for rate in row] for row in grid]
    return Heat([*map(str, rows)], [*map(str, columns)], values, reaches, across, down, scale)


def _unfairness_maps(results: Results, across: str, down: str) -> Iterator[Chart]:
    for by, rates in grouped((rate for result in results for rate in result.rates), lambda rate: rate.by).items():
        if not (worst := _cells(sorted(rates, key=lambda rate: abs(rate.excess)), across, down)):
            continue
        (row, column), rate = max(worst.items(), key=lambda each: abs(each[1].excess))
        name = wording.who(rate) if len(standings.group_of(rate).members) == 1 else f"the furthest {singular(by)}"
        title = f"The {plural(by)} are least equal at {across}={column}, {down}={row}: {name} {wording.wins(rate)}"
        if not any(map(is_unfair, rates)):
            title = f"No {singular(by)} is shown to be unfair at any {across} and {down}"
        scale, margin = f"Largest gap from a fair share among {plural(by)}, in wins per 100", 100 * rate.margin
        plot = _heat(results, worst, across, down, lambda each: abs(each.excess), scale)
        caption = "Each cell is the worst over all other settings. The mark on the scale is the margin."
        file = f"{wording.slug(results[0].game.name)}-heat-{wording.slug(plural(by))}"
        yield Chart(file, title, replace(plot, fair=margin, covers=(0, 3 * margin)), caption)


def _achievement_map(results: Results, across: str, down: str) -> Iterator[Chart]:
    """For one style and table size, as settings that differ in more must not be pooled."""
    if not (known := [rate for rate in _at_stake(results) if _cells([rate], across, down)]):
        return
    first, results = known[0], standings.results_of(known)
    name_of, scale = wording.namer(results, [across, down]), wording.sentence(wording.quantity(first))
    context = name_of(play.example(results))
    cells = _cells((rate for rate in known if name_of(rate.result) == context), across, down)
    plot = _heat(results, cells, across, down, lambda each: each.value, scale)
    values = wording.span((each.value for each in cells.values()), wording.digits_of(first), first.unit)
    caption = f"For {context}." if context else ""
    if first.band:
        plot = replace(plot, fair=100 * first.fair)
        caption = joined(caption, "The mark on the scale is the middle of the target.")
    yield Chart(
        f"{wording.slug(first.result.game.name)}-heat", f"{scale}: {values}, by {across} and {down}", plot, caption
    )
