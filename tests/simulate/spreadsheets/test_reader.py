"""Sheets are read right, or refused by cell."""

import csv
import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabletop_balance import BalanceError, BalanceWarning
from tabletop_balance.simulate.games.voodoo.decks import deck_parser, read_deck
from tabletop_balance.simulate.spreadsheets.grid import delimited
from tabletop_balance.simulate.spreadsheets.reader import read_table, tab_names
from tests.helpers import FIXTURES, write

HEADER = ["name", "skull", "bat", "crow", "points", "qty", "penalty"]
ITCH, COUGH = ["Itch", 1, 1, None, 1, 6, 3], ["Cough", None, 2, 1, 2, 3, 3]
NEW, OLD = [HEADER, ITCH, COUGH], [HEADER, ["Old", 2, 0, 0, 1, 9, 1]]
DECK = [("Itch", "skull bat", 1, 3, 6), ("Cough", "crow bat bat", 2, 3, 3)]


def cards(path, deck="curses"):
    return [tuple(card.values()) for card in read_deck(deck, Path(path), str(path))]


def refusal(path):
    with pytest.raises(BalanceError) as caught:
        cards(path)
    return str(caught.value)


def xlsx(tabs, hidden=(), merge=(), edits=None):
    """`edits` rewrite its XML, to store what only a spreadsheet would."""
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in (tabs if isinstance(tabs, dict) else {"Deck": tabs}).items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
    for cells in merge:
        sheet.merge_cells(cells)
    book.save(saved)
    with zipfile.ZipFile(saved) as before, zipfile.ZipFile("deck.xlsx", "w") as after:
        for member in before.namelist():
            xml = before.read(member).decode()
            for old, new in (edits or {}).items():
                xml = re.sub(old, new, xml)
            after.writestr(member, xml)
    return "deck.xlsx"


