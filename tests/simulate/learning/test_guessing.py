"""A player that goes on from one who keeps its rivals guessing must stay as hard to read."""

import pytest

from bench.learning.arenas import table
from tabletop_balance.simulate.learning.assessment import challenge
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.learning.training import train


def trained(duel, seed, decisions, **how):
    return train(duel.game.arena(duel, duel.key(seed)), seed, decisions, **how).player


def gain(duel, player):
    return challenge(self_play(duel, player), 1, 400_000, games=8000).value - 0.5


@pytest.fixture(scope="module")
def duel():
    return self_play(table("duel", 2, "learned"))


@pytest.fixture(scope="module")
def guesser(duel):
    return trained(duel, 1, 5_000_000)


@pytest.mark.parametrize("teacher", ["", "finisher"])
def test_a_challenger_gains_little_after_a_warm_start(duel, guesser, teacher):
    """A player that has stopped somewhere on the circle of jab, swing and guard gives away far more."""
    assert gain(duel, trained(duel, 2, 1_000_000, start=guesser, teacher=teacher)) < 0.12
