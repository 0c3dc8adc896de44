"""A call or a command line, as a study and how to run it, with the folder that it writes to."""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from tabletop_balance._study.file import gather
from tabletop_balance._study.study import Study, blaming, switch
from tabletop_balance.simulate.files import as_path
from tabletop_balance.simulate.results.folder import Folder, claim
from tabletop_balance.simulate.results.ownership import FIGURES, REPORT

REPORT_FILES = (REPORT, f"{FIGURES}/")
_SWITCHES = ("report", "overwrite", "resume")
# A scheduler is left out: its cluster may be gone, and nothing should connect to an address unasked.
_REMEMBERED = ("report", "check", "threads", "study_file")


def request(game: Any, given: Mapping[str, Any]) -> tuple[Study, dict[str, Any]]:
    """`given` is by the names of the flags, and None means not given."""
    given = {name: value for name, value in given.items() if value is not None}
    for name in given.keys() & set(_SWITCHES):
        with blaming(name):
            given[name] = switch(given[name])
    if "out" in given:
        given["out"] = as_path(given["out"], "out")
    study, how = gather(game, **given)
    if compared := Study().updated(vary=given.get("vary")).compared:
        study = dataclasses.replace(study, compared=list(dict.fromkeys([*(study.compared or ()), *compared])))
    if isinstance(game, str | Path) and str(game).lower().endswith(".toml"):
        how["study_file"] = str(Path(game).expanduser().resolve())
    if "out" in how:
        how["out"] = as_path(how["out"], "out")
        if how.get("resume"):
            remembered = Folder(how["out"]).remembered()
            how = {name: remembered[name] for name in _REMEMBERED if name in remembered} | how
    return study, how


def inputs_of(study: Study, how: Mapping[str, Any]) -> list[Path]:
    return [file.absolute() for file in study.files()] + ([Path(how["study_file"])] if "study_file" in how else [])


@contextlib.contextmanager
def output_folder(how: Mapping[str, Any], writes: Iterable[str], study: Study | None = None) -> Iterator[Folder | None]:
    """`writes` names the files that are to come, besides the report. The files that `study` reads are kept safe."""
    if "out" not in how:
        yield None
        return
    with claim(
        as_path(how["out"], "out"),
        overwrite=bool(how.get("overwrite")),
        resume=bool(how.get("resume")),
        writes=[*writes, *(REPORT_FILES if how.get("report", True) else ())],
        inputs=inputs_of(study, how) if study else (),
    ) as folder:
        folder.options = {
            name: how[name] if isinstance(how[name], int) else str(how[name]) for name in _REMEMBERED if name in how
        }
        yield folder
