"""Suspense and stakes, in made-up records whose players know their exact chances. Nothing is trained."""

import numpy as np
import pytest
from scipy.special import ndtr

from tabletop_balance.analysis.story.forecasts import Batch
from tabletop_balance.analysis.story.stakes import stakes_of
from tabletop_balance.analysis.story.suspense import by_luck, suspense_of
from tabletop_balance.simulate.learning.layout import STEP

TURNS = 20
EVEN = np.ones(TURNS)


def tug_of_war(spreads=EVEN, stakes=0 * EVEN, told=lambda chances: chances, slips=0.0, games=1500, seats=2, seed=0):
    """Seats take turns. Each turn moves the rope by luck, and the wrong one of two options gives away its stake.

    With more than two seats, the odd ones are a team against the even ones.
    """
    random, signs = np.random.default_rng(seed), np.resize([1, -1], TURNS)
    to_come = np.sqrt((spreads[::-1] ** 2).cumsum()[::-1])
    for training in range(4):
        is_wrong = random.random((games, TURNS)) < slips / 2
        moves = spreads * random.normal(size=(games, TURNS)) - signs * stakes * is_wrong
        steps = np.zeros((games, TURNS), STEP)
        steps["game"], steps["seat"], steps["option_count"] = np.arange(games)[:, None], np.arange(TURNS) % seats, 2
        steps["expected"] = told(ndtr(signs * (moves.cumsum(axis=1) - moves) / to_come))
        steps["chance"], steps["explored_chance"] = ~is_wrong, np.where(is_wrong, slips / 2, 1 - slips / 2)
        won = moves.sum(axis=1) > 0
        rewards = np.tile(np.column_stack([won, ~won]), seats // 2).astype(float)
        yield Batch(training, steps.ravel(), rewards, random.random((games * TURNS, 2), np.float32))


def figures(batches, *, are_rivals=True):
    return {name: each.value for name, each in suspense_of(batches, 1, are_rivals=are_rivals).figures.items()}


def test_a_race_of_luck_matches_its_yardstick():
    found = figures(tug_of_war())
    assert found == pytest.approx(by_luck(2), rel=0.1)
    assert found["outsider_wins"] == pytest.approx(1 / 4, abs=0.025)  # The arcsine law.


def test_the_yardstick_for_more_sides_is_true_to_its_races():
    first, second = np.random.default_rng(1).normal(size=(2, 100_000, 4))
    winners = (first + second).argmax(axis=1)
    assert by_luck(4)["favourite_wins"] == pytest.approx((first.argmax(axis=1) == winners).mean(), abs=0.03)
    assert by_luck(4)["outsider_wins"] == pytest.approx((first.argmin(axis=1) == winners).mean(), abs=0.02)


def test_an_early_end_is_told_from_a_late_one():
    early, late = (figures(tug_of_war(np.where(np.arange(TURNS) == turn, 100.0, 1))) for turn in (3, TURNS - 1))
    assert early["decided_at"] == pytest.approx(4 / TURNS, abs=0.04)
    assert early["outsider_wins"] < 0.03
    assert late["decided_at"] == 1
    assert late["outsider_wins"] == pytest.approx(0.5, abs=0.04)


def test_the_scale_of_the_players_hopes_does_not_matter():
    assert figures(tug_of_war(told=lambda chances: 6 * chances**3 - 2)) == pytest.approx(
        figures(tug_of_war()), rel=0.03
    )


def test_teams_are_two_sides():
    assert figures(tug_of_war(seats=4), are_rivals=False) == pytest.approx(figures(tug_of_war()), rel=0.03)


def test_chances_that_do_not_come_true_are_not_quoted():
    def cocksure(chances):
        """Early on it is sure of the wrong side."""
        return np.where(np.arange(TURNS) < TURNS // 2, chances < 0.5, chances)

    found = suspense_of(tug_of_war(told=cocksure), 1, are_rivals=True)
    assert (found.figures, found.calibration_error > 0.04) == ({}, True)
    assert stakes_of(tug_of_war(told=cocksure, slips=0.3), is_score=False) is None


def test_too_few_games_tell_nothing():
    assert suspense_of(tug_of_war(games=100), 1, are_rivals=True) is None
    assert stakes_of(tug_of_war(games=100, slips=0.3), is_score=False) is None


@pytest.mark.parametrize("mattering", [0, 5, TURNS])
def test_the_decisions_that_matter_are_counted(mattering):
    stakes = 1.0 * (np.arange(TURNS) < mattering)
    found = stakes_of(tug_of_war(stakes=stakes, slips=0.3, games=4000), is_score=False)
    assert found.real == pytest.approx(mattering / TURNS, abs=0.06)
    # Half of the picks at random give away 1, where a rope that ends level has the density 1 / √(2π · 20).
    assert found.cost == pytest.approx(0.5 / np.sqrt(2 * np.pi * TURNS) if mattering else 0, abs=0.008)
