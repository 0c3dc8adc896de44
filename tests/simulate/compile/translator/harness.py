"""Runs a designer's function of two whole numbers both ways."""

import textwrap

import numpy as np

from tabletop_balance.simulate.compile.loader import load_file
from tabletop_balance.simulate.compile.program import Program

IMPORTS = """\
import bisect, collections, dataclasses, enum, functools, itertools, math, operator, statistics
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple
import numpy as np
from tabletop_balance.simulate.compile.intrinsics import Named, labelled
"""
WRITER = '''

def write(value, out):
    """Flattens any answer into numbers. The first says how many there are."""
    if value is None or isinstance(value, str):
        write(-7 if value is None else len(value) * 1000 + (ord(value[0]) if value else 0), out)
    elif isinstance(value, tuple | list | np.ndarray):
        write(len(value), out)
        for each in value:
            write(each, out)
    else:
        out[0] += 1
        out[int(out[0])] = value
'''


class Both:
    def __init__(self, folder, source, names=("f",)):
        self.path = folder / "made_up.py"
        self.path.write_text(
            textwrap.dedent(source)
            + WRITER
            + _CALLER
            + "".join(f"    if which == {n}: write({name}(a, b), out)\n" for n, name in enumerate(names))
        )
        self.path.write_text(IMPORTS.replace("\n", "; ") + "pass\n" + self.path.read_text().removeprefix("\n"))
        self.module, self.names = load_file(self.path), list(names)
        self.out = np.zeros(2000)
        self.program = Program(self.module.answer, (), (self.out,), self.path.read_text(), numbers=3)

    def plain(self, a, b, name="f"):
        out = np.zeros(2000)
        self.module.answer(out, self.names.index(name), a, b)
        return out[1 : int(out[0]) + 1].tolist()

    def compiled(self, a, b, name="f"):
        """Raises `StoppedError` where compiled code leaves it to Python."""
        assert not self.program.obstacles, "\n".join(map(str, self.program.obstacles))
        self.out[0] = 0
        self.program.run(self.program.pack(self.out), self.names.index(name), a, b)
        return self.out[1 : int(self.out[0]) + 1].tolist()


_CALLER = "\n\ndef answer(out, which, a, b):\n"
