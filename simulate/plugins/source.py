"""A designer's function as it was written: what identifies it, and what it needs before it can be compiled."""

import ast
import dis
import functools
import linecache
from collections.abc import Iterator
from copy import deepcopy
from types import CodeType, FunctionType

# The global in which a loaded file keeps the text that it ran, since the file may be edited at any time.
SOURCE_NAME = "_balance_source"
COPIES_MODULE = "_balance_frozen"
MOST_LAPS = 100_000
_WITHOUT_EFFECT = ("annotation", "ctx", "decorator_list", "kind", "returns", "type_comment")


def as_written(function: FunctionType) -> tuple[CodeType, object]:
    """Its code made ready for compiling, and an outline of it that no comment, layout or Python release changes.

    Where the source is lost, or is not what the function was made from, the code stays as it is and outlines itself.
    """
    code = function.__code__
    if not (function.__module__ or "").startswith(("tabletop_balance.", COPIES_MODULE)):
        linecache.checkcache(code.co_filename)
        source = function.__globals__.get(SOURCE_NAME) or "".join(linecache.getlines(code.co_filename))
        if found := _from_source(code, code.co_filename, source):
            ready, outline = found
            return ready.replace(co_argcount=code.co_argcount, co_kwonlyargcount=code.co_kwonlyargcount), outline
    return code, _steps(code)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


@functools.lru_cache(256)
def _from_source(code: CodeType, file: str, source: str | bytes) -> tuple[CodeType, object] | None:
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
                    ready = compiled([_ForCompiling().visit(deepcopy(each)) for each in unit])[place]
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


class _ForCompiling(ast.NodeTransformer):
    def __init__(self) -> None:
        self._loops = self._comprehensions = 0

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp) -> ast.AST:
        self.generic_visit(node)
        return self._with_own_names(node)

    visit_SetComp = visit_DictComp = visit_ListComp

    def _with_own_names(self, node: ast.ListComp | ast.SetComp | ast.DictComp) -> ast.expr:
        """From Python 3.12 a comprehension borrows the function's variables, and Numba mixes them up."""
        self._comprehensions += 1
        targets = (part for each in node.generators for part in ast.walk(each.target))
        own = {part.id for part in targets if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
        outside = set(ast.walk(node.generators[0].iter))
        for part in ast.walk(node):
            if isinstance(part, ast.Name) and part.id in own and part not in outside:
                part.id += f"__{self._comprehensions}"
            elif isinstance(part, ast.arg) and part.arg in own and part not in outside:
                part.arg += f"__{self._comprehensions}"
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Numba has no generators, so `sum(x for x in cards)` gets a list."""
        self.generic_visit(node)
        if getattr(node.func, "id", None) in ("sum", "min", "max", "any", "all", "sorted", "list"):
            node.args = [
                self._with_own_names(ast.copy_location(ast.ListComp(each.elt, each.generators), each))
                if isinstance(each, ast.GeneratorExp)
                else each
                for each in node.args
            ]
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        """Numba loses the value of `(x := y)`, unless two branches have just met."""
        self.generic_visit(node)
        always = ast.Compare(ast.Constant(1), [ast.Gt()], [ast.Constant(0)])
        node.value = ast.copy_location(ast.IfExp(always, node.value, deepcopy(node.value)), node.value)
        return node

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        """Makes the loop raise once it has gone round too often, since compiled code cannot be stopped."""
        self.generic_visit(node)
        self._loops += 1
        laps = f"_balance_laps_{self._loops}"
        start, *check = ast.parse(
            f"{laps} = 0\n{laps} += 1\nif {laps} > {MOST_LAPS}:\n"
            "    raise RuntimeError('this loop never ends. Make sure that its condition can turn false')"
        ).body
        for added in (start, *check):
            for part in ast.walk(added):
                ast.copy_location(part, node.test)
        node.body[:0] = check
        return [start, node]
