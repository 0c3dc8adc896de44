"""The rules that give verdicts, on made-up evidence."""

import json

import numpy as np
import pytest

from tabletop_balance.analysis.results.worth import Valuation
from tabletop_balance.analysis.worth.evidence import Evidence, moderated
from tabletop_balance.analysis.worth.probes import Reading
from tabletop_balance.analysis.worth.subjects import DEALT, SHARED_PILE, Subject
from tabletop_balance.analysis.worth.verdicts import Look
from tests.helpers import ROOT


def _verdict(prices, picks, picks_barred, losses=(0.3, 0.3, 0.3, 0.3)):
    """On the first card. Picks are of each card, in 1,000 offers of them all."""
    cards = [Subject("buy", str(place), place + 1, "cards", SHARED_PILE) for place in range(len(prices))]
    offers = [1000] * (len(cards) + 1)
    rivalry = [offers, [0, *picks], offers, [0, *picks_barred]]
    readings = [Reading(1, 0.5, loss, 1e-8, 10**6, 1, 250, picks[0], picks[0], rivalry) for loss in losses]
    priced = {each.card: price for each, price in zip(cards, prices, strict=True)}
    return Look(dict.fromkeys(cards, Evidence(readings, 10)), priced, 0.01).verdict(cards[0])


def test_a_card_is_dominant_only_at_the_cost_of_its_peers():
    picks, barred = [700, 10, 10, 280], [0, 350, 350, 300]
    assert _verdict([3, 3, 5, 8], picks, barred) == "dominant"
    assert _verdict([8, 3, 5, 6], picks, barred) == "fine"  # The dearest is meant to be taken.
    assert _verdict([3, 3, 5, 8], [400, 190, 200, 210], [0, 200, 200, 220]) == "fine"  # The only one of its kind.
    assert _verdict([3, 3, 5, 8], [400, 0, 300, 300], [0, 400, 300, 300]) == "fine"  # A poor copy is no crowd.
    assert _verdict([3, 3, 5, 8], picks, barred, [0.002] * 4) == "fine"  # Within the margin.


def test_trainings_that_disagree_leave_it_undecided():
    assert _verdict([3, 3, 5, 8], [700, 10, 10, 280], [0, 350, 350, 300], [0.3, 0.1, 0.4, 0.2]) == "undecided"


def test_a_card_is_dead_only_if_unused_and_not_missed():
    picks = [0, 300, 300, 400]
    assert _verdict([3, 3, 5, 8], picks, picks, [0] * 4) == "dead"
    assert _verdict([3, 3, 5, 8], [1, 300, 300, 399], picks, [0.05] * 4) == "fine"
    assert _verdict([3, 3, 5, 8], [300, 100, 200, 400], picks, [0] * 4) == "fine"


def test_a_dealt_card_is_judged_by_the_copy_against_the_others():
    points = {"Plain": 0, "Blank": 0, "Two": 2, "Three": 3, "Four": 4, "Five": 5, "Common": 3, "Twenty": 20}
    evidence = {}
    for number, (name, each) in enumerate(points.items(), 1):
        dealt = 4 if name == "Common" else 0.2
        readings = [Reading(dealt, dealt, 0.02 * each * dealt, 1e-9, 10**7)] * 4
        evidence[Subject("", name, number, "cards", DEALT, name == "Plain")] = Evidence(readings, 8)
    look = Look(evidence, {}, 0.01)
    faulty = {"Blank": "dead", "Twenty": "dominant"}
    assert {each.name: look.verdict(each) for each in evidence} == dict.fromkeys(points, "fine") | faulty


def _dealt(losses, error=1e-4):
    """By name: each training's loss, for a card that is dealt once a game."""
    evidence = {
        Subject("", name, number, "cards", DEALT): Evidence(
            [Reading(1, 1, each, 4 * error**2, 10**7) for each in own], 8
        )
        for number, (name, own) in enumerate(losses.items(), 1)
    }
    return {each.name: Look(evidence, {}, 0.01).verdict(each) for each in evidence}


