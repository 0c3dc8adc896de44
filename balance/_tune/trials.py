"""Judges the versions that `tune` tries, retests the best, and picks one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tabletop_balance._runs import training
from tabletop_balance._study.grid import Grid
from tabletop_balance._study.study import Study
from tabletop_balance._tune.journal import VersionPlayer
from tabletop_balance._tune.levers import Lever, keeps_length, must_keep_length
from tabletop_balance._tune.search import Search, Version
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.targets import DIFFICULTY, Miss, Target, miss
from tabletop_balance.reports.documents.tuning import Crash, Finalist
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.policy import Player
from tabletop_balance.simulate.setting import Setting, Slot

# The smallest change would just touch the band's edge, where no retest can confirm it.
_HEADROOM = 0.1


class Trials:
    def __init__(
        self,
        grid: Grid,
        study: Study,
        levers: Sequence[Lever],
        targets: Sequence[Target],
        games: int,
        searching: VersionPlayer,
        retesting: VersionPlayer,
        unadapted: Sequence[Setting] | None = None,
    ) -> None:
        """With `unadapted`, the search trains nobody: written strategies play it, or else these tables' players."""
        self._levers, self._unadapted = levers, unadapted
        self._grid, self._study, self._targets = grid, study, targets
        self._searching, self._retesting = searching, retesting
        self._sound = self._quick_settings({})[0]
        self.search = Search(levers, games, self._judge)
        self._learns = True
        self.crashes: list[Crash] = []
        self._as_it_is: dict[VersionPlayer, dict[int | None, Sequence[SettingResult]]] = {searching: {}, retesting: {}}
        self.other_lengths: set[Version] = set()  # Left out for making the game much longer or shorter.

    def retest_all(self, versions: Sequence[Version], lengths: Sequence[int]) -> dict[Version, Finalist]:
        """Each gets the first of `lengths`. While the best is undecided, its undecided tables get the next."""
        finalists = {version: found for version in versions if (found := self._retest(version, lengths[0]))}
        for games in lengths[1:]:
            best = choose(list(finalists.values()))
            if not best.miss.met and not best.miss.failed:
                if games == lengths[-1] and _is_on_the_edge(best.miss, games / lengths[-2]):
                    break
                version = next(version for version, each in finalists.items() if each is best)
                if again := self._retest(version, games):
                    finalists[version] = again
                else:
                    del finalists[version]
        return finalists

    def _judge(self, versions: Sequence[Version], games: int, players: int | None) -> list[Miss | None]:
        every = (self._quick_settings(self.search.changes(each)) for each in versions)
        settings = [[each for each in version if players in (None, each.players)] for version in every]
        runs = self._play(self._searching, versions, settings, games)
        runs = [self._if_as_long(self._searching, *each, players) for each in zip(versions, runs, strict=True)]
        inner = [replace(each, headroom=_HEADROOM) if each == Target(DIFFICULTY) else each for each in self._targets]
        for version, run in zip(settings, runs, strict=True):
            if run:
                self._searching.settle(version, run, inner)
        targets = self._targets if self.search.unchanged in versions else inner
        return [miss(run.results, targets, partial=bool(players)) if run else None for run in runs]

    def _retest(self, version: Version, games: int) -> Finalist | None:
        settings = [
            each
            for each in self._grid.settings(self.search.changes(version))
            if self._learns or not each.learns_unasked
        ]
        try:
            (run,) = self._play(self._retesting, [version], [settings], games)
        except UnlearnableError as error:
            training.excuse(settings, error)
            self._learns = False
            return self._retest(version, games)
        if not (run := self._if_as_long(self._retesting, version, run)):
            self.search.misses.pop(version, None)
            return None
        self._retesting.settle(settings, run, self._targets)
        found = miss(run.results, self._targets)
        # The gap of a player that can be outplayed may be its own doing, so the others' gaps choose between versions.
        if (sound := [each for each in run.results if not each.slack]) and len(sound) < len(run.results):
            found = replace(found, value=max(miss(sound, self._targets, partial=True).value, found.low))
        return Finalist(self._typed(version), self.search.size(version), run, found)

    def _play(
        self, player: VersionPlayer, versions: Sequence[Version], settings: Sequence[Sequence[Setting]], games: int
    ) -> list[Run | None]:
        """A version that crashes is left out. Only a crash in the game as it is stops the search."""
        if self.search.unchanged in versions:
            return player.play(settings, games)
        played = player.play_each(settings, games, self._sound)
        for version, found in zip(versions, played, strict=True):
            if isinstance(found, BalanceError) and all(each.changes != self._typed(version) for each in self.crashes):
                self.crashes.append(Crash(self._typed(version), str(found)))
        return [None if isinstance(found, BalanceError) else found for found in played]

    def _if_as_long(
        self, player: VersionPlayer, version: Version, run: Run | None, players: int | None = None
    ) -> Run | None:
        if run and version == self.search.unchanged:
            self._as_it_is[player][players] = run.results
        is_bound = must_keep_length(self._levers, self.search.changes(version), self._targets)
        if run and is_bound and not keeps_length(self._as_it_is[player][players], run.results):
            self.other_lengths.add(version)
            return None
        return run

    def _typed(self, version: Version) -> dict[str, object]:
        return {key: shown(value) for key, value in self.search.changes(version).items()}

    def _quick_settings(self, changes: Mapping[str, Any]) -> list[Setting]:
        """Unless the designer named it, a style that each version must solve or learn waits for the retest."""
        try:
            settings = self._grid.settings(changes)
        except BalanceError:
            return []
        quick = [
            setting
            for setting in settings
            if not (setting.learns_unasked or (setting.learned and self._unadapted is not None))
            and not any(
                slot not in self._study.axes
                and not Slot.parse(slot).who
                and is_solved(player, self._grid.builder.entry.solved)
                for slot, player in setting.strategies.items()
            )
        ]
        learned = {each.players: each.learned for each in self._unadapted or ()}
        return quick or [each.knowing(learned.get(each.players, {})) for each in settings]


def _is_on_the_edge(found: Miss, growth: float) -> bool:
    """Whether so many times the games would most likely leave it undecided too."""
    return abs(found.value) * math.sqrt(growth) < (found.high - found.low) / 2


def choose(finalists: Sequence[Finalist]) -> Finalist:
    """The smallest change that luck cannot tell from the best. A larger one must not win on a lucky draw."""
    unchanged, nearest = finalists[0], min(finalists, key=lambda each: each.miss.value).miss
    if not unchanged.miss.failed or (nearest.failed and unchanged.miss.low <= nearest.high):
        return unchanged
    close = [each for each in finalists if each.miss.value <= max(0, (nearest.value + nearest.high) / 2)]
    return min(close, key=lambda each: (each.size, not each.miss.met, each.miss.value))


def is_solved(player: Player, solved: str | None) -> bool:
    has_table = any(each.table for each in player.policies.values())
    return has_table and (player.plugin_hash is not None or player.identity == solved)
