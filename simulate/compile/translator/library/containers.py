"""Lists, ranges, dicts and sets."""

import collections
from collections.abc import Iterator
from typing import Any, NamedTuple

from tabletop_balance.simulate.compile.intrinsics import growing, outlined, unrolled, while_compiling
from tabletop_balance.simulate.compile.runaway import MOST_ENTRIES, TOO_LONG
from tabletop_balance.simulate.compile.set_order import sort_key
from tabletop_balance.simulate.compile.translator.library.keys import FEW, find_in_constant, new_index, search
from tabletop_balance.simulate.compile.translator.library.natives import (
    at,
    buffer_from,
    cannot,
    is_constant,
    is_indexable,
    longest,
    method,
    mistake,
    named,
    new_buffer,
    stands_for,
    unmerged,
)

NOTHING: Any = type("Nothing", (), {})()  # For an argument that is left out.


class Buffer:
    """What `new_buffer` gives."""


class Range(NamedTuple):
    start: int
    stop: int
    step: int

    def __len__(self) -> int:
        if self.step == 1:
            return self.stop - self.start if self.stop > self.start else 0
        count = (self.stop - self.start + self.step - (1 if self.step > 0 else -1)) // self.step
        return count if count > 0 else 0

    def __contains__(self, number: Any) -> bool:
        is_within = self.start <= number < self.stop if self.step > 0 else self.stop < number <= self.start
        return bool(is_within and (number - self.start) % self.step == 0)


Range.PYTHON = range  # type: ignore[attr-defined]


@named
def span(start: Any, stop: Any, step: Any, length: int) -> tuple[int, int, int]:
    """The first place, the step and the count of a slice."""
    step = 1 if step is None else int(step)
    if step == 0:
        raise ValueError
    low, high = (0, length) if step > 0 else (-1, length - 1)
    first = (low if step > 0 else high) if start is None else _clamped(start, length, low, high)
    last = (high if step > 0 else low) if stop is None else _clamped(stop, length, low, high)
    return first, step, len(Range(first, last, step))


def _clamped(place: Any, length: int, low: int, high: int) -> int:
    place = range(place).stop
    place = place + length if place < 0 else place
    return int(low if place < low else high if place > high else place)


@method("sequence")
@unmerged
def index(items: Any, wanted: Any, start: int = 0) -> int:
    for place in range(span(start, None, None, len(items))[0], len(items)):
        if at(items, place) == wanted:
            return place
    raise ValueError


@method("sequence")
def count(items: Any, wanted: Any) -> int:
    found = 0
    for item in items:
        found += 1 if item == wanted else 0
    return found


