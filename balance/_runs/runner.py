"""Takes planned settings to results: it trains and plays on a pool, shows the progress, and does no job twice."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tabletop_balance._runs.output import RunOptions, is_resumed
from tabletop_balance._runs.progress import Display, display
from tabletop_balance._study.readers import MOST_GAMES
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.manifest import GameRecord, Manifest, SettingRecord
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.scores import scores_of
from tabletop_balance.analysis.results.statistics import Figure
from tabletop_balance.reports.wording import counted
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.engine import scheduler
from tabletop_balance.simulate.engine.scheduler import Paces, Pool
from tabletop_balance.simulate.engine.store import Games, JobStore
from tabletop_balance.simulate.engine.threads import Threads
from tabletop_balance.simulate.errors import BalanceError, warn
from tabletop_balance.simulate.files import WriteError
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.policy import Learned
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.reader import FileValue
from tabletop_balance.simulate.tallies import Progress

if TYPE_CHECKING:
    from tabletop_balance.simulate.engine.trainer import Trainer

FIRST_LOOK = 1 / 16  # Of the most games that a learned player may get.
_PILOT_GAMES = 2000
_SECONDS_BETWEEN_CHECKPOINTS = 1.5
_REACHES_IN_MARGIN, _LEAST_GROWTH, _MOST_GROWTH = 4, 1.1, 3


@contextlib.contextmanager
def open_pool(options: RunOptions) -> Iterator[Pool]:
    pool: Pool
    if options.scheduler is None:
        pool = Threads(options.threads)
    else:
        from tabletop_balance.simulate.engine.cluster import Cluster

        pool = Cluster(options.scheduler)
    try:
        yield pool
    finally:
        pool.close()


@contextlib.contextmanager
def open_runner(options: RunOptions) -> Iterator["Runner"]:
    with open_pool(options) as pool, display(options.progress) as shown:
        yield Runner(pool, shown)


class Runner:
    def __init__(self, pool: Pool, shown: Display, store: JobStore | None = None) -> None:
        self.pool, self.display, self.store = pool, shown, store or JobStore()
        self._announced: set[str] = set()

    @contextlib.contextmanager
    def recording(self, folder: Folder | None, manifest: Manifest, resume: bool) -> Iterator[None]:
        """Keeps the jobs done meanwhile in the folder. A resumed run takes the same steps, and finds them there."""
        if not folder:
            yield
            return
        if not (is_resumed(folder, manifest, resume) and folder.is_unfinished):
            folder.begin(manifest)
        self.store = JobStore(folder.jobs)
        try:
            yield
        except BalanceError as error:
            # A run that is refused before its first game leaves the folder as it was found.
            if not isinstance(error, WriteError) and not self.store.has_games:
                folder.abandon()
            raise

    def trainer(self, seed: int) -> "Trainer":
        from tabletop_balance.simulate.engine.trainer import Trainer

        return Trainer(self.pool, seed, self.display.advance, self.store, self.display.say)

    def train(
        self, settings: Sequence[Setting], seed: int, *, assess: bool = True, look_ahead: bool = False
    ) -> list[Setting]:
        """The settings with their learned players trained, as by `Trainer.train`."""
        if not any(setting.learned for setting in settings):
            return list(settings)
        return self.trainer(seed).train(settings, assess=assess, look_ahead=look_ahead)

    def play(
        self, settings: Sequence[Setting], seed: int, progress: list[Progress], paces: Paces | None = None
    ) -> None:
        """Brings each entry of `progress` to its target. It saves every few seconds, and when it ends in any way."""
        jobs = [Games.of(setting, seed, each.target) for setting, each in zip(settings, progress, strict=True)]
        progress[:] = saved = [self.store.progress(job) for job in jobs]
        saved_at = time.monotonic()

        def save() -> None:
            nonlocal saved, saved_at
            entries = zip(jobs, progress, saved, strict=True)
            self.store.put_progress((job, now) for job, now, before in entries if now is not before)
            # Counted from here, so that a slow disk cannot crowd out the games.
            saved, saved_at = list(progress), time.monotonic()

        def step(games: int) -> None:
            self.display.advance(games)
            if games and time.monotonic() > saved_at + _SECONDS_BETWEEN_CHECKPOINTS:
                save()

        try:
            scheduler.play(settings, seed, progress, self.pool, step, paces=paces)
        except BaseException:
            with contextlib.suppress(WriteError):  # The last checkpoint stands, and the first error is the news.
                save()
            raise
        save()

    def looks(
        self,
        manifest: Manifest,
        settings: Sequence[Setting],
        progress: list[Progress],
        next_targets: Callable[[Run], Sequence[int]],
        together: int = 1,
    ) -> Iterator[Run]:
        """The results so far, each time that every setting has reached its target, until no target rises.

        Since those are the only moments at which anything is decided, no result depends on timing.
        """
        paces = Paces()
        while any(each.played < each.target for each in progress):
            self.play(settings, manifest.seed, progress, paces)
            run = run_of(manifest, settings, progress, together)
            progress[:] = (replace(each, target=games) for each, games in zip(progress, next_targets(run), strict=True))
            yield run

    def run(self, manifest: Manifest, settings: Sequence[Setting], games: Sequence[int]) -> Run:
        """Plays `games` of each setting. With a precision in the manifest, they are the most it may play.

        So they are for a learned player, in a sweep that names no number of games.
        """
        targets, seed = _Targets(manifest, settings, games), manifest.seed
        self.announce_files(settings)
        if any(setting.learned for setting in settings):
            self.display.say("Checking the game")
            self._try_out([pair for pair in zip(settings, targets.first, strict=True) if not pair[0].learned], seed)
            settings = self.train(settings, seed, look_ahead=True)
            if not (manifest.precision or "games" in manifest.study):
                games = [
                    min(budget.games(each, most), budget.searched_games(each)) if each.learned else most
                    for each, most in zip(settings, games, strict=True)
                ]
                targets = _Targets(manifest, settings, games)
        progress = [Progress(each) for each in targets.first]
        self._announce(settings, progress, targets.open_limits)
        self._try_out(list(zip(settings, targets.first, strict=True)), seed)
        for look in self.looks(manifest, settings, progress, targets.after):
            run = look
            if manifest.precision:
                self._announce(settings, progress, targets.open_limits)
        return run

    def _try_out(self, targets: Sequence[tuple[Setting, int]], seed: int) -> None:
        """Code whose games are all kept is not even loaded."""
        jobs = ((setting, Games.of(setting, seed, target)) for setting, target in targets)
        unplayed = [setting for setting, job in jobs if not self.store.get(job.key, is_cached=job.is_cached)]
        scheduler.try_out(unplayed, seed, self.pool, self.display.advance)

    def announce_files(self, settings: Sequence[Setting]) -> None:
        values = (value for setting in settings for value in setting.rules.values())
        for summary in (value.summary for value in values if isinstance(value, FileValue)):
            if summary not in self._announced:
                self._announced.add(summary)
                self.display.note(summary)

    def _announce(self, settings: Sequence[Setting], progress: Sequence[Progress], limits: Mapping[int, int]) -> None:
        """`limits` holds the most games of those whose target may rise, so that the bar need not go back."""
        ends = {at: limits.get(at, each.target) for at, each in enumerate(progress) if each.played < each.target}

        def share() -> float:
            """A game's first chunk is a fair measure of how fast it is."""
            chunks = {place: settings[place].game.first_chunk for place in ends}
            played = sum(progress[place].played / chunk for place, chunk in chunks.items())
            return played / sum(ends[place] / chunk for place, chunk in chunks.items())

        if ends:
            games = f"{'up to ' if limits.keys() & ends else ''}{counted(sum(ends.values()), 'game')}"
            self.display.say(f"Playing {games} in {counted(len(ends), 'setting')}", share)


