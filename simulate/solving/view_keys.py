"""A number for a view, which is the same in plain Python and in any compiled program.

Two views may share one, as where floats are very near. That only asks more of a solution, which must then suit both.
"""

import dataclasses
import enum
import inspect
from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import unrolled, while_compiling
from tabletop_balance.simulate.compile.reach import is_designers, names_in
from tabletop_balance.simulate.game.values import NUMBERS, WHOLES, is_whole, listed
from tabletop_balance.simulate.spreadsheets.card_values import TEXTS, name_hash

# Only the low 63 bits are kept, on which Python's whole numbers and a machine's agree.
_BITS, _FACTOR = 2**63 - 1, 0x2545F4914F6CDD1D
_DEEPEST = 4  # Of objects within objects, since they may refer to each other.
_STEPS, _LARGEST = 2.0**20, 2.0**62


def view_key(known: tuple[Any, ...]) -> int:
    """For all that a seat knows, of which the last is its view. It is odd, so never 0."""
    key = value_key(known[:-1])
    for field in unrolled(known[-1]):  # Compiled, each field then keeps its own type.
        key = mixed(key, value_key(field))
    return mixed(key, 0) | 1


def value_key(value: Any) -> int:
    return _key(value, _DEEPEST)


def mixed(key: int, more: int) -> int:
    product = ((key ^ key >> 32) + more + 1) * _FACTOR & _BITS
    return product ^ product >> 29


def _key(value: Any, depth: int) -> int:
    if value is None:
        return _FACTOR
    if isinstance(value, NUMBERS):
        return _number(value)
    if isinstance(value, enum.Enum):
        return name_hash(value.name)
    if isinstance(value, TEXTS):
        return name_hash(value)
    key = 0
    if isinstance(value, Mapping):  # In any order.
        for name, each in value.items():
            key = key + mixed(mixed(0, _key(name, depth)), _key(each, depth)) & _BITS
    elif isinstance(value, (set, frozenset)):
        for each in value:
            key = key + mixed(0, _key(each, depth)) & _BITS
    elif isinstance(value, (tuple, list, range, np.ndarray, deque)):
        for each in listed(value):
            key = mixed(key, _key(each, depth))
    elif depth:
        for name in unrolled(_attributes(type(value))):
            key = mixed(key, _key(getattr(value, name, None), depth - 1))
    return key


def _number(value: Any) -> int:
    if isinstance(value, WHOLES) or is_whole(value):
        return int(value) & _BITS
    scaled = float(value) * _STEPS
    return mixed(int(scaled) & _BITS if abs(scaled) < _LARGEST else int(scaled > 0), 0)


@while_compiling
def _attributes(cls: type) -> tuple[str, ...]:
    """Those of a designer's class: its fields, and whatever its methods set."""
    methods = (each for base in cls.__mro__ if is_designers(base) for each in vars(base).values())
    stored = {name for each in filter(inspect.isfunction, methods) for name in names_in(each.__code__, "STORE_ATTR")}
    fields = {each.name for each in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else set()
    return tuple(sorted(stored | fields)) if is_designers(cls) else ()
