"""What is wrong with a designer's code, or keeps it from being compiled."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass

from tabletop_balance.simulate.errors import BalanceError


@dataclass(frozen=True)
class Obstacle:
    """A mistake is wrong in any Python. Anything else only means that the game is played in plain Python."""

    file: str
    line: int
    problem: str
    cure: str
    is_mistake: bool = False

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.problem.rstrip('.')}. {self.cure}".rstrip()


_collected: ContextVar[list[Obstacle] | None] = ContextVar("collected", default=None)


@contextlib.contextmanager
def collecting() -> Iterator[list[Obstacle]]:
    """Meanwhile `refuse` lists mistakes and lets the work go on, so that the others are found too."""
    found: list[Obstacle] = []
    token = _collected.set(found)
    try:
        yield found
    finally:
        _collected.reset(token)


def refuse(mistake: Obstacle) -> None:
    if (found := _collected.get()) is None:
        raise BalanceError(str(mistake))
    found.append(mistake)
