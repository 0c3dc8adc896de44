"""What games use of NumPy."""

import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import leading, nonzero_places, unrolled, while_compiling
from tabletop_balance.simulate.compile.translator.library import modules
from tabletop_balance.simulate.compile.translator.library.containers import NOTHING, indexable, sorted_places
from tabletop_balance.simulate.compile.translator.library.natives import (
    BLOCK,
    as_dtype,
    at,
    bits_function,
    block_nonzero,
    block_sum,
    by_type,
    cannot,
    dtype_of,
    each_entry,
    float_function,
    is_checked,
    is_constant,
    is_contiguous,
    item_like,
    method,
    mistake,
    named,
    new_array,
    reshaped,
    stands_for,
    trusted,
)

_FEW = 8  # So many entries are quicker gone through to the end, with no branch to foresee.
_WORD_BITS = 64
_TIED_SORT = 'NumPy orders a tie in argsort differently on different processors. Add kind="stable".'
_NO_ANSWER = (
    "this has no answer, as with the root of a negative number or log(0), and NumPy would make one up. Check first."
)


def both(function: Any) -> Any:
    """For what is a function of NumPy's and a method of an array, by one name."""
    name = function.__name__.rstrip("_")
    return stands_for(getattr(np, name))(method("array", name)(function))


@while_compiling
def _common_dtype(*dtypes: Any) -> Any:
    return np.result_type(*dtypes)


@while_compiling
def _dtype_for_sums(dtype: Any) -> Any:
    return dtype if dtype.kind == "f" else np.dtype(np.int64)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.generic)


@stands_for(np.array)
def array(items: Any, dtype: Any = None) -> Any:
    if isinstance(items, np.ndarray):
        return each_entry(lambda entry: as_dtype(entry, items.dtype if dtype is None else dtype), items)
    if _is_number(items) or isinstance(items, set | dict):
        cannot("compiled code makes arrays only from lists, tuples and ranges.", "Put it in a list.")
    items = indexable(items)
    like = item_like(items)
    if like is None and dtype is None:
        raise NotImplementedError
    if like is None or _is_number(like):
        made = new_array(len(items), dtype_of(like) if dtype is None else dtype, False)
        for place in range(len(items)):
            made[place] = at(items, place)
        return made
    if len(items) == 0:
        raise NotImplementedError
    first = asarray(at(items, 0), dtype)
    made = new_array((len(items), *first.shape), first.dtype, False)
    for place in range(len(items)):
        made[place] = asarray(at(items, place), dtype)
    return made


@stands_for(np.asarray, np.ascontiguousarray)
def asarray(items: Any, dtype: Any = None) -> Any:
    return items if isinstance(items, np.ndarray) and (dtype is None or items.dtype == dtype) else array(items, dtype)


@stands_for(np.fromiter)
def from_loop(items: Any, dtype: Any) -> Any:
    return array(list(items), dtype)


@stands_for(np.zeros)
def zeros(shape: Any, dtype: Any = float) -> Any:
    return new_array(shape, dtype, True)


@stands_for(np.empty)
def empty(shape: Any, dtype: Any = float) -> Any:
    """A designer's holds zeros, so that a seed repeats its games whatever the rules read."""
    return new_array(shape, dtype, is_checked())


@stands_for(np.full)
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    made = new_array(
        shape,
        (dtype_of(fill_value) if _is_number(fill_value) else asarray(fill_value).dtype) if dtype is None else dtype,
        False,
    )
    made[:] = fill_value
    return made


@stands_for(np.ones)
def ones(shape: Any, dtype: Any = float) -> Any:
    return full(shape, 1, dtype)


@stands_for(np.full_like)
def full_like(model: Any, fill_value: Any, dtype: Any = None) -> Any:
    model = asarray(model)
    return full(model.shape, fill_value, model.dtype if dtype is None else dtype)


@stands_for(np.empty_like)
def empty_like(model: Any, dtype: Any = None) -> Any:
    model = asarray(model)
    return empty(model.shape, model.dtype if dtype is None else dtype)


@stands_for(np.zeros_like)
def zeros_like(model: Any, dtype: Any = None) -> Any:
    model = asarray(model)
    return zeros(model.shape, model.dtype if dtype is None else dtype)


