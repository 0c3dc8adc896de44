"""Whole games of Vudù against exact odds and the plain rules."""

import math
import re
import statistics
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tabletop_balance as tb
from tabletop_balance.simulate.game.compiled_game import CompiledGame
from tabletop_balance.simulate.game.tape_game import TapeGame
from tabletop_balance.simulate.games.voodoo import habits, pieces
from tabletop_balance.simulate.games.voodoo.costs import parse_cost
from tabletop_balance.simulate.games.voodoo.dice import REROLL_RULES, Rerolls
from tabletop_balance.simulate.games.voodoo.odds import odds
from tests.helpers import assert_measure, assert_rate, measure, win_rate, write_deck
from tests.reference.voodoo import Game, OwnLuck, TapedLuck, curses_of
from tests.settings import many_curses, setting
from tests.simulate.games.voodoo.watching import played

BARE = {"artifacts": "none", "permanent": "none"}
RULES = [
    *(({"reroll": name}, rule) for name, rule in REROLL_RULES.items()),
    *(({"reroll_cost": cost, "free_rerolls": free}, Rerolls(cost, free)) for cost, free in ((2, 0), (1, 1), (3, 3))),
]


@pytest.mark.parametrize("players", [2, 4, 6])
def test_the_plain_race(players):
    deck = write_deck("race.csv", "Race,skull pumpkin,11,36")
    results = tb.sweep("voodoo", players=players, strategy="planner", set=BARE | {"curses": deck}, games=400_000)
    p = 3703239857 / 4897760256
    for seat in range(players):
        assert_rate(win_rate(results, seat + 1), p * (1 - p) ** seat / (1 - (1 - p) ** players), 1e-5)
    assert_measure(measure(results, "turns"), 1 / p)


@pytest.mark.parametrize("strategy", ["settler", "chaser", "planner"])
@pytest.mark.parametrize(("rule", "rerolls"), RULES, ids=str)
@pytest.mark.parametrize(("cost", "dice"), [("skull pumpkin", 5), ("bat bat", 8), ("crow any", 3)])
def test_a_first_turn_pays_at_the_exact_odds(strategy, rule, rerolls, cost, dice):
    rules = BARE | rule | {"curses": write_deck("one.csv", f"One,{cost},11,9"), "dice": dice, "max_turns": 1}
    results = tb.sweep("voodoo", players=2, strategy=strategy, set=rules, games=100_000)
    exact = odds(parse_cost(cost), dice, REROLL_RULES["none"] if strategy == "settler" else rerolls)
    assert_measure(measure(results, "unfinished"), 1 - float(exact.chance))
    if strategy == "chaser":
        assert_measure(measure(results, "dice_left"), float(exact.dice_left))


def assert_same_games(strategies, rules, count):
    """The reference is given the luck of plain play, and is held to the tallies of compiled play."""
    seats = {f"strategy@{seat}": name for seat, name in enumerate(strategies, 1)}
    table = setting("voodoo", players=len(strategies), strategy="chaser", set=rules | seats)
    match, curses, games = table.prepare(3), curses_of(table.rules), []
    for number in range(count):
        real = played(match, number)
        games.append(Game(strategies, table.rules, curses, TapedLuck(real.tape)).play())
        assert real.points.tolist() == [each.score for each in games[-1].players]
    tallies, finished = match.play(0, count), [game for game in games if game.winners]
    totals = {"rerolls": "rerolls", "dice_left": "dice_left", "casts": "casts", "broken_curses": "broken"}
    for name, field in totals.items():
        assert tallies[f"measure:{name}"][1] == sum(getattr(game, field) for game in games), name
    assert tallies["measure:unfinished"][1] == count - len(finished)
    assert {turns: n for turns, n in enumerate(tallies["turns"]) if n} == Counter(game.turns for game in finished)
    wins = Counter((seat, 0, len(game.winners)) for game in finished for seat in game.winners)
    assert {place: tallies["outcomes"][place] for place in wins} == wins
    names = [card["name"] for card in table.rules["curses"]["content"]]
    dead = Counter(curse.name for game in games for player in game.players for curse in player.hand)
    assert tallies["column:cards:dead_rate"][:, 0].tolist() == [dead[name] for name in names]


@pytest.mark.parametrize("players", [2, 3, 4, 5, 6])
@pytest.mark.parametrize("strategy", ["settler", "chaser"])
def test_it_plays_as_the_reference_does(players, strategy):
    assert_same_games([strategy] * players, {}, 10)


what_ifs = st.fixed_dictionaries(
    {"max_turns": st.sampled_from([7, 150])},
    optional={
        "dice": st.integers(2, 8),
        "reroll": st.sampled_from(["none", "discard", "free"]),
        "reroll_cost": st.integers(1, 5),
        "free_rerolls": st.integers(0, 3),
        "goal": st.sampled_from([4, 11, 60]),
        "break_chance": st.sampled_from([0, 0.4, 1]),
        "equal_turns": st.booleans(),
        "no_reroll": st.sampled_from(["random", "2"]),
        "start.2": st.integers(0, 3),
        "permanent_at": st.lists(st.integers(1, 9), max_size=4),
        "artifacts": st.just("none"),
        "permanent": st.just("none"),
    },
)


@given(st.lists(st.sampled_from(["settler", "chaser"]), min_size=2, max_size=6), what_ifs)
def test_any_rules_and_mixed_tables_match(strategies, rules):
    if rules.get("reroll", "discard") != "discard":
        rules = {name: value for name, value in rules.items() if name not in ("reroll_cost", "free_rerolls")}
    assert_same_games(strategies, rules, 2)


