"""Page one of made-up runs, held against their own rows."""

import dataclasses
import re

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance._api.findings import printout
from tabletop_balance._api.results import Results
from tabletop_balance.analysis.results.run import Run, Trial
from tabletop_balance.reports.paths import for_a_publisher
from tabletop_balance.reports.sections.advice import AFTER, BEFORE
from tabletop_balance.reports.sections.fairness import COMMON
from tests import made_up, made_up_endings, made_up_learning
from tests.helpers import FIXTURES, pdf_pages
from tests.reports import test_ending_sentences as endings
from tests.reports.test_sentences import OVER, STUDIES, UNDER, claims_in, planned, rows_of

ABOUT = {
    "Are the characters equal?": "character",
    "Are the teams balanced?": "team",
    "Is Zeca overpowered?": "character",
    "Does going first win?": "seat",
    "Is the killer seat overpowered?": "seat",
}
FOUR = {
    "Is Zeca overpowered?",
    "Is the killer seat overpowered?",
    "What is a preferred action worth?",
    "What is the reroll rule worth?",
}
# Where the styles are ranked: the column and the value of the best.
BEST = {"dice": ("strategy", "planner"), "cards in styles": ("killer", "hunter")}


def findings(results):
    return {finding.question: finding for _, finding in results._document.findings}


def assert_needs_no_manual(results):
    games, notes = for_a_publisher(results._document)
    said = [notes, *(words for part, _ in games for _, words in part.facts)]
    said += [text for _, own in games for each in own for text in (each.reading, each.advice, each.command)]
    assert not re.findall(
        r"\S*(?:[=_@]|--|balance |tb\.|\.csv|challenger|half-trained|learned player)\S*", " ".join(said)
    )


def assert_is_a_short_list(results):
    found = list(findings(results).values())
    assert 1 <= len(found) <= 5
    games = [[each.size for each in own] for _, own in results._document.page_one]
    assert games == sorted((sorted(sizes, reverse=True) for sizes in games), key=lambda sizes: sizes[:1], reverse=True)
    assert_needs_no_manual(results)
    assert all(each.answer and each.advice for each in found)
    assert not re.findall(r"\b(?:nan|inf|None)\b(?! of| stands)|\b1 players|\.\.(?!\.)| \.", printout(results, 10_000))


def assert_figures_are_rows(text, rows):
    for wins, fair in re.findall(r"wins ([\d.]+) games? in 100; fair is (\d+(?:\.\d)?)", text):
        digits = len(wins.partition(".")[2])
        assert (wins, fair) in {tuple(f"{100 * row[key]:.{digits}f}" for key in ("win_rate", "fair")) for row in rows}


def assert_true_of(finding, best, rest):
    verdicts, names = {row["verdict"] for row in best}, {row["name"] for row in best}
    unfair = [row for row in best if row["verdict"] in (OVER, UNDER)]
    assert_figures_are_rows(finding.answer, best)
    assert_figures_are_rows(finding.changes, [*best, *rest])
    if finding.picture and unfair:
        sizes = set(re.findall(r"[Ww]ith (\d) players", f"{finding.answer} {finding.picture.axis}"))
        assert sizes == {str(finding.players)}
    assert (" is fair, to within" in finding.answer) == (verdicts == {"fair"})
    assert bool(re.search("powered", finding.answer)) == bool(unfair)
    assert finding.size == pytest.approx(max((100 * abs(row["win_rate"] - row["fair"]) for row in unfair), default=0))
    for group, verdict, _ in claims_in(finding.answer, names):
        assert any(row["name"] in group and row["verdict"] == verdict for row in best)
    assert not (finding.advice.startswith("Leave it") and unfair)
    assert not finding.advice.startswith("Leave it") or verdicts == {"fair"} or "symmetry" in finding.advice
    is_common = finding.advice.startswith(COMMON)
    assert finding.command.startswith(("balance tune", "tb.tune")) == (bool(unfair) or is_common)
    if not unfair and rest and not is_common:
        has_gap = any(row["verdict"] in (OVER, UNDER) for row in rest)
        assert ("No other style" in finding.changes) != has_gap
        assert ("At a real table" in finding.advice) == has_gap or not any(row["games"] for row in best)


