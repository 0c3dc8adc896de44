"""Lists, dicts by any names, words and boards as settings: from what is typed to what the rules read."""

import copy
import enum
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.options import WHAT_IF, Option, choice, rule_fields, rules_tuple, whole

Good = enum.Enum("Good", ["WOOD", "CLAY"])
Move = enum.IntEnum("Move", ["RUN", "HIDE", "FIGHT"])
SETTINGS = {
    "costs": tb.Ranged([1, 2, 4], 1, 9),
    "price": {"wood": 2, "odds": 0.5},
    "recipe": {"hut": {"wood": {2: 1, 3: 2}}, "wall": {"wood": 5}},
    "stock": {Good.WOOD: 3, Good.CLAY: 4},
    "bids": tb.OneOf("open", "secret"),
    "die": {"Ann": 6, "Bo": 8, "Cy": 6},
    "likes": {"Ann": [Move.HIDE], "Bo": [], "Cy": [Move.RUN, Move.FIGHT]},
    "first": Good.CLAY,
}


def builder_of(settings):
    game = tb.Game("Kinds", players=[2, 3], characters=["Ann", "Bo", "Cy"], settings=settings)
    game.grid("field", 3, 2)
    game.rules(lambda table, rules: 0)
    return SettingBuilder(index.find(game, Path()), Path())


def rules_of(settings=SETTINGS, players=2, typed=()):
    builder = builder_of(settings)
    rules = builder.rules(dict(builder.read(*pair) for pair in dict(typed).items()), players)
    return rules_tuple(rule_fields(builder.game.options), players, rules)


def test_the_rules_read_the_defaults_as_they_were_written():
    rules = rules_of(players=3)
    assert (rules.costs, rules.price, rules.bids, rules.first) == ((1, 2, 4), SETTINGS["price"], "open", Good.CLAY)
    assert (rules.recipe, rules.stock) == ({"hut": {"wood": 2}, "wall": {"wood": 5}}, SETTINGS["stock"])
    assert type(rules.price["wood"]) is int
    assert (rules.die[1], rules.die["Bo"], list(rules.die)) == (8, 8, [6, 8, 6])
    assert (rules.price[Named(1, "wood")], rules.price.get(Named(0, "salt"), 7)) == (2, 7)
    assert [list(each) for each in rules.likes.values()] == list(SETTINGS["likes"].values())


def test_each_is_changed_by_its_name():
    typed = {"costs": "2/3", "PRICE.wood": "4", "recipe.hut.wood": 7, "stock.clay": 1, "bids": "Secret"}
    rules = rules_of(typed=typed | {"likes.Bo": "fight/run", "first": "wood", "field": "4x4"})
    assert (rules.costs, rules.price["wood"], rules.recipe["hut"]["wood"]) == ((2, 3), 4, 7)
    assert (rules.stock[Good.CLAY], rules.bids, rules.first, len(rules.field)) == (1, "secret", Good.WOOD, 16)
    assert list(rules.likes["Bo"]) == [Move.FIGHT, Move.RUN]


def test_a_game_cannot_change_a_setting_but_can_change_a_copy():
    price = rules_of().price
    with pytest.raises(tb.BalanceError, match="cannot be changed"):
        price["wood"] += 1
    for other in (dict(price), price.copy(), copy.deepcopy(price)):
        other["wood"] += 1
    assert price["wood"] == 2


@pytest.mark.parametrize(
    ("typed", "said"),
    [({"costs": "1/10"}, "from 1 to 9"), ({"costs": "none"}, "parted by slashes"), ({"bids": "opne"}, '"open"?')],
)
def test_a_wrong_value_is_refused(typed, said):
    with pytest.raises(tb.BalanceError, match=said):
        rules_of(typed=typed)


@pytest.mark.parametrize(
    ("default", "said"),
    [
        ("open", 'write tb.OneOf."open"'),
        (tb.OneOf("a", "A"), "different words"),
        (tb.Ranged(tb.OneOf("a", "b"), 0, 1), "needs a number"),
        ([[1], [2]], "a list of numbers"),
        ({1, 2}, "a list of numbers"),
        ({}, "a list of numbers"),
        ([1] * 201, "longer than 200"),
        ({"Ann": 1, "Bob": 2, "Cy": 3}, "for each character"),
        ({"a": 1, 2: 3}, "different names"),
        ({"a.b": 1, "a": {"b": 2}}, 'both be called "odd.a.b"'),
        ({f"k{each}": 1 for each in range(2001)}, "at most 2,000 values"),
    ],
    ids=range(11),
)
def test_a_wrong_default_is_refused_at_its_line(default, said):
    with pytest.raises(tb.BalanceError, match=rf"test_setting_kinds.py, line \d+: .*{said}"):
        builder_of({"odd": default})


def test_tune_tries_each_word_and_each_number_of_a_list():
    levers = dict(lever.split("=") for lever in builder_of(SETTINGS).entry.levers)
    assert (levers["bids"], levers["costs"]) == ("open,secret", "1/2/4,2/2/4,1/1/4,1/3/4,1/2/3,1/2/5")
    assert not levers.keys() & {"price.odds", "field", "cast", "seating"}


def test_a_ready_option_keeps_its_own_ways():
    options = [
        Option("pace", "slow", choice(["slow", "quick"]), WHAT_IF, "", reader=len),
        *(Option(f"start.{n}", n, whole(0, 9), WHAT_IF, "", seat=n) for n in (1, 2, 3)),
    ]
    rules = rules_of({each.name: each for each in options}, typed={"pace": "quick"})
    assert (rules.pace, rules.start) == (5, (1, 2, 0))
