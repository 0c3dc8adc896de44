"""Made-up runs in which four trainings of a learned player share the games. Nothing is trained."""

import dataclasses

import numpy as np

from tabletop_balance._api.results import Results
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.learning.ensemble import (
    HALF_TRAINED,
    RANDOM,
    TRAINED,
    Ensemble,
    Gain,
    Reward,
    Rung,
    TrainingRecord,
)

_PLAYER = {"spec": "learned", "identity": "learned", "label": "learned play", "plugin_hash": None}


def with_learned(manifest, instead_of="shy"):
    """The plan, with a learned player in the place of one strategy."""

    def taught(number, setting):
        if setting.strategies["strategy"]["spec"] != instead_of:
            return setting
        players = setting.strategies | {"strategy": setting.strategies["strategy"] | _PLAYER}
        return dataclasses.replace(setting, strategies=players, style="learned play", learned={"strategy": str(number)})

    return dataclasses.replace(manifest, settings=[taught(*each) for each in enumerate(manifest.settings)])


def record(gain=0.0, skill=0.2, *, is_challenger=True, usual=0.5):
    rungs = [(RANDOM, usual), (HALF_TRAINED, usual + skill / 2), (TRAINED, usual + skill)]
    ladder = [Rung(player, RANDOM, Reward(value, 0.002, 50_000)) for player, value in rungs]
    gains = [Gain("bold", is_challenger, gain, gain - 0.004, gain + 0.004, 50_000)]
    return TrainingRecord(
        1, 1000, "", False, [[(10, 0.2), (500, usual), (1000, usual)]] * 4, Reward(usual, 0.002, 50_000), gains, ladder
    )


def met(away, home, name="bold", usual=0.5):
    """A strategy wins `away` among learned players, and the learned player wins `home` among its kind."""
    rewards = {(name, "learned"): away, ("learned", name): home, (name, name): usual}
    gains = [Gain(name, False, away - usual, away - usual - 0.004, away - usual + 0.004, 50_000)]
    cross_play = [Rung(*pair, Reward(value, 0.002, 50_000)) for pair, value in rewards.items()]
    return dataclasses.replace(record(usual=usual), gains=gains, cross_play=cross_play)


def results(manifest, one_training, record_of=lambda setting: record()):
    """`one_training(number)` gives results of the plan. Learned settings add up four; others keep the first."""
    runs, games, made = [one_training(number)._run for number in range(4)], [], []
    for parts in zip(*(run.everything for run in runs), strict=True):
        total, count = parts[0].tallies, parts[0].games
        if parts[0].setting.learned:
            total, count = {}, sum(each.games for each in parts)
            for number, each in enumerate(parts):
                total = tallies.add(total, tallies.of_training(number, each.games, each.tallies))
        games.append(count)
        made.append(total)
    ensembles = {
        name: Ensemble(name, (), b"", record_of(setting))
        for setting in manifest.settings
        for name in setting.learned.values()
    }
    return Results(Run(manifest, games, made, ensembles))


def wobble(random, names, spread):
    """How one training moves each of some shares of a whole."""
    moves = random.normal(0, spread * np.sqrt(len(names) / (len(names) - 1)), len(names))
    return dict(zip(names, moves - moves.mean(), strict=True))
