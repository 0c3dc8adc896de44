"""The tabs of an XLSX, ODS or XLS workbook.

python-calamine reads the values. It gives an error or an uncalculated formula as an empty cell, so those are looked up
in the file itself, with the merged cells and hidden rows.
"""

import contextlib
import functools
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.spreadsheets.grid import (
    Grid,
    Marks,
    Place,
    Shared,
    Unreadable,
    column_letters,
    column_of,
    error_cell,
    visible,
)
from tabletop_balance.simulate.spreadsheets.ods import CONTENT, ods_marks
from tabletop_balance.simulate.spreadsheets.xlsx import find_tab, xlsx_marks

_UNPACKED_PER_BYTE = 10


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04") or is_xls(content)


def is_xls(content: bytes) -> bool:
    return content.startswith(b"\xd0\xcf\x11\xe0")


class Workbook:
    def __init__(
        self, content: bytes, label: str, noun: str = "sheet", megabytes: int = 5, most_rows: int | None = None
    ) -> None:
        import python_calamine

        self._content, self._label, self._noun, self._megabytes = content, label, noun, megabytes
        self._most_rows = most_rows
        with self._reading():
            self._archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
            if self._archive:
                self._check_archive(self._archive)
            self._book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        tabs = [tab for tab in self._book.sheets_metadata if tab.typ == python_calamine.SheetTypeEnum.WorkSheet]
        self.shown = [tab.name for tab in tabs if tab.visible == python_calamine.SheetVisibleEnum.Visible]
        self.tabs = [tab.name for tab in tabs]
        self.hidden = [tab for tab in self.tabs if tab not in self.shown]
        self.is_ods = self._archive is not None and CONTENT in self._archive.namelist()
        self.grid, self.marks = functools.cache(self._grid), functools.cache(self._marks)

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        import python_calamine

        broken = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, OSError, LookupError, ValueError)
        try:
            yield
        except (python_calamine.CalamineError, *broken):
            raise BalanceError(
                f"{self._label} is not a workbook that can be read. Save it again as .xlsx or CSV, with no password."
            ) from None

    def _check_archive(self, archive: zipfile.ZipFile) -> None:
        most = self._megabytes * _UNPACKED_PER_BYTE
        if sum(member.file_size for member in archive.infolist()) > most * 1_000_000:
            raise BalanceError(
                f"{self._label} unpacks to more than {most} MB, the limit for a {self._noun}. Copy the {self._noun} to "
                "a new workbook."
            )
        if "xl/workbook.bin" in archive.namelist():
            raise BalanceError(f"{self._label} is a binary workbook, whose errors cannot be seen. Save it as .xlsx.")

    def _marks(self, tab: str) -> Marks:
        with self._reading():
            if self._archive is None:
                return _xls_marks(self._content, tab)
            if self.is_ods:
                return ods_marks(self._archive.read(CONTENT), tab)
            part, is_stale = find_tab(self._archive, tab)
            self._refuse_vast(xml := self._archive.read(part), tab)
            return xlsx_marks(xml, is_stale)

    def values(self, tab: str) -> list[list[Any]]:
        """With their types. An empty cell is an empty string."""
        with self._reading():
            return self._book.get_sheet_by_name(tab).to_python(skip_empty_area=False)

    def _grid(self, tab: str) -> Grid:
        marks = self.marks(tab)
        grid, filled = [], 0
        for values in self.values(tab):
            grid.append(list(map(_text, values)))
            filled += any(grid[-1])
            if self._most_rows and filled > self._most_rows:  # Enough to refuse it by.
                break
        for (row, column), fault in marks.faults.items():
            grid.extend([] for _ in range(row + 1 - len(grid)))
            _put(grid[row], column, fault)
        _spread(grid, marks.merges)
        return grid

    def _refuse_vast(self, xml: bytes, tab: str) -> None:
        """One stray value in a far corner makes the reader lay out billions of empty cells."""
        columns = set(re.findall(rb'c r="([A-Z]{1,3})\d+"[^>/]*>', xml))
        rows = set(re.findall(rb'c r="[A-Z]{1,3}(\d+)"[^>/]*>', xml))
        width = max((column_of(each.decode()) + 1 for each in columns), default=0)
        if width * max(map(int, rows), default=0) > self._megabytes * 1_000_000:
            raise BalanceError(
                f'{self._label}, sheet "{tab}" spans over {self._megabytes} million cells. Delete stray cells far '
                f"from the {self._noun}."
            )


def _text(value: object) -> str:
    if isinstance(value, str):
        return value and visible(value).strip()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _put(row: list[str], column: int, cell: str) -> None:
    row.extend([""] * (column + 1 - len(row)))
    row[column] = cell


def _spread(grid: Grid, merges: list[tuple[Place, Place]]) -> None:
    """Rows that share a cell all have its value. Columns that share one could mean either or both."""
    width = max(map(len, grid), default=0)
    filled = [any(row) for row in grid] if merges else []
    for (top, left), (bottom, right) in merges:
        if top >= len(grid) or left >= len(grid[top]) or not (value := grid[top][left]):
            continue
        below = value if isinstance(value, Unreadable) else Shared(value)
        beside = Unreadable.because(f"it is merged with {column_letters(left)}{top + 1}. Unmerge them, and fill each.")
        for row in range(top, min(bottom + 1, len(grid))):
            if filled[row]:
                _put(grid[row], left, below if row > top else value)
                for column in range(left + 1, min(right + 1, width)):
                    _put(grid[row], column, beside)


def _xls_marks(content: bytes, tab: str) -> Marks:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO())
        sheet = book.sheet_by_name(tab)
    except Exception as error:  # It has no one kind of error for a damaged file.
        raise ValueError from error
    faults: dict[Place, str] = {
        (row, column): error_cell(xlrd.error_text_from_code.get(sheet.cell_value(row, column), "#N/A"))
        for row in range(sheet.nrows)
        for column, kind in enumerate(sheet.row_types(row))
        if kind == xlrd.XL_CELL_ERROR
    }
    merges = [((top, left), (end - 1, right - 1)) for top, end, left, right in sheet.merged_cells]
    return Marks(faults, merges, [row for row, about in sheet.rowinfo_map.items() if about.hidden])
