"""One order for the members of a set. Python's own hangs on hashes and addresses, which differ between processes."""

import contextlib
import enum
import numbers
import types
from typing import Any

_DEPTH = 3  # How far into an object's attributes the order looks.


def sort_key(value: Any, depth: int = _DEPTH) -> tuple[Any, ...]:
    """Numbers, strings and tuples sort as usual, an enum's members by name, and other objects by their attributes."""
    if isinstance(value, numbers.Real):
        return 0, value
    if isinstance(value, str):
        return 1, value
    if isinstance(value, enum.Enum):
        return 2, type(value).__name__, str(value.name)
    if isinstance(value, tuple | list):
        inner = depth - isinstance(value, list)
        return 3, [sort_key(each, inner) for each in value] if depth > 0 else []
    if isinstance(value, set | frozenset):
        return 4, sorted(sort_key(each, depth - 1) for each in value) if depth > 0 else []
    if isinstance(value, dict):
        return sort_key(list(value.items()), depth)
    if isinstance(value, bytes) or hasattr(value, "tobytes"):
        return 5, bytes(value) if isinstance(value, bytes) else value.tobytes()
    if isinstance(value, type | types.FunctionType):
        return 6, value.__qualname__, getattr(getattr(value, "__code__", None), "co_firstlineno", 0)
    attributes = attributes_of(value).values() if depth > 0 else ()
    return 7, type(value).__name__, [sort_key(each, depth - 1) for each in attributes]


def attributes_of(value: Any) -> dict[str, Any]:
    """An object's own, those in slots too."""
    found = dict(getattr(value, "__dict__", ()))
    for name in slots_of(type(value)):
        with contextlib.suppress(AttributeError):
            found[name] = getattr(value, name)
    return found


def slots_of(kind: type) -> list[str]:
    owners = (vars(each) for each in kind.__mro__ if "__slots__" in vars(each))
    return [name for own in owners for name, each in own.items() if isinstance(each, types.MemberDescriptorType)]
