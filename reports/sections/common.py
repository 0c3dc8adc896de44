"""The chapter of a game that has none of its own, and helpers that all chapters share."""

from collections.abc import Callable, Iterable, Sequence

from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import fairness, whatifs
from tabletop_balance.simulate.results.run import SettingResult

MOST_SERIES = 6


def chapter(tables: Sequence[SettingResult], _experiments: Sequence[SettingResult]) -> list[Section | None]:
    return [fairness.characters(tables), fairness.seats(tables), whatifs.section(tables), _measures(tables)]


def _measures(tables: Sequence[SettingResult]) -> Section:
    rows = []
    for name, measure in tables[0].game.measures.items():
        scale, unit = (100, " in 100") if measure["is_rate"] else (1, "")
        found = values(tables, name)
        digits = wording.digits_for((scale * value for value in found), 2)
        figures = wording.span(found, digits, scale) + unit
        detail = [wording.interval(tables[0].measures[name], scale, digits)] if len(tables) == 1 else []
        if set(found) == {0}:  # Something rare may have been missed, and the games cannot say how large it is.
            figures, detail = "0 in these games", [wording.NO_FIGURE] * len(detail)
        rows.append([name, measure["meaning"], figures, *detail])
    header = ["Measure", "Meaning", *(["Average", "Interval"] if len(tables) == 1 else ["Range over the settings"])]
    return Section("The game's measures", [TextTable(header, rows, "Each setting's figures are in measures.csv.")])


def values(tables: Iterable[SettingResult], measure: str) -> list[float]:
    return [table.measures[measure].value for table in tables if measure in table.measures]


def grouped(
    tables: Iterable[SettingResult], key: Callable[[SettingResult], object]
) -> dict[object, list[SettingResult]]:
    groups: dict[object, list[SettingResult]] = {}
    for table in tables:
        groups.setdefault(key(table), []).append(table)
    return groups


def by_table_size(tables: Sequence[SettingResult], measure: str, scale: float = 1) -> list[Panel]:
    """A curve over table sizes for each style, or for the lowest and highest few if there are many."""
    groups = sorted(
        grouped(tables, wording.namer(tables, ["players"])).items(), key=lambda each: sum(values(each[1], measure))
    )
    shown = wording.ends(groups, MOST_SERIES)
    return [
        Panel(str(name), [Point.of(table.setting.players, table.measures[measure], scale) for table in group])
        for name, group in shown
    ]


def typical(tables: Sequence[SettingResult], *styles: str) -> SettingResult:
    """The table to quote: played by the first of `styles` that the run has, nearest to four players and the box."""

    def distance(table: SettingResult) -> tuple[int, int, int]:
        players = " ".join(player["identity"] for player in table.setting.strategies.values())
        style = styles.index(players) if players in styles else len(styles)
        return style, abs(table.setting.players - 4), len(table.game.changed_rules(table.setting.rules))

    return min(reversed(tables), key=distance)
