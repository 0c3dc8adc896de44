"""Solves a game with no luck in play, and endings that are won, drawn or lost, without visiting every position.

It is alpha-beta search with a null window and a transposition table: `_holds` asks whether the first side can be sure
of a result. Options are tried in the order of the history heuristic. The book then covers, for each side in turn, every
position that its best play can meet, whatever the other side does.
"""

from typing import NamedTuple

import numpy as np

from tabletop_balance.simulate.compile.program import always_compiled
from tabletop_balance.simulate.game.limits import MOST_OPTIONS
from tabletop_balance.simulate.solving.book import PAGE, Book
from tabletop_balance.simulate.solving.exploring import (
    BROKEN,
    CHANCE,
    COUNT,
    ENDED,
    EVEN,
    FIRST_SIDE,
    KIND,
    OPTIONS,
    SECOND_SIDE,
    Explorer,
    Wholes,
    run,
)
from tabletop_balance.simulate.solving.hashing import (
    KEY,
    LOWER_HALF,
    WORD,
    HashTable,
    checked_row_of,
    has_room,
    row_of,
    table_for,
)
from tabletop_balance.simulate.solving.outcomes import (
    BROKE,
    CRAMPED,
    DONE,
    GOING,
    HIDDEN,
    UNSUITED,
    Budget,
    TooLargeError,
    check,
)

_LOSS, _DRAW, _WIN = range(3)  # For the first side.
# The places in `_Search.counts`.
_OUTCOME, _STEPS, _MOST_STEPS, _POSITIONS, _VIEWS, _COUNTS = range(6)
# A frame of the stack starts with these. Its options follow, then the order in which to try them, and its saved heap.
_KIND, _COUNT, _KEY, _CHECK, _SIZE, _END, _DEPTH, _OPTIONS = range(8)
# An entry's bits: the least result, what the most falls short of a win, a bit for each side whose book is written from
# there on, and the branch that makes the mover sure of the most.
_LEAST, _SHORT, _WRITTEN, _MOVE = 0, 2, 4, 6
_DEEPEST, _STACK_WORDS = 250, 2**22


class _Search(NamedTuple):
    counts: Wholes
    known: HashTable
    book: HashTable
    stack: Wholes
    history: Wholes  # By [depth, option]: how often the option has succeeded there.
    value: np.ndarray[tuple[int], np.dtype[np.float64]]


def prune(game: Explorer, most_positions: int, budget: Budget) -> tuple[float, Book, int] | None:
    """The value, the book and how many positions were searched. None if play has luck, or may go round in a circle.

    Each slice starts from the top again, and finds in the table what the earlier ones settled.
    """
    counts, history = np.zeros(_COUNTS, np.int64), np.zeros((_DEEPEST + 1, MOST_OPTIONS), np.int64)
    search = _Search(counts, table_for(1000), table_for(1000), np.zeros(_STACK_WORDS, np.int64), history, np.zeros(1))
    while (outcome := run(_solve, game, search, budget.slice)) != UNSUITED:
        check(outcome)
        budget.spend(counts[_STEPS])
        positions, views = int(counts[_POSITIONS]), int(counts[_VIEWS])
        if outcome == DONE:
            return float(search.value[0]), Book(search.book, has_gaps=False), positions
        if positions > most_positions:
            raise TooLargeError
        if not has_room(search.known, positions + _DEEPEST):
            search = search._replace(known=table_for(positions + _DEEPEST, search.known))
        if not has_room(search.book, views + 1):
            search = search._replace(book=table_for(views + 1, search.book))
    return None


@always_compiled
def _solve(game: Explorer, search: _Search, steps: int) -> int:
    counts = search.counts
    counts[_OUTCOME], counts[_STEPS], counts[_MOST_STEPS] = DONE, 0, steps
    game.start()
    _push(game, search, 0, 0)
    search.value[0] = _expected(game, search, 0)
    for side in range(FIRST_SIDE, SECOND_SIDE + 1):
        game.start()  # A plain game shows only the view of its last step.
        _write_book(game, search, 0, side)
    return int(counts[_OUTCOME])


def _is_stopped(search: _Search) -> bool:
    """From then on no answer counts, and none is stored."""
    return bool(search.counts[_OUTCOME] != DONE)


