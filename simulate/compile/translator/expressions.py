"""Python's expressions."""

import ast
import builtins
import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import DROPPED, MARK
from tabletop_balance.simulate.compile.source import code_of
from tabletop_balance.simulate.compile.translator.arrays import Slice
from tabletop_balance.simulate.compile.translator.calls import Calls, stand_in_for
from tabletop_balance.simulate.compile.translator.emitter import Frame
from tabletop_balance.simulate.compile.translator.flow import Target, Variable
from tabletop_balance.simulate.compile.translator.functions import Closure, defaults_by_name, owner_of
from tabletop_balance.simulate.compile.translator.library import containers, natives
from tabletop_balance.simulate.compile.translator.objects import Method
from tabletop_balance.simulate.compile.translator.primitives import classes_of, is_unrolled
from tabletop_balance.simulate.compile.translator.scopes import (
    READING_METHODS,
    assigned_in,
    locals_of,
    nonlocals_in,
    only_reads,
)
from tabletop_balance.simulate.compile.translator.sequences import Consumer, Stream
from tabletop_balance.simulate.compile.translator.types import CLASH, NEVER, TEXT, Array, Number, OneOf, Union
from tabletop_balance.simulate.compile.translator.values import (
    NO_VALUE,
    UNBOUND,
    RaisesError,
    UnsupportedError,
    Value,
    content_of,
    lazy,
    tuple_of,
)

OPERATIONS: dict[type, Any] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow, ast.MatMult: operator.matmul},
    **{ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor},
    **{ast.LShift: operator.lshift, ast.RShift: operator.rshift, ast.Eq: operator.eq, ast.NotEq: operator.ne},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert},
}
_FIRST_ROOM = 8  # Of a list that starts empty. Room costs nothing until it is used, and growing does.
_MOST_STRINGS = 1024  # That one f-string may give, and still be a constant.


def _format(value: Any, conversion: int, style: str) -> str:
    return format({"r": repr, "s": str, "a": ascii}[chr(conversion)](value) if conversion > 0 else value, style)


def _concatenate(*parts: str) -> str:
    return "".join(parts)


