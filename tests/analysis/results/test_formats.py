"""What users stored with a release must open in every later one. Never edit these fixtures: add new ones."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import tabletop_balance as tb
from tabletop_balance.analysis.results import formats, migrations
from tests.helpers import FIXTURES, assert_rate, pdf_pages, read_csv, win_rate

FORMATS = sorted(each.name for each in FIXTURES.glob("format-*"))
SAMPLES = sorted(each.parent.relative_to(FIXTURES).as_posix() for each in FIXTURES.glob("format-*/*/run.json"))
# How far a learned player is trusted is judged anew by each release.
JUDGED = ["std_error", "low", "high", "verdict"]


@pytest.fixture(params=FORMATS)
def stored(request):
    shutil.copytree(FIXTURES / request.param, ".", dirs_exist_ok=True)


def assert_holds_its_files(results, folder):
    """A later release may add tables, columns, and rows for new measures. All that was stored stays, in its order."""
    files = sorted(Path(folder).glob("*.csv"))
    assert files or Path(folder).name == "layered"
    for file in files:
        expected = read_csv(file).dropna(axis=1, how="all")
        if Path(folder, "learned").is_dir():
            expected = expected.drop(columns=JUDGED, errors="ignore")
        found = results.table(file.stem)[expected.columns]
        for column in {"measure", "quantity"} & set(expected.columns):
            found = found[found[column].isin(expected[column])].reset_index(drop=True)
        leeway = 1e-3 if file.parent.name == "plays" else 1e-5  # Playtests were stored with a less exact fit.
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=leeway)


def assert_repeats(results, folder):
    """A seed may give other games in each release."""
    stored, found = read_csv(f"{folder}/win_rates.csv"), results.win_rates
    names = ["players", *(["survivor", "killer"] if folder == "cards" else ["strategy"]), "by", "name"]
    assert found[names].to_dict() == stored[names].to_dict()
    assert ((found.win_rate - stored.win_rate).abs() <= 4 * (found.std_error**2 + stored.std_error**2) ** 0.5).all()
    if folder == "dice":  # Its decks decide these exactly.
        exact = ["name", "qty", "points", "chance", "ingredients"]
        pd.testing.assert_frame_equal(
            results.table("cards")[exact], read_csv("dice/cards.csv")[exact], check_dtype=False
        )


@pytest.mark.usefixtures("stored")
def test_a_game_may_gain_a_measure_but_not_lose_or_change_a_row():
    results, rows = tb.load("cards"), read_csv("cards/measures.csv")
    rows[rows.measure != "killer_cubes"].to_csv("cards/measures.csv", index=False)
    assert_holds_its_files(results, "cards")
    for other in (rows.replace({"killer_cubes": "lost"}), rows.assign(value=rows.value + 0.01)):
        other.to_csv("cards/measures.csv", index=False)
        with pytest.raises(AssertionError):
            assert_holds_its_files(results, "cards")


def test_every_older_format_has_a_migration_and_samples():
    assert list(migrations.MIGRATIONS) == list(range(1, formats.FORMAT))
    assert [f"format-{number + 1}" for number in range(formats.FORMAT)] == FORMATS


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_results_folder_opens_whole(sample):
    results = tb.load(FIXTURES / sample)
    assert_holds_its_files(results, FIXTURES / sample)
    assert "</html>" in results.report("again.html").read_text("utf-8")
    if isinstance(results, tb.Results):
        assert tb.load(results.save("copy")).summary() == results.summary()
    if "measures" in results.tables and "tournament" not in results.tables:
        assert tb.compare(FIXTURES / sample, "copy").changes.change.abs().max() == 0


@pytest.mark.usefixtures("stored")
def test_a_report_is_drawn_again_in_its_own_folder(balance):
    before = {file: file.read_bytes() for file in Path("own").glob("[!.]*")}
    for _ in range(2):
        assert not balance("report own --format pdf").err
    assert "Hare" in pdf_pages("own/report.pdf")[0]
    assert before == {file: file.read_bytes() for file in before}


@pytest.mark.usefixtures("stored")
@pytest.mark.parametrize("name", ["cards", "dice", "own"])
def test_a_study_file_with_its_decks_and_code_plays_the_same_study(name):
    assert_repeats(tb.sweep(f"{name}.toml", learned=False), name)


@pytest.mark.parametrize("stored", ["format-2"], indirect=True)
@pytest.mark.parametrize(("name", "file"), [("own", "race.py"), ("cards", "players.py")])
def test_code_is_compared_with_another_releases_by_its_files(stored, name, file):
    assert "has changed" not in tb.compare(name, tb.sweep(f"{name}.toml", learned=False)).summary()
    Path(file).write_text(Path(file).read_text("utf-8").replace("return ", "return 0 + "), "utf-8")
    assert "has changed" in " ".join(tb.compare(name, tb.sweep(f"{name}.toml", learned=False)).changes.changed)


def test_format_1_keeps_no_claim_of_symmetry_from_a_replaced_strategy():
    folder = FIXTURES / "format-1" / "layered"
    assert '"character"' in (folder / "run.json").read_text("utf-8").partition("symmetries")[2]
    assert tb.load(folder)._run.results[0].setting.symmetries == []


@pytest.mark.parametrize("stored", FORMATS[1:], indirect=True)
def test_worth_advice_and_fine_measures_are_still_told(stored):
    results = tb.load("advised")
    assert "Bargain" in results.summary()
    assert results.table("advice").changes.str.startswith("gifts=").all()
    taxes = results.measures.query("measure == 'tax'").value
    assert taxes.tolist() == pytest.approx([2 / 7000] * 2, rel=0.02)  # In thousandths, each tax would round to 0.


def test_a_stored_player_answers_as_it_did_and_plays():
    shutil.copytree(FIXTURES / "format-2", ".", dirs_exist_ok=True)
    player = tb.load("player")
    assert player.name == "learned-b0212815"
    assert player.chances("pace", {"place": 8}, seat=1, character="Fox") == pytest.approx([0.0036, 0.9964], abs=1e-5)
    results = tb.sweep("race.py", strategy="random", set={"strategy@1": player}, games=20_000)
    assert_rate(win_rate(results, 1), 0.72, rounding=0.01)


@pytest.mark.parametrize("stored", FORMATS[:2], indirect=True)
@pytest.mark.parametrize("name", ["cards", "dice", "own", "tournament"])
def test_an_earlier_releases_run_gives_the_command_that_repeats_it(stored, balance, name):
    said = [balance(line, code=2).err for line in (f"replay {name}", f"sweep --resume {name}")]
    assert all("another release of balance (1.0.0)" in each for each in said)
    (command,) = {each.partition("To repeat the run: balance ")[2] for each in said}
    balance(f"{command} --no-report --out again" + " --no-learned" * (name == "own"))
    assert_repeats(tb.load("again"), name)


def test_an_earlier_releases_unfinished_run_is_refused_and_left_whole(refused):
    folder = shutil.copytree(FIXTURES / "format-2" / "stopped", Path("run"))
    before = {file: file.read_bytes() for file in folder.iterdir()}
    for line in ("sweep --resume run", "sweep escalpo --resume --out run"):
        assert "To repeat the run: balance sweep race.py --strategy random --games 1000000000000" in refused(line)
    assert before == {file: file.read_bytes() for file in folder.iterdir()}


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
        ("replays.json", lambda file: file.write_text("{"), "the results open without it"),
        ("tallies.json", Path.unlink, "Repeat the run: "),
        ("tallies.json", edited(lambda content: content["settings"][0].update(games=7)), "tallies.json is damaged"),
        ("tallies.json", lambda file: shutil.copy(FIXTURES / "format-1/dice/tallies.json", file), "another run"),
    ],
)
def test_a_damaged_or_newer_folder(refused, file, damage, expected):
    shutil.copytree(FIXTURES / "format-1" / "cards", "run")
    damage(Path("run", file))
    assert expected in refused("report run")
