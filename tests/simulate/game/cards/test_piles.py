"""The logic of piles, played plainly: against lists, and for what a seat can learn of hidden cards."""

import collections
import math
import random
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.game.cards import knowledge
from tests.helpers import write
from tests.simulate.game.tables import match_for, silent_table, view_of

DECK, DISCARD, BAG, HAND, STASH = 0, 1, 2, 3, 6  # Slots. Each of three seats has a hand and a stash.
SLOTS, HANDS, FACES = range(9), range(HAND, STASH), range(1, 4)


@pytest.fixture
def new_table():
    sheet = write("three.csv", "name,qty\nA,3\nB,2\nC,2\n").resolve()
    game = tb.Game("Piles", players=3)
    game.sheet("cards", sheet)
    game.pile("deck", seen_by="nobody")
    game.pile("discard", seen_by="all")
    game.pile("bag", seen_by="nobody")
    game.pile("hand", per_seat=True, seen_by="owner")
    game.pile("stash", per_seat=True, seen_by="nobody")
    match = match_for(game)

    def make(luck):
        table = silent_table(match)
        table._luck = luck
        table.at = [pile[seat] if pile.seats else pile for pile in game._box.piles for seat in range(pile.seats or 1)]
        return table

    return make


def listed(table, slot):
    stack = table._stacks[slot]
    return stack.cards[: stack.size]


def sure_of(table, slot, seat, card):
    return knowledge.sure_of(table._stacks[slot], seat, card)


def shuffle_at_once(table, slot):
    table.shuffle(table.at[slot])
    table.cards(table.at[slot])


def dealt(table):
    table.fill(table.at[DECK])
    shuffle_at_once(table, DECK)
    for hand in HANDS:
        table.draw(table.at[DECK], table.at[hand])
    return table


def luck_of(seed):
    return SimpleNamespace(below=random.Random(seed).randrange)


def script(seed, steps):
    """What everybody watches being done. Which card is moved is not part of it."""
    chance = random.Random(seed)
    acts = ("draw", "draw", "move", "move", "under", "move_all", "shuffle", "peek", "reveal")
    likely = (*SLOTS, DECK, DECK, HAND + 1, HAND + 1)
    found = (
        (chance.choice(acts), *chance.sample(likely, 2), chance.randrange(3), chance.choice((1, 9)))
        for _ in range(steps)
    )
    return [step for step in found if step[1] != step[2] or step[0] in ("move", "under")]


def act(table, name, source, target, seat, count):
    """Gives the card that was drawn or picked, if one was. An owner decides which card leaves a hand."""
    giver, taker = table.at[source], table.at[target]
    if name == "draw":
        return table.draw(giver, taker)
    if name in ("move", "under"):
        if source in HANDS:
            table._hide_hands(source - HAND)
        card = table.top(giver, table.below(max(1, table.size(giver))))
        table.move(card, giver, taker, name == "under")
        return card
    {
        "move_all": lambda: table.move_all(giver, taker),
        "shuffle": lambda: shuffle_at_once(table, source),
        "peek": lambda: table.peek(seat, giver, count),
        "reveal": lambda: table.reveal(giver, count),
    }[name]()
    return None


def test_piles_move_as_lists_do(new_table):
    for seed in range(60):
        table = dealt(new_table(luck_of(seed)))
        lists = [listed(table, slot) for slot in SLOTS]
        for name, source, target, seat, count in script(seed, 30):
            card = act(table, name, source, target, seat, count)
            if name == "draw":
                assert [card] == (lists[source][-1:] or [0])
            if card:
                del lists[source][-1 - lists[source][::-1].index(card)]
                lists[target].insert(0 if name == "under" else len(lists[target]), card)
            elif name == "move_all":
                lists[source], lists[target] = [], lists[target] + lists[source]
            elif name == "shuffle":
                assert sorted(listed(table, source)) == sorted(lists[source])
                lists[source] = listed(table, source)
            assert [listed(table, slot) for slot in SLOTS] == lists
            for slot, face in ((slot, face) for slot in (source, target) for face in FACES):
                assert table.copies(face, table.at[slot]) == lists[slot].count(face)
                for blind in (each for each in range(3) if not table._stacks[slot].seen_by >> each & 1):
                    assert sure_of(table, slot, blind, face) <= lists[slot].count(face)


def test_passing_hands_on_is_like_laying_them_aside_and_picking_them_up(new_table):
    """Seats then know as much, whatever was done before and is done afterwards."""
    for seed in range(40):
        (passed, moved), step = (dealt(new_table(luck_of(seed))) for _ in range(2)), seed % 4 - 1
        hands = passed._design.box.piles[3]
        for _ in range(3):
            for deed in (each for each in script(seed + 1000 * _, 8) if max(each[1:3]) < STASH):
                assert act(passed, *deed) == act(moved, *deed)
            passed.pass_on(hands, step)
            for seat in range(3 if step else 0):
                moved.move_all(hands[seat], moved.at[STASH + seat])
            for seat in range(3 if step else 0):
                moved.move_all(moved.at[STASH + seat], hands[(seat + step) % 3])
            assert [listed(passed, slot) for slot in SLOTS] == [listed(moved, slot) for slot in SLOTS]
            assert [view_of(passed, seat) for seat in range(3)] == [view_of(moved, seat) for seat in range(3)]


