"""The learned player in games of real size: the first of a sweep's trainings, at the default effort."""

import time
from dataclasses import replace

import numpy as np

from bench.learning.arenas import arena, table
from bench.timing import figure
from tabletop_balance.simulate.learning import jobs
from tabletop_balance.simulate.learning.config import TrainingConfig
from tabletop_balance.simulate.learning.ensemble import Ensemble
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.schedule import Change
from tabletop_balance.simulate.learning.strength import rewards
from tabletop_balance.simulate.learning.tables import Visiting, learner
from tabletop_balance.simulate.learning.training import train
from tabletop_balance.simulate.rng import stream_key

_SEED, _GAMES = 1, 6000
_SCRIPTS = {
    "fenmark": "reeve",
    "hedgerows": "ranger",
    "lantern_fair": "showman",
    "low_tide": "beachcomber",
    "millrace": "miller",
    "saltmarsh": "fishwife",
}
_done: dict[str, Ensemble] = {}  # A larger table starts from the smallest one's player.


def trained(name: str, players: int, **rules: int) -> LearnedPlayer:
    return _first_training(TrainingConfig(table(name, players, "learned", **rules), _SEED, 1)).players[0]


def _first_training(config: TrainingConfig) -> Ensemble:
    """It takes a second round wherever one is cheap, and nowhere else."""
    parent = _first_training(config.start.config) if config.start else None
    if parent and config.sure_to_train is not config and not config.has_cheap_rounds:
        return parent
    if config.id not in _done:
        job = jobs.trainings(config, parent)[0]
        _done[config.id] = Ensemble.from_bytes(job.work(job.setting, *job.arguments, lambda _: None), "a training")
    return _done[config.id]


def against_script(name: str, script: str, players: int, least: float) -> None:
    start = time.process_time()
    player = trained(name, players)
    seconds = time.process_time() - start
    rivals = replace(table(name, players, script), scripts=table(name, players, "learned").scripts)
    practice, test = (Visiting(rivals, learner(rivals), stream_key(use, "script")) for use in range(2))
    share = float(np.nanmean(rewards(test, player, _GAMES)))
    verdict = f"{'ok' if share * players >= least else 'MISSED'}: {least:g}x"
    figure(
        f"{name}, {players} players, among {script}", f"{share:.3f}, {share * players:.2f}x  {verdict}; {seconds:.0f} s"
    )
    if share * players < least:
        decisions = TrainingConfig(rivals, _SEED, 1).challenge
        challenger = train(practice, _SEED, decisions, start=player, change=Change.RIVALS).player
        figure(
            "  a challenger that goes on from it against that script",
            f"{np.nanmean(rewards(test, challenger, _GAMES)):.3f}",
        )


def examples() -> None:
    """The learned player's wins at each table of an example's script, and those as a multiple of the fair share"""
    for name, script in _SCRIPTS.items():
        for players in table(name, 2, script).game.table_sizes:
            against_script(name, script, players, 1.5)


def gems() -> None:
    """The same at each table size of an engine-builder that keeps much of its state in its own variables"""
    for players in (2, 3, 4):
        against_script("gems", "greedy", players, 1.3)


def known_games() -> None:
    """Games that are too large for `perfect`, and whose values are known"""
    score = float(rewards(arena("yacht", 1, 2), trained("yacht", 1), 50_000).mean())
    figure("Yacht, where best play scores 245.87", f"{score:<10.1f}{'ok' if score >= 235 else 'MISSED'}: 235")
    first = float(rewards(arena("ur", 2, 2), trained("ur", 2), 200_000)[:, 0].mean())
    figure(
        "Ur, the first seat's wins", f"{first:<10.4f}{'ok' if abs(first - 0.515) <= 0.01 else 'MISSED'}: .505 to .525"
    )
