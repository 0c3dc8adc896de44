"""The report of a tournament."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.run import Rate, Run
from tabletop_balance.analysis.results.tournament import Contest, Race, contests
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import (
    Chart,
    Document,
    Finding,
    Part,
    Section,
    TextTable,
)
from tabletop_balance.reports.documents.sweep import names_in
from tabletop_balance.reports.paths import short_names
from tabletop_balance.reports.sections import evidence, method, verdicts
from tabletop_balance.reports.sections.evidence import Mark
from tabletop_balance.reports.wording import hundredths, in_units, interval_in_units, joined
from tabletop_balance.simulate.errors import listing

_SKILL = "How much does skill matter here?"
_TOO_FEW = "Unknown: too few games ended with a result."
# Skill matters a lot from this many times the fair share.
_A_LOT = 1.25
_RACE_METHOD = (
    "Where players have no rivals, each strategy plays a whole table. It is dominant if its interval lies above every "
    "other's. Those intervals hold together, 95 times in 100."
)
# Skill matters a lot from a gap of so many wins in 1, or standard deviations of the score.
_MANY_WINS, _MANY_POINTS = 0.1, 0.2


def document(run: Run) -> Document:
    found = contests(run)
    opposed = [each for each in found if isinstance(each, Contest)]
    skill = _skill(opposed) if opposed else _race_skill([each for each in found if isinstance(each, Race)])
    sections = [
        Section("Skill", [skill]),
        *(
            _section(each, n) if isinstance(each, Contest) else _race_section(each, n)
            for n, each in enumerate(found, 1)
        ),
    ]
    holding = (
        "One player with one strategy faces a table of another, and takes every seat in turn, with characters dealt as "
        "the rules say. A strategy is dominant if it beats the fair share at a table of every other, and none does so "
        "at a table of it. The intervals of all these win rates hold together, 95 times in 100."
    )
    if any(each.in_teams for each in opposed):
        holding += " The fair share is what a player wins at a table where all play alike, which is measured too."
    if len(opposed) < len(found):
        holding = joined(holding if opposed else "", _RACE_METHOD)
    parts = [Part(run.results[0].game.title, sections), method.part(run, holding)]
    return Document(
        "Tournament report", method.games_played(run), parts, names_in(run), files=short_names(run.manifest)
    )


def title_of(contest: Contest | Race) -> str:
    role = "Strategies" if contest.role == "strategy" else f"{contest.role.capitalize()} strategies"
    return f"{role}: {wording.describe(contest.results[0], ['mode', 'players'])}"


def _table_of(contest: Contest | Race) -> str:
    return wording.size_and_mode(contest.results[0])


def _ends(contest: Contest) -> tuple[str, str]:
    best, *_, worst = contest.ranking
    return best, worst


def _size(contest: Contest, mine: str, theirs: str) -> int:
    edge = _edge(contest, mine, theirs)
    return (edge > 1) + (edge > _A_LOT)


def _edge(contest: Contest, mine: str, theirs: str) -> float:
    """How many times the fair share it wins, at the least."""
    fair = contest.fair(theirs)
    return contest.bounds(mine, theirs)[0] / max(fair, 1e-9) if fair >= 0 else 0.0


def _telling_pair(contest: Contest) -> tuple[str, str]:
    """The best against the weakest, unless another pair shows more, as in rock, paper, scissors."""
    widest = max(itertools.permutations(contest.ranking, 2), key=lambda pair: _edge(contest, *pair))
    mine, theirs = widest if _size(contest, *widest) > _size(contest, *_ends(contest)) else _ends(contest)
    return mine, theirs


def _skill(found: Sequence[Contest]) -> Finding:
    contest = max(found, key=lambda each: _edge(each, *_telling_pair(each)))
    mine, theirs = _telling_pair(contest)
    share = contest.win_rate(mine, theirs)
    unfinished = verdicts.unfinished_note([result for each in found for result in each.results])
    if math.isnan(share.value):
        return Finding(_SKILL, f"Unknown. {unfinished}")
    size = ("Not measurably", "A little", "A lot")[_size(contest, mine, theirs)]
    if size == "A little" and contest.bounds(mine, theirs)[1] > _A_LOT * contest.fair(theirs):
        size = "At least a little"
    best, worst = f"The best strategy, {mine},", f"the weakest, {theirs}"
    if (mine, theirs) != _ends(contest):
        best, worst = f"One player with {mine}", theirs
    verdict = (
        f"{size}. {best} wins {hundredths(share.value)} games in 100{wording.doubt(share)} "
        f"at a table of {worst}; fair is {hundredths(contest.fair(theirs))}."
    )
    where = "The gap is widest" if len(set(map(_table_of, found))) > 1 else "That is"
    return Finding(_SKILL, joined(verdict, unfinished), f"{where} for {_table_of(contest)}.")


def matrix(contest: Contest | Race) -> TextTable:
    """In the order of the ranking."""
    if isinstance(contest, Race):
        return _race_table(contest)
    rows = [
        [
            f"{rank}. {mine}",
            *(hundredths(contest.win_rate(mine, theirs).value) for theirs in contest.ranking),
            f"{hundredths(overall.value)} ({wording.interval(overall)})",
            *([hundredths(contest.fair(*contest.others(mine)))] if contest.in_teams else []),
        ]
        for rank, (mine, overall) in enumerate(contest.ranking.items(), 1)
    ]
    shares = [contest.win_rate(mine, theirs) for mine in contest.labels for theirs in contest.labels]
    reach = hundredths(max(each.high - each.low for each in shares) / 2)
    fair = "what a strategy wins at its own table" if contest.in_teams else hundredths(contest.fair())
    caption = f"Wins in 100, each within ±{reach}, at a table of the strategy numbered above. Fair is {fair}."
    return TextTable(
        [
            "One player with",
            *(f"v {rank + 1}" for rank in range(len(rows))),
            "Against all others",
            *(["Fair"] if contest.in_teams else []),
        ],
        rows,
        caption,
    )


def _section(contest: Contest, number: int) -> Section:
    best, specs = _ends(contest)[0], list(contest.ranking)
    players = contest.results[0].setting.strategies
    others = [player["label"] for slot, player in players.items() if not slot.startswith(contest.role)]
    against = f"With {listing(others)}, " if others else ""
    if contest.dominant:
        verdict = f"Yes. {against}{contest.dominant} beats a table of every other, and none beats a table of it."
    else:
        first = contest.ranking[best]
        fair_of = {spec: contest.fair(*contest.others(spec)) for spec in specs}
        level = [s for s in specs[1:] if contest.ranking[s].high - fair_of[s] >= first.low - fair_of[best]]
        verdict = (
            f"{'None is shown to be' if contest.is_open else 'No'}. {against}{best} ranks first, with "
            f"{hundredths(first.value)} wins in 100 against the others"
            f"{f', but not clearly ahead of {listing(level)}' if level else ''}."
        )
        if math.isnan(first.value):
            verdict = "Unknown: no game between different strategies finished."
    question = f"Is any {'' if contest.role == 'strategy' else contest.role + ' '}strategy dominant?"
    answer = Finding(question, verdict, f"That is for {_table_of(contest)}.")
    grid = [[contest.win_rate(mine, theirs) for theirs in specs] for mine in specs]
    plot = evidence.heat(specs, specs, grid, 100, "At a table of", "One player with", "Wins in 100")
    plot = replace(plot, fair=None if contest.in_teams else 100 * contest.fair())
    short = f"{best} ranks first, but is not {'shown to be ' if contest.is_open else ''}dominant"
    title = f"{contest.dominant} is dominant" if contest.dominant else short
    caption = (
        "Each column's fair share is on the diagonal."
        if contest.in_teams
        else "The mark on the scale is the fair share."
    )
    chart = Chart(f"tournament-{number}-{contest.role}", title, plot, caption)
    return Section(title_of(contest), [answer, chart, matrix(contest)])


def _entrants(race: Race) -> dict[str, Rate]:
    """What each strategy's table achieved, the best first, of those that ended with a result."""
    return {spec: rate for spec in race.ranking if (rate := race.tables[spec].estimates[0]).games}


