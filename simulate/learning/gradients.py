"""The compiled lesson from one batch of recorded games: advantages, their gradient, and steps of Adam.

The method is PPO (Schulman et al., 2017) with one pass over each batch, since fresh games cost less than a second pass.
Exploring moves are weighed out by their likelihood, as in V-trace (Espeholt et al., 2018). A pull toward the
running average of the weights keeps bluffing games from going round in circles (Sokota et al., 2023).
"""

import math
from typing import Any

import numpy as np

from tabletop_balance.simulate.learning.layout import HASH_FACTOR, LESSON, SECOND_BIAS, TABLE_GAIN, TRACE
from tabletop_balance.simulate.learning.network import (
    decisions_at,
    floats_at,
    list_options,
    memory_at,
    new_scratch,
    read_view,
    softmax,
    steps_at,
    weigh,
)
from tabletop_balance.simulate.native import rows
from tabletop_balance.simulate.native.jit import inline
from tabletop_balance.simulate.native.memory import array_at, record_at

MOMENTUM, _SQUARES = 0.9, 0.995
_CLIP = 0.2
_LARGE_PRIME = 2_654_435_761
_MAGNET_EVERY = 4  # The magnet pulls on one decision in so many, that much harder.
_LEAST_SURPRISE = 0.02
# Added to Adam's sums, which would otherwise fade into the tiny numbers on which processors are slow.
_TRICKLE, _LEAST_SQUARE = 1e-20, 1e-14
_lesson_at, _traces_at, _words_at = record_at(LESSON), array_at(TRACE), array_at(np.int64)


def learn(memory_address: int, lesson_address: int) -> int:
    memory, lesson, scratch = memory_at(memory_address), _lesson_at(lesson_address), new_scratch()
    _find_advantages(memory, lesson)
    # Each update takes decisions from all over the batch, since those of one game are much alike.
    count, each = memory.step_count, 0
    stride = _LARGE_PRIME % count
    for update in range(lesson.updates):
        for _ in range(update, count, lesson.updates):
            each += stride - (count if each + stride >= count else 0)
            magnet = _MAGNET_EVERY * lesson.magnet * ((each * HASH_FACTOR >> 40) % _MAGNET_EVERY == 0)
            _add_gradient(memory, lesson, steps_at(memory.steps)[each], magnet, scratch)
        _share_among_alike(memory.seat_row, lesson)
        _adam(memory.weights, lesson, lesson.updates / memory.step_count)
    return 0


@inline
def _find_advantages(memory: Any, lesson: Any) -> None:
    """How much better than expected each decision turned out, judged by that seat's later decisions and its reward."""
    traces, players, squares = _traces_at(lesson.traces), memory.players, 0.0
    for each in range(memory.games * players):
        reward = floats_at(memory.rewards)[each]
        traces[each].outlook = ((reward if math.isfinite(reward) else 0) - lesson.reward_centre) / lesson.reward_spread
        traces[each].likelihood = 1.0
    for each in range(memory.step_count - 1, -1, -1):
        step = steps_at(memory.steps)[each]
        own, likelihood = traces[step.game * players + step.seat], step.chance / step.explored_chance
        step.advantage = own.likelihood * (own.outlook - step.expected)
        for seat in range(players):
            traces[step.game * players + seat].likelihood *= likelihood
        own.outlook, own.likelihood = step.expected + lesson.foresight * likelihood * step.advantage, 1.0
        squares += likelihood * step.advantage * step.advantage
    lesson.surprise = max(math.sqrt(squares / memory.step_count), _LEAST_SURPRISE)


@inline
def _add_gradient(memory: Any, lesson: Any, step: Any, magnet: float, scratch: Any) -> None:
    """The slope of: advantage + entropy - divergence from the average player - squared error in the reward expected."""
    decision, values = decisions_at(memory.decisions)[step.decision], memory.values + 4 * step.values
    list_options(memory, decision, step.seat, values, scratch)
    read_view(memory, decision, step.seat, step.character, values, scratch)
    count, mean_pull, chance = scratch.option_count, 0.0, 0.0
    if magnet:
        weigh(lesson.average, decision, scratch)
    for place in range(count):
        scratch.pulls[place] = magnet * scratch.logits[place] if magnet else 0.0
    weigh(memory.weights, decision, scratch)
    softmax(scratch)
    for place in range(count):
        scratch.pulls[place] -= (lesson.entropy + magnet) * scratch.logits[place]
        mean_pull += scratch.chances[place] * scratch.pulls[place]
        chance += scratch.chances[place] * (scratch.options[place] == step.option)
    moved = (chance - step.chance) * math.copysign(1.0, step.advantage)
    push = (moved <= _CLIP * step.chance) * step.advantage * chance / (step.explored_chance * lesson.surprise)
    target = step.expected + step.advantage * step.chance / step.explored_chance

    # The logits give way to their slopes.
    for place in range(count):
        drag = push + mean_pull - scratch.pulls[place]
        scratch.logits[place] = push * (scratch.options[place] == step.option) - scratch.chances[place] * drag
    scratch.logits[count] = lesson.value_weight * (target - scratch.logits[count]) / lesson.surprise
    _pass_back(memory.weights, lesson.gradient, decision, scratch)


