"""Reading and passing raw memory, which Numba does not offer. `Any` stands for Numba's and LLVM's own objects."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from tabletop_balance.simulate.compile.kernels.jit import intrinsic
from tabletop_balance.simulate.compile.kernels.records import record_type

INT64 = ir.IntType(64)


def record_at(layout: Any) -> Callable[[int], Any]:
    """A compiled function that reads an address as a record, given its NumPy dtype or its Numba type."""
    record = record_type(layout) if isinstance(layout, np.dtype) else layout

    def typer(_typing: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(record))

        return record(types.int64), generate

    return intrinsic(typer)


def record_on_stack(layout: Any) -> Callable[[], Any]:
    """A compiled function that makes room for a record, with nothing in it yet. It lasts until the caller returns."""
    record = record_type(layout)

    def typer(_typing: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
            with builder.goto_entry_block():
                words = builder.alloca(ir.ArrayType(INT64, -(-layout.itemsize // 8)))
            words.align = 64
            return builder.bitcast(words, context.get_value_type(record))

        return record(), generate

    return intrinsic(typer)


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
def copy_bytes(_typing: Any, _target: Any, _source: Any, _count: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        target, source = (builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2])
        cgutils.raw_memcpy(builder, target, source, arguments[2], 1)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, types.int64), generate


@intrinsic
def prefetch(_typing: Any, _address: Any, size: Any) -> Any:
    """Asks for a constant number of bytes to be brought into the cache. The address need not be valid."""
    if not isinstance(size, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        whole = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        fetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for offset in range(0, size.literal_value, 64):
            line = builder.inttoptr(builder.add(arguments[0], INT64(offset)), cgutils.voidptr_t)
            builder.call(fetch, [line, whole(0), whole(3), whole(1)])
        return context.get_dummy_value()

    return types.none(types.int64, size), generate
