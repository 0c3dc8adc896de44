"""The learned players that come with the built-in games."""

import pytest

import tabletop_balance as tb
from bench.learning.weights import SHIPMENTS, cured_tables, shipped_tables
from tabletop_balance._study import grid
from tabletop_balance._study.study import Study
from tabletop_balance.simulate.learning import jobs
from tabletop_balance.simulate.learning.config import TrainingConfig
from tabletop_balance.simulate.learning.ensemble import TRAININGS, Ensemble
from tabletop_balance.simulate.learning.tables import self_play
from tests.helpers import win_rate

SMALL = 500_000  # Bytes.


@pytest.fixture(autouse=True)
def as_for_a_designer(monkeypatch):
    monkeypatch.setattr(jobs, "train", lambda *_, **__: pytest.fail("it trained"))


def learned_settings(**study):
    asked = Study().updated(**study)
    return [each for each in grid.plan(asked, grid.builders(asked)) if each.learned]


@pytest.mark.parametrize("game", SHIPMENTS)
def test_they_are_those_that_make_writes_and_fit_the_game(game):
    tables = [*shipped_tables(game), *cured_tables(game)]
    assert {TrainingConfig(each, 1, 1).shipped for each in tables} == set(tables[0].game.weights.parent.rglob("*.zip"))
    for table in tables:
        stored = TrainingConfig(table, 1, 1).shipped.read_bytes()
        ensemble = Ensemble.from_bytes(stored, game)
        assert len(stored) < SMALL
        assert len(set(ensemble.weights)) == len(ensemble.record.curves) == TRAININGS
        assert {each.shape for each in ensemble.players} == {table.game.arena(self_play(table), (1, 2, 3)).shape}
        assert table.experiment or any(gain.is_challenger for gain in ensemble.record.gains)


def test_the_default_study_has_them_at_every_table_and_for_each_question():
    settings = learned_settings()
    assert all(TrainingConfig(each, 7, 1).shipped for each in settings)
    tables = [(each.game.name, each.players) for each in settings if not each.experiment]
    assert tables == [(game, players) for game in ("escalpo", "voodoo") for players in range(3, 7)]
    assert {each.rules.get("mode") for each in settings} == {"essential", None}
    experiments = [each.experiment for each in settings if each.experiment]
    assert experiments == ["no_preference"] * 2 + ["score_ignored"] * 3 + ["learned_dice"] * 6


@pytest.mark.parametrize(
    "study",
    [
        {"game": "voodoo", "players": 3},
        {"game": "voodoo", "set": {"equal_turns": "on"}},
        {"game": "voodoo", "set": {"dice": 4}},
        {"game": "voodoo", "vary": {"goal": [9, 11]}},
        {"game": "escalpo", "vary": {"extra_characters": ["none", "Maria"]}},
    ],
    ids=str,
)
def test_no_study_trains_unless_the_player_is_named(study):
    settings = learned_settings(**study)
    assert settings
    assert all(TrainingConfig(each, 7, 1).shipped for each in settings)


def test_one_who_learned_vudu_beats_planners_and_takes_add_ons():
    for spec in ("learned", "learned+hoarder"):
        mixed = {"strategy@4": spec}
        results = tb.sweep("voodoo", players=4, strategy="planner", set=mixed, games=4000, experiments=False)
        assert win_rate(results, 4).low > 0.25  # Among planners, the last seat wins less than that.


def test_either_role_of_the_card_game_can_be_learned_alone():
    for role, other in (("killer", "survivor"), ("survivor", "killer")):
        table = {role: "learned", other: "random", "mode": "essential", "players": 3}
        results = tb.sweep("escalpo", **table, games=8000, experiments=False)
        cubes = results.measures.set_index("measure")
        if role == "killer":
            assert cubes.low["killer_cubes"] > 2 * 1.2  # What a random killer takes from two survivors.
        else:
            assert cubes.low["preferred_cubes"] > 3 / 5 * 3 / 5  # What a random survivor gets.


def test_solve_refuses_it():
    with pytest.raises(tb.BalanceError, match="Use a sweep"):
        tb.solve(players=3, killer="learned")


def test_the_reroll_rule_is_judged_under_learned_play_first():
    results = tb.sweep("voodoo", players=4, games=1000)
    rows = results.table("experiments").query("variant == '5 dice' and measure == 'no_reroll_win_rate'")
    learned, planners = (100 * rows.set_index("experiment").value[name] for name in ("learned_dice", "dice"))
    said = " ".join(results.summary().split())
    assert f"With learned play, a player barred from rerolling wins {learned:.0f} games in 100" in said
    assert f"Among planners such a player wins {planners:.0f}" in said


@pytest.mark.long
def test_the_default_study_says_why_the_last_killer_wins_and_what_to_print():
    results = tb.sweep("escalpo", mode="essential", report=False)
    after = results.table("advice").query("when == 'after' and by == 'seat'")
    assert len(after) == 3 + 4 + 5 + 6
    assert list(after.win_rate) == pytest.approx(list(1 / after.players), abs=0.02)
    said = " ".join(results.summary().split())
    assert "“The last killer loses every tie; with 5 or 6 players, all but the last killer start with 1 cube”" in said
    widest = 100 * max(abs(after.win_rate - 1 / after.players))
    assert f"With 3, 4, 5 or 6 players, every seat is then within {widest:.1f} wins in 100 of fair" in said
    assert "challenger gains" not in said.partition("In more detail")[0]
    assert "because it knows whom it has to beat and because survivors gamble on the score." in said
    assert "Not being hunted does not explain it." in said
