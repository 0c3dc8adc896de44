"""Compiled code gives the answers that Python gives."""

import itertools
import re
from pathlib import Path

import pytest

from tabletop_balance.simulate.compile.program import StoppedError
from tests.simulate.compile.translator.harness import Both

SOURCE = Path(__file__).with_name("everyday.py").read_text("utf-8")


@pytest.mark.parametrize("name", re.findall(r"def (case_\w+)", SOURCE))
def test_it_compiles_and_never_needs_python(tmp_path, name):
    both = Both(tmp_path, SOURCE, [name])
    assert both.program.translation.mistakes == []
    for a, b in itertools.product((-3, 0, 1, 2, 5, 7), (-2, 0, 1, 3, 8)):
        assert both.compiled(a, b, name) == pytest.approx(both.plain(a, b, name), rel=1e-13), (a, b)


def test_a_sum_of_long_rows_stops_where_an_entry_overflows(tmp_path):
    source = """
    def f(place, size):
        left, right = np.zeros(place + 5, np.int64), np.zeros(place + 5, np.int64)
        left[place] = right[place] = size
        return (left + right)[place] > 0 if size > 0 else (left - -right)[place] < 0
    """
    both = Both(tmp_path, source)
    for place, sign in itertools.product((0, 7, 9), (1, -1)):
        assert both.compiled(place, sign * (2**62 - 1)) == [1]
        with pytest.raises(StoppedError):
            both.compiled(place, sign * (2**62 + 1))


def test_a_rare_step_frees_its_memory_but_for_what_it_hands_on(tmp_path):
    """Its arrays come to twice what the heap holds."""
    source = """
    from tabletop_balance.simulate.compile.intrinsics import rare

    @rare
    def step(kept, lap):
        row = np.full(1000, lap)
        if lap % 5000 == 0:
            kept.append(row[:2].copy())
        return row[-1]

    @rare
    def made(lap):
        return [lap, lap + 1]

    def f(a, b):
        kept, total = [made(a)[0] * np.ones(2, np.int64)], 0
        for lap in range(33_000):
            total += step(kept, lap)
        return total, kept, made(b), made(a)
    """
    both = Both(tmp_path, source)
    assert both.compiled(3, 8) == both.plain(3, 8)
