"""Calls of functions that have source.

Most become an LLVM function for each set of argument types. Closures, generators, the library, and whatever is given
one of those, are *merged*: translated in the caller's place, with variables of their own.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tabletop_balance.simulate.compile.intrinsics import GROWING, MARK, MERGED, OUTLINED, RARE
from tabletop_balance.simulate.compile.translator.emitter import ALLOCATES, PAUSES, STOPS, WRITES, Frame
from tabletop_balance.simulate.compile.translator.library.containers import FixedDict
from tabletop_balance.simulate.compile.translator.library.natives import TRUSTED, is_library
from tabletop_balance.simulate.compile.translator.module import Function
from tabletop_balance.simulate.compile.translator.objects import Objects
from tabletop_balance.simulate.compile.translator.scopes import (
    definition_of,
    free_in,
    is_generator,
    is_ours,
    locals_of,
    nonlocals_in,
)
from tabletop_balance.simulate.compile.translator.sequences import Consumer, Stream
from tabletop_balance.simulate.compile.translator.types import NEVER, WORD_BYTES, Array, Number, OneOf, Type, join
from tabletop_balance.simulate.compile.translator.values import (
    NO_VALUE,
    RaisesError,
    UnsupportedError,
    Value,
    lazy,
    tuple_of,
)

MOST_ATTEMPTS = 40
NEVER_SETTLES = "a value here keeps changing its type, or a string keeps growing.", "Keep a list of the parts instead."
_MOST_MERGED, _DEEPEST_RECURSION = 60, 900


@dataclass(frozen=True)
class Closure:
    """A function as it is called: one from the top of a file, or one within another's `frame`."""

    node: Any
    function: Any  # The outermost, which has the globals.
    defaults: Mapping[str, Value]
    frame: Frame | None = None

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda")


def defaults_by_name(node: Any, positional: Sequence[Any], keywords: Mapping[str, Any]) -> dict[str, Any]:
    names = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
    return dict(zip(names[::-1], positional[::-1], strict=False)) | dict(keywords)


def _flavour(kind: Any) -> Any:
    """A type, as far as it is the same in every pass."""
    if isinstance(kind, Number | Array) or (isinstance(kind, OneOf) and not kind.words):
        return kind
    return getattr(kind, "cls", type(kind))


