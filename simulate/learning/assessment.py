"""How strong a learned player is: what visitors get at its table, on games that nobody trained on."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tabletop_balance.simulate.ending import RIVALS, SCORE, TEAMS
from tabletop_balance.simulate.learning.ensemble import HALF_TRAINED, RANDOM, TRAINED, Reward, Rung
from tabletop_balance.simulate.learning.exploitability import rounded
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.schedule import Change
from tabletop_balance.simulate.learning.shape import Arena
from tabletop_balance.simulate.learning.tables import Style, Visiting, learner, self_play
from tabletop_balance.simulate.learning.training import Training, train
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting

# It hears how many decisions a training has made, and stops the work by raising.
Told = Callable[[int], None]

_MEASURED_DECISIONS, _FEWEST_GAMES, _MOST_GAMES = 2_000_000, 10_000, 40_000
_GAMES_AT_ONCE, _GAMES_TO_TELL, _FINE_ENOUGH = 1024, 4000, 0.0018
_SHARE_FOR_A_RUNG, _SHARE_FOR_A_STAGE, _FEWEST_OF_ANY = 1 / 5, 1 / 20, 100
_FEWEST_IN_PLAIN_PLAY = 8


class Scale(NamedTuple):
    """How much to measure."""

    effort: float
    afforded: int | None = None  # Games, in plain play or with a search.
    simulations: int = 0  # Of the trained player's search.


def _unheard(_decisions: int) -> None:
    pass


def luck(setting: Setting, seed: int, *purpose: object) -> Key:
    return stream_key(seed, [setting.identity, *purpose])


def measure(arena: Arena, learner: Memory, games: int, told: Told = _unheard, *, is_score: bool = False) -> Reward:
    """The mean of the rewards in the games that finish. Seats of one game count as one sample.

    A share of the wins that hardly varies, such as a hopeless visitor's, is known after fewer games.
    """
    step, played = -(-min(games, _GAMES_AT_ONCE) // arena.games_at_once) * arena.games_at_once, 0
    learner.state["skips_unfinished"], each, error = True, np.zeros(0), math.nan
    every = []
    while played < games:
        told(0)
        got = learner.expect_rewards(played, step)
        arena.play(learner.address, played, step)
        played += step
        every.append(got.astype(np.float64))
        each = np.concatenate([each, np.nanmean(got[~np.isnan(got).all(axis=1)], axis=1, dtype=np.float64)])
        error = rounded(each.std(ddof=1) / len(each) ** 0.5) if len(each) > 1 else math.nan
        if len(each) >= _GAMES_TO_TELL and error < _FINE_ENOUGH and not is_score:
            break
    if math.isnan(error):
        return Reward(math.nan, math.nan, 0)
    by_seat = [rounded(mean) for mean in np.ma.masked_invalid(np.concatenate(every)).mean(axis=0).filled(0.0)]
    unfinished = 0.0 if is_score else rounded(1 - len(each) / played)
    return Reward(rounded(each.mean()), error, len(each), unfinished, by_seat)


def games_to_measure(setting: Setting, player: LearnedPlayer, scale: Scale) -> int:
    """Fewer of a long game, and fewer at a low effort."""
    if scale.afforded is not None:
        return max(_FEWEST_IN_PLAIN_PLAY, int(min(scale.afforded * scale.effort, _FEWEST_GAMES * min(1, scale.effort))))
    arena, rollout = setting.game.arena(self_play(setting), luck(setting, 0, "length")), Rollout(player.shape)
    memory, games = Memory(player, setting.bars), -(-32 // arena.games_at_once) * arena.games_at_once
    rollout.play(arena, memory, 0, games)
    affordable = _MEASURED_DECISIONS * games / max(games, len(rollout.steps))
    return max(_FEWEST_OF_ANY, int(min(max(affordable, _FEWEST_GAMES), _MOST_GAMES) * min(1, scale.effort)))


def _part(setting: Setting, games: int, share: float) -> int:
    return max(_FEWEST_IN_PLAIN_PLAY if setting.obstacles else _FEWEST_OF_ANY, int(games * share))


def challenge(
    setting: Setting,
    seed: int,
    decisions: int,
    start: LearnedPlayer | None = None,
    games: int = _MOST_GAMES,
    told: Told = _unheard,
) -> Reward:
    """What a learner gets at the setting's table, after training against it in each seat in turn.

    A fresh one that never wins learns nothing, so try a strong `start` as well. Nobody looks ahead while it trains.
    """
    tables = enumerate((setting.unsearched, setting))
    practice, test = (Visiting(each, learner(setting), luck(setting, seed, use, bool(start))) for use, each in tables)
    is_slow, bars = bool(setting.obstacles), setting.bars
    player = train(
        practice, seed, decisions, start=start, change=Change.RIVALS, bars=bars, progress=told, is_slow=is_slow
    ).player
    return measure(test, Memory(player, setting.bars), games, told, is_score=is_score(setting))


def visit(setting: Setting, visitor: Style, seed: int, games: int, told: Told = _unheard) -> Reward:
    """What a player who needs no training gets at the setting's table, in each seat in turn."""
    arena = Visiting(setting, visitor, luck(setting, seed, "visit"))
    return measure(arena, Memory(LearnedPlayer.untrained(arena.shape)), games, told, is_score=is_score(setting))


