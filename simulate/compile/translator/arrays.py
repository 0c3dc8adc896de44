"""NumPy arrays: indexing, views, and operations entry by entry. `library/arrays.py` builds the rest on these."""

import math
import operator
from abc import ABC
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import place_of_label
from tabletop_balance.simulate.compile.runaway import MOST_ENTRIES, TOO_LONG
from tabletop_balance.simulate.compile.translator.emitter import ALLOCATES, SMALL_BYTES
from tabletop_balance.simulate.compile.translator.module import LIKELY
from tabletop_balance.simulate.compile.translator.numbers import OVERFLOW, Numbers
from tabletop_balance.simulate.compile.translator.types import (
    BOOL,
    DTYPES,
    FLOAT,
    INT,
    NEVER,
    PYTHON_BOOL,
    PYTHON_INT,
    WORD_BYTES,
    Array,
    Number,
    OneOf,
    Record,
    Tuple,
    Union,
    scalar_of,
)
from tabletop_balance.simulate.compile.translator.values import (
    NO_VALUE,
    RaisesError,
    UnsupportedError,
    Value,
    content_of,
    shape_of,
    tuple_of,
)


@dataclass(frozen=True)
class Slice:
    start: Value
    stop: Value
    step: Value

    @property
    def is_whole(self) -> bool:
        return self.start.known is self.stop.known is self.step.known is None


def whole_value(word: str) -> Value:
    return Value(PYTHON_INT, (word,)) if word.startswith("%") else Value(PYTHON_INT, (word,), int(word))


def array_value(kind: Array, data: str, shape: Sequence[str], strides: Sequence[str] = ()) -> Value:
    return Value(kind, (data, *shape, *(() if kind.is_contiguous else strides)))


def dtype_named(dtype: Any) -> str:
    name = np.dtype(dtype).name
    if name not in DTYPES:
        raise UnsupportedError(f"compiled code has no arrays of {name}.", "Use a list, or int, float or bool.")
    return str(name)


def fixed_size(shape: Sequence[str]) -> float:
    """How many entries an array has, or infinity if that is known only in play."""
    return math.prod(map(int, shape)) if all(map(str.isdecimal, shape)) else math.inf


