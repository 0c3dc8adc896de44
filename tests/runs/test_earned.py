"""A verdict is earned, or it is undecided. Each game here is small enough to know its answer."""

import re

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.learning import assessment, config
from tests.helpers import win_rate, write
from tests.reports.test_sentences import answers

HEAD = """
    from typing import NamedTuple
    import numpy as np
    import tabletop_balance as tb

    class View(NamedTuple):
        cue: int
"""
# Ten right answers in a row open the safe, which no learner stumbles on. Otherwise a coin decides.
SAFE = (
    HEAD
    + """
    game = tb.Game("Safe", players=2{ending})
    dial = game.decision("dial", View, options=9)

    @dial
    def cracker(view, option):
        return option == view.cue

    @game.rules
    def play(table, rules):
        right = 0
        for step in range(10):
            cue = table.below(9)
            right += table.choose(dial, step % {cracking}, View(cue)) == cue
        return {result}
"""
)
RIVALS = SAFE.format(ending="", cracking=1, result="0 if right == 10 else table.below(2)")
TOGETHER = SAFE.format(
    ending=", cooperative=(0.4, 0.6)",
    cracking=2,
    result="table.all_win() if right == 10 or table.chance(0.5) else table.all_lose()",
)
# The first seat crosses by the bridge, which wins `bridge` games in ten, or by the ferry, which wins 68 in 100.
CROSSING = (
    HEAD
    + """
    game = tb.Game("Crossing", players=2, settings={"bridge": 8, "toll": 0})
    way = game.decision("way", View, options=["bridge", "ferry"])

    @game.rules
    def play(table, rules):
        chance = 10 * rules.bridge if table.choose(way, 0, View(0)) == 0 else 68
        return 0 if table.below(100) < chance - TOLL * rules.toll else 1
"""
)


@pytest.fixture(autouse=True)
def _short_trainings(monkeypatch, unsolved, untaught):
    monkeypatch.setattr(config, "DECISIONS", 100_000)
    monkeypatch.setattr(assessment, "_MOST_GAMES", 10_000)


def said(results):
    return " ".join(results.summary().split())


def test_a_script_that_beats_the_learned_player_leads_and_widens_its_table(balance):
    told = balance(f"sweep {write('safe.py', RIVALS)} --games 60k --no-report --check --out run", code=1).said
    assert "Does going first win? Yes. Seat 1 is overpowered: wins 100 games in 100" in told
    assert re.search(
        r"cracker wins 7[456] games in 100, and at a table of cracker the learned player wins 2[456]", told
    )
    assert 'the strongest play in this run: the strategy "cracker"' in told
    assert "Leave it" not in told
    assert "best play" not in told
    results = tb.load("run")
    seats = results.win_rates.set_index(["strategy", "name"])
    assert seats.verdict["random"].tolist() == ["fair"] * 2
    assert seats.verdict["learned"].tolist() == ["undecided"] * 2
    beyond = results.table("challengers").set_index("name").low["cracker"] - 0.015
    first = seats.loc["learned", "1"]
    assert beyond < first.high - first.win_rate < beyond + 0.03
    assert beyond < first.win_rate - first.low < beyond + 0.03
    ladder = results.table("ladder").set_index(["player", "among"]).value
    assert [ladder["cracker", "trained"], ladder["trained", "cracker"]] == pytest.approx([0.75, 0.25], abs=0.02)


def test_the_learned_player_alone_earns_no_verdict_there_but_its_figure_is_told(balance):
    line = f"{write('safe.py', RIVALS)} --strategy learned --games 60k --no-report"
    told = balance(f"sweep {line} --check", code=3).said
    assert re.search(r"Undecided\. Among players of this strength, seat \d wins 5\d\.\d games", told)
    assert re.search(r"The strategy cracker gains 2[456]\.\d points on the learned player", told)
    assert "Check undecided. 2 win rates are undecided because the learned player can be outplayed." in told
    assert "try learned:effort=4" in told
    tuning = tb.tune("safe.py", strategy="learned", games=60_000)
    assert not tuning.met
    assert "The strategy cracker gains" in said(tuning)


def test_a_strategy_from_another_file_meets_the_learned_player_too():
    write("safe.py", RIVALS.replace("option == view.cue", "option == 0"))
    write("mine.py", "from safe import dial\n\n@dial\ndef sure(view, option):\n    return option == view.cue\n")
    results = tb.sweep("safe.py", strategy=["mine.py:sure", "learned"], games=60_000)
    assert results.win_rates.query("strategy == 'learned'").verdict.tolist() == ["undecided"] * 2
    assert "Does going first win? Yes." in said(results)


