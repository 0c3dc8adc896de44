"""Saves the games played so far, for every command that can be resumed."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence

from tabletop_balance._runs.progress import Display
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.tallies import Progress

_SECONDS_BETWEEN = 1.5


@contextlib.contextmanager
def saving(progress: Sequence[Progress], save: Callable[[], None], display: Display) -> Iterator[Callable[[int], None]]:
    """Gives the step for the engine to call. It saves every few seconds, and once more if the games are cut short."""
    saved = time.monotonic()

    def step(games: int) -> None:
        nonlocal saved
        display.advance(games)
        if games and time.monotonic() > saved + _SECONDS_BETWEEN:
            save()
            saved = time.monotonic()  # Counted from here, so that a slow disk cannot crowd out the games.

    try:
        yield step
    except BaseException:
        if any(each.played for each in progress):
            with contextlib.suppress(BalanceError):  # The last checkpoint stands, and the first error is the news.
                save()
        raise