def among_equals(table: Setting, seed: int, games: int, told: Told = _unheard, *, by_seat: bool = False) -> Reward:
    """What a seat gets where all play alike. Rivals share one win, so they play only to tell it `by_seat`."""
    shared, are_rivals = Reward(rounded(1 / table.players), 0.0, games), table.game.ending.kind(table.players) == RIVALS
    if are_rivals and not by_seat:
        return shared
    arena = table.game.arena(table, luck(table, seed, "equals"))
    got = measure(arena, Memory(LearnedPlayer.untrained(arena.shape)), games, told, is_score=is_score(table))
    return replace(shared, by_seat=got.by_seat) if are_rivals else got


def ladder(
    setting: Setting,
    trained: LearnedPlayer,
    half_trained: LearnedPlayer,
    seed: int,
    games: int,
    told: Told,
    simulations: int = 0,
) -> list[Rung]:
    """Each player among its own kind, and where players compete, at a table of each other kind."""
    players = {
        RANDOM: (LearnedPlayer.untrained(trained.shape), 0),
        HALF_TRAINED: (half_trained, 0),
        TRAINED: (trained, simulations),
    }
    games = _part(setting, games, _SHARE_FOR_A_RUNG)
    rungs = [
        Rung(name, name, among_equals(self_play(setting, *each), seed, games, told, by_seat=name == HALF_TRAINED))
        for name, each in players.items()
    ]
    for name, table in itertools.permutations(players, 2) if compete(setting) else ():
        got = visit(self_play(setting, *players[table]), learner(setting, *players[name]), seed, games, told)
        rungs.append(Rung(name, table, got))
    return rungs


def curve(setting: Setting, training: Training, key: Key, games: int, told: Told) -> list[tuple[int, float]]:
    """Each stage's reward on the same luck: against the finished player, or where nobody competes, by itself."""
    arena = (
        Visiting(self_play(setting, training.player), learner(setting), key)
        if compete(setting)
        else setting.game.arena(self_play(setting), key)
    )
    games = _part(setting, games, _SHARE_FOR_A_STAGE)
    rewards = [
        (stage.decisions, measure(arena, Memory(stage.player, setting.bars), games, told, is_score=is_score(setting)))
        for stage in training.stages
    ]
    return [(decisions, reward.value) for decisions, reward in rewards if reward.games]


def compete(setting: Setting) -> bool:
    return setting.game.ending.kind(setting.players) in (RIVALS, TEAMS)


def is_score(setting: Setting) -> bool:
    return setting.game.ending.kind(setting.players) == SCORE
