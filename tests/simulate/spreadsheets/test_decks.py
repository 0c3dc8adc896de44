"""Decks as designers save them."""

import itertools
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tabletop_balance as tb
from tabletop_balance.simulate.games.voodoo.costs import Cost, parse_cost
from tabletop_balance.simulate.games.voodoo.decks import read_deck
from tests.helpers import write, write_deck

DECK = [
    ("Soluço", "skull pumpkin", 1, 3),
    ("None", "ghost ghost", 2, 2),
    ("007", "skull crow bat", 3, 1),
    ("NA", "wormwood any any any", 2, 1),
]
HEADER = ("name", "ingredients", "points", "qty")


def cards(path):
    return [tuple(card[column] for column in HEADER) for card in read_deck("curses", Path(path), str(path))]


def text(rows=(HEADER, *DECK), separator=",", ending="\n"):
    return "".join(separator.join(map(str, row)) + ending for row in rows)


@pytest.mark.parametrize(
    ("written", "cost"),
    [
        ("skull pumpkin", "skull pumpkin"),
        ("Skull, Skull, *", "skull skull any"),
        ("2 skull + any x3", "skull skull any any any"),
        ("Череп ★Х3", "skull any any any"),
        ("Полин-Зірка, Вороняча Лапка", "crow wormwood"),
        ("Крило Кажана ×2; Гарбуз", "pumpkin bat bat"),
        ("Crow’s Foot\nbat wing", "crow bat"),
        ("2x GHOST  and\u00a0star", "ghost ghost any"),
    ],
)
def test_ways_to_write_a_cost(written, cost):
    assert str(parse_cost(written)) == cost


@given(st.tuples(*[st.integers(0, 3)] * 6).filter(any), st.integers(0, 2))
def test_a_cost_reads_back_as_written(counts, stars):
    assert parse_cost(str(Cost(counts, stars))) == Cost(counts, stars)


UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


@pytest.mark.parametrize(
    ("encoding", "ending"), [*itertools.product(UNICODE, ["\n", "\r\n", "\r"]), ("cp1252", "\n"), ("cp1252", "\r\n")]
)
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_encodings_separators_and_line_ends(encoding, separator, ending):
    Path("deck.csv").write_bytes(text(separator=separator, ending=ending).encode(encoding))
    assert cards("deck.csv") == DECK


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", "Kůň Čaroděj Příšera"),
        ("cp1250", "Żołnierz Książę Miecz"),
        ("cp1254", "Kılıç Büyücü Ejderha"),
        ("cp1252", "Bocão Poção Dragão"),
        ("mac_roman", "Épée Château Forêt"),
        ("cp1253", "Σπαθί Δράκος Ασπίδα"),
        ("cp932", "ドラゴン 剣士 魔法使い"),
    ],
)
def test_a_short_sheet_in_a_code_page_keeps_its_names(encoding, names):
    deck = [(name, "bat bat", 1, 2) for name in names.split()]
    Path("deck.csv").write_bytes(
        text([HEADER, *deck], ";", "\r" if encoding == "mac_roman" else "\r\n").encode(encoding)
    )
    assert cards("deck.csv") == deck


def test_a_ukrainian_deck_from_windows():
    rows = [("Назва", "Інгредієнти", "Бали", "Кількість"), ("Гикавка", "Череп Гарбуз", 1, 4)]
    Path("deck.csv").write_bytes(text(rows, ";").encode("cp1251"))
    assert cards("deck.csv") == [("Гикавка", "skull pumpkin", 1, 4)]


UNTIDY = {
    "title, empty rows, padding and other headings": """
        My curses, draft 3
        ,,,
         Name , INGREDIENTS ,Points, Quantity ,Art
         Soluço , Skull  Pumpkin , 1 , 3 ,a.png

        None,ghost x2,2.0,2,
        007,"skull, crow,
        bat",3,1,"two
        lines"
        ,,,,
        NA,wormwood ★x3,2,1,
        Unused,bat bat,1,0,
        Total,,,7,
    """,
    "a column for each ingredient": """
        count,name,skull,pumpkin,ghost,crow,bat,wormwood,any,points
        3,Soluço,1,1,,,,,,1
        2,None,0,0,2,0,0,0,0,2
        1,007,1,,,1,1,,,3
        1,NA,,,,,,1,3,2
        7,Total,2,1,2,1,1,1,3,8
    """,
    "a row for each copy": text([HEADER[:3], *(card[:3] for card in DECK for _ in range(card[3]))]),
    "pasted from a chat": f"```\n{text()}```",
    "scientific numbers and stray control characters": text()
    .replace(",3\n", ",3.0E+00\n")
    .replace("007", "0\x000\x1b[0m7"),
    "semicolons under a title, with more commas than semicolons": "Curses, draft 3\n\n"
    + text([HEADER, *((name, cost.replace(" ", ", "), *rest) for name, cost, *rest in DECK)], ";"),
    "a separator hint": "sep=;\n" + text(separator=";"),
}


