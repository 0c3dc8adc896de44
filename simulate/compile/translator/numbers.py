"""Arithmetic, with Python's meaning. Where 64 bits cannot give Python's answer, the code stops."""

import operator
from abc import ABC
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.translator.constants import Constants
from tabletop_balance.simulate.compile.translator.module import LIKELY, float_word
from tabletop_balance.simulate.compile.translator.powers import CACHED_POWER
from tabletop_balance.simulate.compile.translator.types import (
    BOOL,
    DEFAULT_DTYPES,
    DTYPES,
    FLOAT,
    INT,
    NEVER,
    PYTHON_BOOL,
    PYTHON_INT,
    TEXT,
    Array,
    Number,
    OneOf,
)
from tabletop_balance.simulate.compile.translator.values import NO_VALUE, RaisesError, UnsupportedError, Value

COMPARISONS = {
    operator.eq: ("eq", "oeq"),
    operator.ne: ("ne", "une"),
    operator.lt: ("slt", "olt"),
    operator.le: ("sle", "ole"),
    operator.gt: ("sgt", "ogt"),
    operator.ge: ("sge", "oge"),
}
_SUMS = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_BITWISE = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}
_EXACT = 2**53  # A float holds every whole number up to this.
_TABLED_POWERS = range(-32, 33)

DIVISION_BY_ZERO = "division by zero, for which NumPy would make up an answer. Check the divisor first."
OVERFLOW = "a whole number grows beyond what it can hold. Keep it smaller, or use a float."
ADDED_TRUTHS = "NumPy adds True and True as `or`, which gives 1 and not 2. Put int(...) round each."


def _plain_number(thing: Any) -> Any:
    if not isinstance(thing, int | float):
        raise TypeError(f"a number is needed here, not {thing!r}")
    if isinstance(thing, int) and not -(2**63) <= thing < 2**63:
        raise OverflowError("it is beyond 64 bits")
    return int(thing) if isinstance(thing, int) else float(thing)


def _result_dtype(left: Number, right: Number, kind: str) -> str:
    if not (left.dtype or right.dtype):
        return ""
    samples = [
        np.dtype(each.dtype) if each.dtype else {BOOL: False, INT: 0, FLOAT: 0.0}[each.kind] for each in (left, right)
    ]
    found = np.result_type(*samples).name
    return (
        found
        if found in DTYPES and (found == "bool", "float" in found) == (kind == BOOL, kind == FLOAT)
        else DEFAULT_DTYPES[kind]
    )


