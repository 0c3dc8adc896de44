"""A finished sweep, tournament or training, fresh or loaded from its folder."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from tabletop_balance._api.findings import Findings
from tabletop_balance._api.replay import first_games, replay
from tabletop_balance._catalog import index
from tabletop_balance._runs.progress import display
from tabletop_balance._study.readers import blaming, switch
from tabletop_balance.analysis.results import frames
from tabletop_balance.analysis.results import tournament as contests
from tabletop_balance.analysis.results.folder import Folder, Replays, claim, ensemble_file
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.analysis.results.manifest import Manifest
from tabletop_balance.analysis.results.ownership import LEARNED, REPLAYS, RUN, TALLIES
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.reports.document import Document
from tabletop_balance.reports.documents import sweep, tournament
from tabletop_balance.simulate.columns import SETTING_COLUMNS
from tabletop_balance.simulate.errors import find_name
from tabletop_balance.simulate.files import as_path
from tabletop_balance.simulate.learning.ensemble import Trained
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import Decision

if TYPE_CHECKING:
    from pandas import DataFrame

TOURNAMENT = "tournament"
LEARN = "learn"


class _LiveSettings(tuple[Setting, ...]):
    """They hold code, so a pickle leaves them out. A replay then finds the code by its file, as a stored run's does."""

    __slots__ = ()

    def __reduce__(self) -> tuple[object, ...]:
        return tuple, ()

    def __deepcopy__(self, _memo: object) -> "_LiveSettings":
        return self


class Results(Findings):
    """Get one from `sweep`, `tournament` or `load`."""

    def __init__(self, run: Run, settings: Sequence[Setting] = (), inputs: Sequence[Path] = ()) -> None:
        self._run, self._inputs = run, inputs
        # Kept from a fresh run, since a notebook's strategies cannot be loaded again.
        self._settings: Sequence[Setting] = _LiveSettings(settings)
        self._replays: Replays = {}  # Those that its folder keeps.

    @cached_property
    def win_rates(self) -> "DataFrame":
        """A pandas frame, as in win_rates.csv."""
        return self.table("win_rates")

    @cached_property
    def measures(self) -> "DataFrame":
        """A pandas frame, as in measures.csv."""
        return self.table("measures")

    @cached_property
    def cards(self) -> "DataFrame":
        """A pandas frame, as in cards.csv. It is empty for a game without a deck."""
        return self.table("cards") if "cards" in self.tables else Frame(SETTING_COLUMNS, []).frame()

    def save(self, folder: str | Path, *, overwrite: bool = False) -> Path:
        """Writes a results folder, without the report."""
        with blaming("overwrite"):
            overwrite = switch(overwrite)
        with claim(as_path(folder, "a folder"), overwrite=overwrite, inputs=self._inputs) as claimed:
            self._finish(claimed)
        self.folder = claimed.path
        return claimed.path

    def replay(self, number: int = 1, *, seat: int | None = None, **where: object) -> str:
        """Tells game `number`, from 1, of the first setting whose columns have these values.

        With a `seat`, also from 1, it tells only what that seat saw.
        """
        return replay(self._run, self._settings, self._replays, number, seat, where)

    def _finish(self, folder: Folder, *, with_report: bool = False, progress: bool = False) -> None:
        with display(progress) as shown:
            self._replays = self._replays or first_games(self._run, self._settings, shown)
        folder.finish(self._run, self._replays, self._csv_files() | (self._report_files() if with_report else {}))

    def _sheets(self) -> Mapping[str, Callable[[], Frame]]:
        run = self._run
        if run.manifest.kind != TOURNAMENT:
            return frames.sheets(run)
        usual = {name: build for name, build in frames.sheets(run).items() if name in ("win_rates", "measures")}
        return {
            "tournament": lambda: contests.matrix_sheet(run),
            "ranking": lambda: contests.ranking_sheet(run),
            **usual,
        }

    @property
    def _explored(self) -> Sequence[SettingResult]:
        return () if self._run.manifest.kind == TOURNAMENT else self._run.results

    def _compose(self) -> Document:
        is_tournament = self._run.manifest.kind == TOURNAMENT
        return tournament.document(self._run) if is_tournament else sweep.document(self._run, index.chapter_for)


def files_of(manifest: Manifest) -> list[str]:
    """What a run will write, as far as can be told before it is played. The rest is checked when it is written."""
    tables = ["win_rates", "measures"]
    if manifest.kind == TOURNAMENT:
        tables += ["tournament", "ranking"]
    else:
        tables.append("histograms")
        tables += [name for each in manifest.settings for name in (["experiments"] if each.experiment else each.tables)]
    players = [f"{LEARNED}/", *map(ensemble_file, manifest.ensemble_ids)] if manifest.ensemble_ids else []
    return [RUN, TALLIES, REPLAYS, *players, *(f"{name}.csv" for name in dict.fromkeys(tables))]


def load_run(folder: str | Path) -> Results:
    stored = Folder(as_path(folder, "a results folder"))
    results = Results(stored.load())
    results.folder, results._replays = stored.path, stored.replays()
    return results


class TrainedPlayer(Results, Trained):
    """Get one from `learn` or `load`. Pass it wherever a strategy goes."""

    def __init__(self, run: Run, settings: Sequence[Setting] = (), inputs: Sequence[Path] = ()) -> None:
        super().__init__(run, settings, inputs)
        (self._ensemble,) = run.ensembles.values()

    @property
    def name(self) -> str:
        """In the `strategy` column of results. Equal names play alike."""
        return self._ensemble.name

    def chances(
        self,
        decision: Decision | str | int,
        view: object,
        allowed: object = None,
        seat: int = 0,
        character: int | str = 0,
    ) -> np.ndarray[tuple[int], np.dtype[np.float64]]:
        """The chance that it picks each option, as the first of its trainings plays.

        `allowed` has True or False for each option. Seats count from 0, and a character is a name or its number.
        """
        if isinstance(character, str):
            result = self._run.results[0]
            names = result.setting.characters or result.game.characters
            character = names.index(find_name(character, names, "character"))
        name = decision.name if isinstance(decision, Decision) else decision
        return self._ensemble.chances(name, view, allowed, seat, character)

    def _compose(self) -> Document:
        return sweep.learning(self._run)


class Check(NamedTuple):
    outcome: Literal["passed", "failed", "undecided"]
    sentence: str


def check(results: Results) -> Check:
    """`--check`: one answer for a whole sweep."""
    return Check(*sweep.outcome_of(results._run))
