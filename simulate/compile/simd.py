"""Vector code, written by tracing: a function is run once on stand-ins, whose operators write LLVM's instructions.

A `Value` is one number, or one for each of WIDTH games, so the code is vector code on every processor. Python's own
`for` and `if` run while tracing, which unrolls them. `loop` and `when` are the loops and branches of the compiled code.
"""

import contextlib
import functools
import struct
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeAlias

import llvmlite.binding as llvm
import numpy as np

from tabletop_balance.simulate.compile import machine, vectors

WIDTH = 2 * machine.lane_count()  # As many 16-bit numbers as fill a register. No result depends on it.
# Each can be widened to those after it.
MASK, BYTE, SHORT, INT, LONG, FLOAT = _KINDS = "i1", "i8", "i16", "i32", "i64", "float"
_ENTRY = "balance_lanes"

Operand: TypeAlias = "Value | float"


class _Trace:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.variables: list[str] = []
        self.known: dict[str, str] = {}  # What this basic block has already worked out.


_trace: ContextVar[_Trace] = ContextVar("trace")


def _do(instruction: str) -> None:
    _trace.get().lines.append(instruction)


def _result(instruction: str) -> str:
    name = f"%v{len(_trace.get().lines)}"
    _do(f"{name} = {instruction}")
    return name


def _pure(instruction: str) -> str:
    known = _trace.get().known
    if instruction not in known:
        known[instruction] = _result(instruction)
    return known[instruction]


def _start_block(label: str) -> None:
    _do(f"{label}:")
    _trace.get().known.clear()


def _type(kind: str, width: int) -> str:
    return f"<{width} x {kind}>" if width > 1 else kind


def _operator(name: str, *, is_reflected: bool = False) -> Callable[["Value", Operand], "Value"]:
    def apply(self: "Value", other: Operand) -> "Value":
        a, b = _alike((other, self) if is_reflected else (self, other), may_be_masks=name in ("and", "or", "xor"))
        return Value(a.kind, a.width, _pure(f"{'f' * (a.kind == FLOAT)}{name} {a}, {b.name}"))

    return apply


def _comparison(of_integers: str, of_floats: str) -> Callable[["Value", Any], Any]:
    def compare(self: "Value", other: Operand) -> "Value":
        a, b = _alike((self, other))
        test = f"fcmp {of_floats}" if a.kind == FLOAT else f"icmp {of_integers}"
        return Value(MASK, a.width, _pure(f"{test} {a}, {b.name}"))

    return compare


class Value:
    """Integers wrap round, and `>>` fills with zeros. Of two vectors, the narrower kind is widened.

    A single whole number takes on the kind of the vector that it meets. A mask counts as ones and zeros.
    """

    def __init__(self, kind: str, width: int, name: str) -> None:
        self.kind, self.width, self.name = kind, width, name

    def __str__(self) -> str:
        return f"{_type(self.kind, self.width)} {self.name}"

    def __bool__(self) -> bool:
        raise TypeError("it is not known while tracing: use `when` or `where`")

    __add__, __radd__ = _operator("add"), _operator("add", is_reflected=True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", is_reflected=True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", is_reflected=True)
    __lshift__, __rlshift__ = _operator("shl"), _operator("shl", is_reflected=True)
    __rshift__, __and__, __or__, __xor__ = _operator("lshr"), _operator("and"), _operator("or"), _operator("xor")
    __eq__, __ne__ = _comparison("eq", "oeq"), _comparison("ne", "une")
    __lt__, __le__ = _comparison("slt", "olt"), _comparison("sle", "ole")
    __gt__, __ge__ = _comparison("sgt", "ogt"), _comparison("sge", "oge")

    def to(self, kind: str) -> "Value":
        """The same number. A float loses its fraction, and an integer the bits that do not fit."""
        if kind == self.kind:
            return self
        if self.kind == MASK:
            cast = "uitofp" if kind == FLOAT else "zext"
        elif FLOAT in (kind, self.kind):
            cast = "sitofp" if kind == FLOAT else "fptosi"
        else:
            cast = "sext" if _KINDS.index(kind) > _KINDS.index(self.kind) else "trunc"
        return Value(kind, self.width, _pure(f"{cast} {self} to {_type(kind, self.width)}"))

    def read_as(self, kind: str) -> "Value":
        """The same bits."""
        return Value(kind, self.width, _pure(f"bitcast {self} to {_type(kind, self.width)}"))


