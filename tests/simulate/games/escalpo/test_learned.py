"""A learned player at the card game: what it cannot tell apart, what it cannot see, and what it is rewarded with."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.games.escalpo.learned_view import PRINTED, STEALS, shape
from tabletop_balance.simulate.learning import strength, tables, training
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.watching import watch
from tests.helpers import USUAL
from tests.settings import setting

KEY = (1, 2, 3)
ODD_RULES = [
    {"mode": "basic"},
    {"killer_cards": "0/5/4", "killing": "survivor"},
    {"preferred.Tati": "choose", "preferred.Jaime": "food/tent", "preferred.Serena": "none", "start.2": 50},
    {"extra_characters": "Maria", "preferred.Maria": "steal", "bonus.Maria": 20},
]


def table(players=3, mode="essential", survivor="random", killer="random", **rules):
    return setting("escalpo", players=players, mode=mode, survivor=survivor, killer=killer, set=rules)


@cache
def crank():
    """Has strong and senseless opinions on everything that it sees."""
    usual = setting("escalpo", **USUAL)
    player = training.train(usual.game.arena(tables.self_play(usual), KEY), 1, 5000).player
    weights = np.random.default_rng(1).normal(0, 0.3, player.weights.shape).astype(np.float32)
    weights[player.encoding.blocks["character", ""]] = 0
    return LearnedPlayer(player.encoding, weights)


def play(seated, games):
    return seated.game.prepare(seated, KEY).play(0, games)


def wins_by(outcomes, axis):
    counts = outcomes.sum(axis=1 - axis)
    return counts[:, 1:] @ (1 / np.arange(1, counts.shape[1])), counts.sum(axis=1)


def test_no_prejudice_about_cards_can_part_the_characters():
    outcomes = play(tables.self_play(table(), crank()), 60_000)[tallies.OUTCOMES]
    (by_seat, games), (by_character, dealt) = wins_by(outcomes, 0), wins_by(outcomes, 1)
    assert np.ptp(by_seat / games) > 0.03
    assert by_character / dealt == pytest.approx(1 / 3, abs=4 * (2 / 9 / dealt.min()) ** 0.5)


def test_it_knows_its_seat_and_whether_it_steals():
    learners = tables.self_play(table(cast="Serena/Zeca/Tati", seating="listed"))
    arena = learners.game.arena(learners, KEY)
    rollout = Rollout(arena.shape)
    rollout.play(arena, Memory(crank()), 0, 128)
    assert set(rollout.steps[["seat", "character"]].tolist()) == {(0, PRINTED), (1, STEALS), (2, PRINTED)}


def test_a_survivor_sees_nothing_of_the_cards_that_are_being_played():
    """The killer chooses first, so the kernel knows the attack when a survivor is asked."""
    views = []
    for killer in ("random", "likeliest"):
        written = table(killer=killer)
        seated = replace(written, strategies={**written.strategies, "survivor": tables.learner(written)["survivor"]})
        arena = seated.game.arena(seated, KEY)
        rollout = Rollout(arena.shape)
        rollout.play(arena, Memory(crank()), 0, 128)
        views.append(rollout.views(0)[1])
    first_turn = 2 * 128
    assert np.array_equal(views[0][:first_turn], views[1][:first_turn])
    assert not np.array_equal(views[0][first_turn:], views[1][first_turn:])


@pytest.mark.parametrize("rules", ODD_RULES, ids=str)
@pytest.mark.parametrize("players", [3, 6])
def test_any_rules_can_be_learned_and_played_in_any_chunks(players, rules):
    written = table(players, **rules)
    player = training.train(written.game.arena(tables.self_play(written), KEY), 1, 3000, start=crank()).player
    seated = tables.self_play(written, player)
    match = seated.game.prepare(seated, KEY)
    whole = match.play(0, 256)
    assert tallies.to_json(whole) == tallies.to_json(tallies.add(match.play(0, 77), match.play(77, 179)))
    assert not whole[tallies.ALL_ZERO].any()
    rewards = strength.rewards(written.game.arena(tables.self_play(written), KEY), player, 256)
    assert rewards.sum(axis=0) == pytest.approx(wins_by(whole[tallies.OUTCOMES], 0)[0])
    assert (match.watch(200)["won_among"][:players, 0] > 0).tolist() == (rewards[200] > 0).tolist()


def test_it_is_said_to_play_its_preferred_card_as_often_as_the_game_counts():
    seated = tables.self_play(table(), crank())
    games, (survivor, _, _) = watch(seated, [crank()], 1)
    said = (survivor.taken == survivor.glossary.moves.index("its preferred card")).sum() / games
    counted = seated.game.prepare(seated, KEY).play(0, 20_000)
    assert said == pytest.approx(sum(counted[f"measure:preferred_played.turn{n}"][1] for n in (1, 2, 3)) / 20_000, 0.03)


@pytest.mark.parametrize(
    ("mode", "field", "cards", "attack", "move"),
    [
        ("essential", "bonus", [1, 1, 0, 0, 0], 0b00011, "the leader's preferred card"),
        ("essential", "bonus", [0, 1, 0, 0, 0], 0b00011, "only others' preferred cards"),
        ("essential", "bonus", [1, 1, 0, 0, 0], 0b01100, "only plain cards"),
        ("intermediate", "holders", [2, 2, 2, 1, 1], 0b00110, "what every survivor still holds"),
        ("intermediate", "holders", [2, 2, 2, 1, 1], 0b01100, "what someone has played"),
    ],
)
def test_an_attack_is_told_by_what_it_hits(mode, field, cards, attack, move):
    seated = table(mode=mode)
    words = seated.game.glossary(seated, shape(3).decisions[1])
    views = {f"card {slot}: {field} (as killer)": np.array([each]) for slot, each in enumerate(cards, 1)}
    assert words.moves[words.move_of(views)[0, attack]] == move
