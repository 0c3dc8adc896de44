"""The compile cache, seen from fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tabletop_balance.simulate import cache
from tests.helpers import BALANCE, COIN, ROOT, USUAL_FLAGS, python, stored_bytes, write


def compiles(flags, **environment):
    """Whether a sweep in a new process imports Numba, or makes machine code of its own."""
    code = f"""
        import sys
        from tabletop_balance._cli import run
        from tabletop_balance.simulate.compile import machine
        made, make = [], machine.object_code
        machine.object_code = lambda text: made.append(text) or make(text)
        assert run("sweep {flags} --games 1000 --no-report --overwrite --out run".split()) == 0
        print("compiled:", bool(made) or "numba" in sys.modules)
    """
    return "compiled: True" in python(code, **environment)


@pytest.mark.parametrize("flags", [USUAL_FLAGS, "voodoo --players 3 --strategy planner"])
def test_a_second_run_compiles_nothing(flags):
    compiles(flags)
    first = stored_bytes("run")
    assert not compiles(flags)
    assert stored_bytes("run") == first


def test_the_learners_cached_code_loads_without_the_compiler():
    code = """
        import sys
        from tabletop_balance.simulate.learning import memory, optimiser
        memory.compiled_choice(), optimiser.compiled_update()
        print("numba" in sys.modules)
    """
    python(code)
    assert python(code).split() == ["False"]


def test_cached_code_that_needs_the_c_librarys_mathematics_has_it_bound():
    write(
        "coin.py",
        COIN.replace("rules.edge", "math.exp(-rules.edge)").replace("import tabletop", "import math, tabletop"),
    )
    compiles("coin.py")
    cold = stored_bytes("run")
    assert not compiles("coin.py")
    assert stored_bytes("run") == cold


def test_two_runs_at_once_and_a_damaged_file():
    write("coin.py", COIN)
    own = {"BALANCE_CACHE_DIR": str(Path("cache").resolve())}
    command = [*BALANCE, "sweep", "coin.py", "--games", "1000", "--no-report", "--out"]
    runs = [subprocess.Popen([*command, name], env=os.environ | own) for name in ("one", "two")]
    assert [run.wait(300) for run in runs] == [0, 0]
    assert not compiles("coin.py", **own)
    for entry in Path("cache").iterdir():
        entry.write_bytes(entry.read_bytes()[:-100])
    assert compiles("coin.py", **own)
    assert stored_bytes("run") == stored_bytes("one") == stored_bytes("two")


def test_an_upgrade_is_noticed_and_the_install_is_never_written_to():
    package = Path("site", "tabletop_balance").resolve()
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "balance", package, ignore=ignore)
    for folder in ("simulate", "strategies", "analysis", "reports"):
        shutil.copytree(ROOT / folder, package / folder, ignore=ignore, dirs_exist_ok=True)
    files = sorted(package.rglob("*"))
    write("coin.py", COIN)
    copy = {"PYTHONPATH": str(package.parent), "PYTHONDONTWRITEBYTECODE": "1"}
    compiles("coin.py", **copy)
    path, fraction = package / "simulate" / "rng.py", "(self.word() + 0.5)"
    path.write_text(path.read_text("utf-8").replace(fraction, f"0 * {fraction}"), "utf-8")  # The upgrade rigs the coin.
    assert compiles("coin.py", **copy)
    assert b",seat,1,1000,1," in stored_bytes("run")["win_rates.csv"]
    assert sorted(package.rglob("*")) == files


@pytest.mark.skipif(sys.platform != "linux", reason="the cache follows HOME only on Linux")
def test_an_unwritable_home():
    write("coin.py", COIN)
    home = str(write("not-a-folder", "").resolve() / "home")
    Path("temporary").mkdir()
    homeless = {
        "BALANCE_CACHE_DIR": "",
        "HOME": home,
        "XDG_CACHE_HOME": home,
        "TMPDIR": str(Path("temporary").resolve()),
    }
    assert compiles("coin.py", **homeless)
    assert not compiles("coin.py", **homeless)


def test_a_cache_that_cannot_be_written_costs_only_time(monkeypatch):
    monkeypatch.setenv("BALANCE_CACHE_DIR", str(write("not-a-folder", "")))
    cache.keep("key", b"content")
    assert cache.fetch("key") is None
