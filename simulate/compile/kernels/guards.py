"""Stops a designer's compiled code where it would quietly give another answer than they meant.

Numba reads an unassigned variable as 0. Here that raises, and plain Python then explains.
Comparing a number with a name is false in Python too, but is always a mistake, so it does not compile.
"""

import dis
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.dispatcher import Dispatcher
from numba.core.ir_utils import build_definitions
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes, MakeFunctionToJitFunction
from numba.extending import overload

from tabletop_balance.simulate.compile.causes import NUMBER_AGAINST_NAME, UNFILLED_TEXT
from tabletop_balance.simulate.compile.copier import ZEROED
from tabletop_balance.simulate.compile.kernels.jit import PIECE
from tabletop_balance.simulate.compile.kernels.refusals import Stop, refusal

IS_ENTRY = "balance_is_entry"  # In Numba's metadata of a function: whether the engine calls it, and not the designer.


def add_guards(passes: Any) -> None:
    passes.add_pass_after(_Assignments, InlineClosureLikes)
    passes.add_pass_after(_Builtins, InlineClosureLikes)
    passes.add_pass_after(_Audiences, InlineClosureLikes)
    passes.add_pass_after(_Lambdas, MakeFunctionToJitFunction)
    passes.add_pass_after(_Comparisons, NopythonTypeInference)
    passes.add_pass_after(_Texts, NopythonTypeInference)


def _compiled_as(typer: Callable[..., Any]) -> Callable[..., Any]:
    overload(typer, jit_options={"forceinline": True}, strict=False)(typer)
    return typer


@_compiled_as
def require(condition: Any) -> Any:
    def check(condition: bool) -> None:
        if not condition:
            raise Stop

    return check


@_compiled_as
def _any(values: Any) -> Any:
    is_lazy = isinstance(values, types.IteratorType)  # Otherwise no branch is needed, which keeps a loop vectorised.

    def some(values: Any) -> bool:
        found = False
        for value in values:
            found |= bool(value)
            if is_lazy and found:
                break
        return found

    return some


@_compiled_as
def _all(values: Any) -> Any:
    is_lazy = isinstance(values, types.IteratorType)

    def every(values: Any) -> bool:
        found = True
        for value in values:
            found &= bool(value)
            if is_lazy and not found:
                break
        return found

    return every


def _float_of_truth(value: Any) -> Any:
    return (lambda value: 1.0 if value else 0.0) if isinstance(value, types.Boolean) else None


overload(float, jit_options={"forceinline": True}, strict=False)(_float_of_truth)


def call_statements(function: Any, arguments: list[Any], scope: Any, loc: Any, named: Sequence[Any] = ()) -> list[Any]:
    name = scope.redefine("$guard", loc)
    load = ir.Assign(ir.Global(function.__name__, function, loc), name, loc)
    return [load, ir.Assign(ir.Expr.call(name, arguments, named, loc), scope.redefine("$guard", loc), loc)]


class Guard(FunctionPass):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        self.guard(state)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True

    def guard(self, state: Any) -> None:
        raise NotImplementedError


register = register_pass(mutates_CFG=False, analysis_only=False)


@register
class _Assignments(Guard):
    """Gives each variable that might be read too early a flag, which is set with it and checked before such reads."""

    _name = "balance_assignments"

    def guard(self, state: Any) -> None:
        blocks = state.func_ir.blocks
        saved = _saved_by_comprehensions(state.func_id.code)
        risky = {
            id(statement): {name for name in names if (name.split(".")[0], statement.loc.line) not in saved}
            for statement, names in _early_reads(blocks)
        }
        first = blocks[min(blocks)]
        scope = first.scope
        flags = {name: scope.define(f"{name}_is_set", first.loc) for name in sorted(set().union(*risky.values()))}
        for block in blocks.values():
            body = [ir.Assign(ir.Const(False, first.loc), flag, first.loc) for flag in flags.values() if block is first]
            for statement in block.body:
                for name in sorted(risky.get(id(statement), ())):
                    body += call_statements(require, [flags[name]], scope, statement.loc)
                body.append(statement)
                if isinstance(statement, ir.Assign) and statement.target.name in flags:
                    body.append(ir.Assign(ir.Const(True, statement.loc), flags[statement.target.name], statement.loc))
            block.body = body


def _saved_by_comprehensions(code: Any) -> set[tuple[str, int | None]]:
    """From Python 3.12, a comprehension puts aside any variable named like its own, set or not. That is no read."""
    steps = (step for step in dis.get_instructions(code) if step.opname == "LOAD_FAST_AND_CLEAR")
    return {(step.argval, step.positions.lineno) for step in steps if step.positions}


def _early_reads(blocks: Any) -> Iterator[tuple[Any, set[str]]]:
    """Statements that read a variable which some path to them has not assigned."""
    graph = compute_cfg_from_blocks(blocks)
    assigns = {label: {each.target.name for each in block.find_insts(ir.Assign)} for label, block in blocks.items()}
    named = {name for names in assigns.values() for name in names if not name.startswith("$")}
    unset = {label: set(named) if label == min(blocks) else set() for label in blocks}
    waiting = [min(blocks)]
    while waiting:
        label = waiting.pop()
        for following, _ in graph.successors(label):
            if more := unset[label] - assigns[label] - unset[following]:
                unset[following] |= more
                waiting.append(following)
    for label, block in blocks.items():
        for statement in block.body:
            is_assignment = isinstance(statement, ir.Assign)
            read = statement.list_vars()[: -1 if is_assignment else None]  # The target comes last.
            if names := {each.name for each in read} & unset[label]:
                yield statement, names
            unset[label] -= {statement.target.name} if is_assignment else set()


