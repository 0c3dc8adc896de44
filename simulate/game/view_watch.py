"""Catches a strategy that changes what its view holds, which would change the game itself."""

import ast
import contextlib
import functools
import sys
from collections.abc import Iterable
from types import FrameType
from typing import Any

from tabletop_balance.simulate.compile.contents import Contents, parts_within
from tabletop_balance.simulate.compile.reach import Reach, mentioned
from tabletop_balance.simulate.compile.snapshot import Snapshot
from tabletop_balance.simulate.compile.source import code_of, syntax_of
from tabletop_balance.simulate.strategy import place_of

# Methods that only read, and functions that change what they are given.
_READERS = {
    *("get", "items", "keys", "values", "count", "index", "copy", "total", "most_common", "elements", "tolist"),
    *("sum", "min", "max", "mean", "any", "all", "argmax", "argmin", "startswith", "endswith", "split", "lower"),
    *("union", "intersection", "difference", "issubset", "issuperset", "isdisjoint", "bit_count", "_replace"),
}
_WRITERS = {"setattr", "delattr", "getattr", "exec", "eval", "shuffle", "insort", "heapify", "heappush", "heappop"}


def watch_view(strategy: Snapshot, rules: Snapshot, view: Any) -> Contents | None:
    """What the view holds now. None if there is nothing that the strategy could change."""
    parts = parts_within(view) if _may_write(strategy, rules) else []
    return Contents(parts) if parts else None


@functools.lru_cache(256)
def _may_write(strategy: Snapshot, rules: Snapshot) -> bool:
    """Watching takes longer than most strategies do, so those that plainly only read are spared it."""
    theirs, methods = Reach(strategy.function).functions, Reach(rules.function).functions
    names = {each.__name__ for each in methods if "." in each.__qualname__}
    for function in theirs:  # It grows by the methods and properties that are mentioned.
        tree = syntax_of(function)
        if tree is None or any(_writes(node, tree, names) for node in ast.walk(tree)):
            return True
        theirs += [each for each in methods if each.__name__ in mentioned(code_of(function)) and each not in theirs]
    return False


def _writes(node: ast.AST, function: ast.AST, methods: set[str]) -> bool:
    match node:
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            return True
        case ast.AugAssign(target=ast.Name(id=name)):  # It would change a list in place.
            first = next((each for each in ast.walk(function) if _assigns(each, name)), None)
            return not isinstance(getattr(first, "value", None), ast.Constant)
        case ast.Attribute(attr=name) if hasattr(list, name) or hasattr(dict, name) or hasattr(set, name):
            return name not in _READERS
        case ast.Call(func=ast.Attribute(value=owner, attr=name)):
            return name not in _READERS and name not in methods and getattr(owner, "id", None) != "math"
        case ast.Call(func=ast.Name(id=name)):
            return name in _WRITERS or any(_binds(each, name) for each in ast.walk(function))
    return isinstance(node, ast.Call)


def _assigns(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Assign) and any(_binds(each, name) for each in node.targets)


def _binds(node: ast.AST, name: str) -> bool:
    is_variable = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name
    return is_variable or (isinstance(node, ast.arg) and node.arg == name)


def describe_change(before: Contents, strategy: Snapshot, calls: Iterable[tuple[Any, ...]]) -> str:
    """Asks the strategy again, to find the line after which the view was last as it should be."""
    place, is_intact = place_of(strategy.function), True

    def trace(frame: FrameType, _event: str, _value: object) -> Any:
        nonlocal place, is_intact
        if frame.f_code.co_filename not in strategy.files:
            return None
        if is_intact := not before.differs():
            place = f"{frame.f_code.co_filename}, line {frame.f_lineno}"
        return trace

    before.restore()
    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        for arguments in calls:
            with contextlib.suppress(Exception):
                strategy.function(*arguments)
            if not is_intact:
                break
    finally:
        sys.settrace(earlier)
    return (
        f"{place}: {strategy.function.__name__} changes what its view holds, and so the game itself. Work on a copy, "
        "such as sorted(cards) or list(cards)."
    )