@pytest.mark.parametrize("study", STUDIES)
def test_no_finding_contradicts_the_rows_of_the_best_play(study):
    for seed in range(6 if study == "dice" else 15):
        results = made_up.any_results(planned(study), seed)
        assert_is_a_short_list(results)
        for question, finding in findings(results).items():
            if question not in ABOUT or "vary" in STUDIES[study]:
                continue
            rows = [row for row in rows_of(results, ABOUT[question]) if row["name"] == "Zeca" or "Zeca" not in question]
            if any(row["mixed"] for row in rows):
                is_theirs = any(row["mixed"] and row["verdict"] in (OVER, UNDER) for row in rows)
                assert ("The players differ" in finding.answer) == is_theirs
                continue
            column, name = BEST.get(study, ("game", ""))
            best = [row for row in rows if row[column].startswith(name)]
            print(seed, finding)
            assert_true_of(finding, best, [row for row in rows if row not in best])


@endings.every_ending
@pytest.mark.parametrize("study", endings.STUDIES)
def test_every_ending_has_a_short_list(game, study):
    for seed in range(5):
        results = made_up_endings.any_results(endings.planned(game, study), seed)
        assert_is_a_short_list(results)
        if game is made_up_endings.TOGETHER and study == "styles":
            rows, finding = rows_of(results, "table"), findings(results)["How hard is it?"]
            sizes = [[row for row in rows if row["players"] == size] for size in endings.SIZES[game]]
            best = {max(each, key=lambda row: np.nan_to_num(row["win_rate"]))["verdict"] for each in sizes}
            assert {each for each in endings.DIFFICULTIES if each in finding.answer.lower()} == best - {"undecided"}
            assert finding.advice.startswith("Leave it") == (best == {"on target"})


def test_zeca_is_fair_unless_a_habit_is_shown_to_tip_him():
    def zeca(gaps):
        def edges(setting):
            return {"Zeca": gaps.get(setting.strategies["killer"]["identity"], 0)}

        manifest = made_up.plan("escalpo", players=3, mode="essential", experiments=False)
        return findings(made_up.results(manifest, edges))["Is Zeca overpowered?"]

    both, one, neither = zeca({"forgetful": 0.07, "habit": -0.08}), zeca({"habit": -0.08}), zeca({})
    assert both.answer == one.answer == neither.answer == "No. Zeca is fair, to within 1 win in 100."
    assert re.search("forget which action Zeca stole, Zeca wins 40 .* own preferred card, that is 25", both.changes)
    assert ("forget" in one.changes, "stole" in one.advice, "own preferred card" in one.advice) == (False, False, True)
    assert (neither.changes, neither.advice) == ("No other style of play that we tried shows a gap.", "Leave it.")
    common = zeca({"forgetful": 0.07, "habit": 0.05, "hunter": 0.05})
    assert common.advice.startswith("Do not count on the strongest play")
    assert common.command == "balance tune escalpo --target characters --players 3 --mode essential"
    assert zeca({"optimal": 0.05}).answer.startswith("Yes. Zeca is overpowered: wins 38")


def with_trial(before, after, harm=0.0, is_learned=True):
    """A run whose first seat is `before` ahead, and `after` ahead once the goal is 9."""
    plans = [made_up.plan(**STUDIES["one table"], set={"goal": goal}) for goal in (10, 10, 9)]
    edges = [{"1": before}, {"1": before}, {"1": after, "Ada": harm}]
    run, *retests = (made_up.results(plan, lambda _, e=each: e)._run for plan, each in zip(plans, edges, strict=True))
    for plan in plans[1:] if is_learned else ():
        plan.settings[:] = made_up_learning.with_learned(plan, "bold").settings
    retests = [
        Run(plan, [each.games for each in old.results], [each.tallies for each in old.results])
        for plan, old in zip(plans[1:], retests, strict=True)
    ]
    run.trials = [Trial(run.results[0].game.name, "seats", 4, {"goal": 9}, retests)]
    return Results(run)


@pytest.mark.parametrize(
    ("after", "harm", "expected"),
    [
        (0, 0, r"Change goal from 10 to 9\. .* from 43 wins in 100 to 33 .* All seats are then fair\. To search"),
        (
            0.03,
            0,
            r"Change goal from 10 to 9.* to 36 .* removes most of the gap\. At worst seat 1 then wins 36\.\d games",
        ),
        (0.01, 0, r"Change goal from 10 to 9.* removes most of the gap, and .* too small"),
        (
            0.07,
            0,
            r"Of 4 small .* none removes most of the gap\. The best is to change goal from 10 to 9.* to 40",
        ),
        (0.1, 0, r"Take some of the edge from seat 1\. Of 4 small changes tried briefly, none clearly helps"),
        (-0.15, 0, r"Take some of the edge from seat 1\. Of 4 small changes tried briefly, none clearly helps"),
        (0, 0.05, r"Change goal from 10 to 9.* But it makes the characters less equal"),
    ],
)
def test_a_change_is_told_as_its_retest_went(after, harm, expected):
    finding = findings(with_trial(0.1, after, harm))["Does going first win?"]
    assert re.match(expected, finding.advice)
    first = {point.kind: point.value for point in finding.picture.panels[0].points if point.position == "Seat 1"}
    helped = {BEFORE: 43.3, AFTER: 33.3 + 100 * after}
    assert first == pytest.approx({OVER: 43.3} if "clearly helps" in expected else helped, abs=0.3)


