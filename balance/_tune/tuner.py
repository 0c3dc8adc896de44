"""One run of `tune`: its plan, which is checked before any work, the search, the retest, and what it hands back."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from tabletop_balance._runs.runner import Runner, describe, excuse
from tabletop_balance._study import grid
from tabletop_balance._study.file import study_text
from tabletop_balance._study.study import Study, anchored
from tabletop_balance._tune.aims import players_that_count, read_levers, read_targets, refuse_unmeasured
from tabletop_balance._tune.joint import joint_moves
from tabletop_balance._tune.versions import VersionPlayer, is_solved, keeps_length, must_keep_length
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.targets import DIFFICULTY, SEATS, Miss, Target, miss
from tabletop_balance.analysis.search import UNCHANGED, Lever, Move, Search, Version, changes_of
from tabletop_balance.reports.documents.tuning import Crash, Finalist, Outcome
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.setting import Setting, Slot
from tabletop_balance.simulate.spreadsheets.writer import file_of

STUDY_FILE = "tuned.toml"
# Unless the designer sets the games, a proposal that its retest leaves undecided gets this many times as many.
_RETEST_FACTORS = (4, 16)
# In plain play: the share of a sweep's games that a version gets, and how many times those a search gets.
_SHARE_OF_PLAIN_GAMES, _PLAIN_SEARCH, _LEAST_SEARCH = 1 / 8, 32, 2000
_GAMES_TO_PICK_A_STYLE = 10_000
# The smallest change would just touch the band's edge, where no retest can confirm it.
_HEADROOM = 0.1


@dataclass(frozen=True)
class Proposal:
    outcome: Outcome
    candidates: Frame
    study: Study  # As it was retested, without the changes.
    changes: Mapping[str, Any]
    decks: Sequence[str]  # Files that exist only as the game's own repairs.

    def files(self) -> dict[str, bytes]:
        """The study file lies in another folder than the designer's files, so it names them in full."""
        typed, files = {}, {}
        for key, value in self.changes.items():
            if shown(value) in self.decks:
                typed[key] = shown(value)
                files[shown(value)] = file_of(value)
            else:
                typed[key] = anchored(shown(value), self.study.folder)
        moved = self.study.in_full()
        changed = replace(moved, set={**moved.set, **typed})
        return files | {STUDY_FILE: study_text(changed, "The proposal of `balance tune`, as it was retested.").encode()}


class Tuner:
    def __init__(self, asked: Study, trained: Sequence[Setting] | None = None) -> None:
        """The learned players of `trained` tables play the search as they are, and learn only what is retested."""
        self._trained = trained
        builder = grid.only_builder(asked, asked.allow, "tune")
        study = replace(asked, precision=None, experiments=False, allow={}, target=None, compared=None)
        self._grid, self._settings = grid.Grid(study, builder), grid.plan(study, [builder])
        budget.announce(self._settings)
        games = asked.games or budget.games_at_all(self._settings, builder.entry.games, _SHARE_OF_PLAIN_GAMES)
        self._asked, self._study = asked, replace(study, games=games)
        self._lengths = [games] if asked.games else [games, *(games * factor for factor in _RETEST_FACTORS)]
        # The games that a search may play at a table. Only plain play sets a limit.
        is_slow = games < builder.entry.games and any(each.obstacles for each in self._settings)
        self._limit = _PLAIN_SEARCH * games if is_slow and not asked.games else math.inf
        if self._limit < _LEAST_SEARCH:
            raise BalanceError(
                f"{builder.game.title} is too slow in plain Python for a search. Make it compile, or give --games and "
                "let it take its time."
            )
        self._targets = read_targets(asked, self._settings)
        self._levers = read_levers(asked, builder, self._settings, self._targets)
        self._decks = [value["file"] for value in builder.game.repairs(self._settings[0].rules).values()]

    @property
    def writes(self) -> list[str]:
        """The files that may come of it, besides the report."""
        values = (shown(value) for lever in self._levers for value in lever.values[1:])
        return ["candidates.csv", "changes.csv", STUDY_FILE, *(value for value in values if value in self._decks)]

    def propose(self, runner: Runner, folder: Folder | None, *, resume: bool) -> Proposal:
        study, settings, targets = self._study, self._settings, self._targets
        runner.announce_files(settings)
        runner.display.say("Searching")
        sampling = VersionPlayer(runner, study, is_search=True)
        written = [setting for setting in settings if not setting.learns_unasked]

        def sample(tables: Sequence[Setting], games: int) -> Run:
            try:
                (run,) = sampling.play([tables], games)
            except UnlearnableError as error:
                excuse(tables, error)
                return sample(written, games)
            assert run is not None
            return run

        if any(target.is_measure for target in targets):
            refuse_unmeasured(targets, sample(written, 1))
        table, whose, unadapted = self._grid, "", self._trained
        is_plain = math.isfinite(self._limit)
        to_pick = min(_GAMES_TO_PICK_A_STYLE, self._lengths[0]) if is_plain else _GAMES_TO_PICK_A_STYLE
        if specs := players_that_count(study, settings, lambda: sample(settings, to_pick)):
            study = replace(study, axes={**study.axes, table.builder.game.roles[0]: specs})
            table = grid.Grid(study, table.builder)
            whose = f"That is for {listing(specs)}: name other players with --strategy."
            # To train for each version is slow, so it takes the asking, or the lack of any strategy of the designer's.
            if is_plain or any(player.plugin_hash for setting in written for player in setting.strategies.values()):
                learning = [each for each in settings if each.learned and specs == [LEARNED]]
                unadapted = runner.train(learning, study.seed, assess=False)
        fresh = replace(study, seed=(study.seed + 1) % 2**64)
        with runner.recording(folder, describe(self._asked, self._settings, "tune"), resume):
            searching = VersionPlayer(runner, study, is_search=True)
            retesting = VersionPlayer(runner, fresh, training_seed=study.seed if self._trained else None)
            trials = Trials(
                table, study, self._levers, targets, self._lengths[0], searching, retesting, unadapted, self._limit
            )
            versions = [UNCHANGED, *trials.find()]
            runner.display.say(f"Retesting the best of {len(trials.tried):,} versions on a fresh seed")
            retested = trials.retest_all(versions, self._lengths)
        finalists = list(retested.values())
        chosen = choose(finalists)
        tried = (len(trials.tried), trials.search.possible, searching.games, trials.search.exhaustive and not unadapted)
        game = fresh.game or self._grid.builder.game.name
        return Proposal(
            Outcome(targets, finalists, chosen, *tried, trials.crashes, whose, len(trials.other_lengths)),
            trials.candidates(),
            replace(fresh, game=game, games=max(each.games for each in chosen.run.results)),
            trials.changes(list(retested)[finalists.index(chosen)]),
            self._decks,
        )


