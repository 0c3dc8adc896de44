"""Compiles a kernel's functions as one program, optimised once.

Left alone, Numba optimises every small function and generates its machine code, then does so again in each caller.
That is slow, and it tangles a strategy's branches before the table size is known, so that its loop stays scalar.
These libraries override private methods of Numba's, so `pipeline` imports them only on the versions that we test.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary

from tabletop_balance.simulate.compile.kernels import references
from tabletop_balance.simulate.compile.kernels.narrowing import narrow
from tabletop_balance.simulate.compile.kernels.overflow import spell_out_overflow

# LLVM's option, its default, and its value here. Loops in a game are short, so unrolling a part of one only costs.
_NO_PARTIAL_UNROLLING = (("unroll-max-count", 2**32 - 1, 1),)
_FLATTENING = (
    *_NO_PARTIAL_UNROLLING,
    ("unroll-threshold", 300, 5000),
    ("unroll-full-max-count", 2**32 - 1, 32),
    ("phi-node-folding-threshold", 2, 100),
    ("two-entry-phi-node-folding-threshold", 4, 100),
)

# Left alone, LLVM keeps to half of a 512-bit register on Intel's processors.
_DEFINITION, _WIDEST = re.compile(r"^(define .*\)[^)]*) \{$", re.MULTILINE), r'\1 "prefer-vector-width"="512" {'


class Piece(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into a native function, so it is neither optimised nor made callable.

    It holds no copy of its callees: one at each level of calls would double the memory to compile long rules.
    """

    _callees: Sequence[Any] = ()
    _linking_libraries: list[Any]

    def finalize(self) -> None:
        self._callees, self._linking_libraries = list(dict.fromkeys(self._linking_libraries)), []
        super().finalize()

    @property
    def has_dynamic_globals(self) -> bool:
        return any(each._dynamic_globals for each in _callers_first(self))

    def _get_module_for_linking(self) -> Any:
        first, *callees = _callers_first(self)
        whole = first._final_module.clone()
        for each in callees:  # A function is linked only if something already asks for it.
            own = each._final_module if isinstance(each, Piece) else each._get_module_for_linking()
            whole.link_in(own, preserve=True)
        return whole

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        _run_passes(self, "sroa dead_code_elimination simplify_cfg global_dead_code_eliminate")

    def _finalize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)


class DisjointPiece(Piece):
    """Its callees are merged in first, or their reads would not share its promise that nothing overlaps."""

    def finalize(self) -> None:
        JITCodeLibrary.finalize(self)

    def _optimize_final_module(self) -> None:
        _run_passes(self, "always_inliner sroa instruction_combine simplify_cfg")


class SeparatePiece(Piece):
    """Stays a function of its own, even if it has only one caller."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.blocks and self.name in function.name and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)


class Kernel(JITCodeLibrary):  # type: ignore[misc]
    """A native function, rid of what it cannot reach. Most then need nothing of Numba's, and load without it."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and not function.name.startswith("cfunc."):
                # Numba's linker would hand even an internal one, as we specialise it, to a user's own compiled code.
                function.linkage = "private"
        _run_passes(self, "global_dead_code_eliminate")
        if references.has_nothing_to_count(self._final_module):
            self._final_module: Any = references.uncounted(self._final_module)
        with _options(_NO_PARTIAL_UNROLLING):
            super()._optimize_final_module()
        if references.counts(self._final_module):  # Only now, since Numba prunes the counting that it recognises.
            self._final_module = references.plainly_counted(self._final_module)
            _run_passes(self, "always_inliner instruction_combine simplify_cfg global_dead_code_eliminate")
        _run_passes(self, "ipsccp strip_dead_prototype")  # For errors that were only now found never to happen.


class Flattened(Kernel):
    """A loop whose body is first made straight: inner loops unrolled, and branches turned into selects."""

    def _optimize_final_module(self) -> None:
        tidy = "sroa sccp instruction_combine simplify_cfg"
        unroll = f"loop_simplify lcssa loop_rotate loop_unroll {tidy}"
        with _options(_FLATTENING):
            _run_passes(self, f"always_inliner global_dead_code_eliminate {tidy} {unroll} {unroll} {tidy}")
        assembly = _DEFINITION.sub(_WIDEST, narrow(str(self._final_module)))
        self._final_module = llvm.parse_assembly(spell_out_overflow(assembly))
        super()._optimize_final_module()


def _callers_first(piece: Piece) -> list[Any]:
    """The piece, and each library that it reaches, after all that call it."""
    reached: dict[Any, None] = {}

    def visit(library: Any) -> None:
        for callee in getattr(library, "_callees", ()):
            if callee not in reached:
                visit(callee)
        reached[library] = None

    piece._ensure_finalized()  # Only then does it know its callees.
    visit(piece)
    return list(reversed(reached))


@contextmanager
def _options(options: Sequence[tuple[str, int, int]]) -> Iterator[None]:
    try:
        for name, _, value in options:
            llvm.set_option("balance", f"-{name}={value}")
        yield
    finally:
        for name, default, _ in options:
            llvm.set_option("balance", f"-{name}={default}")


def _run_passes(library: Any, names: str) -> None:
    passes = llvm.create_new_module_pass_manager()
    for name in names.split():
        getattr(passes, f"add_{name}_pass")()
    passes.run(library._final_module, library._codegen._pass_builder())


def use_library(state: Any, kind: str, name: str) -> None:
    """Makes one compilation put its code in a library of ours."""
    pieces = {"piece": Piece, "disjoint piece": DisjointPiece, "separate piece": SeparatePiece}
    library = {**pieces, "kernel": Kernel, "flat loop": Flattened}[kind]
    state.library = library(state.targetctx.codegen(), name)
    state.library.enable_object_caching()
    state.flags.noalias = library is DisjointPiece
