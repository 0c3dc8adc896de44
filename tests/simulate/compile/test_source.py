"""Finding the definition of a live function."""

import ast
import linecache
import runpy
from pathlib import Path

from tabletop_balance.simulate.compile.loader import load_file
from tabletop_balance.simulate.compile.source import syntax_of
from tests.helpers import write

KINDS = """from __future__ import annotations
import dataclasses, functools, math

def twice(function):
    @functools.wraps(function)
    def wrapper(x: int) -> int:
        return 2 * function(x)
    return wrapper

@dataclasses.dataclass
class Card:
    cost: int

    @property
    def dear(self):
        return math.sqrt(self.cost) > 2

    @twice
    def worth(self):
        return super().__hash__()

PICKS = [lambda: 1, lambda: 2, lambda x: lambda y: x + y, lambda x: -x]
"""


def test_every_kind_of_function_gives_its_own_definition_even_after_an_edit():
    module = load_file(write("my.py", KINDS))
    write("my.py", "")
    card = module.Card(3)
    found = [syntax_of(each) for each in (module.Card.dear.fget, card.worth, card.worth.__wrapped__)]
    assert [(each.name, each.lineno) for each in found] == [("dear", 15), ("wrapper", 6), ("worth", 19)]
    bodies = [ast.unparse(syntax_of(each).body) for each in (*module.PICKS, module.PICKS[2](1))]
    assert bodies == ["1", "2", "lambda y: x + y", "-x", "x + y"]
    assert syntax_of(module.Card.__init__) is syntax_of(len) is None


def test_a_script_that_was_edited_since_it_ran_has_no_source():
    path = str(write("my.py", "def mine():\n    return 1").resolve())
    mine = runpy.run_path(path)["mine"]
    assert syntax_of(mine).name == "mine"
    Path(path).write_text("def mine():\n    return 22", "utf-8")
    assert syntax_of(mine) is None


def test_a_notebook_cell_is_read(monkeypatch):
    cell, scope = "import math\ndef mine(x):\n    return math.sqrt(x)\n", {}
    monkeypatch.setitem(linecache.cache, "<cell 1>", (len(cell), None, cell.splitlines(True), "<cell 1>"))
    for statement in ast.parse(cell).body:
        exec(compile(ast.Module([statement], []), "<cell 1>", "exec"), scope)
    assert syntax_of(scope["mine"]).lineno == 2
