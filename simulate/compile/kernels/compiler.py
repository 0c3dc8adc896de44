"""Compiles a snapshot of a designer's function, with its guards."""

from collections.abc import Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering
from numba.core.untyped_passes import InlineClosureLikes

from tabletop_balance.simulate.compile import mixtures
from tabletop_balance.simulate.compile.causes import BOOL_AS_SEAT
from tabletop_balance.simulate.compile.copier import Copier
from tabletop_balance.simulate.compile.diagnosis import describe_refusal
from tabletop_balance.simulate.compile.kernels.arithmetic import ArithmeticChecks
from tabletop_balance.simulate.compile.kernels.arrays import ArrayChecks, add_array_guards
from tabletop_balance.simulate.compile.kernels.guards import add_guards
from tabletop_balance.simulate.compile.kernels.jit import PIECE
from tabletop_balance.simulate.compile.kernels.loops import LoopChecks
from tabletop_balance.simulate.compile.kernels.ordering import OrderChecks, StableSorts
from tabletop_balance.simulate.compile.kernels.origins import ORIGINS
from tabletop_balance.simulate.compile.kernels.pipeline import pipeline
from tabletop_balance.simulate.compile.kernels.refusals import at, places_in
from tabletop_balance.simulate.compile.snapshot import Snapshot
from tabletop_balance.simulate.errors import BalanceError

_BUILT_IN = [Path(__file__).resolve().parents[3] / folder for folder in ("simulate", "strategies")]
# In lines of code. The time to optimise one merged function grows far faster than its length.
_LONG_RULES, _SHORT_HELPER = 120, 2


class _AllChecks(LoopChecks, OrderChecks, ArrayChecks, ArithmeticChecks):
    pass


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(NativeLowering):  # type: ignore[misc]
    _name = "balance_checked_lowering"
    lowering_class = _AllChecks


def _add_checks(passes: Any) -> None:
    """Those that only a designer's code gets."""
    passes.add_pass_after(StableSorts, InlineClosureLikes)
    add_array_guards(passes)
    passes.passes = [(_CheckedLowering if each is NativeLowering else each, name) for each, name in passes.passes]


_AS_GUARDED_PIECE = pipeline("piece", [add_guards])
_AS_CHECKED_PIECE = pipeline("piece", [add_guards, _add_checks])
_AS_SEPARATE_PIECE = pipeline("separate piece", [add_guards, _add_checks])


def compile_function(
    snapshot: Snapshot, arguments: Sequence[Any], result: Any, fields: Sequence[str], checked: bool = True
) -> Any:
    """Numba's result for a snapshot. `fields` are the names to suggest after a typo."""

    functions: list[FunctionType] = []

    def note(function: FunctionType) -> FunctionType:
        functions.append(function)
        return function

    survey = Copier(note)
    survey.copy(snapshot.function)
    is_long = sum(_lines(each) for each in functions if not _is_ours(each)) > _LONG_RULES

    def jit(function: FunctionType) -> Any:
        # A designer may make lists and arrays, though the kernel that calls them counts no references.
        options = PIECE | {
            "pipeline_class": _AS_GUARDED_PIECE if _is_ours(function) else _AS_CHECKED_PIECE,
            "_nrt": True,
        }
        separate = is_long and not _is_ours(function) and _lines(function) > _SHORT_HELPER
        options |= {"pipeline_class": _AS_SEPARATE_PIECE} if separate else {}
        return numba.njit(boundscheck=checked, forceinline=not separate, **options)(function)

    errors = []
    for reading in mixtures.readings(survey.mixed):
        dispatcher = Copier(jit, reading).copy(snapshot.function)
        try:
            dispatcher.compile(result(*arguments))
            break
        except Exception as error:  # Numba raises many kinds, plain ones among them.
            errors.append(error)
    else:
        telling, advice = mixtures.most_telling(errors)
        raise BalanceError(describe_refusal(str(telling), places_in(telling), snapshot, fields) + advice)
    compiled = dispatcher.overloads[tuple(arguments)]
    if result == types.int64 and (place := getattr(compiled.metadata.get(ORIGINS), "returns_truth_at", None)):
        raise BalanceError(at(place, BOOL_AS_SEAT))
    return compiled


def _lines(function: FunctionType) -> int:
    return len({line for *_, line in function.__code__.co_lines() if line}) - 1


def _is_ours(function: FunctionType) -> bool:
    return any(map(Path(function.__code__.co_filename).resolve().is_relative_to, _BUILT_IN))
