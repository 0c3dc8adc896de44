"""Dice, piles of cards and the log, as the Vudù kernel handles them."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.compile.kernels.memory import array_at
from tabletop_balance.simulate.compile.kernels.rng import below, word
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo import events
from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.state import RING
from tabletop_balance.simulate.rng import WORD

_EACH_BYTE = 0x010101010101
_TOP_BITS = 0x80 * _EACH_BYTE
# 32 bits give each way for five dice to fall its chance to within two parts in a million.
DICE_PER_WORD, _DICE_PER_LOOK = 5, 3
_index = np.uint64  # Spares the check for a negative index.
words_at = array_at(np.int64)


def _falls() -> NDArray[np.int64]:
    """For up to three dice, and each number in base 6 that they can make: the dice showing."""
    falls = np.zeros((_DICE_PER_LOOK + 1, FACES**_DICE_PER_LOOK), np.int64)
    for count in range(_DICE_PER_LOOK + 1):
        falls[count, : FACES**count] = [
            sum(1 << 8 * face for face in each) for each in product(range(FACES), repeat=count)
        ]
    return falls


_FALLS, _WAYS = _falls(), FACES ** np.arange(_DICE_PER_LOOK + 1, dtype=np.int64)


@inline
def either(condition: bool, yes: int, no: int) -> int:
    """Without a branch, for a condition that hangs on the dice: the processor would often guess it wrong."""
    return no ^ ((yes ^ no) & -np.int64(condition))  # type: ignore[return-value]


@inline
def places_in_hand(held: int) -> range:
    """Never fewer than two, so that the loop's end can be foreseen. Those from `held` on hold stale cards."""
    return range(max(held, 2))


@inline
def count_dice(dice: int) -> int:
    return (dice * _EACH_BYTE >> 40) & 0xFF


@inline
def of_face(dice: int, face: int) -> int:
    return (dice >> 8 * face) & 0xFF


@inline
def dice_showing(face: int, count: int) -> int:
    return count << 8 * face


@inline
def lacking(cost: int, dice: int) -> int:
    """The ingredients of `cost` that the dice do not show: a subtraction in each byte that stops at 0."""
    difference = (cost | _TOP_BITS) - dice
    enough = difference & _TOP_BITS
    return difference & (enough - (enough >> 7))


@inline
def roll_dice(state: State, kept: int, count: int) -> None:
    """Leaves `count` dice in play: those kept, and the rest rolled."""
    dice, left = kept, count - count_dice(kept)
    while left > 0:
        # The word's first digits in base 6, one for each die, in two looks.
        first = min(left, _DICE_PER_LOOK)
        second, digits = min(left, DICE_PER_WORD) - first, word(state) * _WAYS[_index(first)]
        dice += _FALLS[_index(first), _index(digits >> 32)]
        dice += _FALLS[_index(second), _index((digits & WORD) * _WAYS[_index(second)] >> 32)]
        left -= DICE_PER_WORD
    state.dice, state.count = dice, count
    note(state, events.ROLLED, state.seat, dice, 0)


@step
def spend_any(state: State, count: int) -> None:
    """Pays with the commonest ingredients, which keeps the most choice. Ties start from a random one."""
    state.count -= count
    if state.count == 0:
        state.dice = 0
    elif count:
        first = below(state, FACES)
        dice = rotated(state.dice, first)
        for _ in range(count):
            dice -= dice_showing(commonest(dice), 1)
        state.dice = rotated(dice, FACES - first)


@inline
def commonest(dice: int) -> int:
    """The first such face. Each count is packed above its face, so that finding the largest needs no branch."""
    best = 0
    for face in range(FACES):
        best = max(best, of_face(dice, face) << 3 | (7 - face))
    return 7 - (best & 7)


@inline
def rotated(dice: int, first: int) -> int:
    return (dice >> 8 * first | dice << 8 * (FACES - first)) & 0xFF * _EACH_BYTE


@inline
def take_top(pile: State) -> int:
    card = pile.cards[pile.top]
    pile.top, pile.count = (pile.top + 1) & (RING - 1), pile.count - 1
    return np.int64(card)  # type: ignore[return-value]


@inline
def put_under(pile: State, card: int) -> None:
    pile.cards[(pile.top + pile.count) & (RING - 1)] = card
    pile.count += 1


@step
def shuffle_into(state: State, pile: State, cards: State, count: int) -> None:
    pile.top, pile.count = 0, count
    for last in range(count):
        other = below(state, last + 1)
        pile.cards[last] = pile.cards[other]
        pile.cards[other] = cards[last]


@inline
def remove(rows: State, seat: int, place: int, count: int) -> None:
    """Closes the gap, so that the oldest card stays first."""
    for later in range(place + 1, count):
        rows[seat, later - 1] = rows[seat, later]


@inline
def note(state: State, event: int, seat: int, first: int, second: int) -> None:
    if state.log:
        _write_event(state, np.int64(event), seat, np.int64(first), np.int64(second))


@step
def _write_event(state: State, event: np.int64, seat: int, first: np.int64, second: np.int64) -> None:
    if state.logged < state.log_size:
        log, at = words_at(state.log), state.logged * events.EVENT_WORDS
        log[at], log[at + 1], log[at + 2], log[at + 3] = event, seat, first, second
    state.logged += 1
