"""Watches a learned player at its own table, and finds its habits. Nothing here knows any game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.assessment import luck
from tabletop_balance.simulate.learning.memory import Memory, Record
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.portrait import Habit, Situation, Threshold, Trend
from tabletop_balance.simulate.learning.shape import DecisionShape
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.setting import Setting

Numbers = NDArray[np.float64]

_WATCHED_DECISIONS, _WATCHED_NUMBERS, _MOST_GAMES = 20_000, 2_000_000, 8192  # For each training.
_PROBED = 600  # Times that a decision was made, which are then asked again with one field changed.
_MOST_PLACES, _MOST_RANGES, _MOST_SITUATIONS, _MOST_SHOWN_NUMBERS = 60, 12, 12, 16
_SURE, _COMMON, _HEEDED = 0.9, 0.01, 0.05
_FOR_HOPES = 1.5
_TURNING = 0.4  # A threshold holds in at least this share of the times.


@dataclass(frozen=True)
class Times:
    """The times that one decision was made: a row of each array for each."""

    number: int
    shape: DecisionShape
    views: NDArray[np.float32]
    allowed: NDArray[np.bool_]
    who: NDArray[np.int64]  # The training, the seat and the character.
    taken: NDArray[np.int64]

    def pick(self, rows: NDArray[np.int64]) -> "Times":
        return Times(self.number, self.shape, self.views[rows], self.allowed[rows], self.who[rows], self.taken[rows])

    def fields(self) -> Iterator[tuple[str, slice]]:
        start = 0
        for name, length in self.shape.fields:
            yield name, slice(start, start + length)
            start += length

    def with_field(self, place: slice, values: NDArray[np.float32] | float) -> "Times":
        views = self.views.copy()
        views[:, place] = values
        return replace(self, views=views)

    def chances(self, players: Sequence[LearnedPlayer]) -> Numbers:
        found = np.zeros(self.allowed.shape)
        for rows, (training, seat, character) in self._by_player():
            ask = players[training].many_chances
            found[rows] = ask(self.number, self.views[rows], self.allowed[rows], seat, character)
        return found

    def hopes(self, players: Sequence[LearnedPlayer]) -> Numbers:
        """The reward that the player expects."""
        found, values = np.zeros(len(self.views)), np.hstack([self.views, self.allowed], dtype=np.float32)
        for rows, (training, seat, character) in self._by_player():
            found[rows] = players[training].outputs(self.number, values[rows], seat, character)[:, -1]
        return found

    def _by_player(self) -> Iterator[tuple[NDArray[np.bool_], list[int]]]:
        return (((self.who == who).all(axis=1), who.tolist()) for who in np.unique(self.who, axis=0))


def habits(setting: Setting, players: Sequence[LearnedPlayer], seed: int) -> list[Habit]:
    """One for each decision that is ever a choice."""
    games, seen = _watch(setting, players, seed)
    names = {each.name: each.options for each in setting.game.decisions}
    found = []
    for times in (times for times in seen if len(times.views)):
        own = names.get(times.shape.name, ())
        options = own if len(own) == times.shape.options else [str(each) for each in range(times.shape.options)]
        found.append(_habit(times, players, list(options), games, np.random.default_rng(seed)))
    return found


def _watch(setting: Setting, players: Sequence[LearnedPlayer], seed: int) -> tuple[int, list[Times]]:
    table, shape, games = self_play(setting), players[0].shape, 0
    widest = max(each.numbers + each.options for each in shape.decisions)
    wanted, batches = min(_WATCHED_DECISIONS, _WATCHED_NUMBERS // widest), []
    for training, player in enumerate(players):
        arena, record = table.game.arena(table, luck(table, seed, "watching", training)), Record(shape)
        memory, played, steps = Memory(player), 0, 0
        while steps < wanted and played < _MOST_GAMES:
            count = max(played // 2 // arena.games_at_once, 1) * arena.games_at_once
            record.play(arena, memory, played, count)
            batches.append((training, [record.views(number) for number in range(len(shape.decisions))]))
            played, steps = played + count, steps + len(record.steps)
        games += played
    seen = []
    for number, decision in enumerate(shape.decisions):
        made = np.concatenate([each[number][0] for _, each in batches])
        values = np.concatenate([each[number][1] for _, each in batches])
        trainings = np.concatenate([np.full(len(each[number][0]), training) for training, each in batches])
        who, views = np.column_stack([trainings, made["seat"], made["character"]]), values[:, : decision.numbers]
        seen.append(Times(number, decision, views, values[:, decision.numbers :] > 0, who, made["option"].astype(int)))
    return games, seen


def _habit(
    times: Times, players: Sequence[LearnedPlayer], options: list[str], games: int, random: np.random.Generator
) -> Habit:
    some = times.pick(random.permutation(len(times.views))[:_PROBED])
    chances, heeded, threshold, trend = some.chances(players), {}, None, None
    for name, place in times.fields():
        shuffled = some.with_field(place, random.permutation(some.views[:, place]))
        heeded[name] = _rounded(np.abs(shuffled.chances(players) - chances).sum(axis=1).mean() / 2)
    single = [(name, place) for name, place in times.fields() if place.stop == place.start + 1]
    for name, place in sorted(single, key=lambda each: -heeded[each[0]])[:1]:
        if heeded[name] >= max(_HEEDED, max(heeded.values()) / 2):
            threshold = _threshold(times, some, players, options, name, place) if len(options) == 2 else None
            trend = None if threshold else _trend(times, name, place)
    return Habit(
        decision=times.shape.name,
        options=options,
        per_game=_rounded(len(times.views) / games),
        offered=list(map(_rounded, times.allowed.mean(axis=0))),
        taken=[_taken(times, training) for training in range(len(players))],
        sure=_rounded((chances.max(axis=1) >= _SURE).mean()),
        heeded=heeded,
        varies=bool((times.views != times.views[0]).any()),
        situations=_situations(times) if times.shape.numbers <= _MOST_SHOWN_NUMBERS else [],
        threshold=threshold,
        trend=trend,
    )


def _taken(times: Times, training: int) -> list[float | None]:
    own = times.who[:, 0] == training
    counts = zip(np.bincount(times.taken[own], minlength=times.shape.options), times.allowed[own].sum(0), strict=True)
    return [_rounded(taken / offered) if offered else None for taken, offered in counts]


def _shares(taken: NDArray[np.int64], options: int) -> list[float]:
    return list(map(_rounded, np.bincount(taken, minlength=options) / len(taken)))


def _situations(times: Times) -> list[Situation]:
    views, which, counts = np.unique(times.views, axis=0, return_inverse=True, return_counts=True)
    return [
        Situation(
            {name: list(map(_rounded, views[row][place])) for name, place in times.fields()},
            _rounded(counts[row] / counts.sum()),
            _shares(times.taken[which.ravel() == row], times.shape.options),
        )
        for row in np.argsort(-counts, kind="stable")[:_MOST_SITUATIONS]
        if counts[row] >= _COMMON * counts.sum()
    ]


def _threshold(
    times: Times, some: Times, players: Sequence[LearnedPlayer], options: Sequence[str], name: str, place: slice
) -> Threshold | None:
    """Slides the field through its values while the rest of each view stays, and sees where the choice turns."""
    column = times.views[:, place.start]
    places = np.unique(column[column <= np.quantile(column, 0.995, method="higher")])
    places = places[np.unique(np.linspace(0, len(places) - 1, _MOST_PLACES).round().astype(int))]
    if len(places) < 4:
        return None
    option = int(np.bincount(times.taken, minlength=2).argmin())
    curves = np.column_stack([some.with_field(place, each).chances(players)[:, option] for each in places])
    is_rising = bool(curves[:, -1].mean() > curves[:, 0].mean())
    takes = (curves > 0.5)[:, :: 1 if is_rising else -1]
    turned = np.maximum.accumulate(takes, axis=1)
    clean = np.flatnonzero(~takes[:, 0] & takes[:, -1] & ((takes != turned).mean(axis=1) <= 0.1))
    if len(clean) < max(3, _TURNING * len(takes)):
        return None
    curves, turns = curves[clean], places[:: 1 if is_rising else -1][(~turned[clean]).sum(axis=1)]
    level = some.pick(clean).with_field(place, float(np.quantile(column, 0.5, method="lower")))
    by, values, groups = _what_moves(turns, level, players)
    return Threshold(
        field=name,
        option=options[option],
        is_rising=is_rising,
        by=by,
        groups=[_ends(values[each]) for each in groups],
        turns=[_rounded(np.quantile(turns[each], 0.5, method="lower")) for each in groups],
        places=list(map(_rounded, places)),
        chances=[list(map(_rounded, curves[each].mean(axis=0))) for each in groups],
        usual=_rounded(np.quantile(turns, 0.5, method="lower")),
        share=_rounded(len(clean) / len(takes)),
    )


def _what_moves(
    turns: NDArray[np.float32], times: Times, players: Sequence[LearnedPlayer]
) -> tuple[str, Numbers, list[NDArray[np.bool_]]]:
    """Its name, its values and their thirds. Hopes sum up many fields, so they are preferred where they act one way."""
    candidates = {
        name: times.views[:, at.start].astype(float) for name, at in times.fields() if at.stop == at.start + 1
    }
    candidates |= {"seat": times.who[:, 1] + 1.0, "": times.hopes(players)}

    def explained(name: str) -> float:
        groups = _ranges(candidates[name], 3)
        shifts = np.array([turns[each].mean() - turns.mean() for each in groups])
        is_steady = len(set(np.sign(np.diff(shifts)))) == 1
        return float(shifts**2 @ np.sum(groups, axis=1) * (1 if name else _FOR_HOPES * is_steady))

    by = max(candidates, key=explained)
    return by, candidates[by], _ranges(candidates[by], 3)


def _ranges(values: NDArray[np.floating], most: int) -> list[NDArray[np.bool_]]:
    """Groups of about one size, from the lowest values up. Equal values stay together."""
    tops = np.unique(values)
    if len(tops) > most:
        tops = np.unique(np.quantile(values, np.arange(1, most + 1) / most, method="higher"))
    return [np.searchsorted(tops, values) == each for each in range(len(tops))]


def _ends(values: NDArray[np.floating]) -> list[float]:
    return [_rounded(values.min()), _rounded(values.max())]


def _trend(times: Times, name: str, place: slice) -> Trend:
    column = times.views[:, place.start]
    ranges = _ranges(column, _MOST_RANGES)
    ends = [_ends(column[rows]) for rows in ranges]
    return Trend(name, ends, [_shares(times.taken[rows], times.shape.options) for rows in ranges])


def _rounded(number: float | np.floating) -> float:
    return round(float(number), 4)
