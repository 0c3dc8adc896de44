"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from tabletop_balance.simulate.compile.kernels.pipeline import AS_DISJOINT_PIECE, AS_FLAT_LOOP, AS_KERNEL, AS_PIECE

Function = TypeVar("Function", bound=Callable[..., Any])

PIECE = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": AS_PIECE}
OVERLOAD = {"jit_options": PIECE | {"forceinline": True}, "strict": False}  # For Numba's `overload` and its kin.


def inline(function: Function) -> Function:
    """A small step of a kernel, merged into its callers. Kernels never allocate, so they count no references."""
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, _nrt=False, **PIECE)(function))


def counting(function: Function) -> Function:
    """Like `inline`, for a step of a designer's code that makes arrays or reads lists, and so counts references."""
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, _nrt=True, **PIECE)(function))


def disjoint(function: Function) -> Function:
    """Like `inline`, with the promise that nothing written through one argument is read through another."""
    options = PIECE | {"pipeline_class": AS_DISJOINT_PIECE}
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, _nrt=False, **options)(function))


def step(function: Function) -> Function:
    """A larger step of a kernel."""
    return cast(Function, numba.njit(error_model="numpy", _nrt=False, **PIECE)(function))


def intrinsic(typer: Callable[..., Any], piece_key: object = None) -> Callable[..., Any]:
    """`piece_key` stands for what the typer encloses, where `piece_cache.py` could not tell that by itself."""
    made = numba.extending.intrinsic(prefer_literal=True)(typer)
    if piece_key:
        made.piece_key = piece_key
    return cast(Callable[..., Any], made)


def compile_native(function: Callable[..., Any], *, flat: bool = False) -> Any:
    signature = types.int64(*[types.int64] * function.__code__.co_argcount)
    return numba.cfunc(signature, error_model="numpy", pipeline_class=AS_FLAT_LOOP if flat else AS_KERNEL)(function)


def load_runtime() -> None:
    """Makes Numba's C helpers, such as its allocator, known to the linker."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()
