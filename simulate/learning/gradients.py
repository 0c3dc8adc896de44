"""The gradient of a lesson, passed back through the network.

A pull toward the running average of the weights keeps bluffing games from going round in circles (Sokota et al., 2023).
"""

from typing import Any

import numpy as np

from tabletop_balance.simulate.learning.layout import (
    HASH_FACTOR,
    MOST_OPTIONS,
    SECOND_BIAS,
    TABLE_GAIN,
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
    new_working,
    steps_at,
    weigh,
)
from tabletop_balance.simulate.native import rows
from tabletop_balance.simulate.native.jit import inline
from tabletop_balance.simulate.native.memory import prefetch, record_on_stack

# Decisions that pass back together, a layer at a time, since the fastest cache holds only one layer's weights.
RUN = WIDTH
_MAGNET_EVERY = 4  # The magnet pulls on one decision in so many, that much harder.
new_scratch = record_on_stack(
    np.dtype(
        [
            ("way_back", np.float32, (WIDTH, WIDTH)),  # From the second layer to the first.
            ("layers", np.float32, (2 * WIDTH,)),
            ("blames", np.float32, (RUN, WIDTH)),  # Of each decision's second layer, and then of its first.
            *[(name, np.int64, (RUN,)) for name in ("workings", "active")],
            ("slopes", np.float32, (MOST_OPTIONS + 1,)),
        ]
    )
)


@inline
def pass_back(memory: Any, lesson: Any, first: int, count: int, scratch: Any) -> None:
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
    for each in range(count, RUN):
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
            add_row(lesson.gradient, given.row, blame, given.amount)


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
        add_row(gradient, output_row + output, rows.load(layers, SECOND_LAYER), slope)
        biases[output] += slope
        if working.entry:
            floats_at(gradient)[working.entry + output] += slope * (TABLE_GAIN if place < count else 1.0)
    blame = rows.where_positive(rows.load(layers, SECOND_LAYER), blame)
    add_row(gradient, SECOND_BIAS, blame, 1.0)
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
        for pair in range(32):
            word = pair + (pair & -size)
            swapped = ((words[word] >> size) ^ words[word + size]) & lower
            words[word] ^= swapped << size
            words[word + size] ^= swapped
        size >>= 1
        lower ^= lower << size


@inline
def add_row(matrix: int, number: int, row: rows.Row, amount: float) -> None:
    rows.store(matrix, number, rows.times_plus(row, amount, rows.load(matrix, number)))
