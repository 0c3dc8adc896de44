"""Writing files so that a crash leaves the old file or the new one, never half of one."""

import csv
import io
import os
import re
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError

PARTIAL_SUFFIX = ".partial"
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            _write_through(partial, "wb", content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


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


def cannot_write(path: Path, error: OSError) -> BalanceError:
    return BalanceError(f"cannot write {path}: {error.strerror}. Free some space, or choose a place you can write to.")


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
