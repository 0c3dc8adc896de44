"""All that some code can reach: its helpers, classes and constants, through globals, closures and attributes."""

import collections
import dataclasses
import dis
import enum
import functools
import itertools
import random
import sys
import types
from collections.abc import Iterable, Iterator, MappingView
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.compile.inputs import LIBRARY_FOLDERS
from tabletop_balance.simulate.compile.set_order import attributes_of, sort_key
from tabletop_balance.simulate.compile.source import SOURCE_NAME, code_of, codes_in, is_ours, outline_of, steps_of
from tabletop_balance.simulate.compile.wrappers import compiled_apart
from tabletop_balance.simulate.strategy import Strategy, field_kinds

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, range, type(...)})
GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)
CONTAINERS = (list, dict, set, collections.deque, bytearray)
# Code that mentions one of these may reach a name that it does not spell out.
BY_ANY_NAME = frozenset({"globals", "eval", "exec"})
BY_ANY_ATTRIBUTE = frozenset({"getattr", "vars", "__dict__"})
_PACKAGE = "tabletop_balance"
# Built-in games and strategies are read as a designer's are. The rest of this package counts by name.
_PLAYED = (f"{_PACKAGE}.strategies.", f"{_PACKAGE}.simulate.games.")


class Found(NamedTuple):
    value: Any
    name: str  # Of the variable or attribute that holds it, or holds what it is in.
    user: Any  # The function through which it was first reached.


def is_designers(value: Any) -> bool:
    """Whether a function, class or module is neither a library's nor this package's."""
    if isinstance(value, type):
        home = sys.modules.get(value.__module__)
        if home is None or is_designers(home):
            return True
        is_compiled = value.__flags__ & (1 << 8) or not value.__flags__ & (1 << 9)  # Immutable, or not on the heap.
        listed: object = home
        for name in value.__qualname__.split("."):
            listed = getattr(listed, name, None)
        return not is_compiled and listed is not value
    scope = value.__globals__ if isinstance(value, types.FunctionType) else vars(value)
    name, file = str(scope.get("__name__")), str(scope.get("__file__"))
    if SOURCE_NAME in scope or name == "__main__":
        return True
    is_standard = name.partition(".")[0] in sys.stdlib_module_names or name.startswith("namedtuple_")
    return not (is_standard or is_ours(scope) or any(folder in file for folder in LIBRARY_FOLDERS))


@functools.lru_cache(4096)
def instructions(code: types.CodeType) -> tuple[dis.Instruction, ...]:
    """With those of the functions inside it."""
    return tuple(step for each in codes_in(code) for step in dis.get_instructions(each))


def names_in(code: types.CodeType, *operations: str) -> set[str]:
    return {step.argval for step in instructions(code) if step.opname in operations}


def mentioned(code: types.CodeType) -> set[str]:
    """Every global and attribute."""
    return {name for each in codes_in(code) for name in each.co_names}


def methods_called(code: types.CodeType) -> set[str]:
    """The attributes that are called where they are read, or are read from a variable called `table`."""
    return {
        step.argval
        for before, step in itertools.pairwise(instructions(code))
        if step.opname == "LOAD_METHOD"
        or (step.opname == "LOAD_ATTR" and ("|self" in step.argrepr or before.argval == "table"))
    }


def globals_read(function: types.FunctionType) -> list[str]:
    read = names_in(code_of(function), "LOAD_GLOBAL", "LOAD_NAME")
    return sorted(
        public(function.__globals__) if read & BY_ANY_NAME else (read - {"__name__"}) & function.__globals__.keys()
    )


def public(scope: Iterable[str]) -> set[str]:
    """Without what Python and the loader put there."""
    return {name for name in scope if not name.startswith(("__", "_balance_", "@"))}


def contents_of(cell: types.CellType) -> tuple[Any, ...]:
    """Nothing, if its variable has no value yet."""
    try:
        return (cell.cell_contents,)
    except ValueError:
        return ()


