"""Rewrites a strategy's straightened loop in narrower numbers, so that a vector instruction serves more games.

A strategy computes in Python's 64-bit floats, and its answer is rounded to 32 bits. So the sums, products and
selections that lead straight to that rounding get narrow *twins*. The originals stay for other uses, so a comparison
comes out exactly as in Python. LLVM then drops whichever version nothing reads.
"""

import re

_VALUE = r"([^\s,]+)"
_ARITHMETIC = re.compile(rf"  {_VALUE} = (fadd|fmul) double {_VALUE}, {_VALUE}")
_SELECT = re.compile(rf"  {_VALUE} = (select i1 [^\s,]+,) double {_VALUE}, double {_VALUE}(?:, !.*)?")
_ROUNDING = re.compile(rf"  {_VALUE} = fptrunc double {_VALUE} to float")
_LITERAL = re.compile(r"\d\.\d+e[+-]\d+|-0\.0+e\+00")  # Not negative. LLVM adds -0 to add nothing.

_LOW_BITS = re.compile(rf"  {_VALUE} = and i\d+ {_VALUE}, (\d+)")
_FROM_WHOLE = re.compile(rf"  {_VALUE} = uitofp (?:nneg )?(i\d+) {_VALUE} to double")
_LARGEST_BYTE = 255

_UNSIGNED_RESULT = re.compile(rf"  {_VALUE} = (?:uitofp |.*call double @llvm\.fabs\.)")
_UNSIGNED_BITS = re.compile(r"0x[0-7][0-9A-F]{15}")
_NUDGE = re.compile(rf"  {_VALUE} = fadd float {_VALUE}, {_UNSIGNED_BITS.pattern}")
_NEGATIVE = re.compile(rf"  {_VALUE} = fcmp olt float {_VALUE}, 0\.0+e\+00")
_ZERO = "0.000000e+00"

_NARROW_LOAD = re.compile(rf"  {_VALUE} = load (i8|i16),.*")
_NARROW_TEST = re.compile(rf"  {_VALUE} = (and|icmp [a-z ]+) i(?:8|16) {_VALUE}, {_VALUE}")

# Each function starts with zeros that LLVM cannot see through.
_FIRST_LABEL = re.compile(r"^define .*\n.*:\n", re.MULTILINE)
_OPAQUE_ZEROS = """\
  %nothing = alloca i32
  store volatile i32 0, ptr %nothing
  %no.int = load volatile i32, ptr %nothing
  %no.float = bitcast i32 %no.int to float
"""


def in_8_bits(assembly: str) -> str | None:
    """With weights worked out as bytes, which is exact. None unless all are sure to be small and whole."""
    lines: list[str] = []
    twins: dict[str, tuple[str, int]] = {}  # With the most that each can be.
    masked: dict[str, int] = {}
    has_weights = False

    def twin(value: str) -> tuple[str, int] | None:
        if _LITERAL.fullmatch(value) and (number := float(value)).is_integer() and number <= _LARGEST_BYTE:
            return str(int(number)), int(number)
        return twins.get(value)

    def add_twin(name: str, instruction: str, most: int) -> None:
        if most <= _LARGEST_BYTE:
            twins[name] = f"%byte.{len(lines)}", most
            lines.append(f"  {twins[name][0]} = {instruction}")

    for line in assembly.splitlines():
        if line.startswith("define "):
            twins.clear()
            masked.clear()
        if found := _ROUNDING.fullmatch(line):
            if found[2] not in twins:
                return None
            line, has_weights = f"  {found[1]} = uitofp i8 {twins[found[2]][0]} to float", True
        lines.append(line)
        if found := _LOW_BITS.fullmatch(line):
            masked[found[1]] = int(found[3])
        elif (found := _FROM_WHOLE.fullmatch(line)) and (found[2] == "i1" or found[3] in masked):
            add_twin(found[1], f"fptoui double {found[1]} to i8", masked.get(found[3], 1))
        elif (found := _ARITHMETIC.fullmatch(line) or _SELECT.fullmatch(line)) and (
            (first := twin(found[3])) and (second := twin(found[4]))
        ):
            name, operation, (a, most_a), (b, most_b) = found[1], found[2], first, second
            if found.re is _SELECT:
                add_twin(name, f"{operation} i8 {a}, i8 {b}", max(most_a, most_b))
            else:
                most = most_a + most_b if operation == "fadd" else most_a * most_b
                add_twin(name, f"{operation[1:]} nuw i8 {a}, {b}", most)
    return "\n".join(lines) if has_weights else None


