"""Small games that try the solver. Each is played by `tests/reference/expectimax.py` too, where that can end."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import tabletop_balance as tb


class Place(NamedTuple):
    node: int
    left: int


maze = tb.Game("Maze", players=[1, 2], settings={"salt": 0, "luck": 1, "steps": 5, "shown": 99})
turn = maze.decision("turn", Place, options=3)


@maze.rules
def play_maze(table, rules):
    """A made-up graph of choices and luck, in which many lines meet. Each salt gives another."""
    node = 0
    for step in range(rules.steps):
        die = (node * 31 + step * 17 + rules.salt * 7 + 3) ** 3 % 1009
        if rules.luck and die % 4 == 0:
            branch = table.roll(2 + die % 3)
        elif rules.luck and die % 4 == 1:
            branch = int(table.chance((1 + die % 7) / 9))
        else:
            seat, view = die // 4 % table.players, Place(node % rules.shown, rules.steps - step)
            branch = table.choose(turn, seat, view, among=range(2 + die % 2))
        node = (die + branch * (1 + die % 5)) % 7
        if table.players > 1 and (die + branch) % 23 == 0:
            return table.unfinished() if die % 2 else branch % 2
    return table.highest([(node + rules.salt) % 7 - 2.5, -0.5][: table.players])


@dataclass
class Purse:
    coins: int


class Seen(NamedTuple):
    purses: list
    own: Purse
    notes: dict


traps = tb.Game("Traps", players=1, settings={"trap": 0})
bet = traps.decision("bet", Seen, options=2)


@traps.rules
def play_traps(table, rules):
    """In each, two positions differ only in something that no variable's value shows."""
    purses = [Purse(0), Purse(0)]
    if rules.trap == 0:  # Which of two equal objects a name stands for.
        own = purses[table.below(2)]
        own.coins += table.roll(2)
    elif rules.trap == 1:  # The same for the rows of an array.
        rows = np.zeros((2, 2), np.int64)
        row = rows[table.below(2)]
        row[1] += table.roll(2)
        purses[0].coins = int(rows[0, 1])
    elif rules.trap == 2:  # How far a loop has come.
        for _ in [0] * table.roll(3):
            purses[0].coins += table.below(2)
    elif rules.trap == 3:  # Half of a sum.
        purses[0].coins = table.roll(3) * 2 + table.roll(2)
    elif rules.trap == 4:  # The die that is being rolled.
        purses[0].coins = table.roll(table.roll(3) + 1)
    elif rules.trap == 5:  # The chance that is being taken.
        purses[0].coins = int(table.chance(table.roll(3) / 7))
    else:  # A list that is being made.
        purses[0].coins = max([table.roll(3) for _ in range(3)])
    stake = table.choose(bet, 0, Seen(purses, purses[0], {"odd": purses[0].coins % 2}), among=[0, 1])
    return table.highest([purses[0].coins ** 2 if stake else 1.5])


@dataclass
class Owner:
    purses: list
    kinds: Counter


class Coin(NamedTuple):
    worth: int


class Nested(NamedTuple):
    owner: Owner
    rivals: list
    purses: list
    bank: dict
    mixed: list


nested = tb.Game("Nested", players=1)
name = nested.decision("name", Nested, options=2)


@nested.rules
def play_nested(table, rules):
    """The roll shows only deep within a view whose fields are all of different kinds."""
    roll = table.below(2)
    owner, rival = Owner([Purse(0)], Counter("ab")), Owner([Purse(roll)], Counter("b"))
    view = Nested(owner, [rival], [Purse(3)], {1: 0.5}, [Coin(1), Place(2, 3), None])
    return table.highest([int(table.choose(name, 0, view) == roll)])


class Pot(NamedTuple):
    score: int
    rival: int
    pot: int


pig = tb.Game("Small pig", players=2, settings={"goal": 12, "blind": False}, measures={"turns": "Turns."})
move = pig.decision("move", Pot, options=["roll", "hold"])


@pig.rules
def play_pig(table, rules):
    """It has cycles, a counter that does not matter, and a pot with no limit. Both may hold for ever."""
    scores, seat, pot, turns = [0, 0], 0, 0, 0
    while True:
        view = Pot(scores[seat], 0 if rules.blind else scores[1 - seat], pot)
        die = table.roll(6) if table.choose(move, seat, view) == "roll" else 0
        if die > 1:
            pot += die
            continue
        scores = [score + pot * (die == 0 and each == seat) for each, score in enumerate(scores)]
        turns += 1
        if scores[seat] >= rules.goal:
            table.count("turns", turns)
            return seat
        seat, pot = 1 - seat, 0


class Steps(NamedTuple):
    own: int
    rival: int


slope = tb.Game("Slope", players=2)
pace = slope.decision("pace", Steps, options=["walk", "run"])


@slope.rules
def play_slope(table, rules):
    """A runner may slip back any number of times, so there is no end of positions."""
    steps, seat = [0, 0], 0
    while steps[1 - seat] < 4:
        is_walking = table.choose(pace, seat, Steps(steps[seat], steps[1 - seat])) == "walk"
        steps[seat] += 1 if is_walking else 3 if table.chance(0.5) else -1
        seat = 1 - seat
    return 1 - seat


secrets = tb.Game("Secrets", players=[2, 3], settings={"kind": tb.OneOf("kept", "at once", "idle", "stall", "slip")})
pick = secrets.decision("pick", options=2)


@secrets.rules
def play_secrets(table, rules):
    if rules.kind == "at once":
        picks = table.choose_all(pick)
        return int(picks[0] == picks[1])
    if rules.kind == "stall":  # Whoever moves on loses.
        seat = 0
        while table.choose(pick, seat) == 0:
            seat = 1 - seat
        return 1 - seat
    first = table.choose(pick, 0)
    second = table.choose(pick, 1)
    if rules.kind == "slip":
        return [0, 1][first + second]
    if rules.kind == "idle":  # The secret moves the odds, but not the best reply.
        return int(table.chance((1 + first + 2 * second) / 10))
    return int(first == second)


teams = tb.Game("Two against one", players=3, teams=["Pair", "Lone"], settings={"turncoat": False})
take = teams.decision("take", Place, options=range(1, 3))


@teams.rules
def play_teams(table, rules):
    """Whoever takes the last of five stones wins for their team."""
    for seat in range(3):
        table.join(seat, "Lone" if seat == 1 else "Pair")
    left, seat = 5, 0
    while (left := left - table.choose(take, seat, Place(0, left))) > 0:
        seat = (seat + 1) % 3
    if rules.turncoat:
        table.join(0, "Lone")
    return table.team_wins(table.team(seat))
