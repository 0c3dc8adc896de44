"""A disk cache for compiled code, solved tables and finished jobs. Losing it only costs time."""

import contextlib
import functools
import getpass
import hashlib
import importlib.metadata
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import platformdirs

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import write_whole

_KEEP_SECONDS = 30 * 24 * 3600
_MOST_BYTES = 2**31
_LEAST_BYTES = 2**16  # What an entry counts for at least, which bounds their number too.
_TRIMS = 16  # While a process writes as much as the cache may hold.
_CHECKSUM_BYTES = 32
_SUFFIX = ".balance-cache"
_room: dict[Path, int] = {}  # By folder: how much more this process may write before it trims.


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@functools.cache
def source_digest(*folders: str) -> str:
    """Of the code in these folders of the package. Call it on import, so that it describes the code that is running."""
    package = Path(__file__).resolve().parent.parent
    files = [file for folder in folders for file in (package / folder).rglob("*") if file.suffix in (".py", ".typ")]
    return digest(sorted(hashlib.sha256(file.read_text("utf-8").encode()).hexdigest() for file in files))


SOURCE_DIGEST = source_digest("simulate", "strategies")  # Every key is taken to include it.


def reuses_results() -> bool:
    """Whether games and reports are cached. Whoever times or counts them turns that off."""
    return os.environ.get("BALANCE_REUSE") != "off"


def remembered(key: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, now or in an earlier run, where results are reused."""
    if not reuses_results():
        return make()
    if (content := fetch(key)) is None:
        keep(key, content := make())
    return content


def fetch(key: str) -> bytes | None:
    for folder in _folders():
        with contextlib.suppress(OSError):
            path = _path(folder, key)
            stored = path.read_bytes()
            checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if hashlib.sha256(content).digest() == checksum:
                with contextlib.suppress(OSError):
                    path.touch()
                return content
    return None


def keep(key: str, content: bytes) -> None:
    for folder in _folders():
        with contextlib.suppress(BalanceError):
            write_whole(_path(folder, key), hashlib.sha256(content).digest() + content)
            _room[folder] = _room.get(folder, 0) - max(len(content), _LEAST_BYTES)
            if _room[folder] < 0:
                _room[folder] = _MOST_BYTES // _TRIMS
                _trim(folder)
            return


def _path(folder: Path, key: str) -> Path:
    return folder / (digest(SOURCE_DIGEST, sys.version, _numpy_version(), key) + _SUFFIX)


@functools.cache
def _numpy_version() -> str:
    return importlib.metadata.version("numpy")


def _folders() -> list[Path]:
    if chosen := os.environ.get("BALANCE_CACHE_DIR"):
        return [Path(chosen)]
    return [platformdirs.user_cache_path("tabletop-balance"), *_private_temporary_folder()]


def _private_temporary_folder() -> list[Path]:
    """The fallback for an unwritable home. It holds machine code, so nobody else may be able to write to it."""
    try:
        user = os.getuid() if os.name == "posix" else getpass.getuser()
        folder = Path(tempfile.gettempdir()) / f"tabletop-balance-{user}"
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return []
    return [folder] if os.name != "posix" or (status.st_uid == user and not status.st_mode & 0o022) else []


def _trim(folder: Path) -> None:
    """Keeps the entries that were used last, and none that is long unused."""
    entries, total = [], 0
    for path in folder.glob(f"*{_SUFFIX}"):
        with contextlib.suppress(OSError):
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    for used, size, path in sorted(entries, reverse=True):
        total += max(size, _LEAST_BYTES)
        if total > _MOST_BYTES or time.time() - used > _KEEP_SECONDS:
            with contextlib.suppress(OSError):
                path.unlink()
