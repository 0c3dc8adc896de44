"""The process that runs designers' code, so that a crash costs one job and never the server.

A message in is a job, and None cancels it. A message out is an event as a line of JSON, and None ends the job.
"""

import base64
import binascii
import contextlib
import json
import os
import queue
import re
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Iterator, Mapping
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from tabletop_balance._api import workbench, workbench_cards, workbench_figures, workbench_jobs
from tabletop_balance._web import play_jobs, requests
from tabletop_balance.reports.render.html_shell import to_json
from tabletop_balance.simulate.errors import BalanceError, BalanceWarning
from tabletop_balance.simulate.spreadsheets.encoding import decode

Job = Mapping[str, Any]
_SECONDS_BETWEEN_REPORTS = 0.2
_LINES_AROUND = 3
_PLACE = re.compile(r"((?:/|[A-Za-z]:\\)[^\n]*?\.(?:py|toml))(?:, line |:[^\n]*?\(at line )(\d+)", re.IGNORECASE)


class _Cancelled(BaseException):
    pass


class Worker:
    def __init__(self, pipe: Connection, scratch: Path) -> None:
        self._pipe, self._scratch, self._lock = pipe, scratch, threading.Lock()
        self._opened: tuple[object, workbench.Workbench] | None = None
        self._cancelled, self._reported = threading.Event(), 0.0

    def do(self, job: Job, cancelled: threading.Event) -> None:
        self._cancelled, self._reported = cancelled, time.monotonic()
        try:
            for kind, content in self._events(job):
                self.send({"type": kind, kind: content})
                self._stop_if_cancelled()
        except _Cancelled:
            pass
        except BalanceError as error:
            self.send({"type": "error", "error": self._explained(error)})
        except Exception as error:
            traceback.print_exc()
            self.send({"type": "error", "error": {"message": f"something went wrong inside balance: {error!r}."}})
        self.send(None)

    def send(self, event: object) -> None:
        with self._lock:
            self._pipe.send(None if event is None else to_json(event).encode() + b"\n")

    def _events(self, job: Job) -> Iterator[tuple[str, object]]:
        kind, asked = job["kind"], job["asked"]
        if kind == "report":
            yield "report", workbench.stored_report(Path(job["source"]))
            return
        bench = self._bench(job)
        if kind == "describe":
            yield "description", bench.describe()
        elif kind == "upload":
            name, file = (requests.text(asked.get(key)) for key in ("name", "file"))
            yield "sheet", bench.read_sheet(name, file, _decoded(asked.get("content")))
        elif kind == "play":
            now, against = (requests.draft(asked.get(key)) for key in ("draft", "against"))
            for figures in workbench_figures.play(bench, now, against, self._hear, more=bool(asked.get("more"))):
                yield "figures", figures
        elif kind == "cards":
            now, against = (requests.draft(asked.get(key)) for key in ("draft", "against"))
            for worths in workbench_cards.value(bench, now, against, self._hear, wait=bool(asked.get("wait"))):
                yield "worths", worths
        elif kind == "replay":
            now = requests.draft(asked.get("draft"))
            yield "story", workbench_jobs.replay(bench, now, asked.get("number"), asked.get("seat"), self._hear)
        elif kind in ("table", "advice"):
            yield "answer", play_jobs.answer(bench, Path(job["uploads"]).parent, job["source"], asked, self._hear)
        elif kind == "tune":
            levers, targets = (requests.texts(asked.get(key), 500) for key in ("levers", "targets"))
            now = requests.draft(asked.get("draft"))
            yield "proposal", workbench_jobs.tune(bench, now, levers, targets, self._hear)
        else:
            now, what = requests.draft(asked.get("draft")), requests.text(asked.get("what"))
            beside = (requests.draft(asked["against"]), asked.get("against_games")) if asked.get("against") else None
            file_made = workbench_jobs.export(bench, now, what, asked.get("games"), self._hear, beside)
            yield "download", {"name": file_made.name, "content": base64.b64encode(file_made.content).decode()}

    def _explained(self, error: BalanceError) -> dict[str, object]:
        """A mistake in the designer's code is told as it is, since that is for whoever wrote it."""
        if not self._opened:
            return _located(str(error))
        bench = self._opened[1]
        message, sheet = bench.with_own_files(str(error))
        told, is_change = _located(message), isinstance(error, workbench_figures.ChangeError)
        if "excerpt" not in told and not sheet and (is_change or " --" in message):
            told["message"] = bench.plain(message) or message
        return told | {"sheet": sheet, "is_change": is_change}

    def warn(self, message: str) -> None:
        if plain := self._opened[1].plain(self._opened[1].with_own_files(message)[0]) if self._opened else message:
            self.send({"type": "warning", "warning": plain})

    def _bench(self, job: Job) -> workbench.Workbench:
        part = max(0, requests.checked(job["asked"].get("part", 0), int))
        key = job["source"], job["edition"], part
        if self._opened is None or self._opened[0] != key:
            self._opened = None
            self._opened = key, workbench.Workbench(job["source"], self._scratch, part, Path(job["uploads"]))
        return self._opened[1]

    def _hear(self, activity: str, share: float | None) -> None:
        self._stop_if_cancelled()
        if time.monotonic() > self._reported + _SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            self.send({"type": "activity", "activity": {"text": activity, "share": share}})

    def _stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise _Cancelled


def _decoded(content: object) -> bytes:
    try:
        return base64.b64decode(requests.checked(content, str).encode(), validate=True)
    except binascii.Error:
        raise BalanceError("the file did not arrive whole. Choose it again.") from None


def _located(message: str) -> dict[str, object]:
    """With the lines round the place that the message opens with, if it names one."""
    if not (place := _PLACE.match(message)):
        return {"message": message}
    with contextlib.suppress(OSError, BalanceError):
        file, line = Path(place[1]), int(place[2])
        lines = decode(file.read_bytes(), file.name).splitlines()
        first = max(1, line - _LINES_AROUND)
        excerpt = {"file": file.name, "line": line, "first": first, "lines": lines[first - 1 : line + _LINES_AROUND]}
        return {"message": message.replace(str(file), file.name), "excerpt": excerpt}
    return {"message": message}


def _listen(pipe: Connection, jobs: "queue.Queue[tuple[Job, threading.Event]]") -> None:
    cancelled = threading.Event()
    with contextlib.suppress(EOFError, OSError):
        while True:
            if job := pipe.recv():
                cancelled = threading.Event()
                jobs.put((json.loads(job), cancelled))
            else:
                cancelled.set()
    os._exit(0)  # The server is gone, and a normal exit would wait for games still in play.


def serve(pipe: Connection, scratch: Path) -> None:
    os.dup2(2, 1)  # The server's standard output holds only its address, whatever a designer's code prints.
    tempfile.tempdir = str(scratch)  # A worker may be ended at any moment, and the server removes this folder.
    worker, usual = Worker(pipe, scratch), warnings.showwarning

    def show(message: Any, category: type[Warning], *rest: Any, **more: Any) -> None:
        if issubclass(category, BalanceWarning):
            worker.warn(str(message))
        else:
            usual(message, category, *rest, **more)

    warnings.simplefilter("always", BalanceWarning)
    warnings.showwarning = show
    jobs: queue.Queue[tuple[Job, threading.Event]] = queue.Queue()
    threading.Thread(target=_listen, args=(pipe, jobs), daemon=True).start()
    while True:
        worker.do(*jobs.get())
