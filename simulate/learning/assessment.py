"""How strong a learned player is: what visitors get at its table, on games that nobody trained on."""

import itertools
from collections.abc import Callable

import numpy as np

from tabletop_balance.simulate.ending import RIVALS, TEAMS
from tabletop_balance.simulate.learning.cohort import HALF_TRAINED, RANDOM, TRAINED, Gain, Reward, Rung
from tabletop_balance.simulate.learning.memory import Memory, Record
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Arena
from tabletop_balance.simulate.learning.tables import Style, Visiting, learner, self_play
from tabletop_balance.simulate.learning.training import Training, train
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting

# It hears how many decisions a training has made, and stops the work by raising.
Told = Callable[[int], None]

_Z = 1.959964  # For 95%.
_MEASURED_DECISIONS, _FEWEST_GAMES, _MOST_GAMES = 2_000_000, 10_000, 40_000
_GAMES_AT_ONCE, _GAMES_TO_TELL, _FINE_ENOUGH = 1024, 4000, 0.0018
_SHARE_FOR_A_RUNG, _SHARE_FOR_A_STAGE, _FEWEST_OF_ANY = 1 / 5, 1 / 20, 100


def _unheard(_decisions: int) -> None:
    pass


def luck(setting: Setting, seed: int, *purpose: object) -> Key:
    return stream_key(seed, [setting.identity, *purpose])


def measure(arena: Arena, pupil: Memory, games: int, told: Told = _unheard) -> Reward:
    """The mean of the rewards that the arena reports. Seats of one game count as one sample.

    A share of the wins that hardly varies, such as a hopeless visitor's, is known after fewer games.
    """
    step, means = -(-min(games, _GAMES_AT_ONCE) // arena.games_at_once) * arena.games_at_once, []
    for first in range(0, games, step):
        told(0)
        got = pupil.expect_rewards(first, step)
        arena.play(pupil.address, first, step)
        means.append(np.nanmean(got, axis=1, dtype=np.float64))
        each = np.concatenate(means)
        error = _rounded(each.std(ddof=1) / len(each) ** 0.5)
        if len(each) >= _GAMES_TO_TELL and error < _FINE_ENOUGH and 0 <= each.min() <= each.max() <= 1:
            break
    return Reward(_rounded(each.mean()), error, len(each))


def games_to_measure(setting: Setting, player: LearnedPlayer, effort: float) -> int:
    """Fewer of a long game, and fewer at a low effort."""
    arena, record = setting.game.arena(self_play(setting), luck(setting, 0, "length")), Record(player.shape)
    memory, games = Memory(player, setting.bars), -(-32 // arena.games_at_once) * arena.games_at_once
    record.play(arena, memory, 0, games)
    affordable = _MEASURED_DECISIONS * games / max(games, len(record.steps))
    return max(_FEWEST_OF_ANY, int(min(max(affordable, _FEWEST_GAMES), _MOST_GAMES) * min(1, effort)))


def challenge(
    setting: Setting,
    seed: int,
    decisions: int,
    start: LearnedPlayer | None = None,
    games: int = _MOST_GAMES,
    told: Told = _unheard,
) -> Reward:
    """What a learner gets at the setting's table, after training against it in each seat in turn.

    A fresh one that never wins learns nothing, so try a strong `start` as well.
    """
    lessons, test = (Visiting(setting, learner(setting), luck(setting, seed, use, bool(start))) for use in (0, 1))
    player = train(lessons, seed, decisions, start=start, bars=setting.bars, progress=told).player
    return measure(test, Memory(player, setting.bars), games, told)


def visit(setting: Setting, visitor: Style, seed: int, games: int, told: Told = _unheard) -> Reward:
    """What a player who needs no training gets at the setting's table, in each seat in turn."""
    arena = Visiting(setting, visitor, luck(setting, seed, "visit"))
    return measure(arena, Memory(LearnedPlayer.untrained(arena.shape)), games, told)


def among_equals(setting: Setting, player: LearnedPlayer, seed: int, games: int, told: Told = _unheard) -> Reward:
    table = self_play(setting)
    return measure(table.game.arena(table, luck(table, seed, "equals")), Memory(player, table.bars), games, told)


def gain(name: str, got: Reward, baseline: Reward, *, is_challenger: bool) -> Gain:
    more, reach = got.value - baseline.value, _Z * (got.std_error**2 + baseline.std_error**2) ** 0.5
    return Gain(name, is_challenger, _rounded(more), _rounded(more - reach), _rounded(more + reach), got.games)


def ladder(
    setting: Setting, trained: LearnedPlayer, half_trained: LearnedPlayer, seed: int, games: int, told: Told
) -> list[Rung]:
    """Each player among its own kind, and where players compete, at a table of each other kind."""
    players = {RANDOM: LearnedPlayer.untrained(trained.shape), HALF_TRAINED: half_trained, TRAINED: trained}
    games = max(_FEWEST_OF_ANY, int(games * _SHARE_FOR_A_RUNG))
    rungs = [Rung(name, name, among_equals(setting, each, seed, games, told)) for name, each in players.items()]
    for name, table in itertools.permutations(players, 2) if _compete(setting) else ():
        got = visit(self_play(setting, players[table]), learner(setting, players[name]), seed, games, told)
        rungs.append(Rung(name, table, got))
    return rungs


def curve(setting: Setting, training: Training, key: Key, games: int, told: Told) -> list[tuple[int, float]]:
    """Each stage's reward on the same luck: against the finished player, or where nobody competes, by itself."""
    arena = (
        Visiting(self_play(setting, training.player), learner(setting), key)
        if _compete(setting)
        else setting.game.arena(self_play(setting), key)
    )
    games = max(_FEWEST_OF_ANY, int(games * _SHARE_FOR_A_STAGE))
    return [
        (stage.decisions, measure(arena, Memory(stage.player, setting.bars), games, told).value)
        for stage in training.stages
    ]


def _compete(setting: Setting) -> bool:
    return setting.game.ending.kind(setting.players) in (RIVALS, TEAMS)


def _rounded(number: float) -> float:
    """So that a sum's last bit, which depends on the processor, does not reach a stored run."""
    return float(f"{number:.8g}")
