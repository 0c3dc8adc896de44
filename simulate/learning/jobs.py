"""The pieces of a course that can be done anywhere. Each depends only on what it is given, and returns bytes."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.learning import assessment, storage
from tabletop_balance.simulate.learning.assessment import Told
from tabletop_balance.simulate.learning.cohort import TRAININGS, Cohort, Record, Reward, Rung
from tabletop_balance.simulate.learning.course import DECISIONS, OTHER_RULES, Course
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.tables import Style, self_play
from tabletop_balance.simulate.learning.training import HALF_WAY, train
from tabletop_balance.simulate.setting import Setting

_CHALLENGERS = ("a fresh challenger", "a challenger from another training")
_MEASURING = 500_000  # What a measurement counts for in the progress shown, in decisions of training.


@dataclass(frozen=True)
class Job:
    key: str
    work: Callable[..., bytes]  # Takes the setting, the arguments, and what to tell of its progress.
    setting: Setting
    arguments: tuple[object, ...]
    size: int  # In decisions.


def trainings(course: Course, parent: Cohort | None) -> list[Job]:
    """Each starts from its own one of the parent's trainings, so that they stay independent."""
    starts = parent.weights if parent else [None] * TRAININGS
    record = Record(course.effort, course.decisions, course.start.kind if course.start else "", _is_score(course), ())
    table = self_play(course.setting)
    return [
        Job(
            digest("training", course.id, number), _train, table, (course.seed, number, record, start), course.decisions
        )
        for number, start in enumerate(starts)
    ]


def cohort_of(course: Course, parent: Cohort | None, done: Sequence[bytes]) -> Cohort:
    parts = [Cohort.from_bytes(each, "a kept training") for each in done]
    record = replace(parts[0].record, effort=course.effort, curves=[each.record.curves[0] for each in parts])
    # A warm start is never a beginner. That of another size cannot sit at this table, so `_train` makes one.
    half_trained = parent.half_trained if parent and record.start == OTHER_RULES else parts[0].half_trained
    return Cohort(course.id, tuple(each.weights[0] for each in parts), half_trained, record)


def assessments(course: Course, cohort: Cohort) -> Iterator[Job]:
    """Two challengers, the ladder, and then each written strategy, in the order that `assessed` reads."""
    table, decisions = self_play(course.setting), course.challenge

    def job(name: object, work: Callable[..., bytes], at: Setting, size: int, *more: object) -> Job:
        key = digest(name, course.id, course.effort, decisions)
        return Job(key, work, at, (cohort.weights[0], course.seed, course.effort, *more), size)

    for name, start in zip(_CHALLENGERS, (None, cohort.weights[1]), strict=True):
        yield job(name, _challenge, table, decisions + _MEASURING, decisions, start)
    yield job("ladder", _ladder, table, 2 * _MEASURING, cohort.half_trained)
    for rival in course.setting.rivals:
        theirs = replace(table, strategies=rival)
        yield job((theirs.identity, theirs.plugin_hashes), _visit, theirs, _MEASURING)


def assessed(course: Course, cohort: Cohort, done: Sequence[bytes]) -> Cohort:
    fresh, warm, steps, *visits = map(json.loads, done)
    baseline = Reward(**steps["baseline"])
    names = [*_CHALLENGERS, *map(_name, course.setting.rivals)]
    gains = [
        assessment.gain(name, Reward(**got), baseline, is_challenger=place < len(_CHALLENGERS))
        for place, (name, got) in enumerate(zip(names, [fresh, warm, *visits], strict=True))
    ]
    ladder = [Rung(**{**each, "reward": Reward(**each["reward"])}) for each in steps["ladder"]]
    return replace(cohort, record=replace(cohort.record, baseline=baseline, gains=gains, ladder=ladder))


def _name(rival: Style) -> str:
    return ", ".join(dict.fromkeys(player.spec for player in rival.values()))


def _is_score(course: Course) -> bool:
    return course.setting.game.ending.kind(course.setting.players) == SCORE


def _player(weights: bytes) -> LearnedPlayer:
    return storage.from_bytes(weights, "a kept training")


def _json(content: Any) -> bytes:
    return json.dumps(content, default=asdict).encode()


def _train(table: Setting, seed: int, number: int, record: Record, start: bytes | None, told: Told) -> bytes:
    key = assessment.luck(table, seed, "training", number)
    arena, first = table.game.arena(table, key), _player(start) if start else None
    training = train(arena, key[0], record.decisions, start=first, bars=table.bars, progress=told)
    games = assessment.games_to_measure(table, training.player, record.effort)
    curve = assessment.curve(table, training, assessment.luck(table, seed, "curve", number), games, told)
    early = training.half_trained
    if start and number == 0 and record.start != OTHER_RULES:
        early = train(arena, key[0], int(DECISIONS * record.effort * HALF_WAY) + 1, bars=table.bars).player
    weights, half_trained = storage.to_bytes(training.player), storage.to_bytes(early)
    return Cohort("", (weights,), half_trained, replace(record, curves=[curve])).to_bytes()


def _challenge(
    table: Setting, weights: bytes, seed: int, effort: float, decisions: int, start: bytes | None, told: Told
) -> bytes:
    player, first = _player(weights), _player(start) if start else None
    games = assessment.games_to_measure(table, player, effort)
    return _json(assessment.challenge(self_play(table, player), seed, decisions, first, games, told))


def _ladder(table: Setting, weights: bytes, seed: int, effort: float, half_trained: bytes, told: Told) -> bytes:
    player = _player(weights)
    games = assessment.games_to_measure(table, player, effort)
    rungs = assessment.ladder(table, player, _player(half_trained), seed, games, told)
    return _json({"baseline": assessment.among_equals(table, player, seed, games, told), "ladder": rungs})


def _visit(theirs: Setting, weights: bytes, seed: int, effort: float, told: Told) -> bytes:
    player = _player(weights)
    games = assessment.games_to_measure(theirs, player, effort)
    return _json(assessment.visit(self_play(theirs, player), theirs.strategies, seed, games, told))
