"""Team and co-operative plays, and names that may be people's."""

import json
from dataclasses import replace

import pytest
from scipy.stats import binomtest

import tabletop_balance as tb
from tabletop_balance._api.playtests import Playtests
from tabletop_balance.analysis.playtests.record import Record, Simulated
from tests.helpers import FIXTURES, write

pytestmark = pytest.mark.filterwarnings("ignore::tabletop_balance.BalanceWarning")


def read(header, rows, **given):
    return tb.playtests(write("log.csv", "\n".join([header, *rows])), **given)


def counts(found, by):
    rates = found.win_rates.query("by == @by")
    return {(row.players, row.name): (round(row.games * row.win_rate), row.games) for row in rates.itertuples()}


RESULTS = [(2, True)] * 3 + [(2, False)] * 17 + [(3, True)] * 9 + [(3, False), (1, False)]
CREWS = [([f"P{seat}" for seat in range(size)], "won" if won else "lost") for size, won in RESULTS]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("play,players,result", [f"{n},{len(crew)},{result}" for n, (crew, result) in enumerate(CREWS)]),
        ("players,result", [f"{';'.join(crew)},{result}" for crew, result in CREWS]),
        ("player 1,player 2,player 3,result", [",".join([*[*crew, "", ""][:3], result]) for crew, result in CREWS]),
        ("play,player,result", [f"{n},{each},{result}" for n, (crew, result) in enumerate(CREWS) for each in crew]),
    ],
)
def test_a_cooperative_log_gives_the_tables_wins_by_size(header, rows):
    found = read(header, rows)
    assert counts(found, "table") == {(1, "table"): (0, 1), (2, "table"): (3, 20), (3, "table"): (9, 10)}
    row = found.win_rates.query("players == 2").iloc[0]
    assert (row.low, row.high) == pytest.approx(binomtest(3, 20).proportion_ci(1 - 0.05 / 3))
    assert row.verdict == "no target"


def test_a_runs_band_judges_the_table_and_its_rates_are_compared():
    record = read("players,result", ["2,won"] * 5 + ["2,lost"] * 55 + ["3,won", "3,lost"])._analysis.record
    simulated = [Simulated("keen", size, "table", "table", 0.5, 0.49, 0.51, "on target") for size in (2, 3)]
    stored = json.dumps(replace(record, band=[0.4, 0.6], simulated=simulated).to_json())
    found = Playtests(Record.from_json(json.loads(stored)))
    assert found.win_rates.verdict.tolist() == ["too hard", "undecided"]
    assert found.table("against").verdict.tolist() == ["disagrees", "too few to tell"]
    assert "No, by more than luck: the table wins" in " ".join(found.summary().split())


def hidden_roles(spy_of):
    """The spy wins three plays in four."""
    for play in range(60):
        for player in range(5):
            is_spy = player == spy_of(play)
            yield f"{play},P{player},{'Spy' if is_spy else 'Crew'},{int(is_spy == bool(play % 4))}"


@pytest.mark.parametrize("column", ["role", "team"])
def test_sides_are_judged_by_name_whichever_of_them_won(column):
    found = read(f"play,player,{column},winner", hidden_roles(lambda play: play % 5))
    assert counts(found, "team") == {(5, "Crew"): (15, 60), (5, "Spy"): (45, 60)}
    assert found.win_rates.verdict.tolist() == ["underpowered", "overpowered"]


def test_a_side_that_one_player_keeps_to_gets_no_verdict():
    rates = read("play,player,role,winner", hidden_roles(lambda _: 0)).win_rates
    assert (set(rates.verdict), set(rates.tied_to_player)) == ({"undecided"}, {True})


def test_rivals_who_pick_one_character_are_no_team():
    winners, cast = [{0, 1}, {0}, {1}, {2}], ["Ash", "Ash", "Elm"]
    rows = [f"{play},P{at},{cast[at]},{int(at in won)}" for play, won in enumerate(winners) for at in range(3)]
    assert set(read("play,player,role,winner", rows).win_rates.ending) == {"rivals"}


def test_a_team_named_after_its_players_is_not_printed():
    rows = ["1,Pia,Ash,Pia & Quin,x", "1,Quin,Elm,Pia & Quin,", "1,Rex,Fir,Team Rex,", "1,Sol,Oak,Team Rex,"]
    found = read("play,player,character,team,winner", rows)
    assert counts(found, "character") == {
        (4, "Ash"): (1, 1),
        (4, "Elm"): (1, 1),
        (4, "Fir"): (0, 1),
        (4, "Oak"): (0, 1),
    }
    assert not counts(found, "team")
    assert len(counts(read("play,player,character,team,winner", rows, names=True), "team")) == 2


def test_bare_names_show_only_if_they_are_known_characters_or_asked_for():
    def shown(**given):
        found = read("winner,others", ["Quentin,Zeca;Tati", "Zeca,Quentinn;Tati"], **given)
        everything = repr([found._document, found._analysis.record]).lower()
        assert ("quentin" in everything) == ("names" in given)
        return set(found.win_rates.name)

    assert shown() == {"Name A", "Name B", "Name C", "Name D"}
    assert shown(against=FIXTURES / "format-1" / "cards") == {"Name A", "Name B", "Zeca", "Tati"}
    assert shown(names=True) == {"Quentin", "Quentinn", "Zeca", "Tati"}
