import gc
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from tabletop_balance import _cli

_KEPT = Path(__file__).parent.parent / ".pytest_cache"
# Compiled kernels are kept between test runs, but not in the developer's own cache.
os.environ.setdefault("BALANCE_CACHE_DIR", str(_KEPT / "kernels"))
# A test that compares two runs, or counts games, needs them played and drawn.
os.environ["BALANCE_REUSE"] = "off"
# Each process that a test starts imports everything anew, which takes twice as long where no bytecode is kept.
os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(_KEPT / "bytecode"))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# Importing and compiling make millions of lasting objects, which the collector would scan again and again.
gc.set_threshold(100_000)


def pytest_addoption(parser):
    parser.addoption("--rewrite-playthroughs", action="store_true", help="after a deliberate change to the rules")


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no core is left to finish one alone.

    Files that compile the same games do not start together, so that the later one finds them in the cache.
    """
    items.sort(key=lambda item: item.path.name not in ("test_docs.py", "test_learned.py", "test_earned.py"))


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def said(self):
        """Standard output without its line breaks."""
        return " ".join(self.out.split())


@pytest.fixture(autouse=True, scope="module")
def _earlier_objects_go_unscanned():
    """Or a full collection takes seconds by the end of the run."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def balance(capsys):
    """Runs a command line, which must end with the exit code given."""

    def run(line, code=0):
        capsys.readouterr()
        outcome = Outcome(_cli.run(shlex.split(line)), *capsys.readouterr())
        assert outcome.code == code, outcome.err
        return outcome

    return run


@pytest.fixture
def refused(balance):
    """Runs a command line that must fail with a short error, and returns that error."""

    def run(line):
        outcome = balance(line, code=2)
        message = outcome.err[outcome.err.index("Error: ") :].strip()
        assert not outcome.out
        assert "\n" not in message
        assert len(message.replace(str(Path.cwd()), "")) < 400
        return message

    return run


@pytest.fixture
def untaught(monkeypatch):
    """For a toy whose script stands in for one that is beyond imitation."""
    monkeypatch.setattr("tabletop_balance.simulate.learning.jobs.best_teacher", lambda *_: "")


@pytest.fixture
def unsolved(monkeypatch):
    """For a toy that stands in for a game too large to solve."""
    monkeypatch.setattr("tabletop_balance.simulate.solving.solver.Solver.attempt", lambda *_: None)