class List:
    PYTHON: Any = list
    index, count = index, count

    def __init__(self, capacity: int) -> None:
        self.size, self.capacity, self.items = 0, capacity, new_buffer(capacity)

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[Any]:
        """The translator loops over a list by itself."""
        raise NotImplementedError

    def put_last(self, item: Any) -> None:
        """There is room."""
        self.items[self.size] = item
        self.size += 1

    def append(self, item: Any) -> None:
        if self.size == self.capacity:
            if self.size >= MOST_ENTRIES:
                mistake(TOO_LONG)
            self.grow()
        self.put_last(item)

    @growing
    def grow(self) -> None:
        old, self.capacity = self.items, 2 * self.capacity + 6
        new = new_buffer(self.capacity, old)
        for place in range(self.size):
            new[place] = old[place]
        self.items = new

    def extend(self, items: Any) -> None:
        if is_indexable(items):
            for place in range(len(items)):  # They may be this very list.
                self.append(at(items, place))
        else:
            for item in items:
                self.append(item)

    def __iadd__(self, items: Any) -> "List":
        self.extend(items)
        return self

    def __imul__(self, times: int) -> "List":
        self.replace(None, None, None, repeated(self, times))
        return self

    @unmerged
    def insert(self, place: int, item: Any) -> None:
        place = _clamped(place, self.size, 0, self.size)
        self.append(item)
        items = self.items
        for later in range(self.size - 1, place, -1):
            items[later] = items[later - 1]
        items[place] = item

    @unmerged
    def pop(self, place: int = -1) -> Any:
        place = place + self.size if place < 0 else place
        if not 0 <= place < self.size:
            raise IndexError
        items = self.items
        item = items[place]
        self.size -= 1
        if place == 0 and self.size > FEW:  # So that a long queue costs no more than a short one.
            self.items, self.capacity = buffer_from(items, 1), self.capacity - 1
            return item
        for later in range(place, self.size):
            items[later] = items[later + 1]
        return item

    def __delitem__(self, place: int) -> None:
        self.pop(place)

    def remove(self, item: Any) -> None:
        self.pop(index(self, item))

    def clear(self) -> None:
        self.size = 0

    def copy(self) -> Any:
        return to_list(self)

    @unmerged
    def reverse(self) -> None:
        items, last = self.items, self.size - 1
        for place in range(self.size // 2):
            items[place], items[last - place] = items[last - place], items[place]

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        old = to_list(self)
        order = sorted_places(old if key is None else [key(item) for item in old], bool(reverse))
        for place in range(self.size):
            self.items[place] = at(old, at(order, place))

    def replace(self, start: Any, stop: Any, step: Any, items: Any) -> None:
        """Assigns to a slice."""
        first, step, length = span(start, stop, step, self.size)
        rest = to_list(items)
        if step != 1:
            if len(rest) != length:
                raise ValueError
            for place in range(length):
                self.items[first + place * step] = at(rest, place)
            return
        rest.extend(cut(self, first + length, None, None))
        self.size = first
        self.extend(rest)


class Series(List):
    """A tuple whose length is known only in play."""

    PYTHON = tuple


class Deque(List):
    PYTHON = collections.deque

    def appendleft(self, item: Any) -> None:
        self.insert(0, item)

    def popleft(self) -> Any:
        return self.pop(0)

    def rotate(self, steps: int = 1) -> None:
        for _ in range(steps % self.size if self.size else 0):
            self.insert(0, self.pop())

    def copy(self) -> Any:
        return to_deque(self)


@outlined
def sorted_places(keys: Any, is_reversed: bool) -> Any:
    """A stable merge sort. It gives the keys' places in their order."""
    size = len(keys)
    order, spare, width = list(range(size)), list(range(size)), 1
    while width < size:
        for low in range(0, size, 2 * width):
            left, middle, high = low, min(low + width, size), min(low + 2 * width, size)
            right = middle
            for place in range(low, high):
                takes_right = left == middle
                if left < middle and right < high:
                    first, second = at(keys, at(order, left)), at(keys, at(order, right))
                    takes_right = bool(first < second if is_reversed else second < first)
                spare.items[place] = at(order, right if takes_right else left)  # type: ignore[attr-defined]
                left, right = left + (not takes_right), right + takes_right
        order, spare, width = spare, order, 2 * width
    return order


def _filled(cls: Any, items: Any) -> Any:
    room = longest(items)
    if room > MOST_ENTRIES and is_indexable(items):
        mistake(TOO_LONG)
    made = cls(min(room, MOST_ENTRIES))
    for item in items:
        made.put_last(item) if is_indexable(items) else made.append(item)
    return made


@stands_for(list)
def to_list(items: Any = ()) -> Any:
    return _filled(List, items)


@named
def to_tuple(items: Any) -> Any:
    return _filled(Series, items)


@stands_for(collections.deque)
def to_deque(items: Any = ()) -> Any:
    return _filled(Deque, items)


def indexable(items: Any) -> Any:
    return items if is_indexable(items) else to_list(items)


def _like(items: Any, room: int) -> Any:
    if room > MOST_ENTRIES:
        mistake(TOO_LONG)
    return List(room) if isinstance(items, list) else Series(room)


@named
def cut(items: Any, start: Any, stop: Any, step: Any) -> Any:
    first, step, length = span(start, stop, step, len(items))
    made = _like(items, length)
    for place in range(length):
        made.put_last(at(items, first + place * step))
    return made


@named
def joined(first: Any, second: Any) -> Any:
    made = _like(first, len(first) + len(second))
    for part in unrolled((first, second)):
        for item in part:
            made.put_last(item)
    return made


@named
def repeated(items: Any, times: int) -> Any:
    made = _like(items, len(items) * len(range(times)))
    for _ in range(times):
        for item in items:
            made.put_last(item)
    return made


@named
def are_equal(first: Any, second: Any) -> bool:
    return len(first) == len(second) and all(at(first, place) == at(second, place) for place in range(len(first)))


@named
def compare(operation: Any, first: Any, second: Any) -> Any:
    for place in range(min(len(first), len(second))):
        if at(first, place) != at(second, place):
            return operation(at(first, place), at(second, place))
    return operation(len(first), len(second))


@named
def contains(items: Any, wanted: Any) -> bool:
    if getattr(items, "ndim", 1) > 1:
        return bool((items == wanted).any())
    if isinstance(items, dict | set | frozenset):
        return find_in_constant(items, wanted) >= 0
    return any(item == wanted for item in items)


@while_compiling
def _values_of(mapping: Any) -> Any:
    return tuple(mapping.values())


@named
def mapping_item(mapping: Any, key: Any) -> Any:
    """Of a constant."""
    if (place := find_in_constant(mapping, key)) >= 0:
        return at(_values_of(mapping), place)
    if isinstance(mapping, collections.Counter):
        return 0
    raise KeyError


@method("mapping", "get")
def mapping_get(mapping: Any, key: Any, default: Any = None) -> Any:
    place = find_in_constant(mapping, key)
    return default if place < 0 else at(_values_of(mapping), place)


@named
def thawed(constant: Any) -> Any:
    """A copy that has all of its class's methods."""
    if isinstance(constant, collections.Counter):
        return Counter(constant)
    return (
        to_list(constant)
        if isinstance(constant, list)
        else to_set(constant)
        if isinstance(constant, set | frozenset)
        else Dict(constant)
    )


class _Mapping:
    """All that follows from the lists `names` and `entries`."""

    PYTHON: Any = dict
    names: Any
    entries: Any

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Any:
        return self.names

    def _place_of(self, key: Any) -> int:
        return search(self.names, key)

    def __contains__(self, key: Any) -> bool:
        return self._place_of(key) >= 0

    def __getitem__(self, key: Any) -> Any:
        place = self._place_of(key)
        return self.missing(key) if place < 0 else at(self.entries, place)

    def missing(self, _key: Any) -> Any:
        raise KeyError

    def get(self, key: Any, default: Any = None) -> Any:
        place = self._place_of(key)
        return default if place < 0 else at(self.entries, place)

    def keys(self) -> Any:
        return self.names

    def values(self) -> Any:
        return self.entries

    def items(self) -> Any:
        return zip(self.names, self.entries, strict=False)

    def copy(self) -> Any:
        return Dict(self)

    def __or__(self, other: Any) -> Any:
        made = Dict(self)
        made.update(other)
        return made

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, dict):
            return False
        return len(self) == len(other) and all(key in other and other[key] == value for key, value in self.items())


