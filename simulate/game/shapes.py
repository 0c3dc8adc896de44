"""What is known of a learned player's decisions before any game is played."""

from tabletop_balance.simulate.game.game import CustomGame
from tabletop_balance.simulate.game.learned_seats import least_shape
from tabletop_balance.simulate.learning.shape import GameShape
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.setting import Setting


def known_shape(setting: Setting) -> GameShape:
    """It has the outline and the catalogues of an arena's shape, whose lengths take a second of plain play to find."""
    game = setting.game
    if isinstance(game, CustomGame):
        return least_shape(game.design, setting)
    return game.arena(self_play(setting), setting.key(0)).shape
