"""Output that cannot be written costs no results, and never looks like the verdict "unfair"."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import BALANCE, USUAL_FLAGS

SWEEP = [*BALANCE, *f"sweep {USUAL_FLAGS} --games 2000 --out run".split()]


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


def test_a_closed_pipe_changes_nothing(closed_pipe):
    done = subprocess.run([*SWEEP, "--check"], stdout=closed_pipe, stderr=closed_pipe)
    assert done.returncode == 3
    assert Path("run/report.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
def test_a_full_device_is_an_error_once_the_files_are_written():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*SWEEP, "--no-report"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("Error: cannot write to standard output: No space left")
    assert Path("run/run.json").exists()


def test_a_fault_of_our_own_does_not_exit_with_1():
    code = "from tabletop_balance import _cli; _cli.run = lambda: 1 / 0; _cli.main()"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (2, "ZeroDivisionError: division by zero")
