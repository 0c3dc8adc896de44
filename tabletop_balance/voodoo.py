"""For writing strategies for Vudù: the decorators `aim`, `roll`, `draw` and `victim`, and the game's names."""

from tabletop_balance.simulate.games.voodoo.costs import INGREDIENTS
from tabletop_balance.simulate.games.voodoo.view import AIM as aim
from tabletop_balance.simulate.games.voodoo.view import ARTIFACT, CURSE, NOBODY, NOTHING, Curse, View
from tabletop_balance.simulate.games.voodoo.view import DRAW as draw
from tabletop_balance.simulate.games.voodoo.view import ROLL as roll
from tabletop_balance.simulate.games.voodoo.view import VICTIM as victim

__all__ = ["ARTIFACT", "CURSE", "INGREDIENTS", "NOBODY", "NOTHING", "Curse", "View", "aim", "draw", "roll", "victim"]
