"""A built-in game's table as the learner sees it."""

from collections.abc import Callable
from dataclasses import dataclass

from tabletop_balance.simulate.learning.shape import GameShape


@dataclass(frozen=True)
class KernelArena:
    shape: GameShape
    games_at_once: int
    play_for_learner: Callable[[int, int, int], None]

    def play(self, memory: int, first: int, count: int) -> None:
        self.play_for_learner(memory, first, count)
