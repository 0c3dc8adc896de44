"""The report of a tournament."""

import itertools
import math
from collections.abc import Sequence

from tabletop_balance.analysis.results.run import Run
from tabletop_balance.analysis.results.tournament import Contest, Race, contests
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Chart, Document, Heat, Part, Point, Section, TextTable
from tabletop_balance.reports.documents.sweep import names_in
from tabletop_balance.reports.paths import short_names
from tabletop_balance.reports.sections import claims, method, races
from tabletop_balance.reports.wording import hundredths
from tabletop_balance.simulate.errors import listing

# Skill matters a lot from this many times the fair share.
_A_LOT = 1.25


def document(run: Run) -> Document:
    found = contests(run)
    opposed = [each for each in found if isinstance(each, Contest)]
    skill = _skill(opposed) if opposed else races.skill([each for each in found if isinstance(each, Race)])
    sections = [
        Section("Skill", [skill.reading], [skill]),
        *(
            _section(each, n) if isinstance(each, Contest) else races.section(each, n, title_of(each))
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
        holding = claims.joined(holding if opposed else "", races.METHOD)
    parts = [Part(run.results[0].game.title, sections), method.part(run, holding)]
    return Document(
        "Tournament report", method.games_played(run), parts, names_in(run), files=short_names(run.manifest)
    )


def title_of(contest: Contest | Race) -> str:
    role = "Strategies" if contest.role == "strategy" else f"{contest.role.capitalize()} strategies"
    return f"{role}: {wording.describe(contest.results[0], ['mode', 'players'])}"


def _table_of(contest: Contest) -> str:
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


def _skill(found: Sequence[Contest]) -> Answer:
    question = "How much does skill matter here?"
    contest = max(found, key=lambda each: _edge(each, *_telling_pair(each)))
    mine, theirs = _telling_pair(contest)
    share = contest.win_rate(mine, theirs)
    unfinished = claims.unfinished_note([result for each in found for result in each.results])
    if math.isnan(share.value):
        return Answer(question, f"Unknown. {unfinished}")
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
    return Answer(question, claims.joined(verdict, unfinished), f"{where} for {_table_of(contest)}.")


def matrix(contest: Contest | Race) -> TextTable:
    """In the order of the ranking."""
    if isinstance(contest, Race):
        return races.table(contest)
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
    answer = Answer(question, verdict, f"That is for {_table_of(contest)}.")
    cells = [[Point.of(theirs, contest.win_rate(mine, theirs), 100) for theirs in specs] for mine in specs]
    values, reaches = (
        [[cell.value for cell in row] for row in cells],
        [[(c.high - c.low) / 2 for c in row] for row in cells],
    )
    fair = None if contest.in_teams else 100 * contest.fair()
    plot = Heat(specs, specs, values, reaches, "At a table of", "One player with", "Wins in 100", fair)
    short = f"{best} ranks first, but is not {'shown to be ' if contest.is_open else ''}dominant"
    title = f"{contest.dominant} is dominant" if contest.dominant else short
    caption = (
        "Each column's fair share is on the diagonal."
        if contest.in_teams
        else "The mark on the scale is the fair share."
    )
    chart = Chart(f"tournament-{number}-{contest.role}", title, plot, caption)
    return Section(title_of(contest), [answer.reading, chart, matrix(contest)], [answer])
