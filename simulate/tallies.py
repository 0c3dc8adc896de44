"""What playing games leaves behind: whole-number sums and histograms, which add up the same in any order."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tallies = dict[str, NDArray[Any]]

# Finished games by [seat, character, number of winners]. A loss has 0 winners; a game without characters has one.
OUTCOMES = "outcomes"
# A measure is a ratio of sums over games, Σx / Σy, tallied as [games, Σx, Σy, Σxx, Σxy, Σyy].
MEASURE = "measure:"
SUMS = 5
# A designer's measure is tallied in thousandths. If that rounds anything off, this holds what Σx and Σxx then lack, in
# steps that are FINER_STEPS times smaller.
FINER, FINER_STEPS = "finer:", 10**6
# `column:TABLE:NAME` adds a measured column to one of a game's tables: a numerator and a denominator for each row.
COLUMN = "column:"
# Above 0 if some strategy gave every option the weight 0, so that one was picked at random. It is not stored.
ALL_ZERO = "all_zero"


def add(total: Tallies, more: Tallies) -> Tallies:
    """The sum, in Python's own integers, which cannot overflow."""
    summed = {name: counts.astype(object) + total.get(name, 0) for name, counts in more.items()}
    # Only some chunks may have a finer part, and the order of names must not depend on which came first.
    finer = {name: counts for name, counts in sorted((total | summed).items()) if name.startswith(FINER)}
    return {name: counts for name, counts in summed.items() if name not in finer} | finer


def measure_tally(games: int, sums: Any) -> NDArray[Any]:
    return np.array([games, *map(int, sums)], object)


def measure_sums(tallies: Tallies, name: str) -> list[int]:
    """[games, Σx, Σy, Σxx, Σxy, Σyy], as finely as they were kept."""
    games, x, y, xx, xy, yy = map(int, tallies[MEASURE + name])
    if FINER + name not in tallies:
        return [games, x, y, xx, xy, yy]
    more_x, more_xx = map(int, tallies[FINER + name])
    x, y = x * FINER_STEPS + more_x, y * FINER_STEPS
    return [games, x, y, xx * FINER_STEPS**2 + more_xx, x * y // games, yy * FINER_STEPS**2]


def to_json(tallies: Tallies) -> dict[str, Any]:
    return {name: counts.tolist() for name, counts in tallies.items()}


def from_json(stored: dict[str, Any]) -> Tallies:
    return {name: np.array(counts, object) for name, counts in stored.items()}


@dataclass(frozen=True)
class Progress:
    """The first `played` games of a setting, on the way to `target`."""

    target: int
    played: int = 0
    tallies: Tallies = field(default_factory=dict)
