"""Measures recorded games, to choose an encoding for them."""

import statistics
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.encoding import Channel, Column, Encoding, Strand, sources, strands, view_keys
from tabletop_balance.simulate.learning.layout import MOST_LOCAL_INPUTS, MOST_MARKS
from tabletop_balance.simulate.learning.memory import Rollout
from tabletop_balance.simulate.learning.numbered import with_guessed_links
from tabletop_balance.simulate.learning.shape import GameShape

_MOST_KINDS, _BINS = 1024, 16
_MOST_ROWS = 4096  # Beyond this, columns get fewer bins.
_MOST_TABLE_NUMBERS = 131_072
_MOST_NEW_VIEWS = 0.02  # The share of views met only once, which is about the share that a table would miss.
_LARGEST = 1e12
_MOST_LOCAL_BINS = 8
_LEAST_IN_GROUPS = 3  # Spaces that a channel marks in a usual view. With fewer it is a pawn or two.
_MOST_IN_A_PILE = 12  # A pile that mostly has more different cards, as a discard does, is only summed up.


def survey(rollout: Rollout, known: Encoding) -> Encoding:
    """An encoding of the recorded game that covers all that `known` does, which may be of somewhat other rules."""
    shape, seen = with_guessed_links(rollout, known.shape if known.columns else None), defaultdict(list)
    old_keys = dict(zip(known.shape.decisions, known.keys, strict=True))
    by_channel: dict[Strand, list[NDArray[Any]]] = defaultdict(list)
    tables, room = [], _MOST_TABLE_NUMBERS
    for number, decision in enumerate(shape.decisions):
        steps, values = rollout.views(number)
        by_place, seats = np.ascontiguousarray(values.T), steps["seat"]
        # A field that only repeats the seat or the character would tell apart those that are alike.
        repeats = [place for place, each in enumerate(by_place[: decision.numbers]) if _repeats_identity(each, steps)]
        for source in sources(decision, shape.players):
            if source.onward >= 0:
                seen[source.name].append(by_place[source.place_for(seats, shape.players), np.arange(len(seats))])
            else:
                seen[source.name].append(by_place[source.place, : 0 if source.place in repeats else None])
        for strand in strands(decision, shape):
            numbers = values[:, strand.places.start : strand.places.stop : strand.places.step]
            by_channel[strand._replace(places=range(0))].append(numbers > 0 if strand.names_an_item else numbers)
        most_keys = 0 if repeats else room // (decision.options + 1)
        tables.append(_table_keys(values, old_keys.get(decision), most_keys))
        room -= len(tables[-1]) * (decision.options + 1)

    most_bins = _MOST_KINDS
    while True:
        measured = {
            name: _column(np.concatenate(each), known.columns.get(name), most_bins) for name, each in seen.items()
        }
        columns = {name: column for name, column in measured.items() if column}
        if most_bins <= 4 or sum(1 + column.bins for column in columns.values()) <= _MOST_ROWS:
            break
        most_bins //= 4
    shape = replace(shape, teacher=known.shape.teacher)
    encoding = Encoding(shape, columns, tuple(tables), *_reward_scale(rollout.rewards[np.isfinite(rollout.rewards)]))
    channels = {strand.name: _channel(np.concatenate(each), shape, strand) for strand, each in by_channel.items()}
    return with_items(encoding, {name: each for name, each in channels.items() if each} | dict(known.channels), known)


def with_items(encoding: Encoding, channels: Mapping[str, Channel], known: Encoding) -> Encoding:
    """It reads these channels, and the traits that vary. Where they would be too many, the last are not local."""
    catalogues = encoding.shape.catalogues
    traits = {each.name: dict(known.traits.get(each.name, {})) for each in catalogues}
    for each in catalogues:
        for name, values in zip(each.traits, each.values, strict=True):
            if len(set(values[1:])) > 1:
                scale = _rounded(statistics.fmean(values[1:])), _rounded(statistics.pstdev(values[1:]))
                traits[each.name].setdefault(name, scale)
    marks, channels = replace(encoding, channels=channels).marks, dict(channels)
    for name in (name for own in marks.values() if len(own) > MOST_MARKS for name in own):
        channels[name] = channels[name]._replace(has_groups=False)
    for name in reversed([*channels, ""]):
        if name:
            channels[name] = channels[name]._replace(bins=0, has_groups=False)
        encoding = replace(encoding, channels=dict(channels), traits=traits)
        if all(encoding.most_local_inputs(each) <= MOST_LOCAL_INPUTS for each in encoding.shape.decisions):
            break
    return encoding


def _channel(values: NDArray[Any], shape: GameShape, strand: Strand) -> Channel | None:
    there = values[(values != 0) & (np.abs(values) <= _LARGEST)].astype(np.float64)
    if not len(there):
        return None
    crowd = max(1, len(there) / len(values))
    is_on_board = bool(shape.catalogue(strand.catalogue).neighbours)
    bins = int(min(max(there.max(), 1), _MOST_LOCAL_BINS)) * (is_on_board or crowd <= _MOST_IN_A_PILE)
    has_groups = is_on_board and not strand.names_an_item and bins == 1 and crowd >= _LEAST_IN_GROUPS
    return Channel(_rounded(np.sqrt(np.mean(there**2))), _rounded(crowd), bins, has_groups)


def _repeats_identity(values: NDArray[np.float32], steps: NDArray[Any]) -> bool:
    return any(np.array_equal(values, steps[name]) and values.any() for name in ("seat", "character"))


def _table_keys(values: NDArray[np.float32], known: NDArray[np.int32] | None, most: int) -> NDArray[np.int32]:
    keys, counts = np.unique(view_keys(values), return_counts=True)
    known = keys[:0] if known is None else known
    keys = np.union1d(keys, known)
    if len(keys) <= most and np.sum(counts == 1) <= _MOST_NEW_VIEWS * len(values):
        return keys
    return known if len(known) <= most else known[:0]


def _column(values: NDArray[np.float32], known: Column | None, most_bins: int) -> Column | None:
    values = values[np.abs(values) <= _LARGEST]
    if not len(values):
        return known
    low, high, whole = float(values.min()), float(values.max()), bool(np.all(values == np.rint(values)))
    if known:
        centre, sparse = known.centre, known.sparse
        low, high = min(low, known.low), max(high, known.low + known.step * max(1, known.bins - 1))
        whole &= known.low.is_integer()
    elif low == high:
        return None
    else:
        middle = float(np.partition(values, len(values) // 2)[len(values) // 2])
        sparse = bool(np.mean(values == middle) >= 0.5)
        centre = middle if sparse else _rounded(values.mean(dtype=np.float64))
    distances = (values[values != centre] if sparse else values).astype(np.float64) - centre
    spread = _rounded(np.sqrt(np.mean(distances**2))) if distances.any() else known.spread if known else 1.0
    if whole and high - low < most_bins:
        return Column(centre, spread, sparse, low, 1.0, int(high - low) + 1 if high - low > 1 else 0)
    bins = min(_BINS, most_bins)
    return Column(centre, spread, sparse, low, _rounded((high - low) / (bins - 1)), bins)


def _reward_scale(rewards: NDArray[np.float32]) -> tuple[float, float]:
    """Shares of a win keep one scale, however seldom a beginner wins. Scores are measured."""
    if not len(rewards) or 0 <= rewards.min() <= rewards.max() <= 1:
        return 0.5, 0.5
    return _rounded(rewards.mean(dtype=np.float64)), _rounded(rewards.std(dtype=np.float64)) or 1.0


def _rounded(number: float | np.floating) -> float:
    return float(np.float32(number))
