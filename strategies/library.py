"""How a built-in strategy is declared: like a designer's own, plus a plain name for reports."""

import dataclasses
from collections.abc import Callable

from tabletop_balance.simulate.plugins.strategy import Label, Strategy

_PARAMETER_LIMITS = (0, 1_000_000)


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
