"""Short trainings on designers' games, judged exactly, and the judges against known values."""

import numpy as np
import pytest

from bench.learning import dive, judges, leduc
from bench.learning.arenas import arena
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape
from tabletop_balance.simulate.learning.strength import rewards
from tabletop_balance.simulate.learning.training import train


def test_the_judges_agree_with_known_values():
    kuhn = LearnedPlayer.untrained(GameShape(2, 0, (DecisionShape("move", (("card", 1), ("history", 1)), 2),)))
    assert judges.kuhn(kuhn)["exploitability"] == pytest.approx(11 / 24)
    fields = tuple((name, 1) for name in ("card", "shown", "first", "second"))
    poker = LearnedPlayer.untrained(GameShape(2, 0, (DecisionShape("move", fields, 3),)))
    assert leduc.judge(poker)["exploitability"] == pytest.approx(2.373611, abs=1e-6)  # As OpenSpiel has it.
    assert judges.shut_the_box(None)["shut"] == pytest.approx(0.0714316, abs=1e-7)


def test_it_learns_to_bluff():
    assert judges.kuhn(train(arena("kuhn", 2, 1), 1, 1_500_000).player)["exploitability"] < 0.04


def test_a_challenger_finds_the_best_reply_to_random_play():
    """It wins 11/24 of a chip a game, and a chip is worth a quarter of a win."""
    player = train(arena("kuhn", 2, 1, "random"), 1, 200_000).player
    got = rewards(arena("kuhn", 2, 2, "random"), player, 200_000)
    assert np.isnan(got).sum(1).tolist() == [1] * 200_000
    assert np.nanmean(got) == pytest.approx(0.5 + 11 / 96, abs=4 * 0.5 / 200_000**0.5)


def test_dive_is_played_as_the_exact_answer_has_it():
    player = train(arena("dive", 2, 1), 1, 1_000_000).player
    best = dive.seat_shares(None, 2)
    assert dive.seat_shares(player, 2) == pytest.approx(best, abs=0.01)
    assert rewards(arena("dive", 2, 2), player, 100_000).mean(0) == pytest.approx(best, abs=0.01)
    assert np.nanmean(rewards(arena("dive", 2, 2, player), LearnedPlayer.untrained(player.shape), 20_000)) < 0.45
