"""A built-in game's default study never trains, so it seats a learned player only where weights come with the game."""

from collections.abc import Sequence

from tabletop_balance._catalog.entry import Experiment
from tabletop_balance.simulate.learning.config import TrainingConfig
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import GameSpec


def has_weights(game: GameSpec, players: int, rules: Rules) -> bool:
    return TrainingConfig(Setting(game, players, rules, {}), seed=0, effort=1).shipped is not None


def if_shipped(game: GameSpec, rules: Rules, siblings: Sequence[Experiment]) -> Sequence[Experiment]:
    """All of them or none, since they are compared."""
    return siblings if all(has_weights(game, each.players, {**rules, **each.changes}) for each in siblings) else ()
