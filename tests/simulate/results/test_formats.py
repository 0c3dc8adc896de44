"""What users stored with a release must open in every later one. Never edit these fixtures: add new ones."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.results import formats
from tests.helpers import FIXTURES, read_csv

FORMATS = sorted(each.name for each in FIXTURES.glob("format-*"))


@pytest.fixture(params=FORMATS)
def stored(request):
    shutil.copytree(FIXTURES / request.param, ".", dirs_exist_ok=True)


def assert_holds_its_files(results, folder):
    """A later release may add tables, columns, and rows for new measures. All that was stored stays, in its order."""
    files = sorted(Path(folder).glob("*.csv"))
    assert files
    for file in files:
        expected = read_csv(file).dropna(axis=1, how="all")
        found = results.table(file.stem)[expected.columns]
        for column in {"measure", "quantity"} & set(expected.columns):
            found = found[found[column].isin(expected[column])].reset_index(drop=True)
        pd.testing.assert_frame_equal(found, expected, check_dtype=False)


@pytest.mark.usefixtures("stored")
def test_a_game_may_gain_a_measure_but_not_lose_or_change_a_row():
    results, rows = tb.load("cards"), read_csv("cards/measures.csv")
    rows[rows.measure != "killer_cubes"].to_csv("cards/measures.csv", index=False)
    assert_holds_its_files(results, "cards")
    for other in (rows.replace({"killer_cubes": "lost"}), rows.assign(value=rows.value + 0.01)):
        other.to_csv("cards/measures.csv", index=False)
        with pytest.raises(AssertionError):
            assert_holds_its_files(results, "cards")


def test_an_older_format_goes_through_each_migration(monkeypatch):
    content = formats.sealed({"steps": []})
    monkeypatch.setattr(formats, "FORMAT", formats.FORMAT + 2)
    for step in (formats.FORMAT - 2, formats.FORMAT - 1):
        monkeypatch.setitem(formats.MIGRATIONS, step, lambda name, old, n=step: {"steps": [*old["steps"], (name, n)]})
    steps = [("run.json", formats.FORMAT - 2), ("run.json", formats.FORMAT - 1)]
    assert formats.unsealed(content, Path("run", "run.json")) == {"steps": steps}


def test_every_older_format_has_a_migration_and_samples():
    assert list(formats.MIGRATIONS) == list(range(1, formats.FORMAT))
    assert [f"format-{number + 1}" for number in range(formats.FORMAT)] == FORMATS


@pytest.mark.usefixtures("stored")
@pytest.mark.parametrize("folder", ["cards", "dice", "own", "tournament"])
def test_a_results_folder_opens_whole(folder):
    results = tb.load(folder)
    assert_holds_its_files(results, folder)
    assert results.report("again.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.usefixtures("stored")
@pytest.mark.parametrize("name", ["cards", "dice", "own"])
def test_a_study_file_with_its_decks_and_code_plays_the_same_games(name):
    assert_holds_its_files(tb.sweep(f"{name}.toml"), name)


@pytest.mark.usefixtures("stored")
def test_stored_games_replay_and_compare():
    assert "Round 3" in tb.load("cards").replay(200)
    assert tb.compare("cards", tb.sweep("cards.toml")).changes.same_games.all()
    assert "game 1 of 200" in tb.load("dice").replay(1, strategy="players.py:spiteful")
    assert "Hare" in tb.load("own").replay(1)


@pytest.mark.parametrize(
    ("folder", "told"), [("together", "Siege"), ("sides", "Spy"), ("shop", "Copper"), ("taught", "Hare")]
)
def test_endings_piles_and_learned_players_open_and_replay(folder, told):
    shutil.copytree(FIXTURES / "format-2", ".", dirs_exist_ok=True)
    results = tb.load(folder)
    assert_holds_its_files(results, folder)
    assert told in results.replay(1)


def edited(change):
    def damage(file):
        content = json.loads(file.read_text("utf-8"))
        change(content)
        file.write_text(json.dumps(content), "utf-8")

    return damage


@pytest.mark.parametrize(
    ("file", "damage", "expected"),
    [
        ("run.json", edited(lambda content: content.update(format=99)), "format 99, from a newer release"),
        ("run.json", edited(lambda content: content.update(seed=1)), "run.json is damaged"),
        ("run.json", lambda file: file.write_bytes(file.read_bytes()[:500]), "run.json is damaged"),
        ("run.json", lambda file: file.write_text("[]"), "run.json is damaged"),
        ("run.json", Path.unlink, "has no run.json"),
        ("tallies.json", Path.unlink, "Repeat the run: "),
        ("tallies.json", edited(lambda content: content["settings"][0].update(games=7)), "tallies.json is damaged"),
        ("tallies.json", lambda file: shutil.copy(FIXTURES / "format-1/dice/tallies.json", file), "another run"),
    ],
)
def test_a_damaged_or_newer_folder(refused, file, damage, expected):
    shutil.copytree(FIXTURES / "format-1" / "cards", "run")
    damage(Path("run", file))
    assert expected in refused("report run")
