"""Opens a log, and tells its kind by what is in it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from tabletop_balance.analysis.playtests import bgg, bgstats, names, spreadsheet
from tabletop_balance.analysis.playtests.plays import Reading
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.spreadsheets.encoding import decode

MOST_MEGABYTES = 200
MOST_SHEET_MEGABYTES = 50
_JSON = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[\[{\]])')
# A browser puts a sentence of its own before the XML that it shows.
_XML = re.compile(rb"\s*<[?!a-zA-Z]|This XML file")


def short_names(files: Sequence[str | Path]) -> list[str]:
    """What the results call each file. They are made to be sent, and a folder's name may be a person's."""
    return names.told_apart([Path(each).name for each in files])


def read(file: str | Path, name: str, mapping: Mapping[str, str], tab: str | None) -> Reading:
    """`name` is its short name."""
    label, path = str(file), Path(file).expanduser()
    if re.match(r"https?:/", label):
        raise BalanceError(f"{label} is an address, and logs are read from saved files only. Save the page first.")
    start = _bytes(path, label, 4096).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    parse = bgstats.read if _JSON.match(start) else bgg.read if _XML.match(start) else None
    if parse is None and start.strip():
        parse = {".json": bgstats.read, ".xml": bgg.read}.get(path.suffix.lower())
    if start.startswith(b"Unauthorized"):
        raise BalanceError(f"{label} holds BoardGameGeek's refusal, and no plays. {bgg.SAVE_AGAIN}")
    if parse is None:
        return spreadsheet.read(path, label, name, mapping, tab, MOST_SHEET_MEGABYTES)
    if path.stat().st_size > MOST_MEGABYTES * 10**6:
        raise BalanceError(f"{label} is larger than {MOST_MEGABYTES} MB, the limit for a log. Export one game's plays.")
    reading = parse(decode(_bytes(path, label, MOST_MEGABYTES * 10**6), Path(label)).rstrip("\0\x1a"), label)
    for play in reading.plays:
        play.file = name
    return reading


def _bytes(path: Path, label: str, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise BalanceError(f"cannot read {label}: {error.strerror}. Check its name and folder.") from None