def test_partners_who_gain_only_together_are_found_and_can_only_make_it_easier():
    results = tb.sweep(write("safe.py", TOGETHER), games=60_000)
    table = results.win_rates.set_index("strategy").loc["learned"]
    assert (table.verdict, table.low > 0.48, table.high > 0.95) == ("undecided", True, True)
    assert "How hard is it? Too easy" in said(results)


def test_advice_is_retested_by_players_who_learned_the_change(monkeypatch):
    monkeypatch.setattr(config, "DECISIONS", 800_000)  # A short training could not give up the bridge.
    results = tb.sweep(write("crossing.py", CROSSING.replace("TOLL", "0")), games=200_000, out="run", report=False)
    first = results.table("advice").query("name == '1'")
    assert first.changes.tolist() == ["bridge=6"] * 2
    assert first.win_rate.tolist() == pytest.approx([0.8, 0.68], abs=0.02)
    assert "none removes most of the gap" in said(results)
    assert "with players who learned the changed game" in said(results)
    assert said(tb.load("run")) == said(results)


def test_advice_that_no_learner_tried_is_not_given_as_tested(balance):
    game = write("crossing.py", CROSSING.replace("TOLL", "12"))
    results = tb.sweep(game, strategy="random", experiments=True)
    assert "One thing to try is to change toll from 0 to 2." in said(results)
    assert "Do not print it yet" in said(results)
    assert "Not tested: No player who has learned" in said(tb.tune(game, strategy="random", games=20_000))
    command = re.search(r"^ +balance (sweep .*)", results.summary(), re.MULTILINE)[1]
    assert "Seat 1 is overpowered: wins 5" in balance(f"{command} --games 40k --no-report").said


def test_the_ladder_counts_finished_games_only():
    text = """
    game = tb.Game("Dither", players=2)
    go = game.decision("go", View, options=["wait", "run"])

    @game.rules
    def play(table, rules):
        runs = [table.choose(go, seat, View(0)) for seat in range(2)]
        return table.highest(runs) if runs[0] + runs[1] == 1 else table.unfinished()
    """
    ladder = tb.sweep(write("dither.py", HEAD + text), strategy="learned", games=2000).table("ladder")
    values = ladder.set_index(["player", "among"]).value
    # Against a random player half of the games finish, and the one who ran has won.
    assert values["random", "random"] == 0.5
    assert values["trained", "random"] > 0.95


@pytest.mark.long
def test_dice_that_happen_to_number_as_the_players_are_read_as_dice():
    text = """
    class Dice(NamedTuple):
        dice: np.ndarray

    game = tb.Game("Pick", players=3, measures={"best": ""})
    pick = game.decision("pick", Dice, options=3)

    @game.rules
    def play(table, rules):
        scores = np.zeros(3, np.int64)
        for seat in range(3):
            dice = np.array([table.roll(), table.roll(), table.roll()])
            scores[seat] = dice[table.choose(pick, seat, Dice(dice))]
        return table.highest(scores)
    """
    player = tb.learn(write("pick.py", HEAD + text), players=3, effort=8, games=2000)
    for seat in range(3):
        chances = [player.chances("pick", {"dice": np.roll([6, 2, 2], place)}, seat=seat) for place in range(3)]
        assert np.diagonal(chances).min() > 0.9
    for each in player._ensemble.players:
        assert each.weights[each.encoding.blocks["column", "dice[0]"]].any()
    assert win_rate(player, 1).verdict != "overpowered"


def test_the_gate_names_what_it_did_not_judge(balance):
    text = """
        import tabletop_balance as tb

        game = tb.Game("Plots", players=2)

        @game.rules
        def play(table, rules):
            owner = table.below(2)
            table.tag(owner, "has the harbour")
            return owner
    """
    told = balance(f"sweep {write('plots.py', text)} --check --no-report").said
    assert 'It did not judge the tags, of which "has the harbour" clearly goes with winning or losing.' in told
    assert "Change nothing" not in told
    assert "Leave it" not in told


def test_scores_that_only_some_games_have_are_not_told_of_all():
    text = """
        import tabletop_balance as tb

        game = tb.Game("Knockout", players=2, settings={"die": 1})

        @game.rules
        def play(table, rules):
            return table.below(2) if table.chance(0.75) else table.highest([table.roll(rules.die), 1])
    """
    draws, points = (tb.sweep(write("knockout.py", text), set={"die": die}) for die in (1, 6))
    assert "How close is it?" not in answers(draws)
    assert "only the 25 games in 100 that end with scores" in answers(points)["How close is it?"].answer
