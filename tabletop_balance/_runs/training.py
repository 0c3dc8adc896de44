"""A run's learned players: their training, and how many games they are worth."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tabletop_balance._runs.progress import Display
from tabletop_balance.simulate.engine.scheduler import Pool
from tabletop_balance.simulate.errors import warn
from tabletop_balance.simulate.learning.cohort import Cohort
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.plugins.policy import Learned
from tabletop_balance.simulate.results.folder import Folder
from tabletop_balance.simulate.results.run import Run, SettingResult, games_for_precision
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import OUTCOMES, by_training

if TYPE_CHECKING:
    from tabletop_balance.simulate.engine.school import School

FIRST_LOOK = 1 / 16  # Of the most games.
# More games are of no use once luck is this small beside the margin, or beside the spread of the trainings.
_LUCK_IN_MARGINS, _LUCK_IN_SPREADS = 1 / 10, 1 / 3


def open_school(seed: int, pool: Pool, shown: Display, folder: Folder | None = None) -> "School":
    from tabletop_balance.simulate.engine.school import School

    return School(pool, seed, shown.advance, folder, shown.work)


def teach(
    settings: Sequence[Setting], seed: int, pool: Pool, shown: Display, folder: Folder | None = None
) -> list[Setting]:
    """The settings with their learned players trained and assessed. `folder` holds an unfinished run."""
    if not any(setting.learned for setting in settings):
        return list(settings)
    return open_school(seed, pool, shown, folder).teach(settings)


def cohorts_of(settings: Sequence[Setting]) -> dict[str, Cohort]:
    return {name: cohort for setting in settings for name, cohort in setting.cohorts.items()}


def as_stored(setting: Setting, run: Run, result: SettingResult) -> Setting:
    """With the learned players that the run played with."""
    return setting.knowing({slot: Learned(cohort=run.cohorts[name]) for slot, name in result.setting.learned.items()})


def excuse(settings: Sequence[Setting], error: UnlearnableError) -> None:
    """A game that is beyond a learned player goes on without one, unless the designer asked for it."""
    if not any(setting.learns_unasked for setting in settings):
        raise error
    warn(f"the learned player is left out: {error}")


def games_toward(result: SettingResult, precision: float | None = None) -> int:
    """How many games a learned setting is to have at its next look. No number of them removes the trainings' spread."""
    if _has_played_enough(result, precision or result.margin):
        return result.games
    return min(2 * result.games, games_for_precision(result, precision)) if precision else 2 * result.games


def _has_played_enough(result: SettingResult, margin: float) -> bool:
    """Whether more games would leave the interval of every seat and character much as it is."""
    parts = [tallies[OUTCOMES].astype(np.float64) for _, tallies in by_training(result.tallies)]
    counts = np.array([np.vstack([each.sum(axis=1), each.sum(axis=0)]) for each in parts])  # Training, row, winners.
    counts = counts[:, (counts.sum(axis=2) > 0).all(axis=0)]
    if len(parts) < 2 or not counts.size:
        return False
    shares, games = np.append(0, 1 / np.arange(1, counts.shape[2])), counts.sum(axis=2)
    means = counts @ shares / games
    luck = (counts @ shares**2 / games - means**2).mean(axis=0) / games.sum(axis=0)
    spread = means.var(axis=0, ddof=1) / len(parts)
    return bool((luck <= np.maximum((margin * _LUCK_IN_MARGINS) ** 2, spread * _LUCK_IN_SPREADS**2)).all())
