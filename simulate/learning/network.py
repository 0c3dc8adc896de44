"""The compiled player: from a view to the network's inputs, and to a choice. `player.py` has the plain version."""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels import rows
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import (
    address_of,
    array_at,
    copy_bytes,
    prefetch,
    record_on_stack,
)
from tabletop_balance.simulate.learning.items import find_items, list_items, new_findings
from tabletop_balance.simulate.learning.layers import (
    decisions_at,
    floats_at,
    forward,
    integers_at,
    lay_out,
    layer_bytes,
    list_input,
    memory_at,
    new_activations,
    steps_at,
)
from tabletop_balance.simulate.learning.layout import (
    ADVISED,
    COLUMN,
    FURTHEST_AMOUNT,
    HASH_FACTOR,
    IDENTITY_INPUTS,
    LEAST_LOGIT,
    LINE,
    SCRATCH,
)
from tabletop_balance.simulate.learning.probe import PROBE

AHEAD = 1024  # Bytes of a rollout that are fetched before they are needed: about one decision's activations.
_LEAST_AMOUNT = 1e-4
_NEVER, _SCRAMBLE = -1e30, 0x9E3779B1  # A logit, and a factor that spreads any run of words evenly over them all.
_probes_at = array_at(PROBE)
_OBEDIENCE_STEPS = 1024  # A word's lowest bits hardly bear on the pick, so they serve for this.
_columns_at, _bytes_at, _new_scratch = array_at(COLUMN), array_at(np.uint8), record_on_stack(SCRATCH)


