"""A finished sweep or tournament, fresh or loaded from its folder."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from tabletop_balance import _catalog
from tabletop_balance._findings import Findings
from tabletop_balance.reports import sweep, tournament
from tabletop_balance.reports.document import Document
from tabletop_balance.simulate import contests, frames
from tabletop_balance.simulate.frames import Sheet
from tabletop_balance.simulate.game import Setting
from tabletop_balance.simulate.results import Run
from tabletop_balance.simulate.storage import Folder, claim

TOURNAMENT = "tournament"


class Results(Findings):
    """Get one from `sweep`, `tournament` or `load`."""

    def __init__(self, run: Run, settings: Sequence[Setting] = ()) -> None:
        self._run = run
        self._settings = settings  # Kept from a fresh run, since a notebook's strategies cannot be loaded again.

    @cached_property
    def win_rates(self) -> Any:
        """A pandas frame, as in win_rates.csv."""
        return self.table("win_rates")

    @cached_property
    def measures(self) -> Any:
        """A pandas frame, as in measures.csv."""
        return self.table("measures")

    @cached_property
    def cards(self) -> Any:
        """A pandas frame, as in cards.csv. It is empty for a game without a deck."""
        return self.table("cards") if "cards" in self.tables else Sheet(frames.SETTING_COLUMNS, []).frame()

    def save(self, folder: str | Path, *, overwrite: bool = False) -> Path:
        """Writes a results folder, without the report."""
        with claim(Path(folder).expanduser(), overwrite=overwrite) as claimed:
            claimed.finish(self._run, self._csv_files())
        self.folder = claimed.path
        return claimed.path

    def replay(self, number: int = 1, **where: object) -> str:
        """Tells game `number`, from 1, of the first setting whose columns have these values."""
        from tabletop_balance._replaying import replay

        return replay(self._run, self._settings, number, where)

    def _sheets(self) -> Mapping[str, Callable[[], Sheet]]:
        run = self._run
        if run.manifest.kind != TOURNAMENT:
            return frames.sheets(run)
        usual = {name: build for name, build in frames.sheets(run).items() if name in ("win_rates", "measures")}
        return {
            "tournament": lambda: contests.matrix_sheet(run),
            "ranking": lambda: contests.ranking_sheet(run),
            **usual,
        }

    def _compose(self) -> Document:
        is_tournament = self._run.manifest.kind == TOURNAMENT
        return tournament.document(self._run) if is_tournament else sweep.document(self._run, _catalog.chapter_for)


def load(folder: str | Path) -> Results:
    """Opens a results folder. Nothing is simulated, and none of the designer's code is run."""
    path = Path(folder).expanduser()
    results = Results(Folder(path).load())
    results.folder = path
    return results
