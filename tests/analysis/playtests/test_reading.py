"""Logs as people keep them."""

import json
import warnings
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabletop_balance import BalanceError, BalanceWarning
from tabletop_balance.analysis.playtests import log, names, plays
from tabletop_balance.analysis.playtests.analysis import Analysis
from tabletop_balance.analysis.playtests.log import read_logs
from tabletop_balance.reports.playtests.report import document
from tests.analysis.playtests import made_up
from tests.analysis.playtests.made_up import as_bgg, as_bgstats, as_csv

PLAYS = made_up.World(made_up.UNEVEN, sizes=(2, 3, 4), shared_wins=0.2).plays(120, 1)
TEXTS = {
    "by player": as_csv(made_up.by_player(PLAYS)),
    "numbered": as_csv(made_up.numbered(PLAYS)),
    "by result": as_csv(made_up.by_result(PLAYS)),
    "BG Stats": as_bgstats(PLAYS),
    "BoardGameGeek": as_bgg(PLAYS),
}


def read(text, encoding="utf-8", **options):
    Path("log").write_bytes(text.encode(encoding))
    return read_logs(["log"], **{"show_names": True, **options})


def told(record):
    """Each play as `player:character@seat`, with a star for a winner."""
    found = []
    for tables in record.tables:
        cells = [
            f"{record.players[player] if player >= 0 else ''}:"
            f"{'+'.join(record.characters[n] for n in record.hands[hand])}"
            f"{f'@{seat}' if seat else ''}{'*' * won}"
            for player, hand, seat, won in zip(tables.players, tables.hands, tables.seats, tables.won, strict=True)
        ]
        found += [" ".join(sorted(cells[at : at + tables.size])) for at in range(0, len(cells), tables.size)]
    return found


def reasons(record):
    return [(each.place, each.reason) for each in record.set_aside]


EXPECTED = told(made_up.record(PLAYS, show_names=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", TEXTS)
def test_every_kind_of_log_gives_the_same_plays(kind, encoding):
    assert told(read(TEXTS[kind].replace("\n", "\r\n"), encoding)) == EXPECTED


@pytest.mark.parametrize("shape", [made_up.by_player, made_up.numbered, made_up.by_result])
def test_a_workbook_with_a_title_and_notes(shape):
    book = openpyxl.Workbook()
    book.active.append(["Notes for the next evening"])
    sheet = book.create_sheet("Spring")
    for row in [["Playtests"], [], *shape(PLAYS)]:
        sheet.append(row)
    book.save("log.xlsx")
    assert told(read_logs(["log.xlsx"], show_names=True)) == EXPECTED


WON = "P1:Ash* P2:Elm"
SEATED = "P1:Ash@1* P2:Elm@2"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("game,player,faction,score|1,P1,Ash,10|1,P2,Elm,9", [WON]),
        ("Game #;Name;Role;VP|G1;P1;Ash;9,5|G1;P2;Elm;9,25", [WON]),
        ("play,player,role,score|1,P1,Ash,25+24-1|1,P2,Elm,47", [WON]),
        ("play,player,role,score|1,P1,Ash,3|1,P2,Elm,3|2,P1,Ash,3|2,P2,Elm,2", ["P1:Ash* P2:Elm*", WON]),
        ("play,player,role,score,winner|1,P1,Ash,1,x|1,P2,Elm,9,", [WON]),
        ("play,player,role,result|1,P1,Ash,Win|1,P2,Elm,Loss", [WON]),
        ("play,player,role,result|1,P1,Ash,1|1,P2,Elm,2", [WON]),
        ("play,player,role,place|1,P1,Ash,1st|1,P2,Elm,2nd", [WON]),
        ("play,player,role,winner|1,P1,Ash,p1|1,P2,Elm,p1", [WON]),
        ("play,player,role,winner|1,P1,Ash,|1,P2,Elm,Ash", [WON]),
        ("play,player,role,seat,winner|1,P1,Ash,2,2|1,P2,Elm,1,2", ["P1:Ash@2* P2:Elm@1"]),
        ("play,player,role,seat,won|1,P1,Ash,0,TRUE|1,P2,Elm,1,FALSE", [SEATED]),
        ("play,player,role,first player,won|1,P1,Ash,yes,1|1,P2,Elm,,0", [SEATED]),
        ("play,player,role,won|1,P1,Ash,1|,P2,Elm,|2,P1,Elm,|,P2,Ash,1|Total,,,2", [WON, "P1:Elm P2:Ash*"]),
        ("play,player,role,won|1,P1,Ash,1|2,P1,Elm,0|1,P2,Elm,0|2,P2,Ash,1", [WON, "P1:Elm P2:Ash*"]),
        ("date,player,role,won|1 May,P1,Ash,1|1 May,P2,Elm,0|1 May,P1,Elm,0|1 May,P2,Ash,1", [WON, "P1:Elm P2:Ash*"]),
        ("date,game,player,role,won|1 May,Grove,P1,Ash,1|1 May,Grove,P2,Elm,0", [WON]),
        ("play,player,role,won|1,P1,Ash,1|1,P1,Elm,0", ["P1:Ash* P1:Elm"]),
        ("play,character,winner|1,Ash,1|1,Elm,0", [":Ash* :Elm"]),
        ("play,player,role,won|1,Guest,Ash,1|1,guest,Elm,0", [":Ash* :Elm"]),
        ("P1,P1 faction,P1 score,P2,P2 faction,P2 score|P1,Ash,5,P2,Elm,3", [SEATED]),
        ("player1,player2,player3,character1,character2,character3,winner|P1,P2,,Ash,Elm,,1", [SEATED]),
        ("Player A,Deck A,Player B,Deck B,Winner|P1,Ash,P2,Elm,P1", [SEATED]),
        ("player_1,role_1,won_1,player_2,role_2,won_2|P1,Ash,y,P2,Elm,n", [SEATED]),
        ("player 1,role 1,player 2,role 2,first player,winner|P2,Elm,P1,Ash,P1,Ash", [SEATED]),
        ("player 1,role 1,player 2,role 2,winner|P1,Ash,P2,Elm,draw|P1,Ash,P2,Elm,1", ["P1:Ash@1* P2:Elm@2*", SEATED]),
        ("seat 1,seat 2,winner|Ash,Elm,Ash", [":Ash@1* :Elm@2"]),
        ('winner,others|Ash,"Elm, Fir and Oak"', [":Ash* :Elm :Fir :Oak"]),
        ("winner,loser 1,loser 2|Ash,Elm,Fir|Ash,Elm,", [":Ash* :Elm", ":Ash* :Elm :Fir"]),
        ("winner,winner faction,loser,loser faction|P1,Ash,P2,Elm", [WON]),
        ("winning character,losing character|Ash,Elm", [":Ash* :Elm"]),
        ("winner,characters|Ash,Ash; Elm; Fir", [":Ash* :Elm :Fir"]),
        ("date,players,factions,winner|1 May,P1/P2,Ash/Elm,P1", [WON]),
        ("players,winner|3,Ash", [": : :Ash*"]),
        ("1st,2nd,3rd|Ash,Elm,Fir", [":Ash* :Elm :Fir"]),
    ],
)
def test_usual_headings_need_no_mapping(text, expected):
    assert told(read(text.replace("|", "\n"))) == expected


