"""The exact finish of a small game, against known values, the benchmark's judges and games that are played."""

import functools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bench.learning import judges, leduc
from bench.learning.arenas import table
from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.simulate.learning import finishing, jobs, regrets, storage
from tabletop_balance.simulate.learning.assessment import compete
from tabletop_balance.simulate.learning.config import TrainingConfig
from tabletop_balance.simulate.learning.ensemble import Ensemble
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.strength import rewards
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.learning.training import train
from tabletop_balance.simulate.solving import listing
from tests.helpers import ROOT
from tests.simulate.learning import small_games as games


def unheard(_decisions):
    pass


@functools.cache
def setting(game, players, **rules):
    if isinstance(game, str):
        return self_play(table(game, players, "random", **rules))
    return self_play(SettingBuilder(index.find(game, Path()), Path()).make(players, {"strategy": "random"}, rules)[0])


def arena(own, seed=0):
    return own.game.arena(own, own.key(seed))


def tree_of(own, effort=1.0, games=None, tabled=range(9)):
    return listing.listed(own, arena(own).shape, effort, games, tabled, unheard)


def finish(own, player=None):
    player = player or LearnedPlayer.untrained(arena(own).shape)
    return finishing.finished(player, tree_of(own), 1, unheard, compete=compete(own))


def leaning(own, *chances):
    """An untrained player whose table gives about these chances, by view and option."""
    player, tree = LearnedPlayer.untrained(arena(own).shape), tree_of(own)
    views = finishing._views(tree, player.shape)[tree.situation_of]
    places = np.arange(len(views)) - tree.situations.firsts[tree.situation_of]
    return finishing.written(player, tree, tree.policy(np.array(chances, float)[views, places]))


def shares(own, player):
    return tree_of(own).shares(finishing.policy_of(player, tree_of(own)))


def test_a_best_reply_to_random_play_is_the_known_one():
    for game, chips, known in (("kuhn", 4, 11 / 24), ("leduc", 26, 2.373611)):
        tree = tree_of(setting(game, 2))
        even = tree.policy(np.ones(len(tree.situation_of)))
        assert regrets.gap(tree, even) / 2 * chips == pytest.approx(known, abs=1e-5)


def test_leduc_poker_is_solved_and_a_poor_player_is_still_punished():
    own = setting("leduc", 2)
    player = storage.from_bytes(storage.to_bytes(finish(own)), "")
    found = leduc.judge(player)
    assert found["exploitability"] < 0.01
    assert found["seat 1's chips"] == pytest.approx(-0.0856, abs=0.002)
    # No good player calls a raise with the lowest card, and then raises twice more. A pair never folds to that.
    assert player.chances("move", (2, 2, 7, 17), [True, True, False])[leduc.FOLD] < 0.001


def test_a_training_ends_with_it_and_gives_the_same_bytes_again(monkeypatch):
    (job, *_) = jobs.trainings(TrainingConfig(table("kuhn", 2, "learned"), 1, 0.03), None)
    done = job.work(job.setting, *job.arguments, unheard)
    found = judges.kuhn(Ensemble.from_bytes(done, "").players[0])
    assert found["exploitability"] < 0.015
    assert found["seat 1's chips"] == pytest.approx(-1 / 18, abs=0.002)
    monkeypatch.setattr(listing, "_kept", {})
    assert job.work(job.setting, *job.arguments, unheard) == done


def test_compiled_and_plain_listings_agree_with_the_games_that_are_played(monkeypatch):
    own = setting(games.chicken, 3)
    player = leaning(own, [1, 3], [1, 1], [4, 1])
    seats, characters = shares(own, player)
    assert np.ptp(characters) > 0.05
    assert rewards(arena(own), player, 100_000).mean(0) == pytest.approx(seats, abs=0.006)
    monkeypatch.setattr(listing, "_kept", {})
    monkeypatch.setattr(listing, "_PLAIN_STEPS", 0)
    monkeypatch.delattr(listing.PlainExplorer, "step")
    assert shares(own, player)[1] == pytest.approx(characters, abs=1e-12)


def test_the_value_head_expects_what_a_view_gets():
    """In Kuhn poker the best card wins two chips by a call, and the worst loses one by folding. A chip is a quarter."""
    player = finish(setting("kuhn", 2))
    views, encoding = np.array([[2, 2, 1, 1], [0, 2, 1, 1]], np.float32), player.encoding
    expected = encoding.reward_centre + encoding.reward_spread * player.outputs(0, views, 1, 0)[:, -1]
    assert expected == pytest.approx([1, 0.25], abs=0.002)