def test_a_vague_worth_is_not_fine():
    picks, vague = [300, 100, 200, 400], [-0.11, -0.08, -0.04, -0.01]
    worth = Evidence([Reading(1, 1, each, 1e-8, 10**6) for each in vague], 10).worth
    assert (worth.low, worth.high) == pytest.approx((-0.23, 0.11), abs=0.01)
    assert _verdict([3, 3, 5, 8], picks, picks, vague) == "undecided"
    assert _verdict([3, 3, 5, 8], picks, picks, [each + 0.15 for each in vague]) == "undecided"  # It still holds 0.
    assert _verdict([3, 3, 5, 8], picks, picks, [each + 0.4 for each in vague]) == "fine"
    peers = {name: [loss] * 4 for name, loss in zip("BCDE", (-0.3, -0.2, 0.2, 0.3), strict=True)}
    assert _dealt({"A": vague, **peers})["A"] == "undecided"
    assert _dealt({"A": [-0.06] * 4, **peers})["A"] == "fine"


def test_a_card_that_players_do_better_without_is_not_fine_for_being_used():
    picks = [300, 100, 200, 400]
    assert _verdict([3, 3, 5, 8], picks, picks, [-0.05] * 4) == "undecided"


def test_a_dealt_card_is_not_cleared_by_its_peers_noise_or_absence():
    losses = {name: [loss] * 4 for name, loss in zip("ABCDE", (0, -0.014, -0.01, 0.01, 0.014), strict=True)}
    assert _dealt(losses)["A"] == "fine"
    assert _dealt(losses, error=0.017)["A"] == "undecided"
    assert _dealt({"Twig": [-0.2] * 4, "Cannon": [0.2] * 4}) == {"Twig": "undecided", "Cannon": "undecided"}
    assert set(_dealt({"Twig": [0] * 4, "Stick": [0] * 4}).values()) == {"fine"}


def test_intervals_hold_together_when_trainings_differ():
    chance, rows, held = np.random.default_rng(1), 12, 0
    for losses in chance.normal(0.05, 0.02, (400, rows, 4)):
        worths = [Evidence([Reading(1, 1, each, 1e-5, 10**5) for each in row], rows).worth for row in losses]
        held += all(each.low <= 0.05 <= each.high for each in worths)
    assert 0.92 <= held / 400 <= 0.99


def test_a_stored_valuation_opens():
    valuation = Valuation.from_json(json.loads((ROOT / "tests/fixtures/worth-format-1.json").read_text("utf-8")))
    assert valuation.repairs == {"cards.Bargain.cost": 3}
    assert [each.verdict for each in valuation.rows] == ["dead", "dominant", "dominant"]
    assert [each.widened(0, 1) for each in valuation.rows] == valuation.rows
    assert {each.widened(25, 1).verdict for each in valuation.rows} == {"undecided"}


@pytest.mark.parametrize("unlike", ["none", "a few", "all"])
def test_many_cards_narrow_each_others_intervals_and_those_still_hold_together(unlike):
    """The trainings differ by luck alone, or on some cards by far more."""
    chance, rows, held, reaches = np.random.default_rng(2), 40, 0, []
    for _ in range(120):
        apart = {"none": np.zeros(rows), "a few": 4.0 * (np.arange(rows) < 3), "all": chance.lognormal(0, 1, rows)}
        losses = chance.normal(0.05, 0.004 * np.hypot(1, apart[unlike])[:, None], (rows, 4))
        found = [Evidence([Reading(1, 1, each, 0.004**2, 10**5) for each in row], rows) for row in losses]
        worths = [each.worth for each in moderated(dict(enumerate(found))).values()]
        held += all(each.low <= 0.05 <= each.high for each in worths)
        reaches.append(np.median([each.high - each.value for each in worths]) / 0.002)
    assert held / 120 >= 0.92
    assert np.mean(reaches) < {"none": 6, "a few": 7, "all": 20}[unlike]  # Alone, it is about 12 for the first two.
