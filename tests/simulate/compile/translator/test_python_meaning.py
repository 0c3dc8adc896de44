"""A designer's code means what it means in Python, in every game of a run, or the run stops at its line."""

from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.compile.translator.reuse import Translator
from tabletop_balance.simulate.game.match import CustomMatch
from tests.helpers import assert_measure, assert_rate, measure, win_rate, write
from tests.settings import setting

HEAD = """\
import math
from typing import NamedTuple
import numpy as np
import tabletop_balance as tb
class View(NamedTuple):
    count: int
    share: float
    ahead: bool
game = tb.Game("Mine", players=2, settings={"case": 0}, measures={"points": "", "dealt_1": ""})
move = game.decision("move", View, options=["a", "b", "c"])
@move
def even(view, _option):
    return 1 + 2 ** view.count * 0  # In the strategy.
def sixes(first, second):
    return (first == 6) + (second == 6)  # In the helper.
def safely(count):
    try: return cubed(count)
    except Exception: return 0
def in_words(dice):
    return ", ".join(str(die) for die in dice) or "nothing"
def cubed(count):
    return count**3
CORNERS, ALL_OPTIONS = [0, 1], {0, 1, 2}
@game.rules
def play(table, rules):
    dice, zero = np.array([table.roll(1), table.roll(1)]) * 6, table.below(1)
"""
SWEEP = "sweep mine.py --strategy even --games 100k --no-report"


def write_rules(*lines):
    """Returns a function that finds the place of some text."""
    text = HEAD + "".join(f"    {line}\n" for line in (*lines, "return table.below(2)"))
    write("mine.py", text)
    return lambda part: f"mine.py, line {text[: text.index(part)].count(chr(10)) + 1}:"


RARE = {
    "return table.highest(dice * math.nan)": "a score is NaN",
    "return 1.7": "not a seat at the table",
    "table.count('points', math.nan)": "is NaN",
    "zero = table.choose(move, 0, View(1, 0.0, True))[-1]": "write .name after it",
    "table.count('points', math.inf)": "must stay within",
    "table.count('points', 7 % zero)": "ZeroDivisionError",
    "table.count('points', math.sqrt(zero - 1) > 0)": "ValueError",
    "table.count('points', int(math.nan * zero))": "NaN",
    "zero = dice[np.array([True])].sum()": "boolean index did not match",
    "table.choose(move, 0, View(1.5, 0.0, True))": "View.count is declared as int, and got 1.5",
    "table.choose(move, 0, View(1, math.nan, True))": "View.share is declared as float, and got nan",
    "table.choose(move, 0, View(1, 0.0, 2))": "View.ahead is declared as bool, and got 2",
    "table.choose(move, 0, View(1, 0.0, True), [0, 1, 2])": "True or False for each",
    "table.choose(move, 0, View(1, 0.0, True), [0, 2])": "True or False for each",
    # Python itself goes on from these, so only the compiled check knows the line.
    "table.count('points', dice[0] // zero)": "division by zero",
    "dice = dice // (dice - 6)": "division by zero",
    "zero = dice[0] * 2**62": "beyond what it can hold",
    "zero = (dice[0] == 6) + (dice[1] == 6)": "as `or`",
    "zero = dice.argsort()[0]": "a tie",
    "zero = dice[0] == 'six'": "a number with a name",
    "zero = table.choose(move, 0, View(1, 0.0, True)) in ALL_OPTIONS": "goes by its name",
    "for lap in range(10**15): zero = (zero * 3 + lap) % 1001": "never ends",
    "for lap in range(60): hand = hand + hand": "10,000,000 entries",
}


@pytest.mark.parametrize(("case", "line"), list(enumerate(RARE)))
def test_a_mistake_in_a_rare_game_is_explained_with_its_line(refused, case, line):
    branches = [
        part for case, line in enumerate(RARE) for part in (f"if rare and rules.case == {case}:", f"    {line}")
    ]
    place = write_rules("rare, hand = table.chance(0.0002), [1]", *branches)
    message = refused(f"{SWEEP} --set case={case}")
    assert place(line) in message
    assert RARE[line] in message


def test_python_plays_the_games_that_compiled_code_cannot_finish():
    """One game in 50 needs a huge number or a handler. Each is counted once, with its choices."""
    write_rules(
        "table.choose(move, 0, View(1, 0.0, True))",
        "if table.chance(0.02):",
        "    table.count('points', cubed(10**7 + zero) // 10**18 // 10 if table.chance(0.5) else 100 + safely(None))",
        "    table.count('dealt_1')",
    )
    table = setting(Path("mine.py").resolve(), strategy="even")
    match = table.prepare(1)
    assert not table.obstacles
    counts = match.new_counts()
    for number in range(600):
        match.play_plain(number, counts=counts)
    assert counts.sums[0, 0] == 100 * counts.sums[1, 0] > 0
    assert tallies.to_json(match.play(0, 600)) == tallies.to_json(match.read(counts))


def test_a_game_that_python_must_mostly_finish_counts_as_plain():
    place = write_rules("table.count('points', cubed(10**7 + zero) // 10**10 // 10**9)")
    (obstacle,) = setting(Path("mine.py").resolve(), strategy="even").obstacles
    assert place("return count**3") in str(obstacle)


OBSTACLES = {
    "zero = (dice[0] == 6) is True": "Use ==",
    "dice = np.partition(dice, 1)": "no numpy.partition",
    "zero = len(f'{zero}')": "string that is put together",
    "CORNERS.append(zero)": "made outside the rules",
    "print(zero)": "table.say",
    "effects = [lambda: zero]": "inner function",
    "twice = (die for die in dice); zero = sum(twice) + sum(twice)": "only once",
}
MISTAKES = {
    "zero = View(1, 0.0, True).cuont": 'Did you mean "count"',
    "zero = dice[zero / 2]": "Use //",
    "zero = cubed(1, 2)": "cubed takes count",
    "dice /= 2": "cannot hold this result",
    "first, second = 1, 2, 3": "3 values",
}


