"""A sheet as the rules read it: rows numbered from 1, and an array for each column. Row 0 is no card, and no space.

The values are inputs of compiled code, so neither an edit to a cell nor a new row compiles anything anew. Since a
string would count as a constant, compiled code knows a row's name only by its hashes.
"""

import collections
import dataclasses
import enum
import functools
import hashlib
import keyword
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.intrinsics import (
    Named,
    is_compiled,
    labelled,
    merged,
    read_only,
    while_compiling,
)
from tabletop_balance.simulate.errors import BalanceError, find_name, fold, suggestion
from tabletop_balance.simulate.options import name_of
from tabletop_balance.simulate.spreadsheets.card_cells import amounts_in, is_used
from tabletop_balance.simulate.spreadsheets.card_columns import COPIES, NAME, PLAYERS
from tabletop_balance.simulate.spreadsheets.decks import Card

ALL = "all"
AMOUNTS = "amounts"
DTYPES = {"int": np.int64, "float": np.float64, "bool": np.bool_}


class Column(NamedTuple):
    name: str
    kind: str  # "int", "float", "bool", or AMOUNTS for a whole number of each of the `resources`.
    words: tuple[str, ...] = ()  # If it holds kinds of card. They are numbered from 1.
    resources: tuple[Hashable, ...] = ()
    parts: tuple[str, ...] = ()  # The column of each resource, unless one cell holds them all.


class _UnknownColumnError(BalanceError, AttributeError):
    pass


def card_names(content: Sequence[Card]) -> list[str]:
    """In the order of their numbers."""
    return list(dict.fromkeys(card[NAME] for card in content))


def _spelling(name: object) -> str | None:
    return name_of(name) if isinstance(name, str | Named | enum.Enum) else None


@functools.lru_cache(maxsize=4096)
def _hash(text: str) -> int:
    """It is never 0."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7]) + 1


@while_compiling
def _exact_hash(name: object) -> int:
    return _hash(name_of(name)) if isinstance(name, str | Named) else 0


@while_compiling
def _folded_hash(name: object) -> int:
    spelling = _spelling(name)
    return 0 if spelling is None else _hash(fold(spelling))


class _Name(NamedTuple):
    exact: int
    folded: int

    def __eq__(self, other: object) -> bool:
        return self.exact == (other.exact if isinstance(other, _Name) else _exact_hash(other))

    def __ne__(self, other: object) -> bool:
        return not self.__eq__(other)

    def __hash__(self) -> int:
        return self.exact


TEXTS = str, _Name


@merged
def name_hash(name: object) -> int:
    """Of a text, or of a row's name in compiled code. It is 0 for anything else."""
    return name.exact if isinstance(name, _Name) else _exact_hash(name)


def is_name(value: object) -> bool:
    """An option or a setup is a number too, but not that of the row which has its name."""
    return isinstance(value, (str, Named, enum.Enum, _Name))


def _within(row: Any, count: int) -> int:
    """Our own code is compiled without checks, and a negative index does not wrap there."""
    if not -count <= row < count:
        raise IndexError(f"index {row} is out of bounds for a column of {count}")
    return int(row + count if row < 0 else row)


def _rows_picked(index: Any, count: int) -> list[int]:
    """By a list of rows, or by a truth for each."""
    if len(index) and isinstance(index[0], (bool, np.bool_)):
        if len(index) != count:
            raise IndexError("a mask has another length than the column")
        return [row for row in range(count) if index[row]]
    return [_within(row, count) for row in index]


@dataclass(frozen=True, eq=False)
class _Names:
    hashes: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, row: int) -> _Name:
        row = _within(row, len(self))
        return _Name(self.hashes[row, 0], self.hashes[row, 1])

    def __iter__(self) -> Iterator[_Name]:
        for row in range(len(self)):
            yield self[row]


