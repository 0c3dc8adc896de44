"""Plays chunks on a Dask cluster. Workers need the same release, but none of the designer's files."""

import dataclasses
import functools
import importlib.metadata
import platform
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tabletop_balance.simulate.cache import SOURCE_DIGEST
from tabletop_balance.simulate.engine import remote
from tabletop_balance.simulate.engine.scheduler import Pending, Timed
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.setting import Setting

if TYPE_CHECKING:
    from tabletop_balance.simulate.learning.jobs import Job

_CONNECT_SECONDS = 5
_SECONDS_WITHOUT_WORKERS = 60


def environment() -> dict[str, str]:
    """What must match for the same bytes. Dask's own check only warns, and covers neither Numba nor this package."""
    python = ".".join(platform.python_version_tuple()[:2])
    libraries = {name: importlib.metadata.version(name) for name in ("numba", "numpy")}
    return {"tabletop-balance": f"build {SOURCE_DIGEST[:12]}", "python": python, **libraries}


class Cluster:
    chunk_seconds = 0.5

    def __init__(self, scheduler: Any) -> None:
        """`scheduler` is an address, or a `distributed.Client`, which stays open afterwards."""
        self._owned = isinstance(scheduler, str)
        self._client = _connect(scheduler) if self._owned else scheduler
        if not hasattr(self._client, "nthreads"):
            raise BalanceError(f"scheduler must be an address or a distributed.Client, not {type(scheduler).__name__}.")
        self._environment = environment()
        self._payloads: dict[tuple[Setting, int], Any] = {}
        self._counted = self._last_worker_seen = time.monotonic()
        try:
            self._check_workers()
            self._threads = self._count_threads()
        except BaseException:
            self.close()
            raise

    @property
    def width(self) -> int:
        if time.monotonic() - self._counted > 2:
            self._threads = self._count_threads()
        return max(1, self._threads)

    def _count_threads(self) -> int:
        try:
            threads = int(sum(self._client.nthreads().values()))
        except Exception as error:
            raise _lost(error) from error
        self._counted = time.monotonic()
        if threads:
            self._last_worker_seen = self._counted
        elif self._counted - self._last_worker_seen > _SECONDS_WITHOUT_WORKERS:
            raise BalanceError(
                "the Dask cluster has had no workers for a minute. Start one with `dask worker ADDRESS`."
            )
        return threads

    def _check_workers(self) -> None:
        def ask() -> dict[str, str]:  # A closure travels by value, so a worker without this package can run it.
            from tabletop_balance.simulate.engine.cluster import environment

            return environment()

        for worker, theirs in self._client.run(ask, on_error="return").items():
            if isinstance(theirs, ImportError):
                raise BalanceError(f"Dask worker {worker} lacks tabletop-balance. Install the same release there.")
            if not isinstance(theirs, BaseException):  # A worker that has just died is the scheduler's business.
                _compare(self._environment, theirs, f"Dask worker {worker}")

    def foresee(self, settings: Sequence[Setting], seed: int) -> None:
        """Each worker compiles what it is given."""

    def expect(self, setting: Setting, seed: int) -> None:
        if (setting, seed) not in self._payloads:
            self._payloads = dict(list(self._payloads.items())[-1:])
            payload = remote.pack_games(setting, seed)
            # As a task and not scattered data, so that the scheduler can make it again if its worker dies.
            self._payloads[setting, seed] = self._submit(bytes, payload)

    def submit(self, setting: Setting, seed: int, first: int, count: int) -> Pending[Timed]:
        self.expect(setting, seed)
        return _Task(self, self._submit(_play_chunk, self._payloads[setting, seed], self._environment, first, count))

    def run(self, job: "Job", told: Callable[[int], None]) -> Pending[bytes]:
        """A worker tells nothing until it has finished."""
        return _Task(self, self._submit(_do_job, remote.pack_job(job), self._environment))

    def _submit(self, function: Any, *arguments: Any) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                return self._client.submit(function, *arguments, key=f"balance-{uuid.uuid4().hex}", pure=False)
        except Exception as error:
            raise _lost(error) from error

    def close(self) -> None:
        self._payloads.clear()
        if self._owned:
            self._client.close()


@dataclasses.dataclass(frozen=True)
class _Task:
    """Its result is read once, so it does no harm if Dask ran it twice."""

    cluster: Cluster
    future: Any

    def result(self, timeout: float) -> Any:
        try:
            return self._collect(timeout)
        except TimeoutError:
            _ = self.cluster.width  # Raises if the scheduler or every worker is gone.
            raise

    def _collect(self, timeout: float) -> Any:
        finished = threading.Event()
        self.future.add_done_callback(lambda _: finished.set())
        if not self.future.done() and not finished.wait(timeout):
            raise TimeoutError
        try:
            # Its worker may have died since, and then it is played again.
            return self.future.result(_CONNECT_SECONDS)
        except (BalanceError, TimeoutError):
            raise
        except Exception as error:
            raise _lost(error) from error


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise BalanceError("--scheduler needs Dask. Install it with: pip install distributed") from None
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BalanceError(
            f"cannot reach a Dask scheduler at {address}. Check the address, such as tcp://127.0.0.1:8786, and that "
            "`dask scheduler` is running."
        ) from error


def _lost(error: Exception) -> BalanceError:
    return BalanceError(f"the Dask cluster failed ({type(error).__name__}). Check it, then finish with --resume.")


def _compare(ours: Mapping[str, str], theirs: Mapping[str, str], who: str) -> None:
    for name, version in ours.items():
        if theirs.get(name) != version:
            raise BalanceError(
                f"{who} has {name} {theirs.get(name)}, and this machine {version}. Install the same on both."
            )


_own_environment = functools.cache(environment)


def _do_job(payload: bytes, expected: Mapping[str, str]) -> bytes:
    _compare(expected, _own_environment(), "a Dask worker that joined later")
    return remote.do_job(payload, lambda _decisions: None)


def _play_chunk(payload: bytes, expected: Mapping[str, str], first: int, count: int) -> Timed:
    _compare(expected, _own_environment(), "a Dask worker that joined later")
    return remote.play_chunk(payload, first, count)
