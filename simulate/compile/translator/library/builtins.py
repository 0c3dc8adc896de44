"""Python's built-in functions, and the methods of numbers."""

import math
import operator
from collections.abc import Iterator
from typing import Any

from tabletop_balance.simulate.compile.intrinsics import unrolled
from tabletop_balance.simulate.compile.translator.library.containers import NOTHING, Range, indexable, to_list
from tabletop_balance.simulate.compile.translator.library.natives import (
    at,
    bits_function,
    cannot,
    dtype_of,
    float_function,
    is_indexable,
    method,
    named,
    stands_for,
)


@stands_for(range)
def to_range(start: Any, stop: Any = NOTHING, step: Any = 1) -> Range:
    if step == 0:
        raise ValueError
    if stop is NOTHING:
        return Range(0, operator.index(start), 1)
    return Range(operator.index(start), operator.index(stop), operator.index(step))


@named
def zipped(is_strict: bool, *columns: Any) -> Iterator[Any]:
    rest, place = tuple(indexable(each) for each in unrolled(columns[1:])), 0
    for item in columns[0]:
        for each in unrolled(rest):
            if place >= len(each):
                if is_strict:
                    raise ValueError
                return
        yield item, *(at(each, place) for each in unrolled(rest))
        place += 1
    if is_strict and any(len(each) != place for each in unrolled(rest)):
        raise ValueError


@named
def transposed(rows: Any) -> Any:
    """`zip(*rows)`"""
    rows = [indexable(row) for row in rows]
    return (tuple([at(row, place) for row in rows]) for place in range(min(map(len, rows), default=0)))


@named
def numbered(items: Any, number: int) -> Iterator[Any]:
    for item in items:
        yield number, item
        number += 1


@stands_for(reversed)
def backward(items: Any) -> Iterator[Any]:
    items = indexable(items)
    for place in range(len(items) - 1, -1, -1):
        if place >= len(items):
            return
        yield at(items, place)


@stands_for(iter)
def each_of(items: Any) -> Iterator[Any]:
    yield from items


@stands_for(next)
def first_of(items: Any, default: Any = NOTHING) -> Any:
    if is_indexable(items):
        cannot("compiled code has next() only of a generator that is made where it is used.", "Use an index.")
    for item in items:
        return item
    if default is NOTHING:
        raise StopIteration
    return default


@stands_for(map)
def mapped(function: Any, *columns: Any) -> Any:
    return (function(*row) for row in zipped(False, *columns))


@stands_for(filter)
def filtered(function: Any, items: Any) -> Any:
    return (item for item in items if (item if function is None else function(item)))


@stands_for(sum)
def total(items: Any, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


@stands_for(any)
def any_of(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@stands_for(all)
def all_of(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def _best(beats: Any, given: Any, key: Any, default: Any) -> Any:
    if len(given) > 1:
        best = given[0]
        mark = best if key is None else key(best)
        for item in unrolled(given[1:]):
            own = item if key is None else key(item)
            if beats(own, mark):
                best, mark = item, own
        return best
    best = mark = NOTHING
    for item in given[0]:
        own = item if key is None else key(item)
        if mark is NOTHING or beats(own, mark):
            best, mark = item, own
    if best is not NOTHING:
        return best
    if default is NOTHING:
        raise ValueError
    return default


@stands_for(max)
def greatest(*given: Any, key: Any = None, default: Any = NOTHING) -> Any:
    return _best(operator.gt, given, key, default)


@stands_for(min)
def least(*given: Any, key: Any = None, default: Any = NOTHING) -> Any:
    return _best(operator.lt, given, key, default)


@stands_for(sorted)
def in_order(items: Any, *, key: Any = None, reverse: bool = False) -> Any:
    made = to_list(items)
    made.sort(key=key, reverse=reverse)
    return made


@stands_for(divmod)
def quotient_and_remainder(number: Any, divisor: Any) -> Any:
    return number // divisor, number % divisor


@stands_for(pow)
def power(base: Any, exponent: Any) -> Any:
    return base**exponent


@named
def whole_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise NotImplementedError  # Python gives a float.
    found = 1
    while exponent:
        found, exponent = found * base if exponent & 1 else found, exponent >> 1
        base = base * base if exponent else base
    return found


@named
def float_divmod(number: float, divisor: float) -> tuple[float, float]:
    """As CPython reckons it, to the last digit."""
    rest = float_function("frem", number, divisor)
    quotient = (number - rest) / divisor
    if rest != 0 and (rest < 0) != (divisor < 0):
        rest, quotient = rest + divisor, quotient - 1.0
    return float_function("round", quotient), rest if rest != 0 else float_function("copysign", 0.0, divisor)


@stands_for(round)
def rounded(number: Any, digits: Any = None) -> Any:
    if not isinstance(number, float):
        if digits is not None and digits < 0:
            raise NotImplementedError
        return int(number)
    if digits is None:
        return int(float_function("rint", number))
    scale = 10.0**digits
    nearest = float_function("rint", number * scale)
    # Python rounds by the exact decimals, which a product this near to a half may have lost.
    if not (0 <= digits <= 15 and abs(nearest) < 1e9 and abs(abs(number * scale - nearest) - 0.5) > 1e-6):
        raise NotImplementedError
    return nearest / scale


@method("number")
def bit_count(number: int) -> Any:
    return bits_function("ctpop", abs(number))


@method("number")
def bit_length(number: int) -> Any:
    return 64 - bits_function("ctlz", abs(number))


@method("number")
def is_integer(number: Any) -> Any:
    return math.isfinite(number) and float_function("floor", number) == number


@method("number")
def item(number: Any) -> Any:
    kind = dtype_of(number).kind
    return float(number) if kind == "f" else bool(number) if kind == "b" else int(number)


@named
def member_with_value(kind: Any, value: Any) -> Any:
    for member in kind:
        if member.value == value:
            return member
    raise ValueError


@named
def picked(how: Any, keys: Any, owner: Any) -> Any:
    """What an itemgetter or an attrgetter gives."""
    return how(owner, keys[0]) if len(keys) == 1 else tuple(how(owner, key) for key in unrolled(keys))
