"""The entry of a designer's own game."""

from tabletop_balance._catalog.entry import Entry
from tabletop_balance.simulate.games.custom.builder import Game as GameDefinition
from tabletop_balance.strategies.library import own_library


def entry_of(definition: GameDefinition, source: str | None) -> Entry:
    game, strategies = definition._build(source)
    library = own_library(game, strategies)
    styles = [{"strategy": strategy.name} for strategy in library]
    levers = [
        f"{option.name}={'off,on' if isinstance(now, bool) else f'{min(now, max(now - 2, 0))}..{now + 2}'}"
        for option in game.options
        if isinstance(now := option.default, int)
    ]
    return Entry(game, library, {"strategy": "random"}, game.table_sizes, styles, games=500_000, levers=levers)
