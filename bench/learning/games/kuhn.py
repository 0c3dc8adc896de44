"""Kuhn poker. Chips are paid as a chance of winning: each is worth a quarter."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

PASS, BET = 0, 1
OPENING, AFTER_PASS, AFTER_BET, AFTER_PASS_AND_BET = range(4)


class View(NamedTuple):
    card: int
    history: int


game = tb.Game("Kuhn poker", players=2)
move = game.decision("move", View, options=["pass", "bet"])


def first_seats_chips(table, cards):
    showdown = 1 if cards[0] > cards[1] else -1
    if table.choose(move, 0, View(cards[0], OPENING)) == BET:
        return 2 * showdown if table.choose(move, 1, View(cards[1], AFTER_BET)) == BET else 1
    if table.choose(move, 1, View(cards[1], AFTER_PASS)) == PASS:
        return showdown
    return 2 * showdown if table.choose(move, 0, View(cards[0], AFTER_PASS_AND_BET)) == BET else -1


@game.rules
def play(table, rules):
    cards = np.arange(3)
    table.shuffle(cards)
    return 0 if table.chance(0.5 + first_seats_chips(table, cards) / 4) else 1
