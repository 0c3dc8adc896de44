"""Trains a player in an arena: by self-play if it holds every seat, and as a challenger if others hold some."""

from collections.abc import Callable
from dataclasses import dataclass

from tabletop_balance.simulate.learning.config import DECISIONS
from tabletop_balance.simulate.learning.guessing import Guessing, is_unsure, sureness
from tabletop_balance.simulate.learning.memory import FullRolloutError, Memory, Rollout
from tabletop_balance.simulate.learning.optimiser import Optimiser
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.schedule import GUESSING_AGE, Change, Schedule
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

_AVERAGED = 0.04  # The share of the training so far that the average of the weights looks back on.
_IMITATION = 3.0  # The first weight of a teacher's advice. For half of the lesson it is also obeyed.
# Once it gives the teacher's moves this chance, their weight falls to that. More would fix the script's faults in it.
# A warm start gets no more from the first, so that it keeps what it knows better than the script.
_BY_HEART, _REMINDING = 0.95, 0.5
_EXAMINED = 1 / 4  # The stage at which it may turn out to need its teacher for good.
_UNADVISED = 2, 8  # So many batches in so many go without advice, so that the network also plays well by itself.
_SETTLED = 1 / 8  # The share of a warm start before which guessing cannot be told, since it was softened.
_SHARPENED = 1 / 2  # The stages from this one on.


@dataclass(frozen=True)
class Stage:
    decisions: int
    player: LearnedPlayer


@dataclass(frozen=True)
class Training:
    stages: tuple[Stage, ...]  # From the player that it was given, before that is softened.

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
    schedule = Schedule.of_beginner(
        decisions, is_taught=bool(teacher), is_tabled=is_tabled, is_wide=is_wide, is_deep=is_deep
    )
    first = with_rivals_alike(carried_over(start, encoding), start.shape) if start else fresh_player(encoding, seed)
    stages, guessing = [Stage(0, first if heeds else first.without_teacher())], Guessing()
    if start:
        soft = softened(first, games.rollout)
        games.play(Memory(first, bars), least_batch)
        is_guessing = change is Change.RULES and not is_deep and guessing.goes_on(games.rollout)
        unsure = is_unsure(games.rollout)
        schedule = schedule.warmed(change, start.shape.players, is_unsure=unsure, is_guessing=is_guessing)
        first = soft if schedule.softens else first
    optimiser = Optimiser(first, schedule.magnet, bars, is_wide)

    def player() -> LearnedPlayer:
        return optimiser.player() if heeds else optimiser.player().without_teacher()

    done, batches, imitation = 0, 0, _REMINDING if start else _IMITATION
    for share in _STAGES:
        while done < share * decisions:
            batches += 1
            age, taught, exploring = schedule.age(done), schedule.taught(done), batches % 2 == 1
            state, exploration = optimiser.memory.state, schedule.exploration(age, games.length)
            state["exploration"] = exploration if exploring else 0
            state["heeds_advice"] = is_advised = heeds and batches % _UNADVISED[1] >= _UNADVISED[0]
            state["wants_advice"], state["obedience"] = taught > 0 or is_advised, 2 * taught - 1
            done += games.play(optimiser.memory, min(max(done // 128, least_batch), _MOST_BATCH), for_update=True)
            if not exploring:
                guessing.observe(games.rollout)
                if state["obedience"] > 1 / 2 and sureness(games.rollout) > _BY_HEART:
                    imitation = _REMINDING
            if age > GUESSING_AGE and share > _SETTLED:
                guessing.judge(done)
            rate, entropy = schedule.rate(age), schedule.entropy(age, is_guessing=guessing.since is not None)
            optimiser.learn(
                games.rollout, rate, entropy, _AVERAGED * done + guessing.longer_average(done), imitation * taught
            )
            if progress:
                progress(min(done, decisions))
        is_sharp = share >= _SHARPENED and guessing.since is None and not is_deep
        stages.append(Stage(done, sharpened(player()) if is_sharp else player()))
        if share == _EXAMINED and schedule.lesson and not heeds:
            heeds = needs_teacher(stages[-1].player)
        if share == _SECOND_SURVEY:
            optimiser.memory.state["exploration"] = exploration
            games.play(optimiser.memory, surveyed)
            encoding = survey(games.rollout, encoding)
            optimiser = Optimiser(carried_over(optimiser.player(), encoding), schedule.magnet, bars, is_wide)
    return Training(tuple(stages))