def _stop(search: _Search, outcome: int) -> None:
    if not _is_stopped(search):
        search.counts[_OUTCOME] = outcome


def _step(game: Explorer, search: _Search, at: int, branch: int) -> int:
    """From the frame at a place in the stack."""
    end, size = search.stack[at + _END], search.stack[at + _SIZE]
    game.heap[:size] = search.stack[end - size : end]
    search.counts[_STEPS] += 1
    kind = game.step(int(branch))
    if kind == BROKEN:
        _stop(search, BROKE)
    return kind


def _push(game: Explorer, search: _Search, at: int, depth: int) -> None:
    """An ending has its result in the place of a key, and luck has its chance there."""
    words, stack, size = game.console.words, search.stack, game.size()
    kind, count = words[KIND], words[COUNT]
    end = at + _OPTIONS + 2 * count + size
    stack[at + _KIND], stack[at + _KEY] = ENDED, _result(game)
    if kind == BROKEN or depth >= _DEEPEST or end + _OPTIONS > len(stack) or count > MOST_OPTIONS:
        _stop(search, BROKE if kind == BROKEN else UNSUITED)
    elif kind != ENDED:
        stack[at + _KIND], stack[at + _COUNT], stack[at + _SIZE], stack[at + _END] = kind, count, size, end
        stack[at + _KEY], stack[at + _CHECK] = game.key()
        stack[at + _DEPTH] = depth
        for place in range(count):
            stack[at + _OPTIONS + place] = min(words[OPTIONS + place], MOST_OPTIONS - 1)
        stack[end - size : end] = game.heap[:size]


def _result(game: Explorer) -> int:
    return _WIN if game.console.figure[0] == 1 else _LOSS if game.console.figure[0] == 0 else _DRAW


def _child(game: Explorer, search: _Search, at: int, branch: int) -> int:
    end = int(search.stack[at + _END])
    _step(game, search, at, branch)
    _push(game, search, end, search.stack[at + _DEPTH] + 1)
    return end


def _entry(search: _Search, at: int) -> int:
    row = checked_row_of(search.known, search.stack[at + _KEY], search.stack[at + _CHECK])
    return int(search.known[row, WORD] & LOWER_HALF)


def _store(search: _Search, at: int, entry: int) -> None:
    key, extra = search.stack[at + _KEY], search.stack[at + _CHECK]
    if not _is_stopped(search):
        row = checked_row_of(search.known, key, extra)
        search.counts[_POSITIONS] += search.known[row, KEY] == 0
        search.known[row, KEY], search.known[row, WORD] = key, extra | entry


def _expected(game: Explorer, search: _Search, at: int) -> float:
    """Luck may come before the first choice, as when characters are dealt."""
    kind, count = search.stack[at + _KIND], search.stack[at + _COUNT]
    if kind < EVEN:
        return _exact(game, search, at) / _WIN
    chance, total = game.console.figure[0], 0.0
    for branch in range(count):
        weight = 1 / count if kind != CHANCE else 1 - chance if branch else chance
        total += 0.0 if _is_stopped(search) else weight * _expected(game, search, _child(game, search, at, branch))
    return total


def _exact(game: Explorer, search: _Search, at: int) -> int:
    if not _holds(game, search, at, _DRAW):
        return _LOSS
    return _WIN if _holds(game, search, at, _WIN) else _DRAW


def _holds(game: Explorer, search: _Search, at: int, least: int) -> bool:
    """Whether the first side can be sure of this result, or a better one."""
    stack, counts = search.stack, search.counts
    if stack[at + _KIND] == ENDED:
        return bool(stack[at + _KEY] >= least)
    if stack[at + _KIND] >= EVEN:
        _stop(search, UNSUITED)
    entry = _entry(search, at)
    if entry >> _LEAST & 3 >= least or _WIN - (entry >> _SHORT & 3) < least or _is_stopped(search):
        return entry >> _LEAST & 3 >= least
    if counts[_STEPS] > counts[_MOST_STEPS] or not has_room(search.known, counts[_POSITIONS] + _DEEPEST):
        _stop(search, GOING if counts[_STEPS] > counts[_MOST_STEPS] else CRAMPED)
    move = _sure_move(game, search, at, least)
    holds = (move >= 0) == (stack[at + _KIND] == FIRST_SIDE)
    field, bound = (_LEAST, least) if holds else (_SHORT, _WIN + 1 - least)
    entry = entry & ~(3 << field) | bound << field
    if move >= 0 and not _is_stopped(search):
        entry = entry & (1 << _MOVE) - 1 | move << _MOVE
        search.history[stack[at + _DEPTH], stack[at + _OPTIONS + move]] += 1
    _store(search, at, entry)
    return bool(holds)


