"""One training's part in a valuation. Each job depends only on what it is given, so it can be done anywhere."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.analysis.worth.subjects import Subject, without
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning import storage
from tabletop_balance.simulate.learning.assessment import Told
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.learning.training import train
from tabletop_balance.simulate.learning.weights import refitted
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import CHOICES, DEALT

_FEWEST_GAMES, _MOST_GAMES, _GAMES_AT_ONCE = 64, 40_000, 2048
_LEAST_LENGTH = 4  # What a game counts for at least, in decisions.
_WATCHED_DECISIONS, _WATCHED_VALUES = 24_000, 3_000_000
_PREFERRED = 1.5  # Times an even chance. A player to whom it is all the same takes anything, but prefers nothing.


@dataclass(frozen=True)
class Reading:
    """What one training shows of one subject. Counts leave out the decisions that had only one option."""

    offered: float = 0.0  # Times a game, to one seat.
    taken: float = 0.0
    loss: float = 0.0  # Of a seat's reward, when it goes without.
    variance: float = 0.0  # Of that mean, by luck alone.
    games: int = 0  # It is 0 if the rules break, or never end, without it.
    scale: float = 1.0  # The size of a reward.
    even: float = 0.0  # How often blind choice would have picked it.
    picked: int = 0
    preferred: int = 0  # The picks that the player clearly favoured.
    # For each option: how often it was offered beside the subject, and then picked. Then the same under the bar.
    rivalry: Sequence[Sequence[int]] = field(default_factory=list)


@dataclass(frozen=True)
class _Choices:
    seats: NDArray[np.int64]
    allowed: NDArray[np.bool_]
    picks: NDArray[np.int64]
    chances: NDArray[np.float32]

    def beside(self, option: int, seat: int | None = None) -> NDArray[np.int64]:
        rows = self.allowed[:, option] & (True if seat is None else self.seats == seat)
        return np.array([self.allowed[rows].sum(axis=0), np.bincount(self.picks[rows], None, self.allowed.shape[1])])


class Lab:
    """A player at a table, where each game has the same luck whatever is barred or swapped."""

    def __init__(self, table: Setting, weights: bytes, key: Key, told: Told) -> None:
        self.table, self._key, self._told = table, key, told
        self._arena = table.game.arena(table, key)
        shape = self._arena.shape
        self._player = refitted(_player(weights), shape.catalogues) if weights else LearnedPlayer.untrained(shape)
        self._rollout = Rollout(self._player.shape)

    def take_census(self, decisions: int) -> None:
        match = self.table.game.prepare(self_play(self.table, self._player), self._key)
        first = match.play(0, _FEWEST_GAMES)
        self._rollout.play(self._arena, Memory(self._player, self.table.bars), 0, _FEWEST_GAMES)
        dealt = sum(int(counts.sum()) for name, counts in first.items() if name.startswith(DEALT))
        self.length = max(_LEAST_LENGTH, len(self._rollout.steps) / _FEWEST_GAMES, dealt / _FEWEST_GAMES / 8)
        self._counted = self.games_for(decisions)
        self._tallies = match.play(0, self._counted)

    def games_for(self, decisions: float) -> int:
        return int(min(max(decisions / self.length, _FEWEST_GAMES), _MOST_GAMES))

    def met(self, subject: Subject) -> NDArray[np.float64]:
        """For each seat: the times a game that the subject is offered, and taken."""
        if subject.is_dealt:
            counts = np.repeat(self._tallies[DEALT + subject.sheet][:, subject.number, None], 2, axis=1)
        elif CHOICES + subject.decision in self._tallies:
            counts = self._tallies[CHOICES + subject.decision][:, subject.number]
        else:  # A game without cards keeps no such tally.
            steps, values = self._rollout.views(self._player.shape.number_of(subject.decision))
            options = self._player.shape.decisions[self._player.shape.number_of(subject.decision)].options
            hits = values[:, subject.number - options] != 0, steps["option"] == subject.number
            by_seat = [np.bincount(steps["seat"][each], None, self.table.players) for each in hits]
            return np.array(by_seat).T / len(self._rollout.rewards)
        return np.asarray(counts / self._counted)

    def rewards(self, table: Setting, first: int, games: int, watched: int = 0) -> NDArray[np.float64]:
        """By game and seat. The first `watched` of the games are left in the rollout."""
        arena = self._arena if table.swaps == self.table.swaps else table.game.arena(table, self._key)
        memory, parts = Memory(self._player, table.bars), []
        for start in range(first + watched, first + games, _GAMES_AT_ONCE):
            self._told(0)
            parts.append(memory.expect_rewards(start, min(_GAMES_AT_ONCE, first + games - start)))
            arena.play(memory.address, start, len(parts[-1]))
        if watched:
            self._rollout.play(arena, memory, first, watched)
            parts.insert(0, self._rollout.rewards)
        return np.concatenate(parts).astype(np.float64)

    def watched(self, games: int, length: float) -> int:
        widest = max((each.numbers + each.options for each in self._player.shape.decisions), default=1)
        return int(min(games, max(1, min(_WATCHED_DECISIONS, _WATCHED_VALUES / widest) / length)))

    def choices(self, decision: str, table: Setting) -> _Choices:
        """Those in the rollout. What `table` bars counts as not offered."""
        number = self._player.shape.number_of(decision)
        steps, values = self._rollout.views(number)
        allowed = values[:, self._player.shape.decisions[number].numbers :] != 0
        for (seat, name), options in table.bars.items():
            if name == decision:
                allowed[np.ix_(steps["seat"] == seat, list(options))] = False
        return _Choices(steps["seat"], allowed, steps["option"], steps["chance"])


def _player(weights: bytes) -> LearnedPlayer:
    return storage.from_bytes(weights, "a kept training")


def adapt(table: Setting, weights: bytes, key: Key, decisions: int, afresh: bool, told: Told) -> bytes:
    """The player, once it has learned on at this table, or a new one that has learned only there."""
    if not weights:
        return weights
    arena, start = table.game.arena(table, key), None if afresh else _player(weights)
    is_slow = bool(table.obstacles)
    training = train(arena, key[0], decisions, start=start, bars=table.bars, progress=told, is_slow=is_slow)
    return storage.to_bytes(training.player)


def screen(table: Setting, weights: bytes, key: Key, subjects: Sequence[Subject], decisions: int, told: Told) -> bytes:
    """Each seat goes without each subject in turn, and nobody adapts. All of them share `decisions`."""
    lab = Lab(table, weights, key, told)
    lab.take_census(decisions // 10)
    return _written(_screened(lab, subjects, decisions, told)[0])


def retrain(
    table: Setting,
    weights: bytes,
    key: Key,
    subject: Subject,
    turn: int,
    decisions: int,
    control: bytes,
    told: Told,
) -> bytes:
    """As `screen`, but the table then learns to play with one seat going without. `turn` picks that seat.

    What learning changes there corrects the mean of all seats, so that their differences do not pass for the
    trainings'. `control` has learned for as long with nothing taken away.
    """
    lab = Lab(table, weights, key, told)
    lab.take_census(decisions // 10)
    (reading,), losses = _screened(lab, [subject], decisions, lambda _decisions: told(0))
    if not losses:
        return _written([reading])
    seat = list(losses)[turn % len(losses)]
    games, poorer = len(losses[seat]), without(table, subject, seat)
    first = seat * games
    adapted = Lab(table, control, key, told).rewards(table, first, games)[:, seat]
    try:
        learned = adapt(poorer, weights, stream_key(0, [*key, subject.name]), decisions, False, told)
        after = Lab(poorer, learned, key, told)
        adapted -= after.rewards(poorer, first, games, after.watched(games, lab.length))[:, seat]
    except BalanceError:
        return _written([Reading(reading.offered, reading.taken, scale=reading.scale)])
    others = [each for other, each in losses.items() if other != seat]
    weight = 1 / len(losses)
    parts = [adapted - (1 - weight) * losses[seat], *(weight * each for each in others)]
    reading = replace(
        reading,
        loss=sum(float(each.mean()) for each in parts),
        variance=sum(float(each.var(ddof=1)) / games for each in parts),
    )
    if not subject.is_dealt:
        barred = after.choices(subject.decision, table).beside(subject.number, seat)
        reading = replace(reading, rivalry=[*reading.rivalry[:2], *barred.tolist()])
    return _written([reading])


def _screened(
    lab: Lab, subjects: Sequence[Subject], decisions: int, told: Told
) -> tuple[list[Reading], dict[int, NDArray[np.float64]]]:
    """The readings, and what each seat lost in each game without the last subject."""
    table, players = lab.table, lab.table.players
    lab.rewards(table, 0, *[lab.watched(_MOST_GAMES, lab.length)] * 2)
    met = [lab.met(subject) for subject in subjects]
    usual = {name: lab.choices(name, table) for name in {each.decision for each in subjects if not each.is_dealt}}
    games = max(_FEWEST_GAMES // 2, lab.games_for(decisions / (1 + sum(bool(each.any()) for each in met))) // players)
    baseline = lab.rewards(table, 0, games * players)
    scale = max(abs(float(baseline.mean())), float(baseline.std())) or 1.0
    readings: list[Reading] = []
    losses: dict[int, NDArray[np.float64]] = {}
    for place, (subject, counts) in enumerate(zip(subjects, met, strict=True)):
        told(decisions * place // len(subjects))
        seats, losses, barred = np.flatnonzero(counts[:, 0]).tolist(), {}, []
        offered, taken = counts[seats].mean(axis=0).tolist() if seats else (0.0, 0.0)
        try:
            for seat in seats:
                watched = 0 if subject.is_dealt else lab.watched(games, lab.length)
                got = lab.rewards(without(table, subject, seat), seat * games, games, watched)
                losses[seat] = baseline[seat * games :][:games, seat] - got[:, seat]
                barred += [lab.choices(subject.decision, table).beside(subject.number, seat)] if watched else []
        except BalanceError:
            losses = {}
        reading = Reading(offered, taken, scale=scale)
        if losses:
            lost = np.array(list(losses.values()))
            reading = replace(
                reading, loss=float(lost.mean()), variance=float(lost.var(ddof=1)) / lost.size, games=lost.size
            )
            reading = _with_choices(reading, subject.number, usual[subject.decision], barred) if barred else reading
        readings.append(reading)
    return readings, losses


def _with_choices(reading: Reading, option: int, usual: _Choices, barred: Sequence[NDArray[np.int64]]) -> Reading:
    even, is_picked = 1 / np.maximum(usual.allowed.sum(axis=1), 1), usual.picks == option
    return replace(
        reading,
        even=float(even[usual.allowed[:, option]].sum()),
        picked=int(is_picked.sum()),
        preferred=int((is_picked & (usual.chances > _PREFERRED * even)).sum()),
        rivalry=[*usual.beside(option).tolist(), *np.sum(barred, axis=0).tolist()],
    )


def _written(readings: Sequence[Reading]) -> bytes:
    return json.dumps([asdict(each) for each in readings]).encode()


def read(written: bytes) -> list[Reading]:
    """A sum's last bits depend on the processor, so they are dropped."""
    return [Reading(**each) for each in json.loads(written, parse_float=lambda text: float(f"{float(text):.8g}"))]
