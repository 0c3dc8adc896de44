"""What a call calls: a designer's function, a class, a method, or the library's stand-in for one of Python's own."""

import dataclasses
import functools
import inspect
import itertools
import math
import operator
import types
from collections.abc import Callable, Hashable, ItemsView, Iterator, KeysView, Mapping, Sequence, ValuesView
from typing import Any

from tabletop_balance.simulate.compile.intrinsics import FOLDED, MARK
from tabletop_balance.simulate.compile.source import syntax_of
from tabletop_balance.simulate.compile.translator.functions import Closure
from tabletop_balance.simulate.compile.translator.library import arrays, builtins, containers, modules  # noqa: F401
from tabletop_balance.simulate.compile.translator.library.natives import METHODS, NAMED, STAND_INS
from tabletop_balance.simulate.compile.translator.objects import Method, member_of
from tabletop_balance.simulate.compile.translator.operators import MUTABLE
from tabletop_balance.simulate.compile.translator.primitives import HANDLERS, Primitives
from tabletop_balance.simulate.compile.translator.scopes import is_foreign, is_translatable
from tabletop_balance.simulate.compile.translator.sequences import CHANGES_CONSTANT, in_order
from tabletop_balance.simulate.compile.translator.types import NEVER, TEXT, Array, Number, OneOf, Tuple
from tabletop_balance.simulate.compile.translator.values import (
    NO_VALUE,
    RaisesError,
    UnsupportedError,
    Value,
    content_of,
    tuple_of,
)
from tabletop_balance.simulate.strategy import Strategy

_PURE = {
    abs,
    all,
    any,
    bool,
    chr,
    divmod,
    float,
    format,
    frozenset,
    int,
    issubclass,
    max,
    min,
    ord,
    pow,
    repr,
    round,
    str,
    sum,
    tuple,
}
_PURE |= {enumerate, reversed, zip, itertools.combinations, itertools.combinations_with_replacement}
_PURE |= {itertools.permutations, itertools.product, operator.attrgetter, operator.itemgetter}
_PURE |= {each for each in vars(math).values() if callable(each)}
_CHANGING = {
    "append",
    "appendleft",
    "extend",
    "insert",
    "remove",
    "pop",
    "popleft",
    "popitem",
    "clear",
    "sort",
    "reverse",
    "rotate",
}
_CHANGING |= {"add", "discard", "update", "subtract", "setdefault", "difference_update", "intersection_update"}
_FORMATTING = {
    "format",
    "join",
    "upper",
    "lower",
    "title",
    "capitalize",
    "strip",
    "lstrip",
    "rstrip",
    "replace",
    "ljust",
    "rjust",
    "center",
}
_CURES = {
    "print": "Use table.say, which costs nothing in a sweep.",
    "random": "Use table.roll, table.below, table.chance or table.shuffle.",
    "open": "Read files at the top of the file, or declare a sheet.",
}
_MOST_FOLDED, _MOST_ITEMS = 4096, 100_000


_signature = functools.cache(inspect.signature)


def _answer(function: Any, names: tuple[str, ...], *values: Any) -> Any:
    """The last values go by these names. What can be looped over only once, or not by place, comes as a tuple."""
    values = tuple(
        in_order(each) if isinstance(each, set | frozenset) and function in _PURE - {frozenset} else each
        for each in values
    )
    count = len(values) - len(names)
    found = function(*values[:count], **dict(zip(names, values[count:], strict=True)))
    if isinstance(found, Iterator | KeysView | ValuesView | ItemsView):
        found = tuple(itertools.islice(found, _MOST_ITEMS + 1))
        return found if len(found) <= _MOST_ITEMS else []  # A list is never folded.
    return found


def _method_answer(name: str, names: tuple[str, ...], owner: Any, *values: Any) -> Any:
    return _answer(getattr(owner, name), names, *values)


def _look_up(table: Mapping[Any, Any], key: Any) -> Any:
    return table.get(key) if isinstance(key, Hashable) and not dataclasses.is_dataclass(key) else None


def stand_in_for(function: Any) -> Any:
    """The library's, or None."""
    return _look_up(STAND_INS, function)


