"""The compiled lesson from one batch of recorded games: advantages, their gradient, and steps of Adam.

The method is a policy gradient with generalised advantages (Schulman et al., 2016). Each decision is used once, with
the working that play left behind, since fresh games cost less than a second pass through the network.
Exploring moves are weighed out by their likelihood, as in V-trace (Espeholt et al., 2018). A pull toward the
running average of the weights keeps bluffing games from going round in circles (Sokota et al., 2023).
"""

import math
from typing import Any

import numpy as np

from tabletop_balance.simulate.learning.layout import (
    HASH_FACTOR,
    LESSON,
    MOST_OPTIONS,
    SECOND_BIAS,
    TABLE_GAIN,
    TRACE,
    WIDTH,
)
from tabletop_balance.simulate.learning.network import (
    AHEAD,
    FIRST_LAYER,
    SECOND_LAYER,
    add_active,
    decisions_at,
    floats_at,
    inputs_at,
    integers_at,
    lay_out,
    memory_at,
    new_working,
    steps_at,
    weigh,
)
from tabletop_balance.simulate.native import rows
from tabletop_balance.simulate.native.jit import inline
from tabletop_balance.simulate.native.memory import array_at, prefetch, record_at

MOMENTUM, _SQUARES = 0.9, 0.995
# Decisions that pass back together, a layer at a time, since the fastest cache holds only one layer's weights.
_RUN = WIDTH
_MAGNET_EVERY = 4  # The magnet pulls on one decision in so many, that much harder.
_LEAST_SURPRISE = 0.02
_LEAST_WEIGHT, _MOST_WEIGHT = 0.2, 1.5
# Added to Adam's sums, which would otherwise fade into the tiny numbers on which processors are slow.
_TRICKLE, _LEAST_SQUARE = 1e-20, 1e-14
_lesson_at, _traces_at, _words_at = record_at(LESSON), array_at(TRACE), array_at(np.int64)
_new_scratch = rows.on_the_stack(
    np.dtype(
        [
            ("way_back", np.float32, (WIDTH, WIDTH)),  # From the second layer to the first.
            ("layers", np.float32, (2 * WIDTH,)),
            ("blames", np.float32, (_RUN, WIDTH)),  # Of each decision's second layer, and then of its first.
            *[(name, np.int64, (_RUN,)) for name in ("workings", "active")],
            ("slopes", np.float32, (MOST_OPTIONS + 1,)),
        ]
    )
)


def learn(memory_address: int, lesson_address: int) -> int:
    memory, lesson, scratch = memory_at(memory_address), _lesson_at(lesson_address), _new_scratch()
    _find_weights(memory, lesson)
    _find_advantages(memory, lesson)
    for unit in range(WIDTH):
        for other in range(WIDTH):
            scratch.way_back[other, unit] = floats_at(memory.weights)[unit * WIDTH + other]
    # Each update takes decisions from all over the batch, since those of one game are much alike.
    for update in range(lesson.updates):
        for first in range(update * _RUN, memory.step_count, lesson.updates * _RUN):
            _pass_back(memory, lesson, first, min(_RUN, memory.step_count - first), scratch)
        _share_among_alike(memory.seat_row, lesson)
        _pass_to_amounts(lesson)
        _adam(memory.weights, lesson, lesson.updates / memory.step_count)
    return 0


@inline
def _find_weights(memory: Any, lesson: Any) -> None:
    """A move made at random misleads those who come after it about what the move means, so their lessons count less."""
    traces = _traces_at(lesson.traces)
    for game in range(memory.games):
        traces[game].likelihood = 1.0
    for each in range(memory.step_count):
        step = steps_at(memory.steps)[each]
        step.weight = traces[step.game].likelihood
        likelihood = step.weight * step.chance / step.explored_chance
        traces[step.game].likelihood = min(max(likelihood, _LEAST_WEIGHT), _MOST_WEIGHT)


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
def _pass_back(memory: Any, lesson: Any, first: int, count: int, scratch: Any) -> None:
    """Adds a run of decisions to the gradient."""
    steps, working, blames = steps_at(memory.steps), new_working(), scratch.blames.ctypes.data
    for each in range(count):
        step = steps[first + each]
        decision = decisions_at(memory.decisions)[step.decision]
        _find_working(memory, step, working)
        prefetch(working.layers + 2 * AHEAD, AHEAD)
        is_pulled = ((first + each) * HASH_FACTOR >> 40) % _MAGNET_EVERY == 0
        _find_slopes(lesson, decision, step, working, _MAGNET_EVERY * lesson.magnet * is_pulled, scratch)
        rows.store(blames, each, _through_outputs(memory.weights, lesson.gradient, decision, working, scratch.slopes))
        scratch.workings[each] = working.layers
        scratch.active[each] = rows.positive_bits(rows.load(working.layers, FIRST_LAYER))
    for each in range(count, _RUN):
        scratch.active[each] = 0
    _add_to_second_layer(lesson.gradient, scratch)
    for each in range(count):
        layers, way_back = scratch.workings[each], scratch.way_back.ctypes.data
        active = rows.positive_bits(rows.load(layers, SECOND_LAYER))
        blame = add_active(rows.filled(0.0), way_back, blames + 4 * WIDTH * each, active)
        rows.store(blames, each, rows.where_positive(rows.load(layers, FIRST_LAYER), blame))
    for each in range(count):
        _find_working(memory, steps[first + each], working)
        blame = rows.load(blames, each)
        for place in range(working.input_count):
            given = inputs_at(working.inputs)[place]
            _add_row(lesson.gradient, given.row, blame, given.amount)


