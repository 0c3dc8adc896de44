"""The random streams. The reference games show that the kernels draw the same numbers."""

import numpy as np
from scipy import stats

from tabletop_balance.simulate.rng import WARM_UP, Stream, stream_key

# What PractRand's sfc32 gives from the state (0, 2, 1) after 15 rounds, as published by the Rand project in its
# tests of Sfc32 (https://github.com/rust-random/rngs, MIT or Apache-2.0).
PUBLISHED = [
    *(0x03B80BB8, 0xA87DBC7E, 0x1787178C, 0x4C7B7234, 0xC65DADE2, 0x2C692349, 0xF52C2153, 0xDF098072),
    *(0x9D49B03C, 0x9562381A, 0xC9B41738, 0x64B75E54, 0x36CE9B32, 0xF106947E, 0x0AFC726B, 0x549BBC87),
]


def test_the_generator_is_sfc32():
    stream = Stream((0, 2, 1), 0)  # Game 0 leaves the key as it is.
    for _ in range(15 - WARM_UP):
        stream.word()
    assert [stream.word() for _ in PUBLISHED] == PUBLISHED


def test_neighbouring_games_are_independent():
    key = stream_key(1, "any setting")
    firsts = np.array([Stream(key, game).below(8) for game in range(40_000)])
    pairs = np.bincount(firsts[::2] * 8 + firsts[1::2])
    assert stats.chisquare(pairs).pvalue > 0.001
