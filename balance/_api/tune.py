"""`tune`: from "it is broken" to "print this instead"."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from tabletop_balance._api.findings import Findings
from tabletop_balance._api.request import (
    GameSource,
    Names,
    Request,
    Scheduler,
    Settings,
    Sizes,
    Strategies,
    read_request,
)
from tabletop_balance._api.results import Results
from tabletop_balance._runs.output import output_folder, stored_study
from tabletop_balance._runs.runner import open_runner
from tabletop_balance._tune.repricing import Repricer, is_repricing
from tabletop_balance._tune.tuner import STUDY_FILE, Tuner
from tabletop_balance.analysis.results.comparison import changes_sheet, pair_up
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.reports.document import Document
from tabletop_balance.reports.documents import tuning
from tabletop_balance.reports.documents.tuning import Outcome
from tabletop_balance.simulate.shell import command_line


class Tuning(Findings):
    """Get one from `tune`."""

    def __init__(self, outcome: Outcome, candidates: Frame) -> None:
        self._outcome, self._candidates = outcome, candidates

    @property
    def met(self) -> bool:
        """Whether the proposal met every target in its retest."""
        return self._outcome.chosen.miss.met

    @property
    def changes(self) -> dict[str, object]:
        """The proposal, or the nearest miss, by setting. Empty means: change nothing."""
        return dict(self._outcome.chosen.changes)

    @cached_property
    def before(self) -> Results:
        return Results(self._outcome.finalists[0].run)

    @cached_property
    def after(self) -> Results:
        return Results(self._outcome.chosen.run)

    def _sheets(self) -> Mapping[str, Callable[[], Frame]]:
        return {
            "candidates": lambda: self._candidates,
            "changes": lambda: changes_sheet(pair_up(self.before._run, self.after._run)),
        }

    def _compose(self) -> Document:
        compose = tuning.repricing if self._outcome.chosen.run.worth else tuning.document
        return compose(self._outcome)


def tune(
    game: GameSource | None = None,
    *,
    allow: Settings | None = None,
    target: Names | None = None,
    players: Sizes | None = None,
    mode: Names | None = None,
    survivor: Strategies | None = None,
    killer: Strategies | None = None,
    strategy: Strategies | None = None,
    set: Settings | None = None,
    games: int | str | None = None,
    seed: int | None = None,
    margin: float | None = None,
    learned: bool | None = None,
    threads: int | None = None,
    scheduler: Scheduler | None = None,
    out: str | Path | None = None,
    report: bool | None = None,
    overwrite: bool | None = None,
    resume: bool | None = None,
    progress: bool = False,
) -> Tuning:
    """Searches for the smallest change that meets the targets in every setting of the study.

    `allow` maps settings, or patterns such as `start.*`, to the values that they may take. `target` is one or more of
    `characters`, `seats`, `teams`, `difficulty`, `cards` and `MEASURE=LOW..HIGH`.
    The other arguments are those of `sweep`.
    """
    return run_tuning(read_request(**locals()))


def run_tuning(request: Request) -> Tuning:
    asked = stored_study(request.study, request.options, "tune")
    tuner, options = Repricer(asked) if is_repricing(asked) else Tuner(asked), request.options
    with output_folder(options, tuner.writes, asked) as folder:
        with open_runner(options) as runner:
            proposal = tuner.propose(runner, folder, resume=options.resume)
        found = Tuning(proposal.outcome, proposal.candidates)
        if folder:
            found._write(folder, options.report, proposal.files())
        return found


def command_to_repeat(folder: Path) -> str:
    return command_line("balance", "sweep", folder / STUDY_FILE)
