"""Testing a rule from a position, as a designer would."""

import gc
import random
import runpy
import sys
import threading
from pathlib import Path

import pytest

import tabletop_balance as tb
from tests.helpers import write
from tests.test_docs import BLOCK, text_of

GOODS = ["wood", "clay"]


@pytest.fixture
def shop():
    game = tb.Game("Shop", players=[2, 3], characters=["Ann", "Bo", "Cy"], settings={"rounds": 2})
    cards = write("shop.csv", "name,cost,qty\nHut,1,4\nMill,3,4\nFort,6,4").resolve()
    game.sheet("cards", cards, columns=["cost"], price="cost")
    game.board("map", write("map.csv", "name,roads\nRome,Bari/Pisa\nBari,\nPisa,").resolve(), neighbours="roads")
    game.setup("home", ["Hill", "Dale", "Moor"])
    deck, row = game.pile("deck", seen_by="nobody"), game.pile("row", seen_by="all")
    hand = game.pile("hand", per_seat=True, seen_by="owner")
    game.counter("coins", per_seat=True, start=2)
    game.counter("goods", kinds=GOODS, per_seat=True)
    game.counter("troops", on="map", per_seat=True)
    game.counter("pot")
    dice = game.dice("dice", 3, faces=[1, 1, 2, "skull"])
    buy = game.decision("buy", options=row, may_pass=True)
    march = game.decision("march", options={"source": "map", "target": "map"}, may_pass=True)
    keep = game.decision("keep", options=dice, several=True)
    bid = game.decision("bid", options=["low", "high"])

    def take_turn(table, rules, seat):
        table.coins[seat] += table.roll(6)
        if card := table.choose(buy, seat, budget=int(table.coins[seat])):
            table.coins[seat] -= rules.cards.cost[card]
            table.move(card, row, hand[seat])
            table.draw(deck, row)
            table.gain(seat, rules.cards.cost[card], "cards")

    def move(table, rules, seat):
        held = [space for space in rules.map.all if table.troops[seat, space]]
        if way := table.choose(march, seat, among=[(a, b) for a in held for b in rules.map.neighbours(a)]):
            table.troops[seat, way.source] -= 1
            table.troops[seat, way.target] += 1

    @game.rules
    def play(table, rules):
        table.fill(deck)
        table.shuffle(deck)
        table.draw(deck, row, 3)
        for _ in range(rules.rounds):
            for seat in range(table.players):
                take_turn(table, rules, seat)
                move(table, rules, seat)
        return table.highest()

    vars(game).update(turn=take_turn, move=move, deck=deck, the_dice=dice, keep=keep, bid=bid, row=row)
    return game


def test_a_helper_is_called_on_a_table_that_the_test_sets_up(shop):
    at = tb.position(shop, row=["Hut", "Mill", "Fort"], deck=["Fort", "Hut"], coins=[1, 9], rolls=[2], choices=["mill"])
    shop.turn(at.table, at.rules, 0)
    (asked,) = at.asked
    assert (asked.decision, asked.seat, asked.options, asked.view.coins) == ("buy", 0, ["pass", "Hut", "Mill"], 3)
    assert (at["coins"], at["hand"], at["deck"], at["points"]) == ([0, 9], [["Mill"], []], ["Hut"], [3, 0])
    assert (at["row"], at.winners(at.table.highest())) == (["Fort", "Hut", "Fort"], [0])


def test_what_is_set_reads_back_the_same(shop):
    things = {
        "hand": [["Hut", "Fort"], [], ["Mill"]],
        "goods": [{"wood": 1, "clay": 0}, {"wood": 0, "clay": 2}, {"wood": 3, "clay": 3}],
        "troops": [{"Rome": 2}, {}, {"Bari": 1, "Pisa": 4}],
        "pot": 7,
        "dice": [1, 2, "skull"],
    }
    at = tb.position(
        shop, players=3, characters=["Cy", "Ann", "Bo"], home=["Moor", "Hill"], set={"rounds": 5}, **things
    )
    assert {name: at[name] for name in things} == things
    assert (at.table.character(0), at["home"], at.rules.rounds) == ("Cy", ["Moor", "Hill", "Dale"], 5)
    at["goods"], at["coins"] = {1: {"wood": 5}}, 4
    assert (at.table.goods.tolist(), at["coins"]) == ([[1, 0], [5, 0], [3, 3]], [4, 4, 4])
    assert "pot=7" in repr(at)


def test_every_kind_of_choice_and_roll_goes_by_name(shop):
    at = tb.position(shop, troops=[{"Rome": 1}, {}], choices=[("Rome", "Pisa"), None, [1, "skull"], "high", "low"])
    table = at.table
    shop.move(table, at.rules, 0)
    shop.move(table, at.rules, 0)
    assert [each.options for each in at.asked] == [
        [("Rome", "Bari"), ("Rome", "Pisa"), "pass"],
        [("Pisa", "Rome"), "pass"],
    ]
    at.fix(rolls=["skull", 1, 1, 2, True, False, 0, 20])
    table.roll(shop.the_dice)
    assert table.roll(shop.the_dice, keep=table.choose(shop.keep, 0)) == [1, 2, "skull"]
    assert (table.chance(0.01), table.chance(0.99), table.below(50), table.roll(20)) == (True, False, 0, 20)
    assert table.choose_all(shop.bid) == ["high", "low"]