class Arrays(Numbers, ABC):
    has_stack = True  # Whether arrays may lie on the machine's stack.

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.naturals: set[str] = set()  # Words that are known not to be negative.
        self._movable: dict[str, int] = {}  # By address, the words of each array that `release` can take off the heap.

    def checked_index(self, index: Value, length: str) -> str:
        """From the start. In our own code only a literal counts from the end."""
        word = self.whole(index)
        if word.startswith("-"):
            word = self.emit(f"add i64 {length}, {word}")
        elif self.frame.is_checked and not word.isdecimal() and word not in self.naturals:
            if not self.module.is_for_vectors:
                return self._index_from_either_end(word, length)
            word = self.pick(self.emit(f"icmp slt i64 {word}, 0"), INT, self.emit(f"add i64 {word}, {length}"), word)
        self.check(self.emit(f"icmp ult i64 {word}, {length}"))
        return word

    def _index_from_either_end(self, word: str, length: str) -> str:
        """One comparison passes the usual index, which is in range and not negative."""
        is_usual, before = self.emit(f"icmp ult i64 {word}, {length}"), self.block
        self.block, done, found = self.new_block(), self.new_block(), self.name()
        before.end = f"br i1 {is_usual}, label %{done.label}, label %{self.block.label}, !prof {LIKELY}"
        from_end = self.emit(f"add i64 {word}, {length}")
        self.require(self.emit(f"icmp ult i64 {from_end}, {length}"))
        done.phis.append(f"{found} = phi i64 [{word}, %{before.label}], [{from_end}, %{self.block.label}]")
        self.block.end, self.block = f"br label %{done.label}", done
        return found

    def size(self, shape: Sequence[str]) -> str:
        size = "1"
        for length in shape:
            size = self.times(size, length)
        return size

    def new_array(self, dtype: str, shape: Sequence[str], *, is_zeroed: bool = True) -> Value:
        size = "1"
        is_small = self.size(shape).isdecimal() and int(self.size(shape)) <= MOST_ENTRIES
        for length in shape if self.frame.is_checked and not is_small else ():
            self.require(self.emit(f"icmp sge i64 {length}, 0"))
            self.require(self.emit(f"icmp ule i64 {length}, {MOST_ENTRIES}"), TOO_LONG, is_mistake=True)
            size = self.times(size, length)
            self.require(self.emit(f"icmp ule i64 {size}, {MOST_ENTRIES}"), TOO_LONG, is_mistake=True)
        exact = self.times(self.size(shape), str(np.dtype(dtype).itemsize))
        padded = (
            str(-(-int(exact) // WORD_BYTES) * WORD_BYTES)
            if exact.isdecimal()
            else self.emit(f"and i64 {self.emit(f'add i64 {exact}, {WORD_BYTES - 1}')}, {-WORD_BYTES}")
        )
        data = self.allocate(padded)
        if is_zeroed:
            self.module.declarations["declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)"] = None
            tag = self.module.tag(dtype)
            self.do(f"call void @llvm.memset.p0.i64(ptr {data}, i8 0, i64 {padded}, i1 false), !tbaa {tag}")
        return array_value(Array(dtype, len(shape)), data, shape)

    def _new_result(self, shape: Sequence[str]) -> Value:
        """Room for entries of any dtype."""
        size = fixed_size(shape)
        if not 0 < size * WORD_BYTES <= SMALL_BYTES or self.module.is_for_vectors or not self.has_stack:
            return self.new_array("int64", shape, is_zeroed=False)
        made: list[Value] = []
        lines = self.aside(lambda: made.append(self.new_array("int64", shape, is_zeroed=False)))
        self._movable[made[0].word] = int(size)
        self.block.lines.append(lambda: lines if made[0].word in self._movable else [])
        return made[0]

    def release(self, array: Value) -> None:
        """For a result that nothing can read any more. A small one moves to the stack, and LLVM then to registers."""
        if size := self._movable.pop(array.word, 0):
            self.function.blocks[0].phis.append(f"{array.word} = alloca [{size} x i64], align {WORD_BYTES}")
            self.effects[ALLOCATES] -= 1

    def entry_address(self, dtype: str, data: str, offset: str) -> str:
        return self.within_same(data, self.emit(f"getelementptr inbounds {DTYPES[dtype]}, ptr {data}, i64 {offset}"))

    def load_entry(self, dtype: str, address: str) -> Value:
        held, kind = DTYPES[dtype], scalar_of(dtype)
        word = self.emit(f"load {held}, ptr {address}, !tbaa {self.module.tag(dtype)}")
        if held != kind.kind:
            how = {BOOL: "trunc", FLOAT: "fpext", INT: "zext" if dtype.startswith("u") else "sext"}[kind.kind]
            word = self.emit(f"{how} {held} {word} to {kind.kind}")
        return Value(kind, (word,))

    def as_dtype(self, value: Value, dtype: str) -> Value:
        number, kind = self.number(value), scalar_of(dtype)
        if number.type is NEVER:
            return number
        word = self.truncated(number).word if kind.kind == INT else self.as_kind(number, kind.kind)
        if kind.kind == INT and dtype not in ("int64", number.type.dtype):
            self.check(self.within(word, np.iinfo(dtype).min, np.iinfo(dtype).max), OVERFLOW)
        return self.fitted(kind, word) if kind.kind == FLOAT else Value(kind, (word,))

    def store_entry(self, dtype: str, address: str, value: Value) -> None:
        held, number = DTYPES[dtype], self.as_dtype(value, dtype)
        if number.type is not NEVER:
            kind, word = number.type.kind, number.word
            if held != kind:
                word = self.emit(f"{({BOOL: 'zext', FLOAT: 'fptrunc', INT: 'trunc'})[kind]} {kind} {word} to {held}")
            self.do(f"store {held} {word}, ptr {address}, !tbaa {self.module.tag(dtype)}")

    def is_basic(self, index: Value) -> bool:
        """Whether it gives a view or one entry, and no copy."""

        def is_simple(part: Value) -> bool:
            if isinstance(part.type, OneOf):
                return not any(isinstance(each, list | tuple | range) for each in self.candidates(part) or ())
            kinds = part.type.choices if isinstance(part.type, Union) else (part.type,)
            return all(isinstance(each, Number | OneOf) for each in kinds) or isinstance(content_of(part), Slice)

        return all(map(is_simple, self.index_parts(index)))

    def index_parts(self, index: Value) -> Sequence[Value]:
        if isinstance(index.type, Tuple):
            return self.parts(index)
        found = self.candidates(index) if isinstance(index.type, OneOf) else None
        if found and all(isinstance(each, tuple) and len(each) == len(found[0]) for each in found):
            return [self.folded(operator.getitem, index, self.constant(place)) for place in range(len(found[0]))]
        return [index]

    def view(self, array: Value, parts: Sequence[Value]) -> Value:
        """For a basic index. Where that leaves no axis, it is an array of no dimensions."""
        kind: Array = array.type
        if len([part for part in parts if part.known is not None]) > kind.ndim:
            raise RaisesError(f"IndexError: too many indices for an array of {kind.ndim} dimensions.")
        axes = list(zip(shape_of(array), self.strides(array), (*kind.labels, *[None] * kind.ndim), strict=False))
        offset, kept, is_contiguous = "0", list[tuple[str, str, Any]](), kind.is_contiguous
        for part in parts:
            if part.known is None:
                kept.append(("1", "0", None))
                continue
            length, stride, labels = axes.pop(0)
            if isinstance(cut := content_of(part), Slice):
                is_contiguous &= cut.is_whole or (not kept and cut.step.known is None)
                if cut.is_whole:
                    kept.append((length, stride, labels))
                    continue
                place, step, count = self.span(cut, length)
                kept.append((count, self.times(stride, step), None))
            else:
                is_contiguous &= not kept
                place = self.checked_index(self._numbered(part, labels), length)
            offset = self.emit(f"add nsw i64 {offset}, {self.times(place, stride)}")
        shape, strides, names = zip(*kept, *axes, strict=True) if kept or axes else ((), (), ())
        left = replace(kind, ndim=len(shape), is_contiguous=is_contiguous, labels=names if any(names) else ())
        return array_value(left, self.entry_address(kind.dtype, array.word, offset), shape, strides)

    def _numbered(self, index: Value, labels: Any) -> Value:
        def numbered(each: Value) -> Value:
            if each.type == PYTHON_BOOL or each.type == scalar_of("bool"):
                raise UnsupportedError(
                    "NumPy takes True or False as a mask, and not as an index.", "Put int(...) round it."
                )
            return (
                self.folded(place_of_label, each, self.constant(labels))
                if labels and isinstance(each.type, OneOf)
                else each
            )

        return self.split(numbered, index)

    def span(self, cut: Slice, length: str) -> tuple[str, str, str]:
        """The first place, the step and the count."""
        found = self.library("span", cut.start, cut.stop, cut.step, whole_value(length))
        start, step, count = map(self.whole, self.parts(found)) if found.type is not NEVER else "000"
        return start, step, count

    def entry_or_view(self, view: Value) -> Value:
        return view if view.type.ndim else self.load_entry(view.type.dtype, view.word)

    def row(self, array: Value, place: str) -> Value:
        """Along the first axis, at a place that is in range."""
        kind, strides = array.type, self.strides(array)
        left = replace(kind, ndim=kind.ndim - 1, labels=kind.labels[1:] if any(kind.labels[1:]) else ())
        data = self.entry_address(kind.dtype, array.word, self.times(place, strides[0]))
        return self.entry_or_view(array_value(left, data, shape_of(array)[1:], strides[1:]))

    def array_item(self, array: Value, index: Value) -> Value:
        if self.is_basic(index):
            return self.entry_or_view(self.view(array, self.index_parts(index)))
        parts = self.index_parts(index)
        if len(parts) == array.type.ndim == 2 and all(getattr(each.type, "dtype", "") == "int64" for each in parts):
            return self.library("take_pairs", array, *parts)
        return self.library("take", *self._last_is_fancy(array, index))

    def set_array_item(self, array: Value, index: Value, value: Value) -> None:
        self.check_writable(array)
        if not self.is_basic(index):
            self.library("put", *self._last_is_fancy(array, index), value)
        elif (view := self.view(array, self.index_parts(index))).type.ndim:
            self.split(lambda each: self._fill(view, each), value)
        else:
            self.note_write(view.word)
            self.store_entry(view.type.dtype, view.word, value)

    def _fill(self, target: Value, source: Value) -> None:
        kinds = {
            replace(each.type, is_read_only=False, labels=())
            for each in (target, source)
            if isinstance(each.type, Array)
        }
        if not isinstance(source.type, Array) or len(kinds) > 1 or not target.type.is_contiguous:
            self.map_entries(lambda entry: entry, [self._apart(source, target)], target)
            return
        for first, second in zip(shape_of(target), shape_of(source), strict=True):
            self.require(self.emit(f"icmp eq i64 {first}, {second}"))
        self.note_write(target.word)
        self.copy_entries(target.word, source)

    def copy_entries(self, address: str, source: Value) -> None:
        """Of a contiguous array."""
        size = self.times(self.size(shape_of(source)), str(np.dtype(source.type.dtype).itemsize))
        self.module.declarations["declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)"] = None
        arguments = f"ptr {address}, ptr {source.word}, i64 {size}, i1 false"
        self.do(f"call void @llvm.memmove.p0.p0.i64({arguments}), !tbaa {self.module.tag(source.type.dtype)}")

    def check_writable(self, array: Value) -> None:
        if array.type.is_read_only:
            raise UnsupportedError(
                "this changes an array that is a constant, or is only shown.", "Change a .copy() of it."
            )

    def _last_is_fancy(self, array: Value, index: Value) -> tuple[Value, Value]:
        *leading, last = self.parts(index) if isinstance(index.type, Tuple) else [index]
        if not all(isinstance(part.type, Number | OneOf) and self.is_basic(part) for part in leading):
            raise UnsupportedError(
                "compiled code takes a list or a mask only as the last index, after numbers.", "Use a loop."
            )
        return self.view(array, leading), self.as_array(last)

    def as_array(self, value: Value) -> Value:
        """A number stays one."""
        if isinstance(value.type, Array | Number) or value.type is NEVER:
            return value
        if isinstance(value.type, OneOf) and all(
            isinstance(each, int | float) for each in self.candidates(value) or ()
        ):
            return self.number(value)
        return self.library("array", value)

    def _apart(self, source: Value, target: Value) -> Value:
        """NumPy reads all of an array before it writes over any of it."""
        source = self.as_array(source)
        if not isinstance(source.type, Array) or source.type.dtype != target.type.dtype or source.is_known:
            return source
        (low, high), (start, end) = self._extent(source), self._extent(target)
        meet = self.emit(
            f"and i1 {self.emit(f'icmp ule ptr {low}, {end}')}, {self.emit(f'icmp ule ptr {start}, {high}')}"
        )
        if source.type.is_contiguous and target.type.is_contiguous and source.type.ndim == target.type.ndim == 1:
            is_same = self.emit(f"icmp eq ptr {high}, {end}")  # Then each entry is read just before it is written.
            is_same = self.emit(f"and i1 {is_same}, {self.emit(f'icmp eq ptr {low}, {start}')}")
            meet = self.pick(is_same, BOOL, "false", meet)
        plain = Value(replace(source.type, labels=()), source.words)
        return self.branch(
            Value(PYTHON_BOOL, (meet,)), lambda: self.map_entries(lambda entry: entry, [plain]), lambda: plain
        )

    def _extent(self, array: Value) -> tuple[str, str]:
        """The addresses of the lowest and the highest entry."""
        low = high = "0"
        for length, stride in zip(shape_of(array), self.strides(array), strict=True):
            reach = self.times(self.emit(f"sub i64 {length}, 1"), stride)
            low = self.emit(f"add i64 {low}, {self.intrinsic('llvm.smin.i64', INT, INT, reach, '0')}")
            high = self.emit(f"add i64 {high}, {self.intrinsic('llvm.smax.i64', INT, INT, reach, '0')}")
        first, last = (
            self.emit(f"getelementptr {DTYPES[array.type.dtype]}, ptr {array.word}, i64 {each}") for each in (low, high)
        )
        return first, last

    def update_entries(self, operation: Any, array: Value, other: Value) -> Value:
        """As `+=` does."""
        self.check_writable(array)

        def updated(old: Value, given: Value) -> Value:
            new = self.arithmetic(operation, old, given)
            if new.type is not NEVER and new.type.kind != old.type.kind and not new.type.may_be_whole:
                raise RaisesError(
                    f"an array of {array.type.dtype} cannot hold this result. Write a = a + b, not a += b."
                )
            return new

        return self.map_entries(updated, [array, self._apart(other, array)], array)

    def map_entries(
        self, function: Callable[..., Value], operands: Sequence[Value], target: Value | None = None
    ) -> Value:
        """A function of numbers over arrays and numbers, into a new array or the target.

        An axis of 1 is repeated only if it is known to be one while compiling. Otherwise the game is left to Python.
        """
        operands = [self.as_array(each) for each in operands]
        arrays = [each for each in (target or NO_VALUE, *operands) if isinstance(each.type, Array)]
        if any(each.type is NEVER for each in operands) or not arrays:
            return self.split(function, *operands)
        shape = self._common_shape(arrays, target)
        result = target or self._new_result(shape)
        dtypes = [target.type.dtype] if target else []
        if target:
            self.note_write(target.word)
        strides = [self._broadcast(each, len(shape)) for each in (result, *operands)]

        def walk(axis: int, offsets: list[str]) -> None:
            def moved(place: Value) -> list[str]:
                steps = (self.times(place.word, own[axis]) for own in strides)
                return [self.emit(f"add nsw i64 {offset}, {step}") for offset, step in zip(offsets, steps, strict=True)]

            if axis < len(shape):
                self.count_up(lambda: shape[axis], lambda place: walk(axis + 1, moved(place)))
                return
            entries = [
                self.load_entry(each.type.dtype, self.entry_address(each.type.dtype, each.word, offset))
                if isinstance(each.type, Array)
                else each
                for each, offset in zip(operands, offsets[1:], strict=True)
            ]
            before, self.is_in_array = self.is_in_array, True
            found = self.number(self.attempt(lambda: function(*entries)))
            self.is_in_array = before
            if found.type is not NEVER:
                dtypes.append(found.type.dtype or {BOOL: "bool", INT: "int64", FLOAT: "float64"}[found.type.kind])
                self.store_entry(dtypes[0], self.entry_address(dtypes[0], result.word, offsets[0]), found)

        assigning, self.assigning = self.assigning, frozenset()
        walk(0, ["0"] * len(strides))
        self.assigning = assigning
        return target or (Value(Array(dtypes[0], len(shape)), result.words) if dtypes else self.stop())

    def _common_shape(self, arrays: Sequence[Value], target: Value | None) -> list[str]:
        ndim = max(each.type.ndim for each in arrays)
        if target and target.type.ndim < ndim:
            raise UnsupportedError("this puts an array into one of fewer dimensions.")
        shape = []
        for axis in range(-ndim, 0):
            lengths = [shape_of(each)[axis] for each in arrays if each.type.ndim >= -axis]
            first, *others = [*lengths[: bool(target)], *(each for each in lengths if each != "1")] or ["1"]
            for other in set(others) - {first}:
                self.require(self.emit(f"icmp eq i64 {first}, {other}"))
            shape.append(next((each for each in others if each.isdecimal()), first))
        return shape

    def _broadcast(self, value: Value, ndim: int) -> list[str]:
        if not isinstance(value.type, Array):
            return ["0"] * ndim
        own = [
            "0" if length == "1" else each for length, each in zip(shape_of(value), self.strides(value), strict=True)
        ]
        return ["0"] * (ndim - len(own)) + own

    def array_attribute(self, array: Value, name: str) -> Value | None:
        kind, shape = array.type, shape_of(array)
        if name == "shape":
            return tuple_of([whole_value(each) for each in shape])
        if name == "size":
            return whole_value(self.size(shape))
        if name == "flat" and kind.is_contiguous:
            return array_value(replace(kind, ndim=1, labels=()), array.word, [self.size(shape)])
        if name == "T":
            turned = replace(kind, is_contiguous=False, labels=())
            return array_value(turned, array.word, shape[::-1], self.strides(array)[::-1]) if kind.ndim > 1 else array
        return (
            self.constant({"ndim": kind.ndim, "dtype": np.dtype(kind.dtype)}[name])
            if name in ("ndim", "dtype")
            else None
        )

    def record_field(self, record: Value, name: str) -> Value:
        """An array of no dimensions stands for a number."""
        if name not in record.type.layout.fields:
            raise RaisesError(f'the record has no field "{name}".')
        held, offset = record.type.layout.fields[name][:2]
        address = self.offset(record.word, offset)
        if held.names:
            return Value(Record(held), (address,))
        return array_value(Array(dtype_named(held.base), len(held.shape)), address, [str(each) for each in held.shape])
