"""What games use of math, itertools, functools, statistics, bisect, heapq and copy."""

import bisect
import copy
import dataclasses
import enum
import functools
import heapq
import itertools
import math
import operator
import statistics
from collections.abc import Iterator
from typing import Any

from tabletop_balance.simulate.compile.intrinsics import unrolled
from tabletop_balance.simulate.compile.translator.library.containers import NOTHING, indexable
from tabletop_balance.simulate.compile.translator.library.natives import at, cannot, float_function, stands_for


@stands_for(math.isfinite)
def is_finite(number: Any) -> bool:
    return abs(float(number)) < math.inf


@stands_for(math.isnan)
def is_nan(number: Any) -> bool:
    return float(number) != float(number)


@stands_for(math.isinf)
def is_infinite(number: Any) -> bool:
    return abs(float(number)) == math.inf


def finite(name: str, *numbers: Any) -> Any:
    """One of LLVM's functions. Outside its domain, Python says what happens."""
    found = float_function(name, *numbers)
    if not is_finite(found):
        raise ValueError
    return found


def _stand_in(name: str) -> None:
    stands_for(getattr(math, name))(lambda number: finite(name, number))


for _name in ("sqrt", "exp", "log2", "log10", "sin", "cos", "tanh", "fabs"):
    _stand_in(_name)


@stands_for(math.log)
def log(number: Any, base: Any = NOTHING) -> Any:
    return finite("log", number) if base is NOTHING else finite("log", number) / finite("log", base)


@stands_for(math.log1p)
def log_of_one_more(number: Any) -> Any:
    return finite("log", 1.0 + number)


@stands_for(math.pow)
def float_power(base: Any, exponent: Any) -> Any:
    return finite("pow", base, exponent)


@stands_for(math.copysign)
def with_sign(number: Any, sign: Any) -> Any:
    return float_function("copysign", number, sign)


@stands_for(math.hypot)
def hypotenuse(*sides: Any) -> Any:
    return finite("sqrt", sum(float(side) * side for side in sides))


@stands_for(math.floor)
def floor(number: Any) -> int:
    return int(float_function("floor", number) if isinstance(number, float) else number)


@stands_for(math.ceil)
def ceiling(number: Any) -> int:
    return int(float_function("ceil", number) if isinstance(number, float) else number)


