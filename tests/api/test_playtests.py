"""`balance playtests` and `tb.playtests`, from a log to a folder and back."""

import shutil
from pathlib import Path

import pytest

import tabletop_balance as tb
from tests.analysis.playtests.made_up import UNEVEN, World, as_csv, by_player
from tests.helpers import FIXTURES, pdf_pages, read_csv, write

PLAYS = World(UNEVEN).plays(40, 1)


@pytest.fixture(autouse=True)
def _log(_empty_folder):
    write("log.csv", as_csv(by_player(PLAYS)))


def test_the_folder_has_the_counts_and_opens_again(balance):
    said = balance("playtests log.csv --out real").said
    ash = [each.won for play in PLAYS for each in play.entrants if each.character == "Ash"]
    row = read_csv("real/win_rates.csv").set_index("name").loc["Ash"]
    assert (row.games, row.win_rate) == (len(ash), pytest.approx(sum(ash) / len(ash)))
    assert "All 40." in pdf_pages("real/report.pdf")[0]
    page = Path("real/report.html").read_bytes()
    assert not any(b"P1" in file.read_bytes() for file in Path("real").glob("*.[cj]s*"))
    Path("log.csv").unlink()
    assert " ".join(tb.load("real").summary().split()) in said
    balance("report real --format html --out sent")
    assert Path("sent/report.html").read_bytes() == page


def test_a_folder_of_the_first_format_opens():
    folder = FIXTURES / "playtests-1"
    assert tb.load(folder).win_rates.win_rate.tolist() == pytest.approx(read_csv(folder / "win_rates.csv").win_rate)


def test_playtests_are_not_taken_for_a_simulation(balance, refused):
    balance("playtests log.csv --out real --no-report")
    for line in ("replay real", "compare real real", "playtests log.csv --against real", "sweep --resume real"):
        assert "real holds real playtests" in refused(line)


def test_no_log_and_no_run_is_written_over(balance, refused):
    run = shutil.copytree(FIXTURES / "format-1" / "cards", "run")
    assert "is set against" in refused(f"playtests log.csv --against {run} --out run --overwrite")
    assert "choose another --out" in refused("playtests log.csv --out run").lower()
    shutil.copy("log.csv", "overall.csv")
    assert "would write over it" in refused("playtests overall.csv --out . --overwrite")


def test_a_mistake_makes_no_folder(refused):
    assert "margin" in refused("playtests log.csv --margin wide")
    assert "cannot read gone.csv" in refused("playtests gone.csv")
    assert not Path("results").exists()


@pytest.mark.parametrize("given", [{"column": "Totem"}, {"names": "no"}, {"against": 3}, {"logs": 3}, {"logs": []}])
def test_an_argument_of_the_wrong_kind_is_refused(given):
    with pytest.raises(tb.BalanceError):
        tb.playtests(**{"logs": "log.csv"} | given)


def test_a_page_replaces_only_an_unedited_page():
    found = tb.playtests("log.csv", out="real", report=False)
    page = found.report(found.report("real/report.html"))
    write(page, edited := page.read_text("utf-8").replace("Ash", "Oak"))
    with pytest.raises(tb.BalanceError, match="is in the way"):
        found.report(page)
    with pytest.warns(tb.BalanceWarning, match="keeps report.html"):
        tb.playtests("log.csv", out="real", overwrite=True)
    assert page.read_text("utf-8") == edited