class FixedDict(_Mapping):
    """A dict among the inputs, or a function's keywords. It is held as a tuple of its keys and its values."""

    _fields = "names", "entries"

    def __getitem__(self, key: Any) -> Any:
        return at(self.entries, _place_among(self.names, key)) if is_constant(key) else super().__getitem__(key)


@while_compiling
def _place_among(names: Any, key: Any) -> int:
    return int(names.index(key))


@stands_for(dict)
class Dict(_Mapping):
    def __init__(self, items: Any = NOTHING, **named: Any) -> None:
        self.names, self.entries, self._index = List(6), List(6), new_index()
        if items is not NOTHING:
            self.update(items)
        if named:
            self.update(named)

    @unmerged
    def _place_of(self, key: Any) -> int:
        return self._index.find(self.names, key)

    def _put_new(self, key: Any, value: Any) -> None:
        self.names.append(key)
        self.entries.append(value)
        self._index.enter(self.names, len(self.names) - 1)

    @unmerged
    def __setitem__(self, key: Any, value: Any) -> None:
        if (place := self._place_of(key)) >= 0:
            self.entries.items[place] = value
        else:
            self._put_new(key, value)

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __ior__(self, other: Any) -> Any:
        Dict.update(self, other)
        return self

    def update(self, items: Any) -> None:
        for key, value in items.items() if isinstance(items, dict) else items:
            self[key] = value

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, default: Any = NOTHING) -> Any:
        if (place := self._place_of(key)) >= 0:
            self.names.pop(place)
            if place < len(self.names):
                self._index.close_up(place)
            return self.entries.pop(place)
        if default is NOTHING:
            raise KeyError
        return default

    def popitem(self) -> Any:
        return self.names.pop(), self.entries.pop()

    def clear(self) -> None:
        self.names.clear()
        self.entries.clear()
        self._index.clear()


