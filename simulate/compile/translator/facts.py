"""What the translator learns of a whole program. It translates again and again, until a pass learns nothing."""

import enum
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.translator.types import NEVER, Changes, Layout, Type, join

_BY_VALUE = (bool, int, float, str, bytes, range, frozenset)


@dataclass(frozen=True)
class Raised:
    """In place of the answer of a function that was called while compiling."""

    error: Exception


class Facts:
    def __init__(self) -> None:
        self.changes = Changes()
        self.constants: list[Any] = []
        self.memo: dict[Hashable, Any] = {}
        self.fixed: list[Layout] = []  # Of the objects that exist `one_at_a_time`.
        self._numbers: dict[Hashable, int] = {}
        self._by_address: dict[int, tuple[int, object]] = {}  # Holding the object keeps its address unique.
        self._layouts: dict[Hashable, Layout] = {}
        self._types: dict[Hashable, Type] = {}

    def number(self, constant: Any) -> int:
        """Its place in `constants`. Strings, and tuples of the same things, share one."""
        if id(constant) not in self._by_address:
            key: Any = id(constant)
            if type(constant) in _BY_VALUE or isinstance(constant, np.generic):
                key = type(constant), repr(constant) if isinstance(constant, float) else constant
            elif (
                isinstance(constant, tuple)
                and not isinstance(constant, enum.Enum)
                and not hasattr(constant, "__dict__")
            ):
                key = type(constant), *map(self.number, constant)
            if key not in self._numbers:
                self._numbers[key] = len(self.constants)
                self.constants.append(constant)
            self._by_address[id(constant)] = self._numbers[key], constant
        return self._by_address[id(constant)][0]

    def answer(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls a pure function once, so that every pass meets the very same object."""
        key = function, *map(self.number, arguments)
        if key not in self.memo:
            try:
                with np.errstate(all="raise"):
                    self.memo[key] = function(*arguments)
            except Exception as error:
                self.memo[key] = Raised(error)
        return self.memo[key]

    def layout(self, site: Hashable, cls: type) -> Layout:
        if (site, cls) not in self._layouts:
            self._layouts[site, cls] = Layout(cls, self.changes)
        return self._layouts[site, cls].root

    def type_at(self, key: Hashable) -> Type:
        return self._types.get(key, NEVER)

    def widen(self, key: Hashable, kind: Type) -> None:
        self._types[key] = join(self.type_at(key), kind)
