"""Casting and using artifacts as a plug-in's decisions, and what the view shows of the cards."""

import re
from collections import Counter

import pytest

import tabletop_balance as tb
from tabletop_balance import voodoo
from tabletop_balance.simulate.game.views import sight
from tabletop_balance.simulate.games.voodoo import pieces
from tests.helpers import measure, write, write_deck
from tests.reference.voodoo import Game, TapedLuck, curses_of
from tests.settings import setting
from tests.simulate.games.voodoo.watching import VIEW_FIELDS, played

KEY = (1, 2, 3)
# A parameter at its default is compiled in. None of these is that, so one compiled game serves every test.
ADVISED, NEVER, ALWAYS, NEGATIVE, ANY_THAT_ADDS_UP = range(1, 6)


@voodoo.cast(base="planner")
def picky(view, casting, casts=0):
    if casts == NEGATIVE:
        return -1
    if casts == ANY_THAT_ADDS_UP:
        sums, count = (casting.points, casting.size, casting.penalty), casting.curses
        return 1 if sums == (3 * count, 2 * count, count) and casting.size <= view.dice else -1
    return casting.advised if casts == ADVISED else (casting.curses > 0) == (casts == ALWAYS)


@voodoo.use(base="planner")
def picky(view, use, uses=0):  # noqa: F811
    if uses == NEGATIVE or view.effects[use.effect] == 0:
        return -1
    return use.advised if uses == ADVISED else use.now == (uses == ALWAYS)


picky = picky.using(casts=ADVISED, uses=ADVISED)


def match(strategy, players=4, **rules):
    table = setting("voodoo", players=players, strategy=strategy, set=rules)
    return table.game.prepare(table, KEY)


def kinds_of_events(strategy, **rules):
    prepared = match(strategy, **rules)
    prepared.play(0, 8)  # It solves the planner's turns, which takes plain play long.
    told = "\n".join(line for number in range(8) for line in prepared.play_plain(number).replay().told())
    return Counter(re.findall("casts|uses|draws the curse|draws the artifact", told))


@pytest.mark.parametrize("rules", [{}, {"dice": 8, "goal": 30, "equal_turns": True, "break_chance": 0.3}], ids=str)
def test_taking_all_advice_plays_as_the_base_does(rules):
    """Each decision that is asked moves the luck of later ones. With two players, no victim is left to luck."""
    ours, theirs = (match(each, players=2, **rules).play(0, 2000) for each in (picky, "planner"))
    assert {name: each.tolist() for name, each in ours.items()} == {
        name: each.tolist() for name, each in theirs.items()
    }


def test_a_player_may_cast_nothing_or_keep_every_artifact():
    usual = kinds_of_events(picky)
    assert min(usual[kind] for kind in ("casts", "uses")) > 0
    no_casts = kinds_of_events(picky.using(casts=NEVER), max_turns=40)
    assert no_casts["casts"] == 0 < no_casts["draws the curse"]
    no_uses = kinds_of_events(picky.using(uses=NEVER))
    assert no_uses["uses"] == 0 < no_uses["draws the artifact"]


@pytest.mark.parametrize("effect", ["reroll", "turn", "ward"])
def test_an_artifact_can_be_used_against_advice(effect):
    def share_used(uses):
        found = kinds_of_events(picky.using(uses=uses), artifacts=deck, goal=4, dice=8)
        return found["uses"] / found["draws the artifact"]

    deck = write("artifacts.csv", f"name,effect,qty\nCharm,{effect},99")
    assert share_used(ALWAYS) > share_used(ADVISED)


def test_only_sets_that_the_dice_pay_for_are_offered():
    any_set = picky.using(casts=ANY_THAT_ADDS_UP)
    # Three dice pay for one such curse at most, however many are in hand.
    rules = {"curses": write_deck("deck.csv", "Cheap,skull any,3,40"), "dice": 3, "reroll": "none", "artifacts": "none"}
    results = tb.sweep("voodoo", players=2, strategy=any_set, set=rules | {"max_turns": 1}, games=40_000)
    assert measure(results, "casts").value == pytest.approx((1 - (5 / 6) ** 3) / 2, abs=0.01)


@pytest.mark.parametrize(("parameter", "decision"), [("casts", "cast"), ("uses", "use")])
def test_a_bad_weight_is_blamed(parameter, decision):
    line = picky.functions[decision].__code__.co_firstlineno + 3
    with pytest.raises(tb.BalanceError, match=rf"line {line}: picky gave the negative weight -1"):
        match(picky.using(**{parameter: NEGATIVE})).play(0, 100)


def test_the_view_shows_whose_curses_lie_where():
    table = setting("voodoo", players=4, strategy="chaser", set={"max_turns": 15, "break_chance": 0})
    prepared, seen = table.game.prepare(table, KEY), 0
    for number in range(10):
        real, seat = played(prepared, number), number % 4
        game = Game(["chaser"] * 4, table.rules, curses_of(table.rules), TapedLuck(real.tape)).play()
        box = prepared.design.box
        view = real._seen(sight(box, box.choices["draw"], VIEW_FIELDS), seat, pieces.Asking(), ())
        me, players = game.players[view.seat], game.players
        mine = [[curse for curse, caster in victim.lying if caster is me] for victim in players]
        assert list(view.cursed_by) == [
            sum(by is caster for _, by in each.lying) for each in players for caster in players
        ]
        assert list(view.my_curses) == [len(each) for each in mine]
        assert list(view.my_penalties) == [sum(curse.penalty for curse in each) for each in mine]
        assert list(view.effects) == [sum(card["effect"] == each for card in me.artifacts) for each in voodoo.EFFECTS]
        assert (view.seat, view.players, view.round, view.goal, view.score) == (seat, 4, 4, 11, me.score)
        assert (view.curses, view.artifacts, view.dice) == (len(me.hand), len(me.artifacts), game.dice.total())
        assert (view.curse_deck, view.artifact_deck) == (len(game.deck) + len(game.cast_pile), len(game.artifact_deck))
        assert (list(view.showing), view.target) == ([game.dice[face] for face in range(6)], players.index(game.target))
        by_seat = zip(view.scores, view.hand_sizes, view.cursed, strict=True)
        assert list(by_seat) == [(each.score, len(each.hand), len(each.lying)) for each in players]
        seen += sum(view.my_curses)
    assert seen
