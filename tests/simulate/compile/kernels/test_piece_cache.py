"""Pieces that one process compiled serve the next, and never a game that needs other code."""

import pytest

from tabletop_balance.simulate.compile.kernels.jit import compile_native, step
from tabletop_balance.simulate.compile.kernels.versions import is_tuned
from tests.helpers import python, write

GAME = """
    from typing import NamedTuple
    import tabletop_balance as tb

    class View(NamedTuple):
        {fields}

    game = tb.Game("Pick", players=2, measures=dict.fromkeys({measures}, ""))
    pick = game.decision("pick", View, options=3)

    @pick
    def plain(view, option):
        return option == {choice}

    @game.rules
    def play(table, rules):
        table.count("picked", table.choose(pick, 0, View(1, 2)))
        table.count("fixed", {fixed})
        return table.below(2)
"""
FIRST = {
    "fields": "low: int; high: int",
    "measures": ["picked", "fixed"],
    "choice": "view.low",
    "fixed": "table.below(1) + 7",
}
SWEEP = """
    import tabletop_balance as tb
    from tabletop_balance.simulate.compile.kernels import piece_cache
    compiled, keep = [], piece_cache.keep
    piece_cache.keep = lambda *piece: compiled.append(keep(*piece))
    values = tb.sweep("pick.py", strategy="plain", games=200).measures.set_index("measure").value
    print(round(values["picked"]), round(values["fixed"]), len(compiled))
"""


@pytest.mark.skipif(not is_tuned(), reason="only our own pipeline keeps pieces")
def test_an_edit_compiles_only_the_pieces_that_it_changes(tmp_path):
    def after(**edit):
        write("pick.py", GAME.format(**FIRST | edit))
        return tuple(map(int, python(SWEEP, BALANCE_CACHE_DIR=str(tmp_path / "cache")).split()))

    picked, fixed, pieces = after()
    assert (picked, fixed) == (1, 7)
    assert pieces > 10
    assert after(fixed="table.below(1) + 9") == (1, 9, 0)
    assert after(choice="view.high", measures=["fixed", "picked"])[:2] == (2, 7)
    assert after(fields="high: int; low: int")[:2] == (2, 7)


ARRAYS = """
    import numba, numpy as np
    import tabletop_balance as tb
    values = tb.sweep("pick.py", strategy="plain", games=200).measures.set_index("measure").value
    print(values["fixed"], numba.njit(lambda: (np.ones(3, np.int8) * 2).sum())())
"""


def test_numbas_kept_functions_are_told_apart_by_their_types_and_still_serve_a_users_own(tmp_path):
    for kind, expected in (("np.int64", 6), ("float", 7.5), ("np.bool_", 3), ("np.int64", 6)):
        write(
            "pick.py", "\n    import numpy as np" + GAME.format(**FIRST | {"fixed": f"np.full(3, 2.5, {kind}).sum()"})
        )
        assert python(ARRAYS, BALANCE_CACHE_DIR=str(tmp_path / "cache")).split() == [str(float(expected)), "6"]


def test_a_kept_function_of_numbas_comes_with_those_that_it_calls(tmp_path):
    for top in (6, 7):
        fixed = f"np.array([1, {top}]).ravel()[1]"
        write("pick.py", "\n    import numpy as np" + GAME.format(**FIRST | {"fixed": fixed}))
        assert python(SWEEP, BALANCE_CACHE_DIR=str(tmp_path / "cache")).split()[1] == str(top)


SHARED_HELPER = """
    import numba
    from tabletop_balance.simulate.compile.kernels.jit import compile_native

    @numba.njit("int64(int64, int64)")
    def walk(step, left):
        return step if left <= 0 else walk(step, left - 1) + walk(step, left - 2)

    kernel = compile_native(lambda left: walk(2, left))
    print(kernel.ctypes(5), numba.njit(lambda step, left: walk(step, left))(3, 5))
"""


def test_a_users_own_numba_code_never_gets_a_kernels_copy_of_a_function():
    """That copy may have a constant in place of an argument."""
    assert python(SHARED_HELPER).split() == ["26", "39"]


@pytest.mark.skipif(not is_tuned(), reason="only our own pipeline has pieces")
def test_a_piece_holds_no_copy_of_its_callees_and_a_kernel_gets_them_all():
    """Two of them reach the last by different ways."""
    last = step(lambda number: number + 1)
    middle = step(lambda number: last(number) * 2)
    first = step(lambda number: last(number) + middle(number))
    assert compile_native(lambda number: first(number)).ctypes(4) == 15
    (compiled,) = first.overloads.values()
    defined = [each.name for each in compiled.library._final_module.functions if not each.is_declaration]
    assert defined == [compiled.fndesc.mangled_name]
