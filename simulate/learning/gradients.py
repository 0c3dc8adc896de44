"""Backpropagation of the training objective, which is maximised. For one decision it is

    (A p(a) / q(a) - value_weight (target - v)^2 / 2) / advantage_scale
        + entropy H(p) - magnet KL(p || m) + imitation log p(b) + doubt mean(log p)

where a is the action taken, A its advantage, p the policy, q the policy with exploration, v the value head, m the
policy of the weights' running average, and b a teacher's advice. The pull toward m keeps bluffing games from going
round in circles (Sokota et al., 2023). Doubt keeps a little chance for every option. An option learns in proportion to
its chance, so one that was ruled out too soon would otherwise stay so.
"""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels import rows
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import prefetch, record_on_stack
from tabletop_balance.simulate.learning.layers import (
    ROW_BYTES,
    add_active,
    add_row,
    decisions_at,
    floats_at,
    forward,
    inputs_at,
    integers_at,
    item_units,
    lay_out,
    nearness,
    new_activations,
    readings_at,
    steps_at,
)
from tabletop_balance.simulate.learning.layout import (
    AS_GOOD,
    CONTEXT,
    FIRST_LAYER,
    HASH_FACTOR,
    MOST_OPTIONS,
    POOL,
    QUERY,
    SECOND_BIAS,
    SECOND_LAYER,
    TABLE_GAIN,
    WIDTH,
)
from tabletop_balance.simulate.learning.network import AHEAD

# Decisions that pass back together, a layer at a time, since the fastest cache holds only one layer's weights.
RUN = WIDTH
_MAGNET_EVERY = 4  # The magnet pulls on one decision in so many, that much harder.
new_scratch = record_on_stack(
    np.dtype(
        [
            ("way_back", np.float32, (WIDTH, WIDTH)),  # From the second layer to the first.
            ("layers", np.float32, (QUERY + 1, WIDTH)),  # The running average's, and then deltas.
            ("deltas", np.float32, (RUN, WIDTH)),  # Of each decision's second layer, and then of its first.
            ("from_items", np.float32, (RUN, WIDTH)),  # What its first layer's delta gets by way of the context.
            *[(name, np.int64, (RUN,)) for name in ("addresses", "active")],
            ("slopes", np.float32, (MOST_OPTIONS + 1,)),
        ]
    )
)


@inline
def backward(memory: Any, update: Any, first: int, count: int, scratch: Any) -> None:
    """Adds a run of decisions to the gradient."""
    steps, activations, deltas = steps_at(memory.steps), new_activations(), scratch.deltas.ctypes.data
    from_items = scratch.from_items.ctypes.data
    for each in range(count):
        step = steps[first + each]
        decision = decisions_at(memory.decisions)[step.decision]
        _find_activations(memory, step, activations)
        prefetch(activations.layers + 2 * AHEAD, AHEAD)
        is_pulled = ((first + each) * HASH_FACTOR >> 40) % _MAGNET_EVERY == 0
        _find_slopes(update, decision, step, activations, _MAGNET_EVERY * update.magnet * is_pulled, scratch)
        rows.store(deltas, each, _through_outputs(memory.weights, update.gradient, decision, activations, scratch))
        rows.store(from_items, each, 0.0)
        if decision.context_row:
            delta, to_first = deltas + ROW_BYTES * each, from_items + ROW_BYTES * each
            _through_items(memory.weights, update.gradient, decision, activations, delta, to_first, scratch)
        scratch.addresses[each] = activations.layers
        scratch.active[each] = rows.positive_bits(rows.load(activations.layers, FIRST_LAYER))
    for each in range(count, RUN):
        scratch.active[each] = 0
    _add_to_second_layer(update.gradient, scratch)
    for each in range(count):
        layers, way_back = scratch.addresses[each], scratch.way_back.ctypes.data
        active = rows.positive_bits(rows.load(layers, SECOND_LAYER))
        delta = add_active(rows.load(from_items, each), way_back, deltas + ROW_BYTES * each, active)
        rows.store(deltas, each, rows.where_positive(rows.load(layers, FIRST_LAYER), delta))
    for each in range(count):
        _find_activations(memory, steps[first + each], activations)
        delta = rows.load(deltas, each)
        for place in range(activations.input_count):
            given = inputs_at(activations.inputs)[place]
            add_row(update.gradient, given.row, delta, given.amount)


@inline
def _find_activations(memory: Any, step: Any, activations: Any) -> None:
    decision = decisions_at(memory.decisions)[step.decision]
    lay_out(activations, decision, memory.values + 4 * step.values, step.option_count + 0, step.reading_count + 0)
    activations.input_count, activations.entry = step.input_count, step.entry
    activations.is_heeding = memory.heeds_advice and step.advised >= 0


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
    imitation, even = update.imitation * (step.advised >= 0), update.doubt / count
    total = push + imitation + update.doubt + mean_pull
    for place in range(count):
        option = integers_at(activations.options)[place]
        toward = push * (option == step.option) + imitation * (place == step.advised) + even
        slopes[place] = step.weight * (toward - chances[place] * (total - slopes[place]))
    slopes[count] = step.weight * update.value_weight * push


