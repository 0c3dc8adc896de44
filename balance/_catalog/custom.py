"""The entry of a designer's own game."""

from tabletop_balance._catalog.entry import Entry
from tabletop_balance.simulate.errors import fold
from tabletop_balance.simulate.game.builder import Game as GameDefinition
from tabletop_balance.simulate.game.builder import design_of
from tabletop_balance.simulate.game.game import CustomGame
from tabletop_balance.simulate.game.limits import LARGEST_SETTING
from tabletop_balance.simulate.options import Option, shown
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
    levers = [f"{each.name}={_values_to_try(each)}" for each in game.options if _is_lever(each)]
    games = _GAMES_WITH_PILES if design.box.piles else _GAMES
    return Entry(game, library, {"strategy": "random"}, game.table_sizes, styles, games=games, levers=levers)


def _is_lever(option: Option) -> bool:
    """Whether it can be printed as whole numbers, or is a choice between rules that the designer has written."""
    if isinstance(option.default, str):
        return option.keys is not None and bool(option.domain.choices)
    numbers = option.default if isinstance(option.default, list) and option.keys is not None else [option.default]
    return bool(numbers) and all(isinstance(each, int) for each in numbers)


def _values_to_try(option: Option) -> str:
    """Those near the default, or all of an allowed range: in even steps, if it is long."""
    now = option.default
    if isinstance(now, bool):
        return "off,on"
    if isinstance(now, str):
        return ",".join(option.domain.choices)
    if isinstance(now, list):  # One number at a time, by one.
        low, high = map(int, option.limits or (min(0, *now), LARGEST_SETTING))
        steps = ((place, each + step) for place, each in enumerate(now) for step in (-1, 1))
        near = ([*now[:place], new, *now[place + 1 :]] for place, new in steps if low <= new <= high)
        return ",".join(map(shown, [now, *near]))
    if not option.limits:
        return f"{min(now, max(now - _NEARBY, 0))}..{now + _NEARBY}"
    low, high = map(int, option.limits)
    even = (low + (high - low) * step // _MOST_STEPS for step in range(_MOST_STEPS + 1))
    return ",".join(map(str, sorted({*even, *range(max(low, now - _NEARBY), min(high, now + _NEARBY) + 1)})))