class Numbers(Constants, ABC):
    is_in_array = False  # The operation is one on whole arrays.

    def number(self, value: Value) -> Value:
        """As a plain number, which an IntEnum or a Named is not."""

        def plain(each: Value) -> Value:
            if isinstance(each.type, OneOf):
                if any(type(one) is int for one in self.candidates(each) or ()):
                    raise UnsupportedError("a whole number here is beyond 64 bits.", "Use a float, such as 1e20.")
                return self.folded(_plain_number, each)
            if not isinstance(each.type, Number):
                if isinstance(each.type, Array) or each.type is TEXT:
                    raise UnsupportedError("compiled code needs a number here, and not an array or a string.")
                raise RaisesError("TypeError: a number is needed here.")
            return each

        return self.split(plain, value)

    def whole(self, value: Value) -> str:
        """The word of an index or a count."""
        number = self.number(value)
        if number.type is NEVER:
            return "0"
        if number.type.kind == FLOAT:
            if not number.type.may_be_whole:
                raise RaisesError("a whole number is needed here, not a float. Use // or int(...).")
            found = self.truncated(number)
            self.require(self.emit(f"fcmp oeq double {self.as_kind(found, FLOAT)}, {number.word}"))
            return found.word
        return str(int(number.known)) if number.is_known else self.as_kind(number, INT)

    def check(self, condition: str, problem: str = "", *, is_mistake: bool = False) -> None:
        if self.frame.is_checked:
            self.require(condition, problem, is_mistake=is_mistake)

    def within(self, word: str, low: int, high: int) -> str:
        return self.emit(f"icmp ule i64 {self.emit(f'sub i64 {word}, {low}')}, {high - low}")

    def truncated(self, number: Value) -> Value:
        if number.type.kind == FLOAT and self.frame.is_checked:
            size = self.intrinsic("llvm.fabs.f64", FLOAT, FLOAT, number.word)
            self.require(self.emit(f"fcmp olt double {size}, {float_word(2.0**63)}"))
        word = self.as_kind(number, INT)
        return Value(PYTHON_INT, (self.emit(f"freeze i64 {word}") if number.type.kind == FLOAT else word,))

    def fitted(self, kind: Number, word: str) -> Value:
        """A result, held to the range or the digits of its dtype."""
        if kind.dtype == "float32":
            word = self.emit(f"fpext float {self.emit(f'fptrunc double {word} to float')} to double")
        elif kind.kind == INT and kind.dtype not in ("", "int64"):
            limits = np.iinfo(kind.dtype)
            self.check(self.within(word, limits.min, limits.max), OVERFLOW)
        return Value(kind, (word,))

    def arithmetic(self, operation: Any, left: Value, right: Value) -> Value:
        left, right = self.number(left), self.number(right)
        if NEVER in (left.type, right.type):
            return NO_VALUE
        is_small = operation not in (operator.pow, operator.lshift) or (right.is_known and abs(right.known) < 1024)
        if left.is_known and right.is_known and is_small:
            return self.folded(operation, left, right)
        if operation in COMPARISONS:
            return self._compare(operation, left, right)
        kinds, is_numpy = {left.type.kind, right.type.kind}, bool(left.type.dtype or right.type.dtype)
        if kinds == {BOOL} and (operation in _BITWISE or (is_numpy and operation in _SUMS)):
            return self._logical(operation, left, right)
        if FLOAT in kinds and operation in (*_BITWISE, operator.lshift, operator.rshift):
            left, right, kinds = Value(PYTHON_INT, (self.whole(left),)), Value(PYTHON_INT, (self.whole(right),)), {INT}
        is_inverse = operation is operator.pow and not is_numpy and right.is_known and right.known < 0
        kind = FLOAT if FLOAT in kinds or operation is operator.truediv or is_inverse else INT
        is_whole = all(each.type.kind != FLOAT or each.type.may_be_whole for each in (left, right))
        result = Number(
            kind,
            _result_dtype(left.type, right.type, kind),
            is_whole and kind == FLOAT and operation is not operator.truediv,
        )
        if operation is operator.pow:
            return self._power(left, right, result)
        reckon = self._of_floats if kind == FLOAT else self._of_wholes
        word = reckon(operation, self.as_kind(left, kind), self.as_kind(right, kind), is_numpy)
        if result.may_be_whole and self.frame.is_checked:  # Python's whole number would keep all its digits.
            size = self.intrinsic("llvm.fabs.f64", FLOAT, FLOAT, word)
            is_exact = self.emit(f"fcmp olt double {size}, {float_word(_EXACT)}")
            self.require(self.emit(f"or i1 {is_exact}, {self.emit(f'fcmp oeq double {size}, {float_word(np.inf)}')}"))
        return self.fitted(result, word)

    def _logical(self, operation: Any, left: Value, right: Value) -> Value:
        if operation is operator.sub:
            raise UnsupportedError(
                "NumPy cannot subtract True or False from True or False.", "Put int(...) round each."
            )
        if operation is operator.add and not self.is_in_array:
            self.check(
                self.emit(f"xor i1 {self.emit(f'and i1 {left.word}, {right.word}')}, true"),
                ADDED_TRUTHS,
                is_mistake=True,
            )
        how = _BITWISE.get(operation) or ("or" if operation is operator.add else "and")
        return Value(
            Number(BOOL, left.type.dtype or right.type.dtype), (self.emit(f"{how} i1 {left.word}, {right.word}"),)
        )

    def _compare(self, operation: Any, left: Value, right: Value) -> Value:
        kind = FLOAT if FLOAT in (left.type.kind, right.type.kind) else INT
        for each in (left, right):
            if (kind, each.type.kind) == (FLOAT, INT) and not (left.type.dtype or right.type.dtype):
                self.check(self.within(each.word, -_EXACT, _EXACT))
        if (
            "float32" in (left.type.dtype, right.type.dtype)
            and _result_dtype(left.type, right.type, FLOAT) == "float32"
        ):
            left, right = (self.fitted(Number(FLOAT, "float32"), self.as_kind(each, FLOAT)) for each in (left, right))
        how = f"fcmp {COMPARISONS[operation][1]}" if kind == FLOAT else f"icmp {COMPARISONS[operation][0]}"
        word = self.emit(f"{how} {kind} {self.as_kind(left, kind)}, {self.as_kind(right, kind)}")
        return Value(Number(BOOL, (left.type.dtype or right.type.dtype) and "bool"), (word,))

    def _of_wholes(self, operation: Any, left: str, right: str, is_numpy: bool) -> str:
        if operation in _BITWISE or (operation in _SUMS and not self.frame.is_checked):
            return self.emit(f"{(_BITWISE | _SUMS)[operation]} i64 {left}, {right}")
        if operation in _SUMS:
            pair = self.intrinsic(f"llvm.s{_SUMS[operation]}.with.overflow.i64", "{i64, i1}", INT, left, right)
            fits = self.emit(f"xor i1 {self.emit(f'extractvalue {{i64, i1}} {pair}, 1')}, true")
            self.require(fits, OVERFLOW, is_mistake=is_numpy and not self.is_in_array)
            return self.emit(f"extractvalue {{i64, i1}} {pair}, 0")
        if operation in (operator.lshift, operator.rshift):
            self.check(self.within(right, 0, 63))
            shifted = self.emit(f"{'shl' if operation is operator.lshift else 'ashr'} i64 {left}, {right}")
            if operation is operator.lshift and self.frame.is_checked:
                self.require(self.emit(f"icmp eq i64 {self.emit(f'ashr i64 {shifted}, {right}')}, {left}"), OVERFLOW)
            return shifted
        if operation not in (operator.floordiv, operator.mod):
            raise RaisesError(f"numbers have no {operation.__name__}.")
        return self._floor_division(operation is operator.mod, left, right, is_numpy)

    def _floor_division(self, is_remainder: bool, left: str, right: str, is_numpy: bool) -> str:
        if right.isdecimal() and int(right).bit_count() == 1:
            return self.emit(
                f"and i64 {left}, {int(right) - 1}"
                if is_remainder
                else f"ashr i64 {left}, {int(right).bit_length() - 1}"
            )
        if self.frame.is_checked and not (right.isdecimal() and int(right)):
            self.require(self.emit(f"icmp ne i64 {right}, 0"), DIVISION_BY_ZERO, is_mistake=is_numpy)
            self.require(self.emit(f"icmp ne i64 {left}, {-(2**63)}"), OVERFLOW)
        rest = self.emit(f"srem i64 {left}, {right}")
        differ = self.emit(f"icmp slt i64 {self.emit(f'xor i64 {rest}, {right}')}, 0")
        is_off = self.emit(f"and i1 {differ}, {self.emit(f'icmp ne i64 {rest}, 0')}")
        if is_remainder:
            return self.emit(f"add i64 {rest}, {self.pick(is_off, INT, right, '0')}")
        return self.emit(f"sub i64 {self.emit(f'sdiv i64 {left}, {right}')}, {self.emit(f'zext i1 {is_off} to i64')}")

    def _of_floats(self, operation: Any, left: str, right: str, is_numpy: bool) -> str:
        if operation in _SUMS:
            return self.emit(f"f{_SUMS[operation]} double {left}, {right}")
        if operation not in (operator.truediv, operator.floordiv, operator.mod):
            raise RaisesError(f"numbers have no {operation.__name__}.")
        self.check(self.emit(f"fcmp une double {right}, 0.0"), DIVISION_BY_ZERO, is_mistake=is_numpy)
        if operation is operator.truediv:
            return self.emit(f"fdiv double {left}, {right}")
        both = self.library("float_divmod", Value(Number(FLOAT), (left,)), Value(Number(FLOAT), (right,)))
        return self.parts(both)[operation is operator.mod].word

    def _power(self, base: Value, exponent: Value, result: Number) -> Value:
        if exponent.is_known and exponent.known == 2 and result.kind == INT:
            return self.arithmetic(operator.mul, base, base if base.type.kind != BOOL else self.truncated(base))
        if result.kind == INT:
            return self.fitted(
                result, self.whole(self.library("whole_power", self.truncated(base), self.truncated(exponent)))
            )

        def reckoned() -> Value:
            word = self._float_power(base, exponent)
            size = self.intrinsic("llvm.fabs.f64", FLOAT, FLOAT, word)
            self.check(self.emit(f"fcmp olt double {size}, {float_word(np.inf)}"))
            return Value(Number(FLOAT), (word,))

        # Weights such as 10.0 ** points are common, and a look-up is ten times quicker than pow.
        if not (base.is_known and 1e-6 < base.known < 1e6 and exponent.type.kind == INT):
            return self.fitted(result, reckoned().word)
        powers, lowest = [float(base.known) ** each for each in _TABLED_POWERS], _TABLED_POWERS[0]
        is_tabled = Value(PYTHON_BOOL, (self.within(exponent.word, lowest, _TABLED_POWERS[-1]),))
        found = self.branch(
            is_tabled, lambda: self.select(powers, self.emit(f"sub i64 {exponent.word}, {lowest}")), reckoned
        )
        return self.fitted(result, found.word)

    def _float_power(self, base: Value, exponent: Value) -> str:
        first, second = self.as_kind(base, FLOAT), self.as_kind(exponent, FLOAT)
        if self.module.is_for_vectors or (exponent.is_known and exponent.known == 2):
            return self.intrinsic("llvm.pow.f64", FLOAT, FLOAT, first, second)
        self.module.declarations["declare double @llvm.pow.f64(double, double)"] = None
        self.module.declarations[CACHED_POWER.format(tag=self.module.tag("powers"), likely=LIKELY)] = None
        return self.emit(f"call double @cached.power(ptr %heap, double {first}, double {second})")

    def sign_operation(self, operation: Any, value: Value) -> Value:
        """`-`, `+`, `~` or `abs`."""
        number = self.number(value)
        if number.is_known:
            return self.folded(operation, number)
        if number.type is NEVER or (operation is operator.pos and number.type.kind != BOOL):
            return number
        if number.type == Number(BOOL, "bool") and operation in (operator.invert, abs):
            return Value(number.type, (self.emit(f"xor i1 {number.word}, {str(operation is not abs).lower()}"),))
        if number.type.kind == FLOAT and operation is not operator.invert:
            word = (
                self.intrinsic("llvm.fabs.f64", FLOAT, FLOAT, number.word)
                if operation is abs
                else self.emit(f"fneg double {number.word}")
            )
            return Value(number.type, (word,))
        kind, word = number.type if number.type.kind == INT else PYTHON_INT, self.whole(number)
        if operation in (operator.invert, operator.pos):
            return self.fitted(kind, self.emit(f"xor i64 {word}, {-(operation is operator.invert)}"))
        negated = self._of_wholes(operator.sub, "0", word, bool(kind.dtype))
        return self.fitted(
            kind, self.pick(self.emit(f"icmp slt i64 {word}, 0"), INT, negated, word) if operation is abs else negated
        )
