"""The files that a designer's code reads, so that a stored run can name the one that has changed."""

import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.errors import listing

# The global in which a loaded file keeps the digests of all that was read along with it.
INPUTS_NAME = "_balance_inputs"
LIBRARY_FOLDERS = ("site-packages", "dist-packages")
_MOST_BYTES = 100_000_000
_opened: ContextVar[list[str] | None] = ContextVar("opened", default=None)


@contextlib.contextmanager
def watching() -> Iterator[list[str]]:
    """Lists the files that this thread opens for reading."""
    _listen()
    paths: list[str] = []
    token = _opened.set(paths)
    try:
        yield paths
    finally:
        _opened.reset(token)


@functools.cache
def _listen() -> None:
    def note(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and (paths := _opened.get()) is not None:
            path, _, flags = details
            if isinstance(path, str | os.PathLike) and not flags & (os.O_WRONLY | os.O_RDWR):
                paths.append(os.fsdecode(path))

    sys.addaudithook(note)


def digests(paths: Iterable[str], folder: Path) -> dict[str, str]:
    """By path from `folder`, which survives a move of the project. Libraries' own files are left out."""
    found, folder, standard = {}, folder.resolve(), Path(os.__file__).parent.resolve()
    for path in sorted({Path(each).resolve() for each in paths}):
        is_near = path.is_relative_to(folder)
        is_code = path.suffix == ".pyc" or (path.suffix == ".py" and not is_near)
        is_library = path.is_relative_to(standard) or not set(LIBRARY_FOLDERS).isdisjoint(path.parts)
        with contextlib.suppress(OSError):
            if not is_code and not is_library and 0 < path.stat().st_size <= _MOST_BYTES:
                name = path.relative_to(folder).as_posix() if is_near else path.name
                found[name] = hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
    return found


def changes(before: Mapping[str, str], now: Mapping[str, str], *, beyond_code: bool = False) -> str:
    """Such as `cards.csv has changed`. It is empty if none has, or with `beyond_code`, only Python files."""
    files = [name for name, content in before.items() if now.get(name, content) != content]
    if beyond_code and all(name.endswith(".py") for name in files):
        return ""
    return f"{listing(files)} {'have' if len(files) > 1 else 'has'} changed" if files else ""
