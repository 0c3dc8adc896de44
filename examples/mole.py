"""Mole: one of the crew is a spy. Pairs go on missions, which the spy may wreck. Then the crew votes on who it is.

The spy wins by wrecking enough missions, or by escaping the vote.

balance sweep examples/mole.py
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

CREW, SPY = 0, 1
HELP, WRECK = 0, 1


class Mission(NamedTuple):
    """What the spy knows."""

    failed: int
    suspicion: int


class Vote(NamedTuple):
    """What everybody has seen: how many failed missions each seat was on."""

    suspicions: np.ndarray


game = tb.Game(
    "Mole",
    players=[4, 5, 6],
    teams=["Crew", "Spy"],
    settings={"missions": tb.Ranged({4: 5, 5: 6, 6: 7}, 3, 15), "accidents": 0.1, "to_fail": 4},
    measures={"failures": "Missions that fail."},
)
act = game.decision("act", Mission, options=["help", "wreck"])
accuse = game.decision("accuse", Vote, options=[f"seat {seat}" for seat in range(1, 7)])


@act
def wary(view, option, rules):
    """Wrecks while unsuspected, or to win."""
    return option == (WRECK if view.suspicion < 2 or view.failed + 1 == rules.to_fail else HELP)


@accuse
def wary(view, option):  # noqa: F811
    """Accuses those who were on the most failed missions."""
    return 10.0 ** view.suspicions[option]


@game.rules
def play(table, rules):
    spy, failed = table.below(table.players), 0
    for seat in range(table.players):
        table.join(seat, SPY if seat == spy else CREW)
    table.say("{:Seat} learns that they are the spy.", spy, seen_by=spy)
    suspicions, seats = np.zeros(table.players, np.int64), np.arange(table.players)
    for mission in range(rules.missions):
        table.shuffle(seats)
        first, second = seats[0], seats[1]
        table.say("Mission {}: {:seat} and {:seat} set out.", mission + 1, first, second, seen_by="all")
        wrecked = spy in (first, second) and table.choose(act, spy, Mission(failed, suspicions[spy])) == WRECK
        if wrecked or table.chance(rules.accidents):
            failed += 1
            suspicions[seats[:2]] += 1
            table.count("failures")
            table.say("The mission fails.", seen_by="all")
        if mission == 0:
            table.tag(first, "went first")
            table.tag(second, "went first")
        if failed == rules.to_fail:
            return table.team_wins(SPY)
    votes, everyone = np.zeros(6, np.int64), np.arange(6)
    for seat in range(table.players):
        if seat != spy:
            votes[table.choose(accuse, seat, Vote(suspicions), (everyone < table.players) & (everyone != seat))] += 1
    table.say("The spy was {:seat}, who gets {} of the votes.", spy, votes[spy], seen_by="all")
    is_caught = votes[spy] == votes.max() and (votes == votes.max()).sum() == 1
    return table.team_wins(CREW if is_caught else SPY)