@stands_for(math.isclose)
def is_close(first: Any, second: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> Any:
    return first == second or abs(first - second) <= max(rel_tol * max(abs(first), abs(second)), abs_tol) < math.inf


@stands_for(math.gcd)
def greatest_divisor(first: int, second: int) -> int:
    while second:
        first, second = second, first % second
    return abs(first)


@stands_for(math.prod)
def product_of(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@stands_for(math.factorial)
def factorial(number: int) -> Any:
    if number < 0:
        raise ValueError
    return product_of(range(2, number + 1))


@stands_for(math.comb)
def ways_to_choose(number: int, chosen: int) -> int:
    if number < 0 or chosen < 0:
        raise ValueError
    found = 1
    for step in range(chosen):
        found = found * max(0, number - step) // (step + 1)
    return found


@stands_for(statistics.mean, statistics.fmean)
def mean(items: Any) -> Any:
    items = indexable(items)
    return sum(items) / len(items)


@stands_for(functools.reduce)
def reduced(function: Any, items: Any, found: Any = NOTHING) -> Any:
    for item in items:
        found = item if found is NOTHING else function(found, item)
    if found is NOTHING:
        raise TypeError
    return found


def _bisect(items: Any, goes_after: Any) -> int:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if goes_after(at(items, middle)) else (low, middle)
    return low


@stands_for(bisect.bisect_left)
def first_place(items: Any, item: Any) -> int:
    return _bisect(items, lambda other: other < item)


@stands_for(bisect.bisect_right)
def last_place(items: Any, item: Any) -> int:
    return _bisect(items, lambda other: not item < other)


def _rise(heap: Any, place: int, top: int = 0) -> None:
    while place > top and heap[place] < heap[(place - 1) // 2]:
        parent = (place - 1) // 2
        heap[place], heap[parent], place = heap[parent], heap[place], parent


def _settle(heap: Any, top: int) -> None:
    """All the way down and then up again, as CPython does, so that the list is in the same order."""
    place = top
    while (child := 2 * place + 1) < len(heap):
        child += child + 1 < len(heap) and not heap[child] < heap[child + 1]
        heap[place], heap[child], place = heap[child], heap[place], child
    _rise(heap, place, top)


@stands_for(heapq.heappush)
def push(heap: Any, item: Any) -> None:
    heap.append(item)
    _rise(heap, len(heap) - 1)


@stands_for(heapq.heappop)
def pop_least(heap: Any) -> Any:
    least = heap.pop()
    if heap:
        least, heap[0] = heap[0], least
        _settle(heap, 0)
    return least


@stands_for(heapq.heapify)
def make_heap(heap: Any) -> None:
    for place in range(len(heap) // 2 - 1, -1, -1):
        _settle(heap, place)


@stands_for(heapq.nlargest)
def largest(count: int, items: Any, key: Any = None) -> Any:
    return sorted(items, key=key, reverse=True)[: max(0, count)]


@stands_for(heapq.nsmallest)
def smallest(count: int, items: Any, key: Any = None) -> Any:
    return sorted(items, key=key)[: max(0, count)]


@stands_for(copy.copy)
def shallow_copy(thing: Any) -> Any:
    if thing is None or isinstance(thing, int | float | str | tuple | enum.Enum):
        return thing
    return thing.copy() if hasattr(thing, "copy") else dataclasses.replace(thing)


@stands_for(copy.deepcopy)
def deep_copy(thing: Any) -> Any:
    if type(thing) is list:
        return [deep_copy(each) for each in thing]
    if type(thing) is dict:
        return {key: deep_copy(each) for key, each in thing.items()}
    if isinstance(thing, tuple) or hasattr(thing, "__dataclass_fields__"):
        cannot("compiled code has deepcopy only of lists, dicts and arrays of numbers and names.", "Copy each part.")
    return shallow_copy(thing)


@stands_for(itertools.chain)
def chain(*parts: Any) -> Iterator[Any]:
    for part in unrolled(parts):
        yield from part


@stands_for((itertools.chain, "from_iterable"))
def flattened(parts: Any) -> Any:
    return (item for part in parts for item in part)


@stands_for(itertools.count)
def counting(start: int = 0, step: int = 1) -> Any:
    return (start + step * number for number in range(2**62))


@stands_for(itertools.cycle)
def cycle(items: Any) -> Any:
    items = list(items)
    return (at(items, number % len(items)) for number in range(2**62 if items else 0))


@stands_for(itertools.repeat)
def repeat(item: Any, times: int = 2**62) -> Any:
    return (item for _ in range(times))


@stands_for(itertools.islice)
def first_few(items: Any, count: int) -> Iterator[Any]:
    for item in items if count > 0 else ():
        yield item
        if (count := count - 1) == 0:
            return


@stands_for(itertools.accumulate)
def running(items: Any, function: Any = operator.add) -> Iterator[Any]:
    found = NOTHING
    for item in items:
        found = item if found is NOTHING else function(found, item)
        yield found


@stands_for(itertools.pairwise)
def pairs(items: Any) -> Any:
    items = indexable(items)
    return ((at(items, place), at(items, place + 1)) for place in range(len(items) - 1))


@stands_for(itertools.product)
def product(*pools: Any, repeat: int = 1) -> Any:
    return _product(tuple(list(pool) for pool in unrolled(pools)) * repeat)


def _product(pools: Any) -> Iterator[Any]:
    if not pools:
        yield ()
    else:
        for item in pools[0]:
            for rest in _product(pools[1:]):
                yield item, *rest


def _picks(items: Any, count: int, gap: int) -> Iterator[Any]:
    """Each pick lies at least `gap` places after the one before."""
    items = list(items)
    places, last = [gap * each for each in range(count)], len(items) - 1
    while not places or places[-1] <= last:
        yield tuple(at(items, at(places, each)) for each in range(count))
        moved = count - 1
        while moved >= 0 and places[moved] >= last - gap * (count - 1 - moved):
            moved -= 1
        if moved < 0:
            return
        for each in range(count - 1, moved - 1, -1):
            places[each] = places[moved] + 1 + gap * (each - moved)


@stands_for(itertools.combinations)
def combinations(items: Any, count: int) -> Any:
    return _picks(items, count, 1)


@stands_for(itertools.combinations_with_replacement)
def combinations_with_repeats(items: Any, count: int) -> Any:
    return _picks(items, count, 0)


@stands_for(itertools.permutations)
def permutations(items: Any, count: Any = None) -> Iterator[Any]:
    items = list(items)
    count = len(items) if count is None else count
    for number in range(product_of(range(len(items) - count + 1, len(items) + 1)) if count <= len(items) else 0):
        left, places = list(items), [0][:0]
        for choices in range(len(items) - count + 1, len(items) + 1):
            number, place = divmod(number, choices)
            places.insert(0, place)
        yield tuple(left.pop(at(places, each)) for each in range(count))
