"""The test games as arenas."""

from pathlib import Path
from typing import Any

from tabletop_balance._catalog.index import find
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Arena
from tabletop_balance.simulate.learning.tables import Visiting, learner, self_play
from tabletop_balance.simulate.rng import stream_key
from tabletop_balance.simulate.setting import Setting

_GAMES, _EXAMPLES = Path(__file__).parent / "games", Path(__file__).parent.parent.parent / "examples"


def table(name: str, players: int, strategy: str, **rules: Any) -> Setting:
    folder = _GAMES if (_GAMES / f"{name}.py").exists() else _EXAMPLES
    return SettingBuilder(find(f"{name}.py", folder), folder).make(players, {"strategy": strategy}, rules)[0]


def arena(name: str, players: int, seed: int, rival: LearnedPlayer | str | None = None, **rules: Any) -> Arena:
    """For self-play, or for a challenger of `rival`."""
    setting, key = (
        table(name, players, rival if isinstance(rival, str) else "random", **rules),
        stream_key(seed, "learning"),
    )
    if rival is None:
        return setting.game.arena(self_play(setting), key)
    return Visiting(setting if isinstance(rival, str) else self_play(setting, rival), learner(setting), key)
