"""What the report says of the last killer, given side studies with a planted answer."""

import pytest

from tabletop_balance.reports.escalpo.last_killer import rule_to_print, why
from tests import made_up


def explained(edge, left, games=200_000):
    """`left` has the last killer's edge when the last killer, the survivors or the earlier killers ignore the score."""
    edges = dict(zip(("last killer", "survivors", "earlier killers"), left, strict=True))
    manifest = made_up.plan("escalpo", learned=True, mode="essential", players=4)
    run = made_up.results(
        manifest, lambda each: {"4": edges.get(each.varied.get("ignored_by"), edge)}, games=games
    )._run
    return why(run.results, run.experiments)


@pytest.mark.parametrize(
    ("left", "answer"),
    [
        (
            (0.12, 0.12, 0),
            "The last killer wins because earlier killers hunt others. "
            "Knowing the score or the others' gambles does not explain it.",
        ),
        (
            (0.02, 0.04, 0.15),
            "The last killer wins because it knows whom it has to beat and because survivors gamble on the score. "
            "Not being hunted does not explain it.",
        ),
    ],
)
def test_only_what_the_edge_rests_on_is_named(left, answer):
    found = explained(0.12, left)
    assert found.brief == found.finding.answer == answer
    assert f"wins 37 games in 100, for a fair 25. It wins {25 + 100 * left[0]:.0f} if it" in found.finding.changes


def test_a_fair_seat_is_not_explained_and_a_short_run_names_no_cause():
    assert explained(0, (0, 0, 0)) is None
    short = explained(0.2, (0.18, 0.18, 0.18), games=600)
    assert not short.brief
    assert short.finding.answer.startswith("Too few games were played to judge knowing the score")


def test_a_rule_is_told_once_for_all_the_table_sizes_that_have_it():
    assert rule_to_print({"head_start.3": 0.5, "head_start.4": 1.5, "head_start.5": 1, "ties_to_earlier.5": "on"}) == (
        "With 3 or 4 players, the last killer loses every tie; "
        "with 4 or 5 players, all but the last killer start with 1 cube; "
        "with 5 players, a tie goes to the earlier killer"
    )
    assert rule_to_print({"head_start.3": 0.5, "head_start.4": 0.5, "head_start.5": 0.5, "head_start.6": 1.5}) == (
        "The last killer loses every tie; with 6 players, all but the last killer start with 1 cube"
    )
    assert not rule_to_print({"head_start.3": 0.5, "start.1": 1})
