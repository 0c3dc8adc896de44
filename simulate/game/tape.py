"""The record from which a game can be played again: its number, which fixes its luck, and its moves."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias


class Question(NamedTuple):
    """A decision that waits for its answer."""

    decision: str  # For a part of one, such as "attack.target".
    seat: int
    view: Any  # The decision's NamedTuple, as a strategy gets it.
    options: tuple[int, ...]  # Those allowed and not barred, by their numbers.
    is_secret: bool = False  # It is one of those that seats answer at once.


@dataclass(frozen=True)
class Reseed:
    """From here on, the game has other luck."""

    seed: int


Move: TypeAlias = int | Reseed | None  # None leaves the decision to the seat's strategy.


class Tape(NamedTuple):
    number: int
    moves: tuple[Move, ...]
