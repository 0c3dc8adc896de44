"""`load` and `balance report`: they open a results folder of any kind, and render it again."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tabletop_balance._api.results import LEARN, Results, TrainedPlayer, load_run
from tabletop_balance.analysis.results.folder import Folder, claim
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import as_path, same_file

if TYPE_CHECKING:
    from tabletop_balance._api.playtests import Playtests


def load(folder: str | Path) -> "Results | Playtests":
    """Opens a results folder. Nothing is simulated, and none of the designer's code is run."""
    stored = Folder(as_path(folder, "a results folder"))
    if not stored.holds_playtests:
        results = load_run(folder)
        if results._run.manifest.kind == LEARN:
            player = TrainedPlayer(results._run)
            player.folder, player._replays = results.folder, results._replays
            return player
        return results
    # Their model needs parts of SciPy that are slow to import.
    from tabletop_balance._api.playtests import Playtests
    from tabletop_balance.analysis.playtests.record import Record

    found = Playtests(stored.load_playtests(Record.from_json))
    found.folder = stored.path
    return found


def write_report(folder: str | Path, formats: Sequence[str] = (), out: str | Path | None = None) -> list[Path]:
    """The files that were written."""
    results, target = load(folder), as_path(out or folder, "--out")
    formats = tuple(dict.fromkeys(formats)) or ("pdf", "png")
    with claim(target, overwrite=True) as claimed:
        if not same_file(target, as_path(folder, "DIR")) and (claimed.is_unfinished or claimed.holds_results):
            raise BalanceError(f"{target} already holds a run or a report. Choose another --out.")
        return list(claimed.add(results._report_files(formats)))
