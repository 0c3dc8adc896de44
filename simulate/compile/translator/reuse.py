"""A strategy is asked about each option in turn, and often works out the same thing for all, such as its best target.

Such a call or loop is done once for each view, and its answer is kept just below the heap. That is sound because a
strategy cannot change what was there before it, so only what it has made itself could differ the next time.
A short array that it has made is kept as a copy, and each later call gets a copy of that.
"""

import ast
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tabletop_balance.simulate.compile.translator.arrays import fixed_size
from tabletop_balance.simulate.compile.translator.emitter import LOOPS, WRITES
from tabletop_balance.simulate.compile.translator.functions import owner_of
from tabletop_balance.simulate.compile.translator.operators import bool_value
from tabletop_balance.simulate.compile.translator.scopes import assigned_in
from tabletop_balance.simulate.compile.translator.statements import Statements
from tabletop_balance.simulate.compile.translator.types import INT, NEVER, POINTER, WORD_BYTES, Array, Type, join
from tabletop_balance.simulate.compile.translator.values import Value, shape_of, tuple_of

_LEAVING = ast.Return, ast.Yield, ast.YieldFrom, ast.FunctionDef
_FEW, _MOST_COPIED = 8, 64  # Entries of an array.


class Translator(Statements):
    def expression(self, node: ast.expr) -> Value:
        if node not in self._reusable:
            return super().expression(node)
        return self._once(node, functools.partial(super().expression, node))

    def statement(self, node: ast.stmt) -> None:
        if node not in self._reusable:
            super().statement(node)
            return

        def run() -> Value:
            super(Translator, self).statement(node)
            self.go_on(dict(before))
            return tuple_of([self.force(self.variables.get(each, self.unbound)) for each in results])

        before, results = self.variables, [(self.frame, name) for name in self._reusable[node]]
        if (found := self._once(node, run)).type is not NEVER:
            self.variables.update(zip(results, self.parts(found), strict=True))

    @functools.cached_property
    def _reusable(self) -> dict[ast.AST, list[str]]:
        return same_for_all_options(self.strategy_node) if self.strategy_node else {}

    def _once(self, node: ast.AST, work: Callable[[], Value]) -> Value:
        key = self.key, self.site, node
        kind = self.facts.type_at(key)
        variables = ((owner_of(self.frame, name), name) for name in sorted(_read_in([node])))
        inputs = [self.force(self.variables[each]) for each in variables if each in self.variables]
        if not all(each.type.is_storable for each in inputs):
            return work()
        if kind is NEVER:
            loops, found = self.effects[LOOPS], work()
            is_cheap = self.effects[LOOPS] == loops or (_is_row(found.type) and fixed_size(shape_of(found)) <= _FEW)
            if not is_cheap and found.type.words and found.type.is_storable:
                self.facts.widen(key, found.type)
                self.guessed_wrong = True
            return found
        words = 1 + len(kind.words) + _MOST_COPIED * _is_row(kind)
        if (stamp_at := self.below_heap((key, kind), WORD_BYTES * words)) is None:
            return work()
        self.effects[WRITES] += 1  # So that the heap's floor is set.
        tag = self.module.tag("kept")
        self.newborn.add(stamp_at)
        answer_at, view = self.offset(stamp_at, WORD_BYTES), self.views_shown()
        copy_at = self.offset(answer_at, WORD_BYTES * len(kind.words))

        def anew() -> Value:
            found = work()
            if join(kind, found.type) != kind:
                self.facts.widen(key, found.type)
                self.guessed_wrong = True
            self.newborn.add(answer_at)
            self.store(found, kind, answer_at, "kept")
            is_lost = self._keep_copy(found, copy_at) if _is_row(kind) else self._is_own([found])
            is_lost = self.emit(f"or i1 {is_lost}, {self._is_own(inputs)}")
            self.do(f"store i64 {self.pick(is_lost, INT, '0', view)}, ptr {stamp_at}, !tbaa {tag}")
            return found

        def again() -> Value:
            kept = self.load(kind, answer_at, "kept")
            if not _is_row(kind):
                return kept
            made = self.new_array(kept.type.dtype, shape_of(kept), is_zeroed=False)
            self.copy_entries(made.word, Value(kind, (copy_at, *shape_of(kept))))
            return Value(kind, made.words)

        is_kept = self.emit(f"icmp eq i64 {self.emit(f'load i64, ptr {stamp_at}, !tbaa {tag}')}, {view}")
        return self.branch(bool_value(is_kept), again, anew)

    def _keep_copy(self, row: Value, address: str) -> str:
        """Gives whether it could not. What the strategy was only shown must stay the very same array."""
        if not _is_row(row.type):  # This pass is about to be done again.
            return "true"
        is_short = self.emit(f"icmp ule i64 {shape_of(row)[0]}, {_MOST_COPIED}")
        is_kept = self.emit(f"and i1 {is_short}, {self._is_own([row])}")
        length = self.pick(is_kept, INT, shape_of(row)[0], "0")
        self.copy_entries(address, Value(Array(row.type.dtype, 1), (row.word, length)))
        return self.emit(f"xor i1 {is_kept}, true")

    def _is_own(self, values: Sequence[Value]) -> str:
        """Whether any is something that the strategy has made."""
        found = "false"
        for address in (
            word for each in values for word, held in zip(each.words, each.type.words, strict=True) if held == POINTER
        ):
            found = self.emit(f"or i1 {found}, {self.is_above_floor(address)}")
        return found


