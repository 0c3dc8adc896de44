"""Logs kept from one player's side, and diaries."""

import datetime
import json
import warnings
from collections import Counter

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tabletop_balance as tb
from tabletop_balance import BalanceError
from tabletop_balance.analysis.playtests import plays
from tabletop_balance.analysis.playtests.log import read_logs
from tests.analysis.playtests.made_up import as_csv
from tests.analysis.playtests.test_reading import read, reasons, survives, told
from tests.helpers import FIXTURES, write


def lines(text, **options):
    return read(text.replace("|", "\n"), **options)


def duels(record):
    return [each.replace(plays.KEEPER, "I") for each in told(record)]


def diary(record):
    (joint,) = record.joint
    assert joint.ending == "diary"
    return {each.name: (each.wins, each.games) for each in joint.counts}


WIN, LOSS, DRAW = ":Elm I:Ash*", ":Ash* I:Elm", ":Elm* I:Ash*"
WORDS = [
    ("Win", "Loss", "Draw"),
    ("W", "L", "D"),
    ("won", "lost", "tied"),
    ("yes", "no", "tie"),
    ("1", "0", "0.5"),
    ("1", "-1", "0"),
    ("TRUE", "FALSE", "draw"),
    ("2-1", "0-2", "1-1"),
    ("2–0", "1 – 2", "1-1-1"),
    ("21:15", "9:21", "0:0"),
    ("W 2-1", "L 2-1", "D (time)"),
    ("1st", "2nd", "shared"),
    ("me", "opponent", "draw"),
    ("x", "", "d"),
    ("Won by 3", "I lost on time", "Tie"),
    ("I won", "opponent won", "draw"),
    ("Sieg", "Niederlage", "Unentschieden"),
]


@pytest.mark.parametrize(("win", "loss", "draw"), WORDS)
def test_a_result_is_the_keepers(win, loss, draw):
    record = lines(f"Date,Deck,Opponent,Result|1 May,Ash,Elm,{win}|1 May,Elm,Ash,{loss}|2 May,Ash,Elm,{draw}")
    assert duels(record) == [WIN, LOSS, DRAW]
    assert record.assumptions[0] == "log is read as a row for each play, kept from one player's side."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Deck,Opponent,Winner|Ash,Elm,Ash|Elm,Ash,Ash", [WIN, LOSS]),
        ("Deck,Opponent,Winner|Ash,Elm,Me|Elm,Ash,Them", [WIN, LOSS]),
        ("Deck,Opponent,Result|Ash,Elm,Ash won|Elm,Ash,Ash wins", [WIN, LOSS]),
        ("Me,Opponent,Result|Ash,Elm,W|Elm,Ash,L", [WIN, LOSS]),
        ("Deck,Opponent,Games won,Games lost|Ash,Elm,2,1|Elm,Ash,1,2|Ash,Elm,1,1", [WIN, LOSS, DRAW]),
        ("Deck,vs,Score|Ash,Elm,2-0|Elm,Ash,1-2", [WIN, LOSS]),
        ("Deck,vs,Place|Ash,Elm,1|Elm,Ash,2", [WIN, LOSS]),
        ("My team,Their team,Did I win?|Ash,Elm,y|Elm,Ash,n", [WIN, LOSS]),
        ("My deck,Opp deck,My score,Opp score|Ash,Elm,10,9|Elm,Ash,2,30", [WIN, LOSS]),
        ("Match,Game,Deck,Opponent,Won|1,1,Ash,Elm,y|1,2,Ash,Elm,y|2,1,Elm,Ash,n", [WIN, WIN, LOSS]),
        ("Deck,Opponent,Result|Red/Green,Fire & Ice,L|Fire & Ice,,W", [":Fire & Ice* I:Red/Green", ": I:Fire & Ice*"]),
        ("Deck,Opponent,Opponent's deck,Result|Ash,P2,Elm,L", ["I:Ash P2:Elm*"]),
        ("Deck,Opponent name,Result|Ash,P2,L", ["I:Ash P2:*"]),
        ("Player,Deck,Opponent,Opponent deck,Winner|P1,Ash,P2,Elm,P2", ["P1:Ash P2:Elm*"]),
        ("Player,Deck,Opponent,Opponent deck,Winner|P2,Ash,P1,Elm,P2", ["P1:Elm P2:Ash*"]),
        ("Player,Deck,Opponent,Result|P1,Ash,P2,L|P2,Elm,P3,W", ["P1:Ash P2:*", "P2:Elm* P3:"]),
        ('Deck,Opponents,Winner|Ash,"Elm, Fir",Fir|Elm,"Ash, Fir",me', [":Elm :Fir* I:Ash", ":Ash :Fir I:Elm*"]),
        # Each side has a row, and the play counts once.
        ("Play,Player,Deck,Opponent,Result|1,P1,Ash,P2,W|1,P2,Elm,P1,L", ["P1:Ash* P2:Elm"]),
        ("Play,Player,Deck,Opponent deck,Score|1,P1,Ash,Elm,3|1,P2,Elm,Ash,2", ["P1:Ash* P2:Elm"]),
        ("Date,Player,Deck,Opponent,Result|1 May,P1,Ash,P2,W|1 May,P2,Elm,P1,L", ["P1:Ash* P2:Elm"]),
        # In numbered columns.
        ("Deck 1,Deck 2,Result|Ash,Elm,0-1|Ash,Elm,2-1", [":Ash@1 :Elm@2*", ":Ash@1* :Elm@2"]),
        ("Deck 1,Deck 2,Player 1 won|Ash,Elm,FALSE|Ash,Elm,TRUE", [":Ash@1 :Elm@2*", ":Ash@1* :Elm@2"]),
        # These only look one-sided.
        ("Winner,Faction,Opponent,Opponent faction|P1,Ash,P2,Elm", ["P1:Ash* P2:Elm"]),
        ("Winner,Loser|X,Y|Y,X", [":X* :Y", ":X :Y*"]),
    ],
)
def test_other_layouts(text, expected):
    assert duels(lines(text)) == expected


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [
        ("Went first?", "yes", "no"),
        ("I went first", "x", ""),
        ("Play/Draw", "Play", "Draw"),
        ("Turn order", "1st", "2nd"),
        ("First/Second", "first", "second"),
        ("Who started", "me", "them"),
        ("First player", "Ash", "Ash"),
    ],
)
def test_who_began(heading, first, second):
    record = lines(f"Deck,Opponent,{heading},Result|Ash,Elm,{first},W|Elm,Ash,{second},W")
    assert duels(record) == [":Elm@2 I:Ash@1*", ":Ash@1 I:Elm@2*"]


