"""Shut the Box: roll two dice, and shut open tiles from 1 to 9 that add up to the roll. Shut them all to win.

balance sweep examples/shut_the_box.py
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

TILES = range(1, 10)
ALL_OPEN = 2 ** len(TILES) - 1  # A set of tiles is a number, with a bit for each.
SUMS = np.array([sum(tile for tile in TILES if tiles >> tile - 1 & 1) for tiles in range(ALL_OPEN + 1)])
# For each roll, the sets that add up to it: at most 12, and 0 where there are fewer.
WAYS = np.array([[*np.flatnonzero(roll == SUMS), *[0] * 12][:12] for roll in range(13)])


class View(NamedTuple):
    tiles: int
    roll: int


game = tb.Game("Shut the Box", players=1, cooperative=(0.05, 0.1), measures={"turns": "Rolls in a game."})
shut = game.decision("shut", View, options=12)


def fitting(tiles, roll):
    return (WAYS[roll] > 0) & (WAYS[roll] & tiles == WAYS[roll])


def best_ways(players, rules):
    """The best way for each set of open tiles and each roll, worked back from the shut box."""
    chances, best = np.ones(ALL_OPEN + 1), np.zeros((ALL_OPEN + 1, 13))
    for tiles in range(1, ALL_OPEN + 1):
        after = np.array([fitting(tiles, roll) * chances[tiles & ~WAYS[roll]] for roll in range(13)])
        chances[tiles] = sum(after[roll].max() * (6 - abs(roll - 7)) / 36 for roll in range(2, 13))
        best[tiles] = [np.argmax(after[roll] + fitting(tiles, roll)) for roll in range(13)]
    return best


@shut(table=best_ways)
def perfect(view, option, table):
    """Shuts the tiles that leave the best chance."""
    return option == table[view.tiles * 13 + view.roll]


@game.rules
def play(table, rules):
    tiles = ALL_OPEN
    while tiles:
        table.count("turns")
        roll = table.roll(6, seen_by="all") + table.roll(6, seen_by="all")
        ways = fitting(tiles, roll)
        if not ways.any():
            break
        tiles -= WAYS[roll, table.choose(shut, 0, View(tiles, roll), ways)]
        table.say("The open tiles add up to {}.", SUMS[tiles], seen_by="all")
    table.score(0, SUMS[ALL_OPEN] - SUMS[tiles])
    return table.all_lose() if tiles else table.all_win()
