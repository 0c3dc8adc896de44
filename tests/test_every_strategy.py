"""What must hold for any strategy that ships.

The report calls a gap luck on the strength of traits, so each is checked by playing the strategy that claims it.
"""

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.games.escalpo.game import BLIND_WITHOUT_FOCUS, EVEN_HANDED, SCORE_BLIND
from tabletop_balance.simulate.games.voodoo.habits import PLANS
from tests import every
from tests.helpers import ROOT, USUAL, assert_rate, measure, win_rate
from tests.settings import setting

# Every designer's game gets the same `random`, so one game's will do.
STRATEGIES = {
    f"{game}-{each.role}-{each.name}": (game, each)
    for game in every.GAMES
    for each in every.entry(game).library
    if not (each.name == "random" and game.endswith(".py") and game != "game.py")
}
CASES = [pytest.param(*each, id=key, marks=every.marks(each[0])) for key, each in STRATEGIES.items()]
BUILT_IN = {key: each for key, each in STRATEGIES.items() if not each[0].endswith(".py")}


def table_with(game, role, spec, **rules):
    return setting(every.GAMES[game], **every.study(game) | {role: spec}, set=rules)


def play(table, games=500):
    """On one stream, whatever the setting."""
    return tallies.to_json(table.game.prepare(table, (1, 2, 3)).play(0, games))


@pytest.mark.parametrize(("game", "strategy"), CASES)
def test_it_plays_alike_however_it_is_named_or_seated(game, strategy):
    role, name = strategy.role, strategy.name
    plain = table_with(game, role, name)
    played = play(plain)
    assert played[tallies.ALL_ZERO] == [0]
    assert play(table_with(game, role, name, **{f"{role}@1": name})) == played
    if strategy.defaults:
        in_full = f"{name}:" + ",".join(f"{key}={value}" for key, value in strategy.defaults.items())
        assert table_with(game, role, in_full).key(1) == plain.key(1)


@pytest.mark.parametrize(("game", "strategy"), CASES)
def test_it_says_how_it_plays(game, strategy):
    assert strategy.summary.endswith(".")
    if not game.endswith(".py"):
        manual = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("strategies.md", f"{game}.md"))
        assert f"`{strategy.name}`" in manual or f"`{strategy.name}:" in manual
        assert all(low <= strategy.defaults[key] <= high for key, (low, high) in strategy.limits.items())


def ignores_the_score(role, spec):
    """A head start changes no card."""
    first, second = (play(table_with("escalpo", role, spec, **{"start.2": start}), 20_000) for start in (0, 5))
    assert first["measure:killer_cubes"] == second["measure:killer_cubes"]


def favours_no_character(role, spec):
    table = table_with("escalpo", role, spec)
    results = tb.sweep("escalpo", **USUAL | {role: spec}, games=400_000, experiments=False)
    for name in table.cast:
        assert_rate(win_rate(results, name), 1 / 3)
    assert "character" in table.game.symmetries(table)


def heeds_what_a_draw_is_worth(role, spec):
    usual, eager = (
        measure(tb.sweep("voodoo", players=3, games=5000, experiments=False, **{role: each}), "rerolls")
        for each in (spec, f"{spec.partition('+')[0]}:worth=50{''.join(spec.partition('+')[1:])}")
    )
    assert eager.high < usual.low


TRAITS = {
    SCORE_BLIND: ignores_the_score,
    BLIND_WITHOUT_FOCUS: ignores_the_score,
    EVEN_HANDED: favours_no_character,
    PLANS: heeds_what_a_draw_is_worth,
}
CLAIMS = [(trait, each.role, each.name) for _, each in BUILT_IN.values() for trait in sorted(each.traits)]


@pytest.mark.parametrize(("trait", "role", "name"), CLAIMS)
def test_it_has_the_trait_that_it_claims(trait, role, name):
    TRAITS[trait](role, name)


@pytest.mark.parametrize(
    ("trait", "role", "spec"),
    [
        (SCORE_BLIND, "survivor", "daring"),
        (BLIND_WITHOUT_FOCUS, "killer", "hunter:focus=4"),
        (EVEN_HANDED, "killer", "habit"),
        (PLANS, "strategy", "planner+chaser"),
    ],
)
def test_a_false_claim_would_be_caught(trait, role, spec):
    with pytest.raises(AssertionError):
        TRAITS[trait](role, spec)


def test_every_check_is_used():
    assert {trait for trait, _, _ in CLAIMS} == TRAITS.keys()
