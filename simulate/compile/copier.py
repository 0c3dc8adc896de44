"""Copies of a function and of all that it reaches, for Numba to compile."""

import builtins
import collections
import dataclasses
import dis
import enum
import functools
import sys
import types
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.compile import classes, mixtures, wrappers
from tabletop_balance.simulate.compile.source import codes_in, read_source
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.strategy import Decision, Strategy, field_kinds

COPIES_MODULE = "_balance_frozen"
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "numba", "scipy", "pandas"}
_UNSEEDED = ("random", "_random", "secrets", "uuid", "time", "datetime", "numpy.random")
_REWRITTEN = "_balance_rewritten"  # The attribute in which a copy keeps its code for compiling.
# These may hold anything, so zeros will do, and then a seed repeats its games.
ZEROED = {"empty": "zeros", "empty_like": "zeros_like"}


class Copier:
    """Copies a function with all it reaches. With `wrap`, which each function goes through, the copy is for compiling.

    `reading` replaces constants that mix whole numbers and fractions: see `mixtures`.
    """

    def __init__(self, wrap: Callable[[Any], Any] | None = None, reading: Mapping[str, Any] | None = None) -> None:
        self._wrap, self._reading = wrap, reading or {}
        self._opened: set[int] = set()
        self.mixed: list[Any] = []  # The constants that hold both whole numbers and fractions.
        self._copies: dict[int, Any] = {}
        self.facts: list[object] = []
        self.names: set[str] = set()
        self.files: set[str] = set()

    def copy(self, value: Any, names: frozenset[str] = frozenset()) -> Any:
        if isinstance(value, Strategy):
            value = _with_defaults(next(iter(value.functions.values())), dict(value.given))
        value = getattr(value, "py_func", value) if callable(value) else value
        if isinstance(value, functools.partial) and hasattr(value.func, "__code__"):
            value = wrappers.spelled_out(value)
        if isinstance(value, types.FunctionType) and not _is_library(value.__module__):
            return self._function(value)
        if isinstance(value, types.ModuleType) and self._wrap and value.__name__ == "frozen numpy":
            return np  # Numba is faster with the real one, and `native/guards.py` does the zeroing.
        if isinstance(value, types.ModuleType) and not _is_library(value.__name__):
            return self._module(value, names)
        if not self._wrap and value is np and names & ZEROED.keys():
            return self._module(value, names)
        value = next((getattr(np, zeros) for empty, zeros in ZEROED.items() if value is getattr(np, empty)), value)
        classes.refuse_own_operators(value)
        if wrappers.is_namespace(value) and not _is_library(value.__module__) and names & vars(value).keys():
            return self._module(value, names)
        if isinstance(value, list | tuple):
            return self._constant(self._sequence(value, names))
        self.facts.append(_describe(value))
        self._look_inside(value)
        if isinstance(value, np.ndarray):
            value = value.copy()
            value.flags.writeable = False  # As compiled code sees it.
        elif isinstance(value, Decision):
            value = dataclasses.replace(value, view=self.copy(value.view), on_use=None)
        elif isinstance(value, type) and hasattr(value, "_fields"):
            value = self._copies.setdefault(id(value), (_plain_tuple_class(value), value))[0]
        return value

    def _function(self, function: types.FunctionType) -> Any:
        if id(function) in self._copies:
            self.facts.append(list(self._copies).index(id(function)))
            return self._copies[id(function)][0]
        code = function.__code__
        rewritten, outline = vars(function).get(_REWRITTEN) or read_source(function)
        scope: dict[str, Any] = {"__name__": COPIES_MODULE, "__builtins__": __builtins__}
        cells = tuple(types.CellType() for _ in code.co_freevars)
        copy = _without_keyword_only(function, code, scope, cells)
        if self._wrap:
            taken = copy.__code__
            copy.__code__ = rewritten.replace(co_argcount=taken.co_argcount, co_kwonlyargcount=taken.co_kwonlyargcount)
        vars(copy)[_REWRITTEN] = rewritten, None
        # Holding the original keeps its id unique.
        self._copies[id(function)] = (self._wrap(copy) if self._wrap else copy, function)
        names = frozenset(name for each in codes_in(code) for name in each.co_names)
        self.names |= names
        self.files.add(code.co_filename)
        steps = [step for each in codes_in(code) for step in dis.get_instructions(each)]
        self.facts.append(outline)
        copy.__defaults__ = tuple(self.copy(each, names) for each in copy.__defaults__ or ()) or None
        reached = function.__globals__
        enclosed = dict(zip(code.co_freevars, (cell.cell_contents for cell in function.__closure__ or ()), strict=True))
        _refuse_unusable(code, steps, {**reached, **enclosed})
        read = sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"} & reached.keys())
        self.facts.append(read)
        for name in read:
            scope[name] = self.copy(reached[name], names)
        for cell, content in zip(cells, enclosed.values(), strict=True):
            cell.cell_contents = self.copy(content, names)
        return self._copies[id(function)][0]

    def _module(self, module: Any, names: frozenset[str]) -> types.ModuleType:
        copy = types.ModuleType(f"frozen {module.__name__}")
        for name in sorted(names & vars(module).keys()):
            setattr(copy, name, self.copy(getattr(module, name), names - {name}))
        return copy

    def _sequence(self, values: Any, names: frozenset[str]) -> Any:
        self.facts.append((len(values), isinstance(values, list), getattr(values, "_fields", None)))
        classes.refuse_own_operators(values)
        copies = [(self._sequence if isinstance(each, list | tuple) else self.copy)(each, names) for each in values]
        if hasattr(values, "_fields"):
            return self.copy(type(values))(*copies)
        if isinstance(values, list):
            return classes.ListAsTuple(copies) if self._wrap else classes.ConstantList(copies)
        return tuple(copies)

    def _constant(self, values: Any) -> Any:
        if not self._wrap or not mixtures.is_mixed(values):
            return values
        self.mixed.append(values)
        return mixtures.retyped(values, self._reading.get(repr(values), values))

    def _look_inside(self, value: Any) -> None:
        """What Numba compiles by itself is kept as it is, but an edit to it must still change the fingerprint."""
        if id(value) not in self._opened and (parts := wrappers.compiled_apart(value)):
            inner = Copier()
            inner._opened = self._opened | {id(value)}
            inner.copy(parts)
            self.facts.append(inner.facts)
            self.files |= inner.files


