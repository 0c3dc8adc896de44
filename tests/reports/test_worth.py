"""Made-up card verdicts, told and drawn."""

import math

import pytest

import tabletop_balance as tb
from tabletop_balance.analysis.results.worth import Valuation, Worth
from tests.helpers import COIN, pdf_pages, write


def row(decision, name, verdict, *, is_card=True, worth=3.0, offered=1, sheet="cards"):
    figures = offered, offered, worth, worth - 1, worth + 1
    return Worth(decision, name, *figures, verdict, None, None, "", sheet, is_card, False, ())


def told(*tables):
    """The rows of each table, from two players up."""
    results = tb.sweep(
        write("coin.py", COIN.replace("players=2", "players=[2, 3]")),
        players=list(range(2, 2 + len(tables))),
        games=100,
    )
    results._run.worth = [Valuation(place, 1.0, rows) for place, rows in enumerate(tables)]
    return results


def finding(results, word):
    return next(each for _, each in results._document.findings if word in each.question)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([row("play", "Axe", "fine", is_card=False), row("play", "Bow", "fine", is_card=False)], "None of the 2."),
        ([row("play", "Axe", "dominant", is_card=False)], "Axe is too strong."),
        ([row("guess", "Axe", "dead", is_card=False), row("buy", "Axe", "fine", is_card=True)], "None of the 1."),
        ([row("buy", "Axe", "undecided", is_card=True, worth=math.nan)], "None that we can show."),
    ],
)
def test_cards_that_nobody_gains_or_that_have_no_worth_are_told_too(rows, said):
    results = told(rows)
    results.report("report.pdf")
    assert f"Which cards are too strong or too weak? {said}" in " ".join(results.summary().split())
    assert said in pdf_pages("report.pdf")[0]


@pytest.mark.parametrize(
    ("two", "three", "said"),
    [
        ("fine", "dominant", "Axe (with 3 players) is too strong."),
        ("dead", "dominant", "Axe (with 3 players) is too strong. Axe (with 2 players) is never worth taking."),
        ("undecided", "fine", "None that we can show. Axe (with 2 players) is undecided."),
        ("dead", "dead", "Axe is never worth taking."),
    ],
)
def test_a_card_goes_by_its_worst_table_which_is_named(two, three, said):
    assert finding(told([row("buy", "Axe", two)], [row("buy", "Axe", three)]), "cards").answer == said


def test_a_row_that_says_nothing_of_the_card_does_not_count_against_it():
    never_met = told([row("buy", "Axe", "undecided", offered=0)], [row("buy", "Axe", "fine")])
    never_reserved = told([row("reserve", "Axe", "dead"), row("buy", "Axe", "fine")])
    assert finding(never_met, "cards").answer == finding(never_reserved, "cards").answer == "None of the 1."


def test_a_picture_shows_one_named_kind_of_row_and_a_dealt_card_by_the_copy():
    """Twig is the worse card. It is also the commoner, and is missed more when it cannot be thrown away."""
    dealt = [row("dealt", "Axe", "fine", worth=4, offered=0.5), row("dealt", "Twig", "fine", worth=6, offered=3)]
    results = told([*dealt, row("play", "Axe", "fine", worth=1), row("play", "Twig", "fine", worth=20)])
    chart = next(each for each in results._document.charts if each.name.endswith("worth"))
    for plot in (finding(results, "cards").picture, chart.plot):
        assert [(each.position, each.value) for each in plot.panels[0].points] == [("Axe", 8), ("Twig", 2)]
        assert plot.axis == "Wins in 100 gained by being dealt one copy, with 2 players"


def test_a_move_is_not_called_a_card():
    results = told([row("buy", "Axe", "fine"), row("go", "north", "dead", sheet="", is_card=False)])
    assert finding(results, "cards").answer == "None of the 1."
    move = finding(results, "option")
    assert move.advice == "Give players a reason to choose “north”, and sweep again."


def test_the_picture_shows_the_rows_that_gave_the_verdict_and_their_place_is_said_once():
    names = ["Axe", "Bow", "Cudgel"]
    rows = [row("dealt", each, "fine", worth=0) for each in names] + [row("buy", each, "dominant") for each in names]
    found = finding(told(rows), "cards")
    assert [each.value for each in found.picture.panels[0].points] == [3, 3, 3]
    assert found.answer == "Axe, Bow and Cudgel (each at “buy”) are too strong."
