"""Traced vector code against NumPy, and the card game's kernel on other processors' vectors."""

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.compile import simd
from tests.helpers import USUAL, python

LAYOUT = np.dtype([("a", np.int16, 64), ("b", np.int32, 64), ("found", np.int32, (4, 64)), ("laps", np.int64)])


def test_operators_loops_and_branches_do_as_numpy_does():
    def work(address, count, _unused):
        memory = simd.Record(LAYOUT, address)
        for lanes in memory.vectors(64):
            a, b = lanes.a, lanes.b
            lanes.found[0] = a * 300  # It wraps round in 16 bits,
            lanes.found[1] = a * b + (a < 0)  # but not beside a wider vector.
            lanes.found[2] = simd.where((a > count) | (b == 7), (b * 0.5).to(simd.INT), 3 - a)
            lanes.found[3] = b >> 28
        for lap in simd.loop(2, count):
            with simd.when(lap == 6):
                simd.return_now(1)
            memory.laps += lap

    code = simd.compiled("a test of operators", work)
    for count, laps, stopped in (1, 0, 0), (5, 9, 0), (9, 14, 1):
        memory = np.zeros((), LAYOUT)
        memory["a"], memory["b"] = np.arange(-32, 32) * 11, np.arange(40, -24, -1)
        a, b = memory["a"], memory["b"]
        assert (code(memory.ctypes.data, count, 0), memory["laps"]) == (stopped, laps)
        chosen = np.where((a > count) | (b == 7), np.trunc(b / 2), 3 - a)
        assert (memory["found"] == [a * np.int16(300), a * b + (a < 0), chosen, b.view(np.uint32) >> 28]).all()


def test_a_python_branch_on_a_traced_value_is_refused():
    with pytest.raises(TypeError, match="use `when`"):
        simd.compiled("a test of branches", lambda a, b, _c: a if a > b else b)


def test_vectors_of_the_other_width_play_the_same_games(tmp_path):
    # LLVM splits a vector that is too wide for this processor, so the code for AVX-512 can run without it.
    study = USUAL | {"survivor": "optimal"}
    code = f"""
        from tabletop_balance.simulate.compile import machine
        lanes = 24 - machine.lane_count()
        machine.lane_count = lambda: lanes
        import tabletop_balance as tb
        print(tb.sweep("escalpo", **{study}, games=9001, experiments=False).measures.to_json())
    """
    own = tb.sweep("escalpo", **study, games=9001, experiments=False).measures.to_json()
    assert python(code, BALANCE_CACHE_DIR=str(tmp_path / "cache")).strip() == own