def test_every_obstacle_and_mistake_is_listed_at_once():
    place = write_rules(*(part for line in OBSTACLES | MISTAKES for part in ("if table.chance(0.0):", f"    {line}")))
    table = setting(Path("mine.py").resolve(), strategy="even")
    for found, expected in (
        (table.obstacles, OBSTACLES),
        (table.game.sample(table, (0, 0, 0)).compiled.program.translation.mistakes, MISTAKES),
    ):
        assert len(found) == len(expected)
        for each, (line, words) in zip(found, expected.items(), strict=True):
            assert place(line) in str(each)
            assert words in str(each)


def test_what_only_looks_like_a_mistake_is_played():
    write_rules(
        "points = sixes(6, 6) + sixes(int(dice[0]), 1) + (int(dice[0] == 6) + int(dice[1] == 6))",
        "points += sum([(place > 0) + (place < 5) for place, die in enumerate(dice)]) + (dice == 6).sum()",
        "points += table.choose(move, 0, View(2.0, math.inf, 1), np.array([0, 0, 1]))",
        "table.say('{} {}', in_words(dice), table.roll(6), seen_by='all')",
        "for seat in range(zero):",
        "    points += seat",
        "hand = [0][:0]",
        "hand.append(sum(dice[seat] for seat in range(2)))",
        "least = 10**18",
        "for die in dice: least = min(least, die / 6)",
        "points *= least",
        "pair = (dice[0] > 3, zero < 3)",
        "points += pair[1] + pair[1] + np.empty(50, np.int64).sum() + safely(2)",
        "for lap in range(10**15):",
        "    if lap == 200_000: break",
        "table.count('points', 2e6)",
        "table.count('points', points + hand[0] - 2e6)",
        "if points:",
        "    return 1 if points else 0.5",
    )
    assert not setting(Path("mine.py").resolve(), strategy="even").obstacles
    results = tb.sweep("mine.py", strategy="even", games=100)
    assert_measure(measure(results, "points"), 5 + 3 + 2 + 2 + 12 + 2 + 8)
    assert_rate(win_rate(results, 2), 1)
    assert "Seat 2 wins" in results.replay(100)


def test_a_small_measure_has_its_figure_and_interval():
    write_rules("table.count('points', 0.0008 * table.below(2))", "table.count('dealt_1', table.roll(6) / 3 - 900_000)")
    results = tb.sweep("mine.py", strategy="even", games=40_000, out="run", report=False)
    for name, exact, deviation in (("points", 0.0004, 0.0004), ("dealt_1", 3.5 / 3 - 900_000, (35 / 12) ** 0.5 / 3)):
        row = measure(results, name)
        assert_measure(row, exact)
        assert row.high - row.low == pytest.approx(2 * 1.96 * deviation / 200, rel=0.02)
    assert tb.load("run").measures.equals(results.measures)


@pytest.mark.parametrize(
    ("decision", "weight", "expected"),
    [
        ("escalpo.survivor", "1 + 10 // view.score", "ZeroDivisionError"),
        ("voodoo.victim", "1 + min(1, (view.scores[0] + 1) / (view.seat * 0))", "by zero"),
    ],
)
def test_a_strategy_of_a_built_in_game_is_held_to_the_same(refused, decision, weight, expected):
    game = decision.split(".")[0]
    write(
        "my.py", f"from tabletop_balance import {game}\n@{decision}\ndef mine(view, _option, lean=2):\n return {weight}"
    )
    flags = "--mode essential --killer random --survivor" if game == "escalpo" else "--strategy"
    message = refused(f"sweep {game} --players 3 --games 1000 --no-report {flags} my.py:mine:lean=3")
    assert "my.py, line 4:" in message
    assert expected in message


def test_an_assignment_inside_an_expression_means_what_it_does_in_python():
    write(
        "walrus.py",
        """
        import tabletop_balance as tb
        game = tb.Game("Walrus", players=2)
        @game.rules
        def play(table, rules):
            total = 0
            while total < 3 and (heads := table.below(2)):
                total += heads
            return 0 if (left := 3 - total) == 0 and left < 1 else 1
        """,
    )
    assert_rate(win_rate(tb.sweep("walrus.py", games=20_000), 1), 1 / 8)


def test_the_check_runs_the_designers_own_function(monkeypatch, refused):
    """So it catches a mistake in the translator."""

    monkeypatch.setattr(Translator, "_Constant", lambda t, node: t.constant(78 if node.value == 77 else node.value))
    write_rules("table.count('points', 77)")
    assert "differs in its measures. That was game 1 " in refused(SWEEP)


@pytest.mark.parametrize(("rolls", "games"), [(0, 50), (96, 5)])
def test_the_trial_has_a_fixed_count(monkeypatch, rolls, games):
    played, play_plain = set(), CustomMatch.play_plain
    monkeypatch.setattr(
        CustomMatch, "play_plain", lambda match, number, **more: played.add(number) or play_plain(match, number, **more)
    )
    write_rules("for _ in range(rules.case):", "    table.roll(6)")
    tb.sweep("mine.py", strategy="even", games=100, set={"case": rolls})
    assert played == set(range(games))


def test_an_endless_loop_is_stopped_inside_a_bare_except(refused):
    place = write_rules("while True:", "    try: zero = dice[0] - 6", "    except: pass", "    if zero: break")
    assert place("while True") + " this loop never ends" in refused(SWEEP)