class Reach:
    """`facts` describe it all, in the same way in every process. The rest lists what is the designer's own."""

    def __init__(self, *roots: object) -> None:
        self.facts: list[object] = []
        self.names: set[str] = set()  # Every global and attribute that the code mentions.
        self.methods: set[str] = set()
        self.files: set[str] = set()
        self.texts: set[str] = set()  # Strings and paths that may name a file.
        self.functions: list[types.FunctionType] = []
        self.modules: list[types.ModuleType] = []
        self.libraries: set[str] = set()
        self.changeable: list[Found] = []  # Containers, arrays, objects and classes.
        self.caches: list[Found] = []  # Of `functools.lru_cache`.
        self.generators: list[Any] = []  # Of random numbers.
        self.iterators: list[Found] = []
        self._roots = roots
        self._numbers: dict[int, tuple[int, object]] = {}  # Holding each value keeps its id unique.
        self._waiting: collections.deque[Found] = collections.deque()
        self._at = Found(None, "", None)
        self._walk()

    @property
    def objects(self) -> list[object]:
        """All that it reaches, but for numbers, strings and plain tuples."""
        return [value for _, value in self._numbers.values()]

    def _walk(self) -> None:
        """Breadth first and without recursion, since a map's spaces may link to each other in long chains."""
        self.facts.append(self._refer(self._roots))
        followed: set[tuple[int, str]] = set()
        while self._waiting:
            while self._waiting:
                self._at = self._waiting.popleft()
                self.facts.append(self._describe(self._at.value))
            for module in self.modules:
                wanted = public(vars(module)) if self.names & BY_ANY_ATTRIBUTE else self.names & vars(module).keys()
                names = sorted(name for name in wanted if (id(module), name) not in followed)
                followed |= {(id(module), name) for name in names}
                self._at = Found(module, "", self.functions[0] if self.functions else None)
                self.facts.append(self._named((name, vars(module)[name]) for name in names))

    def _refer(self, value: Any, name: str | None = None) -> object:
        """A value in full, or the number of an object that is described in its turn."""
        if type(value) in ATOMS:
            if type(value) is str and "." in value:
                self.texts.add(value)
            return value
        if type(value) is tuple:
            return tuple([self._refer(each, name) for each in value])
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._numbers), value
            self._waiting.append(Found(value, name or self._at.name, self._at.user))
        return [self._numbers[id(value)][0]]

    def _named(self, pairs: Iterable[tuple[str, object]]) -> object:
        return [(name, self._refer(value, name)) for name, value in pairs]

    def _note(self, among: list[Found]) -> None:
        """What only this package's own code reaches is trusted to stay as it is."""
        if not (self._at.user and is_ours(self._at.user.__globals__)):
            among.append(self._at)

    def _describe(self, value: Any) -> object:
        if isinstance(value, types.FunctionType):
            return self._function(value)
        if isinstance(value, type) and not compiled_apart(value):
            return self._class(value)
        if isinstance(value, types.ModuleType):
            if is_designers(value) or value.__name__.startswith((*_PLAYED, f"{_PACKAGE}.")):
                self.modules.append(value)
                return "module"
            self.libraries.add(value.__name__)
            return value.__name__
        if isinstance(value, GENERATORS):  # Each game seeds it afresh.
            self.generators.append(value)
            return type(value).__name__
        if isinstance(value, np.ndarray | np.generic):
            if isinstance(value, np.ndarray) and value.flags.writeable:
                self._note(self.changeable)
            content = self._refer(tuple(value.flat)) if value.dtype == object else digest(value.tobytes())
            return str(value.dtype), value.shape, content
        if isinstance(value, Path):
            self.texts.add(str(value))
            return "path", value.name  # A project may be moved.
        if parts := self._wrapped(value):
            return type(value).__name__, self._refer(tuple(parts))
        if isinstance(value, Iterator) and not is_designers(type(value)):
            self._note(self.iterators)
            return "iterator"
        return self._object(value)

    def _function(self, function: types.FunctionType) -> object:
        code, scope, is_theirs = code_of(function), function.__globals__, is_designers(function)
        package = str(scope.get("__name__")).partition(".")[0]
        # An installed game or strategy is read along with the rest of its package.
        homes = {str(getattr(each, "__module__", None)).partition(".")[0] for each in self._roots} - {_PACKAGE}
        is_read = is_theirs or str(scope.get("__name__")).startswith(_PLAYED) or package in homes
        if not is_read and not any(function is each for each in self._roots):
            inner = getattr(function, "__wrapped__", None), getattr(function, "registry", None)
            return scope.get("__name__"), function.__qualname__, self._refer(inner)
        self._at = self._at._replace(user=function)
        self.names |= mentioned(code)
        self.methods |= methods_called(code)
        self.files.add(code.co_filename)
        if not is_ours(scope):
            self.functions.append(function)
            self.libraries |= names_in(code, "IMPORT_NAME")
            self.texts |= {each for inner in codes_in(code) for each in inner.co_consts if type(each) is str}
            self._note(self.changeable)
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        parameters = reversed(code.co_varnames[: code.co_argcount])
        return (
            steps_of(code) if is_ours(scope) else outline_of(function),
            self._named((name, scope[name]) for name in globals_read(function)),
            self._named((name, contents_of(cell)) for name, cell in cells),
            self._named(zip(parameters, reversed(function.__defaults__ or ()), strict=False)),
            self._named((function.__kwdefaults__ or {}).items()),
            self._named((name, vars(function)[name]) for name in sorted(public(vars(function)))),
        )

    def _class(self, kind: Any) -> object:
        if not is_designers(kind) and not kind.__module__.startswith(_PLAYED):
            return kind.__module__, kind.__qualname__
        if is_designers(kind):
            self._note(self.changeable)
        own = {name: member for name, member in sorted(vars(kind).items()) if _is_written(kind, name, member)}
        declared: object = None
        if issubclass(kind, enum.Enum):
            declared = tuple(kind.__members__.items())
        elif dataclasses.is_dataclass(kind):
            switches = [
                getattr(vars(kind).get("__dataclass_params__"), name, None) for name in ("eq", "order", "frozen")
            ]
            traits = ("name", "default", "default_factory", "init", "compare", "hash", "kw_only")
            declared = (
                *switches,
                *(tuple(getattr(each, trait) for trait in traits) for each in dataclasses.fields(kind)),
            )
        elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
            is_annotated = getattr(kind, "__annotations__", {}).keys() >= set(kind._fields)
            declared = kind._fields, tuple(kind._field_defaults.items()), is_annotated and tuple(field_kinds(kind))
        return kind.__name__, self._refer((type(kind), kind.__bases__, declared)), self._named(own.items())

    def _wrapped(self, value: Any) -> list[Any]:
        """What a wrapper of functions holds."""
        if isinstance(value, Strategy):
            return [*value.functions.values(), *value.given.items()]
        if isinstance(value, property):
            return [value.fget, value.fset, value.fdel]
        if isinstance(value, staticmethod | classmethod | types.MethodType):
            return [value.__func__, getattr(value, "__self__", None)]
        if isinstance(value, functools.cached_property):
            return [value.func]
        if isinstance(value, functools._lru_cache_wrapper):
            if isinstance(value.__wrapped__, types.FunctionType) and is_designers(value.__wrapped__):
                self._note(self.caches)
            return [value.__wrapped__]
        return compiled_apart(value)

    def _object(self, value: Any) -> object:
        kind = type(value)
        if isinstance(value, enum.Enum):
            own = {name: each for name, each in vars(value).items() if not name.endswith("_")}
            return self._refer((kind, value._name_, value._value_)), self._named(own.items())
        if kind.__module__.startswith(f"{_PACKAGE}.") and dataclasses.is_dataclass(kind):
            compared = (each.name for each in dataclasses.fields(kind) if each.compare)
            return self._refer(kind), self._named((name, getattr(value, name)) for name in compared)
        content = self._content(value)
        is_ordinary = all(getattr(kind, name) is getattr(object, name) for name in _PICKLING)
        if content is None and not (is_ordinary or is_designers(kind) or kind is types.SimpleNamespace):
            return self._refer(kind), self._reduced(value)
        attributes = attributes_of(value)
        if isinstance(value, CONTAINERS) or (hasattr(value, "__dict__") or attributes):
            self._note(self.changeable)
        made = {name for name in attributes if isinstance(getattr(kind, name, None), functools.cached_property)}
        return self._refer(kind), content, self._named(each for each in attributes.items() if each[0] not in made)

    def _content(self, value: Any) -> object:
        if isinstance(value, dict | types.MappingProxyType):
            return self._refer((getattr(value, "default_factory", None), *value.items()))
        if isinstance(value, set | frozenset):
            return self._refer(tuple(sorted(value, key=sort_key)))
        if isinstance(value, list | tuple | collections.deque | bytearray | MappingView):
            return self._refer(tuple(value))  # type: ignore[arg-type]
        return next((kind.__repr__(value) for kind in (int, float, str) if isinstance(value, kind)), None)

    def _reduced(self, value: Any) -> object:
        """A library's object, by what would be pickled."""
        try:
            parts = value.__reduce_ex__(4)
        except Exception:  # Libraries refuse in many ways.
            return getattr(value, "__name__", None)
        if isinstance(parts, str):
            return getattr(value, "__module__", None), parts
        return self._refer(tuple(tuple(each) if isinstance(each, Iterator) else each for each in parts))


_PICKLING = ("__reduce_ex__", "__reduce__", "__getstate__")


def _is_written(kind: type, name: str, member: Any) -> bool:
    """Whether the designer put it in the class. What Python adds differs between its releases."""
    inner = getattr(member, "__func__", member)
    if isinstance(inner, types.FunctionType):
        is_generated = inner.__code__.co_qualname.startswith("__create_fn__") or name.startswith("__annotate")
        is_read = is_designers(inner) or str(inner.__globals__.get("__name__")).startswith(_PLAYED)
        return not is_generated and (is_read or not name.startswith("_"))
    if name.startswith("_") and name.endswith("_"):
        return name == "__match_args__" or isinstance(member, functools._lru_cache_wrapper | functools.partialmethod)
    listed = (
        *getattr(kind, "_fields", ()),
        *getattr(kind, "__members__", ()),
        "_abc_impl",
        "_fields",
        "_field_defaults",
    )
    return name not in listed and not isinstance(member, types.MemberDescriptorType)
