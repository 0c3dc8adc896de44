import pytest

import tabletop_balance as tb
from tests.helpers import USUAL, USUAL_FLAGS, pdf_pages, read_csv, write_deck


def sweep(**study):
    return tb.sweep("escalpo", **USUAL | {"games": 400_000} | study)


def test_what_changed_what_moved_and_what_flipped(balance):
    balance(f"sweep {USUAL_FLAGS} --games 400k --no-report --out old")
    balance(f"sweep {USUAL_FLAGS} --games 400k --no-report --out new --set bonus.Zeca=3")
    said = balance("compare old new --out both").said
    assert "bonus.Zeca was 1, and is now 3" in said
    assert "Zeca from fair to overpowered" in said
    old, new, changes = (
        read_csv(file).set_index("name") for file in ("old/win_rates.csv", "new/win_rates.csv", "both/changes.csv")
    )
    assert changes.change.Zeca == pytest.approx(new.win_rate.Zeca - old.win_rate.Zeca)
    assert not changes.flipped[["1", "2", "3"]].any()
    assert f"a change of {100 * changes.change.Zeca:+.1f}" in pdf_pages("both/report.pdf")[0]


def test_the_interval_covers_a_known_change():
    changes = tb.compare(sweep(), sweep(killer="forgetful")).changes.set_index("name")
    assert changes.low.Zeca < 0.40554 - 1 / 3 < changes.high.Zeca < changes.low.Zeca + 0.01


def test_more_rows_flip_nothing_and_the_same_seed_is_the_same_games():
    few, many = sweep(games=60_000), sweep(games=60_000, vary={"bonus": "0..20"})
    assert few.win_rates.verdict.tolist() != many.win_rates.query("bonus == 1").verdict.tolist()
    comparison = tb.compare(few, many)
    rates = comparison.changes.query("by != 'measure'")
    assert rates.same_games.all()
    assert (rates.old_verdict == rates.new_verdict).all()
    assert set(rates.change) == {0}
    assert "played the same games" in comparison.summary()


def test_another_seed_is_only_luck():
    said = " ".join(tb.compare(sweep(), sweep(seed=1)).summary().split())
    assert "Only the seed differs" in said
    assert "flipped? None." in said


def test_an_edited_deck_names_the_card():
    runs = []
    for points in (1, 3):
        deck = write_deck("deck.csv", f"Itch,skull bat,{points},9", "Cough,bat bat,1,9")
        runs.append(tb.sweep("voodoo", players=3, strategy="chaser", set={"curses": deck}, games=500))
    assert "Itch, points 1 to 3" in tb.compare(*runs).summary()


def test_a_run_with_no_finished_game_reassures_nobody():
    runs = [tb.sweep("voodoo", players=3, strategy="chaser", set={"max_turns": cap}, games=100) for cap in (99, 1)]
    said = " ".join(tb.compare(*runs).summary().split())
    assert "What moved? Unknown. In 1 setting, one run has too few finished games" in said
    assert "flipped? Unknown." in said


def test_runs_with_nothing_in_common():
    with pytest.raises(tb.BalanceError, match="no setting in common"):
        tb.compare(sweep(games=1), tb.sweep("voodoo", players=3, strategy="chaser", games=1))
