"""A disk cache for compiled code and solved tables. Losing it only costs time."""

import contextlib
import functools
import getpass
import hashlib
import os
import tempfile
import time
from pathlib import Path

import platformdirs

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import write_whole

_KEEP_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = 32
_SUFFIX = ".balance-cache"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _read_sources() -> str:
    package = Path(__file__).resolve().parent.parent
    files = [file for folder in ("simulate", "strategies") for file in (package / folder).rglob("*.py")]
    return digest(sorted(hashlib.sha256(file.read_text("utf-8").encode()).hexdigest() for file in files))


# Read on import, so that it describes the code that is running.
SOURCE_DIGEST = _read_sources()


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
            _drop_unused(folder)
            return


def _path(folder: Path, key: str) -> Path:
    return folder / (digest(SOURCE_DIGEST, key) + _SUFFIX)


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


@functools.cache
def _drop_unused(folder: Path) -> None:
    for path in folder.glob(f"*{_SUFFIX}"):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > _KEEP_SECONDS:
                path.unlink()
