"""Calls from a kernel to a designer's compiled rules and policies."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numba
from llvmlite import ir
from numba import types

from tabletop_balance.simulate.compile.kernels.compiler import compile_function
from tabletop_balance.simulate.compile.kernels.jit import intrinsic
from tabletop_balance.simulate.compile.kernels.memory import INT64, read_words
from tabletop_balance.simulate.compile.kernels.refusals import Stop
from tabletop_balance.simulate.compile.kernels.views import KINDS, convert_view, rules_type
from tabletop_balance.simulate.compile.snapshot import Snapshot
from tabletop_balance.simulate.options import RuleField
from tabletop_balance.simulate.strategy import SMALL_WHOLE, Number


class Callee(Protocol):
    """What the machine code of a call depends on. A `Policy` is one."""

    @property
    def snapshot(self) -> Snapshot: ...
    @property
    def code_key(self) -> tuple[object, ...]: ...
    @property
    def kinds(self) -> tuple[str, ...]: ...
    @property
    def constants(self) -> tuple[Number | None, ...]: ...
    @property
    def unsigned(self) -> tuple[bool, ...]: ...
    @property
    def rule_fields(self) -> tuple[RuleField, ...] | None: ...
    @property
    def checks_bounds(self) -> bool: ...


def call_guarded(context: Any, builder: Any, compiled: Any, arguments: Sequence[Any], on_error: Any) -> Any:
    """Emits a call whose exception becomes a value, so that a loop around it has one exit and can be vectorised.

    If that value is None, the exception is passed on.
    """
    context.add_linking_libs([compiled.library])
    if on_error is None:
        return context.call_internal(builder, compiled.fndesc, compiled.signature, arguments)
    status, value = context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, arguments)
    return builder.select(status.is_error, on_error, value)


def stop_finder(function: Callable[..., Any]) -> Callable[..., str | None]:
    """Compiles a function so that a call of it tells which check stops it, and where, if any does.

    A kernel only tells that something went wrong. That keeps it fast, and keeps line numbers out of the cache.
    """
    compiled = numba.njit(error_model="numpy")(function)

    def find(*arguments: object) -> str | None:
        try:
            compiled(*arguments)
        except Stop as stop:
            return str(stop)
        except Exception:  # One of Numba's own, which names no line.
            return None
        return None

    return find


def policy_stop_finder(policy: Callee) -> Callable[[object, object, int], str | None]:
    ask = asker(policy, raising=True)
    return stop_finder(lambda view, option, parameters: ask(view, option, parameters))


def asker(policy: Callee, declared: Any = None, *, raising: bool = False) -> Callable[..., float]:
    """A compiled `ask(view, option, parameters)`: the policy's answer, or NaN where it raises, unless `raising`.

    The view is converted to the `declared` type, if there is one.
    """
    kinds = [KINDS[kind] for kind in policy.kinds]
    rules = [] if policy.rule_fields is None else [rules_type(policy.rule_fields)]
    rules_at = policy.kinds.count("table")  # They follow the table among the arguments, and come last among the words.

    def typer(_typing: Any, view: Any, option: Any, parameters: Any) -> Any:
        option = types.unliteral(option)
        fields = [name for each in (view, option, *rules) for name in getattr(each, "fields", ())]
        compiled = compile_once((declared or view, option), fields)

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            read = read_words(
                context, builder, arguments[2], [*kinds, *(k for each in rules for k in _numbers_in(each))]
            )
            words = zip(read[: len(kinds)], kinds, policy.unsigned, strict=True)
            stored = [_without_sign(builder, word, kind) if unsigned else word for word, kind, unsigned in words]
            values = [
                value if constant is None else context.get_constant(kind, constant)
                for value, kind, constant in zip(stored, kinds, policy.constants, strict=True)
            ]
            values[rules_at:rules_at] = [_filled(context, builder, each, iter(read[len(kinds) :])) for each in rules]
            seen = convert_view(context, builder, arguments[0], view, declared or view)
            on_error = None if raising else ir.DoubleType()(math.nan)
            return call_guarded(context, builder, compiled, [seen, arguments[1], *values], on_error)

        return types.float64(view, option, types.int64), generate

    known: dict[Any, Any] = {}

    def compile_once(leading: tuple[Any, Any], fields: list[str]) -> Any:
        if leading not in known:
            arguments = [*leading, *kinds[:rules_at], *rules, *kinds[rules_at:]]
            known[leading] = compile_function(policy.snapshot, arguments, types.float64, fields, policy.checks_bounds)
        return known[leading]

    return intrinsic(typer, None if raising else (repr(policy.code_key), declared))


def rules_caller(play: Snapshot, table: Any, rules: Any, names: Sequence[str], *, raising: bool) -> Callable[..., int]:
    """A compiled `play(record, words)`: the result of a designer's rules, or -1 where they raise, unless `raising`.

    They see the record as the Numba type `table`, and the words as `rules`: a tuple of numbers and tuples.
    """
    compiled = compile_function(play, [table, rules], types.int64, names)

    def typer(_typing: Any, record: Any, _words: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            words = iter(read_words(context, builder, arguments[1], _numbers_in(rules)))
            filled = _filled(context, builder, rules, words)
            pointer = builder.bitcast(arguments[0], context.get_value_type(table))
            return call_guarded(context, builder, compiled, [pointer, filled], None if raising else INT64(-1))

        return types.int64(record, types.int64), generate

    return intrinsic(typer)


def _numbers_in(kind: Any) -> list[Any]:
    if isinstance(kind, types.BaseTuple):
        return [number for each in kind for number in _numbers_in(each)]
    return [kind]


def _filled(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_filled(context, builder, each, words) for each in kind])
    return next(words)


def _without_sign(builder: Any, value: Any, kind: Any) -> Any:
    """The same number, in a form from which LLVM can tell that it is not negative, and if whole, that it is small."""
    if kind == types.float64:
        return builder.call(builder.module.declare_intrinsic("llvm.fabs", [value.type]), [value])
    return builder.and_(value, INT64(SMALL_WHOLE - 1)) if kind == types.int64 else value
