"""`tournament`: seats each strategy against a table of each other."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tabletop_balance._api.results import TOURNAMENT, Results
from tabletop_balance._api.sweep import play_and_store
from tabletop_balance._catalog.experiments import typical_size
from tabletop_balance._runs.request import request
from tabletop_balance._runs.resume import stored_study
from tabletop_balance._study import grid
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import MOST_SETTINGS, Study
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game import Setting

# A tournament has many more settings than a sweep, and pools each result over the seats.
_SHARE_OF_GAMES = 10


def tournament(
    game: Any = None,
    *,
    players: Any = None,
    mode: Any = None,
    survivor: Any = None,
    killer: Any = None,
    strategy: Any = None,
    set: Mapping[str, Any] | None = None,
    games: int | str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    out: str | Path | None = None,
    report: bool | None = None,
    overwrite: bool | None = None,
    resume: bool | None = None,
    progress: bool = False,
) -> Results:
    """Takes the arguments of `sweep`. `results.table("tournament")` is the matrix, and `"ranking"` the ranking."""
    given = dict(locals())
    study, how = request(given.pop("game"), {name: value for name, value in given.items() if name != "progress"})
    return run_tournament(study, how, progress=progress)


def run_tournament(study: Study, how: Mapping[str, Any], *, progress: bool) -> Results:
    study = stored_study(study, how, TOURNAMENT)
    if study.vary or study.precision or any("@" in key for key in study.set):
        raise BalanceError(
            "a tournament seats the strategies itself, and takes no vary, precision or @ setting. Remove them."
        )
    builder = grid.builders(study)[0]
    settings = list(itertools.islice(_seatings(study, builder), MOST_SETTINGS + 1))
    if len(settings) > MOST_SETTINGS:
        raise BalanceError(
            f"this tournament has over {MOST_SETTINGS:,} seatings, the limit. Name fewer strategies or sizes."
        )
    grid.refuse_namesakes(settings)
    games = [study.games or builder.entry.games // _SHARE_OF_GAMES] * len(settings)
    return play_and_store(study, settings, games, TOURNAMENT, how, progress=progress)


def _entrants(study: Study, builder: SettingBuilder) -> dict[str, list[Any]]:
    """Roles given several strategies are contested. Else a lone one meets the library, or the library meets itself."""
    given = {role: study.axes[role] for role in builder.game.roles if role in study.axes}
    entrants = {role: specs for role, specs in given.items() if len(specs) > 1} or {
        role: [*given.get(role, ()), *(each.name for each in builder.entry.library if each.role == role)]
        for role in given or builder.game.roles
    }
    for role, specs in entrants.items():
        distinct: dict[object, Any] = {}
        for spec in specs:
            player = builder.roster.player(role, spec)
            distinct.setdefault((player.identity, player.plugin_hash), spec)
        entrants[role] = list(distinct.values())
        if len(entrants[role]) < 2:
            raise BalanceError(f"a tournament needs two different strategies. Add another with --{role}.")
    return entrants


def _seatings(study: Study, builder: SettingBuilder) -> Iterator[Setting]:
    entry = builder.entry
    background = {role: study.axes.get(role, [entry.typical[role]])[0] for role in builder.game.roles}
    axes: dict[str, list[Any]] = {"players": [typical_size(entry.table_sizes)]}
    axes |= {"mode": [entry.modes[-1]]} if entry.modes else {}
    for role, specs in _entrants(study, builder).items():
        for field in specs:
            styles = {name: [spec] for name, spec in (background | {role: field}).items()}
            for table in grid.Grid(replace(study, axes={**axes, **study.axes, **styles}), builder).settings():
                for spec, seat in itertools.product(specs, range(1, table.players + 1)):
                    challenger = builder.roster.player(role, spec)
                    columns = {
                        "role": role,
                        "challenger": challenger.spec,
                        "field": table.strategies[role].spec,
                        "seat": seat,
                    }
                    yield replace(table, strategies={**table.strategies, f"{role}@{seat}": challenger}, varied=columns)
