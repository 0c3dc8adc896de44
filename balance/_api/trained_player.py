"""What `learn` returns: a strategy, and the results of its own table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tabletop_balance._api.results import Results
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.reports.document import Document
from tabletop_balance.reports.documents import sweep
from tabletop_balance.simulate.errors import find_name
from tabletop_balance.simulate.learning.ensemble import Trained
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import Decision

LEARN = "learn"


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
