"""A Numba type for one row of a neural network: 64 floats, kept in vector registers.

Every operation is one that IEEE 754 defines exactly, in a fixed order, so all processors compute the same bits.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from tabletop_balance.simulate.compile.kernels.jit import intrinsic
from tabletop_balance.simulate.compile.kernels.memory import INT64

Row: TypeAlias = Any
WIDTH = 64
_INT32 = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_ZEROS = _VECTOR([0.0] * WIDTH)


class _RowType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Row")


@register_model(_RowType)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_ROW = _RowType()


def _as_row(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _ROW:
        return value
    first = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float32), _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)(None))


def _operation(result: Any, emit: Callable[..., Any], *kinds: Any) -> Any:
    """The signature and code of an operation on rows, in which a plain number stands for a row of that number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(
            builder, *(_as_row(context, builder, *each) for each in zip(arguments, signature.args, strict=True))
        )

    return result(*map(types.unliteral, kinds)), generate


def _call(builder: Any, name: str, *rows: Any) -> Any:
    shape = ir.FunctionType(_VECTOR, [_VECTOR] * len(rows))
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v{WIDTH}f32"), rows)


def _pointer(builder: Any, address: Any, number: Any) -> Any:
    return builder.gep(builder.inttoptr(address, _VECTOR.as_pointer()), [number])


@intrinsic
def load(_typing: Any, _address: Any, _number: Any) -> Any:
    """The row of that number in the matrix at an address."""
    return _ROW(types.int64, types.int64), lambda _c, builder, _s, given: builder.load(
        _pointer(builder, *given), align=4
    )


@intrinsic
def store(_typing: Any, _address: Any, _number: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = _as_row(context, builder, arguments[2], signature.args[2])
        builder.store(value, _pointer(builder, *arguments[:2]), align=4)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, types.unliteral(row)), generate


@intrinsic
def filled(_typing: Any, number: Any) -> Any:
    return _operation(_ROW, lambda _builder, row: row, number)


@intrinsic
def times(_typing: Any, a: Any, b: Any) -> Any:
    return _operation(_ROW, lambda builder, a, b: builder.fmul(a, b), a, b)


@intrinsic
def times_plus(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    return _operation(_ROW, lambda builder, *rows: _call(builder, "fma", *rows), a, b, c)


@intrinsic
def over_root(_typing: Any, a: Any, b: Any) -> Any:
    return _operation(_ROW, lambda builder, a, b: builder.fdiv(a, _call(builder, "sqrt", b)), a, b)


@intrinsic
def where_positive(_typing: Any, gate: Any, row: Any) -> Any:
    """The row, with 0 wherever the gate is not above 0."""

    def emit(builder: Any, gate: Any, row: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", gate, _ZEROS), row, _ZEROS)

    return _operation(_ROW, emit, gate, row)


@intrinsic
def positive_bits(_typing: Any, row: Any) -> Any:
    """One bit for each entry that is above 0."""
    return _operation(
        types.int64, lambda builder, row: builder.bitcast(builder.fcmp_ordered(">", row, _ZEROS), INT64), row
    )


@intrinsic
def nonzero_bits(_typing: Any, row: Any) -> Any:
    """One bit for each entry that is neither 0 nor NaN."""
    return _operation(
        types.int64, lambda builder, row: builder.bitcast(builder.fcmp_ordered("!=", row, _ZEROS), INT64), row
    )


@intrinsic
def where_bits(_typing: Any, _bits: Any, _row: Any) -> Any:
    """The row, with 0 wherever the bit is not set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        # Each entry tests its bit in a copy of its half, which is far quicker than 64 bits taken apart.
        wholes = ir.VectorType(_INT32, WIDTH)
        halves = builder.bitcast(arguments[0], ir.VectorType(_INT32, 2))
        copies = builder.shuffle_vector(halves, halves, wholes([place // 32 for place in range(WIDTH)]))
        own = wholes([1 << place % 32 for place in range(WIDTH)])
        return builder.select(builder.icmp_unsigned("==", builder.and_(copies, own), own), arguments[1], _ZEROS)

    return _ROW(types.int64, _ROW), generate


@intrinsic
def dot(_typing: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        row, size = builder.fmul(a, b), WIDTH
        while size > 1:
            size //= 2
            halves = (ir.VectorType(_INT32, size)(list(range(start, start + size))) for start in (0, size))
            row = builder.fadd(*(builder.shuffle_vector(row, row, half) for half in halves))
        return builder.extract_element(row, _INT32(0))

    return _operation(types.float32, emit, a, b)


@intrinsic
def lowest_bit(_typing: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, given: builder.cttz(given[0], ir.IntType(1)(1))


@intrinsic
def root(_typing: Any, _number: Any) -> Any:
    """With `math.sqrt`, cached code could not be loaded without Numba."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [ir.DoubleType()]), arguments)

    return types.float64(types.float64), generate


@intrinsic
def nearest_whole(_typing: Any, _number: Any) -> Any:
    """Of a float below 2**22. Any other gives some number outside that range, where a cast would be undefined."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        shift = ir.FloatType()(1.5 * 2**23)  # A sum with it has no bits left for a fraction.
        return builder.sub(*(builder.bitcast(each, _INT32) for each in (builder.fadd(arguments[0], shift), shift)))

    return types.int32(types.float32), generate
