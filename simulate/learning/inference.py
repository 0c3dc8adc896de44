"""Finds a schema for views, from samples of them.

Numbers are read as they are. A constant, such as a card, is read by its identity and by its own numbers. A list of
varying length is read as counts. Where the result would be too large for a learned player, it is read in less detail.
"""

import collections
import enum
import math
import types
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.reach import is_designers
from tabletop_balance.simulate.compile.set_order import attributes_of, sort_key
from tabletop_balance.simulate.learning import schema
from tabletop_balance.simulate.learning.layout import MOST_VIEW_NUMBERS
from tabletop_balance.simulate.learning.schema import Kinds, Reader, label_of

# How much is kept of a list: the order of its entries, counts of each kind, or only the sums of their numbers.
# At the least, an object within an object is read without its lists.
_ORDER, _COUNTS, _SUMS, _BRIEF = 3, 2, 1, 0
_DEEPEST = 6
_MOST_KINDS, _MOST_TRAITS, _MOST_SEATS, _FIRST_FEW, _MOST_IN_ORDER = 512, 64, 12, 3, 64


@dataclass(frozen=True)
class _Name:
    """A string, an enum's member, a class or a function."""

    value: Any


@dataclass(frozen=True)
class _Entries:
    sort: type  # list, tuple, set, dict or np.ndarray.
    values: tuple[Any, ...]
    keys: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False)
class _Object:
    attributes: Mapping[str, Any]
    constant: Any = None  # The object itself, if it was made before any game.


class Samples:
    """Copies of the views of one decision, since the game goes on to change what they hold."""

    def __init__(self, constants: Iterable[object]) -> None:
        """`constants` are the objects that the rules reach before any game."""
        self.views: list[Mapping[str, Any]] = []
        self._constants = {id(each): each for each in constants}
        self._known: dict[int, tuple[_Object, object]] = {}
        self._sightings: collections.Counter[int] = collections.Counter()
        self._changing: set[type] = set()  # Classes whose objects are made before any game, and changed in it.

    def add(self, view: Mapping[str, Any]) -> None:
        self.views.append({name: self._copy(value, ()) for name, value in view.items()})

    def readers(self, names: Sequence[str]) -> dict[str, Reader]:
        """For these fields."""
        for detail in (_ORDER, _COUNTS, _SUMS, _BRIEF):
            finder = _Finder(detail, self._constants.values(), self._changing)
            found = {name: finder.field([view[name] for view in self.views]) for name in names}
            if sum(each.size for each in found.values()) <= MOST_VIEW_NUMBERS:
                break
        return found

    def _copy(self, value: Any, around: tuple[object, ...]) -> Any:
        """What cannot be read becomes None, as does a link from an object to another of its class."""
        if isinstance(value, schema.NUMBER):
            return int(value) if isinstance(value, schema.WHOLE) else float(value)
        if isinstance(value, str | enum.Enum | type | types.FunctionType):
            return _Name(value)
        if value is None or type(value) in around or len(around) > _DEEPEST:
            return None
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return _Entries(np.ndarray, (), (value.size,))
        around = (*around, None if isinstance(value, (dict, *schema.COLLECTION)) else type(value))
        if isinstance(value, dict):
            keys, values = (tuple(self._copy(each, around) for each in part) for part in (value, value.values()))
            return _Entries(dict, values, keys)
        if isinstance(value, schema.COLLECTION) and not hasattr(value, "_fields"):
            sort = tuple if isinstance(value, tuple) else list if isinstance(value, schema.ORDERED) else set
            return _Entries(sort, tuple(self._copy(each, around) for each in value))
        if isinstance(value, tuple):
            return _Object({name: self._copy(getattr(value, name), around) for name in value._fields})  # type: ignore[attr-defined]
        if id(value) in self._known and not self._has_changed(value):
            return self._known[id(value)][0]
        if not _is_readable(value):
            return None
        is_constant = id(value) in self._constants and type(value) not in self._changing
        attributes = {name: self._copy(each, around) for name, each in attributes_of(value).items()}
        copy = _Object(attributes, value if is_constant else None)
        if is_constant:
            self._known[id(value)] = copy, sort_key(value)
        return copy

    def _has_changed(self, value: Any) -> bool:
        """Looks ever more seldom, since most never change."""
        self._sightings[id(value)] += 1
        if self._sightings[id(value)].bit_count() <= 2 and sort_key(value) != self._known[id(value)][1]:
            self._changing.add(type(value))
        return type(value) in self._changing


