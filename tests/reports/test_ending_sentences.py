"""The reports of made-up co-operative, team and solo runs, held against their own rows."""

import functools
import re

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance._api.results import check
from tabletop_balance.reports.sections import verdicts
from tests import made_up
from tests import made_up_endings as games
from tests.made_up_endings import ALONE, SIDES, TOGETHER, any_results
from tests.reports.test_sentences import (
    OVER,
    STYLES,
    UNDER,
    answers,
    assert_no_gap_is_hidden,
    assert_true_of,
    over_all_play,
    rows_of,
    scopes,
    texts,
)

STUDIES = {
    "one style": {"strategy": "bold"},
    "styles": {"strategy": STYLES},
    "a what-if": {"strategy": "bold", "vary": {"catch_up": "off,on"}},
    "two what-ifs": {"strategy": "bold", "vary": {"goal": "9..11", "catch_up": "off,on"}},
    "a mixed character": {"strategy": "bold", "set": {"strategy@Ada": "shy"}},
}
SIZES = {TOGETHER: [1, 3, 5], SIDES: [4, 5], ALONE: [1]}
ASKED = {
    TOGETHER: ["How hard is it?", "Which character helps most?"],
    SIDES: ["Are the teams balanced?", "Are the characters equal?", "Does going first win?"],
    ALONE: ["What does a lone player score?", "Do the characters score alike when alone?"],
}
DIFFICULTIES = ("too easy", "too hard", "on target")
every_ending = pytest.mark.parametrize("game", SIZES, ids=["co-op", "teams", "solo"])


@functools.cache
def planned(game, study, kind="sweep"):
    return made_up.plan(game, kind, players=SIZES[game], **STUDIES[study])


def sheet(findings, name):
    return findings._sheets()[name]().rows if name in findings.tables else []


def assert_has_no_gaps(findings):
    assert not re.search(r"\b(nan|inf|None)\b(?! (of|stands|is)|\. )|\b1 players", " ".join(texts(findings)))


def assert_difficulty_is_true(text, rows):
    verdicts = {row["verdict"] for row in rows}
    assert {each for each in DIFFICULTIES if each in text.lower()} == verdicts - {"undecided"}
    for verdict, sizes in re.findall(r"(too easy|too hard|on target) with ([\d, and]+) player", text.lower()):
        assert set(map(int, re.findall(r"\d", sizes))) <= {row["players"] for row in rows if row["verdict"] == verdict}


def assert_characters_are_true(text, rows):
    for wins, fair in re.findall(r"wins ([\d.]+) games? in 100; without them the table wins (\d+(?:\.\d)?)", text):
        digits = len(wins.partition(".")[2])
        assert (wins, fair) in {tuple(f"{100 * row[key]:.{digits}f}" for key in ("win_rate", "fair")) for row in rows}
    if best := re.match(r"(\w+) does\.", text):
        assert (best[1], OVER) in {(row["name"], row["verdict"]) for row in rows}
    assert text.startswith("None stands out") == ({row["verdict"] for row in rows} == {"fair"})


@every_ending
@pytest.mark.parametrize("study", STUDIES)
def test_no_summary_contradicts_its_rows(game, study):
    for seed in range(16):
        results = any_results(planned(game, study), seed)
        found, scores = answers(results), sheet(results, "scores")
        print(seed, results.summary())
        assert_has_no_gaps(results)
        asked = [each for each in found if not re.match("What does .* change|What goes with|Which table sizes", each)]
        assert asked == (ASKED[game] if scores or game is not ALONE else ASKED[game][:1])
        verdicts = {row["verdict"] for row in [*sheet(results, "win_rates"), *scores]} - {None}
        assert (check(results).outcome == "failed") == bool(verdicts & {OVER, UNDER, "too easy", "too hard"})
        assert (check(results).outcome == "passed") == (bool(verdicts) and verdicts <= {"fair", "on target"})
        if game is TOGETHER:
            for text, rows in scopes(over_all_play(results, "table"), rows_of(results, "table")):
                assert_difficulty_is_true(text, rows)
            assert_no_gap_is_hidden(found[asked[1]], rows_of(results, "character"))
            for text, rows in scopes(over_all_play(results, "character"), rows_of(results, "character")):
                assert_true_of(asked[1], text, rows)
                assert_characters_are_true(text, rows)
        elif game is SIDES:
            teams = [row | {"mixed": False} for row in rows_of(results, "team")]
            assert_no_gap_is_hidden(found[asked[0]], teams)
            for text, rows in scopes(over_all_play(results, "team"), teams):
                assert_true_of("Are the characters equal?", text, rows)
            for question, by in zip(asked[1:], ["character", "seat"], strict=True):
                for text, rows in scopes(over_all_play(results, by), rows_of(results, by)):
                    assert_true_of(question, text, rows)
        elif scores:
            printed = [row for row in scores if (row.get("goal", 10), row.get("catch_up", "off")) == (10, "off")]
            best = max(row["value"] for row in printed or scores if row["by"] == "seat")
            assert float(found[asked[0]].answer.split()[0]) == pytest.approx(best, abs=0.051)
            mixed = {"mixed": study == "a mixed character", "fair": 0, "win_rate": 0}
            rows = [row | mixed for row in scores if row["by"] == "character"]
            assert_no_gap_is_hidden(found[asked[1]], rows)
            if {row["catch_up"] for row in scores if "catch_up" in row} != {"on"}:
                for text, some in scopes(over_all_play(results, "character"), rows):
                    assert_true_of("Are the characters equal?", text, some)


