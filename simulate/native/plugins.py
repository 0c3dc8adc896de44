"""Compiling designers' plain functions, and calling them from a kernel."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils

from tabletop_balance.simulate.decisions import field_kinds
from tabletop_balance.simulate.errors import BalanceError, suggestion
from tabletop_balance.simulate.freezing import Copier, Frozen
from tabletop_balance.simulate.native.guards import NUMBER_AGAINST_NAME
from tabletop_balance.simulate.native.jit import INT64, PIECE, intrinsic, make_array
from tabletop_balance.simulate.native.pipeline import AS_GUARDED_PIECE
from tabletop_balance.simulate.tactics import Tactic

_TABLE = types.Array(types.float32, 1, "C", readonly=True)
_SEQUENCE = types.Array(types.int64, 1, "A", readonly=True)
KINDS = {"bool": types.boolean, "int": types.int64, "float": types.float64, "table": _TABLE}


def compile_function(
    frozen: Frozen, arguments: Sequence[Any], result: Any, fields: Sequence[str], checked: bool = True
) -> Any:
    """Numba's result for a frozen function and its helpers. `fields` are the names to suggest after a typo."""

    def jit(function: Any) -> Any:
        recursive = function.__name__ in function.__code__.co_names
        # A designer may make lists and arrays, though the kernel that calls them counts no references.
        options = PIECE | {"pipeline_class": AS_GUARDED_PIECE, "_nrt": True}
        return numba.njit(boundscheck=checked, forceinline=not recursive, **options)(function)

    dispatcher = Copier(jit).copy(frozen.function)
    try:
        dispatcher.compile(result(*arguments))
    except Exception as error:  # Numba raises many kinds, plain ones among them.
        raise BalanceError(_explain(error, frozen, fields)) from None
    return dispatcher.overloads[tuple(arguments)]


def call_guarded(context: Any, builder: Any, compiled: Any, arguments: Sequence[Any], on_error: Any) -> Any:
    """Emits a call whose exception becomes a value, so that a loop around it has one exit and can be vectorised."""
    context.add_linking_libs([compiled.library])
    status, value = context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, arguments)
    return builder.select(status.is_error, on_error, value)


def declared_type(view: Any) -> Any:
    """The Numba type of a NamedTuple class. Its sequences are read-only, so that a strategy cannot change the game."""
    kinds = [KINDS.get(kind, _SEQUENCE) for kind in field_kinds(view)]
    return types.BaseTuple.from_types(kinds, view)


def convert_view(context: Any, builder: Any, value: Any, given: Any, declared: Any) -> Any:
    fields = zip(cgutils.unpack_tuple(builder, value, len(given)), given, declared, strict=True)
    return context.make_tuple(builder, declared, [context.cast(builder, *field) for field in fields])


def asker(tactic: Tactic, declared: Any = None) -> Callable[..., float]:
    """A compiled `ask(view, option, parameters)`: the tactic's answer, or NaN where it raises.

    The view is converted to the `declared` type, if there is one.
    """
    kinds = [KINDS[kind] for kind in tactic.kinds]

    def typer(_typing: Any, view: Any, option: Any, parameters: Any) -> Any:
        option = types.unliteral(option)
        fields = [name for each in (view, option) for name in getattr(each, "fields", ())]
        compiled = compile_once((declared or view, option), fields)

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            words = zip(read_words(context, builder, arguments[2], kinds), kinds, tactic.unsigned, strict=True)
            stored = [_without_sign(builder, word, kind) if unsigned else word for word, kind, unsigned in words]
            values = [
                value if constant is None else context.get_constant(kind, constant)
                for value, kind, constant in zip(stored, kinds, tactic.constants, strict=True)
            ]
            seen = convert_view(context, builder, arguments[0], view, declared or view)
            return call_guarded(context, builder, compiled, [seen, arguments[1], *values], ir.DoubleType()(math.nan))

        return types.float64(view, option, types.int64), generate

    known: dict[Any, Any] = {}

    def compile_once(leading: tuple[Any, Any], fields: list[str]) -> Any:
        if leading not in known:
            known[leading] = compile_function(
                tactic.frozen, [*leading, *kinds], types.float64, fields, tactic.checks_bounds
            )
        return known[leading]

    return intrinsic(typer)


def _without_sign(builder: Any, value: Any, kind: Any) -> Any:
    """The same number, in a form from which LLVM can tell that it is not negative."""
    if kind == types.float64:
        return builder.call(builder.module.declare_intrinsic("llvm.fabs", [value.type]), [value])
    return builder.and_(value, INT64(2**63 - 1)) if kind == types.int64 else value


def read_words(context: Any, builder: Any, address: Any, kinds: Sequence[Any]) -> list[Any]:
    """Reads the words that `Tactic.pack` wrote."""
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


def _explain(error: Exception, frozen: Frozen, fields: Sequence[str]) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    code = frozen.function.__code__
    place = f"{code.co_filename}, line {code.co_firstlineno}"
    # Numba reports the innermost place first, by a path of its own choosing.
    for path, line in re.findall(r'File "([^"]+)", line (\d+)', text):
        if theirs := [file for file in frozen.files if re.split(r"[/\\]", file)[-1] == re.split(r"[/\\]", path)[-1]]:
            place = f"{min(theirs)}, line {line}"
            break
    return f"{place}: {_cause(text, fields)}"


def _cause(text: str, fields: Sequence[str]) -> str:
    if NUMBER_AGAINST_NAME in text:
        return (
            f"{NUMBER_AGAINST_NAME}, which is never equal. Characters, cards and options are numbered from 0 in the "
            "order listed: compare with that number, or with a constant such as escalpo.ZECA."
        )
    if "yield in a closure" in text:
        return "compiled code has no generators. Put square brackets round it, as in sum([x for x in cards])."
    if re.search(r">>> (?:eq|ne|lt|le|gt|ge)\(UniTuple", text):
        return "a whole tuple cannot be compared with a number. Loop over it, and compare one entry at a time."
    if found := re.search(r"Unknown attribute '(\w+)' of type (Module)?", text):
        fix = "Use the simple functions of math or numpy." if found[2] else suggestion(found[1], fields)
        return f'compiled code has no ".{found[1]}" here. {fix}'
    if found := re.search(r"Untyped global name '(\w+)'", text):
        return f'"{found[1]}" cannot be used in compiled code. Use numbers, tuples, numpy arrays and plain functions.'
    if re.search(r"No conversion from none|cast none", text):
        return "the function ends without returning a number. Add a `return`."
    if re.search(r"No conversion from .* for '.*return_(?:value|const)|Can't unify return type", text):
        return "the function must return a single number."
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in")]
    detail = next((line.lstrip("> ") for line in lines if line.startswith(">>>")), lines[0] if lines else "")
    return f"this cannot be compiled ({detail[:100]}). Use only numbers, tuples, numpy arrays, loops and functions."
