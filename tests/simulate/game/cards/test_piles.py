"""The logic of piles, played plainly: against lists, and for what a seat can learn of hidden cards."""

import collections
import math
import random
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.game.cards import decisions, knowledge, piles
from tabletop_balance.simulate.game.cards.memory import PileMemory
from tests.helpers import write
from tests.settings import setting

DECK, DISCARD, BAG, HAND, STASH = 0, 1, 2, 3, 6  # Slots. Each of three seats has a hand and a stash.
SLOTS, HANDS, FACES = range(9), range(HAND, STASH), range(1, 4)


@pytest.fixture
def memory():
    sheet = write("three.csv", "name,qty\nA,3\nB,2\nC,2\n").resolve()
    game = tb.Game("Piles", players=3)
    game.sheet("cards", sheet)
    game.pile("deck", seen_by="nobody")
    game.pile("discard", seen_by="all")
    game.pile("bag", seen_by="nobody")
    game.pile("hand", per_seat=True, seen_by="owner")
    game.pile("stash", per_seat=True, seen_by="nobody")
    game.rules(lambda table, rules: 0)
    table = setting(game, strategy="random")
    return PileMemory(table.game.design, table)


def listed(state, slot):
    return state.cards[slot, : state.size[slot]].tolist()


def shuffle_at_once(state, luck, slot):
    piles.shuffle(state, slot)
    piles.decide_top(state, luck, slot, state.size[slot])


def dealt(state, luck):
    piles.begin(state, 0)
    piles.fill(state, DECK, None)
    shuffle_at_once(state, luck, DECK)
    piles.deal(state, luck, DECK, HAND, 1)
    return state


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


def act(state, luck, name, source, target, seat, count):
    """Gives the card that was drawn or picked, if one was. An owner decides which card leaves a hand."""
    if name == "draw":
        return piles.draw(state, luck, source, target, 1)
    if name in ("move", "under"):
        if source in HANDS:
            decisions.take(state, 0, source - HAND, 0)
        card = piles.top(state, luck, source, luck.below(max(1, state.size[source])))
        piles.move(state, luck, card, source, target, name == "under")
        return card
    {
        "move_all": lambda: piles.move_all(state, luck, source, target),
        "shuffle": lambda: shuffle_at_once(state, luck, source),
        "peek": lambda: piles.peek(state, luck, seat, source, count),
        "reveal": lambda: piles.reveal(state, luck, source, count),
    }[name]()
    return None


def test_piles_move_as_lists_do(memory):
    state = memory.plain()
    for seed in range(60):
        luck = luck_of(seed)
        lists = [listed(dealt(state, luck) if slot == 0 else state, slot) for slot in SLOTS]
        for name, source, target, seat, count in script(seed, 30):
            card = act(state, luck, name, source, target, seat, count)
            if name == "draw":
                assert [card] == (lists[source][-1:] or [0])
            if card:
                del lists[source][-1 - lists[source][::-1].index(card)]
                lists[target].insert(0 if name == "under" else len(lists[target]), card)
            elif name == "move_all":
                lists[source], lists[target] = [], lists[target] + lists[source]
            elif name == "shuffle":
                assert sorted(listed(state, source)) == sorted(lists[source])
                lists[source] = listed(state, source)
            assert [listed(state, slot) for slot in SLOTS] == lists
            for slot, face in ((slot, face) for slot in (source, target) for face in FACES):
                assert piles.copies(state, face, slot) == lists[slot].count(face)
                for blind in (each for each in range(3) if not state.seen_by[slot] >> each & 1):
                    assert knowledge.sure_of(state, slot, blind, face) <= lists[slot].count(face)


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
def test_cards_decided_when_drawn_fall_as_if_decided_when_shuffled(memory, seed):
    state, chance, slots = memory.plain(), random.Random(seed), (DECK, BAG, HAND)
    acts = ("draw", "move", "under", "move_all", "peek", "top")
    steps = [(chance.choice(acts), *chance.sample(slots, 2), chance.randrange(1, 4)) for _ in range(5)]

    def play(luck, shuffle):
        piles.begin(state, 0)
        for slot, cards in ((DECK, (1, 1, 2, 3)), (BAG, (2, 3))):
            for card in cards:
                piles.add(state, card, slot, 1)
            shuffle(state, luck, slot)
        seen = []
        for name, source, target, number in steps:
            if name == "top":
                seen.append(piles.top(state, luck, source, number))
            elif name not in ("move", "under"):
                seen.append(act(state, luck, name, source, target, 0, number))
            elif piles.copies(state, number, source):
                piles.move(state, luck, number, source, target, name == "under")
            decisions.look(state, 0)
            seen.append(state.seen[:80].tobytes())
        for slot in slots:
            piles.decide_top(state, luck, slot, 9)
        return *seen, str([listed(state, slot) for slot in slots])

    when_drawn = chances_of(lambda luck: play(luck, lambda state, _, slot: piles.shuffle(state, slot)))
    assert when_drawn == chances_of(lambda luck: play(luck, shuffle_at_once))
    assert when_drawn.total() == 1


