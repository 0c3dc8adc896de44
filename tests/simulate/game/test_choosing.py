"""What a decision offers and gives, in each of its forms, and how often written strategies take each option."""

import collections
import enum
import itertools
import random
from dataclasses import dataclass, replace

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.game.tape_game import TapeGame
from tabletop_balance.simulate.learning import training
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.tallies import ALL_ZERO, OUTCOMES
from tests.helpers import write
from tests.settings import setting
from tests.simulate.game.tables import answering, assert_shares, compiled_tallies, match_at, match_for

AXE, BOW, CAP = 1, 2, 3


class Suit(enum.Enum):
    SUN = 1
    MOON = 2


@dataclass(frozen=True)
class Plan:
    name: str
    cost: dict


PLANS = [Plan("Hut", {"wood": 1}), Plan("Mill", {"clay": 2})]
PAIRS = [("take", 1), ("take", 2), ("pass", None)]


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    sheet = write(tmp_path_factory.mktemp("forms") / "tools.csv", "name,wood,clay,qty\nAxe,1,0,3\nBow,1,2,2\nCap,3,0,1")
    game = tb.Game("Forms", players=3)
    game.sheet("cards", sheet, price={"wood": "wood", "clay": "clay"})
    game.grid("field", 3, 1)
    row, hand = game.pile("row", seen_by="all"), game.pile("hand", per_seat=True, seen_by="owner")
    goods = game.counter("goods", kinds=["wood", "clay", "ore"], per_seat=True, start=[2, 0, 1])
    single = {"word": ["roll", "hold", "quit"], "count": 3, "amount": range(10, 0, -4), "listed": [5, 7], "suit": Suit}
    single |= {"pair": PAIRS, "plan": PLANS, "piles": [row, hand], "sheet": "cards", "space": "field"}
    single |= {"rival": "players", "kind": goods, "wide": 1024}
    decisions = {name: game.decision(name, options=options) for name, options in single.items()}
    for name in ("word", "piles", "space", "rival", "kind"):
        decisions[f"{name}?"] = game.decision(f"{name}?", options=single[name], may_pass=True)
        decisions[f"{name}+"] = game.decision(f"{name}+", options=single[name], several=True)
    parts = {"card": hand, "rival": "players", "troops": range(1, 4)}
    decisions["raid"] = game.decision("raid", options=parts, may_pass=True)
    match = match_for(game)

    def ask(name, *moves, seat=1, **limits):
        """The questions that it comes to, and what the rules get."""
        asked, mover = answering(*moves)
        table, _ = match.new_table(0, mover)
        table.add(BOW, row)
        table.add(AXE, hand[1], 2)
        table.add(CAP, hand[2])
        return asked, table.choose(decisions[name], seat, **limits)

    return ask


@pytest.mark.parametrize(
    ("name", "limits", "results"),
    [
        ("word", {}, ["roll", "hold", "quit"]),
        ("word", {"allowed": [True, 0, 1]}, [0, 2]),
        ("word", {"allowed": lambda option: option != "hold"}, ["roll", "quit"]),
        ("word", {"among": ["quit", 0, "quit"]}, ["roll", "quit"]),
        ("word?", {"among": []}, [None]),
        ("count", {"among": {2, 0}}, [0, 2]),
        ("amount", {"allowed": lambda amount: amount < 10}, [6, 2]),
        ("amount", {"among": np.array([2, 10])}, [10, 2]),
        ("listed", {}, [5, 7]),
        ("suit", {"among": [Suit.MOON]}, [Suit.MOON]),
        ("pair", {"among": PAIRS[1:]}, PAIRS[1:]),
        ("plan", {"among": PLANS[::-1]}, PLANS),
        ("piles", {}, [AXE, BOW]),
        ("piles", {"seat": 2}, [BOW, CAP]),
        ("piles", {"among": [CAP, "Axe", 0]}, [AXE]),
        ("piles?", {"budget": [1, 1]}, [0, AXE]),
        ("sheet", {"budget": np.array([3, 2]), "allowed": lambda card: card != BOW}, [AXE, CAP]),
        ("space", {}, [1, 2, 3]),
        ("space?", {"allowed": [1, 0, 0, 1]}, [0, 3]),
        ("rival", {}, [2, 0]),
        ("rival", {"allowed": lambda seat: seat == 0}, [0]),
        ("rival?", {"among": [2]}, [2, None]),
        ("kind", {}, ["wood", "ore"]),
        ("wide", {"among": [1023, 7]}, [7, 1023]),
    ],
)
def test_a_decision_offers_what_is_legal_and_gives_the_thing_itself(forms, name, limits, results):
    (question,), _ = forms(name, **limits)
    assert [forms(name, number, **limits)[1] for number in question.options] == results


