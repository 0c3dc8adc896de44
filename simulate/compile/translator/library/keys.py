"""Finds a key of a dict or a set. A few are searched in order, which is quickest, and more through a hash table."""

import dataclasses
import enum
import inspect
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import Named, growing, leading, outlined, unrolled, while_compiling
from tabletop_balance.simulate.compile.set_order import sort_key
from tabletop_balance.simulate.compile.translator.library.natives import (
    at,
    by_type,
    is_among,
    is_constant,
    item_like,
    new_array,
    same_key,
    trusted,
    unmerged,
)
from tabletop_balance.simulate.spreadsheets.card_values import TEXTS, name_hash

FEW = 12
_NO_HASH = -1  # Of a key that has its own idea of equality. It is searched for in order.
# Hashes are sums of multiples, whose last 62 bits are the same in Python as in machine code. Multiples of the golden
# ratio lie evenly apart, so a range of numbers hardly ever shares a slot. The other two do that for a grid's (x, y).
_MASK, _GOLDEN, _NEXT_PART, _LAST_PART = 2**62 - 1, 0x278DDE6E5FD29F05, 638_301, 795_137


class Index:
    """Open addressing, beside a list of keys. Each slot has a place in the list plus 1, or 0.

    A slot is only a hint, since the key at its place is always compared. So a key that leaves needs no tombstone.
    """

    def __init__(self) -> None:
        self.slots, self.room = new_array(0, np.int32, False), 0

    def find(self, keys: Any, wanted: Any) -> int:
        if not is_among(item_like(keys), FEW) and len(self.slots):
            return _look_up(self.slots, keys, wanted)
        return search(keys, wanted)

    def enter(self, keys: Any, place: int) -> None:
        """After a key has come to this place."""
        if not is_among(item_like(keys), FEW) and (len(keys) > FEW or len(self.slots)):
            self.room -= 1
            if self.room < 0:
                self._empty(len(keys))
                place = -1
            for each in range(len(keys)) if place < 0 else range(place, place + 1):
                self._put(by_type(_hash, at(keys, each)), each, len(keys))

    @growing
    def _empty(self, count: int) -> None:
        """For so many keys to be entered anew."""
        if _size_for(count) > len(self.slots):
            self.slots = new_array(_size_for(count), np.int32, False)
        self.slots[:], self.room = 0, _size_for(count) // 2 - count

    @trusted
    def _put(self, hashed: int, place: int, count: int) -> None:
        if len(self.slots) and not _put(self.slots, hashed, place):
            self.slots, self.room = leading(self.slots, 0), count  # It is tried again when as many more have come.

    @unmerged
    def close_up(self, place: int) -> None:
        """After the keys beyond this place have moved down by one."""
        for slot in range(len(self.slots)):
            self.slots[slot] -= self.slots[slot] > place + 1

    def clear(self) -> None:
        self.slots, self.room = leading(self.slots, 0), 0


@unmerged
def new_index() -> Index:
    """All are made here, so all are of one type, and share their compiled methods."""
    return Index()


@unmerged
def search(keys: Any, wanted: Any) -> int:
    """The key's place, or -1."""
    for place in range(len(keys)):
        if same_key(at(keys, place), wanted):
            return place
    return -1


def find_in_constant(keys: Any, wanted: Any) -> int:
    return _look_up(_slots_of(keys), keys, wanted) if _is_indexed(keys) else search(keys, wanted)


@outlined
def _look_up(slots: Any, keys: Any, wanted: Any) -> int:
    hashed = by_type(_hash, wanted)
    if hashed == _NO_HASH:
        return search(keys, wanted)
    slot = _first_slot(hashed, len(slots))
    while place := int(at(slots, slot)):
        if place <= len(keys) and same_key(at(keys, place - 1), wanted):
            return place - 1
        slot = slot + 1 & len(slots) - 1
    return -1


@trusted
def _put(slots: Any, hashed: int, place: int) -> bool:
    if hashed == _NO_HASH:
        return False
    slot = _first_slot(hashed, len(slots))
    while slots[slot]:
        slot = slot + 1 & len(slots) - 1
    slots[slot] = place + 1
    return True


@trusted
def _first_slot(hashed: int, size: int) -> int:
    return ((hashed * _GOLDEN & _MASK) >> 31) * size >> 31


def _size_for(count: int) -> int:
    return 4 << count.bit_length()


@while_compiling
def _is_indexed(constant: Any) -> bool:
    return len(constant) > FEW and _NO_HASH not in map(_constant_hash, constant)


@while_compiling
def _slots_of(constant: Any) -> Any:
    slots = np.zeros(_size_for(len(constant)), np.int32)
    for place, key in enumerate(sorted(constant, key=sort_key) if isinstance(constant, set | frozenset) else constant):
        _put(slots, _constant_hash(key), place)
    return slots


@trusted
def _hash(key: Any) -> int:
    """Keys that are equal have the same, be they constants or not."""
    if is_constant(key):
        return _constant_hash(key)
    if isinstance(key, TEXTS):
        return name_hash(key) & _MASK
    if isinstance(key, int | float | np.generic):
        return _number_hash(key)
    found, fields = 1, _compared_fields(type(key))
    if fields is not None:
        for name in unrolled(fields):
            found = _mixed(found, by_type(_hash, getattr(key, name)))
        return _ended(found)
    if not _is_plain_tuple(type(key)):
        return _NO_HASH
    for part in key:
        found = _mixed(found, by_type(_hash, part))
    return _ended(found)


@while_compiling
def _constant_hash(key: Any) -> int:
    kind, found = type(key), 1
    if kind in (str, Named):
        return name_hash(key) & _MASK
    if isinstance(key, int | float | np.number | np.bool_):
        return _number_hash(key.item() if isinstance(key, np.generic) else key)
    if (fields := _compared_fields(kind)) is not None or _is_plain_tuple(kind):
        for part in key if fields is None else (getattr(key, name) for name in fields):
            found = _mixed(found, _constant_hash(part))
        return _ended(found)
    if inspect.getattr_static(kind, "__eq__") is vars(object)["__eq__"]:
        return _constant_hash(key.name if isinstance(key, enum.Enum) else repr(sort_key(key, 1)))
    return _NO_HASH


def _number_hash(number: Any) -> int:
    if isinstance(number, float) and not abs(number) < 2.0**62:
        return _NO_HASH
    return int(number) & _MASK


def _mixed(found: int, part: int) -> int:
    return _NO_HASH if found < 0 or part < 0 else found * _NEXT_PART + part & _MASK


def _ended(found: int) -> int:
    """So that the parts of a tuple within a tuple count otherwise than those beside it."""
    return _NO_HASH if found < 0 else found * _LAST_PART & _MASK


@while_compiling
def _is_plain_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and kind.__eq__ is tuple.__eq__ and kind.__iter__ is tuple.__iter__


@while_compiling
def _compared_fields(kind: Any) -> tuple[str, ...] | None:
    """Of a frozen dataclass whose equality Python has written."""
    options = vars(kind).get("__dataclass_params__")
    if not (options and options.eq and options.frozen and kind.__eq__.__code__.co_filename.startswith("<string")):
        return None
    return tuple(each.name for each in dataclasses.fields(kind) if each.compare)
