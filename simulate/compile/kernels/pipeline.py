"""The ways to compile a function: which guards it gets, and whether our libraries or Numba's own optimise it.

The guards are the same either way.
"""

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from numba.core.compiler import Compiler

from tabletop_balance.simulate.compile.kernels.versions import is_tuned

_IS_TUNED = is_tuned()


def pipeline(kind: str, guards: Sequence[Callable[[Any], None]] = ()) -> type:
    class Guarded(Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> list[Any]:
            (passes,) = super().define_pipelines()
            for add in guards:
                add(passes)
            passes.finalize()
            return [passes]

    if not _IS_TUNED:
        return Guarded
    from tabletop_balance.simulate.compile.kernels.tuned import compile_as

    class Tuned(Guarded):
        def compile_extra(self, function: FunctionType) -> Any:
            return compile_as(kind, self, function, may_keep=kind == "piece" and not guards)

    return Tuned


AS_PIECE, AS_DISJOINT_PIECE = pipeline("piece"), pipeline("disjoint piece")
AS_KERNEL, AS_FLAT_LOOP = pipeline("kernel"), pipeline("flat loop")
