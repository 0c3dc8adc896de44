"""Native functions, kept on disk as object code.

Numba's own cache misses an edit to a helper in another file, can mix up its files when two runs write at once, and
needs Numba imported to load anything. Here a key covers every source, a function is one file, and each is linked
on its own, so equal symbol names never meet.
"""

import ctypes
import json
import re
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from tabletop_balance.simulate import cache
from tabletop_balance.simulate.compile.kernels.versions import is_tuned, platform

_lock = threading.RLock()
_loaded: dict[str, "NativeFunction"] = {}
# These become calls to a C library. Numba binds them to Python's own, and on Windows another might round differently.
_LIBRARY_MATH = re.compile(r"llvm\.(?:exp|log|pow|sincos|a?(?:sin|cos|tan)h?)\d*\.")


class NativeFunction:
    """A machine-code function of 64-bit integers. Calling it releases the GIL."""

    def __init__(self, address: int, owner: object) -> None:
        self.address = address
        self._owner = owner  # The code lives as long as this does.
        self._call = ctypes.CFUNCTYPE(ctypes.c_int64)(address)

    def __call__(self, *arguments: int) -> int:
        return int(self._call(*map(ctypes.c_int64, arguments)))


class ObjectCode(NamedTuple):
    symbol: str
    content: bytes
    owner: object  # Of addresses that are built into it, if there are any. It is then of no use to another process.


def native_function(name: object, build: Callable[[], Callable[..., int]], *, flat: bool = False) -> NativeFunction:
    """The function that `build` returns, compiled. `name` must cover all it depends on outside this package.

    `flat` is for a loop over games that is to be vectorised.
    """
    return _load(name, lambda key: _compile(key, build(), flat))


def exported(step: Any) -> NativeFunction:
    """One of this package's compiled steps, which takes and gives whole numbers, as a function of its own."""
    return native_function((step.__module__, step.__name__), lambda: step.py_func)


def linked_function(name: object, build: Callable[[], ObjectCode]) -> NativeFunction:
    """Like `native_function`, for object code that is made in another way."""

    def make(key: str) -> NativeFunction:
        code = build()
        stored = _stored(code.symbol, code.content, needs_numba=True)
        if not code.owner:
            cache.keep(key, stored)
        linked = _link(stored)
        return NativeFunction(linked.address, (linked, code.owner))

    return _load(name, make)


def _load(name: object, make: Callable[[str], NativeFunction]) -> NativeFunction:
    key = cache.digest(name, platform())
    if key not in _loaded:
        with _lock:
            if key not in _loaded:
                stored = cache.fetch(key)
                _loaded[key] = _link(stored) if stored else make(key)
    return _loaded[key]


def _compile(key: str, function: Callable[..., int], flat: bool) -> NativeFunction:
    from tabletop_balance.simulate.compile.kernels.jit import compile_native

    compiled = compile_native(function, flat=flat)
    try:
        _keep(key, compiled)
    except AttributeError:  # A Numba that we have not tested may hide its object code. Then each run compiles afresh.
        if is_tuned():
            raise
    return NativeFunction(compiled.address, compiled)


def _keep(key: str, compiled: Any) -> None:
    library = compiled._library
    module = library._final_module
    if not library.has_dynamic_globals and not any(".unresolved" in each.name for each in module.global_variables):
        declared = [each.name for each in module.functions if each.is_declaration]
        outside = [name for name in declared if not name.startswith("llvm.") or _LIBRARY_MATH.match(name)]
        cache.keep(key, _stored(compiled.native_name, library._get_compiled_object(), needs_numba=bool(outside)))


def _stored(symbol: str, code: bytes, *, needs_numba: bool) -> bytes:
    return json.dumps({"symbol": symbol, "needs_numba": needs_numba}).encode() + b"\n" + code


def _link(stored: bytes) -> NativeFunction:
    first_line, _, code = stored.partition(b"\n")
    header = json.loads(first_line)
    if header["needs_numba"]:
        from tabletop_balance.simulate.compile.kernels.jit import load_runtime

        load_runtime()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    linker.add_object_file(llvm.ObjectFileRef.from_data(code))
    linker.finalize_object()
    return NativeFunction(linker.get_function_address(header["symbol"]), linker)
