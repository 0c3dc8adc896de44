"""The kernel's luck: the generator of `simulate/rng.py`, for each game of a block. All the games draw in step."""

from tabletop_balance.simulate.compile.simd import (
    FLOAT,
    INT,
    WIDTH,
    Operand,
    Record,
    Span,
    Value,
    Variable,
    lane_numbers,
    loop,
)
from tabletop_balance.simulate.games.escalpo.state import BLOCK

_SIGN = 1 << 31
_MANTISSA, _ONE = 2**23 - 1, 0x3F800000  # In the bits of a 32-bit float.


def start_streams(state: Record, first: Value) -> None:
    """For the games that are numbered from `first`. All of a state is hashed, so it needs no warm-up."""
    for start in loop(0, BLOCK, WIDTH):
        offsets = lane_numbers(INT) + start
        low = offsets + first
        high = ((low ^ _SIGN) < (offsets ^ _SIGN)) + (first >> 32)  # With the carry, by an unsigned comparison.
        a = _mixed(low ^ state.key[0])
        b = _mixed(a + high ^ state.key[1])
        for place, word in enumerate([a, b, _mixed(b + low ^ state.key[2]), 1]):
            state.stream[place, Span(start, WIDTH)] = word


def draw_luck(state: Record, count: Operand) -> None:
    """Fills that many rows of `luck` with fractions, for `next_luck` to hand out.

    A word gives two, as it is and with its halves swapped. They share none of their first 16 bits.
    """
    for games in state.vectors(BLOCK):
        *stream, counter = (Variable(games.stream[place]) for place in range(4))
        for row in loop(0, count, 2):
            word, *after = _advance([each.value for each in stream], counter.value)
            games.luck[row], games.luck[row + 1] = _fraction(word), _fraction(word << 16 | word >> 16)
            for variable, value in zip([*stream, counter], [*after, counter.value + 1], strict=True):
                variable.value = value
        for place, variable in enumerate([*stream, counter]):
            games.stream[place] = variable.value
    state.luck_used = 0


def next_luck(state: Record) -> Value:
    """A row of `luck` that has not been used."""
    row: Value = state.luck_used
    state.luck_used = row + 1
    return row


def _mixed(word: Value) -> Value:
    """MurmurHash3's finaliser."""
    word = (word ^ word >> 16) * 0x85EBCA6B
    word = (word ^ word >> 13) * 0xC2B2AE35
    return word ^ word >> 16


def _advance(stream: list[Value], counter: Operand) -> tuple[Value, Value, Value, Value]:
    a, b, c = stream
    word = a + counter + b
    return word, b ^ b >> 9, c + (c << 3), (c << 21 | c >> 11) + word


def _fraction(word: Value) -> Value:
    """From its low 23 bits, and strictly between 0 and 1."""
    return (word & _MANTISSA | _ONE).read_as(FLOAT) - (1 - 2**-24)
