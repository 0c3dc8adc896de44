"""What playing games leaves behind: whole-number sums and histograms, which add up the same in any order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Tallies = dict[str, NDArray[Any]]

# Finished games by [seat, character, number of winners]. A loss has 0 winners; a game without characters has one.
OUTCOMES = "outcomes"
# A measure is a ratio of sums over games, Σx / Σy, tallied as [games, Σx, Σy, Σxx, Σxy, Σyy].
MEASURE = "measure:"
SUMS = 5
# `column:TABLE:NAME` adds a measured column to one of a game's tables: a numerator and a denominator for each row.
COLUMN = "column:"
# Above 0 if some strategy gave every option the weight 0, so that one was picked at random. It is not stored.
ALL_ZERO = "all_zero"


def add(total: Tallies, more: Tallies) -> Tallies:
    """The sum, in Python's own integers, which cannot overflow."""
    return {name: counts.astype(object) + total.get(name, 0) for name, counts in more.items()}


def measure_tally(games: int, sums: Any) -> NDArray[Any]:
    return np.array([games, *map(int, sums)], object)


def to_json(tallies: Tallies) -> dict[str, Any]:
    return {name: counts.tolist() for name, counts in tallies.items()}


def from_json(stored: dict[str, Any]) -> Tallies:
    return {name: np.array(counts, object) for name, counts in stored.items()}