def test_odd_headings_are_mapped():
    text = "Round,Who,Totem,Tally\n1,P1,Ash,3\n1,P2,Elm,5\n"
    with pytest.raises(BalanceError, match=r'log, row 1: the header has no "winner", "score".* --column'):
        read(text)
    columns = {"play": "round", "character": "Totem", "score": "Tally"}
    assert told(read(text, columns=columns, lowest_wins=True)) == [WON]
    assert told(read("Totem 1,Totem 2,winner\nAsh,Elm,1", columns={"character": "Totem"})) == [":Ash@1* :Elm@2"]
    with pytest.raises(BalanceError, match=r'no column "Totam" to read as character. Did you mean "Totem"'):
        read(text, columns={**columns, "character": "Totam"})


def test_columns_in_order_of_finishing_are_not_seats():
    record = read("play,role 1,role 2,winner\n" + "".join(f"{n},Ash,Elm,Ash\n" for n in range(8)))
    assert told(record) == [":Ash* :Elm"] * 8


def test_each_play_of_a_sheet_is_used_or_has_a_reason():
    rows = "1,P1,Ash,2,|1,P2,Elm,1,|2,P1,Ash,2,|3,P1,Ash,lots,|3,P2,Elm,1,|4,P1,Ash,1.200,|4,P2,Elm,900,"
    rows += "|5,P1,Ash,2,a|5,P2,Elm,2,a|5,P3,Fir,1,b|6,P1,Ash,2,|6,P1,Ash,2,|6,P2,Elm,1,"
    record = read(f"play,player,role,score,team|{rows}".replace("|", "\n"))
    assert told(record) == [WON]
    expected = [plays.ALONE, plays.NO_SCORE, plays.UNCLEAR_SCORE, plays.LISTED_TWICE]
    assert reasons(record) == list(zip(["row 4", "row 5", "row 7", "row 12"], expected, strict=True))


