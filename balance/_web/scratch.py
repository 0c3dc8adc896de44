"""The server's temporary folder, which only its user can read."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

_PREFIX, _LOCK = "balance-page-", "in-use"


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A server that is killed cannot remove its folder, but its lock ends with it. So the next server does."""
    for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_LOCK}"):
        with contextlib.suppress(OSError):  # It is still in use, or is another user's.
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder,
        FileLock(Path(folder, _LOCK)),
    ):
        yield Path(folder)
