"""Which tables and sheets are valued, in a game that is all in the deal."""

import itertools
import math
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance.analysis.worth import prices, subjects
from tabletop_balance.analysis.worth.allowance import Allowance
from tests.helpers import Forgetful
from tests.settings import setting

GAME = """
import numpy as np
import tabletop_balance as tb

game = tb.Game("Cut", players=[2, 3, 4, 5])
game.sheet("cards", "cut.csv", columns=["rank"], plain="Two")
game.sheet("stakes", "stakes.csv", columns=["factor"])
deck = game.pile("deck", seen_by="nobody", sheet="cards")
hand = game.pile("hand", per_seat=True, seen_by="owner", sheet="cards")

@game.rules
def play(table, rules):
    table.fill(deck)
    table.shuffle(deck)
    ranks = np.zeros(table.players, np.int64)
    for seat in range(table.players):
        ranks[seat] = rules.cards.rank[table.draw(deck, hand[seat])] * rules.stakes.factor[1]
    return table.highest(ranks)
"""
SHEET = "name,rank,copies,players\nTwo,2,3,\nDeuce,2,3,\nPair,2,3,\nBrace,2,3,\nJoker,9,1,3-4\n"


@pytest.fixture(autouse=True)
def _game(_empty_folder, monkeypatch, unsolved):
    monkeypatch.setattr("tabletop_balance.analysis.worth.examiner._ROUNDS", (100_000, 200_000))
    monkeypatch.setattr("tabletop_balance.analysis.worth.examiner._GLANCE", 60_000)
    Path("cut.py").write_text(GAME)
    Path("cut.csv").write_text(SHEET)
    Path("stakes.csv").write_text("name,factor\nLow,1\nHigh,3\n")


def _sweep(**study):
    results = tb.sweep("cut.py", games=200, report=False, **study)
    return results, " ".join(results.summary().split())


def test_a_card_is_valued_at_the_smallest_and_largest_tables_that_use_it():
    results, said = _sweep()
    rows = results.table("worth")
    assert set(itertools.product([2, 5], ["Two", "Deuce", "Pair", "Brace"])) < set(
        zip(rows.players, rows.name, strict=True)
    )
    joker = rows[rows.name == "Joker"]
    assert list(zip(joker.players, joker.verdict, strict=True)) == [(3, "dominant"), (4, "dominant")]
    # One deal in 13 brings it, and turns a shared win into a whole one.
    assert all((joker.low < (exact := 100 / 13 * (1 - 1 / joker.players))) & (exact < joker.high))
    assert "Joker is too strong. The other 4 are fine." in said


def test_what_no_table_uses_and_a_sheet_without_a_pile_get_no_verdict():
    results, said = _sweep(players=2)
    assert list(results.table("worth").name) == ["Two", "Deuce", "Pair", "Brace"]
    assert "None of the 4." in said
    assert "No table of this run uses Joker." in said
    assert "The sheet “stakes” was not valued" in said


def test_only_a_varied_card_is_valued_and_only_where_it_is_used():
    results, said = _sweep(vary={"cards.Joker.rank": [2, 9]})
    rows = results.table("worth")
    assert set(zip(rows["cards.Joker.rank"], rows.players, rows.name, rows.verdict, strict=True)) == {
        (rank, players, "Joker", verdict) for rank, verdict in ((2, "fine"), (9, "dominant")) for players in (3, 4)
    }
    assert "cards.Joker.rank moves no seat's win rate" in said
    assert "It is fine at rank=2. It is too strong at rank=9." in said
    looked_up, said = _sweep(players=2, vary={"stakes.Low.factor": [1, 2]})
    assert not looked_up._run.worth
    assert "Is Low too strong" not in said


def test_a_price_in_several_resources_counts_by_its_total_and_one_resource_is_changed_at_a_time():
    Path("cut.py").write_text(GAME.replace('plain="Two"', 'price={"wood": "wood", "clay": "clay"}'))
    Path("cut.csv").write_text("name,rank,wood,clay\nHut,1,2,\nKiln,2,,3\nWall,3,1,4\nPath,4,,\n")
    table = setting(Path("cut.py").resolve(), players=2, strategy="random")
    assert list(subjects.prices_of(table).values()) == [2, 3, 5, 0]
    assert list(subjects.price_cells(table).values()) == ["cards.Hut.wood", "cards.Kiln.clay"]
    cheaper = prices.price_ladder(table, ("cards", "Kiln"), -1).edit(1)
    assert subjects.edited(table, {("cards", "Kiln"): cheaper}).rules["cards"]["edits"] == {"Kiln.clay": 1}
    assert _ladders(table, "Wall", -1) == [
        ("wood", [0]),
        ("clay", [3, 2, 1, 0]),
        ("rank", [2, 1, 0]),
        ("rank", [4, 5, 6]),
    ]


def _ladders(table, card, way):
    ladders = prices.other_ladders(table, ("cards", card), way, is_paid=True)
    return [(each.column, list(each.values)) for each in ladders]


