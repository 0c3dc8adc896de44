"""`load`: opens a results folder of any kind."""

from pathlib import Path
from typing import TYPE_CHECKING

from tabletop_balance._api.results import Results, load_run
from tabletop_balance._api.trained_player import LEARN, TrainedPlayer
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.simulate.files import as_path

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
