"""What the answers say of learned play, held against the rows and records of made-up runs."""

import dataclasses
import functools
import re

import numpy as np
import pytest

from tabletop_balance._api.results import check
from tabletop_balance.reports.documents.sweep import _each_once
from tabletop_balance.reports.sections.play import strongest_play
from tests import made_up, made_up_learning
from tests import made_up_endings as endings
from tests.made_up_learning import met, record, with_learned
from tests.reports.test_ending_sentences import assert_has_no_gaps
from tests.reports.test_findings import assert_needs_no_manual
from tests.reports.test_sentences import QUESTIONS, answers, assert_true_of, rows_of

SEATS = "Does going first win?"
ALONE = "This rests on random play alone."


@functools.cache
def planned(players=2, strategy=("random", "shy"), game=made_up.GAME, **vary):
    return with_learned(made_up.plan(game, players=players, strategy=strategy, vary=vary))


def run_of(manifest, learned=(0,) * 4, other=0, **training):
    """With the first seat's edge under each training, and under other play."""

    def one(number):
        return made_up.results(manifest, lambda each: {"1": learned[number] if each.learned else other}, seed=number)

    return made_up_learning.results(manifest, one, lambda _: record(**training))


def any_run(manifest, seed):
    pick = np.random.default_rng(seed)
    edges = {id(each): pick.choice([0, 0, 0.01, 0.06, -0.06], 2) for each in manifest.settings}
    spread, games = pick.choice([0, 0, 0.002, 0.03]), int(pick.choice([40, 50_000, 2_000_000]))

    def one(number):
        def gaps(setting):
            return dict(zip(("1", "Ada"), edges[id(setting)] + pick.normal(0, spread, 2), strict=True))

        return made_up.results(manifest, gaps, games=games, seed=[seed, number])

    return made_up_learning.results(
        manifest, one, lambda _: record(pick.choice([0, 0, 0.014, 0.03]), pick.choice([0, 0.2]))
    )


@pytest.mark.parametrize("players", [2, (2, 3)])
def test_no_answer_contradicts_its_rows_or_hides_what_weaker_play_shows(players):
    for seed in range(60):
        results = any_run(planned(players), seed)
        assert_has_no_gaps(results)
        assert_needs_no_manual(results)
        learned = [each for each in results._run.results if each.setting.learned]
        for question in QUESTIONS.keys() & answers(results).keys():
            found, rows = answers(results)[question], rows_of(results, QUESTIONS[question])
            print(seed, found.reading)
            best, weak = ([row for row in rows if row["strategy"] == name] for name in ("learned", "random"))
            rest, *second = re.split(r"With random play[:,] ", found.details)
            text = f"{found.answer} {rest} {found.changes} {found.caveat}"
            elsewhere = re.search(r"With \d players: .*", found.changes)
            assert_true_of(question, f"{found.answer} {rest} {elsewhere[0] if elsewhere else ''}", best)
            pairs = [(ours["verdict"], theirs["verdict"]) for ours, theirs in zip(best, weak, strict=True)]
            assert bool(second) == any(theirs not in (ours, "undecided") for ours, theirs in pairs)
            if second:
                assert_true_of(question, re.sub("^with ", "With ", second[0]), weak)
            gain = max(each.record.best_gain.value for each in learned)
            assert re.findall(r"gains ([\d.]+) points", text) == ([f"{100 * gain:.1f}"] if gain > 0.019 else [])
            is_flat = all(each.record.ladder[0].reward == each.record.ladder[-1].reward for each in learned)
            assert ("view may show too little" in text) == (is_flat and gain < 0.019)
            assert "More effort" not in "".join(second)
            assert ALONE not in text


@pytest.mark.parametrize(
    ("game", "players"),
    [(endings.TOGETHER, (1, 3)), (endings.SIDES, 4), (endings.ALONE, 1)],
    ids=["co-op", "teams", "solo"],
)
def test_every_ending_leads_with_learned_play_unless_another_does_clearly_better(game, players):
    manifest = planned(players, game=game, catch_up="off,on")
    for seed in range(8):
        results = made_up_learning.results(
            manifest, lambda n, s=seed: endings.any_results(manifest, s + 8 * (n == s % 8))
        )
        assert_has_no_gaps(results)
        own = {each.table_key: each.achievement for each in results._run.results if each.record}
        is_beaten = game is not endings.SIDES and any(
            each.achievement.low > own[each.table_key].high or np.isnan(own[each.table_key].value)
            for each in results._run.results
        )
        strongest = strongest_play(results._run.results)
        assert all(each.record for each in strongest) or is_beaten
        assert ("who taught themselves" in results._document.notes[0]) or is_beaten


def test_both_verdicts_are_told_where_they_differ():
    found = answers(run_of(planned(), (0.06,) * 4))[SEATS]
    assert found.answer.startswith("Yes. Seat 1 is overpowered: wins 56 ")
    assert "With random play: No. Every seat is fair, " in found.details
    what_if = answers(run_of(planned(catch_up="off,on"), (0.06,) * 4, 0.06))[SEATS]
    assert what_if.answer.startswith("As printed: Yes.")
    assert what_if.changes == "Other styles of play do not mend it: with them seat 1 wins 56."
    assert "random" not in what_if.details


