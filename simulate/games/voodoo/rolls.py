"""Tables of all rolls, for players who work out what a reroll is worth."""

import functools
import itertools

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.rerolls import MOST_DICE


@functools.cache
def roll_tables() -> dict[str, NDArray[np.integer]]:
    """Every way to show up to eight dice, the fewest first, with the rolls that have one die more or less.

    From a roll's `first_keep` on, `roll_keeps` lists its parts, as `encode_keep` numbers them.
    """
    rolls = (
        roll for count in range(MOST_DICE + 1) for roll in itertools.combinations_with_replacement(range(FACES), count)
    )
    counts = np.array([[roll.count(face) for face in range(FACES)] for roll in rolls])
    place_values, bytes_of = (MOST_DICE + 1) ** np.arange(FACES)[::-1], 256 ** np.arange(FACES)
    codes = counts @ place_values
    roll_number = np.zeros((MOST_DICE + 1) ** FACES, np.uint16)
    roll_number[codes] = np.arange(len(codes))
    parts = (counts + 1).prod(axis=1)
    first_keep = parts.cumsum() - parts
    numbers, keeps = np.arange(parts.sum()) - first_keep.repeat(parts), np.zeros(parts.sum(), np.int64)
    for face in range(FACES):
        numbers, kept = np.divmod(numbers, (counts[:, face] + 1).repeat(parts))
        keeps += kept * bytes_of[face]
    return {
        "roll_number": roll_number,
        "roll_shows": counts @ bytes_of,
        "roll_more": roll_number[codes[:, None] + place_values * (counts.sum(axis=1) < MOST_DICE)[:, None]],
        "roll_fewer": roll_number[codes[:, None] - place_values * (counts > 0)],
        "roll_keeps": keeps,
        "first_keep": first_keep,
        "first_roll": np.searchsorted(counts.sum(axis=1), np.arange(MOST_DICE + 2)),
    }
