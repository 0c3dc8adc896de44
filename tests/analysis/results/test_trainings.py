"""Learned verdicts over many seeds, on made-up trainings that differ by a known amount."""

import dataclasses
import functools

import numpy as np
import pytest
from scipy import stats

import tabletop_balance as tb
from tabletop_balance._runs.runner import games_for_precision, games_worth_playing
from tabletop_balance.analysis.results import targets, trainings
from tabletop_balance.analysis.results.run import tags_of
from tabletop_balance.analysis.results.tournament import contests
from tests import made_up, made_up_learning
from tests import made_up_endings as endings
from tests.made_up_learning import with_learned, wobble

SEEDS = 100
MOST_MISSES = stats.binom.isf(0.01, SEEDS, 0.05)


@functools.cache
def planned(game=made_up.GAME, players=3, strategy="shy"):
    return with_learned(made_up.plan(game, players=players, strategy=strategy))


def alike(manifest, seed, spread, games=200_000, only=None):
    """All seats and characters are equal over all possible trainings, though not in any one."""
    random = np.random.default_rng(seed)

    def edges(setting):
        if only:
            return {only: random.normal(0, spread) * (setting.players == 3)}
        return wobble(random, list("1234"[: setting.players]), spread) | wobble(random, setting.cast, spread)

    def training(number):
        measures = {"jackpots": 2 + random.normal(0, 10 * spread)}
        return made_up.results(manifest, edges, games=games // 4, measures=lambda _: measures, seed=[seed, number])

    return made_up_learning.results(manifest, training)


@pytest.mark.parametrize(("spread", "only"), [(0.002, None), (0.004, None), (0.03, None), (0.01, "Ada")])
def test_all_intervals_hold_together_and_equals_are_never_called_unequal(spread, only):
    runs = [alike(planned(players=(2, 3, 4)), seed, spread, only=only)._run for seed in range(SEEDS)]
    assert sum(any(not rate.low <= rate.fair <= rate.high for rate in run.rates) for run in runs) <= MOST_MISSES
    assert sum(any(rate.verdict.endswith("powered") for rate in run.rates) for run in runs) <= 2
    jackpots = [run.results[0].measures["jackpots"] for run in runs]
    assert sum(not each.low <= 2 <= each.high for each in jackpots) <= MOST_MISSES


def test_the_dice_alone_would_prove_an_imbalance_that_training_invented():
    run = alike(planned(), 0, 0.04)._run
    assert any(
        abs(row.estimate.value - row.fair) > 0.015 > row.estimate.high - row.estimate.low
        for row in run.results[0].dice_rows
    )
    assert {rate.verdict for rate in run.rates} == {"undecided"}
    assert all(rate.needs_effort for rate in run.rates)


@pytest.mark.parametrize(("players", "spread"), [(2, 0), (3, 0.001), ((2, 3, 4), 0.001)])
def test_nine_in_ten_equals_come_out_fair_on_the_games_worth_playing(players, spread):
    manifest = planned(players=players)
    games = max(games_worth_playing(each, 0.01) for each in alike(manifest, 0, spread, 200_000)._run.results)
    assert 150_000 < games < 600_000
    rates = [rate for seed in range(SEEDS // 2) for rate in alike(manifest, seed, spread, games)._run.rates]
    assert np.mean([rate.verdict == "fair" for rate in rates]) > 0.9
    assert np.mean([rate.needs_effort for rate in rates]) < 0.02


def test_games_are_not_wasted_on_trainings_that_differ():
    result = alike(planned(), 0, 0.04, 40_000)._run.results[0]
    assert games_worth_playing(result, 0.01) == games_for_precision(result, 0.02) == 40_000


def test_a_lone_figure_gets_students_interval():
    shares = [0.40, 0.43, 0.47, 0.41]
    parts = [[10**8, int(10**8 * share), 10**8, int(10**8 * share), int(10**8 * share), 10**8] for share in shares]
    found = trainings.ratio(np.sum(parts, axis=0), parts, is_rate=True)
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 3, np.mean(shares), stats.sem(shares)))


def test_fewer_than_four_trainings_decide_nothing():
    result = alike(planned(), 0, 0)._run.results[0]
    three = {name: counts for name, counts in result.tallies.items() if ":3:" not in name}
    assert {(rate.low, rate.high) for rate in dataclasses.replace(result, tallies=three).rates} == {(0, 1)}


def test_other_rows_keep_their_values_in_a_sweep_and_in_a_comparison():
    both = alike(planned(strategy=("bold", "shy")), 0, 0.01)
    bold = both._run.results[0]
    manifest = dataclasses.replace(both._run.manifest, settings=[bold.setting])
    alone = type(both)(type(both._run)(manifest, [bold.games], [bold.tallies]))
    assert both.win_rates.iloc[:8].equals(alone.win_rates)
    assert [pair.new.rows for pair in tb.compare(both, both)._pairs] == [8, 8]


def test_retraining_is_no_change_and_no_missed_target():
    changed = with_learned(made_up.plan(players=3, strategy="shy", set={"goal": 9}))
    pairs = [tb.compare(alike(planned(), seed, 0.02), alike(changed, seed + 99, 0.02))._pairs[0] for seed in range(20)]
    assert sum(any(shift.moved for shift in pair.shifts) for pair in pairs) <= 1
    goals = [targets.Target("seats"), targets.Target("characters")]
    assert not any(targets.miss([pair.new], goals).failed for pair in pairs)


@pytest.mark.parametrize(
    ("game", "players", "play", "usual", "spread"),
    [
        (endings.TOGETHER, 2, endings.together, 0.5, 0.06),
        (endings.SIDES, 4, endings.one_spy, 0.5, 0.06),
        (endings.ALONE, 1, endings.alone, 20, 1),
    ],
    ids=["co-op", "teams", "solo"],
)
def test_every_ending_allows_for_its_trainings(game, players, play, usual, spread):
    manifest, random, misses, tag_misses = planned(game, players), np.random.default_rng(0), 0, 0

    def table(setting, games, dice):
        return play(setting, games, dice, usual + random.normal(0, spread), helps=random.normal(0, spread / 2, 5))

    for seed in range(SEEDS):
        found = made_up_learning.results(
            manifest, lambda n, s=seed: endings.results(manifest, table, 3000, seed=[s, n])
        )
        (result,) = found._run.results
        held = [(rate.gap, 0) for rate in result.rates] + [(each.edge.gap, 0) for each in result.scores if each.edge]
        held += [(each.average, usual) for each in result.scores[-1:]]
        misses += any(not figure.low <= truth <= figure.high for figure, truth in held)
        tag_misses += any(not tag.wins.low <= 2 / 3 <= tag.wins.high for tag in tags_of(result))
    assert len(held) > 5
    assert max(misses, tag_misses) <= MOST_MISSES


def test_a_tournament_allows_for_the_trainings():
    plan = made_up.plan(kind="tournament", players=2, strategy=["bold", "shy"])
    settings = [
        dataclasses.replace(each, learned={"strategy": "0"} if "shy" in each.varied.values() else {})
        for each in plan.settings
    ]
    manifest = dataclasses.replace(plan, settings=settings)

    def training(number):
        def edges(setting):
            return {str(setting.varied["seat"]): (0.05, -0.03, 0.04, 0.02)[number] * bool(setting.learned)}

        return made_up.results(manifest, edges, games=10**8)

    (contest,) = contests(made_up_learning.results(manifest, training)._run)
    learned, written = contest.win_rate("shy", "bold"), contest.win_rate("bold", "bold")
    assert learned.value == pytest.approx(0.52, abs=1e-3)
    assert learned.low < 0.45 < 0.499 < written.low
    assert not contest.beats("shy", "bold")
