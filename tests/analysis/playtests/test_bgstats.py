"""What BG Stats says beyond who won."""

import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabletop_balance import BalanceError
from tabletop_balance.analysis.playtests import log
from tests.analysis.playtests.test_reading import VALUES, read, survives, told

PEOPLE = [{"id": n, "name": f"P{n}"} for n in range(1, 5)]


def play(*scores, **fields):
    """The first player wins, unless `scores` say otherwise."""
    usual = {"seatOrder": 0, "startPlayer": False, "team": "0"}
    scores = [{**usual, "playerRefId": n, "winner": n == 1, **each} for n, each in enumerate(scores, 1)]
    return {"gameRefId": 1, "playerScores": scores, **fields}


def export(plays, players=PEOPLE, **game):
    plays = [{"uuid": f"u{n}", **each} for n, each in enumerate(plays)]
    return json.dumps({"games": [{"id": 1, "name": "Grove", **game}], "players": players, "plays": plays})


def counts(record, by):
    return {each.name: (each.wins, each.games) for joint in record.joint for each in joint.counts if each.by == by}


ASH, ELM = {"role": "Ash"}, {"role": "Elm"}


def test_a_party_is_no_character():
    def party(won, *cast):
        return play(*({"role": "Quiz Club", "teamRole": each, "winner": won} for each in cast), usesTeams=True)

    plays = [party(True, "Ash", "Elm"), party(False, "Ash", "Fir"), party(True, "Ash"), party(True, "", "")]
    record = read(export(plays[:2] + plays[3:], cooperative=True), show_names=False)
    assert counts(record, "character") == {"Ash": (1, 2), "Elm": (1, 1), "Fir": (0, 1)}
    assert "Quiz" not in repr(read(export(plays, cooperative=True), show_names=False))


def test_a_teams_name_shows_once_people_change_sides():
    def match(*teams):
        scores = [
            {"team": str(int(name == "Night")), "role": name, "teamRole": role, "winner": name == "Day"}
            for name, role in zip(teams, ("Ash", "Elm", "Fir", "Oak"), strict=True)
        ]
        return play(*scores, usesTeams=True)

    fixed = [match("Day", "Day", "Night", "Night")] * 2
    record = read(export(fixed), show_names=False)
    assert counts(record, "team") == {"Team A": (2, 2), "Team B": (0, 2)}
    assert counts(record, "character") == {"Ash": (2, 2), "Elm": (2, 2), "Fir": (0, 2), "Oak": (0, 2)}
    assert set(counts(read(export(fixed)), "team")) == {"Day", "Night"}
    mixed = read(export([*fixed, match("Day", "Night", "Day", "Night")]), show_names=False)
    assert counts(mixed, "team") == {"Day": (3, 3), "Night": (0, 3)}


def test_a_role_left_from_a_team_game_is_ignored():
    stale = play({"teamRole": "Cook", "startPlayer": True}, {"role": "", "teamRole": "Mate"}, usesTeams=False)
    assert told(read(export([stale]))) == ["P1:@1* P2:@2"]


@pytest.mark.parametrize(
    ("positions", "starter", "expected"),
    [
        (["3", "1", "2"], None, "P1:@3* P2:@1 P3:@2"),
        (["3rd", 1, "second"], 1, "P1:@3* P2:@1 P3:@2"),
        (["1", "2", "3"], 2, "P1:@2* P2:@3 P3:@1"),
        (["", "3", None], 0, "P1:@1* P2:@3 P3:@2"),
        (["by the door", "0", ""], 1, "P1:* P2:@1 P3:"),
    ],
)
def test_start_positions_are_seats(positions, starter, expected):
    scores = [{"startPosition": each, "startPlayer": at == starter} for at, each in enumerate(positions)]
    assert told(read(export([play(*scores)]))) == [expected]


def test_a_board_is_a_version(monkeypatch):
    text = export([play(ASH, ELM, board=each) for each in ("Map 10", "Map 2", "map 2", "")])
    assert [(each.version, each.plays) for each in read(text).tables] == [("", 1), ("Map 2", 2), ("Map 10", 1)]
    monkeypatch.setattr(log, "MOST_VERSIONS", 2)
    with pytest.raises(BalanceError, match="--column version=none"):
        read(text)
    assert [each.plays for each in read(text, columns={"version": "none"}).tables] == [4]


def test_a_plays_own_scoring_comes_before_the_games():
    scores = {**ASH, "winner": False, "score": "3"}, {**ELM, "score": "8"}
    plays = [play(*scores, scoringSetting=each) for each in (0, 1, 2)]
    low, high = "P1:Ash* P2:Elm", "P1:Ash P2:Elm*"
    assert told(read(export(plays, highestWins=True))) == [high, high, low]
    assert told(read(export(plays, highestWins=False))) == [low, high, low]
    together = [play(ASH, {**ELM, "winner": True}, scoringSetting=each) for each in (4, 5, 6)]
    for is_cooperative in (False, True):
        record = read(export([*together, play(ASH, ELM, scoringSetting=3)], cooperative=is_cooperative))
        assert (counts(record, "table"), told(record)) == ({"table": (3, 3)}, [low])


def test_two_people_may_have_one_name():
    twins = [{"id": 1, "name": "P1"}, {"id": 2, "name": "p1"}]
    assert told(read(export([play(ASH, ELM)], twins))) == ["P1:Ash* p1 (2):Elm"]


def test_every_title_that_is_listed_can_be_chosen():
    titles = [f"Grove: A Very Long Walk Through the Woods, Part {n}" for n in (1, 2)]
    games = [{"id": n, "name": title} for n, title in enumerate(titles)]
    text = json.dumps({"games": games, "plays": [play(ASH, ELM, gameRefId=n) for n in (0, 1)]})
    for wrong in (None, "?!"):
        with pytest.raises(BalanceError) as refusal:
            read(text, game=wrong)
        listed = [word.rstrip(".") for word in shlex.split(str(refusal.value)) if word.startswith("Grove")]
        assert [read(text, game=each).title for each in listed] == titles


def some_of(fields):
    values = st.sampled_from([True, "1", "2", 3, 6, "Ash", "Day"]) | VALUES
    return st.dictionaries(st.sampled_from(fields.split()), values)


SCORES = st.lists(some_of("role teamRole team startPosition seatOrder startPlayer winner playerRefId"), max_size=4)


@settings(max_examples=80)
@given(st.lists(st.tuples(SCORES, some_of("usesTeams scoringSetting board bggId uuid")), max_size=3))
def test_fuzzed_fields(plays):
    assert survives(export([play(*scores, **fields) for scores, fields in plays]))
