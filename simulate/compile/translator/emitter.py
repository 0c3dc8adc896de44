"""Writes the instructions of one function: stops, conversions, and the heap."""

import ast
import collections
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tabletop_balance.simulate.compile.heap import FIELDS, KEPT_BYTES
from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.translator.module import LIKELY, NOTHING, ZEROS, Block, Function, Module
from tabletop_balance.simulate.compile.translator.types import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    POINTER,
    WORD_BYTES,
    Array,
    Number,
    OneOf,
    Tuple,
    Type,
    Union,
    is_packed,
    place_among,
)
from tabletop_balance.simulate.compile.translator.values import NO_VALUE, Value, shape_of

ALLOCATES, STOPS, WRITES, PAUSES, LOOPS = "allocates", "stops", "writes", "pauses", "loops"
SMALL_BYTES = 512
_STOPS_HERE = "compiled code leaves this to Python."
TOO_MUCH_MEMORY = "the game needs more memory than compiled play has."
STRATEGY_WRITES = "a strategy must not change what it is shown. Work on a copy, such as list(view.hand)."


@dataclass(eq=False)
class Frame:
    """The variables of a Python function or comprehension. Several are open at once where calls are merged."""

    function: Any  # Gives the globals and the closure.
    names: frozenset[str]
    path: tuple[Hashable, ...]  # The calls that led here within this compiled function.
    is_checked: bool  # A designer's code is. Ours has no checks of indices or overflow.
    parent: "Frame | None" = None
    caller: "tuple[Frame, ast.AST] | None" = None  # Of a library function, which has no line to show.
    first: Value | None = None  # The first argument, for `super()`.
    returns: Any = None
    consume: Callable[[Value], None] | None = None  # Takes what a generator yields.
    loops: list[Any] = field(default_factory=list)


