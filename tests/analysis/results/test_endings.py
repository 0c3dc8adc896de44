"""The rows of co-operative, team and solo games, against chances that are known."""

import functools

import numpy as np
import pytest

from tabletop_balance._api.results import check
from tabletop_balance.analysis.results import rows as building
from tests import made_up
from tests import made_up_endings as games
from tests.made_up_endings import ALONE, SIDES, THREE_SIDES, TOGETHER

SEEDS = 200
MOST_MISSES = 17  # Of runs that miss 5 times in 100, more than this is a 1 in 100 chance.


@functools.cache
def planned(game, players, **given):
    return made_up.plan(game, players=players, strategy="bold", **given)


def rows(results):
    return {(row["by"], row["name"]): row for row in results._sheets()["win_rates"]().rows}


def played(manifest, play, count, seed=0, **given):
    return games.results(manifest, functools.partial(play, **given), count, seed=seed)


def rates(*arguments, **given):
    return played(*arguments, **given)._run.rates


@pytest.mark.parametrize(
    ("chance", "verdict", "outcome"),
    [
        (0.85, "too easy", "failed"),
        (0.2, "too hard", "failed"),
        (0.45, "on target", "passed"),
        (0.6, "undecided", "undecided"),
    ],
)
def test_the_table_is_judged_against_its_band(chance, verdict, outcome):
    results = played(planned(TOGETHER, 5), games.together, 20_000, chance=chance)
    assert list(rows(results)) == [("table", "table")]
    assert rows(results)["table", "table"]["verdict"] == verdict
    assert check(results).outcome == outcome
    assert "every character is in every game" in " ".join(results.summary().split())


def test_a_character_is_judged_against_the_games_without_them():
    results = played(planned(TOGETHER, 2, margin=2), games.together, 200_000, chance=0.7, helps=(0.2, 0, 0, 0, 0))
    ada, bo = rows(results)["character", "Ada"], rows(results)["character", "Bo"]
    assert (ada["win_rate"], ada["fair"], ada["verdict"]) == (
        pytest.approx(0.9, abs=0.005),
        pytest.approx(0.7, abs=0.005),
        "overpowered",
    )
    # Ada is at a quarter of Bo's tables, and at half of the others.
    assert (bo["win_rate"], bo["fair"]) == pytest.approx((0.75, 0.8), abs=0.005)
    assert "Which character helps most? Ada does. " in results.summary()


def test_a_character_who_always_plays_is_not_judged():
    manifest = made_up.plan(TOGETHER, players=2, strategy="bold", set={"cast": "Ada/any"})
    run = played(manifest, games.together, 100, chance=0.5)._run
    assert [rate.name for rate in run.rates] == ["table", "Bo", "Cy", "Di", "Ed"]
    assert run.results[0].rows == 5


@pytest.mark.parametrize("count", [12, 1500])
def test_cooperative_intervals_hold_together(count):
    wins, gaps = [0.72, 0.9, *[0.675] * 4], [0.72 - 0.5, 0.9 - 0.6, *[0.675 - 0.75] * 4]
    helps, misses = (0.3, 0, 0, 0, 0), 0
    for seed in range(SEEDS):
        found = rates(planned(TOGETHER, 2), games.together, count, seed, chance=0.6, helps=helps)
        misses += any(
            rate.gap.low > gap or rate.gap.high < gap or not rate.low <= win <= rate.high
            for rate, gap, win in zip(found, gaps, wins, strict=True)
        )
    assert misses <= MOST_MISSES


@pytest.mark.parametrize("seats", [None, (1, 0, 0, 0, 0), (0.6, 0.1, 0.1, 0.1, 0.1)])
def test_one_spy_against_four_by_a_coin_is_fair_in_every_row(seats):
    results = played(planned(SIDES, 5, margin=2), games.one_spy, 40_000, chance=0.5, seats=seats)
    assert {row["verdict"] for row in rows(results).values()} == {"fair"}
    assert check(results) == ("passed", "Check passed: all 12 win rates are fair.")


def test_a_strong_team_is_blamed_and_not_the_seat_that_is_often_on_it():
    seats = (0.6, 0.1, 0.1, 0.1, 0.1)
    found = rows(played(planned(SIDES, 5, margin=2), games.one_spy, 40_000, chance=0.8, seats=seats))
    unfair = {name: row["verdict"] for (_, name), row in found.items() if row["verdict"] != "fair"}
    assert unfair == {"Crew": "underpowered", "Spy": "overpowered"}
    assert found["seat", "1"]["fair"] == pytest.approx(0.6 * 0.8 + 0.4 * 0.2, abs=0.01)


