"""A heap in one block of memory, for the arrays and lists of code that is saved by copying that block.

It stands in for Numba's allocator. Chunks come in powers of two, each size with a list of those that are free. Numba
passes its allocator no context, so each thread's current block is kept in Python's thread-specific storage, whose
functions need no GIL.
"""

import ctypes
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from tabletop_balance.simulate.compile.kernels.code_cache import exported
from tabletop_balance.simulate.compile.kernels.jit import inline, intrinsic
from tabletop_balance.simulate.compile.kernels.memory import INT64, call_native, copy_bytes, record_at

_SMALLEST, _SIZES = 64, 24
# The start of a block. `top` and `limit` count bytes from there.
HEAP = np.dtype([*((name, np.int64) for name in ("top", "limit", "is_full")), ("free", np.int64, (_SIZES,))])
_CHUNK = np.dtype([(name, np.int64) for name in ("rank", "next")])  # It lies just before the memory that it gives.
# Numba's MemInfo, of which its code reads only `references` and `data`. A list's data has a chunk of its own.
_OWNER = np.dtype([(name, np.int64) for name in ("references", "destructor", "is_resizable", "data")])
_CHUNK_BYTES, _OWNER_BYTES = _CHUNK.itemsize, _OWNER.itemsize
_KEY, _GET, _SET = "balance_heap_key", "balance_heap_get", "balance_heap_set"

_heap_at, _chunk_at, _owner_at = map(record_at, (HEAP, _CHUNK, _OWNER))


def _make_key() -> None:
    python = ctypes.pythonapi
    key = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", python))()
    python.PyThread_tss_create(ctypes.c_void_p(key))
    llvm.add_symbol(_KEY, key)
    for name, function in ((_GET, python.PyThread_tss_get), (_SET, python.PyThread_tss_set)):
        llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)


_make_key()


def _call_with_key(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """The key is declared as a function, since only its address is needed."""
    key = cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.VoidType(), []), _KEY)
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(result, [INT64] * (1 + len(arguments))), name
    )
    return builder.call(function, [builder.ptrtoint(key, INT64), *arguments])


@intrinsic
def _current(_typing: Any) -> Any:
    return types.int64(), lambda _context, builder, *_: _call_with_key(builder, _GET, INT64)


@intrinsic
def use_heap(_typing: Any, _block: Any) -> Any:
    """Makes this thread allocate from the block at an address."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _call_with_key(builder, _SET, ir.IntType(32), *arguments)

    return types.int32(types.int64), generate


@inline
def _allocate(size: int) -> Any:
    """0 if the block is full, on which Numba raises MemoryError."""
    block, rank = _current(), 0
    heap = _heap_at(block)
    while rank < _SIZES - 1 and (_SMALLEST << rank) - _CHUNK_BYTES < size:
        rank += 1
    chunk, room = heap.free[rank], _SMALLEST << rank
    if not 0 <= size <= room - _CHUNK_BYTES or (not chunk and heap.top + room > heap.limit):
        heap.is_full = 1
        return 0
    if chunk:
        heap.free[rank] = _chunk_at(chunk).next
    else:
        chunk = block + heap.top
        heap.top += room
        _chunk_at(chunk).rank = rank
    return chunk + _CHUNK_BYTES


@inline
def _free(address: int) -> int:
    if address:
        heap, chunk = _heap_at(_current()), _chunk_at(address - _CHUNK_BYTES)
        chunk.next, heap.free[chunk.rank] = heap.free[chunk.rank], address - _CHUNK_BYTES
    return 0


@inline
def _new_fixed(size: int) -> Any:
    address = _allocate(size + _OWNER_BYTES if size >= 0 else size)
    if address:
        owner = _owner_at(address)
        owner.references, owner.destructor, owner.is_resizable, owner.data = 1, 0, 0, address + _OWNER_BYTES
    return address


@inline
def _new_resizable(size: int, destructor: int) -> Any:
    data = _allocate(size)
    address = _new_fixed(0) if data else 0
    if address:
        owner = _owner_at(address)
        owner.destructor, owner.is_resizable, owner.data = destructor, 1, data
    return address


@inline
def _new_resizable_of_numbers(size: int) -> Any:
    return _new_resizable(size, 0)


@inline
def _resize(address: int, size: int) -> Any:
    old = _owner_at(address).data
    room = (_SMALLEST << _chunk_at(old - _CHUNK_BYTES).rank) - _CHUNK_BYTES
    if 0 <= size <= room:
        return old
    data = _replace_data(address, size)
    if data:
        copy_bytes(data, old, room)
        _free(old)
    return data


@inline
def _replace_data(address: int, size: int) -> Any:
    """The caller frees the old data."""
    data = _allocate(size)
    if data:
        _owner_at(address).data = data
    return data


@inline
def _free_data(address: int, data: int) -> int:
    if _owner_at(address).data == data:
        _owner_at(address).data = 0
    return _free(data)


@inline
def _destroy(address: int) -> int:
    owner = _owner_at(address)
    if owner.destructor:
        call_native(owner.destructor, owner.data, 0, 0)
    if owner.is_resizable:
        _free(owner.data)
    return _free(address)


@inline
def _allocate_frame(size: int) -> Any:
    """A coroutine's frame comes first and is never freed. It cannot be refused, so it may go past the limit."""
    block = _current()
    heap = _heap_at(block)
    start = heap.top + -heap.top % _SMALLEST
    heap.top = start + size + -size % _SMALLEST
    return block + start


# By the function of Numba's that each stands in for. An array is aligned to 16 bytes, whatever was asked.
_STAND_INS = {
    "NRT_Allocate": _allocate,
    "NRT_Free": _free,
    "NRT_MemInfo_alloc": _new_fixed,
    "NRT_MemInfo_alloc_aligned": _new_fixed,
    "NRT_MemInfo_new_varsize": _new_resizable_of_numbers,
    "NRT_MemInfo_new_varsize_dtor": _new_resizable,
    "NRT_MemInfo_varsize_alloc": _replace_data,
    "NRT_MemInfo_varsize_realloc": _resize,
    "NRT_MemInfo_varsize_free": _free_data,
    "NRT_MemInfo_call_dtor": _destroy,
    "allocate_frame": _allocate_frame,
}
SYMBOLS = {name: f"balance_{name}" for name in _STAND_INS}


def load_heap() -> None:
    """Makes `SYMBOLS` known to the linker."""
    for name, stand_in in _STAND_INS.items():
        llvm.add_symbol(SYMBOLS[name], exported(stand_in).address)
