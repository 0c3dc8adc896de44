"""A designer's own game."""

import textwrap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import tabletop_balance as tb
from tests.helpers import COIN, EXAMPLES, assert_measure, assert_rate, measure, pdf_pages, win_rate, write

PIG, DUEL = EXAMPLES / "pig.py", EXAMPLES / "duel.py"


def test_pig_with_both_holding_at_20():
    """The figure is from Todd Neller's Pig assignments."""
    assert_rate(win_rate(tb.sweep(PIG, players=2, strategy="hold_at:pot=20", games="3M"), 1), 0.5347, 5e-5)


def best_pig_play():
    """Whether to roll, by [my score, their score, pot], from value iteration."""
    at_start, rolls = np.zeros((100, 200)), np.zeros((100, 100, 100), bool)  # The wins of whoever starts a turn.
    for total in range(198, -1, -1):
        mine = np.arange(max(0, total - 99), min(total, 99) + 1)
        theirs = total - mine  # The same scores, backwards.
        hold = 1 - at_start[theirs, mine + np.arange(100)[:, None]]  # By pot, as are the next two.
        hold[0] = 0
        wins, roll = np.ones((106, len(mine))), np.zeros_like(hold)
        for _ in range(40):
            after_a_1 = 1 - wins[0, ::-1]
            for pot in range(99 - mine[0], -1, -1):
                roll[pot] = (after_a_1 + wins[pot + 2 : pot + 7].sum(axis=0)) / 6
                np.maximum(roll[pot], hold[pot], out=wins[pot])
        at_start[mine, theirs], rolls[mine, theirs] = wins[0], (roll > hold).T
    return at_start[0, 0], rolls


def test_pig_with_a_table_of_optimal_play():
    exact, rolls = best_pig_play()
    assert exact == pytest.approx(0.530592725, abs=1e-6)
    np.save("rolls.npy", rolls)
    strategy = """
        ROLLS = np.load("rolls.npy")

        @move
        def optimal(view, option):
            rolls = view.score + view.pot < view.goal and ROLLS[view.score, view.rival, view.pot]
            return option == (ROLL if rolls else HOLD)
    """
    rules = PIG.read_text("utf-8") + textwrap.dedent(strategy)
    # The example's players do not look at their rival's score.
    rules = rules.replace("    score: int", "    rival: int\n    score: int").replace(
        "View(score,", "View(rival, score,"
    )
    rules = rules.replace("seat, score,", "seat, rival, score,").replace(
        "seat, scores[", "seat, scores[1 - seat], scores["
    )
    results = tb.sweep(write("pig.py", rules), players=2, strategy="optimal", games="2M")
    assert_rate(win_rate(results, 1), 0.530592725)


def test_the_duel_has_unequal_characters_and_equal_seats():
    verdicts = tb.sweep(DUEL, strategy="random", games=100_000).win_rates.set_index("name").verdict
    assert (verdicts["Ogre"], verdicts["1"], verdicts["2"]) == ("overpowered", "fair", "fair")
    equal = {f"{stat}.{name}": 6 for stat in ("health", "die") for name in ("Knight", "Rogue", "Ogre")}
    assert set(tb.sweep(DUEL, strategy="random", set=equal, games=100_000).win_rates.verdict) == {"fair"}


def test_a_game_from_a_notebook_with_every_kind_of_luck():
    class View(NamedTuple):
        cards: np.ndarray

    measures = dict.fromkeys(["die", "below", "chance", "top", "picked"], "")
    game = tb.Game("Luck", players=3, settings={"odds": 0.25, "on": True}, measures=measures)
    pick = game.decision("pick", View, options=4)

    @pick
    def by_size(view, option):
        return view.cards[option]

    @game.rules
    def play(table, rules):
        cards = np.arange(4)
        table.shuffle(cards)
        table.count("die", table.roll(10))
        table.count("below", table.below(4))
        table.count("chance", table.chance(rules.odds) and rules.on)
        table.count("top", cards[0] == 3)
        table.count("picked", cards[table.choose(pick, 0, View(cards), cards < 3)])
        return table.unfinished() if table.chance(0.1) else table.highest(np.array([1, 1, table.below(3)]))

    for mixed in ({}, {"strategy@2": "random"}):
        results = tb.sweep(game, strategy=by_size, set=mixed, games=200_000)
        exact = {"die": 5.5, "below": 1.5, "chance": 0.25, "top": 0.25, "picked": 5 / 3, "unfinished": 0.1}
        for name, value in (exact | {"shared_win": 2 / 3}).items():
            assert_measure(measure(results, name), value)
        assert_rate(win_rate(results, 3), (1 / 3 + 1) / 3)
    assert "chooses " in results.replay(1)


