"""Has another process compile what will soon be needed, and leave it in the cache.

In one process, translating holds the GIL and LLVM holds a lock of its own, so a second core would mostly wait.
"""

import contextlib
import os
import threading
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection

from tabletop_balance.simulate import cache
from tabletop_balance.simulate.cores import start_worker
from tabletop_balance.simulate.engine import remote

LEARNING = "the learner's update"

_under_way: dict[tuple[int, str], threading.Event] = {}  # By process too, since a fork inherits no thread.


def start(tasks: Mapping[str, Callable[[], bytes]]) -> None:
    """Each task has a name for its code, and gives a game as `remote.pack_games` does. `LEARNING` needs no game."""
    due = {
        name: task
        for name, task in tasks.items()
        if (os.getpid(), name) not in _under_way and cache.fetch(_mark(name)) is None
    }
    _under_way.update({(os.getpid(), name): threading.Event() for name in due})
    if due:
        threading.Thread(target=_feed, args=(due,), name="balance-ahead", daemon=True).start()


def wait_for(name: str) -> None:
    """So that it is not compiled twice."""
    if done := _under_way.get((os.getpid(), name)):
        done.wait()


def _mark(name: str) -> str:
    return cache.digest("compiled ahead", name)


def _feed(tasks: Mapping[str, Callable[[], bytes]]) -> None:
    """Whatever fails here is compiled when it is needed, where a fault can be told."""
    left = dict(tasks)
    with contextlib.suppress(Exception):
        _, pipe = start_worker(f"{__name__}:_serve")
        with pipe:
            for name, task in tasks.items():
                pipe.send((name, task()))
                pipe.recv()
                _under_way.pop((os.getpid(), name)).set()
                del left[name]
    for name in left:
        _under_way.pop((os.getpid(), name)).set()


def _serve(pipe: Connection) -> None:
    """Until the pipe closes."""
    from tabletop_balance.simulate.learning.optimiser import compiled_update

    with contextlib.suppress(Exception):
        while True:
            name, payload = pipe.recv()
            if name == LEARNING:
                compiled_update()
            else:
                remote.play_chunk(payload, 0, 1)
            cache.keep(_mark(name), b"")
            pipe.send(None)
