"""This machine's cores, and how work that holds the GIL reaches another of them."""

import gc
import multiprocessing
import os
import pkgutil
import signal
import threading
from collections.abc import Mapping
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

_starting = threading.Lock()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_worker(serve: str, *arguments: object, env: Mapping[str, str] = {}) -> tuple[BaseProcess, Connection]:
    """A new process, and our end of a pipe. It calls `serve`, a `module:function`, with its end and `arguments`."""
    from loky.backend import get_context  # Unlike multiprocessing, it does not run the user's script again.

    context, parent = get_context("loky"), multiprocessing.current_process()
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(serve, theirs, *arguments), daemon=True, env=dict(env))
    with theirs, _starting:
        usual = os.environ.get("PYTHONSAFEPATH", ""), parent.daemon
        # Or a designer's own token.py would shadow the standard one. loky's `env` does not reach its other processes.
        os.environ["PYTHONSAFEPATH"] = "1"
        # A daemon, such as a worker of a user's pool, may leave no orphans. Ours end when their pipe closes.
        parent.daemon = False
        try:
            process.start()
        finally:
            os.environ["PYTHONSAFEPATH"], parent.daemon = usual
    return process, ours


def _work(serve: str, pipe: Connection, *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    gc.set_threshold(100_000)  # Importing and compiling make millions of lasting objects.
    pkgutil.resolve_name(serve)(pipe, *arguments)
    gc.freeze()  # Or the exit would spend most of a second on them.
