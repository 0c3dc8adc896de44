"""The three readings of "is the killer seat overpowered?": the role, the order, and how much that round decides."""

from collections.abc import Sequence

from tabletop_balance.analysis.results.run import SEAT, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, difference, win_rate
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Curves, Dots, Panel, Point, Section
from tabletop_balance.reports.sections import common, fairness, play, standings, verdicts
from tabletop_balance.reports.wording import hundredths, span

_USUAL = ("greedy hunter", "random random")
_FEWEST_GAMES = 30


def section(results: Sequence[SettingResult]) -> Section:
    parts = [_role(results), _weight(results), _order(results)]
    blocks = [block for answer, evidence in parts for block in (answer.reading, *evidence)]
    return Section("The killer seat", blocks, [parts[place][0] for place in (0, 2, 1)])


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


def _role(results: Sequence[SettingResult]) -> tuple[Answer, list[Block]]:
    each = span(result.measures["killer_cubes"].value / (result.setting.players - 1) for result in results)
    answer = Answer(
        "Does the killer's role earn more?",
        play.beside_others(results, _earnings),
        f"That is {each} cubes from each survivor. Everyone is the killer once, so the role alone favours nobody.",
    )
    size = common.typical(results).setting.players
    own = sorted((t for t in results if t.setting.players == size), key=lambda t: t.measures["killer_cubes"].value)
    row_of, shown = wording.namer(own), wording.ends(own, fairness.MOST_ROWS)
    points = [
        Point.of(row_of(result) or result.setting.style, result.measures[f"{role}_cubes"], kind=role)
        for result in shown
        for role in ("killer", "survivor")
    ]
    killer, survivor = (span(common.values(own, name)) for name in ("killer_cubes", "survivor_cubes"))
    title = f"With {size} players the killer takes {killer} cubes a round, and a survivor {survivor}"
    return answer, [Chart("escalpo-role", title, Dots([Panel("", points)], "Cubes a round"), is_printed=False)]


def _order(results: Sequence[SettingResult]) -> tuple[Answer, list[Block]]:
    rates = fairness.rates_by(results, SEAT)
    answer = Answer(
        "Is it better to be killer first or last?",
        fairness.seat_verdict(results, _first_or_last),
        verdicts.dependence(rates, SEAT),
    )
    notes = ["Seat 1 is the first killer, seat 2 the second, and so on."]
    if any(standings.is_symmetric(result, SEAT) for result in results):
        notes.append("While nobody looks at the score, the order of the rounds cannot matter.")
        notes += [verdicts.symmetry_note(results, SEAT)] if fairness.extremes(rates) else []
    return answer, [" ".join(notes), *fairness.evidence(rates, "seats", "Every seat")]


def _first_or_last(rates: Sequence[Rate]) -> str:
    results, unfair = standings.results_of(rates), standings.results_of([r for r in rates if fairness.is_unfair(r)])
    if not unfair:
        return "Neither." if all(rate.verdict == FAIR for rate in rates) else ""
    gaps = [difference(result.rate(SEAT, result.setting.players), result.rate(SEAT, 1)) for result in unfair]
    if any(gap.low > 0 for gap in gaps) and any(gap.high < 0 for gap in gaps):
        return "It depends."
    better = "Last" if all(gap.low > 0 for gap in gaps) else "First" if all(gap.high < 0 for gap in gaps) else ""
    ends = [{result.rate(SEAT, seat) for seat in (1, result.setting.players)} for result in unfair]
    if not any(map(fairness.is_unfair, set().union(*ends))):
        return ""
    if not better or len(unfair) == len(results):
        return better and f"{better}."
    theirs, everyone = (
        {result.setting.strategies["killer"]["label"] for result in group} for group in (unfair, results)
    )
    where = f"against {theirs.pop()}" if len(theirs) == 1 < len(everyone) else "in some settings"
    return f"{better}, {'at least' if standings.in_doubt(rates) else 'but only'} {where}."


def _weight(results: Sequence[SettingResult]) -> tuple[Answer, list[Block]]:
    result = common.typical(results, *_USUAL)
    top, players = result.measures["top_killer_win_rate"], result.setting.players
    question = "Does the round as killer decide the game?"
    if not top.value >= 0:
        return Answer(question, "Unknown: no game had a single best killer."), []
    verdict = (
        f"Whoever takes the most as the killer wins {hundredths(top.value, 0)} games in 100{wording.doubt(top)}; "
        f"chance would give {hundredths(1 / players, 0)} with {players} players."
    )
    everywhere = f" Over all settings it is {span(common.values(results, 'top_killer_win_rate'), 0, 100)}."
    answer = Answer(
        question, verdict, f"That is for {wording.situation(result)}.{everywhere if len(results) > 1 else ''}"
    )
    hauls = {
        cubes: counts
        for cubes, counts in enumerate(result.tallies["by_kills"].tolist())
        if sum(counts) >= _FEWEST_GAMES
    }
    points: list[Point] = [Point.of(cubes, win_rate(counts), 100) for cubes, counts in hauls.items()]
    if len(points) < 2:
        return answer, []
    least, most = points[0], points[-1]
    title = (
        f"A killer who takes {most.position} cubes wins {most.value:.0f} games in 100; "
        f"one who takes {least.position} wins {least.value:.0f}"
    )
    plot = Curves([Panel("", points)], "Cubes taken in the round as killer", fairness.WIN_AXIS, 100 / players)
    return answer, [Chart("escalpo-killer-round", title, plot, f"For {wording.situation(result)}.")]
