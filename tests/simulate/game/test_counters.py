"""Counters, points and dice: what they hold, who sees them, how they are told, and what is tallied."""

import collections
import enum
import math
import random
from typing import NamedTuple

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.changes import amount_of
from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.game.narrator import SENTENCES
from tests.helpers import write
from tests.simulate.game.tables import answering, assert_shares, compiled_tallies, match_for, silent_table, view_of


class Gem(enum.Enum):
    AMBER = "amber"
    JADE = "jade"


@pytest.fixture(scope="module")
def match():
    game = tb.Game("Box", players=3)
    game.grid("field", 2, 1)
    game.counter("pot", start=4)
    game.counter("fuse", seen_by="nobody")
    game.counter("bank", kinds=Gem, start={Gem.JADE: 5})
    game.counter("coins", per_seat=True, start=3)
    game.counter("goods", kinds=["wood", "clay"], per_seat=True, seen_by="owner", start=[1, 2])
    game.counter("doom", per_seat=True, seen_by="nobody", start=0.0)
    game.counter("armies", on="field", per_seat=True, start=1)
    game.counter("spies", on="field", kinds=["red", "blue"], per_seat=True, seen_by="owner")
    game.counter("points", per_seat=True, seen_by="owner")
    game.dice("dice", 3, ["skull", "sword", "skull", 7])
    game.dice("cup", 2, per_seat=True, seen_by="owner")
    game.dice("tray", 2, per_seat=True)
    game.dice("omen", 1, seen_by="nobody")
    return match_for(game)


def dice_of(match):
    return {each.name: each for each in match.design.box.dice}


def side(table, log, seat=None):
    table._narrator.catch_up()
    return Replay(SENTENCES, (), log.events).told(seat)


def test_a_view_has_what_the_seat_sees_with_the_next_player_first(match):
    table = silent_table(match)
    table.pot += 1
    table.bank += np.array([2, -1])
    table.coins[:] = [10, 20, 30]
    table.goods[1, "clay"] -= 2
    table.armies[2, 1] = 6
    table.spies[1, 2, "blue"] = 1
    table.gain(1, 4, "luck")
    assert (table.pot, table.bank[Gem.AMBER], table.goods[0, 1]) == (5, 2, 2)
    assert {name: value for name, value in view_of(table, 1).items() if not name.endswith("_size")} == {
        "pot": 5,
        "bank": [2, 4],
        "coins": 20,
        "others_coins": [30, 10],
        "goods": [1, 0],
        "armies": [0, 1, 1],
        "others_armies": [[0, 6, 1], [0, 1, 1]],
        "spies": [[0, 0], [0, 0], [0, 1]],
        "points": 4,
        "dice": [],
        "cup": [],
        "tray": [],
        "others_tray": [[], []],
    }
    assert silent_table(match).coins.tolist() == [3, 3, 3]


def test_changes_are_told_in_words_to_those_who_see_them(match):
    table, log = match.new_table(0)
    table.goods[0] += [2, -1]
    table.coins[0] -= 1
    table.pot = 9
    table.bank[Gem.JADE] -= 1
    table.armies[1, 2] += 1
    table.gain(0, 3, "patrons")
    table.gain(0, 0, "nothing")
    table.gain(1, -1)
    public = ["Pot is now 9.", "The bank loses 1 jade (now 4)."]
    army = "Seat 2 gains 1 army in b1 (now 2)."
    assert side(table, log) == [
        *public,
        "Seat 1 gains 2 wood (now 3), and loses 1 coin (now 2) and 1 clay (now 1).",
        army,
        "Seat 1 gains 3 points for patrons (now 3).",
        "Seat 2 loses 1 point (now -1).",
    ]
    assert side(table, log, 2) == [*public, "Seat 1 loses 1 coin (now 2).", army]


