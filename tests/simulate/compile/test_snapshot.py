"""A snapshot of any Python: its fingerprint, its mistakes, and its way to another process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.compile.loader import load_file
from tabletop_balance.simulate.compile.snapshot import take_snapshot
from tabletop_balance.simulate.compile.source import syntax_of
from tabletop_balance.simulate.engine import serialisation
from tests.helpers import write

HEAD = "import abc, collections, dataclasses, enum, fractions, functools, re, types, typing, numpy as np\n"
# Each has a function `value` that gives the number which stands in place of the @@.
KINDS = {
    "method": "class A:\n def get(self): return @@\nvalue = lambda: A().get()",
    "base": "class A(abc.ABC):\n def get(self): return @@\nclass B(A):\n def get(self): return super().get()\n"
    "value = B().get",
    "property": "class A:\n @property\n def n(self): return @@\nvalue = lambda: A().n",
    "cached property": "class A:\n @functools.cached_property\n def n(self): return @@\na = A()\nvalue = lambda: a.n",
    "class attribute": "class A:\n N = [@@]\n @classmethod\n def get(cls): return cls.N[0]\nvalue = A.get",
    "operator": "class A(int):\n def __neg__(self): return @@\na = A(7)\nvalue = lambda: -a",
    "slots": "class A:\n __slots__ = ('n',)\na = A()\na.n = @@\nvalue = lambda: a.n",
    "enum": "class A(enum.Enum):\n X = 'x', @@\n def __init__(self, _, n): self.n = n\nvalue = lambda: A.X.n",
    "flag": "class A(enum.Flag):\n X = @@\n Y = 8\nboth = A.X | A.Y\nvalue = lambda: both.value - 8",
    "field": "@dataclasses.dataclass\nclass A:\n n: list = dataclasses.field(default_factory=lambda: [@@])\n"
    "value = lambda: A().n[0]",
    "keys": "@dataclasses.dataclass(frozen=True)\nclass A:\n name: str\n def n(self): return BY[A(self.name)]\n"
    "BY = {A('a'): @@}\nvalue = lambda: A('a').n()",
    "tuple": "class A(typing.NamedTuple):\n n: int = @@\n def get(self): return self.n\nvalue = lambda: A().get()",
    "set": "class A:\n def __init__(self, n): self.n = n\nS = {A(0), A(@@), 'a', 'b', None}\n"
    "value = lambda: sum(getattr(each, 'n', 0) for each in S)",
    "defaultdict": "D = collections.defaultdict(lambda: @@)\nvalue = lambda: D.default_factory()",
    "closure": "def make(n):\n def put():\n  nonlocal n\n  n += 1\n return put, lambda: n\nput, get = make(@@ - 1)\n"
    "value = lambda: put() or get()",
    "lru_cache": "@functools.lru_cache\ndef f(n): return f(n - 1) if n else @@\nvalue = lambda: f(2)",
    "decorator": "def more(f):\n @functools.wraps(f)\n def g(): return f()\n return g\n@more\ndef value(): return @@",
    "keyword": "def f(*, n=@@): return n\nvalue = functools.partial(f)",
    "by name": "def effect_a(): return @@\nvalue = lambda: globals()['effect_' + 'a']()",
    "libraries": "N = types.SimpleNamespace(a=np.array([@@]), f=fractions.Fraction(1), r=re.compile('a'))\n"
    "value = lambda: int(N.a[0] * N.f)",
    "chain": "class A:\n pass\nfirst = last = A()\nfor _ in range(50):\n last.next = last = A()\nfirst.n = @@\n"
    "value = lambda: first.n",
}


def mine(kind, number, padding=""):
    write("helper.py", padding + HEAD + KINDS[kind].replace("@@", str(number)))
    write("my.py", f"{padding}import helper\ndef mine():\n    {padding.strip()!r}\n    return helper.value()")
    return take_snapshot(load_file(Path("my.py")).mine)


@pytest.mark.parametrize("kind", KINDS)
def test_an_edit_anywhere_is_noticed_and_reaches_a_worker_that_lacks_the_files(kind):
    first, moved, second = mine(kind, 1), mine(kind, 1, "# A remark.\n\n"), mine(kind, 2)
    assert first.fingerprint == moved.fingerprint != second.fingerprint
    payloads = [serialisation.pack(each) for each in (first, second)]
    Path("my.py").unlink(), Path("helper.py").unlink()
    copies = list(map(serialisation.unpack, payloads))
    assert [each.function() for each in (*copies, first)] == [1, 2, 1]
    assert syntax_of(copies[0].function).lineno == 2


@pytest.mark.parametrize("wrapper", ["numba.njit", "numba.vectorize"])
def test_an_edit_to_what_numba_compiles_is_noticed(wrapper):
    def fingerprint(number):
        write("my.py", f"import numba\n@{wrapper}\ndef value(x):\n    return x + {number}\nmine = lambda: value(1)")
        return take_snapshot(load_file(Path("my.py")).mine).fingerprint

    assert fingerprint(1) == fingerprint(1) != fingerprint(2)


def test_a_file_that_is_read_in_play_counts():
    def snapshot(cards):
        write("cards.csv", cards)
        return take_snapshot(load_file(write("my.py", "mine = lambda: open('cards.csv').read()")).mine)

    assert snapshot("a").fingerprint == snapshot("a").fingerprint != snapshot("b").fingerprint


def test_other_processes_agree_on_fingerprints_and_run_imported_helpers_that_they_lack(monkeypatch):
    for number, text in enumerate(KINDS.values()):
        write(f"kind_{number}.py", HEAD + text.replace("@@", "1"))
    imports = "".join(f"from kind_{number} import value as v{number}\n" for number in range(len(KINDS)))
    write("whole.py", f"{imports}mine = lambda: [{', '.join(f'v{number}()' for number in range(len(KINDS)))}]")
    start = (
        "import tabletop_balance.simulate.compile.snapshot as s, tabletop_balance.simulate.engine.serialisation as e"
    )

    def run(code, hash_seed, *flags):
        command = [sys.executable, *flags, "-c", f"{start}\n{code}"]
        return subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, text=True).strip()

    here = take_snapshot(load_file(Path("whole.py")).mine)
    send = "from whole import mine\nopen('sent', 'wb').write(e.pack(mine))\nprint(s.take_snapshot(mine).fingerprint)"
    assert run(send, "1") == here.fingerprint
    assert run("print(e.unpack(open('sent', 'rb').read())())", "2", "-P") == str([1] * len(KINDS))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("return DEKC", '"DEKC" is not defined. Did you mean "DECK"'),
        ("return time.time()", "time.time cannot be repeated from a seed"),
        ("return datetime.datetime.now()", "now cannot be repeated"),
        ("import secrets; return secrets.randbelow(2)", "cannot be repeated"),
        ("return os.urandom(1)", "cannot be repeated"),
        ("random.seed(4)", "the same luck"),
        ("return np.random.default_rng(4)", "the same luck"),
        ("return input()", "table.choose"),
        ("return next(TURNS)", "TURNS is used up"),
        ("import helper", "at the top of the file"),
    ],
)
def test_what_could_not_be_repeated_is_refused_with_its_line(line, expected):
    write("helper.py", "")
    head = "import datetime, itertools, os, random, time, numpy as np\nDECK, TURNS = [], itertools.count()"
    with pytest.raises(tb.BalanceError, match=f"my.py, line 5: .*{expected}"):
        take_snapshot(load_file(write("my.py", f"{head}\ndef mine():\n    pass\n    {line}")).mine)


def test_keyword_only_parameters_can_be_given_by_position():
    snapshot = take_snapshot(load_file(write("my.py", "def mine(a, b=1, *, c=2):\n    return a, b, c")).mine)
    assert (snapshot.function(0), snapshot.function(0, 3, 4)) == ((0, 1, 2), (0, 3, 4))
    assert [each.arg for each in syntax_of(snapshot.function).args.args] == ["a", "b", "c"]
