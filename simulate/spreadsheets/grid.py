"""The cells of a sheet as text, and how a CSV or TSV file becomes them."""

import csv
import functools
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tabletop_balance.simulate.errors import BalanceError

_SEPARATORS = "\t;,|"  # Where headings hold several, the first of these parts them.
_SAMPLE = 5000  # Characters. The time that sniffing takes can grow as the square of this.
INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\u200b\u2060\ufeff\x00-\x08\x0e-\x1f\x7f]")

NOT_CALCULATED = "its formula has no stored value. Open the file in a spreadsheet, recalculate, and save it."

Grid = list[list[str]]
Place = tuple[int, int]  # Row and column, from 0.
Typed = str | int | float | bool  # A cell of a workbook.


class Shared(str):
    """The value of a cell above, which is merged with this one."""


class Unreadable(str):
    """A cell that is an error to rely on, and harmless in a column that nobody reads."""

    problem: str

    @classmethod
    def because(cls, problem: str, shown: str = "") -> "Unreadable":
        cell = cls(shown)
        cell.problem = problem
        return cell


@dataclass
class Marks:
    """What the values of a tab leave out."""

    faults: dict[Place, str] = field(default_factory=dict)
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)  # Rows.


def error_cell(shown: str) -> Unreadable:
    return Unreadable.because(f"it holds the error {shown}. Mend its formula, or write the value.", shown)


def visible(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", INVISIBLE.sub("", text))


def column_letters(place: int) -> str:
    return (column_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def column_of(letters: str) -> int:
    return functools.reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, letters, 0) - 1


def place_of(address: str) -> Place:
    letters = address.rstrip("0123456789")
    return int(address[len(letters) :]) - 1, column_of(letters.upper())


def address_of(place: Place) -> str:
    return f"{column_letters(place[1])}{place[0] + 1}"


def _records(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def words_by_line(lines: Iterable[str]) -> Grid:
    """Split at anything that may be a separator. That is enough to find the headings, and then those tell which is."""
    return [[cell.strip().strip('"') for cell in re.split(f"[{_SEPARATORS}]", line)] for line in lines]


def separator_of(headings: str) -> str:
    """From the line of headings alone: a title or a row of totals would mislead the sniffer."""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(headings[:_SAMPLE], _SEPARATORS).delimiter
    except csv.Error:  # A single column has none.
        return ","


def delimited(text: str, separator: str, label: str, most_rows: int | None = None) -> Grid:
    """Stops once more than `most_rows` hold something."""
    # Two line ends more, so that a quote left open on the last line also spans lines.
    lines = [*io.StringIO(text, newline=""), "\n", "\n"]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    grid: Grid = []
    start = filled = 0
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            if reader.line_num > start + 1 and _swallows_rows(lines[start : reader.line_num], cells, separator):
                raise csv.Error
            grid.append(cells)
            start, filled = reader.line_num, filled + any(cells)
            if most_rows and filled > most_rows:
                break
    except csv.Error:
        raise BalanceError(
            f"{label}, row {len(grid) + 1}: a quote is opened and never closed in that row, so it would swallow the "
            "rows below. Close or remove it."
        ) from None
    return grid


def _swallows_rows(lines: list[str], cells: list[str], separator: str) -> bool:
    """Tells a stray quote from a cell with line breaks, given the lines that were read as one row."""
    try:
        list(_records((re.sub(r'" +', '"', line) for line in lines), separator, strict=True))
    except csv.Error:
        return True
    numbers = [place for place, cell in enumerate(cells) if cell.isdecimal()]
    is_whole = [line.count(separator) == len(cells) - 1 > 0 for line in lines]
    if not numbers:  # In prose, a space follows each comma.
        return all(is_whole) and not any(f"{separator} " in line for line in lines)

    def is_row(line: str) -> bool:
        parts = [part.strip(' "\r\n') for part in line.split(separator)]
        quoted = next(_records([line], separator))
        return any(
            len(row) > numbers[-1]
            and any(row[place].strip() for place in numbers)
            and all(row[place].strip().isdecimal() or not row[place].strip() for place in numbers)
            for row in (parts, quoted)
        )

    holds_row = any(whole and '"' not in line and is_row(line) for whole, line in zip(is_whole, lines, strict=True))
    return holds_row or (is_row(lines[0]) and any(map(is_row, lines[1:])))
