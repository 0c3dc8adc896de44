"""What cannot be written in the Python that compiles: some builtins, our intrinsics, and the library's."""

import dataclasses
import math
import operator
import types
from abc import ABC
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile import intrinsics
from tabletop_balance.simulate.compile.source import code_of
from tabletop_balance.simulate.compile.translator.arrays import array_value, dtype_named, whole_value
from tabletop_balance.simulate.compile.translator.emitter import PAUSES, WRITES
from tabletop_balance.simulate.compile.translator.functions import Functions
from tabletop_balance.simulate.compile.translator.library import natives
from tabletop_balance.simulate.compile.translator.library.containers import Buffer
from tabletop_balance.simulate.compile.translator.module import float_word
from tabletop_balance.simulate.compile.translator.objects import Super, member_of
from tabletop_balance.simulate.compile.translator.sequences import Consumer, Stream
from tabletop_balance.simulate.compile.translator.types import (
    DEFAULT_DTYPES,
    DTYPES,
    FLOAT,
    NEVER,
    PYTHON_FLOAT,
    TEXT,
    WORD_BYTES,
    Array,
    Lazy,
    Number,
    Object,
    OneOf,
    Record,
)
from tabletop_balance.simulate.compile.translator.values import (
    NO_VALUE,
    UNKNOWN,
    UnsupportedError,
    Value,
    content_of,
    lazy,
    shape_of,
    tuple_of,
)

HANDLERS: dict[Any, Callable[..., Value | None]] = {}
_OPERATORS = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift eq ne lt le gt ge"
_LONGEST_FIXED_TUPLE = 12
_PYTHON_NUMBERS = {"i1": bool, "i64": int, "double": float}


class Primitives(Functions, ABC):
    """The handlers below take one of these, and then the arguments of the call."""


def _handles(*functions: Any) -> Callable[[Any], Any]:
    return lambda handler: HANDLERS.update(dict.fromkeys(functions, handler)) or handler


for _how in [getattr(operator, each) for each in _OPERATORS.split()]:
    HANDLERS[_how] = lambda t, left, right, *, how=_how: t.binary(how, left, right)
for _how in (abs, operator.neg, operator.invert):
    HANDLERS[_how] = lambda t, value, *, how=_how: t.unary(how, value)
for _name in DTYPES:
    HANDLERS[np.dtype(_name).type] = lambda t, value, *, dtype=_name: t.map_entries(
        lambda each: t.as_dtype(each, dtype), [value]
    )
HANDLERS |= {
    len: lambda t, value: t.length(value),
    bool: lambda t, value: t.truth(value),
    operator.not_: lambda t, value: t.negation(value),
    operator.getitem: lambda t, owner, index: t.item(owner, index),
    setattr: lambda t, owner, name, value: _by_name(t, name, lambda each: t.set_attribute(owner, each, value)),
    callable: lambda t, value: t.split(
        lambda each: (
            t.fold(callable, each)
            or t.constant(isinstance(each.type, Lazy) and not isinstance(content_of(each), Stream))
        ),
        value,
    ),
    intrinsics.is_compiled: lambda t: t.constant(True),
    intrinsics.read_only: lambda t, array: t.split(
        lambda each: Value(replace(each.type, is_read_only=True), each.words), array
    ),
    intrinsics.prefetch: lambda t, array, place: t.prefetch(array.word, t.whole(place)),
    intrinsics.address_of: lambda t, array: whole_value(t.emit(f"ptrtoint ptr {array.word} to i64")),
    operator.index: lambda t, value: whole_value(t.whole(value)),
    natives.same_key: lambda t, first, second: t.same_key(first, second),
    natives.is_constant: lambda t, value: t.constant(t.candidates(value) is not None),
    natives.is_checked: lambda t: t.constant(t.frame.is_checked),
    natives.is_among: lambda t, value, most: t.constant(
        isinstance(value.type, OneOf) and len(value.type.numbers) <= most.known
    ),
    natives.by_type: lambda t, function, value: t.split(lambda each: t.call(function, [each]), value),
    intrinsics.show_new_view: lambda t: t.views_shown(1) and None,
    natives.at: lambda t, items, place: t.at(items, t.whole(place)),
    natives.is_indexable: lambda t, items: t.constant(t.is_indexable(items)),
    natives.mistake: lambda t, problem: t.stop(problem.known, is_mistake=True),
    natives.dtype_of: lambda t, value: t.constant(np.dtype(_dtype_of(t.number(value)))),
    natives.each_entry: lambda t, function, *operands: t.split(
        lambda *own: t.map_entries(lambda *each: t.call(function, each), own), *operands
    ),
    natives.as_dtype: lambda t, value, dtype: t.as_dtype(value, dtype_named(t.known(dtype, "the dtype"))),
}


