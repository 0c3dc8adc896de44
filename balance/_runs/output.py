"""The folder that a run writes to."""

import contextlib
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from tabletop_balance._runs.options import RunOptions
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.folder import Folder, claim
from tabletop_balance.analysis.results.ownership import FIGURES, REPORT
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import cannot_write

REPORT_FILES = (REPORT, f"{FIGURES}/")


def inputs_of(study: Study, options: RunOptions) -> list[Path]:
    return [file.absolute() for file in study.files()] + ([Path(options.study_file)] if options.study_file else [])


@contextlib.contextmanager
def output_folder(options: RunOptions, writes: Iterable[str], study: Study | None = None) -> Iterator[Folder | None]:
    """`writes` names the files that are to come, besides the report. The files that `study` reads are kept safe."""
    if options.out is None:
        yield None
        return
    with claim(
        options.out,
        overwrite=options.overwrite,
        resume=options.resume,
        writes=[*writes, *(REPORT_FILES if options.report else ())],
        inputs=inputs_of(study, options) if study else (),
    ) as folder:
        folder.options = options.remembered()
        yield folder


def new_folder(label: str) -> Path:
    """Made here, so that two runs started in one second get different ones."""
    stem = Path("results", f"{time.strftime('%Y-%m-%d-%H%M%S')}-{label}")
    for attempt in range(1, 10_000):
        folder = stem if attempt == 1 else stem.with_name(f"{stem.name}-{attempt}")
        try:
            folder.parent.mkdir(exist_ok=True)
            if not folder.exists():
                folder.mkdir()
                return folder
        except OSError as error:
            if not folder.exists():
                raise cannot_write(folder, error) from None
    raise BalanceError("cannot find a free name under results/. Choose one with --out.")
