"""The compiled update from one batch of recorded games: a policy gradient, and steps of Adam.

Each decision is used once, with the activations that play left behind, since fresh games cost less than a second pass
through the network.
"""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels import rows
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import array_at, record_at
from tabletop_balance.simulate.learning.advantages import find_advantages, find_weights
from tabletop_balance.simulate.learning.gradients import RUN, add_row, backward, new_scratch
from tabletop_balance.simulate.learning.layout import UPDATE, WIDTH
from tabletop_balance.simulate.learning.network import floats_at, integers_at, memory_at

MOMENTUM, _SQUARES = 0.9, 0.995
# Added to Adam's sums, which would otherwise fade into the tiny numbers on which processors are slow.
_TRICKLE, _LEAST_SQUARE = 1e-20, 1e-14
_update_at, _words_at = record_at(UPDATE), array_at(np.int64)


def learn(memory_address: int, update_address: int) -> int:
    memory, update, scratch = memory_at(memory_address), _update_at(update_address), new_scratch()
    find_weights(memory, update)
    find_advantages(memory, update)
    for unit in range(WIDTH):
        for other in range(WIDTH):
            scratch.way_back[other, unit] = floats_at(memory.weights)[unit * WIDTH + other]
    # Each minibatch takes decisions from all over the batch, since those of one game are much alike.
    for minibatch in range(update.minibatches):
        first = minibatch * RUN
        while first < memory.step_count:
            backward(memory, update, first, min(RUN, memory.step_count - first), scratch)
            first += update.minibatches * RUN
        _share_among_alike(memory.seat_row, update)
        _pass_to_amounts(update)
        _adam(memory.weights, update, update.minibatches / memory.step_count)
    return 0


@inline
def _pass_to_amounts(update: Any) -> None:
    """In play a bin's row included some of its column's amount row, which so gets that much of its gradient."""
    for row in range(update.rows):
        amount = floats_at(update.amounts)[row]
        if amount:
            add_row(update.gradient, integers_at(update.amount_rows)[row], rows.load(update.gradient, row), amount)


@inline
def _share_among_alike(first_row: int, update: Any) -> None:
    """Notes each seat's and character's gradient, then gives those that are held to be alike the sum of theirs."""
    leaders = _words_at(update.leaders)
    for member in range(update.members):
        own = rows.load(update.gradient, first_row + member)
        add_row(update.evidence, member, own, 1.0)
        add_row(update.gradient, first_row + leaders[member], own, 1.0 * (leaders[member] != member))
    for member in range(update.members):
        rows.store(update.gradient, first_row + member, rows.load(update.gradient, first_row + leaders[member]))


@inline
def _adam(folded: int, update: Any, per_decision: float) -> None:
    """One step, at each row's own pace and decay. It also moves the running average, and clears the gradient."""
    update.unsettled *= _SQUARES
    weights, full_rate = update.weights, update.rate * rows.root(1 - update.unsettled)
    for row in range(update.rows):
        rate = full_rate * floats_at(update.pace)[row]
        slope = rows.times_plus(rows.load(update.gradient, row), per_decision, _TRICKLE)
        rows.store(update.gradient, row, 0.0)
        momentum = rows.times_plus(rows.load(update.momentum, row), MOMENTUM, rows.times(slope, 1 - MOMENTUM))
        rows.store(update.momentum, row, momentum)
        square = rows.times(rows.times_plus(slope, slope, _LEAST_SQUARE), 1 - _SQUARES)
        squares = rows.times_plus(rows.load(update.squares, row), _SQUARES, square)
        rows.store(update.squares, row, squares)
        decayed = rows.times(rows.load(weights, row), 1 - rate * floats_at(update.decay)[row])
        moved = rows.times_plus(rows.over_root(momentum, squares), rate, decayed)
        rows.store(weights, row, moved)
        amount_row = rows.load(weights, integers_at(update.amount_rows)[row])  # It came earlier, and so has moved.
        moved = rows.times_plus(amount_row, floats_at(update.amounts)[row], moved)
        rows.store(folded, row, moved)
        older = rows.times(rows.load(update.average, row), 1 - update.averaging)
        rows.store(update.average, row, rows.times_plus(moved, update.averaging, older))
