"""How many games a study plays of a game that compiles."""

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.game import work
from tests.helpers import write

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