def spread(number: Operand, kind: str = SHORT, width: int | None = None) -> Value:
    """As a vector of this kind. A single number goes into every lane."""
    width = width or WIDTH
    if not isinstance(number, Value):
        return _constant([number] * width, kind)
    number = number.to(kind)
    if number.width == width:
        return number
    vector = _type(kind, width)
    return _lanes_of(Value(kind, width, _pure(f"insertelement {vector} poison, {number}, i32 0")), [0] * width)


def lane_numbers(kind: str) -> Value:
    return _constant(list(range(WIDTH)), kind)


def _constant(numbers: list[float], kind: str) -> Value:
    # LLVM spells a float as the bits of the double that equals it.
    texts = [f"0x{struct.pack('>d', np.float32(each)).hex()}" if kind == FLOAT else str(int(each)) for each in numbers]
    listed = ", ".join(f"{kind} {text}" for text in texts)
    return Value(kind, len(texts), f"<{listed}>" if len(texts) > 1 else texts[0])


def _lanes_of(vector: Value, lanes: Iterable[int]) -> Value:
    picked = _constant(list(lanes), INT)
    return Value(vector.kind, picked.width, _pure(f"shufflevector {vector}, {vector}, {picked}"))


def _alike(operands: tuple[Operand, ...], *, may_be_masks: bool = False, width: int = 1) -> list[Value]:
    values = [each for each in operands if isinstance(each, Value)]
    width = max([width, *(each.width for each in values)])
    if any(isinstance(each, float) for each in operands) or any(each.kind == FLOAT for each in values):
        kind = FLOAT
    elif may_be_masks and [each.kind for each in values] == [MASK] * len(operands):
        kind = MASK
    else:
        kinds = [each.kind for each in values if each.width > 1 and each.kind != MASK]
        kind = max(kinds, key=_KINDS.index, default=INT if width > 1 else LONG)
    return [spread(each, kind, width) for each in operands]


def where(mask: Value, yes: Operand, no: Operand) -> Value:
    a, b = _alike((yes, no), width=mask.width)
    return Value(a.kind, a.width, _pure(f"select {mask}, {a}, {b}"))


_is_below = _comparison("ult", "olt")


def larger(a: Value, b: Value) -> Value:
    """Integers are read as unsigned, here and in `smaller`."""
    return where(_is_below(a, b), b, a)


def smaller(a: Value, b: Value) -> Value:
    return where(_is_below(a, b), a, b)


def some(mask: Value) -> Value:
    """Whether it holds in any lane."""
    bits = _pure(f"bitcast {mask} to i{mask.width}")
    return Value(MASK, 1, _pure(f"icmp ne i{mask.width} {bits}, 0"))


def paired_products(a: Value, b: Value) -> Value:
    """For 16-bit lanes: their products in 32 bits, with each two neighbours added. On x86 it is one instruction."""
    products = a.to(INT) * b.to(INT)
    return _lanes_of(products, range(0, a.width, 2)) + _lanes_of(products, range(1, a.width, 2))


class Variable:
    """Carries a value round a `loop`."""

    def __init__(self, first: Value) -> None:
        variables = _trace.get().variables
        self._cell = _Cell(f"%variable{len(variables)}", first.kind, first.width)
        variables.append(f"{self._cell.address} = alloca {_type(first.kind, first.width)}")
        self.value = first

    @property
    def value(self) -> Value:
        return self._cell.load()

    @value.setter
    def value(self, value: Value) -> None:
        self._cell.store(value)


@contextlib.contextmanager
def when(condition: Value) -> Iterator[None]:
    label = f"when{len(_trace.get().lines)}"
    _do(f"br {condition}, label %{label}, label %{label}.end")
    _start_block(label)
    yield
    _do(f"br label %{label}.end")
    _start_block(f"{label}.end")


def loop(start: Operand, stop: Operand, step: int = 1) -> Iterator[Value]:
    """Like `range`, but the body is traced once. It cannot be left by `break`."""
    counter, label = Variable(spread(start, LONG, 1)), f"loop{len(_trace.get().lines)}"
    with when(counter.value < stop):
        _do(f"br label %{label}")
        _start_block(label)
        yield counter.value
        counter.value += step
        _do(f"br {counter.value < stop}, label %{label}, label %{label}.end")
        _start_block(f"{label}.end")


def return_now(number: int) -> None:
    _do(f"ret i64 {number}")
    _start_block(f"unreached{len(_trace.get().lines)}")


def call(address: Value, *arguments: Operand) -> None:
    """Calls machine code that takes 64-bit integers."""
    listed = ", ".join(str(spread(each, LONG, 1)) for each in arguments)
    _result(f"call i64 {_pure(f'inttoptr {address} to ptr')}({listed})")


