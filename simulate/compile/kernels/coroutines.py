"""Turns a compiled function into a coroutine, whose whole state is one block of memory.

The function calls `pause()` anywhere, in its helpers too. Those helpers are inlined, and LLVM's coroutine passes split
the result at each pause, keeping what is live in a frame (https://llvm.org/docs/Coroutines.html). The frame and every
array lie in a heap of `heap.py`. So copying the block saves the coroutine, and copying it back to the same address
restores it.

LLVM wants each pause to branch to the coroutine's one exit, which a helper cannot name. So a pause is written as if it
unwound the stack, and the inliner turns that into the branch. Nothing is thrown, so no `try` can catch it.
"""

import ctypes
import re
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock

from tabletop_balance.simulate.compile.kernels import heap
from tabletop_balance.simulate.compile.kernels.code_cache import NativeFunction, ObjectCode, linked_function
from tabletop_balance.simulate.compile.kernels.jit import PIECE, inline, intrinsic
from tabletop_balance.simulate.compile.kernels.memory import call_native, record_at
from tabletop_balance.simulate.compile.kernels.references import COUNTING
from tabletop_balance.simulate.errors import BalanceError

# The start of a block. `frame` and `resume` are addresses.
BLOCK = np.dtype([("heap", heap.HEAP), ("frame", np.int64), ("resume", np.int64)])
_FRAME_AT = dict(BLOCK.fields or ())["frame"][1]
_block_at = record_at(BLOCK)

_ENTRY, _BODY, _PAUSE = "balance_coroutine", "balance_body", "balance_pause"
_COUNTERS = ("NRT_incref", "NRT_decref")
# Numba's dicts and typed lists take their memory from the C library.
_OUTSIDE_THE_BLOCK = re.compile(r"NRT_|numba_(dict|list|set)_")

_END_RESULT = "void" if llvm.llvm_version_info[0] >= 22 else "i1"
# The entry makes a coroutine that is paused before its body, and gives the address of `resume`.
_RUNTIME = f"""
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.coro.resume(ptr)
declare {_END_RESULT} @llvm.coro.end(ptr, i1, token)
declare i32 @__gxx_personality_v0(...)
declare ptr @allocate_frame(i64)
declare void @NRT_MemInfo_call_dtor(ptr)
declare i32 @{_BODY}(ptr, ptr, i64)

define ptr @{_ENTRY}(ptr %frame_at, i64 %argument) presplitcoroutine personality ptr @__gxx_personality_v0 {{
  %result = alloca i64
  %error = alloca ptr
  %id = call token @llvm.coro.id(i32 64, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @allocate_frame(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  store ptr %frame, ptr %frame_at
  invoke void @{_PAUSE}() to label %begun unwind label %paused
begun:
  %status = invoke i32 @{_BODY}(ptr %result, ptr %error, i64 %argument) alwaysinline
    to label %leave unwind label %paused
paused:
  %nothing = landingpad i8 cleanup
  br label %leave
leave:
  call {_END_RESULT} @llvm.coro.end(ptr %frame, i1 false, token none)
  ret ptr @resume
}}
define void @resume(ptr %frame_at) {{
  %frame = load ptr, ptr %frame_at
  call void @llvm.coro.resume(ptr %frame)
  ret void
}}
define void @{_PAUSE}() alwaysinline personality ptr @__gxx_personality_v0 {{
  %why = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %why, label %paused [i8 0, label %resumed]
paused:
  resume i8 0
resumed:
  ret void
}}
define void @NRT_incref(ptr %owner) alwaysinline {{
  call void @plain.incref(ptr %owner)
  ret void
}}
define void @NRT_decref(ptr %owner) alwaysinline {{
  call void @plain.decref(ptr %owner)
  ret void
}}
{COUNTING}
"""


class CannotPauseError(BalanceError):
    """The code keeps something outside its block."""


@intrinsic
def pause(_typing: Any) -> Any:
    """Returns from `begin` or `resume`."""

    def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        builder.call(cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.VoidType(), []), _PAUSE), [])
        return context.get_dummy_value()

    return types.none(), generate