class Calls(Primitives):
    def library(self, name: str, *arguments: Value) -> Value:
        return self.call_function(NAMED[name], arguments, {})

    def call(self, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value] = {}) -> Value:
        def of(each: Value) -> Value:
            content = content_of(each)
            if isinstance(content, Closure):
                return self.call_closure(content, arguments, keywords)
            if isinstance(content, Method):
                return self._call_method(content, arguments, keywords)
            if isinstance(each.type, OneOf):
                return self.by_group(each, id, lambda one: self._call_constant(one.known, arguments, keywords))
            member = member_of(each.type.cls, "__call__") if hasattr(each.type, "cls") else None
            if not is_translatable(member):
                raise self.refusal(each, "cannot be called")
            return self.call_function(member, [each, *arguments], keywords)

        if any(each.type is NEVER for each in (*arguments, *keywords.values())):
            return NO_VALUE
        return self.split(of, callee)

    def _call_constant(self, callee: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        if wrapped := self._unwrapped(callee):
            function, before, given = wrapped
            given = {name: self.constant(each) for name, each in given.items()} | dict(keywords)
            return self.call(self.constant(function), [*map(self.constant, before), *arguments], given)
        if inspect.isbuiltin(callee) and isinstance(callee.__self__, str | tuple | list | dict | set | frozenset):
            return self._constant_method(self.constant(callee.__self__), callee.__name__, arguments, keywords)
        if getattr(callee, MARK, None) == FOLDED:
            return self._fold_freely(callee, arguments, keywords)
        if (
            (inspect.isbuiltin(callee) or isinstance(callee, type))
            and callee in _PURE
            and (found := self._fold_call(_answer, callee, arguments, keywords))
        ):
            return found
        if handler := _look_up(HANDLERS, callee):
            try:
                _signature(handler).bind(self, *arguments, **keywords)
            except TypeError:
                raise UnsupportedError(f"compiled code does not know this way to call {callee.__name__}.") from None
            return handler(self, *arguments, **keywords) or self.constant(None)
        callee = stand_in_for(callee) or callee
        if isinstance(callee, type) and not is_foreign(callee):
            return self.construct(callee, arguments, keywords)
        if is_translatable(callee):
            return self.call_function(callee, arguments, keywords)
        if not inspect.isroutine(callee) and is_translatable(member_of(type(callee), "__call__")):
            return self.call_function(type(callee).__call__, [self.constant(callee), *arguments], keywords)
        raise _cannot_call(callee)

    def _unwrapped(self, callee: Any) -> tuple[Any, Sequence[Any], Mapping[str, Any]] | None:
        """A function, and the arguments that go with it."""
        if isinstance(callee, types.GenericAlias):
            return callee.__origin__, (), {}
        if isinstance(callee, Strategy):
            return next(iter(callee.functions.values())), (), callee.given
        if isinstance(callee, functools.partial):
            return callee.func, callee.args, callee.keywords
        if inspect.ismethod(callee) and not is_foreign(callee):
            return callee.__func__, [callee.__self__], {}
        if isinstance(callee, operator.itemgetter | operator.attrgetter):
            how = operator.getitem if isinstance(callee, operator.itemgetter) else getattr
            return NAMED["picked"], [how, callee.__reduce__()[1]], {}
        inner = getattr(callee, "py_func", None) or (hasattr(callee, "cache_info") and callee.__wrapped__)
        return (inner, (), {}) if inner else None

    def _fold_freely(self, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        def of(*values: Value) -> Value:
            found = self.fold(_answer, self.constant(function), self.constant(tuple(keywords)), *values)
            if found is None and any(each.type is TEXT for each in values):
                raise self.refusal(Value(TEXT), "")
            if found is None:
                raise UnsupportedError(
                    "a name or another constant is needed here, and this is made in play.", "Write it out."
                )
            return found

        return self.split(of, *arguments, *keywords.values())

    def _fold_call(
        self, how: Callable[..., Any], callee: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value | None:
        """Unless the answer is something new that the rules could go on to change."""
        values = [self.constant(callee), self.constant(tuple(keywords)), *arguments, *keywords.values()]
        if math.prod(len(self.candidates(each) or ()) for each in values) > _MOST_FOLDED:
            return None
        answers = self.answers(how, *values)
        is_new = callee not in ("get", "split", min, max)
        if answers is None or (is_new and any(isinstance(each, MUTABLE) for each in answers)):
            return None
        return self.fold(how, *values)

    def _call_method(self, method: Method, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        owner, name = method.owner, method.name
        if method.function is object.__init__:
            return self.constant(None)
        if method.function:
            return self.call(self.constant(method.function), [owner, *arguments], keywords)
        if isinstance(owner.type, OneOf):
            group_of = lambda each: each if isinstance(each, type) else type(each)  # noqa: E731
            return self.by_group(owner, group_of, lambda group: self._constant_method(group, name, arguments, keywords))
        if isinstance(owner.type, Tuple) and name == "_replace" and keywords.keys() <= set(owner.type.names):
            parts = zip(owner.type.names, self.parts(owner), strict=True)
            return tuple_of([keywords.get(field, part) for field, part in parts], owner.type.cls)
        if owner.type is TEXT and name in _FORMATTING:
            return self._formatted(name, arguments)
        kind = {Array: "array", Number: "number", Tuple: "sequence"}.get(type(owner.type), "")
        if (kind, name) not in METHODS:
            raise self.refusal(owner, f"has no .{name}")
        return self.call(self.constant(METHODS[kind, name]), [owner, *arguments], keywords)

    def _constant_method(
        self, owner: Value, name: str, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        first = (self.candidates(owner) or [])[0]
        found = self.facts.answer(getattr, first, name)
        function = getattr(found, "__func__", None)
        if function and not is_foreign(function):
            return self.call(self.constant(function), [owner, *arguments], keywords)
        if not inspect.isroutine(found):
            return self.call(self.folded(getattr, owner, self.constant(name)), arguments, keywords)
        if isinstance(first, type) and (stand_in := stand_in_for((first, name))):
            return self.call_function(stand_in, arguments, keywords)
        if not isinstance(first, str | int | float | tuple | range | frozenset | Mapping | list | set):
            raise _cannot_call(found)
        if name in _CHANGING:
            raise UnsupportedError(*CHANGES_CONSTANT)
        if name == "get" and arguments:
            self.check_key(owner, arguments[0])
        if folded := self._fold_call(_method_answer, name, [owner, *arguments], keywords):
            return folded
        if isinstance(first, str) and name in _FORMATTING:
            return self._formatted(name, arguments)
        kind = (
            "mapping" if isinstance(first, Mapping) else "sequence" if isinstance(first, tuple | list | range) else ""
        )
        if (kind, name) in METHODS:
            return self.call_function(METHODS[kind, name], [owner, *arguments], keywords)
        if not isinstance(first, Mapping | list | set | frozenset):
            raise UnsupportedError(f"compiled code has .{name} only with constant arguments.")
        return self.call(self.attribute(self.library("thawed", owner), name), arguments, keywords)

    def _formatted(self, name: str, arguments: Sequence[Value]) -> Value:
        if name == "join" and arguments and not arguments[0].type.is_storable:
            self.iterate(arguments[0], lambda _item: None)  # The generator may roll dice.
        return Value(TEXT)


def _cannot_call(callee: Any) -> Exception:
    if not callable(callee):
        return RaisesError(f"TypeError: {repr(callee)[:60]} cannot be called.")
    name = getattr(callee, "__name__", type(callee).__name__)
    if inspect.isfunction(callee) and not is_foreign(callee) and syntax_of(callee) is None:
        return UnsupportedError(f"the source of {name} cannot be found.", "Put it in a file.")
    owner = getattr(callee, "__self__", None)
    module = str(getattr(callee, "__module__", None) or type(callee if owner is None else owner).__module__)
    cure = (
        _CURES["random"]
        if "random" in module
        else _CURES.get(name, "Write it out with a loop, or work it out at the top of the file.")
    )
    library = module.partition(".")[0].strip("_")
    return UnsupportedError(f"compiled code has no {name if library == 'builtins' else f'{library}.{name}'}.", cure)