def test_several_games_are_listed_and_versions_split():
    rows = [(1, "Grove", "v10"), (2, "grove ", "v2"), (3, "Marsh", "v1")]
    text = "play,game,version,player,role,won\n"
    text += "".join(f"{n},{game},{version},{rest}\n" for n, game, version in rows for rest in ("P1,Ash,1", "P2,Elm,0"))
    with pytest.raises(BalanceError, match=r'"Grove" \(2\) and "Marsh" \(1\). Choose one with --game'):
        read(text)
    with pytest.raises(BalanceError, match='Did you mean "Grove"'):
        read(text, game="Grov")
    record = read(text, game="GROVE")
    assert (record.title, record.other_games) == ("Grove", 1)
    assert [each.name for each in Analysis(record).versions] == ["v2", "v10"]


def test_spellings_are_one_name_and_slips_get_a_warning():
    text = "play,player,role,won\n1,Tester One,Bocão,1\n1,P2,Elm,0\n2,tester  one,BOCAO,0\n2,P2,Elm,1\n"
    assert told(read(text)) == ["P2:Elm Tester One:Bocão*", "P2:Elm* Tester One:Bocão"]
    with pytest.warns(BalanceWarning) as caught:
        record = read(text + "3,Tester Oen,Bocoa,1\n3,P2,Elm,0", show_names=False)
    characters, players = (str(each.message) for each in caught)
    assert '"Bocão" (log, row 2) and "Bocoa" (log, row 6)' in characters
    assert "log, row 2 and log, row 6" in players
    assert "tester" not in json.dumps(record.to_json()).lower()


def test_near_misses():
    found = names.near_misses(
        ["birch", "brich", "birc", "cedar", "cedat", "deck1", "deck2", "p10", "p11", "ash", "asp"]
    )
    assert set(found) == {("birch", "brich"), ("birch", "birc"), ("cedar", "cedat")}


def test_a_repeated_play_is_counted_with_a_warning_unless_it_has_its_own_number():
    rows = "player,role,score\n{0},P1,Ash,31\n{0},P2,Elm,9\n{1},P1,Ash,31\n{1},P2,Elm,9"
    with pytest.warns(BalanceWarning, match="log, row 4 repeats row 2"):
        assert read("date," + rows.format("1 May", "1 May")).used == 2
    assert read("play," + rows.format(1, 2)).warnings == []


@pytest.mark.parametrize(
    ("text", "value"),
    [("25+24+19", 68), ("-3", -3), ("5 - 8", -3), ("1,5", 1.5), ("1,234", 1234), ("1.234,5", 1234.5), ("12 VP", 12)]
    + [(text, None) for text in ("", "2**9", "nan", "1+", "9" * 400)],
)
def test_scores(text, value):
    assert plays.score(text) == value


def test_bg_stats():
    def play(first=(), second=(), **fields):
        usual = {"winner": False, "startPlayer": False, "seatOrder": 0, "rank": 0, "score": None, "team": "0"}
        one = {**usual, "playerRefId": 1, "role": "Ash", "winner": True, **dict(first)}
        other = {**usual, "playerRefId": 2, "role": "Elm", **dict(second)}
        return {"gameRefId": 1, "playerScores": [one, other], **fields}

    export = {
        "games": [{"id": 1, "name": "Grove"}, {"id": 2, "name": "Raft", "cooperative": True}],
        "players": [{"id": 1, "name": "P1"}, {"id": 2, "name": "P2"}, {"id": 3, "name": "X", "isAnonymous": True}],
        "plays": [
            play(uuid="a"),
            play(second={"startPlayer": True}),
            play({"role": "Fir／Ash"}, {"playerRefId": 3}),
            play({"winner": False, "rank": 2}, {"rank": 1}),
            play(second={"winner": True}),
            play(uuid="A"),
            play(ignored=True),
            play({"winner": False}),
            play(usesTeams=True),
            play(playerScores=[]),
            play(gameRefId=2),
        ],
    }
    record = read(json.dumps(export), game="Grove")
    assert told(record) == [WON, "P1:Ash@2* P2:Elm@1", ":Elm P1:Ash+Fir*", "P1:Ash P2:Elm*", "P1:Ash* P2:Elm*"]
    expected = [plays.COPY, plays.IGNORED, plays.NO_WINNER, plays.SPLIT_TABLE, plays.NO_PLAYERS]
    assert [why for _, why in reasons(record)] == expected
    with pytest.raises(BalanceError, match=r"only some won \(1\)"):
        read(json.dumps(export), game="Raft")
    export["games"][0]["highestWins"] = False
    export["plays"] = [play({"winner": False, "score": "25+24+19"}, {"score": 69})]
    assert told(read(json.dumps(export))) == [WON]


