"""The learner's strength at the default effort, and its speed in seconds of one core."""

import contextlib
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from bench.learning import dive, judges, leduc
from bench.learning.arenas import arena, table
from bench.timing import figure, race, ratio, skipped, speed_of
from tabletop_balance.simulate.cores import available_cores
from tabletop_balance.simulate.engine.threads import Threads
from tabletop_balance.simulate.engine.trainer import Trainer
from tabletop_balance.simulate.learning.config import DECISIONS
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Arena
from tabletop_balance.simulate.learning.storage import to_bytes
from tabletop_balance.simulate.learning.strength import rewards
from tabletop_balance.simulate.learning.training import train
from tabletop_balance.simulate.policy import LEARNED
from tests.simulate.learning.hunt import BEST_SCORE, Hunt


@dataclass(frozen=True)
class Case:
    game: str
    players: int
    judge: Callable[[LearnedPlayer], judges.Figures]
    goals: tuple[tuple[float, float], ...]  # The range for each of the judge's figures.
    rules: Mapping[str, int] = field(default_factory=dict)


_ROUNDING = 1e-9
_ONE_HEAP = {"largest": 120, "heaps": 1}
CASES = {
    "pig": Case("pig_race", 2, judges.pig, ((0.5256, 0.5356), (0.49, 0.5))),
    "kuhn": Case("kuhn", 2, judges.kuhn, ((0, 0.02), (-1 / 18 - 0.02, -1 / 18 + 0.02))),
    "leduc": Case("leduc", 2, leduc.judge, ((0, 0.05), (-0.0856 - 0.02, -0.0856 + 0.02))),
    "noughts": Case("noughts", 2, judges.noughts, ((0.49, 0.5), (0.49, 0.5))),
    "box": Case("shut_the_box", 2, judges.shut_the_box, ((0.07, 1),)),
    "dive3": Case("dive", 3, dive.judge, ((0, 0.01),)),
    "dive2": Case("dive", 2, dive.judge, ((0, 0.01),)),
    "lowest": Case("lowest_number", 3, judges.lowest_number, ((0, 0.015), (0, 0.005), (0, 0.005))),
    "auction": Case("auction", 3, judges.auction, ((0, 0.015),)),
    "one_heap": Case("take_away", 2, lambda player: judges.take_away(player, **_ONE_HEAP), ((0.98, 1),), _ONE_HEAP),
    "nim": Case("take_away", 2, judges.take_away, ((0.98, 1),)),
}


def judge_case(name: str, seed: int) -> None:
    case, start = CASES[name], time.process_time()
    with contextlib.closing(Threads()) as pool:
        (setting,) = Trainer(pool, seed).train([table(case.game, case.players, LEARNED, **case.rules)], assess=False)
    (ensemble,) = setting.ensembles.values()
    figure(f"{name}, seed {seed}", f"{time.process_time() - start:.0f} s, {ensemble.record.decisions:,} decisions each")
    judged = [case.judge(player) for player in ensemble.players]
    for label, (low, high) in zip(judged[0], case.goals, strict=True):
        least, *_, most = sorted(each[label] for each in judged)
        verdict = "ok" if low - _ROUNDING <= least and most <= high + _ROUNDING else "MISSED"
        figure(f"  {label}", f"{least:.4f} to {most:<8.4f}{verdict}: {low:.4g} to {high:.4g}")


def strength() -> None:
    """The four trainings that a sweep gets in each small game, judged exactly"""
    for name in CASES:
        judge_case(name, 1)


def training_threads() -> None:
    """Four trainings of Pig on two threads against one"""
    if available_cores() < 2:
        skipped("two threads", "this machine has one core")
        return
    tables = [arena("pig_race", 2, seed) for seed in range(4)]

    def on(threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda each: train(each, 1, DECISIONS // 4), tables))

    train(tables[0], 1, 1)  # Compiles.
    speeds = race({"one": speed_of(lambda: on(1), 1), "two": speed_of(lambda: on(2), 1)}, 3)
    ratio("two threads", speeds["two"] / speeds["one"], least=1.8)


def challenger() -> None:
    """A fresh learner against Pig's `hold_at`, beside the exact best reply"""
    player = train(arena("pig_race", 2, 1, "hold_at"), 1, DECISIONS // 4).player
    figure("its wins", f"{np.nanmean(rewards(arena('pig_race', 2, 2, 'hold_at'), player, 50_000)):.4f}")
    rolls = np.broadcast_to(np.arange(100) < 20, (2, 100, 100, 100)).astype(float)
    figure("the best reply's", f"{1 - judges.pig_against_best_reply(rolls):.4f}")


def scripts() -> None:
    """Self-taught players against the scripts of a long game and of one with a poor view; a half is even"""
    for game, script in (("deck_builder", "big_money"), ("pig", "hold_at")):
        player = _timed_training(game, arena(game, 2, 1), 1)
        figure(f"  its wins against {script}", f"{np.nanmean(rewards(arena(game, 2, 2, script), player, 50_000)):.4f}")


def wide_game() -> None:
    """A view of 300 numbers names the one right option, in half of the decisions; a tenth of the default effort"""
    for options in (30, 300):
        hunt = Hunt(options=options, clutter=295, games_at_once=128)
        player = _timed_training(f"{options} options", hunt, 1, DECISIONS // 10)
        figure("  its score", f"{rewards(hunt, player, 2000).mean():.1f} of {BEST_SCORE}")


def _timed_training(label: str, table: Arena, seed: int, decisions: int = DECISIONS) -> LearnedPlayer:
    train(table, seed, 1)  # Compiles.
    start = time.process_time()
    player = train(table, seed, decisions).player
    training = time.process_time() - start
    rollout, games = Rollout(table.shape), 40 * 128
    rollout.play(table, Memory(player), 0, games)
    start = time.process_time()
    rewards(table, player, games)
    playing = len(rollout.steps) / (time.process_time() - start)
    speeds = f"{decisions / training / 1e6:.2f} million decisions a second, {playing / 1e6:.2f} in play"
    figure(label, f"{training:.1f} s, {speeds}, {len(to_bytes(player)) / 1000:.0f} KB")
    return player
