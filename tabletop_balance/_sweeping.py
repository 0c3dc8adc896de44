"""`sweep`: plays a study and returns its results."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tabletop_balance import _planning, _running
from tabletop_balance._results import Results
from tabletop_balance._resuming import stored_study
from tabletop_balance._study import Study
from tabletop_balance._study_file import gather
from tabletop_balance.simulate.game import Setting
from tabletop_balance.simulate.storage import REPORT, Folder, claim


def sweep(
    game: Any = None,
    *,
    players: Any = None,
    mode: Any = None,
    survivor: Any = None,
    killer: Any = None,
    strategy: Any = None,
    set: Mapping[str, Any] | None = None,
    vary: Mapping[str, Any] | None = None,
    games: int | str | None = None,
    precision: float | None = None,
    seed: int | None = None,
    margin: float | None = None,
    experiments: bool | None = None,
    threads: int | None = None,
    scheduler: Any = None,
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
    given = dict(locals())
    study, how = gather(given.pop("game"), **{name: value for name, value in given.items() if name != "progress"})
    return run_sweep(study, how, progress=progress)


def run_sweep(study: Study, how: Mapping[str, Any], *, progress: bool) -> Results:
    study = stored_study(study, how, "sweep")
    makers = _planning.makers(study)
    settings = _planning.plan(study, makers)
    defaults = {maker.game.name: maker.entry.games for maker in makers}
    games = [_running.most_games(study, setting, defaults[setting.game.name]) for setting in settings]
    return play_and_store(study, settings, games, "sweep", how, progress=progress)


@contextlib.contextmanager
def output_folder(how: Mapping[str, Any], also: Sequence[str] = ()) -> Iterator[Folder | None]:
    if "out" not in how:
        yield None
        return
    switches = {name: bool(how.get(name)) for name in ("overwrite", "resume")}
    with claim(Path(how["out"]).expanduser(), **switches, also=also) as folder:
        yield folder


def play_and_store(
    study: Study,
    settings: Sequence[Setting],
    games: Sequence[int],
    kind: str,
    how: Mapping[str, Any],
    *,
    progress: bool,
) -> Results:
    resume = bool(how.get("resume"))
    with output_folder(how) as folder:
        manifest = _running.describe(study, settings, kind)
        with _running.open_pool(how.get("threads"), how.get("scheduler")) as pool:
            run = _running.run(manifest, settings, games, pool, folder, resume=resume, show_progress=progress)
        results = Results(run, settings)
        if folder:
            if folder.is_unfinished:
                folder.finish(run, results._csv_files())
            results.folder = folder.path
            if how.get("report", True) and not (folder.path / REPORT).exists():
                results._write_report(folder)
        return results
