"""What a designer's code shows without being run, and which of its lines did not run."""

import ast
import itertools
import types
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pyflakes import checker, messages

from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.source import syntax_of
from tabletop_balance.simulate.errors import near_miss

# What pyflakes finds that is surely wrong: the problem and the cure.
_MISTAKES = {
    messages.UndefinedName: ('"{0}" is not defined', "Check its spelling, or define it first."),
    messages.UndefinedLocal: (
        '"{0}" is read before this function gives it a value',
        "Give the function's own variable another name, or write `nonlocal {0}` or `global {0}` at its top.",
    ),
    messages.IsLiteral: ("`is` asks for the very same object, which a number or a name need not be", "Write ==."),
    messages.IfTuple: ("a tuple always counts as true", "Remove the comma."),
    messages.AssertTuple: ("a tuple always counts as true", "Remove the brackets."),
    messages.MultiValueRepeatedKeyLiteral: ("{0!r} is in this dict twice, and only the last counts", "Remove one."),
}
_SELDOM_CALLED = ("__repr__", "__str__", "__format__")


def mistakes_in(text: str, file: str) -> Iterator[Obstacle]:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return  # Loading it says so.
    names = {getattr(node, "id", None) or getattr(node, "name", None) for node in ast.walk(tree)}
    found = [each for each in checker.Checker(tree, file).messages if type(each) in _MISTAKES]
    unknown = {each.message_args[0] for each in found if isinstance(each, messages.UndefinedName)}
    for message in found:
        problem, cure = (each.format(*message.message_args) for each in _MISTAKES[type(message)])
        if isinstance(message, messages.UndefinedName):
            cure = near_miss(message.message_args[0], sorted(filter(None, names - unknown))) or cure
        yield Obstacle(file, message.lineno, problem, cure, is_mistake=True)


def given_first_argument(function: Any) -> list[tuple[types.FunctionType, str]]:
    """The function and the helpers to which it hands on its first argument, each with its own name for that."""
    found = [(function, function.__code__.co_varnames[0])]
    for caller, name in found:
        for call in (each for each in _nodes_of(caller) if isinstance(each, ast.Call)):
            helper = caller.__globals__.get(getattr(call.func, "id", None))
            places = [place for place, each in enumerate(call.args) if getattr(each, "id", None) == name]
            if places and isinstance(helper, types.FunctionType) and places[0] < helper.__code__.co_argcount:
                found += {(helper, helper.__code__.co_varnames[places[0]])} - set(found)
    return found


def uses_of(name: str, function: types.FunctionType) -> Iterator[tuple[int, str, str | None]]:
    """Each attribute that is read of a variable: its line, its name, and the text that it is first called with."""
    nodes = _nodes_of(function)
    texts = {
        each.func: getattr(each.args[0], "value", None) for each in nodes if isinstance(each, ast.Call) and each.args
    }
    stored = {getattr(each, "attr", None) for each in nodes if isinstance(getattr(each, "ctx", None), ast.Store)}
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == name and node.attr not in stored:
            text = texts.get(node)
            yield node.lineno, node.attr, text if isinstance(text, str) else None


def _nodes_of(function: types.FunctionType) -> list[ast.AST]:
    return list(ast.walk(tree)) if (tree := syntax_of(function)) else []


def never_run(
    functions: Iterable[types.FunctionType], run: Mapping[str, Collection[int]]
) -> list[tuple[str, int, int, str]]:
    """Each stretch of statements, as its file, its first and last line, and how it begins. `run` is by file."""
    found: dict[tuple[str, int], tuple[int, str]] = {}
    for function in functions:
        file, node = function.__code__.co_filename, syntax_of(function)
        if isinstance(node, ast.FunctionDef):
            for first, last in _stretches([node], run.get(file, ())):
                found[file, first.lineno] = last.end_lineno or last.lineno, _beginning(first)
    return [(file, first, last, text) for (file, first), (last, text) in sorted(found.items())]


def _stretches(block: Sequence[ast.stmt], run: Collection[int]) -> Iterator[tuple[ast.stmt, ast.stmt]]:
    def has_run(statement: ast.stmt) -> bool:
        first = statement.body[0] if isinstance(statement, ast.FunctionDef) else statement
        return any(line in run for line in range(first.lineno, (statement.end_lineno or 0) + 1))

    for ran, group in itertools.groupby((each for each in block if _should_run(each)), has_run):
        statements = list(group)
        if not ran:
            yield statements[0], statements[-1]
            continue
        for statement in statements:
            for owner in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
                for part in ("body", "orelse", "finalbody"):
                    yield from _stretches(getattr(owner, part, ()), run)


def _should_run(statement: ast.stmt) -> bool:
    """Not what does nothing, or is there for a game that goes wrong."""
    match statement:
        case ast.Raise() | ast.Assert() | ast.Pass() | ast.Global() | ast.Nonlocal() | ast.AnnAssign(value=None):
            return False
        case ast.Expr(value=ast.Constant()) | ast.Return(value=ast.Call(func=ast.Attribute(attr="unfinished"))):
            return False
        case ast.FunctionDef(name=name, body=body):
            return name not in _SELDOM_CALLED and any(map(_should_run, body))
    return True


def _beginning(statement: ast.stmt) -> str:
    if isinstance(statement, ast.FunctionDef):
        return f"def {statement.name}(...)"
    text = ast.unparse(statement).partition("\n")[0]
    return text if len(text) <= 70 else f"{text[:67]}..."