def outcomes(ask, name, moves=(), **limits):
    """What the rules get from every way to answer."""
    asked, result = ask(name, *moves, **limits)
    if len(asked) == len(moves):
        return [result]
    return [each for option in asked[len(moves)].options for each in outcomes(ask, name, (*moves, option), **limits)]


@pytest.mark.parametrize(
    ("name", "limits", "stock", "sizes"),
    [
        ("piles+", {"count": 2}, [AXE, AXE, BOW], [2]),
        ("piles+", {"count": 9}, [AXE, AXE, BOW], [3]),
        ("piles+", {}, [AXE, AXE, BOW], [0, 1, 2, 3]),
        ("piles+", {"count": (1, 3), "budget": [2, 2]}, [AXE, AXE, BOW], [1, 2]),
        ("word+", {"count": (0, 2)}, [0, 1, 2], [0, 1, 2]),
        ("word+", {"count": 2, "among": ["roll", "quit", "roll"]}, [0, 0, 2], [2]),
        ("word+", {"count": 0}, [], [0]),
        ("kind+", {"count": 2}, [0, 0, 2], [2]),
        ("rival+", {"count": (1, 2)}, [0, 2], [1, 2]),
        ("space+", {"count": 2, "allowed": lambda space: space > 1}, [2, 3], [2]),
    ],
)
def test_several_picks_reach_every_legal_selection_and_no_other(forms, name, limits, stock, sizes):
    expected = {each for size in sizes for each in itertools.permutations(stock, size)}
    assert sorted(tuple(map(int, each)) for each in outcomes(forms, name, **limits)) == sorted(expected)


def test_each_pick_and_part_sees_those_before(forms):
    asked, _ = forms("kind+", 2, 0, count=3)
    assert [question.view.chosen for question in asked] == [[], ["ore"], ["ore", "wood"]]
    asked, raid = forms("raid", AXE, 1, 2)
    assert [(each.decision, each.view.chosen) for each in asked] == [
        ("raid.card", ()),
        ("raid.rival", (AXE,)),
        ("raid.troops", (AXE, 1)),
    ]
    assert (raid, raid.rival) == ((AXE, 0, 3), 0)


def test_parts_reach_every_legal_tuple_once(forms):
    every, chance = list(itertools.product([AXE, CAP], [0, 2], [1, 2, 3])), random.Random(2)
    for _ in range(8):
        legal = chance.choices(every, k=chance.randrange(9))
        expected = collections.Counter({None, *(each for each in legal if each[0] == AXE)})  # Seat 1 holds no Cap.
        assert collections.Counter(outcomes(forms, "raid", among=legal)) == expected
        assert collections.Counter(outcomes(forms, "raid", allowed=legal.__contains__)) == expected


