"""How any view becomes numbers. A schema is a tree of readers, which is stored with a learned player.

A reader adds to `size` numbers, which start at 0, and passes over a value of a kind that it does not expect. To the
translator a reader is a constant, so `write` compiles wherever the view does. `inference.py` finds the readers.
"""

import collections
import dataclasses
import enum
import math
import types
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.compile.intrinsics import is_compiled, unrolled, while_compiling
from tabletop_balance.simulate.compile.set_order import sort_key

PADDING = -1  # Fills a sequence that is shorter than its field.
WHOLE = (int, np.integer, np.bool_)
NUMBER = (*WHOLE, float, np.floating)
ORDERED = (list, tuple, np.ndarray, collections.deque)
COLLECTION = (*ORDERED, set, frozenset)
UNKNOWN = -1  # The place of a value that is none of the known kinds.

Out = NDArray[np.floating[Any]]
Fields = Iterator[tuple[str, int]]  # Names, each with its count of numbers. Trainings are matched by these names.

_MOST_LABELS, _LARGEST = 100_000, 10_000
_labels: dict[int, tuple[object, str]] = {}  # By id. Holding the object keeps that unique.


def label_of(constant: Any) -> str:
    """What a constant is known by in any process. An object has its name, if any, and a digest of what it holds."""
    if isinstance(constant, enum.Enum):
        return str(constant._name_)
    if isinstance(constant, str):
        return constant
    if isinstance(constant, type | types.FunctionType):
        return constant.__qualname__
    if id(constant) not in _labels:
        if len(_labels) > _MOST_LABELS:
            _labels.clear()
        name = getattr(constant, "name", None)
        label = f"{name if isinstance(name, str) else ''} #{digest(sort_key(constant))[:8]}"
        _labels[id(constant)] = constant, label
    return _labels[id(constant)][1]


@dataclass(frozen=True)
class Constants:
    """Kinds that go by identity: names, an enum's members, or objects that were made before any game."""

    names: tuple[str, ...]

    @cached_property
    def _places(self) -> dict[str, int]:
        """A card whose numbers have been edited is still known by its name."""
        by_name = {name.rpartition(" #")[0]: place for place, name in enumerate(self.names)}
        return {name: place for name, place in by_name.items() if name} | {n: p for p, n in enumerate(self.names)}

    def place(self, value: Any) -> int:
        if value is None or isinstance(value, (*NUMBER, *COLLECTION, dict)):
            return UNKNOWN
        return _place_among(self, value)


@while_compiling
def _place_among(kinds: Constants, constant: Any) -> int:
    label = label_of(constant)
    place = kinds._places.get(label)
    return kinds._places.get(label.rpartition(" #")[0], UNKNOWN) if place is None else place


@dataclass(frozen=True)
class Wholes:
    """Kinds that are small whole numbers."""

    low: int
    count: int

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, range(self.low, self.low + self.count)))

    def place(self, value: Any) -> int:
        if isinstance(value, WHOLE):
            place = int(value) - self.low
            return place if 0 <= place < self.count else UNKNOWN
        return UNKNOWN