@register
class _Builtins(Guard):
    """Supplies `any` and `all`, which Numba lacks, and zeros for `np.empty`."""

    _name = "balance_builtins"

    def guard(self, state: Any) -> None:
        for block in state.func_ir.blocks.values():
            for value in (each.value for each in block.find_insts(ir.Assign) if isinstance(each.value, ir.Global)):
                value.value = next((ours for theirs, ours in _OURS if value.value is theirs), value.value)
            for read in (each for each in block.find_exprs("getattr") if each.attr in ZEROED):
                if any(getattr(each, "value", None) is np for each in state.func_ir._definitions[read.value.name]):
                    read.attr = ZEROED[read.attr]


_OURS = ((any, _any), (all, _all))


@register
class _Audiences(Guard):
    """Numba takes no keyword after `*values`, and compiled play has no use for the `seen_by` of `table.say`."""

    _name = "balance_audiences"

    def guard(self, state: Any) -> None:
        for call in (each for block in state.func_ir.blocks.values() for each in block.find_exprs("call")):
            called = _sources(call.func, state.func_ir._definitions, set())
            if any(_is_expression(each, "getattr") and each.attr == "say" for each in called):
                call.kws = [(name, value) for name, value in call.kws if name != "seen_by"]


@register
class _Lambdas(Guard):
    """Numba compiles an inner function that is passed on, such as a sort's key, without guards. This adds them."""

    _name = "balance_lambdas"

    def guard(self, state: Any) -> None:
        state.metadata[IS_ENTRY] = state.return_type is not None  # Only until types are inferred.
        for block in state.func_ir.blocks.values():
            for value in (each.value for each in block.find_insts(ir.Assign) if isinstance(each.value, ir.Global)):
                if isinstance(value.value, Dispatcher) and "no_cpython_wrapper" not in value.value.targetoptions:
                    options = PIECE | {"pipeline_class": type(state.pipeline), "boundscheck": True, "_nrt": True}
                    value.value = numba.njit(**options)(value.value.py_func)


@register
class _Texts(Guard):
    """Compiled play never puts the text of `table.say` together, so this tries it once."""

    _name = "balance_texts"

    def guard(self, state: Any) -> None:
        for call in (each for block in state.func_ir.blocks.values() for each in block.find_exprs("call")):
            method = getattr(state.typemap[call.func.name], "typing_key", None)
            if isinstance(method, tuple) and method[1] == "say" and call.args and not call.vararg:
                for text in _written_texts(call.args[0], state.func_ir._definitions):
                    try:
                        text.format(*[_Anything()] * (len(call.args) - 1))
                    except (LookupError, ValueError) as error:
                        raise refusal(call.loc, UNFILLED_TEXT.format(problem=repr(error))) from None


class _Anything:
    def __format__(self, _style: str) -> str:
        return ""

    def __getattr__(self, _name: object) -> "_Anything":
        return self

    __getitem__ = __getattr__


def _written_texts(variable: Any, definitions: Any) -> Iterator[str]:
    for value in _sources(variable, definitions, set()):
        if isinstance(value, ir.Const | ir.Global | ir.FreeVar) and isinstance(value.value, str):
            yield value.value


def _is_expression(value: Any, operation: str) -> bool:
    """Ask this first: a field that an expression lacks raises KeyError, even from `getattr` with a default."""
    return isinstance(value, ir.Expr) and value.op == operation


def _sources(variable: Any, definitions: Any, visited: set[str]) -> Iterator[Any]:
    """All that may be assigned to a variable, even by way of others."""
    visited.add(variable.name)
    for value in definitions[variable.name]:
        yield value
        sources = (
            [value] if isinstance(value, ir.Var) else value.incoming_values if _is_expression(value, "phi") else ()
        )
        for each in (each for each in sources if isinstance(each, ir.Var) and each.name not in visited):
            yield from _sources(each, definitions, visited)


@register
class _Comparisons(Guard):
    _name = "balance_comparisons"

    def guard(self, state: Any) -> None:
        for block in state.func_ir.blocks.values():
            for comparison in block.find_exprs("binop"):
                if comparison.fn in (operator.eq, operator.ne, operator.contains):
                    sides = {_sort_of(state.typemap[side.name]) for side in (comparison.lhs, comparison.rhs)}
                    if sides == {"number", "name"}:
                        raise refusal(comparison.loc, NUMBER_AGAINST_NAME)


def _sort_of(kind: Any) -> str:
    """A sequence counts as what it holds."""
    if isinstance(kind, types.UnicodeType | types.StringLiteral):
        return "name"
    if isinstance(kind, types.Number | types.Boolean):
        return "number"
    held = kind.types[0] if isinstance(kind, types.BaseTuple) and len(kind) else getattr(kind, "dtype", None)
    return _sort_of(held) if isinstance(held, types.Type) else "other"
