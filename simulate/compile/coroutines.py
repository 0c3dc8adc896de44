"""Turns a translated program that calls `pause()` into a coroutine, whose whole state is in its heap.

LLVM's coroutine passes split the code at each pause, keeping what is live in a frame at the start of the heap
(https://llvm.org/docs/Coroutines.html). So copying the heap saves it, and copying that back restores it.

LLVM wants each pause to branch to the coroutine's one exit, which a helper cannot name. So a pause is written as if it
unwound the stack, and the inliner turns that into the branch.
"""

import llvmlite.binding as llvm

from tabletop_balance.simulate.compile import machine
from tabletop_balance.simulate.compile.heap import HEADER

_END_RESULT = "void" if llvm.llvm_version_info[0] >= 22 else "i1"
_TOP, _FRAME, _RESUME = (dict(HEADER.fields or ())[name][1] for name in ("top", "frame", "resume"))
_RUNTIME = f"""
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.coro.resume(ptr)
declare {_END_RESULT} @llvm.coro.end(ptr, i1, token)
declare i32 @__gxx_personality_v0(...)
declare i64 @body(ptr, i64, ptr)

define ptr @ENTRY(ptr %heap, i64 %number, ptr %inputs) presplitcoroutine personality ptr @__gxx_personality_v0 {{
  %id = call token @llvm.coro.id(i32 64, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %more = add i64 %size, 7
  %padded = and i64 %more, -8
  %top_at = getelementptr i8, ptr %heap, i64 {_TOP}
  %memory = load ptr, ptr %top_at
  %top = getelementptr i8, ptr %memory, i64 %padded
  store ptr %top, ptr %top_at
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %frame_at = getelementptr i8, ptr %heap, i64 {_FRAME}
  store ptr %frame, ptr %frame_at
  %resume_at = getelementptr i8, ptr %heap, i64 {_RESUME}
  store ptr @resume, ptr %resume_at
  %result = invoke i64 @body(ptr %heap, i64 %number, ptr %inputs) alwaysinline to label %leave unwind label %paused
paused:
  %nothing = landingpad i8 cleanup
  br label %leave
leave:
  call {_END_RESULT} @llvm.coro.end(ptr %frame, i1 false, token none)
  ret ptr null
}}
define i64 @resume(ptr %heap) {{
  %frame_at = getelementptr i8, ptr %heap, i64 {_FRAME}
  %frame = load ptr, ptr %frame_at
  call void @llvm.coro.resume(ptr %frame)
  ret i64 0
}}
define void @pause() alwaysinline personality ptr @__gxx_personality_v0 {{
  %why = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %why, label %paused [i8 0, label %resumed]
paused:
  resume i8 0
resumed:
  ret void
}}
"""


def object_code(text: str, entry: str) -> bytes:
    """The entry runs to the first pause or the end. The heap's `resume`, given its address, goes on from there."""
    target, context = machine.new_machine(), llvm.create_context()
    body = machine.parse(text, target, context)
    body.get_function(entry).name = "body"
    machine.optimise(body, target, 2)  # Now, since what is live at a pause goes into the frame.
    module = machine.parse(_RUNTIME.replace("ENTRY", entry), target, context)
    module.link_in(body)
    for name in ("body", "pause"):
        module.get_function(name).linkage = "private"
    machine.run_passes(module, target, "always_inliner lower_invoke simplify_cfg global_dead_code_eliminate")
    for level in (0, 1):  # The first only splits the coroutine, so that no optimisation meets one.
        module.verify()
        machine.optimise(module, target, level)
    return bytes(target.emit_object(module))
