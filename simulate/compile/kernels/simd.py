"""Numba types that hold one value for each of 8 or 16 games, with the usual operators.

Numba widens 32-bit arithmetic to 64 bits, and LLVM gives up on loops that touch many arrays, so a plain loop over games
is vectorised only by luck. A `Lanes` value is an LLVM vector: code written with it is vector code on every processor.
Integers wrap at 32 bits, and `>>` fills with zeros.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, overload, register_model

from tabletop_balance.simulate.compile.kernels.jit import OVERLOAD, intrinsic
from tabletop_balance.simulate.compile.kernels.memory import INT64
from tabletop_balance.simulate.compile.kernels.records import record_type
from tabletop_balance.simulate.compile.machine import lane_count

Lanes: TypeAlias = Any
WIDTH = lane_count()
_INT32 = ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    bitwidth = 32 * WIDTH

    def __init__(self, scalar: Any) -> None:
        self.scalar = scalar
        super().__init__(f"Lanes({scalar})")

    def unify(self, _context: Any, other: Any) -> Any:
        """So that a sum of lanes can start from a plain 0."""
        return self if isinstance(other, types.Number) and _common(self, other) == self else None


_INTS, _FLOATS, _MASK = _LanesType(types.int32), _LanesType(types.float32), _LanesType(types.boolean)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.scalar).get_value_type(), WIDTH))


def in_lanes(layout: np.dtype[Any]) -> Any:
    """The Numba type of a record whose int32 and float32 fields are read a vector of games at a time."""

    def array_of(kind: Any) -> tuple[Any, tuple[int, ...]]:
        if kind.dtype not in (types.int32, types.float32):
            return kind.dtype, kind.shape
        return _LanesType(kind.dtype), (*kind.shape[:-1], kind.shape[-1] // WIDTH)

    return record_type(layout, array_of)


def _common(*kinds: Any) -> Any:
    scalars = [kind.scalar if isinstance(kind, _LanesType) else kind for kind in kinds]
    if any(isinstance(scalar, types.Float) for scalar in scalars):
        return _FLOATS
    return _MASK if all(isinstance(scalar, types.Boolean) for scalar in scalars) else _INTS


def _convert(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    vector = context.get_value_type(wanted)
    if not isinstance(kind, _LanesType):
        first = builder.insert_element(vector(None), context.cast(builder, value, kind, wanted.scalar), _INT32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)(None))
    if kind == wanted:
        return value
    if wanted == _INTS:
        return builder.zext(value, vector)
    return builder.sitofp(value, vector) if kind == _INTS else builder.uitofp(value, vector)


@lower_cast(types.Number, _LanesType)  # type: ignore[untyped-decorator]
def _from_number(context: Any, builder: Any, kind: Any, wanted: Any, value: Any) -> Any:
    return _convert(context, builder, value, kind, wanted)


def _define(symbol: Any, operands: Callable[..., Any], result: Any, emit: Callable[..., Any]) -> None:
    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = symbol

        def generic(self, kinds: Any, _keywords: Any) -> Any:
            if len(kinds) == 2 and any(isinstance(kind, _LanesType) for kind in kinds):
                return (result or operands(*kinds))(*map(types.unliteral, kinds))
            return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wanted = operands(*signature.args)
        pair = [_convert(context, builder, *each, wanted) for each in zip(arguments, signature.args, strict=True)]
        return emit(builder, wanted == _FLOATS, *pair)

    infer_global(symbol)(Typing)
    for other in (_LanesType, types.Number, types.Boolean):
        lower_builtin(symbol, _LanesType, other)(generate)
        if other is not _LanesType:
            lower_builtin(symbol, other, _LanesType)(generate)


def _numeric(*kinds: Any) -> Any:
    return _common(types.int32, *kinds)


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, floats, a, b: getattr(builder, "f" * floats + instruction)(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    def emit(builder: Any, floats: bool, a: Any, b: Any) -> Any:
        if floats:
            return (builder.fcmp_unordered if sign == "!=" else builder.fcmp_ordered)(sign, a, b)
        return builder.icmp_signed(sign, a, b)

    return emit


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, floats, a, b: builder.select(_comparison(sign)(builder, floats, a, b), a, b)


def _define_operators() -> None:
    for name, instruction in {"add": "add", "sub": "sub", "mul": "mul", "lshift": "shl", "rshift": "lshr"}.items():
        for prefix in ("", "i"):
            _define(getattr(operator, f"__{prefix}{name}__"), _numeric, None, _arithmetic(instruction))
    for name, instruction in {"and": "and_", "or": "or_", "xor": "xor"}.items():
        for prefix in ("", "i"):
            _define(getattr(operator, f"__{prefix}{name}__"), _common, None, _arithmetic(instruction))
    for name, sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
        _define(getattr(operator, name), _numeric, _MASK, _comparison(sign))
    _define(larger, _numeric, None, _extreme(">"))
    _define(smaller, _numeric, None, _extreme("<"))


def larger(a: Lanes, b: Lanes) -> Lanes:
    return np.maximum(a, b)


def smaller(a: Lanes, b: Lanes) -> Lanes:
    return np.minimum(a, b)


_define_operators()


@intrinsic
def spread(_typing: Any, value: Any) -> Any:
    """The same number in every lane. A mask becomes ones and zeros."""
    wanted = _numeric(value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _convert(context, builder, arguments[0], signature.args[0], wanted)

    return wanted(types.unliteral(value)), generate


@intrinsic
def where(_typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    wanted = _common(yes, no)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pair = [_convert(context, builder, arguments[index], signature.args[index], wanted) for index in (1, 2)]
        return builder.select(arguments[0], *pair)

    return wanted(_MASK, types.unliteral(yes), types.unliteral(no)), generate


@intrinsic
def lane_numbers(_typing: Any) -> Any:
    return _INTS(), lambda *_: ir.VectorType(_INT32, WIDTH)(list(range(WIDTH)))


@intrinsic
def total(_typing: Any, lanes: Any) -> Any:
    """The sum of all lanes, in 64 bits."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.VectorType(INT64, WIDTH)
        name = f"llvm.vector.reduce.add.v{WIDTH}i64"
        add = cgutils.get_or_insert_function(builder.module, ir.FunctionType(INT64, [wide]), name)
        return builder.call(add, [builder.sext(arguments[0], wide)])

    return types.int64(_INTS), generate


