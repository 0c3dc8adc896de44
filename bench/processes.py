"""Runs a command as a designer would, and measures the whole process."""

import os
import subprocess
import sys
from dataclasses import dataclass

# A child's peak memory starts from its parent's, so a small process stands between this one and the command.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_maxrss, used.ru_utime + used.ru_stime)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    processor_seconds: float


def run_python(code: str, *arguments: str, folder: str, **environment: str) -> Cost:
    command = [sys.executable, "-c", _METER, sys.executable, "-c", code, *arguments]
    seconds, peak, busy = map(float, subprocess.check_output(command, cwd=folder, env=os.environ | environment).split())
    return Cost(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, busy)


def run_balance(flags: str, folder: str, **environment: str) -> Cost:
    return run_python("from tabletop_balance._cli import main; main()", *flags.split(), folder=folder, **environment)
