"""Boards as designers keep them."""

import json
from pathlib import Path

import pytest

from tabletop_balance import BalanceError
from tabletop_balance.simulate.spreadsheets.board_sheet import BoardSheet
from tabletop_balance.simulate.spreadsheets.card_values import Column
from tabletop_balance.simulate.spreadsheets.writer import file_of
from tests.helpers import FIXTURES, write
from tests.simulate.spreadsheets.test_reader import xlsx

SHEET = BoardSheet("map", "map.csv", Path(), (Column("value", "int"),), neighbours="borders")
ITALY = (
    'My map\nRegion,Value,Borders,Art\nRome,3,"Milan, Bari",r.png\nMilan,2,Rome,m.png\nBari,1,,b.png\nElba,,-,e.png\n'
)


def read(text):
    return SHEET.parse(write("map.csv", text), Path())


def borders(value):
    board = SHEET.cards(value, 2)
    return {board.name[space]: [board.name[each] for each in board.neighbours(space)] for space in board.all}


@pytest.mark.parametrize("joint", [",", ", ", ";", " / ", "|", "\n", " and ", " & ", ", and ", " - ", ",,"])
def test_neighbours_are_parted_in_any_usual_way(joint):
    names = ["São Tomé", "Washington, D.C.", "Trinidad and Tobago", "Trinidad"]
    cell = joint.join(["sao tome", "Washington, D.C.", "Trinidad and Tobago"])
    value = read(f'name,value,borders\nHub,1,"{cell}"\n' + "".join(f'"{name}",1,\n' for name in names))
    assert borders(value) == {"Hub": names[:3], **{name: ["Hub"] for name in names[:3]}, "Trinidad": []}


def test_spaces_may_go_by_numbers():
    value = SHEET.parse(xlsx([["Space", "Value", "Borders"], [10, 1, "20 30"], [20, 2, 30], [30, 3, None]]), Path())
    assert borders(value) == {"10": ["20", "30"], "20": ["10", "30"], "30": ["10", "20"]}


def test_what_was_read_is_told_and_stored():
    value = read(ITALY)
    assert value.summary == (
        "Read 4 spaces (2 borders; named in one direction only, and read in both: Rome to Bari; without neighbours: "
        'Elba) from map.csv. Columns not read: "Art".'
    )
    stored = json.loads((FIXTURES / "board-format-2.json").read_text("utf-8"))
    assert json.loads(json.dumps(value)) == stored
    assert borders(stored) == {"Rome": ["Milan", "Bari"], "Milan": ["Rome"], "Bari": ["Rome"], "Elba": []}
    assert SHEET.cards(stored, 2).value.tolist() == [0, 3, 2, 1, 0]


def test_a_border_that_is_edited_changes_on_both_sides():
    value = read(ITALY)
    cells = dict(SHEET.read_cell(*each, value) for each in [("map.rome.borders", "bari/elba"), ("map.Bari.value", 7)])
    edited = SHEET.edited(value, cells)
    assert borders(edited) == {"Rome": ["Bari", "Elba"], "Milan": [], "Bari": ["Rome"], "Elba": ["Rome"]}
    assert read(file_of(edited).decode())["content"] == edited["content"]
    assert edited["edits"] == {"Rome.borders": ["Bari", "Elba"], "Bari.value": 7}


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("Rome,1,Millan\nMilan,1,", 'row 2, column "borders": the board has no space "Millan". Did you mean "Milan"'),
        ("Rome,1,Xyz\nMilan,1,", "Give it a row"),
        ("Rome,1,Rome", "its own neighbour"),
        ("Rome,1,\nROME,2,", 'row 3, column "name": "ROME" is also in row 2'),
        ("Rome,1,#REF!", 'row 2, column "borders"'),
        ("Rome,1,\n,2,Rome", "Name the space"),
        ("", "has no spaces"),
        ("\n".join(f"R{number},1," for number in range(1001)), "1,001 spaces. The limit is 1,000"),
    ],
    ids=range(8),
)
def test_a_fault_is_refused_by_its_place(rows, said):
    with pytest.raises(BalanceError, match=said):
        read(f"name,value,borders\n{rows}")
