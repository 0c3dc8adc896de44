"""Made-up card verdicts, told and drawn."""

import math

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.results.worth import Valuation, Worth
from tests.helpers import COIN, pdf_pages, write


def row(decision, name, verdict, *, is_card, worth=3.0):
    return Worth(
        decision, name, 1, 1, worth, worth - 1, worth + 1, verdict, None, None, "", "cards", is_card, False, ()
    )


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
    results = tb.sweep(write("coin.py", COIN), players=2, games=100)
    results._run.worth = [Valuation(0, 1.0, rows)]
    results.report("report.pdf")
    assert f"Which cards are too strong or too weak? {said}" in " ".join(results.summary().split())
    assert said in pdf_pages("report.pdf")[0]
