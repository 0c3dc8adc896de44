"""The compiled network: from a view to a chance for each option, and a choice. `player.py` has the plain version."""

from typing import Any

import numpy as np

from tabletop_balance.simulate.learning.layout import (
    DECISION,
    FURTHEST_AMOUNT,
    HASH_FACTOR,
    INPUT,
    LEAST_LOGIT,
    MEMORY,
    SCRATCH,
    SECOND_BIAS,
    STEP,
    TABLE_GAIN,
)
from tabletop_balance.simulate.native import rows
from tabletop_balance.simulate.native.jit import inline
from tabletop_balance.simulate.native.memory import array_at, record_at

memory_at, decisions_at, steps_at = record_at(MEMORY), array_at(DECISION), array_at(STEP)
floats_at, new_scratch = array_at(np.float32), rows.on_the_stack(SCRATCH)
_inputs_at, _integers_at, _bytes_at = array_at(INPUT), array_at(np.int32), array_at(np.uint8)


def choose(address: int, game: int, number: int, seat: int, character: int, view: int, allowed: int, word: int) -> int:
    """The entry point behind `calls.choose`."""
    memory, scratch = memory_at(address), new_scratch()
    decision, values = decisions_at(memory.decisions)[number], scratch.values.ctypes.data
    for place in range(decision.numbers):
        scratch.values[place] = floats_at(view)[place]
    for option in range(decision.options):
        scratch.values[decision.numbers + option] = _bytes_at(allowed)[option] != 0
    list_options(memory, decision, seat, values, scratch)
    count = scratch.option_count
    if count == 1:
        return int(scratch.options[0])
    read_view(memory, decision, seat, character, values, scratch)
    weigh(memory.weights, decision, scratch)
    softmax(scratch)

    kept, even = 1 - memory.exploration, memory.exploration / count
    drawn, edge, place = (word + 0.5) * 2.0**-32, 0.0, 0
    for each in range(count - 1):
        edge += kept * scratch.chances[each] + even
        place += drawn >= edge
    if memory.games:
        size, start = decision.numbers + decision.options, memory.value_count
        if memory.step_count < memory.step_room and start + size <= memory.value_room:
            step = steps_at(memory.steps)[memory.step_count]
            step.game, step.decision, step.seat, step.character = game - memory.first_game, number, seat, character
            step.values, step.option, step.expected = start, scratch.options[place], scratch.logits[count]
            step.chance, step.explored_chance = scratch.chances[place], kept * scratch.chances[place] + even
            for each in range(size):
                floats_at(memory.values)[start + each] = scratch.values[each]
        memory.step_count += 1  # Even without room, so that the caller learns how much is needed.
        memory.value_count += size
    return int(scratch.options[place])


@inline
def list_options(memory: Any, decision: Any, seat: int, values: int, scratch: Any) -> None:
    """The options that are allowed and not barred, followed by the output for the reward expected."""
    barred = _bytes_at(memory.barred + seat * memory.all_options + decision.first_option)
    for most_barred in range(2):
        count = 0
        for option in range(decision.options):
            scratch.options[count] = option
            count += (floats_at(values)[decision.numbers + option] != 0) & (barred[option] <= most_barred)
        if count:
            break
    scratch.option_count, scratch.options[count] = count, decision.options


@inline
def weigh(weights: int, decision: Any, scratch: Any) -> None:
    """Fills in the logits of the listed options, and keeps the layers for the way back."""
    count = scratch.option_count
    first = rows.filled(0.0)
    for each in range(scratch.input_count):
        first = rows.times_plus(rows.load(weights, scratch.rows[each]), scratch.amounts[each], first)
    rows.store(scratch.first.ctypes.data, 0, first)

    second, active = rows.load(weights, SECOND_BIAS), rows.positive_bits(first)
    while active:
        unit = rows.lowest_bit(active)
        second = rows.times_plus(rows.load(weights, unit), scratch.first[unit], second)
        active &= active - 1
    second = rows.where_positive(second, second)
    rows.store(scratch.second.ctypes.data, 0, second)

    for place in range(count + 1):
        output = scratch.options[place]
        product = rows.dot(rows.load(weights, decision.output_row + output), second)
        scratch.logits[place] = product + floats_at(weights)[decision.biases + output]
    if scratch.entry:
        for place in range(count + 1):
            gain = TABLE_GAIN if place < count else 1.0
            scratch.logits[place] += gain * floats_at(weights)[scratch.entry + scratch.options[place]]


@inline
def read_view(memory: Any, decision: Any, seat: int, character: int, values: int, scratch: Any) -> None:
    """Lists the rows that the view switches on, with their amounts, and finds its entry in the table."""
    listed, amounts, count = scratch.rows, scratch.amounts, 3
    listed[0], listed[1], listed[2] = decision.bias_row, memory.seat_row + seat, memory.character_row + character
    amounts[0] = amounts[1] = amounts[2] = 1
    for each in range(decision.input_count):
        column = _inputs_at(decision.inputs)[each]
        place = column.place
        if column.onward >= 0:
            place += seat + column.onward - (memory.players if seat + column.onward >= memory.players else 0)
        value = floats_at(values)[place]
        if value == column.usual or value != value:
            continue
        amount = (value - column.centre) * column.per_spread
        listed[count], amounts[count] = column.row, min(max(amount, -FURTHEST_AMOUNT), FURTHEST_AMOUNT)
        count += 1
        if column.knots:
            position = min(max((value - column.low) * column.per_step, 0.0), column.knots - 1.0)
            knot = int(position)
            listed[count], amounts[count] = column.row + 1 + knot, 1 - (position - knot)
            listed[count + 1], amounts[count + 1] = column.row + 2 + knot, position - knot
            count += 1 + (position > knot)
    scratch.input_count, scratch.entry = count, _table_entry(decision, values)


@inline
def _table_entry(decision: Any, values: int) -> int:
    """Where this view's entry starts among the weights, or 0 if it has none."""
    if not decision.key_count:
        return 0
    hashed = 0
    for place in range(decision.numbers + decision.options):
        hashed = (hashed + _integers_at(values)[place] + 1) * HASH_FACTOR
        hashed ^= hashed >> 29
    key, keys = (hashed * HASH_FACTOR) >> 32, _integers_at(decision.keys)
    found, left = 0, decision.key_count
    while left > 1:
        half = left >> 1
        found += half * (keys[found + half] <= key)
        left -= half
    return int(decision.table + found * (decision.options + 1)) if keys[found] == key else 0


@inline
def softmax(scratch: Any) -> None:
    best, total = scratch.logits[0], 0.0
    for place in range(1, scratch.option_count):
        best = max(best, scratch.logits[place])
    for place in range(scratch.option_count):
        scratch.chances[place] = _exp(max(scratch.logits[place] - best, LEAST_LOGIT))
        total += scratch.chances[place]
    share = 1 / total
    for place in range(scratch.option_count):
        scratch.chances[place] *= share


@inline
def _exp(power: float) -> float:
    """For a power from LEAST_LOGIT to 0. The system's own differs in its last bit from one machine to the next."""
    x = power * (1 / 64)
    result = (1 + x) + x * x * ((1 / 2 + x * (1 / 6)) + x * x * (1 / 24 + x * (1 / 120)))
    for _ in range(6):
        result *= result
    return result
