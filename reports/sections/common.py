"""The chapter of a game that has none of its own, and helpers for those that have."""

from collections.abc import Callable, Iterable, Sequence

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports.document import Section
from tabletop_balance.reports.sections import fairness, measures, play, scores, whatifs
from tabletop_balance.reports.sections.play import Playbook, Results
from tabletop_balance.simulate.ending import SCORE

# A game's sections, from its results and its side studies. One with nothing to say is None.
Chapter = Callable[[Results, Results, Playbook], Sequence[Section | None]]


def chapter(results: Results, _experiments: Results, playbook: Playbook) -> list[Section | None]:
    alone = [result for result in results if result.kind == SCORE]
    return [
        *fairness.sections([result for result in results if result.kind != SCORE], playbook),
        scores.solo(alone, playbook),
        *fairness.sections(alone, playbook),
        whatifs.section(results),
        measures.tags(results),
        scores.spread(results),
        scores.pace(results, playbook),
        measures.section(results),
    ]


def values(results: Iterable[SettingResult], measure: str) -> list[float]:
    return [result.measures[measure].value for result in results if measure in result.measures]


def typical(results: Results, *styles: str) -> SettingResult:
    """The table to quote: the strongest play, or else by the first of `styles` there; nearest to four and the box."""

    def distance(result: SettingResult) -> tuple[int, int, int]:
        players = " ".join(player["identity"] for player in result.setting.strategies.values())
        style = styles.index(players) if players in styles else len(styles)
        return style, abs(result.setting.players - 4), len(result.game.changed_rules(result.setting.rules))

    return min(reversed(play.quotable(results)), key=distance)
