"""Sheets of cards as designers keep them."""

import datetime
import json
from pathlib import Path

import openpyxl
import pytest

from tabletop_balance import BalanceError, BalanceWarning
from tabletop_balance.analysis.results.comparison import deck_changes
from tabletop_balance.simulate.game.sheet_declarations import read_sheet
from tabletop_balance.simulate.spreadsheets.card_values import Column
from tabletop_balance.simulate.spreadsheets.cards import CardSheet, stored_table
from tabletop_balance.simulate.spreadsheets.writer import file_of
from tests.helpers import FIXTURES, write
from tests.simulate.spreadsheets.test_reader import xlsx

COLUMNS = (Column("cost", "int"), Column("type", "int", ("action", "attack", "trade_good")))
SHEET = CardSheet("cards", "cards.csv", Path(), COLUMNS)


def read(text, sheet=SHEET):
    return sheet.parse(write("cards.csv", text), Path())


def one_card(**cells):
    cells = {"name": "Gold", "cost": "1", "type": "", "qty": "1", **cells}
    return read(f"{','.join(cells)}\n" + ",".join(f'"{each}"' for each in cells.values()))["content"][0]


@pytest.mark.parametrize(
    ("column", "typed", "value"),
    [
        *[("cost", typed, 0) for typed in ("", "-", "\u2014")],
        *[("cost", typed, -2) for typed in ("-2", "\u22122", "- 2", "-2.0", "'-2")],
        *[("cost", typed, 3) for typed in ("+3", "$3", "3,0", " 03 ")],
        *[("qty", typed, 4) for typed in ("4x", "x4", "4 X", "\u00d74")],
        *[("type", typed, "action/attack") for typed in ("Action - Attack", "ACTION, attack", "action attack")],
        ("type", "Trade Good", "trade_good"),
        *[("players", typed, "3+") for typed in ("3+", "3 +", "3+ players", "3 or more")],
        *[("players", typed, "2-4") for typed in ("2-4", "2\u20134", "2 to 4")],
        ("players", "3 only", "3-3"),
    ],
)
def test_a_cell_is_read_as_meant(column, typed, value):
    assert one_card(**{column: typed})[column] == value


@pytest.mark.parametrize(
    ("column", "typed"),
    [
        *[("cost", typed) for typed in ("?", "P3", "3P", "2x", "1.5", "1,000", "#REF!", "1e9", "nan")],
        *[("qty", typed) for typed in ("", "-1", "x", "2001", "1-2")],
        *[("type", typed) for typed in ("acton", "?")],
        *[("players", typed) for typed in ("3", "4-2", "2024-02-04")],
    ],
)
def test_a_stray_cell_is_refused_by_its_place(column, typed):
    with pytest.raises(BalanceError, match=f'cards.csv, row 2, column "{column}"'):
        one_card(**{column: typed})


@pytest.mark.parametrize("heading", ["Card Name", "Title", "Card", "Karte", ""])
def test_names_are_found_under_any_heading(heading):
    value = read(f"Id,Set,{heading},Cost,Type,Text\nB01,Base,Gold,6,,Shiny\nB02,Base,Moat,2,action,Wet\n")
    assert [card["name"] for card in value["content"]] == ["Gold", "Moat"]
    assert 'Columns not read: "Id", "Set" and "Text".' in value.summary


def test_rows_of_one_name_are_one_card_if_they_agree():
    value = read(
        "name,cost,type,qty,players\nAltar,1,,2,\nWall,2,,1,4+\nAltar,1,,1,3-4\nAltar,5,attack action,1,\nTotal,9,,5,"
    )
    assert SHEET.cards(value, 2).name[1:] == ("Altar", "Wall", "Altar #2")
    assert [SHEET.cards(value, size).qty.tolist()[1:] for size in (2, 4, 5)] == [[2, 0, 1], [3, 1, 1], [2, 1, 1]]
    cards = SHEET.cards(SHEET.edited(value, {"cards.Altar.cost": 3}), 2)
    assert (cards.cost.tolist(), cards.type.tolist(), cards.action[3]) == ([0, 3, 2, 5], [0, 0, 0, 2], True)
    with pytest.raises(BalanceError, match="spread over 2 rows"):
        SHEET.edited(value, {"cards.Altar.qty": 3})


