"""Siege: hold the walls together for six nights. Each night raiders come, and each defender fights or mends.

As it stands it is too hard, which `tune` mends for each table size.

balance sweep examples/siege.py
balance tune examples/siege.py --strategy steady
"""

from typing import NamedTuple

import tabletop_balance as tb

FIGHT, MEND = 0, 1


class View(NamedTuple):
    walls: int
    raiders: int


game = tb.Game(
    "Siege",
    players=[1, 2, 3, 4],
    cooperative=(0.4, 0.6),
    characters=["Archer", "Mason", "Cook", "Scout", "Smith"],
    settings={
        "walls": tb.Ranged({1: 30, 2: 30, 3: 30, 4: 30}, 20, 60),
        "die": {"Archer": 8, "Mason": 6, "Cook": 4, "Scout": 6, "Smith": 6},
    },
    measures={"rounds": "Nights played.", "slain": "Raiders slain."},
    split={"slain": "character"},
)
duty = game.decision("duty", View, options=["fight", "mend"])


@duty
def steady(view, option, rules):
    """Mends only when few raiders are left and the walls need it."""
    return option == (MEND if view.raiders <= 1 and view.walls < rules.walls else FIGHT)


@game.rules
def play(table, rules):
    walls = rules.walls
    for night in range(1, 7):
        table.count("rounds")
        table.say("\nNight {}:", night, seen_by="all")
        raiders = 2 * table.players + table.roll(6)
        for _ in range(table.players):
            raiders += table.roll(4) - 1
        table.say("{} raiders come.", raiders, seen_by="all")
        for seat in range(table.players):
            if table.choose(duty, seat, View(walls, raiders)) == FIGHT:
                slain = min(raiders, table.roll(rules.die[table.character(seat)]))
                raiders -= slain
                table.count("slain", slain, seat=seat)
                table.say("{:Seat} slays {}.", seat, slain, seen_by="all")
            else:
                walls = min(walls + 2, rules.walls)
        walls -= 2 * raiders
        table.say("At dawn, the walls stand at {}.", walls, seen_by="all")
        if walls <= 0:
            return table.all_lose()
    return table.all_win()
