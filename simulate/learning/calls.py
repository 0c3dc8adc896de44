"""What a game's kernel does for a learned player. `memory` is the address of its `Memory`."""

import numpy as np

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import array_at, record_at
from tabletop_balance.simulate.compile.kernels.rows import call_with
from tabletop_balance.simulate.learning.layout import MEMORY

_memory_at, _floats_at = record_at(MEMORY), array_at(np.float32)


@inline
def choose(memory: int, game: int, decision: int, seat: int, character: int, view: int, allowed: int, word: int) -> int:
    """The option picked. Games may be interleaved, since each call names its game by number.

    `view` is the address of the view's numbers as float32, and `allowed` that of a byte for each option, at least one
    of them not 0. `word` is 32 random bits from the game's stream.
    """
    arguments = (memory, game, decision, seat, character, view, allowed, word)
    return int(call_with(_memory_at(memory).code, arguments))


@inline
def reward(memory: int, game: int, seat: int, amount: float) -> None:
    """What a seat got from a game: its share of the win, 1 for each member of a side that won, or a score.

    Report every seat, losers too, whoever holds it.
    """
    state = _memory_at(memory)
    if 0 <= game - state.first_game < state.games:
        _floats_at(state.rewards)[(game - state.first_game) * state.players + seat] = amount


@inline
def counts(memory: int, is_finished: bool) -> bool:
    """Whether a game's rewards are wanted. Training takes an unfinished game as lost. Measuring leaves it out."""
    return bool(is_finished or not _memory_at(memory).skips_unfinished)
