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
