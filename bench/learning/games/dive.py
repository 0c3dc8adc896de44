"""Dive, as the tutorial has it."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

DEEPER, SURFACE = 0, 1


class View(NamedTuple):
    """What a diver knows when deciding."""

    pearls: int
    to_beat: int


game = tb.Game(
    "Dive",
    players=[2, 3],
    characters=["Otter", "Seal", "Whale"],
    settings={"die": {"Otter": 6, "Seal": 6, "Whale": 8}},
    measures={"busts": "Dives that end with nothing."},
)
move = game.decision("move", View, options=["deeper", "surface"])


@move
def careful(view, option, enough=4):
    """Surfaces with enough pearls."""
    return option == (SURFACE if view.pearls >= enough else DEEPER)


@game.rules
def play(table, rules):
    pearls = np.zeros(table.players, np.int64)
    for seat in range(table.players):
        to_beat = pearls.max()
        while table.choose(move, seat, View(pearls[seat], to_beat)) == DEEPER:
            if table.roll(rules.die[table.character(seat)]) == 1:
                pearls[seat] = 0
                table.count("busts")
                break
            pearls[seat] += 1
        table.say("Seat {} has {} pearls.", seat + 1, pearls[seat])
    return table.highest(pearls)
