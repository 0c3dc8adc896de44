"""Which files in a folder `balance` wrote. Only those may be replaced, and only while they are as it left them."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.files import cannot_write, fingerprint
from tabletop_balance.simulate.results.first_release import REPRICED_DECK
from tabletop_balance.simulate.results.formats import DAMAGE, sealed, unsealed
from tabletop_balance.simulate.results.transaction import is_inside

WRITTEN = ".written.json"
RUN, TALLIES, REPORT, FIGURES = "run.json", "tallies.json", "report.pdf", "figures"
PAGE = "report.html"
LEARNED = "learned"  # A folder.
_RECORD = re.compile(rb'\s*\{\s*"format": \d+,\s*"(kind|streams|settings|files)"')
_KIND = re.compile(rb'\s*\{\s*"format": \d+,\s*"kind": "(\w+)"')
_TITLES = ("Balance report", "Tournament report", "Tuning report", "Comparison", "Learning report", "Playtest report")
_SETTING_HEADER = b"\xef\xbb\xbfgame,mode,players,"


def list_of(fingerprints: Mapping[str, str], options: Mapping[str, Any]) -> bytes:
    return sealed({"files": dict(sorted(fingerprints.items())), "options": dict(options)}, indent=1)


def read_list(folder: Path) -> dict[str, Any]:
    """Empty if there is none, or it is damaged."""
    with contextlib.suppress(*DAMAGE):
        return unsealed(_content(folder / WRITTEN), folder / WRITTEN)
    return {}


def our_files(folder: Path) -> dict[str, str]:
    """The fingerprint of each, by name."""
    listed = read_list(folder).get("files")
    found = {}
    for name in dict.fromkeys([RUN, TALLIES, REPORT, PAGE, *(_unlisted(folder) if listed is None else listed)]):
        if is_inside(name) and (folder / name).is_file() and _stays_in(folder, name):
            content = _content(folder / name)
            if name in (RUN, TALLIES):  # Once damaged they are of no use to anyone.
                is_ours = is_record(folder / name) or (name in (listed or ()) and not content)
            elif name == REPORT:
                is_ours = is_report(content) or (listed or {}).get(name) == fingerprint(content)
            elif name == PAGE:
                is_ours = is_page(content)
            else:
                is_ours = listed is None or listed[name] == fingerprint(content)
            if is_ours:
                found[name] = fingerprint(content)
    return found


def is_record(file: Path) -> bool:
    """Whether it starts as our JSON files do, whatever has become of the rest."""
    return bool(_RECORD.match(_content(file, 100)))


def kind_of(file: Path) -> str:
    """What a `run.json` says that it holds, without reading it all."""
    found = _KIND.match(_content(file, 100))
    return found[1].decode() if found else ""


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


def _unlisted(folder: Path) -> Iterator[str]:
    """The first release kept no list. Its files are known by what its run holds, and by how they start."""
    if _content(folder / "tuned.toml").startswith(b"# The proposal of `balance tune`"):
        yield "tuned.toml"
        if f'"{REPRICED_DECK}"'.encode() in _content(folder / "tuned.toml") and (folder / "candidates.csv").is_file():
            yield REPRICED_DECK
    if _content(folder / "candidates.csv").startswith(b"\xef\xbb\xbfchanges,size,games,miss,"):
        yield "candidates.csv"
    for name in _tables_of_run(folder) if is_record(folder / RUN) else ["changes"]:
        if _content(folder / f"{name}.csv", 100).startswith(_SETTING_HEADER):
            yield f"{name}.csv"
    if pictures := _content(folder / FIGURES / ".written").decode(errors="replace").splitlines():
        yield from (f"{FIGURES}/{Path(name).name}" for name in [*pictures, ".written"])


def _tables_of_run(folder: Path) -> list[str]:
    names = ["win_rates", "measures", "histograms"]
    with contextlib.suppress(*DAMAGE):
        run = unsealed(_content(folder / RUN), folder / RUN)
        if run["kind"] == "tournament":
            return [*names, "tournament", "ranking"]
        for setting in run["settings"]:
            names += ["experiments"] if setting["experiment"] else setting["tables"]
    return list(dict.fromkeys(names))


def _content(file: Path, most: int = -1) -> bytes:
    try:
        if not file.is_file():
            return b""
        with file.open("rb") as opened:
            return opened.read(most)
    except OSError as error:
        raise cannot_write(file, error) from None