def test_a_game_is_told_as_a_person_would_tell_it():
    game = tb.Game("Told", players=2)
    game.grid("field", 2, 1)
    game.counter("round")
    game.counter("health", per_seat=True, start=5)
    game.counter("troops", on="field", per_seat=True, start=3)
    game.counter("stock", kinds=["wood", "ore"], per_seat=True)
    game.counter("output", kinds=["wood"], per_seat=True)
    dice = game.dice("dice", 2, ["blank"])
    keep, wait = game.decision("keep", options=dice, several=True), game.decision("wait", options=2, may_pass=True)

    @game.rules
    def play(table, rules):
        table.round = 1
        table.say("\nRound 1:", seen_by="all")
        table.health[0] -= 2
        table.troops[1, 1:] += [2, -2]
        table.roll(dice, keep=table.roll(dice))
        table.stock[0] += 1
        table.choose(wait, 0, among=[])
        table.choose(keep, 0)
        table.say("Round 20 is the last.", seen_by="all")
        table.round = 2
        table.gain(0, 1, "luck")
        table.gain(1, 1, "skill")
        return table.highest([(table.points[seat], seat) for seat in range(2)])

    assert match_for(game).play_plain(0, answering(None, 1)[1]).replay().told(0) == [
        "Round 1:",
        "Seat 1's health goes from 5 to 3.",
        "Seat 2 moves 2 troops from b1 (now 1) to a1 (now 5).",
        "The dice are rolled, and show blank and blank.",
        "Seat 1 gains 1 wood (stock now 1) and 1 ore (now 1).",
        "Seat 1 chooses nothing (keep).",
        "Round 20 is the last.",
        "Round is now 2.",
        "Seat 1 gains 1 point for luck (now 1).",
        "Seat 2 gains 1 point for skill (now 1).",
        "Seat 1 ends with a score of 1.",
        "Seat 2 ends with a score of 1.",
        "Seat 2 wins on the tie-break.",
    ]


@pytest.mark.parametrize(
    ("noun", "one"),
    [("coins", "coin"), ("armies", "army"), ("torches", "torch"), ("pies", "pie"), ("glass", "glass"), ("ore", "ore")],
)
def test_one_of_a_thing_is_singular(noun, one):
    assert (amount_of(1, noun), amount_of(1200, noun)) == (f"1 {one}", f"1,200 {noun}")


def test_hidden_counters_and_dice_never_change_a_view_or_a_side(match):
    """Worlds share what seat 0 sees, and differ in how many hidden deeds come between, and what they are."""
    dice = dice_of(match)

    def hidden(table, chance):
        other, amount = chance.randrange(1, 3), chance.randrange(1, 4)
        chance.choice(
            [
                lambda: setattr(table, "fuse", amount),
                lambda: table.goods.__setitem__((other, "wood"), amount),
                lambda: table.doom.__setitem__(chance.randrange(3), amount / 2),
                lambda: table.spies.__setitem__((other, 1, "red"), amount),
                lambda: table.gain(other, amount, f"plot {amount}"),
                lambda: table.say("Psst.", seen_by=other),
                lambda: table.roll(6),
            ]
        )()

    for seed in range(15):
        seen, wholes = set(), set()
        for world in range(8):
            (table, log), public, secret = match.new_table(0), random.Random(seed), random.Random(100 * seed + world)
            views = []
            for _ in range(12):
                table._die = secret.randrange
                for _ in range(secret.randrange(3)):
                    hidden(table, secret)
                seat, deed = public.randrange(3), public.randrange(6)
                table._die = public.randrange if deed == 5 or (deed, seat) == (3, 0) else secret.randrange
                if deed < 3:
                    (table.coins, table.goods[0], table.armies[0])[deed][seat % 2] += public.choice((-1, 1))
                else:
                    table.roll((dice["cup"][seat], dice["omen"], dice["tray"][seat])[deed - 3])
                views.append(view_of(table, 0))
            wholes.add(str(side(table, log)))
            seen.add(str((views, Replay(SENTENCES, (), log.events).seen_from(0))))
        assert (len(seen), len(wholes)) == (1, 8)


