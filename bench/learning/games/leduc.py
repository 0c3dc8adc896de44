"""Leduc poker: three ranks in two suits, and two rounds of bets. Chips are paid as a chance of winning."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

FOLD, CALL, RAISE = range(3)
RAISES, MOST_RAISES, MOST_CHIPS = (2, 4), 2, 13


class View(NamedTuple):
    card: int
    shown: int  # -1 in the first round.
    first: int  # Each round's moves so far, as the digits of a number in base 3.
    second: int


game = tb.Game("Leduc poker", players=2)
move = game.decision("move", View, options=["fold", "call", "raise"])


def first_seats_chips(table, cards):
    stakes, moves = [1, 1], [0, 0]
    for number in range(2):
        turn = raises = 0
        while True:
            seat = turn % 2
            view = View(cards[seat], cards[2] if number else -1, moves[0], moves[1])
            option = table.choose(move, seat, view, [stakes[0] != stakes[1], True, raises < MOST_RAISES])
            if option == FOLD:
                return stakes[1] if seat else -stakes[0]
            moves[number], turn = 3 * moves[number] + option, turn + 1
            stakes[seat] = stakes[1 - seat] + RAISES[number] * (option == RAISE)
            raises += option == RAISE
            if option == CALL and turn > 1:
                break
    first, second = cards[0] + 3 * (cards[0] == cards[2]), cards[1] + 3 * (cards[1] == cards[2])
    return 0 if first == second else stakes[0] if first > second else -stakes[0]


@game.rules
def play(table, rules):
    cards = np.arange(6) // 2
    table.shuffle(cards)
    return 0 if table.chance(0.5 + first_seats_chips(table, cards) / (2 * MOST_CHIPS)) else 1
