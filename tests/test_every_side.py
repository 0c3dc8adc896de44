"""A seat's side of a replay shows nothing that the seat could not see.

Each test keeps its own account of what a seat has witnessed, and requires the seat's side to follow from that alone.
"""

import collections
import json
import random
import re

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.game.box import Pile
from tabletop_balance.simulate.game.cards.knowledge import sure_of
from tests import every
from tests.helpers import write
from tests.settings import setting
from tests.simulate.game.tables import match_at, match_for

MOVES = ("draw", "deal", "move", "move_all")


def sees(seat, pile):
    return pile.seen_by == "all" or (pile.seen_by == "owner" and pile.owner == seat)


def but_counters(replay):
    """An audit looks at the counters more often, and so tells their changes in smaller steps."""
    return [event for event in replay.events if "counter" not in event.facts]


class Auditor:
    """Stands between the rules and the table, and checks what each call tells each seat."""

    def __init__(self, table, log, counts):
        vars(self).update(_table=table, _log=log, _counts=counts)

    def __setattr__(self, name, value):
        setattr(self._table, name, value)

    def __getattr__(self, name):
        if not callable(found := getattr(self._table, name)):
            return found

        def call(*arguments, **named):
            self._table._narrator.catch_up()  # With counters that changed before this call.
            start, before = len(self._log.events), self._contents(arguments)
            result = found(*arguments, **named)
            self._table._narrator.catch_up()
            told = Replay({}, (), self._log.events[start:])
            for seat in range(self.players):
                side = told.seen_from(seat).events
                if name == "choose_all":
                    assert all(event.facts["seat"] == seat for event in side), (arguments, seat)
                    self._counts["hidden"] += len(told.events) - len(side)
                    continue
                if not self._witnesses(seat, name, arguments, named):
                    assert side == [], (name, arguments, seat)
                    self._counts["hidden"] += bool(told.events)
                    continue
                names = collections.Counter(thing.name for event in side for thing in event.things if thing.name)
                assert not before or names <= self._may_see(seat, name, arguments, before), (name, arguments, seat)
                assert bool(side) == bool(told.events)
                self._counts["seen"] += len(side)
            return result

        return call

    def _witnesses(self, seat, name, arguments, named):
        if name == "say":
            return named.get("seen_by") in ("all", seat)
        if name in ("choose", "peek"):
            return arguments[name == "choose"] == seat
        if name == "roll":
            return getattr(arguments[0], "seen_by", named.get("seen_by")) == "all"
        return name == "gain" or any(isinstance(each, Pile) for each in arguments)

    def _piles(self, arguments):
        piles = [each for each in arguments if isinstance(each, Pile)]
        return [
            each[seat] if each.seats else each for each in piles for seat in range(self.players if each.seats else 1)
        ]

    def _contents(self, arguments):
        """By slot: the cards in each pile, and those that each seat's view shows to be there."""
        found = {}
        for pile in self._piles(arguments):
            stack = self._table._stack(pile)
            names = getattr(self._table._inputs.rules, self._table._design.box.sheets[pile.sheet].name).name
            held = {card: count for card, count in enumerate(stack.counts.tolist()) if count}
            found[pile.slot, None] = collections.Counter({names[card]: count for card, count in held.items()})
            for seat in range(self.players):
                known = {names[card]: sure_of(stack, seat, card) for card in held if not sees(seat, pile)}
                found[pile.slot, seat] = found[pile.slot, None] if sees(seat, pile) else collections.Counter(known)
        return found

    def _may_see(self, seat, name, arguments, before):
        """The cards that it is shown, that enter a pile which it sees, or that leave one where it knew of them."""
        after, piles, cards = self._contents(arguments), self._piles(arguments), collections.Counter()
        if name in ("peek", "reveal"):
            return after[piles[0].slot, seat]
        if name == "pass_on":
            return before[piles[seat].slot, None] + sum((after[pile.slot, seat] for pile in piles), cards)
        for pile in piles[name in MOVES :]:
            if sees(seat, pile) or (name in MOVES and sees(seat, piles[0])):
                cards += after[pile.slot, None] - before[pile.slot, None]
        return cards + before[piles[0].slot, seat] if name in MOVES else cards


