"""Settings by table size and with a range, strategies that read them, and starting from an example."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance._catalog import index
from tabletop_balance.simulate.compile import machine
from tabletop_balance.simulate.compile.source import outline_of
from tests.helpers import EXAMPLES, USUAL, write

SIEGE = EXAMPLES / "siege.py"


class View(NamedTuple):
    seat: int


@pytest.fixture(scope="module")
def game():
    """Its measures are the rule, as the game and as a strategy read it."""
    settings = {"goal": tb.Ranged({2: 3, 3: 5}, 1, 7), "luck": {"A": 0.5, "B": 1, "C": 2}, "far": tb.Ranged(9, 0, 4000)}
    game = tb.Game("Echo", players=[2, 3], characters=["A", "B", "C"], settings=settings, measures=["read", "chosen"])
    pick = game.decision("pick", View, options=20)

    @pick(table=lambda players, _rules: np.array([players]))
    def echo(view, option, table, rules, more=0):
        return option == rules.goal + more + table[0] - rules.players + 2 * rules.luck[0] - 1

    @game.rules
    def play(table, rules):
        table.count("read", rules.goal)
        table.count("chosen", table.choose(pick, 0, View(0)))
        return 0

    return game


def read(game, **arguments):
    measures = tb.sweep(game, strategy="echo", games=10, **arguments).measures
    return [measures[measures.measure == name].value.tolist() for name in ("read", "chosen")]


def test_each_table_size_has_its_value_and_strategies_read_it_without_a_new_compile(game, monkeypatch):
    assert read(game) == [[3, 5], [3, 5]]
    monkeypatch.setattr(machine, "link", None)
    assert read(game, set={"goal.3": 7}) == [[3, 7], [3, 7]]
    assert read(game, set={"goal": 2, "goal.3": 4, "luck.A": 1.5}) == [[2, 4], [4, 6]]
    assert read(game, vary={"goal": "1..2"}) == [[1, 2, 1, 2]] * 2
    assert read(game, vary={"goal.2": "1..2"}) == [[1, 2, 5]] * 2


def test_a_value_for_one_size_leaves_the_other_tables_games_alone(game):
    before, after = (tb.sweep(game, strategy="echo", games=500, set={"goal.3": n}).win_rates for n in (5, 6))
    assert before[before.players == 2].equals(after[after.players == 2])
    with pytest.warns(tb.BalanceWarning, match="goal.3 matters only with 3 at the table"):
        read(game, players=2, set={"goal.3": 6})


@pytest.mark.parametrize("arguments", [{"set": {"goal": 8}}, {"set": {"goal.2": 0}}, {"vary": {"goal.3": "6..8"}}])
def test_a_value_outside_the_range_is_refused(game, arguments):
    with pytest.raises(tb.BalanceError, match="is not a whole number from 1 to 7"):
        read(game, **arguments)


def test_tune_keeps_to_the_range(game):
    levers = dict(lever.split("=") for lever in index.find(game, Path()).levers)
    assert levers["goal.2"] == levers["goal.3"] == "1,2,3,4,5,6,7"
    assert levers["far"] == ",".join(map(str, [0, 7, 8, 9, 10, 11, *range(100, 4001, 100)]))
    with pytest.raises(tb.BalanceError, match="from 1 to 7"):
        tb.tune(game, strategy="echo", allow={"goal": "1..9"}, games=10)


def test_a_strategy_for_a_built_in_game_reads_the_settings():
    @tb.escalpo.survivor
    def reader(view, _card, rules):
        return 1.0 if (rules.start[0], rules.players) == (1, 3) else -1.0

    arguments = USUAL | {"survivor": reader, "games": 200}
    assert tb.sweep("escalpo", **arguments, set={"start.1": 1}).win_rates.games.max() == 200
    with pytest.raises(tb.BalanceError, match="negative weight"):
        tb.sweep("escalpo", **arguments, set={"start.1": 2})


def test_the_rules_show_the_band_and_the_range(balance):
    said = balance(f"rules {SIEGE}").said
    assert "the players should win 40 to 60 games in 100" in said
    assert "with 1 player. From 20 to 60." in said


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.py")), ids=lambda file: file.stem)
def test_a_game_starts_from_any_example(balance, example):
    assert "balance sweep" in balance(f"init new --game '7 Keeps' --like {example.stem}").said
    copy, model = (index.find(file, Path()).game for file in ("new/7_Keeps.py", example))
    assert (copy.name, copy.ending) == ("7 Keeps", model.ending)
    assert outline_of(copy.design.play.function) == outline_of(model.design.play.function)
    assert example.name not in Path("new/7_Keeps.py").read_text("utf-8")


def test_an_example_brings_its_sheets(balance, refused, monkeypatch):
    write("examples/cards.py", 'game = tb.Game("Cards", players=2)\nDECK = "deck.csv"')
    for name in ("deck", "other"):
        write(f"examples/{name}.csv", "name")
    monkeypatch.setattr("tabletop_balance._api.init.EXAMPLES", Path("examples"))
    balance("init new --like cards.py")
    assert sorted(file.name for file in Path("new").iterdir()) == ["Cards.py", "deck.csv"]
    assert 'Did you mean "cards"?' in refused("init --game Mine --like crads")


def test_tune_brings_the_siege_into_its_band_at_every_table_size():
    tuning = tb.tune(SIEGE, strategy="steady", allow={"walls": [46, 60]}, games=20_000)
    assert tuning.met
    again = tb.sweep(SIEGE, strategy="steady", set=tuning.changes, games=50_000, seed=99).win_rates
    assert again[again.by == "table"].win_rate.between(0.4, 0.6).tolist() == [True] * 4


@pytest.mark.parametrize(("like", "flags"), [("voodoo", " --players 4 --strategy chaser"), ("market", "")])
def test_init_names_a_first_sweep_that_is_not_too_long(balance, like, flags):
    assert balance(f"init --game Mine --like {like}").said.endswith(f"Next: balance sweep Mine.py{flags}")
