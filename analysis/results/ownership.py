"""Which files in a folder `balance` wrote. Only those may be replaced, and only while they are as it left them."""

import contextlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tabletop_balance.analysis.results.formats import DAMAGE, sealed, unsealed
from tabletop_balance.analysis.results.transaction import is_inside
from tabletop_balance.simulate.files import cannot_write, fingerprint

WRITTEN = ".written.json"
RUN, TALLIES, REPORT, FIGURES = "run.json", "tallies.json", "report.pdf", "figures"
PAGE, REPLAYS = "report.html", "replays.json"
LEARNED = "learned"  # A folder.
_RECORD = re.compile(rb'\s*\{\s*"format": \d+,\s*"(kind|streams|files)"')
_TITLES = ("Balance report", "Tournament report", "Tuning report", "Comparison", "Learning report", "Playtest report")


def list_of(fingerprints: Mapping[str, str], options: Mapping[str, Any]) -> bytes:
    return sealed({"files": dict(sorted(fingerprints.items())), "options": dict(options)}, indent=1)


def read_list(folder: Path) -> dict[str, Any]:
    """Empty if there is none, or it is damaged."""
    with contextlib.suppress(*DAMAGE):
        return unsealed(_content(folder / WRITTEN), folder / WRITTEN)
    return {}


def our_files(folder: Path) -> dict[str, str]:
    """The fingerprint of each, by name."""
    listed = read_list(folder).get("files", {})
    found = {}
    for name in dict.fromkeys([RUN, TALLIES, REPORT, PAGE, *listed]):
        if is_inside(name) and (folder / name).is_file() and _stays_in(folder, name):
            content = _content(folder / name)
            if name in (RUN, TALLIES):  # Once damaged they are of no use to anyone.
                is_ours = is_record(folder / name) or (name in listed and not content)
            elif name == REPORT:
                is_ours = is_report(content) or listed.get(name) == fingerprint(content)
            elif name == PAGE:
                is_ours = is_page(content)
            else:
                is_ours = listed[name] == fingerprint(content)
            if is_ours:
                found[name] = fingerprint(content)
    return found


def is_record(file: Path) -> bool:
    """Whether it starts as our JSON files do, whatever has become of the rest."""
    return bool(_RECORD.match(_content(file, 100)))


def is_report(content: bytes, *more_titles: str) -> bool:
    """A viewer that saves notes in a PDF either adds a second ending or puts its own name there."""
    made = re.search(rb"/Title ?\(([^)]*)\)\s*/Creator ?\(Typst", content)
    titled = bool(made and made[1].decode(errors="replace") in (*_TITLES, *more_titles))
    return titled and content.count(b"%%EOF") == 1 and b"/Producer" not in content


def signed(page: bytes) -> bytes:
    """A web page with a last line that shows whether it has been edited."""
    return page + f"<!-- balance {fingerprint(page)} -->".encode()


def is_page(content: bytes) -> bool:
    return signed(content.rpartition(b"<!-- balance ")[0]) == content


def _stays_in(folder: Path, name: str) -> bool:
    """A link may lead to files that are someone else's."""
    return Path(os.path.realpath(folder / name)) == Path(os.path.realpath(folder), name)


def _content(file: Path, most: int = -1) -> bytes:
    try:
        if not file.is_file():
            return b""
        with file.open("rb") as opened:
            return opened.read(most)
    except OSError as error:
        raise cannot_write(file, error) from None
