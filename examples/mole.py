"""Mole: one of the crew is a spy. Pairs go on missions, which the spy may wreck. Then the crew votes on who it is.

The spy wins by wrecking enough missions, or by escaping the vote.

balance sweep examples/mole.py
"""

import tabletop_balance as tb

game = tb.Game(
    "Mole",
    players=[4, 5, 6],
    teams=["Crew", "Spy"],
    settings={"missions": tb.Ranged({4: 5, 5: 6, 6: 7}, 3, 15), "accidents": 0.1, "to_fail": 4},
    measures={"failures": "Missions that fail."},
)
game.counter("failures")
game.counter("suspicions", per_seat=True)  # The failed missions that each seat was on.
act = game.decision("act", options=["help", "wreck"])
accuse = game.decision("accuse", options="players")


@act
def wary(view, option, rules):
    """Wrecks while unsuspected, or to win."""
    return option == ("wreck" if view.suspicions < 2 or view.failures + 1 == rules.to_fail else "help")


@accuse
def wary(view, option):
    """Accuses those who were on the most failed missions."""
    return 10.0 ** view.others_suspicions[option]


@game.rules
def play(table, rules):
    spy, seats = table.below(table.players), list(range(table.players))
    for seat in seats:
        table.join(seat, "Spy" if seat == spy else "Crew")
    table.say("{:Seat} learns that they are the spy.", spy, seen_by=spy)
    for mission in range(1, rules.missions + 1):
        table.shuffle(seats)
        pair = seats[:2]
        table.say("Mission {}: {:seat} and {:seat} set out.", mission, *pair, seen_by="all")
        if mission == 1:
            for seat in pair:
                table.tag(seat, "went first")
        if (spy in pair and table.choose(act, spy) == "wreck") or table.chance(rules.accidents):
            table.say("The mission fails.", seen_by="all")
            table.count("failures")
            table.failures += 1
            for seat in pair:
                table.suspicions[seat] += 1
        if table.failures == rules.to_fail:
            return table.team_wins("Spy")
    accused = table.choose_all(accuse, seats=[seat for seat in seats if seat != spy])
    votes = [accused.count(seat) for seat in range(table.players)]
    table.say("The spy was {:seat}, who gets {} of the votes.", spy, votes[spy], seen_by="all")
    return table.team_wins("Crew" if table.majority(votes) == spy else "Spy")