def _plain_tuple_class(original: Any) -> Any:
    """A NamedTuple class that belongs to no module, so that it is sent whole."""
    defaults = original._field_defaults.values()
    copy: Any = collections.namedtuple(original.__name__, original._fields, defaults=defaults, module=COPIES_MODULE)  # type: ignore[misc]
    copy.__annotations__ = (
        dict(zip(original._fields, field_kinds(original), strict=True)) if original.__annotations__ else {}
    )
    return copy


def _with_defaults(function: Any, given: dict[str, Any]) -> Any:
    if not given:
        return function
    copy = _without_keyword_only(function, function.__code__, function.__globals__, function.__closure__)
    defaults = copy.__defaults__ or ()
    names = copy.__code__.co_varnames[copy.__code__.co_argcount - len(defaults) :]
    copy.__defaults__ = tuple(given.get(name, default) for name, default in zip(names, defaults, strict=False))
    return copy


def _without_keyword_only(function: Any, code: types.CodeType, scope: dict[str, Any], cells: Any) -> types.FunctionType:
    """Compiled callers pass every parameter by position."""
    keywords = function.__kwdefaults__ or {}
    if len(keywords) == code.co_kwonlyargcount:
        code = code.replace(co_argcount=code.co_argcount + len(keywords), co_kwonlyargcount=0)
    defaults = (*(function.__defaults__ or ()), *keywords.values()) or None
    return types.FunctionType(code, scope, function.__name__, defaults, cells)


def _is_library(module: str | None) -> bool:
    # A designer's own file may share a name with a standard module, but is not kept among the imported ones.
    return module in sys.modules and (module or "").split(".")[0] in _LIBRARIES


def _place(code: types.CodeType, step: dis.Instruction) -> str:
    return f"{code.co_filename}, line {step.positions and step.positions.lineno}"


def _describe(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, digest(value.tobytes())
    if isinstance(value, enum.EnumMeta):
        members: Mapping[str, enum.Enum] = value.__members__
        return value.__name__, issubclass(value, int), [(name, _describe(each.value)) for name, each in members.items()]
    if isinstance(value, enum.Enum):
        return _describe(type(value)), value.name, _describe(value.value)
    if isinstance(value, Decision):
        return value.name, value.options
    if isinstance(value, type) and hasattr(value, "_fields"):
        return (
            value._fields,
            repr(getattr(value, "_field_defaults", None)),
            value.__annotations__ and field_kinds(value),
        )
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, types.ModuleType) or (callable(value) and hasattr(value, "__name__")):
        return getattr(value, "__module__", None), value.__name__
    for kind in (int, float, str):
        if isinstance(value, kind):
            return type(value).__name__, kind.__repr__(value)  # By value, whatever a subclass prints.
    return repr(value)


def _refuse_unusable(code: types.CodeType, steps: list[dis.Instruction], scope: dict[str, Any]) -> None:
    """Unknown names, printing, and chance from anywhere but the engine, which would make runs unrepeatable."""
    value = None
    for step in steps:
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            value = scope.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, types.ModuleType):
            value = getattr(value, step.argval, None)
        else:
            value = sys.modules.get(step.argval) if step.opname == "IMPORT_NAME" else None
        place = _place(code, step)
        if step.opname == "LOAD_GLOBAL" and step.argval not in scope and not hasattr(builtins, step.argval):
            raise BalanceError(f'{place}: "{step.argval}" is not defined. Check its spelling, or define it first.')
        if step.opname == "LOAD_GLOBAL" and step.argval == "print" and value is None:
            raise BalanceError(f"{place}: print cannot run in millions of games. Remove it, and see `balance replay`.")
        owner = getattr(value, "__self__", value)
        module = owner.__name__ if isinstance(owner, types.ModuleType) else getattr(owner, "__module__", None)
        if any(f"{module}.".startswith(f"{source}.") for source in _UNSEEDED):
            raise BalanceError(
                f"{place}: randomness from `{module}` "
                "cannot be repeated from a seed. In a game, use table.roll, table.below, table.chance or "
                "table.shuffle. In a strategy, return weights, and the engine draws by them."
            )
