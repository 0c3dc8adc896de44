"""A designer's function as it was written: its syntax tree, and what identifies it."""

import __future__

import ast
import copy
import dis
import functools
import linecache
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from types import CodeType, FunctionType
from typing import Any, NamedTuple

# The global in which a loaded file keeps the text that it ran, since the file may be edited at any time.
SOURCE_NAME = "_balance_source"
_WITHOUT_EFFECT = ("annotation", "ctx", "decorator_list", "kind", "returns", "type_comment")

Definition = ast.FunctionDef | ast.Lambda
# For the code that a function has while plain play watches it: the code that it was written with.
WRITTEN_AS: weakref.WeakKeyDictionary[CodeType, CodeType] = weakref.WeakKeyDictionary()
_parsing = threading.Lock()  # Python 3.11 can fail when two threads parse at once.


class Origin(NamedTuple):
    """How a function's code was made."""

    node: Definition
    statements: tuple[ast.stmt, ...]  # Those that were compiled together.
    place: int  # Among their functions of the same name and line.


def is_ours(scope: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a module of this package."""
    return SOURCE_NAME not in scope and str(scope.get("__name__")).partition(".")[0] == "tabletop_balance"


def syntax_of(function: Callable[..., Any]) -> Definition | None:
    """The definition of a function or method, with its file's line numbers. It is shared, so do not change it.

    None if there is no source, as for a dataclass's `__init__`, or if the file no longer says what the function does.
    A wrapper made with `functools.wraps` gives its own definition.
    """
    function = getattr(function, "__func__", function)
    if not isinstance(function, FunctionType):
        return None
    code, scope = code_of(function), function.__globals__
    if is_ours(scope) and (own := _own_definitions(code.co_filename).get(_start(code))):
        return own
    if not (origin := origin_of(function)):
        return None
    is_by_position = origin.node.args.kwonlyargs and not function.__code__.co_kwonlyargcount
    return _by_position(origin.node) if is_by_position else origin.node


@functools.cache
def _own_definitions(file: str) -> dict[tuple[str, int], Definition]:
    """Of a file of this package, by name and first line. It needs no check against its code, which is slow."""
    found: dict[tuple[str, int], Definition] = {}
    waiting = list(_parsed("".join(linecache.getlines(file))))
    for node in waiting:
        waiting += getattr(node, "body", ())
        if isinstance(node, ast.FunctionDef):
            found[node.name, _first_line(node)] = node
    return found


def origin_of(function: FunctionType) -> Origin | None:
    code = code_of(function)
    return _origin(code, code.co_filename, text_of(function))


def code_of(function: Callable[..., object]) -> CodeType:
    code = function.__code__
    return WRITTEN_AS.get(code, code)


def outline_of(function: FunctionType) -> object:
    """What it does, in a form that no comment, layout or Python release changes. Without source, its instructions."""
    origin = origin_of(function)
    return _outline(origin.node) if origin else steps_of(code_of(function))


def by_position(function: FunctionType) -> FunctionType:
    """The same function, with its keyword-only parameters as ordinary ones, if all have defaults."""
    code, keywords = code_of(function), function.__kwdefaults__ or {}
    if not keywords or len(keywords) < code.co_kwonlyargcount:
        return function
    code = code.replace(co_argcount=code.co_argcount + len(keywords), co_kwonlyargcount=0)
    defaults = (*(function.__defaults__ or ()), *keywords.values())
    return FunctionType(code, function.__globals__, function.__name__, defaults, function.__closure__)


@functools.lru_cache(256)
def _by_position(node: Definition) -> Definition:
    node = copy.deepcopy(node)
    taken = node.args
    taken.args, taken.defaults = taken.args + taken.kwonlyargs, [*taken.defaults, *filter(None, taken.kw_defaults)]
    taken.kwonlyargs, taken.kw_defaults = [], []
    return node


def text_of(function: FunctionType) -> str:
    """The file or notebook cell in which it was written."""
    file, scope = function.__code__.co_filename, function.__globals__
    if kept := scope.get(sent_name(file)) or (scope.get("__file__") == file and scope.get(SOURCE_NAME)):
        return str(kept)
    if not is_ours(scope):
        linecache.checkcache(file)
    return "".join(linecache.getlines(file, scope))


def keep_text(function: Callable[..., object]) -> None:
    """Remembers the file of a function that was just defined, so that it compiles even once that is edited."""
    scope, file = function.__globals__, function.__code__.co_filename
    if SOURCE_NAME not in scope and not is_ours(scope):
        linecache.checkcache(file)
        if lines := linecache.getlines(file, scope):
            scope[sent_name(file)] = "".join(lines)


def sent_name(file: str) -> str:
    """The global in which a file's text reaches another process. A notebook's cells share their globals."""
    return f"{SOURCE_NAME} {file}"


@functools.lru_cache(4096)
def _origin(code: CodeType, file: str, text: str) -> Origin | None:
    statements, steps = _parsed(text), steps_of(code)
    around = tuple(each for each in statements if _first_line(each) <= code.co_firstlineno <= (each.end_lineno or 0))
    found = _definitions(list(around), code.co_firstlineno)
    named = [each for each in found if getattr(each, "name", "<lambda>") == code.co_name]
    # A notebook compiles each statement by itself, which can give other instructions.
    for unit in (statements, around) if named else ():
        for place, candidate in enumerate(namesakes(code, unit, file)):
            if steps_of(candidate) == steps:
                return Origin(max(named, key=lambda each: _fit(each, code)), unit, place)
    return None


def namesakes(code: CodeType, statements: tuple[ast.stmt, ...], file: str) -> list[CodeType]:
    """What these statements compile to, of the same name and line as `code`."""
    flags = code.co_flags & __future__.annotations.compiler_flag
    return [each for each in _compiled(statements, file, flags) if _start(each) == _start(code)]


def parse(text: str) -> ast.Module:
    with _parsing:
        return ast.parse(text)


@functools.lru_cache(256)
def _parsed(text: str) -> tuple[ast.stmt, ...]:
    try:
        return tuple(parse(text).body)
    except (SyntaxError, ValueError):
        return ()


@functools.lru_cache(256)
def _compiled(statements: tuple[ast.stmt, ...], file: str, flags: int) -> list[CodeType]:
    try:
        return list(codes_in(compile(ast.Module(list(statements), []), file, "exec", flags, dont_inherit=True)))
    except SyntaxError:
        return []


def _fit(node: Definition, code: CodeType) -> tuple[int, int]:
    """Tells apart the lambdas on one line: the right one is the innermost whose body holds the instructions."""
    if not isinstance(node, ast.Lambda):
        return 0, 0
    start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
    spans = [((line, left), (last, right)) for line, last, left, right in code.co_positions() if right]
    return sum(start <= first and last <= end for first, last in spans), node.col_offset


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _start(code: CodeType) -> tuple[str, int]:
    return code.co_name, code.co_firstlineno


def _first_line(node: ast.stmt | ast.expr) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _definitions(statements: list[ast.stmt], line: int) -> Iterator[Definition]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return (node for node in nodes if isinstance(node, ast.FunctionDef | ast.Lambda) and _first_line(node) == line)


def _outline(node: object) -> object:
    """Leaves out empty fields, which is how a newer Python's additions show in older code."""
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.AST):
        fields = [(name, value) for name, value in sorted(ast.iter_fields(node)) if name not in _WITHOUT_EFFECT]
        return type(node).__name__, [(name, _outline(value)) for name, value in fields if value not in (None, [])]
    if isinstance(node, list):
        return [_outline(each) for each in node if not _is_docstring(each)]
    return node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@functools.lru_cache(4096)
def steps_of(code: CodeType) -> object:
    def describe(value: object) -> object:
        if isinstance(value, CodeType):
            return steps_of(value)
        return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)

    steps = [(step.opname, describe(step.argval)) for step in dis.get_instructions(code) if step.opname != "NOP"]
    return code.co_varnames, code.co_freevars, steps