class _Targets:
    """How many games each setting of a study is to have at each look."""

    def __init__(self, manifest: Manifest, settings: Sequence[Setting], limits: Sequence[int]) -> None:
        self._precision, self._limits = (manifest.precision or 0) / 100, limits
        main = [place for place, setting in enumerate(settings) if not setting.experiment]
        is_open = manifest.kind in ("sweep", "learn") and not self._precision and "games" not in manifest.study
        # Those that stop once more games would add little to a learned player's figures.
        self.open_limits = {place: limits[place] for place in main if is_open and settings[place].learned}
        first = {place: math.ceil(limit * FIRST_LOOK) for place, limit in self.open_limits.items()}
        first |= {place: min(limits[place], _PILOT_GAMES) for place in main if self._precision}
        self.first = [first.get(place, limit) for place, limit in enumerate(limits)]

    def after(self, run: Run) -> list[int]:
        wanted = [self._wanted(place, each) for place, each in enumerate(run.everything)]
        targets = list(map(min, wanted, self._limits))
        if self._precision and targets == [each.games for each in run.everything]:
            if wanted != targets:
                warn("--games ran out before every win rate reached --precision. Raise --games, or leave it out.")
            if any(rate.lasting > self._precision for rate in run.rates):
                warn("the learned player leaves more doubt than --precision. Give it more effort: learned:effort=4.")
        return targets

    def _wanted(self, place: int, result: SettingResult) -> int:
        if place in self.open_limits:
            return games_worth_playing(result, result.margin)
        if not self._precision or result.setting.experiment:
            return result.games
        games = games_for_precision(result, self._precision)
        # No number of games removes the spread between a learned player's trainings.
        return min(games, games_worth_playing(result, self._precision)) if result.setting.learned else games


