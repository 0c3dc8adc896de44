"""`perfect` as a strategy, and what a report says of a proof."""

import dataclasses
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance._runs import proofs
from tabletop_balance._runs.output import RunOptions
from tabletop_balance._study import grid
from tabletop_balance._study.study import Study
from tabletop_balance.simulate.learning.ensemble import HALF_TRAINED, Gain, Reward, Rung
from tabletop_balance.simulate.solving import solver
from tests import made_up, made_up_learning
from tests.helpers import EXAMPLES, ROOT, pdf_pages, stored_bytes, win_rate, write
from tests.simulate.solving import games

NIM = """
    from typing import NamedTuple
    import tabletop_balance as tb

    class View(NamedTuple):
        left: int

    game = tb.Game("Nim", players=2, settings={"stones": 8})
    take = game.decision("take", View, options=range(1, 4))

    @game.rules
    def play(table, rules):
        left, seat = rules.stones, 0
        while (left := left - table.choose(take, seat, View(left))) > 0:
            seat = 1 - seat
        return seat
"""
PLAIN_NIM = NIM.replace("= rules.stones", '= eval("rules.stones")')


def said(results):
    return " ".join(results.summary().split())


def test_it_attains_the_value_that_it_proves():
    exact = win_rate(tb.sweep(games.pig, strategy="perfect", games=1), 1)
    played = tb.sweep(games.pig, strategy="perfect", games=40_000)._run.results[0].dice_rows[0].estimate
    assert (exact.low, exact.std_error) == (exact.high, 0)
    assert abs(played.value - exact.win_rate) < 4 * played.std_error < 0.011


@pytest.mark.parametrize("trap", [0, 3])
def test_views_of_objects_have_the_same_keys_in_every_form_of_play(trap):
    """A sweep plays its first games both plainly and compiled."""
    results = tb.sweep(games.traps, strategy="perfect", set={"trap": trap}, games=4000)
    result = results._run.results[0]
    assert abs(result.achievement.value - result.setting.proof["value"]) < 4 * result.achievement.std_error
    assert "Proved: with best play, the average score is" in said(results)


@pytest.mark.parametrize("small_graph", [solver._SMALL_GRAPH, 0])
def test_in_one_seat_it_never_loses_a_won_game_and_takes_the_chances_that_it_gets(monkeypatch, small_graph):
    monkeypatch.setattr(solver, "_SMALL_GRAPH", small_graph)
    monkeypatch.setattr(solver, "_FORMAT", f"whole up to {small_graph}")
    file = write("nim.py", NIM)
    second, first = (tb.sweep(file, strategy="random", set={f"strategy@{n}": "perfect"}, games=4000) for n in (2, 1))
    assert win_rate(second, 2).win_rate == 1
    assert win_rate(first, 1).win_rate > 0.6
    assert "Proved" not in said(first)


def test_the_report_leads_with_the_proof_and_shows_how_skill_moves_it(balance):
    write("nim.py", NIM)
    out = balance("sweep nim.py --strategy random --strategy perfect --set stones=12 --games 60000 --out run").said
    assert "Does going first win? No. Proved: seat 2 can always win, whatever seat 1 does." in out
    assert "seat 2 wins 50 games in 100 at random and 100 with best play." in out
    assert "It is fair at random, so it may be fair among people." in out
    assert "Proved: seat 2 can always win" in pdf_pages("run/report.pdf")[0]
    assert "Proved: seat 2" in said(tb.load("run"))
    assert "Seat 2 wins" in balance("replay run 9 --where strategy=perfect").said


@pytest.mark.filterwarnings("ignore:Nim is played in plain Python")
def test_a_plain_game_is_solved_and_played_alike_in_processes():
    write("nim.py", PLAIN_NIM)
    for threads in (1, 2):
        options = {"threads": threads, "out": f"run{threads}", "report": False}
        results = tb.sweep("nim.py", strategy="random", set={"strategy@2": "perfect"}, games=300, **options)
    assert win_rate(results, 2).win_rate == 1
    assert stored_bytes("run1") == stored_bytes("run2")


