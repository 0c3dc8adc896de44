"""What the varied settings do: a curve for each, and a heat map for the first two."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tabletop_balance.analysis.results.frames import setting_cells
from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TEAM, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, ON_TARGET, UNKNOWN
from tabletop_balance.analysis.results.worth import card_in, cards_under
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Curves, Heat, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import difficulty, fairness, play, standings, verdicts
from tabletop_balance.reports.sections.gauge import Gauge, is_known
from tabletop_balance.reports.sections.play import is_learned, strongest_play
from tabletop_balance.reports.wording import hundredths, joined
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE, TEAMS
from tabletop_balance.simulate.errors import listing

MOST_CURVES, MOST_LISTED = 6, 6
_MOST_KEYS = 3


def keys_of(result: SettingResult) -> list[str]:
    return [*result.setting.varied, *result.compared]


def value_of(result: SettingResult, key: str) -> Any:
    return result.setting.varied[key] if key in result.setting.varied else setting_cells(result.setting).get(key)


def values_of(results: Sequence[SettingResult], key: str) -> list[object]:
    return list(dict.fromkeys(value for result in results if (value := value_of(result, key)) is not None))


def file_of(result: SettingResult, key: str) -> str:
    return f"{wording.slug(result.game.name)}-vary-{keys_of(result).index(key) + 1}-{wording.slug(key)}"


def measure_curve(results: Sequence[SettingResult], key: str, context: str, name: str) -> Iterator[Chart]:
    """The first of the game's measures that clearly moves."""
    name_of = wording.namer(results, [key])
    track = [result for result in results if name_of(result) == context]
    for measure, about in results[0].game.measures.items():
        known = [
            result for result in track if measure in result.measures and not math.isnan(result.measures[measure].low)
        ]
        points = [Point.of(value_of(result, key), result.measures[measure]) for result in known]
        if points and max(p.low for p in points) - min(p.high for p in points) > max(p.high - p.low for p in points):
            least, most = (end(points, key=lambda point: point.value) for end in (min, max))
            digits = wording.digits_for([least.value, most.value, most.value - least.value], 2)
            ends = [f"{wording.figure(point.value, digits)} at {key}={point.position}" for point in (least, most)]
            title, caption = f"{measure} goes from {ends[0]} to {ends[1]}", f"For {context}." if context else ""
            plot = Curves([Panel("", points)], key, about["meaning"].rstrip(".") or measure)
            yield Chart(f"{name}-measure", title, plot, caption)
            return


def section(results: Sequence[SettingResult]) -> Section | None:
    keys = [key for key in keys_of(results[0]) if len(values_of(results, key)) > 1]
    if not keys:
        return None
    blocks: list[Block] = []
    answers = []
    for key in keys[:_MOST_KEYS]:
        having = [result for result in results if value_of(result, key) is not None]
        opposed = [result for result in having if result.kind in (RIVALS, TEAMS)]
        answer, evidence = _one_key(opposed, key) if opposed else _unopposed(having, key)
        answer = replace(answer, verdict=joined(answer.verdict, play.basis(having)))
        answers.append(answer)
        blocks += [answer.reading, *evidence]
    if len(keys) > 1:
        is_opposed = any(result.kind in (RIVALS, TEAMS) for result in results)
        blocks += (_heat_maps if is_opposed else _heat_map)(results, keys[0], keys[1])
    if keys[_MOST_KEYS:]:
        blocks.append(f"The effects of {listing(keys[_MOST_KEYS:])} are in the CSV files.")
    return Section("What-ifs", blocks, answers)


def _at_stake(result: SettingResult) -> list[Rate]:
    return fairness.rates_by([result], TEAM) or result.rates


