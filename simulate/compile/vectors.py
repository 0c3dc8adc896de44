"""Compiles a translated loop over games into vector instructions.

Its body is first made straight: inner loops are unrolled, and branches become selects. Then its numbers are narrowed.
"""

import re
from typing import Any

import llvmlite.binding as llvm

from tabletop_balance.simulate.compile import lane_widths, machine

_STRAIGHTENING = (
    machine.NO_PARTIAL_UNROLLING,
    ("unroll-threshold", 300, 5000),
    ("unroll-full-max-count", 2**32 - 1, 32),
    ("phi-node-folding-threshold", 2, 100),
    ("two-entry-phi-node-folding-threshold", 4, 100),
)
_TIDY = "sroa sccp instruction_combine simplify_cfg"
_UNROLL = f"loop_simplify lcssa loop_rotate loop_unroll {_TIDY}"
# Left alone, LLVM keeps to half of a 512-bit register on Intel's processors.
_HEADER, _WIDEST = re.compile(r"^(define .*\)[^)]*) \{$", re.MULTILINE), r'\1 "prefer-vector-width"="512" {'

_CALL = re.compile(r"(call \{ i64, i1 \}) @llvm\.(sadd|ssub|smul)\.with\.overflow\.i64")
_TESTS = {
    "sadd": "%x = xor i64 %a, %r\n%y = xor i64 %b, %r\n%z = and i64 %x, %y\n%over = icmp slt i64 %z, 0",
    "ssub": "%x = xor i64 %a, %r\n%y = xor i64 %a, %b\n%z = and i64 %x, %y\n%over = icmp slt i64 %z, 0",
    # A product that has wrapped round is at least 2**64 from the true one, which rounding cannot hide.
    "smul": """%x = sitofp i64 %a to double\n%y = sitofp i64 %b to double\n%z = sitofp i64 %r to double
        %true = fmul double %x, %y\n%gap = fsub double %true, %z\n%square = fmul double %gap, %gap
        %over = fcmp ogt double %square, 1.0e30""",
}
_DEFINITION = """
define internal {{ i64, i1 }} @checked.{name}(i64 %a, i64 %b) alwaysinline {{
%r = {operation} i64 %a, %b
{test}
%half = insertvalue {{ i64, i1 }} undef, i64 %r, 0
%both = insertvalue {{ i64, i1 }} %half, i1 %over, 1
ret {{ i64, i1 }} %both
}}
"""


def object_code(text: str) -> bytes:
    target = machine.new_machine()
    return bytes(target.emit_object(vectorised(text, target)))


def vectorised(text: str, target: Any) -> Any:
    context = llvm.create_context()
    module = machine.parse(text, target, context)
    _straighten(module, target)
    in_8_bits = lane_widths.in_8_bits(str(module))
    text = in_8_bits or lane_widths.in_32_bits(str(module))
    module = machine.parse(_spell_out_overflow(with_widest_registers(text)), target, context)
    # LLVM would go by the floats that the loop stores, and leave most of each register empty.
    with machine.tuned(("force-vector-width", 0, 4 * machine.lane_count() if in_8_bits else 0)):
        machine.optimise(module, target, 3, vectorise=True)
    return module


def _straighten(module: Any, target: Any) -> None:
    with machine.tuned(*_STRAIGHTENING):
        machine.run_passes(
            module, target, f"always_inliner global_dead_code_eliminate {_TIDY} {_UNROLL} {_UNROLL} {_TIDY}"
        )


def with_widest_registers(assembly: str) -> str:
    return _HEADER.sub(_WIDEST, assembly)


def _spell_out_overflow(assembly: str) -> str:
    """For the checks that LLVM could not prove needless, since it cannot vectorise its own form of them."""
    used = sorted({name for _, name in _CALL.findall(assembly)})
    definitions = (_DEFINITION.format(name=name, operation=name[1:], test=_TESTS[name]) for name in used)
    return _CALL.sub(r"\1 @checked.\2", assembly) + "".join(definitions)
