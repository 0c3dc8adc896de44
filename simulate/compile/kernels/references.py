"""Counts the references to a designer's arrays and lists without locks, since none ever leaves its game's thread.

Numba's own counting is atomic and never inlined, and took half the time of rules that pass arrays about.
"""

import re

import llvmlite.binding as llvm

_CALL = re.compile(r"^ +(?:tail )?call (?:fastcc )?void @NRT_(in|de)cref\((.*)\).*$", re.MULTILINE)
_FREEING = {"NRT_incref", "NRT_decref", "NRT_MemInfo_call_dtor", "NRT_Free"}

# The count is the first word of an owner. An array that nobody owns, such as a sheet's column, has none.
COUNTING = """
define private void @plain.incref(ptr %owner) alwaysinline {
  %unowned = icmp eq ptr %owner, null
  br i1 %unowned, label %done, label %count
count:
  %before = load i64, ptr %owner
  %after = add i64 %before, 1
  store i64 %after, ptr %owner
  br label %done
done:
  ret void
}
define private void @plain.decref(ptr %owner) alwaysinline {
  %unowned = icmp eq ptr %owner, null
  br i1 %unowned, label %done, label %count
count:
  %before = load i64, ptr %owner
  %after = sub i64 %before, 1
  store i64 %after, ptr %owner
  %is_last = icmp eq i64 %after, 0
  br i1 %is_last, label %free, label %done
free:
  call void @NRT_MemInfo_call_dtor(ptr %owner)
  br label %done
done:
  ret void
}
"""


def has_nothing_to_count(module: llvm.ModuleRef) -> bool:
    """Code that allocates nothing counts only references to what nobody owns."""
    return counts(module) and _runtime(module) <= _FREEING


def counts(module: llvm.ModuleRef) -> bool:
    return not _runtime(module).isdisjoint({"NRT_incref", "NRT_decref"})


def uncounted(module: llvm.ModuleRef) -> llvm.ModuleRef:
    return llvm.parse_assembly(_CALL.sub("", str(module)))


def plainly_counted(module: llvm.ModuleRef) -> llvm.ModuleRef:
    freeing = "" if "NRT_MemInfo_call_dtor" in _runtime(module) else "declare void @NRT_MemInfo_call_dtor(ptr)"
    return llvm.parse_assembly(_CALL.sub(r"  call void @plain.\1cref(\2)", str(module)) + COUNTING + freeing)


def _runtime(module: llvm.ModuleRef) -> set[str]:
    return {function.name for function in module.functions if function.name.startswith("NRT_")}