@stands_for((dict, "fromkeys"))
def from_keys(keys: Any, value: Any = None) -> Any:
    return Dict((key, value) for key in keys)


@stands_for(collections.defaultdict)
class DefaultDict(Dict):
    PYTHON = collections.defaultdict
    factory: Any
    first: Any

    def __init__(self, factory: Any, items: Any = NOTHING) -> None:
        # A lambda cannot be kept, so it is called now. That is right only if it gives a number.
        self.factory, self.first = (factory, None) if isinstance(factory, type) else (None, factory())
        if not isinstance(factory, type) and not isinstance(self.first, int | float):
            cannot("compiled code has a defaultdict only of a class, or of a number.", "Use a dict and setdefault.")
        super().__init__(items)

    def missing(self, key: Any) -> Any:
        self[key] = made = self.first if self.factory is None else self.factory()
        return made

    def copy(self) -> Any:
        cannot("compiled code cannot copy a defaultdict.", "Use dict(...).")


@stands_for(collections.Counter)
class Counter(Dict):
    PYTHON = collections.Counter

    def missing(self, _key: Any) -> Any:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, 0)

    def _add(self, items: Any, sign: int) -> None:
        for key, number in items.items() if isinstance(items, dict) else ((key, 1) for key in items):
            if (place := self._place_of(key)) >= 0:
                self.entries.items[place] += sign * number
            else:
                self._put_new(key, sign * number)

    def update(self, items: Any) -> None:
        self._add(items, 1)

    def subtract(self, items: Any) -> None:
        self._add(items, -1)

    def total(self) -> Any:
        return sum(self.entries)

    def elements(self) -> Any:
        return (key for key, number in self.items() for _ in range(number))

    def most_common(self, most: Any = None) -> Any:
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[:most]

    def copy(self) -> Any:
        return Counter(self)

    def _merged(self, other: Any, how: Any) -> Any:
        made = Counter()
        for key in [*self, *(key for key in other if key not in self)]:
            if (number := how(self[key], other.get(key, 0))) > 0:
                made[key] = number
        return made

    def _become(self, other: Any) -> Any:
        self.clear()
        self.update(other)
        return self

    def __add__(self, other: Any) -> Any:
        return self._merged(other, lambda first, second: first + second)

    def __sub__(self, other: Any) -> Any:
        return self._merged(other, lambda first, second: first - second)

    def __or__(self, other: Any) -> Any:
        return self._merged(other, max)

    def __and__(self, other: Any) -> Any:
        return self._merged(other, min)

    def __pos__(self) -> Any:
        return self._merged(self, max)

    def __iadd__(self, other: Any) -> Any:
        return self._become(self + other)

    def __isub__(self, other: Any) -> Any:
        return self._become(self - other)

    def __ior__(self, other: Any) -> Any:
        return self._become(self | other)

    def __le__(self, other: Any) -> bool:
        return all(self[key] <= other[key] for key in [*self, *other])

    def __ge__(self, other: Any) -> bool:
        return all(self[key] >= other[key] for key in [*self, *other])

    def __eq__(self, other: Any) -> bool:
        return self <= other and self >= other if isinstance(other, collections.Counter) else super().__eq__(other)


