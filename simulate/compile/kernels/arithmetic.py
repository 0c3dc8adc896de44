"""Checks a designer's arithmetic as it runs, wherever a machine's answer would not be Python's.

Each check raises `Stop`, which names the line. LLVM drops those that it can prove will never fail.
"""

import itertools
import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.ir import Const, FreeVar, Global, Var

from tabletop_balance.simulate.compile import causes
from tabletop_balance.simulate.compile.kernels.checking import INT64, Checking, operation_of
from tabletop_balance.simulate.compile.kernels.guards import IS_ENTRY
from tabletop_balance.simulate.compile.kernels.jit import inline, intrinsic
from tabletop_balance.simulate.compile.kernels.origins import WHOLE
from tabletop_balance.simulate.compile.kernels.refusals import refusal

_FLOAT64 = ir.DoubleType()
_LIMIT = 2.0**63
_EXACT = 2**53  # Up to here, a float holds every whole number.
_EXACT_DIGITS = 22  # And every power of ten.
_OVERFLOWING = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
DIVIDING: tuple[Any, ...] = (
    operator.truediv,
    operator.floordiv,
    operator.mod,
    divmod,
    np.divide,
    np.floor_divide,
    np.remainder,
    np.fmod,
    np.divmod,
)
_ROUNDING = (int, round, math.floor, math.ceil, math.trunc)
_GROWING = (*_OVERFLOWING, operator.lshift, operator.pow, operator.neg, abs)
_STORING = ((types.Array, "fill"), (types.List, "append"), (types.List, "insert"))
_COMPARING = (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt, min, max)
_TO_THE_LAST_DIGIT = (operator.mod, operator.floordiv, divmod, *_ROUNDING)
_ON_BITS = (operator.and_, operator.or_, operator.xor, operator.invert, operator.lshift, operator.rshift)


