"""Finds the values at the top of a designer's file that would come out differently each time the file is run.

It reads the source, so a file may still time itself, or draw from a seed, or shuffle what no game looks at.
"""

import ast
import contextlib
import random
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any

# The global in which a loaded file keeps what was found: a message for each such name.
UNSEEDED_NAME = "_balance_unseeded"
CLOCK = re.compile(
    r"time\.(time|perf_counter|monotonic|process_time)(_ns)?|datetime\.\w+\.(now|utcnow|today)"
    r"|secrets\..*|uuid\.uuid[14]|os\.(urandom|getpid)|random\.SystemRandom"
)
_GENERATORS = re.compile(r"random\.Random|numpy\.random\.(default_rng|[A-Z]\w+)")
_CHANCE = (
    "is drawn just once, so all games share it and no two runs agree",
    "Keep it fixed here. In the rules, use table.shuffle on a copy, or table.roll.",
)
_ORDER = "takes its order from a set of names, which differs from run to run", "Put sorted(...) round the set."
_KEEP_ORDER = (
    *("list", "tuple", "enumerate", "zip", "map", "filter", "dict.fromkeys", "collections.Counter"),
    *("itertools.combinations", "itertools.permutations", "itertools.product", "itertools.chain"),
)
_IGNORE_ORDER = ("sorted", "sum", "min", "max", "len", "any", "all", "set", "frozenset")
_GROW = ("append", "extend", "insert")
_Cause = tuple[str, int, str, str]  # The file and line, what is wrong, and the cure.


