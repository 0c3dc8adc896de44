"""Translates a whole program: a function, and all that it calls."""

import contextlib
import gc
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tabletop_balance.simulate.compile.heap import HEADER
from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.source import syntax_of
from tabletop_balance.simulate.compile.translator.emitter import PAUSES, Frame
from tabletop_balance.simulate.compile.translator.facts import Facts
from tabletop_balance.simulate.compile.translator.functions import MOST_ATTEMPTS, NEVER_SETTLES
from tabletop_balance.simulate.compile.translator.inputs import Packed
from tabletop_balance.simulate.compile.translator.module import Function, Module
from tabletop_balance.simulate.compile.translator.reuse import Translator
from tabletop_balance.simulate.compile.translator.tracer import Tracer
from tabletop_balance.simulate.compile.translator.types import NEVER, PYTHON_INT
from tabletop_balance.simulate.compile.translator.values import Value

ENTRY = "balance_entry"
_STACK_HEAP_BYTES = 2**16
_DEEPEST = 30_000  # Python's frames. Each level of a designer's calls takes about a hundred.
_CHOOSES_IN_RECURSION = "a function that calls itself cannot pause at a decision.", "Use a loop."
_lock = threading.RLock()


@dataclass(frozen=True)
class Translation:
    """Its entry takes a heap's address, some numbers, and the inputs' address. It gives the function's result, or 0."""

    code: str  # LLVM's text. It is of no use if there are obstacles.
    obstacles: list[Obstacle]
    mistakes: list[Obstacle]  # Lines that fail whenever they run.
    stops: list[Obstacle]  # By number. The heap's `stop` is twice one more than that, plus 1 for a mistake.


def translate(
    function: Callable[..., Any],
    constants: Sequence[object],
    inputs: Packed,
    numbers: int,
    *,
    is_for_vectors: bool,
    is_traced: bool = False,
) -> Translation:
    """For a call of `function(*constants, *inputs, *numbers)`. For vectors, the entry has a small heap of its own."""
    facts = Facts()
    with _room():
        for _ in range(MOST_ATTEMPTS):
            known, module = facts.changes.count, Module(facts, is_for_vectors=is_for_vectors)
            entry = _entry(Tracer if is_traced else Translator, module, function, constants, inputs, numbers)
            if facts.changes.count == known:
                break
    functions = entry.reached()
    found = [obstacle for each in functions if not each.is_ours for obstacle in each.obstacles]
    last = next((each for each in functions[1:] if not each.is_ours), entry)
    if facts.changes.count != known:
        found.append(Obstacle(*last.place, *NEVER_SETTLES))
    found += [
        Obstacle(*each.place, *_CHOOSES_IN_RECURSION)
        for each in functions
        if each.is_recursive and PAUSES in each.effects
    ]
    found = sorted(dict.fromkeys(found), key=lambda each: (each.file, each.line))
    obstacles, mistakes = ([each for each in found if each.is_mistake == wanted] for wanted in (False, True))
    return Translation("" if obstacles else module.text(entry), obstacles, mistakes, list(module.stops))


@contextlib.contextmanager
def _room() -> Iterator[None]:
    """For deep recursion, and without the collector, which would look again and again at all that a pass has made."""
    with _lock:
        limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
        sys.setrecursionlimit(max(limit, _DEEPEST))
        gc.disable()
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)
            if was_collecting:
                gc.enable()


def _entry(
    kind: type[Translator], module: Module, function: Any, constants: Sequence[object], inputs: Packed, numbers: int
) -> Function:
    listed = "".join(f"i64 %number{each}, " for each in range(numbers))
    entry = Function(f"@{ENTRY}", PYTHON_INT, (function.__code__.co_filename, function.__code__.co_firstlineno))
    entry.header = f"define i64 @{ENTRY}({'' if module.is_for_vectors else 'ptr %heap, '}{listed}ptr %inputs)"
    t = kind(module, entry, None, Frame(function, frozenset(), (), is_checked=False), syntax_of(function))
    if module.is_for_vectors:
        t.do(f"%heap = alloca [{_STACK_HEAP_BYTES} x i8], align 8")
        for name, offset in (("top", HEADER.itemsize), ("limit", _STACK_HEAP_BYTES), ("oldest", 0)):
            t.set_heap(name, t.offset("%heap", offset))
        t.set_heap("depth", "0")
    arguments = [
        *map(t.constant, constants),
        *t.parts(Value(inputs.type(module.facts), ("%inputs",))),
        *(Value(PYTHON_INT, (f"%number{each}",)) for each in range(numbers)),
    ]
    result = t.attempt(lambda: t.call(t.constant(function), arguments))
    word = "0" if result.known is None or result.type is NEVER else t.attempt(lambda: t.whole(result))
    t.block.end = f"ret i64 {word if isinstance(word, str) else 0}"
    t.write_exits("ret i64 0")
    return entry
