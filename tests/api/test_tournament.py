import json
from pathlib import Path

import pytest

import tabletop_balance as tb
from tests.helpers import assert_rate, pdf_pages, read_csv, stored_bytes, write

# One player who shows a winning hand against the other's wins, and otherwise seat 1 wins 6 times in 10.
HANDS = """
    from typing import NamedTuple
    import tabletop_balance as tb

    class View(NamedTuple):
        seat: int

    game = tb.Game("Hands", players=2)
    show = game.decision("show", View, options=["rock", "paper", "scissors"])

    @show
    def always(view, option, hand=0):
        return option == hand

    @game.rules
    def play(table, rules):
        lead = (table.choose(show, 0, View(0)) - table.choose(show, 1, View(1))) % 3
        return lead - 1 if lead else (0 if table.chance(0.6) else 1)
"""


def test_the_matrix_rotates_seats_and_a_cycle_has_no_dominant_strategy():
    results = tb.tournament(write("hands.py", HANDS), strategy=[f"always:hand={n}" for n in range(3)], games=5000)
    assert len(results.table("tournament")) == 9
    for row in results.table("tournament").itertuples():
        assert_rate(row, [0.5, 1, 0][(int(row.challenger[-1]) - int(row.field[-1])) % 3])
    assert not results.table("ranking").dominant.any()
    assert "dominant? No." in results.summary()


def test_skill_that_does_not_matter():
    results = tb.tournament("escalpo", players=3, mode="basic", survivor=["random", "greedy"], games=5000)
    assert "Not measurably" in results.summary()


def test_a_dominant_strategy_is_named(balance):
    said = balance("tournament escalpo --survivor wary --survivor random --survivor patient --games 20k --out run").said
    assert "How much does skill matter here? A lot." in said
    assert "Yes. With hunting killers, patient beats a table of every other" in said
    assert read_csv("run/ranking.csv").strategy.tolist() == ["patient", "random", "wary"]
    assert "patient is dominant" in " ".join(pdf_pages("run/report.pdf"))
    assert tb.load("run").figures == ["tournament-1-survivor"]
    command = json.loads(Path("run/run.json").read_text("utf-8"))["command"]
    balance(f"{command.removeprefix('balance ')} --no-report --out again")
    assert stored_bytes("again") == stored_bytes("run")


def test_one_strategy_twice_is_no_tournament():
    with pytest.raises(tb.BalanceError, match="two different strategies"):
        tb.tournament("escalpo", killer=["hunter", "hunter:lean=3"])
