"""Writes changes into a copy of a designer's own file, and leaves all the rest as it came."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from tabletop_balance.simulate.options import number
from tabletop_balance.simulate.spreadsheets.encoding import decode, encode_like
from tabletop_balance.simulate.spreadsheets.grid import INVISIBLE, Place, Typed
from tabletop_balance.simulate.spreadsheets.ods import OdsTab
from tabletop_balance.simulate.spreadsheets.reader import FileValue, Original
from tabletop_balance.simulate.spreadsheets.workbook import Workbook, is_workbook, is_xls
from tabletop_balance.simulate.spreadsheets.xlsx import XlsxTab

Table = Sequence[Sequence[str]]  # The header, then the cards' rows.
_TRUTHS = {"true": True, "on": True, "false": False, "off": False}


@dataclass
class _Edits:
    """Rows are the file's own, from 0."""

    cells: dict[Place, str]
    removed: set[int]
    added: Table


def write_back(original: Original, table: Table, origins: Sequence[int | None] | None = None) -> bytes:
    """The file with `table` in place of `original.cells`. Only the cells that differ are written.

    `origins` has, for each card of `table`, its place among the original's cards, or None if it is new. Without it,
    the cards are the same ones in the same order. New cards go last, and `table` may have more columns on the right.
    """
    places = range(len(table) - 1) if origins is None else origins
    pairs = list(zip([0, *(None if place is None else place + 1 for place in places)], table, strict=True))
    kept = {place: row for place, row in pairs if place is not None}
    cells = {
        (original.rows[place], column): cell
        for place, row in kept.items()
        for column, cell in enumerate(row)
        if [cell] != (original.cells[place][column : column + 1] or [""])
    }
    removed = {row for place, row in enumerate(original.rows) if place not in kept}
    edits = _Edits(cells, removed, [row for place, row in pairs if place is None])
    return _workbook(original, edits) if is_workbook(original.content) else _text(original, edits)


def written_suffix(original: Original) -> str:
    """Of the file that `write_back` gives. Excel's format of before 2007 cannot be written, and becomes XLSX."""
    return ".xlsx" if is_xls(original.content) else PurePath(original.name).suffix or ".csv"


def repriced_name(sheet: str, value: Mapping[str, Any]) -> str:
    """The file that `balance tune` writes for the setting `sheet`."""
    original = value.original if isinstance(value, FileValue) else None
    return f"{sheet}-repriced{written_suffix(original) if original else '.csv'}"


def file_of(value: Mapping[str, Any]) -> bytes:
    """A sheet as it is played: the designer's file with its changed cells, or else the cards alone."""
    if isinstance(value, FileValue) and value.original:
        return write_back(value.original, value.cells)
    cards = value["content"]
    return from_table("", [list(cards[0]), *([str(cell) for cell in card.values()] for card in cards)]).content


def from_table(name: str, table: Table) -> Original:
    """Stands in for a file of which only the cells are left, as in a stored run."""
    text = "".join(",".join(_field(cell, ",") for cell in row) + "\n" for row in table)
    cells = [list(row) for row in table]
    return Original(f"{name}.csv", text.encode("utf-8-sig"), None, ",", list(range(len(table))), cells)


def _text(original: Original, edits: _Edits) -> bytes:
    separator = original.separator
    records = _raw_records(decode(original.content, original.name), separator)
    for (row, column), cell in edits.cells.items():
        fields = records[row][0]
        fields.extend([""] * (column + 1 - len(fields)))
        fields[column] = _field(cell, separator, like=fields[column])
    model, usual_end = records[original.rows[-1]][0], records[0][1] or "\n"
    added = []
    for cells in edits.added:
        likes = [*model, *[""] * (len(cells) - len(model))]
        padded = [*cells, *[""] * (len(model) - len(cells))]
        added.append(([_field(cell, separator, like) for cell, like in zip(padded, likes, strict=True)], usual_end))
    lines = []
    for row, record in enumerate(records):
        lines += [record] * (row not in edits.removed) + added * (row == original.rows[-1])
    ends = [end or usual_end for _, end in lines[:-1]] + [lines[-1][1] if records[-1][1] else ""]
    text = "".join(separator.join(fields) + end for (fields, _), end in zip(lines, ends, strict=True))
    return encode_like(text, original.content)


