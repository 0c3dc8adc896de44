"""The random streams of `simulate/rng.py`, compiled for a vector of games in lanes."""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.simd import Lanes
from tabletop_balance.simulate.rng import WARM_UP, WORD


@inline
def _advance(a: Any, b: Any, c: Any, counter: Any) -> tuple[Any, Any, Any, Any]:
    word = (a + b + counter) & WORD
    return word, b ^ (b >> 9), (c + (c << 3)) & WORD, (((c << 21) | (c >> 11)) + word) & WORD


@inline
def _first_state(key: Any, low: Any, high: Any) -> tuple[Any, Any, Any]:
    # MurmurHash3's finaliser, so that neighbouring games start far apart.
    mixed = (low ^ (low >> 16)) * 0x85EBCA6B & WORD
    mixed = (mixed ^ (mixed >> 13)) * 0xC2B2AE35 & WORD
    a, b, c = key[0] ^ mixed ^ (mixed >> 16), key[1] ^ high, key[2] ^ low
    for counter in range(1, WARM_UP + 1):
        _, a, b, c = _advance(a, b, c, counter)
    return a, b, c


@inline
def start_lanes(state: Any, group: int, first: int, offsets: Lanes) -> None:
    low = offsets + (first & WORD)
    carry = (low ^ (1 << 31)) < (offsets ^ (1 << 31))  # An unsigned comparison.
    a, b, c = _first_state(state.key, low, carry + (first >> 32))
    state.stream[0, group], state.stream[1, group], state.stream[2, group] = a, b, c
    state.draws = WARM_UP


@inline
def next_draw(state: Any) -> int:
    """The generator's counter for one more word in every game. All games draw in step, so they share it."""
    state.draws += 1
    return state.draws


@inline
def lane_words(state: Any, group: int, draw: int) -> Lanes:
    stream = state.stream
    drawn, a, b, c = _advance(stream[0, group], stream[1, group], stream[2, group], draw)
    stream[0, group], stream[1, group], stream[2, group] = a, b, c
    return drawn


@inline
def lanes_below(state: Any, group: int, draw: int, limit: int) -> Lanes:
    """For a limit of at most 16. It takes as many random bits as fit beside it."""
    spare = 3 if limit <= 8 else 4
    return ((lane_words(state, group, draw) >> spare) * limit) >> (32 - spare)


@inline
def lane_fractions(state: Any, group: int, draw: int) -> Lanes:
    """Strictly between 0 and 1, even in 32-bit floats."""
    return ((lane_words(state, group, draw) >> 8) | 1) * np.float32(2.0**-24)