def test_dice_are_kept_and_rolled_again(match):
    (table, log), dice = match.new_table(0), dice_of(match)
    sides = iter([3, 2, 1, 0, 1, 1, 5, 0, 3])
    table._die = lambda _: next(sides)
    assert table.roll(dice["dice"]) == table.dice == ["skull", "sword", 7]
    assert table.roll(dice["dice"], keep=[7], count=2) == ["skull", 7]
    assert table.roll(dice["dice"], keep=[]) == ["sword", "sword"]
    table.roll(dice["cup"][1])
    assert (table.cup, view_of(table, 0)["others_cup_size"]) == ([[], [1, 6], []], [2, 0])
    table.roll(6, seen_by="all")
    assert side(table, log, 0) == [
        "The dice are rolled, and show skull, sword and 7.",
        "The dice are rolled but for 7, and show skull and 7.",
        "The dice are rolled, and show sword and sword.",
        "Seat 2's cup dice are rolled in secret: 2 dice.",
        "A die shows 4.",
    ]
    assert side(table, log, 1)[3] == "Seat 2's cup dice are rolled in secret: 1 and 6."


def test_keeping_sixes_over_three_rolls_is_binomial():
    game = tb.Game("Sixes", players=1, measures={"skulls": ""})
    dice, bones = game.dice("dice", 5), game.dice("bones", 4, ["skull", "rib", "skull"], per_seat=True)
    keep = game.decision("keep", options=dice, several=True)

    @keep(highest=True)
    def sixes(view, face):
        return 0 if face is None else 1 if face == 6 and view.chosen.count(6) < view.dice.count(6) else -1

    @game.rules
    def play(table, rules):
        table.roll(dice)
        for _ in range(2):
            table.roll(dice, keep=table.choose(keep, 0))
        table.roll(bones[0])
        table.count("skulls", table.bones[0].count("skull"))
        return table.highest([table.dice.count(6)])

    found, chance = compiled_tallies(match_for(game, "sixes"), 30_000), 1 - (5 / 6) ** 3
    assert_shares(
        found[tallies.SCORES][1:, 1], [math.comb(5, k) * chance**k * (1 - chance) ** (5 - k) for k in range(6)]
    )
    assert found["measure:skulls"][1] / 1000 / 30_000 == pytest.approx(8 / 3, abs=0.025)


def test_points_decide_the_game_and_each_source_is_tallied_for_winners_and_others():
    game = tb.Game("Gains", players=3)
    game.sheet("cards", write("gains.csv", "name,gain\nCrown,5\nRing,1").resolve(), columns=["gain"])

    def turn(table, rules, seat):
        table.gain(seat, table.roll(3) - 2, "luck")
        table.gain(seat, table.below(2), "luck")
        if table.chance(0.3):
            card = table.roll(2)
            table.gain(seat, rules.cards.gain[card], rules.cards.name[card])

    @game.rules
    def play(table, rules):
        for seat in range(3):
            turn(table, rules, seat)
        return table.unfinished() if table.chance(0.1) else table.highest()

    match, expected = match_for(game), collections.defaultdict(lambda: np.zeros((2, 3), int))
    for number in range(200):
        events, gained = match.play_plain(number).replay().events, collections.Counter()
        for event in (each for each in events if each.kind == "gain"):
            verb, amount, _ = event.facts["change"].split()
            gained[event.facts["why"].removeprefix(" for "), event.facts["seat"]] += int(amount) * (-1) ** (
                verb == "loses"
            )
        totals = [sum(points for (_, seat), points in gained.items() if seat == each) for each in range(3)]
        for (why, seat), points in gained.items() if events[-1].kind != "unfinished" else ():
            expected[f"gain:{why}"][int(totals[seat] < max(totals))] += [
                points != 0,
                1000 * points,
                (1000 * points) ** 2,
            ]
    found = compiled_tallies(match, 200)
    assert expected.keys() == {"gain:luck", "gain:Crown", "gain:Ring"}
    assert {name: found[name].tolist() for name in expected} == {name: each.tolist() for name, each in expected.items()}


def test_a_column_called_gain_declares_no_points():
    game = tb.Game("Column", players=2)
    game.sheet("cards", write("gains.csv", "name,gain\nCrown,5").resolve(), columns=["gain"])
    game.rules(lambda table, rules: rules.cards.gain[1] % 2)
    assert view_of(silent_table(match_for(game)), 0) == {}


