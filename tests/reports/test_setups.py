"""What a report says of setups, in games whose answers are planted."""

import re

import pytest

import tabletop_balance as tb
from tabletop_balance._api.results import check
from tabletop_balance.reports import wording
from tests.helpers import pdf_pages
from tests.reports.test_ending_sentences import assert_has_no_gaps
from tests.reports.test_sentences import answers
from tests.simulate.game.test_setups import GAMES, duel

PAIRS = "Does any character go with one home too well or too badly?"


@pytest.fixture(scope="module")
def game():
    return duel()


def swept(game, **given):
    results = tb.sweep(game, **GAMES | given)
    assert_has_no_gaps(results)
    return results, answers(results)


def test_equal_setups_pass(game):
    results, found = swept(game)
    assert found["Are the homes equal?"].answer == "Yes. Every home is fair, to within 7 wins in 100."
    assert found["Is every board fair?"].answer.startswith("Yes. Every board is fair")
    assert found[PAIRS].answer.startswith("No pair")
    assert check(results).outcome == "passed"


def test_a_strong_home_is_named_and_its_pairs_are_not(game):
    results, found = swept(game, set={"might.South": 3})
    homes = found["Are the homes equal?"]
    assert re.match(r"No\. Home South is overpowered: wins 7[3-7] games in 100; fair is 50\.", homes.answer)
    assert (homes.is_on_page_one, homes.command) == (True, 'tb.tune(game, target="home")')
    assert found[PAIRS].answer.startswith("No pair")
    assert check(results).outcome == "failed"


def test_a_board_is_named_with_the_seat_that_it_favours(game):
    results, found = swept(game, set={"slope": 2})
    assert re.match(r"No\. Seat 1 \(board Desert\) is overpowered: wins 7[3-7] ", found["Is every board fair?"].answer)
    assert "Seat 1 (board Desert) is overpowered" in pdf_pages(results.report())[0]


def test_a_pair_that_is_more_than_its_two_is_named_with_its_grid(game):
    results, found = swept(game, set={"combo": 3}, games=20_000, margin=2)
    assert re.match(
        r"Yes\. Ann with the home West wins (79|80|81) games in 100; the other pairs suggest (5[89]|6[012])",
        found[PAIRS].answer,
    )
    assert found[PAIRS].is_on_page_one
    grid = next(each.plot for each in results._document.charts if each.name == "duel-home-by-character")
    assert grid.values[grid.rows.index("West")][grid.columns.index("Ann")] == pytest.approx(80, abs=2)


def test_a_setup_that_keeps_its_seat_is_not_told_from_it(game):
    _, found = swept(game, set={"home": "South/North", "seating": "listed", "might.South": 3})
    assert "a seat's edge cannot be told from its home's" in found["Are the homes equal?"].caveat


def test_a_shared_setup_of_a_cooperative_game_is_held_to_the_target():
    game = tb.Game("Climb", players=2, cooperative=(0.4, 0.6))
    game.setup("tools", ["Rope", "Map"])
    game.setup("high_peak", ["Hill", "Alp", "Spire"], per_seat=False)
    game.rules(
        lambda table, rules: table.all_win() if table.chance([0.8, 0.5, 0.25][table.high_peak]) else table.all_lose()
    )
    results, found = swept(game)
    peaks = found["Is every high peak on target?"]
    assert re.match(
        r"No\. High peak Hill is too easy: the table wins \d+ games in 100; the target is 40 to 60", peaks.answer
    )
    assert "High peak Spire is too hard" in peaks.details
    assert peaks.size == pytest.approx(20, abs=4)
    assert found["Which deal of tools helps most?"].answer.startswith("That cannot be told.")
    assert "2 of 3 win rates are too easy or too hard" in check(results).sentence


def test_alone_a_setup_is_told_by_its_score():
    game = tb.Game("Patience", players=1, characters=["Ann", "Bo"])
    game.setup("start coins", [10, 20], per_seat=False)
    game.rules(lambda table, rules: table.highest([table.start_coins + table.roll(3)]))
    _, found = swept(game)
    said = found["Do the start coins score alike when alone?"].answer
    assert said == "No. Start coins 20 is overpowered: scores 22.0 on average; the others score 12.0."


@pytest.mark.parametrize(
    ("name", "plural"),
    [("start_region", "start regions"), ("city", "cities"), ("key", "keys"), ("class", "classes"), ("goals", "goals")],
)
def test_a_setups_plural(name, plural):
    assert wording.plural(name) == plural
