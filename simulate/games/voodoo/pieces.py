"""Dice, piles of cards and the log, as the Vudù kernel handles them."""

from typing import Any

import numpy as np

from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.state import EVENT_WORDS, RING, ROLLED
from tabletop_balance.simulate.native.jit import inline, step
from tabletop_balance.simulate.native.memory import address_of, array_at, call_native
from tabletop_balance.simulate.native.rng import below, fraction, word
from tabletop_balance.simulate.plugins.policy import LARGEST_WEIGHT
from tabletop_balance.simulate.rng import WORD

_EACH_BYTE = 0x010101010101
_TOP_BITS = 0x80 * _EACH_BYTE
# 32 bits give each way for five dice to fall its chance to within two parts in a million.
DICE_PER_WORD = 5
words_at = array_at(np.int64)


@inline
def count_dice(dice: int) -> int:
    return (dice * _EACH_BYTE >> 40) & 0xFF


@inline
def of_face(dice: int, face: int) -> int:
    return (dice >> 8 * face) & 0xFF


@inline
def lacking(cost: int, dice: int) -> int:
    """The ingredients of `cost` that the dice do not show: a subtraction in each byte that stops at 0."""
    difference = (cost | _TOP_BITS) - dice
    enough = difference & _TOP_BITS
    return difference & (enough - (enough >> 7))


@inline
def roll_dice(table: Any, kept: int, count: int) -> None:
    """Leaves `count` dice in play: those kept, and the rest rolled."""
    dice, left = kept, count - count_dice(kept)
    while left > 0:
        # Digits in base 6. A fixed number of them, since the processor cannot foresee how many dice are rolled.
        digits = word(table)
        for die in range(DICE_PER_WORD):
            digits = (digits & WORD) * FACES
            dice += (die < left) << 8 * (digits >> 32)
        left -= DICE_PER_WORD
    table.dice, table.count = dice, count
    note(table, ROLLED, table.seat, dice, 0)


@step
def spend_any(table: Any, count: int) -> None:
    """Pays with the commonest ingredients, which keeps the most choice. Ties start from a random one."""
    table.count -= count
    if table.count == 0:
        table.dice = 0
    elif count:
        first = below(table, FACES)
        dice = rotated(table.dice, first)
        for _ in range(count):
            best = 0
            for face in range(FACES):
                best = max(best, of_face(dice, face) << 3 | (7 - face))
            dice -= 1 << 8 * (7 - (best & 7))
        table.dice = rotated(dice, FACES - first)


@inline
def rotated(dice: int, first: int) -> int:
    return (dice >> 8 * first | dice << 8 * (FACES - first)) & 0xFF * _EACH_BYTE


@inline
def take_top(pile: Any) -> int:
    card = pile.cards[pile.top]
    pile.top, pile.count = (pile.top + 1) & (RING - 1), pile.count - 1
    return np.int64(card)  # type: ignore[return-value]


@inline
def put_under(pile: Any, card: int) -> None:
    pile.cards[(pile.top + pile.count) & (RING - 1)] = card
    pile.count += 1


@step
def shuffle_into(table: Any, pile: Any, cards: Any, count: int) -> None:
    pile.top, pile.count = 0, count
    for last in range(count):
        other = below(table, last + 1)
        pile.cards[last] = pile.cards[other]
        pile.cards[other] = cards[last]


@inline
def remove(rows: Any, seat: int, place: int, count: int) -> None:
    """Closes the gap, so that the oldest card stays first."""
    for later in range(place + 1, count):
        rows[seat, later - 1] = rows[seat, later]


@inline
def note(table: Any, event: int, seat: int, first: int, second: int) -> None:
    if table.log:
        _write_event(table, np.int64(event), seat, np.int64(first), np.int64(second))


@step
def _write_event(table: Any, event: Any, seat: int, first: Any, second: Any) -> None:
    if table.logged < table.log_size:
        log, at = words_at(table.log), table.logged * EVENT_WORDS
        log[at], log[at + 1], log[at + 2], log[at + 3] = event, seat, first, second
    table.logged += 1


@inline
def ask(table: Any, decision: int, options: int) -> None:
    """Has the strategy weigh or score the first `options` of table.options."""
    table.option_count = options
    call_native(table.strategy[table.seat, decision, 0], address_of(table), 0, table.strategy[table.seat, decision, 1])


@inline
def give_up(table: Any, decision: int) -> None:
    """Ends the game at once, leaving the table as the strategy saw it."""
    table.faulty, table.over = decision + 1, True


@inline
def decide(table: Any, decision: int, options: int) -> int:
    """One of the options, in proportion to its weight."""
    if options == 1:
        return table.options[0]
    ask(table, decision, options)
    return draw_option(table, np.int64(decision), options)  # type: ignore[arg-type]


@inline
def draw_option(table: Any, decision: int, options: int) -> int:
    total, usable, wanted, last_wanted = 0.0, True, 0, 0
    for option in range(options):
        weight = table.weights[option]
        total, usable = total + weight, usable & (weight >= 0) & (weight <= LARGEST_WEIGHT)
        wanted, last_wanted = wanted + (weight > 0), max(last_wanted, option * (weight > 0))
    if not usable:
        give_up(table, decision)
        return 0
    if wanted == 1:
        return table.options[last_wanted]
    if total == 0:
        table.all_zero = 1
        return table.options[below(table, options)]
    point, edge, chosen = fraction(table) * total, 0.0, 0
    for option in range(options - 1):
        edge += table.weights[option]
        chosen += point >= edge
    return table.options[chosen]
