"""A learned player at the card game: what it cannot tell apart, what it cannot see, and what it is rewarded with."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.games.escalpo.learned_view import PRINTED, STEALS
from tabletop_balance.simulate.learning import strength, tables, training
from tabletop_balance.simulate.learning.memory import Memory, Record
from tabletop_balance.simulate.learning.player import LearnedPlayer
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
    pupils = tables.self_play(table(cast="Serena/Zeca/Tati", seating="listed"))
    arena = pupils.game.arena(pupils, KEY)
    record = Record(arena.shape)
    record.play(arena, Memory(crank()), 0, 128)
    assert set(record.steps[["seat", "character"]].tolist()) == {(0, PRINTED), (1, STEALS), (2, PRINTED)}


def test_a_survivor_sees_nothing_of_the_cards_that_are_being_played():
    """The killer chooses first, so the kernel knows the attack when a survivor is asked."""
    views = []
    for killer in ("random", "likeliest"):
        written = table(killer=killer)
        seated = replace(written, strategies={**written.strategies, "survivor": tables.learner(written)["survivor"]})
        arena = seated.game.arena(seated, KEY)
        record = Record(arena.shape)
        record.play(arena, Memory(crank()), 0, 128)
        views.append(record.views(0)[1])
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