def _by_name(t: Primitives, name: Value, step: Callable[[str], Any]) -> Value:
    if not isinstance(name.type, OneOf):
        raise UnsupportedError("the name of this attribute is put together in play.", "Use a dict.")
    return t.by_group(name, id, lambda each: step(each.known) or t.constant(None))


def _dtype_of(number: Value) -> str:
    return "float64" if number.type is NEVER else str(number.type.dtype or DEFAULT_DTYPES[number.type.kind])


@_handles(getattr)
def _getattr(t: Primitives, owner: Value, name: Value, default: Value | None = None) -> Value:
    def of(each: Value, own: str) -> Value:
        if default is None:
            return t.attribute(each, own)
        return t.branch(_hasattr(t, each, t.constant(own)), lambda: t.attribute(each, own), lambda: default)

    return t.split(
        lambda each: (default is None and t.fold(getattr, each, name)) or _by_name(t, name, lambda own: of(each, own)),
        owner,
    )


@_handles(hasattr)
def _hasattr(t: Primitives, owner: Value, name: Value) -> Value:
    def of(each: Value) -> Value:
        own = t.known(name, "the attribute's name")
        if (
            isinstance(each.type, Object)
            and own in each.type.layout.root.fields
            and not natives.is_library(each.type.cls)
        ):
            is_set = t.without(t.field(each, own), t.unbound.known)[0]
            return t.constant(True) if is_set == "true" else Value(Number("i1"), (is_set,))
        return t.fold(hasattr, each, name) or t.constant(
            own in getattr(each.type, "names", ()) or member_of(classes_of(t, each)[0], own) is not UNKNOWN
        )

    return t.split(of, owner)


def classes_of(t: Primitives, value: Value) -> list[type]:
    """Those that it may have in Python."""
    kind = value.type
    if isinstance(kind, OneOf):
        return [type(each) for each in t.candidates(value) or ()]
    if isinstance(kind, Number):
        theirs = [np.dtype(kind.dtype).type] if kind.dtype else []
        return [*theirs, _PYTHON_NUMBERS[kind.kind], *[int] * kind.may_be_whole]
    if isinstance(kind, Lazy):
        return [types.GeneratorType if isinstance(kind.content, Stream) else types.FunctionType]
    return [t.kind_of(value)]


def _decided(t: Primitives, answers: Sequence[Any]) -> Value:
    if len(set(answers)) > 1 and t.frame.is_checked and not natives.is_library(t.frame.function):
        raise UnsupportedError(
            "compiled code cannot tell which kind of number this is.",
            "Put int(...) or float(...) round it where it is made.",
        )
    return t.constant(answers[0])


@_handles(isinstance)
def _isinstance(t: Primitives, value: Value, classes: Value) -> Value:
    wanted = t.known(classes, "the class")
    return t.split(
        lambda each: (
            (isinstance(each.type, OneOf) and t.fold(isinstance, each, classes))
            or _decided(t, [issubclass(own, wanted) for own in classes_of(t, each)])
        ),
        value,
    )


@_handles(type)
def _type(t: Primitives, value: Value) -> Value:
    return t.split(
        lambda each: (isinstance(each.type, OneOf) and t.fold(type, each)) or _decided(t, classes_of(t, each)), value
    )


@_handles(super)
def _super(t: Primitives) -> Value:
    function = t.frame.function
    cells = dict(zip(code_of(function).co_freevars, function.__closure__ or (), strict=True))
    if "__class__" not in cells or not t.frame.first:
        raise UnsupportedError("compiled code has super() only straight in a method.")
    return lazy(Super(t.frame.first, cells["__class__"].cell_contents))


@_handles(int, math.trunc)
def _int(t: Primitives, value: Value) -> Value:
    def of(each: Value) -> Value:
        if each.type is TEXT:
            raise t.refusal(each, "")
        return t.special(each, "__int__") or t.fold(int, each) or t.split(t.truncated, t.number(each))

    return t.split(of, value)


@_handles(float)
def _float(t: Primitives, value: Value) -> Value:
    return t.split(lambda each: Value(PYTHON_FLOAT, (t.as_kind(each, FLOAT),)), t.number(value))


