"""Trains a player in an arena: by self-play if it holds every seat, and as a challenger if others hold some."""

import enum
import math
from collections.abc import Callable
from dataclasses import dataclass

from tabletop_balance.simulate.learning.config import DECISIONS
from tabletop_balance.simulate.learning.guessing import Guessing, is_unsure, sureness
from tabletop_balance.simulate.learning.memory import FullRolloutError, Memory, Rollout
from tabletop_balance.simulate.learning.optimiser import Optimiser
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Arena, Bars
from tabletop_balance.simulate.learning.survey import survey
from tabletop_balance.simulate.learning.weights import (
    carried_over,
    fresh_player,
    sharpened,
    softened,
    with_rivals_alike,
)

HALF_WAY = 1 / 32  # Of a training, by strength. After half of the decisions a player is all but finished.
# The shares of a training after which its player is kept.
_STAGES = (1 / 256, 1 / 128, 1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
_SECOND_SURVEY = 1 / 8  # Better play reaches views that random play does not.
_SURVEYED_DECISIONS, _SURVEYED_VALUES = 200_000, 4_000_000
# Batches start small, since it takes dozens of them to prove that seats or characters differ.
_LEAST_BATCH, _MOST_BATCH, _LEAST_GAMES = 1024, 4096, 8
_UPDATES_IF_SLOW, _LEAST_SLOW_BATCH = 300, 64  # A few large updates would teach nothing.

# At the start and at the end.
_RATE = (0.008, 0.00024)
_MOST_HASTE = 3  # A shorter training has fewer updates, and needs larger ones.
_ENTROPY = (0.2, 0.001)
_DEEP_ENTROPY = (0.2, 0.1)  # With no luck, a player that is sure of itself plays one game over and over.
# Without moves made at random, self-play never meets a poor move, and has no answer to one. Every other batch has them.
_EXPLORATION = (0.4, 0.3)
_SHORT_GAME = 10  # Decisions. A longer game gets no more random moves than this one would.
_EXPLORATION_IF_WIDE = 1 / 8  # Of that. A random move spoils what the rest of its game could teach, and games are few.
_AVERAGED = 0.04  # The share of the training so far that the average of the weights looks back on.
# The pull toward that average. A shorter training has a shorter average, and needs a harder pull to settle.
# So does a game with a table for every decision, whose entries swing the fastest.
_MAGNET, _HARDEST_MAGNET = 0.15, 0.6
# The share of a training over which a teacher's advice fades, and its first weight. For half of that it is also obeyed.
_TAUGHT, _IMITATION = 0.3, 3.0
_TAUGHT_AGAIN = 0.1  # After a table of three or more, whose ways suit a larger one far better than a duel's do.
# Once it gives the teacher's moves this chance, their weight falls to that. More would fix the script's faults in it.
# A warm start gets no more from the first, so that it keeps what it knows better than the script.
_BY_HEART, _REMINDING = 0.95, 0.5
_EXAMINED = 1 / 4  # The stage at which it may turn out to need its teacher for good.
_UNADVISED = 2, 8  # So many batches in so many go without advice, so that the network also plays well by itself.
_WARM_AGE, _GENTLE_AGE = 0.4, 0.8  # How far along these schedules a warm start begins, and at most a gentle one.
_GUESSING_AGE = 0.43  # Where a game of guessing is told from others, and its entropy stops fading.
_GUESSING_HASTE = 1 / 2  # For a warm start that is guessing already.
_SETTLED = 1 / 8  # The share of a warm start before which that cannot be told, since it was softened.
_SHARPENED = 1 / 2  # The stages from this one on.
# Decisions. A shorter training could not become sure again. With only its rivals new, it has less to gain by that.
_LEAST_TO_SOFTEN, _LEAST_FOR_NEW_RIVALS = 200_000, 1_000_000


class Change(enum.Enum):
    """What is new to a player who goes on from another."""

    RIVALS = enum.auto()
    RULES = enum.auto()
    AIM = enum.auto()


@dataclass(frozen=True)
class Stage:
    decisions: int
    player: LearnedPlayer


@dataclass(frozen=True)
class Training:
    stages: tuple[Stage, ...]  # From before the first update.

    @property
    def player(self) -> LearnedPlayer:
        return self.stages[-1].player

    @property
    def half_trained(self) -> LearnedPlayer:
        return self.stages[1 + _STAGES.index(HALF_WAY)].player


class _Games:
    """Plays an arena's games, each only once, in batches of about so many decisions."""

    def __init__(self, arena: Arena) -> None:
        self._arena, self._next = arena, 0
        self.rollout, self.length = Rollout(arena.shape), 1.0

    def play(self, memory: Memory, decisions: int, *, for_update: bool = False) -> int:
        block = self._arena.games_at_once
        count = -(-max(_LEAST_GAMES, round(decisions / self.length)) // block) * block
        try:
            self.rollout.play(self._arena, memory, self._next, count, for_update=for_update)
        except FullRolloutError:  # Games have grown far longer since the last batch.
            if decisions <= _LEAST_GAMES * self.length:
                raise
            return self.play(memory, decisions // 8, for_update=for_update)
        self._next += count
        played = max(len(self.rollout.steps), count)  # A game with no choice counts too, so that every training ends.
        self.length = played / count
        return played


def train(
    arena: Arena,
    seed: int,
    decisions: int = DECISIONS,
    *,
    start: LearnedPlayer | None = None,
    change: Change = Change.RULES,
    bars: Bars | None = None,
    progress: Callable[[int], None] | None = None,
    is_slow: bool = False,
    is_deep: bool = False,
    teacher: str = "",
    needs_teacher: Callable[[LearnedPlayer], bool] = lambda _player: False,
) -> Training:
    """Runs on the caller's thread, mostly without the GIL. Independent trainings need arenas with different luck too.

    `start` is a player of the same game, perhaps under other rules. `progress` is told the decisions made so far after
    each batch, and stops the training by raising. `is_slow` says that games cost far more than updates.
    `is_deep` is as in `GameSpec`. `teacher` names one of the arena's scripts, which it imitates at first. If after
    that it still `needs_teacher`, it is from then on told how the script grades each option, and learns how far
    to trust it.
    """
    widest = max((each.numbers + each.options for each in arena.shape.decisions), default=1)
    surveyed = min(_SURVEYED_DECISIONS, _SURVEYED_VALUES // widest, decisions)
    least_batch, is_wide = _LEAST_BATCH, arena.shape.is_wide
    if is_slow:
        surveyed = min(surveyed, decisions // 8)
        least_batch = min(max(decisions // _UPDATES_IF_SLOW, _LEAST_SLOW_BATCH), _LEAST_BATCH)
    games, novice = _Games(arena), Memory(LearnedPlayer.untrained(arena.shape), bars)
    for size in (0, surveyed // 20, surveyed):  # The first two find how long a game is.
        games.play(novice, size)
    known = start.encoding if start else novice.encoding
    heeds = bool(known.shape.teacher)
    encoding = survey(games.rollout, known if heeds else known.taught_by(teacher))
    is_tabled = all(len(keys) for keys in encoding.keys)
    magnet = _HARDEST_MAGNET if is_tabled else min(_MAGNET * max(1, DECISIONS / decisions), _HARDEST_MAGNET)
    first = with_rivals_alike(carried_over(start, encoding), start.shape) if start else fresh_player(encoding, seed)
    first_age, haste = 0.0, min(max(1, math.sqrt(math.sqrt(DECISIONS / decisions))), _MOST_HASTE)
    guessing = Guessing()
    if start:
        soft = softened(first, games.rollout)
        games.play(Memory(first, bars), least_batch)
        if change is Change.RULES and not is_deep and guessing.goes_on(games.rollout):
            # A script's moves can be foreseen, so imitation would undo its mix.
            first_age, haste, least_to_soften, teacher = _WARM_AGE, _GUESSING_HASTE, _LEAST_TO_SOFTEN, ""
        else:
            first_age, haste, least_to_soften = _warmth(decisions, haste, change, games.rollout, teacher)
        first = soft if decisions >= least_to_soften else first
    optimiser = Optimiser(first, magnet, bars, is_wide)

    def player() -> LearnedPlayer:
        return optimiser.player() if heeds else optimiser.player().without_teacher()

    stages, done, batches = [Stage(0, player())], 0, 0
    entropies, imitation = _DEEP_ENTROPY if is_deep else _ENTROPY, _REMINDING if start else _IMITATION
    lesson = _TAUGHT_AGAIN if start and start.shape.players > 2 else _TAUGHT
    boldness = _EXPLORATION_IF_WIDE if is_wide and not is_deep else 1
    for share in _STAGES:
        while done < share * decisions:
            batches += 1
            age, exploring = first_age + (1 - first_age) * done / decisions, batches % 2 == 1
            exploration = _fading(_EXPLORATION, age) * min(1, _SHORT_GAME / games.length) * boldness
            state = optimiser.memory.state
            taught = max(0.0, 1 - done / decisions / lesson) * bool(teacher)
            state["exploration"] = exploration if exploring else 0
            state["heeds_advice"] = is_advised = heeds and batches % _UNADVISED[1] >= _UNADVISED[0]
            state["wants_advice"], state["obedience"] = taught > 0 or is_advised, 2 * taught - 1
            done += games.play(optimiser.memory, min(max(done // 128, least_batch), _MOST_BATCH), for_update=True)
            rate = haste * _between(_RATE, age)
            if not exploring:
                guessing.observe(games.rollout)
                if state["obedience"] > 1 / 2 and sureness(games.rollout) > _BY_HEART:
                    imitation = _REMINDING
            if age > _GUESSING_AGE and share > _SETTLED:
                guessing.judge(done)
            entropy = _fading(entropies, age if guessing.since is None else _GUESSING_AGE)
            optimiser.learn(
                games.rollout, rate, entropy, _AVERAGED * done + guessing.longer_average(done), imitation * taught
            )
            if progress:
                progress(min(done, decisions))
        is_sharp = share >= _SHARPENED and guessing.since is None and not is_deep
        stages.append(Stage(done, sharpened(player()) if is_sharp else player()))
        if share == _EXAMINED and teacher and not heeds:
            heeds = needs_teacher(stages[-1].player)
        if share == _SECOND_SURVEY:
            optimiser.memory.state["exploration"] = exploration
            games.play(optimiser.memory, surveyed)
            encoding = survey(games.rollout, encoding)
            optimiser = Optimiser(carried_over(optimiser.player(), encoding), magnet, bars, is_wide)
    return Training(tuple(stages))


def _warmth(decisions: int, haste: float, change: Change, own_games: Rollout, teacher: str) -> tuple[float, float, int]:
    """For a warm start: its first age, its haste, and the least decisions for which it is softened.

    Large steps undo much of what a player knows, which only a long training or a teacher brings back. One who is
    unsure of its moves has little to lose, and one with a new aim must give up its ways.
    """
    if change is Change.AIM or is_unsure(own_games):
        return _WARM_AGE, haste, _LEAST_TO_SOFTEN
    if teacher:
        return _WARM_AGE, 1, _LEAST_TO_SOFTEN
    age = _between((_GENTLE_AGE, _WARM_AGE), min(1, decisions / DECISIONS))
    return age, 1, _LEAST_FOR_NEW_RIVALS if change is Change.RIVALS else _LEAST_TO_SOFTEN


def _between(ends: tuple[float, float], share: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * share


def _fading(ends: tuple[float, float], age: float) -> float:
    return float(ends[0] * (ends[1] / ends[0]) ** age)
