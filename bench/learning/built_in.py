"""How strong the learned players that come with the built-in games are, and how strong their challenger is."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from bench.learning import rivals
from bench.processes import run_balance
from bench.timing import figure
from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.simulate.learning.assessment import challenge, visit
from tabletop_balance.simulate.learning.config import DECISIONS, TrainingConfig
from tabletop_balance.simulate.learning.ensemble import Ensemble, Reward
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.setting import Setting

_SEED, _MOST_GAIN, _MOST_GAIN_ON_DEMAND = 2, 0.015, 0.03
_GAMES = {"escalpo": 40_000, "voodoo": 10_000}  # For one written visitor. A challenger gets twice as many.
_STALKER = {"survivor": "optimal", "killer": f"{rivals.__file__}:stalker"}
_STACKER = {"strategy": f"planner+hoarder+{rivals.__file__}:stacker"}
_CREDITOR = {"strategy": f"planner:cards=3+hoarder+{rivals.__file__}:creditor"}
_OPTIMAL, _PLANNER = {"survivor": "optimal", "killer": "optimal"}, {"strategy": "planner"}
_BEST_WRITTEN, _RIVALS = (
    {"escalpo": _OPTIMAL, "voodoo": _PLANNER},
    {"escalpo": [_STALKER], "voodoo": [_STACKER, _CREDITOR]},
)


def shipped_strength() -> None:
    """Points gained by one visitor, in each seat in turn, at a table of a shipped player"""
    for game in _GAMES:
        for players in _builder(game).entry.table_sizes:
            judge(game, players)


def judge(game: str, players: int, training: int = 1) -> None:
    """The weights' own record is of training 0, so this takes another."""
    ensemble, games = _shipped(_table(game, players, _BEST_WRITTEN[game])), _GAMES[game]
    table = self_play(_table(game, players, _BEST_WRITTEN[game]), player := ensemble.players[training])
    gains = {
        name: _gain(visit(table, _table(game, players, style).strategies, _SEED, games), players)
        for name, style in _written(game)
    }
    best = max(gains, key=gains.__getitem__)
    _report(f"{game}, {players} players: {best}, the best of {len(gains)}", gains[best])
    got = challenge(table, _SEED, DECISIONS // 8, player, 2 * games)
    _report("  a challenger that starts as the player itself", _gain(got, players))


def on_demand() -> None:
    """Points gained by challengers in a designer's copy of the card game for six, which comes with no players"""
    with tempfile.TemporaryDirectory() as folder:
        run_balance("init --game slasher --like escalpo", folder)
        flags = "--players 6 --strategy learned --games 1000 --no-experiments --no-report --seed 1 --out out"
        run_balance(f"sweep slasher.py {flags}", folder)
        for visitor in pd.read_csv(Path(folder, "out", "challengers.csv")).itertuples():
            _report(visitor.name, visitor.gain, _MOST_GAIN_ON_DEMAND)


def challenger_proof() -> None:
    """Points gained at a table of the best written players: by a rival, and by a challenger, who must gain as many"""
    for game, players, rival, rules in (
        ("escalpo", 3, _STALKER, {}),
        ("escalpo", 5, _STALKER, {}),
        ("voodoo", 4, _STACKER, {"equal_turns": True}),
    ):
        table, games = _table(game, players, _BEST_WRITTEN[game], **rules), 2 * _GAMES[game]
        theirs = _gain(visit(table, _table(game, players, rival, **rules).strategies, _SEED, games), players)
        starts = (None, _shipped(table).players[0])
        fresh, warm = (_gain(challenge(table, _SEED, DECISIONS // 8, start, games), players) for start in starts)
        found = f"rival {100 * theirs:+.1f}; challenger {100 * fresh:+.1f} fresh, {100 * warm:+.1f} from a shipped one"
        figure(f"{game}, {players} players", f"{found}  {'ok' if max(fresh, warm) >= theirs else 'MISSED'}")


def _written(game: str) -> Iterator[tuple[str, Mapping[str, str]]]:
    """Each built-in strategy, with the best written play for all that it leaves open, and then the rivals."""
    for each in _builder(game).entry.library:
        is_add_on = game == "voodoo" and len(each.functions) == 1
        yield each.name, {**_BEST_WRITTEN[game], each.role: f"planner+{each.name}" if is_add_on else each.name}
    for style in _RIVALS[game]:
        yield list(style.values())[-1].rpartition(":")[2], style


def _builder(game: str) -> SettingBuilder:
    return SettingBuilder(index.find(game, Path()), Path())


def _table(game: str, players: int, style: Mapping[str, str], **rules: object) -> Setting:
    return replace(_builder(game).make(players, style, rules)[0], rivals=())


def _shipped(table: Setting) -> Ensemble:
    file = TrainingConfig(table, _SEED, 1).shipped
    assert file, "run `make weights`"
    return Ensemble.from_bytes(file.read_bytes(), file)


def _gain(got: Reward, players: int) -> float:
    return got.value - 1 / players


def _report(label: str, gain: float, most: float = _MOST_GAIN) -> None:
    figure(label, f"{100 * gain:<+10.1f}{'ok' if gain <= most else 'MISSED'}: at most {100 * most:g}")
