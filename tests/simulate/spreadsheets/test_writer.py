"""A designer's file comes back with the changes that were asked for, and no others."""

import csv
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font

import tabletop_balance as tb
from tabletop_balance.simulate.games.voodoo.decks import deck_parser, repriced_deck
from tabletop_balance.simulate.spreadsheets.reader import Original
from tabletop_balance.simulate.spreadsheets.writer import file_of, from_table, write_back, written_suffix
from tests.helpers import FIXTURES
from tests.simulate.spreadsheets.test_reader import COUGH, HEADER, ITCH, NEW, ods, with_cell, xlsx

WART = ["Wart", "", "2", "", "1", "4", "1"]


def read(path):
    return deck_parser("curses")(path, Path()).original


def rewritten(path, cells=(), removed=(), added=()):
    """`cells` are by card and column, from 0. Gives the new file's name."""
    original = read(path)
    header, *rows = map(list, original.cells)
    for (card, column), cell in dict(cells).items():
        rows[card][column] = cell
    kept = [card for card in range(len(rows)) if card not in removed]
    table = [header, *(rows[card] for card in kept), *added]
    new = Path(f"new{written_suffix(original)}")
    new.write_bytes(write_back(original, table, kept + [None] * len(added)))
    assert read(new).cells == table
    return new


def values(path, **options):
    return {tab.title: [list(row) for row in tab.values] for tab in openpyxl.load_workbook(path, **options)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1250"])
@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
def test_text_differs_by_the_changed_cell_alone(encoding, separator, end):
    lines = [
        "Kletby|||",
        "name|bat| points |text",
        "Kůň|2| {} |+1 Card",
        "",
        '"Žluťoučký"|02|1|"=dvě\nřádky, ""čaroděj"""',
        "Příšera|3|2.0|'-1 Coin",
    ]
    text = end.join(lines).replace("|", separator)
    Path("deck.csv").write_bytes(text.format(1).encode(encoding))
    assert rewritten("deck.csv", {(0, 2): "12"}).read_bytes() == text.format(12).encode(encoding)


def test_rows_of_text_come_and_go():
    Path("deck.tsv").write_bytes(b"name\tbat\tpoints\r\nItch\t2\t1\r\nCough\t2\t2\r\n# a remark")
    new = rewritten("deck.tsv", removed=[0], added=[["@Wart", "3", "4"]])
    assert (new.name, new.read_bytes()) == ("new.tsv", b"name\tbat\tpoints\r\nCough\t2\t2\r\n@Wart\t3\t4\r\n# a remark")


def test_a_letter_that_the_code_page_lacks_is_not_lost():
    Path("deck.csv").write_bytes("name,bat,points\nSoluço,2,1\n".encode("cp1252"))
    assert rewritten("deck.csv", added=[["Гикавка", "2", "1"]]).read_text("utf-8-sig").endswith("Гикавка,2,1\n")


_ROW = st.lists(st.text('a+=,;"\r\n', max_size=4), min_size=3, max_size=3)


@given(st.lists(st.tuples(_ROW, _ROW | st.none()), min_size=1, max_size=4), st.lists(_ROW, max_size=2), st.booleans())
def test_any_edit_reads_back_through_the_csv_module(rows, added, quote_all):
    before, text = [["a", "b", "c"], *(old for old, _ in rows)], io.StringIO()
    csv.writer(text, delimiter=";", quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(before)
    original = Original("deck.csv", text.getvalue().encode("utf-8-sig"), None, ";", list(range(len(before))), before)
    assert write_back(original, before) == original.content
    kept = {place: new for place, (_, new) in enumerate(rows) if new}
    after = [before[0], *kept.values(), *added]
    written = write_back(original, after, [*kept, *[None] * len(added)]).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(written, newline=""), delimiter=";")) == after


def test_a_new_column_and_a_file_that_is_gone():
    original = from_table("cards", [["name", "text"], ["Moat", "+2 Cards"]])
    written = write_back(original, [["name", "text", "qty"], ["Moat", "+2 Cards", "3"]])
    assert written.decode("utf-8-sig") == "name,text,qty\nMoat,+2 Cards,3\n"


def test_a_workbook_keeps_its_types_styles_and_other_tabs():
    tabs = {"Notes": [["+1 Card", 2.5, True]], "Curses": [HEADER, with_cell(ITCH, 5, "6"), COUGH]}
    book = openpyxl.load_workbook(xlsx(tabs))
    book["Curses"]["E3"].font = Font(bold=True)
    book.save("deck.xlsx")
    new = rewritten("deck.xlsx", {(0, 0): "=Itch", (0, 3): "1", (0, 5): "7", (1, 4): "5"}, added=[["007", *WART[1:]]])
    cards = [["=Itch", 1, 1, 1, 1, "7", 3], with_cell(COUGH, 4, 5), ["007", None, 2, None, 1, 4, 1]]
    assert values(new, data_only=True) == tabs | {"Curses": [HEADER, *cards]}
    assert [cell.font.bold for cell in openpyxl.load_workbook(new)["Curses"]["E"]] == [False, False, True, True]
    with zipfile.ZipFile("deck.xlsx") as before, zipfile.ZipFile(new) as after:
        for part in ("xl/styles.xml", "xl/worksheets/sheet1.xml"):
            assert before.read(part) == after.read(part)