@inline
def _find_working(memory: Any, step: Any, working: Any) -> None:
    lay_out(working, memory.values + 4 * step.values, step.option_count + 0)
    working.input_count, working.entry = step.input_count, step.entry


@inline
def _find_slopes(lesson: Any, decision: Any, step: Any, working: Any, magnet: float, scratch: Any) -> None:
    """Of: advantage + entropy - divergence from the average player - squared error in the reward expected."""
    count = working.option_count
    logits, chances, slopes = floats_at(working.logits), floats_at(working.chances), scratch.slopes
    if magnet:
        weigh(lesson.average, decision, working, scratch.layers.ctypes.data, slopes.ctypes.data)
    mean_pull, softening = 0.0, lesson.entropy + magnet
    for place in range(count):
        slopes[place] = pull = (magnet * slopes[place] if magnet else 0.0) - softening * logits[place]
        mean_pull += chances[place] * pull
    push = step.advantage * step.chance / (step.explored_chance * lesson.surprise)
    for place in range(count):
        is_picked = integers_at(working.options)[place] == step.option
        slopes[place] = step.weight * (push * is_picked - chances[place] * (push + mean_pull - slopes[place]))
    slopes[count] = step.weight * lesson.value_weight * push


@inline
def _through_outputs(weights: int, gradient: int, decision: Any, working: Any, slopes: Any) -> rows.Row:
    """Returns the second layer's blame."""
    count, layers, blame = working.option_count, working.layers, rows.filled(0.0)
    output_row, biases = decision.output_row, floats_at(gradient + 4 * decision.biases)
    for place in range(count + 1):
        output, slope = integers_at(working.options)[place], slopes[place]
        blame = rows.times_plus(rows.load(weights, output_row + output), slope, blame)
        _add_row(gradient, output_row + output, rows.load(layers, SECOND_LAYER), slope)
        biases[output] += slope
        if working.entry:
            floats_at(gradient)[working.entry + output] += slope * (TABLE_GAIN if place < count else 1.0)
    blame = rows.where_positive(rows.load(layers, SECOND_LAYER), blame)
    _add_row(gradient, SECOND_BIAS, blame, 1.0)
    return blame


@inline
def _add_to_second_layer(gradient: int, scratch: Any) -> None:
    """Unit by unit of the first layer, over the decisions in which it was active."""
    _transpose_bits(scratch.active)
    for unit in range(WIDTH):
        total, active = rows.load(gradient, unit), scratch.active[unit]
        while active:
            each = rows.lowest_bit(active)
            amount = floats_at(scratch.workings[each])[unit]
            total = rows.times_plus(rows.load(scratch.blames.ctypes.data, each), amount, total)
            active &= active - 1
        rows.store(gradient, unit, total)


@inline
def _transpose_bits(words: Any) -> None:
    """Of a square of 64 words, by swapping ever smaller blocks."""
    size, lower = 32, 0xFFFFFFFF
    while size:
        for block in range(0, 64, 2 * size):
            for word in range(block, block + size):
                swapped = ((words[word] >> size) ^ words[word + size]) & lower
                words[word] ^= swapped << size
                words[word + size] ^= swapped
        size >>= 1
        lower ^= lower << size


@inline
def _pass_to_amounts(lesson: Any) -> None:
    """In play a knot's row included some of its column's amount row, which so gets that much of its gradient."""
    for row in range(lesson.rows):
        amount = floats_at(lesson.amounts)[row]
        if amount:
            _add_row(lesson.gradient, integers_at(lesson.amount_rows)[row], rows.load(lesson.gradient, row), amount)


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
def _adam(folded: int, lesson: Any, per_decision: float) -> None:
    """One step, at each row's own pace and decay. It also moves the running average, and clears the gradient."""
    lesson.unsettled *= _SQUARES
    weights, full_rate = lesson.weights, lesson.rate * math.sqrt(1 - lesson.unsettled)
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
        amount_row = rows.load(weights, integers_at(lesson.amount_rows)[row])  # It came earlier, and so has moved.
        moved = rows.times_plus(amount_row, floats_at(lesson.amounts)[row], moved)
        rows.store(folded, row, moved)
        older = rows.times(rows.load(lesson.average, row), 1 - lesson.averaging)
        rows.store(lesson.average, row, rows.times_plus(moved, lesson.averaging, older))
