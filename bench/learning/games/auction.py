"""A sealed auction. The highest bid buys a lot whose worth to each bidder is secret, and profit is a chance to win."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

PRICES = 10


class View(NamedTuple):
    worth: int


game = tb.Game("Auction", players=[2, 3])
bid = game.decision("bid", View, options=PRICES)


@game.rules
def play(table, rules):
    worths, bids = np.zeros(table.players, np.int64), np.zeros(table.players, np.int64)
    for seat in range(table.players):
        worths[seat] = table.below(PRICES)
        bids[seat] = table.choose(bid, seat, View(worths[seat]))
    highest = np.flatnonzero(bids == bids.max())
    buyer = highest[table.below(len(highest))]
    if table.chance((1 + (worths[buyer] - bids[buyer]) / PRICES) / table.players):
        return buyer
    return (buyer + 1 + table.below(table.players - 1)) % table.players