def test_a_change_to_any_row_of_a_name_is_told():
    old, new = (
        read(f"name,cost,type,qty,players\nA,1,,{qty},\nA,1,,2,{size}")["content"] for qty, size in ((1, "3+"), (4, ""))
    )
    assert deck_changes(old, new) == "A, qty 1 to 4; A (its row 2), players 3+ to blank"


@pytest.mark.parametrize(
    "typed",
    ["2024-02-04", "2024-02-04 00:00:00", "4-Feb", "Feb-04", "02-abr", "04. Feb", "2/4/2024", "04.02.24", "45326"],
)
def test_a_range_that_became_a_date_is_explained(typed):
    with pytest.raises(BalanceError, match=r'column "players": .* is a date: .* Format the column as Text'):
        one_card(players=typed)


def test_dates_in_a_workbook_and_under_other_headings():
    book = xlsx([["name", "cost", "type", "players"], ["Gold", 1, None, datetime.date(2024, 2, 4)]])
    with pytest.raises(BalanceError, match=r'\(cell D2\): "2024-02-04" is a date'):
        SHEET.parse(book, Path())
    with pytest.raises(BalanceError, match='column "cost": "2-Jan" is a date'):
        one_card(cost="2-Jan")
    with pytest.raises(BalanceError, match="not a whole number"):
        one_card(cost="1/2/3")


@pytest.mark.parametrize("others", [("", "", "", ""), (",Notes", ",", ",too strong?", ","), (",Name", ",", ",", ",")])
def test_cards_without_names_go_by_their_values(others):
    rows = ("Id,Cost,Type", "1,2,Action - Attack", "2,0,", "3,2,action attack")
    value = read("\n".join(row + other for row, other in zip(rows, others, strict=True)))
    cards = SHEET.cards(SHEET.edited(value, {"cards.blank.cost": 4}), 2)
    assert cards.name[1:] == ("cost 2 type action attack", "blank")
    assert (cards.qty.tolist(), cards.cost.tolist()) == ([0, 2, 1], [0, 2, 4])
    assert "named by their values" in value.summary


def test_a_word_that_many_cards_share_is_no_name_but_one_on_each_copy_is():
    suits = read(
        "Suit,Cost,Type\n" + "".join(f"{suit},{cost},\n" for suit in ("Cups", "Wands") for cost in range(1, 6))
    )
    assert SHEET.cards(suits, 2).name[1:3] == ("cost 1", "cost 2")
    assert SHEET.cards(read("Karte,Cost,Type\n" + "Gold,6,\nMoat,2,\n" * 9), 2).name[1:] == ("Gold", "Moat")


def test_a_row_of_sums_is_no_nameless_card():
    rows = "Type,Cost,Copies\naction,1,4\nattack,2,4\naction,5,1\n"
    assert len(read(rows + "Total,8,9")["content"]) == 3
    with pytest.raises(BalanceError, match="row 5: it adds up the rows above"):
        read(rows + ",,9")


def test_a_kind_may_share_its_word_with_a_column_or_another_kind():
    columns = Column("gives", "int", ("red", "blue", "gold")), Column("red", "int"), Column("needs", "int", ("blue",))
    sheet = CardSheet("cards", "cards.csv", Path(), columns)
    cards = sheet.cards(read("Name,Gives,Red,Needs\nMine,red,0,blue\nWell,blue,3,\nMint,gold,1,", sheet), 2)
    found = [getattr(cards, name).tolist()[1:] for name in ("red", "gives_red", "gives_blue", "needs_blue", "gold")]
    assert found == [[0, 3, 1], [1, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 1]]
    with pytest.raises(BalanceError, match=r"Write cards\.gives_blue or cards\.needs_blue"):
        _ = cards.blue