def _is_row(kind: Type) -> bool:
    return isinstance(kind, Array) and kind.ndim == 1 and kind.is_contiguous and not kind.is_read_only


def _read_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}


def _holds(node: ast.AST, kinds: tuple[type, ...]) -> bool:
    return any(isinstance(each, kinds) for each in ast.walk(node))


def _may_change(node: ast.AST, variables: set[str]) -> bool:
    """Whether it could change a list or an object that one of these holds, and so perhaps another of them."""
    stores = any(
        isinstance(each, ast.Subscript | ast.Attribute) and not isinstance(each.ctx, ast.Load)
        for each in ast.walk(node)
    )
    return bool(_read_in([node]) & variables) and (stores or _holds(node, (ast.Call, ast.AugAssign)))


@functools.lru_cache(256)
def same_for_all_options(strategy: Any) -> dict[ast.AST, list[str]]:
    """Its calls and loops that do not depend on the option. With each loop, what it sets that is read elsewhere."""
    parameters, found = [*strategy.args.posonlyargs, *strategy.args.args], dict[ast.AST, list[str]]()
    names, made = (
        [each for each in ast.walk(strategy) if isinstance(each, ast.Name)],
        set[str](),
    )  # Its variables so far.
    if isinstance(strategy, ast.Lambda) or len(parameters) < 2 or _holds(strategy, (ast.Nonlocal, ast.NamedExpr)):
        return found

    def mark(node: ast.AST, varying: set[str]) -> None:
        if isinstance(node, ast.Call) and not _read_in([node]) & varying:
            found[node] = []
        own = _read_in(each.target for each in getattr(node, "generators", ()))
        for child in () if isinstance(node, ast.Lambda | ast.FunctionDef) else ast.iter_child_nodes(node):
            mark(child, varying | own)

    def follow(statements: Sequence[ast.stmt], varying: set[str]) -> set[str]:
        for each in statements:
            assigned, head = assigned_in(each), each.test if isinstance(each, ast.If) else each
            varies = bool(_read_in([head]) & varying)
            if isinstance(each, ast.If):
                varying = varying | made if varies and _may_change(head, made) else varying
                mark(head, varying)
                varying = follow(each.body, varying) | follow(each.orelse, varying)
            elif isinstance(each, ast.For | ast.While) and not varies and not _holds(each, _LEAVING):
                inside = set(ast.walk(each))
                found[each] = sorted(assigned & _read_in(part for part in names if part not in inside))
            else:
                is_simple = isinstance(each, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.Expr)
                varies |= not is_simple
                within = (made if varies and _may_change(each, made) else set()) | (set() if is_simple else assigned)
                mark(each, varying | within)
            if varies:
                varying = varying | assigned | (made if _may_change(each, made) else set())
            made.update(assigned)
        return varying

    follow(strategy.body, {parameters[1].arg})
    return found