def _is_readable(value: object) -> bool:
    is_built_in = type(value).__module__.startswith("tabletop_balance.simulate.games.")
    return is_built_in or isinstance(value, types.SimpleNamespace) or is_designers(type(value))


class _Finder:
    def __init__(self, detail: int, constants: Iterable[object], changing: set[type]) -> None:
        self._detail, self._constants, self._changing = detail, list(constants), changing
        self._nesting = 0  # How many objects lie around the samples in hand.

    def field(self, samples: Sequence[Any]) -> Reader:
        """A number or an array is always `Numbers`, so that such a view needs no code of its own."""
        sizes = [1 if isinstance(each, int | float) else _array_size(each) for each in samples]
        return self._any(samples, is_summed=False) if None in sizes else schema.Numbers(max(sizes, default=0))  # type: ignore[type-var,arg-type]

    def _any(self, samples: Sequence[Any], *, is_summed: bool) -> Reader:
        """`is_summed` says that it lies in a bag, where many values add to the same numbers."""
        numbers = [each for each in samples if isinstance(each, int | float)]
        constants = [each for each in samples if self._is_constant(each)]
        objects = [each for each in samples if isinstance(each, _Object)]
        if any(not self._is_constant(each) for each in objects):
            constants = [each for each in constants if isinstance(each, _Name)]
        else:
            objects = []
        entries = [each for each in samples if isinstance(each, _Entries)]
        dicts, lists = ([each for each in entries if (each.sort is dict) == is_dict] for is_dict in (True, False))
        parts: list[Reader] = []
        if self._detail == _BRIEF and self._nesting > 1:
            dicts, lists = [], []
        if numbers:
            parts.append(schema.Number())
            if is_summed and self._detail >= _COUNTS and (kinds := self._kinds(numbers)):
                parts.append(schema.Kind(kinds, len(kinds.names)))
        if constants:
            parts.append(self._kind(constants, is_summed=is_summed))
        if objects:
            self._nesting += 1
            parts += self._record(objects, is_summed=is_summed)
            self._nesting -= 1
        if dicts:
            parts += self._dict(dicts, is_summed=is_summed)
        if lists:
            parts += self._list(lists, is_summed=is_summed)
        if parts and not is_summed and any(each is None for each in samples):
            parts.append(schema.Present())
        parts = [each for each in parts if each.size]
        return parts[0] if len(parts) == 1 else schema.Together(tuple(parts))

    def _is_constant(self, sample: Any) -> bool:
        is_fixed = isinstance(sample, _Object) and sample.constant is not None
        return isinstance(sample, _Name) or (is_fixed and type(sample.constant) not in self._changing)

    def _with_relatives(self, samples: Sequence[Any]) -> dict[str, Any]:
        """By label. Other objects of the same classes join them, since better play may bring those up."""
        values = (each.value if isinstance(each, _Name) else each.constant for each in samples)
        seen = {id(each): each for each in values}
        classes = set(map(type, seen.values()))
        members = [each for kind in classes if issubclass(kind, enum.Enum) for each in kind]
        others = [each for each in self._constants if type(each) in classes and not callable(each)]
        for group in ([*seen.values(), *members, *others], [*seen.values()]):
            found = {label_of(each): each for each in group}
            if len(found) <= _MOST_KINDS:
                break
        return {label: found[label] for label in sorted(found)[:_MOST_KINDS]}

    def _kind(self, samples: Sequence[Any], *, is_summed: bool) -> Reader:
        things = self._with_relatives(samples)
        traits = [dict(_traits(each, "", 3)) if not isinstance(each, str) else {} for each in things.values()]
        having = collections.Counter(name for each in traits for name, amount in each.items() if amount)
        names = [name for name in having if len({each.get(name, 0) for each in traits}) > 1]
        # One that only one thing has says no more than its identity.
        names = sorted((name for name in names if having[name] > 1), key=lambda name: (-having[name], name))
        names = sorted(names[:_MOST_TRAITS])
        counts = 1 if not is_summed else len(things) if self._detail >= _COUNTS or not names else 0
        rows = tuple(tuple(each.get(name, 0.0) for name in names) for each in traits) if names else ()
        return schema.Kind(schema.Constants(tuple(things)), counts, tuple(names), rows)

    def _kinds(self, samples: Sequence[Any]) -> Kinds | None:
        """A numbering of these values, if they are of a few kinds."""
        samples = [each for each in samples if each is not None]
        if not samples:
            return None
        if all(isinstance(each, int) for each in samples):
            count = max(samples) - min(samples) + 1
            return schema.Wholes(min(samples), count) if count <= _MOST_KINDS else None
        if all(map(self._is_constant, samples)):
            return schema.Constants(tuple(self._with_relatives(samples)))
        records = [_as_record(each) for each in samples]
        return None if None in records else self._combinations(records)  # type: ignore[arg-type]

    def _combinations(self, records: Sequence[Mapping[Any, Any]]) -> schema.Combinations | None:
        """Of as few of their parts as tell them apart."""
        shared = [key for key in records[0] if all(key in each for each in records)]
        kinds = {key: found for key in shared if (found := self._kinds([each[key] for each in records]))}

        def distinct(keys: Sequence[Any]) -> int:
            return len({tuple(_identity(each[key]) for key in keys) for each in records})

        chosen: list[Any] = []
        for key in sorted(kinds, key=lambda key: -distinct([key])):
            fits = math.prod(len(kinds[each].names) for each in (*chosen, key)) <= _MOST_KINDS
            if fits and distinct([*chosen, key]) > distinct(chosen):
                chosen.append(key)
        return schema.Combinations(tuple(chosen), tuple(kinds[key] for key in chosen)) if chosen else None

    def _record(self, samples: Sequence[Any], *, is_summed: bool) -> Iterator[Reader]:
        """Objects by attribute, or tuples by entry."""
        records = [_as_record(each) or {} for each in samples]
        for key in dict.fromkeys(key for each in records for key in each):
            item = self._any([each[key] for each in records if key in each], is_summed=is_summed)
            yield schema.Attribute(key, item) if isinstance(key, str) else schema.Entry(key, item)
        joint = self._combinations(records) if is_summed and self._detail >= _COUNTS else None
        if joint and len(joint.keys) > 1:
            yield schema.Kind(joint, len(joint.names))

    def _dict(self, samples: Sequence[_Entries], *, is_summed: bool) -> Iterator[Reader]:
        by_key = collections.defaultdict(list)
        for each in samples:
            for key, value in zip(each.keys, each.values, strict=True):
                by_key[key.value if isinstance(key, _Name) and type(key.value) is str else None].append(value)
        values = [value for each in by_key.values() for value in each]
        # With names for keys and more than numbers for values, it is likely a record.
        if None not in by_key and len(by_key) <= _MOST_IN_ORDER and len(set(map(_sort_of, values)) - {None}) > 1:
            yield from (schema.Entry(key, self._any(by_key[key], is_summed=is_summed)) for key in sorted(by_key))  # type: ignore[type-var,arg-type]
        elif keys := self._kinds([key for each in samples for key in each.keys]):
            yield schema.ByKey(keys, self._any(values, is_summed=is_summed))

    def _list(self, samples: Sequence[_Entries], *, is_summed: bool) -> Iterator[Reader]:
        if sizes := [size for each in samples if (size := _array_size(each)) is not None]:
            yield schema.Row(max(sizes), schema.Number()) if is_summed else schema.Numbers(max(sizes))
            return
        items, longest = [item for each in samples for item in each.values], max(len(each.values) for each in samples)
        is_fixed = all(len(each.values) == longest for each in samples)
        is_ordered = all(each.sort is not set for each in samples)
        if is_fixed and longest > _MOST_IN_ORDER and all(each == samples[0] for each in samples):
            return  # Such as the list of all cards.
        are_numbers = all(isinstance(each, int | float) for each in items)
        are_tuples = all(each.sort is tuple for each in samples)
        if are_tuples and is_fixed and (is_summed or len(set(map(_sort_of, items))) > 1) and longest <= _MOST_SEATS:
            yield from self._record(samples, is_summed=is_summed)
            return
        are_large = any(map(self._holds_a_collection, items))  # Players, or a board's rows.
        if is_ordered and not is_summed:
            if are_numbers:
                yield schema.Numbers(longest if is_fixed else min(longest, _MOST_IN_ORDER))
            else:
                yield from self._in_order(items, longest, is_whole=is_fixed or (are_large and longest <= _MOST_SEATS))
            if (are_numbers and is_fixed) or (are_large and (is_fixed or longest <= _MOST_SEATS)):
                return
        item = self._any(items, is_summed=True)
        yield schema.Bag(schema.Together((schema.Present(), item)) if item.size else schema.Present())

    def _in_order(self, items: Sequence[Any], longest: int, *, is_whole: bool) -> Iterator[Reader]:
        if is_whole or self._detail == _ORDER:
            item = self._any(items, is_summed=False)
            yield schema.Row(longest if is_whole else min(longest, _FIRST_FEW), item)
            if not is_whole:
                yield schema.Last(item)

    def _holds_a_collection(self, sample: Any) -> bool:
        if isinstance(sample, _Object) and not self._is_constant(sample):
            return any(isinstance(each, _Entries) and each.sort is list for each in sample.attributes.values())
        return isinstance(sample, _Entries) and sample.sort is not tuple


