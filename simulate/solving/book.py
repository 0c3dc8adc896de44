"""What a perfect player plays from: the best options for each view."""

from typing import NamedTuple

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.solving.hashing import KEY, WORD, HashTable, row_of

PAGE = 62  # Options to a row. Those after them go on under the next odd key.


class Book(NamedTuple):
    table: HashTable  # By a view's key: a bit for each best option, by its place among those offered.
    has_gaps: bool  # It lacks the far reaches of a game with no end of positions. Any option is taken there.


def page_key(view: int, place: int) -> int:
    return view ^ 2 * (place // PAGE)


def is_best(table: HashTable, view: int, place: int) -> bool:
    return bool(table[row_of(table, page_key(view, place)), WORD] >> place % PAGE & 1)


def best_place(book: Book, view: int, count: int, word: int) -> int:
    """One of the best among `count` options, drawn evenly by a random word."""
    if book.table[row_of(book.table, view), KEY] == 0:
        if not book.has_gaps:
            raise BalanceError(
                "perfect met a position that its own play never leads to, and that it has not solved. Let it make all "
                "of its seat's decisions"
            )
        return word * count >> 32
    best = 0
    for place in range(count):
        best += is_best(book.table, view, place)
    left = word * best >> 32
    for place in range(count):
        left -= is_best(book.table, view, place)
        if left < 0:
            return place
    return 0
