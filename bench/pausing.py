"""What it costs to step, save and restore a paused game, against playing it straight through."""

from pathlib import Path

import numpy as np

from bench.timing import figure, race, ratio, speed_of
from tabletop_balance.simulate.compile.kernels.jit import compile_native
from tabletop_balance.simulate.game import stepping
from tabletop_balance.simulate.game.compiled_game import CompiledGame
from tabletop_balance.simulate.game.tape_game import TapeGame
from tests.settings import setting

_EXAMPLES = Path(__file__).parent.parent / "examples"
_GAMES, _COPIES = 10_000, 500_000


def _step_through(address: int, games: int) -> int:
    steps = 0
    for number in range(games):
        status = stepping.start(address, number)
        while status == stepping.PAUSED:
            status, steps = stepping.step(address, stepping.OWN_CHOICE), steps + 1
    return steps


def _save_often(address: int, saved: int) -> int:
    for _ in range(_COPIES):
        size = stepping.save(address, saved)
    return size


def _restore_often(address: int, saved: int) -> int:
    for _ in range(_COPIES):
        size = stepping.restore(address, saved)
    return size


def pausing() -> None:
    """Paused games of two random players, called from compiled code, on one core"""
    for name in ("pig", "rumour", "market"):
        _measure(name)


def _measure(name: str) -> None:
    step_through, save, restore = (compile_native(each).ctypes for each in (_step_through, _save_often, _restore_often))
    match = setting(_EXAMPLES / f"{name}.py", players=2, strategy="random").prepare(1)
    game, halfway, plain = CompiledGame(match), CompiledGame(match), TapeGame(match)
    steps, saved = step_through(game.address, _GAMES), np.zeros(2**20, np.uint8)
    halfway.start(0)
    for _ in range(len(match.play_plain(0).moves) // 2):
        halfway.step()
    position, size = halfway.save(), save(halfway.address, saved.ctypes.data)
    rivals = {
        "straight": speed_of(lambda: match.play(0, _GAMES), steps),
        "step": speed_of(lambda: step_through(game.address, _GAMES), steps),
        "save": speed_of(lambda: save(halfway.address, saved.ctypes.data), _COPIES),
        "restore": speed_of(lambda: restore(halfway.address, saved.ctypes.data), _COPIES),
        "tape": speed_of(lambda: plain.restore(position), 1),
    }
    speeds = race(rivals)
    times = ", ".join(f"{1e9 / speeds[each]:.0f}" for each in ("step", "save", "restore"))
    figure(f"{name}: nanoseconds to step, save and restore", f"{times}, for {size:,} bytes")
    ratio("a step, against a decision played straight through", speeds["straight"] / speeds["step"])
    ratio("a restore, against a step", speeds["step"] / speeds["restore"])
    figure("a restore from the tape, against a compiled one", f"{speeds['restore'] / speeds['tape']:,.0f}x")
