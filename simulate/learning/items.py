"""Lists what a view says of each card and space, as inputs of the compiled network."""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels import rows
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import array_at, record_on_stack
from tabletop_balance.simulate.learning.layers import floats_at, integers_at, list_input, readings_at, words_at
from tabletop_balance.simulate.learning.layout import (
    FURTHEST_AMOUNT,
    ITEM,
    MOST_GROUP_INPUTS,
    MOST_ITEMS,
    MOST_LOCAL_INPUTS,
    MOST_VIEW_NUMBERS,
    PER_SPACE,
    PLACE,
    WIDTH,
)

_items_at, _places_at = array_at(ITEM), array_at(PLACE)
new_findings = record_on_stack(
    np.dtype(
        [
            *[(name, np.int64) for name in ("place_count", "item_count", "local_count")],
            ("places", np.int16, (MOST_VIEW_NUMBERS,)),  # Those whose number is not 0.
            ("items", np.int16, (MOST_ITEMS + 1,)),  # In the order in which they were met.
            # By space, a bit for each channel that marks it, and for each whose group there has been read.
            *[(name, np.int16, (MOST_ITEMS,)) for name in ("marks", "grouped")],
            ("members", np.int16, (MOST_ITEMS,)),  # Of the group in hand.
            ("beside", np.int16, (MOST_ITEMS,)),  # By space, the last group that it was found beside, counted from 1.
            # Each item's inputs are a linked list, whose links count from 1.
            ("last", np.int16, (MOST_ITEMS,)),
            ("earlier", np.int16, (MOST_LOCAL_INPUTS + 1,)),
            ("rows", np.int32, (MOST_LOCAL_INPUTS + 1,)),
            ("amounts", np.float32, (MOST_LOCAL_INPUTS + 1,)),
        ],
        align=True,
    )
)


@inline
def find_items(memory: Any, decision: Any, values: int, options: int, option_count: int, found: Any) -> int:
    """Gives how many items the item layer has to read. The options come first."""
    if not decision.context_row:
        return 0
    found.place_count = found.item_count = found.local_count = 0
    for item in range(memory.item_count):
        found.last[item] = found.marks[item] = found.grouped[item] = found.beside[item] = 0
    for each in range(option_count if decision.query_row else 0):
        _note(found, decision.first_item + integers_at(options)[each], decision.offered_row, 1.0)
    for block in range((decision.numbers + WIDTH - 1) // WIDTH):
        bits = rows.nonzero_bits(rows.load(values, block)) & words_at(decision.linked)[block]
        while bits:
            _read_place(memory, decision, values, WIDTH * block + rows.lowest_bit(bits), found)
            bits &= bits - 1
    end = found.local_count + MOST_GROUP_INPUTS
    for each in range(found.place_count):
        place = _places_at(decision.places)[found.places[each]]
        if place.groups and not found.grouped[place.item] & place.mark:
            _read_group(memory, place, each + 1, end, found)
    return int(found.item_count)


@inline
def _read_place(memory: Any, decision: Any, values: int, number: int, found: Any) -> None:
    place, value = _places_at(decision.places)[number], floats_at(values)[number]
    item = place.item + 0
    if place.names:
        if not 0 < value < place.names:
            return
        item, value = item + int(value), np.float32(1)
    found.places[found.place_count] = number
    found.place_count += 1
    if not place.local:
        return
    amount = _limited(value * place.per_spread)
    found.marks[item] |= place.mark
    if 0 < value <= place.bins and value == int(value):
        _note(found, item, place.local + int(value), 1.0)
    else:
        _note(found, item, place.local + 0, amount)
    if place.near:
        space = _items_at(memory.items)[item]
        for each in range(space.first, space.end):
            _note(found, integers_at(memory.neighbours)[each] + 0, place.near + 0, amount)


@inline
def _read_group(memory: Any, place: Any, number: int, end: int, found: Any) -> None:
    """Floods from a space. `members` gets the group from its start, and the empty spaces beside that from its end."""
    items, neighbours = _items_at(memory.items), integers_at(memory.neighbours)
    found.members[0], size, done, borders, marks = place.item, 1, 0, 0, 0
    found.grouped[place.item] |= place.mark
    while done < size:
        marks |= found.marks[found.members[done]]
        space, done = items[found.members[done]], done + 1
        for each in range(space.first, space.end):
            near = neighbours[each]
            if found.marks[near] & ~found.grouped[near] & place.mark:
                found.grouped[near] |= place.mark
                found.members[size], size = near, size + 1
            elif not found.marks[near] and found.beside[near] != number:
                found.beside[near], borders = number, borders + 1
                found.members[MOST_ITEMS - borders] = near
    while marks and found.local_count + size + borders <= end:
        mark = rows.lowest_bit(marks)
        is_own, marks = 1 << mark == place.mark, marks & marks - 1
        amount = min(PER_SPACE * (size - is_own), FURTHEST_AMOUNT)
        for each in range(size if amount else 0):
            _note(found, found.members[each] + 0, place.groups + mark, amount if is_own else 1.0)
        for each in range(MOST_ITEMS - borders, MOST_ITEMS if amount else 0):
            _note(found, found.members[each] + 0, place.groups + place.group_rows + mark, amount)


@inline
def _note(found: Any, item: int, row: int, amount: float) -> None:
    last, link = found.last[item], found.local_count + 1
    found.items[found.item_count] = item
    found.item_count += last == 0
    found.earlier[link], found.rows[link], found.amounts[link] = last, row, amount
    found.last[item] = found.local_count = link


@inline
def list_items(memory: Any, decision: Any, values: int, found: Any, activations: Any) -> None:
    """Adds the channels to the first layer's inputs, and after those lists each item's."""
    inputs, count = activations.inputs, activations.input_count
    for each in range(found.place_count):
        place, value = _places_at(decision.places)[found.places[each]], floats_at(values)[found.places[each]]
        if place.names:
            list_input(inputs, count, place.row + int(value), place.per_unit)
        else:
            list_input(inputs, count, place.row + 0, _limited(value * place.per_unit))
        count += 1
    activations.input_count = count
    for each in range(found.item_count):
        item, link, first = _items_at(memory.items)[found.items[each]], found.last[found.items[each]], count
        list_input(inputs, count, item.row + 0, 1.0)
        count += 1
        while link:
            list_input(inputs, count, found.rows[link] + 0, found.amounts[link])
            link, count = found.earlier[link], count + 1
        reading = readings_at(activations.readings)[each]
        reading.inputs, reading.share = count - first, item.share
    activations.local_count = count - activations.input_count


@inline
def _limited(amount: float) -> Any:
    return min(max(amount, np.float32(-FURTHEST_AMOUNT)), np.float32(FURTHEST_AMOUNT))
