"""Nim: take one to three stones from one of three heaps, dealt at random. Whoever takes the last stone wins."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

HEAPS, MOST_TAKEN = 3, 3


class View(NamedTuple):
    heaps: np.ndarray


game = tb.Game("Take-away", players=2, settings={"largest": 9, "heaps": 3})
take = game.decision("take", View, options=HEAPS * MOST_TAKEN)


@game.rules
def play(table, rules):
    heaps, allowed, seat = np.zeros(HEAPS, np.int64), np.zeros(HEAPS * MOST_TAKEN, np.bool_), 0
    for heap in range(rules.heaps):
        heaps[heap] = table.roll(rules.largest)
    while True:
        for option in range(HEAPS * MOST_TAKEN):
            allowed[option] = heaps[option // MOST_TAKEN] > option % MOST_TAKEN
        option = table.choose(take, seat, View(heaps), allowed)
        heaps[option // MOST_TAKEN] -= option % MOST_TAKEN + 1
        if heaps.sum() == 0:
            return seat
        seat = 1 - seat
