"""The entry of a designer's own game."""

from tabletop_balance._catalog.entry import Entry
from tabletop_balance.simulate.errors import fold
from tabletop_balance.simulate.game.builder import Game as GameDefinition
from tabletop_balance.simulate.game.builder import design_of
from tabletop_balance.simulate.game.game import CustomGame
from tabletop_balance.simulate.options import Option
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.strategies.library import own_library

_NEARBY, _MOST_STEPS = 2, 40
_GAMES, _GAMES_WITH_PILES = 500_000, 200_000


def entry_of(definition: GameDefinition, source: str | None) -> Entry:
    design, strategies = design_of(definition, source)
    game = CustomGame(design)
    library = own_library(game, strategies)
    styles = [{"strategy": strategy.name} for strategy in library]
    has_choices = any(len(decision.options) != 1 for decision in game.decisions)
    if has_choices and LEARNED not in (fold(strategy.name) for strategy in library):
        styles.append({"strategy": LEARNED})
    levers = [f"{each.name}={_values_to_try(each)}" for each in game.options if isinstance(each.default, int)]
    games = _GAMES_WITH_PILES if design.box.piles else _GAMES
    return Entry(game, library, {"strategy": "random"}, game.table_sizes, styles, games=games, levers=levers)


def _values_to_try(option: Option) -> str:
    """Those near the default, or all of an allowed range: in even steps, if it is long."""
    now = option.default
    if isinstance(now, bool):
        return "off,on"
    if not option.limits:
        return f"{min(now, max(now - _NEARBY, 0))}..{now + _NEARBY}"
    low, high = map(int, option.limits)
    steps = (low + (high - low) * step // _MOST_STEPS for step in range(_MOST_STEPS + 1))
    return ",".join(map(str, sorted({*steps, *range(max(low, now - _NEARBY), min(high, now + _NEARBY) + 1)})))