@pytest.mark.parametrize(
    "rule", [{}, {"reroll": "free"}, {"reroll_cost": 2, "free_rerolls": 1, "break_chance": 0.3}], ids=str
)
def test_the_planner_plays_like_one_that_tries_every_keep(rule):
    """The two break ties between equal keeps differently, so only their averages can agree."""
    deck = write_deck("small.csv", "A,skull pumpkin,1,8", "B,skull skull ghost,3,8", "C,pumpkin any any,2,8")
    rules = {"curses": deck, "dice": 4, "goal": 6} | rule
    table, chance = setting("voodoo", players=2, strategy="planner", set=rules), OwnLuck(1)
    curses = curses_of(table.rules)
    games = [Game(["planner"] * 2, table.rules, curses, chance, worth=0.5).play() for _ in range(3000)]
    results = tb.sweep("voodoo", players=2, strategy="planner", set=rules, games=300_000)
    turns = measure(results, "turns").value
    expected = {
        "turns": turns,
        **{name: measure(results, name).value * turns for name in ("rerolls", "casts", "dice_left")},
    }
    expected["broken"] = measure(results, "broken_curses").value
    for name, value in expected.items():
        sample = [getattr(game, name) for game in games]
        assert abs(statistics.mean(sample) - value) < 4 * statistics.stdev(sample) / math.sqrt(len(sample)), name


def test_a_replay_tells_what_each_reroll_cost():
    table = setting("voodoo", players=3, strategy="chaser", set={"reroll_cost": 2, "free_rerolls": 1} | BARE)
    turns = "\n".join(line for number in range(3) for line in table.prepare(1).replay(number).told()).split("\nTurn ")
    costs = {tuple("discards 2 dice" in line for line in turn.splitlines() if "rerolls" in line) for turn in turns}
    assert costs == {(), (False,), (False, True)}


def test_turns_that_do_not_fit_the_table_are_solved_alike(monkeypatch):
    table = setting("voodoo", players=3, strategy="planner:cards=3+hoarder")
    usual = table.prepare(1).play(0, 200)
    monkeypatch.setattr(habits, "_PLAN_BYTES", 0)
    assert table.prepare(1).play(0, 200)["turns"].tolist() == usual["turns"].tolist()


@pytest.mark.parametrize("strategy", ["chaser+hoarder", "planner+collector+leveller"])
def test_cards_and_dice_are_conserved(strategy):
    table = setting("voodoo", players=5, strategy=strategy, set={"goal": 25})
    match, reshuffles = table.prepare(1), 0
    match.play(0, 3)  # It solves the planner's turns, which takes plain play long.
    for number in range(3):
        real, rules = played(match, number), match.inputs.rules
        decks = [
            (rules.curses, pieces.hand, pieces.curse_pile, pieces.spent),
            (rules.artifacts, pieces.held, pieces.artifact_pile),
            (rules.permanent, pieces.borne, pieces.permanent_pile),
        ]
        for cards, own, *shared in decks:
            found = Counter(
                int(card) for pile in (*shared, *(own[seat] for seat in range(5))) for card in real.cards(pile)
            )
            assert found == {card: cards.qty[card] for card in cards.all}
        for turn in "\n".join(match.replay(number).told()).split("\nTurn ")[1:]:
            dice = 5
            for line in turn.splitlines():
                if "The dice" in line:
                    assert len(re.split("show|turned to", line)[1].split()) == dice
                dice -= bool(re.search("loses a die|discards a die", line))
                dice -= 2 * bool(re.search("draws the (curse|artifact)", line))
                dice -= sum(len(cost.split()) for cost in re.findall(r" casts .*\((.*);", line))
                assert dice >= 0
            reshuffles += "shuffled into a new deck" in turn
    assert reshuffles


@pytest.mark.parametrize("form", [TapeGame, CompiledGame])
def test_it_can_be_paused_and_branched(form):
    match = setting("voodoo", players=3, strategy="chaser", set={"goal": 4}).prepare(1)
    game, asked = form(match), Counter()
    game.start(5)
    while game.question:
        asked[game.question.decision] += 1
        if asked.total() % 10 == 0:
            saved = game.save()
            game.reseed(1)
            game.step(game.question.options[-1])
            game.restore(saved)
        game.step()
    assert list(game.outcome.scores.values()) == played(match, 5).points.tolist()
    assert asked.keys() == {"aim", "roll", "draw", "victim"}


def test_a_deck_that_nobody_can_win_with_ends_unfinished(balance):
    write_deck("hopeless.csv", "Nothing,skull bat,0,6", "Too dear,9 skull,3,30")
    flags = "--set curses=hopeless.csv --set artifacts=none --set break_chance=0 --games 200 --out run"
    assert "no game finished" in balance(f"sweep voodoo --players 3 --no-learned {flags}").said
    results = tb.load("run")
    assert set(results.win_rates.games) == {0}
    assert set(results.measures.query("measure == 'unfinished'").value) == {1}
    assert set(results.cards.query("name == 'Too dear'").price) == {"uncastable"}


def test_cards_csv_holds_exact_chances_and_fates():
    deck = write_deck("deck.csv", *many_curses(200))
    cards = tb.sweep("voodoo", players=4, strategy="planner", set={"curses": deck}, games=5000).cards
    assert len(cards) == 200
    assert cards.chance.tolist() == [float(tb.odds(cost)) for cost in cards.ingredients]
    assert (cards.cast_rate + cards.dead_rate).tolist() == pytest.approx([1] * 200)