def unseeded_names(source: str, file: str, scope: dict[str, Any]) -> dict[str, _Cause]:
    """`scope` holds the file's globals, after it has run."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return {}
    reader = _Reader(tree, file, scope)
    reader.read(tree.body, None)
    return reader.found


class _Reader:
    def __init__(self, tree: ast.Module, file: str, scope: dict[str, Any]) -> None:
        self.found: dict[str, _Cause] = {}
        self._file, self._scope = file, scope
        self._seeded: set[str] = set()
        self._written_by: dict[str, set[str]] = {}  # The globals that a call of each function leaves unseeded.
        self._imported: dict[str, str] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                self._imported |= {each.asname: each.name for each in node.names if each.asname}
            elif isinstance(node, ast.ImportFrom):
                names = {each.asname or each.name: each.name for each in node.names}
                if "*" in names:
                    everything = random.__all__ if node.module == "random" else _found_in(node.module or "")
                    names = {name: name for name in everything}
                self._imported |= {alias: f"{node.module}.{name}" for alias, name in names.items()}

    def read(self, statements: Iterable[ast.AST], around: _Cause | None) -> _Cause | None:
        """Follows the statements in order. The result is the cause that reaches what they return."""
        returned = None
        for node in statements:
            if isinstance(node, ast.FunctionDef):
                self._read_function(node)
            elif isinstance(node, ast.ClassDef):
                self._mark([node.name], self._apart(node.body)[1])
            elif isinstance(node, ast.If | ast.For | ast.While | ast.With | ast.Try | ast.ExceptHandler):
                returned = self._read_block(node, around) or returned
            elif isinstance(node, ast.ImportFrom):
                for alias, dotted in self._imported.items():
                    self._mark([alias], _found_at(dotted) if dotted.startswith(f"{node.module}.") else None)
            elif isinstance(node, ast.Return):
                returned = returned or self._cause(node) or around
            else:
                self._read_simple(node, around)
        return returned

    def _read_function(self, node: ast.FunctionDef) -> None:
        returned, changed = self._apart(node.body, node)
        self.found.pop(node.name, None)
        self._mark([node.name], returned or (changed if self._written_by[node.name] else None))

    def _apart(self, body: list[ast.stmt], owner: ast.FunctionDef | None = None) -> tuple[_Cause | None, _Cause | None]:
        """Reads a body that does not run here: what reaches its result, and what reaches any of its variables."""
        before, seeded = dict(self.found), set(self._seeded)
        returned = self.read(body, None)
        changed = {name: cause for name, cause in self.found.items() if name not in before}
        self.found, self._seeded = before, seeded
        if owner:
            nodes = list(ast.walk(owner))
            own = {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
            shared = {name for each in nodes if isinstance(each, ast.Global) for name in each.names}
            self._written_by[owner.name] = changed.keys() - (own - shared)
        return returned, next(iter(changed.values()), None)

    def _read_block(self, node: Any, around: _Cause | None) -> _Cause | None:
        head = getattr(node, "test", None) or getattr(node, "iter", None)
        if head and ast.unparse(head) == "__name__ == '__main__'" and self._scope.get("__name__") != "__main__":
            return self.read(node.orelse, around)
        cause = (self._cause(head) if head else None) or around
        if isinstance(node, ast.For):
            grows = any(getattr(each, "attr", None) in _GROW for each in ast.walk(node))
            cause = cause or (self._at(node, _ORDER) if grows and self._is_set_of_names(node.iter) else None)
            self._mark(_roots(node.target), cause)
        parts = (getattr(node, part, ()) for part in ("body", "handlers", "orelse", "finalbody"))
        return self.read([each for part in parts for each in part], cause)

    def _read_simple(self, node: ast.AST, around: _Cause | None) -> None:
        cause = self._cause(node) or around
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name) and not isinstance(node, ast.AugAssign):
                    self.found.pop(target.id, None)
                self._mark(_roots(target), cause)
        for call in (each for each in ast.walk(node) if isinstance(each, ast.Call)):
            name = self._dotted(call.func)
            method = name.rpartition(".")[2]
            if method == "shuffle" or self._written_by.get(name):
                self._mark([root for each in call.args for root in _roots(each)], cause)
                self._mark(self._written_by.get(name, ()), cause)
            elif method in (*_GROW, "remove", "pop", "update") and isinstance(call.func, ast.Attribute):
                self._mark(_roots(call.func.value), cause)
            elif method == "sort" and cause and cause[2:] == _ORDER:
                self.found.pop(name.partition(".")[0], None)

    def _mark(self, names: Iterable[str], cause: _Cause | None) -> None:
        if cause:
            self.found |= {name: cause for name in names if name not in self.found}

    def _cause(self, node: ast.AST, *, ordered: bool = True) -> _Cause | None:
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            known = self.found.get(getattr(node, "id", "")) or _found_at(self._dotted(node))
            if known and (ordered or known[2:] != _ORDER):
                return known
        name = self._dotted(node.func) if isinstance(node, ast.Call) else ""
        ordered = ordered and name not in _IGNORE_ORDER
        for child in ast.iter_child_nodes(node):
            if cause := self._cause(child, ordered=ordered):
                return cause
        if isinstance(node, ast.Call) and self._draws(name, node):
            return self._at(node, _CHANCE)
        listed = node.args if isinstance(node, ast.Call) and name in _KEEP_ORDER else []
        if isinstance(node, ast.ListComp | ast.GeneratorExp | ast.DictComp):
            listed = [each.iter for each in node.generators]
        return self._at(node, _ORDER) if ordered and any(map(self._is_set_of_names, listed)) else None

    def _draws(self, name: str, call: ast.Call) -> bool:
        """Also notes a call that seeds a module."""
        given = [*call.args, *(each.value for each in call.keywords)]
        has_seed = any(ast.unparse(each) != "None" for each in given)
        module, _, function = name.rpartition(".")
        if CLOCK.fullmatch(name) or _GENERATORS.fullmatch(name):
            return bool(CLOCK.fullmatch(name)) or not has_seed
        if module in ("random", "numpy.random") and function == "seed":
            (self._seeded.add if has_seed else self._seeded.discard)(module)
            return False
        if module in ("random", "numpy.random"):
            return module not in self._seeded
        keywords = {each.arg for each in call.keywords}  # As in a data frame's sample(frac=1).
        samples = function == "sample" and bool(keywords & {"frac", "n"}) and "random_state" not in keywords
        return samples and "numpy.random" not in self._seeded

    def _is_set_of_names(self, node: ast.expr) -> bool:
        calls = {self._dotted(each.func).rpartition(".")[2] for each in ast.walk(node) if isinstance(each, ast.Call)}
        may_be_set = isinstance(node, ast.Name | ast.Set | ast.SetComp | ast.BinOp) or calls & {"set", "frozenset"}
        # Working it out again is harmless only if it calls nothing else.
        if may_be_set and calls <= {"set", "frozenset", "split", "keys", "values"}:
            with contextlib.suppress(Exception):
                value = eval(compile(ast.Expression(node), self._file, "eval"), dict(self._scope))
                return isinstance(value, set | frozenset) and len(value) > 1 and "'" in repr(value)
        return False

    def _dotted(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self._dotted(node.value)}.{node.attr}"
        return self._imported.get(node.id, node.id) if isinstance(node, ast.Name) else "?"

    def _at(self, node: ast.AST, words: tuple[str, str]) -> _Cause:
        return self._file, getattr(node, "lineno", 1), *words


def _roots(node: ast.expr) -> Iterator[str]:
    """The variables that a change to `node` changes."""
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Subscript | ast.Attribute | ast.Starred):
        yield from _roots(node.value)
    elif isinstance(node, ast.Tuple | ast.List):
        yield from (name for each in node.elts for name in _roots(each))


def _found_in(module: str) -> dict[str, _Cause]:
    found: dict[str, _Cause] = getattr(sys.modules.get(module), "__dict__", {}).get(UNSEEDED_NAME, {})
    return found


def _found_at(dotted: str) -> _Cause | None:
    module, _, name = dotted.rpartition(".")
    return _found_in(module).get(name)
