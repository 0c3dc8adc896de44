"""Changes several files of a folder as one: either all of them change, or none does.

The new files and copies of the old ones are first laid out in a hidden folder, so a full disk shows before anything is
touched. While the plan lies there, the change does not count, and even after a crash it can be undone.
"""

import contextlib
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from tabletop_balance.analysis.results.formats import DAMAGE, sealed, unsealed
from tabletop_balance.simulate.files import cannot_write, fingerprint, move, write_whole

_WORK = ".balance-replacing"
_PLAN = f"{_WORK}/plan.json"


def replace_all(folder: Path, files: Mapping[str, bytes], remove: Iterable[str] = ()) -> None:
    """Names start from `folder`. The last of `files` is the last to change."""
    plan = {**dict.fromkeys(remove), **{name: fingerprint(content) for name, content in files.items()}}
    work, target = folder / _WORK, folder
    try:
        try:
            for name in plan:
                target = folder / name
                if name in files:
                    write_whole(work / "new" / name, files[name], known_as=target)
                if target.is_file():
                    write_whole(work / "old" / name, target.read_bytes(), known_as=target)
                    with contextlib.suppress(OSError):
                        os.utime(work / "old" / name, ns=(target.stat().st_atime_ns, target.stat().st_mtime_ns))
            write_whole(folder / _PLAN, sealed({"files": plan}), known_as=folder)
            for name in plan:
                target = folder / name
                if name in files:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    move(work / "new" / name, target)
                else:
                    target.unlink(missing_ok=True)
            target = folder / _PLAN
            target.unlink()
        except OSError as error:
            raise cannot_write(target, error) from error
    finally:
        # If this fails too, the plan stays, and the next run here finishes the undoing.
        with contextlib.suppress(OSError):
            undo(folder)
        _remove_empty_folders(folder, plan)


def undo(folder: Path) -> None:
    """Puts back what a change that was cut short had replaced. A file that someone has changed since is left."""
    if (folder / _PLAN).is_file():
        with contextlib.suppress(*DAMAGE):
            for name, new in unsealed((folder / _PLAN).read_bytes(), folder / _PLAN)["files"].items():
                if is_inside(name):
                    _put_back(folder / _WORK / "old" / name, folder / name, new)
        (folder / _PLAN).unlink()
    shutil.rmtree(folder / _WORK, ignore_errors=True)


def _put_back(old: Path, target: Path, new: str | None) -> None:
    if target.is_file() and fingerprint(target.read_bytes()) != new:
        return
    if not old.is_file():
        target.unlink(missing_ok=True)
    elif fingerprint(old.read_bytes()) != new or not target.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        move(old, target)


def settled(folder: Path, name: str) -> Path:
    """Where to read a file as it was before any change that is under way, or was cut short."""
    old = folder / _WORK / "old" / name
    return old if (folder / _PLAN).is_file() and old.is_file() else folder / name


def is_inside(name: str) -> bool:
    """A folder may come from anyone, so a name that it stores must not lead out of it."""
    return not Path(name).anchor and ".." not in Path(name).parts and bool(Path(name).parts)


def _remove_empty_folders(folder: Path, names: Iterable[str]) -> None:
    for parent in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
        with contextlib.suppress(OSError):
            (folder / parent).rmdir()
