"""Four in a row, on any board. With best play 5 by 4 is a draw, seat 2 wins 6 by 4, and seat 1 wins 7 by 6."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

COLUMNS = 8
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))


class View(NamedTuple):
    mine: np.ndarray  # A column after another, each from the bottom up.
    theirs: np.ndarray


game = tb.Game("Four in a row", players=2, settings={"width": tb.Ranged(6, 1, COLUMNS), "height": 4})
drop = game.decision("drop", View, options=COLUMNS)


def in_line(discs, rules, column, row, across, up):
    """How many discs follow this space in one direction."""
    found, column, row = 0, column + across, row + up
    while 0 <= column < rules.width and 0 <= row < rules.height and discs[column * rules.height + row]:
        found, column, row = found + 1, column + across, row + up
    return found


@game.rules
def play(table, rules):
    discs, heights = np.zeros((2, rules.width * rules.height), np.int64), np.zeros(COLUMNS, np.int64)
    heights[rules.width :] = rules.height
    for turn in range(rules.width * rules.height):
        seat = turn % 2
        mine = discs[seat]
        column = table.choose(drop, seat, View(mine, discs[1 - seat]), heights < rules.height)
        row = heights[column]
        mine[column * rules.height + row] = 1
        heights[column] += 1
        for across, up in DIRECTIONS:
            if in_line(mine, rules, column, row, across, up) + in_line(mine, rules, column, row, -across, -up) >= 3:
                return seat
    return table.highest([0, 0])
