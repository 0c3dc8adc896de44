"""Our pipeline and Numba's own play the same stored games, behind the same guards."""

import importlib.metadata
import sys

import pytest

from tabletop_balance.simulate.compile.kernels import versions
from tests.helpers import ROOT, in_new_process, python, write

ON_BOTH = [
    "analysis/results/test_formats.py::test_a_study_file_with_its_decks_and_code_plays_the_same_games",
    "simulate/compile/kernels/test_pipelines.py::test_each_guard_stops_the_run",
    "simulate/compile/kernels/test_generated_code.py::test_arithmetic_gives_pythons_answer_or_stops_at_its_line",
]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("seat = unset", "Give it a value on every path"),
        ("seat = (0, 1)[seat + 2]", "IndexError"),
        ("seat = (seat + 2) * 2**62 % 2", "outgrow 64 bits"),
        ("seat = int(seat == 'Ana')", "compared with a name"),
    ],
)
def test_each_guard_stops_the_run(refused, line, expected):
    """The line is too rare for the trial games in plain Python to reach."""
    write(
        "rare.py",
        f"""
        import tabletop_balance as tb
        game = tb.Game("Rare", players=2)
        @game.rules
        def play(table, rules):
            seat = table.below(2)
            if table.chance(0.0):
                unset = 0
            if table.chance(0.0002):
                {line}
            return seat
        """,
    )
    message = refused("sweep rare.py --games 100k --no-report")
    assert "rare.py, line 9:" in message
    assert expected in message


@pytest.mark.parametrize(("version", "tuned"), [("0.62.1", True), ("0.68.0", True), ("0.65.0", False), ("1.0", False)])
def test_only_tested_versions_get_our_pipeline(monkeypatch, version, tuned):
    monkeypatch.delenv(versions.FALLBACK_SWITCH, raising=False)
    monkeypatch.setattr(importlib.metadata, "version", lambda _name: version)
    assert versions.is_tuned() == tuned


@pytest.mark.parametrize("switch", ["", "1"])
def test_the_fallback_loads_none_of_our_overrides(switch):
    code = """
        import sys
        from tabletop_balance.simulate.compile.kernels import calls, versions
        print(versions.is_tuned(), "tabletop_balance.simulate.compile.kernels.libraries" in sys.modules)
    """
    tuned, loaded = python(code, **{versions.FALLBACK_SWITCH: switch}).split()
    assert tuned == loaded
    assert not (switch and tuned == "True")


def test_numbas_own_pipeline_passes_the_same_tests():
    """In a process of its own, since what is compiled stays so."""
    tests = [str(ROOT / "tests" / each) for each in ON_BOTH]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    output = in_new_process(*tests, command=command, **{versions.FALLBACK_SWITCH: "1"})
    assert "passed" in output
    assert "skipped" not in output
