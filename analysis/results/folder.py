"""The results folder. docs/results.md describes the format.

`run.json` is written last, so a folder without it is never mistaken for a finished run.
"""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import filelock

from tabletop_balance.analysis.results import ownership, transaction
from tabletop_balance.analysis.results.formats import DAMAGE, sealed, unsealed
from tabletop_balance.analysis.results.manifest import Manifest
from tabletop_balance.analysis.results.observations import Observations
from tabletop_balance.analysis.results.ownership import FIGURES, LEARNED, PAGE, REPLAYS, RUN, TALLIES, WRITTEN
from tabletop_balance.analysis.results.run import Run, Trial
from tabletop_balance.analysis.results.worth import Valuation
from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.errors import BalanceError, listing, warn
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.files import PARTIAL_SUFFIX, cannot_write, fingerprint, same_file, write_whole
from tabletop_balance.simulate.learning.ensemble import Ensemble
from tabletop_balance.simulate.shell import command_line

_PLAN, _JOBS, _LOCK = "unfinished.json", ".balance-jobs", ".lock"
PLAYTESTS = "playtests"  # The kind of a `run.json` that holds real plays, and has no tallies.
Stored = TypeVar("Stored")
Replays = dict[str, list[Replay]]  # By a setting's stream: its first games.


@contextlib.contextmanager
def claim(
    path: Path,
    *,
    overwrite: bool = False,
    resume: bool = False,
    writes: Iterable[str] = (),
    inputs: Iterable[Path] = (),
) -> Iterator["Folder"]:
    """The folder, for this run alone. It is refused at once if a file in `writes` may not be written."""
    with _locked(path):
        folder = Folder(path, inputs)
        folder.refuse_clashes([*writes, WRITTEN])
        if folder.is_unfinished and not (overwrite or resume):
            raise BalanceError(
                f"{path} holds an unfinished run. Finish it with --resume, or replace it with --overwrite."
            )
        if not overwrite and not (resume and folder.holds_a_run) and (ours := ownership.our_files(path)):
            raise BalanceError(
                f"{path} already holds {next(iter(ours))}. Choose another --out, or replace it with --overwrite."
            )
        yield folder


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    is_new = not path.exists()
    lock = filelock.FileLock(path / _LOCK, timeout=0)
    try:
        path.mkdir(parents=True, exist_ok=True)
        if (path / _LOCK).is_file() and (path / _LOCK).stat().st_size:
            raise _not_ours(path / _LOCK)
        lock.acquire()
    except filelock.Timeout:
        raise BalanceError(f"another run is writing to {path}. Wait for it, or choose another --out.") from None
    except FileExistsError:
        raise BalanceError(f"{path} is a file. Give --out a folder.") from None
    except OSError as error:
        raise cannot_write(path, error) from None
    try:
        try:
            transaction.undo(path)
        except OSError as error:
            raise cannot_write(Path(error.filename or path), error) from None
        for leftover in path.glob(f".{'[0-9a-f]' * 32}{PARTIAL_SUFFIX}"):
            with contextlib.suppress(OSError):
                leftover.unlink()
        yield
    finally:
        with contextlib.suppress(OSError):
            (path / _LOCK).unlink()
        lock.release()
        if is_new:
            with contextlib.suppress(OSError):
                path.rmdir()


def ensemble_file(name: str) -> str:
    return f"{LEARNED}/{name}.zip"


def _not_ours(file: Path) -> BalanceError:
    return BalanceError(
        f"{file} is in the way, and is not known to be as balance wrote it. Rename it, or choose another --out."
    )


