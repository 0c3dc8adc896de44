"""Several files as one log."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabletop_balance.analysis.playtests.log import read_logs
from tests.analysis.playtests import made_up
from tests.analysis.playtests.made_up import as_csv
from tests.analysis.playtests.test_bgstats import ASH, ELM, export, play
from tests.analysis.playtests.test_reading import PLAYS, TEXTS, told
from tests.helpers import write


def read(*texts):
    return read_logs([write(f"log{n}", text) for n, text in enumerate(texts)], show_names=True)


def geek(*ids, title="Grove"):
    players = '<player username="one" name="First" color="Ash" win="1"/><player name="P2" color="Elm" win="0"/>'
    item = f'<item name="{title}" objectid="77"/>'
    return "<plays>" + "".join(f'<play id="{n}" date="{DAY}">{item}{players}</play>' for n in ids) + "</plays>"


DAY = "2026-05-01"
PEOPLE = [{"id": 1, "name": "P1", "bggUsername": "One"}, {"id": 2, "name": "P2"}]


def app(*links):
    plays = [play(ASH, ELM, uuid=f"u{n}", bggId=link, playDate=f"{DAY} 19:00:00") for n, link in enumerate(links)]
    return export([each | {"board": "v2"} for each in plays], PEOPLE, bggId=77)


@pytest.mark.parametrize("order", [1, -1])
def test_both_apps_exports_give_each_play_person_and_game_once(order):
    record = read(*[app(11, 12), geek(11, 12, 13, title="Grove: Second Edition")][::order])
    assert (record.title, record.players, record.unused) == ("Grove", ["P1", "P2"], 2)
    assert [(each.version, each.plays) for each in record.tables] == [("", 1), ("v2", 2)]


def test_a_play_that_lost_its_link_is_known_by_its_day_and_its_people():
    assert read(app(0, 0), geek(11)).used == 2
    assert read(app(0), geek(11, 12, 13)).used == 3


def test_plays_with_ids_of_their_own_are_all_counted_without_a_warning():
    for record, plays in [(read(app(0, 0, 0)), 3), (read(geek(11, 12), geek(13)), 3), (read(app(11), geek(12)), 2)]:
        assert (record.used, record.warnings) == (plays, [])


@pytest.mark.parametrize("kind", TEXTS)
def test_a_file_and_its_copy(kind):
    once, twice = read(TEXTS[kind]), read(TEXTS[kind], TEXTS[kind])
    assert (twice.tables, twice.unused) == (once.tables, len(PLAYS))


def test_a_longer_copy_is_known_despite_a_correction():
    older = [replace(each) for each in PLAYS[:60]]
    older[7].entrants = [each._replace(won=not each.won) for each in older[7].entrants]
    record = read(*(as_csv(made_up.by_player(each)) for each in (older, PLAYS)))
    assert record.used == len(PLAYS) + 1  # The play that was corrected is in the two files as two.


def duels(seed, count, has_dates=True):
    rng = np.random.default_rng(seed)
    return [
        [f"2026-05-{1 + n // 3:02}" * has_dates, *rng.permutation(["Ash", "Elm"]), rng.choice(["W", "L"])]
        for n in range(count)
    ]


HEADER = ["Date", "Deck", "Opponent", "Result"]


@pytest.mark.parametrize("has_dates", [True, False])
def test_two_peoples_logs_stay_whole_though_many_rows_are_alike(has_dates):
    for seed in range(10):
        record = read(*(as_csv([HEADER, *duels([seed, n], 30, has_dates)]) for n in range(2)))
        assert (record.used, record.players, record.warnings) == (60, ["Log keeper", "Log keeper 2"], [])


@settings(max_examples=30)
@given(st.integers(0, 99), st.integers(3, 40), st.integers(0, 20))
def test_an_earlier_save_adds_nothing_and_alike_plays_within_a_file_all_count(seed, count, more):
    rows = duels(seed, count + more)
    record = read(as_csv([HEADER, *rows[:count]]), as_csv([HEADER, *rows]))
    assert (record.used, record.unused, record.players) == (len(rows), count, ["Log keeper"])


def test_namesakes_stay_apart_between_exports():
    twins = [{"id": n, "name": "P1", "uuid": f"person{n}"} for n in (1, 2)]
    later = [{**twins[1], "id": 1}, {"id": 2, "name": "P3"}]
    record = read(export([play(ASH, ELM, uuid="a")] * 2, twins), export([play(ASH, ELM, uuid="b")], later))
    assert told(record) == ["P1 (2):Elm P1:Ash*", "P1 (2):Ash* P3:Elm"]


def test_files_of_one_name_are_told_apart_without_their_folders():
    for folder in ("quentin", "quill"):
        Path(folder).mkdir()
        write(f"{folder}/log.csv", TEXTS["numbered"])
    record = read_logs([Path(folder, "log.csv").resolve() for folder in ("quentin", "quill")])
    assert (record.files, record.set_aside[0].file) == (["log.csv", "log.csv (2)"], "log.csv (2)")
    assert "quill" not in json.dumps(record.to_json())