@_handles(str, repr, format)
def _str(t: Primitives, value: Value, _style: Value | None = None) -> Value:
    return (not isinstance(value.type, OneOf) and t.special(value, "__str__")) or Value(TEXT)


@_handles(tuple)
def _tuple(t: Primitives, items: Value) -> Value:
    fixed = t.fixed_items(items, _LONGEST_FIXED_TUPLE)
    return t.library("to_tuple", items) if fixed is None else tuple_of(list(fixed))


def _with_fixed_items(
    t: Primitives, made: Value, columns: Sequence[Value], rows: Callable[..., Sequence[Value]]
) -> Value:
    def fixed(most: int) -> Sequence[Value] | None:
        each = [
            t.fixed_items(column, most) if t.is_indexable(column) or is_unrolled(column) else None for column in columns
        ]
        return None if None in each else rows(*each)

    if isinstance(stream := content_of(made), Stream):
        stream.fixed, stream.longest = fixed, lambda: _longest(t, columns[0])
    return made


def is_unrolled(value: Value) -> bool:
    return bool(getattr(content_of(value), "is_unrolled", False))


@_handles(zip)
def _zip(t: Primitives, *columns: Value, strict: Value | None = None) -> Value:
    made = t.library("zipped", strict or t.constant(False), *columns)
    return _with_fixed_items(t, made, columns, lambda *each: [tuple_of(row) for row in zip(*each, strict=False)])


@_handles(enumerate)
def _enumerate(t: Primitives, items: Value, start: Value | None = None) -> Value:
    def rows(each: Sequence[Value]) -> list[Value]:
        return [tuple_of([t.arithmetic(operator.add, first, t.constant(n)), item]) for n, item in enumerate(each)]

    first = start or t.constant(0)
    return _with_fixed_items(t, t.library("numbered", items, first), [items], rows)


@_handles(intrinsics.unrolled)
def _unrolled(t: Primitives, items: Value) -> Value:
    fixed = t.fixed_items(items)
    if fixed is None:
        raise UnsupportedError("how many items this has is known only in play.")

    def run(consume: Consumer) -> None:
        t.unroll(fixed, consume)

    return lazy(Stream(run, len(t.loops), lambda: t.constant(len(fixed)), lambda _most: fixed, is_unrolled=True))


@_handles(natives.longest)
def _longest(t: Primitives, items: Value) -> Value:
    if isinstance(stream := content_of(items), Stream) and stream.longest:
        return stream.longest()
    return t.length(items) if t.is_indexable(items) else t.constant(4)


@_handles(natives.new_buffer)
def _new_buffer(t: Primitives, count: Value, like: Value | None = None) -> Value:
    layout = like.type.layout.root if like else t.facts.layout(t.site, Buffer)
    return Value(Object(layout), (t.allocate(t.times(t.whole(count), str(layout.offset()))),))


@_handles(natives.new_array)
def _new_array(t: Primitives, shape: Value, dtype: Value, is_zeroed: Value) -> Value:
    lengths = [shape] if t.kind_of(shape) is Number else t.fixed_items(shape, 4)
    if not lengths:
        raise UnsupportedError("compiled code needs an array's shape as a number or a tuple.")
    return t.new_array(
        dtype_named(t.known(dtype, "the dtype")), [t.whole(each) for each in lengths], is_zeroed=is_zeroed.known
    )


@_handles(natives.reshaped)
def _reshaped(t: Primitives, array: Value, shape: Value) -> Value:
    if not array.type.is_contiguous:
        raise UnsupportedError("compiled code reshapes only a whole array, or rows of one.", "Take a .copy() first.")
    lengths = [t.whole(each) for each in t.fixed_items(shape) or ()]
    size = t.size(shape_of(array))
    if "-1" in lengths:
        rest = whole_value(t.size([each for each in lengths if each != "-1"]))
        lengths[lengths.index("-1")] = t.whole(t.arithmetic(operator.floordiv, whole_value(size), rest))
    t.require(t.emit(f"icmp eq i64 {t.size(lengths)}, {size}"))
    for length in lengths:
        t.require(t.emit(f"icmp sge i64 {length}, 0"))
    return array_value(replace(array.type, ndim=len(lengths), labels=()), array.word, lengths)


