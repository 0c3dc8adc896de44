"""Casting and using artifacts as a plug-in's decisions, and what the view shows of the cards."""

from collections import Counter

import pytest

import tabletop_balance as tb
from tabletop_balance import voodoo
from tabletop_balance.simulate.games.voodoo import events, observation
from tabletop_balance.simulate.games.voodoo.match import _Fields
from tests.helpers import measure, write, write_deck
from tests.reference.chance import KernelChance
from tests.reference.voodoo import Game, curses_of
from tests.settings import setting

KEY = (1, 2, 3)
ADVISED, NEVER, ALWAYS, NEGATIVE = range(4)


@voodoo.cast(base="planner")
def picky(view, casting, casts=0):
    if casts == NEGATIVE:
        return -1
    return casting.advised if casts == ADVISED else (casting.curses > 0) == (casts == ALWAYS)


@voodoo.use(base="planner")
def picky(view, use, uses=0):  # noqa: F811
    if uses == NEGATIVE or view.effects[use.effect] == 0:
        return -1
    return use.advised if uses == ADVISED else use.now == (uses == ALWAYS)


def match(strategy, **rules):
    table = setting("voodoo", players=4, strategy=strategy, set=rules)
    return table.game.prepare(table, KEY)


def kinds_of_events(strategy, **rules):
    kernel = match(strategy, **rules)
    return Counter(event for number in range(20) for event, *_ in kernel.watch(number)[1])


@pytest.mark.parametrize("rules", [{}, {"dice": 8, "goal": 30, "equal_turns": True, "break_chance": 0.3}], ids=str)
def test_taking_all_advice_plays_the_games_of_the_base(rules):
    ours, theirs = (match(each, **rules).play(0, 2000) for each in (picky, "planner"))
    assert {name: each.tolist() for name, each in ours.items()} == {
        name: each.tolist() for name, each in theirs.items()
    }


def test_a_player_may_cast_nothing_or_keep_every_artifact():
    usual = kinds_of_events(picky)
    assert min(usual[kind] for kind in (events.CAST, events.USED)) > 0
    no_casts = kinds_of_events(picky.using(casts=NEVER), max_turns=40)
    assert no_casts[events.CAST] == 0 < no_casts[events.DREW_CURSE]
    no_uses = kinds_of_events(picky.using(uses=NEVER))
    assert no_uses[events.USED] == 0 < no_uses[events.DREW_ARTIFACT]


@pytest.mark.parametrize("effect", ["reroll", "turn", "ward"])
def test_an_artifact_can_be_used_against_advice(effect):
    def share_used(uses):
        found = kinds_of_events(picky.using(uses=uses), artifacts=deck, goal=4, dice=8)
        return found[events.USED] / found[events.DREW_ARTIFACT]

    deck = write("artifacts.csv", f"name,effect,qty\nCharm,{effect},99")
    assert share_used(ALWAYS) > share_used(ADVISED)


def test_only_sets_that_the_dice_pay_for_are_offered():
    @voodoo.cast
    def any_set(view, casting):
        sums = (casting.points, casting.size, casting.penalty)
        adds_up = sums == (3 * casting.curses, 2 * casting.curses, casting.curses)
        return 1 if adds_up and casting.size <= view.dice else -1

    # Three dice pay for one such curse at most, however many are in hand.
    rules = {"curses": write_deck("deck.csv", "Cheap,skull any,3,40"), "dice": 3, "reroll": "none", "artifacts": "none"}
    results = tb.sweep("voodoo", players=2, strategy=any_set, set=rules | {"max_turns": 1}, games=40_000)
    assert measure(results, "casts").value == pytest.approx((1 - (5 / 6) ** 3) / 2, abs=0.01)


@pytest.mark.parametrize(("parameter", "decision"), [("casts", "cast"), ("uses", "use")])
def test_a_bad_weight_is_blamed(parameter, decision):
    with pytest.raises(tb.BalanceError, match=rf"line \d+: picky gave the negative weight -1.*deciding `{decision}`"):
        match(picky.using(**{parameter: NEGATIVE})).play(0, 100)


def test_the_view_shows_whose_curses_lie_where():
    table = setting("voodoo", players=4, strategy="chaser", set={"max_turns": 15, "break_chance": 0})
    kernel, seen = table.game.prepare(table, KEY), 0
    for number in range(10):
        game = Game(["chaser"] * 4, table.rules, curses_of(table.rules), KernelChance(KEY, number)).play()
        state = _Fields(kernel.watch(number)[0])
        observation.count_cards(state)
        view = observation.view_of(state)
        me, players = game.players[view.seat], game.players
        mine = [[curse for curse, caster in victim.lying if caster is me] for victim in players]
        assert list(view.cursed_by) == [
            sum(by is caster for _, by in each.lying) for each in players for caster in players
        ]
        assert list(view.my_curses) == [len(each) for each in mine]
        assert list(view.my_penalties) == [sum(curse.penalty for curse in each) for each in mine]
        assert list(view.effects) == [sum(card["effect"] == each for card in me.artifacts) for each in voodoo.EFFECTS]
        seen += sum(view.my_curses)
    assert seen
