"""The Royal Game of Ur, by Irving Finkel's rules. With seven pieces and best play, seat 1 wins 51.5%.

A piece waits at 0, runs the squares 1 to 14, and leaves at 15 by an exact roll. Both players use the squares 5 to 12,
where landing on a rival sends it back. A rosette gives another roll, and nobody is sent back from the middle one.
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

HOME, SAFE = 15, 8
FIRST_SHARED, LAST_SHARED = 5, 12
ROSETTES = (4, SAFE, 14)


class View(NamedTuple):
    mine: np.ndarray  # How many pieces are at each place.
    theirs: np.ndarray
    roll: int


game = tb.Game("The Royal Game of Ur", players=2, settings={"pieces": 7})
move = game.decision("move", View, options=HOME)  # The place to move from.


@move
def eager(view, option):
    """Captures if it can, or else takes a rosette, or else moves its leading piece."""
    target = option + view.roll
    captures = FIRST_SHARED <= target <= LAST_SHARED and view.theirs[target] > 0
    return 30.0 ** (2 * captures + (target in ROSETTES)) * 1.25**option


def can_move(mine, theirs, source, roll):
    target = source + roll
    if roll == 0 or target > HOME or mine[source] == 0:
        return False
    return target == HOME or (mine[target] == 0 and not (target == SAFE and theirs[SAFE] > 0))


def take_move(table, seat, mine, theirs):
    """Rolls and moves once, and gives the place reached, or 0 if nothing could move."""
    roll = table.below(2) + table.below(2) + table.below(2) + table.below(2)
    allowed = [can_move(mine, theirs, source, roll) for source in range(HOME)]
    if not any(allowed):
        return 0
    source = table.choose(move, seat, View(mine, theirs, roll), allowed)
    target = source + roll
    mine[source] -= 1
    mine[target] += 1
    if FIRST_SHARED <= target <= LAST_SHARED and theirs[target]:
        theirs[target] = 0
        theirs[0] += 1
    return target


@game.rules
def play(table, rules):
    pieces, seat = np.zeros((2, HOME + 1), np.int64), 0
    pieces[:, 0] = rules.pieces
    while True:
        reached = take_move(table, seat, pieces[seat], pieces[1 - seat])
        if pieces[seat, HOME] == rules.pieces:
            return seat
        if reached not in ROSETTES:
            seat = 1 - seat