def test_the_starter_game_goes_through_every_command(balance):
    balance("init --game 'Dragon Race'")
    game = "Dragon_Race.py --players 2 --games 20k"
    assert "Does going first win? Yes." in balance(f"sweep {game} --no-learned --out old").said
    assert "Dragon Race" in pdf_pages("old/report.pdf")[0]
    assert "What does track change?" in balance(f"sweep {game} --no-learned --vary track=5,20 --no-report").said
    balance(f"sweep {game} --no-learned --set head_start=2 --out new --no-report")
    assert "head_start was 0, and is now 2" in balance("compare old new --no-report").said
    assert "head_start=1" in balance(f"tune {game} --no-learned --allow head_start=0..3 --margin 3 --no-report").said
    assert "How much does skill matter" in balance(f"tournament {game} --no-report").said
    assert "steps (now " in balance("replay old 7").out
    assert "track 20" in balance("rules Dragon_Race.py").said
    Path("Dragon_Race.py").unlink()
    assert "report.pdf" in balance("report old --format pdf").out


def test_a_strategy_in_another_file():
    write("pig.py", PIG.read_text("utf-8"))
    write("my.py", "from pig import move\n@move\ndef timid(view, option):\n    return option == (view.pot > 0)")
    results = tb.sweep("pig.py", players=2, strategy="hold_at", set={"strategy@1": "my.py:timid"}, games=5000)
    assert win_rate(results, 1).win_rate < 0.1


def test_a_variable_that_every_real_path_assigns_is_no_mistake():
    body = "for seat in range(table.players):\n            last = seat\n        return last if"
    assert_rate(win_rate(tb.sweep(write("coin.py", COIN.replace("return 0 if", body)), games=100), 2), 1)


def test_a_value_that_breaks_the_game_is_named(balance):
    write(
        "coin.py", COIN.replace('"edge": 0.5', '"edge": 0.9, "cards": 1').replace("return 0", "return 0 // rules.cards")
    )
    assert "with 2 players and cards=0." in balance("tune coin.py --games 2000 --no-report").said


def test_an_edit_to_the_rules_takes_effect():
    for edge in (0.2, 0.7):
        assert_rate(win_rate(tb.sweep(write("coin.py", COIN.replace("rules.edge", str(edge))), games=20_000), 1), edge)


@pytest.mark.parametrize(
    ("body", "line", "expected"),
    [
        (["return rules.gaol"], 6, "gaol"),
        (["scores = np.zeros(2)", "scores[table.roll(2)] = 1", "return 0"], 7, "IndexError"),
        (["scores = np.zeros(2)", "scores[2 * table.chance(0.0002)] = 1", "return 0"], 7, "IndexError"),
        (["table.roll(6)"], 6, "no winner"),
        (["return 2"], 6, "not a seat at the table"),
        (["return 0 if table.chance(0.9999) else -1"], 6, "not a seat at the table"),
        (["while table.roll(6) < 7:", "    pass", "return 0"], 6, "never ends"),
        (["stuck = table.chance(0.0002)", "while stuck:", "    pass", "return 0"], 7, "never ends"),
        (["return table.roll(0)"], 6, "cannot draw from 0"),
        (["table.count('trns')", "return 0"], 6, 'Did you mean "turns"?'),
        (["if table.chance(0.9999):", "    winner = 1", "return winner"], 8, "ties included"),
        (["return 0 if table.roll(6) == 'six' else 1"], 6, "compares a number with a name"),
        (["return 0 if table.chance(30) else 1"], 6, "Write 30% as 0.3"),
    ],
)
def test_a_mistake_is_explained_with_its_line(refused, body, line, expected):
    head = [
        "import numpy as np",
        "import tabletop_balance as tb",
        "game = tb.Game('Mine', players=2, settings={'goal': 3}, measures={'turns': ''})",
        "@game.rules",
        "def play(table, rules):",
    ]
    write("mine.py", "\n".join([*head, *(f"    {each}" for each in body)]))
    message = refused("sweep mine.py --games 100k --no-report")
    assert f"mine.py, line {line}:" in message
    assert expected in message


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("game = 3", "must define one game"),
        ("game = tb.Game('Mine', players=2)", "has no rules"),
        ("game = tb.Game('Mine', players=0)", "line 2: players must be"),
        ("game = tb.Game('Mine', players=3, characters=['A', 'B'])", "line 2: 3 players need as many characters"),
        ("game = tb.Game('Mine', players=2, settings={'goal': 'far'})", 'line 2: the setting "goal" must be a number'),
    ],
)
def test_a_mistake_in_the_definition(refused, line, expected):
    write("mine.py", f"import tabletop_balance as tb\n{line}")
    assert expected in refused("sweep mine.py")