@while_compiling
def _constant_order(constant: Any) -> Any:
    return sort_key(constant)


def _order(member: Any) -> Any:
    if isinstance(member, tuple):
        return tuple(_order(part) for part in member)
    return member if isinstance(member, int | float | str) else _constant_order(member)


class Set:
    """Loops meet its members in sorted order, as they do in plain play."""

    PYTHON = set

    def __init__(self) -> None:
        self.members, self._index = List(4), new_index()

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Any:
        return sorted(self.members, key=_order)

    @unmerged
    def _place_of(self, item: Any) -> int:
        return self._index.find(self.members, item)

    def __contains__(self, item: Any) -> bool:
        return self._place_of(item) >= 0

    @unmerged
    def add(self, item: Any) -> None:
        if item not in self:
            self.members.append(item)
            self._index.enter(self.members, len(self.members) - 1)

    @unmerged
    def discard(self, item: Any) -> None:
        if (place := self._place_of(item)) >= 0:
            last = self.members.pop()
            if place < len(self.members):
                self.members.items[place] = last
                self._index.enter(self.members, place)

    def remove(self, item: Any) -> None:
        if item not in self:
            raise KeyError
        self.discard(item)

    def pop(self) -> Any:
        self.discard(least := min(self.members, key=_order))
        return least

    def clear(self) -> None:
        self.members.clear()
        self._index.clear()

    def copy(self) -> Any:
        return to_set(self)

    def update(self, *others: Any) -> None:
        for other in unrolled(others):
            for item in _unordered(other):
                self.add(item)

    def union(self, *others: Any) -> Any:
        made = to_set(self)
        made.update(*others)
        return made

    def intersection(self, other: Any) -> Any:
        return {item for item in _unordered(other) if item in self}

    def difference(self, other: Any) -> Any:
        others = to_set(other)
        return {item for item in self.members if item not in others}

    def symmetric_difference(self, other: Any) -> Any:
        others = to_set(other)
        return (self - others) | (others - self)

    def issubset(self, other: Any) -> bool:
        return not self - other

    def issuperset(self, other: Any) -> bool:
        return all(item in self for item in _unordered(other))

    def isdisjoint(self, other: Any) -> bool:
        return not any(item in self for item in _unordered(other))

    def _become(self, other: Any) -> Any:
        self.clear()
        self.update(other)
        return self

    def difference_update(self, other: Any) -> None:
        self._become(self - other)

    def intersection_update(self, other: Any) -> None:
        self._become(self & other)

    def __ior__(self, other: Any) -> Any:  # type: ignore[misc]
        self.update(other)
        return self

    def __iand__(self, other: Any) -> Any:  # type: ignore[misc]
        return self._become(self & other)

    def __isub__(self, other: Any) -> Any:  # type: ignore[misc]
        return self._become(self - other)

    def __rsub__(self, other: Any) -> Any:
        return to_set(other) - self

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, set | frozenset) and len(self) == len(other) and self >= other

    def __lt__(self, other: Any) -> bool:
        return len(self) < len(other) and self <= other

    def __gt__(self, other: Any) -> bool:
        return len(self) > len(other) and self >= other

    __or__ = __ror__ = union
    __and__ = __rand__ = intersection
    __sub__, __xor__, __le__, __ge__ = difference, symmetric_difference, issubset, issuperset


def _unordered(items: Any) -> Any:
    return items.members if hasattr(items, "members") and isinstance(items, set) else items  # type: ignore[attr-defined]


@stands_for(set, frozenset)
def to_set(items: Any = ()) -> Any:
    made = Set()
    made.update(items)
    return made
