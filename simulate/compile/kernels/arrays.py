"""Makes a designer's arithmetic on whole arrays give NumPy's answer, or stop as it would for one number."""

import operator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.typed_passes import NopythonRewrites, PreLowerStripPhis
from numba.np.unsafe.ndarray import empty_inferred

from tabletop_balance.simulate.compile import causes
from tabletop_balance.simulate.compile.kernels.arithmetic import DIVIDING, too_narrow
from tabletop_balance.simulate.compile.kernels.checking import INT64, Checking, operation_of
from tabletop_balance.simulate.compile.kernels.guards import Guard, register
from tabletop_balance.simulate.compile.kernels.jit import counting, inline
from tabletop_balance.simulate.compile.kernels.origins import ORIGINS, find_origins

_APART = "apart: "
_POWERS = (operator.pow, np.power)


def add_array_guards(passes: Any) -> None:
    passes.add_pass_after(_BeforeFusion, PreLowerStripPhis)
    passes.add_pass_after(_AfterFusion, NopythonRewrites)


@register
class _BeforeFusion(Guard):
    """Numba fuses an expression of arrays into one loop. This hides from it the steps that must stay apart."""

    _name = "balance_before_fusion"

    def guard(self, state: Any) -> None:
        for block in state.func_ir.blocks.values():
            block.body = [each for statement in block.body for each in (*_unshare(statement, state), statement)]
        origins = state.metadata[ORIGINS] = find_origins(state)
        for block in state.func_ir.blocks.values():
            waiting: dict[str, Any] = {}  # Results that nothing has used yet.
            for assignment in (each for each in block.find_insts(ir.Assign) if isinstance(each.value, ir.Expr)):
                step = assignment.value
                function, operands = operation_of(step, state.typemap.get)
                for each in step.list_vars():
                    waiting.pop(each.name, None)
                if step.op == "call" and isinstance(
                    state.typemap[step.func.name], types.Dispatcher | types.BoundFunction
                ):
                    while waiting:  # Fused, they would be worked out after this call, which may change their arrays.
                        _keep_apart(waiting.popitem()[1])
                is_fused = step.op in ("binop", "unary") or isinstance(function, np.ufunc)
                if is_fused and isinstance(state.typemap[assignment.target.name], types.Array):
                    if function in (*DIVIDING, *_POWERS) or origins.narrow_type(*operands) is not None:
                        _keep_apart(step)
                    elif assignment.target.is_temp:
                        waiting[assignment.target.name] = step


def _keep_apart(step: Any) -> None:
    step.op = _APART + step.op


@register
class _AfterFusion(Guard):
    _name = "balance_after_fusion"

    def guard(self, state: Any) -> None:
        for block in state.func_ir.blocks.values():
            for step in block.find_exprs():
                step.op = step.op.removeprefix(_APART)


def _unshare(statement: Any, state: Any) -> list[Any]:
    """Statements that copy what this one reads if it overlaps what it writes, as NumPy does for `a[1:] += a[:-1]`."""
    added, step = [], getattr(statement, "value", None) if isinstance(statement, ir.Assign) else None

    def unshared(read: Any, written: Any) -> Any:
        kinds = state.typemap[read.name], state.typemap[written.name]
        copier = {types.Array: _unshared_array, types.List: _unshared_list}.get(type(kinds[0]))
        if not copier or type(kinds[1]) is not type(kinds[0]) or kinds[0].dtype != kinds[1].dtype:
            return read
        copier = _unshared_transpose if getattr(kinds[0], "layout", None) == "F" else copier
        function, copy = (read.scope.redefine("$unshared", statement.loc) for _ in range(2))
        call, callee = ir.Expr.call(function, [read, written], (), statement.loc), numba.typeof(copier)
        signature = state.calltypes[call] = callee.get_call_type(state.typingctx, kinds, {})
        state.typemap[function.name], state.typemap[copy.name] = callee, signature.return_type
        added.append(ir.Assign(ir.Global("unshared", copier, statement.loc), function, statement.loc))
        added.append(ir.Assign(call, copy, statement.loc))
        return copy

    is_store = isinstance(statement, ir.SetItem | ir.StaticSetItem)
    if is_store and isinstance(state.typemap[statement.target.name], types.List):
        statement.value = unshared(statement.value, statement.target)
    elif isinstance(statement, ir.SetItem):  # Numba itself copies a value that overlaps, but not an index.
        statement.index = unshared(statement.index, statement.target)
    elif isinstance(step, ir.Expr):
        function, operands = operation_of(step, state.typemap.get)
        if step.op == "inplace_binop" and isinstance(state.typemap[step.lhs.name], types.Array):
            step.rhs = unshared(step.rhs, step.lhs)
        elif isinstance(function, np.ufunc) and len(operands) > function.nin:
            step.args = [
                *(unshared(each, operands[-1]) for each in step.args[: function.nin]),
                *step.args[function.nin :],
            ]
    return added


@inline
def _span(array: Any) -> tuple[Any, Any]:
    """The lowest address of its entries, and the highest."""
    low = high = np.int64(array.ctypes.data)
    for axis in range(array.ndim):
        reach = (array.shape[axis] - 1) * array.strides[axis]
        low, high = low + min(reach, 0), high + max(reach, 0)
    return low, high


