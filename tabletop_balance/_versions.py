"""Plays the versions of a study that `tune` tries."""

import dataclasses
from collections.abc import Sequence

from tabletop_balance import _running
from tabletop_balance._progress import Display
from tabletop_balance._study import Study
from tabletop_balance.simulate import engine
from tabletop_balance.simulate.engine import Pool, Progress
from tabletop_balance.simulate.game import Setting
from tabletop_balance.simulate.results import Run


class VersionPlayer:
    """It never plays the same games twice, so more games for a version cost only the difference."""

    def __init__(self, study: Study, pool: Pool, shown_progress: Display) -> None:
        self._study, self._pool, self._display = study, pool, shown_progress
        self._played: dict[object, dict[int, Progress]] = {}  # By setting, then by the number of games.
        self.games = 0

    def play(self, versions: Sequence[Sequence[Setting]], games: int) -> list[Run | None]:
        distinct = {_name(setting): setting for version in versions for setting in version}
        stages = [self._played.setdefault(name, {0: Progress(0)}) for name in distinct]
        progress = [dataclasses.replace(done[max(n for n in done if n <= games)], target=games) for done in stages]
        self.games += sum(each.target - each.played for each in progress)
        engine.play(list(distinct.values()), self._study.seed, progress, self._pool, self._display.advance)
        for done, reached in zip(stages, progress, strict=True):
            done[games] = reached
        return [self._run(version, games) if version else None for version in versions]

    def _run(self, settings: Sequence[Setting], games: int) -> Run:
        tallies = [self._played[_name(setting)][games].tallies for setting in settings]
        return Run(_running.describe(self._study, settings, "sweep"), [games] * len(settings), tallies)


def _name(setting: Setting) -> object:
    return setting.key(0), tuple(player.plugin_hash for player in setting.strategies.values())
