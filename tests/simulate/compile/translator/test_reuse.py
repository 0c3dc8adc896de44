"""What a strategy works out once for all its options is what it would have worked out for each."""

import ast
import re

import numpy as np
import pytest

from tabletop_balance.simulate.compile.intrinsics import call_strategy, read_only, show_new_view
from tabletop_balance.simulate.compile.loader import load_file
from tabletop_balance.simulate.compile.program import Program
from tabletop_balance.simulate.compile.translator.reuse import same_for_all_options
from tests.helpers import write

HELPERS = """
import numpy as np
def total(numbers):
    return sum(number * place for place, number in enumerate(numbers))
def bump(numbers, more):
    numbers[0] += more
"""
STRATEGIES = {
    "a call": "return total(view) + option",
    "a loop": "best = 0\nfor each in view:\n    best = max(best, each)\nreturn best * option",
    "in a branch": "if option % 2:\n    return total(view[1:])\nreturn total(view) - option",
    "a list changed by the option": "mine = list(view)\nbump(mine, option)\nn = sum(mine)\nreturn total([1, n])",
    "the same by another name": "mine = list(view)\nours = mine\nours[1] = option\nn = mine[1]\nreturn total([1, n])",
    "changed in a branch": "mine = list(view)\nif option:\n    mine.append(5)\nn = len(mine)\nreturn total([1, n])",
    "set in a branch": "n = 1\nif option > 1:\n    n = 2\nreturn total([1, n])",
    "set in a loop": "n = 0\nfor _ in range(option):\n    n += total([1, n + 1])\nreturn n",
    "a list that is made once": "mine = sorted(view)\nreturn total(mine) + mine.pop(option)",
    "an array that is kept": "mine = np.flatnonzero(view > 1)\nmine *= option + 2\nreturn total(mine)",
    "an array too long to keep": "mine = np.repeat(view, 30)\nmine[100] += option + 1\nreturn total(mine)",
}


def weigh(strategy, views, weights):
    for number, view in enumerate(read_only(views)):
        show_new_view()
        for option in range(3):
            weights[number, option] = call_strategy(strategy, view, option)


@pytest.mark.parametrize("name", STRATEGIES)
def test_it_gives_pythons_weights(name):
    source = HELPERS + "def mine(view, option):\n    " + STRATEGIES[name].replace("\n", "\n    ")
    strategy, views = load_file(write("mine.py", source)).mine, np.random.default_rng(1).integers(1, 9, (6, 4))
    plain, compiled = np.zeros((6, 3)), np.zeros((6, 3))
    weigh(strategy, views, plain)
    program = Program(weigh, (strategy,), (views, compiled), source)
    program.run(program.pack(views, compiled))
    assert compiled.tolist() == plain.tolist()
    if name in ("a call", "a loop", "in a branch", "an array that is kept"):
        assert same_for_all_options(ast.parse(source).body[-1])
        assert re.search(r"ptr %heap, i64 -\d\d", program.translation.code)
