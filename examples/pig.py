"""Pig: roll a die as often as you dare. A 1 loses the turn's points, and holding banks them.

balance sweep examples/pig.py --players 2 --strategy hold_at:pot=20
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

ROLL, HOLD = 0, 1


class View(NamedTuple):
    score: int
    pot: int
    goal: int


game = tb.Game(
    "Pig",
    players=[2, 3, 4],
    settings={"goal": 100, "head_start": 0},
    measures={"turns": "Turns in a game.", "decisions": "Times that someone chose to roll or hold."},
)
move = game.decision("move", View, options=["roll", "hold"])


@move
def hold_at(view, option, pot=20):
    """Rolls until the turn is worth `pot` points, or would win."""
    enough = view.pot >= pot or view.score + view.pot >= view.goal
    return option == (HOLD if enough else ROLL)


def take_turn(table, seat, score, goal):
    """The points that the turn banks."""
    pot = 0
    while True:
        table.count("decisions")
        if table.choose(move, seat, View(score, pot, goal)) == HOLD:
            return pot
        die = table.roll(6, seen_by="all")
        if die == 1:
            return 0
        pot += die


@game.rules
def play(table, rules):
    scores = np.zeros(table.players, np.int64)
    for seat in range(table.players):
        scores[seat] = seat * rules.head_start
    while True:
        for seat in range(table.players):
            table.count("turns")
            scores[seat] += take_turn(table, seat, scores[seat], rules.goal)
            table.say("{:Seat} ends the turn on {}.", seat, scores[seat], seen_by="all")
            if scores[seat] >= rules.goal:
                return seat
