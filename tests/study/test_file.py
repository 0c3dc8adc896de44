"""Study files as people type them."""

import pytest

from tabletop_balance import BalanceError
from tabletop_balance._study.file import gather
from tests.helpers import write


@pytest.mark.parametrize("typed", ["1", '"1"', "1.0"])
def test_ways_to_write_the_format(typed):
    assert gather(write("study.toml", f"format = {typed}\nseed = 7"))[0].seed == 7


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r'"C:\Users\ana\deck.csv"', "C:/Users/ana/deck.csv"),
        (r'"decks\new.csv"  # Ana' + "'s", "decks/new.csv"),
        (r'"decks\test\b.csv"', "decks/test/b.csv"),
        (r'"\\server\share\deck.csv"', "//server/share/deck.csv"),
        (r'"decks\\new.csv"', r"decks\new.csv"),
        (r"'decks\new.csv'", r"decks\new.csv"),
        (r'"Boc\u00e3o.csv"', "Bocão.csv"),
    ],
)
def test_windows_paths(typed, meant):
    study, _ = gather(write("study.toml", f'# a 2" pin\n[set]\ncurses = {typed}'))
    assert study.set["curses"] == meant


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("[set]\nequal turns = true", "unless you mean equal_turns"),
        ("[set]\nbonus.Bocão = 2", 'needs quotes: "bonus.Bocão"'),
        ('[set]\nkiller@Zeca = "hunter"', 'needs quotes: "killer@Zeca"'),
        ('out = "C:\\results\\"\n', "forward slashes"),
        ("out = C:\\results", "forward slashes"),
        ("seed = 1\nseed = 2\n", "given twice"),
        ('format = "one"', "Write format = 1"),
        ('format = "2"', "has format 2, and this release reads format 1"),
    ],
)
def test_a_mistake_gets_its_own_cure(content, expected):
    with pytest.raises(BalanceError, match=expected):
        gather(write("study.toml", content))
