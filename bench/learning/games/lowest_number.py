"""Three alike players each name a number in secret. The lowest that nobody else named wins, or else all share."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

NUMBERS = 5


class View(NamedTuple):
    players: int


game = tb.Game("Lowest number", players=3, characters=["Ash", "Birch", "Cedar", "Elm", "Fir"])
name = game.decision("name", View, options=NUMBERS)


@game.rules
def play(table, rules):
    named = np.zeros(table.players, np.int64)
    for seat in range(table.players):
        named[seat] = table.choose(name, seat, View(table.players))
    for number in range(NUMBERS):
        if (named == number).sum() == 1:
            return (named == number).argmax()
    return table.highest(np.zeros(table.players))
