"""A learned player at the card game: what it cannot tell apart, what it cannot see, and what it is rewarded with."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.game.tape_game import TapeGame
from tabletop_balance.simulate.games.escalpo.learned import PRINTED, STEALS, Reader, Variant, cubes_to_come, shape
from tabletop_balance.simulate.games.escalpo.rules import View
from tabletop_balance.simulate.learning import assessment, strength, tables, training
from tabletop_balance.simulate.learning.config import TrainingConfig
from tabletop_balance.simulate.learning.ensemble import Ensemble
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
    """The killer chooses first, so the table knows the attack when a survivor is asked."""
    views = []
    for killer in ("random", "likeliest"):
        written = table(killer=killer)
        seated = replace(written, strategies={**written.strategies, "survivor": tables.learner(written)["survivor"]})
        arena = seated.game.arena(seated, KEY)
        rollout = Rollout(arena.shape)
        rollout.play(arena, Memory(crank()), 0, 128)
        views.append(rollout.views(0)[1].reshape(128, 9 * 2, -1))  # By game, two survivors on each of nine turns.
    assert np.array_equal(views[0][:, :2], views[1][:, :2])
    assert not np.array_equal(views[0][:, 2:], views[1][:, 2:])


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
    assert [match.play_plain(200).sheet.share(seat) for seat in range(players)] == pytest.approx(rewards[200])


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


@pytest.mark.parametrize("players", [3, 6])
def test_the_shipped_player_wins_as_often_as_its_record_says(players):
    """The record was measured when the weights were trained."""
    among_random = table(players)
    ensemble = Ensemble.from_bytes(TrainingConfig(among_random, 1, 1).shipped.read_bytes(), "the shipped player")
    (then,) = (each.reward for each in ensemble.record.cross_play if (each.player, each.table) == ("learned", "random"))
    now = assessment.visit(among_random, tables.learner(among_random, ensemble.players[0]), 1, 12_000)
    assert now.value == pytest.approx(then.value, abs=4 * math.hypot(now.std_error, then.std_error))


def test_it_reads_a_position_as_stored_players_were_taught_to():
    """The last turn of round 2 of 3, seen from seat 3. The other survivor has been hit twice, and prefers food."""
    hands, prefers = (
        [[each in cards for each in range(5)] for cards in by_seat]
        for by_seat in ([[0, 2, 3], range(5), [0, 1, 4]], [[3], [1], [4]])
    )
    view = View(*[0] * len(View._fields))._replace(turn=3, round=2, players=3, seat=2, killer=1)
    view = view._replace(scores=(4, 4, 5), hits=(2, 0, 0), hands=hands, seat_prefers=prefers)
    reader = Reader([1, 1, 2], cubes_to_come(3, [1, 2, 3]), Variant(rewards_killing=True))
    reader.follow(view, kills=[4, 2, 0], killers=[0, 1])
    reader.read(view, luck=0)
    # Expected cubes, by seat: 4 + 2.2 + 0.4, 4 + 3 + 0.4 and 5 + 2.8. Expected kills: 4, 3.2 and 2.4.
    own, seats, cards = np.split(reader.numbers, [4, 22])
    assert own[[0, 1, 3]].tolist() == [3, 1, 1]
    assert own[2] == pytest.approx(0.4935, abs=1e-3)
    assert seats.tolist() == [1, 0, 0, 0, 0, 0, -1, 0, 1, *[0] * 9]
    assert reader.cards == [4, 3, 0, 1, 2]
    assert cards.reshape(5, 3).tolist() == [[1, 2, 0], [1, 1, 3], [2, 0, 3], [1, 0, 0], [1, 0, 3]]


def test_a_learned_killer_completes_an_attack_that_someone_else_began():
    seated = tables.self_play(table(killer_cards="3/3/3"), crank())
    game = TapeGame(seated.game.prepare(seated, KEY))
    attacks = set()
    for first in range(5):
        game.start(0)
        attacks.add(frozenset([game.step(first), game.step(), game.step()]))
        assert game.question.decision == "survivor"
    assert {len(each) for each in attacks} == {3}
