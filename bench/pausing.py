"""What it costs to step, save and restore a paused game, against playing it straight through."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench.timing import figure, race, ratio, speed_of
from tabletop_balance.simulate.compile.program import Program
from tabletop_balance.simulate.game import stepping
from tabletop_balance.simulate.game.compiled_game import CompiledGame
from tabletop_balance.simulate.game.stepping import OWN_CHOICE, Game, Wholes
from tabletop_balance.simulate.game.tape_game import TapeGame
from tests.settings import setting

_EXAMPLES = Path(__file__).parent.parent / "examples"
_GAMES, _COPIES = 10_000, 500_000


def _step_through(game: Game, _saved: Wholes) -> int:
    steps = 0
    for number in range(_GAMES):
        status = stepping.start(game, number)
        while status == stepping.PAUSED:
            status, steps = stepping.step(game, OWN_CHOICE), steps + 1
    return steps


def _save_often(game: Game, saved: Wholes) -> int:
    for _ in range(_COPIES):
        stepping.save(game, saved)
    return stepping.saved_words(game)


def _restore_often(game: Game, saved: Wholes) -> int:
    for _ in range(_COPIES):
        stepping.restore(game, saved)
    return 0


def pausing() -> None:
    """Paused games of two random players, called from compiled code, on one core"""
    for name in ("pig", "rumour", "market"):
        _measure(name)


def _measure(name: str) -> None:
    def compiled(function: Callable[[Game, Wholes], int], game: CompiledGame) -> Callable[[], int]:
        program = Program(function, (), (game.game, saved), function.__code__.co_code)
        inputs = program.pack(game.game, saved)
        return lambda: program.run(inputs)

    match, saved = setting(_EXAMPLES / f"{name}.py", players=2, strategy="random").prepare(1), np.zeros(2**17, np.int64)
    halfway, whole, plain = CompiledGame(match), CompiledGame(match), TapeGame(match)
    halfway.start(0)
    for _ in range(len(match.play_plain(0).moves) // 2):
        halfway.step()
    step_through, save = compiled(_step_through, whole), compiled(_save_often, halfway)
    position, steps, size = halfway.save(), step_through(), saved.itemsize * save()
    rivals = {
        "straight": speed_of(lambda: match.play(0, _GAMES), steps),
        "step": speed_of(step_through, steps),
        "save": speed_of(save, _COPIES),
        "restore": speed_of(compiled(_restore_often, halfway), _COPIES),
        "tape": speed_of(lambda: plain.restore(position), 1),
    }
    speeds = race(rivals)
    times = ", ".join(f"{1e9 / speeds[each]:.0f}" for each in ("step", "save", "restore"))
    figure(f"{name}: nanoseconds to step, save and restore", f"{times}, for {size:,} bytes")
    ratio("a step, against a decision played straight through", speeds["straight"] / speeds["step"])
    ratio("a restore, against a step", speeds["step"] / speeds["restore"])
    figure("a restore from the tape, against a compiled one", f"{speeds['restore'] / speeds['tape']:,.0f}x")
