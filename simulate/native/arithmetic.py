"""Checks a designer's arithmetic as it runs, wherever a machine's answer would not be Python's.

Each check raises `Stop`, which names the line. LLVM drops those that it can prove will never fail.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_machinery import register_pass
from numba.core.ir import Const, FreeVar, Global
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

from tabletop_balance.simulate.native.origins import ORIGINS, find_origins
from tabletop_balance.simulate.native.refusals import Stop, at, refusal
from tabletop_balance.simulate.plugins import causes

_INT64, _FLOAT64 = ir.IntType(64), ir.DoubleType()
_LIMIT = 2.0**63
_OVERFLOWING = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
_DIVIDING = (operator.truediv, operator.floordiv, operator.mod, divmod)
_ROUNDING = (int, round, math.floor, math.ceil, math.trunc)


def add_arithmetic_checks(passes: Any) -> None:
    passes.passes = [(_CheckedLowering if each is NativeLowering else each, name) for each, name in passes.passes]


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(NativeLowering):  # type: ignore[misc]
    _name = "balance_checked_lowering"

    @property
    def lowering_class(self) -> type:
        return _CheckedLower

    def run_pass(self, state: Any) -> Any:
        state.metadata[ORIGINS] = find_origins(state)
        return super().run_pass(state)


class _CheckedLower(Lower):  # type: ignore[misc]
    def lower_assign(self, kind: Any, assignment: Any) -> Any:
        constant = assignment.value.value if isinstance(assignment.value, Const | Global | FreeVar) else None
        for each in constant if isinstance(constant, tuple) else (constant,):
            if type(each) is int and each >= _LIMIT:
                raise refusal(self.loc, causes.TOO_LARGE)
        return super().lower_assign(kind, assignment)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        self._check_mask(target, index)
        self._check_stored(self.typeof(target.name), value)
        return super().lower_setitem(target, index, value, signature)

    def lower_expr(self, result: Any, expression: Any) -> Any:
        function, operands = self._operation(expression)
        if expression.op == "getitem":
            self._check_mask(expression.value, expression.index)
        elif function == (types.Array, "fill") and operands:
            self._check_stored(self.typeof(expression.func.name).this, operands[0])
        if (
            function is sum
            and result == types.int64
            and len(operands) == 1
            and _holds_wholes(self.typeof(operands[0].name))
        ):
            return self._sum(operands[0])
        kinds = [getattr(self.typeof(each.name), "type", self.typeof(each.name)) for each in operands]  # Less None.
        if not operands or not all(isinstance(kind, types.Number | types.Boolean) for kind in kinds):
            return super().lower_expr(result, expression)
        if any(isinstance(kind, types.Complex) for kind in kinds):
            return super().lower_expr(result, expression)
        is_real = any(isinstance(kind, types.Float) for kind in kinds)
        if function in _DIVIDING:
            divisor = self._real(operands[1]) if isinstance(kinds[1], types.Float) else self._whole(operands[1])
            self._stop_unless(self.builder.not_(cgutils.is_scalar_zero(self.builder, divisor)), causes.BY_ZERO)
        if function is int and isinstance(result, types.Integer) and result.bitwidth < 64:
            self._check_stored(types.Array(result, 1, "C"), operands[0])
        if is_real and isinstance(result, types.Integer):
            self._check_rounding(function, operands[0])
        if not is_real and types.uint64 not in kinds and isinstance(result, types.Integer):
            return self._whole_result(function, operands, result, expression)
        value = super().lower_expr(result, expression)
        is_math = function is operator.pow or getattr(function, "__module__", None) == "math"
        if is_math and isinstance(result, types.Float):
            self._check_domain(self.context.cast(self.builder, value, result, types.float64), operands)
        return value

    def _operation(self, expression: Any) -> tuple[Any, list[Any]]:
        if expression.op in ("binop", "inplace_binop"):
            function = expression.fn if expression.op == "binop" else expression.immutable_fn
            return function, [expression.lhs, expression.rhs]
        if expression.op in ("unary", "cast"):  # A cast is of what the function returns.
            return expression.fn if expression.op == "unary" else "return", [expression.value]
        if expression.op == "call" and not expression.kws and expression.vararg is None:
            kind = self.typeof(expression.func.name)
            function = int if isinstance(kind, types.NumberClass) else getattr(kind, "typing_key", None)
            return operator.pow if function is pow else function, list(expression.args)
        return None, []

    def _whole_result(self, function: Any, operands: list[Any], result: Any, expression: Any) -> Any:
        builder, numbers = self.builder, [self._whole(each) for each in operands]
        if function in _OVERFLOWING:
            exact = self._exactly(function, *numbers)
            value = self.context.cast(builder, exact, types.int64, result)
        else:
            self._check_whole_operands(function, numbers)
            value = super().lower_expr(result, expression)
            exact = self.context.cast(builder, value, result, types.int64)
        grows = function in (*_OVERFLOWING, operator.lshift, operator.pow, operator.neg, abs)
        if grows and (narrow := self.metadata[ORIGINS].narrow_type(*operands)) is not None:
            self._check_fits(exact, narrow)
        return value

    def _exactly(self, function: Any, first: Any, second: Any) -> Any:
        pair = getattr(self.builder, f"{_OVERFLOWING[function]}_with_overflow")(first, second)
        self._stop_unless(self.builder.not_(self.builder.extract_value(pair, 1)), causes.TOO_LARGE)
        return self.builder.extract_value(pair, 0)

    def _sum(self, sequence: Any) -> Any:
        context, builder = self.context, self.builder
        kind, values = self.typeof(sequence.name), self.loadvar(sequence.name)
        total = cgutils.alloca_once(builder, _INT64)
        builder.store(_INT64(0), total)

        def add(value: Any) -> None:
            widened = context.cast(builder, value, kind.dtype, types.int64)
            builder.store(self._exactly(operator.add, builder.load(total), widened), total)

        if isinstance(kind, types.UniTuple):
            for value in cgutils.unpack_tuple(builder, values, kind.count):
                add(value)
        else:
            length = context.get_function(len, types.intp(kind))(builder, [values])
            entry = context.get_function(operator.getitem, kind.dtype(kind, types.intp))
            with cgutils.for_range(builder, length) as loop:
                add(entry(builder, [values, loop.index]))
        if (narrow := self.metadata[ORIGINS].narrow_type(sequence)) is not None:
            self._check_fits(builder.load(total), narrow)
        return builder.load(total)

    def _check_whole_operands(self, function: Any, numbers: list[Any]) -> None:
        builder, first, last = self.builder, numbers[0], numbers[-1]
        if function in (operator.lshift, operator.rshift):
            self._stop_unless(builder.icmp_unsigned("<", last, _INT64(64)), causes.BAD_SHIFT)
        if function is operator.lshift:
            back = builder.ashr(builder.shl(first, last), last)
            self._stop_unless(builder.icmp_signed("==", back, first), causes.TOO_LARGE)
        elif function is operator.pow:
            self._stop_unless(builder.icmp_signed(">=", last, _INT64(0)), causes.NEGATIVE_POWER)
            power = self.context.get_function(operator.pow, types.float64(types.float64, types.int64))
            size = power(builder, [builder.sitofp(first, _FLOAT64), last])
            self._stop_unless(_is_below(builder, size, _LIMIT), causes.TOO_LARGE)
        elif function in (operator.neg, abs, operator.floordiv):
            fits = builder.icmp_signed("!=", first, _INT64(-(2**63)))
            if function is operator.floordiv:
                fits = builder.or_(fits, builder.icmp_signed("!=", last, _INT64(-1)))
            self._stop_unless(fits, causes.TOO_LARGE)

    def _check_stored(self, holder: Any, value: Any) -> None:
        kind = self.typeof(value.name)
        if not isinstance(holder, types.Array | types.List) or not isinstance(holder.dtype, types.Integer):
            return
        if isinstance(kind, types.Float) and isinstance(holder, types.List):
            self._stop_unless(is_whole(self.builder, self._real(value)), causes.MIXED_LIST)
        elif isinstance(kind, types.Float):
            self._check_roundable(value)
        if holder.dtype.bitwidth < 64 and isinstance(kind, types.Integer | types.Float):
            self._check_fits(self._whole(value), np.dtype(holder.dtype.name))

    def _check_mask(self, array: Any, index: Any) -> None:
        kinds = self.typeof(array.name), self.typeof(index.name)
        if all(isinstance(kind, types.Array) and kind.ndim for kind in kinds) and kinds[1].dtype == types.boolean:
            lengths = [
                self.context.get_function(len, types.intp(kind))(self.builder, [self.loadvar(each.name)])
                for each, kind in zip((array, index), kinds, strict=True)
            ]
            self._stop_unless(self.builder.icmp_signed("==", *lengths), causes.WRONG_MASK)

    def _check_rounding(self, function: Any, operand: Any) -> None:
        if function == "return":
            self._stop_unless(is_whole(self.builder, self._real(operand)), causes.NOT_A_SEAT)
        elif function in _ROUNDING:
            self._check_roundable(operand)

    def _check_roundable(self, operand: Any) -> None:
        self._stop_unless(_is_below(self.builder, self._real(operand), _LIMIT), causes.NOT_ROUNDABLE)

    def _check_fits(self, number: Any, kind: Any) -> None:
        low, high = int(np.iinfo(kind).min), int(np.iinfo(kind).max)
        fits = self.builder.icmp_unsigned("<=", self.builder.sub(number, _INT64(low)), _INT64(high - low))
        self._stop_unless(fits, causes.TOO_NARROW.format(kind=kind, low=low, high=high))

    def _check_domain(self, value: Any, operands: list[Any]) -> None:
        """Python raises where the answer is NaN, or is infinite though nothing that went in was."""
        builder = self.builder
        fine = _is_below(builder, value, math.inf)
        for each in operands:
            if isinstance(self.typeof(each.name), types.Float):
                infinite = builder.not_(_is_below(builder, self._real(each), math.inf))
                fine = builder.or_(fine, builder.and_(infinite, is_number(builder, value)))
        self._stop_unless(fine, causes.NO_ANSWER)

    def _whole(self, variable: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self.typeof(variable.name), types.int64)

    def _real(self, variable: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self.typeof(variable.name), types.float64)

    def _stop_unless(self, condition: Any, cause: str) -> None:
        with self.builder.if_then(self.builder.not_(condition), likely=False):
            self.call_conv.return_user_exc(self.builder, Stop, (at(self.loc, cause),))


def _holds_wholes(kind: Any) -> bool:
    is_flat = isinstance(kind, types.UniTuple | types.List | types.Array) and getattr(kind, "ndim", 1) == 1
    return is_flat and isinstance(kind.dtype, types.Integer) and kind.dtype != types.uint64


def _is_below(builder: Any, value: Any, limit: float) -> Any:
    size = builder.call(builder.module.declare_intrinsic("llvm.fabs", [_FLOAT64]), [value])
    return builder.fcmp_ordered("<", size, _FLOAT64(limit))


def is_number(builder: Any, value: Any) -> Any:
    return builder.fcmp_ordered("==", value, value)


def is_whole(builder: Any, value: Any) -> Any:
    cut = builder.call(builder.module.declare_intrinsic("llvm.trunc", [_FLOAT64]), [value])
    return builder.and_(builder.fcmp_ordered("==", cut, value), _is_below(builder, value, _LIMIT))
