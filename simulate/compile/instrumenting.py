"""The code that a designer's function has in plain play. It means the same, but it ends and a seed repeats it."""

import ast
import copy
import functools
import itertools
import random
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any, NoReturn

import numpy as np

from tabletop_balance.simulate.compile import runaway
from tabletop_balance.simulate.compile.set_order import sort_key
from tabletop_balance.simulate.compile.source import WRITTEN_AS, code_of, namesakes, origin_of, parse
from tabletop_balance.simulate.errors import BalanceError

_GUARDS = "<guards>"  # A constant in the syntax tree, whose place in the code `_Guards` takes.
_STEPS = "_balance_steps"
_ALIKE = (
    "this goes through a set of objects that are alike, whose order differs from run to run. Keep them in a list, or "
    "give each a name or a number."
)
# What goes through its arguments in order, and what gives the same answer for any order of equal members.
_READS_IN_ORDER = {
    *("list", "tuple", "sorted", "min", "max", "iter", "enumerate", "zip", "map", "filter", "dict", "fromkeys"),
    *("Counter", "deque", "OrderedDict", "extend", "extendleft", "update", "join", "reduce", "nlargest", "nsmallest"),
    *("combinations", "combinations_with_replacement", "permutations", "product", "chain", "from_iterable", "cycle"),
    *("islice", "groupby", "accumulate", "pairwise", "zip_longest", "fromiter", "choose", "choose_all"),
}
_IGNORES_ORDER = {"sum", "any", "all", "set", "frozenset"}
_REPLACED = {"print", "empty", "empty_like", "seed", "Random", "default_rng", "RandomState"}
_ENDLESS = (itertools.count, itertools.cycle, itertools.repeat)
_NEEDS_CARE = frozenset({set, frozenset, *_ENDLESS})


def instrumented(function: FunctionType) -> CodeType:
    """Without its source, a function keeps its own code."""
    code, origin = code_of(function), origin_of(function)
    if not origin:
        return code
    made = namesakes(code, _rewritten(origin.statements), code.co_filename)[origin.place]
    made = _linked(made).replace(co_argcount=code.co_argcount, co_kwonlyargcount=code.co_kwonlyargcount)
    if made == code or made.co_freevars != code.co_freevars:
        return code
    made = made.replace(co_consts=(*made.co_consts, object()))  # Equal code would share its entry below.
    WRITTEN_AS[made] = code
    return made


def _linked(code: CodeType) -> CodeType:
    def link(constant: object) -> object:
        if isinstance(constant, CodeType):
            return _linked(constant)
        return _Guards if isinstance(constant, str) and constant == _GUARDS else constant

    return code.replace(co_consts=tuple(map(link, code.co_consts)))


@functools.lru_cache(256)
def _rewritten(statements: tuple[ast.stmt, ...]) -> tuple[ast.stmt, ...]:
    module = _Rewriter().visit(ast.Module(copy.deepcopy(list(statements)), []))
    return tuple(ast.fix_missing_locations(module).body)


class _Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self._is_in_function = False
        self._loose: set[ast.AST] = set()  # Comprehensions whose order cannot matter.

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.ClassDef) -> ast.AST:
        outer, self._is_in_function = self._is_in_function, isinstance(node, ast.FunctionDef)
        self.generic_visit(node)
        if self._is_in_function and any(isinstance(each, ast.For) for each in ast.walk(node)):
            node.body[:0] = _statements(f"{_STEPS} = 0", node.body[0])
        self._is_in_function = outer
        return node

    visit_ClassDef = visit_FunctionDef

    def visit_While(self, node: ast.While) -> Any:
        self.generic_visit(node)
        if not self._is_in_function:
            return node
        laps = f"{runaway.LAPS}{node.lineno}"
        node.body[:0] = _counting(laps, runaway.MOST_LAPS, runaway.ENDLESS_WHILE, node)
        return [*_statements(f"{laps} = 0", node), node]

    def visit_For(self, node: ast.For) -> ast.AST:
        self.generic_visit(node)
        node.iter = _in_order(node.iter)
        if self._is_in_function:
            node.body[:0] = _counting(_STEPS, runaway.MOST_STEPS, runaway.ENDLESS_FOR, node)
        return node

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> ast.AST:
        self.generic_visit(node)
        for each in node.generators:
            each.iter = _in_order(each.iter, is_loose=node in self._loose or isinstance(node, ast.SetComp))
        return node

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_Starred(self, node: ast.Starred | ast.YieldFrom | ast.Assign | ast.AugAssign) -> Any:
        grown = _may_double(node) if self._is_in_function else None
        self.generic_visit(node)
        match node:
            case ast.Starred(ctx=ast.Load()) | ast.YieldFrom() | ast.Assign(targets=[ast.Tuple() | ast.List()]):
                node.value = _in_order(node.value)
            case ast.AugAssign(op=ast.Add()):
                node.value = _in_order(node.value)
        return [node, *_statements(f"{_GUARDS!r}.bounded({grown})", node)] if grown else node  # type: ignore[arg-type]

    visit_YieldFrom = visit_Assign = visit_AugAssign = visit_Starred

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        if name in _IGNORES_ORDER:
            self._loose.update(node.args)
        self.generic_visit(node)
        if name in _READS_IN_ORDER or name == "sum":
            node.args = [_in_order(each, is_loose=name in ("sum", "update")) for each in node.args]
            for keyword in node.keywords:
                keyword.value = _in_order(keyword.value) if keyword.arg == "among" else keyword.value
        elif name in _REPLACED:
            node.func = _guard("repeatable", node.func)
        elif name == "pop" and isinstance(node.func, ast.Attribute) and not node.args:
            node.func.value = _guard("popping", node.func.value)
        return node


