"""Finds a browser, and runs `balance open` for it. As a script, it fails if there is no browser."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.helpers import BALANCE

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_DATA_FOLDERS = ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
FINISHED = "[data-state=settled], [data-state=exhausted]"


def find_browser(playwright):
    named = os.environ.get("BALANCE_BROWSER")
    return next(
        filter(None, map(shutil.which, [named] if named else [*_NAMES, playwright.chromium.executable_path])), None
    )


@contextlib.contextmanager
def serving(*arguments, folder=Path(), command="open"):
    """Yields the address that the command prints."""
    command = [*BALANCE, command, *arguments, "--no-browser", "--port", "0"]
    with (
        tempfile.TemporaryDirectory() as data,  # For the built-in games' drafts, in place of the developer's own.
        subprocess.Popen(
            command,
            cwd=folder,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | dict.fromkeys(_DATA_FOLDERS, data),
        ) as server,
    ):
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
