"""A further layer, for a pausing program that can give the digest of its state. `../tracing.py` says what that is.

`unwind` leaves each function as a stop would, but with no stop noted. On the way out each call adds its own number and
the values that are live after it. That changes nothing in the coroutine's frame, so it can still be resumed.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile import tracing
from tabletop_balance.simulate.compile.runaway import ENDLESS_WHILE
from tabletop_balance.simulate.compile.translator.arrays import array_value, whole_value
from tabletop_balance.simulate.compile.translator.emitter import PAUSES, STOPS
from tabletop_balance.simulate.compile.translator.library.containers import Buffer
from tabletop_balance.simulate.compile.translator.library.keys import Index
from tabletop_balance.simulate.compile.translator.liveness import Liveness, type_of
from tabletop_balance.simulate.compile.translator.module import Block, Function
from tabletop_balance.simulate.compile.translator.primitives import HANDLERS
from tabletop_balance.simulate.compile.translator.reuse import Translator
from tabletop_balance.simulate.compile.translator.sequences import is_list
from tabletop_balance.simulate.compile.translator.types import FLOAT, INT, POINTER, Array, Object, Tuple, Type, Union
from tabletop_balance.simulate.compile.translator.values import Value

# The heap's field that holds the trace's address meanwhile. Only strategies use it otherwise, and none is asked.
_TRACE_AT = "floor"


class Tracer(Translator):
    has_stack = False

    def __init__(self, *arguments: Any) -> None:
        self._holders: dict[str, Value] = {}  # By address: the array or object that first had it.
        self._types: dict[str, str] = {}  # Parameters have no instruction to tell theirs.
        self._calls: list[tuple[Block, Block]] = []  # The blocks before and after each that may pause.
        self._lap_checks: set[str] = set()
        super().__init__(*arguments)

    def value(self, kind: Type, words: Sequence[str]) -> Value:
        self._types.update(zip(words, kind.words, strict=False))
        return self._met(super().value(kind, words))

    def attempt(self, step: Callable[[], object]) -> Any:
        found = super().attempt(step)
        return self._met(found) if isinstance(found, Value) else found

    def row(self, array: Value, place: str) -> Value:
        return self._met(super().row(array, place))

    def new_array(self, dtype: str, shape: Sequence[str], *, is_zeroed: bool = True) -> Value:
        return self._met(super().new_array(dtype, shape))

    def new_object(self, cls: type, fields: Mapping[str, Value], later: frozenset[str] | None = frozenset()) -> Value:
        """A field that is not yet set must not pass for an address."""
        self.module.declarations["declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)"] = None
        size = self.facts.layout(self.site, cls).offset()
        self.do(f"call void @llvm.memset.p0.i64(ptr {self.heap('top')}, i8 0, i64 {size}, i1 false)")
        return self._met(super().new_object(cls, fields, later))

    def require(self, condition: str, problem: str = "", *, is_mistake: bool = False) -> None:
        if problem == ENDLESS_WHILE:  # Or no position within a loop would ever come again.
            self._lap_checks.add(condition)
        super().require(condition, problem, is_mistake=is_mistake)

    def _emit_call(self, function: Function, given: Mapping[str, Value]) -> Value:
        before, found = self.block, super()._emit_call(function, given)
        if PAUSES in function.effects and function.header:
            self._calls.append((before, self.block))
        return found

    def write_exits(self, stopped: str) -> None:
        liveness = Liveness(self.function, self._lap_checks) if self._calls else None
        for before, after in self._calls:
            assert liveness
            stopping, self.block, self.is_reachable = self.new_block(), self.new_block(), True
            before.end = before.end.replace("label %stopped", f"label %{stopping.label}")
            unwinding, self.block = self.block, stopping
            is_unwinding = self.emit(f"icmp eq i64 {self.heap('stop')}, 0")
            stopping.end = f"br i1 {is_unwinding}, label %{unwinding.label}, label %stopped"
            self.block = unwinding
            self._add_frame(liveness, after)
            self.block.end = "br label %stopped"
        super().write_exits(stopped)

    def _add_frame(self, liveness: Liveness, after: Block) -> None:
        trace = array_value(Array("int64", 1), self.heap(_TRACE_AT), [str(tracing.WORDS)])
        place = self.facts.memo.setdefault((Tracer, self.function.name, after.label), len(self.facts.memo))
        self._run_ours(tracing.add_word, trace, whole_value(str(place)))
        for name in liveness.entering(after.label):
            if name in self._holders:
                self.add(trace, self._holders[name])
            else:
                self._add_word(trace, name, self._types.get(name) or type_of(liveness.instructions[name]))

    def add(self, trace: Value, value: Value) -> None:
        kind = value.type
        if isinstance(kind, Object) and kind.cls is not Buffer:
            self._run_ours(tracing.add_object, trace, value)
        elif isinstance(kind, Array):
            self._add_array(trace, value)
        elif inner := self._inner(value):
            for word in value.words[: isinstance(kind, Union)]:
                self._add_word(trace, word, INT)
            for each in inner:
                self.add(trace, each)
        else:
            for word, held in zip(value.words, kind.words, strict=True):
                self._add_word(trace, word, held)

    def add_fields(self, trace: Value, thing: Value) -> None:
        if is_list(thing.type):
            self._run_ours(tracing.add_items, trace, thing)
            return
        declared = [tracing.DECLARED[cls] for cls in thing.type.cls.__mro__ if cls in tracing.DECLARED]
        for name, kind in list(thing.type.layout.root.fields.items()):
            if kind.words and not any(name in each.ignored for each in declared):
                self.add(trace, self.field(thing, name))
        for instead in filter(None, (each.instead for each in declared)):
            self._run_ours(instead, trace, thing)

    def unwind(self, trace: Value) -> None:
        self._run_ours(tracing.begin, trace)
        self.set_heap(_TRACE_AT, trace.word)
        self.block.end, self.is_reachable = "br label %stopped", False
        self.function.effects.add(STOPS)

    def _add_array(self, trace: Value, array: Value) -> None:
        for word in array.words[1:]:
            self._add_word(trace, word, INT)
        start, last = (self.emit(f"ptrtoint ptr {each} to i64") for each in self._extent(array))
        end = self.emit(f"add i64 {last}, {np.dtype(array.type.dtype).itemsize}")
        span = whole_value(start), whole_value(end), self.constant(array.type.is_contiguous)
        self._run_ours(tracing.add_array, trace, array, *span)

    def _add_word(self, trace: Value, word: str, held: str) -> None:
        if held == "float":
            word, held = self.emit(f"fpext float {word} to double"), FLOAT
        how = {POINTER: "ptrtoint", FLOAT: "bitcast", INT: "bitcast"}.get(held, "zext")
        whole = whole_value(self.emit(f"{how} {held} {word} to i64"))
        self._run_ours(tracing.add_unknown if held == POINTER else tracing.add_word, trace, whole)

    def _run_ours(self, function: Callable[..., None], *arguments: Value) -> None:
        self.call_function(function, arguments, {})

    def _inner(self, value: Value) -> Sequence[Value]:
        """The values whose words make up a union or a tuple. The words of a choice that is not taken are 0."""
        if isinstance(value.type, Union):
            return self.choices(value)
        return self.parts(value) if isinstance(value.type, Tuple) and not value.type.packed else ()

    def _met(self, value: Value) -> Value:
        if isinstance(value.type, Array | Object):
            self._holders.setdefault(value.word, value)
        elif POINTER in value.type.words:
            for each in self._inner(value):
                self._met(each)
        return value


tracing.ignore(Index, "slots room")
HANDLERS.update({tracing.add: Tracer.add, tracing.add_fields: Tracer.add_fields, tracing.unwind: Tracer.unwind})
