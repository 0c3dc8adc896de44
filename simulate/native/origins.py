"""Which values in a designer's function would be NumPy's in plain Python.

Numba has one type for `True` and `np.True_`, and widens `np.int8` as it adds. Python does neither. So each variable
gets the set of places that its value may come from: NumPy types, and arguments by number.
"""

import operator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numba import types
from numba.core import ir

from tabletop_balance.simulate.native.refusals import refusal
from tabletop_balance.simulate.plugins.causes import BOOL_INVERTED, NUMPY_BOOL_IS, NUMPY_BOOLS

ORIGINS = "balance_origins"  # Where Numba's metadata of a function keeps them.
_TRUTH, _NUMBERED = "may be True or False", "pairs from enumerate"
_SUMS = (operator.add, operator.iadd, operator.sub, operator.isub, operator.neg)
_PLAIN_ANSWERS = (operator.not_, operator.is_, operator.is_not, operator.contains)
_READS = ("getiter", "iternext", "pair_first", "exhaust_iter", "getitem", "static_getitem")
_KEEPING = (min, max, abs, sum, sorted, list, reversed)


@dataclass
class Origins:
    variables: dict[str, set[Any]] = field(default_factory=dict)
    returned: set[Any] = field(default_factory=set)
    returns_truth_at: Any = None
    # For an argument, a place where truth values made from it are added.
    added_at: dict[int, Any] = field(default_factory=dict)

    def of(self, *variables: Any) -> set[Any]:
        return {origin for each in variables for origin in self.variables.get(each.name, ())} - {_TRUTH}

    def narrow_type(self, *variables: Any) -> Any:
        """The small whole-number type in which NumPy would combine them, if there is one."""
        found = self.of(*variables)
        if found and all(isinstance(each, types.Integer) for each in found):
            kind = np.result_type(*(each.name for each in found))
            return kind if kind.itemsize < 8 else None
        return None


def find_origins(state: Any) -> Origins:
    """Also refuses the sums of truth values that would be wrong."""
    origins, blocks = Origins(), state.func_ir.blocks.values()
    assignments = [each for block in blocks for each in block.find_insts(ir.Assign)]
    growing = True
    while growing:
        growing = False
        for each in assignments:
            known = origins.variables.setdefault(each.target.name, set())
            found = _as_type(_sources(each.value, origins, state), state.typemap[each.target.name])
            growing |= not found <= known
            known |= found
    for each in assignments:
        if isinstance(each.value, ir.Expr):
            _refuse_wrong_sums(each.value, origins, state)
    for end in (each for block in blocks for each in block.find_insts(ir.Return)):
        origins.returned |= origins.variables.get(end.value.name, set())
        if _TRUTH in origins.variables.get(end.value.name, ()):
            origins.returns_truth_at = end.loc
    return origins


def _as_type(found: set[Any], kind: Any) -> set[Any]:
    if isinstance(kind, types.Array):
        return {kind.dtype}
    if isinstance(kind, types.Boolean):
        return {_TRUTH, *(types.boolean if isinstance(each, types.Type) else each for each in found)}
    return found


def _sources(value: Any, origins: Origins, state: Any) -> set[Any]:
    if isinstance(value, ir.Arg):
        kind = state.typemap[f"arg.{value.name}"]
        return {kind} if isinstance(kind, types.Integer) and kind.bitwidth < 64 else {value.index}
    if isinstance(value, ir.Global | ir.FreeVar):
        return {state.typingctx.resolve_value_type(value.value)} if isinstance(value.value, np.generic) else set()
    if isinstance(value, ir.Var):
        return origins.variables.get(value.name, set())
    operation = getattr(value, "op", None)
    if operation == "cast":
        return origins.variables.get(value.value.name, set())
    if operation in ("binop", "inplace_binop", "unary"):
        return set() if value.fn in _PLAIN_ANSWERS else origins.of(*value.list_vars())
    if operation == "static_getitem" and _NUMBERED in origins.of(value.value):
        return origins.of(value.value) - {_NUMBERED} if value.index else set()
    if operation in _READS:
        return origins.of(value.value)
    if operation in ("build_tuple", "build_list"):
        return _shared(value.items, origins)
    return _result_of_call(value, origins, state) if operation == "call" else set()


def _shared(items: Any, origins: Origins) -> set[Any]:
    """Entries are not told apart, so a mixed sequence counts as plain: a miss is better than a false alarm."""
    return origins.of(*items) if all(map(origins.of, items)) else set()


def _result_of_call(call: Any, origins: Origins, state: Any) -> set[Any]:
    kind = state.typemap[call.func.name]
    if helper := _helper(call, state):
        theirs, given = helper
        passed = [given[each] for each in theirs.returned if each in given]
        return {each for each in theirs.returned if not isinstance(each, int)} | origins.of(*passed)
    function = getattr(kind, "typing_key", None)
    if function is enumerate:
        return origins.of(*call.args[:1]) | {_NUMBERED}
    if function is zip:
        return _shared(call.args, origins)
    if any(function is each for each in _KEEPING):
        return origins.of(*call.args)
    is_method = isinstance(getattr(kind, "this", None), types.Array) and "item" not in str(function)
    is_numpy = isinstance(function, np.ufunc) or str(getattr(function, "__module__", "")).startswith("numpy")
    result = getattr(state.calltypes.get(call), "return_type", None)
    if (is_method or is_numpy or isinstance(kind, types.NumberClass)) and isinstance(
        result, types.Number | types.Boolean
    ):
        return {result}
    return set()


def _helper(call: Any, state: Any) -> tuple[Origins, dict[int, Any]] | None:
    """What is known of the designer's function that is called, and the variables passed to it by argument number."""
    kind = state.typemap[call.func.name]
    if not isinstance(kind, types.Dispatcher):
        return None
    compiled = kind.dispatcher.overloads.get(tuple(state.calltypes[call].args))
    if compiled is None or ORIGINS not in (compiled.metadata or {}):
        return None
    names = kind.dispatcher.py_func.__code__.co_varnames
    given = dict(enumerate(call.args)) | {names.index(name): each for name, each in dict(call.kws).items()}
    return compiled.metadata[ORIGINS], given


def _refuse_wrong_sums(expression: Any, origins: Origins, state: Any) -> None:
    def added(variables: Any, place: Any) -> None:
        for origin in origins.of(*variables):
            if isinstance(origin, types.Type):
                raise refusal(place, NUMPY_BOOLS)
            if isinstance(origin, int):
                origins.added_at[origin] = place

    if expression.op == "call" and (helper := _helper(expression, state)):
        theirs, given = helper
        for number in theirs.added_at.keys() & given.keys():
            added([given[number]], theirs.added_at[number])
    elif expression.op in ("binop", "inplace_binop", "unary"):
        operands = expression.list_vars()
        if all(isinstance(state.typemap[each.name], types.Boolean) for each in operands):
            if expression.fn in _SUMS:
                added(operands, expression.loc)
            elif expression.fn in (operator.is_, operator.is_not) and types.boolean in origins.of(*operands):
                raise refusal(expression.loc, NUMPY_BOOL_IS)
            elif expression.fn is operator.invert and not origins.of(*operands):
                raise refusal(expression.loc, BOOL_INVERTED)