def chances_of(play):
    """The exact chance of each result of `play(luck)`, by going through every way that its luck can fall."""
    chances, waiting = collections.Counter(), [[]]
    while waiting:
        path, limits = waiting.pop(), []

        def below(limit, path=path, limits=limits):
            if len(limits) == len(path):
                waiting.extend([*path, other] for other in range(1, limit))
                path.append(0)
            limits.append(limit)
            return path[len(limits) - 1]

        result = play(SimpleNamespace(below=below))
        chances[result] += Fraction(1, math.prod(limits))
    return chances


@pytest.mark.parametrize("seed", range(25))
def test_cards_decided_when_drawn_fall_as_if_decided_when_shuffled(new_table, seed):
    chance, slots = random.Random(seed), (DECK, BAG, HAND)
    acts = ("draw", "move", "under", "move_all", "peek", "top")
    steps = [(chance.choice(acts), *chance.sample(slots, 2), chance.randrange(1, 4)) for _ in range(5)]

    def play(luck, shuffle):
        table = new_table(luck)
        for slot, cards in ((DECK, (1, 1, 2, 3)), (BAG, (2, 3))):
            for card in cards:
                table.add(card, table.at[slot])
            shuffle(table, slot)
        seen = []
        for name, source, target, number in steps:
            if name == "top":
                seen.append(table.top(table.at[source], number))
            elif name not in ("move", "under"):
                seen.append(act(table, name, source, target, 0, number))
            elif table.copies(number, table.at[source]):
                table.move(number, table.at[source], table.at[target], name == "under")
            seen.append(str(view_of(table, 0)))
        return *seen, str([table.cards(table.at[slot]).tolist() for slot in slots])

    when_drawn = chances_of(lambda luck: play(luck, lambda table, slot: table.shuffle(table.at[slot])))
    assert when_drawn == chances_of(lambda luck: play(luck, shuffle_at_once))
    assert when_drawn.total() == 1


def test_hidden_cards_never_change_a_view(new_table):
    """Games in which seat 0 has witnessed the same give it the same view, wherever the other cards lie."""
    open_to_it, worlds_that_differ = (DISCARD, HAND), 0
    for seed in range(40):
        views, worlds = {}, collections.defaultdict(set)
        for world in range(25):
            table = dealt(new_table(luck_of(100 * seed + world)))
            witnessed = [tuple(listed(table, HAND))]
            for name, source, target, seat, count in script(seed, 12):
                before = listed(table, source)
                card = act(table, name, source, target, seat, count)
                if name == "reveal" or (name == "peek" and seat == 0):
                    witnessed.append(tuple(before[-count:]))
                elif name == "move_all":
                    witnessed.append(tuple(before) if target in open_to_it else None)
                else:
                    witnessed.append(card if source in open_to_it or target in open_to_it else None)
                if card and source not in (*HANDS, DISCARD):
                    witnessed.append(before[::-1].index(card))  # From where in a face-down pile it came.
                view = view_of(table, 0)
                assert views.setdefault(tuple(witnessed), view) == view, (seed, world)
                worlds[tuple(witnessed)].add(str([listed(table, slot) for slot in SLOTS]))
        worlds_that_differ += sum(len(each) - 1 for each in worlds.values())
    assert worlds_that_differ > 2000


class Watcher:
    """What one seat knows, kept the plain way: each pile's places from the bottom up, and the cards it cannot place."""

    def __init__(self, seat, table):
        self.seat, self.sees = seat, (DISCARD, HAND + seat)
        self.places = [[None] * table.size(table.at[slot]) for slot in SLOTS]
        self.loose = [collections.Counter() for _ in SLOTS]

    def sure(self, slot):
        return self.loose[slot] + collections.Counter(filter(None, self.places[slot]))

    def lose_places(self, slot):
        self.loose[slot], self.places[slot] = self.sure(slot), [None] * len(self.places[slot])

    def watch(self, name, source, target, seat, count, before, card):
        if name == "shuffle":
            self.lose_places(source)
        elif name == "move_all":
            if source in self.sees:
                self.loose[source] = collections.Counter(before) - collections.Counter(self.places[source])
            self.places[target] += before if target in self.sees else self.places[source]
            self.loose[target] += self.loose[source]
            self.places[source], self.loose[source] = [], collections.Counter()
        elif name == "reveal" or (name == "peek" and seat == self.seat):
            for place in range(len(before))[-count:]:
                if not self.places[source][place]:
                    self.loose[source] -= collections.Counter([before[place]])
                self.places[source][place] = before[place]
        elif card:
            self.follow(name, source, target, before, card)

    def follow(self, name, source, target, before, card):
        if name != "draw" and source in HANDS and source not in self.sees:
            self.lose_places(source)
        is_all_alike = self.sure(source)[card] == len(before)
        placed = self.places[source].pop(len(before) - 1 - before[::-1].index(card))
        seen = card if placed or source in self.sees or target in self.sees else None
        self.places[target].insert(0 if name == "under" else len(self.places[target]), seen)
        if source != target and not placed:
            self.loose[source] -= collections.Counter([card] if seen else FACES)
            self.loose[target][card] += is_all_alike and not seen