class ArithmeticChecks(Checking):
    def lower_assign(self, kind: Any, assignment: Any) -> Any:
        constant = assignment.value.value if isinstance(assignment.value, Const | Global | FreeVar) else None
        for each in constant if isinstance(constant, tuple) else (constant,):
            if type(each) is int and each >= _LIMIT:
                raise refusal(self.loc, causes.TOO_LARGE)
        if isinstance(assignment.value, Var):
            self._check_exact(assignment.value, kind)
        return super().lower_assign(kind, assignment)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        self._check_mask(target, index)
        self._check_stored(self.typeof(target.name), value)
        return super().lower_setitem(target, index, value, signature)

    def lower_expr(self, result: Any, expression: Any) -> Any:
        function, operands = operation_of(expression, self.typeof)
        if expression.op == "getitem":
            self._check_mask(expression.value, expression.index)
        elif expression.op == "build_list":
            for each in expression.items:
                self._check_exact(each, getattr(result, "dtype", None))
        elif function in _STORING and operands:
            self._check_stored(self.typeof(expression.func.name).this, operands[-1])
        elif function is isinstance and WHOLE in self.origins.of(operands[0]):
            raise refusal(self.loc, causes.KIND_UNKNOWN)
        if function is sum and isinstance(result, types.Integer) and _holds_wholes(self.kind(operands[0])):
            return self._sum(result, *operands)
        kinds = [self.kind(each) for each in operands]
        is_scalar = all(isinstance(kind, types.Integer | types.Float | types.Boolean) for kind in kinds)
        if not (operands and is_scalar) or isinstance(function, tuple):
            return super().lower_expr(result, expression)
        if function is np.power and isinstance(result, types.Integer):
            self._check_whole_operands(operator.pow, [self._whole(each) for each in operands])
        if function in DIVIDING:
            divisor = self._real(operands[1]) if isinstance(kinds[1], types.Float) else self._whole(operands[1])
            self.stop_unless(self.builder.not_(cgutils.is_scalar_zero(self.builder, divisor)), causes.BY_ZERO)
        if function is int and isinstance(result, types.Integer):
            self._check_stored(types.Array(result, 1, "C"), operands[0])
        if any(isinstance(kind, types.Float) for kind in (*kinds, result)):
            return self._real_result(function, operands, result, expression)
        is_plain_int = function is int and not isinstance(self.typeof(expression.func.name), types.NumberClass)
        if is_plain_int or function in (*_GROWING, *DIVIDING) or (function in _COMPARING and len(set(kinds)) > 1):
            for each in operands if function is not operator.lshift else ():
                self._check_signed(each)
        if isinstance(result, types.Integer):
            return self._whole_result(function, operands, result, expression)
        return super().lower_expr(result, expression)

    def _real_result(self, function: Any, operands: list[Any], result: Any, expression: Any) -> Any:
        """Where a fraction goes in or comes out."""
        are_real = [isinstance(self.kind(each), types.Float) for each in operands]
        may_be_whole = all(
            not real or WHOLE in self.origins.of(each) for each, real in zip(operands, are_real, strict=True)
        )
        if any(are_real) and isinstance(result, types.Integer):
            self._check_rounding(function, operands[0])
        # Python rounds a whole number only to reckon with a fraction. In a quotient that touches just the last digit.
        is_arithmetic = expression.op != "call" or function in (divmod, operator.pow)
        is_rounded = function is operator.truediv or (function == "return" and self.metadata[IS_ENTRY])
        if function in _COMPARING or (may_be_whole and is_arithmetic and not is_rounded):
            for each in operands:
                self._check_exact(each, types.float64)
        # A float that stands for a whole number may have lost its last digits since, which only these would bring out.
        if may_be_whole and function in _TO_THE_LAST_DIGIT:
            for each in itertools.compress(operands, are_real):
                self.stop_unless(_is_below(self.builder, self._real(each), _EXACT), causes.INEXACT)
        if function is round and len(operands) == 2 and result == types.float64:
            return self._rounded(super().lower_expr(result, expression), *operands)
        value = super().lower_expr(result, expression)
        is_math = function is operator.pow or getattr(function, "__module__", None) == "math"
        if is_math and isinstance(result, types.Float):
            self._check_domain(self.context.cast(self.builder, value, result, types.float64), operands)
        return value

    def _check_exact(self, variable: Any, becomes: Any) -> None:
        builder, kind = self.builder, self.typeof(variable.name)
        if not (isinstance(becomes, types.Float) and isinstance(kind, types.Integer) and kind.bitwidth == 64):
            return
        whole = self._whole(variable)
        is_large = builder.icmp_unsigned(">", builder.add(whole, INT64(_EXACT)), INT64(2 * _EXACT))
        with builder.if_then(is_large, likely=False):  # A float still holds some of those, such as 10**18.
            real = builder.sitofp(whole, _FLOAT64)
            self.stop_unless(builder.fcmp_ordered("<", real, _FLOAT64(_LIMIT)), causes.INEXACT)
            self.stop_unless(builder.icmp_signed("==", builder.fptosi(real, INT64), whole), causes.INEXACT)

    def _rounded(self, numbas: Any, number: Any, digits: Any) -> Any:
        """Numba scales first, as NumPy does, which can make a tie of what Python sees to be just above or below one."""
        if any(isinstance(each, types.Type) for each in self.origins.of(number)):
            return numbas
        return self.call(
            _without_false_tie,
            (numbas, types.float64),
            (self._real(number), types.float64),
            (self._whole(digits), types.int64),
        )

    def _check_signed(self, variable: Any) -> None:
        if self.kind(variable) == types.uint64:
            self.stop_unless(self.builder.icmp_signed(">=", self._whole(variable), INT64(0)), causes.TOO_LARGE)

    def _whole_result(self, function: Any, operands: list[Any], result: Any, expression: Any) -> Any:
        builder, numbers = self.builder, [self._whole(each) for each in operands]
        narrow = self.origins.narrow_type(*operands)
        if function in _ON_BITS and narrow == np.uint64 and result == types.uint64:  # All 64 bits are NumPy's too.
            self._check_shift(function, numbers[-1])
            return super().lower_expr(result, expression)
        if function in _OVERFLOWING:
            exact = self._exactly(function, *numbers)
            value = self.context.cast(builder, exact, types.int64, result)
        else:
            self._check_whole_operands(function, numbers)
            value = super().lower_expr(result, expression)
            exact = self.context.cast(builder, value, result, types.int64)
        if function in (*_GROWING, operator.invert) and narrow is not None:
            self._check_fits(exact, narrow)
        return value

    def _exactly(self, function: Any, first: Any, second: Any) -> Any:
        pair = getattr(self.builder, f"{_OVERFLOWING[function]}_with_overflow")(first, second)
        self.stop_unless(self.builder.not_(self.builder.extract_value(pair, 1)), causes.TOO_LARGE)
        return self.builder.extract_value(pair, 0)

    def _sum(self, result: Any, sequence: Any, start: Any = None) -> Any:
        context, builder = self.context, self.builder
        kind, values = self.typeof(sequence.name), self.loadvar(sequence.name)
        total = cgutils.alloca_once(builder, INT64)
        builder.store(self._whole(start) if start else INT64(0), total)

        def add(value: Any, held: Any) -> None:
            widened = context.cast(builder, value, held, types.int64)
            if held == types.uint64:
                self.stop_unless(builder.icmp_signed(">=", widened, INT64(0)), causes.TOO_LARGE)
            builder.store(self._exactly(operator.add, builder.load(total), widened), total)

        if isinstance(kind, types.BaseTuple):
            for value, held in zip(cgutils.unpack_tuple(builder, values, len(kind)), kind, strict=True):
                add(value, held)
        else:
            length = context.get_function(len, types.intp(kind))(builder, [values])
            entry = context.get_function(operator.getitem, kind.dtype(kind, types.intp))
            with cgutils.for_range(builder, length) as loop:
                add(entry(builder, [values, loop.index]), kind.dtype)
        is_wide = start and self.origins.of(start) and self.origins.narrow_type(start) is None
        if not is_wide and (narrow := self.origins.narrow_type(sequence, entries=True)) is not None:
            self._check_fits(builder.load(total), narrow)
        return context.cast(builder, builder.load(total), types.int64, result)

    def _check_shift(self, function: Any, places: Any) -> None:
        if function in (operator.lshift, operator.rshift):
            self.stop_unless(self.builder.icmp_unsigned("<", places, INT64(64)), causes.BAD_SHIFT)

    def _check_whole_operands(self, function: Any, numbers: list[Any]) -> None:
        builder, first, last = self.builder, numbers[0], numbers[-1]
        self._check_shift(function, last)
        if function is operator.lshift:
            back = builder.ashr(builder.shl(first, last), last)
            self.stop_unless(builder.icmp_signed("==", back, first), causes.TOO_LARGE)
        elif function is operator.pow:
            self.stop_unless(builder.icmp_signed(">=", last, INT64(0)), causes.NEGATIVE_POWER)
            power = self.context.get_function(operator.pow, types.float64(types.float64, types.int64))
            size = power(builder, [builder.sitofp(first, _FLOAT64), last])
            self.stop_unless(_is_below(builder, size, _LIMIT), causes.TOO_LARGE)
        elif function in (operator.neg, abs, operator.floordiv):
            fits = builder.icmp_signed("!=", first, INT64(-(2**63)))
            if function is operator.floordiv:
                fits = builder.or_(fits, builder.icmp_signed("!=", last, INT64(-1)))
            self.stop_unless(fits, causes.TOO_LARGE)

    def _check_stored(self, holder: Any, value: Any) -> None:
        kind = self.typeof(value.name)
        if isinstance(holder, types.List):
            self._check_exact(value, holder.dtype)
        if not isinstance(holder, types.Array | types.List) or not isinstance(holder.dtype, types.Integer):
            return
        if isinstance(kind, types.Float) and isinstance(holder, types.List):
            self.stop_unless(is_whole(self.builder, self._real(value)), causes.MIXED_LIST)
        elif isinstance(kind, types.Float):
            self._check_roundable(value)
        may_not_fit = holder.dtype.bitwidth < 64 or (holder.dtype == types.uint64 and kind != types.uint64)
        if may_not_fit and isinstance(kind, types.Integer | types.Float):
            self._check_fits(self._whole(value), np.dtype(holder.dtype.name))

    def _check_mask(self, array: Any, index: Any) -> None:
        kinds = self.typeof(array.name), self.typeof(index.name)
        if all(isinstance(kind, types.Array) and kind.ndim for kind in kinds) and kinds[1].dtype == types.boolean:
            lengths = [
                self.context.get_function(len, types.intp(kind))(self.builder, [self.loadvar(each.name)])
                for each, kind in zip((array, index), kinds, strict=True)
            ]
            self.stop_unless(self.builder.icmp_signed("==", *lengths), causes.WRONG_MASK)

    def _check_rounding(self, function: Any, operand: Any) -> None:
        if function == "return":
            self.stop_unless(is_whole(self.builder, self._real(operand)), causes.NOT_A_SEAT)
        elif function in _ROUNDING:
            self._check_roundable(operand)

    def _check_roundable(self, operand: Any) -> None:
        self.stop_unless(_is_below(self.builder, self._real(operand), _LIMIT), causes.NOT_ROUNDABLE)

    def _check_fits(self, number: Any, kind: Any) -> None:
        low, high, cause = too_narrow(kind)
        fits = self.builder.icmp_unsigned("<=", self.builder.sub(number, INT64(low)), INT64(high - low))
        self.stop_unless(fits, cause)

    def _check_domain(self, value: Any, operands: list[Any]) -> None:
        """Python raises where the answer is NaN, or is infinite though nothing that went in was."""
        builder = self.builder
        fine = _is_below(builder, value, math.inf)
        for each in operands:
            if isinstance(self.typeof(each.name), types.Float):
                infinite = builder.not_(_is_below(builder, self._real(each), math.inf))
                fine = builder.or_(fine, builder.and_(infinite, is_number(builder, value)))
        self.stop_unless(fine, causes.NO_ANSWER)

    def _whole(self, variable: Any) -> Any:
        return self.load_as(variable, types.int64)

    def _real(self, variable: Any) -> Any:
        return self.load_as(variable, types.float64)