def test_undecided_asks_for_effort_only_where_games_cannot_help():
    unsettled = run_of(planned(strategy="shy"), (0.02, -0.02, 0.01, -0.01))
    assert "More effort would help, not more games: try learned:effort=4." in answers(unsettled)[SEATS].advice
    assert check(unsettled)[0] == "undecided"
    assert "More effort" in check(unsettled)[1]
    manifest = planned(strategy="shy")
    few = made_up_learning.results(manifest, lambda n: made_up.results(manifest, lambda _: {}, games=500, seed=n))
    assert re.search(r"undecided: about [\d,]+ games a setting would decide most\.$", answers(few)[SEATS].advice)


@pytest.mark.parametrize(
    ("gap", "gain", "verdict"),
    [(0.25, 0.05, "overpowered"), (0, 0.25, "undecided"), (0.03, 0.05, "undecided"), (0, 0.018, "fair")],
)
def test_a_verdict_stands_only_if_what_a_challenger_gains_could_not_overturn_it(gap, gain, verdict):
    plain, challenged = (run_of(planned(), (gap,) * 4, gain=each) for each in (0, gain))
    before, after = (
        each.win_rates.query("by == 'seat' and name == '1'").set_index("strategy") for each in (plain, challenged)
    )
    beyond = max(gain - 0.004 - 0.015, 0)
    assert after.verdict.to_dict() == {"random": "fair", "learned": verdict}
    assert (before.low - after.low).to_dict() == pytest.approx({"random": 0, "learned": beyond})
    assert (after.high - before.high).to_dict() == pytest.approx({"random": 0, "learned": beyond})
    assert after.win_rate.equals(before.win_rate)


def against_bold(away, home):
    """Learned play is fair, and under the strategy the first seat wins 60."""
    manifest = planned(strategy=("bold", "shy"))

    def one(number):
        return made_up.results(manifest, lambda each: {"1": 0 if each.learned else 0.1}, seed=number)

    return made_up_learning.results(manifest, one, lambda _: met(away, home))


@pytest.mark.parametrize(
    ("away", "home", "strongest"),
    [
        (0.7, 0.3, ["bold"]),
        (0.5, 0.4, ["bold"]),
        (0.3, 0.7, ["taught"]),
        (0.505, 0.495, ["taught"]),
        (0.4, 0.35, ["bold", "taught"]),
    ],
)
def test_the_answer_goes_by_whoever_is_stronger_at_both_tables(away, home, strongest):
    results = against_bold(away, home)
    told = " ".join(results.summary().split())
    basis = re.search(r"The answers (go by|cover) [^.]*\.", told)[0]
    assert strongest == [name for name in ("bold", "taught") if name in basis or "every style" in basis]
    assert ("Seat 1" in results._document.findings[0][1].answer) == ("bold" in strongest)
    both = f"bold wins {100 * away:.0f} games in 100, and at a table of bold the learned player wins {100 * home:.0f}"
    assert both in answers(results)["How strong is the learned player?"].answer


@pytest.mark.parametrize(
    ("first", "rises", "says_so"),
    [
        (0.2, (0.04, 0.05, 0.06, 0.05), True),
        (0.2, (0.1, -0.05, 0.08, -0.03), False),
        (0.5, (0.04, 0.05, 0.06, 0.05), False),  # It went on from a good player, and only made up what it had lost.
    ],
)
def test_a_curve_that_still_rises_is_said_to(first, rises, says_so):
    curves = [[(10, first), (500, 0.5 - rise), (1000, 0.5)] for rise in rises]
    manifest = planned()
    results = made_up_learning.results(
        manifest,
        lambda n: made_up.results(manifest, lambda _: {}, seed=n),
        lambda _: dataclasses.replace(record(), curves=curves),
    )
    told = " ".join(results.summary().split())
    assert ("still improving when its training ended: the second half added 5.0 points" in told) == says_so
    assert ("still improving" in told) == says_so


def test_a_doubt_is_told_once_and_with_its_table():
    bare, two, three = (
        f"It was still improving{where}: by 5 points." for where in ("", " (2 players)", " (3 players)")
    )
    assert _each_once([bare, two, "Train it.", three, two, "Train it."]) == [two, "Train it.", three]
    assert _each_once([bare, bare]) == [bare]
    assert _each_once([three, bare.replace("5", "1.6")]) == [three]


@pytest.mark.parametrize(("strategy", "says_so"), [("random", True), ("bold", False), (("random", "bold"), False)])
def test_an_answer_that_rests_on_random_play_says_so_and_still_passes(strategy, says_so):
    results = run_of(planned(strategy=strategy, catch_up="off,on"))
    assert [ALONE in each.reading for each in answers(results).values() if each.advice] == [says_so] * 3
    assert check(results)[0] == "passed"
