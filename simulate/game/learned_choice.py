"""What the table does for a learned player: it lays out each view as one row of numbers, and reports the rewards."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.intrinsics import address_of, call_native, record_at, unrolled
from tabletop_balance.simulate.game.limits import WINNERS
from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.learning.layout import MEMORY
from tabletop_balance.simulate.learning.shape import PADDING

CODE, MEMORY_AT, IS_MEASURING = range(3)
_REWARD = np.dtype([("amount", np.float32)])


class Reading(NamedTuple):
    """How one learned player is asked."""

    words: NDArray[np.int64]
    lengths: NDArray[np.int64]  # By [question, field]. What is longer is cut, and what is shorter is padded.
    longest: NDArray[np.int64]  # The same as met in play, while it is measuring.


def learned_choice(
    reading: Reading,
    game: int,
    question: int,
    seat: int,
    character: int,
    view: Any,
    allowed: Sequence[int],
    width: int,
    word: int,
) -> int:
    """The number of an option among `width`. The player keeps to its bars by itself, so they change no view."""
    lengths, numbers = reading.lengths[question], 0
    for place, value in unrolled(enumerate(view)):
        numbers += lengths[place]
        if reading.words[IS_MEASURING]:
            reading.longest[question, place] = max(reading.longest[question, place], _size(value))
    flat, flags, start = np.empty(numbers, np.float32), np.zeros(width, np.uint8), 0
    for place, value in unrolled(enumerate(view)):
        end = start + lengths[place]
        for unfilled in range(_write(value, flat, start, end), end):
            flat[unfilled] = PADDING
        start = end
    for option in allowed:
        flags[option] = 1
    return ask_network(reading, game, question, seat, character, flat, flags, word)


def ask_network(
    reading: Reading,
    game: int,
    question: int,
    seat: int,
    character: int,
    flat: NDArray[np.float32],
    flags: NDArray[np.uint8],
    word: int,
) -> int:
    """`flat` has the view's numbers, and `flags` 1 or 0 for each option."""
    code, memory = int(reading.words[CODE]), int(reading.words[MEMORY_AT])
    return call_native(code, memory, game, question, seat, character, address_of(flat), address_of(flags), word)


def _size(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.size
    return 1


def _write(value: Any, flat: NDArray[np.float32], start: int, end: int) -> int:
    """Gives the place after the last number written."""
    if not isinstance(value, np.ndarray):
        flat[start] = value
        return start + 1
    numbers = value.ravel()
    count = min(len(numbers), end - start)
    flat[start : start + count] = numbers[:count]
    return start + count


def report_rewards(address: int, game: int, sheet: Scoresheet, no_score: float) -> None:
    """Tells the `Memory` at an address what each seat got. Training takes an unfinished game as lost."""
    memory = record_at(MEMORY, address)
    place = game - memory.first_game
    if not 0 <= place < memory.games or (sheet.result == WINNERS and memory.skips_unfinished):
        return
    for seat in range(sheet.players):
        reward = record_at(_REWARD, int(memory.rewards + _REWARD.itemsize * (place * sheet.players + seat)))
        reward.amount = (sheet.scores[0] if sheet.winners else no_score) if sheet.is_for_score else sheet.share(seat)
