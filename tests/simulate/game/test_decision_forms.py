"""Options that are shown as other things, scores, optional decisions, what is prepared, and lines told in secret."""

import math
from typing import NamedTuple

import numpy as np
import pytest

import tabletop_balance as tb
from tests.helpers import measure


class View(NamedTuple):
    offers: tuple


def market():
    game = tb.Game("Market", players=2, settings={"tax": 1}, measures={"bought": "", "haggled": ""})
    buy = game.decision("buy", View, options=100, shown=lambda view, option: view.offers[option], highest=True)
    haggle = game.decision("haggle", options=2, optional=True)

    @game.prepare
    def prepare(rules, setting):
        return np.array([rules.tax * 10 * ("rich" in setting.player("strategy", seat).traits) for seat in range(2)])

    def cheapest(view, price, spoilt=0):
        return math.nan if spoilt else -price

    game.player("thrifty", "", {"buy": cheapest}, "rich", spoilt=tb.Ranged(0, 0, 1))

    @haggle(base="thrifty")
    def loud(view, option):
        return option

    @game.rules
    def play(table, rules):
        for seat in range(2):
            bought = table.choose(buy, seat, View((7, 3, 3, 1)), among=range(3))
            table.count("bought", bought + table.prepared[seat])
            table.say("{:Seat} buys {}.", seat, bought, seen_by=seat, otherwise="{:Seat} buys something.")
            if table.asks(haggle, seat):
                table.count("haggled", table.choose(haggle, seat))
        return 0

    return game


@pytest.mark.parametrize(("second", "haggled"), [("thrifty", 0), ("loud", 1)])
def test_the_first_best_offer_is_taken_and_only_some_seats_are_asked(second, haggled):
    results = tb.sweep(market(), strategy="thrifty", set={"strategy@2": second, "tax": 2}, games=20)
    assert measure(results, "bought").value == 2 * (1 + 20)
    assert measure(results, "haggled").value == haggled
    said = [[line for line in results.replay(1, seat=seat).splitlines() if " buys " in line] for seat in (None, 1)]
    assert said == [["Seat 1 buys 1.", "Seat 2 buys 1."], ["Seat 1 buys 1.", "Seat 2 buys something."]]


def test_a_score_cannot_be_nan():
    with pytest.raises(tb.BalanceError, match="cheapest returned NaN"):
        tb.sweep(market(), strategy="thrifty:spoilt=1", games=20)


def test_a_shown_field_is_worked_out_for_the_seat_that_reads_it():
    game = tb.Game("Dare", players=3, settings={"bonus": 10}, measures={"picked": ""})
    game.show(mine=lambda table, rules, seat: rules.bonus * seat + table.players)
    pick = game.decision("pick", options=range(30))

    @pick
    def copying(view, option):
        return option == view.mine

    @game.rules
    def play(table, rules):
        table.count("picked", table.choose(pick, 0) + 100 * table.choose(pick, 2))
        return 0

    assert measure(tb.sweep(game, strategy="copying", games=10), "picked").value == 2303


def worded(number):
    return " ".join(["pip"] * number) or "blank"


def rolled_in_words(table):
    table.count("rolls")
    return table.roll()


def test_a_helper_in_a_line_is_dropped_only_if_it_changes_nothing():
    game = tb.Game("Pips", players=2, measures={"rolls": ""})

    @game.rules
    def play(table, rules):
        table.say("{} and {}", worded(table.roll()), rolled_in_words(table))
        return table.below(2)

    # A game that did not compile would warn, and a dropped roll would not be counted.
    assert measure(tb.sweep(game, games=100), "rolls").value == 1
