"""One run of `tune`: its plan, which is checked before any work, then the search and the retest."""

import dataclasses
from collections.abc import Sequence

from tabletop_balance._runs import runner, training
from tabletop_balance._runs.progress import Display
from tabletop_balance._study import grid
from tabletop_balance._study.study import Study
from tabletop_balance._tune.aims import players_that_count, read_targets, refuse_unmeasured
from tabletop_balance._tune.journal import Stages, VersionPlayer, open_stages
from tabletop_balance._tune.levers import read_levers
from tabletop_balance._tune.proposal import STUDY_FILE, Proposal, candidates_of
from tabletop_balance._tune.trials import Trials, choose
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.reports.documents.tuning import Outcome
from tabletop_balance.simulate.engine.scheduler import Pool
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.setting import Setting

# Unless the designer sets the games, a proposal that its retest leaves undecided gets this many times as many.
_RETEST_FACTORS = (4, 16)
_GAMES_TO_PICK_A_STYLE = 10_000


class Tuner:
    def __init__(self, asked: Study) -> None:
        builder = grid.only_builder(asked, asked.allow, "tune")
        games = asked.games or builder.entry.games
        self._asked = asked
        self._lengths = [games] if asked.games else [games, *(games * factor for factor in _RETEST_FACTORS)]
        self._study = dataclasses.replace(
            asked, games=games, precision=None, experiments=False, allow={}, target=None, compared=None
        )
        self._grid, self._settings = grid.Grid(self._study, builder), grid.plan(self._study, [builder])
        self._targets = read_targets(asked, self._settings)
        self._levers = read_levers(asked, builder, self._settings, self._targets)
        self._decks = [value["file"] for value in builder.game.repairs(self._settings[0].rules).values()]

    @property
    def writes(self) -> list[str]:
        """The files that may come of it, besides the report."""
        values = (shown(value) for lever in self._levers for value in lever.values[1:])
        return ["candidates.csv", "changes.csv", STUDY_FILE, *(value for value in values if value in self._decks)]

    def propose(self, pool: Pool, shown_progress: Display, folder: Folder | None, *, resume: bool) -> Proposal:
        study, settings, targets = self._study, self._settings, self._targets
        runner.announce_files(settings, shown_progress)
        shown_progress.say("Searching")
        sampling = VersionPlayer(self._study, pool, shown_progress, Stages(None), is_search=True)
        written = [setting for setting in settings if not setting.learns_unasked]

        def sample(tables: Sequence[Setting], games: int) -> Run:
            try:
                (run,) = sampling.play([tables], games)
            except UnlearnableError as error:
                training.excuse(tables, error)
                return sample(written, games)
            assert run is not None
            return run

        if any(target.is_measure for target in targets):
            refuse_unmeasured(targets, sample(written, 1))
        table, whose, unadapted = self._grid, "", None
        if specs := players_that_count(study, settings, lambda: sample(settings, _GAMES_TO_PICK_A_STYLE)):
            study = dataclasses.replace(study, axes={**study.axes, table.builder.game.roles[0]: specs})
            table = grid.Grid(study, table.builder)
            whose = f"That is for {listing(specs)}: name other players with --strategy."
            # To train for each version is slow, so it takes the asking, or the lack of any strategy of the designer's.
            if any(player.plugin_hash for setting in written for player in setting.strategies.values()):
                unadapted = sampling.train([each for each in settings if each.learned]) if specs == [LEARNED] else []
        fresh = dataclasses.replace(study, seed=(study.seed + 1) % 2**64)
        with open_stages(folder, runner.describe(self._asked, self._settings, "tune"), resume) as stages:
            searching = VersionPlayer(study, pool, shown_progress, stages, is_search=True)
            retesting = VersionPlayer(fresh, pool, shown_progress, stages)
            trials = Trials(table, study, self._levers, targets, self._lengths[0], searching, retesting, unadapted)
            search = trials.search
            versions = [search.unchanged, *search.finalists()]
            shown_progress.say(f"Retesting the best of {search.tried:,} versions on a fresh seed")
            retested = trials.retest_all(versions, self._lengths)
        finalists = list(retested.values())
        chosen = choose(finalists)
        tried = (search.tried, search.possible, searching.games, search.exhaustive and not unadapted)
        game = fresh.game or self._grid.builder.game.name
        return Proposal(
            Outcome(targets, finalists, chosen, *tried, trials.crashes, whose, len(trials.other_lengths)),
            candidates_of(search),
            dataclasses.replace(fresh, game=game, games=max(each.games for each in chosen.run.results)),
            search.changes(list(retested)[finalists.index(chosen)]),
            self._decks,
        )
