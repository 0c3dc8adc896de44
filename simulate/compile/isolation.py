"""Keeps plain games apart, so that each depends on nothing but its number.

Whatever a game changes outside its own variables is put back when it ends. Only memos last, since some take minutes
to fill, and an audit checks that they change no game.
"""

import ast
import contextlib
import random
import threading
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from tabletop_balance.simulate.compile.contents import Contents, Variable, parts_of
from tabletop_balance.simulate.compile.instrumenting import instrumented
from tabletop_balance.simulate.compile.reach import BY_ANY_NAME, Reach, names_in, public
from tabletop_balance.simulate.compile.source import code_of, syntax_of
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.strategy import place_of

Result = TypeVar("Result")

# Held while a designer's code plays. Whoever else holds it finds that code and its constants as they were written.
AT_REST = threading.RLock()
_warm: dict[object, Contents] = {}  # The memos of the table that was played last.


class Isolation:
    def __init__(self, roots: Iterable[object], table: object) -> None:
        """`table` stands for the table's size and settings. A memo's answers may hold for these only."""
        with AT_REST:
            reach = Reach(*roots)
            self._codes = [(each, instrumented(each)) for each in reach.functions]
        self.constants, self.functions = reach.objects, reach.functions
        self._generators = _generators(reach)
        memos = {name: function for function in reach.functions for name in _memo_names(function)}
        self._fleeting: list[Any] = []
        self._lasting: list[tuple[Any, Callable[..., Any]]] = []  # Each with the function that fills it.
        for name, part in _named_parts(reach):
            if name in memos and isinstance(part, dict | Variable):
                self._lasting.append((part, memos[name]))
            else:
                self._fleeting.append(part)
        self._caches = [each.value for each in reach.caches]
        held = [part.owner if isinstance(part, Variable) else part for part, _ in self._lasting]
        self._table = table, *map(id, (*held, *self._caches))
        self._before = self._cold = Contents(())
        self._thread: int | None = None  # The one that is playing.
        self._undo = contextlib.ExitStack()
        self._reference: list[object] = []
        self._games = self._next_audit = 0

    @contextlib.contextmanager
    def playing(self) -> Iterator[None]:
        """Surrounds any number of games, and leaves everything as it was found."""
        if self._thread == threading.get_ident():
            yield
            return
        self._enter()
        try:
            yield
        finally:
            self._leave()

    def play(self, seed: int, game: Callable[..., Result], *arguments: object) -> Result:
        """Plays one game. `seed` is for the `random` module and the like."""
        if self._thread != threading.get_ident():
            with self.playing():
                return self.play(seed, game, *arguments)
        self.reseed(seed)
        self._games += 1
        try:
            return game(*arguments)
        finally:
            self._before.restore()

    @property
    def has_own_luck(self) -> bool:
        """Whether the code may draw from the `random` module or the like."""
        return bool(self._generators)

    def reseed(self, seed: int) -> None:
        for number, generator in enumerate(self._generators):
            _seed(generator, seed * len(self._generators) + number)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Within a game, lets other games play. Afterwards this one finds everything as it left it."""
        if self._thread != threading.get_ident():
            yield
            return
        so_far, luck = Contents(self._fleeting), list(map(_state_keeper, self._generators))
        self._before.restore()
        self._leave()
        try:
            yield
        finally:
            self._enter()
            so_far.restore()
            for put_back in luck:
                put_back()

    def _enter(self) -> None:
        AT_REST.acquire()
        self._thread, undo = threading.get_ident(), self._undo
        undo.callback(AT_REST.release)
        for function, watched in self._codes:
            undo.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = watched
        for generator in self._generators:
            undo.callback(_state_keeper(generator))
        if self._lasting or self._caches:
            memos = [part for part, _ in self._lasting]
            self._cold = Contents(memos)
            if self._table in _warm:
                _warm[self._table].restore()
            else:
                self.forget()
            undo.callback(self._cold.restore)
            undo.callback(lambda: _warm.update({self._table: Contents(memos)}))
        self._before = Contents(self._fleeting)

    def _leave(self) -> None:
        self._thread = None
        self._undo.pop_all().close()

    def forget(self) -> None:
        """While playing, empties the memos."""
        _warm.clear()
        self._cold.restore()
        for cache in self._caches:
            cache.cache_clear()

    def audit(self, outcome: Callable[[], object]) -> None:
        """`outcome` plays the same game each time, and must say the same. It is asked ever more seldom."""
        if not (self._lasting or self._caches) or self._games < self._next_audit:
            return
        with self.playing():
            self._reference = self._reference or [outcome()]
            if [outcome()] != self._reference:
                raise self._blame(outcome)
            self._next_audit = 4 * self._games

    def _blame(self, outcome: Callable[[], object]) -> BalanceError:
        """Forgets one memo after another, until the game is as it was."""
        forgetters = [(cache.cache_clear, cache.__wrapped__) for cache in self._caches]
        forgetters += [(self._cold.restore, function) for _, function in self._lasting[:1]]
        culprit = forgetters[0][1]
        for forget, function in forgetters:
            forget()
            if [outcome()] == self._reference:
                culprit = function
                break
        return BalanceError(
            f"{place_of(culprit)}: what {culprit.__name__} remembers from one game changes the next. Copy its answer "
            "before changing it, as in list(...), and let the answer depend on nothing but the arguments. Or take "
            "its cache away."
        )


@contextlib.contextmanager
def unchanged(function: Callable[..., Any]) -> Iterator[None]:
    """Afterwards, all that the function reaches is as it was."""
    with AT_REST:
        before = Contents(part for _, part in _named_parts(Reach(function)))
        try:
            yield
        finally:
            before.restore()


def _named_parts(reach: Reach) -> Iterator[tuple[str, Any]]:
    """Every place that a game might change, with the name by which the code knows it."""
    for found in reach.changeable:
        yield from ((found.name if part is found.value else "", part) for part in parts_of(found.value))
    attributes = {name for each in reach.functions for name in names_in(code_of(each), "STORE_ATTR", "DELETE_ATTR")}
    for module in reach.modules:
        yield from ((name, Variable(vars(module), name)) for name in sorted(attributes))
    for function in reach.functions:
        code, scope = code_of(function), function.__globals__
        stored = names_in(code, "STORE_GLOBAL", "DELETE_GLOBAL")
        stored |= public(scope) if names_in(code, "LOAD_GLOBAL") & BY_ANY_NAME else set()
        yield from ((name, Variable(scope, name)) for name in sorted(stored))
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        yield from ((name, Variable(cell, name)) for name, cell in cells if name in names_in(code, "STORE_DEREF"))


def _memo_names(function: types.FunctionType) -> set[str]:
    """The dicts in which a function looks for its answer before it works it out, and what it makes only if None."""
    tree = syntax_of(function)
    nodes = list(ast.walk(tree)) if tree else []
    returned = {ast.unparse(node.value) for node in nodes if isinstance(node, ast.Return) and node.value}
    looked_in, stored, lazy = set(), set(), set()
    for node in nodes:
        match node:
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[memo]):
                looked_in.add(ast.unparse(memo))
            case ast.Call(func=ast.Attribute(value=memo, attr="get"), args=[_]):
                looked_in.add(ast.unparse(memo))
            case ast.Try(body=[ast.Return(value=ast.Subscript(value=memo))]):
                looked_in.add(ast.unparse(memo))
            case ast.Assign(targets=targets, value=value) if returned & set(map(ast.unparse, [*targets, value])):
                stored |= {ast.unparse(each.value) for each in targets if isinstance(each, ast.Subscript)}
            case ast.If(test=ast.Compare(left=ast.Name(id=name), ops=[ast.Is()], comparators=[ast.Constant(None)])):
                lazy |= {name} & returned
    lazy &= names_in(code_of(function), "STORE_GLOBAL")
    return lazy | {each.rpartition(".")[2] for each in looked_in & stored}


def _generators(reach: Reach) -> list[Any]:
    """Those behind the functions of `random` and `np.random` too, if the code may call them."""
    found = list(reach.generators)
    if found or "random" in reach.libraries or reach.names & {"random", "default_rng", "RandomState", "sample", "rvs"}:
        found.append(random.random.__self__)  # type: ignore[attr-defined]
    uses_numpy = any(name.partition(".")[0] in ("numpy", "scipy") for name in reach.libraries)
    if "numpy.random" in reach.libraries or (uses_numpy and "random" in reach.names) or reach.names & {"sample", "rvs"}:
        found.append(np.random.shuffle.__self__)  # type: ignore[attr-defined]
    return list({id(each): each for each in found}.values())


def _seed(generator: Any, seed: int) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = type(generator.bit_generator)(seed).state
    else:
        generator.seed(seed if isinstance(generator, random.Random) else [seed >> 32 & 0xFFFFFFFF, seed & 0xFFFFFFFF])


def _state_keeper(generator: Any) -> Callable[[], None]:
    """What puts it back as it is now, since a notebook has its own use for it."""
    if isinstance(generator, np.random.Generator):
        state = generator.bit_generator.state
        return lambda: setattr(generator.bit_generator, "state", state)
    if isinstance(generator, random.Random):
        numbers = generator.getstate()
        return lambda: generator.setstate(numbers)
    legacy = generator.get_state()
    return lambda: generator.set_state(legacy)
