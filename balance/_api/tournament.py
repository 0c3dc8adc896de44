"""`tournament`: seats each strategy against a table of each other."""

from __future__ import annotations

from pathlib import Path

from tabletop_balance._api.arguments import GameSource, Names, Scheduler, Settings, Sizes, Strategies
from tabletop_balance._api.request import Request, read_request
from tabletop_balance._api.results import TOURNAMENT, Results
from tabletop_balance._api.sweep import play_and_store
from tabletop_balance._runs.resume import stored_study
from tabletop_balance._study import grid
from tabletop_balance._study.seatings import plan_tournament
from tabletop_balance.analysis.results.tournament import contests
from tabletop_balance.reports.documents.tournament import matrix, title_of
from tabletop_balance.reports.render.columns import columns
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.setting import Slot

# A tournament has many more settings than a sweep, and pools each result over the seats.
_SHARE_OF_GAMES = 10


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
    request = read_request(
        game,
        players=players,
        mode=mode,
        survivor=survivor,
        killer=killer,
        strategy=strategy,
        set=set,
        games=games,
        seed=seed,
        threads=threads,
        scheduler=scheduler,
        out=out,
        report=report,
        overwrite=overwrite,
        resume=resume,
        progress=progress,
    )
    return run_tournament(request)


def run_tournament(request: Request) -> Results:
    study = stored_study(request.study, request.options, TOURNAMENT)
    if study.vary or study.precision or any(Slot.parse(key).who for key in study.set):
        raise BalanceError(
            "a tournament seats the strategies itself, and takes no vary, precision or @ setting. Remove them."
        )
    builder = grid.builders(study)[0]
    settings = plan_tournament(study, builder)
    games = [study.games or builder.entry.games // _SHARE_OF_GAMES] * len(settings)
    return play_and_store(study, settings, games, TOURNAMENT, request.options)


def matrices(results: Results) -> list[str]:
    """Each contest's matrix, as text."""
    found = [(title_of(contest), matrix(contest)) for contest in contests(results._run)]
    return [f"{title}\n{columns(block.header, block.rows)}\n{block.caption}\n" for title, block in found]
