"""The learned player against OpenSpiel's tree search, at Pig, four in a row and Leduc poker."""

import functools
import random
import re
import time
from typing import Any

import numpy as np

from bench.learning.arenas import arena, table
from bench.learning.reach import trained
from bench.timing import figure, race, ratio, skipped, speed_of
from tabletop_balance.analysis.results.statistics import win_rate
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.tape import Question
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Arena
from tabletop_balance.simulate.learning.strength import rewards
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.learning.training import train
from tabletop_balance.simulate.rng import stream_key

_GOAL, _ROLL, _STOP, _MOST_CHIPS = 100, 0, 1, 13
_SIMULATIONS, _GAMES, _TIMED_GAMES = 1000, 200, 5000


def tree_search(games: int = _GAMES) -> None:
    """The learned player against OpenSpiel's MCTSBot at Pig, each seat in turn"""
    if not (pyspiel := _open_spiel()):
        return
    pig = arena("pig_race", 2, 1)
    player, game = train(pig, 1).player, pyspiel.load_game("pig", {"players": 2, "winscore": _GOAL})
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 1), 2, _SIMULATIONS, 1000, True, 1, False)
    dice, wins = random.Random(1), 0
    thinking: list[float] = []
    for number in range(games):
        wins += _wins(game.new_initial_state(), player, number % 2, bot, dice, thinking)
    share = win_rate([games - wins, wins])
    verdict = "ok" if share.low > 0.5 else "MISSED"
    figure(f"its wins, against {_SIMULATIONS:,} simulations", f"{wins} of {games}    {verdict}: clearly over half")
    ratio("the search's time for a decision against ours", float(np.mean(thinking)) * _speed(pig, player), least=1000)


def four_in_a_row(games: int = _GAMES) -> None:
    """The learned player, who looks ahead, against OpenSpiel's MCTSBot at four in a row on 7 by 6, each seat in turn"""
    if not (pyspiel := _open_spiel()):
        return
    board = self_play(table("connect", 2, "learned", width=7, height=6))
    player = trained("connect", 2, width=7, height=6)
    searching = self_play(board, player, budget.simulations(board, 1))
    match, game = searching.game.sample(searching, stream_key(1, "search")), pyspiel.load_game("connect_four")
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 1), 2, _SIMULATIONS, 1000, True, 1, False)
    thinking: list[float] = []

    def bots_move(seat: int, log: GameLog, asked: Question) -> int | None:
        state = game.new_initial_state()
        for column in log.moves:
            state.apply_action(column)
        return _timed(bot, state, thinking) if asked.seat == seat else None

    sheets = (match.play_plain(number, functools.partial(bots_move, 1 - number % 2)).sheet for number in range(games))
    wins = sum(sheet.share(number % 2) == 1 for number, sheet in enumerate(sheets))
    verdict = "ok" if wins >= 0.75 * games else "MISSED"
    figure(f"its wins, against {_SIMULATIONS:,} simulations", f"{wins} of {games}    {verdict}: three in four")
    counts, start = match.new_counts(), time.perf_counter()
    match.compiled.play(counts, 0, games)
    ours = (time.perf_counter() - start) / counts.forced[1]
    ratio("the search's time for a decision against ours", float(np.mean(thinking)) / ours)
    first = rewards(searching.game.arena(searching, stream_key(2, "search")), player, games)[:, 0].mean()
    figure("the first seat's wins in self-play, where best play has all", f"{first:.2f}")


def leduc(games: int = 2000) -> None:
    """The learned player against OpenSpiel's ISMCTSBot at Leduc poker, each seat in turn"""
    if not (pyspiel := _open_spiel()):
        return
    player, game, luck = trained("leduc", 2), pyspiel.load_game("leduc_poker"), random.Random(1)
    final = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    bot = pyspiel.ISMCTSBot(
        1, pyspiel.RandomRolloutEvaluator(1, 1), 2 * _MOST_CHIPS, _SIMULATIONS, -1, final, False, False
    )
    chips, thinking = [], list[float]()
    for number in range(games):
        state, seat, ranks, moves = game.new_initial_state(), number % 2, [], [0, 0]
        while not state.is_terminal():
            if state.is_chance_node():
                action = luck.choice(state.legal_actions())
                ranks.append(action // 2)
            else:
                if state.current_player() == seat:
                    view = ranks[seat], ranks[2] if len(ranks) > 2 else -1, *moves
                    chances = player.chances("move", view, state.legal_actions_mask(), seat)
                    (action,) = luck.choices(range(3), chances.tolist())
                else:
                    action = _timed(bot, state, thinking)
                moves[len(ranks) - 2] = 3 * moves[len(ranks) - 2] + action
            state.apply_action(action)
        chips.append(state.returns()[seat])
    mean, reach = np.mean(chips), 1.96 * np.std(chips) / games**0.5
    figure("its chips a game", f"{mean:+.2f} ± {reach:.2f}    {'ok' if mean > reach else 'MISSED'}: clearly above 0")
    ratio(
        "the search's time for a decision against ours", float(np.mean(thinking)) * _speed(arena("leduc", 2, 1), player)
    )


def _open_spiel() -> Any:
    try:
        import pyspiel
    except ImportError:
        skipped("OpenSpiel", "open_spiel is not installed")
        return None
    return pyspiel


def _timed(bot: Any, state: Any, thinking: list[float]) -> int:
    start = time.perf_counter()
    action = bot.step(state)
    thinking.append(time.perf_counter() - start)
    return int(action)


def _speed(games: Arena, player: LearnedPlayer) -> float:
    """In decisions a second."""
    rollout = Rollout(games.shape)
    rollout.play(games, Memory(player), 0, _TIMED_GAMES)
    return race({"ours": speed_of(lambda: rewards(games, player, _TIMED_GAMES), len(rollout.steps))}, 3)["ours"]


def _wins(state: Any, player: LearnedPlayer, seat: int, bot: Any, dice: random.Random, thinking: list[float]) -> bool:
    """OpenSpiel also asks before a turn's first roll and at the goal, where our rules leave no choice."""
    while not state.is_terminal():
        if state.is_chance_node():
            action = dice.choice(state.legal_actions())
        elif state.current_player() != seat:
            action = _timed(bot, state, thinking)
        else:
            *scores, pot = map(int, re.findall(r"\d+", str(state))[:3])
            if not pot or scores[seat] + pot >= _GOAL:
                action = _STOP if pot else _ROLL
            else:
                holds = player.chances("move", (scores[seat], scores[1 - seat], pot), seat=seat)[_STOP]
                action = _STOP if dice.random() < holds else _ROLL
        state.apply_action(action)
    return bool(state.returns()[seat] > 0)