@dataclass(frozen=True)
class Combinations:
    """Kinds that go by some attributes or entries together, as a card's suit and rank do."""

    keys: tuple[str | int, ...]
    parts: tuple["Kinds", ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        names = [""]
        for part in self.parts:
            names = [f"{earlier}/{name}" for earlier in names for name in part.names]
        return tuple(names)

    def place(self, value: Any) -> int:
        total = 0
        for key, part in unrolled(zip(self.keys, self.parts)):  # noqa: B905
            place = UNKNOWN
            if isinstance(key, str):
                if hasattr(value, key):
                    place = part.place(getattr(value, key))
            elif isinstance(value, tuple) and key < len(value):
                place = part.place(value[key])
            if place == UNKNOWN:
                return UNKNOWN
            total = total * len(part.names) + place
        return total


Kinds = Constants | Wholes | Combinations


class Reader:
    @cached_property
    def size(self) -> int:
        return sum(length for _, length in self.fields(""))

    def fields(self, path: str) -> Fields:
        raise NotImplementedError

    def write(self, value: Any, out: Out, at: int) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Number(Reader):
    def fields(self, path: str) -> Fields:
        yield path, 1

    def write(self, value: Any, out: Out, at: int) -> None:
        if isinstance(value, NUMBER):
            out[at] += value


@dataclass(frozen=True)
class Present(Reader):
    """1 for anything but None. In a bag it counts the entries."""

    def fields(self, path: str) -> Fields:
        yield f"{path}.(count)", 1

    def write(self, value: Any, out: Out, at: int) -> None:
        if value is not None:
            out[at] += 1


@dataclass(frozen=True)
class Numbers(Reader):
    """A sequence or table of numbers as it stands, cut or padded to one length."""

    length: int

    def fields(self, path: str) -> Fields:
        yield path, self.length

    def write(self, value: Any, out: Out, at: int) -> None:
        write_numbers(value, out, at, self.length)


def write_numbers(value: Any, out: Out, at: int, length: int) -> None:
    end = at + length
    if isinstance(value, np.ndarray):
        flat = value.ravel()
        count = min(len(flat), length)
        out[at : at + count] = flat[:count]
        at += count
    else:
        at = _copied(value, out, at, end)
    for place in range(at, end):
        out[place] = PADDING


def _copied(value: Any, out: Out, at: int, end: int) -> int:
    """Where the next number goes."""
    if isinstance(value, ORDERED):
        for each in value:
            at = _copied(each, out, at, end)
        return at
    if at < end:
        out[at] = value if isinstance(value, NUMBER) else PADDING
        return at + 1
    return at


@dataclass(frozen=True)
class Kind(Reader):
    """Which of some kinds a value is, as one number or with a count for each, and then the traits of that kind."""

    kinds: Kinds
    counts: int  # 1 for the kind's number, the number of kinds for a count of each, or 0 for neither.
    traits: tuple[str, ...] = ()
    rows: tuple[tuple[float, ...], ...] = ()  # By kind and trait.

    @cached_property
    def table(self) -> Out:
        return np.array(self.rows, np.float64).reshape(len(self.kinds.names) if self.traits else 0, len(self.traits))

    def fields(self, path: str) -> Fields:
        kinds = ["(kind)"] * self.counts if self.counts <= 1 else [f"is {name}" for name in self.kinds.names]
        yield from ((f"{path}.{name}", 1) for name in (*kinds, *(f"has {trait}" for trait in self.traits)))

    def write(self, value: Any, out: Out, at: int) -> None:
        place = self.kinds.place(value)
        if place == UNKNOWN:
            return
        if self.counts == 1:
            out[at] += place + 1
        elif self.counts:
            out[at + place] += 1
        if not self.traits:
            return
        if is_compiled():
            for trait in range(len(self.traits)):
                out[at + self.counts + trait] += self.table[place, trait]
        else:
            out[at + self.counts : at + self.size] += self.table[place]


@dataclass(frozen=True)
class Attribute(Reader):
    name: str
    item: Reader

    def fields(self, path: str) -> Fields:
        return self.item.fields(f"{path}.{self.name}")

    def write(self, value: Any, out: Out, at: int) -> None:
        if hasattr(value, self.name):
            self.item.write(getattr(value, self.name), out, at)


@dataclass(frozen=True)
class Entry(Reader):
    """One entry of a dict or tuple whose entries are of different sorts."""

    key: str | int
    item: Reader

    def fields(self, path: str) -> Fields:
        return self.item.fields(f"{path}.[{self.key}]")

    def write(self, value: Any, out: Out, at: int) -> None:
        if isinstance(self.key, str):
            if isinstance(value, dict) and self.key in value:
                self.item.write(value[self.key], out, at)
        elif isinstance(value, ORDERED) and self.key < len(value):
            self.item.write(value[self.key], out, at)


@dataclass(frozen=True)
class ByKey(Reader):
    """A dict, with room for each of its known keys."""

    keys: Kinds
    item: Reader

    def fields(self, path: str) -> Fields:
        return (field for name in self.keys.names for field in self.item.fields(f"{path}.{{{name}}}"))

    def write(self, value: Any, out: Out, at: int) -> None:
        if isinstance(value, dict):
            for key, each in value.items():
                place = self.keys.place(key)
                if place != UNKNOWN:
                    self.item.write(each, out, at + place * self.item.size)


@dataclass(frozen=True)
class Row(Reader):
    """The first entries of a sequence, each in its own place."""

    length: int
    item: Reader

    def fields(self, path: str) -> Fields:
        return (field for place in range(self.length) for field in self.item.fields(f"{path}.{place}"))

    def write(self, value: Any, out: Out, at: int) -> None:
        if isinstance(value, ORDERED):
            for place, each in enumerate(value):
                if place < self.length:
                    self.item.write(each, out, at + place * self.item.size)


@dataclass(frozen=True)
class Last(Reader):
    """The end of a sequence, such as the top of a discard pile."""

    item: Reader

    def fields(self, path: str) -> Fields:
        return self.item.fields(f"{path}.(last)")

    def write(self, value: Any, out: Out, at: int) -> None:
        if isinstance(value, ORDERED) and len(value):
            self.item.write(value[len(value) - 1], out, at)


@dataclass(frozen=True)
class Bag(Reader):
    """The entries of a collection added up, whatever their order."""

    item: Reader

    def fields(self, path: str) -> Fields:
        return self.item.fields(f"{path}.(all)")

    def write(self, value: Any, out: Out, at: int) -> None:
        if isinstance(value, COLLECTION):
            for each in value:
                self.item.write(each, out, at)


@dataclass(frozen=True)
class Together(Reader):
    """Several readings of one value, side by side."""

    parts: tuple[Reader, ...]

    def fields(self, path: str) -> Fields:
        return (field for part in self.parts for field in part.fields(path))

    def write(self, value: Any, out: Out, at: int) -> None:
        for part in unrolled(self.parts):
            part.write(value, out, at)
            at += part.size


def write_view(view: Any, readers: tuple[Reader | None, ...], lengths: Any) -> NDArray[np.float32]:
    """`lengths` says how many numbers each field gets. One that has no reader holds numbers, which stay as they are."""
    size = 0
    for place in range(len(view)):
        size += lengths[place]
    # Sums are made in 64 bits, where Python and compiled code round alike.
    out: Any = np.zeros(size, np.float64 if readers else np.float32)
    at = 0
    for place, value in unrolled(enumerate(view)):
        reader = readers[place] if readers else None
        if reader is None:
            write_numbers(value, out, at, lengths[place])
        else:
            reader.write(value, out, at)
        at += lengths[place]
    return out.astype(np.float32) if readers else out  # type: ignore[no-any-return]


_CLASSES: dict[str, Any] = {each.__name__: each for each in (Constants, Wholes, Combinations, *Reader.__subclasses__())}


def to_json(part: Any) -> Any:
    if dataclasses.is_dataclass(part):
        return {type(part).__name__: [to_json(getattr(part, each.name)) for each in dataclasses.fields(part)]}
    return list(map(to_json, part)) if isinstance(part, tuple) else part


def from_json(stored: Any) -> Any:
    """Compiled code trusts the result, so what could lead it outside its numbers is a ValueError."""
    if not isinstance(stored, dict):
        return tuple(map(from_json, stored)) if isinstance(stored, list) else stored
    ((name, values),) = stored.items()
    part = _CLASSES[name](*map(from_json, values))
    sizes = [getattr(part, each, 0) for each in ("length", "count", "counts")]
    keys = part.keys if isinstance(part, Combinations) else [getattr(part, "key", 0)]
    sizes += [key for key in keys if not isinstance(key, str)]
    if not all(type(each) is int and 0 <= each <= _LARGEST for each in sizes):
        raise ValueError
    if isinstance(part, Kind) and (
        part.counts not in (0, 1, len(part.kinds.names)) or not math.isfinite(part.table.sum())
    ):
        raise ValueError
    return part
