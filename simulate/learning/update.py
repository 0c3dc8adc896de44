"""The compiled update from one batch of recorded games: a policy gradient, and one step along it.

Each decision is used once, with the activations that play left behind, since fresh games cost less than a second pass
through the network.
"""

from typing import Any

from tabletop_balance.simulate.compile.kernels import rows
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import array_at, record_at
from tabletop_balance.simulate.learning.advantages import find_advantages, find_weights
from tabletop_balance.simulate.learning.gradients import RUN, backward, new_scratch
from tabletop_balance.simulate.learning.layers import add_row, floats_at, memory_at, words_at
from tabletop_balance.simulate.learning.layout import FOLD, MATRIX, MOMENTUM, SQUARES, UPDATE, WIDTH
from tabletop_balance.simulate.learning.preconditioning import move, move_row

# Added to Adam's sums, which would otherwise fade into the tiny numbers on which processors are slow.
_TRICKLE, _LEAST_SQUARE = 1e-20, 1e-14
_update_at, _folds_at, _matrices_at = record_at(UPDATE), array_at(FOLD), array_at(MATRIX)


def learn(memory_address: int, update_address: int) -> int:
    memory, update, scratch = memory_at(memory_address), _update_at(update_address), new_scratch()
    find_weights(memory, update)
    find_advantages(memory, update)
    for unit in range(WIDTH):
        for other in range(WIDTH):
            scratch.way_back[other, unit] = floats_at(memory.weights)[unit * WIDTH + other]
    for first in range(0, memory.step_count, RUN):
        backward(memory, update, first, min(RUN, memory.step_count - first), scratch)
    _share_among_alike(memory.seat_row, update)
    _pass_to_bases(update)
    update.unsettled *= SQUARES
    for each in range(update.matrix_count):
        move(_matrices_at(update.matrices)[each], update, 1 / memory.step_count)
    _adam(update, 1 / memory.step_count)
    _fold(memory.weights, update)
    update.steps += 1
    return 0


@inline
def _pass_to_bases(update: Any) -> None:
    """In play a row included some of other rows, which so get that much of its gradient."""
    for each in range(update.fold_count):
        fold = _folds_at(update.folds)[each]
        for base in range(fold.bases):
            total = rows.load(update.gradient, fold.first_base + base)
            for row in range(fold.count):
                share = floats_at(fold.shares)[row * fold.bases + base]
                total = rows.times_plus(rows.load(update.gradient, fold.first + row), share, total)
            rows.store(update.gradient, fold.first_base + base, total)


@inline
def _share_among_alike(first_row: int, update: Any) -> None:
    """Notes each seat's and character's gradient, then gives those that are held to be alike the sum of theirs."""
    leaders = words_at(update.leaders)
    for member in range(update.members):
        own = rows.load(update.gradient, first_row + member)
        add_row(update.evidence, member, own, 1.0)
        add_row(update.gradient, first_row + leaders[member], own, 1.0 * (leaders[member] != member))
    for member in range(update.members):
        rows.store(update.gradient, first_row + member, rows.load(update.gradient, first_row + leaders[member]))


@inline
def _adam(update: Any, per_decision: float) -> None:
    """One step for the rows that are in no matrix, whose gradient it clears."""
    for each in range(update.lone_count):
        row = words_at(update.lone_rows)[each]
        slope = rows.times_plus(rows.load(update.gradient, row), per_decision, _TRICKLE)
        rows.store(update.gradient, row, 0.0)
        momentum = rows.times_plus(rows.load(update.momentum, row), MOMENTUM, rows.times(slope, 1 - MOMENTUM))
        rows.store(update.momentum, row, momentum)
        square = rows.times(rows.times_plus(slope, slope, _LEAST_SQUARE), 1 - SQUARES)
        squares = rows.times_plus(rows.load(update.squares, row), SQUARES, square)
        rows.store(update.squares, row, squares)
        move_row(update, row, rows.over_root(momentum, squares))


@inline
def _fold(folded: int, update: Any) -> None:
    """Gives play the new weights, and moves their running average."""
    for row in range(update.rows):
        rows.store(folded, row, rows.load(update.weights, row))
    for each in range(update.fold_count):
        fold = _folds_at(update.folds)[each]
        for row in range(fold.count):
            total = rows.load(folded, fold.first + row)
            for base in range(fold.bases):
                share = floats_at(fold.shares)[row * fold.bases + base]
                total = rows.times_plus(rows.load(folded, fold.first_base + base), share, total)
            rows.store(folded, fold.first + row, total)
    for row in range(update.rows):
        older = rows.times(rows.load(update.average, row), 1 - update.averaging)
        rows.store(update.average, row, rows.times_plus(rows.load(folded, row), update.averaging, older))
