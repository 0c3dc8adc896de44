import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import tabletop_balance as tb
from tabletop_balance.analysis.results import statistics
from tests.helpers import USUAL, measure

SEEDS = range(400)
# Of 400 runs that each miss one time in 20, more than this many miss once in a thousand tries.
MOST_MISSES = stats.binom.ppf(0.999, len(SEEDS), 0.05)
FORGETFUL = USUAL | {"killer": "forgetful:lean=3"}


@pytest.mark.parametrize(
    ("wins", "games", "expected"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson_intervals_are_newcombes(wins, games, expected):
    rate = statistics.ratio([games, wins, games, wins, wins, games], is_rate=True)
    assert (rate.low, rate.high) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(("wins", "games"), [(0, 1), (1, 1), (0, 20), (20, 20), (81, 263)])
def test_without_shared_wins_the_interval_is_the_exact_binomial_one(wins, games):
    rate = statistics.win_rate([games - wins, wins], rows=10)
    exact = stats.binomtest(wins, games).proportion_ci(1 - 0.05 / 10)
    assert (rate.low, rate.high) == pytest.approx(tuple(exact))


@given(st.lists(st.integers(0, 300), min_size=2, max_size=7).filter(lambda counts: sum(counts) > 1))
def test_a_shared_win_is_split_with_its_true_variance(outcomes):
    shares = np.repeat([0, *(1 / np.arange(1, len(outcomes)))], outcomes)
    rate = statistics.win_rate(outcomes)
    assert (rate.value, rate.std_error) == pytest.approx((shares.mean(), stats.sem(shares)))
    assert 0 <= rate.low <= rate.value <= rate.high <= 1
    assert rate.low < rate.high


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.261, 0.3, "overpowered"),
        (0.259, 0.3, "undecided"),
        (0.241, 0.259, "fair"),
        (0.239, 0.259, "undecided"),
        (0.2, 0.239, "underpowered"),
    ],
)
def test_verdicts(low, high, verdict):
    assert statistics.verdict(low, high, fair=0.25, margin=0.01) == verdict


def power(games, rate, fair):
    """By exact sums over the numbers of wins, from the end that the rate lies toward."""
    wins = np.arange(games + 1)[:: -1 if rate > fair else 1]
    telling = stats.binom.pmf(wins, games, fair).cumsum() <= 0.05
    return stats.binom.pmf(wins, games, rate)[telling].sum()


@pytest.mark.parametrize("fair", [1 / 2, 1 / 3, 1 / 4, 1 / 6])
def test_playtests_needed_are_the_fewest_from_which_on_the_gap_shows_four_times_in_five(fair):
    for rate in (0, 0.02, 0.11, 0.4055, 0.6, 0.75, 0.9, 1):
        games = statistics.playtests_needed(rate, fair)
        assert power(games - 1, rate, fair) < 0.8, rate
        assert min(power(more, rate, fair) for more in range(games, games + 120)) >= 0.8, rate


@pytest.mark.parametrize("gap", [0.0011, 0.0009, -0.0009])
def test_playtests_needed_for_a_tiny_gap(gap):
    games = statistics.playtests_needed(0.25 + gap, 0.25)
    assert 0.8 <= power(games, 0.25 + gap, 0.25) < 0.803


def all_covered(results):
    """Against the forgetful killer Zeca wins .40554, and the other five share the rest."""
    rates = results.win_rates
    exact = np.where(rates.by == "seat", 1 / 3, np.where(rates.name == "Zeca", 0.40554, (2 - 0.40554) / 5))
    return ((rates.low <= exact) & (exact <= rates.high)).all()


@pytest.mark.parametrize("games", [12, 3000])
def test_all_of_a_runs_win_rates_are_covered_together(games):
    misses = sum(not all_covered(tb.sweep("escalpo", **FORGETFUL, games=games, seed=seed)) for seed in SEEDS)
    assert misses <= MOST_MISSES
    assert misses >= 5 or games < 100  # Nor are they needlessly wide.


def test_measures_are_covered_though_rounds_are_not_independent():
    runs = [tb.sweep("escalpo", **FORGETFUL, games=2000, seed=seed) for seed in SEEDS]
    for name, exact in {"killer_cubes": 2.94214, "survivor_cubes": 1.97012, "shared_win": 0.07314}.items():
        misses = sum(not measure(run, name).low <= exact <= measure(run, name).high for run in runs)
        assert 7 <= misses <= MOST_MISSES, name


def test_a_fair_game_is_seldom_called_unfair_even_with_no_margin():
    runs = (tb.sweep("escalpo", **USUAL, games=3000, seed=seed, margin=0) for seed in SEEDS)
    assert sum(run.win_rates.verdict.str.endswith("powered").any() for run in runs) <= MOST_MISSES


def test_stopping_at_a_precision_keeps_the_coverage():
    runs = [tb.sweep("escalpo", **FORGETFUL, precision=1.5, seed=seed) for seed in SEEDS]
    assert sum(not all_covered(run) for run in runs) <= MOST_MISSES
    for rates in (run.win_rates for run in runs):
        reach = np.maximum(rates.high - rates.win_rate, rates.win_rate - rates.low).max()
        assert 0.013 < reach <= 0.015


def test_precision_is_the_same_on_any_number_of_threads():
    one, seven = (tb.sweep("escalpo", **USUAL, precision=0.1, threads=threads).win_rates for threads in (1, 7))
    assert one.equals(seven)


def test_precision_warns_when_games_run_out():
    with pytest.warns(tb.BalanceWarning, match="--games ran out"):
        results = tb.sweep("escalpo", **USUAL, precision=0.1, games=5000)
    assert results.win_rates.games.max() == 5000


@pytest.mark.parametrize("games", [1, 5, 2000])
def test_the_games_advised_for_an_undecided_run_decide_it(balance, games):
    flags = "escalpo --players 3 --mode basic --survivor random --killer random --no-report --check"
    advice = balance(f"sweep {flags} --games {games}", code=3).said.rpartition("undecided: about ")[2].split()[0]
    assert "Check passed" in balance(f"sweep {flags} --games {advice}").out
