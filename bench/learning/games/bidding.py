"""Sealed bids for a row of lots. The five characters differ only in which place of the view holds their coins."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

CHARACTERS = ["Ash", "Birch", "Cedar", "Elm", "Fir"]
BIDS, ABSENT = 5, -1


class View(NamedTuple):
    coins: np.ndarray  # By character.
    points: int
    best_rival: int
    worth: int
    lots_left: int


game = tb.Game("Bidding", players=3, characters=CHARACTERS, settings={"lots": 5, "coins": 8, "most_worth": 4})
bid = game.decision("bid", View, options=BIDS)


@game.rules
def play(table, rules):
    coins, points, bids = np.full(len(CHARACTERS), ABSENT), np.zeros(3, np.int64), np.zeros(3, np.int64)
    for seat in range(3):
        coins[table.character(seat)] = rules.coins
    for lot in range(rules.lots):
        worth = table.roll(rules.most_worth)
        for seat in range(3):
            view = View(coins, points[seat], max(points[seat - 1], points[seat - 2]), worth, rules.lots - lot)
            bids[seat] = table.choose(bid, seat, view, np.arange(BIDS) <= coins[table.character(seat)])
        highest = np.flatnonzero(bids == bids.max())
        buyer = highest[table.below(len(highest))]
        coins[table.character(buyer)] -= bids[buyer]
        points[buyer] += worth
        bids[:] = 0
    return table.highest(points)