def _sure_move(game: Explorer, search: _Search, at: int, least: int) -> int:
    """A branch by which the mover gets its way, or -1. It looks first for one that ends the game."""
    is_first, order = search.stack[at + _KIND] == FIRST_SIDE, _in_order(search, at)
    for branch in order:
        if _step(game, search, at, branch) == ENDED and (_result(game) >= least) == is_first:
            return int(branch)
    for branch in order:
        if _is_stopped(search) or _holds(game, search, _child(game, search, at, branch), least) == is_first:
            return int(branch)
    return -1


def _in_order(search: _Search, at: int) -> Wholes:
    """By insertion. The likeliest to succeed comes first."""
    count, history = search.stack[at + _COUNT], search.history[search.stack[at + _DEPTH]]
    options, order = search.stack[at + _OPTIONS :], search.stack[at + _OPTIONS + count : at + _OPTIONS + 2 * count]
    for branch in range(count):
        place = branch
        while place and history[options[order[place - 1]]] < history[options[branch]]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = branch
    return order


def _write_book(game: Explorer, search: _Search, at: int, side: int) -> None:
    stack, written = search.stack, 1 << _WRITTEN + side - FIRST_SIDE
    if _is_stopped(search) or stack[at + _KIND] == ENDED or _entry(search, at) & written:
        return
    if search.counts[_STEPS] > search.counts[_MOST_STEPS]:
        _stop(search, GOING)
    if not has_room(search.known, search.counts[_POSITIONS] + _DEEPEST):
        _stop(search, CRAMPED)
    if stack[at + _KIND] == side:
        _write_book(game, search, _child(game, search, at, _book_move(game, search, at)), side)
    else:
        for branch in range(stack[at + _COUNT]):
            if not _is_stopped(search):
                _write_book(game, search, _child(game, search, at, branch), side)
    _store(search, at, _entry(search, at) | written)


def _book_move(game: Explorer, search: _Search, at: int) -> int:
    """A view has one move, which must be as good as any in each position that has this view."""
    end, size = search.stack[at + _END], search.stack[at + _SIZE]
    game.heap[:size] = search.stack[end - size : end]
    view = game.view()
    result, row = _exact(game, search, at), row_of(search.book, view)
    is_lost = result == (_LOSS if search.stack[at + _KIND] == FIRST_SIDE else _WIN)
    if search.book[row, KEY] != 0:
        move = int(search.book[row, WORD]).bit_length() - 1
        if not is_lost and _exact(game, search, _child(game, search, at, move)) != result:
            _stop(search, HIDDEN)
        return move
    move = _stubborn_move(game, search, at) if is_lost else _entry(search, at) >> _MOVE & MOST_OPTIONS - 1
    if move >= PAGE or not has_room(search.book, search.counts[_VIEWS] + 1):
        _stop(search, UNSUITED if move >= PAGE else CRAMPED)
    if not _is_stopped(search):
        search.book[row, KEY], search.book[row, WORD] = view, 1 << move
        search.counts[_VIEWS] += 1
    return move


def _stubborn_move(game: Explorer, search: _Search, at: int) -> int:
    """In a lost position: one after which the other side cannot win at once, if there is any."""
    for branch in _in_order(search, at):
        child = _child(game, search, at, branch)
        is_safe = search.stack[child + _KIND] != ENDED
        if is_safe and search.stack[child + _KIND] != search.stack[at + _KIND]:
            for reply in range(search.stack[child + _COUNT]):
                is_safe &= _step(game, search, child, reply) != ENDED
        if is_safe:
            return int(branch)
    return 0
