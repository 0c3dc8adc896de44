"""The chapter of a game that has none of its own, and helpers that all chapters share."""

from collections.abc import Callable, Iterable, Sequence

from tabletop_balance.analysis.results.run import CHARACTER, TEAM, SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Panel, Point, Section
from tabletop_balance.reports.sections import difficulty, fairness, measures, play, scores, whatifs
from tabletop_balance.reports.sections import usual_findings as usual
from tabletop_balance.reports.sections.play import Playbook
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, TEAMS

MOST_SERIES = 6


def chapter(results: Sequence[SettingResult], _experiments: Sequence[SettingResult]) -> list[Section | None]:
    opposed = [result for result in results if result.kind in (RIVALS, TEAMS)]
    playbook, sections = Playbook(), []
    if opposed:
        sections = [
            usual.equals(fairness.teams(opposed), TEAM, opposed, playbook),
            usual.equals(fairness.characters(opposed), CHARACTER, opposed, playbook),
            usual.seats(opposed, playbook),
        ]
    if results[0].kind == COOPERATIVE:
        sections = [
            usual.how_hard(results, playbook),
            usual.equals(difficulty.characters(results), CHARACTER, results, playbook),
        ]
    return [
        *sections,
        usual.solo(results, playbook),
        usual.solo_characters(results, playbook),
        usual.what_ifs(whatifs.section(results)),
        usual.tagged(measures.tags(results), results),
        *(build(results) for build in (scores.spread, scores.pace, measures.section)),
    ]


def values(results: Iterable[SettingResult], measure: str) -> list[float]:
    return [result.measures[measure].value for result in results if measure in result.measures]


def grouped(
    results: Iterable[SettingResult], key: Callable[[SettingResult], object]
) -> dict[object, list[SettingResult]]:
    groups: dict[object, list[SettingResult]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


def by_table_size(results: Sequence[SettingResult], measure: str, scale: float = 1) -> list[Panel]:
    """A curve over table sizes for each style, or for the lowest and highest few if there are many."""
    groups = sorted(
        grouped(results, wording.namer(results, ["players"])).items(), key=lambda each: sum(values(each[1], measure))
    )
    shown = wording.ends(groups, MOST_SERIES)
    return [
        Panel(str(name), [Point.of(result.setting.players, result.measures[measure], scale) for result in group])
        for name, group in shown
    ]


def typical(results: Sequence[SettingResult], *styles: str) -> SettingResult:
    """The table to quote: the strongest play, or else by the first of `styles` there; nearest to four and the box."""

    def distance(result: SettingResult) -> tuple[int, int, int]:
        players = " ".join(player["identity"] for player in result.setting.strategies.values())
        style = styles.index(players) if players in styles else len(styles)
        return style, abs(result.setting.players - 4), len(result.game.changed_rules(result.setting.rules))

    return min(reversed(play.quotable(results)), key=distance)
