"""Makes a designer's compiled code sort as Python does, and stops it where the order would be another."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, ir
from numba.extending import overload

from tabletop_balance.simulate.compile import causes
from tabletop_balance.simulate.compile.kernels.checking import Checking, operation_of
from tabletop_balance.simulate.compile.kernels.guards import Guard, call_statements, register
from tabletop_balance.simulate.compile.kernels.jit import PIECE, counting
from tabletop_balance.simulate.compile.kernels.refusals import refusal

_SMALLEST_SET = 8  # The slots of Python's. Numbers below this each have their own, so they come out in order.


def _sort(values: Any, key: Any, reverse: Any = False) -> Any:
    """Like `list.sort`, it keeps equals in their order, which Numba's does not. It tells whether no key was NaN."""

    def sort(values: Any, key: Any, reverse: Any = False) -> bool:
        way, before = -1 if reverse else 1, values.copy()
        ranked = [(key(before[place]), way * place) for place in range(len(before))]
        ranked.sort(reverse=reverse)
        for place in range(len(before)):
            values[place] = before[way * ranked[place][1]]
        return _has_no_nan(ranked)

    return sort


overload(_sort, jit_options=PIECE | {"_nrt": True}, strict=False)(_sort)


@register
class StableSorts(Guard):
    """Only with a key can equals be told apart."""

    _name = "balance_stable_sorts"

    def guard(self, state: Any) -> None:
        for block in state.func_ir.blocks.values():
            block.body = [each for statement in block.body for each in _stable(statement, state.func_ir, block.scope)]


def _stable(statement: Any, function: Any, scope: Any) -> list[Any]:
    call: Any = statement.value if isinstance(statement, ir.Assign) else None
    place = statement.loc
    if getattr(call, "op", None) != "call" or "key" not in (named := dict(call.kws)):
        return [statement]
    callee = function._definitions[call.func.name][0]
    if getattr(callee, "op", None) == "getattr" and callee.attr == "sort":
        before, values, result = [], callee.value, ir.Const(None, place)
    elif getattr(callee, "value", None) is sorted:
        before = call_statements(list, call.args, scope, place)
        values = result = before[-1].target
    else:
        return [statement]
    sort = call_statements(_sort, [values], scope, place, list(named.items()))
    return [*before, *sort, ir.Assign(result, statement.target, place)]


@counting
def _has_no_nan(values: Any) -> bool:
    fine = True
    for value in values:
        fine &= value == value
    return fine


@counting
def _has_no_tie(array: Any, order: Any) -> bool:
    """NaN comes last."""
    fine = True
    for place in range(1, len(order)):
        lower, higher = array[order[place - 1]], array[order[place]]
        fine &= (lower != higher) & (lower == lower)
    return fine


@counting
def _is_in_pythons_order(members: Any) -> bool:
    fine, last = True, -1
    for member in members:
        fine &= (member > last) & (member < _SMALLEST_SET)
        last = member
    return fine or len(members) == 1


class OrderChecks(Checking):
    def lower_expr(self, result: Any, expression: Any) -> Any:
        function, operands = operation_of(expression, self.typeof)
        if function is np.partition or function is np.argpartition:
            raise refusal(self.loc, causes.PARTITION)
        if function == (types.Set, "pop"):
            raise refusal(self.loc, causes.SET_ORDER)
        if expression.op == "getiter":
            self._check_set(expression.value)
        elif function in (list, enumerate, zip, map, filter, iter, (types.List, "extend")):
            for each in operands:
                self._check_set(each)
        value = super().lower_expr(result, expression)
        if function is _sort:
            self.stop_unless(value, causes.SORTED_NAN)
        elif function is sorted or function == (types.List, "sort"):
            values = (value, result) if function is sorted else self.owner(expression)
            if _may_be_nan(values[1].dtype):
                self.stop_unless(self.call(_has_no_nan, values), causes.SORTED_NAN)
        elif _is_argsort(function) and not any(_is_stable(self.kind(each)) for each in operands):
            array = self.typed(operands[0]) if function is np.argsort else self.owner(expression)
            self.stop_unless(self.call(_has_no_tie, array, (value, result)), causes.TIED_ORDER)
        return value

    def _check_set(self, variable: Any) -> None:
        if isinstance(kind := self.kind(variable), types.Set):
            is_whole = isinstance(kind.dtype, types.Integer)
            fine = self.call(_is_in_pythons_order, self.typed(variable)) if is_whole else cgutils.false_bit
            self.stop_unless(fine, causes.SET_ORDER)


def _is_argsort(function: Any) -> bool:
    return function is np.argsort or function == (types.Array, "argsort")


def _is_stable(kind: Any) -> bool:
    return getattr(kind, "literal_value", None) in ("mergesort", "stable")


def _may_be_nan(kind: Any) -> bool:
    return any(map(_may_be_nan, kind)) if isinstance(kind, types.BaseTuple) else isinstance(kind, types.Float)
