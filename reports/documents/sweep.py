"""The report of a sweep: a part for each game, then the method."""

from collections.abc import Callable

from tabletop_balance.reports.document import Chapter, Document, Part
from tabletop_balance.reports.sections import method
from tabletop_balance.simulate.results.manifest import GameRecord
from tabletop_balance.simulate.results.run import Run


def document(run: Run, chapter_for: Callable[[GameRecord], Chapter]) -> Document:
    parts = []
    for name, game in run.manifest.games.items():
        results, experiments = (
            [each for each in group if each.setting.game == name] for group in (run.results, run.experiments)
        )
        parts.append(Part(game.title, [section for section in chapter_for(game)(results, experiments) if section]))
    return Document("Balance report", method.games_played(run), [*parts, method.part(run)], names_in(run))


def names_in(run: Run) -> list[str]:
    games, settings = run.manifest.games.values(), run.manifest.settings
    cards = (row["name"] for setting in settings for rows in setting.tables.values() for row in rows if "name" in row)
    return list(
        dict.fromkeys(
            [*(name for game in games for name in (game.title, *game.characters, *game.ending.teams)), *cards]
        )
    )