class Emitter:
    def __init__(self, module: Module, function: Function, key: Hashable, frame: Frame, node: ast.AST) -> None:
        self.module, self.facts, self.function, self.key = module, module.facts, function, key
        self.frame, self.node = frame, node
        self.is_in_strategy = False
        self.catching: list[str] | None = None  # Within `or_nan`, gathers whether each call stopped.
        self.strategy: Any = None  # The one that is being called.
        self.strategy_node: Any = None  # If this function is a strategy that the table calls.
        self.effects, self._names = collections.Counter[str](), 0
        self.newborn: set[str] = set()  # Addresses within what has been allocated since the latest lap began.
        self.strategys_own: set[str] = set()  # Addresses within what the running strategy has allocated.
        self._stopping: list[str] = []
        self.block = self.new_block()

    def name(self) -> str:
        self._names += 1
        return f"%v{self._names}"

    def new_block(self) -> Block:
        self.function.blocks.append(Block(f"b{len(self.function.blocks)}"))
        return self.function.blocks[-1]

    def emit(self, instruction: str) -> str:
        name = self.name()
        self.block.lines.append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def pick(self, condition: str, kind: str, yes: str, no: str) -> str:
        return self.emit(f"select i1 {condition}, {kind} {yes}, {kind} {no}")

    def intrinsic(self, name: str, result: str, kind: str, *operands: str) -> str:
        self.module.declarations[f"declare {result} @{name}({', '.join([kind] * len(operands))})"] = None
        return self.emit(f"call {result} @{name}({', '.join(f'{kind} {each}' for each in operands)})")

    def prefetch(self, address: str, offset: str) -> None:
        self.module.declarations["declare void @llvm.prefetch.p0(ptr, i32, i32, i32)"] = None
        byte = self.emit(f"getelementptr i8, ptr {address}, i64 {offset}")
        self.do(f"call void @llvm.prefetch.p0(ptr {byte}, i32 0, i32 3, i32 1)")

    def here(self, problem: str, cure: str = "", *, is_mistake: bool = False) -> Obstacle:
        frame, node = self.frame, self.node
        while frame.caller:
            frame, node = frame.caller
        return Obstacle(frame.function.__code__.co_filename, getattr(node, "lineno", 0), problem, cure, is_mistake)

    def require(self, condition: str, problem: str = "", *, is_mistake: bool = False) -> None:
        """Stops unless it holds. Python then plays that game. If Python sees no fault, only a mistake is reported."""
        if condition != "true":
            stops, following = self.module.stops, self.new_block()
            number = (
                2 * stops.setdefault(self.here(problem or _STOPS_HERE, is_mistake=is_mistake), len(stops) + 1)
                + is_mistake
            )
            self._stopping.append(f"[{number}, %{self.block.label}]")
            self.block.end = f"br i1 {condition}, label %{following.label}, label %stop, !prof {LIKELY}"
            self.block = following

    def stop(self, problem: str = "", *, is_mistake: bool = False) -> Value:
        """Translation goes on after it, in code that never runs, so that later obstacles are found too."""
        self.require("false", problem, is_mistake=is_mistake)
        return NO_VALUE

    def pass_on_stop(self, stopped: str) -> None:
        if self.catching is not None:
            self.catching.append(stopped)
            return
        following, going_on = self.new_block(), self.emit(f"xor i1 {stopped}, true")
        self.block.end = f"br i1 {going_on}, label %{following.label}, label %stopped, !prof {LIKELY}"
        self.block = following
        self.function.effects.add(STOPS)

    def write_exits(self, stopped: str) -> None:
        """`stopped` is the instruction that leaves the function after a stop."""
        if self._stopping:
            self.block = Block("stop", [f"%why = phi i64 {', '.join(self._stopping)}"], end="br label %stopped")
            if not self.module.is_for_vectors:
                self.set_heap("stop", "%why")
            self.function.blocks.append(self.block)
            self.function.effects.add(STOPS)
        self.function.blocks.append(Block("stopped", end=stopped))

    def convert(self, value: Value, kind: Any) -> tuple[str, ...]:
        """The words of a value as a wider type holds it. This never branches."""
        given = value.type
        if given is kind or given == kind:
            return value.words
        if isinstance(kind, Union) and given is not NEVER:
            return self._into_union(value, kind)
        if given.family != kind.family:  # It never gets here, or this pass is about to be done again.
            return tuple(ZEROS[word] for word in kind.words)
        if isinstance(kind, Number):
            return (self.as_kind(value, kind.kind),)
        if isinstance(kind, OneOf):
            return (value.words or (str(min(given.numbers)),))[: len(kind.words)]
        if isinstance(kind, Tuple):
            pairs = zip(self.parts(value), kind.items, strict=True)
            return tuple(word for part, item in pairs for word in self.convert(part, item))
        if isinstance(kind, Array):
            return (*value.words[: 1 + kind.ndim], *self.strides(value))[: len(kind.words)]
        return value.words

    def _into_union(self, value: Value, kind: Union) -> tuple[str, ...]:
        held, tag = {}, "0"
        for number, choice in enumerate(self.choices(value)):
            place = place_among(kind.choices, choice.type) or 0
            held[place] = choice
            tag = (
                self.pick(self.emit(f"icmp eq i64 {value.word}, {number}"), INT, str(place), tag)
                if number
                else str(place)
            )
        words = (self.convert(held.get(place, NO_VALUE), each) for place, each in enumerate(kind.choices))
        return tag, *(word for each in words for word in each)

    def as_kind(self, number: Value, kind: str) -> str:
        given = number.type.kind
        if given == kind:
            return number.word
        if kind == BOOL:
            return self.emit(f"{'fcmp une' if given == FLOAT else 'icmp ne'} {given} {number.word}, {ZEROS[given]}")
        how = "fptosi" if given == FLOAT else "zext" if kind == INT else "uitofp" if given == BOOL else "sitofp"
        return self.emit(f"{how} {given} {number.word} to {kind}")

    def value(self, kind: Type, words: Sequence[str]) -> Value:
        if isinstance(kind, OneOf) and not kind.words:
            return Value(kind, (), self.facts.constants[min(kind.numbers)])
        return Value(kind, tuple(words))

    def _divided(self, kinds: Sequence[Type], words: Sequence[str]) -> tuple[Value, ...]:
        rest = iter(words)
        return tuple(self.value(kind, [next(rest) for _ in kind.words]) for kind in kinds)

    def choices(self, value: Value) -> tuple[Value, ...]:
        return self._divided(value.type.choices, value.words[1:]) if isinstance(value.type, Union) else (value,)

    def parts(self, value: Value) -> tuple[Value, ...]:
        if value.type.packed:
            return tuple(self.part(value, place) for place in range(len(value.type.items)))
        if value.parts is None:
            value.parts = self._divided(value.type.items, value.words)
        return value.parts

    def part(self, value: Value, place: int) -> Value:
        if not value.type.packed:
            return self.parts(value)[place]
        return self.input_at(value.type.items[place], self.offset(value.word, value.type.offsets[place]))

    def input_at(self, kind: Type, address: str) -> Value:
        return Value(kind, (address,)) if is_packed(kind) else self.load(kind, address, None)

    def strides(self, array: Value) -> tuple[str, ...]:
        ndim = array.type.ndim
        if not array.type.is_contiguous:
            return array.words[1 + ndim :]
        strides = ["1"]
        for length in shape_of(array)[:0:-1]:
            strides.insert(0, self.times(strides[0], length))
        return tuple(strides)

    def times(self, first: str, second: str) -> str:
        if first.isdecimal() and second.isdecimal():
            return str(int(first) * int(second))
        return second if first == "1" else first if second == "1" else self.emit(f"mul nsw i64 {first}, {second}")

    def offset(self, address: str, size: int | str) -> str:
        found = self.emit(f"getelementptr inbounds i8, ptr {address}, i64 {size}") if size else address
        if address in self.newborn:
            self.newborn.add(found)
        return self.within_same(address, found)

    def within_same(self, address: str, found: str) -> str:
        """Notes that an address was found from another, in the same thing."""
        if address in self.strategys_own:
            self.strategys_own.add(found)
        return found

    def load(self, kind: Type, address: str, place: Hashable) -> Value:
        """`place` names memory that no other place overlaps. It is None for an input, which never changes."""
        if kind is NEVER:
            return self.stop()
        tag, words = self.module.tag(place) + (f", !invariant.load {NOTHING}" if place is None else ""), []
        for number, word in enumerate(kind.words):
            at = self.offset(address, WORD_BYTES * number)
            loaded = self.emit(f"load {INT if word == BOOL else word}, ptr {at}, !tbaa {tag}")
            words.append(self.emit(f"trunc i64 {loaded} to i1") if word == BOOL else loaded)
        return self.value(kind, words)

    def store(self, value: Value, kind: Type, address: str, place: Hashable, holder: str = "") -> None:
        """`holder` is where on the heap the thing counts as lying, if its words lie elsewhere."""
        holder = holder or address
        is_new = holder in self.newborn
        if not is_new:
            self.note_write(holder)
        for number, (word, held) in enumerate(zip(self.convert(value, kind), kind.words, strict=True)):
            word, held = (self.emit(f"zext i1 {word} to i64"), INT) if held == BOOL else (word, held)
            self.do(
                f"store {held} {word}, ptr {self.offset(address, WORD_BYTES * number)}, !tbaa {self.module.tag(place)}"
            )
            if held == POINTER and not is_new and word.startswith("%"):
                self._write_barrier(holder, word)

    def note_write(self, address: str) -> None:
        if address in self.strategys_own:
            return
        self.effects[WRITES] += 1
        if self.is_in_strategy:
            self.require(self.is_above_floor(address), STRATEGY_WRITES, is_mistake=True)

    def is_above_floor(self, address: str) -> str:
        """Whether it was made by the strategy that is running."""
        is_later = self.emit(f"icmp uge ptr {address}, {self.heap('floor')}")
        return self.emit(f"and i1 {is_later}, {self.emit(f'icmp ule ptr {address}, ' + self.heap('top'))}")

    def below_heap(self, key: Hashable, size: int) -> str | None:
        """The address of so many bytes that are this key's alone, if there is room."""
        slots = self.module.slots
        end = slots.setdefault(key, max(slots.values(), default=WORD_BYTES) + size)
        return self.emit(f"getelementptr i8, ptr %heap, i64 {-end}") if end <= KEPT_BYTES else None

    def views_shown(self, more: int = 0) -> str:
        """How many views strategies have been shown. It is kept in the word below the heap."""
        address, tag = self.emit(f"getelementptr i8, ptr %heap, i64 {-WORD_BYTES}"), self.module.tag("views")
        count = self.emit(f"add i64 {self.emit(f'load i64, ptr {address}, !tbaa {tag}')}, {more}")
        if more:
            self.do(f"store i64 {count}, ptr {address}, !tbaa {tag}")
        return count

    def _write_barrier(self, address: str, target: str) -> None:
        """Notes the oldest object that points to a younger one. A lap that began after it cannot free its memory."""
        oldest = self.heap("oldest")
        is_younger = self.emit(f"icmp ugt ptr {target}, {address}")
        is_younger = self.emit(f"and i1 {is_younger}, {self.emit(f'icmp ule ptr {target}, ' + self.heap('top'))}")
        is_oldest = self.emit(f"and i1 {is_younger}, {self.emit(f'icmp ult ptr {address}, {oldest}')}")
        self.set_heap("oldest", self.pick(is_oldest, POINTER, address, oldest))

    def heap(self, name: str) -> str:
        return self.emit(f"load {self._heap_field(name, '')}")

    def set_heap(self, name: str, word: str) -> None:
        self.do(f"store {self._heap_field(name, f' {word}')}")

    def _heap_field(self, name: str, word: str) -> str:
        address = self.offset("%heap", WORD_BYTES * FIELDS.index(name))
        return f"{INT if name in ('stop', 'depth') else POINTER}{word}, ptr {address}, !tbaa {self.module.tag(name)}"

    def allocate(self, size: str) -> str:
        """`size` is in bytes: a multiple of a word, and far too small to overflow."""
        self.effects[ALLOCATES] += 1
        start = self.heap("top")
        self.set_heap("top", self.emit(f"getelementptr i8, ptr {start}, i64 {size}"))
        # The heap has spare room past its limit, so small things are checked only once in a lap or a recursion.
        if not size.isdecimal() or int(size) > SMALL_BYTES or self.module.is_for_vectors:
            self.check_room()
        self.newborn.add(start)
        if self.is_in_strategy:
            self.strategys_own.add(start)
        return start

    def check_room(self) -> None:
        self.require(self.emit(f"icmp ule ptr {self.heap('top')}, {self.heap('limit')}"), TOO_MUCH_MEMORY)

    def aside(self, write: Callable[[], object]) -> list[str]:
        """The lines that `write` emits, which must not branch, without putting them anywhere."""
        block, self.block = self.block, Block("")
        write()
        lines, self.block = self.block.lines, block
        return [line for line in lines if isinstance(line, str)]