def most_games(study: Study, setting: Setting, default: int) -> int:
    if setting.learns_unasked:
        default = min(default, setting.game.learned_games)
    if not study.games and (setting.experiment or not study.precision):
        default = budget.games(setting, default)
    if setting.experiment:
        usual = min(study.games or default, default) if study.precision else study.games or -(-default // 4)
        return math.ceil(usual * setting.share)
    return study.games or (MOST_GAMES if study.precision else default)


def describe(study: Study, settings: Sequence[Setting], kind: str) -> Manifest:
    games = {setting.game.name: setting.game for setting in settings}
    records = [SettingRecord.of(setting, study.seed) for setting in settings]
    about = {name: GameRecord.of(game) for name, game in games.items()}
    return Manifest(
        kind, study.seed, study.margin, study.precision, study.command(kind), study.to_json(), about, records
    )


def run_of(manifest: Manifest, settings: Sequence[Setting], progress: Sequence[Progress], together: int = 1) -> Run:
    ensembles = {name: ensemble for setting in settings for name, ensemble in setting.ensembles.items()}
    games, tallies = [each.played for each in progress], [each.tallies for each in progress]
    return Run(manifest, games, tallies, ensembles, together=together)


def as_played(setting: Setting, run: Run, result: SettingResult) -> Setting:
    """With the learned players that the run played with, who keep the effort that was asked for."""
    trained = {slot: Learned.as_trained(run.ensembles[name]) for slot, name in result.setting.learned.items()}
    return setting.knowing({slot: replace(each, effort=setting.learned[slot].effort) for slot, each in trained.items()})


def excuse(settings: Sequence[Setting], error: UnlearnableError) -> None:
    """A game that is beyond a learned player goes on without one, unless the designer asked for it."""
    if not any(setting.learns_unasked for setting in settings):
        raise error
    warn(f"the learned player is left out: {error}")


def games_for_precision(result: SettingResult, precision: float) -> int:
    """How many games bring every win rate within ± `precision`, going by those played so far.

    In a game played for a score, it is the average scores, as a share of their size. Where trainings clearly
    differ, games can only narrow the dice's part.
    """
    pairs = zip(result.rates, result.dice_rows, strict=True)
    known: list[Figure] = [row.estimate if rate.lasting else rate for rate, row in pairs if rate.games]
    reaches = [max(each.high - each.value, each.value - each.low) for each in known]
    reach = _score_reach(result) if result.kind == SCORE else max(reaches, default=0.0)
    if reach <= precision:
        return result.games
    # Aim short while the estimate is rough: the next look costs nothing, and games played in excess are lost.
    growth = (reach / precision) ** 2
    return math.ceil(result.games * (min(growth / 2, 50) if growth > 4 else growth * 1.01))


def _score_reach(result: SettingResult) -> float:
    scores = scores_of(result.game, result.setting, result.tallies, result.rows, result.margin)
    return max(
        ((each.average.high - each.average.value) / scores[-1].scale for each in scores if each.games > 1), default=0.0
    )


def games_worth_playing(result: SettingResult, margin: float) -> int:
    """For a learned player: beyond these, games add little to what the margin needs or the trainings' spread allows."""
    growths = [each.growth_worth_playing(margin) for each in result.peers.values()]
    if result.kind == SCORE:
        growths = [(_score_reach(result) * _REACHES_IN_MARGIN / max(margin, 1e-9)) ** 2]
    growth = max(growths, default=0.0)
    return math.ceil(result.games * min(growth, _MOST_GROWTH)) if growth > _LEAST_GROWTH else result.games