def in_32_bits(assembly: str) -> str:
    """With weights worked out as 32-bit floats."""
    narrowed = _wide_tests(_single_floats(assembly))
    return _FIRST_LABEL.sub(lambda start: start[0] + _OPAQUE_ZEROS, narrowed)


def _single_floats(assembly: str) -> str:
    """An addition gets a twin only if neither term can be negative: where terms cancel, 32 bits would lose the answer.

    Knowing that also spares the test for a negative weight, where LLVM would not look far enough back to drop it.
    """
    lines: list[str] = []
    twins: dict[str, str] = {}
    unsigned: set[str] = set()

    def twin(value: str) -> str:
        if value in twins:
            return twins[value]
        lines.append(f"  %single.{len(lines)} = fptrunc double {value} to float")
        return f"%single.{len(lines) - 1}"

    for line in assembly.splitlines():
        if line.startswith("define "):
            twins.clear()
            unsigned.clear()
        if (found := _ROUNDING.fullmatch(line) or _NUDGE.fullmatch(line)) and found[2] in unsigned:
            unsigned.add(found[1])
        if (found := _ROUNDING.fullmatch(line)) and found[2] in twins:
            line = f"  {found[1]} = bitcast float {twins[found[2]]} to float"
        elif (found := _NEGATIVE.fullmatch(line)) and found[2] in unsigned:
            line = f"  {found[1]} = or i1 false, false"
        lines.append(line)
        if found := _UNSIGNED_RESULT.match(line):
            unsigned.add(found[1])
        elif found := _ARITHMETIC.fullmatch(line) or _SELECT.fullmatch(line):
            name, operation, *terms = found.groups()
            if all(term in unsigned or _LITERAL.fullmatch(term) or _UNSIGNED_BITS.fullmatch(term) for term in terms):
                unsigned.add(name)
            elif operation == "fadd":
                continue
            first, second = map(twin, terms)
            if found.re is _SELECT and any(term in twins for term in terms):
                # Against a constant 0, a choice takes one more instruction.
                first, second = ("%no.float" if term == _ZERO else twin(term) for term in terms)
            twins[name] = f"%single.{len(lines)}"
            lines.append(f"  {twins[name]} = {operation} float {first}, {'float ' * (found.re is _SELECT)}{second}")
    return "\n".join(lines)


def _wide_tests(assembly: str) -> str:
    """Widens a narrow number once, as it is read. LLVM would test it as it is, and widen the answer of every test."""
    lines: list[str] = []
    twins: dict[str, str] = {}
    for line in assembly.splitlines():
        if line.startswith("define "):
            twins.clear()
        name, found = f"%wide.{len(lines)}", _NARROW_TEST.fullmatch(line)
        if found and found[3] in twins and (found[4] in twins or not found[4].startswith("%")):
            wide = f"{found[2]} i32 {twins[found[3]]}, {twins.get(found[4], found[4])}"
            if found[2] == "and":
                line, twins[found[1]] = f"{line}\n  {name} = {wide}", name
            else:
                line = f"  {found[1]} = {wide}"
        elif found := _NARROW_LOAD.fullmatch(line):
            line += f"\n  {name}.plain = sext {found[2]} {found[1]} to i32\n  {name} = xor i32 {name}.plain, %no.int"
            twins[found[1]] = name
        lines.append(line)
    return "\n".join(lines)
