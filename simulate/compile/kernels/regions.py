"""Copies the parts of memory that are in use into one run of bytes, and back."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import array_at, copy_bytes

_words_at = array_at(np.int64)


class Prefix(NamedTuple):
    """The first entries of an array. `length` is a view of their number, and must itself be among the regions."""

    entries: NDArray[Any]
    length: NDArray[np.int64]


def region_table(regions: Iterable[NDArray[Any] | Prefix]) -> NDArray[np.int64]:
    """For each region its address, its bytes, and the address of a count that multiplies them or 0. Zeros end it.

    Arrays are views of the memory itself. They come first, so that each count is restored before it is read.
    """
    whole: list[list[int]] = []
    listed = list(regions)
    arrays = [each for each in listed if not isinstance(each, Prefix) and each.size]
    assert all(each.flags.c_contiguous for each in arrays)
    for address, size in sorted((each.ctypes.data, each.nbytes) for each in arrays):
        if whole and whole[-1][0] + whole[-1][1] == address:
            whole[-1][1] += size
        else:
            whole.append([address, size, 0])
    parts = [[e.entries.ctypes.data, e.entries.itemsize, e.length.ctypes.data] for e in listed if isinstance(e, Prefix)]
    return np.array([*whole, *parts, [0, 0, 0]], np.int64)


@inline
def _bytes(words: Any, at: int) -> Any:
    return words[at + 1] * _words_at(words[at + 2])[0] if words[at + 2] else words[at + 1]


@inline
def total_bytes(table: int) -> int:
    words, at, total = _words_at(table), 0, 0
    while words[at]:
        total, at = total + _bytes(words, at), at + 3
    return total


@inline
def gather(table: int, target: int) -> int:
    """Gives the number of bytes, as does `scatter`."""
    words, at, total = _words_at(table), 0, 0
    while words[at]:
        size = _bytes(words, at)
        copy_bytes(target + total, words[at], size)
        total, at = total + size, at + 3
    return total


@inline
def scatter(table: int, source: int) -> int:
    words, at, total = _words_at(table), 0, 0
    while words[at]:
        size = _bytes(words, at)
        copy_bytes(words[at], source + total, size)
        total, at = total + size, at + 3
    return total