def test_hidden_cards_never_change_a_view(memory):
    """Games in which seat 0 has witnessed the same give it the same view, wherever the other cards lie."""
    state, open_to_it, worlds_that_differ = memory.plain(), (DISCARD, HAND), 0
    for seed in range(40):
        views, worlds = {}, collections.defaultdict(set)
        for world in range(25):
            luck = luck_of(100 * seed + world)
            witnessed = [tuple(listed(dealt(state, luck), HAND))]
            for name, source, target, seat, count in script(seed, 12):
                before = listed(state, source)
                card = act(state, luck, name, source, target, seat, count)
                if name == "reveal" or (name == "peek" and seat == 0):
                    witnessed.append(tuple(before[-count:]))
                elif name == "move_all":
                    witnessed.append(tuple(before) if target in open_to_it else None)
                else:
                    witnessed.append(card if source in open_to_it or target in open_to_it else None)
                if card and source not in (*HANDS, DISCARD):
                    witnessed.append(before[::-1].index(card))  # From where in a face-down pile it came.
                decisions.look(state, 0)
                view = state.seen[:80].tolist()
                assert views.setdefault(tuple(witnessed), view) == view, (seed, world)
                worlds[tuple(witnessed)].add(str([listed(state, slot) for slot in SLOTS]))
        worlds_that_differ += sum(len(each) - 1 for each in worlds.values())
    assert worlds_that_differ > 2000


class Watcher:
    """What one seat knows, kept the plain way: each pile's places from the bottom up, and the cards it cannot place."""

    def __init__(self, seat, state):
        self.seat, self.sees = seat, (DISCARD, HAND + seat)
        self.places = [[None] * state.size[slot] for slot in SLOTS]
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


def test_a_seat_knows_what_a_plain_watcher_does(memory):
    state, cards_known = memory.plain(), 0
    for seed in range(80):
        luck = luck_of(seed)
        watcher = Watcher(0, dealt(state, luck))
        watcher.places[HAND] = listed(state, HAND)
        for step in script(seed, 40):
            before = listed(state, step[1])
            watcher.watch(*step, before, act(state, luck, *step))
            for slot in (each for each in SLOTS if each not in watcher.sees):
                known = collections.Counter({face: knowledge.sure_of(state, slot, 0, face) for face in FACES})
                placed = [card if state.placed[slot, at] & 1 else None for at, card in enumerate(listed(state, slot))]
                assert (known, placed) == (watcher.sure(slot), watcher.places[slot]), (seed, step, slot)
                cards_known += known.total()
    assert cards_known > 5000


@pytest.mark.parametrize(
    ("source", "decider", "known"), [(DECK, 1, 1), (HAND + 1, None, 1), (HAND + 1, 0, 1), (HAND + 1, 1, 0)]
)
def test_a_shown_card_is_followed_unless_its_owner_may_have_picked_another(memory, source, decider, known):
    state, luck = memory.plain(), luck_of(0)
    for face in FACES:
        piles.add(state, face, source, 1)
    card = piles.reveal(state, luck, source, 1)
    if decider is not None:
        decisions.take(state, 0, decider, 0)
    piles.move(state, luck, card, source, HAND + 2, False)
    assert knowledge.sure_of(state, HAND + 2, 0, card) == known


def test_a_card_put_under_after_a_peek_is_known_until_it_comes_up(memory):
    state, luck = memory.plain(), luck_of(0)
    card = piles.peek(dealt(state, luck), luck, 0, DECK, 1)
    piles.move(state, luck, card, DECK, DECK, True)
    piles.draw(state, luck, DECK, BAG, 3)
    assert [knowledge.sure_of(state, DECK, seat, card) for seat in range(3)] == [1, 0, 0]
    assert piles.draw(state, luck, DECK, HAND + 1, 1) == card
    assert [knowledge.sure_of(state, HAND + 1, seat, card) for seat in (0, 2)] == [1, 0]


def test_a_seat_remembers_what_it_saw_until_a_card_leaves_unseen(memory):
    state, luck, rival = memory.plain(), luck_of(0), HAND + 1

    def known(seat):
        return [knowledge.sure_of(state, rival, seat, face) for face in FACES]

    piles.add(state, 1, rival, 2)
    piles.add(state, 2, rival, 1)
    piles.peek(state, luck, 0, rival, 9)
    assert (known(0), known(2)) == ([2, 1, 0], [0, 0, 0])
    piles.add(state, 3, DISCARD, 1)
    piles.move(state, luck, 3, DISCARD, rival, False)
    assert (known(0), known(2)) == ([2, 1, 1], [0, 0, 1])
    piles.move(state, luck, 2, rival, BAG, False)
    assert (known(0), known(2)) == ([1, 0, 0], [0, 0, 0])
    piles.begin(state, 0)
    assert known(0) == [0, 0, 0]


def test_a_supply_kept_as_counts_keeps_the_sheets_order(memory):
    state, luck = memory.plain(), luck_of(0)
    for _ in range(2):
        piles.begin(state, 0)
        piles.fill(state, DISCARD, None)
        for face in (3, 1, 3):
            piles.move(state, luck, face, DISCARD, HAND, False)
        decisions.look(state, 0)
        assert state.is_sorted[DISCARD]
        assert state.seen[6:12].tolist() == [0, 2, 2, 0, 4, 2]  # Its copies, its size and its top card.
    piles.move(state, luck, 1, HAND, DISCARD, False)
    assert listed(state, DISCARD) == [1, 1, 2, 2, 1]


def test_a_shuffle_is_even(memory):
    state, luck, orders = memory.plain(), luck_of(1), collections.Counter()
    for _ in range(3000):
        piles.begin(state, 0)
        for face in FACES:
            piles.add(state, face, DECK, 1)
        shuffle_at_once(state, luck, DECK)
        orders[tuple(listed(state, DECK))] += 1
    assert len(orders) == 6
    assert np.abs(np.array(list(orders.values())) - 500).max() < 4 * (3000 * 5 / 36) ** 0.5