@pytest.mark.filterwarnings("ignore:Nim is played in plain Python")
def test_a_plain_game_with_many_lines_is_pruned():
    results = tb.sweep(write("nim.py", PLAIN_NIM), strategy="perfect", set={"stones": 15}, games=20, threads=1)
    assert "Proved: seat 1 can always win" in said(results)
    assert results._run.results[0].dice_rows[0].estimate.value == 1
    assert results._run.results[0].setting.proof["positions"] < 2000  # It has over 10,000 lines.


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (PLAIN_NIM, "--set stones=90", "too large for plain Python"),
        (
            NIM.replace("rules.stones,", "random.randint(5, 9),") + "\n    import random",
            "",
            "its luck cannot be listed",
        ),
        (NIM.replace("players=2", "players=3"), "", "it has 3 sides"),
    ],
)
def test_naming_it_in_vain_gives_the_cause_and_leaves_nothing(refused, text, flags, cause):
    write("nim.py", text)
    assert cause in refused(f"sweep nim.py --strategy perfect {flags} --out run")
    assert not Path("run").exists()


def default_styles(game, **given):
    study = Study(game).updated(**given)
    (builder,) = grid.builders(study)
    settings = proofs.with_perfect_play(study, builder, grid.plan(study, [builder]), RunOptions())
    return [(each.players, each.style) for each in settings if each.solvers]


def test_a_default_study_adds_it_only_where_it_solves_the_game():
    assert default_styles(games.pig) == [(2, "perfect play")]
    assert default_styles(games.secrets, set={"kind": "idle"}) == [(2, "perfect play")]
    assert not default_styles(games.secrets)
    assert not default_styles(games.pig, strategy="random")
    assert not default_styles(games.pig, learned=False)


def test_a_designers_own_perfect_keeps_the_name_and_proves_nothing():
    assert not default_styles(EXAMPLES / "shut_the_box.py")
    assert made_up.plan(EXAMPLES / "shut_the_box.py", strategy="perfect").settings[0].proof is None


def self_play(shares, challenger):
    """A made-up study of four in a row on 7 by 6, with seat 1's share by training, and a challenger's by seat."""
    game = ROOT / "bench" / "learning" / "games" / "connect.py"
    manifest = made_up.plan(game, strategy=["random", "learned"], set={"width": 7, "height": 6})
    gain = sum(challenger) / 2 - 0.5
    usual = made_up_learning.record()
    record = dataclasses.replace(
        usual,
        gains=[Gain("a challenger", True, gain, gain - 0.004, gain + 0.004, 50_000, challenger)],
        ladder=[*usual.ladder, Rung(HALF_TRAINED, HALF_TRAINED, Reward(0.5, 0, 5000, 0, [0.7, 0.3]))],
    )

    def training(number):
        return made_up.results(manifest, lambda each: {"1": shares[number] - 0.5 if each.learned else 0.0})

    return made_up_learning.results(manifest, training, lambda _setting: record)


@pytest.mark.parametrize(
    ("shares", "challenger"),
    [
        ([0.01] * 4, [0.6, 0.4]),  # It gains nothing on average, but overturns the game from the losing seat.
        ([0.01] * 4, [0.3, 1.0]),
        ([0.3] * 4, [0.3, 0.7]),  # Best play cannot have such a result.
        ([0.01, 0.01, 0.01, 0.2], [0.01, 0.99]),
    ],
)
def test_self_play_with_no_luck_names_no_side_unless_it_holds(shares, challenger):
    results = self_play(shares, challenger)
    assert set(results.win_rates[results.win_rates.strategy == "learned"].verdict) == {"undecided"}
    assert "Does going first win? Undecided." in said(results)
    assert "their wins do not tell who wins with best play" in said(results)


def test_self_play_that_withstands_a_challenger_names_a_side_but_proves_nothing():
    text = said(self_play([0.99] * 4, [0.99, 0.02]))
    assert "Does going first win? Yes. Seat 1 is overpowered" in text
    assert "That is not proved" in text