@pytest.mark.parametrize("kind", UNTIDY)
def test_untidy_sheets(kind):
    assert cards(write("deck.csv", UNTIDY[kind])) == DECK


def test_a_card_may_be_called_total():
    sheet = write("deck.csv", "name,skull,bat,points\nItch,1,1,1\nCough,0,2,2\nTotal,2,0,1")
    assert cards(sheet)[-1] == ("Total", "skull skull", 1, 1)
    permanent = write("permanent.csv", "name,qty\nLimp,2\nHum,3\nTotal,5")
    assert [card["name"] for card in read_deck("permanent", permanent, "")] == ["Limp", "Hum"]


def test_a_workbook_with_notes_on_its_first_sheet():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Cards")
    for row in [("Curses",), (), HEADER, *DECK]:
        sheet.append([None, *row])
    book.save("deck.xlsx")
    assert cards("deck.xlsx") == DECK


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("Itch,skul bat,1,1", 'row 3, column "ingredients": unknown ingredient "skul". Did you mean "skull"?'),
        ("Itch,bat bat,1,", 'row 3, column "qty": it is blank, which Squib reads as 0 and Component Studio as 1'),
        ("Itch,bat bat,two,1", 'row 3, column "points": "two" is not a whole number'),
        ("Itch,bat bat,1.5,1", 'row 3, column "points"'),
        ("Itch,bat bat,1,-1", 'row 3, column "qty"'),
        ("Itch,,1,1", 'row 3, column "ingredients"'),
        (",bat bat,1,1", 'row 3, column "name"'),
        ("Itch,bat,bat,1,1", "row 3 has more cells than the header"),
        ('Itch,"bat bat,1,1', "a quote is opened and never closed"),
        ("Itch,wormwood star,1,1", "can be read in two ways"),
        ("Itch,bat bat,1,2000", "at most 2,000 cards"),
    ],
)
def test_a_wrong_row_is_named(refused, row, expected):
    write_deck("deck.csv", "Cough,skull bat,1,6", row)
    message = refused("sweep voodoo --set curses=deck.csv")
    assert "deck.csv" in message
    assert expected in message
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "is empty"),
        (b"name,ingredients,points\n", "has no cards"),
        (b"name,ingredients,pionts\nA,bat bat,1", 'Rename "pionts"'),
        (b"name,ingredients,points,qty,count\nA,bat bat,1,1,1", "both mean qty"),
        (b"name,ingredients,points,qty\nA,bat bat bat,1,9", "no curse costs two ingredients"),
        (b"name,ingredients,points,qty\nA,bat bat,1,5", "5 opening cards"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (b"x" * 5_000_001, "larger than 5 MB"),
        (b"name,ingredients,points\n" + b"".join(b"C%d,bat bat,1\n" % n for n in range(501)), "500 of them different"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_named(refused, content, expected):
    Path("deck.csv").write_bytes(content)
    message = refused("sweep voodoo --set curses=deck.csv")
    assert "deck.csv" in message
    assert expected in message


def test_the_decks_that_init_writes_are_the_stand_ins(balance):
    balance("init")
    study = {"players": 3, "strategy": "chaser", "games": 500}
    files = {deck: f"{deck}.csv" for deck in ("curses", "artifacts", "permanent")}
    assert tb.sweep("voodoo", **study, set=files).win_rates.equals(tb.sweep("voodoo", **study).win_rates)
    assert [sum(card["qty"] for card in read_deck(deck, Path(file), file)) for deck, file in files.items()] == [
        36,
        13,
        10,
    ]


def test_an_unknown_artifact_effect_is_named(refused):
    write("things.csv", "name,effect\nBone,rerol")
    assert 'things.csv, row 2, column "effect"' in refused("sweep voodoo --set artifacts=things.csv")
