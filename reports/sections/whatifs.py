"""What the varied settings do: a curve for each, and a heat map for the first two."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Curves, Heat, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import claims, fairness, standings
from tabletop_balance.reports.wording import hundredths
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.results.frames import setting_cells
from tabletop_balance.simulate.results.run import CHARACTER, SEAT, Rate, SettingResult

_MOST_KEYS, _MOST_CURVES, _MOST_LISTED = 3, 6, 6


def section(results: Sequence[SettingResult]) -> Section | None:
    keys = [key for key in _keys(results[0]) if len(_values(results, key)) > 1]
    if not keys:
        return None
    blocks: list[Block] = []
    answers = []
    for key in keys[:_MOST_KEYS]:
        answer, evidence = _one_key([result for result in results if _value(result, key) is not None], key)
        answers.append(answer)
        blocks += [answer.reading, *evidence]
    if len(keys) > 1:
        blocks += _heat_maps(results, keys[0], keys[1])
    if keys[_MOST_KEYS:]:
        blocks.append(f"The effects of {listing(keys[_MOST_KEYS:])} are in the CSV files.")
    return Section("What-ifs", blocks, answers)


def _keys(result: SettingResult) -> list[str]:
    return [*result.setting.varied, *result.compared]


def _value(result: SettingResult, key: str) -> Any:
    return result.setting.varied[key] if key in result.setting.varied else setting_cells(result.setting).get(key)


def _values(results: Sequence[SettingResult], key: str) -> list[object]:
    return list(dict.fromkeys(value for result in results if (value := _value(result, key)) is not None))


def _one_key(results: Sequence[SettingResult], key: str) -> tuple[Answer, list[Block]]:
    name_of = wording.namer(results, [key])
    contexts = {result: name_of(result) for result in results}
    tracks: dict[tuple[str, str, str], list[Rate]] = {}
    for rate in (rate for result in results for rate in result.rates if rate.games):
        tracks.setdefault((contexts[rate.result], rate.by, rate.name), []).append(rate)
    question = f"What does {key} change?"
    if not (comparable := {name: track for name, track in tracks.items() if len(track) > 1}):
        why = f"no two settings with finished games differ in {key} alone" if tracks else "no game finished"
        return Answer(question, f"Unknown: {why}."), []
    (context, by, name), track = max(comparable.items(), key=lambda each: _sure_swing(each[1]))
    least, most = min(track, key=lambda rate: rate.high - rate.fair), max(track, key=lambda rate: rate.low - rate.fair)
    from_fair = key == "players"  # Each table size has its own fair share.
    what = "nobody's gap from the fair share" if from_fair else "no win rate"
    title, reverse = f"{key} moves {what} by more than luck could", ""
    if moves := _sure_swing(track) > 0:
        group = max(map(standings.group_of, (least, most)), key=lambda each: len(each.members))
        whose = f"{wording.who(most)}'s wins in 100"
        if len(group.members) > 2:
            whose = f"the wins in 100 of {claims.name_of(group)}"
        title = f"{key} moves {whose} most: {_move(least, most, key)}"
        reverse = _reversal(
            ((c, each) for (c, *who), each in comparable.items() if who == [by, name]), least, most, key
        )
    curves = sorted(
        (each for (c, b, _), each in tracks.items() if (c, b) == (context, by)), key=_sure_swing, reverse=True
    )
    series = [
        Panel(fairness.subject(each[0]), [fairness.point(r, _value(r.result, key), from_fair=from_fair) for r in each])
        for each in sorted(curves[:_MOST_CURVES], key=lambda each: each[0].result.rates.index(each[0]))
    ]
    axis = fairness.WIN_AXIS + (", above or below the fair share" if from_fair else "")
    plot = Curves(series, key, axis, 0 if from_fair else 100 * most.fair, 100 * most.result.margin)
    number = _keys(most.result).index(key) + 1
    file = f"{wording.slug(most.result.game.name)}-vary-{number}-{wording.slug(key)}"
    caption = f"For {context}, where it matters most." if context else ""
    where = f"That is for {context}." if context and moves else ""
    verdict = claims.joined(f"{title}.", where if reverse else "", reverse)
    answer = Answer(question, verdict, claims.joined("" if reverse else where, _where_unfair(results, key)))
    return answer, [
        Chart(file, title, plot, caption),
        *_measure_curve(results, key, context, file),
        _table(results, key),
    ]


def _sure_swing(track: Sequence[Rate]) -> float:
    return max(rate.low - rate.fair for rate in track) - min(rate.high - rate.fair for rate in track)


def _move(start: Rate, end: Rate, key: str) -> str:
    def at(rate: Rate) -> str:
        fair = f" (fair is {hundredths(rate.fair)})" if start.fair != end.fair else ""
        return f"{hundredths(rate.value)} at {key}={_value(rate.result, key)}{fair}"

    return f"from {at(start)} to {at(end)}"


def _reversal(tracks: Iterable[tuple[str, Sequence[Rate]]], least: Rate, most: Rate, key: str) -> str:
    """Where the step that lifts someone most sets them back instead."""
    found = []
    for context, track in tracks:
        at = {_value(rate.result, key): rate for rate in track}
        start, end = (at.get(_value(rate.result, key)) for rate in (least, most))
        if start and end and (drop := (start.low - start.fair) - (end.high - end.fair)) > 0:
            found.append((drop, f"For {context} it goes the other way: {_move(start, end, key)}."))
    return max(found)[1] if found else ""


def _where_unfair(results: Sequence[SettingResult], key: str) -> str:
    unfair = _values([result for result in results if any(map(fairness.is_unfair, result.rates))], key)
    others = [value for value in _values(results, key) if value not in unfair]
    if not unfair or not others:
        return "A gap shows at every value." if unfair else "No gap shows at any value."
    if min(len(unfair), len(others)) > _MOST_LISTED:
        return f"A gap shows at {len(unfair):,} of {len(unfair) + len(others):,} values."
    if len(unfair) <= len(others):
        return f"A gap shows where it is {listing(unfair, 'or')}."
    return f"A gap shows at every value but {listing(others)}."


def _measure_curve(results: Sequence[SettingResult], key: str, context: str, name: str) -> Iterator[Chart]:
    """The first of the game's measures that clearly moves."""
    name_of = wording.namer(results, [key])
    track = [result for result in results if name_of(result) == context]
    for measure, about in results[0].game.measures.items():
        known = [
            result for result in track if measure in result.measures and not math.isnan(result.measures[measure].low)
        ]
        points = [Point.of(_value(result, key), result.measures[measure]) for result in known]
        if points and max(p.low for p in points) - min(p.high for p in points) > max(p.high - p.low for p in points):
            least, most = (end(points, key=lambda point: point.value) for end in (min, max))
            digits = wording.digits_for([least.value, most.value, most.value - least.value], 2)
            ends = [f"{wording.figure(point.value, digits)} at {key}={point.position}" for point in (least, most)]
            title, caption = f"{measure} goes from {ends[0]} to {ends[1]}", f"For {context}." if context else ""
            plot = Curves([Panel("", points)], key, about["meaning"].rstrip(".") or measure)
            yield Chart(f"{name}-measure", title, plot, caption)
            return


