"""The best way to roll a turn of Vudù, by dynamic programming over every roll.

Rolls are numbered, those of fewer dice first. A roll is worth stopping with it or keeping its best part, whichever is
more. A kept part is worth the average of the six parts that have one more die, and so on up to whole rolls.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.games.voodoo.dice import (
    DRAW_COST,
    FACES,
    MOST_DICE,
    Rerolls,
    counts_of,
    lacking,
    running_totals,
)

# A move is one of these, or FIRST_KEEP plus a place among the roll's parts. Those are at most 144, so it fits a byte.
UNSOLVED, STOP, FIRST_KEEP = range(3)
_ROUNDING = 1e-7
# The combinatorial number system numbers a roll by its running totals.
_RANKS = tuple(math.comb(total + face, face + 1) for face in range(FACES) for total in range(MOST_DICE + 1))

Values = NDArray[np.float64]
Moves = NDArray[np.uint8]  # By the free rerolls used up, and then by roll.


class Ending(NamedTuple):
    """A way to end the rolling: curses that are cast together."""

    cost: int
    size: int  # In dice, stars included.
    value: float


class Rolls(NamedTuple):
    """Tables of all rolls of up to so many dice."""

    dice: NDArray[np.int64]
    first: NDArray[np.int64]  # By a count of dice, the first roll of so many.
    more: NDArray[np.uint16]  # By roll and face, the roll with one more die.
    parts: NDArray[np.uint16]  # Each roll's parts in order, ending with the whole.
    first_part: NDArray[np.int64]


def number_of(dice: int) -> int:
    totals, number = running_totals(dice), 0
    for face in range(FACES):
        number += _RANKS[face * (MOST_DICE + 1) + (totals >> 8 * face & 255)]
    return number


@functools.cache
def all_rolls(most: int) -> Rolls:
    ones = [1 << 8 * face for face in range(FACES)]
    falls = (fall for count in range(most + 1) for fall in itertools.combinations_with_replacement(ones, count))
    rolls = sorted(map(sum, falls), key=number_of)
    numbers = {dice: number for number, dice in enumerate(rolls)}
    kept = (
        [range(0, count * one + 1, one) for count, one in zip(counts_of(dice), ones, strict=True)] for dice in rolls
    )
    parts = [sorted(numbers[sum(part)] for part in itertools.product(*by_face)) for by_face in kept]
    return Rolls(
        np.array(rolls, np.int64),
        np.array([number_of(count << 40) for count in range(most + 1)] + [len(rolls)], np.int64),
        np.array([[numbers.get(dice + one, 0) for one in ones] for dice in rolls], np.uint16),
        np.concatenate(parts).astype(np.uint16),
        np.cumsum([0, *map(len, parts)], dtype=np.int64),
    )


def with_draws(ending: Ending, count: int, draw_worth: float) -> float:
    """What an ending is worth with `count` dice, of which the spare ones buy draws."""
    return ending.value + draw_worth * ((count - ending.size) // DRAW_COST)


def solve(rolls: Rolls, rule: Rerolls, endings: Sequence[Ending], draw_worth: float, most: int, moves: Moves) -> Values:
    """Fills `moves` for rolls of up to `most` dice, and gives what each is worth as a first roll.

    It works up from one die, and then back from the last free reroll.
    """
    stopping = np.zeros(rolls.first[most + 1])
    for ending in endings:
        for count in range(ending.size, most + 1):
            value = with_draws(ending, count, draw_worth)
            for roll in range(rolls.first[count], rolls.first[count + 1]):
                stopping[roll] = max(stopping[roll], value * (lacking(ending.cost, rolls.dice[roll]) == 0))
    values = stopping.copy()
    for taken in range(rule.free, -1, -1):
        cost = rule.cost if taken == rule.free else 0
        for count in range(cost + 1, most + 1):
            expected = value_keeps(rolls, values, count - cost)
            for roll in range(rolls.first[count], rolls.first[count + 1]):
                place, best = best_keep(rolls, expected, roll, count - cost)
                goes_on = best > stopping[roll] + _ROUNDING
                values[roll] = best if goes_on else stopping[roll]
                moves[taken, roll] = FIRST_KEEP + place if goes_on else STOP
    return values


def value_keeps(rolls: Rolls, values: Values, after: int) -> Values:
    """What it is worth to keep some dice, and to roll the rest of `after`."""
    expected = values[: rolls.first[after + 1]].copy()
    for kept in range(rolls.first[after] - 1, -1, -1):
        total = 0.0
        for face in range(FACES):
            total += expected[rolls.more[kept, face]]
        expected[kept] = total / FACES
    return expected


def best_keep(rolls: Rolls, expected: Values, roll: int, after: int) -> tuple[int, float]:
    """Its place among the roll's parts, and its worth. It leaves a die to roll, and a tie goes to keeping more."""
    first, place, chosen, best = rolls.first_part[roll], 0, 0, 0.0
    while (kept := rolls.parts[first + place]) < rolls.first[after]:
        chosen = place if expected[kept] > best - _ROUNDING else chosen
        best = max(best, expected[kept])
        place += 1
    return chosen, best


def part_of(rolls: Rolls, roll: int, place: int) -> int:
    return int(rolls.dice[rolls.parts[rolls.first_part[roll] + place]])
