"""`playtests`: what logs of real games show, alone or beside a simulation."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabletop_balance._api.findings import Findings
from tabletop_balance._api.results import Results, load_run
from tabletop_balance._runs.output import REPORT_FILES, RunOptions, new_folder
from tabletop_balance._study.parameters import PARAMETERS, Kind, names_of
from tabletop_balance._study.readers import as_list
from tabletop_balance.analysis.playtests.analysis import Analysis
from tabletop_balance.analysis.playtests.log import read_logs
from tabletop_balance.analysis.playtests.record import Record
from tabletop_balance.analysis.results.folder import PLAYTESTS, claim
from tabletop_balance.analysis.results.formats import sealed
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.analysis.results.ownership import RUN
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.reports.document import Document
from tabletop_balance.reports.playtests.report import document
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import as_path, same_file

if TYPE_CHECKING:
    from pandas import DataFrame


class Playtests(Findings):
    """Get one from `playtests` or `load`."""

    def __init__(self, record: Record) -> None:
        self._analysis = Analysis(record)

    @cached_property
    def win_rates(self) -> "DataFrame":
        """A pandas frame, as in win_rates.csv."""
        return self.table("win_rates")

    def _sheets(self) -> Mapping[str, Callable[[], Frame]]:
        return self._analysis.sheets()

    def _compose(self) -> Document:
        return document(self._analysis)


def playtests(
    logs: str | Path | Iterable[str | Path],
    *,
    game: str | None = None,
    against: Results | str | Path | None = None,
    column: Mapping[str, str] | None = None,
    sheet: str | None = None,
    lowest_wins: bool | None = None,
    names: bool | None = None,
    margin: float | None = None,
    out: str | Path | None = None,
    overwrite: bool | None = None,
    report: bool | None = None,
) -> Playtests:
    """Reads logs of real games: CSV, XLSX, BG Stats' JSON or BoardGameGeek's XML.

    `against` is a sweep's results or its folder. `column` gives your own headings by field, as in
    `{"character": "Totem"}`. Players' names are left out unless `names` is true. Nothing is written without `out`.
    """
    return run_playtests(
        logs,
        game=game,
        against=against,
        column=column,
        sheet=sheet,
        lowest_wins=lowest_wins,
        names=names,
        margin=margin,
        out=out,
        overwrite=overwrite,
        report=report,
    )


def run_playtests(logs: object, *, needs_folder: bool = False, **given: object) -> Playtests:
    """`given` is by the names in `PARAMETERS`, and None means not given."""
    options = RunOptions.read(**{name: given.pop(name, None) for name in names_of(Kind.RUN)})
    asked: dict[str, Any] = {name: PARAMETERS[name].read(each) for name, each in given.items() if each is not None}
    files = [_log_name(each) for each in as_list(logs)]
    record = read_logs(
        files,
        game=asked.get("game"),
        against=_run_of(asked["against"], options.out) if "against" in asked else None,
        columns=asked.get("column"),
        sheet=asked.get("sheet"),
        lowest_wins=asked.get("lowest_wins", False),
        show_names=asked.get("names", False),
        margin=asked.get("margin", 1.0),
    )
    found = Playtests(record)
    if needs_folder and not options.out:
        options = replace(options, out=new_folder(PLAYTESTS))
    if options.out:
        writes = [RUN, *(f"{name}.csv" for name in found.tables), *(REPORT_FILES if options.report else ())]
        inputs = [Path(each).expanduser() for each in files]
        with claim(options.out, overwrite=options.overwrite, writes=writes, inputs=inputs) as folder:
            found._write(folder, options.report, {RUN: sealed({"kind": PLAYTESTS, **record.to_json()})})
    return found


def _log_name(typed: object) -> str:
    if not isinstance(typed, str | os.PathLike):
        raise BalanceError(f"a log is given by its file's name, not as {type(typed).__name__}. Save it as a CSV file.")
    return str(os.fspath(typed))


def _run_of(against: object, out: Path | None) -> Run:
    if isinstance(against, str | os.PathLike):
        against = load_run(as_path(against, "against"))
    if not isinstance(against, Results):
        raise BalanceError(f"against takes a sweep's results or its folder, not {type(against).__name__}.")
    if out and against.folder and same_file(out, against.folder):
        raise BalanceError(f"--out {out} is the run that the log is set against. Choose another folder.")
    return against._run
