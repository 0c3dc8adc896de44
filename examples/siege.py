"""Siege: hold the walls together for six nights. Each night raiders come, and each defender fights or mends.

As it stands it is too hard, which `tune` mends for each table size.

balance sweep examples/siege.py
balance tune examples/siege.py --strategy steady
"""

import tabletop_balance as tb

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
game.counter("walls")
game.counter("raiders")
duty = game.decision("duty", options=["fight", "mend"])


@duty
def steady(view, option, rules):
    """Mends only when few raiders are left and the walls need it."""
    return option == ("mend" if view.raiders <= 1 and view.walls < rules.walls else "fight")


@game.rules
def play(table, rules):
    table.walls = rules.walls
    for night in range(1, 7):
        table.count("rounds")
        table.say(f"\nNight {night}:", seen_by="all")
        table.raiders = 2 * table.players + table.roll(6) + sum(table.roll(4) - 1 for _ in range(table.players))
        for seat in range(table.players):
            if table.choose(duty, seat) == "fight":
                slain = min(table.raiders, table.roll(rules.die[table.character(seat)], seen_by="all"))
                table.raiders -= slain
                table.count("slain", slain, seat=seat)
            else:
                table.walls = min(table.walls + 2, rules.walls)
        table.walls -= 2 * table.raiders
        if table.walls <= 0:
            return table.all_lose()
    return table.all_win()
