"""Takes planned settings to a finished run: pool, progress, checkpoints and precision."""

import contextlib
import dataclasses
import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from tabletop_balance._runs import training, worth
from tabletop_balance._runs.checkpoints import saving
from tabletop_balance._runs.kept_games import keeping
from tabletop_balance._runs.output import RunOptions, begin_or_resume
from tabletop_balance._runs.progress import Display, display
from tabletop_balance._study.readers import MOST_GAMES
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.enough import games_for_precision
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.manifest import GameRecord, Manifest, SettingRecord
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.reports.wording import counted
from tabletop_balance.simulate.engine import scheduler as engine
from tabletop_balance.simulate.engine.scheduler import Pool
from tabletop_balance.simulate.engine.threads import Threads
from tabletop_balance.simulate.errors import BalanceError, warn
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.reader import FileValue
from tabletop_balance.simulate.tallies import Progress

_PILOT_GAMES = 2000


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


def describe(study: Study, settings: Sequence[Setting], kind: str) -> Manifest:
    games = {setting.game.name: setting.game for setting in settings}
    records = [SettingRecord.of(setting, study.seed) for setting in settings]
    about = {name: GameRecord.of(game) for name, game in games.items()}
    return Manifest(
        kind, study.seed, study.margin, study.precision, study.command(kind), study.to_json(), about, records
    )


def run_study(
    study: Study,
    kind: str,
    settings: Sequence[Setting],
    games: Sequence[int],
    pool: Pool,
    folder: Folder | None,
    options: RunOptions,
) -> tuple[Run, list[Setting]]:
    """The run and its settings. A learned player that nobody asked for is left out if the game is beyond it."""

    def attempt(*, with_unasked: bool, resume: bool) -> tuple[Run, list[Setting]]:
        places = [place for place, setting in enumerate(settings) if with_unasked or not setting.learns_unasked]
        chosen, most = [settings[place] for place in places], [games[place] for place in places]
        manifest = describe(study, chosen, kind)
        valued = worth.places_to_value(study, chosen) if kind == "sweep" else []
        if folder and valued:
            folder.refuse_clashes(["worth.csv"])
        result = run(manifest, chosen, most, pool, folder, resume=resume, show_progress=options.progress)
        if valued and (not folder or folder.is_unfinished):
            if folder:
                folder.checkpoint([Progress(each.games, each.games, each.tallies) for each in result.everything])
            with display(options.progress) as shown:
                result.worth = worth.value(result, chosen, valued, pool, shown, folder)
        return result, chosen

    is_begun = folder and options.resume and (folder.is_unfinished or folder.is_finished)
    was_left_out = folder and is_begun and not folder.manifest().ensemble_ids
    try:
        return attempt(with_unasked=not was_left_out, resume=options.resume)
    except UnlearnableError as error:
        training.excuse(settings, error)
    return attempt(with_unasked=False, resume=False)


def run(
    manifest: Manifest,
    settings: Sequence[Setting],
    games: Sequence[int],
    pool: Pool,
    folder: Folder | None = None,
    *,
    resume: bool = False,
    show_progress: bool = False,
) -> Run:
    """Plays `games` of each setting. With a precision in the manifest, they are the most it may play.

    So they are for a learned player, in a sweep that names no number of games.
    """
    refined = [bool(manifest.precision) and not setting.experiment for setting in settings]
    progress = [Progress(min(most, _PILOT_GAMES) if more else most) for most, more in zip(games, refined, strict=True)]
    is_open = manifest.kind in ("sweep", "learn") and (bool(manifest.precision) or "games" not in manifest.study)
    learning = [is_open and bool(setting.learned) and not setting.experiment for setting in settings]
    limits = {index: games[index] for index, more in enumerate(refined) if learning[index] and not more}
    for index, limit in limits.items():
        progress[index] = Progress(math.ceil(limit * training.FIRST_LOOK))
    if folder and begin_or_resume(folder, manifest, resume):
        if not folder.is_unfinished:
            return folder.load()
        progress = folder.progress() or progress
    with display(show_progress) as shown_progress, _checkpoints(folder, progress, shown_progress) as step:
        announce_files(settings, shown_progress)
        if any(setting.learned for setting in settings):
            shown_progress.say("Checking the game")
            engine.try_out([setting for setting in settings if not setting.learned], manifest.seed, pool, step)
            settings = training.train(settings, manifest.seed, pool, shown_progress, folder)
        _announce(settings, progress, shown_progress, limits)
        engine.try_out(settings, manifest.seed, pool, step)
        while True:
            with keeping(settings, manifest.seed, progress):
                engine.play(settings, manifest.seed, progress, pool, step)
            played, tallies = [each.played for each in progress], [each.tallies for each in progress]
            result = Run(manifest, played, tallies, training.ensembles_of(settings))
            if not _raise_targets(result, progress, games, learning):
                return result
            if manifest.precision:
                _announce(settings, progress, shown_progress, limits)


