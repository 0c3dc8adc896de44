"""Duel: two unequal fighters strike at the same moment until one falls.

A jab always deals 2. A swing deals a roll of the fighter's own die, unless the rival guards. A guard deals nothing,
but returns 3 to a swing.

balance sweep examples/duel.py
balance tune examples/duel.py --strategy random --allow 'health.*=8..16' --margin 3
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

JAB, SWING, GUARD = 0, 1, 2
DEEDS = ("jabs", "swings", "guards")


class View(NamedTuple):
    health: int
    rival_health: int
    die: int


game = tb.Game(
    "Duel",
    players=2,
    characters=["Knight", "Rogue", "Ogre"],
    settings={
        "health": {"Knight": 12, "Rogue": 10, "Ogre": 14},
        "die": {"Knight": 6, "Rogue": 10, "Ogre": 6},
        "max_rounds": 100,
    },
    measures={"rounds": "Rounds in a duel."},
)
move = game.decision("move", View, options=["jab", "swing", "guard"])


@move
def finisher(view, option, swings=2.0):
    """Jabs when that is enough, and otherwise likes to swing."""
    if view.rival_health <= 2:
        return option == JAB
    return swings if option == SWING else 1.0


def damage(table, mine, theirs, die):
    if mine == SWING:
        return 0 if theirs == GUARD else table.roll(die)
    if mine == GUARD:
        return 3 if theirs == SWING else 0
    return 2


@game.rules
def play(table, rules):
    health = np.array([rules.health[table.character(seat)] for seat in range(2)])
    dice = np.array([rules.die[table.character(seat)] for seat in range(2)])
    moves = np.zeros(2, np.int64)
    for number in range(rules.max_rounds):
        table.say("\nRound {}:", number + 1, seen_by="all")
        table.count("rounds")
        for seat in range(2):
            moves[seat] = table.choose(move, seat, View(health[seat], health[1 - seat], dice[seat]))
        table.say("{:Seat} {}, and {:seat} {}.", 0, DEEDS[moves[0]], 1, DEEDS[moves[1]], seen_by="all")
        for seat in range(2):
            health[1 - seat] -= damage(table, moves[seat], moves[1 - seat], dice[seat])
        table.say("{:Seat} has {} health, and {:seat} has {}.", 0, health[0], 1, health[1], seen_by="all")
        if health.min() <= 0:
            return table.highest(health > 0)
    return table.unfinished()
