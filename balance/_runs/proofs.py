"""Solves a study's games before it plays them. A default study gains a table of perfect players where that succeeds."""

from collections.abc import Sequence

from tabletop_balance._runs.output import RunOptions
from tabletop_balance._runs.progress import Display, display
from tabletop_balance._study.grid import MOST_VERSIONS_UNASKED
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.manifest import table_key
from tabletop_balance.simulate.policy import PERFECT
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.strategies.library import PerfectStrategy

# A study of fewer games than this is a quick look, and gets a smaller share of the solver's budget.
_GAMES_FOR_ALL, _LEAST_SHARE = 100_000, 0.02
_TABLES_IN_FULL = 2  # More share that much between them.


class _Progress:
    """Silent unless there is work that nothing kept spares."""

    def __init__(self, shown: Display, title: str) -> None:
        self._shown, self._activity = shown, f"Trying to solve {title}, which a later run will not repeat"

    def __call__(self, _share: float) -> None:
        if self._activity:
            self._shown.say(self._activity)
        self._activity = ""
        self._shown.advance(0)


def solve_named(settings: Sequence[Setting], options: RunOptions) -> None:
    """So that a game which cannot be solved is refused before any other work."""
    if named := [(each, solver) for each in settings for solver in each.solvers]:
        with display(options.progress) as shown:
            told = _Progress(shown, named[0][0].game.title)
            for setting, solver in named:
                solver.solution(setting.players, setting.rules, told)


def with_perfect_play(
    study: Study, builder: SettingBuilder, settings: Sequence[Setting], options: RunOptions
) -> list[Setting]:
    """As the learned player, it joins a study that names no strategy."""
    role = builder.game.roles[0]
    is_default = role not in study.axes and study.learned is not False and not any(s.singled_out for s in settings)
    if not (is_default and isinstance(builder.roster.known(role).get(PERFECT), PerfectStrategy)):
        return list(settings)
    tables = {table_key(each): each for each in settings}
    if len(tables) > MOST_VERSIONS_UNASKED * len({each.players for each in settings}):
        return list(settings)
    player, solved = builder.roster.player(role, PERFECT), []
    share = min(1, max((study.games or _GAMES_FOR_ALL) / _GAMES_FOR_ALL, _LEAST_SHARE), _TABLES_IN_FULL / len(tables))
    with display(options.progress) as shown:
        told = _Progress(shown, builder.game.title)
        for table in tables.values():
            varied = {key: value if builder.is_rule(key) else None for key, value in table.varied.items()}
            own = Setting(table.game, table.players, table.rules, {role: player}, varied, player.label)
            if own.solvers[0].attempt(own.players, own.rules, share, told):
                solved.append(own)
    return [*settings, *solved]
