"""Runs a command as a designer would, and measures the whole process."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run_python(code: str, *arguments: str, folder: str, **environment: str) -> Cost:
    command, start = [sys.executable, "-c", code, *arguments], time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def run_balance(flags: str, folder: str, **environment: str) -> Cost:
    return run_python("from tabletop_balance._cli import main; main()", *flags.split(), folder=folder, **environment)
