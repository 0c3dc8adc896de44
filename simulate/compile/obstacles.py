"""What is wrong with a designer's code, or keeps it from being compiled."""

import contextlib
import re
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

    @classmethod
    def of(cls, error: BalanceError, file: str) -> "Obstacle":
        """From a message, which has its cure in it. One that names no line is held against the whole of `file`."""
        if found := re.fullmatch(r"(.+?), line (\d+): (.*)", str(error), re.DOTALL):
            return cls(found[1], int(found[2]), found[3], "", is_mistake=True)
        return cls(file, 0, str(error), "", is_mistake=True)

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}: " if self.line else ""
        problem = self.problem if self.problem.endswith((".", "?")) else f"{self.problem}."
        return f"{place}{problem} {self.cure}".rstrip()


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


def is_collecting() -> bool:
    return _collected.get() is not None


def refuse(mistake: Obstacle) -> None:
    if (found := _collected.get()) is None:
        raise BalanceError(str(mistake))
    found.append(mistake)
