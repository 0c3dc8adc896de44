"""Python's statements."""

import ast
import importlib
import operator
from collections.abc import Mapping, Sequence
from typing import Any

from tabletop_balance.simulate.compile.runaway import ENDLESS_WHILE, MOST_LAPS
from tabletop_balance.simulate.compile.translator.arrays import Slice
from tabletop_balance.simulate.compile.translator.expressions import OPERATIONS, Expressions
from tabletop_balance.simulate.compile.translator.flow import Target
from tabletop_balance.simulate.compile.translator.functions import owner_of
from tabletop_balance.simulate.compile.translator.scopes import within
from tabletop_balance.simulate.compile.translator.sequences import CHANGES_CONSTANT
from tabletop_balance.simulate.compile.translator.types import NEVER, Array, OneOf
from tabletop_balance.simulate.compile.translator.values import UnsupportedError, Value, content_of

_MISSING = {
    ast.With: ("compiled code has no `with`.", "Do that work at the top of the file."),
    ast.ClassDef: ("compiled code cannot define a class.", "Move it to the top of the file."),
}


class Statements(Expressions):
    def body(self, node: Any) -> None:
        if isinstance(node, ast.Lambda):
            self.jump(self.frame.returns, self.expression(node.body))
        else:
            self.statements(node.body)
            self.jump(self.frame.returns, self.constant(None))

    def statements(self, nodes: Sequence[ast.stmt]) -> None:
        for node in nodes:
            if self.is_reachable:
                self.attempt(lambda node=node: self.statement(node))  # type: ignore[misc]

    def statement(self, node: ast.stmt) -> None:
        self.node = node
        if method := getattr(self, f"_{type(node).__name__}", None):
            method(node)
        elif not isinstance(node, ast.Pass | ast.Nonlocal | ast.Global):
            raise UnsupportedError(*_MISSING.get(type(node), ("compiled code has no such statement.",)))

    def set_variable(self, name: str, value: Value) -> None:
        if not (owner := owner_of(self.frame, name)):
            raise UnsupportedError(
                f"this changes {name}, which lives outside the rules.",
                "Keep it in an object that the rules make and pass round.",
            )
        self.variables[owner, name] = value

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.set_variable(target.id, value)
        elif isinstance(target, ast.Attribute):
            self.set_attribute(self.expression(target.value), target.attr, value)
        elif isinstance(target, ast.Subscript):
            self.set_item(self.expression(target.value), self.expression(target.slice), value)
        elif isinstance(target, ast.Tuple | ast.List):
            star = next((place for place, each in enumerate(target.elts) if isinstance(each, ast.Starred)), None)
            parts = [value] * len(target.elts) if value.type is NEVER else self.unpack(value, len(target.elts), star)
            for each, part in zip(target.elts, parts, strict=True):
                self.assign(each.value if isinstance(each, ast.Starred) else each, part)

    def _Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.expression(node.value)

    def _Assign(self, node: ast.Assign) -> None:
        value = self.expression(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.expression(node.value))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        target, how = node.target, OPERATIONS[type(node.op)]

        def updated(old: Value) -> Value:
            found: Value = self.attempt(lambda: self.in_place(how, old, self.expression(node.value)))
            return found

        if isinstance(target, ast.Name):
            self.set_variable(target.id, updated(self.expression(target)))
        elif isinstance(target, ast.Attribute):
            owner = self.expression(target.value)
            self.set_attribute(owner, target.attr, updated(self.attribute(owner, target.attr)))
        else:
            owner, index = self.expression(target.value), self.expression(target.slice)
            new = updated(old := self.item(owner, index))
            if not (isinstance(owner.type, Array) and isinstance(old.type, Array) and self.is_basic(index)):
                self.set_item(owner, index, new)

    def _Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Name):
                self.set_variable(target.id, self.unbound)
            elif isinstance(target, ast.Subscript):
                self.split(self._delete_item, self.expression(target.value), self.expression(target.slice))
            else:
                raise UnsupportedError("compiled code cannot delete this.", "Set it to None.")

    def _delete_item(self, owner: Value, index: Value) -> None:
        if isinstance(owner.type, OneOf):
            raise UnsupportedError(*CHANGES_CONSTANT)
        cut = content_of(index)
        ends = (cut.start, cut.stop, cut.step, self.constant(())) if isinstance(cut, Slice) else None
        if (self.special(owner, "replace", *ends) if ends else self.special(owner, "__delitem__", index)) is None:
            raise self.refusal(owner, "has no del")

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        function = self._Lambda(node)
        for decorator in reversed(node.decorator_list):
            function = self.call(self.expression(decorator), [function])
        self.set_variable(node.name, function)

    def _Import(self, node: ast.Import) -> None:
        for each in node.names:
            module = self.folded(importlib.import_module if each.asname else __import__, self.constant(each.name))
            self.set_variable(each.asname or each.name.partition(".")[0], module)

    def _ImportFrom(self, node: ast.ImportFrom) -> None:
        module = self.folded(importlib.import_module, self.constant(node.module))
        for each in node.names:
            self.set_variable(each.asname or each.name, self.attribute(module, each.name))

    def _Return(self, node: ast.Return) -> None:
        self.jump(self.frame.returns, self.expression(node.value) if node.value else self.constant(None))

    def _Raise(self, _node: ast.stmt) -> None:
        self.stop()
        self.is_reachable = False

    def _Assert(self, node: ast.Assert) -> None:
        holds, fails = self.target(), self.target()
        self.only_if(node.test, fails)
        self.jump(holds)
        self.land(fails)
        if self.is_reachable:
            self._Raise(node)
        self.land(holds)

    def _Try(self, node: ast.Try) -> None:
        """An exception is a stop, so Python plays the games that need a handler."""
        if node.finalbody and any(isinstance(each, ast.Return | ast.Break | ast.Continue) for each in within(node)):
            raise UnsupportedError("compiled code cannot jump out of a `try` that has a `finally`.")
        self.statements([*node.body, *node.orelse, *node.finalbody])

    def _If(self, node: ast.If) -> None:
        done, otherwise = self.target(), self.target()
        self.only_if(node.test, otherwise)
        self.statements(node.body)
        self.jump(done)
        self.land(otherwise)
        self.statements(node.orelse)
        self.jump(done)
        self.land(done)

    def _Break(self, _node: ast.Break) -> None:
        self.jump(self.frame.loops[-1][1])

    def _Continue(self, _node: ast.Continue) -> None:
        self.jump(self.frame.loops[-1][0])

    def _lap(self, node: ast.For | ast.While, done: Target, outer: Any) -> None:
        again, frame, own, self.assigning = self.target(), self.frame, self.assigning, outer
        frame.loops.append((again, done))
        self.statements(node.body)
        frame.loops.pop()
        self.jump(again)
        self.land(again)
        self.assigning = own

    def _For(self, node: ast.For) -> None:
        items, done, outer = self.expression(node.iter), self.target(), self.assigning

        def lap(item: Value) -> None:
            self.attempt(lambda: self.assign(node.target, item))
            self._lap(node, done, outer)

        self.assigning = outer | self.assigned_by(node)
        self.attempt(lambda: self.iterate(items, lap))
        self.assigning = outer
        self.statements(node.orelse)
        self.jump(done)
        self.land(done)

    def _While(self, node: ast.While) -> None:
        done, ended, outer = self.target(), self.target(), self.assigning

        def lap(number: Value) -> None:
            self.only_if(node.test, ended)
            if self.is_reachable and self.frame.is_checked and not self.frame.caller and not self.function.is_ours:
                self.require(self.emit(f"icmp slt i64 {number.word}, {MOST_LAPS}"), ENDLESS_WHILE, is_mistake=True)
            self._lap(node, done, outer)

        self.assigning = outer | self.assigned_by(node)
        self.loop(lap)
        self.assigning = outer
        self.land(ended)
        self.statements(node.orelse)
        self.jump(done)
        self.land(done)

    def _Match(self, node: ast.Match) -> None:
        subject, done = self.expression(node.subject), self.target()
        for case in node.cases:
            self._match(case.pattern, subject, following := self.target())
            if case.guard:
                self.only_if(case.guard, following)
            self.statements(case.body)
            self.jump(done)
            self.land(following)
        self.jump(done)
        self.land(done)

    def _match(self, pattern: ast.pattern, subject: Value, otherwise: Target) -> None:
        def holds(function: Any, *arguments: Value) -> bool:
            if self.is_reachable:
                self.test(self.attempt(lambda: self.call(self.constant(function), arguments)), otherwise)
            return self.is_reachable

        def within_type(step: Any) -> Value:
            """The test before it has ruled out some of the subject's types."""
            self.splits += 1
            found: Value = self.attempt(step) if self.is_reachable else subject
            self.splits -= 1
            return found

        if not self.is_reachable:
            return
        match pattern:
            case ast.MatchValue(value):
                holds(operator.eq, subject, self.expression(value))
            case ast.MatchSingleton(value):
                self.test(self.identical(subject, self.constant(value)), otherwise)
            case ast.MatchAs(inner, name):
                if inner:
                    self._match(inner, subject, otherwise)
                if name and self.is_reachable:
                    self.set_variable(name, subject)
            case ast.MatchOr(patterns):
                matched = self.target()
                for each in patterns:
                    self._match(each, subject, following := self.target())
                    self.jump(matched)
                    self.land(following)
                self.jump(otherwise)
                self.land(matched)
            case ast.MatchSequence(patterns):
                star = next((place for place, each in enumerate(patterns) if isinstance(each, ast.MatchStar)), None)
                count = self.constant(len(patterns) - (star is not None))
                if holds(isinstance, subject, self.constant((tuple, list))) and holds(
                    operator.eq if star is None else operator.ge, within_type(lambda: self.length(subject)), count
                ):
                    for each, part in zip(patterns, self.unpack(subject, len(patterns), star), strict=True):
                        self._match(
                            ast.MatchAs(None, each.name) if isinstance(each, ast.MatchStar) else each, part, otherwise
                        )
            case ast.MatchClass(named, patterns, names, others):
                cls = self.known(self.expression(named), "the class")
                holds(isinstance, subject, self.constant(cls))
                fields = getattr(cls, "__match_args__", [None])[: len(patterns)]
                for field, each in zip([*fields, *names], [*patterns, *others], strict=False):
                    self._match(
                        each,
                        within_type(lambda field=field: self.attribute(subject, field)) if field else subject,
                        otherwise,
                    )
            case ast.MatchMapping(keys, patterns, None):
                holds(isinstance, subject, self.constant(Mapping))
                for key, each in zip(keys, patterns, strict=True):
                    if self.is_reachable:
                        self.test(within_type(lambda key=key: self.contains(subject, self.expression(key))), otherwise)
                    self._match(each, within_type(lambda key=key: self.item(subject, self.expression(key))), otherwise)
            case _:
                raise UnsupportedError("compiled code has no ** in a pattern.")
