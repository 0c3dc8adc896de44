"""Compiles a snapshot of a designer's function, with its guards."""

from collections.abc import Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba import types

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.native.jit import PIECE
from tabletop_balance.simulate.native.origins import ORIGINS
from tabletop_balance.simulate.native.pipeline import AS_CHECKED_PIECE, AS_GUARDED_PIECE, AS_SEPARATE_PIECE
from tabletop_balance.simulate.native.refusals import at, places_in
from tabletop_balance.simulate.plugins import mixtures
from tabletop_balance.simulate.plugins.causes import BOOL_AS_SEAT
from tabletop_balance.simulate.plugins.diagnosis import describe_refusal
from tabletop_balance.simulate.plugins.snapshot import Copier, Snapshot

_BUILT_IN = [Path(__file__).resolve().parents[2] / folder for folder in ("simulate", "strategies")]
# In lines of code. The time to optimise one merged function grows far faster than its length.
_LONG_RULES, _SHORT_HELPER = 120, 2


def compile_function(
    snapshot: Snapshot, arguments: Sequence[Any], result: Any, fields: Sequence[str], checked: bool = True
) -> Any:
    """Numba's result for a snapshot. `fields` are the names to suggest after a typo."""

    functions: list[FunctionType] = []

    def note(function: FunctionType) -> FunctionType:
        functions.append(function)
        return function

    Copier(note).copy(snapshot.function)
    is_long = sum(_lines(each) for each in functions if not _is_ours(each)) > _LONG_RULES

    def jit(function: FunctionType) -> Any:
        recursive = function.__name__ in function.__code__.co_names
        # A designer may make lists and arrays, though the kernel that calls them counts no references.
        options = PIECE | {"pipeline_class": AS_GUARDED_PIECE if _is_ours(function) else AS_CHECKED_PIECE, "_nrt": True}
        separate = is_long and not _is_ours(function) and _lines(function) > _SHORT_HELPER
        options |= {"pipeline_class": AS_SEPARATE_PIECE} if separate else {}
        return numba.njit(boundscheck=checked, forceinline=not (recursive or separate), **options)(function)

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
        raise BalanceError(describe_refusal(str(telling), places_in(telling), snapshot, fields) + advice)
    compiled = dispatcher.overloads[tuple(arguments)]
    if result == types.int64 and (place := getattr(compiled.metadata.get(ORIGINS), "returns_truth_at", None)):
        raise BalanceError(at(place, BOOL_AS_SEAT))
    return compiled


def _lines(function: FunctionType) -> int:
    return len({line for *_, line in function.__code__.co_lines() if line}) - 1


def _is_ours(function: FunctionType) -> bool:
    return any(map(Path(function.__code__.co_filename).resolve().is_relative_to, _BUILT_IN))
