"""Games that can be listed whole, each with something that an exact finish might get wrong."""

import random
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import tabletop_balance as tb


class Purses(NamedTuple):
    coins: np.ndarray  # Only the player's own character has any.


chicken = tb.Game("Chicken", players=3, characters=["Ash", "Birch", "Cedar"])
dare = chicken.decision("dare", Purses, options=["yield", "grab"])


@chicken.rules
def play_chicken(table, rules):
    """One who grabs alone wins, and two who grab both lose. So any character that is known to grab has an edge."""
    grabs = np.zeros(3, np.int64)
    for seat in range(3):
        coins = np.zeros(4, np.int64)
        coins[int(table.character(seat))] = 1
        grabs[seat] = table.choose(dare, seat, Purses(coins)) == "grab"
    return table.highest(grabs if grabs.sum() == 1 else 1 - grabs)


class Place(NamedTuple):
    place: int


edge = tb.Game("Edge", players=3)
risk = edge.decision("risk", Place, options=["yield", "grab"])


@edge.rules
def play_edge(table, rules):
    """Chicken again, but the first seat has a slight edge when all grab."""
    grabs = np.array([int(table.choose(risk, seat, Place(seat)) == "grab") for seat in range(3)])
    if grabs.sum() == 3 and table.chance(0.05):
        return 0
    return table.highest(grabs if grabs.sum() == 1 else 1 - grabs)


plot = tb.Game("Plot", players=3)
side = plot.decision("side", Place, options=2)


@plot.rules
def play_plot(table, rules):
    """Two plotters beat the first seat if they take one side, and the side says which of them wins more often."""
    first, second = table.choose(side, 1, Place(0)), table.choose(side, 2, Place(1))
    if first != second:
        return 0
    return 1 + first if table.chance(0.7 + first / 10) else 2 - first


blame = tb.Game("Blame", players=3)
name = blame.decision("name", Place, options=3)


@blame.rules
def play_blame(table, rules):
    """Each names a rival by seat, and one who is named twice loses. Any two may gang up, though all are alike."""
    named = np.zeros(3, np.int64)
    for seat in range(3):
        named[table.choose(name, seat, Place(seat), among=[other for other in range(3) if other != seat])] += 1
    return table.highest(named < 2) if named.max() == 2 else table.unfinished()


hands = tb.Game("Hands", players=2)
throw = hands.decision("throw", options=["rock", "paper", "scissors"])
BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}


@hands.rules
def play_hands(table, rules):
    first, second = table.choose_all(throw)
    return table.highest([BEATS[first] == second, BEATS[second] == first])


@dataclass
class Note:
    number: int


class Heard(NamedTuple):
    note: Note


whisper = tb.Game("Whisper", players=2, cooperative=(0.4, 0.6))
tell, guess = whisper.decision("tell", Heard, options=3), whisper.decision("guess", Heard, options=3)


@whisper.rules
def play_whisper(table, rules):
    """The words mean nothing until the two agree on them."""
    secret = table.below(3)
    word = table.choose(tell, 0, Heard(Note(secret)))
    return table.all_win() if table.choose(guess, 1, Heard(Note(word))) == secret else table.all_lose()


motorway = tb.Game("Motorway", players=1, settings={"has_loop": 0})
leave = motorway.decision("leave", Place, options=2)


@motorway.rules
def play_motorway(table, rules):
    """The absent-minded driver of Piccione and Rubinstein, to whom two exits look alike."""
    while True:
        for score in (0, 4):
            if table.choose(leave, 0, Place(0)):
                return table.highest([score])
        if not rules.has_loop:
            return table.highest([1])


gamble = tb.Game("Gamble", players=1)
stake = gamble.decision("stake", Place, options=2)


@gamble.rules
def play_gamble(table, rules):
    return table.highest([random.random() * table.choose(stake, 0, Place(0))])
