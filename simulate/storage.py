"""The results folder. docs/results.md describes the format.

`run.json` is written last, so a folder without it is never mistaken for a finished run.
"""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock

from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.engine import Progress
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import PARTIAL_SUFFIX, append, cannot_write, write_whole
from tabletop_balance.simulate.records import Manifest
from tabletop_balance.simulate.results import Run

FORMAT = 1
RUN, TALLIES, REPORT, FIGURES = "run.json", "tallies.json", "report.pdf", "figures"
_PLAN, _CHECKPOINT, _JOURNAL, _LOCK = "unfinished.json", "checkpoint.json", "journal.jsonl", ".lock"
_IN_PROGRESS = (_PLAN, _CHECKPOINT, _JOURNAL)
_TABLES = "win_rates measures histograms experiments cards odds tournament ranking changes candidates"
# Everything that any command writes, and so all that --overwrite may replace.
_OURS = (RUN, TALLIES, REPORT, *_IN_PROGRESS, *(f"{name}.csv" for name in _TABLES.split()))
_FIGURE_LIST = ".written"
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


@contextlib.contextmanager
def claim(path: Path, *, overwrite: bool = False, resume: bool = False, also: Sequence[str] = ()) -> Iterator["Folder"]:
    """The folder, for this run alone. `also` names other files that the run will write there."""
    is_new = not path.exists()
    lock = filelock.FileLock(path / _LOCK, blocking=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise BalanceError(f"another run is writing to {path}. Wait for it, or choose another --out.") from None
    except FileExistsError:
        raise BalanceError(f"{path} is a file. Give --out a folder.") from None
    except OSError as error:
        raise cannot_write(path, error) from None
    folder = Folder(path)
    try:
        taken = [name for name in (*_OURS, *also) if (path / name).exists()]
        if folder.is_unfinished and not (overwrite or resume):
            raise BalanceError(
                f"{path} holds an unfinished run. Finish it with --resume, or replace it with --overwrite."
            )
        if taken and not overwrite and not (resume and (folder.is_unfinished or folder.is_finished)):
            raise BalanceError(
                f"{path} already holds {taken[0]}. Choose another --out, or replace it with --overwrite."
            )
        for leftover in path.glob(f".*{PARTIAL_SUFFIX}"):
            leftover.unlink()
        yield folder
    finally:
        with contextlib.suppress(OSError):
            (path / _LOCK).unlink()
        lock.release()
        if is_new:
            with contextlib.suppress(OSError):
                path.rmdir()


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def is_finished(self) -> bool:
        return (self.path / RUN).is_file()

    @property
    def is_unfinished(self) -> bool:
        return (self.path / _PLAN).is_file()

    def begin(self, manifest: Manifest) -> None:
        self.abandon()
        write_whole(self.path / _PLAN, _sealed(manifest.to_json()))

    def checkpoint(self, progress: Sequence[Progress]) -> None:
        entries = [{**vars(each), "tallies": tallies.to_json(each.tallies)} for each in progress]
        write_whole(self.path / _CHECKPOINT, _sealed({"settings": entries}))

    def note(self, reached: Mapping[str, Progress]) -> None:
        """Adds to the journal, which serves a run that plays too many settings to write them all each time."""
        entries = {name: [each.played, tallies.to_json(each.tallies)] for name, each in reached.items()}
        append(self.path / _JOURNAL, b"\n" + _sealed({"settings": entries}))  # The last line may have been cut short.

    def journal(self) -> Iterator[tuple[str, Progress]]:
        """Passes over a damaged line: its games are simply played again."""
        file = self.path / _JOURNAL
        for line in file.read_bytes().splitlines() if file.is_file() else ():
            with contextlib.suppress(*_DAMAGE):
                for name, (games, stored) in _unsealed(line, file)["settings"].items():
                    yield name, Progress(games, games, tallies.from_json(stored))

    def abandon(self) -> None:
        for name in _IN_PROGRESS:
            (self.path / name).unlink(missing_ok=True)

    def clear(self) -> None:
        """Removes an earlier run's results. Called only once there are new ones to write."""
        for name in _OURS:
            if name not in _IN_PROGRESS:
                (self.path / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for name in self._figure_names():
                (self.path / FIGURES / name).unlink(missing_ok=True)
            (self.path / FIGURES / _FIGURE_LIST).unlink()
            (self.path / FIGURES).rmdir()

    def write_figures(self, figures: Mapping[str, bytes]) -> list[Path]:
        """Keeps a list of them, so that `clear` can tell them from pictures that the designer added."""
        names = sorted({*self._figure_names(), *figures})
        write_whole(self.path / FIGURES / _FIGURE_LIST, "\n".join(names).encode())
        for name, content in figures.items():
            write_whole(self.path / FIGURES / name, content)
        return [self.path / FIGURES / name for name in figures]

    def _figure_names(self) -> list[str]:
        listed = self.path / FIGURES / _FIGURE_LIST
        return [Path(name).name for name in listed.read_text("utf-8").splitlines()] if listed.is_file() else []

    def finish(self, run: Run, tables: Mapping[str, bytes]) -> None:
        self.clear()
        entries = [{"games": each.games, "tallies": tallies.to_json(each.tallies)} for each in run.everything]
        streams = [each.stream for each in run.manifest.settings]
        write_whole(self.path / TALLIES, _sealed({"streams": streams, "settings": entries}))
        for name, content in tables.items():
            write_whole(self.path / f"{name}.csv", content)
        write_whole(self.path / RUN, _sealed(run.manifest.to_json(), indent=1))
        self.abandon()

    def manifest(self) -> Manifest:
        """Of the unfinished run if there is one, and else of the finished one."""
        if not self.is_unfinished and not self.is_finished:
            raise BalanceError(f"{self.path} holds no run to resume. Check the folder's name.")
        with self._reading(_PLAN if self.is_unfinished else RUN) as stored:
            return Manifest.from_json(stored)

    def progress(self) -> list[Progress] | None:
        if not (self.path / _CHECKPOINT).is_file():
            return None
        with self._reading(_CHECKPOINT) as stored:
            return [Progress(**{**each, "tallies": tallies.from_json(each["tallies"])}) for each in stored["settings"]]

    def load(self) -> Run:
        if not self.is_finished:
            if self.is_unfinished:
                command = f"balance {self.manifest().kind} --resume {self.path}"
                raise BalanceError(f"the run in {self.path} is unfinished. Run: {command}")
            problem = f"has no {RUN}" if self.path.is_dir() else "is not a folder"
            raise BalanceError(f"{self.path} {problem}. Give the folder that `balance sweep` wrote.")
        with self._reading(RUN) as stored:
            manifest = Manifest.from_json(stored)
        with self._reading(TALLIES, f"Repeat the run: {manifest.command}") as stored:
            if stored["streams"] != [each.stream for each in manifest.settings]:
                raise ValueError("it belongs to another run")
            entries = stored["settings"]
            return Run(
                manifest, [each["games"] for each in entries], [tallies.from_json(e["tallies"]) for e in entries]
            )

    @contextlib.contextmanager
    def _reading(self, name: str, fix: str = "Restore it from a copy, or repeat the run.") -> Iterator[dict[str, Any]]:
        file = self.path / name
        try:
            yield _unsealed(file.read_bytes(), file)
        except OSError as error:
            raise BalanceError(f"cannot read {file}: {error.strerror}. {fix}") from None
        except _DAMAGE as error:
            cause = error if type(error) is ValueError else "it is cut short or not what balance wrote"
            raise BalanceError(f"{file} is damaged: {cause}. {fix}") from None


def _checksum(content: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _sealed(content: Mapping[str, Any], indent: int | None = None) -> bytes:
    sealed = {"format": FORMAT, **content, "checksum": _checksum(content)}
    return json.dumps(sealed, indent=indent, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _unsealed(content: bytes, file: Path) -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(content)
    version, checksum = stored.pop("format"), stored.pop("checksum", None)
    if version > FORMAT:
        raise BalanceError(
            f"{file} has format {version}, from a newer release. This one reads up to format {FORMAT}: "
            "upgrade tabletop-balance."
        )
    if checksum != _checksum(stored):
        raise ValueError("its content does not match its checksum")
    return stored
