"""A screening plays again only the games that a card has touched, and must find what playing them all would."""

from pathlib import Path

import numpy as np
import pytest

from tabletop_balance.analysis.worth import probes
from tabletop_balance.analysis.worth.lab import Lab
from tabletop_balance.analysis.worth.subjects import subjects_of, without
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.rng import stream_key
from tests.settings import setting

STALL = Path(__file__).with_name("stall.py")
KEY = stream_key(1, "lab")


@pytest.fixture(scope="module")
def table():
    return self_play(setting(STALL, players=2, strategy="learned"))


def _subject(table, name):
    return next(each for each in subjects_of(table) if each.name == name)


@pytest.mark.parametrize("name", ["Duck", "gold", "Comet"])
def test_a_game_that_a_card_has_not_touched_goes_as_it_did(table, name):
    lab, subject = Lab(table, b"", KEY, lambda _: None), _subject(table, name)
    usual = lab.usual(100, 3000, ["buy", "charm"])
    touched = usual.touched(subject)[:, 1]
    every, some = (lab.without(subject, 1, 100, each) for each in (np.ones(3000, bool), touched))
    assert 0.02 < touched.mean() < 0.4
    assert np.array_equal(every.rewards[~touched], usual.rewards[~touched])
    assert np.array_equal(every.rewards[touched], some.rewards[touched])
    assert np.isnan(some.rewards[~touched]).all()
    assert (every.rewards != usual.rewards).any()
    if subject.is_dealt:
        assert np.array_equal(every.rewards, lab.rewards(without(table, subject, 1), 100, 3000))


def test_what_a_vetoed_option_leaves_is_shared_as_under_a_bar(table):
    picks = Lab(table, b"", KEY, lambda _: None).without(_subject(table, "silver"), 0, 0, np.ones(6000, bool))
    own = picks.choices["charm"]
    assert np.bincount(own.picks[own.seats == 0]) / 6000 == pytest.approx([1 / 2, 0, 1 / 2], abs=0.02)
    assert np.bincount(own.picks[own.seats == 1]) / 6000 == pytest.approx([1 / 3] * 3, abs=0.02)


def test_a_readings_variance_is_that_of_its_error(table):
    """At random, a charm brings 8 points. Without gold it brings 4, and without tin 12."""
    exact, errors = {"gold": 0.04, "silver": 0, "tin": -0.04, "Comet": 0.18 / 7, "Storm": -0.05 / 7}, []
    subjects = [_subject(table, name) for name in exact]
    for seed in range(12):
        readings = probes.read(probes.screen(table, b"", stream_key(seed, "lab"), subjects, 40_000, lambda _: None))
        errors += [(each.loss - loss) / each.variance**0.5 for each, loss in zip(readings, exact.values(), strict=True)]
    assert abs(np.mean(errors)) < 0.4
    assert 0.75 < np.std(errors) < 1.3
