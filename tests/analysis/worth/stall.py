"""Stall: a game small enough for every worth to be worked out by hand. Its cards are in stall.csv.

Each player gets from 1 to 4 coins, buys one card, picks a charm, and is dealt an omen. Each point of these adds 1 in
100 to the chance of beating the other. A lone player scores them.
"""

import numpy as np

import tabletop_balance as tb

game = tb.Game("Stall", players=[1, 2], settings={"haggle": False})
game.sheet("cards", "stall.csv", columns=["cost", "points"], price="cost")
game.sheet("omens", "omens.csv", columns=["points"], plain="Calm")
stall = game.pile("stall", seen_by="all", sheet="cards")
sky = game.pile("sky", seen_by="nobody", sheet="omens")
fate = game.pile("fate", per_seat=True, seen_by="nobody", sheet="omens")
buy = game.decision("buy", options=stall, may_pass=True)
charm = game.decision("charm", options=["gold", "silver", "tin"])
haggle = game.decision("haggle", options=["go on", "stop"])  # It changes nothing, but must end.


@game.rules
def play(table, rules):
    table.fill(stall)
    points = np.zeros(table.players, np.int64)
    for seat in range(table.players):
        points[seat] = rules.cards.points[table.choose(buy, seat, budget=table.roll(4))]
        points[seat] += 16 - 8 * table.choose(charm, seat)
    while rules.haggle and table.choose(haggle, 0) == 0:
        pass
    table.fill(sky)
    table.shuffle(sky)
    for seat in range(table.players):
        points[seat] += rules.omens.points[table.draw(sky, fate[seat])]
    if table.players == 1:
        return table.highest(points)
    return 0 if table.roll(100) <= 50 + points[0] - points[1] else 1
