"""Plays the versions of a study that `tune` tries, and never the same games twice."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tabletop_balance._runs import runner, training
from tabletop_balance._runs.checkpoints import saving
from tabletop_balance._runs.kept_games import keeping
from tabletop_balance._runs.output import begin_or_resume
from tabletop_balance._runs.progress import Display
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.manifest import Manifest
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.analysis.results.targets import Target, miss
from tabletop_balance.simulate.engine import scheduler
from tabletop_balance.simulate.engine.scheduler import Pool
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import WriteError
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import Progress


class Stages:
    """Each setting's tallies after so many games. A resumed search takes the same steps, and finds them here."""

    def __init__(self, folder: Folder | None) -> None:
        self.folder = folder
        self._known: dict[str, dict[int, Progress]] = defaultdict(lambda: {0: Progress(0)})
        for name, progress in folder.journal() if folder else ():
            self._known[name][progress.played] = progress

    @property
    def is_empty(self) -> bool:
        return not any(map(max, self._known.values()))

    def toward(self, name: str, games: int) -> Progress:
        known = self._known[name]
        return dataclasses.replace(known[max(count for count in known if count <= games)], target=games)

    def keep(self, reached: Mapping[str, Progress]) -> None:
        fresh = {name: each for name, each in reached.items() if each.played not in self._known[name]}
        if self.folder and fresh:
            self.folder.note(fresh)
        for name, each in fresh.items():
            self._known[name][each.played] = each


@contextlib.contextmanager
def open_stages(folder: Folder | None, manifest: Manifest, resume: bool) -> Iterator[Stages]:
    if folder:
        begin_or_resume(folder, manifest, resume)
    stages = Stages(folder)
    try:
        yield stages
    except BalanceError:
        if folder and stages.is_empty:
            folder.abandon()
        raise


class VersionPlayer:
    """A search gives all versions of a table the same luck, so that less of it comes between them.

    A retest gives each its own, and challenges its learned players, since its verdicts are the ones that are told.
    """

    def __init__(
        self,
        study: Study,
        pool: Pool,
        shown_progress: Display,
        stages: Stages,
        *,
        is_search: bool = False,
        training_seed: int | None = None,
    ) -> None:
        self._study, self._pool, self._display, self._stages = study, pool, shown_progress, stages
        self._is_search = is_search
        self._most_asked: dict[str, int] = {}
        self._settled: dict[str, int] = {}
        self._paces: dict[object, scheduler.Pace] = {}
        self._trainer = training.open_trainer(
            study.seed if training_seed is None else training_seed, pool, shown_progress, stages.folder
        )

    @property
    def games(self) -> int:
        return sum(self._most_asked.values())

    def settle(self, settings: Sequence[Setting], run: Run, targets: Sequence[Target]) -> None:
        """Those of a version's tables that meet the targets in its run get no more games."""
        for setting, result in zip(settings, run.everything, strict=True):
            if miss([result], targets, partial=True).met:
                self._settled[self._name(self._lucky(setting))] = result.games

    def play_each(
        self, versions: Sequence[Sequence[Setting]], games: int, sound: Setting
    ) -> list[Run | BalanceError | None]:
        """Gives the error for a version that crashes the designer's code. `sound` is a setting that does not."""
        try:
            return list(self.play(versions, games))
        except WriteError:
            raise
        except BalanceError as error:
            # If this fails too, as when a cluster is lost, then no version is to blame.
            scheduler.play(self._trainer.train([sound], assess=False), self._study.seed, [Progress(1)], self._pool)
            if len(versions) == 1:
                return [error]
        return [found for version in versions for found in self.play_each([version], games, sound)]

    def train(self, settings: Sequence[Setting]) -> list[Setting]:
        return self._trainer.train(settings, assess=not self._is_search)

    def play(self, versions: Sequence[Sequence[Setting]], games: int) -> list[Run | None]:
        taught = iter(self.train([setting for version in versions for setting in version]))
        versions = [[self._lucky(next(taught)) for _ in version] for version in versions]
        distinct = {self._name(setting): setting for version in versions for setting in version}
        progress = [self._stages.toward(name, self._games(setting, games)) for name, setting in distinct.items()]

        def save() -> None:
            self._stages.keep(dict(zip(distinct, progress, strict=True)))

        settings, seed = list(distinct.values()), self._study.seed
        with saving(progress, save, self._display) as step, keeping(settings, seed, progress):
            scheduler.play(settings, seed, progress, self._pool, step, paces=self._paces)
        save()
        self._most_asked |= {
            name: max(each.target, self._most_asked.get(name, 0)) for name, each in zip(distinct, progress, strict=True)
        }
        return [self._run(version, games) if version else None for version in versions]

    def _run(self, settings: Sequence[Setting], games: int) -> Run:
        reached = [self._stages.toward(self._name(setting), self._games(setting, games)) for setting in settings]
        played, tallies = [each.target for each in reached], [each.tallies for each in reached]
        return Run(runner.describe(self._study, settings, "sweep"), played, tallies, training.ensembles_of(settings))

    def _games(self, setting: Setting, games: int) -> int:
        """A longer retest would not narrow the spread of a learned player's trainings."""
        games = min(games, self._settled.get(self._name(setting), games))
        return min(games, self._study.games or games) if setting.learned else games

    def _lucky(self, setting: Setting) -> Setting:
        is_changed = self._is_search and setting.identity["rules"]
        return dataclasses.replace(setting, luck=setting.identity | {"rules": {}}) if is_changed else setting

    def _name(self, setting: Setting) -> str:
        return str([*setting.own_key(self._study.seed), *setting.plugin_hashes.values()])
