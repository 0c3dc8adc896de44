"""The types that the translator infers. A value of a type is held in a few machine *words*, each of an LLVM type."""

import functools
import itertools
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeGuard

BOOL, INT, FLOAT = "i1", "i64", "double"
POINTER = "ptr"
WORD_BYTES = 8
_RANKS = (BOOL, INT, FLOAT)


class Type:
    @property
    def words(self) -> tuple[str, ...]:
        return ()

    @property
    def family(self) -> Hashable:
        """Two types of one family join into a third of it. Others join into a union."""
        return self

    @property
    def is_storable(self) -> bool:
        """Whether its words are all there is to it, so that it can be kept in memory."""
        return True

    def widened(self, other: Any) -> "Type":
        return self


@dataclass(frozen=True)
class Opaque(Type):
    name: str


# Of a value that never comes to be: what follows a stop, or an entry of a list to which nothing is known to be added.
NEVER = Opaque("never")
TEXT = Opaque("text")  # A string that is made in play. It can be passed around, but not read.
CLASH = Opaque("clash")  # Of a variable that may hold a function or generator, or something else.


@dataclass(frozen=True)
class Number(Type):
    kind: str
    dtype: str = ""  # If it may be one of NumPy's scalars.
    may_be_whole: bool = False  # A float here, where Python may have an int.

    @property
    def words(self) -> tuple[str, ...]:
        return (self.kind,)

    @property
    def family(self) -> Hashable:
        return Number

    def widened(self, other: "Number") -> Type:
        kind = max(self.kind, other.kind, key=_RANKS.index)
        dtypes = [each.dtype for each in (self, other) if each.dtype and each.kind == kind]
        dtype = min(dtypes, key=_narrowness) if dtypes else (self.dtype or other.dtype) and DEFAULT_DTYPES[kind]
        mixed = kind == FLOAT and (self.kind != other.kind or self.may_be_whole or other.may_be_whole)
        return Number(kind, dtype, mixed)


DEFAULT_DTYPES = {BOOL: "bool", INT: "int64", FLOAT: "float64"}
# How each is held in an array.
DTYPES = {"bool": "i8", "float64": FLOAT, "float32": "float", "int64": INT}
DTYPES |= {f"{sign}int{bits}": f"i{bits}" for bits in (32, 16, 8) for sign in ("u", "")}
PYTHON_BOOL, PYTHON_INT, PYTHON_FLOAT = Number(BOOL), Number(INT), Number(FLOAT)


def _narrowness(dtype: str) -> int:
    """Whole numbers are checked against the narrowest range that they may have. Floats keep the most digits."""
    return list(DTYPES).index(dtype) * (1 if "float" in dtype else -1)


def scalar_of(dtype: str) -> Number:
    return Number(BOOL if dtype == "bool" else FLOAT if "float" in dtype else INT, dtype)


@dataclass(frozen=True)
class OneOf(Type):
    """One of some constants, each known by its number in `Facts.constants`."""

    numbers: frozenset[int]

    @property
    def words(self) -> tuple[str, ...]:
        return (INT,) * (len(self.numbers) > 1)

    @property
    def family(self) -> Hashable:
        return OneOf

    def widened(self, other: "OneOf") -> Type:
        return self if other.numbers <= self.numbers else OneOf(self.numbers | other.numbers)


@dataclass(frozen=True)
class Tuple(Type):
    """Its items' words in a row. One that is `packed` is an input, and is only the address of those."""

    items: tuple[Type, ...]
    cls: type = tuple
    names: tuple[str, ...] = ()
    packed: bool = False

    @functools.cached_property
    def words(self) -> tuple[str, ...]:
        return (POINTER,) if self.packed else tuple(word for item in self.items for word in item.words)

    @functools.cached_property
    def offsets(self) -> tuple[int, ...]:
        """In bytes: where each item of a packed one lies, and then its size. Packed items lie within it."""
        sizes = (item.offsets[-1] if is_packed(item) else WORD_BYTES * len(item.words) for item in self.items)
        return tuple(itertools.accumulate(sizes, initial=0))

    @property
    def family(self) -> Hashable:
        return self if self.packed else (self.cls, len(self.items))

    @property
    def is_storable(self) -> bool:
        return all(item.is_storable for item in self.items)

    def widened(self, other: "Tuple") -> Type:
        return replace(self, items=tuple(map(join, self.items, other.items)))


def is_packed(kind: Type) -> TypeGuard[Tuple]:
    return isinstance(kind, Tuple) and kind.packed


