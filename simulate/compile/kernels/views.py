"""The types in which a designer's compiled code gets its views and parameters."""

import ctypes
import functools
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from tabletop_balance.simulate.compile.kernels.arithmetic import is_number, is_whole
from tabletop_balance.simulate.compile.kernels.jit import intrinsic
from tabletop_balance.simulate.options import RuleField, rules_class
from tabletop_balance.simulate.strategy import field_kinds

_TABLE = types.Array(types.float32, 1, "C", readonly=True)
_SEQUENCE = types.Array(types.int64, 1, "A", readonly=True)
_ROWS = types.Array(types.int64, 2, "C", readonly=True)
KINDS = {"bool": types.boolean, "int": types.int64, "float": types.float64, "table": _TABLE, "rows": _ROWS}


def declared_type(view: type) -> Any:
    """The Numba type of a NamedTuple class. Its sequences are read-only, so that a strategy cannot change the game."""
    kinds = [KINDS.get(kind, _SEQUENCE) for kind in field_kinds(view)]
    return types.BaseTuple.from_types(kinds, view)


def read_view(view: type, address: int) -> Any:
    """A copy, for Python, of a view of its declared type that compiled code has left at an address."""
    layout = _layout(view)
    (fields,) = np.frombuffer(ctypes.string_at(address, layout.itemsize), layout).tolist()
    return view(*(_read_array(*each[-3:]) if isinstance(each, tuple) else each for each in fields))


@functools.cache
def _layout(view: type) -> np.dtype[np.void]:
    def of(kind: Any) -> Any:
        if not isinstance(kind, types.Array):
            return np.dtype(kind.name)
        words = [(name, np.int64) for name in ("owner", "parent", "size", "item_size", "data")]
        return np.dtype([*words, *((name, np.int64, (kind.ndim,)) for name in ("shape", "strides"))], align=True)

    return np.dtype([("", of(kind)) for kind in declared_type(view)], align=True)


def _read_array(data: int, shape: Any, strides: Any) -> Any:
    first = np.ctypeslib.as_array((ctypes.c_int64 * 1).from_address(data)) if shape.all() else np.zeros(1, np.int64)
    return np.lib.stride_tricks.as_strided(first, shape, strides).copy()


def rules_type(fields: tuple[RuleField, ...]) -> Any:
    """The Numba type of `rules_tuple`."""
    kinds = [(KINDS[field.kind.__name__], field) for field in fields]
    shapes = [
        types.UniTuple(kind, len(field.options)) if field.is_tuple or field.options[0].keys else kind
        for kind, field in kinds
    ]
    return types.NamedTuple([*shapes, types.int64], rules_class(fields))


def convert_view(context: Any, builder: Any, value: Any, given: Any, declared: Any) -> Any:
    fields = zip(cgutils.unpack_tuple(builder, value, len(given)), given, declared, strict=True)
    return context.make_tuple(builder, declared, [context.cast(builder, *field) for field in fields])


def _fits(builder: Any, value: Any, given: Any, declared: Any) -> Any:
    """Whether no field is NaN, and none is changed by its conversion."""
    fits = cgutils.true_bit
    for field, kind, wanted in zip(cgutils.unpack_tuple(builder, value, len(given)), given, declared, strict=True):
        if isinstance(kind, types.Float):
            real = builder.fpext(field, ir.DoubleType()) if kind.bitwidth < 64 else field
            fits = builder.and_(fits, (is_number if wanted == types.float64 else is_whole)(builder, real))
            if wanted == types.boolean:
                fits = builder.and_(fits, builder.fcmp_ordered("==", real, builder.fmul(real, real)))
        elif isinstance(kind, types.Integer) and wanted == types.boolean:
            fits = builder.and_(fits, builder.icmp_unsigned("<=", field, field.type(1)))
    return fits


@intrinsic
def as_declared(_typing: Any, decision: Any, view: Any) -> Any:
    """A view in the type that its decision's Numba type holds as `view`."""
    if getattr(view, "fields", None) != decision.view.fields:
        return None

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        converted = convert_view(context, builder, arguments[1], view, decision.view)
        context.nrt.incref(builder, decision.view, converted)
        return converted

    return decision.view(decision, view), generate


@intrinsic
def fits_declared(typing: Any, decision: Any, view: Any) -> Any:
    if getattr(view, "fields", None) != decision.view.fields:
        return None
    if not all(map(typing.can_convert, view, decision.view)):
        return None

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _fits(builder, arguments[1], view, decision.view)

    return types.boolean(decision, view), generate
