"""How a study is run, the folder that it writes to, and what `--resume` takes from one."""

import contextlib
import dataclasses
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabletop_balance._study.parameters import PARAMETERS, Kind, names_of
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.comparison import setting_changes
from tabletop_balance.analysis.results.folder import Folder, claim
from tabletop_balance.analysis.results.manifest import Manifest
from tabletop_balance.analysis.results.ownership import FIGURES, REPORT
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.simulate.compile import inputs
from tabletop_balance.simulate.cores import available_cores
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import WriteError, cannot_write

if TYPE_CHECKING:
    from distributed import Client

REMEMBERED = (*(row.name for row in PARAMETERS.values() if row.is_remembered), "study_file")
REPORT_FILES = (REPORT, f"{FIGURES}/")
# A change to any other part of a study shows in its settings.
_COMPARED_BY_VALUE = ("game", *(name for name in names_of(Kind.STUDY) if name not in ("set", "vary", "experiments")))


@dataclass(frozen=True)
class RunOptions:
    threads: int | None = None
    scheduler: "str | Client | None" = None
    out: Path | None = None
    overwrite: bool = False
    resume: bool = False
    report: bool = True
    check: bool = False
    progress: bool = False
    study_file: str | None = None

    @classmethod
    def read(cls, **typed: object) -> "RunOptions":
        """From flags, keywords or a study file. None means not given."""
        values: dict[str, Any] = {
            name: PARAMETERS[name].read(value) if name in PARAMETERS else value
            for name, value in typed.items()
            if value is not None
        }
        return cls(**values)

    @property
    def own_cores(self) -> int:
        """How many of this machine's do the work."""
        return 0 if self.scheduler else self.threads or available_cores()

    def remembered(self) -> dict[str, int | str]:
        """What an unfinished folder keeps for `--resume`."""
        return {name: getattr(self, name) for name in REMEMBERED if getattr(self, name) != getattr(RunOptions, name)}


def inputs_of(study: Study, options: RunOptions) -> list[Path]:
    return [file.absolute() for file in study.files()] + ([Path(options.study_file)] if options.study_file else [])


@contextlib.contextmanager
def output_folder(options: RunOptions, writes: Iterable[str], study: Study | None = None) -> Iterator[Folder | None]:
    """`writes` names the files that are to come, besides the report. The files that `study` reads are kept safe.

    When a study's file cannot be written, the error says that the games need not be played again.
    """
    if options.out is None:
        yield None
        return
    with claim(
        options.out,
        overwrite=options.overwrite,
        resume=options.resume,
        writes=[*writes, *(REPORT_FILES if options.report else ())],
        inputs=inputs_of(study, options) if study else (),
    ) as folder:
        folder.options = options.remembered()
        try:
            yield folder
        except WriteError as error:
            if not (study and folder.is_unfinished):
                raise
            from_python = _is_from_python(folder.manifest())
            then = "repeat the call with resume=True." if from_python else f"run: {folder.resume_command}"
            raise WriteError(f"{error} Any earlier results are whole. To go on from the games saved, {then}") from None


def new_folder(label: str) -> Path:
    """Made here, so that two runs started in one second get different ones."""
    stem = Path("results", f"{time.strftime('%Y-%m-%d-%H%M%S')}-{label}")
    for attempt in range(1, 10_000):
        folder = stem if attempt == 1 else stem.with_name(f"{stem.name}-{attempt}")
        try:
            folder.parent.mkdir(exist_ok=True)
            if not folder.exists():
                folder.mkdir()
                return folder
        except OSError as error:
            if not folder.exists():
                raise cannot_write(folder, error) from None
    raise BalanceError("cannot find a free name under results/. Choose one with --out.")


def other_release(manifest: Manifest) -> str:
    return f"another release of balance ({manifest.versions['tabletop-balance']})"


def how_to_repeat(manifest: Manifest) -> str:
    """A sentence with the command that plays a stored study afresh, when it is typed in the current folder."""
    if _is_from_python(manifest):
        return "To repeat the run, make the same call again in Python."
    study = Study().updated(**manifest.study)
    if not all(file.exists() for file in study.files()):  # The designer may have moved the whole project.
        study = dataclasses.replace(study, folder=Path())
    return f"To repeat the run: {study.command(manifest.kind)}"


def _is_from_python(manifest: Manifest) -> bool:
    return "from Python>" in manifest.command


def stored_study(study: Study, options: RunOptions, kind: str) -> Study:
    """A bare --resume takes the whole study from the folder. No run of another release is resumed."""
    if not options.resume:
        return study
    if options.out is None:
        raise BalanceError(f"name the folder to resume, as in: balance {kind} --resume results/NAME")
    folder = Folder(options.out)
    if study != Study() and not folder.holds_a_run:
        return study
    manifest = folder.manifest()
    if not manifest.is_of_this_release:
        raise BalanceError(
            f"cannot resume {folder.path}: {other_release(manifest)} started it. {how_to_repeat(manifest)}"
        )
    if study != Study():
        return study
    if manifest.kind != kind:
        raise BalanceError(f"{options.out} holds a {manifest.kind}. Run: {folder.resume_command}")
    if _is_from_python(manifest):
        raise BalanceError(f"{options.out} uses code from a Python session. Repeat that call with resume=True.")
    return Study().updated(**manifest.study)


def is_resumed(folder: Folder, manifest: Manifest, resume: bool) -> bool:
    """Whether the run goes on from what the folder holds, whole or in part. That must be this very run."""
    if not (resume and folder.holds_a_run):
        return False
    if change := next(_changes(folder.manifest(), manifest), None):
        raise BalanceError(f"cannot resume {folder.path}: {change}. Put that back, or start afresh with --overwrite.")
    return True


def finished_run(folder: Folder | None, manifest: Manifest, resume: bool) -> Run | None:
    """A run that is resumed with nothing left to play."""
    return folder.load() if folder and not folder.is_unfinished and is_resumed(folder, manifest, resume) else None


def _changes(before: Manifest, now: Manifest) -> Iterator[str]:
    for name in ("python", "numba"):
        if before.versions[name] != now.versions[name]:
            yield f"it was started with {name} {before.versions[name]}, and this is {now.versions[name]}"
    for name in _COMPARED_BY_VALUE:
        was, value = before.study.get(name, "the default"), now.study.get(name, "the default")
        if was != value and (name != "game" or before.games.keys() != now.games.keys()):
            yield f"{name} was {was}, and is now {value}"
    for name, game in before.games.items():
        if name not in now.games or game.code_hash != now.games[name].code_hash:
            files = inputs.changes(game.inputs, now.games[name].inputs, beyond_code=True) if name in now.games else ""
            yield files or f"the rules in {game.source or name} have changed"
    if before.kind != now.kind or len(before.settings) != len(now.settings):
        was, value = (f"a {each.kind} of {len(each.settings)} settings" for each in (before, now))
        yield f"it was {was}, and this is {value}"
    for old, new in zip(before.settings, now.settings, strict=True):
        yield from setting_changes(old, new)
