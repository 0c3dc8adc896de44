"""A player who goes on from another: at a new table size, and without losing what it knew."""

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.learning.assessment import challenge
from tabletop_balance.simulate.learning.memory import Memory
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.survey import survey
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.learning.training import train
from tabletop_balance.simulate.learning.weights import carried_over, sharpened, with_rivals_alike
from tests.helpers import EXAMPLES, write
from tests.settings import setting
from tests.simulate.learning.hunt import Hunt
from tests.simulate.learning.test_network import played, scrambled

PASTURE = """
import tabletop_balance as tb

game = tb.Game("Pasture", players=[2, 3])
game.grid("field", 4, 4)
game.counter("sheep", on="field", per_seat=True)
game.counter("coins", per_seat=True)
graze = game.decision("graze", options="field")


@game.rules
def play(table, rules):
    for turn in range(7 * table.players):
        seat = turn % table.players
        table.sheep[seat, table.choose(graze, seat)] = 1
        table.coins[seat] = table.below(6)
    return table.highest([table.sheep[seat].sum() for seat in range(table.players)])
"""

SAFE = """
from typing import NamedTuple

import tabletop_balance as tb


class View(NamedTuple):
    hint: int


game = tb.Game("Safe", players=[2, 3], cooperative=(0.4, 0.6))
turn = game.decision("turn", View, options=6)


@turn
def locksmith(view, option, rules):
    return option == (view.hint + rules.players) % 6


@game.rules
def play(table, rules):
    misses = 0
    for dial in range(12):
        hint = table.below(6)
        misses += table.choose(turn, dial % table.players, View(hint)) != (hint + table.players) % 6
    return table.all_lose() if misses else table.all_win()
"""


def rollout_of(file, players):
    table = self_play(setting(file, players=players, strategy="random"))
    arena = table.game.arena(table, table.key(1))
    return played(arena, Memory(LearnedPlayer.untrained(arena.shape)), 200)


def test_at_a_larger_table_it_reads_every_rival_as_it_read_the_one(tmp_path):
    file = write(tmp_path / "pasture.py", PASTURE)
    duel, larger = rollout_of(file, 2), rollout_of(file, 3)
    before = scrambled(survey(duel, LearnedPlayer.untrained(duel.shape).encoding), 0, 0.08)
    carried = carried_over(before, survey(larger, before.encoding))
    player, places = with_rivals_alike(carried, before.shape), carried.shape.decisions[0].places
    assert player.encoding.channels["others_sheep[1] of field"].has_groups

    views = larger.views(0)[1][-50:]
    swapped = views.copy()
    for name in ("others_sheep", "others_coins"):
        swapped[:, places[name]] = np.roll(views[:, places[name]], len(places[name]) // 2, axis=1)
    # Each rival's numbers are scaled by their own spread in the survey, so they are only nearly alike.
    gaps = [np.abs(each.outputs(0, views, 0, 0) - each.outputs(0, swapped, 0, 0)).mean() for each in (carried, player)]
    assert gaps[1] < gaps[0] / 5


def test_the_script_teaches_it_again_at_a_table_where_its_old_ways_never_win(tmp_path):
    rates = tb.sweep(write(tmp_path / "safe.py", SAFE), strategy="learned:effort=0.1", games=1000).win_rates
    assert rates.groupby("players").win_rate.min().to_dict() == pytest.approx({2: 1, 3: 1}, abs=0.05)


@pytest.mark.long
def test_a_challenger_is_no_weaker_than_the_player_that_it_starts_from():
    table = self_play(setting(EXAMPLES / "lantern_fair.py", players=2, strategy="learned"))
    player = train(table.game.arena(table, table.key(1)), 1, 4_000_000, teacher="showman").player
    assert challenge(self_play(table, player), 1, 500_000, player, 20_000).value > 0.485


def test_sharpening_squares_the_odds_except_where_a_table_holds_the_mix():
    novice = Memory(LearnedPlayer.untrained(Hunt().shape))
    player = scrambled(survey(played(Hunt(), novice, 500), novice.encoding), 0, 0.1)
    assert [len(each) for each in player.encoding.keys] == [0, 2]
    view = [2, 1.5, [1, 2, 3], [0, 3]]
    squares = player.chances("pick", view) ** 2
    assert sharpened(player).chances("pick", view) == pytest.approx(squares / squares.sum(), rel=1e-4)
    assert sharpened(player).chances("double", [1]).tolist() == player.chances("double", [1]).tolist()
