"""Writing files so that a crash leaves the old file or the new one, never half of one."""

import csv
import errno
import hashlib
import io
import os
import re
import time
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.shell import on_windows

PARTIAL_SUFFIX = ".partial"
_RETRY_SECONDS = (0.02, 0.1, 0.5)
INPUT_SUFFIX = r"\.(?:py|csv|tsv|txt|xlsx|xlsm|xls|ods)"
# From the root to a file that a study can name. Its folders may be called anything, such as `Acme, Inc` or `C++`.
FULL_PATH = rf"(?<![^+,])(?:[a-z]:)?[/\\].*?{INPUT_SUFFIX}(?=$|[:+,])"
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


class WriteError(BalanceError):
    """The fault is the disk's or the folder's, and not the study's."""


def as_path(typed: object, what: str) -> Path:
    """A file's or folder's name, from an argument that may be anything."""
    text = os.fspath(typed) if isinstance(typed, str | os.PathLike) else None
    if not isinstance(text, str):
        raise BalanceError(f'{what} is a path, such as "results/draft", not {type(typed).__name__}.')
    path = Path(os.path.expanduser(text))  # noqa: PTH111  Unlike Path's, it leaves an unknown ~name as it is.
    if "\0" in text or (on_windows() and any(map(is_device_name, path.parts))):
        raise BalanceError(f"{what}: this system allows no file or folder called {text!r}. Choose another name.")
    try:
        path.exists()
    except OSError as error:
        raise BalanceError(f"{what}: cannot use {text[:80]}: {error.strerror}. Choose another name.") from None
    return path


def split_around_paths(separator: str, text: str) -> list[str]:
    """Like `re.split`, but never within a file's full path."""
    masked = re.sub(FULL_PATH, lambda path: "/" * len(path[0]), text, flags=re.IGNORECASE)
    ends = [0, *(end for found in re.finditer(separator, masked) for end in found.span()), len(text)]
    return [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]


def is_device_name(name: str) -> bool:
    """Windows keeps names such as `con` and `aux.py` for devices."""
    return bool(_DEVICE.fullmatch(name))


def same_file(first: Path, second: Path) -> bool:
    """Whatever the links, and whatever the case of letters on a disk that ignores it."""
    try:
        return first.samefile(second)
    except (OSError, ValueError):
        return False


def fingerprint(content: bytes) -> str:
    """Git may change line endings on the way to Windows, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def write_whole(path: Path, content: bytes, *, known_as: Path | None = None) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            _write_through(partial, "wb", content)
            move(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(known_as or path, error) from error


def move(source: Path, target: Path) -> None:
    """On Windows, a virus scanner or a syncing program holds a fresh file for a moment."""
    for seconds in _RETRY_SECONDS if on_windows() else ():
        try:
            source.replace(target)
        except PermissionError:
            time.sleep(seconds)
        else:
            return
    source.replace(target)


def append(path: Path, content: bytes) -> None:
    """A crash may cut the addition short, but leaves all that came before it."""
    try:
        _write_through(path, "ab", content)
    except OSError as error:
        raise cannot_write(path, error) from error


def _write_through(path: Path, mode: str, content: bytes) -> None:
    with path.open(mode) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def cannot_write(path: Path, error: OSError) -> WriteError:
    fix = "Choose a place you can write to."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        fix = "Free some space."
    elif (isinstance(error, PermissionError) or error.errno == errno.EBUSY) and os.path.isfile(path):  # noqa: PTH113
        fix = "Close the file if it is open in Excel or another program, and check that it is not read-only."
    return WriteError(f"cannot write {path}: {str(error.strerror or error).rstrip('.')}. {fix}")


def protect_text(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def restore_text(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV with a byte-order mark, without which Excel garbles `Bocão`."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow([_cell(value) for value in row])
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, float):
        # Twelve digits hide the last-bit differences between maths libraries.
        return "" if value != value else f"{value:.12g}"
    return protect_text(value) if isinstance(value, str) else value
