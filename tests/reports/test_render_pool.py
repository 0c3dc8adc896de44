"""Charts are the same bytes, whichever process draws them."""

import sys

import pytest

from tabletop_balance.reports.document import Chart, Dots, Panel, Point
from tabletop_balance.reports.render import render_pool


@pytest.fixture
def orders(monkeypatch):
    monkeypatch.setattr(render_pool, "_LEAST_EACH", 1)
    plots = (Dots([Panel("", [Point("Zoë", each, each - 1, each + 1, "fair")])], "wins") for each in (10, 20, 30))
    return [(Chart("chart", "Wins", plot), ("svg",)) for plot in plots]


def drawn_on(cores, orders, monkeypatch):
    monkeypatch.setattr(render_pool, "available_cores", lambda: cores)
    return render_pool.Drawing(orders, "Zoë").finish()


def test_a_helper_draws_the_same_charts_in_the_same_order(orders, monkeypatch):
    alone = drawn_on(1, orders, monkeypatch)
    assert len({each["svg"] for each in alone}) == 3
    assert drawn_on(2, orders, monkeypatch) == alone
    drawing = render_pool.Drawing(orders, "Zoë")
    drawing._helpers[0].join()
    monkeypatch.setattr(render_pool, "_draw", None)  # The helper has drawn them all meanwhile.
    assert drawing.finish() == alone


def test_the_charts_are_drawn_even_where_no_helper_starts(orders, monkeypatch):
    monkeypatch.setattr(sys, "executable", "no-such-python")
    assert drawn_on(2, orders, monkeypatch) == drawn_on(1, orders, monkeypatch)
