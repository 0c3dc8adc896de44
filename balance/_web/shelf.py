"""Keeps a game's draft and versions on disk, beside its file, so that they go wherever its folder goes.

Each version is a file of its own. So no tab and no other server can undo what it has not seen.
"""

import contextlib
import hashlib
import json
import re
import time
import uuid
from pathlib import Path
from typing import Any

import platformdirs

from tabletop_balance._api import workbench
from tabletop_balance._api.init import EXAMPLES
from tabletop_balance._api.workbench_records import CardSheet
from tabletop_balance._api.workbench_sheets import laid_over
from tabletop_balance._web import requests, sources
from tabletop_balance._web.sources import Source
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import cannot_write, write_whole

FORMAT = 2  # Format 1 was one record for each game, in the browser's own storage.
_HOME, _DRAFT = ".balance", "draft.json"
Record = dict[str, Any]


def home_of(source: Source) -> Path:
    """What comes with the package has no folder of the designer's, so it goes with the user's data."""
    target = Path(source.target)
    if source.kind == sources.BUILT_IN or target.is_relative_to(EXAMPLES):
        return platformdirs.user_data_path("tabletop-balance", appauthor=False)
    return (target if source.kind == sources.RUN else target.parent) / _HOME


class Shelf:
    def __init__(self, source: Source, game: str) -> None:
        name = "run" if source.kind == sources.RUN else Path(source.target).name
        is_one_of_several = game in workbench.built_in_games() and source.kind != sources.BUILT_IN
        self._game, self._folder = game, home_of(source) / (f"{name}.{game}" if is_one_of_several else name)
        self._file = Path(source.target).name
        if self._folder.parent.name == _HOME and source.kind != sources.RUN and not self._folder.exists():
            self._follow_renamed_file()

    def _follow_renamed_file(self) -> None:
        """Takes over the shelf of a file of the same kind and game, which is no longer there."""
        home = self._folder.parent
        for file in sorted(home.glob("*/*.json")):
            with contextlib.suppress(BalanceError, OSError):
                was = Path((record := _load(file))["file"])
                is_alike = record["game"] == self._game and was.suffix == Path(self._file).suffix
                if is_alike and file.parent.name.startswith(was.name) and not (home.parent / was.name).exists():
                    file.parent.rename(self._folder)
                    for moved in self._folder.glob("*.json"):
                        self._write(moved.name, _load(moved))
                    return

    def read(self, printed: Record) -> Record:
        """All that is kept, laid over the sheets as they are now. A file that cannot be read costs only itself."""
        kept: Record = {"versions": [], "problems": []}
        for file in self._folder.glob("*.json"):
            try:
                record = _load(file)
                if file.name == _DRAFT:
                    kept |= record | {"seen": _digest(record.get("draft"))}
                    kept |= {key: _rebased(record[key], printed) for key in ("start", "draft") if key in record}
                    with contextlib.suppress(LookupError, TypeError, BalanceError):  # There may be no fix to try.
                        proposal = record["fix"]["last"]["proposal"]
                        proposal["draft"] = _rebased(requests.stored_draft(proposal["draft"]), printed)
                elif file.stem.startswith("version-"):
                    name, draft = file.stem.removeprefix("version-"), _rebased(record["draft"], printed)
                    kept["versions"].append(record | {"id": name, "draft": draft})
            except BalanceError as error:
                kept["problems"].append(str(error))
        kept["versions"].sort(key=lambda version: version["time"], reverse=True)
        return kept

    def save(self, changes: Record, tab: str, seen: object) -> str:
        """Changes only the fields given. `seen` marks the draft that this tab last knew, and the new mark is returned.

        Work that another tab has done since is not written over: it becomes a version.
        """
        record = self._draft()
        if "draft" in changes:
            if _digest(record.get("draft")) not in (seen, _digest(changes["draft"])) and _holds_work(record):
                self._write(_version(f"tab-{record['tab']}"), _new_version("Draft of another tab", record["draft"]))
            record["tab"] = _checked_id(tab)
        self._write(_DRAFT, record | changes)
        return _digest((record | changes).get("draft"))

    def keep(self, name: str, draft: Record) -> None:
        self._write(_version(uuid.uuid4().hex[:16]), _new_version(name, draft))

    def note(self, version: str, findings: list[str]) -> None:
        """A version that another tab has deleted stays so."""
        if (file := self._folder / _version(version)).exists():
            self._write(file.name, _load(file) | {"findings": findings})

    def delete(self, version: str) -> None:
        file = self._folder / _version(version)
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            raise cannot_write(file, error) from None

    def take_in(self, held: Record) -> None:
        """Adds what a browser holds in format 1, where versions went by their names. Doing so twice adds nothing."""
        versions = [requests.checked(each, dict) for each in requests.checked(held.get("versions", []), list)]
        state: Record = {key: requests.stored_draft(held.get(key)) for key in ("start", "draft") if "draft" in held}
        if "draft" in (record := self._draft()):
            if _holds_work(state) and state["draft"] != record["draft"]:
                versions.insert(0, {"name": "Draft that the browser kept", "draft": state["draft"]})
            state = {}
        for place, each in enumerate(versions):
            name, draft = requests.text(each.get("name")), requests.stored_draft(each.get("draft"))
            version = _digest([name, draft])
            if not (self._folder / _version(version)).exists():
                findings = {"findings": requests.texts(each["findings"])} if "findings" in each else {}
                self._write(_version(version), _new_version(name, draft) | findings | {"time": -place})
            if state and name == held.get("against"):
                state["against"] = version
        if state:
            self._write(_DRAFT, record | state | {"tab": "browser", "fix": requests.checked(held.get("fix", {}), dict)})

    def _draft(self) -> Record:
        file = self._folder / _DRAFT
        return _load(file) if file.exists() else {}

    def _write(self, name: str, record: Record) -> None:
        whole = {**record, "format": FORMAT, "game": self._game, "file": self._file}
        write_whole(self._folder / name, json.dumps(whole).encode())


