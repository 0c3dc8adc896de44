"""What the varied settings do: a curve for each, and a heat map for the first two."""

import math
from collections.abc import Iterator, Sequence

from tabletop_balance.reports import fairness, wording
from tabletop_balance.reports.document import Answer, Block, Chart, Curves, Heat, Panel, Point, Section, Table
from tabletop_balance.reports.wording import hundredths, who
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.results import CHARACTER, SEAT, Played, Rate

_MOST_KEYS, _MOST_CURVES, _MOST_LISTED = 3, 6, 6


def section(tables: Sequence[Played]) -> Section | None:
    keys = [key for key in tables[0].setting.varied if len(_values(tables, key)) > 1]
    if not keys:
        return None
    blocks: list[Block] = []
    answers = []
    for key in keys[:_MOST_KEYS]:
        answer, evidence = _one_key([table for table in tables if table.setting.varied[key] is not None], key)
        answers.append(answer)
        blocks += [answer.reading, *evidence]
    if len(keys) > 1:
        blocks += _heat_maps(tables, keys[0], keys[1])
    if keys[_MOST_KEYS:]:
        blocks.append(f"The effects of {listing(keys[_MOST_KEYS:])} are in the CSV files.")
    return Section("What-ifs", blocks, answers)


def _values(tables: Sequence[Played], key: str) -> list[object]:
    return list(dict.fromkeys(value for table in tables if (value := table.setting.varied[key]) is not None))


def _one_key(tables: Sequence[Played], key: str) -> tuple[Answer, list[Block]]:
    name_of = wording.namer(tables, [key])
    tracks: dict[tuple[str, str, str], list[Rate]] = {}
    for rate in (rate for table in tables for rate in table.rates if rate.games):
        tracks.setdefault((name_of(rate.table), rate.by, rate.name), []).append(rate)
    question = f"What does {key} change?"
    if not tracks:
        return Answer(question, "Unknown: no game finished."), []
    (context, by, _), track = max(tracks.items(), key=lambda each: _sure_swing(each[1]))
    least, most = (end(track, key=lambda rate: rate.value) for end in (min, max))
    if _sure_swing(track) > 0:
        ends = [f"{hundredths(rate.value)} at {key}={rate.table.setting.varied[key]}" for rate in (least, most)]
        title = f"{key} moves {who(most)}'s wins in 100 most: from {ends[0]} to {ends[1]}"
    else:
        title = f"{key} moves no win rate by more than luck could"
    curves = sorted(
        (each for (c, b, _), each in tracks.items() if (c, b) == (context, by)), key=_sure_swing, reverse=True
    )
    series = [
        Panel(fairness.subject(each[0]), [fairness.point(rate, rate.table.setting.varied[key]) for rate in each])
        for each in sorted(curves[:_MOST_CURVES], key=lambda each: each[0].table.rates.index(each[0]))
    ]
    plot = Curves(series, key, fairness.WIN_AXIS, 100 * most.fair, 100 * most.table.margin)
    number = list(most.table.setting.varied).index(key) + 1
    name = f"{wording.slug(most.table.game.name)}-vary-{number}-{wording.slug(key)}"
    caption = f"For {context}, where it matters most." if context else ""
    where = f"That is for {context}. " * bool(context and _sure_swing(track) > 0)
    answer = Answer(question, f"{title}.", where + _where_unfair(tables, key))
    return answer, [Chart(name, title, plot, caption), *_measure_curve(tables, key, context, name), _table(tables, key)]


def _sure_swing(track: Sequence[Rate | Point]) -> float:
    return max(rate.low for rate in track) - min(rate.high for rate in track)