class _Cell(NamedTuple):
    address: str
    kind: str
    width: int

    def load(self) -> Value:
        return Value(
            self.kind, self.width, _result(f"load {_type(self.kind, self.width)}, ptr {self.address}, align 1")
        )

    def store(self, value: Operand) -> None:
        _do(f"store {spread(value, self.kind, self.width)}, ptr {self.address}, align 1")


class Span(NamedTuple):
    """As the last index of an array, it reads or writes a vector."""

    start: Operand
    width: int


class Record:
    """The memory at an address, with the fields of a NumPy layout as attributes. No index is checked.

    Given a span, it is the last index of every field.
    """

    address: Value

    def __init__(self, layout: np.dtype[np.void], address: Value, span: Span | None = None) -> None:
        vars(self).update(_layout=layout, address=address, _last=() if span is None else (span,))

    def __getattr__(self, name: str) -> Any:
        field = self._field(name)
        return field if len(self._layout[name].shape) > len(self._last) else field[()]

    def __setattr__(self, name: str, value: Operand) -> None:
        self._field(name)[()] = value

    def vectors(self, length: int) -> Iterator["Record"]:
        """A loop along the fields whose last axis has this length."""
        for start in loop(0, length, WIDTH):
            yield Record(self._layout, self.address, Span(start, WIDTH))

    def _field(self, name: str) -> "_Field":
        dtype, offset = self._layout.fields[name][:2]
        return _Field(self.address, dtype, offset, self._last)


class _Field:
    def __init__(self, record: Value, dtype: np.dtype[Any], offset: int, last: tuple[Span, ...]) -> None:
        self._record, self._dtype, self._offset, self._last = record, dtype, offset, last

    def __getitem__(self, index: Any) -> Value:
        value = self._cell(index).load()
        return value if value.width > 1 or value.kind == FLOAT else value.to(LONG)

    def __setitem__(self, index: Any, value: Operand) -> None:
        self._cell(index).store(value)

    def _cell(self, index: Any) -> _Cell:
        indices, element = (*(index if type(index) is tuple else [index]), *self._last), self._dtype.base
        steps = np.empty(self._dtype.shape, element).strides
        address, constant, width = _pure(f"inttoptr {self._record} to ptr"), self._offset, 1
        for each, step in zip(indices, steps, strict=True):
            place, width = each if isinstance(each, Span) else (each, 1)
            if isinstance(place, Value):
                address = _pure(f"getelementptr i8, ptr {address}, {place * step}")
            else:
                constant += int(place) * step
        kind = FLOAT if element == np.float32 else f"i{8 * element.itemsize}"
        return _Cell(_pure(f"getelementptr i8, ptr {address}, i64 {constant}"), kind, width)


class Floats:
    """An array of 32-bit floats that never changes, in which each lane may look up its own place."""

    def __init__(self, address: Value) -> None:
        self._address = address

    def __getitem__(self, places: Operand) -> Value:
        if not isinstance(places, Value) or places.width == 1:
            start = _pure(f"inttoptr {self._address} to ptr")
            address = _pure(f"getelementptr float, ptr {start}, {spread(places, LONG, 1)}")
            return Value(FLOAT, 1, _pure(f"load float, ptr {address}"))
        found = spread(0.0, FLOAT)
        for lane in range(WIDTH):  # Many processors' own gather is slower.
            place = _pure(f"extractelement {places}, i32 {lane}")
            entry = self[Value(LONG, 1, _pure(f"zext {places.kind} {place} to i64"))]
            found = Value(FLOAT, WIDTH, _pure(f"insertelement {found}, {entry}, i32 {lane}"))
        return found


def traced(function: Callable[..., None], target: Any) -> Any:
    """As an LLVM module, for a function of three 64-bit integers. Unless it calls `return_now`, it gives 0."""
    token = _trace.set(trace := _Trace())
    try:
        function(*(Value(LONG, 1, name) for name in ("%a", "%b", "%c")))
    finally:
        _trace.reset(token)
    lines = f"define i64 @{_ENTRY}(i64 %a, i64 %b, i64 %c) {{", *trace.variables, *trace.lines, "ret i64 0", "}"
    module = machine.parse(vectors.with_widest_registers("\n".join(lines)), target, llvm.create_context())
    machine.run_passes(module, target, "sroa dead_code_elimination simplify_cfg")  # It is traced as it should run.
    return module


def compiled(name: object, function: Callable[..., None]) -> machine.NativeFunction:
    """`name` is its key in the cache, and must cover all that the function reads outside this package."""

    def make() -> bytes:
        target = machine.new_machine()
        return bytes(target.emit_object(traced(function, target)))

    code = machine.load((name, WIDTH), make, functools.partial(machine.link, symbol=_ENTRY))
    assert code
    return code
