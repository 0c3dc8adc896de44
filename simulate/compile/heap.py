"""The block of memory in which compiled code keeps its lists, objects and arrays, and a paused game all its state."""

import mmap
import threading

import numpy as np

# The words that it starts with. `top`, `limit` and `oldest` serve allocation. A strategy may write only above `floor`.
# `stop` says why the code stopped, `depth` counts recursion, and `frame` and `resume` are a coroutine's.
FIELDS = ("top", "limit", "oldest", "floor", "stop", "depth", "frame", "resume")
HEADER = np.dtype([(name, np.int64) for name in FIELDS])
HEAP_BYTES = 2**27  # Only the pages in use cost anything.
KEPT_BYTES = 2**14  # Below the header, and so in no saved game: see translator/reuse.py.
POWERS_BYTES = 2**17  # Below those: see translator/powers.py. It is never emptied.
_SPARE_BYTES = 2**24  # Past the limit, which is not checked for each small object.

_own = threading.local()


class Heap:
    def __init__(self, size: int = HEAP_BYTES) -> None:
        mapped = mmap.mmap(-1, POWERS_BYTES + KEPT_BYTES + HEADER.itemsize + size + _SPARE_BYTES)
        whole = np.frombuffer(mapped, np.uint8, offset=POWERS_BYTES)
        self._kept, self.memory = whole[:KEPT_BYTES], whole[KEPT_BYTES:]
        self.address: int = self.memory.ctypes.data
        self.header = self.memory[: HEADER.itemsize].view(HEADER).reshape(())
        self.empty()

    def empty(self) -> None:
        self._kept[:] = 0
        self.header[...] = (
            self.address + HEADER.itemsize,
            self.address + len(self.memory) - _SPARE_BYTES,
            0,
            0,
            0,
            0,
            0,
            0,
        )


def this_threads() -> Heap:
    """Emptied."""
    if not hasattr(_own, "heap"):
        _own.heap = Heap()
    heap: Heap = _own.heap
    heap.empty()
    return heap
