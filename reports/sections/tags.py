"""The win rates of seats that the rules tagged."""

import math
from collections.abc import Sequence

from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import Estimate
from tabletop_balance.analysis.results.tags import Tag, tags_of
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Dots, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import standings
from tabletop_balance.reports.wording import hundredths
from tabletop_balance.simulate.ending import TEAMS

CAVEAT = "That shows company, not cause: a seat may get a tag because it is already ahead or behind."
_MOST_POINTS, _MOST_ROWS = 12, 40


def _sure_gap(tag: Tag) -> float:
    """Many tags are searched, so a gap must be twice its interval's reach to count."""
    gap = abs(tag.wins.value - tag.usual) - (tag.wins.high - tag.wins.low)
    return -math.inf if math.isnan(gap) else gap


def widest_gap(results: Sequence[SettingResult]) -> float:
    """That any tag surely has, as a share of the wins."""
    return max([0.0, *(_sure_gap(tag) for result in results for tag in tags_of(result))])


def standing_out(results: Sequence[SettingResult]) -> list[str]:
    """The tags that surely go with winning or losing by more than the margin, the clearest first."""
    found = [tag for result in results for tag in tags_of(result) if _sure_gap(tag) > result.margin]
    return list(dict.fromkeys(tag.name for tag in sorted(found, key=_sure_gap, reverse=True)))


def section(results: Sequence[SettingResult]) -> Section | None:
    found = [(result, tag) for result in results for tag in tags_of(result)]
    if not found:
        return None
    name_of = wording.namer(results)
    clearest = sorted(found, key=lambda each: -_sure_gap(each[1]))
    result, tag = clearest[0]
    if math.isnan(tag.wins.value):
        return Section("Tags", [_table(found, clearest, results, has_wins=False)])
    peers = "any seat on the same teams" if result.kind == TEAMS else "any seat"
    title = "No tag clearly goes with winning or losing"
    if _sure_gap(tag) > 0:
        wins, usual = hundredths(tag.wins.value), hundredths(tag.usual)
        title = f'A seat tagged "{tag.name}" wins {wins} games in 100; {peers} wins {usual}'
    else:
        result = standings.example([each for each, tag in found if not math.isnan(tag.wins.value)])
    where = f"With {name_of(result)}: " if name_of(result) and _sure_gap(tag) > 0 else ""
    answer = Answer(
        "What goes with winning?", f"{where}{title}. {CAVEAT}", "That is the clearest gap." if where else ""
    )
    own = sorted([tag for each, tag in clearest if each is result][:_MOST_POINTS], key=lambda t: t.usual - t.wins.value)
    points = [Point.of(t.name, statistics.difference(t.wins, Estimate(t.usual, 0, t.usual, t.usual)), 100) for t in own]
    plot = Dots([Panel("", points, 0)], f"Wins in 100, above or below {peers}", line=peers)
    chart = Chart(f"{wording.slug(result.game.name)}-tags", title, plot, f"For {wording.situation(result)}.")
    blocks: list[Block] = [f"{answer.reading} Tags count toward no verdict.", chart, _table(found, clearest, results)]
    return Section("Tags", blocks, [answer])


def _table(
    found: Sequence[tuple[SettingResult, Tag]],
    clearest: Sequence[tuple[SettingResult, Tag]],
    results: Sequence[SettingResult],
    *,
    has_wins: bool = True,
) -> TextTable:
    name_of, shown = wording.namer(results), {id(tag) for _, tag in clearest[:_MOST_ROWS]}
    rows = [
        [
            tag.name,
            *([name_of(result)] if len(results) > 1 else []),
            hundredths(tag.games / (result.games - result.unfinished)),
            *([hundredths(tag.wins.value), wording.interval(tag.wins), hundredths(tag.usual)] if has_wins else []),
        ]
        for result, tag in sorted(found, key=lambda each: each[1].name)
        if id(tag) in shown
    ]
    figures = ["Wins in 100", "Interval", "Usual"] if has_wins else []
    header = ["Tag", *(["Setting"] if len(results) > 1 else []), "Games in 100 that have it", *figures]
    some = f"The {len(rows)} clearest of {len(found):,}. " if len(rows) < len(found) else ""
    return TextTable(header, rows, f"{some}All are in tags.csv.")
