"""Compiles a function into one of our libraries, and with it the functions of Numba's own that it calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

from numba.core.compiler import Compiler, CompilerBase

from tabletop_balance.simulate.compile.kernels import piece_cache
from tabletop_balance.simulate.compile.kernels.libraries import use_library


def compile_as(kind: str, compiler: Any, function: FunctionType, *, may_keep: bool) -> Any:
    use_library(compiler.state, kind, function.__name__)
    key = piece_cache.key_of(function, compiler.state) if may_keep else None
    if key and (kept := piece_cache.fetch(key, function, compiler.state)):
        return kept
    with _callees_as_pieces():
        compiled = CompilerBase.compile_extra(compiler, function)
    if key:
        piece_cache.keep(key, compiled)
    return compiled


@contextmanager
def _callees_as_pieces() -> Iterator[None]:
    """Left alone, Numba makes machine code of `np.zeros` four times over. Its lock keeps other threads out."""
    before, Compiler.compile_extra = Compiler.compile_extra, _compile_callee
    try:
        yield
    finally:
        Compiler.compile_extra = before


def _compile_callee(compiler: Any, function: FunctionType) -> Any:
    flags = compiler.state.flags
    if flags.no_cpython_wrapper and str(function.__module__).startswith("numba."):  # It is only ever linked.
        flags.no_cfunc_wrapper = True
        return compile_as("piece", compiler, function, may_keep=True)
    return CompilerBase.compile_extra(compiler, function)
