"""Vudù's sections, in reading order."""

from collections.abc import Sequence

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Curves, Section
from tabletop_balance.reports.sections import common, verdicts, whatifs
from tabletop_balance.reports.sections import usual_findings as usual
from tabletop_balance.reports.sections.findings import with_findings
from tabletop_balance.reports.voodoo import cards, findings, foundations, reroll
from tabletop_balance.reports.voodoo.playbook import PLAYBOOK


def chapter(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> list[Section | None]:
    prices = cards.section(results)
    return [
        with_findings(reroll.section(results, experiments), findings.about_rerolls(results, experiments)),
        usual.seats(results, PLAYBOOK),
        _length(results),
        with_findings(prices, findings.about_prices(results, prices)),
        usual.what_ifs(whatifs.section(results)),
        foundations.section(results, experiments),
    ]


def _length(results: Sequence[SettingResult]) -> Section:
    question = "How long is a game?"
    if not (ending := [result for result in results if result.measures["turns"].value > 0]):
        answer = Answer(
            question, "No game finished before the turn cap.", "Raise max_turns, or check that the curses can score."
        )
        return Section("Length", [answer.reading], [answer])
    turns = wording.span(common.values(ending, "turns"), 0)
    each = wording.span((result.measures["turns"].value / result.setting.players for result in ending), 1)
    result = common.typical(ending, "planner", "chaser")
    shortest, longest = (_quantile(result, share) for share in (0.05, 0.95))
    depends = f"With {wording.situation(result)}, nine finished games in ten take {shortest} to {longest} turns."
    answer = Answer(question, f"{turns} turns in all, or {each} for each player.", depends, headline=False)
    blocks: list[Block] = [f"{answer.reading} {verdicts.unfinished_note(results)}".strip()]
    if len({result.setting.players for result in ending}) > 1:
        plot = Curves(common.by_table_size(ending, "turns"), "Players", "Turns in a finished game")
        blocks.append(Chart("voodoo-length", f"A game takes {turns} turns", plot, is_printed=False))
    return Section("Length", blocks, [answer])


def _quantile(result: SettingResult, share: float) -> int:
    so_far = result.tallies["turns"].cumsum()
    return next(turns for turns, games in enumerate(so_far) if games >= share * so_far[-1])