def _table(results: Sequence[SettingResult], key: str) -> TextTable:
    rows = []
    for value in _values(results, key):
        rates = [rate for result in results if _value(result, key) == value for rate in result.rates]
        worst = max(rates, key=lambda rate: (bool(rate.games), abs(rate.excess)))
        name = claims.subject(standings.group_of(worst)) if worst.games else wording.NO_FIGURE
        unfair = f"{sum(map(fairness.is_unfair, rates)):,} of {len(rates):,}"
        rows.append((abs(worst.excess), [str(value), unfair, name, hundredths(worst.value - worst.fair, sign=True)]))
    ends = wording.ends(sorted(rows), fairness.MOST_ROWS)
    shown = [row for gap, row in rows if (gap, row) in ends]
    caption = f"The most and least fair of {len(rows):,} values." if len(shown) < len(rows) else ""
    return TextTable([key, "Beyond the margin", "Furthest from fair", "Wins in 100 beyond fair"], shown, caption)


def _heat_maps(results: Sequence[SettingResult], across: str, down: str) -> Iterator[Chart]:
    columns, rows = _values(results, across), _values(results, down)
    for by in (CHARACTER, SEAT):
        worst: dict[tuple[object, object], Rate] = {}
        for rate in sorted(fairness.rates_by(results, by), key=lambda rate: abs(rate.excess)):
            cell = _value(rate.result, down), _value(rate.result, across)
            if rate.games and None not in cell:
                worst[cell] = rate
        if worst:
            cells = [[worst.get((row, column)) for column in columns] for row in rows]
            gaps = [[100 * abs(rate.excess) if rate else math.nan for rate in row] for row in cells]
            reaches = [[50 * (rate.high - rate.low) if rate else math.nan for rate in row] for row in cells]
            (row, column), rate = max(worst.items(), key=lambda each: abs(each[1].excess))
            name = claims.name_of(group := standings.group_of(rate))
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
