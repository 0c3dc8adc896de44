"""A tab of an ODS file: what its values leave out, and how to change its cells in place."""

import io
import re
import zipfile
from xml.dom import minidom
from xml.etree import ElementTree

from tabletop_balance.simulate.spreadsheets.grid import NOT_CALCULATED, Marks, Place, Typed, Unreadable, error_cell
from tabletop_balance.simulate.spreadsheets.package import (
    attributes,
    children,
    detach,
    drop_attributes,
    local,
    repacked,
)

CONTENT = "content.xml"
_SUSPECT = re.compile(rb"-spanned=|:formula=|:visibility=")
_REFERS_TO_CELLS = re.compile(rb"-spanned=|:formula=|-address=|:print-ranges=")
_CELLS = ("table-cell", "covered-table-cell")
_ROWS, _COLUMNS = "table:number-rows-repeated", "table:number-columns-repeated"
_VALUE = ("formula", "value-type", "value", "string-value", "boolean-value", "date-value", "time-value", "currency")


def ods_marks(xml: bytes, tab: str) -> Marks:
    marks = Marks()
    if not _SUSPECT.search(xml):
        return marks
    tables = {attributes(each).get("name"): each for each in ElementTree.fromstring(xml).iterfind("*/*/{*}table")}
    row = 0
    for line in tables[tab].iterfind(".//{*}table-row"):
        height, column = int(attributes(line).get("number-rows-repeated", 1)), 0
        if attributes(line).get("visibility", "visible") != "visible":
            marks.hidden += range(row, row + height)
        for cell in line:
            about = attributes(cell)
            width = int(about.get("number-columns-repeated", 1))
            down, across = (int(about.get(f"number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
            if down or across:
                marks.merges.append(((row, column), (row + down, column + across)))
            if "formula" in about and (fault := _fault(cell)):
                marks.faults |= {(row + y, column + x): fault for y in range(height) for x in range(width)}
            column += width
        row += height
    return marks


def _fault(cell: ElementTree.Element) -> Unreadable | None:
    kinds = [value for name, value in cell.items() if local(name) == "value-type"]
    paragraphs = cell.findall("{*}p")
    shown = "".join(text for paragraph in paragraphs for text in paragraph.itertext())
    if "error" in kinds or re.fullmatch(r"#[A-Z/0]+[!?]|#N/A|Err:\d+", shown):
        return error_cell(shown or "#N/A")
    return None if kinds or paragraphs else Unreadable.because(NOT_CALCULATED, "=")


class OdsTab:
    def __init__(self, content: bytes, tab: str) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        xml = self._archive.read(CONTENT)
        self._document = minidom.parseString(xml)
        tables = self._document.getElementsByTagName("table:table")
        self._table = next(each for each in tables if each.getAttribute("table:name") == tab)
        # Whether something refers to cells by address, so that no row may move.
        self.is_pinned = bool(_REFERS_TO_CELLS.search(xml))

    def put(self, place: Place, value: Typed) -> None:
        cell = self._cell(place)
        kind, currency = cell.getAttribute("office:value-type"), cell.getAttribute("office:currency")
        _empty(cell)
        if value == "":
            return
        if isinstance(value, bool):
            about = {"value-type": "boolean", "boolean-value": str(value).lower()}
        elif isinstance(value, str):
            about = {"value-type": "string"}
        else:
            kind = kind if kind in ("percentage", "currency") else "float"
            about = {"value-type": kind, "value": str(value)} | ({"currency": currency} if currency else {})
        for name, text in about.items():
            cell.setAttribute(f"office:{name}", text)
        for line in str(value).splitlines():
            cell.appendChild(self._document.createElement("text:p")).appendChild(self._document.createTextNode(line))

    def unmerge(self, first: Place, last: Place) -> None:
        for row in range(first[0], last[0] + 1):
            for column in range(first[1], last[1] + 1):
                cell = self._cell((row, column))
                cell.tagName = cell.nodeName = "table:table-cell"
                drop_attributes(cell, "number-rows-spanned", "number-columns-spanned")

    def insert_rows(self, first: int, count: int) -> None:
        """Empty ones, formatted like the row above."""
        for _ in range(count):
            line = _copy_after(self._row(first - 1))
            drop_attributes(line, "visibility")
            for cell in children(line, *_CELLS):
                _empty(cell)
                del cell.childNodes[:]

    def delete_row(self, row: int) -> None:
        detach(self._row(row))

    def saved(self) -> bytes:
        return repacked(self._archive, {CONTENT: self._document})

    def _row(self, row: int) -> minidom.Element:
        return self._single(self._table, _rows(self._table), row, "table:table-row", _ROWS)

    def _cell(self, place: Place) -> minidom.Element:
        line = self._row(place[0])
        return self._single(line, children(line, *_CELLS), place[1], "table:table-cell", _COLUMNS)

    def _single(
        self, parent: minidom.Element, runs: list[minidom.Element], place: int, tag: str, repeats: str
    ) -> minidom.Element:
        """The row or cell at a place, in an element of its own. One element may stand for a run of equal ones."""
        for run in runs:
            length = int(run.getAttribute(repeats) or 1)
            if place < length:
                break
            place -= length
        else:
            run, length = self._document.createElement(tag), place + 1
            is_beside = runs and runs[-1].parentNode is parent
            parent.insertBefore(run, runs[-1].nextSibling if is_beside else None)  # type: ignore[arg-type]
        if place + 1 < length:
            _copy_after(run).setAttribute(repeats, str(length - place - 1))
        if place:
            run.setAttribute(repeats, str(place))
            run = _copy_after(run)
        drop_attributes(run, repeats.partition(":")[2])
        return run


def _rows(parent: minidom.Element) -> list[minidom.Element]:
    found = children(parent, "table-row", "table-rows", "table-header-rows", "table-row-group")
    return [row for each in found for row in ([each] if each.localName == "table-row" else _rows(each))]


def _copy_after(element: minidom.Element) -> minidom.Element:
    copy = element.cloneNode(True)
    assert copy is not None and isinstance(element.parentNode, minidom.Element)
    element.parentNode.insertBefore(copy, element.nextSibling)  # type: ignore[arg-type]
    return copy


def _empty(cell: minidom.Element) -> None:
    drop_attributes(cell, *_VALUE)
    for paragraph in children(cell, "p"):
        detach(paragraph)
