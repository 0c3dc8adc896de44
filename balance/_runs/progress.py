"""Progress on standard error: a bar on a terminal, and a plain line now and then elsewhere."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_FRAMES = 5, 0.1


class Display:
    """Shows nothing."""

    def say(self, activity: str, share: Callable[[], float] | None = None) -> None:
        """`share` tells how much of the work is done, where its size is known."""

    def note(self, line: str) -> None:
        """A line that stays on the screen."""

    def advance(self, games: int) -> None:
        """It may come before any `say`, as when a resumed run has no games left to play."""


class _Lines(Display):
    def __init__(self) -> None:
        self._share: Callable[[], float] | None = None
        self._played, self._shown = 0, time.monotonic()
        self._excuse = " (a first run also compiles, which later ones do not repeat)"

    def say(self, activity: str, share: Callable[[], float] | None = None) -> None:
        self._share, self._played, self._shown = share, 0, time.monotonic()
        self.note(activity)

    def note(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    def advance(self, games: int) -> None:
        self._played += games
        if time.monotonic() - self._shown > _SECONDS_BETWEEN_LINES:
            self._shown = time.monotonic()
            share = self._share() if self._share else None
            counted = f"{self._played:,} games" if self._played else "Still working"
            line = counted if share is None else f"{share:4.0%} done"
            self.note(line if share or self._played else line + self._excuse)
            self._excuse = ""


class _Bar(Display):
    def __init__(self, bar: "Progress") -> None:
        self._bar, self._task = bar, bar.add_task("Getting ready", total=None)
        self._share: Callable[[], float] | None = None

    def say(self, activity: str, share: Callable[[], float] | None = None) -> None:
        self._share, self._shown = share, 0.0
        self._bar.remove_task(self._task)  # A task that has had a total cannot lose it.
        self._task = self._bar.add_task(activity, total=1 if share else None)

    def note(self, line: str) -> None:
        self._bar.console.out(line, highlight=False)

    def advance(self, games: int) -> None:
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
