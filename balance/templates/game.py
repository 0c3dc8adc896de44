"""Starter: a race along a track. Each turn you walk, or you run and risk a fall.

Try it with: balance sweep game.py
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

WALK, RUN = 0, 1


class View(NamedTuple):
    """What a player knows when deciding."""

    place: int
    leader: int


game = tb.Game(
    "Starter",
    players=[2, 3, 4],
    settings={"track": 20, "walk": 2, "head_start": 0},
    measures={"turns": "Turns in a game."},
)
pace = game.decision("pace", View, options=["walk", "run"])


@pace
def chaser(view, option, nerve=0.5):
    """Likes running more, the further behind they are."""
    return 1.0 + nerve * (view.leader - view.place) if option == RUN else 1.0


@game.rules
def play(table, rules):
    places = np.zeros(table.players, np.int64)
    for seat in range(table.players):
        places[seat] = seat * rules.head_start
    while True:
        for seat in range(table.players):
            table.count("turns")
            if table.choose(pace, seat, View(places[seat], places.max())) == WALK:
                places[seat] += rules.walk
            else:
                die = table.roll(6)
                places[seat] += die if die > 2 else -1
            table.say("{:Seat} is on space {}.", seat, places[seat], seen_by="all")
            if places[seat] >= rules.track:
                return seat