@counting
def _unshared_list(read: Any, written: Any) -> Any:
    return read.copy() if read is written else read


@counting
def _unshared_array(read: Any, written: Any) -> Any:
    (low, high), (first, last) = _span(read), _span(written)
    return read.copy() if low <= last and first <= high else read


@counting
def _unshared_transpose(read: Any, written: Any) -> Any:
    """Its copy must keep the layout, and so the type."""
    return _unshared_array(read.T, written).T


@inline
def _can_stretch(read: Any, written: Any) -> bool:
    fine: bool = read.ndim <= written.ndim
    for axis in range(1, min(read.ndim, written.ndim) + 1):
        fine &= (read.shape[-axis] == written.shape[-axis]) | (read.shape[-axis] == 1)
    return fine


@counting
def _product_fits(factors: Any) -> bool:
    product = 1.0
    for factor in np.asarray(factors).flat:
        product *= factor
    return not abs(product) >= 2.0**63


@inline
def _has_no_zero(array: Any) -> bool:
    fine = True
    for entry in array.flat:
        fine &= entry != 0
    return fine


@inline
def _is_within(array: Any, low: int, high: int) -> Any:
    fine: Any = True
    for entry in array.flat:
        fine &= (np.int64(entry) >= low) & (np.int64(entry) <= high)
    return fine


class ArrayChecks(Checking):
    def lower_expr(self, result: Any, expression: Any) -> Any:
        function, operands = operation_of(expression, self.typeof)
        if (function is np.empty or function is empty_inferred) and isinstance(self.kind(operands[0]), types.UniTuple):
            self._allow_empty_range(operands[0])
        if expression.op in ("getitem", "static_getitem") and isinstance(
            self.kind(expression.value), types.NumpyFlatType
        ):
            self._check_flat(expression.value, expression.index if expression.op == "getitem" else expression.index_var)
        if (function is np.prod or function == (types.Array, "prod")) and isinstance(result, types.Integer):
            factors = self.typed(operands[0]) if operands else self.owner(expression)
            self.stop_unless(self.call(_product_fits, factors), causes.TOO_LARGE)
        is_operator = expression.op != "call" or isinstance(function, np.ufunc)
        on_arrays = any(isinstance(self.kind(each), types.Array) for each in operands)
        if not (is_operator and on_arrays and function != "return"):
            return super().lower_expr(result, expression)
        if expression.op == "inplace_binop" or len(operands) > getattr(function, "nin", len(operands)):
            written = operands[-1 if expression.op == "call" else 0]
            for read in (each for each in operands if each is not written):
                self._check_shape(read, written)
        is_whole = isinstance(getattr(result, "dtype", None), types.Integer)
        if function in DIVIDING:
            divisor = self.typed(operands[1])
            is_array = isinstance(divisor[1], types.Array)
            self.stop_unless(self.call(_has_no_zero if is_array else bool, divisor), causes.BY_ZERO)
        elif function in _POWERS and is_whole:
            self._check_within(self.typed(operands[1]), 0, 2**63 - 1, causes.NEGATIVE_POWER)
        value = super().lower_expr(result, expression)
        narrow = self.origins.narrow_type(*operands)
        is_number = not any(isinstance(each, types.Type) for each in self.origins.of(operands[-1]))
        if is_whole and narrow is not None and expression.op == "inplace_binop" and is_number:  # NumPy would raise.
            self._check_within(self.typed(operands[-1]), *too_narrow(narrow))
        if is_whole and narrow is not None and narrow.name != result.dtype.name:  # NumPy would wrap round.
            self._check_within((value, result), *too_narrow(narrow))
        return value

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        if isinstance(self.kind(target), types.NumpyFlatType):
            self._check_flat(target, index)
        return super().lower_setitem(target, index, value, signature)

    def _check_flat(self, entries: Any, index: Any) -> None:
        """Numba neither checks an index of `array.flat`, nor counts a negative one from the end."""
        size = self.call(len, self.typed(entries))
        self.stop_unless(self.builder.icmp_unsigned("<", self.load_as(index, types.int64), size), causes.FLAT_INDEX)

    def _allow_empty_range(self, shape: Any) -> None:
        """Numba makes room for `np.array([... for n in range(5, 3)])` by subtracting, which may give less than 0."""
        size = self.builder.extract_value(whole := self.loadvar(shape.name), 0)
        size = self.builder.select(self.builder.icmp_signed("<", size, size.type(0)), size.type(0), size)
        self.storevar(self.builder.insert_value(whole, size, 0), shape.name)

    def _check_shape(self, read: Any, written: Any) -> None:
        """When it is given the array to write to, Numba reads past the end of a shorter one."""
        if all(isinstance(self.kind(each), types.Array) for each in (read, written)):
            self.stop_unless(self.call(_can_stretch, self.typed(read), self.typed(written)), causes.WRONG_SHAPE)

    def _check_within(self, typed: tuple[Any, Any], low: int, high: int, cause: str) -> None:
        if isinstance(typed[1], types.Array):
            is_within = self.call(_is_within, typed, (INT64(low), types.int64), (INT64(high), types.int64))
        else:
            above_low = self.builder.sub(self.context.cast(self.builder, *typed, types.int64), INT64(low))
            is_within = self.builder.icmp_unsigned("<=", above_low, INT64(high - low))
        self.stop_unless(is_within, cause)