@pytest.mark.parametrize(
    ("name", "limits", "words"),
    [
        ("word", {"among": ["rol"]}, 'Did you mean "roll"'),
        ("word", {"among": []}, "no option of `word` is allowed"),
        ("word", {"among": "roll"}, "is a list of the options"),
        ("word", {"allowed": ["roll", "hold", "quit"]}, "write among="),
        ("word", {"allowed": [0, 2]}, "2 entries for 3 options"),
        ("word", {"allowed": {0}}, "a function of the option, or a list"),
        ("word", {"count": 2}, "several=True"),
        ("word+", {"count": (2, 1)}, "the least and the most"),
        ("amount", {"among": [3]}, "no option of `amount`. It has 10, 6 and 2"),
        ("count", {"among": [-1]}, "no option of `count`"),
        ("space", {"among": [4]}, "numbered from 1"),
        ("rival", {"among": [1]}, "leave seat 1 out"),
        ("piles", {"budget": 3}, "in 2 kinds"),
        ("piles", {"budget": [1, 2, 3]}, "in 2 kinds"),
        ("raid", {"among": [(AXE, 0)]}, r"a tuple \(card, rival, troops\)"),
        ("raid", {"among": [(0, 0, 1)]}, "stands for passing"),
        ("raid", {"allowed": [True]}, "is in parts"),
        ("raid", {"among": [(AXE, 0, 1)] * 100_001}, "more than 100,000"),
    ],
)
def test_a_mistake_in_asking_names_its_cure(forms, name, limits, words):
    with pytest.raises(tb.BalanceError, match=words):
        forms(name, **limits)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("game.decision('d', options=1025)", "1 to 1,024 options"),
        ("game.decision('d', options=range(10**18))", "1 to 1,024 options"),
        ("game.decision('d', options=1024, may_pass=True)", 'counting "pass"'),
        ("game.decision('d', options=[])", "this has none"),
        ("game.decision('d', options={'a': range(2)}, several=True)", "not both"),
        ("game.decision('d', options={f'p{n}': range(2) for n in range(9)})", "at most 8 parts"),
        ("game.decision('d', options=game.counter('pot'))", "only a counter with kinds"),
        ("game.decision('d', options=game.dice('dice', seen_by='nobody'))", "nobody sees dice"),
        ("game.dice('dice'); game.decision('d', options='dice')", "without quotes"),
        ("game.decision('d', dict, options=2)", "a NamedTuple or a dataclass"),
        (
            "game.sheet('cards', 'c.csv', price=['wood', 'clay']); game.counter('goods', kinds=['clay', 'wood'])",
            "in another order",
        ),
    ],
)
def test_a_mistake_in_a_decision_is_refused_at_once(line, words):
    with pytest.raises(tb.BalanceError, match=f"line 1: .*{words}"):
        exec(line, {"game": tb.Game("Wrong", players=2)})


def test_a_dict_of_parts_may_hold_counts_and_a_dict_of_prices_is_its_names():
    game = tb.Game("Dicts", players=2)
    game.decision("move", options={"way": ["left", "right"], "steps": 3})
    game.decision("buy", options={"axe": 3, "bow": 5})
    assert [(each.name, each.names) for each in game._box.questions] == [
        ("move.way", ("left", "right")),
        ("move.steps", ("0", "1", "2")),
        ("buy", ("axe", "bow")),
    ]


def test_a_view_may_be_a_dataclass():
    @dataclass
    class View:
        bids: list
        purse: int = 5

        def spare(self):
            return self.purse - max(self.bids)

    game = tb.Game("Auction", players=2)
    game.counter("lot", start=1)
    bid = game.decision("bid", View, options=2)

    @bid
    def keen(view, option):
        return option == (view.spare() > view.lot)

    @game.rules
    def play(table, rules):
        return table.choose(bid, 0, View([1, table.roll(6)]))

    assert_shares(compiled_tallies(match_for(game, "keen"), 2000)[OUTCOMES][:, 0, 1], [1, 1])


def test_choices_made_at_once_show_nothing_of_each_other():
    game = tb.Game("Hands", players=3)
    game.counter("wins", per_seat=True)
    throw = game.decision("throw", options=["rock", "paper", "scissors"])
    match, sides = match_for(game), set()
    for first in range(2):
        asked, mover = answering(first, 1)
        table, log = match.new_table(0, mover)
        thrown = table.choose_all(throw, allowed=lambda seat, option: option != seat or not seat, seats=[2, 0])
        assert thrown == [first, None, "paper"]
        assert [(each.seat, each.options, each.is_secret) for each in asked] == [
            (0, (0, 1, 2), True),
            (2, (0, 1), True),
        ]
        sides.add(str((asked[1].view, [event for event in log.events if event.seen_by >> 2 & 1])))
    assert len(sides) == 1
    with pytest.raises(tb.BalanceError, match="not True or False"):
        table.choose_all(throw, seats=[True, False, True])
    with pytest.raises(tb.BalanceError, match="takes the seat and then the option"):
        table.choose_all(throw, allowed=lambda seat: [True, True, False])