def test_board_game_geek():
    def play(number, fields="", start="1st", side="Ash"):
        return (
            f'<play id="{number}" date="2024-05-0{number}" {fields}><item name="Grove"/><comments>a & b</comments>'
            f'<players><player name="P1" color="{side}" startposition="{start}" win="1"/>'
            '<player name="P2" color="Elm" startposition="" win="0"/></players></play>'
        )

    first = play(1) + play(2, 'quantity="3"', "by the window", "Oak &amp; &ash;") + play(3, 'incomplete="1"')
    second = play(1) + play(4, 'nowinstats="1"')
    text = "\ufeff".join(f'<?xml version="1.0"?>\n<plays total="9">{page}</plays>' for page in (first, second))
    with pytest.warns(BalanceWarning, match="counts 9 plays, and the files hold 4"):
        record = read(text)
    assert told(record) == [SEATED, "P1:Oak & &ash;* P2:Elm"]
    expected = [(plays.QUANTITY, 2), (plays.INCOMPLETE, 1), (plays.COPY, 1), (plays.IGNORED, 1)]
    assert [(each.reason, each.plays) for each in record.set_aside] == expected


def test_overlapping_exports_count_each_play_once():
    Path("a.json").write_text(as_bgstats(PLAYS[:80]))
    Path("b.json").write_text(as_bgstats(PLAYS[60:]))
    record = read_logs(["a.json", "b.json"], show_names=True)
    assert (told(record), record.unused) == (EXPECTED, 20)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE plays [<!ENTITY a "b">]><plays>&a;</plays>', "entities, which are never expanded"),
        ("<plays>" + "<a>" * 100_000, "nested more than 32 deep"),
        ('{"plays":' + "[" * 100_000, "nested more than 32 deep"),
        (TEXTS["BoardGameGeek"][:900], r"line \d+: the XML is broken or cut short"),
        (TEXTS["BG Stats"][:900], r"line 1, column \d+: the JSON is broken or cut short"),
        (TEXTS["BG Stats"] * 2, "a second export begins here"),
        ("<!DOCTYPE html><html></html>", "is a web page"),
        ('{"games": []}', 'no list of "plays"'),
        ('{"plays": []}', "holds no plays"),
        ("play,player,score\n1,P1,2\n1,P2,1", "no characters and no seats"),
        ("", "is empty"),
        ("Unauthorized. See the guide to the XML API", "BoardGameGeek's refusal.* needs a token"),
    ],
    ids=range(12),
)
def test_refusals(text, message):
    with pytest.raises(BalanceError, match=message):
        read(text)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(log, "MOST_MEGABYTES", 0)
    with pytest.raises(BalanceError, match="larger than 0 MB"):
        read(TEXTS["BG Stats"])


def survives(text):
    """It gives a whole report, or a short error."""
    try:
        with warnings.catch_warnings(action="ignore", category=BalanceWarning):
            analysis = Analysis(read(text))
    except BalanceError as error:
        return len(str(error)) < 600
    assert document(analysis).parts
    return all(0 <= rate.low < rate.high <= 1 for version in analysis.versions for rate in version.rates)


FEW = PLAYS[:4]
SHAPES = (made_up.by_player, made_up.numbered, made_up.by_result)
SHORT = [*(as_csv(shape(FEW)) for shape in SHAPES), as_bgstats(FEW), as_bgg(FEW)]
PIECES = st.sampled_from([*',;"\n<>&{}[]／²٣0129-?x', "", "null", "\\ud800", "&#0;", "draw", "1e999", "P1", "<play>"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | PIECES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "name"]), inner),
    max_leaves=3,
)


@settings(max_examples=150)
@given(st.sampled_from(SHORT), st.lists(st.tuples(st.integers(0, 3000), st.integers(0, 6), PIECES), max_size=4))
def test_fuzzed_text(text, edits):
    for place, length, piece in edits:
        at = place % len(text)
        text = text[:at] + piece + text[at + length :]
    assert survives(text)


@settings(max_examples=100)
@given(st.data())
def test_fuzzed_json_values(data):
    def slots(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from slots(node[key])

    export = json.loads(as_bgstats(FEW))
    everywhere = list(slots(export))
    for _ in range(3):
        node, key = everywhere[data.draw(st.integers(0, len(everywhere) - 1))]
        node[key] = data.draw(VALUES)
    assert survives(json.dumps(export))


FIELDS = "play game date player players character characters seat position score rank winner others team first 1st 2nd"
HEADINGS = FIELDS.split()
HEADINGS += [f"{word} {n}" for word in ("player", "role", "seat", "score", "winner", "loser") for n in (1, 2)]
CELLS = st.sampled_from(["", "0", "1", "2", "x", "draw", "P1", "P2", "Ash", "Ash/Elm", "P1; P2", "?"])


@settings(max_examples=150)
@given(st.lists(st.sampled_from(HEADINGS), min_size=3, max_size=9, unique=True), st.data())
def test_fuzzed_tables(header, data):
    rows = data.draw(st.lists(st.lists(CELLS, min_size=len(header), max_size=len(header)), max_size=5))
    assert survives(as_csv([header, *rows]))