@stands_for(np.ones_like)
def ones_like(model: Any, dtype: Any = None) -> Any:
    return full_like(model, 1, dtype)


@stands_for(np.arange)
def arange(*ends: Any, dtype: Any = np.int64) -> Any:
    if any(isinstance(each, float) for each in unrolled(ends)):
        cannot("compiled code has arange only of whole numbers.", "Multiply one by the step.")
    return array(range(*ends), dtype)


@stands_for(np.eye, np.identity)
def eye(size: int, *, dtype: Any = float) -> Any:
    made = zeros((size, size), dtype)
    for place in range(size):
        made[place, place] = 1
    return made


@both
def copy(items: Any) -> Any:
    return array(items)


@method("array")
def astype(items: Any, dtype: Any) -> Any:
    return array(items, dtype)


@method("array")
def fill(items: Any, value: Any) -> None:
    items[:] = value


@method("array")
def tolist(items: Any) -> Any:
    return [each.item() if items.ndim == 1 else tolist(each) for each in items]


@method("array")
def item(items: Any, *place: Any) -> Any:
    if not place and items.size != 1:
        raise ValueError
    return (items[place] if len(place) > 1 else _flat(items)[place[0] if place else 0]).item()


@both
def reshape(items: Any, *shape: Any) -> Any:
    return reshaped(asarray(items), shape[0] if isinstance(shape[0], tuple) else shape)


@both
def ravel(items: Any) -> Any:
    return reshaped(asarray(items), (-1,))


@method("array")
def flatten(items: Any) -> Any:
    return reshaped(array(items), (items.size,))


@both
def transpose(items: Any) -> Any:
    return asarray(items).T


def _flat(items: Any) -> Any:
    """Only to be read, since it may be a copy."""
    items = asarray(items)
    return items if items.ndim == 1 else reshaped(items if is_contiguous(items) else array(items), (items.size,))


def _entries(items: Any) -> Iterator[Any]:
    for each in items:
        if items.ndim == 1:
            yield each
        else:
            yield from _entries(each)


def _along(function: Any, items: Any, axis: Any) -> Any:
    """A function of a whole array, or of each of its lines along an axis."""
    items = asarray(items)
    if axis is None or items.ndim == 1:
        return function(items)
    axis = axis % items.ndim
    return array(
        [
            _along(function, items[place] if axis else items[:, place], max(0, axis - 1))
            for place in range(items.shape[0 if axis else 1])
        ]
    )


@both
def sum_(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: sum(_entries(line), as_dtype(0, _dtype_for_sums(line.dtype))), items, axis)


@both
def prod(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: math.prod(_entries(line), start=as_dtype(1, _dtype_for_sums(line.dtype))), items, axis)


@both
def mean(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: sum_(line) / line.size, items, axis)


@both
def var(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: mean((line - mean(line)) ** 2), items, axis)


@both
def std(items: Any, axis: Any = None) -> Any:
    return np.sqrt(var(items, axis))


