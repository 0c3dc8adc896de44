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
_MASK, _SCATTER = 2**31 - 1, 0x4F1BBCDD  # No product of two such numbers overflows, so Python reckons alike.


class Index:
    """Open addressing, beside a list of keys. Each slot has a place in the list plus 1, or 0.

    A slot is only a hint, since the key at its place is always compared. So a key that leaves needs no tombstone.
    """

    def __init__(self) -> None:
        self.slots, self.room = new_array(0, np.int64, False), 0

    def find(self, keys: Any, wanted: Any) -> int:
        if not is_among(item_like(keys), FEW) and len(self.slots):
            return _look_up(self.slots, keys, wanted)
        return search(keys, wanted)

    def enter(self, keys: Any, place: int) -> None:
        """After a key has come to this place."""
        if not is_among(item_like(keys), FEW) and (len(keys) > FEW or len(self.slots)):
            for each in self._to_enter(len(keys), place):
                self._put(by_type(_hash, at(keys, each)), each, len(keys))

    @growing
    def _to_enter(self, count: int, place: int) -> range:
        """That place, or all if the table has to be made anew."""
        self.room -= 1
        if self.room >= 0:
            return range(place, place + 1)
        if _size_for(count) > len(self.slots):
            self.slots = new_array(_size_for(count), np.int64, False)
        self.slots[:], self.room = 0, _size_for(count) // 2 - count
        return range(count)

    @outlined
    def _put(self, slot: int, place: int, count: int) -> None:
        if len(self.slots) and not _put(self.slots, slot, place):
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
    slot, last = by_type(_hash, wanted), len(slots) - 1
    if slot == _NO_HASH:
        return search(keys, wanted)
    while place := int(at(slots, slot & last)):
        if place <= len(keys) and same_key(at(keys, place - 1), wanted):
            return place - 1
        slot += 1
    return -1


@trusted
def _put(slots: Any, slot: int, place: int) -> bool:
    if slot == _NO_HASH:
        return False
    while slots[slot & len(slots) - 1]:
        slot += 1
    slots[slot & len(slots) - 1] = place + 1
    return True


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
        return _mixed(0, name_hash(key) & _MASK)
    if isinstance(key, int | float | np.generic):
        return _number_hash(key)
    found, fields = 1, _compared_fields(type(key))
    if fields is not None:
        for name in unrolled(fields):
            found = _mixed(found, by_type(_hash, getattr(key, name)))
        return found
    if not _is_plain_tuple(type(key)):
        return _NO_HASH
    for part in key:
        found = _mixed(found, by_type(_hash, part))
    return found


@while_compiling
def _constant_hash(key: Any) -> int:
    kind, found = type(key), 1
    if kind in (str, Named):
        return _mixed(0, name_hash(key) & _MASK)
    if isinstance(key, int | float | np.number | np.bool_):
        return _number_hash(key.item() if isinstance(key, np.generic) else key)
    if (fields := _compared_fields(kind)) is not None or _is_plain_tuple(kind):
        for part in key if fields is None else (getattr(key, name) for name in fields):
            found = _mixed(found, _constant_hash(part))
        return found
    if inspect.getattr_static(kind, "__eq__") is vars(object)["__eq__"]:
        return _constant_hash(key.name if isinstance(key, enum.Enum) else repr(sort_key(key, 1)))
    return _NO_HASH


def _number_hash(number: Any) -> int:
    if isinstance(number, float) and not abs(number) < 2.0**62:
        return _NO_HASH
    whole = int(number)
    return _mixed(_mixed(0, whole >> 31 & _MASK), whole & _MASK)


def _mixed(found: int, part: int) -> int:
    product = (found ^ part) * _SCATTER
    return _NO_HASH if found < 0 or part < 0 else (product ^ product >> 29) & _MASK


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