def _lead(race: Race) -> tuple[float, float]:
    """The least and the most that the best gains on the weakest, where 1 is a lot."""
    best, *_, worst = _entrants(race)
    unit = (_MANY_POINTS * race.tables[worst].scores[-1].deviation or 1e-9) if race.for_score else _MANY_WINS
    (low, high), (under, over) = race.bounds(best), race.bounds(worst)
    return (low - over) / unit, (high - under) / unit


def _race_skill(races: Sequence[Race]) -> Finding:
    unfinished = verdicts.unfinished_note([result for race in races for result in race.results])
    if not (known := [race for race in races if len(_entrants(race)) > 1]):
        return Finding(_SKILL, joined(_TOO_FEW, unfinished))
    race = max(known, key=_lead)
    ((best, top), *_, (worst, bottom)), (least, most) = _entrants(race).items(), _lead(race)
    size = "A lot" if least > 1 else "Not measurably" if least <= 0 else "At least a little" if most > 1 else "A little"
    verdict = (
        f"{size}. The best strategy, {best}, brings {wording.quantity(top)} to {in_units(top, top.value)}, and the "
        f"weakest, {worst}, to {in_units(bottom, bottom.value)}."
    )
    where = f"{'The gap is widest' if len(races) > 1 else 'That is'} for {_table_of(race)}."
    return Finding(_SKILL, joined(verdict, unfinished), where)


def _race_table(race: Race) -> TextTable:
    rates = {spec: race.tables[spec].estimates[0] for spec in race.ranking}
    rows = [
        [f"{rank}. {spec}", in_units(rate, rate.value), interval_in_units(rate), *filter(None, [rate.verdict])]
        for rank, (spec, rate) in enumerate(rates.items(), 1)
    ]
    if race.for_score:
        return TextTable(["Strategy", "The average score", "Interval"], rows, "Each plays alone.")
    header = ["Strategy", "The table's wins in 100", "Interval", "Difficulty"]
    return TextTable(header, rows, "Everyone at the table plays that way.")


def _race_section(race: Race, number: int) -> Section:
    best, entrants, verb = next(iter(race.ranking)), _entrants(race), "scores" if race.for_score else "wins"
    question, where = f"Which strategy {verb} most?", f"That is for {_table_of(race)}."
    if best not in entrants:
        return Section(title_of(race), [Finding(question, _TOO_FEW, where)])
    top, level = entrants[best], race.level_with(best)
    title = f"{best} ranks first, but is not clearly ahead of {listing(level)}" if level else f"{best} {verb} most"
    answer = f"{title}: it brings {wording.quantity(top)} to {in_units(top, top.value)} ({interval_in_units(top)})."
    plot = evidence.dots([Mark(rate, spec) for spec, rate in entrants.items()])
    chart = Chart(f"tournament-{number}-{race.role}", title, plot)
    return Section(title_of(race), [Finding(question, answer, where), chart, _race_table(race)])