class Expressions(Calls, ABC):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._results: dict[ast.AST, Value] = {}  # Arrays that an operation has made, and that have no name.

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    def expression(self, node: ast.expr) -> Value:
        def translate() -> Value:
            self.node = node
            method = getattr(self, f"_{type(node).__name__}", None)
            if not method:
                raise UnsupportedError(f"compiled code has no `{ast.unparse(node)[:40]}`.")
            found: Value = method(node)
            return found

        before = self.variables
        found: Value = self.attempt(translate)
        self.go_on(before if self.is_reachable else dict(before))
        return found

    def _worked_out(self, node: ast.AST, found: Value, operands: Iterable[tuple[ast.AST, Value]]) -> Value:
        """Follows an operation that keeps none of its operands, as in `(price - held).sum()`, and releases them."""
        given = list(operands)
        if all(isinstance(value.type, Array | Number) for _, value in given):
            for each, value in given:
                if self._results.pop(each, None) is value:
                    self.release(value)
            if isinstance(found.type, Array):
                self._results[node] = found
        return found

    def assigned_by(self, node: ast.AST) -> frozenset[Variable]:
        return frozenset(
            (owner, name) for name in assigned_in(node) | nonlocals_in(node) if (owner := owner_of(self.frame, name))
        )

    def only_if(self, node: ast.expr, otherwise: Target) -> None:
        """Goes on where a condition holds, and jumps where it does not."""
        if not self.is_reachable:
            return
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
            for each in node.values:
                self.only_if(each, otherwise)
        elif isinstance(node, ast.BoolOp):
            holds = self.target()
            for each in node.values[:-1]:
                self.only_if(each, following := self.target())
                self.jump(holds)
                self.land(following)
            self.only_if(node.values[-1], otherwise)
            self.jump(holds)
            self.land(holds)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.only_if(node.operand, holds := self.target())
            self.jump(otherwise)
            self.land(holds)
        elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is) and (blank := self._blank_in(node)):
            self.test(self.negation(self.expression(node)), is_blank := self.target())
            self._rule_out(node.left, *blank)
            self.jump(otherwise)
            self.land(is_blank)
            self._narrow(node.left, lambda _value: self.constant(*blank))
        elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.IsNot) and (blank := self._blank_in(node)):
            self.test(self.expression(node), otherwise)
            self._rule_out(node.left, *blank)
        elif isinstance(node, ast.Call) and self._is_type_test(node):
            self.test(self.expression(node), fails := self.target())
            self._narrow_by_type(node, is_instance=True)
            self.jump(holds := self.target())
            self.land(fails)
            self._narrow_by_type(node, is_instance=False)
            self.jump(otherwise)
            self.land(holds)
        else:
            self.test(self.expression(node), otherwise)
            self._rule_out(node, None)

    def test(self, value: Value, otherwise: Target) -> None:
        truth = self.attempt(lambda: self.truth(value))
        if truth.is_known:
            if not truth.known:
                self.jump(otherwise)
        elif truth.type is not NEVER or self.module.has_obstacles:  # Then both ways may hold more obstacles.
            self.leave_unless("".join(truth.words) or "false", otherwise)
        else:
            self.is_reachable = False

    def _is_type_test(self, call: ast.Call) -> bool:
        is_named = isinstance(call.func, ast.Name) and len(call.args) == 2 and isinstance(call.args[0], ast.Name)
        return is_named and self.expression(call.func).known is isinstance

    def _narrow_by_type(self, call: ast.Call, *, is_instance: bool) -> None:
        def may_be(value: Value) -> bool:
            return any(issubclass(own, classes[0]) == is_instance for own in classes_of(self, value))

        if self.is_reachable and len(classes := self.candidates(self.expression(call.args[1])) or []) == 1:
            self._narrow(call.args[0], lambda value: self.narrowed(value, may_be))

    def _blank_in(self, node: ast.Compare) -> tuple[Any, ...]:
        """Holds None or the library's NOTHING, if a variable is compared with just that."""
        other = node.comparators[0]
        if not isinstance(node.left, ast.Name) or len(node.ops) > 1:
            return ()
        if isinstance(other, ast.Name) and self.frame.function.__globals__.get(other.id) is containers.NOTHING:
            return (containers.NOTHING,)
        return (None,) if isinstance(other, ast.Constant) and other.value is None else ()

    def _rule_out(self, node: ast.expr, constant: Any) -> None:
        self._narrow(node, lambda value: self.without(value, constant)[1])

    def _narrow(self, node: ast.expr, how: Callable[[Value], Value]) -> None:
        """Gives a variable the type that a test has shown it to have."""
        if self.is_reachable and isinstance(node, ast.Name) and (owner := owner_of(self.frame, node.id)):
            value = self.force(self.variables.get((owner, node.id), self.unbound))
            if isinstance(value.type, Union | OneOf) and value.words:
                self.variables[owner, node.id] = how(value)

    def _Constant(self, node: ast.Constant) -> Value:
        return self.constant(node.value)

    def _Name(self, node: ast.Name) -> Value:
        if owner := owner_of(self.frame, node.id):
            is_set, value = self.without(self.force(self.variables.get((owner, node.id), self.unbound)), UNBOUND)
            if is_set == "false":
                raise RaisesError(f"{node.id} is read before it has a value.")
            if value.type is CLASH:
                raise UnsupportedError(
                    f"{node.id} may be one of several inner functions or generators.",
                    "Move the functions to the top of the file, or put list(...) round the generators.",
                )
            self.require(is_set)
            return value
        function = self.frame.function
        if node.id in (enclosed := code_of(function).co_freevars):
            return self.constant(function.__closure__[enclosed.index(node.id)].cell_contents)
        for scope in (function.__globals__, vars(builtins)):
            if node.id in scope:
                return self.constant(scope[node.id])
        raise RaisesError(f'"{node.id}" is not defined. Check its spelling, or define it first.')

    def _NamedExpr(self, node: ast.NamedExpr) -> Value:
        self.assign(node.target, value := self.expression(node.value))
        return value

    def _Attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(self.expression(node.value), node.attr)

    def _Subscript(self, node: ast.Subscript) -> Value:
        return self.item(self.expression(node.value), self.expression(node.slice))

    def _Slice(self, node: ast.Slice) -> Value:
        ends = [self.expression(each) if each else self.constant(None) for each in (node.lower, node.upper, node.step)]
        return NO_VALUE if any(each.type is NEVER for each in ends) else lazy(Slice(*ends))

    def _BinOp(self, node: ast.BinOp) -> Value:
        if (
            isinstance(node.op, ast.BitAnd)
            and isinstance(product := node.left, ast.BinOp)
            and isinstance(product.op, ast.Mult)
        ):
            return self.masked_product(*map(self.expression, (product.left, product.right, node.right)))
        left, right = self.expression(node.left), self.expression(node.right)
        found = self.binary(OPERATIONS[type(node.op)], left, right)
        return self._worked_out(node, found, [(node.left, left), (node.right, right)])

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        value = self.expression(node.operand)
        return self.negation(value) if isinstance(node.op, ast.Not) else self.unary(OPERATIONS[type(node.op)], value)

    def _BoolOp(self, node: ast.BoolOp) -> Value:
        done = self.target()
        for each in node.values[:-1]:
            if self.is_reachable:
                value, is_or = self.expression(each), isinstance(node.op, ast.Or)
                self.test(value if is_or else self.negation(value), following := self.target())
                if self.is_reachable:
                    self.jump(done, self.without(value, None)[1] if is_or else value)
                self.land(following)
        if self.is_reachable:
            self.jump(done, self.expression(node.values[-1]))
        return self.land(done)

    def _IfExp(self, node: ast.IfExp) -> Value:
        done, otherwise = self.target(), self.target()
        self.only_if(node.test, otherwise)
        for each in (node.body, node.orelse):
            if self.is_reachable:
                self.jump(done, self.expression(each))
            if each is node.body:
                self.land(otherwise)
        return self.land(done)

    def _Compare(self, node: ast.Compare) -> Value:
        done, left = self.target(), self.expression(node.left)
        for how, each in zip(node.ops, node.comparators, strict=True):
            if not self.is_reachable:
                break
            # A list that is only searched need not be made.
            is_searched = isinstance(how, ast.In | ast.NotIn) and isinstance(each, ast.List | ast.Set)
            right = self._Tuple(each) if is_searched else self.expression(each)
            found = self._compare_once(how, left, right)
            if len(node.ops) == 1:
                self._worked_out(node, found, [(node.left, left), (each, right)])
            left = right
            if each is node.comparators[-1]:
                self.jump(done, found)
            else:
                self.test(self.negation(found), following := self.target())
                self.jump(done, found)
                self.land(following)
        return self.land(done)

    def _compare_once(self, how: ast.cmpop, left: Value, right: Value) -> Value:
        if type(how) in OPERATIONS:
            return self.binary(OPERATIONS[type(how)], left, right)
        found = self.identical(left, right) if isinstance(how, ast.Is | ast.IsNot) else self.contains(right, left)
        return self.negation(found) if isinstance(how, ast.IsNot | ast.NotIn) else found

    def spread(self, nodes: Sequence[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            value = self.expression(node.value if isinstance(node, ast.Starred) else node)
            items = self.fixed_items(value) if isinstance(node, ast.Starred) and value.type is not NEVER else [value]
            if items is None:
                raise UnsupportedError(
                    "compiled code spreads only tuples with *.", "Pass the list whole, or each item by itself."
                )
            values += items
        return values

    def _Tuple(self, node: Any) -> Value:
        parts = [
            (
                isinstance(each, ast.Starred),
                self.expression(each.value if isinstance(each, ast.Starred) else each),
            )
            for each in node.elts
        ]
        items = [
            self.fixed_items(value) if is_spread and value.type is not NEVER else [value] for is_spread, value in parts
        ]
        if None not in items:
            return tuple_of([item for each in items for item in each or ()])
        made = self.construct(containers.Series, [self.constant(len(parts))], {})
        for (_, value), each in zip(parts, items, strict=True):
            self.special(made, "extend", value if each is None else tuple_of(list(each)))
        return made

    def _collection(self, cls: type, method: str, nodes: Sequence[ast.expr]) -> Value:
        made = self.construct(cls, [self.constant(len(nodes) or _FIRST_ROOM)] * (cls is containers.List), {})
        for each in nodes:
            if isinstance(each, ast.Starred):
                self.special(made, "extend" if cls is containers.List else "update", self.expression(each.value))
            else:
                self.special(made, method, self.expression(each))
        return made

    def _List(self, node: ast.List) -> Value:
        return self._collection(
            containers.List,
            "put_last" if not any(isinstance(each, ast.Starred) for each in node.elts) else "append",
            node.elts,
        )

    def _Set(self, node: ast.Set) -> Value:
        return self._collection(containers.Set, "add", node.elts)

    def _Dict(self, node: ast.Dict) -> Value:
        made = self.construct(containers.Dict, [], {})
        for key, value in zip(node.keys, node.values, strict=True):
            if key:
                self.set_item(made, self.expression(key), self.expression(value))
            else:
                self.special(made, "update", self.expression(value))
        return made

    def _GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp) -> Value:
        outer, first = self.frame, self.expression(node.generators[0].iter)
        frame = Frame(outer.function, locals_of(node), outer.path, outer.is_checked, outer, outer.caller, outer.first)
        if first.type is NEVER:
            return NO_VALUE

        def element() -> Value:
            if isinstance(node, ast.DictComp):
                return tuple_of([self.expression(node.key), self.expression(node.value)])
            return self.expression(node.elt)

        def clause(number: int, consume: Consumer) -> None:
            if number == len(node.generators):
                consume(element())
                return
            own, assigning = node.generators[number], self.assigning

            def lap(item: Value) -> None:
                self.assign(own.target, item)
                skipped = self.target()
                for each in own.ifs:
                    self.only_if(each, skipped)
                if self.is_reachable:
                    clause(number + 1, consume)
                self.jump(skipped)
                self.land(skipped)

            items, self.node = self.expression(own.iter) if number else first, own.iter
            self.assigning |= self.assigned_by(node) - {(frame, name) for name in frame.names}
            self.attempt(lambda: self.iterate(items, lap))
            self.assigning = assigning

        def run(consume: Consumer) -> None:
            self.frame = frame
            clause(0, consume)

        def fixed(most: int) -> Sequence[Value] | None:
            own = node.generators[0]
            if node.generators[1:] or (not is_unrolled(first) and (own.ifs or not self.is_indexable(first))):
                return None
            items, found, before = self.fixed_items(first, most), list[Value](), self.frame

            def lap(item: Value) -> None:
                self.assign(own.target, item)
                if all(self.known(self.truth(self.expression(each)), "this condition") for each in own.ifs):
                    found.append(element())

            self.frame = frame
            try:
                self.unroll(items or (), lap)
            finally:
                self.frame = before
            return None if items is None else found

        longest = lambda: self.call(self.constant(natives.longest), [first])  # noqa: E731
        return lazy(Stream(run, len(self.loops), longest, fixed, is_unrolled(first)))

    def _ListComp(self, node: ast.ListComp) -> Value:
        return self.call(self.constant(list), [self._GeneratorExp(node)])

    def _SetComp(self, node: ast.SetComp) -> Value:
        return self.call(self.constant(set), [self._GeneratorExp(node)])

    def _DictComp(self, node: ast.DictComp) -> Value:
        return self.call(self.constant(dict), [self._GeneratorExp(node)])

    def _Lambda(self, node: ast.Lambda | ast.FunctionDef) -> Value:
        keywords = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        defaults = defaults_by_name(
            node,
            [*map(self.expression, node.args.defaults)],
            {each.arg: self.expression(own) for each, own in keywords if own},
        )
        self.nonlocals |= {(owner, name) for name in nonlocals_in(node) if (owner := owner_of(self.frame, name))}
        return lazy(Closure(node, self.frame.function, defaults, self.frame))

    def _consumer(self) -> Consumer:
        assert self.frame.consume
        return self.frame.consume

    def _Yield(self, node: ast.Yield) -> Value:
        self._consumer()(self.expression(node.value) if node.value else self.constant(None))
        return self.constant(None)

    def _YieldFrom(self, node: ast.YieldFrom) -> Value:
        consume, own = self._consumer(), (self.frame, node)

        def pass_on(item: Value) -> None:
            consume(item)
            self.frame, self.node = own

        self.iterate(self.expression(node.value), pass_on)
        return self.constant(None)

    def _FormattedValue(self, node: ast.FormattedValue) -> Value:
        value, style = (
            self.expression(node.value),
            self.expression(node.format_spec) if node.format_spec else self.constant(""),
        )
        return self._text(_format, value, self.constant(node.conversion), style)

    def _JoinedStr(self, node: ast.JoinedStr) -> Value:
        return self._text(_concatenate, *map(self.expression, node.values))

    def _text(self, function: Callable[..., str], *values: Value) -> Value:
        if any(each.type is NEVER for each in values):
            return NO_VALUE
        is_few = math.prod(len(self.candidates(each) or ()) for each in values) <= _MOST_STRINGS
        return (self.fold(function, *values) if is_few else None) or Value(TEXT)

    def _Call(self, node: ast.Call) -> Value:
        owner = self.expression(node.func.value) if isinstance(node.func, ast.Attribute) else None
        if owner and isinstance(owner.type, Union):  # Each of its types has a method of its own.
            name, given = node.func.attr, self._arguments(node)  # type: ignore[attr-defined]
            return self.split(lambda each: self.call(self.attribute(each, name), *given), owner)
        callee = self.attempt(lambda: self.attribute(owner, node.func.attr)) if owner else self.expression(node.func)  # type: ignore[attr-defined]
        method = content_of(callee)
        if getattr(method.function if isinstance(method, Method) else callee.known, MARK, None) == DROPPED:
            for each in (*node.args, *(each.value for each in node.keywords)):
                self._effects(each)
            return self.constant(None)
        if callee.known is zip and len(node.args) == 1 and isinstance(node.args[0], ast.Starred):
            return self.library("transposed", self.expression(node.args[0].value))
        arguments, keywords = self._arguments(node)
        found = self.call(callee, arguments, keywords)
        if keywords or any(isinstance(each, ast.Starred) for each in node.args):
            return found
        operands: list[tuple[ast.AST, Value]] = list(zip(node.args, arguments, strict=True))
        if owner and isinstance(owner.type, Array) and isinstance(found.type, Number):
            return self._worked_out(node, found, [(node.func.value, owner), *operands])  # type: ignore[attr-defined]
        is_reduction = isinstance(found.type, Number) and stand_in_for(callee.known)
        return self._worked_out(node, found, operands) if is_reduction or isinstance(callee.known, np.ufunc) else found

    def _arguments(self, node: ast.Call) -> tuple[list[Value], dict[str, Value]]:
        arguments, keywords = self.spread(node.args), {}
        for keyword in node.keywords:
            value = self.expression(keyword.value)
            if keyword.arg:
                keywords[keyword.arg] = value
            elif getattr(value.type, "cls", None) is containers.FixedDict:
                names, entries = self.parts(value)
                keywords |= zip(names.known, self.parts(entries), strict=True)
            elif value.type is not NEVER:
                keywords |= {name: self.constant(each) for name, each in self.known(value, "what follows **").items()}
        return arguments, keywords

    def _effects(self, node: ast.AST) -> None:
        """Of an expression whose value is not needed: only calls that may change the game are made."""
        if isinstance(node, ast.NamedExpr) or (isinstance(node, ast.Call) and self._may_change_things(node)):
            self.expression(node)
        elif not isinstance(node, ast.Lambda):
            for each in _always_evaluated(node):
                self._effects(each)

    def _may_change_things(self, call: ast.Call) -> bool:
        if isinstance(call.func, ast.Attribute):
            return call.func.attr not in READING_METHODS
        callee = self.expression(call.func)
        return not callee.is_known or not only_reads(callee.known)


def _always_evaluated(node: ast.AST) -> Iterator[ast.AST]:
    if hasattr(node, "generators"):
        yield node.generators[0].iter
    elif isinstance(node, ast.IfExp | ast.BoolOp):
        yield node.test if isinstance(node, ast.IfExp) else node.values[0]
    else:
        yield from ast.iter_child_nodes(node)
