"""Every game that ships. A file added to examples/ joins by itself."""

import functools
from pathlib import Path

import pytest

from tabletop_balance._catalog import index
from tests.helpers import EXAMPLES, ROOT, USUAL

_FILES = [*sorted(EXAMPLES.glob("*.py")), ROOT / "balance" / "templates" / "game.py"]
GAMES = {entry.game.name: entry.game.name for entry in index.built_in()} | {file.name: file for file in _FILES}
OF_REAL_SIZE = ["fenmark.py", "hedgerows.py", "lantern_fair.py", "low_tide.py", "millrace.py", "saltmarsh.py"]
# Those that other tests compile anyway.
_STUDIES = {"escalpo": USUAL, "voodoo": {"players": 3, "strategy": "planner"}}


def marks(name):
    """Each game of real size takes a long compile, so one stands for them all in a usual run of the tests."""
    return [pytest.mark.long] if name in OF_REAL_SIZE and name != "millrace.py" else []


def cases(names):
    return [pytest.param(name, marks=marks(name)) for name in names]


@functools.cache
def entry(name):
    return index.find(GAMES[name], Path())


def study(name):
    """The arguments for one setting: unless listed, the first strategies at the largest table."""
    found = entry(name)
    return _STUDIES.get(name) or {"players": max(found.game.table_sizes), **found.styles[0]}
