"""The changes that a default study tries, in a game whose chances are known."""

import re
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance._tune import advice, versions
from tabletop_balance.simulate.engine import scheduler
from tests.helpers import FIXTURES, pdf_pages, stored_bytes, write

# The first seat wins `lead` games in 100, less 6 for each gift. With two gifts the rules crash, if they are fragile.
GIFTS = """
    import tabletop_balance as tb

    game = tb.Game("Gifts", players=2, settings={"unused": 5, "gifts": 0, "lead": 0.62, "fragile": 0.0})

    @game.rules
    def play(table, rules):
        if rules.fragile and rules.gifts == 2:
            return 12 // (rules.gifts - 2)
        return 0 if table.chance(rules.lead - 0.06 * rules.gifts) else 1
"""


def said(results):
    return " ".join(results.summary().split())


@pytest.fixture
def gifts():
    return write("gifts.py", GIFTS)


def test_the_fix_is_found_retested_and_stored(gifts, balance):
    results = tb.sweep(gifts, out="run", report=False)
    first = results.table("advice").query("name == '1'")
    assert (first.changes.tolist(), first.when.tolist()) == (["gifts=2"] * 2, ["before", "after"])
    assert first.win_rate.tolist() == pytest.approx([0.62, 0.5], abs=0.012)
    assert [run.manifest.seed for run in results._run.trials[0].runs] == [2025, 2025]
    assert "What to do: Change gifts from 0 to 2." in said(results)
    assert said(tb.load("run")) == said(results)
    balance("report run")
    assert "Change gifts from 0 to 2." in pdf_pages("run/report.pdf")[0]
    command = re.search(r"^ +balance (tune .*)", results.summary(), re.MULTILINE)[1]
    assert "Set gifts=2." in balance(f"{command} --no-report").said


def test_trying_changes_alters_no_row_and_keeps_to_its_share(gifts, monkeypatch):
    plain = tb.sweep(gifts, experiments=False, out="plain", report=False)
    counts, play = [], scheduler.play

    def counting(settings, seed, progress, *rest, **more):
        counts.append(sum(each.target - each.played for each in progress))
        play(settings, seed, progress, *rest, **more)

    monkeypatch.setattr(scheduler, "play", counting)
    tb.sweep(gifts, out="run", report=False)
    assert 500_000 < sum(counts) <= 1.2 * 500_000 + 10
    assert "advice" not in plain.tables
    assert "This run tested no change" in said(plain)
    for file in Path("plain").glob("*.csv"):
        assert file.read_bytes() == Path("run", file.name).read_bytes()


def test_a_run_stopped_among_its_trials_resumes_to_the_same_bytes(gifts, balance, monkeypatch):
    def stop(*_arguments):
        raise KeyboardInterrupt

    balance(f"sweep {gifts} --no-report --threads 1 --out whole")
    with monkeypatch.context() as patch:
        patch.setattr(advice, "_standing", stop)
        balance(f"sweep {gifts} --no-report --out broken", code=130)
    balance("sweep --resume broken --threads 3")
    assert stored_bytes("broken") == stored_bytes("whole")
    assert "Change gifts from 0 to 2" in balance("sweep --resume broken").said


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"lead": 0.5}, "What to do: Leave it."),
        ({"lead": 0.38}, "small changes tried briefly, none clearly helps."),
        ({"lead": 0.59, "fragile": 1}, "Change gifts from 0 to 1.* most of the gap. At worst seat"),
    ],
)
def test_other_outcomes(gifts, rules, expected):
    assert re.search(expected, said(tb.sweep(gifts, set=rules)))


def test_a_stored_trial_opens():
    assert "Change gifts from 0 to 2. Retested on fresh games" in said(tb.load(FIXTURES / "advice-1"))


def test_a_gap_that_closes_because_the_others_gain_says_so():
    text = """
        import tabletop_balance as tb

        skill = {"Ada": 8, "Bo": 6}
        game = tb.Game("Feat", players=1, cooperative=(0.68, 0.9), characters=list(skill), settings={"skill": skill})

        @game.rules
        def play(table, rules):
            return table.all_win() if table.roll(10) <= rules.skill[table.character(0)] else table.all_lose()
    """
    told = said(tb.sweep(write("feat.py", text)))
    assert re.search(r"Ada goes from (79|80)\.\d wins in 100 to (79|80)\.\d \(fair goes from 60 to 80\)", told), told


# The first seat starts `lead` ahead, at every table size. The high road is always right.
ROADS = """
    import tabletop_balance as tb

    game = tb.Game("Roads", players=[2, 3, 4], settings={"lead": 2})
    road = game.decision("road", options=["low", "high"])

    @game.rules
    def play(table, rules):
        ends = [table.roll(6) + 3 * (table.choose(road, seat) == "high") for seat in range(table.players)]
        ends[0] += rules.lead
        return table.highest(ends)
"""


def roads_advised(monkeypatch, *, is_slow):
    monkeypatch.setattr(advice.budget, "is_wide", lambda _table: is_slow)
    monkeypatch.setattr("tabletop_balance._runs.worth.places_to_value", lambda *_: [])
    results = tb.sweep(write("roads.py", ROADS), strategy="learned:effort=0.02", games=20_000, experiments=True)
    (trial,) = results._run.trials
    assert trial.changes == {"lead": 0}
    before, after = ({each.setting.players: each for each in run.results} for run in trial.runs)
    return results, before, after


def test_learned_players_play_only_the_changed_game_again(monkeypatch):
    results, before, after = roads_advised(monkeypatch, is_slow=False)
    for studied in results._run.results:
        size = studied.setting.players
        assert before[size].rate("seat", 1).outcomes == studied.rate("seat", 1).outcomes
        assert after[size].rate("seat", 1).value == pytest.approx(1 / size, abs=0.04)
        assert after[size].setting.learned != studied.setting.learned
        assert after[size].record.gains
    assert "The retest was with" not in said(results)


@pytest.mark.parametrize("is_beaten", [False, True])
def test_a_game_that_is_slow_to_learn_is_retested_at_its_smallest_and_largest_table(monkeypatch, is_beaten):
    monkeypatch.setattr(versions, "is_beaten", lambda _record: is_beaten)
    results, before, after = roads_advised(monkeypatch, is_slow=True)
    assert list(before) == list(after) == [2, 4]
    assert [bool(each.record.gains) for each in after.values()] == [True, is_beaten]
    assert "The retest was with 2 and 4 players, and not with 3." in said(results)
