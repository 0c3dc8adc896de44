"""For writing strategies for the card game: the decorators `survivor`, `killer` and `prefer`, and the game's names."""

from tabletop_balance.simulate.games.escalpo.options import (
    BOCAO,
    CAMPFIRE,
    CANOE,
    FOOD,
    FREDERICO,
    JAIME,
    MEDITATE,
    SERENA,
    TATI,
    TENT,
    ZECA,
)
from tabletop_balance.simulate.games.escalpo.options import KILLER as killer
from tabletop_balance.simulate.games.escalpo.options import PREFER as prefer
from tabletop_balance.simulate.games.escalpo.options import SURVIVOR as survivor
from tabletop_balance.simulate.games.escalpo.rules import NO_CARD

__all__ = [
    "BOCAO",
    "CAMPFIRE",
    "CANOE",
    "FOOD",
    "FREDERICO",
    "JAIME",
    "MEDITATE",
    "NO_CARD",
    "SERENA",
    "TATI",
    "TENT",
    "ZECA",
    "killer",
    "prefer",
    "survivor",
]