@functools.cache
@while_compiling
def _named(words: str) -> tuple[Named, ...]:
    names = tuple(words.split("/"))
    return tuple(Named(*each, among=names) for each in enumerate(names))


@while_compiling
def _number_among(words: str, kind: object) -> int:
    names = words.split("/")
    return names.index(name_of(kind)) if name_of(kind) in names else -1


@dataclass(frozen=True, eq=False)
class Kinds(NDArrayOperatorsMixin):
    """A column of kinds. It serves as an array of their numbers, and each entry also equals its name."""

    numbers: NDArray[np.int64]
    words: str  # Parted by slashes, the blank first. As one string they are one constant.

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, (int, np.integer)):
            return _named(self.words)[self.numbers[_within(row, len(self))]]
        if is_compiled() and isinstance(row, (np.ndarray, list)):
            return np.array([self.numbers[each] for each in _rows_picked(row, len(self))])
        return self.numbers[row]

    def __iter__(self) -> Iterator[Named]:
        for number in self.numbers:
            yield _named(self.words)[number]

    def __eq__(self, kind: Any) -> Any:
        return self.numbers == (_number_among(self.words, kind) if isinstance(kind, str | Named) else kind)

    def __ne__(self, kind: Any) -> Any:
        return ~self.__eq__(kind)

    __hash__ = None  # type: ignore[assignment]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.numbers, dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*(each.numbers if each is self else each for each in inputs), **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.numbers, name)


