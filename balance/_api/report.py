"""`balance report`: renders a stored run again."""

from collections.abc import Sequence
from pathlib import Path

from tabletop_balance._api.load import load
from tabletop_balance.analysis.results.folder import claim
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import as_path, same_file


def write_report(folder: str | Path, formats: Sequence[str] = (), out: str | Path | None = None) -> list[Path]:
    """The files that were written."""
    results, target = load(folder), as_path(out or folder, "--out")
    formats = tuple(dict.fromkeys(formats)) or ("pdf", "png")
    with claim(target, overwrite=True) as claimed:
        if not same_file(target, as_path(folder, "DIR")) and (claimed.is_unfinished or claimed.holds_results):
            raise BalanceError(f"{target} already holds a run or a report. Choose another --out.")
        return list(claimed.add(results._report_files(formats)))
