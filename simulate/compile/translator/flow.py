"""Branches and loops. Variables are SSA values, so each has its own type at each place.

Where paths meet, a variable becomes a `Meeting`, whose phi is written only if it is read. A loop must guess the types
of its variables before it has seen its body. If it guessed wrong, the function is translated again.

Memory is one stack that grows. A lap of a loop frees all that it allocated, unless a variable that is read later
holds some of it, or an older object was given some. A lap begins with the heap's `oldest` at its `top`. Allocating
raises the one and giving lowers the other, so a lap that ends with the two still equal has nothing to do.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tabletop_balance.simulate.compile.translator.emitter import ALLOCATES, LOOPS, Emitter, Frame
from tabletop_balance.simulate.compile.translator.module import Block
from tabletop_balance.simulate.compile.translator.types import (
    INT,
    NEVER,
    POINTER,
    PYTHON_INT,
    WORD_BYTES,
    Number,
    OneOf,
    Type,
    Union,
    join,
    join_all,
)
from tabletop_balance.simulate.compile.translator.values import (
    NO_VALUE,
    UNBOUND,
    RaisesError,
    UnsupportedError,
    Value,
)

Variable = tuple[Frame, str]
Step = Callable[[], Value | None]


@dataclass(eq=False)
class Loop:
    site: Hashable
    is_open: bool = True
    frees: bool = False
    latch: Block | None = None
    carried: list[str] = field(default_factory=list)  # Addresses that go on to the next lap.
    # The address of two words: the top of the heap when the lap began, and the heap's `oldest` without this lap.
    marks: str = ""


@dataclass(eq=False)
class Meeting:
    block: Block
    inputs: list[tuple[Block, "Value | Meeting"]]
    loop: Loop | None = None
    fact: Hashable = None
    value: Value | None = None


Variables = dict[Variable, Value | Meeting]


@dataclass(eq=False)
class Target:
    """A place to jump to, each time with a value."""

    depth: int  # Of loops.
    edges: list[tuple[Block, Variables, Value]] = field(default_factory=list)


class Flow(Emitter):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.variables: Variables = {}
        self.is_reachable, self.guessed_wrong = True, False
        self.loops: list[Loop] = []
        self.assigning: frozenset[Variable] = frozenset()  # By the statement whose loops are being written.
        self.nonlocals: set[Variable] = set()
        self.unrolling: tuple[int, ...] = ()
        self.splits = 0
        self.unbound = self.value(OneOf(frozenset([self.facts.number(UNBOUND)])), ())

    @property
    def site(self) -> Hashable:
        """The same in each pass."""
        return self.frame.path, self.unrolling, self.node

    def attempt(self, step: Callable[[], object]) -> Any:
        """Turns a failure into a stop, so that translation goes on."""
        node = self.node
        try:
            return step()
        except UnsupportedError as error:
            self.function.obstacles.append(self.here(error.problem, error.cure))
            self.module.has_obstacles = True
        except RaisesError as error:
            if not self.splits:  # Otherwise the code may well never meet this one of the types.
                self.function.obstacles.append(self.here(str(error), is_mistake=True))
        finally:
            failed_at, self.node = self.node, node
        self.is_reachable, self.node = True, failed_at
        self.stop()
        self.node = node
        return NO_VALUE

    def target(self) -> Target:
        return Target(len(self.loops))

    def jump(self, target: Target, value: Value | None = None) -> None:
        if self.is_reachable:
            for loop in reversed(self.loops[target.depth :]):
                self.block.lines.append(lambda loop=loop: self._lines(loop, self._leave_laps))  # type: ignore[misc]
            target.edges.append((self.block, self.variables, value or NO_VALUE))
            self.is_reachable = False

    def land(self, target: Target) -> Value:
        self.is_reachable = bool(target.edges)
        if len(target.edges) == 1:
            self.block, self.variables, value = target.edges[0]
            return value
        if not target.edges:
            return NO_VALUE
        self.block, merged = self.new_block(), dict(target.edges[0][1])
        for block, variables, _ in target.edges:
            block.end = f"br label %{self.block.label}"
            merged |= variables
        for variable, last in merged.items():
            if any(variables.get(variable) is not last for _, variables, _ in target.edges):
                inputs = [(block, variables.get(variable, self.unbound)) for block, variables, _ in target.edges]
                merged[variable] = Meeting(self.block, inputs)
        self.variables = merged
        return self.force(Meeting(self.block, [(block, value) for block, _, value in target.edges]))

    def go_on(self, variables: Variables) -> None:
        """An expression is followed by code, even if that can never run."""
        if not self.is_reachable:
            self.block, self.variables, self.is_reachable = self.new_block(), variables, True

    def branch(self, condition: Value, yes: Step, no: Step) -> Value:
        if condition.is_known:
            return self.attempt(yes if condition.known else no) or NO_VALUE
        blocks = self.new_block(), self.new_block()
        self.block.end = (
            f"br i1 {''.join(condition.words) or 'false'}, label %{blocks[0].label}, label %{blocks[1].label}"
        )
        return self._each(blocks, (yes, no))

    def switch(self, index: str, steps: Sequence[Step]) -> Value:
        blocks = [self.new_block() for _ in steps]
        cases = " ".join(f"i64 {number}, label %{block.label}" for number, block in enumerate(blocks[:-1]))
        self.block.end = f"switch i64 {index}, label %{blocks[-1].label} [{cases}]"
        self.splits += 1
        found = self._each(blocks, steps)
        self.splits -= 1
        return found

    def _each(self, blocks: Sequence[Block], steps: Sequence[Step]) -> Value:
        before, after = self.variables, self.target()
        for block, step in zip(blocks, steps, strict=True):
            self.block, self.variables, self.is_reachable = block, dict(before), True
            self.jump(after, self.attempt(step))
        return self.land(after)

    def split(self, step: Callable[..., Any], *values: Value) -> Value:
        """Calls `step` for each combination of the values' types, so that it never meets a union."""
        for place, value in enumerate(values):
            if value.type is NEVER:
                return NO_VALUE
            if isinstance(value.type, Union):
                each = [(*values[:place], choice, *values[place + 1 :]) for choice in self.choices(value)]
                return self.switch(value.word, [lambda own=own: self.split(step, *own) for own in each])
        return step(*values) or NO_VALUE

    def force(self, held: Value | Meeting) -> Value:
        if isinstance(held, Value):
            return held
        if held.value is None and held.loop and held.loop.is_open:
            self._open_phi(held, join(self.force(held.inputs[0][1]).type, self.facts.type_at(held.fact)))
        elif held.value is None:
            sources = self._sources(held)
            if len(sources) == 1:
                held.value = sources[0]
            else:
                self._open_phi(held, join_all(each.type for each in sources))
                self._close_phi(held)
        assert held.value
        return held.value

    def _sources(self, meeting: Meeting) -> list[Value]:
        found, waiting, seen = dict[Hashable, Value](), [meeting], {meeting}
        while waiting:
            for _, held in waiting.pop().inputs:
                if isinstance(held, Value) or held.value or (held.loop and held.loop.is_open):
                    value = self.force(held)
                    is_number = value.is_known and isinstance(value.type, Number)
                    found[(value.type, value.word) if is_number else id(value)] = value
                elif held not in seen:
                    seen.add(held)
                    waiting.append(held)
        return list(found.values())

    def _open_phi(self, meeting: Meeting, kind: Type) -> None:
        meeting.value = self.value(kind, [self.name() for _ in kind.words])

    def _close_phi(self, meeting: Meeting) -> None:
        assert meeting.value
        kind, current, columns = meeting.value.type, self.block, []
        for block, held in meeting.inputs:
            value = self.force(held)
            if meeting.loop and block is meeting.loop.latch and join(kind, value.type) != kind:
                self.facts.widen(meeting.fact, value.type)
                self.guessed_wrong = True
            self.block = block
            words = self.convert(value, kind)
            columns.append([f"[{word}, %{block.label}]" for word in words])
        if meeting.loop and meeting.loop.latch:
            meeting.loop.carried += [word for word, held in zip(words, kind.words, strict=True) if held == POINTER]
        self.block = current
        for name, word, *inputs in zip(meeting.value.words, kind.words, *columns, strict=True):
            meeting.block.phis.append(f"{name} = phi {word} {', '.join(inputs)}")

    def loop(self, lap: Callable[[Value], object]) -> None:
        """Repeats `lap`, which is given its number, until it jumps out."""
        loop, number = self._begin_loop(), self.name()
        before, header = self.block, self.new_block()
        before.end = f"br label %{header.label}"
        meetings = {
            (frame, name): Meeting(
                header, [(before, self.variables.get((frame, name), self.unbound))], loop, (loop.site, frame.path, name)
            )
            for frame, name in sorted(self.assigning | self.nonlocals, key=lambda each: (len(each[0].path), each[1]))
        }
        self.block, self.variables, allocations = header, self.variables | meetings, self.effects[ALLOCATES]
        self.loops.append(loop)
        self.effects[LOOPS] += 1
        newborn, self.newborn = self.newborn, set()
        self.attempt(lambda: lap(Value(PYTHON_INT, (number,))))
        self.loops.pop()
        self.newborn = newborn
        if self.is_reachable and self.effects[ALLOCATES] > allocations:
            self._end_lap(loop)
        counts = f"[0, %{before.label}]"
        if self.is_reachable:
            loop.latch, self.block.end = self.block, f"br label %{header.label}"
            counts += f", [{self.emit(f'add nuw nsw i64 {number}, 1')}, %{self.block.label}]"
            for variable, meeting in meetings.items():
                meeting.inputs.append((self.block, self.variables.get(variable, self.unbound)))
        header.phis.append(f"{number} = phi {INT} {counts}")
        loop.is_open, self.is_reachable = False, False
        for meeting in [each for each in meetings.values() if each.value]:
            self._close_phi(meeting)

    def as_one_lap(self, work: Callable[[], Value]) -> Value:
        """Frees what `work` allocates, as a lap would, unless its answer may point to that."""
        loop, allocations, found = self._begin_loop(), self.effects[ALLOCATES], work()
        if self.is_reachable and self.effects[ALLOCATES] > allocations and POINTER not in found.type.words:
            self._end_lap(loop)
            self.block.lines.append(lambda: self._lines(loop, self._leave_laps))
            self.effects[ALLOCATES] = allocations
        return found

    def count_up(self, limit: Callable[[], str], body: Callable[[Value], object]) -> None:
        done, before = self.target(), self.variables

        def lap(number: Value) -> None:
            self.leave_unless(self.emit(f"icmp slt i64 {number.word}, {limit()}"), done)
            body(number)

        self.loop(lap)
        self.land(done)
        self.go_on(before)

    def leave_unless(self, condition: str, target: Target) -> None:
        staying, leaving, variables = self.new_block(), self.new_block(), self.variables
        self.block.end = f"br i1 {condition}, label %{staying.label}, label %{leaving.label}"
        self.block = leaving
        self.jump(target)
        self.block, self.variables, self.is_reachable = staying, dict(variables), True

    def _begin_loop(self) -> Loop:
        loop = Loop((self.key, self.site), marks=self.name())
        self.block.lines.append(lambda: self._lines(loop, self._begin_laps))
        return loop

    def _end_lap(self, loop: Loop) -> None:
        loop.frees, freeing, done = True, self.new_block(), self.new_block()
        self.function.blocks[0].phis.append(f"{loop.marks} = alloca [2 x ptr], align {WORD_BYTES}")
        is_idle = self.emit(f"icmp eq ptr {self.heap('top')}, {self.heap('oldest')}")
        self.block.end, self.block = f"br i1 {is_idle}, label %{done.label}, label %{freeing.label}", freeing
        self.check_room()
        self.block.lines.append(lambda: self._lines(loop, self._free))
        self.block.end, self.block = f"br label %{done.label}", done

    def _lines(self, loop: Loop, write: Callable[[Loop], None]) -> list[str]:
        return self.aside(lambda: write(loop)) if loop.frees else []

    def _begin_laps(self, loop: Loop) -> None:
        self._begin_lap(loop, self.heap("top"), self.heap("oldest"))

    def _begin_lap(self, loop: Loop, top: str, oldest: str) -> None:
        self.do(f"store ptr {top}, ptr {loop.marks}")
        self.do(f"store ptr {oldest}, ptr {self.offset(loop.marks, WORD_BYTES)}")
        self.set_heap("oldest", top)

    def _oldest_of_all(self, loop: Loop) -> str:
        own, earlier = self.heap("oldest"), self.emit(f"load ptr, ptr {self.offset(loop.marks, WORD_BYTES)}")
        return self.pick(self.emit(f"icmp ult ptr {own}, {earlier}"), POINTER, own, earlier)

    def _leave_laps(self, loop: Loop) -> None:
        self.set_heap("oldest", self._oldest_of_all(loop))

    def _free(self, loop: Loop) -> None:
        top, mark = self.heap("top"), self.emit(f"load ptr, ptr {loop.marks}")
        is_kept = self.emit(f"icmp ult ptr {self.heap('oldest')}, {mark}")
        for address in (each for each in loop.carried if each.startswith("%")):
            is_new = self.emit(f"icmp uge ptr {address}, {mark}")
            is_new = self.emit(f"and i1 {is_new}, {self.emit(f'icmp ult ptr {address}, {top}')}")
            is_kept = self.emit(f"or i1 {is_kept}, {is_new}")
        top = self.pick(is_kept, POINTER, top, mark)
        self.set_heap("top", top)
        self._begin_lap(loop, top, self._oldest_of_all(loop))
        # The memory may next hold other types, whose loads and stores LLVM would be free to move past these.
        self.do('fence syncscope("singlethread") seq_cst')
