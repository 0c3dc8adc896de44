"""A weight that compiled play recalls is the one that the strategy would give."""

import pytest

from tabletop_balance.simulate.compile.loader import load_file
from tabletop_balance.simulate.game.recall import fields_read, new_recall
from tests.helpers import EXAMPLES, write
from tests.settings import setting
from tests.simulate.game.tables import compiled_tallies, match_at

SHOP = """
from typing import NamedTuple
import tabletop_balance as tb

class Turn(NamedTuple):
    coins: int
    lead: int
    mood: float

game = tb.Game("Shop", players=5, measures={"bought": ""}, split={"bought": "seat"})
game.sheet("cards", SHEET, columns=["cost"])
market = game.pile("market", seen_by="all")
gone = game.pile("gone", seen_by="all")
buy = game.decision("buy", Turn, options=market, may_pass=True)

@buy
def fussy(view, option, taste=3):
    return 1 + (view.coins * taste + view.lead + option) % 7

@buy
def moody(view, option):
    return 1 + (view.mood * option) % 3

@buy
def unpacking(view, option):
    return 1 + (view[0] + view.lead * option) % 5

@buy(highest=True)
def counting(view, option):
    return view.market_size * option % 4

@game.rules
def play(table, rules):
    table.fill(market)
    for turn in range(30):
        # Some are too large for a case, and would pass for others.
        lead = (table.roll(3) - 2) * (2**20 + 37 if table.chance(0.3) else 1)
        card = table.choose(buy, turn % 5, Turn(table.roll(40) - 20, lead, table.roll(4) / 3))
        table.count("bought", card, seat=turn % 5)
        if table.chance(0.5):
            table.move(card, market, gone)
    return 0
"""


def test_compiled_games_are_the_plain_ones():
    shop = write("shop.py", SHOP.replace("SHEET", repr(str(EXAMPLES / "market.csv"))))
    others = ["fussy:taste=5", "moody", "unpacking", "counting"]
    seats = {f"strategy@{seat}": name for seat, name in enumerate(others, 2)}
    match = match_at(setting(shop, strategy="fussy", set=seats))
    compiled_tallies(match, 150, compared=150)
    assert len(new_recall(match.policies, match.inputs).rooms) == 3  # Both kinds of fussy, and counting.


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        ("return option", ()),
        ("return view.b + view.a * view.b", ("a", "b")),
        ("return sum(view.a for _ in range(option))", ("a",)),
        ("return view.a + view[1]", None),
        ("a, b = view", None),
        ("return helper(view)", None),
        ("view = view.a", None),
    ],
)
def test_the_fields_that_a_strategy_reads(body, fields):
    assert fields_read(load_file(write("mine.py", f"def mine(view, option):\n    {body}\n")).mine) == fields
