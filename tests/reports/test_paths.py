"""What is made to be sent holds no path, and no column that the game does not read."""

from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance.reports.paths import without_paths
from tests.helpers import pdf_pages, write
from tests.web.shop import SHEET, write_shop

FOLDER = "Hush's game"


def texts(results):
    page = results.report("report.html").read_text("utf-8")
    return page, " ".join(pdf_pages(results.report("report.pdf")))


def test_reports_name_files_by_no_more_than_tells_them_apart():
    game = write_shop(FOLDER)
    sheets = [str(write(f"{FOLDER}/v{cost}/shop.csv", SHEET.replace("8", cost)).resolve()) for cost in "34"]
    results = tb.sweep(game, vary={"cards": sheets}, games=1000)
    for text in texts(results):
        assert "v3/shop.csv" in text
        assert "balance sweep shop.py" in text
        assert [word for word in ("Hush", Path.cwd().name, "Unreleased") if word in text] == []
    log = write("log.csv", "play,seat,winner\n" + "".join(f"{play},1,x\n{play},2,\n" for play in range(20)))
    page = tb.playtests(log, against=results)._page().decode()
    assert ("cards=shop.csv" in page, "Hush" in page) == (True, False)
    assert "Hush" in results.summary()  # Its commands are for this computer.


@pytest.mark.parametrize("is_windows", [False, True])
def test_a_study_in_another_folder_leaves_that_folder_out(is_windows, monkeypatch):
    write_shop(FOLDER)
    study = write(f"{FOLDER}/study.toml", 'game = "shop.py"\ngames = 1000')
    monkeypatch.setattr("tabletop_balance._study.study.on_windows", lambda: is_windows)
    old, new = tb.sweep(study), tb.sweep(study, set={"extra": 1})
    for results in (old, tb.compare(old, new)):
        page = results._page().decode()
        assert ("balance sweep shop.py" in page, "Hush" in page) == (True, False)


def test_other_text_is_left_as_it_is():
    told = ["/etc/card.csv", "v1/a/deck.csv", "cd player && amplifier", "curses=/a/deck.csv"]
    assert without_paths(told, {"/a/deck.csv": "deck.csv"}) == [*told[:3], "curses=deck.csv"]
