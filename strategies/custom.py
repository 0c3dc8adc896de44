"""The players of a designer's own game: those in its file, and one who chooses at random."""

from collections.abc import Sequence

from tabletop_balance.simulate.game import GameSpec
from tabletop_balance.simulate.plugins.strategy import Strategy


def _evenly(view: object, option: int) -> float:
    return 1.0


def library(game: GameSpec, strategies: Sequence[Strategy]) -> list[Strategy]:
    functions = {decision.name: _evenly for decision in game.decisions}
    random = Strategy("random", "Picks any allowed option.", game.name, "strategy", functions, {}, label="random play")
    return [*strategies, random]
