"""What the table does for a learned player: it lays out each view as one row of numbers, and reports the rewards."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.intrinsics import (
    address_of,
    array_at,
    call_native,
    is_compiled,
    merged,
    record_at,
    while_compiling,
)
from tabletop_balance.simulate.game.limits import WINNERS
from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.game.search import Search
from tabletop_balance.simulate.learning.layout import MEMORY
from tabletop_balance.simulate.learning.schema import Reader, write_view
from tabletop_balance.simulate.policy import Learned

CODE, MEMORY_AT = range(2)


class Reading(NamedTuple):
    """How one learned player is asked."""

    words: NDArray[np.int64]
    lengths: NDArray[np.int64]  # By [question, field]. What is longer is cut, and what is shorter is padded.
    search: Search | None  # If it looks ahead.


@merged
def learned_choice(
    learned: Learned,
    reading: Reading,
    game: int,
    question: int,
    seat: int,
    character: int,
    view: Any,
    flags: NDArray[np.uint8],
    word: int,
    opinion: int,
) -> int:
    """The number of an option. The player keeps to its bars by itself, so they change no view."""
    if not is_compiled() and learned.observer:
        learned.observer(question, view)
    flat = write_view(view, schema_of(learned, question), reading.lengths[question])
    return ask_network(reading, game, question, seat, character, flat, flags, word, opinion)


def ask_network(
    reading: Reading,
    game: int,
    question: int,
    seat: int,
    character: int,
    flat: NDArray[np.float32],
    flags: NDArray[np.uint8],
    word: int,
    opinion: int = 0,
) -> int:
    """`flat` has the view's numbers, and `flags` a grade for each option, as in `layout.py`."""
    code, memory = int(reading.words[CODE]), int(reading.words[MEMORY_AT])
    view, allowed = address_of(flat), address_of(flags)
    return call_native(code, memory, game, question, seat, character, view, allowed, word, opinion)


def wants_advice(reading: Reading) -> bool:
    return bool(record_at(MEMORY, int(reading.words[MEMORY_AT])).wants_advice)


def heeds_advice(reading: Reading) -> bool:
    return bool(record_at(MEMORY, int(reading.words[MEMORY_AT])).heeds_advice)


@while_compiling
def schema_of(learned: Learned, question: int) -> tuple[Reader | None, ...]:
    return learned.reads.decisions[question].schema if learned.reads else ()


def report_rewards(address: int, game: int, sheet: Scoresheet, no_score: float, bonus: tuple[int, float]) -> None:
    """Tells the `Memory` at an address what each seat got. Training takes an unfinished game as lost."""
    memory = record_at(MEMORY, address)
    place = game - memory.first_game
    if not 0 <= place < memory.games or (sheet.result == WINNERS and memory.skips_unfinished):
        return
    rewards = array_at(np.float32, int(memory.rewards), int(memory.games) * sheet.players)
    for seat in range(sheet.players):
        rewards[place * sheet.players + seat] = reward(sheet, seat, no_score)
        if bonus[1]:
            rewards[place * sheet.players + seat] += bonus[1] * sheet.gained_from(bonus[0], seat)


def reward(sheet: Scoresheet, seat: int, no_score: float) -> float:
    return float((sheet.scores[0] if sheet.winners else no_score) if sheet.is_for_score else sheet.share(seat))
