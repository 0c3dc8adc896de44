"""The text of an LLVM module, as one pass writes it. Text is ten times quicker to make than llvmlite's objects."""

import collections
import struct
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.translator.facts import Facts
from tabletop_balance.simulate.compile.translator.types import BOOL, FLOAT, INT, POINTER, Type
from tabletop_balance.simulate.compile.translator.values import Value

ZEROS = {BOOL: "false", INT: "0", FLOAT: "0.0", POINTER: "null"}
LIKELY, NOTHING = "!0", "!1"  # Metadata that every module has.
# A line, or lines that can be written only once the whole function is known.
Line = str | Callable[[], Sequence[str]]


def float_word(value: float) -> str:
    return f"0x{struct.unpack('<Q', struct.pack('<d', value))[0]:016X}"


@dataclass(eq=False)
class Block:
    label: str
    phis: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    end: str = "unreachable"

    def text(self) -> Iterator[str]:
        yield f"{self.label}:"
        yield from self.phis
        for line in self.lines:
            yield from (line,) if isinstance(line, str) else line()
        yield self.end


@dataclass(eq=False)
class Function:
    """One Python function, compiled for one set of types. It gives whether it stopped.

    Its result goes through memory, which LLVM sees through once it is inlined, as it does not through a struct.
    """

    name: str
    result: Type
    place: tuple[str, int]  # Its file and line.
    header: str = ""  # Empty while it is being translated.
    blocks: list[Block] = field(default_factory=list)
    callees: list["Function"] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)
    answer: Value | None = None  # If it always gives the same number, as a test of its argument's type does.
    is_recursive: bool = False
    is_ours: bool = False  # Then its obstacles are put down to the line that calls it.
    # What it or a callee may do.
    effects: set[str] = field(default_factory=set)

    def reached(self) -> list["Function"]:
        found = [self]
        for function in found:
            found += [each for each in dict.fromkeys(function.callees) if each not in found]
        return found


class Module:
    def __init__(self, facts: Facts, *, is_for_vectors: bool) -> None:
        """For vectors, all is inlined, and a stop does not say why."""
        self.facts, self.is_for_vectors = facts, is_for_vectors
        self.functions: dict[Hashable, Function] = {}
        self.stops: dict[Obstacle, int] = {}  # Numbered from 1.
        self.constants: dict[int, Value] = {}  # By the address of what each holds.
        self.slots: dict[Hashable, int] = {}  # How far below the heap each thing that is kept there begins.
        self.has_obstacles = False
        self.declarations: dict[str, None] = {}
        self._globals: dict[str, str] = {}
        self._tags: dict[Hashable, str] = {}

    def table(self, kind: str, entries: Sequence[str]) -> str:
        """The address of a constant array."""
        content = f"[{len(entries)} x {kind}] [{', '.join(f'{kind} {entry}' for entry in entries)}]"
        return self._globals.setdefault(content, f"@table.{len(self._globals)}")

    def tag(self, place: Hashable) -> str:
        """Metadata which tells LLVM that memory with another tag is other memory."""
        return self._tags.setdefault(place, f"!{4 + 2 * len(self._tags)}")

    def text(self, entry: Function) -> str:
        lines, reached = [], entry.reached()
        calls = collections.Counter(callee for function in reached for callee in function.callees)
        for function in reached:
            # LLVM would inline it too, but would simplify its body afresh at each level of calls.
            is_merged = calls[function] == 1 and not function.is_recursive and not function.header.endswith("noinline")
            header = function.header + " alwaysinline" * is_merged
            lines += [header + " {", *(line for block in function.blocks for line in block.text()), "}"]
        lines += self.declarations
        lines += [f"{name} = private unnamed_addr constant {content}" for content, name in self._globals.items()]
        lines += [f'{LIKELY} = !{{!"branch_weights", i32 1000000, i32 1}}', f"{NOTHING} = !{{}}", '!2 = !{!"memory"}']
        for number in range(3, 3 + 2 * len(self._tags), 2):
            lines += [f'!{number} = !{{!"{number}", !2, i64 0}}', f"!{number + 1} = !{{!{number}, !{number}, i64 0}}"]
        return "\n".join(lines)
