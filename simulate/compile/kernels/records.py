"""Numba types for the records that kernels play in.

Numba lets an index be negative, and assumes that a write to one field may change any other. Both cost a kernel time on
every access. Here an index counts from 0 only, and LLVM is told which field each access belongs to.
"""

import math
import operator
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, lower_getattr_generic, lower_setattr_generic, models, register_model

_INT64 = ir.IntType(64)


class _FieldArray(types.NestedArray):  # type: ignore[misc]
    def __init__(self, dtype: Any, shape: tuple[int, ...], field: str) -> None:
        self.field = field
        super().__init__(dtype, shape)
        self.name = f"{field}: {dtype}{shape}"

    @property
    def key(self) -> object:
        return self.dtype, self.shape, self.field


class _KernelRecord(types.Record):  # type: ignore[misc]
    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype((np.void, self.size))  # NumPy has no vector fields.

    def __repr__(self) -> str:
        return f"Record({self.size} bytes)"  # Numba asks all the time, and would spell out every field.


register_model(_FieldArray)(models.NestedArrayModel)
register_model(_KernelRecord)(models.RecordModel)


def record_type(layout: np.dtype[Any]) -> Any:
    fields = []
    for name, field in numba.from_dtype(layout).fields.items():
        kind = field.type
        if isinstance(kind, types.NestedArray):
            kind = _FieldArray(kind.dtype, kind.shape, name)
        elif isinstance(kind, types.Record):
            kind = record_type(layout[name])
        fields.append((name, {"type": kind, "offset": field.offset}))
    return _KernelRecord(fields, layout.itemsize, aligned=True)


def _marked(builder: Any, access: Any, field: str) -> Any:
    node = builder.module.add_metadata
    kind = node([field, node(["fields"]), _INT64(0)])
    access.set_metadata("tbaa", node([kind, kind, _INT64(0)]))
    return access


def _load(context: Any, builder: Any, kind: Any, pointer: Any, field: str) -> Any:
    return context.data_model_manager[kind].from_data(builder, _marked(builder, builder.load(pointer), field))


def _store(context: Any, builder: Any, kind: Any, value: Any, pointer: Any, field: str) -> None:
    _marked(builder, builder.store(context.data_model_manager[kind].as_data(builder, value), pointer), field)


def _field_pointer(builder: Any, record: Any, value: Any, name: str, pointer_type: Any) -> Any:
    start = builder.bitcast(value, cgutils.voidptr_t)
    return builder.bitcast(builder.gep(start, [_INT64(record.offset(name))], inbounds=True), pointer_type)


@lower_getattr_generic(_KernelRecord)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, record: Any, value: Any, name: str) -> Any:
    kind = record.typeof(name)
    if isinstance(kind, types.Record):
        return _field_pointer(builder, record, value, name, context.get_value_type(kind))
    element = kind.dtype if isinstance(kind, _FieldArray) else kind
    pointer = _field_pointer(builder, record, value, name, context.get_data_type(element).as_pointer())
    if not isinstance(kind, _FieldArray):
        return _load(context, builder, kind, pointer, name)
    array, shape, strides = context.make_array(kind)(context, builder), kind.shape, kind.strides
    sizes = {"shape": list(map(_INT64, shape)), "strides": list(map(_INT64, strides)), "itemsize": _INT64(strides[-1])}
    context.populate_array(array, data=pointer, meminfo=None, **sizes)
    return array._getvalue()


@lower_setattr_generic(_KernelRecord)  # type: ignore[untyped-decorator]
def _write_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    record, given = signature.args
    kind = record.typeof(name)
    pointer = _field_pointer(builder, record, arguments[0], name, context.get_data_type(kind).as_pointer())
    _store(context, builder, kind, context.cast(builder, arguments[1], given, kind), pointer, name)


def _element_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, index = signature.args[:2]
    is_tuple = isinstance(index, types.BaseTuple)
    indices = (
        zip(cgutils.unpack_tuple(builder, arguments[1]), index, strict=True) if is_tuple else [(arguments[1], index)]
    )
    pointer = context.make_array(array)(context, builder, arguments[0]).data
    for axis, (value, kind) in zip(range(array.ndim), indices, strict=True):
        step = _INT64(math.prod(array.shape[axis + 1 :]))
        pointer = builder.gep(
            pointer, [builder.mul(context.cast(builder, value, kind, types.int64), step)], inbounds=True
        )
    return pointer


def _read_element(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = signature.args[0]
    return _load(context, builder, array.dtype, _element_pointer(context, builder, signature, arguments), array.field)


def _write_element(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, pointer = signature.args[0], _element_pointer(context, builder, signature, arguments)
    value = context.cast(builder, arguments[2], signature.args[2], array.dtype)
    _store(context, builder, array.dtype, value, pointer, array.field)
    return context.get_dummy_value()


for _index in (types.Integer, types.BaseTuple):
    lower_builtin(operator.getitem, _FieldArray, _index)(_read_element)
    lower_builtin(operator.setitem, _FieldArray, _index, types.Any)(_write_element)
