"""`balance open`, in a real browser."""

import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

import tabletop_balance as tb
from tests.helpers import COIN, write
from tests.web.browser import FINISHED
from tests.web.shop import write_shop

MARKUP = "<img src=x onerror=alert(1)>"


def open_game(page, address, title):
    page.goto(address)
    page.get_by_role("link", name=title).click()
    page.wait_for_selector(FINISHED)


def move(page, setting, value):
    page.locator(f'[data-setting="{setting}"] [type=range]').fill(value)
    page.wait_for_selector(FINISHED)


def seat(page, number):
    return page.locator(".figures [data-by=seat] [role=row]").nth(number - 1)


def wins(row):
    return float(row.locator(".value").inner_text())


def download(page, title):
    page.locator(".menu summary").click()
    with page.expect_download() as started:
        page.locator(".menu").get_by_role("button", name=title).click()
    started.value.save_as(started.value.suggested_filename)
    return Path(started.value.suggested_filename)


def test_a_slider_moves_the_win_rates_and_a_reload_loses_nothing(page, address, designs):
    open_game(page, address, "coin.py")
    expect(seat(page, 1).locator(".verdict")).to_have_text("fair")
    for edge in ("0.9", "0.2", "0.8"):  # Only the last of these may show.
        page.locator("[data-setting=edge] [type=range]").fill(edge)
    page.keyboard.press("ArrowLeft")
    page.wait_for_selector(FINISHED)
    assert wins(seat(page, 1)) == pytest.approx(79, abs=0.5)
    expect(seat(page, 1)).to_contain_text(re.compile(r"↑ was (49|50)\.\doverpowered"))
    expect(page.locator(".chip")).to_have_text("Edge was 0.5, and is now 0.79")

    page.get_by_role("tab", name="Versions").click()
    page.get_by_label("Name of the version").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".version")).to_contain_text("Seat 1 wins")
    move(page, "edge", "0.3")
    page.get_by_role("button", name="Compare").click()
    page.reload()
    page.wait_for_selector(FINISHED)
    expect(page.locator(".changes")).to_contain_text(f"Beside “{MARKUP}”Edge was 0.79, and is now 0.3")
    expect(seat(page, 1)).to_contain_text(re.compile(r"↓ was 7[89]\.\dunderpowered"))
    expect(page.locator(".version")).to_contain_text("Seat 1 wins 79 games in 100")

    repeated = tb.sweep(download(page, "Study file").rename(designs / "downloaded.toml")).win_rates
    assert round(100 * repeated.win_rate[0], 1) == wins(seat(page, 1))
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_saved_file_refreshes_the_page_and_no_mistake_takes_the_server_down(page, address, designs):
    open_game(page, address, "fragile.py")
    write(designs / "fragile.py", COIN.replace("rules.edge", "rules.egde"))
    expect(page.get_by_role("alert")).to_contain_text("A mistake in fragile.py, line 7")
    expect(page.locator(".wrong")).to_contain_text("rules.egde")
    write(designs / "fragile.py", "import os, signal\nprint('noise')\nos.kill(os.getpid(), signal.SIGKILL)")
    expect(page.get_by_role("alert")).to_contain_text("crashed")
    write(designs / "fragile.py", COIN.replace("0.5", "0.25"))
    expect(seat(page, 1).locator(".verdict")).to_have_text("underpowered")
    expect(page.locator("[data-setting=edge] .printed")).to_have_text("printed: 0.25")


def test_a_sheet_is_replaced_edited_replayed_and_downloaded(page, address):
    page.goto(address)
    page.get_by_role("link", name="Vudù A dice game").click()
    page.get_by_label("Style of play").select_option("chasers")
    page.locator("[data-setting=goal] [type=range]").fill("2")
    page.get_by_label("Edit the sheet Curses").click()
    page.locator("[type=file]").set_input_files(write("bad.csv", "name,ingredients,points\nItch,skull bat,many"))
    expect(page.locator(".tools .problem")).to_contain_text('bad.csv, row 2, column "points"')
    mine = write("mine.csv", f"Art;Name;Points;Ingredients;Qty\na.png;{MARKUP};1;skull bat;8\nb;=Itch;1;crow crow;8")
    page.locator("[type=file]").set_input_files(mine)
    expect(page.get_by_label("Name, row 2", exact=True)).to_have_value(MARKUP)
    page.get_by_label("Points, row 3").fill("x")
    expect(page.get_by_label("Points, row 3")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Points, row 3").fill("2")
    expect(page.locator(".changes")).to_contain_text("Curses: ")

    page.get_by_role("tab", name="Replay").click()
    expect(page.locator(".story")).to_contain_text(re.compile(f"Set-up.*({re.escape(MARKUP)}|=Itch).*Turn 1"))
    expect(page.locator(".felt .die")).not_to_have_count(0)
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".replay")).to_contain_text("Step 2 of")
    expect(page.locator(".story")).not_to_contain_text("draws a curse")
    page.get_by_label("Show").select_option(label="what seat 2 saw")
    expect(page.locator(".story")).to_contain_text(re.compile(r"Seat 1 draws a curse\.\s*Seat 2 draws the curse"))

    uploaded = mine.read_text("utf-8")
    assert download(page, "The changed sheet").read_text("utf-8") == uploaded.replace("=Itch;1", "=Itch;2")
    assert sorted(zipfile.ZipFile(download(page, "Study file")).namelist()) == [
        "mine-curses-changed.csv",
        "voodoo.toml",
    ]
    assert page.locator("img").count() == 0


