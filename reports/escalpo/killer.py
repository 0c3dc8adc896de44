"""The three readings of "is the killer seat overpowered?": the role, the order, and how much that round decides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.run import SEAT, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, difference, win_rate
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Chart, Curves, Dots, Finding, Panel, Point, Section
from tabletop_balance.reports.escalpo import last_killer
from tabletop_balance.reports.sections import common, evidence, play, standings
from tabletop_balance.reports.sections.evidence import Mark
from tabletop_balance.reports.sections.fairness import Topic
from tabletop_balance.reports.sections.play import Playbook
from tabletop_balance.reports.sections.standings import is_unfair
from tabletop_balance.reports.wording import hundredths, joined, span

_USUAL = ("greedy hunter", "random random")
_FEWEST_GAMES = 30


def section(results: Sequence[SettingResult], experiments: Sequence[SettingResult], playbook: Playbook) -> Section:
    order = _order(results, last_killer.why(results, experiments), playbook)
    return Section("The killer seat", [*_role(results), *_weight(results), *order])


def _earnings(results: Sequence[SettingResult]) -> str:
    gaps = [difference(result.measures["killer_cubes"], result.measures["survivor_cubes"]) for result in results]
    more, less = sum(gap.low > 0 for gap in gaps), sum(gap.high < 0 for gap in gaps)
    opening = (
        "Yes" if more == len(results) else "No" if less == len(results) else "Sometimes" if more else "Not clearly"
    )
    lowest = min(zip(gaps, results, strict=True), key=lambda each: each[0].high)[1]
    reverse = f" It earns less with {wording.situation(lowest)}." if 0 < less < len(results) else ""
    killer, survivor = (span(common.values(results, name)) for name in ("killer_cubes", "survivor_cubes"))
    return f"{opening}: {killer} cubes a round, against a survivor's {survivor}.{reverse}"


def _role(results: Sequence[SettingResult]) -> Iterator[Block]:
    each = span(result.measures["killer_cubes"].value / (result.setting.players - 1) for result in results)
    yield Finding(
        "Does the killer's role earn more?",
        play.beside_others(results, _earnings),
        f"That is {each} cubes from each survivor. Everyone is the killer once, so the role alone favours nobody.",
    )
    size = common.typical(results).setting.players
    own = sorted((t for t in results if t.setting.players == size), key=lambda t: t.measures["killer_cubes"].value)
    row_of, shown = wording.namer(own), wording.ends(own, evidence.MOST_ROWS)
    points = [
        Point.of(row_of(result) or result.setting.style, result.measures[f"{role}_cubes"], kind=role)
        for result in shown
        for role in ("killer", "survivor")
    ]
    killer, survivor = (span(common.values(own, name)) for name in ("killer_cubes", "survivor_cubes"))
    title = f"With {size} players the killer takes {killer} cubes a round, and a survivor {survivor}"
    yield Chart("escalpo-role", title, Dots([Panel("", points)], "Cubes a round"), is_printed=False)


def _order(results: Sequence[SettingResult], why: last_killer.Why | None, playbook: Playbook) -> Iterator[Block]:
    topic = Topic(SEAT, "Seats", "Is the killer seat overpowered?", _is_it)
    found, (best, rest), rates = topic.finding(results, playbook), topic.split(results, playbook), topic.rates(results)
    picture = found.picture
    if not found.size and (leads := standings.gaps_by_style(rest)):
        picture = _seats_beside(leads[0], best, playbook)
    tables = standings.results_of(best)
    usual = common.typical([each for each in tables if each.setting.players == found.players] or tables)
    killer, survivor = (wording.figure(usual.measures[f"{role}_cubes"].value) for role in ("killer", "survivor"))
    role = (
        f"With {usual.setting.players} players the killer takes {killer} cubes a round and a survivor {survivor}, but "
        "everyone is the killer once, in seat order."
    )
    yield replace(found, changes=joined((why and why.brief) or role, found.changes), picture=picture, is_asked=True)
    yield from [why.finding] if why else ()
    better = play.beside_others(results, lambda some: _first_or_last(topic.rates(some)) or "Neither is shown to be.")
    yield Finding("Is it better to be killer first or last?", better)
    is_symmetric = any(standings.is_symmetric(result, SEAT) for result in results)
    yield joined(
        "Seat 1 is the first killer, seat 2 the second, and so on.",
        "While nobody looks at the score, the order of the rounds cannot matter." * is_symmetric,
    )
    yield from evidence.blocks(rates)


def _is_it(rates: Sequence[Rate]) -> str:
    if any(map(is_unfair, rates)):
        return "It matters who is the killer when."
    return "No." if {rate.verdict for rate in rates} == {FAIR} else ""


def _seats_beside(other: Rate, best: Sequence[Rate], playbook: Playbook) -> Dots:
    """The first and the last killer, under the strongest play and under the style that parts them most."""
    same = [rate.result for rate in best if rate.result.table_key == other.result.table_key]
    styles = [*((each, "strongest play") for each in same[:1]), (other.result, playbook.names(other.result)[1])]
    seats = {"First killer": 1, "Last killer": other.result.setting.players}
    return evidence.dots([Mark(t.rate(SEAT, seat), label, kind) for label, seat in seats.items() for t, kind in styles])


def _first_or_last(rates: Sequence[Rate]) -> str:
    rates = standings.judged(rates)
    results, unfair = standings.results_of(rates), standings.unfair_tables(rates)
    if not unfair:
        return "Neither." if {rate.verdict for rate in rates} == {FAIR} else ""
    gaps = [difference(result.rate(SEAT, result.setting.players), result.rate(SEAT, 1)) for result in unfair]
    if any(gap.low > 0 for gap in gaps) and any(gap.high < 0 for gap in gaps):
        return "It depends."
    better = "Last" if all(gap.low > 0 for gap in gaps) else "First" if all(gap.high < 0 for gap in gaps) else ""
    ends = [{result.rate(SEAT, seat) for seat in (1, result.setting.players)} for result in unfair]
    if not any(map(is_unfair, set().union(*ends))):
        return ""
    if not better or len(unfair) == len(results):
        return better and f"{better}."
    theirs, everyone = (
        {result.setting.strategies["killer"]["label"] for result in group} for group in (unfair, results)
    )
    where = f"against {theirs.pop()}" if len(theirs) == 1 < len(everyone) else "in some settings"
    return f"{better}, {'at least' if standings.in_doubt(rates) else 'but only'} {where}."


def _weight(results: Sequence[SettingResult]) -> Iterator[Block]:
    result = common.typical(results, *_USUAL)
    top, players = result.measures["top_killer_win_rate"], result.setting.players
    question = "Does the round as killer decide the game?"
    if not top.value >= 0:
        yield Finding(question, "Unknown: no game had a single best killer.")
        return
    verdict = (
        f"Whoever takes the most as the killer wins {hundredths(top.value, 0)} games in 100{wording.doubt(top)}; "
        f"chance would give {hundredths(1 / players, 0)} with {players} players."
    )
    everywhere = f" Over all settings it is {span(common.values(results, 'top_killer_win_rate'), 0, 100)}."
    yield Finding(
        question, verdict, f"That is for {wording.situation(result)}.{everywhere if len(results) > 1 else ''}"
    )
    hauls = {
        cubes: counts
        for cubes, counts in enumerate(result.tallies["by_kills"].tolist())
        if sum(counts) >= _FEWEST_GAMES
    }
    points: list[Point] = [Point.of(cubes, win_rate(counts), 100) for cubes, counts in hauls.items()]
    if len(points) < 2:
        return
    least, most = points[0], points[-1]
    title = (
        f"A killer who takes {most.position} cubes wins {most.value:.0f} games in 100; "
        f"one who takes {least.position} wins {least.value:.0f}"
    )
    plot = Curves([Panel("", points)], "Cubes taken in the round as killer", evidence.WIN_AXIS, 100 / players)
    yield Chart("escalpo-killer-round", title, plot, f"For {wording.situation(result)}.")
