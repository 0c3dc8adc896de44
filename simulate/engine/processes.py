"""Worker processes for plain play, which holds the GIL. A thread borrows one and waits for it.

An executor would not do, since a training must tell its progress and be stopped by itself.
"""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.cores import start_worker
from tabletop_balance.simulate.engine import remote
from tabletop_balance.simulate.engine.scheduler import POLL_SECONDS, Timed
from tabletop_balance.simulate.errors import BalanceError

# A worker outlives its run for a while, since the page and a notebook make many short ones.
_IDLE_SECONDS = 120
_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_PROGRESS, _RESULT, _ERROR = range(3)


class Processes:
    def __init__(self) -> None:
        self._busy: set[_Worker] = set()
        self._is_closed = False

    def play(self, payload: bytes, first: int, count: int) -> Timed:
        return self._ask((payload, first, count), lambda _decisions: None)  # type: ignore[no-any-return]

    def run(self, payload: bytes, told: Callable[[int], None]) -> bytes:
        return self._ask((payload,), told)  # type: ignore[no-any-return]

    def close(self) -> None:
        with _lock:
            self._is_closed = True
            for worker in self._busy:
                worker.stop()

    def _ask(self, task: tuple[Any, ...], told: Callable[[int], None]) -> Any:
        with _lock:
            if self._is_closed:
                raise CancelledError
            _idle[:] = [each for each in _idle if each.is_fit]
            worker = _idle.pop() if _idle else _Worker()
            self._busy.add(worker)
        try:
            kind, answer = worker.ask(task, told)
        except BaseException:
            worker.stop()
            raise
        finally:
            with _lock:
                self._busy.remove(worker)
                _idle.append(worker)
        if kind == _ERROR:
            raise answer
        return answer


class _Worker:
    def __init__(self) -> None:
        self._process, self._pipe = start_worker(f"{__name__}:_serve", env=_ENVIRONMENT)
        self._surroundings, self._last_used, self._is_stopped = _surroundings(), time.monotonic(), False

    @property
    def is_fit(self) -> bool:
        is_fresh = time.monotonic() - self._last_used < _IDLE_SECONDS / 2
        return is_fresh and not self._is_stopped and self._surroundings == _surroundings() and not self._pipe.poll()

    def ask(self, task: tuple[Any, ...], told: Callable[[int], None]) -> tuple[int, Any]:
        try:
            self._pipe.send(task)
            while (message := self._pipe.recv())[0] == _PROGRESS:
                told(message[1])
        except (EOFError, ConnectionError):
            raise BalanceError(
                "a process that played the game has crashed, perhaps for lack of memory. Try fewer --threads, and "
                "finish with --resume."
            ) from None
        self._last_used = time.monotonic()
        return message  # type: ignore[no-any-return]

    def stop(self) -> None:
        self._is_stopped = True
        self._process.terminate()


_lock = threading.Lock()
_idle: list[_Worker] = []


def _surroundings() -> object:
    """What a worker took over when it started."""
    return os.getpid(), Path.cwd(), os.environ.get("BALANCE_CACHE_DIR")


def _serve(pipe: Connection) -> None:
    """Ends when it has been idle for long, or its parent is gone."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    last_told = 0.0
    answer: tuple[int, object]

    def told(decisions: int) -> None:
        nonlocal last_told
        if time.monotonic() - last_told > POLL_SECONDS:
            last_told = time.monotonic()
            pipe.send((_PROGRESS, decisions))

    try:
        while pipe.poll(_IDLE_SECONDS):
            payload, *games = pipe.recv()
            try:
                answer = _RESULT, remote.play_chunk(payload, *games) if games else remote.do_job(payload, told)
            except BalanceError as error:
                answer = _ERROR, error
            except Exception:
                answer = _ERROR, RuntimeError(traceback.format_exc())
            pipe.send(answer)
    except (EOFError, ConnectionError):
        sys.exit()
