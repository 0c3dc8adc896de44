"""The block of memory in which compiled code keeps its lists, objects and arrays, and a paused game all its state."""

import mmap
import threading

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.intrinsics import address_of, unset_words

# The words that it starts with. `top`, `limit` and `oldest` serve allocation. A strategy may write only above `floor`.
# `stop` says why the code stopped, `depth` counts recursion, and `frame` and `resume` are a coroutine's.
FIELDS = ("top", "limit", "oldest", "floor", "stop", "depth", "frame", "resume")
HEADER = np.dtype([(name, np.int64) for name in FIELDS])
_HEADER_BYTES = HEADER.itemsize
TOP, _LIMIT, _OLDEST, STOP, _DEPTH, RESUME = map(FIELDS.index, ("top", "limit", "oldest", "stop", "depth", "resume"))
HEAP_BYTES = 2**27  # Only the pages in use cost anything.
KEPT_BYTES = 2**14  # Below the header, and so in no saved game: see translator/reuse.py.
POWERS_BYTES = 2**17  # Below those: see translator/powers.py. It is never emptied.
_SPARE_BYTES = 2**24  # Past the limit, which is not checked for each small object.

_own = threading.local()


def _words_for(size: int) -> int:
    return (POWERS_BYTES + KEPT_BYTES + _HEADER_BYTES + size + _SPARE_BYTES) // 8


def room_for_heap(size: int) -> NDArray[np.int64]:
    """This and `heap_within` compile, so that one program can run another."""
    room = unset_words(_words_for(size))
    room[: POWERS_BYTES // 8] = 0
    return room


def heap_within(room: NDArray[np.int64]) -> NDArray[np.int64]:
    """An empty heap, from its header on."""
    room[POWERS_BYTES // 8 : (POWERS_BYTES + KEPT_BYTES + _HEADER_BYTES) // 8] = 0
    heap = room[(POWERS_BYTES + KEPT_BYTES) // 8 :]
    heap[_LIMIT] = address_of(heap) + 8 * len(heap) - _SPARE_BYTES
    rewind(heap)
    return heap


def rewind(heap: NDArray[np.int64]) -> None:
    """Frees all that it holds, for a program to start again."""
    heap[TOP], heap[_OLDEST] = address_of(heap) + _HEADER_BYTES, 0
    clear_stop(heap)


def clear_stop(heap: NDArray[np.int64]) -> None:
    heap[STOP] = heap[_DEPTH] = 0


def words_in_use(heap: NDArray[np.int64]) -> int:
    return int(heap[TOP] - address_of(heap)) >> 3


class Heap:
    def __init__(self, size: int = HEAP_BYTES) -> None:
        self._room = np.frombuffer(mmap.mmap(-1, 8 * _words_for(size)), np.int64)
        self.memory = heap_within(self._room).view(np.uint8)
        self.address: int = self.memory.ctypes.data
        self.header = self.memory[:_HEADER_BYTES].view(HEADER).reshape(())

    def empty(self) -> None:
        heap_within(self._room)


def this_threads() -> Heap:
    """Emptied."""
    if not hasattr(_own, "heap"):
        _own.heap = Heap()
    heap: Heap = _own.heap
    heap.empty()
    return heap
