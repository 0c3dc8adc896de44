"""What-ifs and study files."""

from pathlib import Path

import pytest

import tabletop_balance as tb
from tests.helpers import USUAL, USUAL_FLAGS, stored_bytes, write, write_deck


def test_each_varied_setting_is_a_column_and_plays_the_games_it_would_alone():
    grid = tb.sweep("escalpo", **USUAL, vary={"bonus": "0..2", "killer.lean": [1, 4]}, games=2000)
    rates = grid.win_rates
    assert set(zip(rates.bonus, rates["killer.lean"], strict=True)) == {(b, k) for b in (0, 1, 2) for k in (1, 4)}
    alone = tb.sweep("escalpo", **USUAL | {"killer": "hunter:lean=4"}, set={"bonus": 2}, games=2000).win_rates
    assert rates.query("bonus == 2 and `killer.lean` == 4").win_rate.tolist() == alone.win_rate.tolist()
    assert {"escalpo-vary-1-bonus", "escalpo-heat-characters"} <= set(grid.figures)


def test_decks_can_be_varied():
    write_deck("v1.csv", "Slow,skull bat,1,20")
    write_deck("v2.csv", "Fast,skull bat,6,20")
    results = tb.sweep("voodoo", players=3, strategy="chaser", vary={"curses": "v1.csv,v2.csv"}, games=500)
    turns = results.measures.query("measure == 'turns'").set_index("curses").value
    assert turns["v1.csv"] > 3 * turns["v2.csv"]
    assert results.cards.name.tolist() == ["Slow", "Fast"]


def test_a_setting_that_has_no_effect_is_said_to():
    with pytest.warns(tb.BalanceWarning, match="bonus matters only where mode is essential"):
        tb.sweep("escalpo", **USUAL | {"mode": "basic"}, set={"bonus": 2}, games=1)


def test_a_study_file_says_what_flags_do(balance):
    write(
        "design/study.toml",
        """
        game = "escalpo"
        players = 3
        mode = "essential"
        survivor = "greedy:lean=3"
        killer = ["hunter:lean=3"]
        games = "2k"
        seed = 4
        report = false
        out = "run"
        [set]
        bonus.Zeca = 2
        cast = ["Zeca", "Tati"]
        [vary]
        killer.lean = [1, 2]
        """,
    )
    balance("sweep design/study.toml")
    flags = "--games 2000 --seed 4 --set bonus.Zeca=2 --set cast=Zeca/Tati --vary killer.lean=1,2"
    balance(f"sweep {USUAL_FLAGS} {flags} --no-report --out run")
    assert stored_bytes("design/run") == stored_bytes("run")


def test_paths_start_from_the_file_and_flags_from_here():
    write_deck("design/deck.csv", "Beside the study,skull bat,1,20")
    write_deck("deck.csv", "Here,skull bat,1,20")
    study = write("design/study.toml", 'players = 3\nstrategy = "chaser"\ngames = 5\nset.curses = "deck.csv"')
    assert tb.sweep(study).cards.name.tolist() == ["Beside the study"]
    assert tb.sweep(study, set={"curses": "deck.csv"}).cards.name.tolist() == ["Here"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_study_saved_on_windows(encoding):
    lines = ["players = 3", 'mode = "basic"', "games = 5", 'set.cast = "Bocão/Zeca/Tati"']
    Path("study.toml").write_bytes("\r\n".join(lines).encode(encoding))
    assert "Bocão" in set(tb.sweep("study.toml").win_rates.name)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("playrs = 3", 'study.toml: unknown key "playrs". Did you mean "players"?'),
        ("[set]\nbonsu = 2", 'Did you mean "bonus"?'),
        ("players = ", "study.toml: Invalid value"),
        ("set = 3", "must be a table"),
        ('report = "no"', "true or false"),
        ("format = 2", "Upgrade tabletop-balance"),
    ],
)
def test_mistakes_in_a_study_file(refused, content, expected):
    write("study.toml", content)
    assert expected in refused("sweep study.toml")
