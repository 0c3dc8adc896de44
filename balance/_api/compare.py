"""`compare`: what changed between two runs, and what it did."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tabletop_balance._api.findings import Findings
from tabletop_balance._api.results import TOURNAMENT, Results, load_run
from tabletop_balance._runs.output import RunOptions, new_folder, output_folder
from tabletop_balance.analysis.results.comparison import changes_sheet, pair_up
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.reports.document import Document
from tabletop_balance.reports.documents import comparison
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import as_path, same_file

if TYPE_CHECKING:
    from pandas import DataFrame


class Comparison(Findings):
    """Get one from `compare`."""

    def __init__(self, old: Results, new: Results) -> None:
        if TOURNAMENT in (old._run.manifest.kind, new._run.manifest.kind):
            raise BalanceError("only sweeps can be compared, and one of these is a tournament.")
        self._old, self._new = old._run, new._run
        self._pairs = pair_up(self._old, self._new)

    @cached_property
    def changes(self) -> "DataFrame":
        """A pandas frame, as in changes.csv."""
        return self.table("changes")

    def _sheets(self) -> Mapping[str, Callable[[], Frame]]:
        return {"changes": lambda: changes_sheet(self._pairs)}

    def _compose(self) -> Document:
        return comparison.document(self._old, self._new, self._pairs)


def compare(old: Results | str | Path, new: Results | str | Path) -> Comparison:
    """Each run is a `Results` or its folder."""
    for run in (old, new):
        if not isinstance(run, Results | str | os.PathLike):
            raise BalanceError(f"compare takes a sweep's results or its folder, not {type(run).__name__}.")
    return Comparison(*(run if isinstance(run, Results) else load_run(run) for run in (old, new)))


def compare_and_store(old: str | Path, new: str | Path, **given: object) -> Comparison:
    """`given` has the options of `balance compare`. Without `out`, it writes to a new folder."""
    found, options = compare(old, new), RunOptions.read(**given)
    if options.out and any(same_file(options.out, as_path(run, "a run")) for run in (old, new)):
        raise BalanceError(f"--out {given['out']} is one of the runs being compared. Choose another folder.")
    with output_folder(replace(options, out=options.out or new_folder("compare")), ["changes.csv"]) as folder:
        assert folder is not None
        found._write(folder, options.report)
    return found


def what_changed(found: Comparison) -> str:
    return f"{found._document.subtitle}."