def _may_double(node: ast.AST) -> str | None:
    """The variable, if a statement such as `cards += cards` would fill the memory long before a loop's limit."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp()) | ast.AugAssign(target=ast.Name(id=name)):
            mentions = sum(getattr(each, "id", None) == name for each in ast.walk(node))
            mentions += isinstance(node, ast.AugAssign)
            multiplies = isinstance(getattr(node, "op", None) or node.value.op, ast.Mult | ast.Pow)  # type: ignore[attr-defined]
            return name if mentions > 2 or (mentions == 2 and multiplies) else None
    return None


def _in_order(node: ast.expr, *, is_loose: bool = False) -> ast.expr:
    is_range = isinstance(node, ast.Call) and getattr(node.func, "id", None) == "range"
    no_set = ast.Constant | ast.List | ast.Tuple | ast.ListComp | ast.GeneratorExp | ast.Starred | ast.Lambda
    if is_range or isinstance(node, no_set):
        return node
    return _guard("loosely_ordered" if is_loose else "ordered", node)


def _guard(name: str, argument: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Attribute(ast.Constant(_GUARDS), name, ast.Load()), [argument], []), argument)


def _counting(counter: str, most: int, problem: str, loop: ast.stmt) -> list[ast.stmt]:
    return _statements(f"{counter} += 1\nif {counter} > {most}: {_GUARDS!r}.stop({problem!r})", loop)


def _statements(text: str, at: ast.stmt) -> list[ast.stmt]:
    made = parse(text)
    for node in ast.walk(made):
        vars(node).update(
            lineno=at.lineno, end_lineno=at.lineno, col_offset=at.col_offset, end_col_offset=at.col_offset
        )
    return made.body


class _SortedSet(set[Any]):
    """Still a set, in case it goes to a function of the designer's that only has a well-known name."""

    order: list[Any]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.order)


def _sorted_members(members: Any, *, is_loose: bool) -> list[Any]:
    if set(map(type, members)) in ({int}, {str}):
        return sorted(members)
    keyed = sorted(((sort_key(each), each) for each in members), key=lambda pair: pair[0])
    if not is_loose and any(first[0] == second[0] for first, second in itertools.pairwise(keyed)):
        raise BalanceError(_ALIKE)
    return [each for _, each in keyed]


def _made_safe(items: Any, *, is_loose: bool) -> Any:
    if isinstance(items, _ENDLESS):

        def stopping() -> Iterator[Any]:
            yield from itertools.islice(items, runaway.MOST_STEPS)
            for _ in items:
                raise BalanceError(runaway.ENDLESS_FOR)

        return stopping()
    shown = _SortedSet(items)
    shown.order = _sorted_members(items, is_loose=is_loose)
    return shown


class _Popping:
    def __init__(self, members: set[Any]) -> None:
        self._members = members

    def pop(self) -> Any:
        if not self._members:
            return self._members.pop()
        first = _sorted_members(self._members, is_loose=False)[0]
        self._members.remove(first)
        return first


class _Guards:
    """What instrumented code calls."""

    @staticmethod
    def stop(problem: str) -> NoReturn:
        raise BalanceError(problem)

    @staticmethod
    def bounded(value: Any) -> None:
        size = value.bit_length() if type(value) is int else len(value) if type(value) in (list, tuple, str) else 0
        if size > runaway.MOST_ENTRIES:
            raise BalanceError(runaway.TOO_LONG)

    @staticmethod
    def ordered(items: Any) -> Any:
        return _made_safe(items, is_loose=False) if type(items) in _NEEDS_CARE else items

    @staticmethod
    def loosely_ordered(items: Any) -> Any:
        return _made_safe(items, is_loose=True) if type(items) in _NEEDS_CARE else items

    @staticmethod
    def popping(items: Any) -> Any:
        return _Popping(items) if type(items) is set else items

    @staticmethod
    def repeatable(function: Any) -> Callable[..., Any]:
        """`print` is silent, `np.empty` gives zeros, and a generator without a seed gets one from the game's."""
        if function is print:
            return lambda *values, **how: print(*values, **how) if how.get("file") else None
        if function is np.empty or function is np.empty_like:
            return np.zeros if function is np.empty else np.zeros_like
        makers = (random.Random, np.random.default_rng, np.random.RandomState, np.random.seed)
        if any(function is each for each in makers) or isinstance(getattr(function, "__self__", None), random.Random):
            return lambda seed=None: function(random.getrandbits(32) if seed is None else seed)
        return function  # type: ignore[no-any-return]
