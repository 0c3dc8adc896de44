"""A Monte Carlo balance analyzer for tabletop games. The names in `__all__` are the whole public API."""

import importlib
from typing import TYPE_CHECKING, Any

from tabletop_balance.simulate.errors import BalanceError, BalanceWarning

if TYPE_CHECKING:
    from tabletop_balance import escalpo, voodoo
    from tabletop_balance._comparing import Comparison, compare
    from tabletop_balance._dice import odds
    from tabletop_balance._results import Results, load
    from tabletop_balance._solving import solve
    from tabletop_balance._sweeping import sweep
    from tabletop_balance._tournaments import tournament
    from tabletop_balance._tuning import Tuning, tune
    from tabletop_balance.simulate.custom.definition import Game

__all__ = [
    "BalanceError",
    "BalanceWarning",
    "Comparison",
    "Game",
    "Results",
    "Tuning",
    "compare",
    "escalpo",
    "load",
    "odds",
    "solve",
    "sweep",
    "tournament",
    "tune",
    "voodoo",
]

# Loaded on first use, so that `balance --help` and `balance odds` start at once.
_HOMES = {
    "Comparison": "_comparing",
    "Game": "simulate.custom.definition",
    "Results": "_results",
    "Tuning": "_tuning",
    "compare": "_comparing",
    "load": "_results",
    "odds": "_dice",
    "solve": "_solving",
    "sweep": "_sweeping",
    "tournament": "_tournaments",
    "tune": "_tuning",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(f"{__name__}.{_HOMES.get(name, name)}")
    return getattr(module, name) if name in _HOMES else module


def __dir__() -> list[str]:
    return __all__
