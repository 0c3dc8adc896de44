"""Shut the Box, always with two dice. The second seat is the box, which wins unless it is shut."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

# Each set of tiles that a roll can pay for, as bits, and its sum.
_SUMS = np.array([sum(tile + 1 for tile in range(9) if tiles >> tile & 1) for tiles in range(512)])
SETS = np.flatnonzero((_SUMS >= 2) & (_SUMS <= 12))
SUMS = _SUMS[SETS]
MOST_SETS = 12


class View(NamedTuple):
    open: np.ndarray
    roll: int


game = tb.Game("Shut the Box", players=2)
shut = game.decision("shut", View, options=MOST_SETS)
# The options for each roll, in order. 0 fills the rest.
CHOICES = np.array([[*SETS[roll == SUMS], *[0] * MOST_SETS][:MOST_SETS] for roll in range(13)])


@game.rules
def play(table, rules):
    tiles, standing, allowed = 511, np.ones(9, np.int64), np.zeros(MOST_SETS, np.bool_)
    while tiles:
        roll = table.roll(6) + table.roll(6)
        for option in range(MOST_SETS):
            allowed[option] = CHOICES[roll, option] != 0 and CHOICES[roll, option] & ~tiles == 0
        if not allowed.any():
            return 1
        tiles -= CHOICES[roll, table.choose(shut, 0, View(standing, roll), allowed)]
        for tile in range(9):
            standing[tile] = tiles >> tile & 1
    return 0
