"""The card game against NumPy and C, with a plug-in, and on two threads."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

import tabletop_balance as tb
from bench.timing import Speed, figure, race, ratio, skipped, speed_of
from tabletop_balance import escalpo
from tabletop_balance.simulate.cores import available_cores
from tabletop_balance.simulate.games.escalpo.rules import View

_BASELINES = Path(__file__).parent / "baselines"
_WORKLOAD = {"mode": "essential", "survivor": "greedy:lean=3", "killer": "hunter:lean=3"}
_GOALS = {"NumPy": 35, "scalar C": 4, "vector C": 0.8}
_AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+lzcnt,+popcnt"}
_GAMES = {3: 12_000_000, 6: 4_000_000}


@escalpo.survivor
def my_greedy(view: View, card: int, lean: float = 3.0) -> float:
    return lean if card == view.preferred else 1.0


@escalpo.killer
def my_hunter(view: View, card: int, lean: float = 3.0) -> float:
    weight = 0.0
    for seat in range(view.players):
        if seat != view.killer and view.hands[seat][card]:
            weight += lean if card == view.preferences[seat] else 1.0
    return weight


def _engine(players: int, threads: int = 1, scale: int = 1, **strategies: Any) -> Speed:
    """The public call, from planning to tallies."""
    games = _GAMES[players] * scale
    study: dict[str, Any] = {**_WORKLOAD, **strategies, "players": players, "threads": threads}
    tb.sweep("escalpo", games=1, **study)
    return speed_of(lambda: tb.sweep("escalpo", games=games, **study), games)


def _program(*command: object) -> Speed:
    return lambda: float(json.loads(subprocess.check_output(list(map(str, command))))["games_per_s"])


def _build(folder: str, processor: str) -> dict[str, Path]:
    built = {}
    for name, flags in (("scalar C", ["-DLANES=1"]), ("vector C", [])):
        program = Path(folder, name.split()[0])
        compiler = [os.environ.get("CC", "cc"), "-O3", f"-march={processor}", *flags]
        try:
            subprocess.run([*compiler, _BASELINES / "escalpo.c", "-o", program], check=True, capture_output=True)
            built[name] = program
        except (OSError, subprocess.CalledProcessError):
            skipped(name, f"{compiler[0]} cannot build it")
    return built


def baselines() -> None:
    """The card game on one core, against NumPy and C"""
    against_baselines("native")


def avx2() -> None:
    """The same, with the engine and C both built for AVX2 only"""
    if not llvm.get_host_cpu_features().get("avx2"):
        skipped("AVX2", "this processor lacks it")
        return
    code = "from bench.card_game import against_baselines; against_baselines('haswell')"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=_BASELINES.parent.parent, env=os.environ | _AVX2)


def against_baselines(processor: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        built = _build(folder, processor)
        for players, games in _GAMES.items():
            rivals = {
                "engine": _engine(players),
                "NumPy": _program(sys.executable, _BASELINES / "escalpo_numpy.py", players, games // 50),
                **{name: _program(built[name], players, games // (10 if "scalar" in name else 1)) for name in built},
            }
            speeds = race(rivals)
            figure(f"{players} players", f"{speeds['engine'] / 1e6:.1f} million games a second")
            for name in list(rivals)[1:]:
                ratio(f"{players} players, against {name}", speeds["engine"] / speeds[name], least=_GOALS[name])


def plugins() -> None:
    """Plug-ins against the same built-in strategies"""
    for players in _GAMES:
        speeds = race({"built in": _engine(players), "own": _engine(players, survivor=my_greedy, killer=my_hunter)})
        ratio(f"{players} players", speeds["own"] / speeds["built in"], least=0.8)


def threads() -> None:
    """Two threads against one"""
    if available_cores() < 2:
        skipped("two threads", "this machine has one core")
        return
    for players in _GAMES:
        speeds = race({"one": _engine(players, scale=3), "two": _engine(players, threads=2, scale=6)})
        ratio(f"{players} players", speeds["two"] / speeds["one"], least=1.8)
