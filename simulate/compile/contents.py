"""What some objects hold at one moment, so that a change can be noticed and undone."""

import collections
import itertools
import operator
import types
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tabletop_balance.simulate.compile.reach import ATOMS, CONTAINERS, contents_of
from tabletop_balance.simulate.compile.set_order import attributes_of, slots_of

_CODE = (type, types.FunctionType, types.ModuleType)


class Variable(NamedTuple):
    """A global, a closure's cell, or a slot of an object. What it holds is a tuple of one, or of none if unset."""

    owner: Any
    name: str

    def get(self) -> tuple[Any, ...]:
        if isinstance(self.owner, types.CellType):
            return contents_of(self.owner)
        if isinstance(self.owner, dict):
            return (self.owner[self.name],) if self.name in self.owner else ()
        return (getattr(self.owner, self.name),) if hasattr(self.owner, self.name) else ()

    def put(self, held: tuple[Any, ...]) -> None:
        name = "cell_contents" if isinstance(self.owner, types.CellType) else self.name
        if isinstance(self.owner, dict):
            self.owner.update({name: held[0]}) if held else self.owner.pop(name)
        else:
            object.__setattr__(self.owner, name, *held) if held else object.__delattr__(self.owner, name)


def parts_of(value: Any) -> Iterator[Any]:
    """The places in which an object holds things: containers, arrays, classes and variables."""
    if isinstance(value, (*CONTAINERS, np.ndarray, type)):
        yield value
    if type(value) not in CONTAINERS and not isinstance(value, np.ndarray | type):
        if hasattr(value, "__dict__"):
            yield vars(value)
        yield from (Variable(value, name) for name in slots_of(type(value)))


def parts_within(root: Any) -> list[Any]:
    """Those of an object, and of all the data that it holds."""
    parts: list[Any] = []
    seen, waiting = set(), [root]
    while waiting:
        value = waiting.pop()
        if id(value) in seen or isinstance(value, _CODE):
            continue
        seen.add(id(value))
        if isinstance(value, np.ndarray):
            parts += [value] if value.flags.writeable else []
            continue
        if isinstance(value, (*CONTAINERS, tuple, frozenset)):
            inside = value.values() if isinstance(value, dict) else value
            parts += [value] if isinstance(value, CONTAINERS) else []
        elif type(value).__module__.startswith("tabletop_balance.") or hasattr(value, "_sort_order_"):
            continue  # The table's own things, and an enum's members.
        else:
            inside = attributes_of(value).values()
            parts += parts_of(value)
        waiting += [each for each in inside if type(each) not in ATOMS]
    return parts


class Contents:
    def __init__(self, parts: Iterable[Any]) -> None:
        self._containers: list[Any] = []
        self._arrays: list[tuple[Any, Any]] = []
        self._variables: list[tuple[Variable, tuple[Any, ...]]] = []
        # Live views of the containers, so that one pass at the speed of C compares them all.
        self._views: list[Any] = []
        self._changed: dict[int, tuple[Any, list[list[Any]]]] = {}
        for part in parts:
            if isinstance(part, np.ndarray):
                self._arrays.append((part, part.copy()))
            elif isinstance(part, Variable):
                self._variables.append((part, part.get()))
            else:
                self._containers.append(part)
                self._views += _views_of(part)
        self._note_views()

    def _note_views(self) -> None:
        self._lengths = list(map(len, self._views))
        self._items = list(itertools.chain.from_iterable(self._views))

    def has_changed(self) -> bool:
        return (
            list(map(len, self._views)) != self._lengths
            or not all(map(operator.is_, itertools.chain.from_iterable(self._views), self._items))
            or any(array.tobytes() != saved.tobytes() for array, saved in self._arrays)
            or any(not _identical(variable.get(), saved) for variable, saved in self._variables)
        )

    def differs(self) -> bool:
        """Whether it means something else now. A change that was undone, or a default that was filled in, does not."""
        if not self.has_changed():
            return False
        return (
            any(not _alike(container, saved) for container, saved in self._saved())
            or any(array.tobytes() != saved.tobytes() for array, saved in self._arrays)
            or any(not _equal(variable.get(), saved) for variable, saved in self._variables)
        )

    def restore(self) -> None:
        for container, saved in self._changed.values():  # Mostly the same few change again, which spares a search.
            _refill(container, saved)
        if not self.has_changed():
            return
        for container, saved in list(self._saved()):
            if not all(map(_identical, _views_of(container), saved)):
                self._changed[id(container)] = container, saved
                _refill(container, saved)
        self._note_views()  # A set may list the same members in another order now.
        for array, copy in self._arrays:
            array[...] = copy
        for variable, held in self._variables:
            if not _identical(variable.get(), held):
                variable.put(held)

    def _saved(self) -> Iterator[tuple[Any, list[list[Any]]]]:
        items, lengths = iter(self._items), iter(self._lengths)
        for container in self._containers:
            yield container, [list(itertools.islice(items, next(lengths))) for _ in _views_of(container)]


def _views_of(container: Any) -> tuple[Any, ...]:
    held = vars(container) if isinstance(container, type) else container
    return (held.keys(), held.values()) if isinstance(held, dict | types.MappingProxyType) else (held,)


def _identical(now: Any, saved: Any) -> bool:
    return len(now) == len(saved) and all(map(operator.is_, now, saved))


def _equal(now: Any, saved: Any) -> bool:
    def same(first: Any, second: Any) -> bool:
        return first is second or (isinstance(first, int | float | str | np.generic) and bool(np.all(first == second)))

    return len(now) == len(saved) and all(map(same, now, saved))


def _alike(container: Any, saved: list[list[Any]]) -> bool:
    if isinstance(container, set):
        return container == set(saved[0])
    if not isinstance(container, dict):
        return _equal(container, saved[0])
    keys, values = saved
    fills_in = isinstance(container, collections.defaultdict | collections.Counter)
    gained = [container[key] for key in container.keys() - set(keys)]
    is_kept = all(key in container for key in keys) and _equal([container[key] for key in keys], values)
    return is_kept and not (gained and (not fills_in or any(gained)))


def _refill(container: Any, saved: list[list[Any]]) -> None:
    if isinstance(container, type):
        before = dict(zip(*saved, strict=True))
        for name in vars(container).keys() - before.keys():
            type.__delattr__(container, name)
        for name, value in before.items():
            if vars(container).get(name, before) is not value:
                type.__setattr__(container, name, value)
        return
    container.clear()
    if isinstance(container, dict):
        for key, value in zip(*saved, strict=True):
            container[key] = value
    elif isinstance(container, set):
        container.update(saved[0])
    else:
        container.extend(saved[0])
