"""A stack that follows nobody's knowledge holds the very cards of one that does."""

import random

import pytest

from tabletop_balance.simulate.game.cards.stack import SHARED, Stack, UnfollowedStack
from tabletop_balance.simulate.game.luck import Luck

WIDTH = 6


def story(kind, seed):
    picks, luck, told = random.Random(seed), Luck((1, 2, 3), seed), []
    stacks = [kind(WIDTH, SHARED, seen_by, None) for seen_by in (0, 0, 1, 3)]
    for _ in range(150):
        (one, other), card = picks.sample(stacks, 2), picks.randrange(1, WIDTH)
        match picks.randrange(11):
            case 0:
                one.put_all([0, *(picks.randrange(2) for _ in range(WIDTH - 1))])
            case 1:
                one.shuffle()
            case 2 | 3 | 4 if one.size:
                other.put(one.take_top(luck)[0], 3)
            case 5 | 6 if one.holds(card):
                other.put(card, one.take(luck, card))
                if picks.randrange(2):
                    other.put_top_under()
            case 7:
                other.take_all_of(luck, one)
            case 8:
                told.append(one.top(luck, picks.randrange(3)))
            case 9:
                one.show(luck, 1, 2)
            case 10 if picks.randrange(4) == 0:
                told.append(one.counted().tolist())
        told.append(([each.cards[: each.size] for each in stacks], luck.counter))
    return told


@pytest.mark.parametrize("seed", range(40))
def test_both_kinds_tell_the_same_story(seed):
    assert story(UnfollowedStack, seed) == story(Stack, seed)
