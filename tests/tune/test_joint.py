"""Changes that touch several seats at once, in a race whose fair head starts are known."""

import csv
from pathlib import Path

import pytest

import tabletop_balance as tb
from tests.helpers import write

# Each seat rolls a die and adds its edge and its purse. The seats are exactly equal when these sums are.
RACE = """
    import tabletop_balance as tb

    game = tb.Game("Race", players={players}, settings={{"fuel": 3, "laps": [2, 2], **{settings}}})

    @game.rules
    def play(table, rules):
        edges, purses = {edges}, {purses}
        return table.highest([table.roll({sides}) + edges[seat] + purses[seat] for seat in range(table.players)])
"""
COMPASS = ["north", "east", "south", "west"]
CASES = {
    "all but the last, in a list": (
        ({"purse": [0] * 6}, "rules.purse", (0, 0, 0, 0, 0, 1)),
        {"purse": "1/1/1/1/1/0"},
    ),
    "a step for each seat": (({"purse": [0] * 4}, "rules.purse", (3, 2, 1, 0)), {"purse": "0/1/2/3"}),
    "a list without the first seat": (
        ({"purse": [0] * 3}, "[0, *rules.purse]", (1, 0, 0, 0)),
        {"purse": "1/1/1"},
    ),
    "scattered seats, by name": (
        (
            {f"{each}_gold": 0 for each in COMPASS},
            f"[{', '.join(f'rules.{each}_gold' for each in COMPASS)}]",
            (0, 2, 0, 2),
        ),
        {"north_gold": 2, "south_gold": 2},
    ),
    "a debt, in a dict": (
        (
            {"debt": {"first": 0, "second": 0, "third": 0}},
            '[-rules.debt["first"], -rules.debt["second"], -rules.debt["third"], 0, 0]',
            (1, 1, 1, 0, 0),
        ),
        {"debt.first": 1, "debt.second": 1, "debt.third": 1},
    ),
}


def race(settings, purses, edges, sides=8):
    return write("race.py", RACE.format(players=len(edges), settings=settings, purses=purses, edges=edges, sides=sides))


@pytest.mark.parametrize(("game", "cure"), CASES.values(), ids=CASES)
def test_a_study_finds_the_planted_cure(game, cure):
    results = tb.sweep(race(*game), report=False)
    (trial,) = results._run.trials
    assert trial.changes == cure
    after = results.table("advice").query("when == 'after'")
    assert list(after.win_rate) == pytest.approx([1 / len(after)] * len(after), abs=0.012)


def test_it_is_told_as_one_change():
    said = " ".join(tb.sweep(race(*CASES["a debt, in a dict"][0]), report=False).summary().split())
    assert "What to do: Change debt from 0 to 1 for first, second and third." in said


def test_a_list_may_be_the_only_setting():
    game = race(*CASES["a step for each seat"][0])
    Path(game).write_text(Path(game).read_text().replace('"fuel": 3, ', ""))
    assert "Change purse from 0/0/0/0 to 0/1/2/3." in " ".join(tb.sweep(game, report=False).summary().split())


def test_tune_finds_it_too_within_the_designers_range():
    game = race("dict(purse=tb.Ranged([0] * 4, 0, 20))", "rules.purse", (0, 0, 0, 8), sides=30)
    assert tb.tune(game, games=40_000, report=False).changes == {"purse": "8/8/8/0"}


def test_tune_keeps_to_the_lists_that_were_allowed():
    game = race({"purse": [0] * 4}, "rules.purse", (0, 0, 0, 1))
    tb.tune(game, allow={"purse": ["1/0/0/0", "1/1/0/0"]}, games=4000, out="tuned", report=False)
    with Path("tuned/candidates.csv").open(encoding="utf-8-sig") as file:
        assert {row["changes"] for row in csv.DictReader(file)} == {"", "purse=1/0/0/0", "purse=1/1/0/0"}
