"""Finds a table in a designer's CSV, TSV or workbook, however it was saved."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError, listing, suggestion
from tabletop_balance.simulate.files import restore_text
from tabletop_balance.simulate.options import number
from tabletop_balance.simulate.text import decode

MOST_BYTES = 5_000_000
_MOST_UNPACKED_BYTES = 50_000_000
_MOST_CELLS = 5_000_000
_HEADER_WITHIN = 50
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\u200b\u2060\ufeff\x00-\x08\x0e-\x1f\x7f]")
_NEVER_BLANK = ("name", "ingredients", "effect", "points")
_TOTALS = ("total", "totals", "grand total", "sum", "разом", "всього")

Grid = list[list[str]]


@dataclass(frozen=True)
class Row:
    file: str
    number: int  # As a spreadsheet shows it.
    cells: Mapping[str, str]
    headings: Mapping[str, str]

    def error(self, column: str, problem: object) -> BalanceError:
        return BalanceError(f'{self.file}, row {self.number}, column "{self.headings.get(column, column)}": {problem}')


def read_rows(
    path: Path, label: str, column_of: Callable[[str], str | None], required: Sequence[str], sheet_name: str
) -> list[Row]:
    """The rows under the header. `column_of` says which column a heading is, and `label` is the file as typed."""
    content = _read(path, label)
    is_workbook = content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    grids = _workbook(content, label) if is_workbook else _delimited(decode(content, Path(label)), label)
    found = {name: _best_header(grid, column_of, required) for name, grid in grids.items()}
    name = max(found, key=lambda name: (found[name][0][0], sheet_name in name.lower(), found[name][0]))
    (has_required, _), header = found[name]
    rivals = [each for each in found if found[each][0] >= found[name][0]]
    if is_workbook and has_required == len(required) and len(rivals) > 1 and sheet_name not in name.lower():
        raise BalanceError(f'{label} has decks in the sheets {listing(rivals)}. Name the one to use "{sheet_name}".')
    if not any(map(any, grids[name])):
        raise BalanceError(f"{label} is empty. `balance init` writes a deck to start from.")
    return list(_rows(grids[name], header, label, column_of, required))


def _read(path: Path, label: str) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BalanceError(f"cannot read {label}: {error.strerror}. Check its name and folder.") from None
    if len(content) > MOST_BYTES:
        raise BalanceError(f"{label} is larger than 5 MB, the limit for a deck. Remove pictures and unused sheets.")
    return content


def _clean(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", str(cell))).strip()


def _delimited(text: str, label: str) -> dict[str, Grid]:
    """The text as each separator would read it."""
    grids = {}
    for separator in ",;\t|":
        if separator == "," or separator in text:
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            try:
                grids[separator] = [[_clean(cell) for cell in row] for row in reader]
            except csv.Error:
                raise BalanceError(f"{label}, line {reader.line_num}: a cell never ends. Close its quotes.") from None
            _refuse_open_quote(text, separator, grids[separator], label)
    return grids


def _refuse_open_quote(text: str, separator: str, grid: Grid, label: str) -> None:
    """A quote that is never closed would silently swallow every later card."""
    if '"' in text and grid and len(grid[-1]) > 1:
        probe = io.StringIO(f"{text}\nend\n", newline="")
        *_, last = csv.reader(probe, delimiter=separator, skipinitialspace=True)
        if last != ["end"]:
            raise BalanceError(f"{label}, row {len(grid)}: a quote is opened and never closed. Close or remove it.")


def _workbook(content: bytes, label: str) -> dict[str, Grid]:
    import python_calamine

    try:
        if content.startswith(b"PK"):
            _refuse_vast(zipfile.ZipFile(io.BytesIO(content)), label)
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except (python_calamine.CalamineError, zipfile.BadZipFile, OSError):
        raise BalanceError(f"{label} is not a workbook that can be read. Save it again as .xlsx or CSV.") from None
    return {name: [[_clean(cell) for cell in row] for row in rows] for name, rows in sheets.items()}


def _refuse_vast(archive: zipfile.ZipFile, label: str) -> None:
    """One stray value in a far corner makes the reader lay out billions of empty cells."""
    if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
        raise BalanceError(
            f"{label} unpacks to more than 50 MB, the limit for a deck. Copy the deck to a new workbook."
        )
    for name in archive.namelist():
        if "worksheets/" in name:
            cells = re.findall(rb'<c r="([A-Z]{1,3})(\d+)"[^>/]*>', archive.read(name))
            columns = max((sum(26**at * (c - 64) for at, c in enumerate(each[::-1])) for each, _ in cells), default=0)
            if columns * max((int(row) for _, row in cells), default=0) > _MOST_CELLS:
                raise BalanceError(
                    f"{label} has a sheet of over 5 million cells. Delete stray cells far from the deck."
                )


def _best_header(
    grid: Grid, column_of: Callable[[str], str | None], required: Sequence[str]
) -> tuple[tuple[int, int], int]:
    """How well the likeliest header row fits, and where it is. A title may stand above it."""
    best = (0, 0), next((index for index, row in enumerate(grid) if any(row)), 0)
    for index, row in enumerate(grid[:_HEADER_WITHIN]):
        columns = set(map(column_of, row)) - {None}
        if (fit := (len(columns & set(required)), len(columns))) > best[0]:
            best = fit, index
    return best


def _rows(
    grid: Grid, header: int, label: str, column_of: Callable[[str], str | None], required: Sequence[str]
) -> Iterator[Row]:
    headings = grid[header]
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        if column := column_of(heading):
            if column in places:
                both = f'"{headings[places[column]]}" and "{heading}"'
                raise BalanceError(f"{label}, row {header + 1}: {both} both mean {column}. Remove or rename one.")
            places[column] = place
    for column in required:
        if column not in places:
            near = suggestion(column, filter(None, headings)).removeprefix("Did you mean ")
            hint = f"Rename {near[:-1]} if that is it." if near.endswith("?") else f"It needs {listing(required)}."
            raise BalanceError(f'{label}, row {header + 1}: the header has no "{column}" column. {hint}')
    names = {column: headings[place] for column, place in places.items()}
    above: list[Mapping[str, str]] = []
    for line, row in enumerate(grid[header + 1 :], header + 2):
        cells = {column: restore_text(row[place]) if place < len(row) else "" for column, place in places.items()}
        if _is_card(row, cells, names) and not _is_total(row, cells, above):
            if any(row[len(headings) :]):
                raise BalanceError(
                    f"{label}, row {line} has more cells than the header. Put quotes round any cell with a comma."
                )
            above.append(cells)
            yield Row(label, line, cells, names)


def _is_card(row: list[str], cells: Mapping[str, str], headings: Mapping[str, str]) -> bool:
    """False for an empty row, a repeated header, a `# comment` and a Markdown fence."""
    filled = [cell for cell in row if cell]
    is_remark = len(filled) == 1 and filled[0].startswith(("# ", "```"))
    return any(cells.values()) and cells != headings and not is_remark


def _is_total(row: list[str], cells: Mapping[str, str], above: Sequence[Mapping[str, str]]) -> bool:
    """A card may be called Total, so the row must also have gaps or add up a column."""
    words = [cell for cell in row if re.search(r"[^\W\d]", cell)]
    if len(words) != 1 or words[0].lower().rstrip(":") not in _TOTALS:
        return False
    sums = {column: sum(number(each[column]) or 0 for each in above) for column in cells}
    adds_up = len(above) > 1 and any(total and number(cells[column]) == total for column, total in sums.items())
    return adds_up or not all(cells.get(column, "not needed") for column in _NEVER_BLANK)