def too_narrow(kind: Any) -> tuple[int, int, str]:
    """The least and the most that fit in a NumPy type, as far as 64 signed bits go, and the words for any other."""
    low, high = int(np.iinfo(kind).min), min(int(np.iinfo(kind).max), 2**63 - 1)
    return low, high, causes.TOO_NARROW.format(kind=kind, low=low, high=high)


@inline
def _without_false_tie(rounded: float, number: float, digits: int) -> float:
    scale = 10.0**digits
    scaled = number * scale
    if not 0 <= digits <= _EXACT_DIGITS or scaled - np.floor(scaled) != 0.5:
        return rounded
    lost = _product_less(number, scale, scaled)
    return (scaled + math.copysign(0.5, lost)) / scale if lost else rounded


@intrinsic
def _product_less(_typing: Any, _first: Any, _second: Any, _less: Any) -> Any:
    """Without rounding the product."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments[:2], builder.fneg(arguments[2]))

    return types.float64(types.float64, types.float64, types.float64), generate


def _holds_wholes(kind: Any) -> bool:
    is_flat = isinstance(kind, types.List | types.Array) and getattr(kind, "ndim", 1) == 1
    held = kind if isinstance(kind, types.BaseTuple) else [kind.dtype] if is_flat else [None]
    return all(isinstance(each, types.Integer | types.Boolean) for each in held)


def _is_below(builder: Any, value: Any, limit: float) -> Any:
    size = builder.call(builder.module.declare_intrinsic("llvm.fabs", [_FLOAT64]), [value])
    return builder.fcmp_ordered("<", size, _FLOAT64(limit))


def is_number(builder: Any, value: Any) -> Any:
    return builder.fcmp_ordered("==", value, value)


def is_whole(builder: Any, value: Any) -> Any:
    cut = builder.call(builder.module.declare_intrinsic("llvm.trunc", [_FLOAT64]), [value])
    return builder.and_(builder.fcmp_ordered("==", cut, value), _is_below(builder, value, _LIMIT))
