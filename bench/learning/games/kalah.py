"""Kalah. With best play seat 1 wins by 2 with 4 holes of 1 seed, by 6 with 4 of 2, and by 4 with 3 of 2.

Ending in your store gives another move. Ending in an empty hole of yours captures that seed and any opposite. The game
ends when either side is empty, and each player keeps what is on their side. `handicap` is added to seat 2's score.
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

MOST_HOLES = 6


class View(NamedTuple):
    mine: np.ndarray  # The holes in the order of sowing, and then the store.
    theirs: np.ndarray


game = tb.Game("Kalah", players=2, settings={"holes": tb.Ranged(4, 1, MOST_HOLES), "seeds": 2, "handicap": 0})
sow = game.decision("sow", View, options=MOST_HOLES)


def sow_from(sides, seat, hole, store):
    """Sows a hole's seeds, and says whether the seat moves again."""
    side, seeds = seat, sides[seat, hole]
    sides[seat, hole] = 0
    for _ in range(seeds):
        hole += 1
        if hole > store or (hole == store and side != seat):
            side, hole = 1 - side, 0
        sides[side, hole] += 1
    if side == seat and hole < store and sides[seat, hole] == 1:
        opposite = store - 1 - hole
        sides[seat, store] += 1 + sides[1 - seat, opposite]
        sides[seat, hole] = sides[1 - seat, opposite] = 0
    return hole == store


@game.rules
def play(table, rules):
    store, seat = rules.holes, 0
    sides = np.zeros((2, store + 1), np.int64)
    sides[:, :store] = rules.seeds
    while sides[0, :store].any() and sides[1, :store].any():
        view = View(sides[seat], sides[1 - seat])
        hole = table.choose(sow, seat, view, [hole < store and sides[seat, hole] > 0 for hole in range(MOST_HOLES)])
        if not sow_from(sides, seat, hole, store):
            seat = 1 - seat
    return table.highest([sides[0].sum(), sides[1].sum() + rules.handicap])
