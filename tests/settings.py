"""Tables and decks to play on. The benchmark uses them too, so this imports no test library."""

import itertools

from tabletop_balance._study import grid
from tabletop_balance._study.study import Study


def setting(game, **study):
    asked = Study().updated(game=game, experiments=False, learned=False, **study)
    (only,) = grid.plan(asked, grid.builders(asked))
    return only


def many_curses(count):
    faces = ("skull", "pumpkin", "ghost", "crow", "bat", "wormwood")
    costs = (cost for size in (2, 3, 4) for cost in itertools.combinations_with_replacement(faces, size))
    return [f"Curse {number},{' '.join(cost)},{len(cost) - 1},1" for number, cost in enumerate(costs)][:count]
