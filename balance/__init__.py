"""A Monte Carlo balance analyzer for tabletop games. The names in `__all__` are the whole public API."""

import importlib
from typing import TYPE_CHECKING

from tabletop_balance.simulate.errors import BalanceError, BalanceWarning

if TYPE_CHECKING:
    from tabletop_balance import escalpo, voodoo
    from tabletop_balance._api.compare import Comparison, compare
    from tabletop_balance._api.learn import learn
    from tabletop_balance._api.load import load
    from tabletop_balance._api.odds import odds
    from tabletop_balance._api.playtests import Playtests, playtests
    from tabletop_balance._api.position import position
    from tabletop_balance._api.results import Results, TrainedPlayer
    from tabletop_balance._api.solve import solve
    from tabletop_balance._api.sweep import sweep, tournament
    from tabletop_balance._api.tune import Tuning, tune
    from tabletop_balance.simulate.game.builder import Game
    from tabletop_balance.simulate.game.settings import OneOf, Ranged

__all__ = [
    "BalanceError",
    "BalanceWarning",
    "Comparison",
    "Game",
    "OneOf",
    "Playtests",
    "Ranged",
    "Results",
    "TrainedPlayer",
    "Tuning",
    "compare",
    "escalpo",
    "learn",
    "load",
    "odds",
    "playtests",
    "position",
    "solve",
    "sweep",
    "tournament",
    "tune",
    "voodoo",
]

# Loaded on first use, so that `balance --help` and `balance odds` start at once.
_HOMES = {
    "Comparison": "_api.compare",
    "Game": "simulate.game.builder",
    "OneOf": "simulate.game.settings",
    "Ranged": "simulate.game.settings",
    "Playtests": "_api.playtests",
    "Results": "_api.results",
    "TrainedPlayer": "_api.results",
    "Tuning": "_api.tune",
    "compare": "_api.compare",
    "learn": "_api.learn",
    "load": "_api.load",
    "odds": "_api.odds",
    "playtests": "_api.playtests",
    "position": "_api.position",
    "solve": "_api.solve",
    "sweep": "_api.sweep",
    "tournament": "_api.sweep",
    "tune": "_api.tune",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(f"{__name__}.{_HOMES.get(name, name)}")
    return getattr(module, name) if name in _HOMES else module


def __dir__() -> list[str]:
    return __all__