def _one_key(results: Sequence[SettingResult], key: str) -> tuple[Answer, list[Block]]:
    name_of = wording.namer(results, [key])
    contexts = {result: name_of(result) for result in results}
    tracks: dict[tuple[str, str, str], list[Rate]] = {}
    for rate in (rate for result in results for rate in _at_stake(result) if rate.games):
        tracks.setdefault((contexts[rate.result], rate.by, rate.name), []).append(rate)
    question = f"What does {key} change?"
    if not (comparable := {name: track for name, track in tracks.items() if len(track) > 1}):
        why = f"no two settings with finished games differ in {key} alone" if tracks else "no game finished"
        return Answer(question, f"Unknown: {why}."), []
    strongest = set(strongest_play(results)) if any(map(is_learned, results)) else set()
    (context, by, name), track = max(comparable.items(), key=lambda each: _interest(each[1], strongest))
    least, most = min(track, key=lambda rate: rate.high - rate.fair), max(track, key=lambda rate: rate.low - rate.fair)
    from_fair = len({round(r.fair, 9) for (c, *_), each in tracks.items() if c == context for r in each}) > 1
    whom = listing(dict.fromkeys(f"{b}'s" for _, b, _ in comparable), "or")
    what = "nobody's gap from the fair share" if from_fair else f"no {whom} win rate"
    noise = "luck or better play" if any(result.slack for result in results) else "luck"
    title, reverse = f"{key} moves {what} by more than {noise} could", ""
    if moves := _sure_swing(track) > 0:
        group = max(map(standings.group_of, (least, most)), key=lambda each: len(each.members))
        whose = f"{wording.who(most)}'s wins in 100"
        if len(group.members) > 2:
            whose = f"the wins in 100 of {verdicts.name_of(group)}"
        title = f"{key} moves {whose} most: {_move(least, most, key)}"
        reverse = _reversal(
            ((c, each) for (c, *who), each in comparable.items() if who == [by, name]), least, most, key
        )
    curves = sorted(
        (each for (c, b, _), each in tracks.items() if (c, b) == (context, by)), key=_sure_swing, reverse=True
    )
    series = [
        Panel(
            fairness.subject(each[0]), [fairness.point(r, value_of(r.result, key), from_fair=from_fair) for r in each]
        )
        for each in sorted(curves[:MOST_CURVES], key=lambda each: each[0].result.rates.index(each[0]))
    ]
    axis = fairness.WIN_AXIS + (", above or below the fair share" if from_fair else "")
    plot = Curves(series, key, axis, 0 if from_fair else 100 * most.fair, 100 * most.result.margin)
    file = file_of(most.result, key)
    caption = f"For {context}{'' if _interest(track, strongest)[0] else ', where it matters most'}." if context else ""
    where = f"That is for {context}." if context and moves else ""
    is_qualified = bool(reverse) or any(map(is_learned, results))
    verdict = joined(f"{title}.", where if is_qualified else "", reverse, _scope(results[0], key))
    answer = Answer(question, verdict, joined("" if is_qualified else where, _where_unfair(results, key)))
    return answer, [
        Chart(file, title, plot, caption),
        *measure_curve(results, key, context, file),
        _table(results, key),
    ]


def _scope(result: SettingResult, key: str) -> str:
    """A card that every seat can get moves no seat's win rate, however strong it is."""
    if card := card_in(key, result.setting.rules):
        return f"That compares the players, and does not say whether {card[1]} is too strong or too weak."
    if cards_under(result.setting.rules, key):
        return "That compares the players, and does not say whether any card is too strong or too weak."
    return ""


def _interest(track: Sequence[Rate], strongest: Collection[SettingResult]) -> tuple[bool, float]:
    """What moves under the strongest play is told before what moves under any other."""
    swing = _sure_swing(track)
    return swing > 0 and all(rate.result in strongest for rate in track), swing


def _sure_swing(track: Sequence[Rate]) -> float:
    return max(rate.low - rate.fair for rate in track) - min(rate.high - rate.fair for rate in track)


def _move(start: Rate, end: Rate, key: str) -> str:
    def at(rate: Rate) -> str:
        fair = f" (fair is {hundredths(rate.fair)})" if start.fair != end.fair else ""
        return f"{hundredths(rate.value)} at {key}={value_of(rate.result, key)}{fair}"

    return f"from {at(start)} to {at(end)}"


def _reversal(tracks: Iterable[tuple[str, Sequence[Rate]]], least: Rate, most: Rate, key: str) -> str:
    """Where the step that lifts someone most sets them back instead."""
    found = []
    for context, track in tracks:
        at = {value_of(rate.result, key): rate for rate in track}
        start, end = (at.get(value_of(rate.result, key)) for rate in (least, most))
        if start and end and (drop := (start.low - start.fair) - (end.high - end.fair)) > 0:
            found.append((drop, f"For {context} it goes the other way: {_move(start, end, key)}."))
    return max(found)[1] if found else ""


