"""Runs `balance` from this folder on any system, and first installs it in .venv if need be: python run.py sweep"""

import os
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
INSTALLED = VENV / ".run"  # The Makefile goes by the same file.
OLDEST_PYTHON = (3, 11)


def fail(problem: str) -> None:
    print(f"Error: {problem}", file=sys.stderr)
    sys.exit(2)  # As balance does. Its 1 says that a game is unfair.


def install() -> None:
    print("Installing in .venv, which a later run will not repeat", file=sys.stderr, flush=True)
    steps = [[str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--editable", str(HERE)]]
    if not any(PROGRAMS.glob("pip*")):
        steps.insert(0, [sys.executable, "-m", "venv", str(VENV)])
    if any(map(subprocess.call, steps)):
        fail("the install failed, for the reason above. Mend that, delete .venv, and run this again.")
    INSTALLED.touch()


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        fail("balance needs Python 3.11 or later. Install it from python.org, and run this with it.")
    if not INSTALLED.exists() or INSTALLED.stat().st_mtime < (HERE / "pyproject.toml").stat().st_mtime:
        install()
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches balance too, which needs time to save its work.
    return subprocess.call([str(PROGRAMS / "balance"), *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
