from pathlib import Path

import pytest

import tabletop_balance as tb
from tests.helpers import COIN, USUAL, USUAL_FLAGS, measure, pdf_pages, read_csv, win_rate, write, write_deck


def test_a_planted_bonus_is_found_and_tuned_back(balance):
    rigged = f"{USUAL_FLAGS} --set bonus.Serena=3 --games 400k"
    assert "Serena is overpowered" in balance(f"sweep {rigged} --no-report").said
    assert "Set bonus.Serena=1. That meets every target." in balance(f"tune {rigged} --out fix").said
    assert "Before:" in pdf_pages("fix/report.pdf")[0]
    candidates = read_csv("fix/candidates.csv")
    assert candidates.games.median() < candidates.games.max() / 10
    balance("sweep fix/tuned.toml --check --no-report --out again")
    again, retest = read_csv("again/win_rates.csv"), read_csv("fix/changes.csv").query("by != 'measure'")
    assert again.win_rate.tolist() == retest.new.tolist()
    assert "seed = 2024" not in Path("fix/tuned.toml").read_text("utf-8")


def test_a_planted_mispriced_curse_is_found_and_repriced(balance):
    balance("init")
    deck = Path("curses.csv")
    deck.write_text(deck.read_text().replace("Hiccups,skull pumpkin,1", "Hiccups,skull pumpkin,3"))
    flags = "voodoo --players 4 --strategy planner --set curses=curses.csv --games 2000 --no-report"
    assert (
        "1 of 36 in curses.csv. Hiccups is underpriced: it scores 3 and should score 1."
        in balance(f"sweep {flags}").said
    )
    assert "Hiccups, points 3 to 1" in balance(f"tune {flags} --target cards --out fix").said
    assert "None of the 36 in curses-repriced.csv" in balance("sweep fix/tuned.toml --no-report").said


def test_voodoos_first_seat_edge_and_what_remains_of_it():
    tuning = tb.tune("voodoo", players=3, strategy="planner", games=40_000)
    before, after = (run.win_rates.eval("abs(win_rate - fair)").max() for run in (tuning.before, tuning.after))
    assert win_rate(tuning.before, 1).verdict == "overpowered"
    assert after < before / 3
    said = " ".join(tuning.summary().split())
    assert tuning.changes
    assert all(f"{key}={value}" in said for key, value in tuning.changes.items())
    assert tuning.met == (tuning.after.win_rates.verdict == "fair").all()
    assert not tuning.met
    assert f"it cuts the worst gap of any seat from {100 * before:.1f} points to {100 * after:.1f}." in said
    assert "What should change? The best change found is equal_turns=on" in said


def test_a_fair_game_gets_change_nothing():
    tuning = tb.tune("escalpo", **USUAL)
    assert (tuning.met, tuning.changes) == (True, {})
    assert "Change nothing: every target is met." in tuning.summary()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_luck_does_not_add_to_a_proposal(seed):
    rules = {"bonus.Serena": 5, "cast": "Serena/Tati/Zeca", "seating": "listed"}
    tuning = tb.tune("escalpo", **USUAL, set=rules, games=20_000, seed=seed)
    assert tuning.changes == {"bonus.Serena": 1}
    assert not tuning.table("candidates").changes.str.contains("Jaime").any()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_setting_that_does_nothing_is_not_the_nearest(seed):
    game = write("coin.py", COIN.replace('"edge": 0.5', '"edge": 0.7, "unused": 5'))
    assert "No change comes clearly nearer" in " ".join(tb.tune(game, games=20_000, seed=seed).summary().split())


FRAGILE = """
    import tabletop_balance as tb

    game = tb.Game("Fragile", players=2, settings={"sides": 3, "finishes": 100})

    @game.rules
    def play(table, rules):
        if table.below(100) >= rules.finishes:
            return table.unfinished()
        if rules.sides == 4 and table.below(500) == 0:
            return 12 // (rules.sides - 4)
        return min(table.below(rules.sides), 1) + 0 * (12 // (rules.sides - 1))
"""


def test_a_value_that_crashes_the_game_is_left_out_and_named(balance, refused):
    write("fragile.py", FRAGILE)
    said = balance("tune fragile.py --allow sides=1..4 --games 60k --out fix").said
    assert "Set sides=2. That meets every target." in said
    assert "Left out: 1 version crashed the game, namely sides=4. fragile.py, line 10" in said
    tuning = tb.tune("fragile.py", allow={"sides": [1, 4]}, games=60_000)
    assert (tuning.met, tuning.changes) == (False, {})
    assert "2 versions crashed the game" in " ".join(tuning.summary().split())
    assert "sides=1: fragile.py, line 11" in " ".join(pdf_pages(tuning.report()))
    assert "line 11" in refused("tune fragile.py --set sides=1")


def test_unfinished_games_leave_a_check_and_a_target_undecided(balance):
    write("fragile.py", FRAGILE)
    flags = "fragile.py --set sides=2 --games 3M --no-report"
    balance(f"sweep {flags} --check")
    assert "Check undecided" in balance(f"sweep {flags} --set finishes=2 --check", code=3).said
    tuning = tb.tune("fragile.py", set={"sides": 2, "finishes": 2}, allow={"sides": "2..3"}, games="3M")
    assert not tuning.met
    assert "games in 100 are unfinished" in " ".join(tuning.summary().split())


def test_no_bonus_fixes_zeca_against_both_habits():
    study = USUAL | {"killer": ["forgetful", "habit"]}
    tuning = tb.tune("escalpo", **study, allow={"bonus.Zeca": "0..3"}, games=100_000)
    assert not tuning.met
    assert "Nothing allowed meets every target" in tuning.summary()


def test_the_smallest_change_that_reaches_a_length():
    study = {"players": 3, "strategy": "chaser", "games": 20_000}
    tuning = tb.tune("voodoo", **study, allow={"goal": "3..20"}, target="turns=10..18")
    assert tuning.met
    assert 10 < measure(tuning.after, "turns").value < 18
    assert measure(tb.sweep("voodoo", **study, set={"goal": tuning.changes["goal"] + 1}), "turns").value > 18


def test_a_deck_allowed_by_a_flag_is_found_from_where_the_command_was_typed(balance):
    Path("design").mkdir()
    write("design/study.toml", 'game = "voodoo"\nplayers = 3\nstrategy = "chaser"\ngames = 2000')
    write_deck("quick.csv", "Itch,skull bat,11,20")
    said = balance("tune design/study.toml --allow curses=quick.csv --target turns=1..4 --no-report").said
    assert "quick.csv" in said
    assert "That meets every target" in said


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", "name the game"),
        ("escalpo --allow bonsu=1..2", 'Did you mean "bonus"?'),
        ("voodoo --allow break_chance=0.1,0.2", "cannot be printed"),
        ("voodoo --target turns", "turns=LOW..HIGH"),
        ("escalpo --players 3 --mode basic --target preferred_cubes=0..1", "no setting of this study measures"),
        ("escalpo --players 3 --mode basic --target seats,preferred_cubes=0..1", "no setting of this study measures"),
        ("voodoo --target saets", 'Did you mean "seats"?'),
    ],
)
def test_mistakes(refused, flags, expected):
    assert expected in refused(f"tune {flags}")
    assert not list(Path().iterdir())
