"""Progress on standard error: a bar on a terminal, and a plain line now and then elsewhere."""

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import Any

_SECONDS_BETWEEN_LINES = 5


class Display:
    """Shows nothing."""

    def expect(self, played: int, total: int, settings: int) -> None:
        pass

    def say(self, activity: str) -> None:
        """For work whose size is not known beforehand."""

    def advance(self, games: int) -> None:
        pass


def _heading(total: int, settings: int) -> str:
    return f"Playing {total:,} game{'s' * (total != 1)} in {settings:,} setting{'s' * (settings != 1)}"


class _Lines(Display):
    def expect(self, played: int, total: int, settings: int) -> None:
        self.say(_heading(total, settings))
        self._played, self._total = played, total

    def say(self, activity: str) -> None:
        self._played, self._total, self._printed = 0, 0, time.monotonic()
        print(activity, file=sys.stderr, flush=True)

    def advance(self, games: int) -> None:
        self._played += games
        if time.monotonic() - self._printed > _SECONDS_BETWEEN_LINES:
            self._printed = time.monotonic()
            share = f"{self._played / self._total:4.0%}  " if self._total else ""
            print(f"{share}{self._played:,} games", file=sys.stderr, flush=True)


class _Bar(Display):
    def __init__(self, bar: Any) -> None:
        self._bar, self._task = bar, bar.add_task("Getting ready", total=None)

    def expect(self, played: int, total: int, settings: int) -> None:
        self._bar.update(self._task, description=_heading(total, settings), completed=played, total=total)

    def say(self, activity: str) -> None:
        self._bar.update(self._task, description=activity)

    def advance(self, games: int) -> None:
        self._bar.advance(self._task, games)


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
