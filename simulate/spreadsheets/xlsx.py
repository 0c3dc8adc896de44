"""A tab of an XLSX file: what its values leave out, and how to change its cells.

It is edited in place. A library that loads and saves a workbook drops the stored values of formulas, and drawings.
"""

import io
import posixpath
import re
import zipfile
from xml.dom import minidom
from xml.etree import ElementTree

from tabletop_balance.simulate.spreadsheets.grid import (
    NOT_CALCULATED,
    Marks,
    Place,
    Typed,
    Unreadable,
    address_of,
    error_cell,
    place_of,
)
from tabletop_balance.simulate.spreadsheets.package import attributes, children, detach, drop_attributes, repacked

_BOOK, _LINKS, _CHAIN = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/calcchain.xml"
# Most sheets have none of these, and are spared a second parse.
_SUSPECT = re.compile(rb"""t=["']e["']|f>(?<=[/:]f>)(?!<v>[^<0])|<f [^>]*/>(?!<v>[^<0])|:f [^>]*/>""")
_REFERS_TO_CELLS = re.compile(
    rb"<(?:\w+:)?(?:f|definedName|mergeCell|hyperlink|drawing|legacyDrawing|tablePart|autoFilter|worksheetSource"
    rb"|conditionalFormatting|dataValidation)[ >]"
)


def _members(archive: zipfile.ZipFile) -> dict[str, str]:
    return {name.lower().replace("\\", "/"): name for name in archive.namelist()}


def find_tab(archive: zipfile.ZipFile, tab: str) -> tuple[str, bool]:
    """The tab's part, and whether the program that wrote it left the calculating to the next one."""
    members = _members(archive)
    book = ElementTree.fromstring(archive.read(members[_BOOK]))
    links = ElementTree.fromstring(archive.read(members[_LINKS]))
    link = {each.get("name"): attributes(each)["id"] for each in book.iterfind("{*}sheets/{*}sheet")}[tab]
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    path = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/").lower()
    is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    return members.get(path) or members[target.lower()], is_stale