def _array_size(sample: Any) -> int | None:
    return sample.keys[0] if isinstance(sample, _Entries) and sample.sort is np.ndarray else None


def _sort_of(sample: Any) -> object:
    return None if sample is None else int if isinstance(sample, float) else getattr(sample, "sort", type(sample))


def _as_record(sample: Any) -> Mapping[Any, Any] | None:
    if isinstance(sample, _Object):
        return sample.attributes
    return dict(enumerate(sample.values)) if isinstance(sample, _Entries) and sample.sort is tuple else None


def _identity(sample: Any) -> object:
    if isinstance(sample, _Object) and sample.constant is None:
        return tuple(map(_identity, sample.attributes.values()))
    return tuple(map(_identity, sample.values)) if isinstance(sample, _Entries) else sample


def _traits(value: Any, path: str, depth: int) -> Iterator[tuple[str, float]]:
    """A constant's numbers. A name among them counts 1, so that a bag of such constants counts each suit or colour."""
    if isinstance(value, schema.NUMBER):
        yield from [(path, float(value))] if abs(float(value)) < 1e12 else []
    elif isinstance(value, enum.Enum) and not path:
        own = {name: each for name, each in vars(value).items() if not name.endswith("_")}
        yield from _traits(own, "", depth)
    elif isinstance(value, str | enum.Enum | type | types.FunctionType):
        yield f"{path}={label_of(value)}", 1.0
    elif depth and isinstance(value, dict):
        for key, each in value.items():
            yield from _traits(each, f"{path}/{key if isinstance(key, int) else label_of(key)}", depth - 1)
    elif depth and isinstance(value, schema.COLLECTION):
        totals: collections.Counter[str] = collections.Counter()
        for place, each in enumerate(sorted(value, key=sort_key) if isinstance(value, set | frozenset) else value):
            for name, amount in _traits(each, f"{path}/{place if isinstance(each, schema.NUMBER) else ''}", depth - 1):
                totals[name] += amount  # type: ignore[assignment]
        yield from totals.items()
    elif depth and value is not None and _is_readable(value):
        yield from _traits(attributes_of(value), path, depth)
