"""Finds a game's entry."""

from pathlib import Path

from tabletop_balance._catalog import custom, escalpo, voodoo
from tabletop_balance._catalog.entry import Entry
from tabletop_balance.analysis.results.manifest import GameRecord
from tabletop_balance.reports.sections import common
from tabletop_balance.reports.sections.common import Chapter
from tabletop_balance.reports.sections.play import Playbook
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.game.builder import Game as GameDefinition
from tabletop_balance.simulate.game.builder import load_game


def built_in() -> list[Entry]:
    return [escalpo.ENTRY, voodoo.ENTRY]


def find(game: object, folder: Path) -> Entry:
    """The entry for a built-in game's name, a game file, or a game defined in Python."""
    if isinstance(game, GameDefinition):
        return _own_game(game, None)
    if not isinstance(game, str | Path):
        raise BalanceError(f"a game is a name, a .py file or a tabletop_balance.Game, not {type(game).__name__}.")
    if str(game).lower().endswith(".py"):
        path = folder / Path(game).expanduser()
        return _own_game(load_game(path), str(path.resolve()))
    entries = {entry.game.name: entry for entry in built_in()}
    aliases = {alias: name for name, entry in entries.items() for alias in entry.aliases}
    try:
        return entries[find_name(aliases.get(str(game).lower(), game), entries, "game")]
    except BalanceError as error:
        raise BalanceError(f"{error} For a game of your own, give its file's whole name, ending in .py.") from None


def _own_game(definition: GameDefinition, source: str | None) -> Entry:
    entry = custom.entry_of(definition, source)
    if entry.game.name in (each.game.name for each in built_in()):
        raise BalanceError(f'"{entry.game.name}" is the name of a built-in game. Give yours another.')
    return entry


def chapter_for(game: GameRecord) -> tuple[Chapter, Playbook]:
    """Needs only what is stored, so a run opens without the game's file."""
    known = {entry.game.name: (entry.chapter, entry.playbook) for entry in built_in() if game.code_hash is None}
    return known.get(game.name, (common.chapter, Playbook()))
