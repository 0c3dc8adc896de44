"""A kernel holds bare addresses, so a match must keep alive all that they point to."""

import weakref

from tabletop_balance.simulate.games.voodoo import match
from tests.settings import setting


def test_a_planner_keeps_rolls_that_the_cache_did_not(monkeypatch):
    built, build = [], match.roll_tables.__wrapped__

    def uncached():
        states = build()
        built.extend(weakref.ref(array) for array in states.values())
        return states

    monkeypatch.setattr(match, "roll_tables", uncached)
    ready = setting("voodoo", players=3, strategy="planner").prepare(1)
    assert built
    assert all(array() is not None for array in built)
    assert ready.play(0, 10)["outcomes"].sum() == 30
