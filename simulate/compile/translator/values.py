"""A value as the translator holds it, and the ways in which translating one can fail."""

from itertools import zip_longest
from typing import Any

from tabletop_balance.simulate.compile.translator.types import NEVER, Lazy, Tuple, Type

UNKNOWN: Any = type("Unknown", (), {})()
UNBOUND: Any = type("Unbound", (), {})()  # The constant that a variable or attribute holds before it has a value.


class Value:
    """`words` are LLVM operands. A constant is `known`, and a tuple may keep its `parts`, so that theirs stay known."""

    __slots__ = ("known", "parts", "type", "words")

    def __init__(
        self, kind: Type, words: tuple[str, ...] = (), known: Any = UNKNOWN, parts: "tuple[Value, ...] | None" = None
    ) -> None:
        self.type: Any = kind
        self.words, self.known, self.parts = words, known, parts

    @property
    def word(self) -> str:
        return self.words[0]

    @property
    def is_known(self) -> bool:
        return self.known is not UNKNOWN


NO_VALUE = Value(NEVER)


def lazy(content: object) -> Value:
    return Value(Lazy(content))


def content_of(value: Value) -> Any:
    return value.type.content if isinstance(value.type, Lazy) else None


def tuple_of(parts: "list[Value] | tuple[Value, ...]", cls: type = tuple) -> Value:
    if any(part.type is NEVER for part in parts):
        return NO_VALUE
    kind = Tuple(tuple(part.type for part in parts), cls, getattr(cls, "_fields", ()))
    return Value(kind, tuple(word for part in parts for word in part.words), parts=tuple(parts))


def shape_of(array: Value) -> tuple[str, ...]:
    """An axis with labels has a length that is known while compiling, so loops along it can be unrolled."""
    lengths = array.words[1 : 1 + array.type.ndim]
    if not array.type.labels:
        return lengths
    return tuple(str(len(names)) if names else each for each, names in zip_longest(lengths, array.type.labels))


class UnsupportedError(Exception):
    """Python can do it, and compiled code cannot."""

    def __init__(self, problem: str, cure: str = "") -> None:
        self.problem, self.cure = problem, cure


class RaisesError(Exception):
    """Python raises here, whenever it gets here with values of these types."""