@stands_for(np.median)
def median(items: Any) -> Any:
    items = sort(_flat(items))
    return (items[len(items) // 2] + items[(len(items) - 1) // 2]) / 2


def _place_of_best(beats: Any, items: Any) -> Any:
    items, best = _flat(items), 0
    mark = items[0]
    for place in range(len(items)):
        own = at(items, place)
        if own != own:
            raise NotImplementedError
        if beats(own, mark):
            best, mark = place, own
    return as_dtype(best, np.int64), mark


@stands_for(np.amax)
@both
def max_(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: _place_of_best(operator.gt, line)[1], items, axis)


@stands_for(np.amin)
@both
def min_(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: _place_of_best(operator.lt, line)[1], items, axis)


@both
def argmax(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: _place_of_best(operator.gt, line)[0], items, axis)


@both
def argmin(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: _place_of_best(operator.lt, line)[0], items, axis)


@stands_for(np.ptp)
def spread(items: Any) -> Any:
    return max_(items) - min_(items)


def _has_any(line: Any) -> bool:
    if is_constant(line.size) and line.size <= _FEW:
        found = False
        for each in _entries(line):
            found |= bool(each)
        return found
    return any(_entries(line))


@both
def any_(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: as_dtype(_has_any(line), bool), items, axis)


@both
def all_(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: as_dtype(all(_entries(line)), bool), items, axis)


@stands_for(np.count_nonzero)
def count_nonzero(items: Any, axis: Any = None) -> Any:
    return _along(lambda line: sum(1 if each else 0 for each in _entries(line)), items, axis)


@both
def cumsum(items: Any) -> Any:
    items = _flat(items)
    made = array(items, _dtype_for_sums(items.dtype))
    for place in range(1, len(made)):
        made[place] += made[place - 1]
    return made


@named
@both
def dot(first: Any, second: Any) -> Any:
    first, second = asarray(first), asarray(second)
    if first.ndim > 1:
        return array([dot(row, second) for row in first])
    if second.ndim > 1:
        return array([dot(first, column) for column in second.T])
    dtype = _common_dtype(first.dtype, second.dtype)
    return as_dtype(
        sum(as_dtype(left * right, _dtype_for_sums(dtype)) for left, right in zip(first, second, strict=True)), dtype
    )


@named
@trusted
def summed(operation: Any, left: Any, right: Any) -> Any:
    """The sum or the difference of two contiguous rows of int64, and whether all its entries fit."""
    size, fits = len(left), True
    made = new_array(size, np.int64, False)
    for block in range(size // BLOCK):
        fits &= block_sum(operation, made, left, right, block * BLOCK)
    for place in range(size & -BLOCK, size):
        one, other = left[place], right[place]
        found = made[place] = operation(one, other)
        fits &= (one ^ found) & (other ^ (found if operation is operator.add else one)) >= 0
    return made, fits


@trusted
def _nonzero_bits(row: Any, start: int) -> int:
    """A bit for each entry from `start` on, as far as a word has bits."""
    size, bits = len(row), 0
    end = min(start + _WORD_BITS, size)
    if is_contiguous(row) and size >= BLOCK:
        place, last = start, end - BLOCK  # The last block overlaps the one before.
        bits = block_nonzero(row, last) >> max(start - last, 0) << max(last - start, 0)
        while place < last:
            bits |= block_nonzero(row, place) << place - start
            place += BLOCK
    else:
        for place in range(start, end):
            bits |= int(row[place] != 0) << place - start
    return bits


@stands_for(nonzero_places)
@trusted
def each_nonzero(row: Any) -> Iterator[int]:
    for start in range(0, len(row), _WORD_BITS):
        bits = by_type(lambda own: _nonzero_bits(own, start), row)  # noqa: B023
        while bits:
            yield start + bits_function("cttz", bits)
            bits &= bits - 1


@trusted
def _nonzero_in(row: Any) -> Any:
    made, count = new_array(len(row), np.int64, False), 0
    for place in each_nonzero(row):
        made[count] = place
        count += 1
    return leading(made, count)


@stands_for(np.flatnonzero)
def flatnonzero(items: Any) -> Any:
    return _nonzero_in(_flat(items))


@both
def nonzero(items: Any) -> Any:
    items = asarray(items)
    if items.ndim > 2:
        cannot("compiled code has nonzero only for one or two dimensions.", "Use a loop.")
    places = flatnonzero(items)
    return (places,) if items.ndim == 1 else (places // items.shape[1], places % items.shape[1])


@stands_for(np.argwhere)
def argwhere(items: Any) -> Any:
    return array(array(nonzero(items)).T)


@stands_for(np.where)
def where(condition: Any, yes: Any = NOTHING, no: Any = NOTHING) -> Any:
    if yes is NOTHING:
        return nonzero(condition)
    return each_entry(lambda holds, first, second: first if holds else second, condition, yes, no)


@named
@both
def take(items: Any, places: Any) -> Any:
    items, places = asarray(items), asarray(places)
    if places.dtype == bool:
        if places.shape != items.shape[: places.ndim]:
            raise IndexError
        items, places = _flat(items) if places.ndim > 1 else items, flatnonzero(places)
    if items.ndim == 1:
        return each_entry(lambda place: items[place], places)
    made = new_array((len(places), *items.shape[1:]), items.dtype, False)
    for number, place in enumerate(places):
        made[number] = items[place]
    return made


@named
def put(items: Any, places: Any, values: Any) -> None:
    if places.dtype == bool:
        if places.shape != items.shape[: places.ndim]:
            raise IndexError
        items, places = ravel(items) if places.ndim > 1 else items, flatnonzero(places)
    values = values if _is_number(values) else array(values)
    is_each = not _is_number(values) and values.ndim == items.ndim
    if is_each and len(values) != len(places):
        raise NotImplementedError
    for number, place in enumerate(array(places)):
        items[place] = values[number] if is_each else values


def _one_dimension(items: Any) -> Any:
    items = asarray(items)
    if items.ndim > 1:
        cannot("compiled code has this only for arrays of one dimension.", "Use a loop over the rows.")
    return items


@both
def argsort(items: Any, *, kind: Any = None, stable: bool = False) -> Any:
    items = _one_dimension(items)
    order = sorted_places(items, False)
    if (
        kind not in ("stable", "mergesort")
        and not stable
        and any(items[order[place - 1]] == items[order[place]] for place in range(1, len(order)))
    ):
        mistake(_TIED_SORT)
    return array(order, np.int64)


@stands_for(np.sort)
def sort(items: Any) -> Any:
    items = _one_dimension(items)
    return take(items, array(sorted_places(items, False), np.int64))


@method("array", "sort")
def sort_in_place(items: Any) -> None:
    items[:] = sort(items)


@both
def searchsorted(items: Any, wanted: Any, side: str = "left") -> Any:
    find = modules.first_place if side == "left" else modules.last_place
    return each_entry(lambda each: as_dtype(find(items, each), np.int64), wanted)


@stands_for(np.unique)
def unique(items: Any, *, return_counts: bool = False) -> Any:
    items = sort(_flat(items))
    starts = array([place for place in range(len(items)) if place == 0 or items[place] != items[place - 1]], np.int64)
    return (take(items, starts), diff(append(starts, len(items)))) if return_counts else take(items, starts)


@stands_for(np.bincount)
def bincount(items: Any, weights: Any = None, minlength: int = 0) -> Any:
    items = _one_dimension(items)
    if len(items) and min_(items) < 0:
        raise ValueError
    made = zeros(max(minlength, int(max_(items)) + 1 if len(items) else 0), np.int64 if weights is None else float)
    for place, each in enumerate(items):
        made[int(each)] += 1 if weights is None else weights[place]
    return made


@stands_for(np.concatenate)
def concatenate(parts: Any) -> Any:
    parts = (
        tuple(asarray(each) for each in unrolled(parts))
        if isinstance(parts, tuple)
        else [asarray(each) for each in parts]
    )
    dtype = _common_dtype(*(each.dtype for each in unrolled(parts))) if isinstance(parts, tuple) else parts[0].dtype
    made, start = new_array((sum(len(each) for each in parts), *parts[0].shape[1:]), dtype, False), 0
    for each in parts:
        made[start : start + len(each)] = each
        start += len(each)
    return made


@stands_for(np.append)
def append(items: Any, more: Any) -> Any:
    return concatenate((_flat(items), _flat((more,) if _is_number(more) else more)))


@stands_for(np.delete)
def delete(items: Any, places: Any) -> Any:
    items = _one_dimension(items)
    is_kept = ones(len(items), bool)
    is_kept[places] = False
    return take(items, is_kept)


@both
def repeat(items: Any, times: Any) -> Any:
    items = _flat((items,) if _is_number(items) else items)
    counts = full(len(items), times)
    if len(counts) and min_(counts) < 0:
        raise ValueError
    return array([each for each, count in zip(items, counts, strict=True) for _ in range(count)], items.dtype)


@stands_for(np.tile)
def tile(items: Any, times: int) -> Any:
    items = _one_dimension(items)
    return array([each for _ in range(times) for each in items], items.dtype)


@stands_for(np.roll)
def roll(items: Any, shift: int, axis: Any = None) -> Any:
    items = asarray(items) if axis == 0 else _one_dimension(items)
    return take(items, (arange(len(items)) - shift) % max(1, len(items)))


@stands_for(np.flip)
def flip(items: Any) -> Any:
    return _one_dimension(items)[::-1]


@stands_for(np.fliplr)
def flip_columns(items: Any) -> Any:
    return asarray(items)[:, ::-1]


@stands_for(np.flipud)
def flip_rows(items: Any) -> Any:
    return asarray(items)[::-1]


@stands_for(np.diag)
@both
def diagonal(items: Any, offset: int = 0) -> Any:
    items = asarray(items)
    if items.ndim != 2:
        cannot("compiled code takes the diagonal only of a table.", "Use a loop.")
    rows, columns = items.shape
    return array([items[row, row + offset] for row in range(max(0, -offset), min(rows, columns - offset))], items.dtype)


@both
def trace(items: Any) -> Any:
    return sum_(diagonal(items))


@stands_for(np.stack, np.vstack)
def stack(rows: Any) -> Any:
    return array([_one_dimension(row) for row in rows])


@stands_for(np.hstack)
def side_by_side(parts: Any) -> Any:
    _one_dimension(parts[0])
    return concatenate(parts)


@stands_for(np.outer)
def outer(first: Any, second: Any) -> Any:
    return _flat(first)[:, None] * _flat(second)


@stands_for(np.average)
def average(items: Any, *, weights: Any = None) -> Any:
    return mean(items) if weights is None else sum_(asarray(items) * weights) / sum_(weights)


@stands_for(np.ndindex)
def places_in(*shape: Any) -> Any:
    return modules.product(*(range(each) for each in unrolled(shape[0] if isinstance(shape[0], tuple) else shape)))


@stands_for(np.ndenumerate)
def numbered_entries(items: Any) -> Any:
    return ((place, items[place]) for place in places_in(items.shape))


@named
def take_pairs(items: Any, rows: Any, columns: Any) -> Any:
    return each_entry(lambda row, column: items[row, column], rows, columns)


@stands_for(np.diff)
def diff(items: Any) -> Any:
    items = _one_dimension(items)
    return items[1:] - items[:-1]


@stands_for(np.isin)
def isin(items: Any, among: Any) -> Any:
    among = _flat(among)
    return each_entry(lambda each: as_dtype(each in among, bool), items)


@stands_for(np.array_equal)
def array_equal(first: Any, second: Any) -> Any:
    first, second = asarray(first), asarray(second)
    return first.shape == second.shape and bool(all_(first == second))


@both
def clip(items: Any, low: Any, high: Any) -> Any:
    items = items if low is None else np.maximum(items, low)
    return items if high is None else np.minimum(items, high)


def _in_numpy(number: Any) -> Any:
    return as_dtype(number, dtype_of(number))


def _answered(name: str, number: Any) -> Any:
    found = float_function(name, number)
    if found != found or (name != "exp" and found == -math.inf):
        mistake(_NO_ANSWER)
    return _in_numpy(found)


def _whole(name: str, number: Any) -> Any:
    return _in_numpy(float_function(name, number) if isinstance(number, float) else number)


def _larger(first: Any, second: Any) -> Any:
    return _in_numpy(first if first >= second or first != first else second)


def _smaller(first: Any, second: Any) -> Any:
    return _in_numpy(first if first <= second or first != first else second)


def _entry_by_entry(original: Any, function: Any, *leading: Any) -> None:
    stands_for(original)(lambda *operands: each_entry(lambda *each: _in_numpy(function(*leading, *each)), *operands))


for _name in ("sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tanh"):
    _entry_by_entry(getattr(np, _name), _answered, _name)
for _original, _name in ((np.floor, "floor"), (np.ceil, "ceil"), (np.round, "rint"), (np.rint, "rint")):
    _entry_by_entry(_original, _whole, _name)
_OF_NUMBERS: dict[Any, Any] = {
    **{np.add: operator.add, np.subtract: operator.sub, np.multiply: operator.mul, np.divide: operator.truediv},
    **{np.floor_divide: operator.floordiv, np.mod: operator.mod, np.power: operator.pow, np.abs: abs},
    **{np.maximum: _larger, np.minimum: _smaller, np.logical_not: operator.not_},
    **{np.isnan: math.isnan, np.isfinite: math.isfinite, np.isinf: math.isinf},
    np.square: lambda number: number * number,
    np.sign: lambda number: as_dtype(int(number > 0) - int(number < 0), dtype_of(number)),
    np.logical_and: lambda first, second: bool(first) and bool(second),
    np.logical_or: lambda first, second: bool(first) or bool(second),
}
for _original, _function in _OF_NUMBERS.items():
    _entry_by_entry(_original, _function)
