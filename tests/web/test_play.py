"""`balance play` in a browser."""

import random
import re

import pytest
from playwright.sync_api import expect

from tests.helpers import ROOT, write
from tests.playing import SECRET_CARDS, SECRETS, rows_of
from tests.web.browser import serving

MARKUP = "<img src=x onerror=alert(1)>"
GRID = """
import tabletop_balance as tb

game = tb.Game("Rows", players=2)
game.grid("field", 3, 3)
game.counter("stones", on="field", per_seat=True)
put = game.decision("put", options="field")


@game.rules
def play(table, rules):
    for turn in range(9):
        space = table.choose(put, turn % 2, allowed=lambda space: not table.stones[:, space].any())
        table.stones[turn % 2, space] = 1
        if rules.field.line(space, table.stones[turn % 2]) == 3:
            return turn % 2
    return table.highest([0, 0])
"""


def settle(page):
    page.wait_for_selector(".play[aria-busy=false]")


def press(page, name):
    page.get_by_role("button", name=re.compile(f"^{name}")).click()
    settle(page)


def seat_two_people(page):
    page.get_by_label("Seat 2: who plays").select_option(label="A person")
    page.get_by_label("Seat 2: name").fill(MARKUP)


def test_a_game_by_clicks_and_keys_outlasts_a_second_tab_an_edit_and_a_restart(page):
    write("rows.py", GRID)
    write("rows.toml", 'game = "rows.py"\nstrategy = ["random", "learned:effort=0.01"]')
    with serving("rows.toml", command="play") as address:
        page.goto(address)
        seat_two_people(page)
        page.get_by_label("Hide the table").uncheck()
        press(page, "Start the game")
        press(page, "a1")
        other = page.context.new_page()
        other.goto(address)
        press(other, "a2")
        press(page, "c3")
        expect(page.locator(".notice")).to_contain_text("another tab")
        expect(page.locator(".space .token")).to_have_count(2)
        other.close()

        for key in ("ArrowRight", "ArrowRight", "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_label("c1, 1 stones of seat 1")).to_be_visible()
        page.keyboard.press("u")
        expect(page.locator(".space .token")).to_have_count(2)
        write("rows.py", GRID.replace('"field", 3, 3', '"field", 4, 3'))
        expect(page.locator(".space")).to_have_count(12)
        expect(page.locator(".space .token")).to_have_count(2)
        page.goto("about:blank")
    with serving("rows.toml", command="play") as address:
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(address)
        for space in ("b1", "b2"):
            press(page, space)
        page.keyboard.press("h")
        expect(page.locator(".hint")).to_contain_text(re.compile(r"Your chance of winning\d+%"))
        expect(page.locator(".space.best")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        press(page, "c1")
        expect(page.locator(".turn h2")).to_have_text("Player 1 wins")
        press(page, "See where it swung")
        expect(page.locator(".review [role=img]")).to_have_attribute("aria-label", re.compile(r"(\d+%, ){3}100%"))
        with page.expect_download() as download:
            press(page, "Download the log")
        rows = rows_of(download.value.path())
        assert [(row["player"], row["winner"], row["hints"]) for row in rows] == [
            ("Player 1", "yes", "1"),
            (MARKUP, "no", "1"),
        ]
        page.goto("about:blank")


def sit_down(page, address, title):
    page.goto(f"{address}#games/0/play")
    page.get_by_role("link", name=title).click()
    settle(page)
    if not page.locator(".seating").count():
        press(page, "New game")


def test_people_play_on_while_the_first_hint_trains(page, address, designs):
    write(designs / "rows.py", GRID)
    write(designs / "slow.toml", 'game = "rows.py"\nstrategy = ["random", "learned:effort=50"]')
    sit_down(page, address, "slow.toml")
    press(page, "Start the game")
    press(page, "Hint")
    expect(page.locator("aside")).to_contain_text("Training the player")
    press(page, "b2")
    expect(page.locator(".space .token")).to_have_count(2)
    press(page, "Stop training")
    expect(page.locator("aside")).not_to_contain_text("Training")


def test_a_shared_screen_is_curtained_and_a_position_becomes_a_test(page, address, designs):
    write(designs / "secrets.csv", re.sub(r"Card (\d)", rf"{MARKUP}\1", SECRET_CARDS))
    write(designs / "hidden.py", SECRETS)
    sit_down(page, address, "hidden.py")
    seat_two_people(page)
    press(page, "Start the game")
    expect(page.locator(".curtain")).to_contain_text(MARKUP)
    press(page, "Show my table")
    theirs = page.locator(".own .face .title").inner_text()
    assert MARKUP in theirs
    press(page, "2")
    expect(page.locator(".felt")).to_have_count(0)
    page.reload()
    press(page, "Show my table")
    expect(page.locator(".own .face")).to_contain_text("Worth")
    assert theirs not in page.locator("body").text_content()

    press(page, "That is not my rule")
    page.get_by_label("What should have happened?").fill('Bets are open.\n"""')
    press(page, "Save it as a test")
    expect(page.locator("dialog")).to_contain_text("test_hidden_rule_1.py")
    assert (designs / "test_hidden_rule_1.py").read_text("utf-8").startswith('# Bets are open. """\n')


def test_every_kind_of_component_is_drawn_and_can_be_clicked(page, address):
    for name, drawn in (("fenmark", ".map line"), ("hedgerows", ".hex .space"), ("saltmarsh", ".list .space")):
        sit_down(page, address, f"{name}.py")
        press(page, "Start the game")
        for _ in range(6):
            page.locator(".option:not(.passing)").first.click()
            settle(page)
        assert page.locator(drawn).count() > 10
        assert page.locator(".space .token").count() > 0


SHORT = ("duel.py", "shut_the_box.py", "A card game")
TITLES = [*sorted(each.name for each in (ROOT / "examples").glob("*.py")), "A card game", "A dice game"]


@pytest.mark.parametrize(
    "title", [pytest.param(each, marks=[pytest.mark.long] * (each not in SHORT)) for each in TITLES]
)
def test_a_whole_game_is_played_by_clicks(page, address, title):
    sit_down(page, address, title)
    press(page, "Start the game")
    luck, options = random.Random(0), page.locator(".option")
    while count := options.count():
        options.nth(luck.randrange(count)).click()
        settle(page)
    expect(page.locator(".turn.over")).to_contain_text("It is in your log of plays.")
