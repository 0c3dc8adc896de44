"""A run's learned players: their training, and how many games they are worth."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tabletop_balance._runs.progress import Display
from tabletop_balance.analysis.results.enough import games_for_precision, games_worth_playing
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.simulate.engine.scheduler import Pool
from tabletop_balance.simulate.errors import warn
from tabletop_balance.simulate.learning.config import TrainingConfig
from tabletop_balance.simulate.learning.ensemble import Ensemble
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.policy import Learned
from tabletop_balance.simulate.setting import Setting

if TYPE_CHECKING:
    from tabletop_balance.simulate.engine.trainer import Trainer

FIRST_LOOK = 1 / 16  # Of the most games.


def open_trainer(seed: int, pool: Pool, shown: Display, folder: Folder | None = None) -> "Trainer":
    from tabletop_balance.simulate.engine.trainer import Trainer

    return Trainer(pool, seed, shown.advance, folder, shown.say)


def train(
    settings: Sequence[Setting], seed: int, pool: Pool, shown: Display, folder: Folder | None = None
) -> list[Setting]:
    """The settings with their learned players trained and assessed. `folder` holds an unfinished run."""
    if not any(setting.learned for setting in settings):
        return list(settings)
    return open_trainer(seed, pool, shown, folder).train(settings)


def is_needed(settings: Sequence[Setting], seed: int) -> bool:
    """Whether any learned player is neither given nor comes with its game."""
    untaught = ((each, learner) for each in settings for learner in each.learned.values() if not learner.ensemble)
    return not all(TrainingConfig(each, seed, learner.effort).shipped for each, learner in untaught)


def ensembles_of(settings: Sequence[Setting]) -> dict[str, Ensemble]:
    return {name: ensemble for setting in settings for name, ensemble in setting.ensembles.items()}


def as_stored(setting: Setting, run: Run, result: SettingResult) -> Setting:
    """With the learned players that the run played with."""
    return setting.knowing(
        {slot: Learned(ensemble=run.ensembles[name]) for slot, name in result.setting.learned.items()}
    )


def excuse(settings: Sequence[Setting], error: UnlearnableError) -> None:
    """A game that is beyond a learned player goes on without one, unless the designer asked for it."""
    if not any(setting.learns_unasked for setting in settings):
        raise error
    warn(f"the learned player is left out: {error}")


def games_toward(result: SettingResult, precision: float | None = None) -> int:
    """How many games a learned setting is to have at its next look. No number of them removes the trainings' spread."""
    if not precision:
        return games_worth_playing(result, result.margin)
    return min(games_worth_playing(result, precision), games_for_precision(result, precision))
