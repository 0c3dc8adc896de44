"""The compiled network, from its listed inputs to its outputs.

The first layer sums up the view. In a game with cards or a board, the item layer then reads each card or space that
the view mentions, in the context of the first layer, and all with the same weights. Their pooled units join the second
layer, which also puts a query to the items that are on offer. `player.py` has the plain version.
"""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels import rows
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import array_at, record_at, record_on_stack
from tabletop_balance.simulate.learning.layout import (
    ACTIVATIONS,
    AS_GOOD,
    CONTEXT,
    DECISION,
    FIRST_LAYER,
    INPUT,
    MEMORY,
    PER_DOUBLING,
    POOL,
    QUERY,
    READING,
    SECOND_BIAS,
    SECOND_LAYER,
    STEP,
    TABLE_GAIN,
    UNIT_GAP,
    WIDTH,
)

memory_at, decisions_at, steps_at, inputs_at = record_at(MEMORY), array_at(DECISION), array_at(STEP), array_at(INPUT)
floats_at, integers_at, words_at = array_at(np.float32), array_at(np.int32), array_at(np.int64)
readings_at, new_activations = array_at(READING), record_on_stack(ACTIVATIONS)
ROW_BYTES = 4 * WIDTH
_READING_BYTES = READING.itemsize


@inline
def layer_bytes(decision: Any) -> int:
    return ROW_BYTES * (QUERY + 1 if decision.context_row else SECOND_LAYER + 1)


@inline
def lay_out(activations: Any, decision: Any, address: int, option_count: int, reading_count: int) -> None:
    """The options and their logits are each followed by the output for the reward expected."""
    activations.option_count, activations.reading_count = option_count, reading_count
    activations.layers, activations.options = address, address + layer_bytes(decision)
    activations.logits = activations.options + 4 * (option_count + 1)
    activations.chances = activations.logits + 4 * (option_count + 1)
    activations.grades = activations.chances + 4 * option_count
    activations.readings = activations.grades + 4 * option_count
    activations.inputs = activations.readings + _READING_BYTES * reading_count


@inline
def list_input(inputs: int, place: int, row: int, amount: float) -> None:
    listed = inputs_at(inputs)[place]
    listed.row, listed.amount = row, amount


@inline
def forward(weights: int, decision: Any, activations: Any, layers: int, logits: int) -> None:
    """From the inputs to the logits of its options. It keeps the layers for the way back."""
    count = activations.option_count
    first = add_inputs(rows.filled(0.0), weights, activations.inputs, 0, activations.input_count)
    rows.store(layers, FIRST_LAYER, first)
    active = rows.positive_bits(first)
    if decision.context_row:
        _pool(weights, decision, activations, layers, active)
    second = add_active(rows.load(weights, SECOND_BIAS), weights, layers, active)
    if decision.context_row:
        pool = layers + ROW_BYTES * POOL
        second = add_active(
            second, weights + ROW_BYTES * decision.pool_row, pool, rows.positive_bits(rows.load(pool, 0))
        )
    second = rows.where_positive(second, second)
    rows.store(layers, SECOND_LAYER, second)

    output_row, biases = decision.output_row, floats_at(weights + 4 * decision.biases)
    for place in range(count + 1):
        output = integers_at(activations.options)[place]
        floats_at(logits)[place] = rows.dot(rows.load(weights, output_row + output), second) + biases[output]
    if activations.is_heeding:
        for_best = rows.dot(rows.load(weights, decision.advice_row), second)
        for_gap = rows.dot(rows.load(weights, decision.advice_row + 1), second)
        for place in range(count):
            grade = integers_at(activations.grades)[place]
            floats_at(logits)[place] += for_best if grade <= AS_GOOD else for_gap * nearness(grade)
    if decision.query_row:
        _query(weights, decision, activations, layers, logits)
    if activations.entry:
        for place in range(count + 1):
            gain = TABLE_GAIN if place < count else 1.0
            floats_at(logits)[place] += (
                gain * floats_at(weights)[activations.entry + integers_at(activations.options)[place]]
            )


@inline
def nearness(grade: int) -> float:
    """It falls with the logarithm of the gap, so that a script's units and its extreme scores hardly matter."""
    return (UNIT_GAP - grade) / (2 * PER_DOUBLING)


@inline
def _pool(weights: int, decision: Any, activations: Any, layers: int, active: int) -> None:
    """Which units are active is noted only for the player's own layers, and not for those of its running average."""
    rows.store(layers, CONTEXT, _through(weights, decision.context_row, layers, active))
    rows.store(layers, POOL, 0.0)
    at = activations.input_count
    for each in range(activations.reading_count):
        reading = readings_at(activations.readings)[each]
        units = item_units(weights, activations, layers, at, reading)
        if layers == activations.layers:
            reading.active = rows.positive_bits(units)
        rows.store(layers, POOL, rows.times_plus(units, reading.share, rows.load(layers, POOL)))
        at += reading.inputs


@inline
def _query(weights: int, decision: Any, activations: Any, layers: int, logits: int) -> None:
    """The options are the first items. To work out their units again is quicker than to keep them."""
    active = rows.positive_bits(rows.load(layers, SECOND_LAYER))
    rows.store(layers, QUERY, _through(weights, decision.query_row, layers + ROW_BYTES * SECOND_LAYER, active))
    at = activations.input_count
    for place in range(activations.option_count):
        reading = readings_at(activations.readings)[place]
        units = item_units(weights, activations, layers, at, reading)
        floats_at(logits)[place] += rows.dot(units, rows.load(layers, QUERY))
        at += reading.inputs


@inline
def item_units(weights: int, activations: Any, layers: int, at: int, reading: Any) -> rows.Row:
    units = add_inputs(rows.load(layers, CONTEXT), weights, activations.inputs, at, at + reading.inputs)
    return rows.where_positive(units, units)


@inline
def _through(weights: int, first_row: int, amounts: int, active: int) -> rows.Row:
    return add_active(rows.load(weights, first_row + WIDTH), weights + ROW_BYTES * first_row, amounts, active)


@inline
def add_inputs(total: rows.Row, weights: int, inputs: int, first: int, end: int) -> rows.Row:
    for each in range(first, end):
        given = inputs_at(inputs)[each]
        total = rows.times_plus(rows.load(weights, given.row), given.amount, total)
    return total


@inline
def add_active(total: rows.Row, matrix: int, amounts: int, active: int) -> rows.Row:
    """Adds so much of each row of the matrix that has its bit in `active`."""
    while active:
        unit = rows.lowest_bit(active)
        total = rows.times_plus(rows.load(matrix, unit), floats_at(amounts)[unit], total)
        active &= active - 1
    return total


@inline
def add_row(matrix: int, number: int, row: rows.Row, amount: float) -> None:
    rows.store(matrix, number, rows.times_plus(row, amount, rows.load(matrix, number)))
