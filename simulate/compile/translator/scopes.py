"""What can be told of a function from its syntax alone, and whose code it is."""

import ast
import builtins
import functools
import inspect
from typing import Any

from tabletop_balance.simulate.compile import reach, source
from tabletop_balance.simulate.compile.source import syntax_of

READING_METHODS = {*dir(str), "get", "items", "keys", "values", "tolist"}
_FUNCTIONS = ast.FunctionDef, ast.Lambda, ast.ClassDef
_COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp


def is_ours(function: Any) -> bool:
    return source.is_ours(function.__globals__)


def is_foreign(thing: Any) -> bool:
    """Whether a function or class belongs to Python or to a library."""
    thing = getattr(thing, "__func__", thing)
    if not isinstance(thing, type) and not inspect.isfunction(thing):
        return True
    return not reach.is_designers(thing) and not str(thing.__module__).startswith("tabletop_balance.")


def is_translatable(thing: Any) -> bool:
    return inspect.isfunction(thing) and definition_of(thing) is not None


@functools.lru_cache(2048)
def definition_of(function: Any) -> Any:
    return None if is_foreign(function) else syntax_of(function)


@functools.lru_cache(4096)
def within(node: ast.AST) -> list[ast.AST]:
    """All below a node, but for what belongs to inner functions and the targets of comprehensions."""
    found = [node]
    for each in found:
        if each is node or not isinstance(each, (*_FUNCTIONS, ast.Name, ast.Constant)):
            for name in each._fields if type(each) is not ast.comprehension else ("iter", "ifs"):
                part = getattr(each, name, None)
                found += [one for one in (part if type(part) is list else (part,)) if isinstance(one, ast.AST)]
    return found[1:]


@functools.lru_cache(4096)
def assigned_in(node: ast.AST) -> frozenset[str]:
    names = set()
    for part in within(node):
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            names.add(part.id)
        elif isinstance(part, ast.FunctionDef | ast.MatchAs | ast.MatchStar) and part.name:
            names.add(part.name)
        elif isinstance(part, ast.alias):
            names.add(part.asname or part.name.partition(".")[0])
    return frozenset(names)


@functools.lru_cache(4096)
def declared_outer(node: ast.AST) -> frozenset[str]:
    return frozenset(
        name for part in within(node) if isinstance(part, ast.Nonlocal | ast.Global) for name in part.names
    )


@functools.lru_cache(4096)
def locals_of(node: ast.AST) -> frozenset[str]:
    if isinstance(node, _COMPREHENSIONS):
        targets = (part for each in node.generators for part in ast.walk(each.target))
        return frozenset(part.id for part in targets if isinstance(part, ast.Name))
    parameters = {part.arg for part in within(node) if isinstance(part, ast.arg)}
    return (assigned_in(node) | parameters) - declared_outer(node)


@functools.lru_cache(4096)
def free_in(node: ast.AST) -> tuple[str, ...]:
    """At least the names that a function takes from around it."""
    return tuple(sorted({part.id for part in ast.walk(node) if isinstance(part, ast.Name)} - locals_of(node)))


@functools.lru_cache(4096)
def nonlocals_in(node: ast.AST) -> frozenset[str]:
    return frozenset(name for part in ast.walk(node) if isinstance(part, ast.Nonlocal) for name in part.names)


@functools.lru_cache(4096)
def is_generator(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Yield | ast.YieldFrom) for part in within(node))


def only_reads(callee: Any, callers: tuple[Any, ...] = ()) -> bool:
    """Whether it is plain from its syntax that a call changes nothing."""
    if not is_translatable(callee):
        return callee is not next and (is_foreign(callee) or not isinstance(callee, type))
    parts, own = list(ast.walk(definition_of(callee))), locals_of(definition_of(callee))
    if any(isinstance(each, ast.Attribute | ast.Subscript) and not isinstance(each.ctx, ast.Load) for each in parts):
        return False
    for called in (each.func for each in parts if isinstance(each, ast.Call)):
        if isinstance(called, ast.Name) and called.id not in own and not callee.__closure__:
            other = callee.__globals__.get(called.id, getattr(builtins, called.id, None))
            if other not in (callee, *callers) and not only_reads(other, (callee, *callers)):
                return False
        elif getattr(called, "attr", None) not in READING_METHODS:
            return False
    return not any(isinstance(each, ast.AugAssign | ast.Global) for each in parts)


def surely_set(cls: type) -> frozenset[str]:
    """The attributes that `__init__` sets before anything else could read them."""
    owner = next(each for each in cls.__mro__ if "__init__" in vars(each))
    node = syntax_of(vars(owner)["__init__"]) if is_translatable(vars(owner)["__init__"]) else None
    found: set[str] = set()
    for statement in node.body if isinstance(node, ast.FunctionDef) and node.args.args else ():
        own = node.args.args[0].arg  # type: ignore[union-attr]
        parts = list(ast.walk(statement))
        fields = [each for each in parts if isinstance(each, ast.Attribute) and getattr(each.value, "id", "") == own]
        if any(getattr(each, "id", "") == "super" for each in parts):
            return (
                frozenset(found | surely_set(owner.__mro__[1]))
                if ast.unparse(statement).startswith("super().__init__(")
                else frozenset(found)
            )
        escapes = len(fields) < sum(getattr(each, "id", "") == own for each in parts)
        leaves = any(isinstance(each, ast.Return) for each in parts)
        if escapes or leaves or any(isinstance(each.ctx, ast.Load) and each.attr not in found for each in fields):
            break
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            found |= {each.attr for each in fields}
        elif isinstance(statement, ast.AugAssign) and not {each.attr for each in fields} <= found:
            break
    return frozenset(found)