def test_rows_close_up_unless_a_formula_would_lose_its_place():
    assert values(rewritten(xlsx(NEW), removed=[0]))["Deck"] == [HEADER, COUGH]
    total = ["Total", *[None] * 4, "=SUM(F2:F3)", None]
    new = rewritten(xlsx([*NEW, total]), removed=[0], added=[WART])
    assert values(new)["Deck"] == [HEADER, [None] * 7, COUGH, total, ["Wart", None, 2, None, 1, 4, 1]]


def test_formulas_keep_their_stored_values_when_the_first_of_them_is_written_over():
    rows = [HEADER, with_cell(ITCH, 4, "=X"), with_cell(COUGH, 4, "=Y")]
    edits = {
        r"<f>X</f><v ?(/>|></v>)": '<f t="shared" ref="E2:E3" si="0">C2</f><v>1</v>',
        r"<f>Y</f><v ?(/>|></v>)": '<f t="shared" si="0"/><v>2</v>',
    }
    new = rewritten(xlsx(rows, edits=edits), {(0, 4): "9"})
    assert [row[4] for row in values(new)["Deck"]] == ["points", 9, "=C3"]


@pytest.mark.parametrize("change", [{"cells": {(0, 6): "5"}}, {"cells": {(1, 6): "5"}}, {"removed": [0]}])
def test_a_cell_that_cards_share_changes_for_one_of_them(change):
    assert not openpyxl.load_workbook(rewritten(xlsx(NEW, merge=["G2:G3"]), **change)).active.merged_cells.ranges
    merged = '<table:table-cell table:number-rows-spanned="2" office:value-type="float" office:value="3"/>'
    rewritten(ods([HEADER, [*ITCH[:6], merged], [*COUGH[:6], "<table:covered-table-cell/>"]]), **change)


def test_one_cell_of_a_run_of_equal_ones_in_an_ods_file():
    run = '<table:table-cell table:number-columns-repeated="6" office:value-type="float" office:value="1"/>'
    new = rewritten(ods([HEADER, ["Itch", run], COUGH]), {(0, 4): "3"}, removed=[1], added=[WART])
    assert read(new).cells[1:] == [["Itch", "1", "1", "1", "3", "1", "1"], WART]
    assert zipfile.ZipFile(new).namelist()[0] == "mimetype"


def test_an_xls_file_becomes_an_xlsx_with_every_tab():
    book = openpyxl.load_workbook(rewritten(FIXTURES / "deck.xls", {(1, 4): "5"}))
    assert (book.active["E3"].value, book["Broken"]["D2"].value, book["Broken"].sheet_state) == (5, "#REF!", "hidden")


def test_a_repriced_deck_changes_in_every_row_of_the_card():
    rows = [[*HEADER, "text"], [*ITCH, "+1 Card"], [*COUGH, None], [*with_cell(ITCH, 5, 0), None], [*ITCH, None]]
    deck = deck_parser("curses")(xlsx(rows), Path())
    itch, cough = deck["content"]
    repriced = repriced_deck(deck, [itch | {"points": 4}, cough])
    assert (repriced["file"], deck["file"]) == ("curses-repriced.xlsx", "deck.xlsx")
    Path(repriced["file"]).write_bytes(file_of(repriced))
    rows[1][4] = rows[4][4] = 4
    assert values(repriced["file"])["Deck"] == rows


def test_tune_gives_back_the_workbook_and_the_report_names_its_hidden_row():
    rows = [[*HEADER, "text"], [*with_cell(ITCH, 4, 9), "+1 Card"], [*with_cell(COUGH, 5, 9), None]]
    book = xlsx(rows, edits={'<row r="3"': '<row hidden="1" r="3"'})
    study = {"players": 3, "strategy": "chaser", "games": 200, "set": {"curses": book}}
    with pytest.warns(tb.BalanceWarning, match="Cough"):
        tuned = tb.tune("voodoo", **study, target="cards", out="fix", report=False)
    rows[1][4] = tuned.after.table("cards").points[0]
    assert rows[1][4] < 9
    assert values("fix/curses-repriced.xlsx")["Deck"] == rows
    assert "hidden rows are played too: Cough." in str(tuned.before._document)
