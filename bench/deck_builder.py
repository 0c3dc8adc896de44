"""A deck-builder on piles and a sheet against pyminion, a Dominion engine in Python."""

import logging
import math
import random
from pathlib import Path

import tabletop_balance as tb
from bench.timing import figure, race, ratio, skipped, speed_of

_GAME = Path(__file__).parent / "baselines" / "big_money.py"
_GAMES, _THEIR_GAMES, _THEIR_TIMED_GAMES = 500_000, 10_000, 500


def big_money() -> None:
    """Big Money against Big Money with Smithy, on one core"""
    try:
        from pyminion.bots.examples import BigMoney, BigMoneySmithy
        from pyminion.expansions.base import base_set, smithy
        from pyminion.game import Game
    except ImportError:
        skipped("pyminion", "it is not installed")
        return
    logging.disable(logging.INFO)
    random.seed(1)

    def ours(seat: int) -> tuple[float, float]:
        """The Smithy player's share of the wins from a seat, and the turns in a game."""
        seated = {f"strategy@{seat + 1}": "smithy"}
        results = tb.sweep(_GAME, strategy="money", set=seated, games=_GAMES, threads=1, experiments=False)
        turns = results.measures.set_index("measure").value["turns"]
        return float(results.win_rates.win_rate.iloc[seat]), float(turns)

    def theirs(seat: int, games: int) -> tuple[float, float]:
        player, wins, turns = BigMoneySmithy(), 0.0, 0
        players = [BigMoney(), player] if seat else [player, BigMoney()]
        game = Game(players, [base_set], [smithy], random_order=False, log_stdout=False)
        for _ in range(games):
            winners = game.play().winners
            wins += (player in winners) / len(winners)
            turns += sum(each.turns for each in players)
        return wins / games, turns / games

    for seat in range(2):
        (rate, turns), (their_rate, their_turns) = ours(seat), theirs(seat, _THEIR_GAMES)
        errors = abs(rate - their_rate) / math.sqrt(rate * (1 - rate) * (1 / _GAMES + 1 / _THEIR_GAMES))
        verdict = f"{errors:.1f} standard errors, {'ok' if errors <= 4 else 'MISSED'}: at most 4"
        figure(f"Smithy wins from seat {seat + 1}, ours and theirs", f"{rate:.3f}, {their_rate:.3f}: {verdict}")
        figure("turns a game, ours and theirs", f"{turns:.2f}, {their_turns:.2f}")
    rivals = {
        "ours": speed_of(lambda: ours(0), _GAMES),
        "theirs": speed_of(lambda: theirs(0, _THEIR_TIMED_GAMES), _THEIR_TIMED_GAMES),
    }
    speeds = race(rivals, rounds=5)
    figure("games a second", f"{speeds['ours']:,.0f}")
    ratio("against pyminion", speeds["ours"] / speeds["theirs"], least=200)
