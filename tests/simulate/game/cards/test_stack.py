"""A stack that follows nobody's knowledge holds the very cards of one that does."""

import random

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.game.cards.stack import ABSENT, SHARED, Stack
from tabletop_balance.simulate.game.cards.unfollowed import UnfollowedStack
from tabletop_balance.simulate.game.luck import Luck
from tests.helpers import EXAMPLES
from tests.simulate.game.tables import compiled_tallies, match_for

WIDTH = 6


def story(kind, seed):
    picks, luck, told = random.Random(seed), Luck((1, 2, 3), seed), []
    stacks = [kind(WIDTH, SHARED, seen_by, None) for seen_by in (0, 0, 1, 3)]
    for _ in range(150):
        (one, other), card = picks.sample(stacks, 2), picks.randrange(1, WIDTH)
        match picks.randrange(13):
            case 0:
                one.put_all([0, *(picks.randrange(2) for _ in range(WIDTH - 1))])
            case 1:
                one.shuffle()
            case 2 | 3 | 4 if one.size:
                other.put(one.take_top(luck)[0], 3)
            case 5 | 6 if card in one.cards[: one.size]:
                other.put(card, one.take(luck, card))
                if picks.randrange(2):
                    other.put_top_under()
            case 5 | 6:
                assert one.take(luck, card) == ABSENT
            case 7:
                other.take_all_of(luck, one)
            case 8:
                told.append(one.top(luck, picks.randrange(3)))
            case 9:
                one.show(luck, 1, 2)
            case 10 if picks.randrange(4) == 0:
                told.append(one.counted().tolist())
            case 11 | 12:
                while one.size:
                    other.put(one.take_top(luck)[0], 3)
                if not one.swap_in(other):
                    one.take_all_of(luck, other)
                    one.shuffle()
        told.append(([each.cards[: each.size] for each in stacks], luck.counter))
    return told


@pytest.mark.parametrize("seed", range(40))
def test_both_kinds_tell_the_same_story(seed):
    assert story(UnfollowedStack, seed) == story(Stack, seed)


def test_shuffled_piles_that_are_put_on_each_other_compile():
    game = tb.Game("Layers", players=2, measures={"order": ""})
    game.sheet("cards", EXAMPLES / "market.csv", columns=["cost"])
    box, layer, deck = (game.pile(name, seen_by="nobody") for name in ("box", "layer", "deck"))

    @game.rules
    def play(table, rules):
        table.fill(box)
        table.shuffle(box)
        for _ in range(4):
            table.draw(box, layer, table.roll(5))
            table.shuffle(layer)
            table.move_all(layer, deck)
            table.move(table.top(box), box, deck, under=table.chance(0.5))
        order = table.top(deck, table.roll(9))
        table.move(table.top(deck, 2), deck, box)
        while card := table.draw(deck, box):
            order = (order * 13 + card) % 1009
        table.count("order", order)
        return order % 2

    match = match_for(game)
    assert not match.policies.follows_places
    compiled_tallies(match, 40)
    for number in range(40):
        match.play_both_ways(number)  # The game that is told follows every place.
