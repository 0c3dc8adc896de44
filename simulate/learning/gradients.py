"""Backpropagation of the training objective, which is maximised. For one decision it is

    (A p(a) / q(a) - value_weight (target - v)^2 / 2) / advantage_scale + entropy H(p) - magnet KL(p || m)

where a is the action taken, A its advantage, p the policy, q the policy with exploration, v the value head, and m the
policy of the weights' running average. The pull toward m keeps bluffing games from going round in circles (Sokota et
al., 2023).
"""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels import rows
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import prefetch, record_on_stack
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
    forward,
    inputs_at,
    integers_at,
    lay_out,
    new_activations,
    steps_at,
)

# Decisions that pass back together, a layer at a time, since the fastest cache holds only one layer's weights.
RUN = WIDTH
_MAGNET_EVERY = 4  # The magnet pulls on one decision in so many, that much harder.
new_scratch = record_on_stack(
    np.dtype(
        [
            ("way_back", np.float32, (WIDTH, WIDTH)),  # From the second layer to the first.
            ("layers", np.float32, (2 * WIDTH,)),
            ("deltas", np.float32, (RUN, WIDTH)),  # Of each decision's second layer, and then of its first.
            *[(name, np.int64, (RUN,)) for name in ("addresses", "active")],
            ("slopes", np.float32, (MOST_OPTIONS + 1,)),
        ]
    )
)


@inline
def backward(memory: Any, update: Any, first: int, count: int, scratch: Any) -> None:
    """Adds a run of decisions to the gradient."""
    steps, activations, deltas = steps_at(memory.steps), new_activations(), scratch.deltas.ctypes.data
    for each in range(count):
        step = steps[first + each]
        decision = decisions_at(memory.decisions)[step.decision]
        _find_activations(memory, step, activations)
        prefetch(activations.layers + 2 * AHEAD, AHEAD)
        is_pulled = ((first + each) * HASH_FACTOR >> 40) % _MAGNET_EVERY == 0
        _find_slopes(update, decision, step, activations, _MAGNET_EVERY * update.magnet * is_pulled, scratch)
        rows.store(
            deltas, each, _through_outputs(memory.weights, update.gradient, decision, activations, scratch.slopes)
        )
        scratch.addresses[each] = activations.layers
        scratch.active[each] = rows.positive_bits(rows.load(activations.layers, FIRST_LAYER))
    for each in range(count, RUN):
        scratch.active[each] = 0
    _add_to_second_layer(update.gradient, scratch)
    for each in range(count):
        layers, way_back = scratch.addresses[each], scratch.way_back.ctypes.data
        active = rows.positive_bits(rows.load(layers, SECOND_LAYER))
        delta = add_active(rows.filled(0.0), way_back, deltas + 4 * WIDTH * each, active)
        rows.store(deltas, each, rows.where_positive(rows.load(layers, FIRST_LAYER), delta))
    for each in range(count):
        _find_activations(memory, steps[first + each], activations)
        delta = rows.load(deltas, each)
        for place in range(activations.input_count):
            given = inputs_at(activations.inputs)[place]
            add_row(update.gradient, given.row, delta, given.amount)


@inline
def _find_activations(memory: Any, step: Any, activations: Any) -> None:
    lay_out(activations, memory.values + 4 * step.values, step.option_count + 0)
    activations.input_count, activations.entry = step.input_count, step.entry


@inline
def _find_slopes(update: Any, decision: Any, step: Any, activations: Any, magnet: float, scratch: Any) -> None:
    """Of: advantage + entropy - divergence from the average player - squared error in the reward expected."""
    count = activations.option_count
    logits, chances, slopes = floats_at(activations.logits), floats_at(activations.chances), scratch.slopes
    if magnet:
        forward(update.average, decision, activations, scratch.layers.ctypes.data, slopes.ctypes.data)
    mean_pull, softening = 0.0, update.entropy + magnet
    for place in range(count):
        slopes[place] = pull = (magnet * slopes[place] if magnet else 0.0) - softening * logits[place]
        mean_pull += chances[place] * pull
    push = step.advantage * step.chance / (step.explored_chance * update.advantage_scale)
    for place in range(count):
        is_picked = integers_at(activations.options)[place] == step.option
        slopes[place] = step.weight * (push * is_picked - chances[place] * (push + mean_pull - slopes[place]))
    slopes[count] = step.weight * update.value_weight * push


@inline
def _through_outputs(weights: int, gradient: int, decision: Any, activations: Any, slopes: Any) -> rows.Row:
    """Returns the second layer's delta."""
    count, layers, delta = activations.option_count, activations.layers, rows.filled(0.0)
    output_row, biases = decision.output_row, floats_at(gradient + 4 * decision.biases)
    for place in range(count + 1):
        output, slope = integers_at(activations.options)[place], slopes[place]
        delta = rows.times_plus(rows.load(weights, output_row + output), slope, delta)
        add_row(gradient, output_row + output, rows.load(layers, SECOND_LAYER), slope)
        biases[output] += slope
        if activations.entry:
            floats_at(gradient)[activations.entry + output] += slope * (TABLE_GAIN if place < count else 1.0)
    delta = rows.where_positive(rows.load(layers, SECOND_LAYER), delta)
    add_row(gradient, SECOND_BIAS, delta, 1.0)
    return delta


@inline
def _add_to_second_layer(gradient: int, scratch: Any) -> None:
    """Unit by unit of the first layer, over the decisions in which it was active."""
    _transpose_bits(scratch.active)
    for unit in range(WIDTH):
        total, active = rows.load(gradient, unit), scratch.active[unit]
        while active:
            each = rows.lowest_bit(active)
            amount = floats_at(scratch.addresses[each])[unit]
            total = rows.times_plus(rows.load(scratch.deltas.ctypes.data, each), amount, total)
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