@pytest.mark.parametrize("name", [name for name in every.GAMES if name.endswith(".py")])
def test_no_call_of_an_examples_rules_tells_a_seat_too_much(name):
    table, counts = setting(every.GAMES[name], **every.study(name)), collections.Counter()
    match = match_at(table)
    for number in range(1 if name in every.OF_REAL_SIZE else 3):
        plain, log = match.new_table(number)
        plain._settle(table.game.design.play.function(Auditor(plain, log, counts), match.inputs.rules))
        plain._narrator.catch_up()
        replay = match.play_plain(number).replay()
        assert but_counters(log.replay()) == but_counters(replay)
        for seat in range(table.players):
            side = replay.seen_from(seat)
            assert not any(each.name for other, each in enumerate(side.characters) if other != seat)
            ending = side.events[len(Replay({}, (), log.events).seen_from(seat).events) :]
            assert log.sheet.are_scores_open or all(event.facts.get("seat", seat) == seat for event in ending)
    assert counts["seen"] > 0
    assert counts["hidden"] > 0 or name == "shut_the_box.py"  # It hides nothing.


def test_hidden_cards_never_change_a_side():
    """The same deeds are done to piles in many games. Those in which seat 0 witnessed the same are told alike."""
    game = tb.Game("Piles", players=3)
    game.sheet("cards", write("three.csv", "name,qty\nA,3\nB,2\nC,2\n").resolve())
    deck, discard = game.pile("deck", seen_by="nobody"), game.pile("discard", seen_by="all")
    hand, stash = game.pile("hand", per_seat=True, seen_by="owner"), game.pile("stash", per_seat=True, seen_by="nobody")
    pick = game.decision("pick", options=hand)
    match = match_for(game)
    piles = [deck, deck, discard, hand[0], hand[1], hand[1], hand[2], stash[0], stash[1]]

    def do(table, deed, source, target, seat, count):
        """Gives what seat 0 witnesses. It tells the cards in a pile that it sees, but not their order."""
        before, is_open = table.cards(source).tolist(), sees(0, source) or sees(0, target)
        if deed == "shuffle":
            return table.shuffle(source)
        if deed in ("peek", "reveal"):
            table.peek(seat, source, count) if deed == "peek" else table.reveal(source, count)
            return before[:count] if deed == "reveal" or seat == 0 else None
        if not before or (source == target and deed != "under"):
            return None
        if deed == "move_all":
            table.move_all(source, target)
            return before if sees(0, target) else sorted(before) if is_open else None
        if deed == "draw":
            return table.draw(source, target) * is_open
        card = table.choose(pick, source.owner) if source.name == "hand" else before[table.below(len(before))]
        table.move(card, source, target, under=deed == "under")
        return card * is_open, source.name != "hand" and before.index(card)

    differing = 0
    for seed in range(40):
        chance, sides, wholes = random.Random(seed), {}, collections.defaultdict(set)
        deeds = ("draw", "draw", "move", "under", "move_all", "move_all", "shuffle", "peek", "reveal")
        script = [
            (chance.choice(deeds), *chance.sample(piles, 2), chance.randrange(3), chance.choice((1, 9)))
            for _ in range(10)
        ]
        if seed == 0:  # A hand that is put down in an order which even its owner does not know.
            script[:3] = (
                ("draw", deck, hand[0], 0, 1),
                ("shuffle", hand[0], deck, 0, 1),
                ("move_all", hand[0], deck, 0, 1),
            )
        for number in range(20):
            table, log = match.new_table(number)
            table.fill(deck)
            table.shuffle(deck)
            table.deal(deck, hand)
            witnessed = str(table.cards(hand[0]))
            for step in script:
                witnessed += str(do(table, *step))
                side = Replay({}, (), log.events).seen_from(0)
                assert sides.setdefault(witnessed, side) == side, (seed, number)
                wholes[witnessed].add(str(log.events))
        differing += sum(len(each) - 1 for each in wholes.values())
    assert differing > 2000


def test_a_side_of_the_dice_game_hides_just_what_the_others_draw():
    table = setting("voodoo", players=3, strategy="chaser")
    for replay in map(table.prepare(3).replay, range(5)):
        for seat in range(table.players):
            theirs = rf"(Seat (?!{seat + 1})\d) draws the (curse|artifact) .*"
            hidden = [
                re.sub(theirs, r"\1 draws a \2.", line).replace("a artifact", "an artifact") for line in replay.told()
            ]
            assert replay.told(seat) == hidden != replay.told()
            kept = json.dumps(replay.seen_from(seat).to_json())
            assert set(re.findall(r"\{(\d):Seat\} draws the (?:curse|artifact)", kept)) == {str(seat)}


def test_the_card_game_keeps_no_secret_past_a_turn():
    """Its cards are shown together, and its characters are open."""
    table = setting("escalpo", **every.study("escalpo"))
    for replay in map(table.prepare(3).replay, range(20)):
        assert all(replay.told(seat) == replay.told() for seat in range(table.players))
