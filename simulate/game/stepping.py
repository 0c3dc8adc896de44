"""A compiled game that waits at each decision, and the steps by which it is played. They too compile, so a search can.

The game is a coroutine whose whole state is its heap. It takes its orders and gives its news through a `Console`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.heap import FIELDS
from tabletop_balance.simulate.compile.intrinsics import address_of, call_native, pause
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.game.seating import Inputs, Policies
from tabletop_balance.simulate.game.table.asking import OWN_CHOICE
from tabletop_balance.simulate.game.table.table import Table, table_class

Wholes = NDArray[np.int64]

# A game's status. REFUSED is of a step that could not be taken, and so changed nothing.
STOPPED, PAUSED, ENDED, REFUSED = range(4)
# The places in `Console.words`. The first two are set for the game, and the rest by it.
ORDER, ARGUMENT, STATUS, TAKEN, QUESTION, SEAT, IS_SECRET, OPTIONS, RESULT, SCORED, JOINED, WORDS = range(12)
SHARE, SCORE, CHARACTER, TEAM, BY_SEAT = range(5)
_STEP, _RESEED, _LOOK = range(3)
_TOP, _OLDEST, _STOP, _DEPTH, _RESUME = map(FIELDS.index, ("top", "oldest", "stop", "depth", "resume"))
_HEADER_BYTES = 8 * len(FIELDS)


class Console(NamedTuple):
    """It lies outside the heap, so it tells of the last step until `look` is called."""

    words: Wholes
    options: Wholes  # The first OPTIONS of them.
    seats: NDArray[np.float64]  # At the end, by [SHARE, SCORE, CHARACTER or TEAM, seat].
    totals: NDArray[np.float64]


class Game(NamedTuple):
    console: Console
    heap: Wholes
    entry: int  # Addresses of the code and of its inputs.
    inputs: int


def start(game: Game, number: int) -> int:
    """Plays the game of this number up to its first decision, and gives the status."""
    heap = game.heap
    heap[_TOP], heap[_OLDEST], heap[_STOP], heap[_DEPTH] = address_of(heap) + _HEADER_BYTES, 0, 0, 0
    game.console.words[STATUS] = STOPPED
    call_native(game.entry, address_of(heap), number, game.inputs)
    return int(game.console.words[STATUS])


def step(game: Game, option: int) -> int:
    """Takes an option, or with OWN_CHOICE the strategy's, and gives the status at the next decision or the end."""
    return _order(game, _STEP, option)


def reseed(game: Game, seed: int) -> int:
    """Replaces all the luck to come."""
    return _order(game, _RESEED, seed)


def look(game: Game) -> int:
    """Has the console tell of the game as it stands, as after `restore`."""
    return _order(game, _LOOK, 0)


def saved_words(game: Game) -> int:
    return int(game.heap[_TOP] - address_of(game.heap)) >> 3


def save(game: Game, saved: Wholes) -> None:
    """There must be room for `saved_words`. Only the same game can restore them."""
    count = saved_words(game)
    saved[:count] = game.heap[:count]


def restore(game: Game, saved: Wholes) -> None:
    count = int(saved[_TOP] - address_of(game.heap)) >> 3
    game.heap[:count] = saved[:count]


def _order(game: Game, order: int, argument: int) -> int:
    words, heap = game.console.words, game.heap
    words[ORDER], words[ARGUMENT], words[STATUS] = order, argument, STOPPED
    if heap[_RESUME] and not heap[_STOP]:
        call_native(int(heap[_RESUME]), address_of(heap))
    return int(words[STATUS])


def play_pausing(design: Design, policies: Policies, inputs: Inputs, console: Console, number: int) -> None:
    """The coroutine. It has no counts, so no branch is tallied."""
    table = table_class(design)(design, policies, inputs, None, number, None, _Pausing(console))
    table._play()
    status = ENDED
    while True:
        _tell_ending(console, table._sheet)
        console.words[STATUS] = status
        pause()
        status = ENDED if console.words[ORDER] == _LOOK else REFUSED


class _Pausing:
    def __init__(self, console: Console) -> None:
        self._console = console

    def ask(self, table: Table, question: int, seat: int, _view: Any, options: Sequence[int], is_secret: bool) -> int:
        words, status = self._console.words, PAUSED
        while True:
            words[STATUS], words[QUESTION], words[SEAT], words[IS_SECRET] = status, question, seat, is_secret
            words[OPTIONS] = len(options)
            for place, option in enumerate(options):
                self._console.options[place] = option
            pause()
            words = self._console.words
            order, argument = words[ORDER], int(words[ARGUMENT])
            if order == _STEP and (argument == OWN_CHOICE or argument in options):
                return argument
            if order == _RESEED:
                table._reseed(argument)
            status = REFUSED if order == _STEP else PAUSED

    def note(self, option: int) -> None:
        self._console.words[TAKEN] = option


def _tell_ending(console: Console, sheet: Scoresheet) -> None:
    console.words[RESULT], console.words[SCORED], console.words[JOINED] = sheet.result, sheet.scored, sheet.joined
    for seat in range(sheet.players):
        console.seats[SHARE, seat], console.seats[SCORE, seat] = sheet.share(seat), sheet.scores[seat]
        console.seats[CHARACTER, seat] = sheet.dealt[seat]
        console.seats[TEAM, seat] = sheet.teams[seat] if sheet.joined else 0
    for place in range(sheet.design.total_count):
        console.totals[place] = sheet.totals[place]