@every_ending
def test_no_comparison_contradicts_its_rows(game):
    changed = made_up.plan(game, players=SIZES[game], strategy=STYLES, set={"goal": 9})
    for seed in range(15):
        comparison = tb.compare(any_results(planned(game, "styles"), seed), any_results(changed, seed + 100))
        assert_has_no_gaps(comparison)
        found, rows = answers(comparison), sheet(comparison, "changes")
        if game is TOGETHER:
            text, rows = found["Is it easier or harder?"].answer, [row for row in rows if row["by"] == "table"]
            assert ("Easier" in text) == any(row["low"] > 0 for row in rows)
            assert ("Harder" in text) == any(row["high"] < 0 for row in rows)
        elif game is SIDES:
            gainers = {row["name"] for row in rows if row["by"] == "team" and row["low"] > 0}
            named = re.findall(r"Most of all Team (\w+)", found["Which team gained?"].answer)
            assert set(named) <= gainers
            assert bool(named) == bool(gainers)
        else:
            assert list(found) == ["What changed?", "Did the score move?"]


def test_an_easier_game_does_not_move_its_characters():
    old, new = (
        games.results(
            made_up.plan(TOGETHER, players=2, strategy="bold", set={"goal": goal}),
            functools.partial(games.together, chance=chance),
            20_000,
        )
        for goal, chance in ((10, 0.5), (8, 0.8))
    )
    found = answers(tb.compare(old, new))
    assert found["Is it easier or harder?"].answer.startswith("Easier: the table's wins in 100 went from ")
    assert found["What else moved?"].answer == "No win rate moved by more than luck could."
    assert "The table from on target to too easy" in found["Which verdicts flipped?"].answer


def test_a_what_if_names_the_values_that_are_on_target():
    manifest = made_up.plan(TOGETHER, players=5, strategy="bold", vary={"goal": "8..12"})
    chances = {8: 0.9, 9: 0.7, 10: 0.55, 11: 0.45, 12: 0.2}
    results = games.results(manifest, lambda s, *rest: games.together(s, *rest, chances[s.rules["goal"]]), 20_000)
    text = answers(results)["What does goal change?"].answer
    assert re.search(r"at goal=12 to [\d.]+ at goal=8. The game is on target where it is 10 or 11.", text)


def test_the_printed_game_comes_first_when_a_setting_for_each_size_is_varied():
    manifest = made_up.plan(games.SIZED, players=[1, 2], strategy="bold", vary={"walls": "5,7"})
    results = games.results(manifest, lambda s, *rest: games.together(s, *rest, s.varied["walls"] / 10), 20_000)
    text = answers(results)["How hard is it?"].answer
    assert re.match("As printed: On target with 1 and 2 players .* With walls=7: Too easy with 1 and 2 players", text)


@every_ending
def test_no_tournament_contradicts_its_rows(game):
    manifest, seen = made_up.plan(game, "tournament", players=SIZES[game][0], strategy=STYLES), set()
    for seed in range(20):
        results = any_results(manifest, seed)
        assert_has_no_gaps(results)
        (skill, winner), (first, second) = (
            (each.answer for each in answers(results).values()),
            sheet(results, "ranking"),
        )
        if game is not SIDES and "unfinished" not in skill:
            assert first["dominant"] == (first["low"] > second["high"]) == skill.startswith(("A l", "At least"))
        assert first["dominant"] == winner.startswith(
            (f"{first['strategy']} wins", f"{first['strategy']} scores", "Yes")
        )
        seen.add(first["dominant"])
    assert False in seen
    assert True in seen or game is SIDES


@pytest.mark.parametrize(("edge", "opening"), [(0, "Not measurably."), (0.3, "A lot.")])
def test_in_teams_a_strategy_is_set_against_what_its_table_wins_anyway(edge, opening):
    def play(setting, count, random):
        team = (np.arange(4) == random.integers(4, size=(count, 1))).astype(int)
        skill = edge * ((setting.varied["challenger"] == "bold") - (setting.varied["field"] == "bold"))
        is_spy = team[:, setting.varied["seat"] - 1]
        winner = random.random(count) < 0.4 + skill * (2 * is_spy - 1)
        return games.in_teams(games.deal(setting, count, random), team, winner.astype(int), 2)

    results = games.results(made_up.plan(SIDES, "tournament", players=4, strategy=STYLES), play, 4000)
    assert [row["fair"] for row in sheet(results, "tournament")] == pytest.approx([0.55] * 4, abs=0.015)
    assert answers(results)["How much does skill matter here?"].answer.startswith(opening)
    assert sheet(results, "ranking")[0]["dominant"] == bool(edge)


def test_a_setting_for_one_table_size_is_not_taken_for_a_seats_own():
    manifest = made_up.plan(games.SIZED, "sweep", players=2, strategy="bold", set={"walls.2": 7})
    assert verdicts.handicap_note(any_results(manifest, 0)._run.results) == ""
