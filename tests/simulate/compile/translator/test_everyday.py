"""Compiled code gives the answers that Python gives."""

import itertools
import re
from pathlib import Path

import pytest

from tests.simulate.compile.translator.harness import Both

SOURCE = Path(__file__).with_name("everyday.py").read_text("utf-8")


@pytest.mark.parametrize("name", re.findall(r"def (case_\w+)", SOURCE))
def test_it_compiles_and_never_needs_python(tmp_path, name):
    both = Both(tmp_path, SOURCE, [name])
    assert both.program.translation.mistakes == []
    for a, b in itertools.product((-3, 0, 1, 2, 5, 7), (-2, 0, 1, 3, 8)):
        assert both.compiled(a, b, name) == pytest.approx(both.plain(a, b, name), rel=1e-13), (a, b)
