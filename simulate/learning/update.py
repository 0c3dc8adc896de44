"""The compiled lesson from one batch of recorded games: a policy gradient, and steps of Adam.

Each decision is used once, with the working that play left behind, since fresh games cost less than a second pass
through the network.
"""

from typing import Any

import numpy as np

from tabletop_balance.simulate.learning.advantages import find_advantages, find_weights
from tabletop_balance.simulate.learning.gradients import RUN, add_row, new_scratch, pass_back
from tabletop_balance.simulate.learning.layout import LESSON, WIDTH
from tabletop_balance.simulate.learning.network import floats_at, integers_at, memory_at
from tabletop_balance.simulate.native import rows
from tabletop_balance.simulate.native.jit import inline
from tabletop_balance.simulate.native.memory import array_at, record_at

MOMENTUM, _SQUARES = 0.9, 0.995
# Added to Adam's sums, which would otherwise fade into the tiny numbers on which processors are slow.
_TRICKLE, _LEAST_SQUARE = 1e-20, 1e-14
_lesson_at, _words_at = record_at(LESSON), array_at(np.int64)


def learn(memory_address: int, lesson_address: int) -> int:
    memory, lesson, scratch = memory_at(memory_address), _lesson_at(lesson_address), new_scratch()
    find_weights(memory, lesson)
    find_advantages(memory, lesson)
    for unit in range(WIDTH):
        for other in range(WIDTH):
            scratch.way_back[other, unit] = floats_at(memory.weights)[unit * WIDTH + other]
    # Each update takes decisions from all over the batch, since those of one game are much alike.
    for update in range(lesson.updates):
        first = update * RUN
        while first < memory.step_count:
            pass_back(memory, lesson, first, min(RUN, memory.step_count - first), scratch)
            first += lesson.updates * RUN
        _share_among_alike(memory.seat_row, lesson)
        _pass_to_amounts(lesson)
        _adam(memory.weights, lesson, lesson.updates / memory.step_count)
    return 0


@inline
def _pass_to_amounts(lesson: Any) -> None:
    """In play a knot's row included some of its column's amount row, which so gets that much of its gradient."""
    for row in range(lesson.rows):
        amount = floats_at(lesson.amounts)[row]
        if amount:
            add_row(lesson.gradient, integers_at(lesson.amount_rows)[row], rows.load(lesson.gradient, row), amount)


@inline
def _share_among_alike(first_row: int, lesson: Any) -> None:
    """Notes each seat's and character's gradient, then gives those that are held to be alike the sum of theirs."""
    leaders = _words_at(lesson.leaders)
    for member in range(lesson.members):
        own = rows.load(lesson.gradient, first_row + member)
        add_row(lesson.evidence, member, own, 1.0)
        add_row(lesson.gradient, first_row + leaders[member], own, 1.0 * (leaders[member] != member))
    for member in range(lesson.members):
        rows.store(lesson.gradient, first_row + member, rows.load(lesson.gradient, first_row + leaders[member]))


@inline
def _adam(folded: int, lesson: Any, per_decision: float) -> None:
    """One step, at each row's own pace and decay. It also moves the running average, and clears the gradient."""
    lesson.unsettled *= _SQUARES
    weights, full_rate = lesson.weights, lesson.rate * rows.root(1 - lesson.unsettled)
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
