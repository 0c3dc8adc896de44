"""The classes of a designer's constants. Compiled code sees only the number or tuple inside one."""

import enum
import inspect
import sys
from typing import Any, NoReturn

import numpy as np

from tabletop_balance.simulate.compile.causes import CONSTANT
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.strategy import place_of

_FOR_PRINTING = ("__repr__", "__str__", "__format__", "__annotate__", "__annotate_func__")
# An enum's members are made before any game.
_FOR_MAKING_MEMBERS = ("__init__", "__new__", "__new_member__", "_new_member_", "_generate_next_value_")


class ConstantList(list[Any]):
    """A list from outside a function, in plain play. One game must not change it for the next."""

    def _refuse(self, *_arguments: object, **_keywords: object) -> NoReturn:
        raise BalanceError(CONSTANT)

    append = extend = insert = remove = pop = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return ConstantList, (list(self),)


class ListAsTuple(tuple[Any, ...]):
    """The same in compiled play, since Numba reads no constant lists."""

    __slots__ = ()


def refuse_own_operators(value: object) -> None:
    """Refuses a number, enum, tuple or array, or a class of them, that has its own idea of `+`, `==` or the like."""
    kind = value if isinstance(value, type) else type(value)
    if kind is ConstantList or not issubclass(kind, int | float | str | tuple | list | np.ndarray | enum.Enum):
        return
    standard = [each for each in kind.__mro__ if each.__module__ in ("builtins", "enum", "numpy")]
    taken = {*getattr(kind, "_fields", ()), *(name for each in standard for name in vars(each))}
    harmless = (*_FOR_PRINTING, *(_FOR_MAKING_MEMBERS if issubclass(kind, enum.Enum) else ()))
    for owner in (each for each in kind.__mro__ if each not in standard):
        for name, member in vars(owner).items():
            method = getattr(member, "fget", getattr(member, "__func__", member))
            overrides = (name.startswith("__") or name in taken) and name not in harmless
            if overrides and inspect.isfunction(method) and not _is_generated(method):
                raise BalanceError(
                    f"{place_of(method)}: compiled code would ignore {owner.__name__}.{name}. Make it a plain "
                    "function, and call that."
                )


def _is_generated(method: Any) -> bool:
    """As those are that `NamedTuple` and `Enum` give to a class."""
    module = method.__globals__.get("__name__", "")
    return module.startswith("namedtuple_") or (module in sys.stdlib_module_names and module in sys.modules)