def test_a_seat_knows_what_a_plain_watcher_does(new_table):
    cards_known = 0
    for seed in range(80):
        table = dealt(new_table(luck_of(seed)))
        watcher = Watcher(0, table)
        watcher.places[HAND] = listed(table, HAND)
        for step in script(seed, 40):
            before = listed(table, step[1])
            watcher.watch(*step, before, act(table, *step))
            for slot in (each for each in SLOTS if each not in watcher.sees):
                known = collections.Counter({face: sure_of(table, slot, 0, face) for face in FACES})
                placed = [
                    card if table._stacks[slot].placed[at] & 1 else None for at, card in enumerate(listed(table, slot))
                ]
                assert (known, placed) == (watcher.sure(slot), watcher.places[slot]), (seed, step, slot)
                cards_known += known.total()
    assert cards_known > 5000


@pytest.mark.parametrize(
    ("source", "decider", "known"), [(DECK, 1, 1), (HAND + 1, None, 1), (HAND + 1, 0, 1), (HAND + 1, 1, 0)]
)
def test_a_shown_card_is_followed_unless_its_owner_may_have_picked_another(new_table, source, decider, known):
    table = new_table(luck_of(0))
    for face in FACES:
        table.add(face, table.at[source])
    card = table.reveal(table.at[source], 1)
    if decider is not None:
        table._hide_hands(decider)
    table.move(card, table.at[source], table.at[HAND + 2])
    assert sure_of(table, HAND + 2, 0, card) == known


def test_a_card_put_under_after_a_peek_is_known_until_it_comes_up(new_table):
    table = dealt(new_table(luck_of(0)))
    deck = table.at[DECK]
    card = table.peek(0, deck, 1)
    table.move(card, deck, deck, under=True)
    table.draw(deck, table.at[BAG], 3)
    assert [sure_of(table, DECK, seat, card) for seat in range(3)] == [1, 0, 0]
    assert table.draw(deck, table.at[HAND + 1]) == card
    assert [sure_of(table, HAND + 1, seat, card) for seat in (0, 2)] == [1, 0]


def test_a_seat_remembers_what_it_saw_until_a_card_leaves_unseen(new_table):
    table = new_table(luck_of(0))
    rival, discard = table.at[HAND + 1], table.at[DISCARD]

    def known():
        return view_of(table, 0)["others_hand"][0][1:], view_of(table, 2)["others_hand"][1][1:]

    table.add(1, rival, 2)
    table.add(2, rival)
    table.peek(0, rival)
    assert known() == ([2, 1, 0], [0, 0, 0])
    table.add(3, discard)
    table.move(3, discard, rival)
    assert known() == ([2, 1, 1], [0, 0, 1])
    table.move(2, rival, table.at[BAG])
    assert known() == ([1, 0, 0], [0, 0, 0])


def test_a_supply_kept_as_counts_keeps_the_sheets_order(new_table):
    table = new_table(luck_of(0))
    supply, hand = table.at[DISCARD], table.at[HAND]
    table.fill(supply)
    for face in (3, 1, 3):
        table.move(face, supply, hand)
    view = view_of(table, 0)
    assert table._stacks[DISCARD].is_sorted
    assert (view["discard"], view["discard_size"], view["discard_top"]) == ([0, 2, 2, 0], 4, 2)
    table.move(1, hand, supply)
    assert listed(table, DISCARD) == [1, 1, 2, 2, 1]


def test_a_shuffle_is_even(new_table):
    luck, orders = luck_of(1), collections.Counter()
    for _ in range(1800):
        table, things = new_table(luck), [Fraction(1), "two", (3,)]
        for face in FACES:
            table.add(face, table.at[DECK])
        shuffle_at_once(table, DECK)
        table.shuffle(things)
        orders.update([tuple(listed(table, DECK)), tuple(things)])
    assert len(orders) == 12
    assert np.abs(np.array(list(orders.values())) - 300).max() < 4 * (1800 * 5 / 36) ** 0.5
