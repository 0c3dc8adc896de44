"""A hash table with linear probing, as an array that compiled code can read.

A row is an odd key and a word, or 0 where it is empty. A position's key is too long for one word, so there the upper
half of the second word is a *check*, which continues it.
"""

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.program import always_compiled

HashTable = NDArray[np.int64]
KEY, WORD = range(2)
LOWER_HALF = 2**32 - 1


def row_of(table: HashTable, key: int) -> int:
    """The row that has this key, or the empty one where it belongs."""
    last = len(table) - 1
    row = key >> 1 & last
    while table[row, KEY] != 0 and table[row, KEY] != key:
        row = row + 1 & last
    return row


def checked_row_of(table: HashTable, key: int, check: int) -> int:
    """Likewise for a key with a check, whose lower half is 0."""
    last = len(table) - 1
    row = key >> 1 & last
    while table[row, KEY] != 0 and (table[row, KEY] != key or table[row, WORD] & ~LOWER_HALF != check):
        row = row + 1 & last
    return row


def has_room(table: HashTable, entries: int) -> bool:
    return 4 * entries <= 3 * len(table)


def table_for(entries: int, rows: HashTable | None = None) -> HashTable:
    """One with room for so many. It starts with these rows."""
    table = np.zeros((1 << (entries * 4 // 3 + 1).bit_length(), 2), np.int64)
    if rows is not None:
        _put_all(table, rows)
    return table


@always_compiled
def _put_all(table: HashTable, rows: HashTable) -> int:
    last = len(table) - 1
    for old in range(len(rows)):
        row = rows[old, KEY] >> 1 & last
        if rows[old, KEY] != 0:
            while table[row, KEY] != 0:
                row = row + 1 & last
            table[row, KEY], table[row, WORD] = rows[old, KEY], rows[old, WORD]
    return 0
