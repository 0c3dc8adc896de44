"""How kernels are compiled, and the few things they need that Numba does not offer."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.imputils import lower_constant
from numba.core.registry import cpu_target

from tabletop_balance.simulate.native.pipeline import AS_DISJOINT_PIECE, AS_FLAT_LOOP, AS_KERNEL, AS_PIECE

Function = TypeVar("Function", bound=Callable[..., Any])

INT64 = ir.IntType(64)
PIECE = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": AS_PIECE}


def inline(function: Function) -> Function:
    """A small step of a kernel, merged into its callers. Kernels never allocate, so they count no references."""
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, _nrt=False, **PIECE)(function))


def disjoint(function: Function) -> Function:
    """Like `inline`, with the promise that nothing written through one argument is read through another."""
    options = PIECE | {"pipeline_class": AS_DISJOINT_PIECE}
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, _nrt=False, **options)(function))


def step(function: Function) -> Function:
    """A larger step of a kernel."""
    return cast(Function, numba.njit(error_model="numpy", _nrt=False, **PIECE)(function))


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], numba.extending.intrinsic(prefer_literal=True)(typer))


def compile_entry(function: Callable[..., Any], *, flat: bool = False) -> Any:
    signature = types.int64(*[types.int64] * function.__code__.co_argcount)
    return numba.cfunc(signature, error_model="numpy", pipeline_class=AS_FLAT_LOOP if flat else AS_KERNEL)(function)


def load_runtime() -> None:
    """Makes Numba's C helpers, such as its allocator, known to the linker."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()


def record_at(layout: Any) -> Callable[[int], Any]:
    """A compiled function that reads an address as a record, given its NumPy dtype or its Numba type."""
    record = numba.from_dtype(layout) if isinstance(layout, np.dtype) else layout

    def typer(_typing: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(record))

        return record(types.int64), generate

    return intrinsic(typer)


def record_on_stack(layout: Any) -> Callable[[], Any]:
    """A compiled function that makes room for a record, with nothing in it yet."""
    record = numba.from_dtype(layout)

    def typer(_typing: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
            words = cgutils.alloca_once(builder, ir.ArrayType(INT64, layout.itemsize // 8))
            return builder.bitcast(words, context.get_value_type(record))

        return record(), generate

    return intrinsic(typer)


def known_by_type(kind: type) -> None:
    """Lets compiled code read constants whose Numba type says all there is to know of them."""
    lower_constant(kind)(lambda context, *_: context.get_dummy_value())


def make_array(context: Any, builder: Any, kind: Any, address: Any, length: Any) -> Any:
    element = context.get_data_type(kind.dtype)
    size = INT64(context.get_abi_sizeof(element))
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(address, element.as_pointer())
    context.populate_array(array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None)
    return array._getvalue()


def array_at(dtype: Any) -> Callable[[int], Any]:
    """A compiled function that reads an address as an array, for loops that know its length themselves."""
    kind = types.Array(numba.from_dtype(np.dtype(dtype)), 1, "C")

    def typer(_typing: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return make_array(context, builder, kind, arguments[0], INT64(0))

        return kind(types.int64), generate

    return intrinsic(typer)


@intrinsic
def address_of(_typing: Any, record: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(arguments[0], INT64)

    return types.int64(record), generate


@intrinsic
def address_of_copy(_typing: Any, value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(cgutils.alloca_once_value(builder, arguments[0]), INT64)

    return types.int64(value), generate


@intrinsic
def call_entry(_typing: Any, address: Any, first: Any, second: Any, third: Any) -> Any:
    """Calls another entry point by its address: how a kernel reaches a strategy compiled apart from it."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        function = builder.inttoptr(arguments[0], ir.FunctionType(INT64, [INT64] * 3).as_pointer())
        return builder.call(function, arguments[1:])

    return types.int64(*[types.int64] * 4), generate
