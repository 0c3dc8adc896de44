"""Versions and drafts, which the server keeps on disk."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tabletop_balance._api.workbench import Workbench
from tabletop_balance._web import requests, sources
from tabletop_balance._web.shelf import FORMAT, Shelf
from tabletop_balance.reports.render.html_shell import to_json
from tabletop_balance.simulate.errors import BalanceError
from tests.helpers import FIXTURES, write
from tests.web.browser import FINISHED, serving
from tests.web.shop import SHEET, write_shop

START = {"players": 2, "style": {"strategy": "random play"}, "values": {}, "sheets": {}, "margin": 1}


def expect_wins(page, wins):
    expect(page.locator(".figures h3")).to_contain_text(re.compile(f"Seat (1 wins {wins}|2 wins {100 - wins}) games"))
    page.wait_for_selector(FINISHED)


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def keep(page, name):
    tab(page, "Versions")
    page.get_by_label("Name of the version").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".version strong").first).to_have_text(name)


def test_work_outlives_an_older_tab_a_saved_sheet_another_port_and_a_renamed_folder(page):
    write_shop("draft")
    with serving("shop.py", folder="draft") as address:
        older = page.context.new_page()
        older.goto(address)
        expect_wins(older, 80)
        tab(older, "Cards")
        assert not Path("draft/.balance").exists()

        page.goto(address)
        tab(page, "Cards")
        page.get_by_label("Cost, row 3").fill("3")
        expect_wins(page, 30)
        keep(page, "Cheap castle")
        tab(older, "Findings")
        keep(older, "Printed")
        expect(older.locator(".version strong")).to_have_text(["Printed", "Cheap castle"])
        older.close()

        write("draft/shop.csv", SHEET.replace("Hut,2", "Inn,4,2,\nHut,1"))
        expect(page.locator(".toast")).to_contain_text("A file was saved")
        tab(page, "Cards")
        expect(page.get_by_label("Cost, row 4")).to_have_value("3")
        expect(page.get_by_label("Cost, row 3")).to_have_value("1")
        expect(page.locator(".edited")).to_have_count(1)
        page.get_by_label("Remove row 5").click()
        with page.expect_download() as started:
            page.locator(".tools").get_by_role("button", name="Download").click()
        assert started.value.suggested_filename == "shop.csv"
        downloaded = Path(started.value.path()).read_text("utf-8")
        assert downloaded == "Name,Cost,Points,Text\nInn,4,2,\nHut,1,1,+1 Card\nCastle,3,6,Unreleased\n"
        page.goto("about:blank")

    Path("draft").rename("final")
    with serving("shop.py", folder="final") as address:
        page.goto(address)
        expect_wins(page, 30)
        tab(page, "Versions")
        expect(page.locator(".version strong")).to_have_text(["Printed", "Cheap castle"])
        page.get_by_role("button", name="Open").first.click()
        expect_wins(page, 80)
        page.goto("about:blank")


def test_what_a_browser_holds_in_format_1_is_taken_in_once(page):
    source = sources.named(str(write_shop()))
    held = (FIXTURES / "page-state-1-sheets.json").read_text("utf-8")
    from_elsewhere = (FIXTURES / "page-state-1.json").read_text("utf-8")
    with serving() as address:
        page.goto(address)
        stored = {f"balance:{source.id}:Shop": held, "balance:0123456789ab:Shop": from_elsewhere}
        page.evaluate("stored => Object.assign(localStorage, stored) && null", stored)
        page.get_by_role("link", name="shop.py").click()
        expect_wins(page, 70)
        expect(page.locator(".changes")).to_contain_text("Beside “Cheap castle”")
        assert sorted(page.locator(".version strong").all_inner_texts()) == ["Cheap castle", "Loaded", "Uploaded"]
        page.locator(".version", has_text="Uploaded").get_by_role("button", name="Open").click()
        expect_wins(page, 10)

        for name, left in (("Loaded", 2), ("Cheap castle", 1)):
            page.locator(".version").filter(has=page.get_by_text(name, exact=True)).get_by_text("Delete").click()
            expect(page.locator(".version")).to_have_count(left)
        page.reload()
        expect(page.locator(".version strong")).to_have_text(["Uploaded"])
        page.goto("about:blank")


@pytest.fixture
def shelf():
    return Shelf(sources.named(str(write_shop())), "Shop")


def names(shelf):
    return [version["name"] for version in shelf.read({})["versions"]]


def draft_of(extra):
    return {"start": START, "draft": START | {"values": {"extra": extra}}}


def test_format_2_opens_whole(shelf, tmp_path):
    shutil.copytree(FIXTURES / "page-state-2", ".balance")
    kept = json.loads(to_json(shelf.read({})))
    bench = Workbench(str(Path("shop.py").resolve()), tmp_path, uploads=Path(".balance/uploads"))
    cheap, uploaded = kept["versions"]
    assert (names(shelf), kept["against"], kept["problems"]) == (["Cheap castle", "Uploaded"], cheap["id"], [])
    assert (kept["draft"]["values"], cheap["findings"]) == ({"extra": 1}, ["Seat 1 wins 30 games in 100; fair is 50"])
    files = [bench.sheet_file(requests.draft(each["draft"]), "cards").content for each in (kept, cheap, uploaded)]
    assert [file.decode().replace("\r", "") for file in files] == [
        SHEET.replace("8", "6").replace("5,3", "5,9") + "New card 4,5,9,\n",
        SHEET.replace("8", "3"),
        "points;cost;name\n6;1;Castle\n",
    ]


def test_an_older_tab_that_moves_a_slider_makes_a_version_of_the_draft_that_it_never_saw(shelf):
    seen = shelf.save(draft_of(1), "new", shelf.read({}).get("seen"))
    shelf.save(draft_of(2), "new", seen)
    shelf.save({"against": None}, "old", None)
    assert names(shelf) == []
    shelf.save(draft_of(3), "old", None)
    kept = shelf.read({})
    assert [each["draft"]["values"] for each in (kept, *kept["versions"])] == [{"extra": 3}, {"extra": 2}]


def test_a_deleted_version_is_not_brought_back_by_its_findings(shelf):
    shelf.keep("Idea", START)
    (version,) = shelf.read({})["versions"]
    shelf.delete(version["id"])
    shelf.note(version["id"], ["Every seat is fair"])
    assert names(shelf) == []
    with pytest.raises(BalanceError, match="no such version"):
        shelf.delete("../../shop")


def test_a_browsers_draft_does_not_replace_the_one_on_disk(shelf):
    shelf.save(draft_of(1), "tab", None)
    for _ in range(2):
        shelf.take_in(json.loads((FIXTURES / "page-state-1.json").read_text("utf-8")))
    assert (shelf.read({})["draft"]["values"], names(shelf)) == (
        {"extra": 1},
        ["Draft that the browser kept", "Loaded"],
    )


def test_versions_follow_a_renamed_file_or_game_but_not_a_copy(shelf):
    shelf.keep("Idea", START)
    shutil.copy("shop.py", "copy.py")
    assert names(Shelf(sources.named("copy.py"), "Shop")) == []
    Path("shop.py").rename("store.py")
    assert names(Shelf(sources.named("store.py"), "Shop")) == ["Idea"]
    assert names(Shelf(sources.named("copy.py"), "Shop")) == []
    assert names(Shelf(sources.named("store.py"), "Store")) == ["Idea"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [('{"format": 2, "na', "is damaged"), ("[]", "is damaged"), (f'{{"format": {FORMAT + 1}}}', "a later release")],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(shelf, content, problem):
    shelf.keep("Idea", START)
    file = write(".balance/shop.py/draft.json", content)
    assert (names(shelf), problem in shelf.read({})["problems"][0]) == (["Idea"], True)
    with pytest.raises(BalanceError, match=problem):
        shelf.save(draft_of(1), "tab", None)
    assert file.read_text("utf-8") == content
