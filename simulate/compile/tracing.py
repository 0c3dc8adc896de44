"""The digest of a paused program: a hash of all that can still affect it, and of nothing else.

Like a garbage collector, it starts from the live values of each frame and follows their pointers. Addresses stay out of
it, but not which references share memory. So two pauses with one digest go on alike, wherever their objects lie.
`translator/tracer.py` writes the calls of these functions, which run only compiled.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.intrinsics import address_of

Trace = NDArray[np.int64]

# The places in a trace: the digest's two words, and then what is needed to make it.
FIRST, SECOND, _MET, _SERIAL, _HEAP_START, _HEAP_END, _SPANS = range(7)
WORDS = 4096
_FIRST_FACTOR, _SECOND_FACTOR = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D


class Parts(NamedTuple):
    ignored: frozenset[str]
    instead: Callable[[Trace, Any], None] | None


DECLARED: dict[type, Parts] = {}


def ignore(cls: type, fields: str, instead: Callable[[Trace, Any], None] | None = None) -> None:
    """Vouches that these fields of a class of ours affect nothing, beyond what `instead` adds to the trace."""
    DECLARED[cls] = Parts(frozenset(fields.split()), instead)


def new_trace() -> Trace:
    return np.zeros(WORDS, np.int64)


def watch(trace: Trace, heap: NDArray[np.int64]) -> None:
    """Says where the program's heap is."""
    trace[_HEAP_START], trace[_HEAP_END] = address_of(heap), address_of(heap) + 8 * len(heap)


def unwind(trace: Trace) -> None:
    """Right after a pause: has each caller add its frame to the trace, and leaves the program paused as it was."""
    raise NotImplementedError("only compiled code can pause")


def add(trace: Trace, value: Any) -> None:
    """Adds any value, with all that it reaches."""


def add_fields(trace: Trace, thing: Any) -> None:
    """Adds the fields of an object."""


def begin(trace: Trace) -> None:
    trace[FIRST], trace[SECOND], trace[_MET] = _SECOND_FACTOR, _FIRST_FACTOR, _SPANS


def add_word(trace: Trace, word: int) -> None:
    first, second = (trace[FIRST] ^ word) * _FIRST_FACTOR, (trace[SECOND] + word) * _SECOND_FACTOR
    trace[FIRST], trace[SECOND] = first ^ first >> 32 & 0xFFFFFFFF, second ^ second >> 29 & 0x7FFFFFFFF


def add_object(trace: Trace, thing: Any) -> None:
    if _is_new(trace, address_of(thing), address_of(thing) + 1, True):
        add_fields(trace, thing)


def add_items(trace: Trace, items: Any) -> None:
    add_word(trace, len(items))
    for item in items:
        add(trace, item)


def add_array(trace: Trace, array: NDArray[Any], start: int, end: int, is_whole: bool) -> None:
    """Its entries lie from `start` to `end`, and fill that if it `is_whole`."""
    if array.size and _is_new(trace, start, end, is_whole):
        _add_entries(trace, array)


def add_unknown(trace: Trace, address: int) -> None:
    """Memory of unknown extent. If it can change, this digest will equal no other."""
    if trace[_HEAP_START] <= address < trace[_HEAP_END]:
        trace[_SERIAL] += 1
        add_word(trace, trace[_SERIAL])
    add_word(trace, address)


def _add_entries(trace: Trace, array: NDArray[Any]) -> None:
    for each in array:
        if array.ndim > 1:
            _add_entries(trace, each)
        else:
            add(trace, each)


def _is_new(trace: Trace, start: int, end: int, is_whole: bool) -> bool:
    """Adds how a span of memory overlaps those met before, and says whether its content is still to be added.

    Nothing outside the heap changes, so there the address says all.
    """
    met = trace[_MET]
    if not trace[_HEAP_START] <= start < trace[_HEAP_END] or met + 3 > WORDS:
        add_unknown(trace, start)
        return False
    for at in range(_SPANS, met, 3):
        if start < trace[at + 1] and trace[at] < end:
            add_word(trace, at)
            add_word(trace, start - trace[at])
            if trace[at + 2] and trace[at] <= start and end <= trace[at + 1]:
                return False
    trace[met], trace[met + 1], trace[met + 2], trace[_MET] = start, end, is_whole, met + 3
    add_word(trace, -1)
    return True
