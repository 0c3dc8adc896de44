"""From LLVM's text to machine code for this processor, which is kept on disk and linked into the process."""

import contextlib
import ctypes
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from tabletop_balance.simulate import cache

# What our code may call of the C library. They are Python's own, since another library might round differently.
_C_FUNCTIONS = "pow exp exp2 log log2 log10 sin cos tanh fmod ldexp floor ceil round rint"
NO_PARTIAL_UNROLLING = "unroll-max-count", 2**32 - 1, 1
_lock = threading.RLock()
_loaded: dict[str, "NativeFunction"] = {}


class NativeFunction:
    """A machine-code function of 64-bit integers. Calling it releases the GIL."""

    def __init__(self, address: int, owner: object) -> None:
        self.address = address
        self._owner = owner  # The code lives as long as this does.
        self._call = ctypes.CFUNCTYPE(ctypes.c_int64)(address)

    def __call__(self, *arguments: int) -> int:
        return int(self._call(*map(ctypes.c_int64, arguments)))


@functools.cache
def processor() -> tuple[str, str, str]:
    """Its triple, name and features. Numba's switches can make it out to be an older one."""
    features = os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())
    return llvm.get_process_triple(), os.environ.get("NUMBA_CPU_NAME", llvm.get_host_cpu_name()), features


def lane_count() -> int:
    """How many 32-bit numbers go together: as many as fill a register, or two small ones. No result depends on it."""
    return 16 if "+avx512f" in processor()[2] else 8


def new_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, name, features = processor()
    reloc = "static" if triple.startswith("x86") else "default"
    return llvm.Target.from_triple(triple).create_target_machine(name, features, 2, reloc, "jitdefault", jit=True)


def parse(text: str, machine: Any, context: Any) -> Any:
    target = f'target datalayout = "{machine.target_data}"\ntarget triple = "{machine.triple}"\n'
    module = llvm.parse_assembly(target + text, context)
    module.verify()
    return module


def optimise(module: Any, machine: Any, level: int, *, vectorise: bool = False) -> None:
    """A game's loops have a few laps each, so vectors and partial unrolling would only slow them down."""
    options = llvm.create_pipeline_tuning_options(speed_level=level)
    options.loop_vectorization = options.loop_interleaving = vectorise
    builder = llvm.create_pass_builder(machine, options)
    with tuned(NO_PARTIAL_UNROLLING):
        builder.getModulePassManager().run(module, builder)


@contextlib.contextmanager
def tuned(*options: tuple[str, int, int]) -> Iterator[None]:
    """Each is one of LLVM's options, its default, and its value meanwhile. They hold for the whole process."""
    try:
        for name, _, value in options:
            llvm.set_option("balance", f"-{name}={value}")
        yield
    finally:
        for name, default, _ in options:
            llvm.set_option("balance", f"-{name}={default}")


def run_passes(module: Any, machine: Any, names: str) -> None:
    passes = llvm.create_new_module_pass_manager()
    for name in names.split():
        getattr(passes, f"add_{name}_pass")()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))


def object_code(text: str) -> bytes:
    machine = new_machine()
    module = parse(text, machine, llvm.create_context())
    optimise(module, machine, 2)
    return bytes(machine.emit_object(module))


def load(
    name: object, make: Callable[[], bytes | None], linked: Callable[[bytes], NativeFunction]
) -> NativeFunction | None:
    """A function of the object code that is cached under this name, or else of what `make` gives."""
    key = cache.digest(name, sys.version, llvmlite.__version__, processor())
    with _lock:
        if key not in _loaded:
            if (code := cache.fetch(key)) is None:
                if (code := make()) is None:
                    return None
                cache.keep(key, code)
            _loaded[key] = linked(code)
    return _loaded[key]


def link(code: bytes, symbol: str) -> NativeFunction:
    """Each is linked on its own, so equal symbol names never meet."""
    _bind_c_functions()
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), new_machine())
    linker.add_object_file(llvm.ObjectFileRef.from_data(code))
    linker.finalize_object()
    return NativeFunction(linker.get_function_address(symbol), linker)


@functools.cache
def _bind_c_functions() -> None:
    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    for name in (*_C_FUNCTIONS.split(), "memset", "memcpy", "memmove"):
        llvm.add_symbol(name, ctypes.cast(getattr(library, name), ctypes.c_void_p).value)
