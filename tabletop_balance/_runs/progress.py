"""Progress on standard error: a bar on a terminal, and a plain line now and then elsewhere."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_FRAMES, _SECONDS_OF_PATIENCE = 5, 0.1, 3


class Display:
    """Shows nothing."""

    _held: tuple[float, Callable[[], str]] | None = None

    def say(self, activity: str, share: Callable[[], float] | None = None) -> None:
        """`share` tells how much of the work is done, where its size is known."""

    def work(self, activity: str, share: Callable[[], float]) -> None:
        """Like `say`, for work that is not counted in games."""
        self.say(activity, share)

    def note(self, line: str) -> None:
        """A line that stays on the screen."""

    def note_if_slow(self, words: Callable[[], str]) -> None:
        """A note that is dropped if the work ends soon."""
        self._held = time.monotonic() + _SECONDS_OF_PATIENCE, words

    def advance(self, games: int) -> None:
        if self._held and time.monotonic() >= self._held[0]:
            (_, words), self._held = self._held, None
            self.note(words())


class _Lines(Display):
    _waiting = "Compiling, which a later run will not repeat"

    def say(self, activity: str, share: Callable[[], float] | None = None) -> None:
        self._share, self._played, self._shown = share, 0, time.monotonic()
        self._is_working = False
        self.note(activity)

    def work(self, activity: str, share: Callable[[], float]) -> None:
        self.say(activity, share)
        self._is_working = True

    def note(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    def advance(self, games: int) -> None:
        super().advance(games)
        self._played += games
        if time.monotonic() - self._shown > _SECONDS_BETWEEN_LINES:
            self._shown = time.monotonic()
            done = f"{self._share():4.0%} done" if self._share else f"{self._played:,} games"
            print(done if self._played or self._is_working else self._waiting, file=sys.stderr, flush=True)
            self._waiting = "Still compiling"


class _Bar(Display):
    def __init__(self, bar: "Progress") -> None:
        self._bar, self._task = bar, bar.add_task("Getting ready", total=None)

    def say(self, activity: str, share: Callable[[], float] | None = None) -> None:
        self._share, self._shown = share, 0.0
        self._bar.update(self._task, description=activity, total=1 if share else None)

    def note(self, line: str) -> None:
        self._bar.console.out(line, highlight=False)

    def advance(self, games: int) -> None:
        super().advance(games)
        if self._share and time.monotonic() - self._shown > _SECONDS_BETWEEN_FRAMES:
            self._shown = time.monotonic()
            self._bar.update(self._task, completed=self._share())


@contextlib.contextmanager
def display(wanted: bool) -> Iterator[Display]:
    if not wanted or not sys.stderr.isatty():
        yield _Lines() if wanted else Display()
        return
    from rich import console, progress

    columns = (progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TaskProgressColumn())
    terminal = console.Console(stderr=True)
    with progress.Progress(*columns, progress.TimeElapsedColumn(), console=terminal, transient=True) as bar:
        yield _Bar(bar)
