"""For writing strategies for Vudù: a decorator for each decision, and the game's names."""

from tabletop_balance.simulate.games.voodoo.dice import INGREDIENTS
from tabletop_balance.simulate.games.voodoo.game import DECISIONS as _DECISIONS
from tabletop_balance.simulate.games.voodoo.pieces import (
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

aim, roll, draw, victim, cast, use = _DECISIONS.values()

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
