"""Finds a learned player's habits in the times that it was watched. Nothing here knows any game."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.glossary import Term
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.portrait import Habit, Situation, Threshold, Trend
from tabletop_balance.simulate.learning.watching import Numbers, Times, watch
from tabletop_balance.simulate.setting import Setting

_PROBED = 600  # Times that a decision was made, which are then asked again with one term changed.
_MOST_PLACES, _MOST_RANGES, _MOST_SITUATIONS, _MOST_SHOWN_NUMBERS = 60, 12, 12, 16
_SURE, _COMMON, _HEEDED = 0.9, 0.01, 0.05
_FOR_HOPES = 1.5
_TURNING = 0.4  # A threshold holds in at least this share of the times.


def habits(setting: Setting, players: Sequence[LearnedPlayer], seed: int) -> list[Habit]:
    """One for each decision that is ever a choice."""
    games, seen = watch(setting, players, seed)
    return [_habit(times, players, games, np.random.default_rng(seed)) for times in seen if len(times.views)]


def _habit(times: Times, players: Sequence[LearnedPlayer], games: int, random: np.random.Generator) -> Habit:
    some, words = times.pick(random.permutation(len(times.views))[:_PROBED]), times.glossary
    chances, heeded, threshold, trend = some.chances(players), {}, None, None
    terms = [term for term in words.terms if np.ptp(times.views[:, times.places(term)], axis=0).any()]
    for term in terms:
        heeded[term.name] = _rounded(np.abs(some.shuffled(term, random).chances(players) - chances).sum(1).mean() / 2)
    # Where the view decides which moves there are, a trend in any but the main term would mostly show that.
    share_of_most = 1 if words.move_of else 1 / 2
    for term in sorted((each for each in terms if each.unit), key=lambda each: -heeded[each.name])[:1]:
        if heeded[term.name] >= max(_HEEDED, max(heeded.values()) * share_of_most):
            # An amount that other fields follow from cannot be slid by itself.
            may_slide = len(words.moves) == 2 and len(term.fields) == 1
            threshold = _threshold(times, some, players, term) if may_slide else None
            trend = None if threshold else _trend(times, term)
    return Habit(
        decision=times.shape.name,
        options=list(words.moves),
        per_game=_rounded(len(times.views) / games),
        offered=list(map(_rounded, times.offered.mean(axis=0))),
        taken=[_taken(times.pick(np.flatnonzero(times.who[:, 0] == training))) for training in range(len(players))],
        sure=_rounded((chances.max(axis=1) >= _SURE).mean()),
        heeded=heeded,
        varies=bool(terms),
        situations=_situations(times) if times.shape.numbers <= _MOST_SHOWN_NUMBERS else [],
        threshold=threshold,
        trend=trend,
        note=words.note,
    )


def _taken(times: Times) -> list[float | None]:
    counts = zip(np.bincount(times.taken, minlength=len(times.glossary.moves)), times.offered.sum(0), strict=True)
    return [_rounded(taken / offered) if offered else None for taken, offered in counts]


def _shares(times: Times, rows: NDArray[np.bool_]) -> list[float]:
    return list(map(_rounded, np.bincount(times.taken[rows], minlength=len(times.glossary.moves)) / rows.sum()))


def _situations(times: Times) -> list[Situation]:
    views, which, counts = np.unique(times.views, axis=0, return_inverse=True, return_counts=True)
    return [
        Situation(
            {name: list(map(_rounded, views[row][place])) for name, place in times.shape.places.items()},
            _rounded(counts[row] / counts.sum()),
            _shares(times, which.ravel() == row),
        )
        for row in np.argsort(-counts, kind="stable")[:_MOST_SITUATIONS]
        if counts[row] >= _COMMON * counts.sum()
    ]


def _threshold(times: Times, some: Times, players: Sequence[LearnedPlayer], term: Term) -> Threshold | None:
    """Slides the amount through its values while the rest of each view stays, and sees where the choice turns."""
    column = times.amounts(term)
    places = np.unique(column[column <= np.quantile(column, 0.995, method="higher")])
    places = places[np.unique(np.linspace(0, len(places) - 1, _MOST_PLACES).round().astype(int))]
    if len(places) < 4:
        return None
    option = int(np.bincount(times.taken, minlength=2).argmin())
    curves = np.column_stack([some.with_amount(term, each).chances(players)[:, option] for each in places])
    is_rising = bool(curves[:, -1].mean() > curves[:, 0].mean())
    takes = (curves > 0.5)[:, :: 1 if is_rising else -1]
    turned = np.maximum.accumulate(takes, axis=1)
    clean = np.flatnonzero(~takes[:, 0] & takes[:, -1] & ((takes != turned).mean(axis=1) <= 0.1))
    if len(clean) < max(3, _TURNING * len(takes)):
        return None
    curves, turns = curves[clean], places[:: 1 if is_rising else -1][(~turned[clean]).sum(axis=1)]
    level = some.pick(clean).with_amount(term, float(np.quantile(column, 0.5, method="lower")))
    by, values, groups = _what_moves(turns, level, players)
    return Threshold(
        field=term.name,
        option=times.glossary.moves[option],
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
    candidates = {term.name: times.amounts(term).astype(float) for term in times.glossary.terms if term.unit}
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


def _trend(times: Times, term: Term) -> Trend:
    column = times.amounts(term)
    ranges = _ranges(column, _MOST_RANGES)
    return Trend(term.name, [_ends(column[rows]) for rows in ranges], [_shares(times, rows) for rows in ranges])


def _rounded(number: float | np.floating) -> float:
    return round(float(number), 4)
