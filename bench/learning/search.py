"""The learned player against OpenSpiel's tree search, at Pig and at four in a row."""

import random
import re
import time
from typing import Any

import numpy as np

from bench.learning.arenas import arena
from bench.learning.reach import trained
from bench.timing import figure, race, ratio, skipped, speed_of
from tabletop_balance.analysis.results.statistics import win_rate
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.strength import rewards
from tabletop_balance.simulate.learning.training import train

_GOAL, _ROLL, _STOP = 100, 0, 1
_SIMULATIONS, _GAMES, _TIMED_GAMES = 1000, 200, 5000


def tree_search(games: int = _GAMES) -> None:
    """The learned player against OpenSpiel's MCTSBot at Pig, each seat in turn"""
    try:
        import pyspiel
    except ImportError:
        skipped("OpenSpiel", "open_spiel is not installed")
        return
    table = arena("pig_race", 2, 1)
    player, game = train(table, 1).player, pyspiel.load_game("pig", {"players": 2, "winscore": _GOAL})
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 1), 2, _SIMULATIONS, 1000, True, 1, False)
    dice, wins = random.Random(1), 0
    thinking: list[float] = []
    for number in range(games):
        wins += _wins(game.new_initial_state(), player, number % 2, bot, dice, thinking)
    share = win_rate([games - wins, wins])
    verdict = "ok" if share.low > 0.5 else "MISSED"
    figure(f"its wins, against {_SIMULATIONS:,} simulations", f"{wins} of {games}    {verdict}: clearly over half")
    rollout = Rollout(table.shape)
    rollout.play(table, Memory(player), 0, _TIMED_GAMES)
    ours = race({"ours": speed_of(lambda: rewards(table, player, _TIMED_GAMES), len(rollout.steps))}, 3)["ours"]
    ratio("the search's time for a decision against ours", float(np.mean(thinking)) * ours, least=1000)


def four_in_a_row(games: int = _GAMES) -> None:
    """The learned player against OpenSpiel's MCTSBot at four in a row on 7 by 6, each seat in turn"""
    try:
        import pyspiel
    except ImportError:
        skipped("OpenSpiel", "open_spiel is not installed")
        return
    player, game = trained("connect", 2, width=7, height=6), pyspiel.load_game("connect_four")
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 1), 2, _SIMULATIONS, 1000, True, 1, False)
    picks, wins = random.Random(1), 0
    for number in range(games):
        state, discs, heights = game.new_initial_state(), np.zeros((2, 42)), np.array([0] * 7 + [6])
        while not state.is_terminal():
            if (seat := state.current_player()) == number % 2:
                chances = player.chances("drop", (discs[seat], discs[1 - seat]), heights < 6, seat)
                (column,) = picks.choices(range(len(chances)), chances.tolist())
            else:
                column = bot.step(state)
            discs[seat, 6 * column + heights[column]] = 1
            heights[column] += 1
            state.apply_action(column)
        wins += state.returns()[number % 2] > 0
    verdict = "ok" if wins >= 0.75 * games else "MISSED"
    figure(f"its wins, against {_SIMULATIONS:,} simulations", f"{wins} of {games}    {verdict}: three in four")


def _wins(state: Any, player: LearnedPlayer, seat: int, bot: Any, dice: random.Random, thinking: list[float]) -> bool:
    """OpenSpiel also asks before a turn's first roll and at the goal, where our rules leave no choice."""
    while not state.is_terminal():
        if state.is_chance_node():
            action = dice.choice(state.legal_actions())
        elif state.current_player() != seat:
            start = time.perf_counter()
            action = bot.step(state)
            thinking.append(time.perf_counter() - start)
        else:
            *scores, pot = map(int, re.findall(r"\d+", str(state))[:3])
            if not pot or scores[seat] + pot >= _GOAL:
                action = _STOP if pot else _ROLL
            else:
                holds = player.chances("move", (scores[seat], scores[1 - seat], pot), seat=seat)[_STOP]
                action = _STOP if dice.random() < holds else _ROLL
        state.apply_action(action)
    return bool(state.returns()[seat] > 0)