def announce_files(settings: Sequence[Setting], shown_progress: Display) -> None:
    values = (value for setting in settings for value in setting.rules.values())
    for summary in dict.fromkeys(value.summary for value in values if isinstance(value, FileValue)):
        shown_progress.note(summary)


def _announce(
    settings: Sequence[Setting],
    progress: Sequence[Progress],
    shown_progress: Display,
    limits: Mapping[int, int],
) -> None:
    """`limits` holds the most games of those whose target may rise, so that the bar need not go back."""
    ends = {place: limits.get(place, each.target) for place, each in enumerate(progress) if each.played < each.target}

    def share() -> float:
        """A game's first chunk is a fair measure of how fast it is."""
        chunks = {place: settings[place].game.first_chunk for place in ends}
        played = sum(progress[place].played / chunk for place, chunk in chunks.items())
        return played / sum(ends[place] / chunk for place, chunk in chunks.items())

    if ends:
        games = f"{'up to ' if limits.keys() & ends else ''}{counted(sum(ends.values()), 'game')}"
        shown_progress.say(f"Playing {games} in {counted(len(ends), 'setting')}", share)


def most_games(study: Study, setting: Setting, default: int) -> int:
    if setting.learns_unasked:
        default = min(default, setting.game.learned_games)
    if setting.experiment:
        return min(study.games or default, default) if study.precision else study.games or default // 4
    return study.games or (MOST_GAMES if study.precision else default)


def _raise_targets(result: Run, progress: list[Progress], limits: Sequence[int], learning: Sequence[bool]) -> bool:
    """Looks only when every setting has reached its target, so the answer never depends on timing."""
    precision, wanted = result.manifest.precision, []
    for each, limit, is_learned in zip(result.everything, limits, learning, strict=True):
        if precision and not each.setting.experiment:
            wanted.append(
                training.games_toward(each, precision / 100)
                if is_learned
                else games_for_precision(each, precision / 100)
            )
        else:
            wanted.append(min(training.games_toward(each), limit) if is_learned else each.games)
    for index, (games, limit) in enumerate(zip(wanted, limits, strict=True)):
        progress[index] = dataclasses.replace(progress[index], target=min(games, limit))
    unfinished = any(each.played < each.target for each in progress)
    if not unfinished and any(games > limit for games, limit in zip(wanted, limits, strict=True)):
        warn("--games ran out before every win rate reached --precision. Raise --games, or leave it out.")
    if not unfinished and precision and any(rate.lasting > precision / 100 for rate in result.rates):
        warn("the learned player leaves more doubt than --precision. Give it more effort: learned:effort=4.")
    return unfinished


@contextlib.contextmanager
def _checkpoints(folder: Folder | None, progress: list[Progress], shown: Display) -> Iterator[Callable[[int], None]]:
    """A folder whose run is refused before its first game is left as it was found."""

    def save() -> None:
        if folder:
            folder.checkpoint(progress)

    try:
        with saving(progress, save, shown) as step:
            yield step
    except BalanceError as error:
        is_refusal = type(error) is BalanceError or isinstance(error, UnlearnableError)
        if folder and is_refusal and not any(each.played for each in progress):
            folder.abandon()
        raise
