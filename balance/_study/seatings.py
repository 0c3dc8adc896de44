"""The settings of a tournament: each strategy, in each seat, against a table of each other."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tabletop_balance._catalog.entry import typical_size
from tabletop_balance._study import grid
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import MOST_SETTINGS, Study
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.setting import Setting, Slot


def plan_tournament(study: Study, builder: SettingBuilder) -> list[Setting]:
    settings = list(itertools.islice(_seatings(study, builder), MOST_SETTINGS + 1))
    if len(settings) > MOST_SETTINGS:
        raise BalanceError(
            f"this tournament has over {MOST_SETTINGS:,} seatings, the limit. Name fewer strategies or sizes."
        )
    grid.refuse_namesakes(settings)
    return settings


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
    axes |= {name: [values[-1]] for name, values in entry.variants.items()}
    for role, specs in _entrants(study, builder).items():
        for field in specs:
            styles = {name: [spec] for name, spec in (background | {role: field}).items()}
            for setting in grid.Grid(replace(study, axes={**axes, **study.axes, **styles}), builder).settings():
                if builder.game.ending.kind(setting.players) in (COOPERATIVE, SCORE):  # There is nobody to beat.
                    own = setting.strategies[role].spec
                    yield replace(setting, varied={"role": role, "challenger": own, "field": own})
                    continue
                for spec, seat in itertools.product(specs, range(1, setting.players + 1)):
                    challenger = builder.roster.player(role, spec)
                    columns = {
                        "role": role,
                        "challenger": challenger.spec,
                        "field": setting.strategies[role].spec,
                        "seat": seat,
                    }
                    yield replace(
                        setting,
                        strategies={**setting.strategies, str(Slot(role, str(seat))): challenger},
                        varied=columns,
                    )
