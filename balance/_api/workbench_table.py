"""A draft being played for the page, in looks that each narrow its figures."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_records import Draft, Listener
from tabletop_balance._runs import runner, training
from tabletop_balance._runs.progress import Display
from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.enough import games_for_precision, games_worth_playing
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.reports import wording
from tabletop_balance.reports.render.html_rates import rate_groups
from tabletop_balance.simulate.engine import scheduler
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import Progress

# The only numbers of games at which figures are looked at. All looks share one risk, so any may be the last.
LOOKS = (500, 2_000, 8_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000)
_MOST_TIMES_USUAL = 6
_NARROW_ENOUGH = 0.005
_REMEMBERED = 200

# How far each table has been played, so that going back to one costs nothing.
Memory = dict[str, Progress]


def looks(bench: Workbench) -> list[int]:
    least, most = bench.game.first_chunk / 8, _MOST_TIMES_USUAL * bench.builder.entry.games
    return [games for games in LOOKS if least <= games <= most]


class LiveTable:
    """A draft being played."""

    def __init__(self, bench: Workbench, draft: Draft, memory: Memory, players_of: "LiveTable | None" = None) -> None:
        """With `players_of`, that table's learned players play here untrained for any difference."""
        self.study = bench.study(draft)
        self.setting: Setting = bench.setting(self.study).knowing(players_of.setting.learned if players_of else {})
        self.manifest = runner.describe(dataclasses.replace(self.study, folder=Path()), [self.setting], "sweep")
        self._looks, self._memory = looks(bench), memory
        self.name = repr((self.manifest.settings[0].stream, self.setting.plugin_hashes, self.manifest.ensemble_ids))
        self._reach(memory.get(self.name, Progress(0)))

    def _reach(self, progress: Progress) -> None:
        self.progress = progress
        self.run = Run(self.manifest, [progress.played], [progress.tallies], self.setting.ensembles)
        # The intervals hold together over every look at both of the tables on the page.
        self.played = dataclasses.replace(self.run.results[0], rows=self.run.results[0].rows * 2 * len(self._looks))
        self.run.everything = self.run.results = [self.played]
        self.groups = rate_groups(self.played) if progress.played else []

    @property
    def is_decided(self) -> bool:
        return all(row.verdict != statistics.UNDECIDED for group in self.groups for row in group.rows)

    @property
    def is_settled(self) -> bool:
        games = self.progress.played
        return bool(games) and self.is_decided and games_for_precision(self.played, _NARROW_ENOUGH) <= games

    @property
    def is_done(self) -> bool:
        games = self.progress.played
        # No number of games removes the difference between a learned player's trainings.
        is_spent = self.setting.learned and games and games_worth_playing(self.played, _NARROW_ENOUGH) <= games
        return self.is_settled or bool(is_spent) or games == self._looks[-1]

    def train(self, pool: scheduler.Pool, listener: Listener, *, assess: bool = False) -> None:
        """A verdict needs `assess`, by which the player is challenged too."""
        if not self.setting.learned:
            return
        trainer = training.open_trainer(self.study.seed, pool, Heard(listener))
        (self.setting,) = trainer.train([self.setting], assess=assess)
        self._reach(self.progress)

    def advance(self, pool: scheduler.Pool, listener: Listener) -> None:
        self.play_to(next(games for games in self._looks if games > self.progress.played), pool, listener)
        self._memory.pop(self.name, None)
        self._memory[self.name] = self.progress
        if len(self._memory) > _REMEMBERED:
            del self._memory[next(iter(self._memory))]

    def play_to(self, games: int, pool: scheduler.Pool, listener: Listener) -> None:
        progress = [dataclasses.replace(self.progress, target=games)]

        def step(_games: int) -> None:
            played = progress[0].played
            listener(*(("Playing", played / games) if played else ("Preparing the game", None)))

        scheduler.play([self.setting], self.study.seed, progress, pool, step)
        self._reach(progress[0])


class Heard(Display):
    """Passes on the progress of a search or a training."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.say("Searching")

    def say(self, activity: str, share: Callable[[], float] | None = None) -> None:
        self._activity, self._share, self._games = activity, share, 0

    def advance(self, games: int) -> None:
        self._games += games
        played = f": {wording.counted(self._games, 'game')}" if self._games else ""
        self._listener(self._activity + played, self._share() if self._share else None)
