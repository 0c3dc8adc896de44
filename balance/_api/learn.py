"""`learn`: trains a player for one table, and watches how it plays."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path

from tabletop_balance._api.request import GameSource, Request, Scheduler, Settings, read_request
from tabletop_balance._api.results import LEARN, TrainedPlayer, files_of
from tabletop_balance._api.sweep import store
from tabletop_balance._catalog.entry import typical_size
from tabletop_balance._runs.output import finished_run, inputs_of, output_folder, stored_study
from tabletop_balance._runs.runner import describe, most_games, open_runner
from tabletop_balance._study import grid
from tabletop_balance._study.parameters import ROLES
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import Study, role_in
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning.habits import habits
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.strategies.library import learned_strategy


def learn(
    game: GameSource | None = None,
    *,
    players: int | None = None,
    mode: str | None = None,
    set: Settings | None = None,
    effort: float | None = None,
    games: int | str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: Scheduler | None = None,
    out: str | Path | None = None,
    report: bool | None = None,
    overwrite: bool | None = None,
    resume: bool | None = None,
    progress: bool = False,
) -> TrainedPlayer:
    """Trains a player for one table size, by default the nearest to four. `effort=4` trains four times as long.

    `games` are those that it then plays for its win rates. Only `out` writes files.
    """
    return run_learning(read_request(**locals()))


def run_learning(request: Request) -> TrainedPlayer:
    options = request.options
    study = stored_study(request.study, options, LEARN)
    builder = grid.only_builder(study, (), LEARN)
    setting = _table(study, builder)
    budget.announce([setting])
    manifest, games = describe(study, [setting], LEARN), most_games(study, setting, builder.entry.games)
    with output_folder(options, files_of(manifest), study) as folder:
        if not (run := finished_run(folder, manifest, options.resume)):
            with open_runner(options) as runner, runner.recording(folder, manifest, options.resume):
                run = runner.run(manifest, [setting], [games])
        (ensemble,), (result,) = run.ensembles.values(), run.results
        found = run.manifest.habits or [asdict(each) for each in habits(setting, ensemble.players, study.seed)]
        run = Run(replace(run.manifest, habits=found), [result.games], [result.tallies], run.ensembles)
        player = TrainedPlayer(run, [setting], inputs_of(study, options))
        if folder:
            store(player, folder, report=options.report)
        return player


def _table(study: Study, builder: SettingBuilder) -> Setting:
    game, entry = builder.game, builder.entry
    if not game.decisions:
        raise BalanceError(f"{game.name} has no decisions, so there is nothing to learn. Add one with game.decision.")
    if study.vary or study.precision or any(role_in(key) in ROLES for key in [*study.axes, *study.set]):
        raise BalanceError("learn seats its own player at one table, and takes no strategy, vary or precision.")
    axes = {"players": [typical_size(entry.table_sizes)]} | {name: [each[-1]] for name, each in entry.variants.items()}
    for name, values in study.axes.items():
        if len(values) > 1:
            raise BalanceError(f"a player learns at one table, so give one value of {name}, such as {values[0]}.")
    # Not by name, which a designer's own strategy may have taken.
    roles: dict[str, list[object]] = {
        role: [learned_strategy(game, role).using(effort=study.effort or 1)] for role in game.roles
    }
    if builder.is_learned(dict.fromkeys(game.roles, "learned")):
        roles = {role: [f"learned:effort={study.effort:g}" if study.effort else "learned"] for role in game.roles}
    (setting,) = grid.Grid(replace(study, axes={**axes, **study.axes, **roles}), builder).settings()
    return setting
