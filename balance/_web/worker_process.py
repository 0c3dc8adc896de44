"""Worker processes as the server sees them: one job at a time, and a new process after a crash."""

import asyncio
import contextlib
import json
import signal
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from tabletop_balance.simulate.cores import start_worker

MOST_MINUTES = 15
_MOST_WORKERS = 3  # In one lane.


@dataclass(eq=False)
class _Job:
    tab: str
    kind: str
    text: str
    events: "asyncio.Queue[bytes | None]" = field(default_factory=asyncio.Queue)
    cancelled: asyncio.Event = field(default_factory=asyncio.Event)


class Lane:
    """The workers for some kinds of job. A tab waits for another's job only when there may be no more workers."""

    def __init__(self, scratch: Path, grace: float) -> None:
        """A worker that has not dropped a cancelled job after `grace` seconds is ended."""
        self.workers = [WorkerProcess(scratch.with_name(f"{scratch.name}-{n}"), grace) for n in range(_MOST_WORKERS)]

    async def run(
        self, tab: str, kind: str, content: Mapping[str, object], *, replaces: bool
    ) -> AsyncGenerator[bytes, None]:
        """The job's events. It is cancelled when nobody listens any more. It may replace the tab's last of its kind."""
        for older in (job for worker in self.workers for job in worker.jobs):
            if replaces and (older.tab, older.kind) == (tab, kind):
                older.cancelled.set()

        def unfitness(worker: WorkerProcess) -> tuple[int, bool]:
            others = sum(job.tab != tab and not job.cancelled.is_set() for job in worker.jobs)
            return others, worker.source != content["source"]

        job, worker = _Job(tab, kind, json.dumps({"kind": kind, **content})), min(self.workers, key=unfitness)
        worker.take(job, content["source"])
        try:
            while event := await job.events.get():
                yield event
            yield _event("cancelled" if job.cancelled.is_set() else "done", True)
        finally:
            job.cancelled.set()


class WorkerProcess:
    def __init__(self, scratch: Path, grace: float) -> None:
        self._scratch, self._grace = scratch, grace
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._turn = asyncio.Lock()
        self.jobs: dict[_Job, asyncio.Task[None]] = {}  # The one in hand, and those that wait.
        self.source: object = None  # The game that it has open.

    def take(self, job: _Job, source: object) -> None:
        self.jobs[job], self.source = asyncio.create_task(self._see_through(job)), source

    def start(self) -> tuple[BaseProcess, Connection]:
        if not (self._worker and self._worker[0].is_alive()):
            self._scratch.mkdir(exist_ok=True)
            self._worker = start_worker(f"{__package__}.worker:serve", self._scratch)
        return self._worker

    def stop(self) -> None:
        if self._worker:
            self._worker[0].terminate()
            self._worker[0].join()

    async def _see_through(self, job: _Job) -> None:
        try:
            async with self._turn:
                if not job.cancelled.is_set():
                    await self._converse(job, *self.start())
        finally:
            del self.jobs[job]
            job.events.put_nowait(None)

    async def _converse(self, job: _Job, process: BaseProcess, pipe: Connection) -> None:
        await asyncio.to_thread(_send, pipe, job.text)
        canceller = asyncio.create_task(self._cancel_when_asked(job, pipe))
        try:
            async with asyncio.timeout(60 * MOST_MINUTES):
                while event := await asyncio.to_thread(pipe.recv):
                    job.events.put_nowait(event)
                return
        except TimeoutError:
            self.stop()
            problem = (
                f"this took over {MOST_MINUTES} minutes, the page's limit. Try again, and it keeps what it has learned."
            )
        except (EOFError, OSError):
            self.stop()  # It may still be on its way out.
            problem = _crash(process.exitcode or 0)
        finally:
            canceller.cancel()
        if not job.cancelled.is_set():
            job.events.put_nowait(_event("error", {"message": problem}))

    async def _cancel_when_asked(self, job: _Job, pipe: Connection) -> None:
        await job.cancelled.wait()
        _send(pipe, None)
        await asyncio.sleep(self._grace)
        self.stop()


def _send(pipe: Connection, message: str | None) -> None:
    with contextlib.suppress(OSError):  # If the worker has died, that shows when its answer is read.
        pipe.send(message)


def _crash(code: int) -> str:
    cause = (signal.strsignal(-code) or "a signal").lower() if code < 0 else f"exit code {code}"
    return f"the game crashed while it was being played ({cause}). Undo the last change, or mend the game's file."


def _event(kind: str, content: object) -> bytes:
    return json.dumps({"type": kind, kind: content}).encode() + b"\n"
