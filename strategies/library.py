"""The strategies that a game knows by name. A built-in one is declared like a designer's own, plus a plain name."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from tabletop_balance.simulate.policy import LEARNED, PERFECT, evenly, unasked
from tabletop_balance.simulate.spec import GameSpec
from tabletop_balance.simulate.strategy import Label, Strategy

if TYPE_CHECKING:
    from tabletop_balance.simulate.learning.ensemble import Ensemble

_PARAMETER_LIMITS = (0, 1_000_000)
_EFFORTS = (0.001, 1000)


@dataclasses.dataclass(frozen=True)
class LearnedStrategy(Strategy):
    ensemble: "Ensemble | None" = None  # If it is trained already.


def learned_strategy(game: GameSpec, role: str, ensemble: "Ensemble | None" = None) -> LearnedStrategy:
    """Every game has one, in each role. It is no part of the library, which takes no training to play."""
    return LearnedStrategy(
        ensemble.name if ensemble else LEARNED,
        "Teaches itself the game by playing against itself.",
        game.name,
        role,
        {decision.name: unasked for decision in game.decisions if decision.role == role},
        {} if ensemble else {"effort": 1.0},
        label=f"learned play ({ensemble.name.removeprefix(f'{LEARNED}-')})" if ensemble else "learned play",
        limits={"effort": _EFFORTS},
        ensemble=ensemble,
    )


@dataclasses.dataclass(frozen=True)
class PerfectStrategy(Strategy):
    """Its moves come from solving the game."""


def perfect_strategy(game: GameSpec, role: str) -> PerfectStrategy:
    functions = {decision.name: unasked for decision in game.decisions if decision.role == role}
    summary = "Always makes a best choice, by solving the game. It must be small, and hide nothing."
    return PerfectStrategy(
        PERFECT, summary, game.name, role, functions, {"effort": 1.0}, label="perfect play", limits={"effort": _EFFORTS}
    )


def built_in(
    library: list[Strategy], label: Label, *traits: str, name: str = "", **limits: tuple[float, float]
) -> Callable[[Strategy], Strategy]:
    def register(strategy: Strategy) -> Strategy:
        strategy = dataclasses.replace(
            strategy,
            name=name or strategy.name,
            label=label,
            traits=frozenset(traits),
            limits=dict.fromkeys(strategy.defaults, _PARAMETER_LIMITS) | limits,
        )
        library.append(strategy)
        return strategy

    return register


def branchless(strategy: Strategy) -> Strategy:
    return dataclasses.replace(strategy, is_branchless=True)


def own_library(game: GameSpec, strategies: Sequence[Strategy]) -> list[Strategy]:
    """The players of a designer's own game: those in its file, and one who chooses at random."""
    functions = {decision.name: evenly for decision in game.decisions}
    random = Strategy("random", "Picks any allowed option.", game.name, "strategy", functions, {}, label="random play")
    return [*strategies, random]