def test_an_unknown_result_is_never_a_win():
    record = lines("Deck,Opponent,Result|Ash,Elm,Win|Elm,Ash,Loss|Ash,Elm,crushed|Ash,Elm,|Ash,Elm,DNF")
    assert duels(record) == [WIN, LOSS]
    assert reasons(record) == [("row 4", plays.UNKNOWN_RESULT), ("row 5", plays.NO_WINNER), ("row 6", plays.INCOMPLETE)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Deck,Opponent,Result|Ash,Elm,0-2|Elm,Ash,01-Feb", 'row 3, column "Result": "01-Feb" is a date'),
        ("Deck,Opponent,Won|Ash,Elm,0|Elm,Ash,1|Elm,Ash,2", "holds 2, which may be points, games won or a place"),
        ("Deck,Opponent,Won|Ash,Elm,1|Elm,Ash,2", "holds 2, which may be points, games won or a place"),
        ("Deck,Opponent,Wins,Losses|Ash,Elm,12,7", "look like totals of many plays"),
        ("Deck,Opponent,Score|Ash,Elm,31", "kept from one player's side, and does not say who won"),
        ("Deck 1,Deck 2,Result|Ash,Elm,1|Ash,Elm,0", 'does not say whose result it is. Head it "Player 1 result"'),
        ("Deck,Opponent,Result|Ash,Elm,crushed|Elm,Ash,crushed", r"not clearly a win, a loss or a draw \(2\)"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(BalanceError, match=message):
        lines(text)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_workbooks_ticks_are_results_and_its_dates_are_refused():
    def saved(*results):
        book = openpyxl.Workbook()
        for row in [("Deck", "Opponent", "Won"), *zip(("Ash", "Elm"), ("Elm", "Ash"), results, strict=True)]:
            book.active.append(row)
        book.save("log.xlsx")
        return read_logs(["log.xlsx"])

    assert duels(saved(True, False)) == [WIN, LOSS]
    with pytest.raises(BalanceError, match=r"cell C3.* is a date"):
        saved("0-2", datetime.date(2026, 2, 1))


@pytest.mark.parametrize(("decks", "taken_as"), [(["Ash"], "characters"), (["Ash", "Elm"], "people")])
def test_opponents_who_may_be_people_stay_masked(decks, taken_as):
    rows = [(decks[n % len(decks)], ("Quentin", "Quill", "Quora")[n % 3], "WL"[n < 3]) for n in range(12)]
    found = tb.playtests(write("log.csv", as_csv([("Deck", "Opponent", "Result"), *rows])))
    record = found._analysis.record
    assert "Qu" not in repr([found._document, record])
    assert set(decks) <= set(record.characters)
    assert any(f"taken to name {taken_as}" in each for each in record.assumptions)
    assert found.win_rates.query("name in @decks").eval("games * win_rate").sum() == pytest.approx(9)


EVENINGS = (
    "1 May,Ash,Y|1 May,Elm,N|1 May,Fir,N|8 May,Ash,Y|8 May,Fir,Y|8 May,Elm,N|9 May,Ash,N|9 May,Elm,N|10 May,Fir,Y"
)
COUNTS = {"Ash": (2, 3), "Elm": (0, 3), "Fir": (2, 3)}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,Deck,Won", "{date},{deck},{won}"),
        ("Deck,Result", "{deck},{won}"),
        ("Game,Hero,Won", "{n},{deck},{won}"),
        ("Date,Player,Deck,Won", "{date},P1,{deck},{won}"),
        ("Date,My deck,Place", "{date},{deck},{place}"),
        ("Date,Deck,Place", "{date},{deck},{place}"),
        ("Date,Deck,Players,Result", "{date},{deck},4,{won}"),
        ("Commander,Opponents,Result", "{deck},Ash; Oak; Yew,{won}"),
        ("Deck,Opponent 1,Opponent 2,Result", "{deck},Ash,Oak,{won}"),
    ],
)
def test_a_diary_has_a_play_in_each_row(header, row):
    rows = [
        row.format(n=n, date=date, deck=deck, won=won, place=1 if won == "Y" else 3)
        for n, (date, deck, won) in enumerate(each.split(",") for each in EVENINGS.split("|"))
    ]
    record = lines("|".join([header, *rows]))
    assert (record.used, record.tables, diary(record)) == (9, [], COUNTS)