def test_a_fix_is_found_and_tried(page, address, designs):
    rules = COIN.replace('{"edge": 0.5}', '{"faces": 4, "idle": 0.5}').replace("rules.edge", "rules.faces / 6")
    write(designs / "die.py", rules)
    open_game(page, address, "die.py")
    page.get_by_role("tab", name="Find a fix").click()
    page.get_by_role("button", name="Find a fix").click()
    expect(page.locator(".tools .finding").filter(has_text="What should change?")).not_to_contain_text("=")
    page.get_by_label("Idle, typed").fill("0.75")  # It is changed after the search, and must stay.
    page.get_by_role("button", name="Try this fix").click()
    expect(page.locator(".chip")).to_have_text(["Faces was 4, and is now 3", "Idle was 0.5, and is now 0.75"])
    expect(seat(page, 1).locator(".verdict")).to_have_text("fair")


SOLO = """import tabletop_balance as tb

game = tb.Game("Toss", players=1, characters=["Ash", "Elm"], settings={"prize": 200})


@game.rules
def play(table, rules):
    return table.highest([table.roll(6) + (rules.prize if table.character(0) == 0 else 0)])
"""


def test_a_solo_game_shows_its_scores(page, address, designs):
    write(designs / "toss.py", SOLO)
    open_game(page, address, "toss.py")
    move(page, "prize", "300")
    assert wins(page.locator("[data-by=score] [role=row]")) == pytest.approx(153.5, abs=1)
    expect(page.locator("[data-by=character] [role=row]").first).to_contain_text("Ash303.5↑ was 203.5overpowered")


def test_a_folder_of_playtests_opens_as_its_report(page, address, designs):
    tb.playtests(write("log.csv", "play,character,winner\n1,Ash,x\n1,Elm,"), out=designs / "real", report=False)
    page.goto(address)
    page.get_by_role("link", name="Real playtests").click()
    expect(page.locator(".report .finding").first).to_contain_text("Are the characters fair?")
    assert page.get_by_role("alert").count() == 0


def test_a_run_whose_game_is_gone_still_shows_its_report(page, address):
    page.goto(address)
    expect(page.get_by_role("link", name="coin.py")).to_be_visible()
    assert page.get_by_role("link", name="notes.py").count() == 0
    page.get_by_role("link", name="results/old").click()
    expect(page.get_by_role("alert")).to_contain_text("race.py")
    expect(page.locator(".report .finding").first).to_be_visible()


def test_whatever_discards_work_can_be_undone_and_a_double_click_acts_once(page, address, designs):
    write_shop(designs)
    open_game(page, address, "shop.py")
    page.get_by_label("Extra, typed").fill("1")
    page.get_by_role("tab", name="Cards").click()
    rows, changes, undo = (
        page.locator(".sheet tbody tr"),
        page.locator(".chip"),
        page.locator(".toast").get_by_text("Undo"),
    )
    page.get_by_label("Remove row 2").dblclick()
    expect(changes).to_have_text(["Extra was 0, and is now 1", "Cards: Hut is removed"])
    page.get_by_label("Remove row 2").click()
    expect(page.locator(".figures [role=alert]")).to_contain_text("cannot be played with this change")
    undo.click()
    expect(rows).to_have_count(2)

    page.get_by_role("tab", name="Versions").click()
    page.get_by_role("button", name="Keep this version").dblclick(delay=100)
    page.get_by_role("button", name="Reset all").click()
    expect(page.locator(".changes")).to_contain_text("as printed")
    page.reload()
    page.get_by_role("button", name="Undo").click()
    expect(changes).to_have_count(2)
    page.keyboard.press("Control+Shift+Z")
    expect(changes).to_have_count(0)
    expect(page.locator(".version")).to_have_count(1)
    page.get_by_role("button", name="Delete").click()
    undo.click()
    expect(page.locator(".version")).to_contain_text("Extra: 1, Cards edited")

    page.get_by_label("Extra, typed").fill("-100000")
    assert page.get_by_label("Extra, typed").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_two_downloads_both_arrive(page, address):
    open_game(page, address, "coin.py")
    names = []
    page.on("download", lambda started: names.append(started.suggested_filename))
    with page.expect_download(lambda started: started.suggested_filename.endswith(".zip")):
        for title in ("Report, as a web page", "Figures"):
            page.locator(".menu summary").click()
            page.locator(".menu").get_by_role("button", name=title).click()
    assert names == ["coin-report.html", "coin-figures.zip"]
