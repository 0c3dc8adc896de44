"""Adam in the eigenvectors of the gradient's covariance, on both sides of a matrix: SOAP (Vyas et al., 2024).

The numbers of a view mostly rise and fall together, and what decides a close choice is a faint difference between
them. Plain Adam takes several times as many games to find it.

All is done by exact operations in a fixed order, so every processor computes the same bits, which a library's products
and eigenvectors would not. A basis has an eigenvector in each of its rows.
"""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels import rows
from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.learning.layers import ROW_BYTES, add_row, floats_at, words_at
from tabletop_balance.simulate.learning.layout import MOMENTUM, SQUARES, WIDTH

# Steps between fresh eigenvectors: at first, and at most. Each is one round of subspace iteration from the last.
_SOONEST, _LATEST = 2, 32
_RIDGE = 1e-6  # Of the covariance's trace. It keeps directions that the gradient never takes.
_FLOOR = 1e-4  # Of the mean square, under which a direction's steps shrink.
_TINY = 1e-20


@inline
def move(matrix: Any, update: Any, per_decision: float) -> None:
    """One step for the matrix's rows, whose gradient it clears."""
    count, padded, numbers = matrix.count, matrix.padded, words_at(matrix.rows)
    slopes, turned, spare = (
        update.workspace,
        update.workspace + ROW_BYTES * padded,
        update.workspace + 2 * ROW_BYTES * padded,
    )
    for each in range(padded):
        rows.store(slopes, each, 0.0)
    for each in range(count):
        rows.store(slopes, each, rows.times(rows.load(update.gradient, numbers[each]), per_decision))
        rows.store(update.gradient, numbers[each], 0.0)
    _transpose(turned, slopes, padded, WIDTH)
    _multiply(matrix.left, SQUARES, slopes, WIDTH, 1, turned, count, WIDTH, padded)
    _multiply(matrix.right, SQUARES, slopes, 1, WIDTH, slopes, WIDTH, count, WIDTH)
    if _is_due(update.steps):
        _rotate(matrix, matrix.momentum, turned, spare, True)
        _refresh(matrix.left_basis, matrix.left, count, padded, spare, matrix.squares, WIDTH, 1, WIDTH)
        _refresh(matrix.right_basis, matrix.right, WIDTH, WIDTH, spare, matrix.squares, 1, WIDTH, count)
        _rotate(matrix, matrix.momentum, turned, spare, False)

    _rotate(matrix, slopes, turned, spare, False)
    total = 0.0
    for each in range(count):
        slope = rows.times_plus(rows.load(slopes, each), 1.0, _TINY)
        momentum = rows.times_plus(rows.load(matrix.momentum, each), MOMENTUM, rows.times(slope, 1 - MOMENTUM))
        rows.store(matrix.momentum, each, momentum)
        square = rows.times(rows.times_plus(slope, slope, _TINY), 1 - SQUARES)
        squares = rows.times_plus(rows.load(matrix.squares, each), SQUARES, square)
        rows.store(matrix.squares, each, squares)
        total += rows.dot(squares, 1.0)
    for each in range(count):
        squares = rows.times_plus(rows.load(matrix.squares, each), 1.0, _FLOOR * total / (count * WIDTH))
        rows.store(slopes, each, rows.over_root(rows.load(matrix.momentum, each), squares))
    _rotate(matrix, slopes, turned, spare, True)
    for each in range(count):
        move_row(update, numbers[each], rows.load(slopes, each))


@inline
def move_row(update: Any, row: int, direction: rows.Row) -> None:
    """At the row's own pace and decay."""
    rate = update.rate * rows.root(1 - update.unsettled) * floats_at(update.pace)[row]
    decayed = rows.times(rows.load(update.weights, row), 1 - rate * floats_at(update.decay)[row])
    rows.store(update.weights, row, rows.times_plus(direction, rate, decayed))


@inline
def _is_due(steps: int) -> bool:
    between = _SOONEST
    while between < _LATEST and between * 8 < steps:
        between *= 2
    return steps % between == 0