def test_a_card_in_a_hidden_row_is_played_and_named():
    rows = [["name", "cost", "type", "qty"], ["Gold", 6, None, 1], ["Old", 1, None, 2], ["Cut", 1, None, 0]]
    book = xlsx(rows, edits={'<row r="([34])"': r'<row hidden="1" r="\1"'})
    with pytest.warns(BalanceWarning, match=r"hidden rows are played too: Old\. "):
        value = SHEET.parse(book, Path())
    assert SHEET.cards(value, 2).qty.tolist() == [0, 1, 2, 0]
    assert json.loads(json.dumps(value)) == json.loads((FIXTURES / "cards-format-2.json").read_text("utf-8"))


def test_a_sheet_stored_with_blank_copies_still_gives_its_cards():
    stored = read("name,cost,type,qty\nGold,6,,0\nMoat,2,,3")
    stored["whole"]["format"], stored["whole"]["rows"][0][3] = 1, ""
    assert read("\n".join(map(",".join, stored_table(stored))))["content"] == stored["content"]


def test_a_total_that_a_new_price_has_put_out_of_date_is_no_card():
    sheet = CardSheet("cards", "cards.csv", Path(), COLUMNS[:1])
    value = sheet.edited(read("Name,Cost\nMoat,2\nGold,6\nTotal,8", sheet), {"cards.Moat.cost": 3})
    assert read(file_of(value).decode(), sheet)["content"] == value["content"]


def test_an_edited_sheet_is_written_back_as_the_designer_keeps_it():
    value = SHEET.edited(
        read("My cards\nName;Cost;Type;Text\nMoat;2;;+2 Cards\nGold;06;;=money\n"), {"cards.Moat.cost": -1}
    )
    assert file_of(value).decode() == "My cards\nName;Cost;Type;Text\nMoat;-1;;+2 Cards\nGold;06;;=money\n"


def test_each_deck_is_found_among_other_tabs_and_empty_columns():
    book = openpyxl.Workbook()
    book.active.append(["Notes on version 3"])
    for tab, row in (("Events", ["Storm", 2, None]), ("Loot deck", ["Gold", "?", None])):
        page = book.create_sheet(tab)
        page.append([f"The {tab}"])
        page.append(["Name", "Cost", "Type"])
        page.append(row)
        page.cell(2, 900).number_format = "0"
    book.save("all.xlsx")
    events = CardSheet("events", "all.xlsx", Path(), COLUMNS).parse("all.xlsx", Path())
    assert events["content"] == [{"name": "Storm", "cost": 2, "type": "", "qty": 1}]
    assert events["whole"]["headings"] == ["Name", "Cost", "Type"]
    with pytest.raises(BalanceError, match=r'sheet "Loot deck", row 3, column "Cost" \(cell B3\)'):
        CardSheet("loot", "all.xlsx", Path(), COLUMNS, tab="loot deck").parse("all.xlsx", Path())
    with pytest.raises(BalanceError, match="could each be"):
        SHEET.parse("all.xlsx", Path())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,costs,type\nA,1,", 'no "cost" column. Rename "costs"'),
        ("name,cost,Cost,type\nA,1,2,", "both mean cost"),
        ("name,cost,type\nA,1,\n,2,", 'row 3, column "name": it is empty'),
        ("name,cost,type\n" + "A,1,\n" * 5001, "more than 5,000 rows"),
        ("id,cost,type\n1,1,\n2,,", "row 3: it has no name, and no value"),
        ("name,cost,type\n", "no cards"),
        ("name,cost,type\n" + "".join(f"C{number},1,\n" for number in range(501)), "501 of them different"),
        ("name,cost,type,qty\nA,1,,2000\nB,1,,1", "2,001 cards"),
    ],
    ids=lambda text: text[:40],
)
def test_an_unusable_sheet_is_refused(text, words):
    with pytest.raises(BalanceError, match=words):
        read(text)


