"""Spells out the checks for overflow that LLVM could not prove needless, since it cannot vectorise its own form."""

import re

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


def spell_out_overflow(assembly: str) -> str:
    used = sorted({name for _, name in _CALL.findall(assembly)})
    definitions = (_DEFINITION.format(name=name, operation=name[1:], test=_TESTS[name]) for name in used)
    return _CALL.sub(r"\1 @checked.\2", assembly) + "".join(definitions)
