"""A worker process as the server sees it: one job at a time, and a new process after a crash."""

import asyncio
import contextlib
import json
import signal
import subprocess
import sys
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

MOST_MINUTES = 15
_LONGEST_EVENT = 2**27


@dataclass
class _Job:
    line: bytes
    events: "asyncio.Queue[bytes | None]" = field(default_factory=asyncio.Queue)
    cancelled: asyncio.Event = field(default_factory=asyncio.Event)


class WorkerProcess:
    def __init__(self, scratch: Path, grace: float) -> None:
        """A worker that has not dropped a cancelled job after `grace` seconds is ended."""
        self._scratch, self._grace = scratch, grace
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._newest: dict[str, _Job] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self, kind: str, content: Mapping[str, object]) -> AsyncGenerator[bytes, None]:
        """The job's events. It is cancelled by a newer job of its kind, and when nobody listens any more."""
        if older := self._newest.get(kind):
            older.cancelled.set()
        job = self._newest[kind] = _Job(json.dumps({"kind": kind, **content}).encode() + b"\n")
        task = asyncio.create_task(self._see_through(job))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        try:
            while event := await job.events.get():
                yield event
            yield _event("cancelled" if job.cancelled.is_set() else "done", True)
        finally:
            job.cancelled.set()

    async def start(self) -> asyncio.subprocess.Process:
        if self._process is None or self._process.returncode is not None:
            self._scratch.mkdir(exist_ok=True)
            # -P keeps a designer's own files off the import path.
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", f"{__package__}.worker", str(self._scratch)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                limit=_LONGEST_EVENT,
                # Each keeps Ctrl-C for the server: the first on POSIX, and the second on Windows.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        return self._process

    async def stop(self) -> None:
        if process := self._process:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def _see_through(self, job: _Job) -> None:
        try:
            async with self._turn:
                if not job.cancelled.is_set():
                    await self._converse(job, await self.start())
        finally:
            job.events.put_nowait(None)

    async def _converse(self, job: _Job, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        process.stdin.write(job.line)
        canceller = asyncio.create_task(self._cancel_when_asked(job, process.stdin))
        try:
            async with asyncio.timeout(60 * MOST_MINUTES):
                while (line := await process.stdout.readline()).endswith(b"\n"):
                    if line == b"\n":
                        return
                    job.events.put_nowait(line)
                problem = _crash(await process.wait())
        except TimeoutError:
            await self.stop()
            problem = (
                f"this took over {MOST_MINUTES} minutes, the page's limit. Download the study, and run it as a command."
            )
        finally:
            canceller.cancel()
        if not job.cancelled.is_set():
            job.events.put_nowait(_event("error", {"message": problem}))

    async def _cancel_when_asked(self, job: _Job, lines: asyncio.StreamWriter) -> None:
        await job.cancelled.wait()
        lines.write(b"\n")
        await asyncio.sleep(self._grace)
        await self.stop()


def _crash(code: int) -> str:
    cause = (signal.strsignal(-code) or "a signal").lower() if code < 0 else f"exit code {code}"
    return f"the game crashed while it was being played ({cause}). Undo the last change, or mend the game's file."


def _event(kind: str, content: object) -> bytes:
    return json.dumps({"type": kind, kind: content}).encode() + b"\n"
