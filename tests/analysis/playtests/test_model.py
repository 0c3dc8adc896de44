"""The model, against another library's and against made-up logs whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import softmax

from tabletop_balance.analysis.playtests import logit, model
from tabletop_balance.analysis.playtests.analysis import Analysis
from tabletop_balance.analysis.playtests.plays import Entrant, Play
from tests.analysis.playtests.made_up import KEPT, UNEVEN, UNSEATED, WORLDS, World, holds, record, version_of, widths


def test_without_shrinkage_the_fit_is_that_of_statsmodels():
    from statsmodels.discrete.conditional_models import ConditionalLogit

    rng = np.random.default_rng(1)
    sizes = rng.integers(2, 6, 80)
    table = np.repeat(np.arange(len(sizes)), sizes)
    players = np.eye(3)[rng.integers(0, 3, len(table)), :2]
    design = np.hstack([rng.integers(0, 2, (len(table), 3)), players])
    form = design @ [0.8, -0.5, 0.0, 0.3, 1.0] + rng.gumbel(size=len(table))
    won = (form == np.array([form[table == each].max() for each in table])).astype(float)
    theirs = ConditionalLogit(won, design, groups=table).fit(method="newton")
    ours = logit.fit(logit.Contests(sparse.csr_array(design), sizes), won, 1e-10 * np.eye(3), skill_spread=1e5)
    assert [*ours.effects, *ours.skills] == pytest.approx(theirs.params, abs=1e-5)
    assert ours.covariance == pytest.approx(theirs.cov_params()[:3, :3], abs=1e-4)


def test_with_shrinkage_and_shared_wins_the_fit_is_the_top_of_the_posterior():
    fitted = version_of(World(UNEVEN, experts=1, shared_wins=0.3).plays(40, 1)).model
    contests, precision = fitted.problem()
    design, fixed = contests.design.toarray(), len(precision)

    def depth(values):
        form = (design @ values).reshape(-1, 4)
        fit = fitted.shares @ (form - np.log(np.exp(form).sum(axis=1, keepdims=True))).ravel()
        skills = values[fixed:] / fitted.fit.skill_spread
        return values[:fixed] @ precision @ values[:fixed] / 2 + skills @ skills / 2 - fit

    assert [*fitted.fit.effects, *fitted.fit.skills] == pytest.approx(minimize(depth, 0 * design[0]).x, abs=1e-3)


def test_the_covariance_is_that_of_the_whole_curvature_written_out():
    fitted = version_of(World(UNEVEN, players=100, experts=5).plays(300, 1)).model
    (contests, precision), fit = fitted.problem(), fitted.fit
    design, fixed = contests.design.toarray().reshape(300, 4, -1), len(precision)
    chances = softmax(design @ [*fit.effects, *fit.skills], axis=1)
    centred = design - np.einsum("pe,pec->pc", chances, design)[:, None]
    curvature = np.einsum("pe,pec,ped->cd", chances, centred, centred, optimize=True)
    curvature += block_diag(precision, np.eye(len(fit.skills)) / fit.skill_spread**2)
    assert fit.covariance == pytest.approx(np.linalg.inv(curvature)[:fixed, :fixed], abs=1e-6)


def test_a_sample_of_deals_gives_the_rates_of_them_all(monkeypatch):
    plays = World({f"Deck {n}": n / 20 for n in range(28)}).plays(600, 1)
    exact = version_of(plays)
    monkeypatch.setattr(model, "_MOST_DEALT_CELLS", 300_000)
    sampled = [rate.value for rate in version_of(plays).rates]
    assert sampled != [rate.value for rate in exact.rates]
    assert sampled == pytest.approx([rate.value for rate in exact.rates], abs=0.01)


def test_counts_are_plain_and_a_shared_win_is_split():
    plays = World(UNEVEN, sizes=(2, 4), shared_wins=0.5).plays(50, 1)
    rows = Analysis(record(plays)).sheets()["win_rates"]().rows
    assert len(rows) == 5 + 2 + 5 + 4
    for row in rows:
        shares = [
            each.won / sum(other.won for other in play.entrants)
            for play in plays
            for each in play.entrants
            if len(play.entrants) == row["players"] and row["name"] in (each.character, str(each.seat))
        ]
        assert (row["games"], row["win_rate"]) == (len(shares), pytest.approx(np.mean(shares)))
        assert row["fair"] == 1 / row["players"]


@pytest.mark.parametrize(("plays", "logs", "least"), [(30, 10, 72), (100, 10, 72), (1000, 2, 13)])
def test_intervals_keep_their_coverage(plays, logs, least):
    """At 95 in 100, fewer than `least` hold under once in fifty. The benchmark has the long form."""
    worlds = [
        world for world in WORLDS.values() if world.luck == "gumbel" and world.players != 40 and world.experts < 2
    ]
    held = [holds(version_of(w.plays(plays, seed)), t) for w in worlds for t in [w.truth()] for seed in range(logs)]
    assert len(held) == 8 * logs
    assert sum(held) >= least


def test_without_seats_intervals_hold_and_are_about_as_narrow_as_a_plain_counts():
    """At 95 in 100, fewer than 47 of 54 hold under once in a hundred. The benchmark has the long form."""
    held = 0
    for name, world in UNSEATED.items():
        truth, versions = world.truth(), [version_of(world.plays(100, seed)) for seed in range(6)]
        held += sum(holds(each, truth) for each in versions)
        if not world.one_sided:  # There a keeper's skill must also be learnt.
            assert np.mean([width for each in versions for width in widths(each)]) < 1.2, name
    assert held >= 47


@pytest.mark.parametrize("seated", [0, 1, 5])
def test_seats_that_were_seldom_logged_do_not_blur_a_character(seated):
    cast = ["Ash", "Elm", "Fir"]
    winners = ["Ash", "Ash", "Elm", "Ash", "Ash", "Ash", "Fir", "Ash"] * 8
    plays = [
        Play(
            "log.csv",
            "",
            [
                Entrant("", each, (n + at) % 3 + 1 if n < seated else None, each == winner)
                for at, each in enumerate(cast)
            ],
        )
        for n, winner in enumerate(winners)
    ]
    ash = version_of(plays).overall[0]
    assert (ash.verdict, ash.value) == ("overpowered", pytest.approx(0.75, abs=0.03))
    assert (ash.low, ash.high) == pytest.approx((0.58, 0.86), abs=0.05)


def test_a_strong_keepers_wins_do_not_go_to_the_characters_that_only_they_play():
    plays = replace(KEPT, characters=dict.fromkeys("ABCDEFGH", 0.0), expert_skill=2.5).plays(1200, 1)
    own = [play for play in plays if all((each.character < "E") == bool(each.player) for each in play.entrants)]
    rates = version_of(own).overall
    assert min(rate.wins / rate.games for rate in rates[:4]) > 0.8
    assert {rate.verdict for rate in rates} == {"undecided"}


def test_intervals_are_no_wider_than_they_need_be():
    world = World(UNEVEN)
    ash = [version_of(world.plays(200, seed)).overall[0] for seed in range(30)]
    assert 0.7 < np.std([each.value for each in ash]) / np.mean([each.std_error for each in ash]) < 1.3
    assert sum(each.verdict == "overpowered" for each in ash) >= 26


@pytest.mark.parametrize("plays", [30, 100, 1000])
def test_the_best_players_favourite_is_not_called_overpowered(plays):
    version = version_of(World(experts=1, reserved=True, expert_skill=2.0).plays(plays, 1), show_names=True)
    ash = version.overall[0]
    assert ash.wins / ash.games > 0.5
    assert (ash.name, ash.verdict, ash.is_tied, ash.more_plays) == ("Ash", "undecided", True, None)
    (pairing,) = version.pairings
    assert (pairing.name, pairing.regular, pairing.times) == ("Ash", "P1", plays)
    assert pairing.give_to != "P1"
    assert pairing.instead != "Ash"


def test_a_crowd_of_experts_with_short_habits_does_not_frame_their_favourite():
    world = World(players=200, experts=40, reserved=True)
    assert [version_of(world.plays(100, seed)).overall[0].verdict for seed in range(10)] == ["undecided"] * 10


def test_the_advised_swap_settles_it():
    strong = {"Ash": 1.5, "Birch": 0.0, "Cedar": 0.0, "Elm": 0.0}
    habit = World(strong, experts=1, expert_skill=0.0, reserved=True).plays(100, 1)
    swapped = World(strong, experts=1, expert_skill=0.0, reserved=True, loyalty=0.0).plays(60, 1)
    assert version_of(habit).overall[0].is_tied
    assert version_of(habit + swapped).overall[0].verdict == "overpowered"


def test_the_best_players_usual_seat_is_not_called_overpowered():
    plays = World(experts=1, reserved=True, expert_skill=2.0).plays(100, 1)
    for play in plays:
        ordered = sorted(play.entrants, key=lambda each: each.player != "P1")
        play.entrants = [each._replace(seat=n, character="") for n, each in enumerate(ordered, 1)]
    first = version_of(plays).overall[0]
    assert (first.by, first.name, first.is_tied) == ("seat", "1", True)


def test_a_character_that_keeps_its_seat_is_not_told_from_it():
    plays = World({"Ash": 1.0, "Elm": 0.0}, sizes=(2,)).plays(200, 1)
    for play in plays:
        play.entrants = [each._replace(seat=1 if each.character == "Ash" else 2) for each in play.entrants]
    version = version_of(plays)
    assert version.fixed_seats == {"Ash": 1, "Elm": 2}
    assert {(rate.verdict, rate.more_plays) for rate in version.rates} == {("undecided", None)}


def test_knowing_only_who_began_gives_the_first_seats_rate():
    world = World(seats=(0.7, 0.0, 0.0, 0.0))
    plays = world.plays(1000, 1)
    for play in plays:
        play.entrants = [each if each.seat == 1 else each._replace(seat=None) for each in play.entrants]
    (first,) = [rate for rate in version_of(plays).rates if rate.by == "seat"]
    assert (first.name, first.verdict) == ("1", "overpowered")
    assert first.low < world.truth()[4, "seat", "1"] < first.high


def test_each_of_several_roles_is_judged():
    plays = World(UNEVEN).plays(500, 1)
    for number, play in enumerate(plays):
        mats = [f"Mat {(number + n) % 4}" for n in range(4)]
        play.entrants = [
            e._replace(character=f"{mat}／{e.character}") for e, mat in zip(play.entrants, mats, strict=True)
        ]
    verdicts = {rate.name: rate.verdict for rate in version_of(plays).rates if rate.by == "character"}
    assert verdicts["Ash"] == "overpowered"
    assert [verdicts[f"Mat {n}"] for n in range(4)] == ["undecided"] * 4


def test_the_plays_said_to_be_needed_are_about_enough():
    world = World({"Ash": 0.6, "Birch": 0.0, "Cedar": 0.0, "Elm": 0.0})
    true = world.truth()[4, "character", "Ash"]
    needed = 60 + version_of(world.plays(60, 1)).overall[0].more_plays_to_see(true - 0.26, (true + 0.25) / 2)
    assert (
        18 <= sum(version_of(world.plays(needed, seed)).overall[0].verdict == "overpowered" for seed in range(30)) < 30
    )


def test_one_play_decides_nothing():
    version = version_of([Play("log.csv", "row 2", [Entrant("", "Ash", 1, True), Entrant("", "Elm", 2)])])
    assert {rate.verdict for rate in version.rates} == {"undecided"}
    assert all(rate.low < 0.2 and rate.high > 0.8 for rate in version.rates)
