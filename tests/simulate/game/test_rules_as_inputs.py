"""Sheets, boards and settings mean the same to compiled code, and a change to them compiles nothing anew."""

from pathlib import Path

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.compile.program import Program, StoppedError
from tabletop_balance.simulate.options import rule_fields, rules_tuple
from tests.helpers import write

CARDS = "name,cost,suit,wood,clay\nRome,3,red,1,2\nGold,6,,0,4\nMoat,2,blue,5,0\n"
MAP = "name,value,borders\nMilan,2,Rome\nRome,3,Bari\nBari,1,\nElba,4,\n"
EFFECTS = {"Gold": 7, "Moat": 11, "Rome": 13, "Mine": 17}
GOODS = (Named(0, "clay"), Named(1, "wood"))


def rules_of(**typed):
    settings = {"costs": [1, 2, 4], "price": {"wood": 2, "clay": 3}, "bids": tb.OneOf("open", "secret")}
    settings |= {"die": {"Ann": 6, "Bo": 8}, "steps": {"near": [1], "far": [2, 3]}}
    game = tb.Game("Inputs", players=2, characters=["Ann", "Bo"], settings=settings)
    columns = {"cost": int, "suit": ["red", "blue"]}
    game.sheet("cards", write("cards.csv", CARDS).resolve(), columns=columns, price=["wood", "clay"])
    game.board("map", write("map.csv", MAP).resolve(), neighbours="borders", columns=["value"])
    game.grid("field", 4, 3)
    game.rules(lambda table, rules: 0)
    builder = SettingBuilder(index.find(game, Path()), Path())
    rules = builder.rules(dict(builder.read(*pair) for pair in typed.items()), 2)
    return rules_tuple(rule_fields(builder.game.options), 2, rules)


def digits(*numbers):
    total = 0
    for each in numbers:
        total = (total * 31 + int(each)) % 1_000_003
    return total


def by_name(rules, card):
    cards, name = rules.cards, rules.cards.name[card]
    found = digits(cards["Gold"], cards["moat"], cards[name], len(cards), "Mine" in cards, card in cards)
    compared = digits(name == "Gold", name != "Moat", name == "gold", name == cards.name[-1], name in ("Moat", "Mine"))
    place = name in rules.map and rules.map[name]
    return digits(found, compared, place, EFFECTS[name], EFFECTS.get(cards.name[0], 5), name in EFFECTS)


def by_column(rules, card):
    cards = rules.cards
    led = cards.suit[card]
    kinds = digits(
        led, led == "red", led == 2, (cards.suit == led).sum(), (cards.suit != "blue").sum(), cards.red[card]
    )
    kinds += digits(cards.suit[np.array([card, -1])].sum(), cards.suit[cards.cost > 2].sum(), cards.suit[1:].max())
    prices = digits(cards.price[card, "clay"], cards.price[card][GOODS[card % 2]], cards.price[card].sum())
    return digits(kinds, prices, sum(cards.cost[each] for each in cards.all), sum(cards.qty[each] for each in cards))


def on_boards(rules, space):
    board, field = rules.map, rules.field
    near = digits(sum(board.value[each] for each in board.neighbours(space)), board.distance(space, "Elba"))
    marks = np.zeros(len(field) + 1, np.int64)
    for each in field.all:
        marks[each] = each * space % 3
    groups = digits(len(field.group(5, marks)), len(field.groups(marks)), field.line(space, marks))
    around = sum(field.step(space, dx, dy) for dx, dy in field.directions)
    return digits(near, board.distance(1, space), groups, around, field.at(space, field.height - 1), field.x[space])


def of_settings(rules, number):
    lists = digits(rules.costs[number - 1], sum(rules.costs), sum(rules.steps["far" if number > 1 else "near"]))
    names = digits(rules.price["wood"], rules.price[GOODS[number % 2]], sum(rules.price.values()))
    return digits(lists, names, rules.bids == "open", rules.die[number % 2], rules.die["Bo"])


@pytest.mark.parametrize("function", [by_name, by_column, on_boards, of_settings])
def test_one_compiled_program_agrees_with_python_under_other_values(function):
    program = Program(function, (), (rules_of(),), Path(__file__).read_bytes(), numbers=1)
    assert not program.obstacles
    more = str(write("more.csv", CARDS.replace("Rome", "Mine,1,blue,1,1\nRome")))
    changes = {
        "cards": more,
        "map.Elba.borders": "Bari",
        "field": "5x5",
        "costs": "9/8/7",
        "price.wood": 9,
        "die.Bo": 2,
    }
    for rules in (rules_of(), rules_of(**changes)):
        packed = program.pack(rules)
        assert [program.run(packed, each) for each in (1, 2, 3)] == [function(rules, each) for each in (1, 2, 3)]


def astray(rules, case):
    if case == 0:
        return rules.cards["Silver"]
    if case == 1:
        return rules.cards.name[case + 3] == "Gold"
    if case == 2:
        return rules.cards.suit[case + 2]
    return len(rules.map.neighbours(case + 2))


def test_what_is_not_there_stops_compiled_code():
    rules = rules_of()
    program = Program(astray, (), (rules,), Path(__file__).read_bytes(), numbers=1)
    for case in range(4):
        with pytest.raises(StoppedError):
            program.run(program.pack(rules), case)
        with pytest.raises((IndexError, tb.BalanceError)):
            astray(rules, case)
