"""Vudù's sections, in reading order."""

from collections.abc import Sequence

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import LENGTH, Block, Chart, Curves, Finding, Panel, Point, Section
from tabletop_balance.reports.sections import common, evidence, fairness, verdicts, whatifs
from tabletop_balance.reports.sections.play import Playbook, Results
from tabletop_balance.reports.voodoo import cards, foundations, reroll

# The styles of play, the best first, in a publisher's words.
PLAYBOOK = Playbook(
    ["planner", "chaser", "settler"],
    {
        "planner": ("players who plan each turn by its exact odds", "plans each turn"),
        "chaser": ("players who reroll for their nearest curse", "chases a curse"),
        "settler": ("players who never reroll", "never rerolls"),
    },
)


def chapter(results: Results, experiments: Results, playbook: Playbook) -> list[Section | None]:
    return [
        reroll.section(results, experiments, playbook),
        *fairness.sections(results, playbook),
        _length(results),
        cards.section(results),
        whatifs.section(results),
        foundations.section(results, experiments),
    ]


def _length(results: Sequence[SettingResult]) -> Section:
    question = "How long is a game?"
    if not (ending := [result for result in results if result.measures["turns"].value > 0]):
        how = "Raise max_turns, or check that the curses can score."
        return Section("Length", [Finding(question, "No game finished before the turn cap.", how)])
    turns = wording.span(common.values(ending, "turns"), 0)
    each = wording.span((result.measures["turns"].value / result.setting.players for result in ending), 1)
    result = common.typical(ending, "planner", "chaser")
    shortest, longest = (_quantile(result, share) for share in (0.05, 0.95))
    depends = f"With {wording.situation(result)}, nine finished games in ten take {shortest} to {longest} turns."
    answer = f"{turns} turns in all, or {each} for each player."
    fact = LENGTH, f"usually {shortest} to {longest} turns in all, with {result.setting.players} players"
    blocks: list[Block] = [Finding(question, answer, depends, verdicts.unfinished_note(results), fact=fact)]
    if len({result.setting.players for result in ending}) > 1:
        plot = Curves(_by_table_size(ending), "Players", "Turns in a finished game")
        blocks.append(Chart("voodoo-length", f"A game takes {turns} turns", plot, is_printed=False))
    return Section("Length", blocks)


def _by_table_size(results: Results) -> list[Panel]:
    """A curve for each style, or for the shortest and longest few if there are many."""
    styles = wording.grouped(results, wording.namer(results, ["players"]))
    ranked = sorted(styles, key=lambda name: sum(common.values(styles[name], "turns")))
    return [
        Panel(name, [Point.of(result.setting.players, result.measures["turns"]) for result in styles[name]])
        for name in wording.ends(ranked, evidence.MOST_CURVES)
    ]


def _quantile(result: SettingResult, share: float) -> int:
    so_far = result.tallies["turns"].cumsum()
    return next(turns for turns, games in enumerate(so_far) if games >= share * so_far[-1])
