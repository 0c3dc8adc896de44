"""Compiles a translated loop over games into vector instructions.

Its body is first made straight: inner loops are unrolled, and branches become selects.
"""

import re
from typing import Any

import llvmlite.binding as llvm

from tabletop_balance.simulate.compile import machine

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

_VALUE = r"[^\s,]+"
_ARITHMETIC = re.compile(rf"  ({_VALUE}) = (fadd|fmul) double ({_VALUE}), ({_VALUE})")
_SELECT = re.compile(rf"  ({_VALUE}) = (select i1 (?:{_VALUE}),) double ({_VALUE}), double ({_VALUE})(?:, !.*)?")
_ROUNDING = re.compile(rf"  ({_VALUE}) = fptrunc double ({_VALUE}) to float")
_UNSIGNED_RESULT = re.compile(rf"  ({_VALUE}) = (?:uitofp |.*call double @llvm\.fabs\.)")
_UNSIGNED_LITERAL = re.compile(r"\d\.\d+e[+-]\d+|0x[0-7][0-9A-F]{15}|-0\.0+e\+00")  # LLVM adds -0 to add nothing.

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
    straighten(module, target)
    module = machine.parse(_spell_out_overflow(with_widest_registers(_narrow(str(module)))), target, context)
    machine.optimise(module, target, 3, vectorise=True)
    return module


def straighten(module: Any, target: Any) -> None:
    with machine.tuned(*_STRAIGHTENING):
        machine.run_passes(
            module, target, f"always_inliner global_dead_code_eliminate {_TIDY} {_UNROLL} {_UNROLL} {_TIDY}"
        )


def with_widest_registers(assembly: str) -> str:
    return _HEADER.sub(_WIDEST, assembly)


def _narrow(assembly: str) -> str:
    """Does the last sums and products of a weight in 32 bits, which doubles the games per vector instruction.

    A strategy computes in Python's 64-bit floats, and its answer is rounded to 32 bits anyway. So the multiplications,
    selections and additions that lead straight to that rounding get 32-bit twins. The originals stay for other uses,
    so a comparison comes out exactly as in Python. LLVM then drops whichever version nothing reads.

    An addition gets a twin only if neither term can be negative: where terms cancel, 32 bits would lose the answer.
    """
    lines: list[str] = []
    twins: dict[str, str] = {}
    unsigned: set[str] = set()

    def in_32_bits(value: str) -> str:
        if value in twins:
            return twins[value]
        lines.append(f"  %narrow.{len(lines)} = fptrunc double {value} to float")
        return f"%narrow.{len(lines) - 1}"

    for line in assembly.splitlines():
        if line.startswith("define "):
            twins.clear()
            unsigned.clear()
        if (rounding := _ROUNDING.fullmatch(line)) and rounding[2] in twins:
            line = f"  {rounding[1]} = bitcast float {twins[rounding[2]]} to float"
        lines.append(line)
        if found := _UNSIGNED_RESULT.match(line):
            unsigned.add(found[1])
        elif found := _ARITHMETIC.fullmatch(line) or _SELECT.fullmatch(line):
            name, operation, *terms = found.groups()
            if all(term in unsigned or _UNSIGNED_LITERAL.fullmatch(term) for term in terms):
                unsigned.add(name)
            elif operation == "fadd":
                continue
            first, second = map(in_32_bits, terms)
            twins[name] = f"%narrow.{len(lines)}"
            lines.append(f"  {twins[name]} = {operation} float {first}, {'float ' * (found.re is _SELECT)}{second}")
    return "\n".join(lines)


def _spell_out_overflow(assembly: str) -> str:
    """For the checks that LLVM could not prove needless, since it cannot vectorise its own form of them."""
    used = sorted({name for _, name in _CALL.findall(assembly)})
    definitions = (_DEFINITION.format(name=name, operation=name[1:], test=_TESTS[name]) for name in used)
    return _CALL.sub(r"\1 @checked.\2", assembly) + "".join(definitions)
