"""A game that does not compile: it is played right, on any number of processes, within a budget."""

import subprocess
import sys
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.game import work
from tests.helpers import assert_rate, win_rate, write
from tests.settings import setting

pytestmark = pytest.mark.filterwarnings("ignore:.*is played in plain Python")

# The first seat wins if it names the top card, of which its view shows the suit. The game leaks in every way.
GUESS = """
    import enum, random
    from dataclasses import dataclass
    from typing import NamedTuple
    import tabletop_balance as tb

    Suit = enum.Enum("Suit", "SUN MOON STAR")

    @dataclass(frozen=True)
    class Card:
        suit: Suit
        marks: dict

    class Hint:
        made = 0

        def __init__(self, cards):
            Hint.made += 1
            self.cards = cards

        def drop(self):
            return self.cards.pop()

    class View(NamedTuple):
        hint: Hint

    DECK = [Card(suit, {"n": n}) for n, suit in enumerate(Suit)]
    game = tb.Game("Guess", players=2, settings={"handicap": 0})
    name = game.decision("name", View, options=Suit)

    @game.rules
    def play(table, rules):
        random.shuffle(DECK)
        hint = Hint([DECK.pop()])
        suit, other = hint.cards[0].suit, next(iter({"a", "b", "c"}))
        is_right = table.choose(name, 0, View(hint)) is suit and table.roll(4) > rules.handicap
        return 0 if is_right and Hint.made == 1 and other == "a" else 1
"""
MINE = "from guess import Suit, name\n@name\ndef mine(view, option):\n    {}"


def test_workers_and_threads_give_the_same_right_games_and_the_run_says_why_it_is_plain():
    write("guess.py", GUESS)
    write("my.py", MINE.format("return option is Suit.SUN or option is view.hint.cards[0].suit"))
    with pytest.warns(tb.BalanceWarning, match=r"(?s)guess.py, line \d+: .*`balance check guess.py`") as said:
        runs = [tb.sweep("guess.py", strategy=["random", "my.py:mine"], games=1500, threads=n) for n in (1, 3)]
    assert len(said) == 2
    assert runs[0].win_rates.equals(runs[1].win_rates)
    for (_, row), exact in zip(runs[0].win_rates.query("name == '1'").iterrows(), (1 / 3, 2 / 3), strict=True):
        assert_rate(row, exact)


def test_a_script_without_a_main_guard_runs_once():
    study = 'tb.sweep(game, strategy="random", games=200, threads=2).win_rates.win_rate.tolist()'
    write("guess.py", GUESS)
    write("script.py", Path("guess.py").read_text("utf-8") + f"\nprint({study})")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    assert done.stdout == f"{eval(study, {'tb': tb, 'game': 'guess.py'})}\n"


def test_a_game_that_cannot_be_sent_plays_on_one_core():
    write("guess.py", GUESS.replace("made = 0", "made, lock = 0, __import__('threading').Lock()"))
    with pytest.warns(tb.BalanceWarning, match="only one core plays"):
        assert_rate(win_rate(tb.sweep("guess.py", strategy="random", games=500, threads=2), 1), 1 / 3)


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ("view.hint.cards.append(option); return 1", "my.py, line 4"),
        ("cards = view.hint.cards\n    cards += [option]\n    return 1", "my.py, line 5"),
        ("return bool(option and view.hint.cards and view.hint.drop())", "my.py, line 4"),
    ],
)
def test_a_strategy_that_changes_its_view_is_stopped(refused, body, place):
    write("guess.py", GUESS)
    write("my.py", MINE.format(body))
    assert f"{place}: mine changes what its view holds" in refused("sweep guess.py --strategy my.py:mine --threads 1")


def test_a_slow_loop_that_never_ends_is_stopped_long_before_its_limit(refused, monkeypatch):
    monkeypatch.setattr(work, "_PATIENCE", 600_000)
    endless = "while table.players:\n            [each for each in range(50)]\n        random.shuffle"
    write("guess.py", GUESS.replace("random.shuffle", endless))
    message = refused("sweep guess.py --strategy random")
    assert "guess.py, line 32: this loop never ends" in message
    assert "100,000 times" not in message


def test_the_budget_follows_the_work_and_yields_to_games(monkeypatch):
    def games(laps):
        write("guess.py", GUESS.replace("random.shuffle", f"[0 for _ in range({laps})]; random.shuffle"))
        return budget.games(setting("guess.py", strategy="random"))

    monkeypatch.setattr(budget, "_LINES", 2_000_000)
    assert (games(10_000), games(50_000)) == (200, 40)
    with pytest.warns(tb.BalanceWarning, match="learned player is left out: Guess is too slow"):
        assert tb.sweep("guess.py", threads=1).win_rates.games.tolist() == [40, 40]
    assert tb.sweep("guess.py", strategy="random", games=55, threads=1).win_rates.games.tolist() == [55, 55]
    with pytest.raises(tb.BalanceError, match="too slow in plain Python for a search"):
        tb.tune("guess.py")


def test_a_learned_player_reads_objects_and_is_stored_with_its_schema(monkeypatch):
    monkeypatch.setattr(budget, "_LINES", 10_000_000)
    write("guess.py", GUESS)
    trained = tb.learn("guess.py", games=400, threads=2, out="run", report=False)
    assert win_rate(trained, 1).win_rate > 0.5
    scope = {}
    exec(Path("guess.py").read_text("utf-8"), scope)
    for number, card in enumerate(scope["DECK"]):
        assert tb.load("run").chances("name", scope["View"](scope["Hint"]([card]))).argmax() == number