def choose(
    address: int, game: int, number: int, seat: int, character: int, view: int, allowed: int, word: int, opinion: int
) -> int:
    """The option picked by the `Memory` at an address. Games may be interleaved, since each call names its game.

    `view` is the address of the view's numbers as float32, and `allowed` that of a byte for each option, at least one
    of them not 0. `word` is 32 random bits from the game's stream. `opinion` is 0, or the address of
    float32s where it puts the value head's output, and after that the chance of each option that is allowed.
    """
    memory, scratch, activations = memory_at(address), _new_scratch(), new_activations()
    decision, values = decisions_at(memory.decisions)[number], scratch.values.ctypes.data
    numbers, options, start = decision.numbers, decision.options, memory.value_count
    room = decision.activations_room if memory.is_for_update else numbers + options
    is_kept = memory.games != 0 and memory.step_count < memory.step_room and start + room <= memory.value_room
    place = memory.values + 4 * start if is_kept and memory.is_for_update else address_of(scratch)
    listed = place + layer_bytes(decision)
    count = _list_options(memory, decision, seat, allowed, listed)
    if count == 1:
        return int(integers_at(listed)[0])
    if memory.is_for_update:
        prefetch(place + AHEAD, AHEAD)
    copy_bytes(values, view, 4 * numbers)
    for option in range(options):
        scratch.values[numbers + option] = _bytes_at(allowed)[option] != 0
    found = new_findings()
    lay_out(activations, decision, place, count, find_items(memory, decision, values, listed, count, found))
    _read_view(memory, decision, seat, character, values, activations)
    if decision.context_row:
        list_items(memory, decision, values, found, activations)
    advised = -1
    for each in range(count if memory.wants_advice else 0):
        integers_at(activations.grades)[each] = grade = _bytes_at(allowed)[integers_at(listed)[each]]
        advised = each if grade == ADVISED else advised
    activations.is_heeding = memory.heeds_advice and advised >= 0
    forward(memory.weights, decision, activations, activations.layers, activations.logits)
    _softmax(activations)
    if memory.probe:
        word = _veto(_probes_at(memory.probe)[0], number, seat, activations, word)

    kept, even, chances = 1 - memory.exploration, memory.exploration / count, floats_at(activations.chances)
    drawn, edge, picked = (word + 0.5) * 2.0**-32, 0.0, 0
    for each in range(count - 1):
        edge += kept * chances[each] + even
        picked += drawn >= edge
    if advised >= 0 and word % _OBEDIENCE_STEPS < memory.obedience * _OBEDIENCE_STEPS:
        picked = advised
    if opinion:
        floats_at(opinion)[0] = floats_at(activations.logits)[count]
        for each in range(count):
            floats_at(opinion)[1 + integers_at(listed)[each]] = chances[each]
    option = integers_at(activations.options)[picked]
    if is_kept:
        step = steps_at(memory.steps)[memory.step_count]
        step.game, step.decision, step.seat, step.character = game - memory.first_game, number, seat, character
        step.values, step.option, step.expected = start, option, floats_at(activations.logits)[count]
        step.chance, step.explored_chance = chances[picked], kept * chances[picked] + even
        step.option_count, step.input_count, step.entry = count, activations.input_count, activations.entry
        step.reading_count, step.advised = activations.reading_count, advised
        if not memory.is_for_update:
            copy_bytes(memory.values + 4 * start, values, 4 * room)
    if memory.games:
        if memory.is_for_update:
            inputs = activations.input_count + activations.local_count
            room = ((activations.inputs - place) // 4 + 2 * inputs + LINE - 1) & -LINE
        memory.step_count += 1  # Even without room, so that the caller learns how much is needed.
        memory.value_count += room
    return int(option)


@inline
def _veto(probe: Any, number: int, seat: int, activations: Any, word: int) -> int:
    """The word to pick by. If `word` would pick a vetoed option, it is a new one, and the others get the chances."""
    if probe.seat != seat or probe.decision != number:
        return word
    vetoed, options = _bytes_at(probe.vetoed), integers_at(activations.options)
    drawn, edge, picked, others = (word + 0.5) * 2.0**-32, 0.0, 0, 0
    for each in range(activations.option_count):
        edge += floats_at(activations.chances)[each]
        picked += (drawn >= edge) & (each < activations.option_count - 1)
        others += vetoed[options[each]] == 0
    if not (others and vetoed[options[picked]]):
        return word
    for each in range(activations.option_count):
        if vetoed[options[each]]:
            floats_at(activations.logits)[each] = _NEVER
    _softmax(activations)
    return (word * _SCRAMBLE) & 0xFFFFFFFF


@inline
def _list_options(memory: Any, decision: Any, seat: int, allowed: int, listed: int) -> int:
    """Those that are allowed and not barred. Returns their count."""
    barred, options = _bytes_at(memory.barred + seat * memory.all_options + decision.first_option), decision.options
    for most_barred in range(2):
        count = 0
        for option in range(options):
            integers_at(listed)[count] = option
            count += (_bytes_at(allowed)[option] != 0) & (barred[option] <= most_barred)
        if count:
            break
    integers_at(listed)[count] = options
    return count


@inline
def _read_view(memory: Any, decision: Any, seat: int, character: int, values: int, activations: Any) -> None:
    """Lists the rows that the view switches on, with their amounts, and finds its entry in the table.

    A usual number is listed too, and then written over, since a branch on it could not be foreseen.
    """
    inputs, count, column_count = activations.inputs, IDENTITY_INPUTS, decision.column_count
    list_input(inputs, 0, decision.bias_row, 1)
    list_input(inputs, 1, memory.seat_row + seat, 1)
    list_input(inputs, 2, memory.character_row + character, 1)
    columns, first, binless = _columns_at(decision.columns), seat * column_count, decision.binless_count
    for each in range(first, first + binless):
        column = columns[each]
        value = floats_at(values)[column.place]
        list_input(inputs, count, column.row, _amount(column, value))
        count += (value != column.usual) & (value == value)
    for each in range(first + binless, first + column_count):
        column = columns[each]
        value = floats_at(values)[column.place]
        position = (value - column.low) * column.per_step
        bin = rows.nearest_whole(position)
        if (np.uint32(bin) < np.uint32(column.bins)) & (np.float32(bin) == position):
            is_unusual = value != column.usual
            list_input(inputs, count, column.row + 1 + bin, 1)
            count += is_unusual
        elif value != column.usual and value == value:
            count = _list_between_bins(inputs, count, column, value)
    activations.input_count, activations.local_count = count, 0
    activations.entry = _table_entry(decision, values, seat, character)


@inline
def _list_between_bins(inputs: int, count: int, column: Any, value: float) -> int:
    """A bin's row includes the amount there, so the amount's own row is needed only for what is left over."""
    position = min(max((value - column.low) * column.per_step, 0.0), column.bins - 1.0)
    bin = min(int(position), column.bins - 2)
    share, at_bin = position - bin, column.low + bin * column.step
    list_input(inputs, count, column.row + 1 + bin, 1 - share)
    list_input(inputs, count + 1, column.row + 2 + bin, share)
    included = (1 - share) * _amount(column, at_bin) + share * _amount(column, at_bin + column.step)
    left_over = _amount(column, value) - included
    list_input(inputs, count + 2, column.row, left_over)
    return count + (3 if abs(left_over) > _LEAST_AMOUNT else 2)


@inline
def _amount(column: Any, value: float) -> Any:
    amount = (value - column.centre) * column.per_spread
    return min(max(amount, np.float32(-FURTHEST_AMOUNT)), np.float32(FURTHEST_AMOUNT))


@inline
def _table_entry(decision: Any, values: int, seat: int, character: int) -> int:
    """Where this view's entry starts among the weights, or 0 if it has none."""
    if not decision.key_count:
        return 0
    hashed = 0
    for place in range(decision.numbers + decision.options):
        hashed = _hashed(hashed, integers_at(values)[place])
    if decision.own_key_count:
        own = _place_of(_hashed(_hashed(hashed, seat), character), decision.own_keys, decision.own_key_count)
        if own >= 0:
            return int(decision.own_table + own * (decision.options + 1))
    found = _place_of(hashed, decision.keys, decision.key_count)
    return int(decision.table + found * (decision.options + 1)) if found >= 0 else 0


@inline
def _hashed(hashed: int, bits: int) -> int:
    product = (hashed + bits + 1) * HASH_FACTOR
    return product ^ (product >> 29)


@inline
def _place_of(hashed: int, address: int, count: int) -> int:
    """Among the sorted keys at an address, or -1."""
    key, keys = (hashed * HASH_FACTOR) >> 32, integers_at(address)
    found, left = 0, count
    while left > 1:
        half = left >> 1
        found += half * (keys[found + half] <= key)
        left -= half
    return found if keys[found] == key else -1


@inline
def _softmax(activations: Any) -> None:
    logits, chances, count = floats_at(activations.logits), floats_at(activations.chances), activations.option_count
    best, total = logits[0], 0.0
    for place in range(1, count):
        best = max(best, logits[place])
    for place in range(count):
        chances[place] = weight = _exp(max(logits[place] - best, LEAST_LOGIT))
        total += weight
    share = 1 / total
    for place in range(count):
        chances[place] *= share


@inline
def _exp(power: float) -> float:
    """For a power from LEAST_LOGIT to 0. The system's own differs in its last bit from one machine to the next."""
    x = power * (1 / 64)
    result = (1 + x) + x * x * ((1 / 2 + x * (1 / 6)) + x * x * (1 / 24 + x * (1 / 120)))
    for _ in range(6):
        result *= result
    return result
