"""The public functions with wrong arguments, their results in other processes, and the commands that they print."""

import copy
import json
import multiprocessing
import pickle
from pathlib import Path

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance._study.study import Study
from tabletop_balance.simulate import shell
from tests.helpers import USUAL, USUAL_FLAGS, write

SMALL = {**USUAL, "games": 200}
ODD = [object(), b"x", [[object()]], {1: object()}, "a\0b", np.array(-1.5), np.array([[1.5, 2.5]]), float("nan")]
SHARED = "game players mode survivor killer strategy set games seed threads"


@pytest.fixture(scope="module")
def results():
    return tb.sweep("escalpo", **SMALL)


def escapes(call, values):
    """The values that do not end in a BalanceError."""
    found = []
    for value in values:
        try:
            call(value)
            found.append((value, "accepted"))
        except tb.BalanceError:
            pass
        except Exception as error:
            found.append((value, repr(error)))
    return found


@pytest.mark.parametrize(
    ("function", "names"),
    [
        (tb.sweep, f"{SHARED} vary precision margin experiments out report overwrite resume"),
        (tb.tournament, f"{SHARED} out report overwrite resume"),
        (tb.tune, f"{SHARED} allow target margin out report overwrite resume"),
    ],
)
def test_a_wrong_argument_to_a_run(function, names):
    usual = {"game": "escalpo", **SMALL}
    found = {name: escapes(lambda odd, name=name: function(**usual | {name: odd}), ODD) for name in names.split()}
    assert {name: each for name, each in found.items() if each} == {}
    assert not list(Path().iterdir())


def test_a_wrong_argument_to_anything_else(results):
    calls = [tb.load, tb.odds, results.save, results.report, results.table, results.figure, results.replay]
    calls += [lambda odd: tb.compare(odd, results), lambda odd: tb.compare(results, odd)]
    calls += [lambda odd: tb.odds("skull", dice=odd), lambda odd: tb.odds("skull", reroll=[odd])]
    assert not {place: found for place, call in enumerate(calls) if (found := escapes(call, [*ODD, None, -5]))}
    calls = [lambda odd, name=name: tb.solve(**{name: odd}) for name in ("players", "mode", "killer", "set")]
    calls += [lambda odd: results.save("run", overwrite=odd), lambda odd: tb.sweep(out=odd)]
    assert not {place: found for place, call in enumerate(calls) if (found := escapes(call, [*ODD, -5]))}
    assert not escapes(tb.load, ["x" * 5000, "~nobody-at-all/run", results])
    assert not list(Path().iterdir())


def test_every_result_survives_a_pickle(results):
    tournament = tb.tournament("escalpo", **SMALL | {"killer": ["hunter", "random"]})
    tuning = tb.tune("escalpo", **SMALL, allow={"bonus": [1, 2]})
    for found in (results, tournament, tuning, tb.compare(results, results)):
        said, twin = found.summary(), pickle.loads(pickle.dumps(found))
        assert twin.summary() == said
        assert all(twin.table(name).equals(found.table(name)) for name in found.tables)
    assert pickle.loads(pickle.dumps(results)).replay(3) == results.replay(3)
    assert copy.deepcopy(results)._settings == results._settings


def test_a_worker_process_returns_its_results(results):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(tb.sweep, ["escalpo"], SMALL).win_rates.equals(results.win_rates)


@pytest.mark.parametrize(
    ("word", "in_cmd", "in_powershell"),
    [
        (r"results\Bocão", r"results\Bocão", r"results\Bocão"),
        (r"C:\My Games\run", r'"C:\My Games\run"', r'"C:\My Games\run"'),
        ("Ann's", '"Ann\'s"', '"Ann\'s"'),
        ("3,4", '"3,4"', '"3,4"'),
        ("R&D", '"R&D"', '"R&D"'),
        ("it's $5", '"it\'s $5"', "'it''s $5'"),
        ("a%b%c", '"a"^%"b"^%"c"', '"a%b%c"'),
    ],
)
def test_quoting_on_windows(monkeypatch, word, in_cmd, in_powershell):
    monkeypatch.setattr(shell.sys, "platform", "win32")
    monkeypatch.setenv("PROMPT", "$P$G")
    assert shell.command_line("balance", word) == f"balance {in_cmd}"
    monkeypatch.delenv("PROMPT")
    assert shell.command_line("balance", word) == f"balance {in_powershell}"


def test_on_windows_a_command_names_its_files_in_full(monkeypatch):
    study, deck = Study(folder=Path("my games")).updated(set={"curses": "a.csv"}), Path("my games/a.csv").resolve()
    monkeypatch.setattr(shell.sys, "platform", "win32")
    assert study.command("sweep").startswith(f'balance sweep --set "curses={deck}"')


def test_init_quotes_its_advice_and_avoids_names_that_windows_keeps(balance):
    assert "con_game.py" in balance("init 'my games' --game con").out
    assert shell.command_line(Path("my games/study.toml")) in balance("init 'my games'").out.splitlines()[-1]


def test_an_axis_given_as_a_what_if_is_recorded(balance):
    def study_of(line):
        balance(f"{line} --games 10 --no-report --out run --overwrite")
        return json.loads(Path("run/run.json").read_text("utf-8"))

    assert "compared" not in study_of(f"sweep {USUAL_FLAGS}")["study"]
    write("far/study.toml", 'game = "escalpo"\nsurvivor = "greedy"\nkiller = "hunter"\n[vary]\nplayers = [3, 4]')
    run = study_of("sweep far/study.toml --vary mode=basic,essential")
    assert run["study"]["compared"] == ["players", "mode"]
    assert study_of(run["command"].removeprefix("balance "))["study"]["compared"] == ["players", "mode"]
    assert "What does mode change?" in " ".join(tb.load("run").summary().split())
    assert "compared" not in study_of("sweep far/study.toml --players 3 --mode basic")["study"]
