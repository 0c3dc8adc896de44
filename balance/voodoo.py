"""For writing strategies for Vudù: a decorator for each decision, and the game's names."""

from tabletop_balance.simulate.games.voodoo.costs import INGREDIENTS
from tabletop_balance.simulate.games.voodoo.view import AIM as aim
from tabletop_balance.simulate.games.voodoo.view import (
    ARTIFACT,
    CURSE,
    EFFECTS,
    GAIN,
    NOBODY,
    NOTHING,
    REROLL,
    TAKE,
    TURN_A_DIE,
    WARD,
)
from tabletop_balance.simulate.games.voodoo.view import CAST as cast
from tabletop_balance.simulate.games.voodoo.view import DRAW as draw
from tabletop_balance.simulate.games.voodoo.view import ROLL as roll
from tabletop_balance.simulate.games.voodoo.view import USE as use
from tabletop_balance.simulate.games.voodoo.view import VICTIM as victim

__all__ = [
    "ARTIFACT",
    "CURSE",
    "EFFECTS",
    "GAIN",
    "INGREDIENTS",
    "NOBODY",
    "NOTHING",
    "REROLL",
    "TAKE",
    "TURN_A_DIE",
    "WARD",
    "aim",
    "cast",
    "draw",
    "roll",
    "use",
    "victim",
]