ROUTES = [("north", 1), ("north", 2), ("south", 3), ("north", 1), ("south", 1)]


@pytest.fixture(scope="module")
def march():
    game = tb.Game("March", players=2, measures={"route": ""}, split={"route": [str(each) for each in range(6)]})
    go = game.decision("go", options={"way": ["north", "south"], "troops": range(1, 4)})
    pack = game.decision("pack", options=["rope", "tent", "map"], several=True)
    bid = game.decision("bid", options=range(1, 5))

    @go
    def heavy(view, option):
        return option.troops * (2 if option.way == "south" else 1)

    @pack
    def heavy(view, option):  # noqa: F811
        return option == "tent"

    @go(highest=True)
    def lean(view, option):
        return -option.troops

    @bid(highest=True)
    def lean(view, option):  # noqa: F811
        return -abs(option - 2.5)

    @game.rules
    def play(table, rules):
        way, troops = table.choose(go, 0, among=ROUTES)
        table.count("route", item=3 * way + troops - 1)
        packed = table.choose(pack, 0, count=2)
        bids = table.choose_all(bid, among=lambda seat: range(1, 5 - seat))
        return 0 if (way, troops) == ("south", 3) and "map" in packed and bids[0] == 4 else 1

    return game


def barring(game, strategy, bars):
    return match_at(replace(setting(game, strategy=strategy), bars={(0, "bid"): [], **bars}))


def routes(found):
    return [found[f"measure:route.{number}"][1] // 1000 for number in range(6)]


def test_whole_options_are_taken_by_their_weights(march):
    found = compiled_tallies(barring(march, "heavy", {}), 20_000)
    assert_shares(routes(found), [1, 2, 0, 2, 0, 6])
    assert_shares(found["choices:go.troops"][0, :, 1], [3, 2, 6])
    assert_shares(found["choices:pack"][0, :, 1], [1, 2, 1, 0])
    assert not found[ALL_ZERO][0]  # It wanted the tent, and was made to take more.
    assert_shares(routes(compiled_tallies(barring(march, "heavy", {(0, "go.way"): [1]}), 2000)), [1, 2, 0, 0, 0, 0])


def test_ties_for_the_highest_score_are_drawn_evenly(march):
    found = compiled_tallies(barring(march, "lean", {}), 5000)
    assert_shares(routes(found), [1, 0, 0, 1, 0, 0])
    assert_shares(found["choices:bid"][0, :, 1], [0, 1, 1, 0])
    assert_shares(routes(compiled_tallies(barring(march, "lean", {(0, "go.troops"): [0]}), 2000)), [0, 1, 0, 0, 0, 1])


def test_a_game_stepped_part_by_part_is_the_game_played_through(march):
    match = match_for(march, "heavy")
    game = TapeGame(match)
    for number in range(10):
        game.start(number)
        taken = []
        while game.question:
            taken.append(game.step())
            game.restore(game.save())
        assert taken == match.play_plain(number).moves


def test_a_learned_player_finds_the_one_way_through_parts_picks_and_secret_bids(march):
    table = self_play(setting(march, strategy="random"))
    player = training.train(table.game.arena(table, table.key(1)), 1, decisions=150_000).player
    assert [each.name for each in player.shape.decisions] == ["go.way", "go.troops", "pack", "bid"]
    wins = compiled_tallies(match_at(self_play(table, player)), 1000, compared=5)[OUTCOMES][0, 0, 1]
    assert wins > 700  # Random play wins 42.
