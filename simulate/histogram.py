"""Histograms of any numbers in bounded memory, which add up the same in any order.

As a tally, the first row holds the bins' width, and each other row a bin's lower edge and its counts. Edges and widths
are in thousandths. The width is the finest that leaves few enough bins in use. Each width divides the next, so that
choice does not depend on which games came first.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

STEPS, MOST_BINS = 1000, 250


@dataclass(frozen=True, eq=False)
class Histogram:
    values: list[float]  # Each bin's lower edge, in order. Empty bins are left out.
    width: float  # 0 if the values are exact.
    counts: NDArray[Any]  # By bin and column.

    @classmethod
    def of(cls, tally: NDArray[Any]) -> "Histogram":
        width = width_of(tally)
        return cls([int(edge) / STEPS for edge in tally[1:, 0]], 0.0 if width == 1 else width / STEPS, tally[1:, 1:])


def width_of(tally: NDArray[Any]) -> int:
    return int(tally[0, 0])


def binned(rows: NDArray[Any], width: int) -> NDArray[Any]:
    """The tally of rows that each hold a value and its counts, in bins at least `width` wide."""
    values = rows[:, 0].astype(np.int64)
    while len(np.unique(values // width)) > MOST_BINS:
        width *= 5 if str(width).startswith("1") else 2
    bins, places = np.unique(values // width, return_inverse=True)
    tally = np.zeros((1 + len(bins), rows.shape[1]), np.int64)
    np.add.at(tally, 1 + places, rows.astype(np.int64))
    tally[0, 0], tally[1:, 0] = width, bins * width
    return tally


def merged(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    return binned(np.concatenate([first[1:], second[1:]]), max(width_of(first), width_of(second)))
