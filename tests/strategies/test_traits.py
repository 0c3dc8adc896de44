"""The report calls a gap luck on the strength of traits, so each is checked by playing the strategy that claims it."""

import pytest

import tabletop_balance as tb
from tabletop_balance import escalpo
from tabletop_balance.simulate.games.escalpo.game import BLIND_WITHOUT_FOCUS, EVEN_HANDED, SCORE_BLIND
from tabletop_balance.simulate.games.voodoo.view import PLANS
from tabletop_balance.strategies import voodoo as dice_players
from tabletop_balance.strategies.escalpo import players as card_players
from tests.helpers import USUAL, assert_rate, measure, win_rate


def claiming(*traits):
    found = [{each.role: each.name} for each in card_players.LIBRARY if each.traits & set(traits)]
    return pytest.mark.parametrize("strategy", found, ids=str)


def sweep(strategy, **rules):
    return tb.sweep("escalpo", **USUAL | strategy, set=rules, games=400_000)


def claims(results):
    return results._run.results[0].setting.symmetries


def test_every_trait_has_a_test_here():
    declared = {trait for each in (*card_players.LIBRARY, *dice_players.LIBRARY) for trait in each.traits}
    assert declared == {SCORE_BLIND, BLIND_WITHOUT_FOCUS, EVEN_HANDED, PLANS}


def moves_with_the_score(strategy):
    """On one stream, a head start changes no card of a player who ignores the score."""
    tables = (sweep(strategy, **{"start.2": start})._settings[0] for start in (0, 5))
    first, second = (each.game.prepare(each, (1, 2, 3)).play(0, 20_000) for each in tables)
    return (first["measure:killer_cubes"] != second["measure:killer_cubes"]).any()


@claiming(SCORE_BLIND, BLIND_WITHOUT_FOCUS)
def test_blind_to_the_score(strategy):
    assert not moves_with_the_score(strategy)


@claiming(EVEN_HANDED)
def test_even_handed(strategy):
    results = sweep(strategy)
    assert "character" in claims(results)
    for name in ("Serena", "Bocão", "Zeca", "Jaime", "Frederico", "Tati"):
        assert_rate(win_rate(results, name), 1 / 3)


def test_those_checks_can_fail():
    assert moves_with_the_score({"survivor": "daring"})
    assert moves_with_the_score({"killer": "hunter:focus=4"})
    assert win_rate(sweep({"killer": "habit"}), "Zeca").high < 0.32


def test_only_a_player_who_plans_heeds_what_a_draw_is_worth():
    def rerolls(spec):
        return measure(tb.sweep("voodoo", players=3, strategy=spec, games=5000), "rerolls")

    assert rerolls("planner:worth=50").high < rerolls("planner").low
    replaced, chaser = rerolls("planner:worth=50+chaser"), rerolls("chaser")
    assert abs(replaced.value - chaser.value) < 1.5 * (chaser.high - chaser.low)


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
