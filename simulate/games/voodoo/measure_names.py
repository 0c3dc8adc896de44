"""What Vudù measures, and the row of each measure in the kernel's sums."""

from tabletop_balance.simulate.games import common
from tabletop_balance.simulate.spec import Measure

MEASURES = [
    Measure("turns", "Turns in a finished game, counting every player's."),
    Measure("unfinished", "Games stopped at the turn cap.", is_rate=True),
    common.SHARED_WIN,
    Measure("rerolls", "Rerolls taken in a turn, not counting artifacts."),
    Measure("dice_left", "Dice left when the rolling of a turn ends."),
    Measure("casts", "Curses cast in a turn."),
    Measure("broken_curses", "Curses broken in a game."),
    Measure("winning_margin", "Points between the first and the second player."),
    Measure("no_reroll_win_rate", "Wins of the one player who may not reroll.", is_rate=True),
]
TURNS, UNFINISHED, SHARED_WIN, REROLLS, DICE_LEFT, CASTS, BROKEN, WINNING_MARGIN, NO_REROLL_WINS = range(len(MEASURES))
