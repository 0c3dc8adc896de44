import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

import tabletop_balance as tb
from tabletop_balance._study import grid
from tabletop_balance._study.study import Study
from tests.helpers import USUAL, USUAL_FLAGS, python, read_csv, stored_bytes, write

SMALL = f"sweep {USUAL_FLAGS} --games 1000 --no-report"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("escalpo --players 7", "takes 3 to 6 players"),
        ("escalpo --players 6..3", "is empty"),
        ("escalop", 'Did you mean "escalpo"?'),
        ("mygame", "its file's whole name, ending in .py"),
        ("--mode esential", 'Did you mean "essential"?'),
        ("--killer huntr", 'Did you mean "hunter"?'),
        ("--killer hunter:laen=2", 'Did you mean "lean"?'),
        ("--killer greedy", "Pass it with --survivor"),
        ("--survivor greedy:lean=-1", "cannot be negative"),
        ("--survivor greedy:lean=nan", "must be a number"),
        ("--set bonsu=2", 'Did you mean "bonus"?'),
        ("--set bonus", "KEY=VALUE"),
        ("--set bonus=1.5", "not a whole number"),
        ("--set cast=Zeca/Zeca", "named twice"),
        ("--set preferred.Zeca=tnet", 'Did you mean "tent"?'),
        ("--mode basic --set killing=round", "only where mode is essential"),
        ("--players 3 --set start.5=1", "a seat that no table in this run has"),
        ("--set bonus=1 --vary bonus=1,2", "both set and varied"),
        ("voodoo --killer hunter", "--strategy"),
        ("--games 0", "not a whole number"),
        ("--games 1.5", "not a whole number"),
        ("--threads 0", "threads"),
        ("--seed -1", "seed"),
        ("voodoo --vary goal=1..500 --vary dice=2..8", "42,000 settings, and the limit is 2,000"),
        ("missing.toml", "cannot read missing.toml"),
        ("missing.py", "there is no file missing.py"),
    ],
)
def test_a_mistake_is_refused_before_any_work(refused, monkeypatch, flags, expected):
    monkeypatch.setattr("tabletop_balance.simulate.setting.Setting.prepare", None)
    assert expected in refused(f"sweep {flags}")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("out", ["taken", "taken/inside"])
def test_an_unwritable_out(refused, out):
    write("taken", "mine")
    assert "taken" in refused(f"{SMALL} --out {out}")
    assert Path("taken").read_text() == "mine"


@pytest.mark.parametrize("typed", ["2000000", "2_000_000", "2e6", "2M", "2,000,000", "2000k"])
def test_ways_to_write_a_count(typed):
    assert Study().updated(games=typed).games == 2_000_000


def test_results_are_never_overwritten_unasked(balance, refused):
    balance(f"{SMALL} --out run")
    before = stored_bytes("run")
    write("run/notes.txt", "mine")
    assert "--overwrite" in refused(f"{SMALL} --out run --seed 1")
    assert stored_bytes("run") == before
    balance(f"{SMALL} --out run --seed 1 --overwrite")
    assert stored_bytes("run") != before
    assert Path("run/notes.txt").read_text() == "mine"


def test_each_run_gets_its_own_folder(balance):
    balance(SMALL)
    balance(SMALL)
    assert len(list(Path("results").glob("*/win_rates.csv"))) == 2


def test_the_files_hold_what_python_returns(balance):
    outcome = balance(f"{SMALL} --out run")
    assert "Playing 1,000 games" in outcome.err
    assert outcome.out.startswith("Por favor")
    results = tb.sweep("escalpo", **USUAL, games=1000)
    setting = ["game", "mode", "players", "survivor", "killer", "strategy"]
    rates = ["by", "name", "games", "win_rate", "std_error", "low", "high", "fair", "verdict"]
    for name, columns in {"win_rates": rates, "measures": ["measure", "value", "low", "high"]}.items():
        stored = read_csv(f"run/{name}.csv")
        assert list(stored.columns) == [*setting, *columns]
        pd.testing.assert_frame_equal(stored[columns], results.table(name)[columns], check_dtype=False)
        assert tb.load("run").table(name).equals(results.table(name))


def test_results_from_python_can_be_saved_later(balance):
    balance(f"{SMALL} --out run")
    results = tb.sweep("escalpo", **USUAL, games=1000)
    results.save("saved")
    assert stored_bytes("saved") == stored_bytes("run")
    with pytest.raises(tb.BalanceError, match="already holds"):
        results.save("saved")


def test_the_stored_command_repeats_the_run(balance):
    balance(f"{SMALL} --out first --seed 9 --set cast=Zeca/Bocão --vary killer.lean=1,2")
    command = json.loads(Path("first/run.json").read_text("utf-8"))["command"]
    balance(shlex.join(shlex.split(command)[1:]) + " --out second --no-report")
    assert stored_bytes("first") == stored_bytes("second")


def test_the_default_study_skips_styles_that_a_mode_makes_identical():
    settings = [each for each in grid.plan(Study(learned=False), grid.builders(Study())) if not each.experiment]
    assert {(each.game.name, each.players) for each in settings} == {
        (game, players) for game in ("escalpo", "voodoo") for players in (3, 4, 5, 6)
    }
    killers = {}
    for each in settings:
        if each.game.name == "escalpo" and each.players == 4:
            killers.setdefault(each.rules["mode"], []).append(each.strategies["killer"].spec)
    assert killers == {
        "basic": ["random"],
        "intermediate": ["random", "hunter:lean=3", "hunter:lean=3,focus=4", "optimal"],
        "essential": [
            "random",
            "hunter:lean=3",
            "forgetful:lean=3",
            "habit:lean=3",
            "hunter:lean=3,focus=4",
            "optimal",
        ],
    }


@pytest.mark.parametrize(
    ("flags", "code", "expected"),
    [("--games 1M", 0, "passed"), ("--games 1M --set bonus.Zeca=3", 1, "failed"), ("--games 100", 3, "undecided")],
)
def test_check_is_a_gate(balance, flags, code, expected):
    assert f"Check {expected}" in balance(f"sweep {USUAL_FLAGS} --no-report --check {flags}", code).out


def test_rules_tells_printed_from_assumed(balance):
    assert "preferred.Zeca steal printed" in balance("rules escalpo").said
    assert "break_chance 0.05 assumed" in balance("rules voodoo").said


def test_strategies_lists_parameters_and_a_line_each(balance):
    said = balance("strategies").said
    assert "hunter:lean=3,focus=1 Counts cards" in said
    assert "planner:worth=0.5,cards=2 Plays the turn" in said


def test_init_replaces_nothing(balance, refused):
    write("study.toml", "mine")
    balance("init")
    assert Path("study.toml").read_text() == "mine"
    assert "never replaced" in refused("init")


@pytest.mark.parametrize("arguments", [["--help"], ["odds", "skull"]])
def test_quick_commands_load_no_heavy_library(arguments):
    loaded = python(f"""
        import sys
        from tabletop_balance._cli import run
        run({arguments})
        print("loaded:", sorted({{"numpy", "numba", "pandas", "scipy", "matplotlib"}} & set(sys.modules)))
    """)
    assert "loaded: []" in loaded
