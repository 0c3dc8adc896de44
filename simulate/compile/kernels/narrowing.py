"""Does the last sums and products of a weight in 32 bits, which doubles the games per vector instruction.

A strategy computes in Python's 64-bit floats, and its answer is rounded to 32 bits anyway. So the multiplications,
selections and additions that lead straight to that rounding get 32-bit twins. The originals stay for every other use,
so a comparison comes out exactly as in Python. LLVM then drops whichever version nothing reads.

An addition gets a twin only if neither term can be negative: where terms cancel, 32 bits would lose the answer.
"""

import re

_VALUE = r'%"[^"]+"|[^\s,]+'
_ARITHMETIC = re.compile(rf"  ({_VALUE}) = (fadd|fmul) double ({_VALUE}), ({_VALUE})")
_SELECT = re.compile(rf"  ({_VALUE}) = (select i1 (?:{_VALUE}),) double ({_VALUE}), double ({_VALUE})(?:, !.*)?")
_ROUNDING = re.compile(rf"  ({_VALUE}) = fptrunc double ({_VALUE}) to float")
_UNSIGNED_RESULT = re.compile(rf"  ({_VALUE}) = (?:uitofp |.*call double @llvm\.fabs\.)")
_UNSIGNED_LITERAL = re.compile(r"\d\.\d+e[+-]\d+|0x[0-7][0-9A-F]{15}|-0\.0+e\+00")  # LLVM adds -0 to add nothing.


def narrow(assembly: str) -> str:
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
