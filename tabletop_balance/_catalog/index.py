"""The one table that ties each game to its players, its default study and its report sections."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tabletop_balance._catalog import experiments as _experiments
from tabletop_balance._catalog.experiments import Experiment
from tabletop_balance.reports.document import Chapter
from tabletop_balance.reports.escalpo.chapter import chapter as escalpo_chapter
from tabletop_balance.reports.sections import common
from tabletop_balance.reports.voodoo.chapter import chapter as voodoo_chapter
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.game import GameSpec
from tabletop_balance.simulate.games.custom.builder import Game as GameDefinition
from tabletop_balance.simulate.games.custom.builder import load_game
from tabletop_balance.simulate.games.escalpo.game import ESCALPO, MODES
from tabletop_balance.simulate.games.voodoo.game import VOODOO
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.plugins.policy import Player
from tabletop_balance.simulate.plugins.strategy import Strategy
from tabletop_balance.simulate.results.manifest import GameRecord
from tabletop_balance.strategies import custom, voodoo
from tabletop_balance.strategies.escalpo import players


@dataclass(frozen=True)
class Entry:
    game: GameSpec
    library: Sequence[Strategy]
    # By role: who makes the decisions that a plug-in leaves open, and who fills the other roles in a tournament.
    typical: Mapping[str, str]
    # The default study.
    table_sizes: Sequence[int]
    styles: Sequence[Mapping[str, Any]]
    games: int
    modes: Sequence[str] = ()
    same_play: Callable[[str, Player, Rules], object] = lambda _role, player, _rules: player.spec
    experiments: Callable[[Sequence[int], Rules], Iterator[Experiment]] = _experiments.none
    # What `balance tune` may change unless told otherwise.
    levers: Sequence[str] = ()
    chapter: Chapter = common.chapter


@functools.cache
def built_in() -> list[Entry]:
    killers = ("hunter:lean=3", "forgetful:lean=3", "habit:lean=3", "hunter:lean=3,focus=4")
    card_game = Entry(
        game=ESCALPO,
        library=players.LIBRARY,
        typical={"survivor": "greedy", "killer": "hunter"},
        table_sizes=range(3, 7),
        styles=[
            {"survivor": "random", "killer": "random"},
            *({"survivor": "greedy:lean=3", "killer": killer} for killer in killers),
            {"survivor": "optimal", "killer": "optimal"},
        ],
        games=1_000_000,
        modes=MODES,
        same_play=players.same_play,
        experiments=_experiments.escalpo,
        levers=("bonus.*=0..3", "start.*=0..2"),
        chapter=escalpo_chapter,
    )
    dice_game = Entry(
        game=VOODOO,
        library=voodoo.LIBRARY,
        typical={"strategy": "chaser"},
        table_sizes=range(3, 7),
        styles=[{"strategy": name} for name in ("settler", "chaser", "planner")],
        games=200_000,
        experiments=_experiments.voodoo,
        levers=("equal_turns=off,on", "start.*=0..2"),
        chapter=voodoo_chapter,
    )
    return [card_game, dice_game]


def find(game: Any, folder: Path) -> Entry:
    """The entry for a built-in game's name, a game file, or a game defined in Python."""
    if isinstance(game, GameDefinition):
        return _own_game(game, None)
    if not isinstance(game, str | Path):
        raise BalanceError(f"a game is a name, a .py file or a tabletop_balance.Game, not {type(game).__name__}.")
    if str(game).lower().endswith(".py"):
        path = folder / Path(game).expanduser()
        return _own_game(load_game(path), str(path.resolve()))
    entries = {entry.game.name: entry for entry in built_in()}
    aliases = {"vudu": VOODOO.name, "vudù": VOODOO.name}
    return entries[find_name(aliases.get(str(game).lower(), game), entries, "game")]


def _own_game(definition: GameDefinition, source: str | None) -> Entry:
    game, strategies = definition._build(source)
    if game.name in (entry.game.name for entry in built_in()):
        raise BalanceError(f'"{game.name}" is the name of a built-in game. Give yours another.')
    library = custom.library(game, strategies)
    styles = [{"strategy": strategy.name} for strategy in library]
    levers = [
        f"{option.name}={'off,on' if isinstance(now, bool) else f'{min(now, max(now - 2, 0))}..{now + 2}'}"
        for option in game.options
        if isinstance(now := option.default, int)
    ]
    return Entry(game, library, {"strategy": "random"}, game.table_sizes, styles, games=500_000, levers=levers)


def chapter_for(game: GameRecord) -> Chapter:
    """Needs only what is stored, so a run opens without the game's file."""
    known = {entry.game.name: entry.chapter for entry in built_in() if game.code_hash is None}
    return known.get(game.name, common.chapter)
