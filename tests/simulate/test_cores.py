"""Worker processes."""

import os
import signal
import subprocess
import sys

import pytest

from tabletop_balance.simulate.cores import start_worker
from tests.helpers import write

SCRIPT = """
    from tabletop_balance.simulate.cores import start_worker

    process, pipe = start_worker("multiprocessing.connection:Connection.send", "heard")
    print(pipe.recv())
    process.join()
"""


@pytest.mark.skipif(os.name != "posix", reason="a pipe is another class on Windows")
def test_a_worker_runs_neither_the_users_script_nor_their_files_with_standard_names():
    for name in ("token", "random", "signal", "queue"):
        write(f"{name}.py", "raise SystemExit('a file of the designer was run')")
    done = subprocess.run([sys.executable, write("scripts/script.py", SCRIPT)], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("heard\n", "")


def echo(pipe):
    while True:
        pipe.send(pipe.recv())


@pytest.mark.skipif(os.name != "posix", reason="it uses POSIX's signals")
def test_ctrl_c_is_left_to_the_parent():
    process, pipe = start_worker(f"{__name__}:echo")
    for message in ("before", "after"):
        pipe.send(message)
        assert pipe.recv() == message
        os.kill(process.pid, signal.SIGINT)
    process.terminate()
    with pytest.raises(EOFError):
        pipe.recv()


def relay(pipe):
    _, own = start_worker(f"{__name__}:echo")
    own.send(pipe.recv())
    pipe.send(own.recv())


def test_a_worker_can_start_its_own():
    process, pipe = start_worker(f"{__name__}:relay")
    pipe.send("passed on")
    assert pipe.recv() == "passed on"
    process.join()