def xlsx_marks(xml: bytes, is_stale: bool) -> Marks:
    ranges = re.findall(rb"""mergeCell\s+ref=["'](\w+):(\w+)""", xml)
    marks = Marks(merges=[(place_of(first.decode()), place_of(last.decode())) for first, last in ranges])
    if not _SUSPECT.search(xml) and not re.search(rb"""row\s[^>]*hidden=["'][1t]""", xml):
        return marks
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if not element.tag.endswith("}row"):
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        marks.hidden += [row] * (element.get("hidden") in ("1", "true"))
        formula, stored = (element.tag.removesuffix("row") + name for name in "fv")
        for cell in element:
            column = place_of(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
            value = cell.findtext(stored)
            if cell.get("t") == "e":
                marks.faults[row, column] = error_cell(value or "#N/A")
            elif cell.find(formula) is not None and cell.get("t") != "inlineStr":
                is_empty_text = value == "" and cell.get("t") == "str"
                # Some libraries store 0 for every formula.
                if (is_stale and value in ("", "0")) or not (value or is_empty_text):
                    marks.faults[row, column] = Unreadable.because(NOT_CALCULATED, "=")
        element.clear()
    return marks


class XlsxTab:
    def __init__(self, content: bytes, tab: str) -> None:
        self._archive = archive = zipfile.ZipFile(io.BytesIO(content))
        self._part = find_tab(archive, tab)[0]
        self._document = minidom.parseString(archive.read(self._part))
        (self._data,) = self._document.getElementsByTagNameNS("*", "sheetData")
        parts = (archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
        # Whether something refers to cells by address, so that no row may move.
        self.is_pinned = any(map(_REFERS_TO_CELLS.search, parts))
        self._rows: dict[int, minidom.Element] = {}
        row = -1
        for line in children(self._data, "row"):
            row = int(line.getAttribute("r") or row + 2) - 1
            self._seat(line, row)

    def put(self, place: Place, value: Typed) -> None:
        cell = self._cell(place)
        for formula in children(cell, "f"):
            self._unshare(formula, place)
        del cell.childNodes[:]
        drop_attributes(cell, "t", "cm", "vm")
        if value == "":
            return
        if isinstance(value, str):
            cell.setAttribute("t", "inlineStr")
            holder = cell.appendChild(self._new("is")).appendChild(self._new("t"))
            holder.setAttribute("xml:space", "preserve")
        else:
            cell.setAttribute("t", "b" if isinstance(value, bool) else "n")
            holder = cell.appendChild(self._new("v"))
        holder.appendChild(self._document.createTextNode(str(int(value) if isinstance(value, bool) else value)))

    def unmerge(self, first: Place, last: Place) -> None:
        for merges in self._document.getElementsByTagNameNS("*", "mergeCells"):
            drop_attributes(merges, "count")
            for merge in children(merges, "mergeCell"):
                if merge.getAttribute("ref").upper() == f"{address_of(first)}:{address_of(last)}":
                    detach(merge)
            if not children(merges, "mergeCell"):
                detach(merges)

    def insert_rows(self, first: int, count: int) -> None:
        """Empty ones, formatted like the row above."""
        self._shift(first, count)
        for row in range(first, first + count):
            line = self._rows[first - 1].cloneNode(True)
            assert line is not None
            drop_attributes(line, "hidden")
            self._seat(line, row)
            for cell in children(line, "c"):
                self.put(place_of(cell.getAttribute("r")), "")

    def delete_row(self, row: int) -> None:
        del self._rows[row]
        self._shift(row, -1)

    def saved(self) -> bytes:
        for line in children(self._data, "row"):
            detach(line)
        for row in sorted(self._rows):
            self._data.appendChild(self._rows[row])
        places = [place_of(cell.getAttribute("r")) for line in self._rows.values() for cell in children(line, "c")]
        corner = max(row for row, _ in places), max(column for _, column in places)
        for dimension in self._document.getElementsByTagNameNS("*", "dimension"):
            dimension.setAttribute("ref", f"A1:{address_of(corner)}")
        return repacked(self._archive, {self._part: self._document, **self._recalculating()})

    def _recalculating(self) -> dict[str, minidom.Document | None]:
        """Excel recalculates a file from an older version of itself, and rebuilds a missing list of its formulas."""
        members = _members(self._archive)
        names = (members[each] for each in (_BOOK, _LINKS, "[content_types].xml") if each in members)
        parts = {name: minidom.parseString(self._archive.read(name)) for name in names}
        for element in (each for part in parts.values() for each in part.getElementsByTagName("*")):
            if element.localName == "calcPr":
                element.setAttribute("calcId", "0")
            elif "calcchain" in (element.getAttribute("Target") + element.getAttribute("PartName")).lower():
                detach(element)
        return {**parts, members.get(_CHAIN, _CHAIN): None}

    def _new(self, name: str) -> minidom.Element:
        return self._document.createElementNS(self._data.namespaceURI, self._data.tagName.replace("sheetData", name))

    def _seat(self, line: minidom.Element, row: int) -> None:
        """Gives a row and its cells their addresses, which a file may leave out."""
        self._rows[row], column = line, -1
        line.setAttribute("r", str(row + 1))
        drop_attributes(line, "spans")
        for cell in children(line, "c"):
            column = place_of(cell.getAttribute("r"))[1] if cell.hasAttribute("r") else column + 1
            cell.setAttribute("r", address_of((row, column)))

    def _shift(self, first: int, by: int) -> None:
        for row, line in [(row, self._rows.pop(row)) for row in list(self._rows) if row >= first]:
            self._seat(line, row + by)

    def _cell(self, place: Place) -> minidom.Element:
        if place[0] not in self._rows:
            self._seat(self._new("row"), place[0])
        line = self._rows[place[0]]
        onward = next((each for each in children(line, "c") if place_of(each.getAttribute("r")) >= place), None)
        if onward and onward.getAttribute("r") == address_of(place):
            return onward
        cell = self._new("c")
        cell.setAttribute("r", address_of(place))
        line.insertBefore(cell, onward)
        return cell

    def _unshare(self, formula: minidom.Element, place: Place) -> None:
        """A formula that was filled down is written only in its first cell. The others each get their own."""
        if formula.getAttribute("t") != "shared" or not isinstance(formula.firstChild, minidom.Text):
            return
        from openpyxl.formula.translate import Translator

        translator, group = Translator(f"={formula.firstChild.data}", address_of(place)), formula.getAttribute("si")
        for cell in self._data.getElementsByTagNameNS("*", "c"):
            for other in children(cell, "f"):
                if other is not formula and other.getAttribute("t") == "shared" and other.getAttribute("si") == group:
                    drop_attributes(other, "t", "si", "ref")
                    del other.childNodes[:]
                    own = translator.translate_formula(cell.getAttribute("r"))
                    other.appendChild(self._document.createTextNode(own[1:]))
