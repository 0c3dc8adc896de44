"""A log beside a run, and the stored record."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from tabletop_balance import BalanceError
from tabletop_balance.analysis.playtests.analysis import Analysis
from tabletop_balance.analysis.playtests.comparison import set_against
from tabletop_balance.analysis.playtests.record import Record
from tabletop_balance.analysis.results.folder import Folder
from tests.analysis.playtests.made_up import UNEVEN, World, beside, record
from tests.helpers import FIXTURES

REAL = World(UNEVEN, sizes=(3, 4))
STYLES = {"true": REAL, "level": World(dict.fromkeys(UNEVEN, 0.0), sizes=(3, 4))}
SAMPLE = Path(__file__).with_name("format-1.json")


def verdicts(plays, styles=STYLES):
    return {style.name: style.verdict for style in next(iter(Analysis(beside(plays, styles)).styles.values()))}


def test_a_long_log_rules_out_the_wrong_style_only():
    assert verdicts(REAL.plays(12_000, 1)) == {"true": "agrees", "level": "disagrees"}


def test_a_thin_log_is_too_few_to_tell():
    assert set(verdicts(REAL.plays(12, 1)).values()) == {"too few to tell"}


def test_the_true_style_is_seldom_ruled_out():
    assert sum(verdicts(REAL.plays(100, seed))["true"] == "disagrees" for seed in range(40)) <= 3


def test_the_best_players_favourite_rules_nothing_out():
    plays = World(experts=1, reserved=True, expert_skill=2.0).plays(500, 1)
    assert verdicts(plays, {"level": World()}) == {"level": "too few to tell"}


def test_a_log_of_only_some_characters_is_not_at_odds_with_the_true_style():
    whole = World({"Ash": 0.5, "Birch": 0.3, "Cedar": 0.4, "Elm": -0.8, "Fir": -0.6}, sizes=(3,))
    part = replace(whole, characters=dict(list(whole.characters.items())[:3]))
    assert verdicts(part.plays(3000, 1), {"true": whole}) == {"true": "agrees"}


def test_a_stored_run_is_matched_by_name_and_table_size():
    run = Folder(FIXTURES / "format-1" / "cards").load()
    world = World({"bocao": 0.0, "ZECA": 3.0, "Tati": 0.0}, sizes=(2, 3))
    found = set_against(record(world.plays(200, 1)), run)
    assert found.warnings == ["The run has no tables of 2, so those plays are not compared."]
    rows = [row for row in Analysis(found).sheets()["against"]().rows if row["name"] == "ZECA"]
    assert [row["simulated"] for row in rows] == [table.rate("character", "Zeca").value for table in run.results]
    assert {row["verdict"] for row in rows} == {"disagrees"}
    assert len({row["style"] for row in rows}) == len(run.results)


def test_a_varied_file_is_named_without_its_folders():
    run = Folder(FIXTURES / "format-1" / "cards").load()
    varied = [
        {"deck": "/home/my name/old/deck.csv"},
        {"deck": "C:\\Users\\my name\\deck.csv"},
        {"killer": "greedy+../my name/mine.py:sly"},
        {"cast": "Zeca/Tati"},
    ]
    table = run.results[0]
    setting = replace(table.setting, style="keen", rules={**table.setting.rules, "cast": ["Zeca", "Tati"]})
    run.results = [replace(table, setting=replace(setting, varied=each)) for each in varied]
    found = set_against(record(World({"Zeca": 0.0, "Tati": 0.0, "Bocão": 0.0}, sizes=(3,)).plays(5, 1)), run)
    assert list(dict.fromkeys(each.style.removeprefix("keen, ") for each in found.simulated)) == [
        "deck=deck.csv",
        "deck=deck.csv (2)",
        "killer=greedy+mine.py:sly",
        "cast=Zeca/Tati",
    ]


@pytest.mark.parametrize(
    ("folder", "message"), [("cards", "Sweep again with --players 4"), ("tournament", "tournament")]
)
def test_a_run_that_cannot_be_compared(folder, message):
    with pytest.raises(BalanceError, match=message):
        set_against(record(World().plays(5, 1)), Folder(FIXTURES / "format-1" / folder).load())


def test_the_tables_are_rebuilt_from_the_record():
    fresh = beside(REAL.plays(40, 1), STYLES)
    loaded = Record.from_json(json.loads(json.dumps(fresh.to_json())))
    ours, theirs = (
        {name: build().csv() for name, build in Analysis(each).sheets().items()} for each in (fresh, loaded)
    )
    assert ours == theirs
    assert list(ours) == ["win_rates", "overall", "set_aside", "against", "styles"]


def test_format_1_opens_and_a_newer_one_is_refused():
    stored = json.loads(SAMPLE.read_text("utf-8"))
    rows = Analysis(Record.from_json(stored)).sheets()["win_rates"]().rows
    assert [(row["name"], row["games"], row["win_rate"]) for row in rows[:2]] == [("Ash", 2, 0.75), ("Elm", 2, 0.25)]
    with pytest.raises(BalanceError, match="format 3, from a newer release"):
        Record.from_json({**stored, "playtests_format": 3})
