"""The steps by which a compiled game that waits at each decision is played. They too compile, so a search can.

The game is the coroutine of `pausing_table.py`, whose whole state is its heap. It takes its orders and gives its news
through a `Console`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.heap import RESUME, STOP, TOP, clear_stop, rewind, words_in_use
from tabletop_balance.simulate.compile.intrinsics import address_of, array_at, call_native

Wholes = NDArray[np.int64]

OWN_CHOICE = -1  # In place of an option, it leaves a question to the seat's strategy.
# A game's status. REFUSED is of a step that could not be taken, and so changed nothing.
STOPPED, PAUSED, ENDED, REFUSED = range(4)
# The places in `Console.words`. These are set for the game: its draw numbered ALTERED has the bits ALTERATION flipped.
ORDER, ARGUMENT, ALTERED, ALTERATION = range(4)
# And these by it. DRAWS numbers the next draw of luck.
STATUS, TAKEN, QUESTION, SEAT, IS_SECRET, OPTIONS, DRAWS, VIEW, SIDES, RESULT, SCORED, JOINED, _WORDS = range(4, 17)
# The rows of `Console.seats`. Seats of one SIDE win together. The others are set at the end.
SIDE, REWARD, SHARE, SCORE, CHARACTER, _ROWS = range(6)
STEP, RESEED, LOOK, DIGEST_VIEW, DIGEST_STATE = range(5)


class Console(NamedTuple):
    """It lies outside the heap, so it tells of the last step until `look` is called."""

    words: Wholes
    options: Wholes  # The first OPTIONS of them.
    seats: NDArray[np.float64]  # By [row, seat].
    totals: NDArray[np.float64]
    opinion: NDArray[np.float32]  # Of the last learned player to choose, as `network.choose` gives it.


class Sizes(NamedTuple):
    players: int
    options: int
    totals: int


def console_words(sizes: Sizes) -> int:
    return _WORDS + 2 * sizes.options + 1 + _ROWS * sizes.players + sizes.totals


def console_at(address: int, sizes: Sizes) -> Console:
    """Each thread has its own, so a game is told where it is, and does not have it among its inputs."""
    options = address + 8 * _WORDS
    seats = options + 8 * sizes.options
    totals = seats + 8 * _ROWS * sizes.players
    return Console(
        array_at(np.int64, address, _WORDS),
        array_at(np.int64, options, sizes.options),
        array_at(np.float64, seats, _ROWS * sizes.players).reshape(_ROWS, sizes.players),
        array_at(np.float64, totals, sizes.totals),
        array_at(np.float32, totals + 8 * sizes.totals, sizes.options + 1),
    )


class Game(NamedTuple):
    console: Console
    heap: Wholes
    entry: int  # Addresses of the code and of its inputs.
    inputs: int


def start(game: Game, number: int) -> int:
    """Plays the game of this number up to its first decision, and gives the status."""
    words, heap = game.console.words, game.heap
    rewind(heap)
    words[ARGUMENT], words[STATUS] = number, STOPPED
    call_native(game.entry, address_of(heap), address_of(words), game.inputs)
    return int(words[STATUS])


def step(game: Game, option: int) -> int:
    """Takes an option, or with OWN_CHOICE the strategy's, and gives the status at the next decision or the end."""
    return _order(game, STEP, option)


def reseed(game: Game, seed: int) -> int:
    """Replaces all the luck to come."""
    return _order(game, RESEED, seed)


def look(game: Game) -> int:
    """Has the console tell of the game as it stands, as after `restore`."""
    return _order(game, LOOK, 0)


def view_digest(game: Game) -> int:
    """Of a forward model: a key for all that a learned player is shown of the question that waits. It is odd."""
    _order(game, DIGEST_VIEW, 0)
    return int(game.console.words[VIEW])


def trace_state(game: Game) -> bool:
    """Of a forward model: has its trace hold the digest of the whole position. False if that cannot be had."""
    _order(game, DIGEST_STATE, 0)
    is_whole = not game.heap[STOP]
    clear_stop(game.heap)
    return is_whole


def saved_words(game: Game) -> int:
    return words_in_use(game.heap)


def save(game: Game, saved: Wholes) -> None:
    """There must be room for `saved_words`. Only the same game can restore them."""
    count = saved_words(game)
    saved[:count] = game.heap[:count]


def restore(game: Game, saved: Wholes) -> None:
    count = int(saved[TOP] - address_of(game.heap)) >> 3
    game.heap[:count] = saved[:count]


def _order(game: Game, order: int, argument: int) -> int:
    words, heap = game.console.words, game.heap
    words[ORDER], words[ARGUMENT], words[STATUS] = order, argument, STOPPED
    if heap[RESUME] and not heap[STOP]:
        call_native(int(heap[RESUME]), address_of(heap))
    return int(words[STATUS])
