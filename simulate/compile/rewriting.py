"""Rewrites a designer's function into one that means the same, and that Numba can compile.

Only compiled play runs the result. Plain play runs the function as it was written, and so checks this too.
"""

import ast
from collections.abc import Collection
from copy import deepcopy
from types import CodeType
from typing import Any

_READ_TO_THE_END = ("sum", "min", "max", "sorted", "list")
_ITEMS = "_balance_items"
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Rewriter(ast.NodeTransformer):
    """Visit the statements, compile them, and pass the function's code through `finished`.

    `shadowed` holds the names that do not stand for Python's own.
    """

    def __init__(self, shadowed: Collection[str]) -> None:
        self._shadowed = shadowed
        self._comprehensions = 0
        self._calls: dict[str, ast.Call] = {}

    def visit_ListComp(self, node: _Comprehension) -> ast.AST:
        """From Python 3.12 a comprehension borrows the function's variables, and Numba mixes them up."""
        self.generic_visit(node)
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

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        """Numba loses the value of `(x := y)`, unless two branches have just met."""
        self.generic_visit(node)
        always = ast.Compare(ast.Constant(1), [ast.Gt()], [ast.Constant(0)])
        node.value = ast.copy_location(ast.IfExp(always, node.value, deepcopy(node.value)), node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Numba has no generator expressions, so one that goes straight to `any`, `sum` or the like becomes loops."""
        self.generic_visit(node)
        name, generator = getattr(node.func, "id", None), node.args[0] if node.args else None
        others = [*node.args[1:], *(each.value for each in node.keywords)]
        if not isinstance(generator, ast.GeneratorExp) or name in self._shadowed:
            return node
        if name in ("any", "all") and not others:
            return self._as_function(node, generator.generators[0])
        if name not in _READ_TO_THE_END:
            return node
        node.args[0] = ast.copy_location(ast.ListComp(generator.elt, generator.generators), generator)
        return node if all(map(_is_inert, others)) else self._as_function(node, generator.generators[0])

    def _as_function(self, call: ast.Call, first: ast.comprehension) -> ast.expr:
        """Holds the place of a call that takes statements to say, until `finished` supplies them.

        Python has no syntax for statements in an expression. But it makes a generator expression into a function that
        encloses what it needs and is called where it stands, so only that function's code has to be replaced.
        """
        items, first.iter = first.iter, ast.copy_location(_read(_ITEMS), first.iter)
        mark = f"_balance_generator_{len(self._calls)}"
        self._calls[mark] = call
        loop = ast.comprehension(ast.Name(_ITEMS, ast.Store()), items, [], 0)
        return ast.copy_location(ast.GeneratorExp(ast.Tuple([ast.Constant(mark), call], ast.Load()), [loop]), call)

    def finished(self, code: CodeType) -> CodeType:
        for mark in self._calls.keys() & {each for each in code.co_consts if isinstance(each, str)}:
            call = self._calls[mark]
            body = _search(call) if isinstance(call.args[0], ast.GeneratorExp) else _others_first(call)
            code = _in_place_of(code, body, call)
        parts = (self.finished(each) if isinstance(each, CodeType) else each for each in code.co_consts)
        return code.replace(co_consts=tuple(parts))


def _read(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _is_inert(argument: ast.expr) -> bool:
    return isinstance(argument, ast.Constant | ast.Name | ast.Lambda)


def _search(call: Any) -> list[ast.stmt]:
    """`any` or `all`, as loops that return as soon as the answer is known."""
    generator, is_any = call.args[0], call.func.id == "any"
    decides = generator.elt if is_any else ast.UnaryOp(ast.Not(), generator.elt)
    inner: ast.stmt = ast.If(decides, [ast.Return(ast.Constant(is_any))], [])
    for loop in reversed(generator.generators):
        for condition in reversed(loop.ifs):
            inner = ast.If(condition, [inner], [])
        inner = ast.For(loop.target, loop.iter, [inner], [])
    return [inner, ast.Return(ast.Constant(not is_any))]


def _others_first(call: ast.Call) -> list[ast.stmt]:
    """Python works out a call's other arguments before it runs the generator."""
    call, statements = deepcopy(call), list[ast.stmt]()

    def beforehand(argument: ast.expr) -> ast.expr:
        if _is_inert(argument):
            return argument
        name = f"_balance_argument_{len(statements)}"
        statements.append(ast.Assign([ast.Name(name, ast.Store())], argument))
        return _read(name)

    call.args[1:] = map(beforehand, call.args[1:])
    for keyword in call.keywords:
        keyword.value = beforehand(keyword.value)
    return [*statements, ast.Return(call)]


def _in_place_of(holder: CodeType, body: list[ast.stmt], call: ast.Call) -> CodeType:
    """The code of a function of `_ITEMS`, which encloses the same variables as the holder."""
    enclosed = ", ".join(holder.co_freevars)
    shared = f"nonlocal {enclosed}" if enclosed else "pass"
    module: Any = ast.parse(f"def outer({enclosed}):\n def generator({_ITEMS}): {shared}")
    for part in ast.walk(module):
        ast.copy_location(part, call)
    module.body[0].body[0].body += body
    code: CodeType = compile(ast.fix_missing_locations(module), holder.co_filename, "exec")
    for _ in ("outer", "generator"):
        (code,) = (each for each in code.co_consts if isinstance(each, CodeType))
    return code
