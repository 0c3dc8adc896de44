"""`sweep` and `tournament`: they play a study and return its results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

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
from tabletop_balance._api.results import TOURNAMENT, Results, files_of
from tabletop_balance._runs import proofs, story, worth
from tabletop_balance._runs.output import (
    RunOptions,
    finished_run,
    inputs_of,
    output_folder,
    stored_study,
)
from tabletop_balance._runs.runner import describe, excuse, most_games, open_runner
from tabletop_balance._study import grid
from tabletop_balance._study.seatings import plan_tournament
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import Study
from tabletop_balance._tune.advice import trials_for
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.ownership import REPORT
from tabletop_balance.analysis.results.tournament import contests
from tabletop_balance.reports.documents.tournament import matrix, title_of
from tabletop_balance.reports.render.columns import columns
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.engine.threads import compile_ahead
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.setting import Setting, Slot

Teller = Callable[[Results], None]  # Hears of results once they are safe, and before the report is drawn.
# A tournament has many more settings than a sweep, and pools each result over the seats.
_SHARE_OF_GAMES, _SHARE_OF_PLAIN_GAMES = 10, 1 / 4


def _untold(_results: Results) -> None:
    pass


def sweep(
    game: GameSource | None = None,
    *,
    players: Sizes | None = None,
    mode: Names | None = None,
    survivor: Strategies | None = None,
    killer: Strategies | None = None,
    strategy: Strategies | None = None,
    set: Settings | None = None,
    vary: Settings | None = None,
    games: int | str | None = None,
    precision: float | None = None,
    seed: int | None = None,
    margin: float | None = None,
    experiments: bool | None = None,
    learned: bool | None = None,
    threads: int | None = None,
    scheduler: Scheduler | None = None,
    out: str | Path | None = None,
    report: bool | None = None,
    overwrite: bool | None = None,
    resume: bool | None = None,
    progress: bool = False,
) -> Results:
    """Plays every combination of the arguments, which mean what the flags of `balance sweep` do.

    `game` is a built-in game's name, a study file, a game file or a `Game`. Each of `players`, `mode` and the
    strategies takes one value or a list; a strategy is a spec or a decorated function. Only `out` writes files.
    """
    return run_sweep(read_request(**locals()))


def run_sweep(request: Request, tell: Teller = _untold) -> Results:
    study = stored_study(request.study, request.options, "sweep")
    builders = grid.builders(study)
    settings = grid.plan(study, builders)
    proofs.solve_named(settings, request.options)
    compile_ahead(settings, request.options.own_cores)
    defaults = {builder.game.name: builder.entry.games for builder in builders}
    for builder in builders:
        budget.announce(
            [each for each in settings if each.game is builder.game], None if study.games else builder.entry.games
        )
    settings = proofs.with_perfect_play(study, builders[0], settings, request.options)
    games = [most_games(study, setting, defaults[setting.game.name]) for setting in settings]
    return play_and_store(study, settings, games, "sweep", request.options, builders, tell)


def play_and_store(
    study: Study,
    settings: Sequence[Setting],
    games: Sequence[int],
    kind: str,
    options: RunOptions,
    advised: Sequence[SettingBuilder] = (),
    tell: Teller = _untold,
) -> Results:
    """Changes are tried for the games in `advised`.

    A learned player that nobody asked for is left out if the game is beyond it.
    """

    def play(places: Sequence[int], resume: bool) -> Results:
        chosen, inputs = [settings[place] for place in places], inputs_of(study, options)
        manifest = describe(study, chosen, kind)
        if finished := finished_run(folder, manifest, resume):
            return Results(finished, chosen, inputs)
        valued = worth.places_to_value(study, chosen) if kind == "sweep" else []
        if folder and valued:
            folder.refuse_clashes(["worth.csv"])
        with open_runner(options) as runner, runner.recording(folder, manifest, resume):
            most = [games[place] for place in places]
            run = runner.run(manifest, chosen, most)
            run.worth = worth.value(runner, run, chosen, valued) if valued else []
            run.observations = story.observe(runner, study, run, chosen, most) if kind == "sweep" else []
            run.trials = trials_for(runner, study, advised, chosen, run)
        return Results(run, chosen, inputs)

    asked = [place for place, setting in enumerate(settings) if not setting.learns_unasked]
    with output_folder(options, files_of(describe(study, settings, kind)), study) as folder:
        was_left_out = folder and options.resume and folder.holds_a_run and not folder.manifest().ensemble_ids
        try:
            results = play(asked if was_left_out else range(len(settings)), options.resume)
        except UnlearnableError as error:
            excuse(settings, error)
            results = play(asked, resume=False)
        if folder:
            store(results, folder, report=options.report, progress=options.progress, tell=tell)
        return results


def store(results: Results, folder: Folder, *, report: bool, progress: bool = False, tell: Teller = _untold) -> None:
    """Earlier results make way only for a whole new set. In a new folder, the tables do not wait for the report."""
    if folder.is_unfinished:
        if report:
            results._start_report()  # While this core tells the first games.
        results._finish(folder, with_report=report and folder.holds_results, progress=progress)
    results.folder = folder.path
    tell(results)
    if report and not (folder.path / REPORT).exists():
        folder.add(results._report_files())


def tournament(
    game: GameSource | None = None,
    *,
    players: Sizes | None = None,
    mode: Names | None = None,
    survivor: Strategies | None = None,
    killer: Strategies | None = None,
    strategy: Strategies | None = None,
    set: Settings | None = None,
    games: int | str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: Scheduler | None = None,
    out: str | Path | None = None,
    report: bool | None = None,
    overwrite: bool | None = None,
    resume: bool | None = None,
    progress: bool = False,
) -> Results:
    """Takes the arguments of `sweep`. `results.table("tournament")` is the matrix, and `"ranking"` the ranking."""
    return run_tournament(read_request(**locals()))


def run_tournament(request: Request) -> Results:
    study = stored_study(request.study, request.options, TOURNAMENT)
    if study.vary or study.precision or any(Slot.parse(key).who for key in study.set):
        raise BalanceError(
            "a tournament seats the strategies itself, and takes no vary, precision or @ setting. Remove them."
        )
    builder = grid.builders(study)[0]
    settings = plan_tournament(study, builder)
    proofs.solve_named(settings, request.options)
    compile_ahead(settings, request.options.own_cores)
    budget.announce(settings)
    games = [
        study.games or budget.games_at_all(settings, builder.entry.games // _SHARE_OF_GAMES, _SHARE_OF_PLAIN_GAMES)
    ] * len(settings)
    return play_and_store(study, settings, games, TOURNAMENT, request.options)


def matrices(results: Results) -> list[str]:
    """Each contest's matrix, as text."""
    found = [(title_of(contest), matrix(contest)) for contest in contests(results._run)]
    return [f"{title}\n{columns(block.header, block.rows)}\n{block.caption}\n" for title, block in found]
