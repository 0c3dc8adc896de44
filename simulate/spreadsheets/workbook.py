"""The tabs of an XLSX, ODS or XLS workbook.

python-calamine reads the values. It gives an error or an uncalculated formula as an empty cell, so those are looked up
in the file itself, with the merged cells.
"""

import contextlib
import functools
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.spreadsheets.grid import Grid, Shared, Unreadable, column_letters, visible

_UNPACKED_PER_BYTE = 10
_NOT_CALCULATED = "its formula has no stored value. Open the file in a spreadsheet, recalculate, and save it."
# Most sheets have none of these, and are spared a second parse.
_XLSX_SUSPECT = re.compile(rb"""t=["']e["']|f>(?<=[/:]f>)(?!<v>[^<0])|<f [^>]*/>(?!<v>[^<0])|:f [^>]*/>""")
_ODS_SUSPECT = re.compile(rb"-spanned=|:formula=")

Place = tuple[int, int]  # Row and column, from 0.


@dataclass
class _Marks:
    """What the values of a tab leave out."""

    faults: dict[Place, str] = field(default_factory=dict)
    merges: list[tuple[Place, Place]] = field(default_factory=list)


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


class Workbook:
    def __init__(self, content: bytes, label: str, noun: str, megabytes: int) -> None:
        import python_calamine

        self._content, self._label, self._noun, self._megabytes = content, label, noun, megabytes
        with self._reading():
            self._archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
            if self._archive:
                self._check_archive(self._archive)
            self._book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        tabs = [tab for tab in self._book.sheets_metadata if tab.typ == python_calamine.SheetTypeEnum.WorkSheet]
        self.shown = [tab.name for tab in tabs if tab.visible == python_calamine.SheetVisibleEnum.Visible]
        self.hidden = [tab.name for tab in tabs if tab.name not in self.shown]
        self.grid = functools.cache(self._grid)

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

    def _grid(self, tab: str) -> Grid:
        with self._reading():
            if self._archive is None:
                marks = _xls_marks(self._content, tab)
            elif "content.xml" in self._archive.namelist():
                marks = _ods_marks(self._archive.read("content.xml"), tab)
            else:
                xml, is_stale = _xlsx_tab(self._archive, tab)
                self._refuse_vast(xml, tab)
                marks = _xlsx_marks(xml, is_stale)
            sheet = self._book.get_sheet_by_name(tab)
            grid = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        for (row, column), fault in marks.faults.items():
            grid.extend([] for _ in range(row + 1 - len(grid)))
            _put(grid[row], column, fault)
        _spread(grid, marks.merges)
        return grid

    def _refuse_vast(self, xml: bytes, tab: str) -> None:
        """One stray value in a far corner makes the reader lay out billions of empty cells."""
        columns = set(re.findall(rb'c r="([A-Z]{1,3})\d+"[^>/]*>', xml))
        rows = set(re.findall(rb'c r="[A-Z]{1,3}(\d+)"[^>/]*>', xml))
        width = max((_column(each.decode()) + 1 for each in columns), default=0)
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


def error_cell(shown: str) -> Unreadable:
    return Unreadable.because(f"it holds the error {shown}. Mend its formula, or write the value.", shown)


def _column(letters: str) -> int:
    return functools.reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, letters, 0) - 1


def _place(address: str) -> Place:
    letters = address.rstrip("0123456789")
    return int(address[len(letters) :]) - 1, _column(letters.upper())


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.items()}


def _xlsx_tab(archive: zipfile.ZipFile, tab: str) -> tuple[bytes, bool]:
    """The tab's XML, and whether the program that wrote it left the calculating to the next one."""
    members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    book = ElementTree.fromstring(archive.read(members["xl/workbook.xml"]))
    links = ElementTree.fromstring(archive.read(members["xl/_rels/workbook.xml.rels"]))
    link = {each.get("name"): _attributes(each)["id"] for each in book.iterfind("{*}sheets/{*}sheet")}[tab]
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    path = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/").lower()
    is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    return archive.read(members.get(path) or members[target.lower()]), is_stale


def _xlsx_marks(xml: bytes, is_stale: bool) -> _Marks:
    ranges = re.findall(rb"""mergeCell\s+ref=["'](\w+):(\w+)""", xml)
    marks = _Marks(merges=[(_place(first.decode()), _place(last.decode())) for first, last in ranges])
    if not _XLSX_SUSPECT.search(xml):
        return marks
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if not element.tag.endswith("}row"):
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        formula, stored = (element.tag.removesuffix("row") + name for name in "fv")
        for cell in element:
            column = _place(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
            value = cell.findtext(stored)
            if cell.get("t") == "e":
                marks.faults[row, column] = error_cell(value or "#N/A")
            elif cell.find(formula) is not None and cell.get("t") != "inlineStr":
                is_empty_text = value == "" and cell.get("t") == "str"
                # Some libraries store 0 for every formula.
                if (is_stale and value in ("", "0")) or not (value or is_empty_text):
                    marks.faults[row, column] = Unreadable.because(_NOT_CALCULATED, "=")
        element.clear()
    return marks


def _ods_marks(xml: bytes, tab: str) -> _Marks:
    marks = _Marks()
    if not _ODS_SUSPECT.search(xml):
        return marks
    tables = {_attributes(each).get("name"): each for each in ElementTree.fromstring(xml).iterfind("*/*/{*}table")}
    row = 0
    for line in tables[tab].iterfind(".//{*}table-row"):
        height, column = int(_attributes(line).get("number-rows-repeated", 1)), 0
        for cell in line:
            about = _attributes(cell)
            width = int(about.get("number-columns-repeated", 1))
            down, across = (int(about.get(f"number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
            if down or across:
                marks.merges.append(((row, column), (row + down, column + across)))
            if "formula" in about and (fault := _ods_fault(cell)):
                marks.faults |= {(row + y, column + x): fault for y in range(height) for x in range(width)}
            column += width
        row += height
    return marks


def _ods_fault(cell: ElementTree.Element) -> Unreadable | None:
    kinds = [value for name, value in cell.items() if _local(name) == "value-type"]
    paragraphs = cell.findall("{*}p")
    shown = "".join(text for paragraph in paragraphs for text in paragraph.itertext())
    if "error" in kinds or re.fullmatch(r"#[A-Z/0]+[!?]|#N/A|Err:\d+", shown):
        return error_cell(shown or "#N/A")
    return None if kinds or paragraphs else Unreadable.because(_NOT_CALCULATED, "=")


def _xls_marks(content: bytes, tab: str) -> _Marks:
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
    return _Marks(faults, [((top, left), (end - 1, right - 1)) for top, end, left, right in sheet.merged_cells])