def _where_unfair(tables: Sequence[Played], key: str) -> str:
    unfair = _values([table for table in tables if any(map(fairness.is_unfair, table.rates))], key)
    others = [value for value in _values(tables, key) if value not in unfair]
    if not unfair or not others:
        return "Someone is unfair at every value." if unfair else "Nobody is shown to be unfair at any value."
    if min(len(unfair), len(others)) > _MOST_LISTED:
        return f"Someone is unfair at {len(unfair):,} of {len(unfair) + len(others):,} values."
    if len(unfair) <= len(others):
        return f"Someone is unfair where it is {listing(unfair, 'or')}."
    return f"Someone is shown to be unfair at every value but {listing(others)}."


def _measure_curve(tables: Sequence[Played], key: str, context: str, name: str) -> Iterator[Chart]:
    """The first of the game's measures that clearly moves."""
    name_of = wording.namer(tables, [key])
    track = [table for table in tables if name_of(table) == context]
    for measure, about in tables[0].game.measures.items():
        known = [table for table in track if measure in table.measures and not math.isnan(table.measures[measure].low)]
        points = [Point.of(table.setting.varied[key], table.measures[measure]) for table in known]
        if points and _sure_swing(points) > max(point.high - point.low for point in points):
            least, most = (end(points, key=lambda point: point.value) for end in (min, max))
            ends = [f"{wording.figure(point.value, 2)} at {key}={point.position}" for point in (least, most)]
            title, caption = f"{measure} goes from {ends[0]} to {ends[1]}", f"For {context}." * bool(context)
            plot = Curves([Panel("", points)], key, about["meaning"].rstrip(".") or measure)
            yield Chart(f"{name}-measure", title, plot, caption)
            return


def _table(tables: Sequence[Played], key: str) -> Table:
    rows = []
    for value in _values(tables, key):
        rates = [rate for table in tables if table.setting.varied[key] == value for rate in table.rates]
        worst = fairness.worst_first(rates)[0]
        unfair = f"{sum(map(fairness.is_unfair, rates)):,} of {len(rates):,}"
        rows.append(
            (abs(worst.excess), [str(value), unfair, fairness.subject(worst), hundredths(worst.excess, sign=True)])
        )
    ends = wording.ends(sorted(rows), fairness.MOST_ROWS)
    shown = [row for gap, row in rows if (gap, row) in ends]
    caption = f"The most and least fair of {len(rows):,} values." if len(shown) < len(rows) else ""
    return Table([key, "Unfair win rates", "Furthest from fair", "Wins in 100 beyond fair"], shown, caption)


def _heat_maps(tables: Sequence[Played], across: str, down: str) -> Iterator[Chart]:
    columns, rows = _values(tables, across), _values(tables, down)
    for by in (CHARACTER, SEAT):
        worst: dict[tuple[object, object], Rate] = {}
        for rate in sorted(fairness.rates_by(tables, by), key=lambda rate: abs(rate.excess)):
            cell = rate.table.setting.varied[down], rate.table.setting.varied[across]
            if rate.games and None not in cell:
                worst[cell] = rate
        if worst:
            cells = [[worst.get((row, column)) for column in columns] for row in rows]
            gaps = [[100 * abs(rate.excess) if rate else math.nan for rate in row] for row in cells]
            reaches = [[50 * (rate.high - rate.low) if rate else math.nan for rate in row] for row in cells]
            (row, column), rate = max(worst.items(), key=lambda each: abs(each[1].excess))
            title = f"The {by}s are least equal at {across}={column}, {down}={row}: {who(rate)} {wording.wins(rate)}"
            if not any(map(fairness.is_unfair, worst.values())):
                title = f"No {by} is shown to be unfair at any {across} and {down}"
            scale = f"Largest gap from a fair share among {by}s, in wins per 100"
            margin = 100 * rate.table.margin
            labels = [*map(str, rows)], [*map(str, columns)]
            plot = Heat(*labels, gaps, reaches, across, down, scale, margin, covers=(0, 3 * margin))
            caption = "Each cell is the worst over all other settings. The mark on the scale is the margin."
            yield Chart(f"{wording.slug(tables[0].game.name)}-heat-{by}s", title, plot, caption)