class Functions(Objects, ABC):
    @abstractmethod
    def body(self, node: Any) -> None:
        """Translates a function's statements, up to its jumps to `frame.returns`."""

    def call_function(self, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        node = definition_of(function)
        defaults = defaults_by_name(node, function.__defaults__ or (), function.__kwdefaults__ or {})
        return self.call_closure(
            Closure(node, function, {name: self.constant(each) for name, each in defaults.items()}), arguments, keywords
        )

    def call_closure(self, callee: Closure, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        given = _bound(callee, arguments, keywords, self.constant)
        if any(each.type is NEVER for each in given.values()):
            return NO_VALUE
        if is_generator(callee.node):
            return lazy(self._generator(callee, given))
        mark = None if callee.frame else getattr(callee.function, MARK, MERGED if is_library(callee.function) else None)
        if callee.frame and callee.name in free_in(callee.node) and not nonlocals_in(callee.node):
            given |= self._captured(callee)  # It calls itself, so it cannot be merged.
        elif (
            callee.frame
            or mark == MERGED
            or (callee.name == "__init__" and not mark)
            or (MERGED, callee.node) in self.facts.memo
        ):
            return self._merge(callee, given)
        if not all(each.type.is_storable for each in given.values()):
            return self._merge(callee, given)
        function = self.specialised(callee, {name: each.type for name, each in given.items()}, mark)
        return (
            self._merge(callee, given) if (MERGED, callee.node) in self.facts.memo else self._emit_call(function, given)
        )

    def _captured(self, callee: Closure) -> dict[str, Value]:
        found = {}
        for name in free_in(callee.node):
            if name != callee.name and (owner := owner_of(callee.frame, name)) and (owner, name) in self.variables:
                found[name] = self.force(self.variables[owner, name])
        return found

    def _frame_for(self, callee: Closure, path: tuple[Hashable, ...]) -> Frame:
        is_checked = self.frame.is_checked if is_library(callee.function) else not is_ours(callee.function)
        is_checked &= getattr(callee.function, MARK, None) != TRUSTED
        return Frame(callee.function, locals_of(callee.node), path, is_checked, callee.frame)

    def _generator(self, callee: Closure, given: Mapping[str, Value]) -> Stream:
        made_at, made_in = self.node, self.frame

        def run(consume: Consumer) -> None:
            self.frame, self.node = made_in, made_at
            self._merge(callee, given, consume)

        return Stream(run, len(self.loops))

    def _merge(self, callee: Closure, given: Mapping[str, Value], consume: Consumer | None = None) -> Value:
        if len(self.frame.path) > _MOST_MERGED:
            raise UnsupportedError(
                f"{callee.name} calls itself, and is a generator or is given a function.", "Use a loop and a list."
            )
        frame = self._frame_for(callee, (*self.frame.path, self.node, callee.node))
        frame.caller = (
            (self.frame, self.node)
            if is_ours(callee.function) and (frame.is_checked or self.frame.is_checked or is_library(callee.function))
            else None
        )
        outer, node, before = self.frame, self.node, self.variables
        frame.consume = consume
        try:
            found = self._run(callee, frame, given)
        finally:
            self.frame, self.node = outer, node
        self.go_on(dict(before))
        if found.type.is_storable:  # A closure may still need them.
            for name in frame.names:
                self.variables.pop((frame, name), None)
        return found

    def _run(self, callee: Closure, frame: Frame, given: Mapping[str, Value]) -> Value:
        self.frame, frame.returns, frame.first = frame, self.target(), next(iter(given.values()), None)
        self.variables = self.variables | {(frame, name): value for name, value in given.items()}
        self.body(callee.node)
        return self.land(frame.returns)

    def specialised(self, callee: Closure, parameters: Mapping[str, Type], mark: str | None = None) -> Function:
        frame = self._frame_for(callee, ())
        is_strategy = callee.function is self.strategy and not callee.frame
        key = (
            callee.function,
            callee.node,
            tuple(parameters.items()),
            frame.is_checked,
            self.is_in_strategy,
            is_strategy,
        )
        if function := self.module.functions.get(key):
            function.is_recursive |= not function.header
            return function
        name = f'@"{callee.name.encode("ascii", "replace").decode()}.{len(self.module.functions)}"'
        function = self.module.functions[key] = Function(
            name,
            self.facts.type_at(key),
            (callee.function.__code__.co_filename, callee.node.lineno),
            is_ours=is_ours(callee.function),
        )
        for _ in range(MOST_ATTEMPTS):
            function.blocks, function.callees, function.obstacles, function.effects = [], [], [], set()
            path = (tuple(map(_flavour, parameters.values())),)
            own = Frame(callee.function, frame.names | parameters.keys(), path, frame.is_checked)
            translator = type(self)(self.module, function, key, own, callee.node)
            translator.is_in_strategy, translator.strategy_node = self.is_in_strategy, is_strategy and callee.node
            header = translator.whole_function(callee, parameters, tidies=mark == RARE)
            if not translator.guessed_wrong:
                break
        else:
            function.obstacles.append(translator.here(*NEVER_SETTLES))
        is_inlined = PAUSES in function.effects or self.module.is_for_vectors
        hint = (
            " alwaysinline" * is_inlined
            + " nounwind" * (PAUSES not in function.effects)
            + " cold" * (mark in (RARE, GROWING))
            + (" noinline" if mark in (OUTLINED, RARE, GROWING) else " inlinehint") * (not is_inlined)
        )
        if mark == GROWING:
            function.effects.discard(ALLOCATES)
        function.header = f"define internal fastcc i1 {name}({header}){hint}"
        return function

    def whole_function(self, callee: Closure, parameters: Mapping[str, Type], *, tidies: bool) -> str:
        """Gives the list of parameters. One that `tidies` spares the loops that call it from freeing its memory."""
        function, frame = self.function, self.frame
        given = {name: self.value(kind, [self.name() for _ in kind.words]) for name, kind in parameters.items()}
        listed = [
            f"{kind} {word}" for each in given.values() for kind, word in zip(each.type.words, each.words, strict=True)
        ]
        if callee.frame:
            frame.names |= {callee.name}
            given[callee.name] = lazy(replace(callee, frame=frame))
        run = functools.partial(self._run, callee, frame, given)
        found = self.as_one_lap(run) if tidies else run()
        if not found.type.is_storable:
            self.facts.memo[MERGED, callee.node], found = True, NO_VALUE
        result = join(function.result, found.type)
        if function.is_recursive and result != function.result:
            self.facts.widen(self.key, result)
            self.facts.changes.count += 1
        function.result, function.answer = result, found if found.is_known and found.type == result else None
        if self.is_reachable:
            for number, (kind, word) in enumerate(zip(result.words, self.convert(found, result), strict=True)):
                at = self.offset("%result", WORD_BYTES * number)
                self.do(f"store {kind} {word}, ptr {at}, !tbaa {self.module.tag('%')}")
            self.block.end = "ret i1 false"
        self.write_exits("ret i1 true")
        function.effects |= (+self.effects).keys()
        return ", ".join(["ptr %heap", "ptr noalias %result", *listed])

    def _emit_call(self, function: Function, given: Mapping[str, Value]) -> Value:
        self.function.callees.append(function)
        if function.is_ours and function.header:
            here = self.here("")
            is_theirs = self.frame.is_checked and not self.function.is_ours
            self.function.obstacles += [
                replace(each, file=here.file, line=here.line) if is_theirs else each
                for each in function.obstacles
                if not (each.is_mistake and self.splits)
            ]
        effects = function.effects if function.header else {ALLOCATES, WRITES, STOPS}
        self.effects.update(effects - {STOPS})
        if not function.header:
            depth = self.heap("depth")
            self.require(self.emit(f"icmp slt i64 {depth}, {_DEEPEST_RECURSION}"))
            self.check_room()
            self.set_heap("depth", self.emit(f"add i64 {depth}, 1"))
        listed = (
            f", {kind} {word}"
            for each in given.values()
            for kind, word in zip(each.type.words, each.words, strict=True)
        )
        words, result = function.result.words, self.name() if function.result.words else "null"
        if words:
            self.function.blocks[0].phis.append(f"{result} = alloca [{len(words)} x i64], align {WORD_BYTES}")
        stopped = self.emit(f"call fastcc i1 {function.name}(ptr %heap, ptr {result}{''.join(listed)})")
        if not function.header:
            self.set_heap("depth", depth)
        if STOPS in effects:
            self.pass_on_stop(stopped)
        if function.header and function.answer:
            return function.answer
        places = (self.offset(result, WORD_BYTES * number) for number in range(len(words)))
        tag = self.module.tag("%")
        return self.value(
            function.result,
            [self.emit(f"load {kind}, ptr {at}, !tbaa {tag}") for kind, at in zip(words, places, strict=True)],
        )


def owner_of(frame: Frame | None, name: str) -> Frame | None:
    while frame and name not in frame.names:
        frame = frame.parent
    return frame


def _bound(
    callee: Closure, arguments: Sequence[Value], keywords: Mapping[str, Value], constant: Callable[[Any], Value]
) -> dict[str, Value]:
    """Each parameter's value, in order."""
    parameters = callee.node.args
    positional = [each.arg for each in (*parameters.posonlyargs, *parameters.args)]
    names = [*positional, *(each.arg for each in parameters.kwonlyargs)]
    given, extra = dict(zip(positional, arguments, strict=False)), arguments[len(positional) :]
    others = {name: each for name, each in keywords.items() if name not in names}
    unfit = keywords.keys() & given.keys() or (others and not parameters.kwarg)
    given = {**callee.defaults, **given, **keywords}
    if unfit or (extra and not parameters.vararg) or not given.keys() >= set(names):
        takes = f"{callee.name.strip('_')} takes {', '.join(name for name in names if name != 'self') or 'nothing'}."
        raise (
            UnsupportedError(f"when compiled, {takes}")
            if is_library(callee.function)
            else RaisesError(f"TypeError: {takes}")
        )
    rest = {parameters.vararg.arg: tuple_of(list(extra))} if parameters.vararg else {}
    if parameters.kwarg:
        parts = constant(tuple(others)), tuple_of(list(others.values()))
        rest[parameters.kwarg.arg] = tuple_of(parts, FixedDict)
    return {name: given[name] for name in names} | rest
