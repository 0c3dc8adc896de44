"""What users stored with a release must open in every later one. Never edit these fixtures: add new ones."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import tabletop_balance as tb
from tests.helpers import FIXTURES, read_csv

FORMATS = sorted(each.name for each in FIXTURES.glob("format-*"))


@pytest.fixture(params=FORMATS)
def stored(request):
    shutil.copytree(FIXTURES / request.param, ".", dirs_exist_ok=True)


def assert_holds_its_files(results, folder):
    assert sorted(results.tables) == sorted(each.stem for each in Path(folder).glob("*.csv"))
    for name in results.tables:
        expected = read_csv(f"{folder}/{name}.csv").dropna(axis=1, how="all")
        pd.testing.assert_frame_equal(results.table(name)[expected.columns], expected, check_dtype=False)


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