@inline
def _through_outputs(weights: int, gradient: int, decision: Any, activations: Any, scratch: Any) -> rows.Row:
    """Returns the second layer's delta."""
    slopes, spare = scratch.slopes, scratch.layers.ctypes.data
    count, layers, delta = activations.option_count, activations.layers, rows.filled(0.0)
    output_row, biases = decision.output_row, floats_at(gradient + 4 * decision.biases)
    for place in range(count + 1):
        output, slope = integers_at(activations.options)[place], slopes[place]
        delta = rows.times_plus(rows.load(weights, output_row + output), slope, delta)
        add_row(gradient, output_row + output, rows.load(layers, SECOND_LAYER), slope)
        biases[output] += slope
        if activations.entry:
            floats_at(gradient)[activations.entry + output] += slope * (TABLE_GAIN if place < count else 1.0)
    for by_gap in range(2 * activations.is_heeding):
        total = 0.0
        for place in range(count):
            grade = integers_at(activations.grades)[place]
            if (grade > AS_GOOD) == by_gap:
                total += slopes[place] * (nearness(grade) if by_gap else 1.0)
        delta = rows.times_plus(rows.load(weights, decision.advice_row + by_gap), total, delta)
        add_row(gradient, decision.advice_row + by_gap, rows.load(layers, SECOND_LAYER), total)
    if decision.query_row:
        rows.store(spare, SECOND_LAYER, delta)
        _through_query(weights, gradient, decision, activations, scratch)
        delta = rows.load(spare, SECOND_LAYER)
    delta = rows.where_positive(rows.load(layers, SECOND_LAYER), delta)
    add_row(gradient, SECOND_BIAS, delta, 1.0)
    return delta


@inline
def _through_query(weights: int, gradient: int, decision: Any, activations: Any, scratch: Any) -> None:
    layers, spare, at = activations.layers, scratch.layers.ctypes.data, activations.input_count
    rows.store(spare, QUERY, 0.0)
    for place in range(activations.option_count):
        reading = readings_at(activations.readings)[place]
        add_row(spare, QUERY, item_units(weights, activations, layers, at, reading), scratch.slopes[place])
        at += reading.inputs
    add_row(gradient, decision.query_row + WIDTH, rows.load(spare, QUERY), 1.0)
    second = ROW_BYTES * SECOND_LAYER
    _through_layer(weights, gradient, decision.query_row, layers + second, spare + ROW_BYTES * QUERY, spare + second)


@inline
def _through_items(
    weights: int, gradient: int, decision: Any, activations: Any, delta: int, to_first: int, scratch: Any
) -> None:
    """From the second layer's delta, through the pool and each item, to the first layer's."""
    layers, spare, at = activations.layers, scratch.layers.ctypes.data, activations.input_count
    rows.store(spare, POOL, 0.0)
    rows.store(spare, CONTEXT, 0.0)
    _through_layer(weights, gradient, decision.pool_row, layers + ROW_BYTES * POOL, delta, spare + ROW_BYTES * POOL)
    for each in range(activations.reading_count):
        reading = readings_at(activations.readings)[each]
        own = rows.times(rows.load(spare, POOL), reading.share)
        if decision.query_row and each < activations.option_count:
            own = rows.times_plus(rows.load(layers, QUERY), scratch.slopes[each], own)
        own = rows.where_bits(reading.active, own)
        add_row(spare, CONTEXT, own, 1.0)
        for place in range(at, at + reading.inputs):
            given = inputs_at(activations.inputs)[place]
            add_row(gradient, given.row, own, given.amount)
        at += reading.inputs
    add_row(gradient, decision.context_row + WIDTH, rows.load(spare, CONTEXT), 1.0)
    _through_layer(weights, gradient, decision.context_row, layers, spare + ROW_BYTES * CONTEXT, to_first)


@inline
def _through_layer(weights: int, gradient: int, first_row: int, amounts: int, delta: int, earlier: int) -> None:
    """`amounts` went into the layer, and `earlier` gets their delta. All three are the addresses of rows."""
    active, later = rows.positive_bits(rows.load(amounts, 0)), rows.load(delta, 0)
    while active:
        unit = rows.lowest_bit(active)
        floats_at(earlier)[unit] += rows.dot(rows.load(weights, first_row + unit), later)
        add_row(gradient, first_row + unit, later, floats_at(amounts)[unit])
        active &= active - 1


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
