"""Numba's kernels as native functions, kept on disk as object code.

Numba's own cache misses an edit to a helper in another file, can mix up its files when two runs write at once, and
needs Numba imported to load anything.
"""

import importlib.metadata
import json
import os
from collections.abc import Callable

from tabletop_balance.simulate.compile import machine
from tabletop_balance.simulate.compile.machine import NativeFunction

_VERSIONS = [importlib.metadata.version(library) for library in ("numba", "numpy")]


def native_function(name: object, build: Callable[[], Callable[..., int]]) -> NativeFunction:
    """The function that `build` returns, compiled."""

    def make() -> bytes:
        from tabletop_balance.simulate.compile.kernels.jit import compile_native

        compiled = compile_native(build())
        library = compiled._library
        assert not library.has_dynamic_globals, "a kernel must hold no address of this process"
        declared = [each.name for each in library._final_module.functions if each.is_declaration]
        header = {"symbol": compiled.native_name, "needs_numba": not all(each.startswith("llvm.") for each in declared)}
        return json.dumps(header).encode() + b"\n" + bytes(library._get_compiled_object())

    switches = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    found = machine.load((name, _VERSIONS, switches), make, _link)
    assert found
    return found


def _link(stored: bytes) -> NativeFunction:
    first_line, _, code = stored.partition(b"\n")
    header = json.loads(first_line)
    if header["needs_numba"]:
        from tabletop_balance.simulate.compile.kernels.jit import load_runtime

        load_runtime()
    return machine.link(code, header["symbol"])
