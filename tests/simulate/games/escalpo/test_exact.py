"""The card game's figures against exact ones."""

import pytest

import tabletop_balance as tb
from tests.helpers import USUAL, assert_measure, assert_rate, measure, win_rate
from tests.reference.enumeration import exact_figures

THIRD, EVEN = 1 / 3, [1 / 3] * 3
GREEDY, HUNTER = "greedy:lean=3", "hunter:lean=3"
ROUNDING = 5e-6


@pytest.mark.parametrize(
    ("mode", "survivor", "killer", "rules", "seats", "zeca", "killer_cubes", "survivor_cubes", "shared"),
    [
        ("basic", "random", "random", {}, EVEN, THIRD, 2.4, 1.8, 0.09529),
        ("intermediate", "random", "random", {}, EVEN, THIRD, 2.4, 1.8, 0.09580),
        ("intermediate", "random", "hunter:lean=1", {}, EVEN, THIRD, 2.81952, 1.59024, 0.10456),
        ("essential", "random", "random", {}, EVEN, THIRD, 2.4, 2.16, 0.07195),
        ("essential", GREEDY, HUNTER, {}, EVEN, THIRD, 2.96604, 1.94083, 0.07381),
        ("essential", GREEDY, HUNTER, {"killing": "round"}, EVEN, THIRD, 3.11836, 1.94083, 0.06402),
        ("essential", GREEDY, "forgetful:lean=3", {}, EVEN, 0.40554, 2.94214, 1.97012, 0.07314),
        ("essential", GREEDY, "habit:lean=3", {}, EVEN, 0.25260, 2.4, 2.38286, 0.07293),
        ("essential", GREEDY, f"{HUNTER},focus=4", {}, [0.30035, 0.33177, 0.36789], THIRD, 2.97170, 1.94223, 0.08014),
    ],
)
def test_three_player_figures(mode, survivor, killer, rules, seats, zeca, killer_cubes, survivor_cubes, shared):
    results = tb.sweep("escalpo", players=3, mode=mode, survivor=survivor, killer=killer, set=rules, games="8M")
    for seat, exact in enumerate(seats, 1):
        assert_rate(win_rate(results, seat), exact, ROUNDING)
    assert_rate(win_rate(results, "Zeca"), zeca, ROUNDING)
    for name, exact in {"killer_cubes": killer_cubes, "survivor_cubes": survivor_cubes, "shared_win": shared}.items():
        assert_measure(measure(results, name), exact, ROUNDING)


@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_basic_games_end_with_three_cubes_for_each_survivor_and_round(players):
    results = tb.sweep("escalpo", players=players, mode="basic", survivor="random", killer="random", games=50_000)
    cubes = results.table("histograms").query("quantity == 'cubes'")
    assert dict(zip(cubes.value, cubes.games, strict=True)) == {3 * players * (players - 1): 50_000}


@pytest.mark.parametrize("players", [3, 4, 5, 6])
@pytest.mark.parametrize("mode", ["basic", "intermediate", "essential"])
def test_a_random_killer_takes_1_2_cubes_from_each_survivor(players, mode):
    results = tb.sweep("escalpo", players=players, mode=mode, survivor=GREEDY, killer="random", games=500_000)
    assert_measure(measure(results, "killer_cubes"), 1.2 * (players - 1))


def test_six_player_hunter():
    results = tb.sweep("escalpo", **USUAL | {"players": 6}, games="2M")
    assert_measure(measure(results, "killer_cubes"), 6.502, 0.001)


def test_the_enumeration_gives_a_known_figure():
    figures = exact_figures(["Zeca", "Serena", "Tati"], GREEDY, "forgetful:lean=3", {})
    assert figures["Zeca"] == pytest.approx(0.40554, abs=ROUNDING)


@pytest.mark.parametrize(
    ("survivor", "killer", "rules"),
    [
        (GREEDY, HUNTER, {"bonus": 2, "killing": "survivor"}),
        (GREEDY, "forgetful:lean=3", {"bonus": 0, "killer_cards": [2, 0, 4]}),
        ("greedy:lean=0.5", "habit:lean=3", {"bonus.Serena": 3, "preferred.Tati": "none"}),
        (GREEDY, HUNTER, {"preferred.Serena": "steal", "preferred.Tati": "food"}),
        (GREEDY, HUNTER, {"preferred.Zeca": "meditate", "killer_cards": [1, 1, 5]}),
    ],
)
def test_changed_rules_against_enumeration(survivor, killer, rules):
    cast = ["Zeca", "Serena", "Tati"]
    study = USUAL | {"survivor": survivor, "killer": killer}
    results = tb.sweep("escalpo", **study, set=rules | {"cast": cast}, games="3M")
    exact = exact_figures(cast, survivor, killer, rules)
    assert set(results.win_rates.name) == {*cast, "1", "2", "3"}
    for name in cast:
        assert_rate(win_rate(results, name), exact[name])
    for name in ("killer_cubes", "survivor_cubes", "shared_win"):
        assert_measure(measure(results, name), exact[name])


def test_a_listed_cast_sits_in_its_order():
    rules = {"cast": "Tati/Zeca", "seating": "listed"}
    results = tb.sweep("escalpo", **USUAL | {"killer": "forgetful"}, set=rules, games=40_000)
    assert win_rate(results, "Tati").win_rate == win_rate(results, 1).win_rate
    assert win_rate(results, "Zeca").win_rate == win_rate(results, 2).win_rate
    assert win_rate(results, "Serena").games == pytest.approx(10_000, abs=4 * 87)


def test_a_what_if_counts_games_that_outrun_the_box():
    results = tb.sweep("escalpo", **USUAL | {"players": 6}, set={"bonus": 2}, games=20_000)
    cubes = results.table("histograms").query("quantity == 'cubes'")
    assert measure(results, "over_supply").value == cubes.games[cubes.value > 120].sum() / 20_000 > 0