class Trials:
    """Judges the versions that the search tries, and retests the best."""

    def __init__(
        self,
        tables: grid.Grid,
        study: Study,
        levers: Sequence[Lever],
        targets: Sequence[Target],
        games: int,
        searching: VersionPlayer,
        retesting: VersionPlayer,
        unadapted: Sequence[Setting] | None = None,
        limit: float = math.inf,
    ) -> None:
        """With `unadapted`, the search trains nobody: written strategies play it, or else these tables' players."""
        self._levers, self._games, self._unadapted = levers, games, unadapted
        self._grid, self._study, self._targets = tables, study, targets
        self._searching, self._retesting = searching, retesting
        self._sound = self._quick_settings({})[0]
        self.search, self._limit = Search(levers, self._judge, games, limit), limit
        self._joint: Sequence[Move] = ()
        self.tried: set[Version] = set()
        self._learns = True
        self.crashes: list[Crash] = []
        self._as_it_is: dict[VersionPlayer, dict[int | None, Sequence[SettingResult]]] = {searching: {}, retesting: {}}
        self.other_lengths: set[Version] = set()  # Left out for making the game much longer or shorter.

    def changes(self, version: Version) -> dict[str, Any]:
        return changes_of(version, self._levers)

    def find(self) -> list[Version]:
        """The changes that are worth a retest. One is sought only for a game that is shown to need it."""
        self.search.race([UNCHANGED])
        if not self.search.misses[UNCHANGED].failed:
            return []
        self._add_joint_moves()
        search = self.search
        # Levers for different table sizes do not interact, so each size is searched by itself.
        sizes = sorted({lever.players for lever in self._levers if lever.players})
        if combined := UNCHANGED.union(*map(self._best_at, sizes)):
            search.race([combined])
            if combined in search.misses and search.misses[combined].value <= 0 and not search.exhaustive:
                return [combined]
        self._explore(search)
        return search.finalists()

    def _add_joint_moves(self) -> None:
        """They follow the seats' gaps, so the search starts again once those are known."""
        results = self._as_it_is[self._searching][None]
        if Target(SEATS) in self._targets and miss(results, [Target(SEATS)], partial=True).failed:
            self._levers, self._joint = joint_moves(self._levers, results, self._grid.builder)
            self.search = Search(self._levers, self._judge, self._games, self._limit, self._joint)
            self.search.race([UNCHANGED])

    def _explore(self, search: Search) -> None:
        if math.isinf(self._limit):
            search.explore()
        else:
            search.climb(UNCHANGED)

    def _best_at(self, players: int) -> Version:
        levers = [lever for lever in self._levers if lever.players == players]
        search = Search(levers, partial(self._judge, players=players), self._games, self._limit, self._joint)
        search.race([UNCHANGED])
        self._explore(search)
        # Left as it is on the target's edge, one size would keep the whole proposal undecided.
        sure = [each for each, found in search.misses.items() if each != UNCHANGED or found.met]
        return search.ranked(sure or search.misses)[0]

    def candidates(self) -> Frame:
        search, rows = self.search, []
        for version in search.ranked(search.misses):
            changes = ", ".join(f"{key}={value}" for key, value in self._typed(version).items())
            found = search.misses[version]
            rows.append(
                {"changes": changes, "size": search.size(version), "games": search.games[version]}
                | {"miss": max(found.value, 0.0), "low": max(found.low, 0.0), "high": max(found.high, 0.0)}
            )
        return Frame.of(rows)

    def retest_all(self, versions: Sequence[Version], lengths: Sequence[int]) -> dict[Version, Finalist]:
        """Each gets the first of `lengths`. While the best is undecided, its undecided tables get the next."""
        finalists = {version: found for version in versions if (found := self._retest(version, lengths[0]))}
        for games in lengths[1:]:
            best = choose(list(finalists.values()))
            if not best.miss.met and not best.miss.failed:
                if games == lengths[-1] and _is_on_the_edge(best.miss, games / lengths[-2]):
                    break
                version = next(version for version, each in finalists.items() if each is best)
                if again := self._retest(version, games):
                    finalists[version] = again
                else:
                    del finalists[version]
        return finalists

    def _judge(self, versions: Sequence[Version], games: int, players: int | None = None) -> list[Miss | None]:
        self.tried.update(versions)
        every = (self._quick_settings(self.changes(each)) for each in versions)
        settings = [[each for each in version if players in (None, each.players)] for version in every]
        runs = self._play(self._searching, versions, settings, games)
        runs = [self._if_as_long(self._searching, *each, players) for each in zip(versions, runs, strict=True)]
        inner = [replace(each, headroom=_HEADROOM) if each == Target(DIFFICULTY) else each for each in self._targets]
        for version, run in zip(settings, runs, strict=True):
            if run:
                self._searching.settle(version, run, inner)
        targets = self._targets if UNCHANGED in versions else inner
        return [miss(run.results, targets, partial=bool(players)) if run else None for run in runs]

    def _retest(self, version: Version, games: int) -> Finalist | None:
        settings = [
            each for each in self._grid.settings(self.changes(version)) if self._learns or not each.learns_unasked
        ]
        try:
            (run,) = self._play(self._retesting, [version], [settings], games)
        except UnlearnableError as error:
            excuse(settings, error)
            self._learns = False
            return self._retest(version, games)
        if not (run := self._if_as_long(self._retesting, version, run)):
            self.search.misses.pop(version, None)
            return None
        self._retesting.settle(settings, run, self._targets)
        found = miss(run.results, self._targets)
        # The gap of a player that can be outplayed may be its own doing, so the others' gaps choose between versions.
        if (sound := [each for each in run.results if not each.slack]) and len(sound) < len(run.results):
            found = replace(found, value=max(miss(sound, self._targets, partial=True).value, found.low))
        return Finalist(self._typed(version), self.search.size(version), run, found)

    def _play(
        self, player: VersionPlayer, versions: Sequence[Version], settings: Sequence[Sequence[Setting]], games: int
    ) -> list[Run | None]:
        """A version that crashes is left out. Only a crash in the game as it is stops the search."""
        if UNCHANGED in versions:
            return player.play(settings, games)
        played = player.play_each(settings, games, self._sound)
        for version, found in zip(versions, played, strict=True):
            if isinstance(found, BalanceError) and all(each.changes != self._typed(version) for each in self.crashes):
                self.crashes.append(Crash(self._typed(version), str(found)))
        return [None if isinstance(found, BalanceError) else found for found in played]

    def _if_as_long(
        self, player: VersionPlayer, version: Version, run: Run | None, players: int | None = None
    ) -> Run | None:
        if run and version == UNCHANGED:
            self._as_it_is[player][players] = run.results
        is_bound = must_keep_length(self._levers, self.changes(version), self._targets)
        if run and is_bound and not keeps_length(self._as_it_is[player][players], run.results):
            self.other_lengths.add(version)
            return None
        return run

    def _typed(self, version: Version) -> dict[str, object]:
        return {key: shown(value) for key, value in self.changes(version).items()}

    def _quick_settings(self, changes: Mapping[str, Any]) -> list[Setting]:
        """Unless the designer named it, a style that each version must solve or learn waits for the retest."""
        try:
            settings = self._grid.settings(changes)
        except BalanceError:
            return []
        quick = [
            setting
            for setting in settings
            if not (setting.learns_unasked or (setting.learned and self._unadapted is not None))
            and not any(
                slot not in self._study.axes
                and not Slot.parse(slot).who
                and is_solved(player, self._grid.builder.entry.solved)
                for slot, player in setting.strategies.items()
            )
        ]
        learned = {each.players: each.learned for each in self._unadapted or ()}
        return quick or [each.knowing(learned.get(each.players, {})) for each in settings]


def _is_on_the_edge(found: Miss, growth: float) -> bool:
    """Whether so many times the games would most likely leave it undecided too."""
    return abs(found.value) * math.sqrt(growth) < (found.high - found.low) / 2


def choose(finalists: Sequence[Finalist]) -> Finalist:
    """The smallest change that luck cannot tell from the best. A larger one must not win on a lucky draw."""
    unchanged, nearest = finalists[0], min(finalists, key=lambda each: each.miss.value).miss
    if not unchanged.miss.failed or (nearest.failed and unchanged.miss.low <= nearest.high):
        return unchanged
    close = [each for each in finalists if each.miss.value <= max(0, (nearest.value + nearest.high) / 2)]
    return min(close, key=lambda each: (each.size, not each.miss.met, each.miss.value))