@intrinsic
def every(_typing: Any, mask: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bits = ir.IntType(WIDTH)
        return builder.icmp_unsigned("==", builder.bitcast(arguments[0], bits), bits(-1))

    return types.boolean(_MASK), generate


@intrinsic
def bits(_typing: Any, floats: Any) -> Any:
    """The same 32 bits read as integers, so that a negative float gives a negative integer."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(_INTS))

    return _INTS(_FLOATS), generate


@intrinsic
def _truncated(_typing: Any, _floats: Any) -> Any:
    return _INTS(_FLOATS), lambda context, builder, _, given: builder.fptosi(given[0], context.get_value_type(_INTS))


@intrinsic
def _gathered(_typing: Any, table: Any, _places: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(table)(context, builder, arguments[0]).data
        found = context.get_value_type(_FLOATS)(None)
        for lane in map(_INT32, range(WIDTH)):
            place = builder.zext(builder.extract_element(arguments[1], lane), INT64)
            found = builder.insert_element(found, builder.load(builder.gep(data, [place], inbounds=True)), lane)
        return found

    return _FLOATS(table, _INTS), generate


@overload(int, **OVERLOAD)  # type: ignore[untyped-decorator]
def _whole_part(value: Any) -> Any:
    return (lambda value: _truncated(value)) if value == _FLOATS else None


@overload(operator.getitem, **OVERLOAD)  # type: ignore[untyped-decorator]
def _entry_for_each_lane(table: Any, places: Any) -> Any:
    is_table = isinstance(table, types.Array) and (table.dtype, table.ndim) == (types.float32, 1)
    return (lambda table, places: _gathered(table, places)) if is_table and places == _INTS else None
