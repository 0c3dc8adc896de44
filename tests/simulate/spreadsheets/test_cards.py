"""Sheets of cards as designers keep them."""

import json
from pathlib import Path

import openpyxl
import pytest

from tabletop_balance import BalanceError, BalanceWarning
from tabletop_balance.simulate.results.comparison import _deck_changes
from tabletop_balance.simulate.spreadsheets.card_values import Column
from tabletop_balance.simulate.spreadsheets.cards import CardSheet
from tests.helpers import FIXTURES, write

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
        *[("qty", typed) for typed in ("-1", "x", "2001", "1-2")],
        *[("type", typed) for typed in ("acton", "?")],
        *[("players", typed) for typed in ("3", "4-2", "2024-02-04")],
        ("name", ""),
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
    assert _deck_changes(old, new) == "A, qty 1 to 4; A (its row 2), players 3+ to blank"


def test_blank_copies_are_none_and_are_pointed_out():
    with pytest.warns(BalanceWarning, match='"qty" is blank for Gold'):
        assert one_card(qty="")["qty"] == 0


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
        ("cost,type\n1,", "no column holds the cards' names"),
        ("name,cost,type\n", "no cards"),
        ("name,cost,type\n" + "".join(f"C{number},1,\n" for number in range(501)), "501 of them different"),
        ("name,cost,type,qty\nA,1,,2000\nB,1,,1", "2,001 cards"),
    ],
)
def test_an_unusable_sheet_is_refused(text, words):
    with pytest.raises(BalanceError, match=words):
        read(text)


def test_a_stored_sheet_of_the_first_format_is_played_and_edited():
    stored = json.loads((FIXTURES / "cards-format-1.json").read_text("utf-8"))
    edited = SHEET.edited(stored, {"cards.Moat.qty": 7})
    assert (SHEET.cards(edited, 2).qty.tolist(), SHEET.cards(edited, 2).cost.tolist()) == ([0, 1, 7], [0, 5, 2])
    assert edited["whole"]["rows"] == [["Gold", "Shiny", "5", "", "1"], ["Moat", "Wet", "2", "Action", "7"]]
