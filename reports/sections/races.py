"""A tournament where players have no rivals: which strategy wins, or scores, most?"""

from collections.abc import Sequence

from tabletop_balance.analysis.results.tournament import Race
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Chart, Dots, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import claims
from tabletop_balance.reports.sections.gauge import Gauge, is_known
from tabletop_balance.simulate.errors import listing

METHOD = (
    "Where players have no rivals, each strategy plays a whole table. It is dominant if its interval lies above every "
    "other's. Those intervals hold together, 95 times in 100."
)
# Skill matters a lot from a gap of so many wins in 1, or standard deviations of the score.
_MANY_WINS, _MANY_POINTS = 0.1, 0.2


def _ends(race: Race) -> list[str]:
    known = [spec for spec in race.ranking if is_known(race.tables[spec])]
    return [known[0], known[-1]] if len(known) > 1 else []


def _lead(race: Race) -> tuple[float, float]:
    """The least and the most that the best gains on the weakest, where 1 is a lot."""
    best, worst = _ends(race)
    unit = (_MANY_POINTS * race.tables[worst].scores[-1].deviation or 1e-9) if race.for_score else _MANY_WINS
    (low, high), (under, over) = race.bounds(best), race.bounds(worst)
    return (low - over) / unit, (high - under) / unit


def skill(races: Sequence[Race]) -> Answer:
    question = "How much does skill matter here?"
    unfinished = claims.unfinished_note([result for race in races for result in race.results])
    if not (known := [race for race in races if _ends(race)]):
        return Answer(question, claims.joined("Unknown: too few games ended with a result.", unfinished))
    race = max(known, key=_lead)
    (best, worst), (least, most), gauge = _ends(race), _lead(race), Gauge.of(race.results)
    size = "A lot" if least > 1 else "Not measurably" if least <= 0 else "At least a little" if most > 1 else "A little"
    verdict = (
        f"{size}. The best strategy, {best}, brings {gauge.name} to {gauge.figure(race.ranking[best])}, and the "
        f"weakest, {worst}, to {gauge.figure(race.ranking[worst])}."
    )
    where = f"{'The gap is widest' if len(races) > 1 else 'That is'} for {wording.size_and_mode(race.results[0])}."
    return Answer(question, claims.joined(verdict, unfinished), where)


def table(race: Race) -> TextTable:
    gauge = Gauge.of(race.results)
    rows = [
        [f"{rank}. {spec}", gauge.figure(figure), gauge.interval(figure)]
        + ([] if race.for_score else [race.tables[spec].rates[0].verdict])
        for rank, (spec, figure) in enumerate(race.ranking.items(), 1)
    ]
    header = ["Strategy", wording.sentence(gauge.name), "Interval", *([] if race.for_score else ["Difficulty"])]
    return TextTable(header, rows, "Each plays alone." if race.for_score else "Everyone at the table plays that way.")


def section(race: Race, number: int, title: str) -> Section:
    best, gauge, verb = next(iter(race.ranking)), Gauge.of(race.results), "scores" if race.for_score else "wins"
    question, where = f"Which strategy {verb} most?", f"That is for {wording.size_and_mode(race.results[0])}."
    if not is_known(race.tables[best]):
        answer = Answer(question, "Unknown: too few games ended with a result.", where)
        return Section(title, [answer.reading], [answer])
    figure, level = race.ranking[best], race.level_with(best)
    finding = f"{best} ranks first, but is not clearly ahead of {listing(level)}" if level else f"{best} {verb} most"
    answer = Answer(
        question, f"{finding}: it brings {gauge.name} to {gauge.figure(figure)} ({gauge.interval(figure)}).", where
    )
    points, axis = (
        [Point.of(spec, each, gauge.scale) for spec, each in race.ranking.items()],
        wording.sentence(gauge.name),
    )
    plot = Dots([Panel("", points)], axis)
    if not race.for_score:
        rate = race.results[0].rates[0]
        plot = Dots([Panel("", points, 100 * rate.fair)], axis, 100 * rate.margin, "", band="target")
    return Section(
        title, [answer.reading, Chart(f"tournament-{number}-{race.role}", finding, plot), table(race)], [answer]
    )
