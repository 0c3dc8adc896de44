"""Plays the versions of a study that a search tries."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from tabletop_balance._runs.runner import Runner, describe, run_of
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.targets import Target, miss
from tabletop_balance.analysis.search import Lever
from tabletop_balance.simulate.engine import scheduler
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import WriteError
from tabletop_balance.simulate.game.design import LENGTH_MEASURES
from tabletop_balance.simulate.learning.ensemble import TrainingRecord
from tabletop_balance.simulate.learning.exploitability import contenders, exploiter
from tabletop_balance.simulate.policy import Player
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import Progress

_MOST_LENGTH_CHANGE = 1 / 5


class VersionPlayer:
    """A search gives all versions of a table the same luck, so that less of it comes between them.

    A retest gives each its own, and challenges its learned players, since its verdicts are the ones that are told.
    """

    def __init__(
        self, runner: Runner, study: Study, *, is_search: bool = False, training_seed: int | None = None
    ) -> None:
        self._runner, self._study, self._is_search = runner, study, is_search
        self._training_seed = study.seed if training_seed is None else training_seed
        self._most_asked: dict[str, int] = {}
        self._settled: dict[str, int] = {}
        self._paces = scheduler.Paces(shared=True)

    @property
    def games(self) -> int:
        return sum(self._most_asked.values())

    def settle(self, settings: Sequence[Setting], run: Run, targets: Sequence[Target]) -> None:
        """Those of a version's tables that meet the targets in its run get no more games."""
        for setting, result in zip(settings, run.everything, strict=True):
            if miss([result], targets, partial=True).met:
                self._settled[self._name(self._lucky(setting))] = result.games

    def play_each(
        self, versions: Sequence[Sequence[Setting]], games: int, sound: Setting, trusted: Collection[int] = ()
    ) -> list[Run | BalanceError | None]:
        """Gives the error for a version that crashes the designer's code. `sound` is a setting that does not."""
        try:
            return list(self.play(versions, games, trusted))
        except WriteError:
            raise
        except BalanceError as error:
            # If this fails too, as when a cluster is lost, then no version is to blame.
            taught = self._runner.train([sound], self._training_seed, assess=False)
            scheduler.play(taught, self._study.seed, [Progress(1)], self._runner.pool)
            if len(versions) == 1:
                return [error]
        return [found for version in versions for found in self.play_each([version], games, sound, trusted)]

    def play(
        self, versions: Sequence[Sequence[Setting]], games: int, trusted: Collection[int] = ()
    ) -> list[Run | None]:
        """A table that several versions share is played once.

        The players of `trusted` table sizes are challenged only if those of another size are beaten.
        """
        taught = iter(self._taught([setting for version in versions for setting in version], trusted))
        versions = [[self._lucky(next(taught)) for _ in version] for version in versions]
        distinct = {self._name(setting): setting for version in versions for setting in version}
        progress = [Progress(self._games(setting, games)) for setting in distinct.values()]
        self._runner.play(list(distinct.values()), self._study.seed, progress, self._paces)
        reached = dict(zip(distinct, progress, strict=True))
        self._most_asked |= {name: max(each.played, self._most_asked.get(name, 0)) for name, each in reached.items()}

        def run(settings: Sequence[Setting]) -> Run:
            manifest = describe(self._study, settings, "sweep")
            return run_of(manifest, settings, [reached[self._name(each)] for each in settings])

        return [run(version) if version else None for version in versions]

    def _taught(self, settings: Sequence[Setting], trusted: Collection[int]) -> list[Setting]:
        train = partial(self._runner.train, seed=self._training_seed)
        if not trusted:
            return train(settings, assess=not self._is_search)
        taught = dict(zip(settings, train(settings, assess=False), strict=True))
        doubted = [each for each in settings if each.players not in trusted]
        taught |= zip(doubted, train(doubted), strict=True)
        records = (ensemble.record for each in taught.values() for ensemble in each.ensembles.values())
        return train(settings) if any(map(is_beaten, records)) else [taught[each] for each in settings]

    def _games(self, setting: Setting, games: int) -> int:
        """A longer retest would not narrow the spread of a learned player's trainings."""
        games = min(games, self._settled.get(self._name(setting), games))
        return min(games, self._study.games or games) if setting.learned else games

    def _lucky(self, setting: Setting) -> Setting:
        is_changed = self._is_search and setting.identity["rules"]
        return replace(setting, luck=setting.identity | {"rules": {}}) if is_changed else setting

    def _name(self, setting: Setting) -> str:
        return str([*setting.own_key(self._study.seed), *setting.plugin_hashes.values()])


def is_beaten(record: TrainingRecord) -> bool:
    """By a challenger or by a written strategy."""
    return bool(exploiter(record) or contenders(record))


def is_solved(player: Player, solved: str | None) -> bool:
    """Whether it is worked out afresh for each version, which is too slow for a search."""
    has_table = any(each.table for each in player.policies.values())
    return has_table and (player.plugin_hash is not None or player.identity == solved)


def must_keep_length(levers: Iterable[Lever], changes: Collection[str], targets: Sequence[Target]) -> bool:
    """Whether these changes may not alter the game's length by much. A far shorter game is often fairer, and no fix."""
    is_aimed = any(target.is_measure and target.name in LENGTH_MEASURES for target in targets)
    return not is_aimed and any(lever.name in changes and not lever.is_granted for lever in levers)


def keeps_length(before: Sequence[SettingResult], after: Sequence[SettingResult]) -> bool:
    """Whether each table's games stay about as long, under each style of play."""
    usual = {(each.table_key, each.setting.style): each.length for each in before}
    lengths = ((each.length, usual.get((each.table_key, each.setting.style), math.nan)) for each in after)
    return not any(abs(new - old) > _MOST_LENGTH_CHANGE * old for new, old in lengths)