@dataclass(frozen=True, eq=False)
class Rows:
    """What cards and boards share. `of` makes a subclass that has a field for each column."""

    noun: ClassVar[str]
    _hashes: NDArray[np.int64]  # By row: a `_Name`.
    _slots: NDArray[np.int64]  # An open-addressed table of folded hashes, each with its row.

    @classmethod
    def of(cls, file: str, names: Sequence[str], columns: Mapping[str, object], **own: object) -> Self:
        """`own` are the other fields of the class."""
        every = (f"no {cls.noun}", *names)
        hashes = [(_exact_hash(name), _folded_hash(name)) for name in every]
        slots = [(0, 0)] * (2 << len(names).bit_length())
        for row, (_, key) in enumerate(hashes[1:], 1):
            slot = key
            while slots[slot % len(slots)][0]:
                slot += 1
            slots[slot % len(slots)] = key, row
        tables = (read_only(np.array(each, np.int64)) for each in (hashes, slots))
        rows: Self = _with_fields(cast(Hashable, cls), tuple(columns))(*tables, **own, **columns)
        # No fields, so compiled code does not see them.
        vars(rows).update(_file=file, _names=every, _rows={name: row for row, name in enumerate(names, 1)})
        return rows

    @property
    def all(self) -> range:
        return range(1, len(self._hashes))

    @property
    def name(self) -> Any:
        if is_compiled():
            return _Names(self._hashes)
        return self._names

    def __len__(self) -> int:
        return len(self._hashes) - 1

    def __iter__(self) -> Iterator[int]:
        return iter(self.all)

    def __contains__(self, name: object) -> bool:
        if is_name(name):
            return self._find(name) > 0
        return name in self.all

    def __getitem__(self, name: object) -> int:
        row = self._find(name)
        if not row:
            raise self._unknown(name)
        return row

    def _find(self, name: object) -> int:
        if not is_compiled() and isinstance(name, str) and name in self._rows:
            return int(self._rows[name])
        slot = key = name.folded if isinstance(name, _Name) else _folded_hash(name)
        last = len(self._slots) - 1
        while self._slots[slot & last, 0] not in (key, 0):
            slot += 1
        return int(self._slots[slot & last, 1])

    def _unknown(self, name: object) -> BalanceError:
        noun, spelling = self.noun, _spelling(name)
        if spelling is None:
            return BalanceError(f'a {noun} is read by column, as in .cost[{noun}], or found by name, as in ["Rome"]')
        try:
            find_name(spelling, self._rows, noun)
        except BalanceError as error:
            return BalanceError(f"{self._file} has an {error}")
        raise AssertionError(name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        known, plural = [each for each in dir(self) if not each.startswith("_")], f"{self.noun}s"
        if kinds := [f"{plural}.{each}" for each in known if each.endswith(f"_{name}")]:
            raise _UnknownColumnError(f'the {plural} have no plain "{name}". Write {" or ".join(kinds)}')
        hint = suggestion(name, (each for each in known if each not in ("noun", "of")))
        raise _UnknownColumnError(f'the {plural} have no "{name}". {hint} A column must be listed in columns=[...]')


@functools.cache
def _with_fields(base: Any, names: tuple[str, ...]) -> Any:
    return dataclasses.make_dataclass(base.__name__, names, bases=(base,), frozen=True, eq=False)


@dataclass(frozen=True, eq=False)
class Cards(Rows):
    noun: ClassVar[str] = "card"
    qty: NDArray[np.int64]


def cards_of(columns: Sequence[Column], content: Sequence[Card], players: int, file: str) -> Cards:
    rows = {card[NAME]: card for card in content}
    copies = dict.fromkeys(rows, 0)
    for card in content:
        copies[card[NAME]] += card[COPIES] * is_used(card.get(PLAYERS, ""), players)
    qty = _array(list(copies.values()), "int")
    return Cards.of(file, list(rows), column_values(columns, list(rows.values())), qty=qty)


def attributes(columns: Sequence[Column]) -> tuple[tuple[str, str], ...]:
    """The name and kind of each array that these columns make."""
    words = [(name, "bool") for name in _kind_names(columns).values()]
    return *((column.name, column.kind) for column in columns), *words


def _kind_names(columns: Sequence[Column]) -> dict[tuple[str, str], str]:
    """By column and kind: `red`, or `gives_red` where a column or a kind in another column is also called red.

    "dark red" becomes `dark_red`. A kind that Python cannot take as a name, such as "7", always has its column's.
    """
    kinds = {(column.name, kind): _as_word(kind) for column in columns for kind in column.words}
    uses = collections.Counter([ALL, NAME, COPIES, *(column.name for column in columns), *kinds.values()])
    return {
        (column, kind): word if uses[word] == 1 and _is_attribute(word) else f"{column}_{word}"
        for (column, kind), word in kinds.items()
    }


def _as_word(kind: str) -> str:
    """A symbol goes by its number in Unicode, so that "♠" and "♥" stay apart."""
    return "".join(each if f"_{each}".isidentifier() else "_" if each in " -" else f"_{ord(each):x}" for each in kind)


def _is_attribute(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word) and not word.startswith("_")


def amounts_of(column: Column, card: Card) -> list[int]:
    """By resource."""
    if column.parts:
        return [card[part] for part in column.parts]
    found = amounts_in(card[column.name])
    return [found.get(name_of(resource), 0) for resource in column.resources]


def column_values(columns: Sequence[Column], rows: Sequence[Card]) -> dict[str, Any]:
    """By attribute."""
    values: dict[str, Any] = {}
    for column in columns:
        if column.words:
            firsts = [("", *column.words).index(row[column.name].split("/")[0]) for row in rows]
            values[column.name] = Kinds(_array(firsts, "int"), "/".join(["", *column.words]))
        elif column.kind == AMOUNTS:
            amounts = np.array([[0] * len(column.resources), *(amounts_of(column, row) for row in rows)], np.int64)
            values[column.name] = labelled(read_only(amounts), (None, column.resources))
        else:
            values[column.name] = _array([row[column.name] for row in rows], column.kind)
    for (name, word), attribute in _kind_names(columns).items():
        values[attribute] = _array([word in row[name].split("/") for row in rows], "bool")
    return values


def _array(values: Sequence[object], kind: str) -> NDArray[Any]:
    return read_only(np.array([0, *values], DTYPES[kind]))
