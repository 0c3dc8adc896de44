"""Players that are put together from several strategies, or that depend on the rules."""

import tabletop_balance as tb
from tabletop_balance import escalpo
from tests.helpers import USUAL, assert_rate, win_rate


def sweep(strategy, **rules):
    return tb.sweep("escalpo", **USUAL | strategy, set=rules, games=400_000)


def claims(results):
    return results._run.results[0].setting.symmetries


def test_only_the_layer_that_decides_carries_traits():
    @escalpo.killer(base="hunter")
    def stubborn(view, card):
        return 3 if card == view.preferred else 1

    assert claims(sweep({"killer": "random+forgetful"})) == ["seat"]
    assert claims(sweep({"killer": "forgetful+random"})) == ["character", "seat"]
    assert claims(sweep({"killer": stubborn})) == []


def test_forgetful_killers_overlook_whoever_steals_and_nobody_else():
    swapped = sweep({"killer": "forgetful"}, **{"preferred.Zeca": "tent", "preferred.Tati": "steal"})
    assert_rate(win_rate(swapped, "Tati"), 0.40554)
    assert_rate(win_rate(swapped, "Zeca"), (2 - 0.40554) / 5)
    printed = sweep({"killer": "forgetful"}, **{"preferred.Zeca": "tent", "cast": "Zeca/Serena/Jaime"})
    assert_rate(win_rate(printed, "Zeca"), 1 / 3)
