"""Starter: a race along a track. Each turn you walk, or you run and risk a fall.

Try it with: balance sweep game.py
"""

import tabletop_balance as tb

# Settings are the numbers that you may want to change: try --vary walk=1,2,3.
game = tb.Game(
    "Starter",
    players=[2, 3, 4],
    settings={"track": 20, "walk": 2, "head_start": 0},
    measures={"turns": "Turns in a game."},
)

# What is in the box, and what players decide.
game.counter("steps", per_seat=True)
pace = game.decision("pace", options=["walk", "run"])


# The rules play one game, and return the winner.
@game.rules
def play(table, rules):
    for seat in range(table.players):
        table.steps[seat] = seat * rules.head_start
    while True:
        for seat in range(table.players):
            table.count("turns")
            if table.choose(pace, seat) == "walk":
                table.steps[seat] += rules.walk
            else:
                die = table.roll(6, seen_by="all")
                table.steps[seat] += die if die > 2 else -1
            if table.steps[seat] >= rules.track:
                return seat


# A strategy gives each option a weight, from what its seat can see.
@pace
def chaser(view, option, nerve=0.5):
    """Likes running more, the further behind they are."""
    behind = max(0, max(view.others_steps) - view.steps)
    return 1 + nerve * behind if option == "run" else 1