def test_a_diary_says_its_shape_gives_no_verdict_and_opens_again():
    found = tb.playtests(write("log.csv", f"Date,Deck,Won|{EVENINGS}".replace("|", "\n")), out="real", report=False)
    assert "log.csv is read as a diary" in " ".join(found.summary().split())
    assert (set(found.win_rates.verdict), found.win_rates.players.isna().all()) == ({"no target"}, True)
    assert tb.load("real").summary() == found.summary()
    with pytest.raises(BalanceError, match="only one player's results, which cannot be set against a run"):
        tb.playtests("log.csv", against=FIXTURES / "format-1" / "cards")


def test_a_diary_set_against_a_cooperative_run_gives_the_tables_wins():
    run = tb.load(FIXTURES / "format-2" / "together")
    size = int(run.table("win_rates").players.max())
    log = write("log.csv", "Hero,Players,Won\n" + "".join(f"Ash,{size},{won}\n" for won in "YNN"))
    with warnings.catch_warnings(action="ignore", category=tb.BalanceWarning):
        table = tb.playtests(log, against=run).win_rates.query("by == 'table'").iloc[0]
    assert (table.players, table.games, table.win_rate) == (size, 3, pytest.approx(1 / 3))


def test_a_stored_diary_opens():
    folder = FIXTURES / "playtests-2"
    assert json.loads((folder / "run.json").read_text("utf-8"))["playtests_format"] == 2
    rates = tb.load(folder).win_rates
    assert {row.name: (round(row.games * row.win_rate), row.games) for row in rates.itertuples()} == COUNTS


def test_dates_whose_rows_have_one_winner_are_still_tables():
    rows = [f"{day} May,{deck},{'NY'[day % 3 == at]}" for day in range(1, 7) for at, deck in enumerate(COUNTS)]
    record = lines("|".join(["Date,Deck,Won", *rows]))
    assert (record.plays_by_size, record.joint) == ({3: 6}, [])
    assert "a date's rows as one play" in record.assumptions[0]


OWN = ["Deck", "My deck", "my_faction", "Our Hero", "Deck played", "CLASS"]
THEIRS = ["Opponent", "vs", "Vs.", "Against", "Opponent's deck", "Opp Deck", "their faction", "Enemy hero"]
RESULT = ["Result", "Won?", "W/L", "Outcome", "Win/Loss", "My result"]
DECKS = st.sampled_from(["Ash", "Elm", "Red/Green", "Oak, the Elder"])


@settings(max_examples=60)
@given(
    st.lists(st.tuples(DECKS, DECKS, st.integers(0, 1), st.integers(1, 3)), max_size=12),
    st.tuples(*map(st.sampled_from, (OWN, THEIRS, RESULT))),
    st.sampled_from([each[:2] for each in WORDS]),
    st.permutations(range(5)),
)
def test_any_wording_and_order_gives_the_plain_counts(games, headings, words, order):
    games = [("Ash", "Elm", 0, 1), ("Elm", "Ash", 1, 1), *games]
    rows = [(own, other, words[lost], f"2026-05-0{day}", "close, again") for own, other, lost, day in games]
    record = read(as_csv([row[at] for at in order] for row in [(*headings, "Date", "Notes"), *rows]))
    (tables,) = record.tables
    found = Counter(zip((record.characters[record.hands[hand][0]] for hand in tables.hands), tables.won, strict=True))
    assert found == Counter(each for own, other, lost, _ in games for each in ((own, 1 - lost), (other, lost)))


HEADINGS = [*OWN[:2], *THEIRS[:1], *RESULT[:1], "Opponents", "Opponent 1", "Opponent 2", "Opp deck", "Opp score"]
HEADINGS += ["date", "play", "game", "player", "players", "winner", "score", "place", "seat", "went first", "my team"]
HEADINGS += ["lost", "me"]
CELLS = st.sampled_from([*"0123x?²", "", "W", "L", "draw", "2-1", "-1", "99", "me", "1-Feb", "Ash", "Elm", "Ash; Elm"])


@settings(max_examples=150)
@given(st.lists(st.sampled_from(HEADINGS), max_size=5, unique=True), st.sampled_from(RESULT), st.data())
def test_fuzzed_tables(header, result, data):
    header = [*header, "Deck", result]
    rows = data.draw(st.lists(st.lists(CELLS, min_size=len(header), max_size=len(header)), max_size=5))
    assert survives(as_csv([header, *rows]))
