"""How many games a study plays of a game that compiles."""

from dataclasses import replace

import pytest

import tabletop_balance as tb
from tabletop_balance._runs import runner
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.game import work
from tabletop_balance.simulate.learning import jobs
from tabletop_balance.simulate.learning.shape import GameShape
from tests.helpers import write
from tests.settings import setting

TOIL = """
import tabletop_balance as tb

game = tb.Game("Toil", players=2, settings={"laps": 1, "sides": 2})


@game.rules
def play(table, rules):
    total = 0
    for lap in range(rules.laps):
        total += lap
    return (total + table.roll(rules.sides)) % 2
"""


def games(**study):
    results = tb.sweep(write("toil.py", TOIL), learned=False, experiments=False, strategy="random", **study)
    return results.win_rates.games.tolist()[::2]


def test_a_laborious_game_gets_fewer_games_unless_they_are_named(monkeypatch):
    """A lap is three lines, with the one that guards against an endless loop."""
    monkeypatch.setattr(budget, "_COMPILED_LINES", 900_000_000)
    assert games(vary={"laps": [1, 10_000, 50_000]}) == [500_000, 30_000, 6000]
    assert games(set={"laps": 50_000}, games=12_345) == [12_345]


def test_a_game_is_not_counted_to_its_end_if_that_would_take_long(monkeypatch):
    monkeypatch.setattr(budget, "_COMPILED_LINES", 10_000_000)
    monkeypatch.setattr(work, "_PATIENCE_IF_COMPILED", 10_000)
    assert games(set={"laps": 1_000_000}) == [1000]


def test_a_mistake_is_still_told_of_the_first_game():
    with pytest.raises(tb.BalanceError, match=r"toil.py, line \d+: .* That was game 1 "):
        games(set={"sides": 0})


ADVISED = """
from typing import NamedTuple

import tabletop_balance as tb


class View(NamedTuple):
    code: int


game = tb.Game("Advised", players=2)
door = game.decision("door", View, options=2)


def right(code):
    return code * code // 1009 % 2


@door
def plodder(view, option, laps=5000):
    total = 0
    for lap in range(laps):
        total += lap
    return total > 0 and option == right(view.code)


@game.rules
def play(table, rules):
    code = table.below(1_000_000)
    return int(table.choose(door, 0, View(code)) != right(code))
"""


@pytest.mark.parametrize("asks", [False, True])
def test_a_learned_table_gets_fewer_games_only_if_it_asks_a_laborious_script(monkeypatch, unsolved, asks):
    monkeypatch.setattr(budget, "_COMPILED_LINES", 20_000_000)
    monkeypatch.setattr(GameShape, "is_wide", True)
    monkeypatch.setattr(jobs, "is_far_behind", lambda *_: asks)
    monkeypatch.setattr(runner, "games_worth_playing", lambda *_: 60_000)
    file = write("advised.py", ADVISED)
    results = tb.sweep(file, strategy=["plodder", "learned:effort=0.002"], experiments=False, seed=80 + asks)
    scripted, learned = results.win_rates.games.tolist()[::2]
    assert scripted <= 1000
    assert (learned == scripted) if asks else (learned > 10 * scripted)


def test_a_tournament_of_a_laborious_script_gets_fewer_games(monkeypatch):
    monkeypatch.setattr(budget, "_COMPILED_LINES", 20_000_000)
    results = tb.tournament(write("advised.py", ADVISED), strategy=["plodder", "random"])
    assert 100 < results.win_rates.games.max() <= 1000


def test_a_search_does_not_count_the_work_of_each_version_that_compiles(monkeypatch):
    monkeypatch.setattr(budget, "games", lambda *_: pytest.fail("that takes seconds in a game of real size"))
    table = setting(write("advised.py", ADVISED), strategy="learned")
    assert budget.check_learnable(replace(table, learns_unasked=True)) is None