@step
def _rotate(matrix: Any, values: int, turned: int, spare: int, is_back: bool) -> None:
    """Into the eigenvectors, or out of them, in place."""
    count, padded, right = matrix.count, matrix.padded, matrix.right_basis
    down, across = (1, padded) if is_back else (padded, 1)
    _multiply(turned, 0.0, matrix.left_basis, down, across, values, count, count, WIDTH)
    if not is_back:
        _transpose(spare, right, WIDTH, WIDTH)
    _multiply(values, 0.0, turned, WIDTH, 1, right if is_back else spare, count, WIDTH, WIDTH)


@step
def _refresh(
    basis: int, covariance: int, count: int, width: int, spare: int, squares: int, down: int, across: int, others: int
) -> None:
    """The largest eigenvalue comes first. Each vector keeps its `others` squares, which lie `across` apart."""
    blocks, trace = width // WIDTH, 0.0
    for each in range(count):
        trace += floats_at(covariance)[each * (width + 1)]
    if not trace > _TINY:
        return
    _multiply(spare, 0.0, basis, width, 1, covariance, count, count, width)
    sizes = floats_at(spare + 4 * count * width)
    for each in range(count):
        sizes[each] = _dot(spare, each, basis, each, blocks)
        for block in range(each * blocks, (each + 1) * blocks):
            product = rows.times(rows.load(spare, block), 1 / trace)
            rows.store(spare, block, rows.times_plus(rows.load(basis, block), _RIDGE, product))
    for each in range(count):
        largest = each
        for other in range(each + 1, count):
            largest = other if sizes[other] > sizes[largest] else largest
        sizes[largest] = sizes[each]
        _swap(squares, each * down, largest * down, across, others)
        _swap(spare, each * width, largest * width, 1, width)
        for _ in range(2):  # Once leaves too much of the large directions in the small ones.
            for other in range(each):
                overlap = _dot(spare, each, basis, other, blocks)
                for block in range(blocks):
                    add_row(spare, each * blocks + block, rows.load(basis, other * blocks + block), -overlap)
        per_length = 1 / rows.root(_dot(spare, each, spare, each, blocks) + _TINY)
        for block in range(each * blocks, (each + 1) * blocks):
            rows.store(basis, block, rows.times(rows.load(spare, block), per_length))


@step
def _multiply(
    total: int, kept: float, first: int, down: int, across: int, second: int, count: int, inner: int, width: int
) -> None:
    """total = kept * total + first @ second. `down` and `across` are the strides of `first`."""
    blocks = width // WIDTH
    for block in range(blocks):
        for each in range(count):
            found, amounts = rows.filled(0.0), floats_at(first + 4 * each * down)
            for place in range(inner):
                found = rows.times_plus(rows.load(second, place * blocks + block), amounts[place * across], found)
            if kept:
                # The trickle keeps a sum from fading into the tiny numbers on which processors are slow.
                found = rows.times_plus(
                    rows.load(total, each * blocks + block), kept, rows.times_plus(found, 1.0, 1e-30)
                )
            rows.store(total, each * blocks + block, found)


@step
def _transpose(target: int, source: int, count: int, width: int) -> None:
    for each in range(count):
        for place in range(width):
            floats_at(target)[place * count + each] = floats_at(source)[each * width + place]


@inline
def _dot(first: int, number: int, second: int, other: int, blocks: int) -> float:
    total = rows.filled(0.0)
    for block in range(blocks):
        total = rows.times_plus(
            rows.load(first, number * blocks + block), rows.load(second, other * blocks + block), total
        )
    return float(np.float64(rows.dot(total, 1.0)))


@inline
def _swap(address: int, first: int, second: int, apart: int, count: int) -> None:
    numbers = floats_at(address)
    for each in range(0, apart * count * (first != second), apart):
        numbers[first + each], numbers[second + each] = numbers[second + each], numbers[first + each]