@pytest.mark.parametrize("count", [12, 1000])
def test_team_intervals_hold_together(count):
    # Ada wins 90 in 100 as the spy, and the others 65. So spies win 70, and Ada's crew never faces her.
    ada, other = 0.2 * 0.9 + 0.8 * 0.35, 0.2 * 0.65 + 0.8 * (0.25 * 0.1 + 0.75 * 0.35)
    gaps, misses = [-0.2, 0.2, ada - 0.38, *[other - 0.38] * 4, *[0] * 5], 0
    for seed in range(SEEDS):
        found = rates(planned(SIDES, 5), games.one_spy, count, seed, chance=0.65, helps=(0.25, 0, 0, 0, 0))
        misses += any(not rate.gap.low <= gap <= rate.gap.high for rate, gap in zip(found, gaps, strict=True))
    assert misses <= MOST_MISSES


def test_the_error_of_a_gap_allows_for_teammates_winning_together(monkeypatch):
    errors, gaps = [], []
    widened = building._widened
    monkeypatch.setattr(
        building,
        "_widened",
        lambda row, error, *rest: errors.append(error) or widened(row, error, *rest),
    )
    for seed in range(SEEDS):
        found = rates(
            planned(SIDES, 4), games.one_spy, 500, seed, chance=0.6, seats=(0.7, 0.1, 0.1, 0.1), helps=(0.3, 0, 0, 0, 0)
        )
        gaps.append([rate.excess for rate in found[2:]])
    assert np.reshape(errors, (SEEDS, -1)).mean(axis=0) == pytest.approx(np.std(gaps, axis=0), rel=0.15)


def test_a_team_is_judged_in_the_games_that_it_plays():
    def play(setting, count, random):
        has_fool = random.random(count) < 0.5
        team = np.zeros((count, 5), int)
        team[:, 0], team[:, 1] = 1, 2 * has_fool
        winner = np.where(has_fool, random.choice(3, count, p=[0.5, 0.3, 0.2]), random.random(count) < 3 / 8)
        return games.in_teams(games.deal(setting, count, random), team, winner, 3)

    found = rows(games.results(planned(THREE_SIDES, 5, margin=2), play, 40_000))
    teams = [found["team", name] for name in ("Crew", "Spy", "Fool")]
    assert [row["fair"] for row in teams] == pytest.approx([(0.5 + 5 / 8) / 2, (0.3 + 3 / 8) / 2, 0.2], abs=0.002)
    assert {row["verdict"] for row in teams} == {"fair"}
    assert teams[2]["games"] == pytest.approx(20_000, rel=0.03)


def test_a_solo_score_is_told_and_no_win_rate():
    results = played(planned(ALONE, 1), games.alone, 50_000, average=20, helps=(2, 0, 0, 0, 0))
    scores = results.table("scores").set_index("name")
    assert results.win_rates.empty
    assert scores.loc["Ada", ["value", "std_dev", "fair"]].tolist() == pytest.approx([22, 2, 20], abs=0.06)
    assert scores.loc["Ada", ["p10", "p50", "p90", "verdict"]].tolist() == [19, 22, 25, "overpowered"]
    assert check(results).outcome == "failed"
    assert "win" not in results.summary()
    bins = results.table("histograms").query("name == 'Bo'")
    assert (bins.value.tolist(), bins.games.sum()) == (list(range(17, 24)), scores.games["Bo"])


def test_solo_intervals_hold_together():
    gaps, misses = [2, *[-0.5] * 4], 0
    for seed in range(SEEDS):
        (result,) = played(planned(ALONE, 1), games.alone, 200, seed, average=20, helps=(2, 0, 0, 0, 0))._run.results
        found = [each.edge.gap for each in result.scores[:-1]]
        misses += any(not each.low <= gap <= each.high for each, gap in zip(found, gaps, strict=True))
    assert misses <= MOST_MISSES


def test_a_tag_shows_company_and_counts_toward_no_verdict():
    results = played(planned(TOGETHER, 5), games.together, 20_000, chance=0.5)
    (tag,) = results.table("tags").itertuples()
    assert tag.low < 0.4 / (0.4 + 0.2) < tag.high
    assert tag.tagged_seats == pytest.approx(20_000 * 5 * 0.3, rel=0.02)
    assert "need not be the cause" in " ".join(results.summary().split())
    assert check(results).outcome == "passed"