def ods(rows):
    """A cell that starts with `<` is given as XML."""

    def cell(value):
        if value is None or str(value).startswith("<"):
            return value or "<table:table-cell/>"
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text", "calcext"))
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile("deck.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Deck">{body}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return "deck.ods"


def csv_file(rows):
    with Path("deck.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return "deck.csv"


def with_cell(row, place, value):
    return [*row[:place], value, *row[place + 1 :]]


@pytest.mark.parametrize("place", range(7))
@pytest.mark.parametrize(("value", "said"), [("#REF!", "#REF!"), ("#N/A", "#N/A"), ("=1+1", "no stored value")])
def test_an_error_or_an_uncalculated_formula_is_refused_by_cell(place, value, said):
    message = refusal(xlsx([HEADER, ITCH, with_cell(COUGH, place, value)]))
    assert f'deck.xlsx, sheet "Deck", row 3, column "{HEADER[place]}" (cell {"ABCDEFG"[place]}3)' in message
    assert said in message


@pytest.mark.parametrize("save", [xlsx, csv_file])
def test_errors_matter_only_where_they_are_read(save):
    assert "row 4" in refusal(save([*NEW, ["#REF!"] * 7]))
    assert "row 3" in refusal(save([HEADER, ITCH, with_cell(COUGH, 0, "#N/A")]))
    assert "row 1" in refusal(save([with_cell(HEADER, 5, "#REF!"), ITCH, COUGH]))
    assert cards(save([[*HEADER, "art"], [*ITCH, "#REF!"], [*COUGH, "=A3"]])) == DECK


def test_a_formula_counts_for_its_stored_value():
    rows = [HEADER, with_cell(ITCH, 3, "=X1"), COUGH, ["Total", None, None, None, None, "=SUM(F2:F3)"]]
    formula, calculated = r'<c r="D2"><f>X1</f><v ?(/>|></v>)', {'fullCalcOnLoad="1"': ""}
    for stored in ('<c r="D2"><f>X1</f><v>0</v>', '<c r="D2" t="str"><f>X1</f><v></v>'):
        assert cards(xlsx(rows, edits={formula: stored, **calculated})) == DECK
    assert "cell D2" in refusal(xlsx(rows, edits={formula: '<c r="D2"><f>X1</f><v>0</v>'}))
    assert "cell D2" in refusal(xlsx(rows[:3], edits={formula: '<c r="D2"><f t="shared" si="0"/>', **calculated}))


def test_merged_cells():
    assert cards(xlsx([HEADER, ITCH, COUGH[:6]], merge=["G2:G3"])) == DECK
    assert "(cell C2): it is merged with B2" in refusal(xlsx(NEW, merge=["B2:C2"]))
    two_rows = [["My deck"], ["name", "cost", None, None, *HEADER[4:]], [None, *HEADER[1:4]], ITCH, COUGH]
    assert cards(xlsx(two_rows, merge=["A1:G1", "A2:A3", "B2:D2", "E2:E3", "F2:F3", "G2:G3"])) == DECK


@pytest.mark.parametrize("lower_half", [[], [None] * 7 + ["more flavour"]])
def test_a_card_two_rows_tall_is_one_card(lower_half):
    assert cards(xlsx([HEADER, ITCH, lower_half, COUGH], merge=[f"{each}2:{each}3" for each in "ABCDEFG"])) == DECK


def test_an_ods_file():
    merged = '<table:table-cell table:number-rows-spanned="2" office:value-type="float" office:value="3"/>'
    assert cards(ods([HEADER, [*ITCH[:6], merged], [*COUGH[:6], "<table:covered-table-cell/>"]])) == DECK
    error = (
        '<table:table-cell table:formula="of:=1/0" office:value-type="string" office:string-value="" '
        'calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>'
    )
    assert "(cell D2): it holds the error #DIV/0!" in refusal(ods([HEADER, with_cell(ITCH, 3, error)]))
    bare = '<table:table-cell table:formula="of:=1+1"/>'
    assert "(cell G2): its formula has no stored value" in refusal(ods([HEADER, with_cell(ITCH, 6, bare)]))


def test_an_xls_file():
    """Its one visible tab has a merged penalty."""
    assert cards(FIXTURES / "deck.xls") == DECK
    table = read_table(FIXTURES / "deck.xls", "deck.xls", tab="broken")
    with pytest.raises(BalanceError, match=r"\(cell D2\): it holds the error #REF!"):
        table.text(table.rows[0], 3)


@pytest.mark.parametrize(
    ("tabs", "hidden"),
    [
        ({"Curses (old)": OLD, "Curses": NEW}, []),
        ({"Deck": NEW, "old curses": OLD}, ["old curses"]),
        ({"Deck": NEW, "Curses": OLD}, ["Curses"]),
        ({"Curses": [["Ideas for later"]], "Deck": NEW}, []),
    ],
)
def test_the_exact_visible_tab_is_read(tabs, hidden):
    assert cards(xlsx(tabs, hidden)) == DECK


@pytest.mark.parametrize(
    ("tabs", "hidden", "expected"),
    [
        ({"Curses (old)": OLD, "Deck": NEW}, [], 'the sheets "Curses (old)" and "Deck" could each be the deck'),
        ({"v1": OLD, "v2": [row[:6] for row in NEW]}, [], 'Name the one to use "curses"'),
        ({"Notes": [["Hello"]], "Curses": OLD}, ["Curses"], 'hidden sheet "Curses"'),
        ({"Old": OLD, "Curses": [with_cell(HEADER, 4, "pionts"), ITCH]}, [], 'Rename "pionts"'),
    ],
)
def test_a_doubtful_tab_is_asked_about(tabs, hidden, expected):
    assert expected in refusal(xlsx(tabs, hidden))


def test_three_decks_in_one_workbook():
    artifacts, permanent = [["name", "effect", "Amount"], ["Bone", "gain", 2]], [["name", "Amount"], ["Limp", 2]]
    book = xlsx({"Permanent curses": permanent, "Things": artifacts, "Curses": NEW})
    assert cards(book) == DECK
    assert cards(book, "artifacts") == [("Bone", "gain", 2, 1)]
    assert cards(book, "permanent") == [("Limp", 2)]


@pytest.mark.parametrize("closing", ['"Eek"', 'Eek"', "Eek", '"Eek, eek"', 'a 2" pin'])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_stray_quote_swallows_no_cards(closing, separator, place):
    rows = [["name", "ingredients", "points", "qty"], *([name, "bat bat", "1", "2"] for name in "ABCD")]
    for row, flavour in zip(rows, ["flavour", '"Boo', "Ah", closing, "Oh"], strict=True):
        row.insert(place, flavour)
    assert "deck.csv, row 2: a quote is opened" in refusal(write("deck.csv", "\n".join(map(separator.join, rows))))


@pytest.mark.parametrize(
    ("deck", "content"),
    [
        ("curses", 'text,name,bat,points\n"Boo, he said,A,2,1\nAh,B,2,1\nEek",C,2,1'),
        ("permanent", 'name,text\nLimp,"Boo\nHum,Ah\nSing,Eek"'),
    ],
)
def test_stray_quotes_that_pair_up(deck, content):
    with pytest.raises(BalanceError, match="row 2: a quote is opened"):
        cards(write("deck.csv", content), deck)


def test_prose_over_two_lines_is_one_cell():
    assert cards(write("deck.csv", 'name,text\nLimp,"Walk\nslowly, always"'), "permanent") == [("Limp", 1)]


def test_a_near_miss_with_ticks_for_numbers():
    with pytest.warns(BalanceWarning, match="pumkin"):
        cards(write("deck.csv", "name,skull,pumkin,points\nItch,2,x,1"))


@given(st.lists(st.tuples(st.text('ab ,"\n', max_size=12), st.integers(0, 9), st.text('ab ,"\n')), max_size=5))
def test_properly_quoted_text_is_never_taken_for_a_stray_quote(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    read = [row for row in delimited(file.getvalue(), ",", "") if row]
    assert read == [[str(cell).strip() for cell in row] for row in rows]


@pytest.mark.parametrize("heading", ["Number", "Amount", "Card Count", "No. of copies", "# of cards", "QTY."])
def test_plain_synonyms(heading):
    assert cards(csv_file([[*HEADER[:5], heading, "Penalties"], ITCH, COUGH])) == DECK


def test_a_synonym_gives_way_to_the_usual_heading():
    assert cards(csv_file([["Number", "Card Count", *HEADER], [7, 1, *ITCH], [7, 1, *COUGH]])) == DECK


@pytest.mark.parametrize("numbers", [[1, 2, 3], ["01", "05"], [9, 4, 17, 2, 30, 6, 11, 8]])
def test_card_numbers_are_not_quantities(numbers):
    rows = [["Number", "name", "bat", "points"], *([each, f"C{each}", 2, 1] for each in numbers)]
    with pytest.warns(BalanceWarning, match='"Number" was not read'):
        assert [card[-1] for card in cards(csv_file(rows))] == [1] * len(numbers)


@pytest.mark.parametrize(
    ("place", "heading", "meant"),
    [(5, "qyt", "qty"), (5, "Qty in box", "qty"), (3, "pumkin", "pumpkin"), (6, "penality", "penalty")],
)
def test_a_near_miss_is_warned_of(place, heading, meant):
    with pytest.warns(BalanceWarning, match=f'"{heading}" was not read. If it means {meant},'):
        cards(csv_file([with_cell(HEADER, place, heading), ITCH, COUGH]))


def test_ordinary_columns_bring_no_warning():
    others = ["#", "ID", "Art", "Cost", "Set", "Rarity", "Font size"]
    rows = [[*HEADER[:5], *others], [*ITCH[:5], *[1] * 7], [*COUGH[:5], *[2] * 7]]
    assert [card[-1] for card in cards(csv_file(rows))] == [1, 1]


def test_a_run_says_what_it_read(balance):
    xlsx([[*HEADER, "Art", "Empty"], [*ITCH, "a.png", None, "note"], COUGH])
    write("permanent.csv", "name\nLimp")
    files = "--set curses=deck.xlsx --set permanent=permanent.csv"
    said = balance(f"sweep voodoo --players 3,4 --strategy chaser --games 100 --no-report {files}").err.splitlines()
    assert [line for line in said if line.startswith("Read")] == [
        'Read 9 cards (2 different, copies from "qty") from deck.xlsx, sheet "Deck". Columns not read: "Art" and J.',
        "Read 1 card (1 different, one a row) from permanent.csv. Every column was read.",
    ]


def test_what_is_stored_of_a_deck_is_its_name_and_cards():
    assert list(deck_parser("curses")(csv_file(NEW), Path())) == ["file", "content"]


@pytest.mark.parametrize("save", [xlsx, csv_file])
def test_any_headings(save):
    rows = [["Monsters, draft 3"], [], ["Title", "HP", "HP", "Text"], ["Orc", 3, 4.5, "Bites"], ["Imp", 1]]
    table = read_table(Path(save([row + [None] * (300 - len(row)) for row in rows])), "monsters")
    assert table.header == (3, ["Title", "HP", "HP", "Text"])
    assert table.rows == [(4, ["Orc", "3", "4.5", "Bites"]), (5, ["Imp", "1", "", ""])]


def test_a_tab_by_name():
    path = Path(xlsx({"Spells": NEW, "Items": OLD, "Scrap": OLD}, hidden=["Scrap"]))
    assert tab_names(path, "") == ["Spells", "Items"]
    assert read_table(path, "", tab="items").rows[0].cells[0] == "Old"
    with pytest.raises(BalanceError, match='Did you mean "Spells"'):
        read_table(path, "", tab="spell")


def test_a_stray_cell_in_a_far_corner_is_refused_before_it_is_laid_out():
    assert "million cells" in refusal(xlsx(NEW, edits={'r="G3"': 'r="XFD1048576"'}))


@pytest.mark.parametrize("save", [xlsx, csv_file])
def test_too_many_rows_are_refused_unread_and_empty_ones_do_not_count(save):
    rows = [HEADER, ITCH, *[[None] * 7] * 20, COUGH]
    assert len(read_table(Path(save(rows)), "deck", most_rows=3).rows) == 2
    with pytest.raises(BalanceError, match="more than 3 rows"):
        read_table(Path(save([*rows, ITCH, ITCH * 2])), "deck", most_rows=3)


def test_hidden_rows_of_an_ods_file_are_named():
    with zipfile.ZipFile(ods(NEW)) as shown, zipfile.ZipFile("filtered.ods", "w") as filtered:
        for part in shown.namelist():
            before, tag, after = shown.read(part).rpartition(b"<table:table-row")
            filtered.writestr(part, before + tag + b' table:visibility="filter"' * bool(tag) + after)
    with pytest.warns(BalanceWarning, match=r"hidden rows are played too: Cough\. "):
        assert cards("filtered.ods") == DECK
