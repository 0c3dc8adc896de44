"""What a game offers: its settings and its strategies."""

from pathlib import Path

from tabletop_balance._catalog import index
from tabletop_balance._catalog.entry import Entry
from tabletop_balance.reports.documents import listings
from tabletop_balance.simulate.compile.loader import load_file
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import as_path
from tabletop_balance.simulate.game.builder import Game
from tabletop_balance.simulate.strategy import Strategy
from tabletop_balance.strategies.roster import Roster


def entries(game: str | None) -> list[Entry]:
    """The game's, or those of every built-in game."""
    return [index.find(game, Path())] if game else index.built_in()


def rules_printout(game: str | None) -> str:
    return "\n".join(line for entry in entries(game) for line in listings.rules(entry.game))


def strategies_printout(game: str | None) -> str:
    """`game` may also be a file of strategies."""
    contents = vars(load_file(as_path(game, "the file"))) if game and game.lower().endswith(".py") else {}
    if contents and not any(isinstance(value, Game) for value in contents.values()):
        found = [(f"{game}:{name}", value) for name, value in contents.items() if isinstance(value, Strategy)]
    else:
        rosters = [(entry, Roster(entry.game, entry.library, entry.typical, Path())) for entry in entries(game)]
        found = [each for entry, roster in rosters for role in entry.game.roles for each in roster.known(role).items()]
    if not found:
        first = index.built_in()[0].game
        example = f"@{first.name}.{first.roles[-1]}"
        raise BalanceError(f"{game} has no strategy. Put a decorator such as {example} above a function.")
    return "\n".join(listings.strategies(found))