@inline
def begin(block: int, coroutine: int, argument: int) -> None:
    """Runs a coroutine to its first pause or its end, in a block whose heap is empty. Both are addresses."""
    heap.use_heap(block)
    _block_at(block).resume = call_native(coroutine, block + _FRAME_AT, argument, 0)
    resume(block)


@inline
def resume(block: int) -> None:
    """It must be paused."""
    heap.use_heap(block)
    call_native(_block_at(block).resume, block + _FRAME_AT, 0, 0)


def native_coroutine(name: object, build: Callable[[], Callable[[int], int]]) -> NativeFunction:
    """Like `native_function`, for a function of one number that may pause. Its address is for `begin`."""
    heap.load_heap()
    return linked_function(name, lambda: _compile(build))


def _compile(build: Callable[[], Callable[[int], int]]) -> ObjectCode:
    # Numba's own pipeline links each function as it goes, so the symbol must exist. That code is never run.
    llvm.add_symbol(_PAUSE, ctypes.cast(ctypes.pythonapi.Py_IsInitialized, ctypes.c_void_p).value)
    (compiled,) = numba.njit(types.int64(types.int64), error_model="numpy", **PIECE)(build()).overloads.values()
    with global_compiler_lock:
        machine = compiled.target_context.codegen()._tm
        body = compiled.library._get_module_for_linking().clone()
        body.get_function(compiled.fndesc.mangled_name).name = _BODY
        body = _merged(body, machine)
        module = llvm.parse_assembly(_RUNTIME)
        module.triple, module.data_layout = body.triple, body.data_layout
        module.link_in(body)  # Our counting of references takes the place of Numba's, whose linkage is weaker.
        _hide_all_but(module, _ENTRY)
        _run_passes(module, machine, "always_inliner lower_invoke simplify_cfg global_dead_code_eliminate")
        _use_the_heap(module)
        for level in (0, 2):  # The first only splits the coroutine, so that no optimisation meets one.
            module.verify()
            builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=level))
            builder.getModulePassManager().run(module, builder)
        return ObjectCode(
            _ENTRY, machine.emit_object(module), compiled if compiled.library.has_dynamic_globals else None
        )


def _merged(module: Any, machine: Any) -> Any:
    """With every pause in the body itself, and as little in memory as can be, since that would go into the frame."""
    _hide_all_but(module, _BODY, *_COUNTERS)
    _run_passes(module, machine, "always_inliner global_dead_code_eliminate")
    helpers = {each.name: str(each) for each in module.functions if not each.is_declaration and each.name != _BODY}
    pausing = [_PAUSE]
    for callee in pausing:
        pausing += [name for name, code in helpers.items() if callee in code and name not in pausing]
    if names := "|".join(map(re.escape, pausing[1:])):
        # Long rules keep their helpers apart. llvmlite cannot mark a call, and 0.45 misplaces a function's attribute.
        module = llvm.parse_assembly(re.sub(rf'call .*@"?(?:{names})"?\(.*\)', r"\g<0> alwaysinline", str(module)))
    tidy = "sroa instruction_combine simplify_cfg"
    _run_passes(module, machine, f"always_inliner global_dead_code_eliminate {tidy} {tidy} refprune")
    if any(each.name in pausing[1:] for each in module.functions):
        raise CannotPauseError("it decides in a helper that cannot be merged into its callers")
    return module


def _use_the_heap(module: Any) -> None:
    for function in (each for each in module.functions if each.is_declaration):
        if function.name in heap.SYMBOLS:
            function.name = heap.SYMBOLS[function.name]
        elif _OUTSIDE_THE_BLOCK.match(function.name):
            raise CannotPauseError("it holds a dict, or something else that lies outside its own memory")


def _hide_all_but(module: Any, *names: str) -> None:
    for function in module.functions:
        if not function.is_declaration:
            function.linkage = function.linkage if function.name in names else "private"
    module.get_function(names[0]).linkage = "external"


def _run_passes(module: Any, machine: Any, names: str) -> None:
    passes = llvm.create_new_module_pass_manager()
    for name in names.split():
        getattr(passes, f"add_{name}_pass")()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
