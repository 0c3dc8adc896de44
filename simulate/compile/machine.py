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

# Checks make a step of the table look larger to LLVM than its usual path is.
_EAGER_INLINING = "inlinehint-threshold", 325, 600
# LLVM would turn a choice between two values back into a branch, as it expects the processor to foresee which.
_KEEP_SELECTS = "x86-cmov-converter", 1, 0
# What our code may call of the C library. They are Python's own, since another library might round differently.
_C_FUNCTIONS = "pow exp exp2 log log2 log10 sin cos tanh fmod ldexp floor ceil round rint"
NO_PARTIAL_UNROLLING = "unroll-max-count", 2**32 - 1, 1
# Object code, or none. Or else LLVM's part of making it, which needs no GIL and so can run beside a translation.
Made = bytes | Callable[[], bytes] | None
_making, _tuning = threading.RLock(), threading.RLock()
_loaded: dict[str, "Loading"] = {}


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
    with _tuning:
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
    with tuned(_EAGER_INLINING):
        optimise(module, machine, 2)
    with tuned(*[_KEEP_SELECTS] * machine.triple.startswith("x86")):
        return bytes(machine.emit_object(module))


class Loading:
    """Code on its way into the process. Whoever first needs it does what is left."""

    def __init__(self, finish: Callable[[], NativeFunction | None]) -> None:
        self._finish, self._lock = finish, threading.Lock()

    def result(self) -> NativeFunction | None:
        with self._lock:
            found = self._finish()
            self._finish = lambda: found
        return found


def load(name: object, make: Callable[[], Made], linked: Callable[[bytes], NativeFunction]) -> NativeFunction | None:
    """A function of the object code that is cached under this name, or else of what `make` gives, if it gives any."""
    return begin(name, make, linked).result()


def begin(name: object, make: Callable[[], Made], linked: Callable[[bytes], NativeFunction]) -> Loading:
    """One `make` runs at a time, but code that is cached waits for none."""
    key = cache.digest(name, llvmlite.__version__, processor())

    def finish(made: Made) -> NativeFunction | None:
        cache.keep(key, code := made() if callable(made) else made or b"")
        return linked(code) if code else None

    if key not in _loaded and (cached := cache.fetch(key)) is not None:
        _loaded.setdefault(key, Loading(lambda: linked(cached) if cached else None))
    if key not in _loaded:
        with _making:
            if key not in _loaded:
                _loaded[key] = Loading(functools.partial(finish, make()))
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
