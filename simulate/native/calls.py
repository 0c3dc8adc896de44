"""Compiling designers' plain functions, and calling them from a kernel."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.native.arithmetic import is_number, is_whole
from tabletop_balance.simulate.native.jit import INT64, PIECE, intrinsic, make_array
from tabletop_balance.simulate.native.origins import ORIGINS
from tabletop_balance.simulate.native.pipeline import AS_CHECKED_PIECE, AS_GUARDED_PIECE
from tabletop_balance.simulate.native.refusals import BOOL_AS_SEAT, Stop, at, explain
from tabletop_balance.simulate.plugins import mixtures
from tabletop_balance.simulate.plugins.policy import SMALL_WHOLE, Policy
from tabletop_balance.simulate.plugins.snapshot import Copier, Snapshot
from tabletop_balance.simulate.plugins.strategy import field_kinds

_TABLE = types.Array(types.float32, 1, "C", readonly=True)
_SEQUENCE = types.Array(types.int64, 1, "A", readonly=True)
KINDS = {"bool": types.boolean, "int": types.int64, "float": types.float64, "table": _TABLE}
_BUILT_IN = [Path(__file__).resolve().parents[2] / folder for folder in ("simulate", "strategies")]


def compile_function(
    snapshot: Snapshot, arguments: Sequence[Any], result: Any, fields: Sequence[str], checked: bool = True
) -> Any:
    """Numba's result for a frozen function and its helpers. `fields` are the names to suggest after a typo."""

    def jit(function: Any) -> Any:
        recursive = function.__name__ in function.__code__.co_names
        # A designer may make lists and arrays, though the kernel that calls them counts no references.
        options = PIECE | {"pipeline_class": AS_GUARDED_PIECE if _is_ours(function) else AS_CHECKED_PIECE, "_nrt": True}
        return numba.njit(boundscheck=checked, forceinline=not recursive, **options)(function)

    errors = []
    for reading in mixtures.readings(snapshot.mixed):
        dispatcher = Copier(jit, reading).copy(snapshot.function)
        try:
            dispatcher.compile(result(*arguments))
            break
        except Exception as error:  # Numba raises many kinds, plain ones among them.
            errors.append(error)
    else:
        telling, advice = mixtures.most_telling(errors)
        raise BalanceError(explain(telling, snapshot, fields) + advice)
    compiled = dispatcher.overloads[tuple(arguments)]
    if result == types.int64 and (place := getattr(compiled.metadata.get(ORIGINS), "returns_truth_at", None)):
        raise BalanceError(at(place, BOOL_AS_SEAT))
    return compiled


def _is_ours(function: Any) -> bool:
    return any(map(Path(function.__code__.co_filename).resolve().is_relative_to, _BUILT_IN))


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


def strategy_stop_finder(policy: Policy) -> Callable[[object, object, int], str | None]:
    ask = asker(policy, raising=True)
    return stop_finder(lambda view, option, parameters: ask(view, option, parameters))


def declared_type(view: Any) -> Any:
    """The Numba type of a NamedTuple class. Its sequences are read-only, so that a strategy cannot change the game."""
    kinds = [KINDS.get(kind, _SEQUENCE) for kind in field_kinds(view)]
    return types.BaseTuple.from_types(kinds, view)


def convert_view(context: Any, builder: Any, value: Any, given: Any, declared: Any) -> Any:
    fields = zip(cgutils.unpack_tuple(builder, value, len(given)), given, declared, strict=True)
    return context.make_tuple(builder, declared, [context.cast(builder, *field) for field in fields])


def view_fits(builder: Any, value: Any, given: Any, declared: Any) -> Any:
    """Whether no field is NaN, and none is changed by its conversion."""
    fits = cgutils.true_bit
    for field, kind, wanted in zip(cgutils.unpack_tuple(builder, value, len(given)), given, declared, strict=True):
        if isinstance(kind, types.Float):
            real = builder.fpext(field, ir.DoubleType()) if kind.bitwidth < 64 else field
            fits = builder.and_(fits, (is_number if wanted == types.float64 else is_whole)(builder, real))
            if wanted == types.boolean:
                fits = builder.and_(fits, builder.fcmp_ordered("==", real, builder.fmul(real, real)))
        elif isinstance(kind, types.Integer) and wanted == types.boolean:
            fits = builder.and_(fits, builder.icmp_unsigned("<=", field, field.type(1)))
    return fits


def asker(policy: Policy, declared: Any = None, *, raising: bool = False) -> Callable[..., float]:
    """A compiled `ask(view, option, parameters)`: the policy's answer, or NaN where it raises, unless `raising`.

    The view is converted to the `declared` type, if there is one.
    """
    kinds = [KINDS[kind] for kind in policy.kinds]

    def typer(_typing: Any, view: Any, option: Any, parameters: Any) -> Any:
        option = types.unliteral(option)
        fields = [name for each in (view, option) for name in getattr(each, "fields", ())]
        compiled = compile_once((declared or view, option), fields)

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            words = zip(read_words(context, builder, arguments[2], kinds), kinds, policy.unsigned, strict=True)
            stored = [_without_sign(builder, word, kind) if unsigned else word for word, kind, unsigned in words]
            values = [
                value if constant is None else context.get_constant(kind, constant)
                for value, kind, constant in zip(stored, kinds, policy.constants, strict=True)
            ]
            seen = convert_view(context, builder, arguments[0], view, declared or view)
            on_error = None if raising else ir.DoubleType()(math.nan)
            return call_guarded(context, builder, compiled, [seen, arguments[1], *values], on_error)

        return types.float64(view, option, types.int64), generate

    known: dict[Any, Any] = {}

    def compile_once(leading: tuple[Any, Any], fields: list[str]) -> Any:
        if leading not in known:
            known[leading] = compile_function(
                policy.snapshot, [*leading, *kinds], types.float64, fields, policy.checks_bounds
            )
        return known[leading]

    return intrinsic(typer)


def _without_sign(builder: Any, value: Any, kind: Any) -> Any:
    """The same number, in a form from which LLVM can tell that it is not negative, and if whole, that it is small."""
    if kind == types.float64:
        return builder.call(builder.module.declare_intrinsic("llvm.fabs", [value.type]), [value])
    return builder.and_(value, INT64(SMALL_WHOLE - 1)) if kind == types.int64 else value


def read_words(context: Any, builder: Any, address: Any, kinds: Sequence[Any]) -> list[Any]:
    """Reads the words that `Policy.pack` wrote."""
    words = builder.inttoptr(address, INT64.as_pointer())
    position = iter(range(2 * len(kinds)))

    def next_word() -> Any:
        word = builder.load(builder.gep(words, [INT64(next(position))]))
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
        return word

    def read(kind: Any) -> Any:
        if kind == _TABLE:
            return make_array(context, builder, kind, next_word(), next_word())
        if kind == types.float64:
            return builder.bitcast(next_word(), ir.DoubleType())
        return context.cast(builder, next_word(), types.int64, kind)

    return [read(kind) for kind in kinds]
