"""How a training's steps, variety, random moves and lessons change as it goes on.

Its *age* runs from 0, for a beginner, to 1 at the end. A player who goes on from another begins part of the way along.
"""

import enum
import math
from dataclasses import dataclass, replace
from typing import Self

from tabletop_balance.simulate.learning.config import DECISIONS

# At the start and at the end.
_RATE = (0.008, 0.00024)
_MOST_HASTE = 3  # A shorter training has fewer updates, and needs larger ones.
_ENTROPY = (0.2, 0.001)
_DEEP_ENTROPY = (0.2, 0.1)  # With no luck, a player that is sure of itself plays one game over and over.
# Without moves made at random, self-play never meets a poor move, and has no answer to one. Every other batch has them.
_EXPLORATION = (0.4, 0.3)
_SHORT_GAME = 10  # Decisions. A longer game gets no more random moves than this one would.
_EXPLORATION_IF_WIDE = 1 / 8  # Of that. A random move spoils what the rest of its game could teach, and games are few.
# The pull toward the average of the weights. A shorter training has a shorter average, and needs a harder pull to
# settle. So does a game with a table for every decision, whose entries swing the fastest.
_MAGNET, _HARDEST_MAGNET = 0.15, 0.6
_LESSON = 0.3  # The share of a training over which a teacher's advice fades.
_LESSON_AGAIN = 0.1  # After a table of three or more, whose ways suit a larger one far better than a duel's do.
_WARM_AGE, _GENTLE_AGE = 0.4, 0.8  # Where a warm start begins, and at most a gentle one.
GUESSING_AGE = 0.43  # Where a game of guessing is told from others, and its entropy stops fading.
_GUESSING_HASTE = 1 / 2  # For a warm start that is guessing already.
# Decisions. A shorter training could not become sure again. With only its rivals new, it has less to gain by that.
_LEAST_TO_SOFTEN, _LEAST_FOR_NEW_RIVALS = 200_000, 1_000_000


class Change(enum.Enum):
    """What is new to a player who goes on from another."""

    RIVALS = enum.auto()
    RULES = enum.auto()
    AIM = enum.auto()


@dataclass(frozen=True)
class Schedule:
    decisions: int
    haste: float  # How many times as large as usual its steps are.
    magnet: float
    entropies: tuple[float, float]
    boldness: float  # The share of the usual random moves that it makes.
    lesson: float  # 0 without a teacher.
    first_age: float = 0.0
    softens: bool = False  # Whether the logits that it starts from are scaled down.

    @classmethod
    def of_beginner(cls, decisions: int, *, is_taught: bool, is_tabled: bool, is_wide: bool, is_deep: bool) -> Self:
        shortness = max(1, DECISIONS / decisions)
        return cls(
            decisions,
            haste=min(math.sqrt(math.sqrt(shortness)), _MOST_HASTE),
            magnet=_HARDEST_MAGNET if is_tabled else min(_MAGNET * shortness, _HARDEST_MAGNET),
            entropies=_DEEP_ENTROPY if is_deep else _ENTROPY,
            boldness=_EXPLORATION_IF_WIDE if is_wide and not is_deep else 1,
            lesson=_LESSON * is_taught,
        )

    def warmed(self, change: Change, known_players: int, *, is_unsure: bool, is_guessing: bool) -> Self:
        """For one who has learned at a table of `known_players`.

        Large steps undo much of what a player knows, which only a long training or a teacher brings back. One who is
        unsure of its moves has little to lose, and one with a new aim must give up its ways.
        """
        lesson = _LESSON_AGAIN if self.lesson and known_players > 2 else self.lesson
        warm = replace(self, first_age=_WARM_AGE, lesson=lesson, softens=self.decisions >= _LEAST_TO_SOFTEN)
        if is_guessing:  # A script's moves can be foreseen, so imitation would undo its mix.
            return replace(warm, haste=_GUESSING_HASTE, lesson=0)
        if change is Change.AIM or is_unsure:
            return warm
        if lesson:
            return replace(warm, haste=1)
        first_age = _between((_GENTLE_AGE, _WARM_AGE), min(1, self.decisions / DECISIONS))
        softens = self.decisions >= _LEAST_FOR_NEW_RIVALS if change is Change.RIVALS else warm.softens
        return replace(warm, haste=1, first_age=first_age, softens=softens)

    def age(self, done: int) -> float:
        return self.first_age + (1 - self.first_age) * done / self.decisions

    def taught(self, done: int) -> float:
        """How much the teacher's advice still counts, from 1 down to 0."""
        return max(0.0, 1 - done / self.decisions / self.lesson) if self.lesson else 0.0

    def rate(self, age: float) -> float:
        return self.haste * _between(_RATE, age)

    def entropy(self, age: float, *, is_guessing: bool) -> float:
        return _fading(self.entropies, GUESSING_AGE if is_guessing else age)

    def exploration(self, age: float, decisions_in_a_game: float) -> float:
        """The chance that a move is made at random."""
        return _fading(_EXPLORATION, age) * min(1, _SHORT_GAME / decisions_in_a_game) * self.boldness


def _between(ends: tuple[float, float], share: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * share


def _fading(ends: tuple[float, float], age: float) -> float:
    return float(ends[0] * (ends[1] / ends[0]) ** age)
