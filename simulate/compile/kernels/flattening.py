"""Lays a view's fields out as one row of 32-bit floats, which is how a learned player reads them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from tabletop_balance.simulate.compile.kernels.jit import intrinsic
from tabletop_balance.simulate.compile.kernels.memory import INT64

_FLOAT = ir.FloatType()


@intrinsic
def flatten(_typing: Any, view: Any, _output: Any, _lengths: Any, _padding: Any) -> Any:
    """Writes a tuple of numbers and arrays to the address `output`.

    `lengths` is the address of a 64-bit number for each field, to which an array is cut or padded.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        output = builder.inttoptr(arguments[1], _FLOAT.as_pointer())
        for value, kind, length in _fields(builder, view, arguments[0], arguments[2]):
            if not isinstance(kind, types.Array):
                builder.store(context.cast(builder, value, kind, types.float32), output)
                output = builder.gep(output, [INT64(1)])
                continue
            array, room = context.make_array(kind)(context, builder, value), builder.load(length)
            with cgutils.for_range(builder, room) as loop:
                target = builder.gep(output, [loop.index])
                builder.store(arguments[3], target)
                with builder.if_then(builder.icmp_signed("<", loop.index, array.nitems), likely=True):
                    item = builder.load(_entry(context, builder, kind, array, loop.index))
                    builder.store(context.cast(builder, item, kind.dtype, types.float32), target)
            output = builder.gep(output, [room])
        return context.get_dummy_value()

    return types.none(view, types.int64, types.int64, types.float32), generate


@intrinsic
def note_lengths(_typing: Any, view: Any, _longest: Any) -> Any:
    """Raises each field's 64-bit number at the address `longest` to the length of its array."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        for value, kind, longest in _fields(builder, view, *arguments):
            if isinstance(kind, types.Array):
                length = context.make_array(kind)(context, builder, value).nitems
                with builder.if_then(builder.icmp_signed(">", length, builder.load(longest)), likely=False):
                    builder.store(length, longest)
        return context.get_dummy_value()

    return types.none(view, types.int64), generate


def _entry(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """Rows lie one after another."""
    if kind.layout == "C":
        return builder.gep(array.data, [index])
    return cgutils.get_item_pointer(context, builder, kind, array, [index])


def _fields(builder: Any, kinds: Any, view: Any, address: Any) -> list[tuple[Any, Any, Any]]:
    words, values = builder.inttoptr(address, INT64.as_pointer()), cgutils.unpack_tuple(builder, view, len(kinds))
    return [(values[number], kind, builder.gep(words, [INT64(number)])) for number, kind in enumerate(kinds)]