def test_a_stored_sheet_of_the_first_format_is_played_and_edited():
    stored = json.loads((FIXTURES / "cards-format-1.json").read_text("utf-8"))
    edited = SHEET.edited(stored, {"cards.Moat.qty": 7})
    assert (SHEET.cards(edited, 2).qty.tolist(), SHEET.cards(edited, 2).cost.tolist()) == ([0, 1, 7], [0, 5, 2])
    assert edited["whole"]["rows"] == [["Gold", "Shiny", "5", "", "1"], ["Moat", "Wet", "2", "Action", "7"]]


def sheet_of(columns, price=None):
    return read_sheet("cards", Path("cards.csv").resolve(), columns, (), price=price, plain=None, tab=None)


def test_a_kind_is_a_number_that_equals_its_name():
    cards = SHEET.cards(read("name,cost,type\nMoat,2,attack\nGold,6,\nMine,5,action"), 2)
    assert (cards.type[1], cards.type[1], cards.type[2], cards.type[1] != "action") == (2, "attack", 0, True)
    for kind in ("attack", 2, cards.type[1]):
        assert (cards.type == kind).tolist() == (~(cards.type != kind)).tolist() == [False, True, False, False]
    assert (cards.cost + cards.type).tolist() == [0, 4, 6, 6]


def test_every_card_of_a_large_sheet_is_found_by_its_hash():
    cards = SHEET.cards(read("name,cost,type\n" + "".join(f"Card {each},1,\n" for each in range(1, 501))), 2)
    assert [cards[f"CARD {each}"] for each in cards.all] == list(range(1, 501))
    with pytest.raises(BalanceError, match='unknown card "Card 501"'):
        cards["Card 501"]


@pytest.mark.parametrize("price", [{"wood": "Cost: Wood", "clay": "cost_clay"}, ["cost_wood", "cost_clay"]], ids=str)
def test_a_price_in_several_columns_is_a_row(price):
    sheet = sheet_of(["points"], price)
    value = read("name,points,Cost: Wood,Cost Clay\nHut,1,2,\nWall,2,1,3", sheet)
    cards = sheet.cards(sheet.edited(value, {"cards.Hut.cost_clay": 4}), 2)
    assert (cards.price.tolist(), cards.price[2, list(price)[1]]) == ([[0, 0], [2, 4], [1, 3]], 3)


@pytest.mark.parametrize(
    ("typed", "amounts"),
    [
        *[(each, [2, 1, 0]) for each in ("2 wood, 1 clay", "Wood x2 + Clay", "wood, wood, clay", "2x Wood 1x Clay")],
        *[(each, [2, 1, 0]) for each in ("wood: 2; clay: 1", "clay and 2 woods", "wood 2 clay 1", "wood wood clay")],
        *[(each, [0, 0, 3]) for each in ("3 flax", "flax 3", "flax x 3", "3Flax")],
        *[(each, [0, 0, 0]) for each in ("", "-", "Free")],
        *[
            (each, None)
            for each in ("3", "2 wod", "wood 2 clay", "2 wood or 1 clay", "1.5 wood", "1-2 wood", "2 3 wood")
        ],
    ],
)
def test_a_price_in_one_cell_is_read_as_meant_or_refused(typed, amounts):
    sheet = sheet_of({"cost": dict.fromkeys(["wood", "clay", "flax"], int)}, "cost")
    if amounts:
        assert sheet.cards(read(f'name,cost\nHut,"{typed}"', sheet), 2).cost[1].tolist() == amounts
    else:
        with pytest.raises(BalanceError, match='row 2, column "cost"'):
            read(f'name,cost\nHut,"{typed}"', sheet)
