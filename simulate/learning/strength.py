"""What a learned player gets from an arena's games."""

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.memory import Memory
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Arena, Bars


def rewards(arena: Arena, player: LearnedPlayer, games: int, bars: Bars | None = None) -> NDArray[np.float32]:
    """By game and seat, with NaN for a seat that another holds. Use an arena whose games it did not train on."""
    memory = Memory(player, bars)
    games = -(-games // arena.games_at_once) * arena.games_at_once
    got = memory.expect_rewards(0, games)
    arena.play(memory.address, 0, games)
    return got
