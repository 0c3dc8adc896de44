"""A designer's function as it was written: what identifies it, and what it needs before it can be compiled."""

import ast
import builtins
import dis
import functools
import linecache
from collections.abc import Iterator
from copy import deepcopy
from types import CodeType, FunctionType

from tabletop_balance.simulate.compile.rewriting import Rewriter

# The global in which a loaded file keeps the text that it ran, since the file may be edited at any time.
SOURCE_NAME = "_balance_source"
_WITHOUT_EFFECT = ("annotation", "ctx", "decorator_list", "kind", "returns", "type_comment")


def read_source(function: FunctionType) -> tuple[CodeType, object]:
    """Its code made ready for compiling, and an outline of it that no comment, layout or Python release changes.

    Where the source is lost, or is not what the function was made from, the code stays as it is and outlines itself.
    """
    code = function.__code__
    if not (function.__module__ or "").startswith("tabletop_balance."):
        linecache.checkcache(code.co_filename)
        source = function.__globals__.get(SOURCE_NAME) or "".join(linecache.getlines(code.co_filename))
        own = (name for each in codes_in(code) for name in (*each.co_varnames, *each.co_cellvars, *each.co_freevars))
        shadowed = frozenset(vars(builtins).keys() & {*own, *function.__globals__})
        if found := _from_source(code, code.co_filename, source, shadowed):
            return found
    return code, _steps(code)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


@functools.lru_cache(256)
def _from_source(code: CodeType, file: str, source: str, shadowed: frozenset[str]) -> tuple[CodeType, object] | None:
    def compiled(statements: list[ast.stmt]) -> list[CodeType]:
        module = compile(ast.fix_missing_locations(ast.Module(statements, [])), file, "exec")
        return [each for each in codes_in(module) if _start(each) == _start(code)]

    try:
        statements = ast.parse(source, file).body
        # A notebook compiles each statement by itself, which can give other instructions.
        around = [each for each in statements if _first_line(each) <= code.co_firstlineno <= (each.end_lineno or 0)]
        for unit in (around, statements):
            for place, candidate in enumerate(compiled(unit)):
                if _steps(candidate) == _steps(code):
                    rewriter = Rewriter(shadowed)
                    ready = rewriter.finished(compiled([rewriter.visit(deepcopy(each)) for each in unit])[place])
                    return ready, [place, *map(_outline, _definitions(around, code.co_firstlineno))]
    except (SyntaxError, ValueError):
        pass
    return None


def _start(code: CodeType) -> tuple[str, int]:
    return code.co_name, code.co_firstlineno


def _first_line(node: ast.stmt | ast.expr) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _definitions(statements: list[ast.stmt], line: int) -> Iterator[ast.AST]:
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


def _steps(code: CodeType) -> object:
    def describe(value: object) -> object:
        if isinstance(value, CodeType):
            return _steps(value)
        return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)

    steps = [(step.opname, describe(step.argval)) for step in dis.get_instructions(code) if step.opname != "NOP"]
    return code.co_varnames, code.co_freevars, steps
