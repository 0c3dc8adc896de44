"""`solve`: equilibrium play for a round of the card game, and how exploitable other play is."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tabletop_balance._api.request import Names, Request, Settings, Sizes, Strategies, read_request
from tabletop_balance._catalog.escalpo import OPTIMAL
from tabletop_balance._study import grid
from tabletop_balance._study.study import Study, role_in
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.reports.escalpo import solution_text
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.games.escalpo.game import ESCALPO
from tabletop_balance.strategies.escalpo.solver.best_response import Figures, evaluate
from tabletop_balance.strategies.escalpo.solver.lookup import ignores_killing

if TYPE_CHECKING:
    from pandas import DataFrame


def solve(
    *,
    players: Sizes | None = None,
    mode: Names | None = None,
    survivor: Strategies | None = None,
    killer: Strategies | None = None,
    set: Settings | None = None,
) -> DataFrame:
    """A pandas frame of exact figures for a round: optimal play first, then the other strategies against it."""
    request = read_request(None, players=players, mode=mode, survivor=survivor, killer=killer, set=set)
    return Frame.of(list(_solved_rows(request.study))).frame()


def solution_printout(request: Request) -> Iterator[str]:
    return solution_text.paragraphs(_solved_rows(request.study), OPTIMAL)


def _solved_rows(study: Study) -> Iterator[dict[str, Any]]:
    study = replace(study, game=ESCALPO.name, axes={"mode": ["essential"], **study.axes})
    if any(role_in(key) in ESCALPO.roles for key in study.set):
        raise BalanceError("solve takes only rules in --set. Give strategies with --survivor and --killer.")
    (builder,) = grid.builders(study)
    given = {role: study.axes[role] for role in ESCALPO.roles if role in study.axes}
    if given:
        rivals = list(itertools.product(*(given.get(role, [OPTIMAL]) for role in ESCALPO.roles)))
    else:
        others = [each for each in builder.entry.library if each.name != OPTIMAL]
        rivals = [tuple(each.name if each.role == role else OPTIMAL for role in ESCALPO.roles) for each in others]
    # Large tables are slow, so unless sizes or strategies are named, the library is measured at the smallest.
    sizes = {} if given or "players" in study.axes else {"players": [builder.entry.table_sizes[0]]}
    grids = [
        grid.Grid(
            replace(
                study,
                axes={**study.axes, **(sizes if pair in rivals else {}), "survivor": [pair[0]], "killer": [pair[1]]},
            ),
            builder,
        )
        for pair in [(OPTIMAL, OPTIMAL), *(pair for pair in rivals if pair != (OPTIMAL, OPTIMAL))]
    ]
    for setting in [setting for each in grids for setting in each.settings(None if each is grids[0] else {})]:
        specs = {role: player.spec for role, player in setting.strategies.items()}
        where = {"mode": setting.rules["mode"], "players": setting.players, **specs}
        yield {**where, **_cells(evaluate(setting)), "ignores_killing": ignores_killing(setting.players, setting.rules)}


def _cells(figures: Figures | None) -> dict[str, float]:
    nan = float("nan")
    figures = figures or Figures(nan, nan, nan, nan, [nan] * 3, [nan] * 3)
    cells = {name: value for name, value in vars(figures).items() if isinstance(value, float)}
    for name in ("preferred_played", "preferred_attacked"):
        cells |= {f"{name}.turn{turn}": chance for turn, chance in enumerate(getattr(figures, name), 1)}
    return cells
