"""Finds a browser, and runs `balance open` for it. As a script, it fails if there is no browser."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.helpers import BALANCE

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
FINISHED = "[data-state=settled], [data-state=exhausted]"


def find_browser(playwright):
    named = os.environ.get("BALANCE_BROWSER")
    return next(
        filter(None, map(shutil.which, [named] if named else [*_NAMES, playwright.chromium.executable_path])), None
    )


@contextlib.contextmanager
def serving(*arguments, folder=Path()):
    """Yields the address that the command prints."""
    command = [*BALANCE, "open", *arguments, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)
            try:
                server.wait(60)
            finally:
                server.kill()


if __name__ == "__main__":
    with sync_playwright() as started:
        sys.exit(find_browser(started) is None)