def test_characters_that_are_alike_end_equal_though_their_views_and_their_start_differ():
    own = setting(games.chicken, 3)
    player = finish(own, leaning(own, [1, 3], [1, 1], [4, 1]))
    assert shares(own, player)[1] == pytest.approx([1 / 3] * 3, abs=0.002)
    assert player.chances("dare", [[1, 0, 0, 0]]) == pytest.approx([0.5, 0.5], abs=0.01)


def test_it_is_dropped_where_alike_seats_would_gang_up(monkeypatch):
    monkeypatch.setattr(finishing, "_has_strayed", lambda *_: False)
    own = setting(games.blame, 3)
    start = leaning(own, [10, 11], [10, 10], [10, 10])
    assert finish(own, start) is start
    monkeypatch.setattr(finishing, "_is_as_fair", lambda *_: True)
    assert np.ptp(shares(own, finish(own, start))[0]) > 0.3


def test_a_slight_edge_does_not_grow_into_a_custom(monkeypatch):
    own = setting(games.edge, 3)
    start = leaning(own, [1, 1], [1, 1], [1, 1])
    assert shares(own, finish(own, start))[0] == pytest.approx([1 / 3] * 3, abs=0.04)
    monkeypatch.setattr(finishing, "_has_strayed", lambda *_: False)
    assert shares(own, finish(own, start))[0][0] > 0.9


def test_each_training_keeps_its_own_equilibrium():
    own = setting(games.plot, 3)
    assert shares(own, finish(own, leaning(own, [99, 1], [99, 1])))[0] == pytest.approx([0, 0.7, 0.3], abs=0.001)
    assert shares(own, finish(own, leaning(own, [1, 99], [1, 99])))[0] == pytest.approx([0, 0.2, 0.8], abs=0.001)


def test_partners_keep_the_words_that_they_have_agreed_on():
    own = setting(games.whisper, 2)
    trained = train(arena(own), 1, 100_000).player
    assert 0.7 < shares(own, trained)[0][0] < 0.9999
    assert rewards(arena(own, 1), finish(own, trained), 20_000).mean() > 0.999


def test_a_view_that_forgets_gets_its_best_mix():
    """The driver does best to leave with a chance of 1/3, for a score of 4/3."""
    player = finish(setting(games.motorway, 1))
    assert player.chances("leave", [0]) == pytest.approx([2 / 3, 1 / 3], abs=0.01)


def test_secret_choices_and_a_bar():
    own = replace(setting(games.hands, 2), bars={(0, "throw"): [0]})
    tree, player = tree_of(own), LearnedPlayer.untrained(arena(own).shape)
    assert tree.situations.options[tree.situations.seats[tree.situation_of] == 0].tolist() == [1, 2]
    # Scissors never lose to the first seat, and beat it half of the time.
    assert regrets.best_reply(tree, finishing.policy_of(player, tree), 1) == pytest.approx(0.75)


def test_seats_with_one_view_get_a_mix_each_and_keep_it_in_storage_and_in_play():
    """Without rock, the first seat does best with scissors two times in three, and wins a third of the games."""
    own = replace(setting(games.hands, 2), bars={(0, "throw"): [0]})
    player = storage.from_bytes(storage.to_bytes(finish(own)), "")
    assert player.chances("throw", [], seat=1) == pytest.approx([1 / 3, 0, 2 / 3], abs=0.01)
    assert rewards(arena(own), player, 100_000, bars=own.bars).mean(0) == pytest.approx([1 / 3, 2 / 3], abs=0.006)
    assert not train(arena(own), 1, 1000, start=player, bars=own.bars).player.encoding.own_keys


def test_a_stored_player_keeps_its_own_entries():
    """It is the player of the test above."""
    player = storage.from_bytes((ROOT / "tests" / "fixtures" / "learned-format-4.npz").read_bytes(), "the sample")
    assert np.divide(*player.chances("throw", [], seat=0)[1:]) == pytest.approx(1 / 2, abs=0.02)
    assert player.chances("throw", [], seat=1) == pytest.approx([1 / 3, 0, 2 / 3], abs=0.01)


def test_a_result_that_is_worse_is_dropped(monkeypatch):
    own = setting("kuhn", 2)
    good = finish(own)
    monkeypatch.setattr(finishing, "improved", lambda tree, trained, *_: [tree.policy(trained + 1)])
    assert finish(own, good) is good


def test_what_cannot_be_listed_is_left_alone():
    assert tree_of(setting(games.motorway, 1, has_loop=1)) is None
    assert tree_of(setting(games.gamble, 1)) is None


def test_a_large_game_is_neither_compiled_nor_explored(monkeypatch):
    monkeypatch.delattr(listing, "_list")
    assert tree_of(setting("pig_race", 2)) is None
    assert tree_of(setting("duel", 2), tabled=()) is None
    assert tree_of(setting("leduc", 2), effort=0.1) is None
    assert tree_of(setting("leduc", 2), games=1000) is None
