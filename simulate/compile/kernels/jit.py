"""How Numba compiles our own kernels, which are the learned player's network."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from tabletop_balance.simulate.compile.kernels.libraries import Kernel, Piece, pipeline

Function = TypeVar("Function", bound=Callable[..., Any])

_PIECE = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": pipeline(Piece)}


def inline(function: Function) -> Function:
    """A small step of a kernel, merged into its callers. Kernels never allocate, so they count no references."""
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, _nrt=False, **_PIECE)(function))


def step(function: Function) -> Function:
    """A larger step of a kernel."""
    return cast(Function, numba.njit(error_model="numpy", _nrt=False, **_PIECE)(function))


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], numba.extending.intrinsic(prefer_literal=True)(typer))


def compile_native(function: Callable[..., Any]) -> Any:
    signature = types.int64(*[types.int64] * function.__code__.co_argcount)
    return numba.cfunc(signature, error_model="numpy", pipeline_class=pipeline(Kernel))(function)


def load_runtime() -> None:
    """Makes Numba's C helpers known to the linker."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()