@inline
def _pass_back(weights: int, gradient: int, decision: Any, scratch: Any) -> None:
    count, blame = scratch.option_count, rows.filled(0.0)
    for place in range(count + 1):
        output, slope = scratch.options[place], scratch.logits[place]
        blame = rows.times_plus(rows.load(weights, decision.output_row + output), slope, blame)
        _add_row(gradient, decision.output_row + output, rows.load(scratch.second.ctypes.data, 0), slope)
        floats_at(gradient)[decision.biases + output] += slope
        if scratch.entry:
            floats_at(gradient)[scratch.entry + output] += slope * (TABLE_GAIN if place < count else 1.0)
    blame = rows.where_positive(rows.load(scratch.second.ctypes.data, 0), blame)
    _add_row(gradient, SECOND_BIAS, blame, 1.0)

    rows.store(scratch.blame.ctypes.data, 0, 0.0)
    active = rows.positive_bits(rows.load(scratch.first.ctypes.data, 0))
    while active:
        unit = rows.lowest_bit(active)
        scratch.blame[unit] = rows.dot(rows.load(weights, unit), blame)
        _add_row(gradient, unit, blame, scratch.first[unit])
        active &= active - 1
    blame = rows.load(scratch.blame.ctypes.data, 0)
    for each in range(scratch.input_count):
        _add_row(gradient, scratch.rows[each], blame, scratch.amounts[each])


@inline
def _share_among_alike(first_row: int, lesson: Any) -> None:
    """Notes each seat's and character's gradient, then gives those that are held to be alike the sum of theirs."""
    leaders = _words_at(lesson.leaders)
    for member in range(lesson.members):
        own = rows.load(lesson.gradient, first_row + member)
        _add_row(lesson.evidence, member, own, 1.0)
        _add_row(lesson.gradient, first_row + leaders[member], own, 1.0 * (leaders[member] != member))
    for member in range(lesson.members):
        rows.store(lesson.gradient, first_row + member, rows.load(lesson.gradient, first_row + leaders[member]))


@inline
def _add_row(matrix: int, number: int, row: rows.Row, amount: float) -> None:
    rows.store(matrix, number, rows.times_plus(row, amount, rows.load(matrix, number)))


@inline
def _adam(weights: int, lesson: Any, per_decision: float) -> None:
    """One step, at each row's own pace and decay. It also moves the running average, and clears the gradient."""
    lesson.unsettled *= _SQUARES
    full_rate = lesson.rate * math.sqrt(1 - lesson.unsettled)
    for row in range(lesson.rows):
        rate = full_rate * floats_at(lesson.pace)[row]
        slope = rows.times_plus(rows.load(lesson.gradient, row), per_decision, _TRICKLE)
        rows.store(lesson.gradient, row, 0.0)
        momentum = rows.times_plus(rows.load(lesson.momentum, row), MOMENTUM, rows.times(slope, 1 - MOMENTUM))
        rows.store(lesson.momentum, row, momentum)
        square = rows.times(rows.times_plus(slope, slope, _LEAST_SQUARE), 1 - _SQUARES)
        squares = rows.times_plus(rows.load(lesson.squares, row), _SQUARES, square)
        rows.store(lesson.squares, row, squares)
        decayed = rows.times(rows.load(weights, row), 1 - rate * floats_at(lesson.decay)[row])
        moved = rows.times_plus(rows.over_root(momentum, squares), rate, decayed)
        rows.store(weights, row, moved)
        older = rows.times(rows.load(lesson.average, row), 1 - lesson.averaging)
        rows.store(lesson.average, row, rows.times_plus(moved, lesson.averaging, older))