@dataclass(frozen=True)
class Array(Type):
    """The address of its first entry, its shape, and unless it is contiguous, its strides in entries."""

    dtype: str
    ndim: int
    is_contiguous: bool = True
    is_read_only: bool = False
    labels: tuple[tuple[Hashable, ...] | None, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return POINTER, *(INT,) * self.ndim * (2 - self.is_contiguous)

    @property
    def family(self) -> Hashable:
        return Array, self.dtype, self.ndim, self.labels

    def widened(self, other: "Array") -> Type:
        contiguous, read_only = self.is_contiguous and other.is_contiguous, self.is_read_only or other.is_read_only
        return replace(self, is_contiguous=contiguous, is_read_only=read_only)


@dataclass(frozen=True)
class Record(Type):
    """The address of memory with a NumPy layout."""

    layout: Any

    @property
    def words(self) -> tuple[str, ...]:
        return (POINTER,)


class Changes:
    """Counts what has been learned. A pass that learns nothing has made sound code."""

    count = 0


class Layout:
    """The fields of the objects that are made at one place. Where two such objects meet, their layouts are unified."""

    _serials = itertools.count()

    def __init__(self, cls: type, changes: Changes) -> None:
        self.cls, self.fields, self._changes = cls, dict[str, Type](), changes
        self.serial, self._parent = next(self._serials), self

    @property
    def root(self) -> "Layout":
        layout = self
        while layout._parent is not layout:
            layout = layout._parent
        self._parent = layout
        return layout

    def widen(self, name: str, kind: Type) -> Type:
        """Makes a field able to hold this type too, and gives its type."""
        before = self.root.fields.get(name)
        joined = kind if before is None else join(before, kind)
        fields = self.root.fields  # Joining may have unified this very layout.
        joined = join(fields[name], joined) if name in fields and fields[name] is not before else joined
        if fields.get(name) != joined:
            fields[name] = joined
            self._changes.count += 1
        return joined

    def unify(self, other: "Layout") -> None:
        older, newer = sorted((self.root, other.root), key=lambda each: each.serial)
        if older is not newer:
            newer._parent = older
            self._changes.count += 1
            for name, kind in list(newer.fields.items()):
                older.widen(name, kind)

    def offset(self, name: str | None = None) -> int:
        """In bytes. With no name, the size of the whole."""
        before = itertools.takewhile(lambda field: field[0] != name, self.root.fields.items())
        return WORD_BYTES * sum(len(kind.words) for _, kind in before)


@dataclass(frozen=True, eq=False)
class Object(Type):
    """The address of something on the heap: an instance of a class, or a list, dict or set."""

    layout: Layout

    @property
    def cls(self) -> type:
        return self.layout.cls

    @property
    def words(self) -> tuple[str, ...]:
        return (POINTER,)

    @property
    def family(self) -> Hashable:
        return self.layout.cls

    def widened(self, other: "Object") -> Type:
        self.layout.unify(other.layout)
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Object) and self.layout.root is other.layout.root

    def __hash__(self) -> int:
        return self.layout.root.serial


@dataclass(frozen=True, eq=False)
class Lazy(Type):
    """A closure, generator, bound method or slice. Only the translator holds it. It is compiled where it is used."""

    content: Any

    @property
    def is_storable(self) -> bool:
        return False


@dataclass(frozen=True)
class Union(Type):
    """A word that says which of these it is, and then the words of each."""

    choices: tuple[Type, ...]

    @functools.cached_property
    def words(self) -> tuple[str, ...]:
        return INT, *(word for choice in self.choices for word in choice.words)


def choices_of(kind: Type) -> tuple[Type, ...]:
    return kind.choices if isinstance(kind, Union) else () if kind is NEVER else (kind,)


def join(first: Type, second: Type) -> Type:
    """The least type that holds both. It is `first` itself, if that will do."""
    if first is second or second is NEVER or first == second:
        return first
    if first is NEVER:
        return second
    if CLASH in (first, second) or not (first.is_storable and second.is_storable):
        return CLASH
    choices = list(choices_of(first))
    for new in choices_of(second):
        place = place_among(choices, new)
        if place is None:
            choices.append(new)
        else:
            choices[place] = choices[place].widened(new)
    return choices[0] if len(choices) == 1 else Union(tuple(choices))


def place_among(choices: Iterable[Type], kind: Type) -> int | None:
    return next((place for place, choice in enumerate(choices) if choice.family == kind.family), None)


def join_all(kinds: Iterable[Type]) -> Type:
    nothing: Type = NEVER
    return functools.reduce(join, kinds, nothing)
