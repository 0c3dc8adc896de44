"""What a game written for Numba does for a learned player. `memory` is the address of its `Memory`."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import array_at, record_at
from tabletop_balance.simulate.learning.layout import MEMORY

_memory_at, _floats_at = record_at(MEMORY), array_at(np.float32)


@intrinsic
def call_with(_typing: Any, _address: Any, numbers: Any) -> Any:
    """Calls an entry point by its address, with a tuple of whole numbers as its arguments."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        given = zip(cgutils.unpack_tuple(builder, arguments[1]), numbers, strict=True)
        words = [context.cast(builder, value, kind, types.int64) for value, kind in given]
        function = builder.inttoptr(
            arguments[0], ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * len(words)).as_pointer()
        )
        return builder.call(function, words)

    return types.int64(types.int64, numbers), generate


@inline
def choose(memory: int, game: int, decision: int, seat: int, character: int, view: int, allowed: int, word: int) -> int:
    """The option picked. Games may be interleaved, since each call names its game by number.

    `view` is the address of the view's numbers as float32, and `allowed` that of a byte for each option, at least one
    of them not 0. `word` is 32 random bits from the game's stream.
    """
    arguments = (memory, game, decision, seat, character, view, allowed, word, 0)
    return int(call_with(_memory_at(memory).code, arguments))


@inline
def reward(memory: int, game: int, seat: int, amount: float) -> None:
    """What a seat got from a game: its share of the win, 1 for each member of a side that won, or a score.

    Report every seat, losers too, whoever holds it.
    """
    state = _memory_at(memory)
    if 0 <= game - state.first_game < state.games:
        _floats_at(state.rewards)[(game - state.first_game) * state.players + seat] = amount
