"""The page's edits, laid over a sheet that was saved since."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabletop_balance._api.workbench_records import CardSheet
from tabletop_balance._api.workbench_sheets import laid_over


def sheet(text):
    columns, *rows = (line.split(",") for line in text.split())
    read = {name.lower(): at for at, name in enumerate(columns) if name.lower() in ("name", "cost", "points")}
    return CardSheet(columns, rows, read, list(range(len(rows))))


def edited(base, text, origins=None):
    return replace(sheet(text), base=sheet(base), origins=origins or sheet(base).origins)


BASE = "name,cost,points,art Hut,2,1,a Castle,8,6,b"
CHEAP = edited(BASE, "name,cost,points,art Hut,2,1,a Castle,4,6,b")


@pytest.mark.parametrize(
    ("saved", "expected", "lost"),
    [
        ("name,cost,points,art Hut,3,1,a Castle,8,7,c", "Hut,3,1,a Castle,4,7,c", []),
        ("name,cost,points,art Hut,2,1,a Castle,9,6,b", "Hut,2,1,a Castle,4,6,b", []),
        ("Points,new,NAME,Cost 6,x,castle,8 3,y,Farm,5", "6,x,castle,4 3,y,Farm,5", []),
        ("name,cost,points,art Hut,2,1,a Keep,8,6,z", "Hut,2,1,a Keep,4,6,z", []),
        ("name,cost,points,art Hut,2,1,a Inn,8,2,b", "Hut,2,1,a Inn,8,2,b", ["Castle's cost of 4"]),
        ("name,cost,points,art Keep,8,6,b Fort,8,6,b", "Keep,8,6,b Fort,8,6,b", ["Castle's cost of 4"]),
    ],
    ids=["other cells", "the same cell", "another layout", "renamed", "replaced", "either of two"],
)
def test_an_edit_follows_its_card_or_is_named(saved, expected, lost):
    merged, told = laid_over(CHEAP, sheet(saved))
    assert (merged.rows, told) == ([row.split(",") for row in expected.split()], lost)


def test_cards_without_names_go_by_their_values():
    mine = edited("cost,points 1,1 2,5 3,9", "cost,points 1,1 7,5 3,9")
    assert laid_over(mine, sheet("cost,points 3,9 2,6 1,1"))[0].rows == [["3", "9"], ["7", "6"], ["1", "1"]]


def test_edits_that_the_file_has_taken_up_add_nothing():
    text = "name,cost,points,art Keep,4,6,b Inn,3,2,"
    assert laid_over(edited(BASE, text, [1, None]), sheet(text)) == (replace(sheet(text), base=sheet(text)), [])


def test_an_upload_stays_as_it_is():
    upload = replace(sheet("name,cost,points,art Inn,3,2,c"), upload="ab")
    assert laid_over(upload, sheet(BASE)) == (upload, [])


_NUMBER = st.integers(0, 3).map(str)
_CHANGES = st.dictionaries(
    st.sampled_from("ABCDEF"), st.none() | st.dictionaries(st.sampled_from(["cost", "points", "art"]), _NUMBER)
)


@given(_CHANGES, _CHANGES, st.permutations("ABCDEF"), st.permutations(["name", "cost", "points", "art"]))
def test_the_merge_agrees_with_changing_named_cards_twice(on_page, in_editor, order, columns):
    """A change of None removes a card. The editor also sorts the rows and the columns."""

    def changed(cards, changes):
        return {name: card | changes.get(name, {}) for name, card in cards.items() if changes.get(name, {}) is not None}

    def laid_out(cards, columns=("name", "cost", "points", "art")):
        return sheet(" ".join([",".join(columns), *(",".join(map(card.get, columns)) for card in cards.values())]))

    base = {name: {"name": name, "cost": "9", "points": "9", "art": "9"} for name in "ABCDEF"}
    mine, saved = changed(base, on_page), changed({name: base[name] for name in order}, in_editor)
    sent = replace(laid_out(mine), base=laid_out(base), origins=[list(base).index(name) for name in mine])
    merged, lost = laid_over(sent, laid_out(saved, columns))
    assert merged.rows == laid_out(changed(saved, on_page), columns).rows
    assert [list(saved)[at] for at in merged.origins] == list(changed(saved, on_page))
    assert len(lost) == sum(len(cells or ()) for name, cells in on_page.items() if name not in saved)
