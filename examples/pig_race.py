"""Pig, with the best rival's score in view: enough for a learned player to take more risks when behind.

Roll a die as often as you dare. A 1 loses the turn's points, and holding banks them.
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

ROLL, HOLD = 0, 1


class View(NamedTuple):
    score: int
    rival: int  # The highest score among the others.
    pot: int


game = tb.Game(
    "Pig race",
    players=[2, 3, 4],
    settings={"goal": 100, "head_start": 0},
    measures={"turns": "Turns in a game."},
)
move = game.decision("move", View, options=["roll", "hold"])


@move
def hold_at(view, option, pot=20):
    """Rolls until the turn is worth `pot` points."""
    return option == (HOLD if view.pot >= pot else ROLL)


def take_turn(table, seat, scores, goal):
    """The points that the turn banks. It starts with a roll, and ends by itself at the goal."""
    rival = pot = 0
    for other in range(table.players):
        if other != seat:
            rival = max(rival, scores[other])
    while True:
        die = table.roll(6, seen_by="all")
        if die == 1:
            return 0
        pot += die
        if scores[seat] + pot >= goal or table.choose(move, seat, View(scores[seat], rival, pot)) == HOLD:
            return pot


@game.rules
def play(table, rules):
    scores = np.zeros(table.players, np.int64)
    for seat in range(table.players):
        scores[seat] = seat * rules.head_start
    while True:
        for seat in range(table.players):
            table.count("turns")
            scores[seat] += take_turn(table, seat, scores, rules.goal)
            table.say("{:Seat} ends the turn on {}.", seat, scores[seat], seen_by="all")
            if scores[seat] >= rules.goal:
                return seat
