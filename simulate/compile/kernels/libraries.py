"""Compiles a kernel's functions as one program, optimised once.

Left alone, Numba optimises every small function and generates its machine code, then does so again in each caller.
That takes twice as long.
These libraries override private methods of Numba's, so pyproject.toml states the versions that we have tested.
"""

import functools
from collections.abc import Sequence
from types import FunctionType, SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompilerBase

from tabletop_balance.simulate.compile import machine


class Piece(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into a native function, so it is neither optimised nor made callable.

    It holds no copy of its callees: one at each level of calls would double the memory to compile.
    """

    _callees: Sequence[Any] = ()
    _linking_libraries: list[Any]

    def finalize(self) -> None:
        self._callees, self._linking_libraries = list(dict.fromkeys(self._linking_libraries)), []
        super().finalize()

    @property
    def has_dynamic_globals(self) -> bool:
        return any(each._dynamic_globals for each in _callers_first(self))

    def _get_module_for_linking(self) -> Any:
        first, *callees = _callers_first(self)
        whole = first._final_module.clone()
        for each in callees:  # A function is linked only if something already asks for it.
            own = each._final_module if isinstance(each, Piece) else each._get_module_for_linking()
            whole.link_in(own, preserve=True)
        return whole

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        _run_passes(self, "sroa dead_code_elimination simplify_cfg global_dead_code_eliminate")

    def _finalize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)


class Kernel(JITCodeLibrary):  # type: ignore[misc]
    """A native function, rid of what it cannot reach. Most then need nothing of Numba's, and load without it."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and not function.name.startswith("cfunc."):
                # Numba's linker would hand even an internal one, as we specialise it, to a user's own compiled code.
                function.linkage = "private"
        _run_passes(self, "global_dead_code_eliminate")
        with machine.tuned(machine.NO_PARTIAL_UNROLLING):
            super()._optimize_final_module()
        _run_passes(self, "ipsccp strip_dead_prototype")  # For errors that were only now found never to happen.


@functools.cache
def pipeline(library: type) -> type:
    """Numba's compiler, putting its code in one of the libraries above."""

    class Tuned(Compiler):  # type: ignore[misc]
        def compile_extra(self, function: FunctionType) -> Any:
            return _compile_into(library, self, function)

    return Tuned


def _compile_into(library: type, compiler: Any, function: FunctionType) -> Any:
    compiler.state.library = library(compiler.state.targetctx.codegen(), function.__name__)
    compiler.state.library.enable_object_caching()
    # Left alone, Numba makes machine code of its own helpers four times over. Its lock keeps other threads out.
    before, Compiler.compile_extra = Compiler.compile_extra, _compile_callee
    try:
        return CompilerBase.compile_extra(compiler, function)
    finally:
        Compiler.compile_extra = before


def _compile_callee(compiler: Any, function: FunctionType) -> Any:
    flags = compiler.state.flags
    if flags.no_cpython_wrapper and str(function.__module__).startswith("numba."):  # It is only ever linked.
        flags.no_cfunc_wrapper = True
        return _compile_into(Piece, compiler, function)
    return CompilerBase.compile_extra(compiler, function)


def _callers_first(piece: Piece) -> list[Any]:
    """The piece, and each library that it reaches, after all that call it."""
    reached: dict[Any, None] = {}

    def visit(library: Any) -> None:
        for callee in getattr(library, "_callees", ()):
            if callee not in reached:
                visit(callee)
        reached[library] = None

    piece._ensure_finalized()  # Only then does it know its callees.
    visit(piece)
    return list(reversed(reached))


def _run_passes(library: Any, names: str) -> None:
    machine.run_passes(library._final_module, library._codegen._tm, names)