def _new_version(name: str, draft: Record) -> Record:
    return {"name": name, "draft": draft, "time": time.time()}


def _version(version: str) -> str:
    return f"version-{_checked_id(version)}.json"


def _checked_id(sent: str) -> str:
    """It becomes part of a file's name. One that a syncing program has copied holds spaces and brackets too."""
    if not re.fullmatch(r"[^/\\:\0]{1,150}", sent):
        raise BalanceError("there is no such version. Reload the page.")
    return sent


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def _holds_work(record: Record) -> bool:
    return "draft" in record and any(
        record["draft"].get(key) != record["start"].get(key) for key in ("values", "sheets")
    )


def _load(file: Path) -> Record:
    try:
        record: Record = json.loads(file.read_bytes())
        is_newer = record["format"] > FORMAT
        if not is_newer:
            _check(record, is_draft=not file.name.startswith("version-"))
    except OSError as error:
        raise BalanceError(f"cannot read {file}: {error.strerror}. Check that you may open it.") from None
    except (ValueError, LookupError, TypeError, BalanceError):
        raise BalanceError(f"{file} is damaged. Put back a copy of it, or delete it.") from None
    if is_newer:
        raise BalanceError(f"{file} was written by a later release. Upgrade tabletop-balance.")
    return record


def _check(record: Record, *, is_draft: bool) -> None:
    for key in ("game", "file"):
        requests.text(record[key])
    if not is_draft:
        requests.text(record["name"])
        requests.stored_draft(record["draft"])
        record["time"] = float(record["time"])
    elif "draft" in record:
        requests.text(record["tab"])
        requests.stored_draft(record["draft"])
        requests.stored_draft(record["start"])


def _rebased(draft: Record, printed: Record) -> Record:
    """`lost` names the edits that no longer have a cell."""
    sheets = requests.sheets(draft.get("sheets", {}))
    now = requests.sheets({name: printed[name] for name in sheets if name in printed})
    merged = {name: laid_over(sheet, now.get(name, CardSheet([], []))) for name, sheet in sheets.items()}
    lost = [edit for _, edits in merged.values() for edit in edits]
    return draft | {"sheets": {name: sheet for name, (sheet, _) in merged.items()}, "lost": lost}
