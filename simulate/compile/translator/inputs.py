"""The inputs of a program: what may change from one call to the next with nothing compiled again."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.translator.constants import labels_of, number_type
from tabletop_balance.simulate.compile.translator.facts import Facts
from tabletop_balance.simulate.compile.translator.library.containers import FixedDict
from tabletop_balance.simulate.compile.translator.types import DTYPES, FLOAT, Array, OneOf, Tuple, Type


@dataclasses.dataclass(frozen=True)
class _Constant:
    value: Any


class Packed:
    """A value laid out in words. Keep it while it is read.

    A tuple, dict or dataclass is the address of one block, which holds its parts and theirs. So reading a cell of a
    sheet follows no chain of addresses.
    """

    def __init__(self, value: Any) -> None:
        self._value, self._parts = value, list["Packed"]()
        self._kind: Type | None = number_type(value)
        self.words: list[int] = []
        if self._kind:
            self.words = [int(np.float64(value).view(np.int64)) if self._kind.words == (FLOAT,) else int(value)]
        elif isinstance(value, np.ndarray) and value.ndim and value.dtype.name in DTYPES:
            is_contiguous = value.flags.c_contiguous
            self._kind = Array(value.dtype.name, value.ndim, is_contiguous, not value.flags.writeable, labels_of(value))
            strides = () if is_contiguous else (each // value.itemsize for each in value.strides)
            self.words = [value.ctypes.data, *value.shape, *strides]
        elif whole := _taken_apart(value):
            self._kind, self._parts = (
                Tuple((), *whole[:2], packed=True),
                [each if isinstance(each, Packed) else Packed(each) for each in whole[2]],
            )
            self._block: list[int] = [word for part in self._parts for word in part._within_block]
            self._memory = np.array(self._block, np.int64)
            self.words = [self._memory.ctypes.data]
        elif isinstance(value, _Constant):
            self._value = value.value

    @property
    def _within_block(self) -> list[int]:
        return self._block if isinstance(self._kind, Tuple) else self.words

    @functools.cached_property
    def shape(self) -> object:
        """All that code depends on. A constant counts by its repr, so a caller must vouch for any other object."""
        if isinstance(self._kind, Tuple):
            return self._kind.cls.__qualname__, self._kind.names, [part.shape for part in self._parts]
        return self._kind or repr(self._value)

    def type(self, facts: Facts) -> Type:
        if isinstance(self._kind, Tuple):
            return dataclasses.replace(self._kind, items=tuple(part.type(facts) for part in self._parts))
        return self._kind or OneOf(frozenset([facts.number(self._value)]))


def _taken_apart(value: Any) -> tuple[type, tuple[str, ...], list[Any]] | None:
    if isinstance(value, tuple):
        return type(value), getattr(value, "_fields", ()), list(tuple.__iter__(value))
    if isinstance(value, Mapping):
        return FixedDict, ("names", "entries"), [_Constant(tuple(value)), tuple(value.values())]
    if dataclasses.is_dataclass(value) and not isinstance(value, type | _Constant):
        names = tuple(each.name for each in dataclasses.fields(value))
        return type(value), names, [getattr(value, name) for name in names]
    return None