class Folder:
    """Every kind of result is written with `replace` or `add`, which keep the list of what is ours."""

    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        self.path = path
        self.jobs = path / _JOBS  # The log of what an unfinished run has done.
        self.options: dict[str, Any] = {}  # How the run was asked for, to be remembered when it is resumed.
        self._inputs = list(inputs)

    @property
    def is_finished(self) -> bool:
        return transaction.settled(self.path, RUN).is_file()

    @property
    def is_unfinished(self) -> bool:
        return ownership.is_record(self.path / _PLAN)

    @property
    def holds_a_run(self) -> bool:
        return self.is_unfinished or self.is_finished

    @property
    def holds_playtests(self) -> bool:
        if not self.is_finished:
            return False
        with self._reading(RUN) as stored:
            return bool(stored["kind"] == PLAYTESTS)

    @property
    def holds_results(self) -> bool:
        return bool(ownership.our_files(self.path))

    @property
    def resume_command(self) -> str:
        return command_line("balance", self.manifest().kind, "--resume", self.path)

    def remembered(self) -> dict[str, Any]:
        if not self.is_unfinished:
            return dict(ownership.read_list(self.path).get("options", {}))
        with self._reading(_PLAN) as stored:
            return dict(stored.get("options", {}))

    def refuse_clashes(self, names: Iterable[str]) -> None:
        """A name that ends in a slash is a folder's."""
        ours = ownership.our_files(self.path)
        for name in names:
            file = self.path / name
            if self._is_input(name):
                raise BalanceError(f"this run reads {file}, and would write over it. Choose another --out.")
            is_free = file.is_dir() if name.endswith("/") else name in ours or self._is_bookkeeping(name)
            if os.path.lexists(file) and not is_free:
                raise _not_ours(file)

    def _is_input(self, name: str) -> bool:
        return any(same_file(self.path / name, each) for each in self._inputs)

    def _is_bookkeeping(self, name: str) -> bool:
        file = self.path / name
        return os.path.lexists(file) if name == _JOBS else name in (WRITTEN, _PLAN) and ownership.is_record(file)

    def begin(self, manifest: Manifest) -> None:
        self.refuse_clashes([_PLAN])
        self.abandon()
        write_whole(self.path / _PLAN, sealed({**manifest.to_json(), "options": self.options}))

    def abandon(self) -> None:
        for name in filter(self._is_bookkeeping, (_JOBS, _PLAN)):
            try:
                (self.path / name).unlink(missing_ok=True)
            except OSError as error:
                raise cannot_write(self.path / name, error) from None

    def replace(self, files: Mapping[str, bytes]) -> None:
        """Puts `files` in the place of all earlier results. If that fails, they stay whole."""
        self._write(files, {}, self.options)
        try:
            self.abandon()
        except BalanceError as error:
            warn(f"the results are written, but the folder still looks unfinished: {error}")

    def add(self, files: Mapping[str, bytes]) -> list[Path]:
        """Writes `files` beside the results that are there."""
        return self._write(files, ownership.our_files(self.path), ownership.read_list(self.path).get("options", {}))

    def _write(self, files: Mapping[str, bytes], keep: Mapping[str, str], options: Mapping[str, Any]) -> list[Path]:
        ours, files = ownership.our_files(self.path), dict(files)
        # The PDF shows the same as the figures and the page, so a file in their way stops no run.
        spared = []
        for name in [name for name in files if name.startswith((f"{FIGURES}/", PAGE)) and name not in ours]:
            file, content = self.path / name, files[name]
            if os.path.lexists(file):
                del files[name]
                if not (file.is_file() and file.read_bytes() == content):
                    spared.append(name)
        if spared:
            which, them = listing(spared), "them" if len(spared) > 1 else "it"
            warn(f"{self.path} keeps {which}, which you may have edited. Rename {them} to get what is new.")
        self.refuse_clashes(files)
        stale = [name for name in ours if name not in files and name not in keep and not self._is_input(name)]
        listed = {**keep, **{name: fingerprint(content) for name, content in files.items()}}
        transaction.replace_all(self.path, {WRITTEN: ownership.list_of(listed, options), **files}, stale)
        return [self.path / name for name in files]

    def finish(self, run: Run, replays: Replays, files: Mapping[str, bytes]) -> None:
        entries = [{"games": each.games, "tallies": tallies.to_json(each.tallies)} for each in run.everything]
        streams = [each.stream for each in run.manifest.settings]
        trials, worth = [each.to_json() for each in run.trials], [each.to_json() for each in run.worth]
        games = {stream: [each.to_json() for each in kept] for stream, kept in replays.items()}
        found = {"trials": trials, "worth": worth, "observations": [each.to_json() for each in run.observations]}
        stored = {
            REPLAYS: sealed({"replays": games}),
            TALLIES: sealed({"streams": streams, "settings": entries, **found}),
            RUN: sealed(run.manifest.to_json(), indent=1),
        }
        players = {ensemble_file(name): ensemble.to_bytes() for name, ensemble in run.ensembles.items()}
        self.replace({**files, **players, **stored})

    def manifest(self) -> Manifest:
        """Of the unfinished run if there is one, and else of the finished one."""
        if not self.holds_a_run:
            raise BalanceError(f"{self.path} holds no run to resume. Check the folder's name.")
        if not self.is_unfinished:
            self._refuse_playtests()
        with self._reading(_PLAN if self.is_unfinished else RUN) as stored:
            stored.pop("options", None)
            return Manifest.from_json(stored)

    def load(self) -> Run:
        if not self.is_finished:
            if self.is_unfinished:
                raise BalanceError(f"the run in {self.path} is unfinished. Run: {self.resume_command}")
            problem = f"has no {RUN}" if self.path.is_dir() else "is not a folder"
            raise BalanceError(f"{self.path} {problem}. Give the folder that `balance sweep` wrote.")
        self._refuse_playtests()
        with self._reading(RUN) as stored:
            manifest = Manifest.from_json(stored)
        with self._reading(TALLIES, f"Repeat the run: {manifest.command}") as stored:
            if stored["streams"] != [each.stream for each in manifest.settings]:
                raise ValueError("it belongs to another run")
            entries = stored["settings"]
            games, counts = [each["games"] for each in entries], [tallies.from_json(e["tallies"]) for e in entries]
            run = Run(manifest, games, counts, {name: self._ensemble(name) for name in manifest.ensemble_ids})
            run.trials = [Trial.from_json(each, manifest) for each in stored["trials"]]
            run.worth = [Valuation.from_json(each) for each in stored["worth"]]
            run.observations = [Observations.from_json(each) for each in stored.get("observations", ())]
            return run

    def replays(self) -> Replays:
        """Empty if the run kept none."""
        if not transaction.settled(self.path, REPLAYS).is_file():
            return {}
        with self._reading(REPLAYS, "Restore it from a copy, or move it away: the results open without it.") as stored:
            return {stream: list(map(Replay.from_json, kept)) for stream, kept in stored["replays"].items()}

    def _ensemble(self, name: str) -> Ensemble:
        file = transaction.settled(self.path, ensemble_file(name))
        try:
            ensemble = Ensemble.from_bytes(file.read_bytes(), file)
        except OSError as error:
            raise BalanceError(
                f"cannot read {file}: {error.strerror}. Restore it from a copy, or repeat the run."
            ) from None
        if ensemble.id != name:
            raise BalanceError(f"{file} holds the player of another table. Restore it from a copy, or repeat the run.")
        return ensemble

    def load_playtests(self, read: Callable[[dict[str, Any]], Stored]) -> Stored:
        with self._reading(RUN, "Restore it from a copy, or read the logs again.") as stored:
            return read(stored)

    def _refuse_playtests(self) -> None:
        if self.holds_playtests:
            raise BalanceError(f"{self.path} holds real playtests. Give the folder that `balance sweep` wrote.")

    @contextlib.contextmanager
    def _reading(self, name: str, fix: str = "Restore it from a copy, or repeat the run.") -> Iterator[dict[str, Any]]:
        file = transaction.settled(self.path, name)
        try:
            yield unsealed(file.read_bytes(), file)
        except OSError as error:
            raise BalanceError(f"cannot read {file}: {error.strerror}. {fix}") from None
        except DAMAGE as error:
            cause = error if type(error) is ValueError else "it is cut short or not what balance wrote"
            raise BalanceError(f"{file} is damaged: {cause}. {fix}") from None