def test_the_whole_game_is_stepped(shop):
    at = tb.position(shop, set={"rounds": 1}, draws={"deck": ["Fort", "Mill", "Mill", "Hut"]}, rolls=[1, 6])
    at.play()
    assert at.question[:3] == ("buy", 0, ["pass", "Mill"])
    at.choose("Mill", "pass")
    assert (at.question[:3], len(at["deck"])) == (("buy", 1, ["pass", "Hut", "Mill", "Fort"]), 8)
    with pytest.raises(tb.BalanceError, match="has not ended: `buy` offers seat 1"):
        at.winners()
    at.choose("Fort", "pass")
    assert (at.is_over, at.winners(), at["points"], len(at.asked)) == (True, [1], [3, 6], 4)


def test_a_change_on_the_way_reaches_the_options_that_wait(shop):
    at = tb.position(shop, draws={"deck": ["Fort", "Mill", "Hut"]}, rolls=[1])
    table = at.table
    at.play()
    table.coins[0] = 6
    assert at.question.options == ["pass", "Hut", "Mill", "Fort"]
    at["row"] = ["Fort"]
    assert at.question.options == ["pass", "Fort"]
    at.choose("Fort")
    at["troops"] = {0: {"Bari": 2}}
    at.fix(rolls=[5])
    assert at.question.options == [("Bari", "Rome"), "pass"]
    at.choose(("Bari", "Rome"))
    assert (table.coins.tolist(), at["troops"][0], at["hand"][0]) == ([0, 7], {"Rome": 1, "Bari": 1}, ["Fort"])


def test_a_refused_choice_leaves_the_game_where_it_was(shop):
    at = tb.position(shop, draws={"deck": ["Fort", "Mill", "Hut"]}, rolls=[1, 4], strategy="random")
    at.play()
    with pytest.raises(tb.BalanceError, match="`buy` offers seat 0 'pass', 'Hut' or 'Mill', and the test chose 'Fort'"):
        at.choose("Fort")
    at.choose("Hut", None)
    assert at["coins"] == [2, 6]
    while not at.is_over:
        at.choose()
    assert len(at.asked) == 8


def test_a_game_that_is_left_waiting_leaves_no_thread(shop):
    before = set(threading.enumerate())
    at = tb.position(shop)
    at.play()
    (thread,) = set(threading.enumerate()) - before
    del at
    gc.collect()
    thread.join(30)
    assert not thread.is_alive()


def test_what_the_rules_keep_outside_the_table_survives_a_change():
    game, log = tb.Game("Loose", players=2), []
    game.counter("pot")
    ask = game.decision("ask", options=range(9))

    @game.rules
    def play(table, rules):
        for _ in range(2):
            log.append(random.random())
            table.choose(ask, 0, among=[len(log) + table.pot])
        return 0

    at = tb.position(game, choices=[1])
    at.play()
    at["pot"] = 5
    assert (at.question.options, log) == ([7], [])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"coin": 3}, 'Did you mean "coins"'),
        ({"row": ["Hutt"]}, 'Did you mean "Hut"'),
        ({"row": "Hut"}, "takes a list here"),
        ({"hand": ["Hut"]}, "one entry for each of 2 seats"),
        ({"coins": [1.5, 2]}, "a whole number"),
        ({"goods": [{"wod": 1}, {}]}, 'Did you mean "wood"'),
        ({"troops": [[1, 2], {}]}, "a dict by space"),
        ({"dice": [7]}, "7 is no face of dice"),
        ({"rolls": [7]}, "roll a d6, which gives 1 to 6, and the next of `rolls` is 7"),
        ({"row": ["Hut"]}, "`buy` offers seat 0 'pass' or 'Hut', and no choice is left"),
        ({"row": ["Hut"], "deck": ["Hut"], "draws": {"deck": ["Mill"]}, "choices": ["Hut"]}, "has none of that card"),
        ({"characters": ["Anne"]}, 'Did you mean "Ann"'),
        ({"set": {"round": 1}}, 'Did you mean "rounds"'),
    ],
)
def test_an_error_says_what_was_expected_and_what_came(shop, arguments, said):
    with pytest.raises(tb.BalanceError, match=said):
        at = tb.position(shop, **arguments)
        shop.turn(at.table, at.rules, 0)


@pytest.mark.parametrize(
    ("choice", "said"), [([1], "chose 'done'"), ([1, 1, 2], "was over after 2"), ([2, 2], "chose 2")]
)
def test_several_options_are_held_to_their_count_and_stock(shop, choice, said):
    at = tb.position(shop, dice=[1, 1, 2], choices=[choice])
    with pytest.raises(tb.BalanceError, match=said):
        at.table.choose(shop.keep, 0, count=2)


def test_the_tests_in_the_manual_pass(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    files = [write(file, body) for *_, file, body in BLOCK.findall(text_of("testing.md"))]
    tests = [each for file in files[2:] for name, each in runpy.run_path(file).items() if name.startswith("test_")]
    del sys.modules["stall"]
    assert [test() for test in tests] == [None, None]
