"""The types of the public functions' arguments."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from distributed import Client

    from tabletop_balance.simulate.game.builder import Game
    from tabletop_balance.simulate.learning.ensemble import Trained
    from tabletop_balance.simulate.strategy import Strategy

GameSource: TypeAlias = "str | Path | Game"
Sizes: TypeAlias = int | str | Iterable[int | str]
Names: TypeAlias = str | Iterable[str]
Strategies: TypeAlias = "str | Strategy | Trained | Iterable[str | Strategy | Trained]"
Settings: TypeAlias = Mapping[str, object]
Scheduler: TypeAlias = "str | Client"