@_handles(natives.item_like)
def _item_like(t: Primitives, items: Value) -> Value:
    """Only its type is of use. It is None for a list to which nothing is added."""
    block, variables = t.block, t.variables
    t.block, t.variables = t.new_block(), dict(variables)
    found = t.attempt(lambda: t.at(items, t.emit("freeze i64 0")))
    if all(t.kind_of(each) is Number for each in t.choices(found)) and found.type is not NEVER:
        found = t.number(found)
    t.block, t.variables = block, variables
    return t.constant(None) if found.type is NEVER else t.value(found.type, t.convert(NO_VALUE, found.type))


@_handles(natives.is_contiguous)
def _is_contiguous(t: Primitives, array: Value) -> Value:
    return t.constant(array.type.is_contiguous)


@_handles(natives.float_function)
def _float_function(t: Primitives, name: Value, *values: Value) -> Value:
    words = [t.as_kind(t.number(each), FLOAT) for each in values]
    if name.known == "frem":
        return Value(PYTHON_FLOAT, (t.emit(f"frem double {', '.join(words)}"),))
    return Value(PYTHON_FLOAT, (t.intrinsic(f"llvm.{name.known}.f64", FLOAT, FLOAT, *words),))


@_handles(natives.bits_function)
def _bits_function(t: Primitives, name: Value, value: Value) -> Value:
    extra = ("", "") if name.known == "ctpop" else (", i1", ", i1 false")
    t.module.declarations[f"declare i64 @llvm.{name.known}.i64(i64{extra[0]})"] = None
    return whole_value(t.emit(f"call i64 @llvm.{name.known}.i64(i64 {t.whole(value)}{extra[1]})"))


def _load_block(t: Primitives, row: Value, first: Value) -> str:
    dtype = row.type.dtype
    address = t.entry_address(dtype, row.word, t.whole(first))
    return t.emit(f"load <{natives.BLOCK} x {DTYPES[dtype]}>, ptr {address}, align 1, !tbaa {t.module.tag(dtype)}")


def _block_bits(t: Primitives, comparison: str, held: str, block: str) -> Value:
    """A bit for each entry, from comparing it with 0."""
    count = natives.BLOCK
    truths = t.emit(f"{comparison} <{count} x {held}> {block}, zeroinitializer")
    return whole_value(t.emit(f"zext i{count} {t.emit(f'bitcast <{count} x i1> {truths} to i{count}')} to i64"))


@_handles(natives.block_nonzero)
def _block_nonzero(t: Primitives, row: Value, first: Value) -> Value:
    comparison = "fcmp une" if "float" in row.type.dtype else "icmp ne"
    return _block_bits(t, comparison, DTYPES[row.type.dtype], _load_block(t, row, first))


@_handles(natives.block_sum)
def _block_sum(t: Primitives, operation: Value, made: Value, left: Value, right: Value, first: Value) -> Value:
    def reckoned(how: str, one: str, other: str) -> str:
        return t.emit(f"{how} <{natives.BLOCK} x i64> {one}, {other}")

    one, other, how = _load_block(t, left, first), _load_block(t, right, first), operation.known.__name__
    found, address = reckoned(how, one, other), t.entry_address("int64", made.word, t.whole(first))
    t.do(f"store <{natives.BLOCK} x i64> {found}, ptr {address}, align 1, !tbaa {t.module.tag('int64')}")
    signs = reckoned("and", reckoned("xor", one, found), reckoned("xor", other, found if how == "add" else one))
    return t.negation(_block_bits(t, "icmp slt", "i64", signs))


@_handles(natives.buffer_from)
def _buffer_from(t: Primitives, buffer: Value, place: Value) -> Value:
    return Value(buffer.type, (t.slot(buffer, t.whole(place)),))


@_handles(natives.cannot)
def _cannot(_t: Primitives, problem: Value, cure: Value) -> None:
    raise UnsupportedError(problem.known, cure.known)


@_handles(dataclasses.replace)
def _replace(t: Primitives, original: Value, /, **changes: Value) -> Value:
    def of(each: Value) -> Value:
        cls = t.kind_of(each)
        if not dataclasses.is_dataclass(cls):
            raise t.refusal(each, "is not one dataclass")
        kept = {field.name: t.attribute(each, field.name) for field in dataclasses.fields(cls) if field.init}
        return t.construct(cls, [], kept | changes)

    return t.split(of, original)


@_handles(intrinsics.labelled)
def _labelled(t: Primitives, array: Value, labels: Value) -> Value:
    names = tuple(tuple(each) if each else None for each in t.known(labels, "an array's labels"))
    return Value(replace(array.type, labels=names if any(names) else ()), array.words)


