"""What XLSX and ODS files share: a zip archive of XML parts.

Parts are edited with minidom, which keeps the namespace prefixes that spreadsheets rely on. ElementTree renames them.
"""

import io
import zipfile
from collections.abc import Mapping
from xml.dom import minidom
from xml.etree import ElementTree


def local(name: str) -> str:
    return name.rpartition("}")[2]


def attributes(element: ElementTree.Element) -> dict[str, str]:
    return {local(name): value for name, value in element.items()}


def children(parent: minidom.Element, *names: str) -> list[minidom.Element]:
    return [each for each in parent.childNodes if isinstance(each, minidom.Element) and each.localName in names]


def detach(element: minidom.Element) -> None:
    assert element.parentNode is not None
    element.parentNode.removeChild(element)


def drop_attributes(element: minidom.Element, *names: str) -> None:
    """`names` have no prefix."""
    for name in list(element.attributes.keys()):
        if name.rpartition(":")[2] in names:
            element.removeAttribute(name)


def repacked(archive: zipfile.ZipFile, parts: Mapping[str, minidom.Document | None]) -> bytes:
    """The archive with these parts replaced, or left out if None."""
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as copy:
        for member in archive.infolist():
            if member.filename not in parts:
                copy.writestr(member, archive.read(member))
            elif document := parts[member.filename]:
                copy.writestr(member, document.toxml("UTF-8"))
    return saved.getvalue()
