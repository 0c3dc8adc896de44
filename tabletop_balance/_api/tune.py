"""`tune`: from "it is broken" to "print this instead"."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from tabletop_balance._api.findings import Findings
from tabletop_balance._api.results import Results
from tabletop_balance._runs import runner
from tabletop_balance._runs.progress import display
from tabletop_balance._runs.request import output_folder, request
from tabletop_balance._runs.resume import advising_resume, stored_study
from tabletop_balance._study import grid as _planning
from tabletop_balance._study.file import study_text
from tabletop_balance._study.study import Study, anchored
from tabletop_balance._tune.journal import Stages, VersionPlayer, open_stages
from tabletop_balance._tune.levers import read_levers, read_targets, refuse_unmeasured
from tabletop_balance._tune.search import Search
from tabletop_balance._tune.trials import Trials, choose
from tabletop_balance.reports.document import Document
from tabletop_balance.reports.documents import tuning
from tabletop_balance.reports.documents.tuning import Outcome
from tabletop_balance.simulate.files import csv_bytes
from tabletop_balance.simulate.options import essence, shown
from tabletop_balance.simulate.results.comparison import changes_sheet, pair_up
from tabletop_balance.simulate.results.frames import Frame

STUDY_FILE = "tuned.toml"
# Unless the designer sets the games, a proposal that its retest leaves undecided gets this many times as many.
_RETEST_FACTORS = (4, 16)


class Tuning(Findings):
    """Get one from `tune`."""

    def __init__(self, outcome: Outcome, candidates: Frame) -> None:
        self._outcome, self._candidates = outcome, candidates

    @property
    def met(self) -> bool:
        """Whether the proposal met every target in its retest."""
        return self._outcome.chosen.miss.met

    @property
    def changes(self) -> dict[str, Any]:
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
        return tuning.document(self._outcome)


def tune(
    game: Any = None,
    *,
    allow: Mapping[str, Any] | None = None,
    target: Any = None,
    players: Any = None,
    mode: Any = None,
    survivor: Any = None,
    killer: Any = None,
    strategy: Any = None,
    set: Mapping[str, Any] | None = None,
    games: int | str | None = None,
    seed: int | None = None,
    margin: float | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    out: str | Path | None = None,
    report: bool | None = None,
    overwrite: bool | None = None,
    resume: bool | None = None,
    progress: bool = False,
) -> Tuning:
    """Searches for the smallest change that meets the targets in every setting of the study.

    `allow` maps settings, or patterns such as `start.*`, to the values that they may take. `target` is one or more of
    `characters`, `seats`, `cards` and `MEASURE=LOW..HIGH`. The other arguments are those of `sweep`.
    """
    given = {name: value for name, value in locals().items() if name != "progress"}
    study, how = request(given.pop("game"), given)
    return run_tuning(study, how, progress=progress)


def run_tuning(study: Study, how: Mapping[str, Any], *, progress: bool) -> Tuning:
    asked = stored_study(study, how, "tune")
    builder = _planning.only_builder(asked, asked.allow, "tune")
    games = asked.games or builder.entry.games
    longer = [] if asked.games else [games * factor for factor in _RETEST_FACTORS]
    study = dataclasses.replace(
        asked, games=games, precision=None, experiments=False, allow={}, target=None, compared=None
    )
    grid, settings = _planning.Grid(study, builder), _planning.plan(study, [builder])
    targets = read_targets(asked, builder, settings)
    levers = read_levers(asked, builder, settings, targets)
    decks = [value["file"] for value in builder.game.repairs(settings[0].rules).values()]
    fresh = dataclasses.replace(study, seed=(study.seed + 1) % 2**64)
    writes = ["candidates.csv", "changes.csv", STUDY_FILE]
    writes += [shown(value) for lever in levers for value in lever.values[1:] if shown(value) in decks]
    with (
        output_folder(how, writes, asked) as folder,
        advising_resume(folder, "tune"),
        runner.open_pool(how.get("threads"), how.get("scheduler")) as pool,
        display(progress) as shown_progress,
    ):
        runner.announce_files(settings, shown_progress)
        shown_progress.say("Searching")
        if any(target.is_measure for target in targets):
            (sample,) = VersionPlayer(study, pool, shown_progress, Stages(None)).play([settings], 1)
            assert sample is not None
            refuse_unmeasured(targets, sample)
        with open_stages(folder, runner.describe(asked, settings, "tune"), bool(how.get("resume"))) as stages:
            searching, retesting = (VersionPlayer(each, pool, shown_progress, stages) for each in (study, fresh))
            trials = Trials(grid, study, levers, targets, games, searching, retesting)
            search = trials.search
            versions = [search.unchanged, *search.finalists()]
            shown_progress.say(f"Retesting the best of {len(search.games):,} versions on a fresh seed")
            retested = trials.retest_all(versions, [games, *longer])
        finalists = list(retested.values())
        chosen = choose(finalists)
        tried = (len(search.games), search.possible, searching.games, search.exhaustive)
        found = Tuning(Outcome(targets, finalists, chosen, *tried, trials.crashes), _candidates(search))
        if folder:
            repeat = dataclasses.replace(fresh, games=chosen.run.results[0].games)
            changes = search.changes(list(retested)[finalists.index(chosen)])
            found._write(folder, how.get("report", True), _proposal(repeat, changes, builder.game.name, decks))
        return found


def _candidates(search: Search) -> Frame:
    rows = [
        {
            "changes": ", ".join(f"{key}={shown(value)}" for key, value in search.changes(version).items()),
            "size": search.size(version),
            "games": search.games[version],
            "miss": max(found.value, 0.0),
            "low": max(found.low, 0.0),
            "high": max(found.high, 0.0),
        }
        for version, found in sorted(
            search.misses.items(), key=lambda item: (max(item[1].value, 0), search.size(item[0]))
        )
    ]
    return Frame.of(rows)


def _proposal(study: Study, changes: Mapping[str, Any], game: str, decks: Sequence[str]) -> dict[str, bytes]:
    """The study file lies in another folder than the designer's files, so it names them in full."""
    typed, files = {}, {}
    for key, value in changes.items():
        typed[key] = shown(value) if shown(value) in decks else anchored(shown(value), study.folder)
        if shown(value) in decks:
            cards = essence(value)
            files[shown(value)] = csv_bytes(list(cards[0]), [list(card.values()) for card in cards])
    moved = study.in_full()
    proposal = dataclasses.replace(moved, game=moved.game or game, set={**moved.set, **typed})
    return files | {STUDY_FILE: study_text(proposal, "The proposal of `balance tune`, as it was retested.").encode()}
