"""A function of ours, compiled with all the rules and strategies that it is given."""

import contextlib
import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any

from tabletop_balance.simulate.compile import coroutines, machine, vectors
from tabletop_balance.simulate.compile.heap import Heap, this_threads
from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.translator.inputs import Packed
from tabletop_balance.simulate.compile.translator.translation import ENTRY, Translation, translate

_link = functools.partial(machine.link, symbol=ENTRY)

STRAIGHT, PAUSING, TRACED, VECTORS = "straight", "pausing", "traced", "vectors"
_MOST_KEPT = 64
_obstacles: dict[str, list[Obstacle]] = {}


class StoppedError(Exception):
    """Compiled code could not go on. Plain Python says why, or gets past it."""

    def __init__(self, program: "Program", why: int) -> None:
        self._program, self._number = program, why // 2 - 1
        self.is_mistake = bool(why % 2)  # Even if Python gets past it.

    @property
    def place(self) -> Obstacle:
        return self._program.translation.stops[self._number]

    def __str__(self) -> str:
        return str(self.place)


class Program:
    """For calls of `function(*constants, *inputs, *numbers)`, with any inputs of the same shape as these.

    `name` must cover all that the constants are and reach outside this package, and `layout` where their lines stand.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        constants: Sequence[object],
        inputs: tuple[object, ...],
        name: object,
        *,
        numbers: int = 0,
        form: str = STRAIGHT,
        layout: object = None,
    ) -> None:
        self._function, self._constants, self._numbers, self._form = function, constants, numbers, form
        self._inputs = Packed(inputs)
        self._shape = self._inputs.shape
        self._name = repr((function.__module__, function.__qualname__, name, self._shape, numbers, form))
        self._as_laid_out = repr((self._name, layout))
        # Not `cached_property`, which in Python 3.11 would make every program wait while any one compiles.
        self._translation: Translation | None = None
        self._loading: machine.Loading | None = None
        self._translating = threading.RLock()

    @property
    def translation(self) -> Translation:
        with self._translating:
            self._translation = self._translation or translate(
                self._function,
                self._constants,
                self._inputs,
                self._numbers,
                is_for_vectors=self._form == VECTORS,
                is_traced=self._form == TRACED,
            )
        return self._translation

    @property
    def code(self) -> machine.NativeFunction | None:
        """None if there are obstacles."""
        self._loading = self._loading or machine.begin(self._name, self._compile, _link)
        return self._loading.result()

    def start(self) -> None:
        """Translates it now, and has LLVM do the rest on another core."""
        loading = machine.begin(self._name, self._compile, _link)

        def finish() -> None:
            with contextlib.suppress(Exception):  # It shows again when the code is needed.
                loading.result()

        threading.Thread(target=finish, name="balance-llvm").start()

    @property
    def obstacles(self) -> list[Obstacle]:
        if self.code:
            return []
        if self._as_laid_out not in _obstacles:
            self._note_obstacles()
        return _obstacles[self._as_laid_out]

    def _note_obstacles(self) -> None:
        if len(_obstacles) >= _MOST_KEPT:
            _obstacles.clear()
        _obstacles[self._as_laid_out] = self.translation.obstacles

    def _compile(self) -> machine.Made:
        if self.translation.obstacles:
            self._note_obstacles()
            return None
        if self._form in (PAUSING, TRACED):
            return functools.partial(coroutines.object_code, self.translation.code, ENTRY)
        compile_text = vectors.object_code if self._form == VECTORS else machine.object_code
        return functools.partial(compile_text, self.translation.code)

    def pack(self, *inputs: object) -> Packed:
        packed = Packed(inputs)
        assert packed.shape == self._shape, "the inputs have changed their shape"
        return packed

    def run(self, inputs: Packed, *numbers: int, heap: Heap | None = None) -> int:
        assert self.code
        heap = heap or this_threads()
        result = self.code(heap.address, *numbers, *inputs.words)
        self.check(heap)
        return result

    def check(self, heap: Heap) -> None:
        if why := int(heap.header["stop"]):
            raise StoppedError(self, why)


def always_compiled(function: Callable[..., int]) -> Callable[..., int]:
    """Lets plain play call a slow, pure function of ours compiled. It takes inputs, and gives a whole number."""

    @functools.wraps(function)
    def call(*inputs: object) -> int:
        packed = Packed(inputs)
        program = Program(function, (), inputs, function.__code__.co_code)
        return program.run(packed) if program.code else function(*inputs)

    call.py_func = function  # type: ignore[attr-defined]  # Compiled code calls this instead.
    return call
