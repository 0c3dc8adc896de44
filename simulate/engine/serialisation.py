"""Settings as bytes for another process, with all of a designer's code that they reach.

The process may lack the designer's files. It gets its own copy of their modules, in which rules and strategies share
classes, constants and variables just as they do here.
"""

import enum
import functools
import inspect
import io
import marshal
import pickle
import sys
import types
import zlib
from typing import Any

import cloudpickle

from tabletop_balance.simulate.compile import reach
from tabletop_balance.simulate.compile.isolation import AT_REST
from tabletop_balance.simulate.compile.source import SOURCE_NAME, code_of, sent_name, text_of

_FUNCTION_FIELDS = ("__name__", "__qualname__", "__module__", "__doc__", "__defaults__", "__kwdefaults__")


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Data in modules and classes follows in later pickles, since a set can only hash objects whose class is whole."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._stand_ins: dict[int, Any] = {}  # Empty modules and cells, by the id of what they will become.
        self._modules: list[types.ModuleType] = []
        self._names: set[str] = set()
        self._sent: set[tuple[int, str]] = set()
        self._later: list[tuple[object, str, object]] = []

    def dump_all(self, content: object) -> None:
        self.dump(content)
        while True:
            for scope in map(vars, self._modules):
                wanted = reach.public(scope) if self._names & reach.BY_ANY_ATTRIBUTE else self._names & scope.keys()
                self._later += self._unsent(scope, {name: scope[name] for name in sorted(wanted)})
            later, self._later = self._later, []
            self.dump(later)
            if not later:
                return

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.CodeType):  # With its file's name, which cloudpickle drops.
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, functools._lru_cache_wrapper) and _is_designers(value.__wrapped__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, functools.cached_property):
            return type(value), (value.func,), {"attrname": value.attrname}
        if isinstance(value, types.FunctionType) and not _is_designers(value) and _is_designers(inspect.unwrap(value)):
            return self._by_value(value)  # A library's wrapper, which goes by the designer's name.
        if not _is_designers(value) or any(value is each for each in self._stand_ins.values()):
            return super().reducer_override(value)
        if isinstance(value, types.ModuleType):
            self._modules.append(value)
            return _same, (self._module_for(vars(value)),)
        return self._class(value) if isinstance(value, type) else self._function(value)

    def _module_for(self, scope: dict[str, Any]) -> types.ModuleType:
        if id(scope) not in self._stand_ins:
            module = self._stand_ins[id(scope)] = types.ModuleType(f"copy of {scope.get('__name__')}")
            vars(module).update({SOURCE_NAME: "", "__file__": scope.get("__file__")})
        return self._stand_ins[id(scope)]  # type: ignore[no-any-return]

    def _unsent(self, scope: dict[str, Any], values: dict[str, Any]) -> list[tuple[object, str, object]]:
        names = [name for name in values if (id(scope), name) not in self._sent]
        self._sent |= {(id(scope), name) for name in names}
        return [(self._module_for(scope), name, values[name]) for name in names]

    def _function(self, function: types.FunctionType) -> Any:
        code, scope, own = code_of(function), function.__globals__, function.__closure__ or ()
        self._names |= reach.mentioned(code)
        read = {name: scope[name] for name in reach.globals_read(function)}
        read |= {sent_name(code.co_filename): text_of(function), "__name__": scope.get("__name__")}
        fields: list[tuple[object, str, object]] = []
        for each in self._unsent(scope, read):
            (fields if _is_code(each[2]) else self._later).append(each)
        cells = tuple(self._stand_ins.setdefault(id(cell), types.CellType()) for cell in own)
        for cell, real in zip(cells, own, strict=True):
            fields += [(cell, "cell_contents", each) for each in reach.contents_of(real)]
        fields += [(function, name, getattr(function, name)) for name in _FUNCTION_FIELDS]
        fields += [(function, name, each) for name, each in vars(function).items()]
        return _new_function, (code, self._module_for(scope), cells), fields, None, None, _fill

    def _by_value(self, value: Any) -> Any:
        """As cloudpickle sends what cannot be imported."""
        home = sys.modules.get(value.__module__)
        if not home or home.__name__ in cloudpickle.list_registry_pickle_by_value():
            return super().reducer_override(value)
        cloudpickle.register_pickle_by_value(home)
        try:
            return super().reducer_override(value)
        finally:
            cloudpickle.unregister_pickle_by_value(home)

    def _class(self, kind: type) -> Any:
        make, (*arguments, _tracking_id, extra), (members, slots), *rest = self._by_value(kind)
        data = [name for name in members if not name.startswith("_") and isinstance(members[name], reach.CONTAINERS)]
        self._later += [(kind, name, members.pop(name)) for name in data]
        if issubclass(kind, enum.Enum):
            self._later += [(each, name, vars(each)[name]) for each in kind for name in vars(each) if name[-1] != "_"]
        # With its tracking id, the class would replace the methods of its copy from an earlier setting.
        return make, (*arguments, None, extra), (members, slots), *rest


def _is_designers(value: object) -> bool:
    return isinstance(value, type | types.FunctionType | types.ModuleType) and reach.is_designers(value)


def _is_code(value: object) -> bool:
    return type(value) in reach.ATOMS or isinstance(value, type | types.FunctionType | types.ModuleType)


def _same(value: object) -> object:
    return value


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _new_function(code: types.CodeType, module: types.ModuleType, cells: tuple[types.CellType, ...]) -> Any:
    return types.FunctionType(code, vars(module), closure=cells)


def _fill(_owner: object, fields: list[tuple[object, str, object]]) -> None:
    for owner, name, value in fields:
        setattr(owner, name, value)


def pack(content: object) -> bytes:
    file = io.BytesIO()
    with AT_REST:
        _Packer(file).dump_all(content)
    return zlib.compress(file.getvalue(), 1)


def unpack(payload: bytes) -> Any:
    reader = pickle.Unpickler(io.BytesIO(zlib.decompress(payload)))
    content = reader.load()
    while later := reader.load():
        _fill(None, later)
    return content
