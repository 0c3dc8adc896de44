import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance import escalpo
from tabletop_balance.strategies.escalpo.solver import logit
from tests.helpers import USUAL, assert_measure, assert_rate, measure, win_rate

OPTIMAL = {"survivor": "optimal", "killer": "optimal"}


def solved(**study):
    return tb.solve(**study).iloc[-1]


def test_the_path_ends_at_a_published_equilibrium(monkeypatch):
    monkeypatch.setattr(logit, "SHARPNESS", 1e5)
    payoff = np.array([[0, -0.25, 0.5], [0.25, 0, -0.05], [-0.5, 0.05, 0]])
    slopes = np.block([[np.zeros((3, 3)), payoff], [-payoff.T, np.zeros((3, 3))]])[None]

    def payoffs(_games, chances):
        return np.concatenate(chances, axis=1) @ slopes[0].T, slopes

    for (chances,) in logit.solve(payoffs, 1, [3, 3]):
        assert chances == pytest.approx(np.array([1, 10, 5]) / 16, abs=1e-4)


@pytest.mark.parametrize("players", [3, 4])
@pytest.mark.parametrize(
    "rules", [{"mode": "intermediate"}, {}, {"killing": "round"}, {"bonus": 3, "killer_cards": [2, 2, 1]}], ids=str
)
def test_a_best_response_gains_at_most_two_hundredths(players, rules):
    exact = solved(players=players, **OPTIMAL, set=rules)
    assert max(exact.killer_gain, exact.survivor_gain) <= 0.02
    results = tb.sweep("escalpo", players=players, **OPTIMAL, set={"mode": "essential"} | rules, games=300_000)
    for name in ("killer_cubes", "survivor_cubes"):
        assert_measure(measure(results, name), exact[name])


@pytest.mark.parametrize("players", [5, 6])
def test_large_tables_are_solved_as_well(players):
    exact = solved(players=players, **OPTIMAL)
    assert max(exact.killer_gain, exact.survivor_gain) <= 0.02


def test_basic_mode_is_uniform_play():
    exact = solved(players=3, mode="basic", survivor="optimal", killer="random")
    assert (exact.killer_cubes, exact.killer_gain, exact.survivor_gain) == pytest.approx((2.4, 0, 0), abs=1e-6)
    assert solved(players=3, mode="basic", survivor="random", killer="optimal").survivor_gain == pytest.approx(
        0, abs=1e-6
    )


@pytest.mark.parametrize(
    ("killer", "cubes"), [("hunter", (2.96604, 1.94083)), ("forgetful", (2.94214, 1.97012)), ("habit", (2.4, 2.38286))]
)
def test_exact_cubes_are_the_known_ones(killer, cubes):
    exact = solved(players=3, survivor="greedy", killer=killer)
    assert (exact.killer_cubes, exact.survivor_cubes) == pytest.approx(cubes, abs=5e-6)


def test_best_responses_worked_out_by_hand():
    # Against a random killer, the preferred card is best played first: it escapes 4 times in 5, against 0.36 in all.
    assert solved(players=3, survivor="random", killer="random").survivor_gain == pytest.approx(0.8 - 0.36)

    @escalpo.survivor
    def camper(view, card):
        return card == escalpo.TENT

    # Survivors who always play one card can be hit every time.
    assert solved(players=3, mode="basic", survivor=camper, killer="random").killer_gain == pytest.approx(6 - 2.4)


def test_the_advice_is_what_optimal_players_do(balance):
    results = tb.sweep("escalpo", **USUAL | OPTIMAL, games="1M")
    first = solved(players=3, **OPTIMAL)["preferred_played.turn1"]
    assert_measure(measure(results, "preferred_played.turn1"), first)
    assert_rate(win_rate(results, "Zeca"), 1 / 3)
    said = balance("solve --players 3").said
    assert f"play it {first:.0%} on turn 1" in said
    assert "How exploitable other play is" in said