def test_a_designers_own_points_and_methods_stay_in_a_view():
    class View(NamedTuple):
        points: int

        @property
        def lead(self):
            return self.points - self.others_points.max()

    game = tb.Game("Own", players=2)
    act = game.decision("act", View, options=2)

    @act
    def leader(view, option):
        return option == (view.lead == 97)

    @game.rules
    def play(table, rules):
        table.gain(1, 3)
        return table.choose(act, 0, View(100))

    match, (asked, mover) = match_for(game, "leader"), answering()
    assert match.play_plain(0, mover).moves == [1]
    assert asked[0].view._fields == ("points", "others_points")
    assert compiled_tallies(match, 40)[tallies.OUTCOMES][1, 0, 1] == 40


def test_ties_are_broken_and_a_majority_is_sole(match):
    chance = random.Random(1)
    for _ in range(100):
        table, scores = silent_table(match), [(chance.randrange(2), -chance.randrange(2)) for _ in range(3)]
        best = [seat for seat in range(3) if scores[seat] == sorted(scores)[-1]]
        table._settle(table.highest(scores))
        assert [table._sheet.share(seat) for seat in range(3)] == [(seat in best) / len(best) for seat in range(3)]
        assert table._sheet.scores == [first for first, _ in scores]
        assert table.majority(scores) == (best[0] if len(best) == 1 else None)
    assert (table.majority(np.array([0, 2, 1])), table.majority([0, 0, 0])) == (1, None)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("table.pot = 1.5", "pot holds whole numbers"),
        ("table.coins = table.coins / 2", "divide with //"),
        ("table.coins = [1, 2]", r"shape \(3,\)"),
        ("table.coin[0]", 'Did you mean "coins"'),
        ("table.armies[0, 'b1']", r'Write rules.field\["b1"\]'),
        ("table.spies[0][Named(0, 'b1')]", r'Write rules.field\["b1"\]'),
        ("table.field", "write rules.field"),
        ("table.gain(0, 0.5)", "start=0.0"),
        ("table.gain(3, 1)", "no seat 3"),
        ("table.gain(0, 1, 2)", "a few words"),
        ("table.gain(0, 2 * 10**9)", "must stay within"),
        ("[table.gain(0, 1, str(n)) for n in range(99)]", "one source of points too many"),
        ("table.roll(dice, keep=['sword'])", "no sword left to keep"),
        ("table.roll(dice, keep='sword')", "keep is a list"),
        ("table.roll(dice, count=101)", "to 100, not 101"),
        ("table.roll(cup)", r"Say whose: cup\[seat\]"),
        ("table.roll(6, count=2)", "for a set of dice"),
        ("table.dice = [7]", "dice change only by table.roll"),
        ("sum(dice)", "the faces that show are table.dice"),
        ("table.majority(table.armies)", "one number for each seat"),
    ],
)
def test_a_mistake_in_play_names_its_cure(match, line, words):
    with pytest.raises(tb.BalanceError, match=words):
        exec(line, {"table": match.new_table(0)[0], "Named": Named, **dice_of(match)})
    match._texts.sources.clear()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("game.counter('score')", 'already has `table.score`. Call a counter "points"'),
        ("game.counter('players')", "already has `table.players`"),
        ("game.counter('a'); game.dice('a')", "already has `table.a`"),
        ("game.counter('a b')", "cannot be called"),
        ("game.counter('a', seen_by='owner')", "with per_seat=True"),
        ("game.counter('a', on='map')", 'no board "map"'),
        ("game.counter('a', kinds=3)", "must be a list of names"),
        ("game.counter('a', kinds=['x', 'x'])", "each is listed once"),
        ("game.counter('a', kinds=[f'k{n}' for n in range(65)])", "at most 64 kinds"),
        ("game.counter('a', kinds=['wood'], start={'wod': 1})", 'Did you mean "wood"'),
        ("game.counter('a', start='coins')", r"table.coins\[:\] = rules.coins"),
        ("[game.counter(f'c{n}') for n in range(33)]", "at most 32 counters"),
        ("game.dice('d', 101)", "1 to 100 dice"),
        ("game.dice('d', 1, 10**12)", "1 to 100 faces"),
        ("game.decision('d', View, options=2); game.counter('coins')", 'two fields called "coins"'),
    ],
)
def test_a_mistake_in_a_declaration_is_refused_at_once(line, words):
    with pytest.raises(tb.BalanceError, match=f"line 1: .*{words}"):
        exec(line, {"game": tb.Game("Wrong", players=2), "View": collections.namedtuple("View", "coins")})
