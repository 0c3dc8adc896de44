"""The random numbers of `luck.py`, compiled, for a record of `IN_PLAY`."""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels import rng
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.game.luck import BRANCH, MULTIPLIER
from tabletop_balance.simulate.rng import WORD


@inline
def start_luck(in_play: Any, key: Any, game: int) -> None:
    rng.start(in_play, key, game)
    in_play.choices = np.uint64(in_play.stream[0] << 32 | in_play.stream[2]) * np.uint64(MULTIPLIER)


@inline
def reseed_luck(in_play: Any, key: Any, seed: int) -> None:
    counter = in_play.stream[3]
    start_luck(in_play, key, BRANCH | seed & BRANCH - 1)
    in_play.stream[3] = counter


@inline
def draws(in_play: Any) -> Any:
    return in_play.stream[3] + in_play.asked


@inline
def choice_word(in_play: Any) -> Any:
    """For the decision in hand."""
    return in_play.choices >> 32 & WORD


@inline
def count_decision(in_play: Any) -> None:
    in_play.choices = np.uint64(in_play.choices) * np.uint64(MULTIPLIER) + np.uint64(1)
    in_play.asked += 1