def _raw_records(text: str, separator: str) -> list[tuple[list[str], str]]:
    """Each row's fields with their quotes and padding, which `csv` would drop, and its line end."""
    parting = re.escape(separator)
    field = rf'((?: |{INVISIBLE.pattern})*(?:"[^"]*")*[^{parting}\r\n]*)({parting}|\r\n|\r|\n|\Z)'
    records, fields = [], []
    for raw, end in re.findall(field, text):
        fields.append(raw)
        if end != separator:
            records += [(fields, end)] * (fields != [""] or bool(end))
            fields = []
    return records


def _field(cell: str, separator: str, like: str = "") -> str:
    """Padded as `like` is, and quoted if it is."""
    if like.lstrip().startswith('"') or any(each in cell for each in f'{separator}"\r\n'):
        cell = '"' + cell.replace('"', '""') + '"'
    return like[: len(like) - len(like.lstrip(" "))] + cell + like[len(like.rstrip(" ") or like) :]


def _workbook(original: Original, edits: _Edits) -> bytes:
    assert original.tab is not None
    book = Workbook(original.content, original.name)
    content = _as_xlsx(book) if is_xls(original.content) else original.content
    if not (edits.cells or edits.removed or edits.added):
        return content
    tab = OdsTab(content, original.tab) if book.is_ods else XlsxTab(content, original.tab)
    rows, last = book.values(original.tab), original.rows[-1]
    old = {(row, column): value for row, values in enumerate(rows) for column, value in enumerate(values)}
    cells = {place: _typed(cell, old.get(place)) for place, cell in edits.cells.items()}
    for (top, left), (bottom, right) in book.marks(original.tab).merges:
        sharing = [(row, left) for row in original.rows if top <= row <= bottom]
        is_parted = len(sharing) > 1 and any(place in cells or place[0] in edits.removed for place in sharing)
        if is_parted or any(top <= row <= bottom and left < column <= right for row, column in cells):
            tab.unmerge((top, left), (bottom, right))
            cells = {place: _typed(str(old[top, left]), old[top, left]) for place in sharing if place[0] > top} | cells
    first_new = last + 1
    if tab.is_pinned:
        cells |= {place: "" for place in old if place[0] in edits.removed}
        if any(value != "" for row in rows[first_new : first_new + len(edits.added)] for value in row):
            first_new = len(rows)
    else:
        tab.insert_rows(first_new, len(edits.added))
    for row, texts in enumerate(edits.added, first_new):
        cells |= {(row, column): _typed(cell, old.get((last, column))) for column, cell in enumerate(texts) if cell}
    for place, value in cells.items():
        tab.put(place, value)
    for row in () if tab.is_pinned else sorted(edits.removed, reverse=True):
        tab.delete_row(row)
    return tab.saved()


def _typed(cell: str, old: object) -> Typed:
    """A number, unless that would lose something, as of `007`, or the designer keeps this number as text."""
    if isinstance(old, bool) and cell.lower() in _TRUTHS:
        return _TRUTHS[cell.lower()]
    is_kept_as_text = isinstance(old, str) and number(old) is not None
    value = number(cell) if re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?", cell) else None
    return cell if value is None or is_kept_as_text else value


def _as_xlsx(book: Workbook) -> bytes:
    """Every tab, with its values, merged cells and hidden rows."""
    import openpyxl

    new, saved = openpyxl.Workbook(), io.BytesIO()
    new.remove(new.worksheets[0])
    for name in book.tabs:
        sheet, marks = new.create_sheet(name), book.marks(name)
        sheet.sheet_state = "visible" if name in book.shown else "hidden"
        for row, values in enumerate(book.values(name), 1):
            for column, value in enumerate(values, 1):
                if value != "":
                    cell = sheet.cell(row, column, value)
                    cell.data_type = "s" if isinstance(value, str) else cell.data_type  # Even if it starts with =.
        for (row, column), fault in marks.faults.items():
            sheet.cell(row + 1, column + 1, str(fault))
        for (top, left), (bottom, right) in marks.merges:
            sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
        for row in marks.hidden:
            sheet.row_dimensions[row + 1].hidden = True
    new.active = book.tabs.index(book.shown[0])
    new.save(saved)
    return saved.getvalue()
