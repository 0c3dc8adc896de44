"""Noughts and crosses. A square holds 0, or its owner's seat counted from 1."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class View(NamedTuple):
    board: np.ndarray


game = tb.Game("Noughts and crosses", players=2)
mark = game.decision("mark", View, options=9)


@game.rules
def play(table, rules):
    board = np.zeros(9, np.int64)
    for turn in range(9):
        seat = turn % 2
        board[table.choose(mark, seat, View(board), board == 0)] = seat + 1
        for a, b, c in LINES:
            if board[a] == board[b] == board[c] == seat + 1:
                return seat
    return table.highest(np.zeros(2))