def test_a_change_is_told_at_the_table_size_of_its_finding():
    """The retest's widest gap is at another size than the run's."""

    def run(goal, gaps):
        plan = made_up.plan(players=[3, 4], strategy="bold", set={"goal": goal})
        return made_up.results(plan, lambda setting: {"1": gaps[setting.players]})._run

    study = run(10, {3: 0.1, 4: 0.08})
    study.trials = [Trial("Made up", "seats", 4, {"goal": 9}, [run(10, {3: 0.08, 4: 0.1}), run(9, {3: 0, 4: 0})])]
    finding = findings(Results(study))["Does going first win?"]
    told = (finding.answer, finding.advice, finding.picture.axis)
    assert [re.findall(r"with (\d) players", each) for each in told] == [["3"]] * 3
    assert {point.kind for point in finding.picture.points} == {BEFORE, AFTER}


def test_page_one_puts_a_settings_key_into_words():
    results = made_up.results(planned("a what-if"), lambda setting: {"Ada": 0.1 * setting.rules["catch_up"]})
    said = {each.question: each.answer for each in for_a_publisher(results._document)[0][0][1]}
    assert re.search(r"at “catch up” off to 43\.\d at “catch up” on", said["What does “catch up” change?"])
    assert "at catch_up=on" in printout(results, 10_000)


def test_a_change_that_only_a_written_strategy_tried_is_not_one_to_print():
    advice = findings(with_trial(0.1, 0, is_learned=False))["Does going first win?"].advice
    assert advice.startswith("One thing to try is to change goal from 10 to 9.")
    assert "Do not print it yet" in advice


def test_a_failed_search_points_tune_at_the_play_that_shows_the_gap():
    plan = made_up.plan("escalpo", players=3, survivor="random", killer="random")
    run = made_up.results(plan, lambda setting: {"3": 0.1 * (setting.rules["mode"] == "essential")})._run
    run.trials = [Trial("escalpo", "seats", 4, {}, [])]
    assert "--mode essential" in findings(Results(run))["Is the killer seat overpowered?"].command

    plan = made_up_learning.with_learned(made_up.plan(players=3, strategy=["bold", "shy"]))
    edges = {"learned": {"1": 0.1}, "bold": {}}
    taught = made_up_learning.results(
        plan, lambda seed: made_up.results(plan, lambda each: edges[each.strategies["strategy"]["spec"]], seed=seed)
    )._run
    taught.trials = [Trial(taught.results[0].game.name, "seats", 4, {}, [])]
    taught.manifest = dataclasses.replace(taught.manifest, command="balance sweep race.py", study={"game": "race.py"})
    command = findings(Results(taught))["Does going first win?"].command
    assert command == "balance tune race.py --target seats --strategy learned"


def test_the_four_questions_keep_their_places_in_a_report_of_ten_pages():
    def edges(setting):
        habit = {"forgetful": 0.07, "habit": -0.08}.get(setting.strategies.get("killer", {}).get("identity"), 0)
        return {"1": 0.08, "Tati": 0.03, "Zeca": habit + 0.02 * setting.varied.get("killers_with_habit", 0)}

    results = made_up.results(made_up.plan(None), edges)
    assert_is_a_short_list(results)
    assert set(findings(results)) - FOUR == {"Does going first win?"}
    pages = pdf_pages(results.report())
    assert [question for question in FOUR if question not in pages[0]] == []
    assert "See the report for: Are the characters equal?" in pages[0]
    assert len(pages) <= 9  # The tenth is for learned play.
    assert {"escalpo-role", "escalpo-modes", "escalpo-margins", "voodoo-cards", "voodoo-length"} <= set(results.figures)


def test_a_run_of_the_release_says_what_to_run(balance):
    balance(f"report {FIXTURES / 'format-1/own'} --format pdf --out old")
    first, _, rest = " ".join(pdf_pages("old/report.pdf")).partition("Contents")
    assert first.startswith("Race Balance report")
    assert ("This run tested no change." in first, "balance tune" in first) == (True, False)
    assert re.search(r"What to do (Take some of the edge from|Give|Weaken|Strengthen) ", first)
    assert "Flag" not in pdf_pages("old/report.pdf")[0]
    assert "To search for a cure: balance tune race.py" in rest
    assert "you cast a typical curse" in tb.load(FIXTURES / "format-1/dice").summary()