def _where_unfair(results: Sequence[SettingResult], key: str) -> str:
    unfair = values_of([result for result in results if any(map(fairness.is_unfair, _at_stake(result)))], key)
    others = [value for value in values_of(results, key) if value not in unfair]
    if not unfair:
        rates = [rate for result in results for rate in _at_stake(result)]
        kinds = dict.fromkeys(rate.by for rate in rates)
        if all(rate.verdict == FAIR for rate in rates):
            return f"Every {listing(kinds)} is fair at every value."
        return f"No {listing(kinds, 'or')} is shown to be unfair, but some are undecided."
    if not others:
        return "A gap shows at every value."
    if min(len(unfair), len(others)) > MOST_LISTED:
        return f"A gap shows at {len(unfair):,} of {len(unfair) + len(others):,} values."
    if len(unfair) <= len(others):
        return f"A gap shows where it is {listing(unfair, 'or')}."
    return f"A gap shows at every value but {listing(others)}."


def _table(results: Sequence[SettingResult], key: str) -> TextTable:
    rows = []
    for value in values_of(results, key):
        rates = [rate for result in results if value_of(result, key) == value for rate in _at_stake(result)]
        worst = max(rates, key=lambda rate: (bool(rate.games), abs(rate.excess)))
        name = verdicts.subject(standings.group_of(worst)) if worst.games else wording.NO_FIGURE
        unfair = f"{sum(map(fairness.is_unfair, rates)):,} of {len(rates):,}"
        rows.append((abs(worst.excess), [str(value), unfair, name, hundredths(worst.value - worst.fair, sign=True)]))
    ends = wording.ends(sorted(rows), fairness.MOST_ROWS)
    shown = [row for gap, row in rows if (gap, row) in ends]
    caption = f"The most and least fair of {len(rows):,} values." if len(shown) < len(rows) else ""
    return TextTable([key, "Beyond the margin", "Furthest from fair", "Wins in 100 beyond fair"], shown, caption)


def _heat_maps(results: Sequence[SettingResult], across: str, down: str) -> Iterator[Chart]:
    columns, rows = values_of(results, across), values_of(results, down)
    for by in (TEAM, CHARACTER, SEAT):
        worst: dict[tuple[object, object], Rate] = {}
        for rate in sorted(fairness.rates_by(results, by), key=lambda rate: abs(rate.excess)):
            cell = value_of(rate.result, down), value_of(rate.result, across)
            if rate.games and None not in cell:
                worst[cell] = rate
        if worst:
            cells = [[worst.get((row, column)) for column in columns] for row in rows]
            gaps = [[100 * abs(rate.excess) if rate else math.nan for rate in row] for row in cells]
            reaches = [[50 * (rate.high - rate.low) if rate else math.nan for rate in row] for row in cells]
            (row, column), rate = max(worst.items(), key=lambda each: abs(each[1].excess))
            name = verdicts.name_of(group := standings.group_of(rate))
            name = name if len(group.members) == 1 else f"the furthest {by}"
            title = f"The {by}s are least equal at {across}={column}, {down}={row}: {name} {wording.wins(rate)}"
            if not any(map(fairness.is_unfair, fairness.rates_by(results, by))):
                title = f"No {by} is shown to be unfair at any {across} and {down}"
            scale = f"Largest gap from a fair share among {by}s, in wins per 100"
            margin = 100 * rate.result.margin
            labels = [*map(str, rows)], [*map(str, columns)]
            plot = Heat(*labels, gaps, reaches, across, down, scale, margin, covers=(0, 3 * margin))
            caption = "Each cell is the worst over all other settings. The mark on the scale is the margin."
            yield Chart(f"{wording.slug(results[0].game.name)}-heat-{by}s", title, plot, caption)


def _unopposed(results: Sequence[SettingResult], key: str) -> tuple[Answer, list[Block]]:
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
    return Answer(question, joined(f"{title}.", *said)), blocks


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


def _heat_map(results: Sequence[SettingResult], across: str, down: str) -> Iterator[Chart]:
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
    caption = joined(f"For {context}." if context else "", mark)
    yield Chart(f"{wording.slug(known[0].game.name)}-heat", f"{title}, by {across} and {down}", plot, caption)
