"""A designer's names may hold any punctuation, in every command."""

import contextlib
import json
import shlex
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance._cli.flags import pairs
from tests.helpers import stored_bytes, win_rate, write, write_deck
from tests.runs.test_long_runs import PLUGIN

NAMES = ["E=mc2", "R@t.v2", "AC/DC", "Smith, Jr", "Dr:Who=1+1", "[*?]", '"O\'Hara" $5 & <b>#_\\']
GAME = f"""
    import numpy as np
    import tabletop_balance as tb

    NAMES = {NAMES!r}
    game = tb.Game(
        "Odd: a=b/c@d", players=2, characters=NAMES, settings={{"die": dict.fromkeys(NAMES, 6) | {{NAMES[0]: 7}}}},
        measures={{"pips, a=b": "Pips."}}, split={{"pips, a=b": "character"}},
    )

    @game.rules
    def play(table, rules):
        rolls = np.array([table.roll(rules.die[table.character(seat)]) for seat in range(2)])
        table.count("pips, a=b", rolls[0], seat=0)
        return table.highest(rolls)
"""


@pytest.fixture(autouse=True)
def _game():
    write("odd.py", GAME)


@pytest.mark.parametrize("name", NAMES)
def test_a_key_ends_where_its_name_does(name):
    given = {
        f"die.{name}": "7",
        f"cards.{name}.cost": "3,4",
        f"strategy@{name}": "my.py:bold:risk=3,depth=2,random",
        f"strategy@{name}.risk": "3",
        "strategy@2": "a=b/my.py:bold",
        "cast": f"{name}/any",
    }
    assert pairs("set", [f"{key}={value}" for key, value in given.items()]) == given


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "spec", ["{}/my.py:bold", "random+{}/my.py:bold:risk=3", "random,{0}/my.py:bold,{0}/my.py:shy", "my.py:bold"]
)
def test_a_strategys_folder_may_hold_an_equals_sign(name, spec):
    write("my.py", "")
    for folder in ("draft=2", write("draft=2/my.py", "").parent.resolve()):
        given = {f"strategy@{name}": spec.format(folder)}
        assert pairs("vary", [f"{key}={value}" for key, value in given.items()]) == given


def test_the_stored_command_repeats_a_run_that_names_them_all(balance):
    fixed = {f"die.{name}": 3 + place for place, name in enumerate(NAMES)}
    fixed |= {f"strategy@{name}": "random" for name in NAMES}
    casts = [NAMES[:2], NAMES[2:4], NAMES[4:]]
    tb.sweep("odd.py", set=fixed, vary={"cast": casts}, games=200, out="first", report=False)
    command = shlex.split(json.loads(Path("first/run.json").read_text("utf-8"))["command"])
    balance(shlex.join([*command[1:], "--out", "second", "--no-report"]))
    assert stored_bytes("first") == stored_bytes("second")
    assert "Smith, Jr" in balance("replay second --where 'cast=AC/DC/Smith, Jr'").out


def test_a_default_study_tries_changes_and_a_measure_is_a_target(balance):
    assert "What to do: Change die from" in balance("sweep odd.py --set cast=E=mc2/AC/DC --no-report").said
    assert "die.E=mc2=6" in balance("tune odd.py --target 'pips a=b.E=mc2=1.6..1.9' --games 20k --no-report").said


@pytest.mark.parametrize("name", NAMES[:2])
def test_tune_mends_a_character_of_any_name(balance, name):
    words = ["tune", "odd.py", "--set", f"cast={name}/AC/DC", "--allow", f"die.{name}=4..8", "--games", "20k"]
    words += ["--set", f"die.{name}=8", "--target", "characters", "--out", "fix", "--no-report"]
    assert f"die.{name}=6" in balance(shlex.join(words)).said
    assert win_rate(tb.sweep("fix/tuned.toml"), name).win_rate == pytest.approx(0.5, abs=0.02)


def test_a_folder_of_any_name_may_hold_the_project(balance):
    project = Path("Acme, Inc", "C++ = fun")
    write(
        project / "my.py",
        PLUGIN,
    )
    write_deck(project / "deck.csv", "Itch,skull bat,2,20")
    flags = "voodoo --players 2 --strategy chaser+my.py:mine --set curses=deck.csv --games 50 --no-report"
    with contextlib.chdir(project):
        balance(f"tune {flags} --allow start.2=0,1 --out ../../fix")
    balance("sweep fix/tuned.toml --no-report --out run")
    assert "Itch" in balance("replay run 9").out