def test_the_numbers_that_set_a_card_apart_are_tried_first():
    Path("cut.py").write_text(GAME.replace('["rank"]', '{"rank": int, "upkeep": int, "odds": float, "heal": int}'))
    rows = "Two,2,10,0.5,0\nThree,3,15,0.25,0\nFour,4,10,0.5,2\nAce,7,10,0.5,0\nLemon,3,25,0.5,0\n"
    Path("cut.csv").write_text("name,rank,upkeep,odds,heal\n" + rows)
    table = setting(Path("cut.py").resolve(), players=2, strategy="random")
    assert _ladders(table, "Ace", 1) == [("rank", [6, 5, 4, 3, 2, 1, 0]), ("upkeep", [5, 0]), ("odds", [0.25])]
    assert {column for column, _ in _ladders(table, "Lemon", -1)} == {"rank", "upkeep", "heal"}  # No odds are higher.
    assert _ladders(table, "Lemon", -1)[0] == ("upkeep", [20, 15, 10, 5, 0])
    assert _ladders(table, "Four", 1)[0] == ("heal", [1, 0])


def _cure(columns, strength, sheet):
    """For Ace, in a game whose cards are as strong as `strength` says."""
    game = GAME.replace('["rank"]', columns).replace("players=[2, 3, 4, 5]", "players=2")
    rule = f"card, cards = table.draw(deck, hand[seat]), rules.cards\n        ranks[seat] = {strength}"
    game = game.replace("ranks[seat] = rules.cards.rank[table.draw(deck, hand[seat])] * rules.stakes.factor[1]", rule)
    Path("cut.py").write_text(game.replace("table.highest(ranks)", "int(table.roll(100) > 50 + ranks[0] - ranks[1])"))
    header, usual, ace = sheet.split()
    cards = [f"{name},{usual}" for name in ("Two", "Deuce", "Pair", "Brace")]
    Path("cut.csv").write_text("\n".join([f"name,{header}", *cards, f"Ace,{ace}"]))
    rows = _sweep()[0].table("worth").set_index("name")
    assert dict(rows.verdict[rows.verdict != "fine"]) == {"Ace": "dominant"}
    return rows.suggested_change["Ace"]


def test_any_of_a_cards_numbers_may_mend_it():
    """Four numbers that do nothing set Ace further apart than the one that counts. At 0 the first stops the game."""
    columns = '{"a": int, "b": int, "c": int, "d": int, "gives": {"wood": "wood", "clay": "clay"}}'
    strength = "8 * cards.gives[card][1] + 0 // cards.a[card]"
    assert _cure(columns, strength, "a,b,c,d,wood,clay 1,1,1,1,1,2 9,9,9,9,1,4") == "clay=2"


def test_a_number_in_a_cell_of_several_resources_may_mend_it():
    columns, strength = '{"gives": {"wood": int, "clay": int}}', "8 * cards.gives[card][1]"
    assert _cure(columns, strength, "gives wood/clay wood/clay/clay") == "gives=1 wood/1 clay"


def test_a_finer_number_is_changed_where_one_step_of_a_coarse_one_goes_too_far():
    strength = "30 * cards.draws[card] + 5 * cards.rank[card]"
    assert _cure('["draws", "rank"]', strength, "draws,rank 0,8 1,5") == "rank=2"


def _swept_with_an_ace():
    rule = "int(table.roll(100) > 50 + 8 * ranks[0] - 8 * ranks[1])"
    Path("cut.py").write_text(GAME.replace("players=[2, 3, 4, 5]", "players=2").replace("table.highest(ranks)", rule))
    Path("cut.csv").write_text("name,rank\nTwo,2\nDeuce,2\nPair,2\nBrace,2\nAce,4\n")
    return _sweep(out="first")


def test_a_search_that_the_sweep_cannot_afford_is_left_to_tune(monkeypatch):
    monkeypatch.setattr(Allowance, "is_spent", property(lambda each: each.seconds < math.inf))
    results, said = _swept_with_an_ace()
    assert results.table("worth").suggested_change.isna().all()
    assert "What mends Ace takes a longer search." in said
    assert "balance tune cut.py --target cards" in said
    assert tb.tune("cut.py", target="cards", games=200).changes == {"cards.Ace.rank": 2}


def test_an_edited_card_is_rechecked_whatever_the_cache_holds(balance, refused, monkeypatch):
    _swept_with_an_ace()
    assert "balance recheck again" in balance("sweep cut.py --games 200 --no-report --out again").err
    assert "no card is new or changed since first" in refused("recheck first")
    assert "is no sheet or cell" in refused("recheck first --set players=3")
    assert "Ace" in refused("recheck first --set cards.Acer.rank=3")
    assert "Ace is still too strong." in balance("recheck first --set cards.Ace.rank=3").said

    Path("cut.csv").write_text("name,rank\nKing,5\nTwo,2\nDeuce,2\nPair,2\nBrace,2\nAce,2\n")
    assert "King is too strong. Ace is fine. It was too strong." in balance("recheck first").said
    rows = tb.recheck("first")
    assert list(zip(rows.name, rows.verdict, strict=True)) == [("King", "dominant"), ("Ace", "fine")]
    assert list(rows.verdict_before.fillna("")) == ["", "dominant"]
    assert rows.low[0] < 8 * 3 / 6 < rows.high[0]
    monkeypatch.setattr("tabletop_balance.simulate.engine.store.cache", Forgetful)
    assert tb.recheck("first", threads=1).equals(rows)

    tb.sweep("cut.py", games=200, experiments=False, out="bare", report=False)
    assert "bare has no verdicts on the cards" in refused("recheck bare")