@_handles(intrinsics.between)
def _between(t: Primitives, row: Value, start: Value, stop: Value) -> Value:
    """Its address gets a name of its own, by which the tracer knows how long it is."""
    first, end = t.whole(start), t.whole(stop)
    count = end if first == "0" else t.emit(f"sub nsw i64 {end}, {first}")

    def of(each: Value) -> Value:
        data = t.entry_address(each.type.dtype, each.word, t.times(first, t.strides(each)[0]))
        return Value(replace(each.type, labels=()), (data, count, *each.words[2:]))

    return t.split(of, row)


HANDLERS[intrinsics.leading] = lambda t, row, count: _between(t, row, t.constant(0), count)


@_handles(intrinsics.copy_into)
def _copy_into(t: Primitives, row: Value, start: Value, entries: Value) -> None:
    def of(target: Value, source: Value) -> None:
        t.note_write(target.word)
        t.copy_entries(t.entry_address(target.type.dtype, target.word, t.whole(start)), source)

    t.split(of, row, entries)


@_handles(intrinsics.scratch_floats)
def _scratch_floats(t: Primitives, count: Value) -> Value:
    """It lies on the machine's stack, so LLVM can keep it in registers, and drop what is never read."""
    data = t.name()
    t.function.blocks[0].phis.append(f"{data} = alloca [{t.whole(count)} x double], align {WORD_BYTES}")
    return array_value(Array("float64", 1), data, [t.whole(count)])


@_handles(intrinsics.one_at_a_time)
def _one_at_a_time(t: Primitives, *things: Value) -> None:
    for layout in (each.type.layout.root for each in things if isinstance(each.type, Object)):
        if layout not in t.facts.fixed:
            t.facts.fixed.append(layout)
            t.facts.changes.count += 1


@_handles(intrinsics.record_at)
def _record_at(t: Primitives, layout: Value, address: Value) -> Value:
    return Value(Record(t.known(layout, "the layout")), (t.emit(f"inttoptr i64 {t.whole(address)} to ptr"),))


@_handles(intrinsics.array_at)
def _array_at(t: Primitives, dtype: Value, address: Value, length: Value) -> Value:
    kind = Array(dtype_named(t.known(dtype, "the dtype")), 1)
    return array_value(kind, t.emit(f"inttoptr i64 {t.whole(address)} to ptr"), [t.whole(length)])


@_handles(intrinsics.unset_words)
def _unset_words(t: Primitives, count: Value) -> Value:
    return t.new_array("int64", [t.whole(count)], is_zeroed=False)


@_handles(intrinsics.call_native)
def _call_native(t: Primitives, address: Value, *words: Value) -> Value:
    callee, listed = (
        t.emit(f"inttoptr i64 {t.whole(address)} to ptr"),
        ", ".join(f"i64 {t.whole(each)}" for each in words),
    )
    return whole_value(t.emit(f"call i64 {callee}({listed}) nounwind"))


@_handles(intrinsics.call_strategy)
def _call_strategy(t: Primitives, function: Value, *arguments: Value) -> Value:
    block, place, writes = t.block, len(t.block.lines), t.effects[WRITES]
    before, t.is_in_strategy = t.is_in_strategy, True
    t.strategy = None if t.module.is_for_vectors else function.known
    found: Value = t.attempt(lambda: t.call(function, arguments))
    t.is_in_strategy, t.strategy = before, None
    if t.effects[WRITES] > writes:
        block.lines[place:place] = t.aside(lambda: t.set_heap("floor", t.heap("top")))
    return found


@_handles(intrinsics.pause)
def _pause(t: Primitives) -> None:
    t.effects[PAUSES] += 1
    t.module.declarations["declare void @pause()"] = None
    t.do("call void @pause()")


@_handles(intrinsics.or_nan)
def _or_nan(t: Primitives, function: Value, *arguments: Value) -> Value:
    t.catching = stops = list[str]()
    found = t.attempt(lambda: t.call(t.constant(_as_float), [function, *arguments]))
    t.catching, word = None, "".join(found.words) or float_word(math.nan)
    for stopped in stops:
        word = t.pick(stopped, FLOAT, float_word(math.nan), word)
    return Value(PYTHON_FLOAT, (word,))


def _as_float(function: Callable[..., float], *arguments: object) -> float:
    return float(intrinsics.call_strategy(function, *arguments))
