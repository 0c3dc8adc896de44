"""Decisions that a game asks for, and the strategies that answer them."""

import dataclasses
import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, overload

from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.options import number

Number = bool | int | float
Label = str | Callable[[Mapping[str, Number]], str]  # A plain name, which may depend on the parameters.
TableBuilder = Callable[[int, Mapping[str, Any]], Any]


@dataclass(frozen=True)
class Strategy:
    """A way to play: a function for one or more decisions, with values for their keyword parameters."""

    name: str
    summary: str
    game: str
    role: str
    functions: Mapping[str, Callable[..., Any]]
    defaults: Mapping[str, Number]
    given: Mapping[str, Number] = field(default_factory=dict)
    base: "str | Strategy | None" = None
    table: TableBuilder | None = None
    # The rest is set for built-in strategies only.
    label: Label = ""
    traits: frozenset[str] = frozenset()
    limits: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def using(self, **parameters: object) -> "Strategy":
        """The same strategy with other values for its parameters."""
        given = dict(self.given)
        for typed, value in parameters.items():
            name = find_name(typed, self.defaults, f"{self.name} parameter")
            given[name] = self._checked(name, value)
        return dataclasses.replace(self, given={name: given[name] for name in self.defaults if name in given})

    def __call__(self, *arguments: Any, **parameters: Any) -> Any:
        """Calls the plain function, so that one strategy can build on another."""
        return next(iter(self.functions.values()))(*arguments, **{**self.given, **parameters})

    def _checked(self, name: str, typed: object) -> Number:
        default, (low, high) = self.defaults[name], self.limits.get(name, (-1e18, 1e18))
        value = number({"true": 1, "on": 1, "false": 0, "off": 0}.get(str(typed).lower(), typed))
        if isinstance(default, bool):
            if value not in (0, 1):
                raise BalanceError(f'{self.name}: {name} is on or off, not "{typed}".')
            return bool(value)
        if value is None:
            raise BalanceError(f'{self.name}: {name} must be a number, not "{typed}".')
        if not low <= value <= high:
            problem = "cannot be negative" if value < 0 <= low else "is out of range"
            raise BalanceError(f"{self.name}: {name}={typed} {problem}. Use a number from {low:,.0f} to {high:,.0f}.")
        return int(value) if isinstance(default, int) and value == int(value) else float(value)


@dataclass(frozen=True)
class Decision:
    """Something a player decides. Use it as a decorator on `function(view, option, **parameters)`."""

    game: str
    name: str
    role: str
    view: type
    options: tuple[str, ...] = ()  # Their names, where the game is a designer's own.
    on_use: Callable[[Strategy], None] | None = field(default=None, compare=False)

    @overload
    def __call__(self, function: Callable[..., Any], /) -> Strategy: ...

    @overload
    def __call__(
        self, /, *, base: str | Strategy | None = None, table: TableBuilder | None = None
    ) -> Callable[[Callable[..., Any]], Strategy]: ...

    def __call__(
        self,
        function: Callable[..., Any] | None = None,
        /,
        *,
        base: str | Strategy | None = None,
        table: TableBuilder | None = None,
    ) -> Strategy | Callable[[Callable[..., Any]], Strategy]:
        def decorate(function: Callable[..., Any]) -> Strategy:
            function = getattr(function, "py_func", function)
            defaults = _defaults(function, ("view", "option", "table")[: 3 if table else 2])
            summary = (inspect.getdoc(function) or "").split("\n")[0]
            functions = {self.name: function}
            strategy = Strategy(function.__name__, summary, self.game, self.role, functions, defaults, {}, base, table)
            if self.on_use:
                self.on_use(strategy)
            return strategy

        return decorate if function is None else decorate(function)


def field_kinds(view: Any) -> list[str]:
    """For each field of a NamedTuple class: `int`, `float`, `bool`, or anything else for a sequence."""
    notes = (view.__annotations__[name] for name in view._fields)
    return [str(getattr(note, "__forward_arg__", getattr(note, "__name__", note))) for note in notes]


def place_of(function: Callable[..., Any]) -> str:
    return f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}"


def _defaults(function: Callable[..., Any], leading: tuple[str, ...]) -> dict[str, Number]:
    if not inspect.isfunction(function):
        raise BalanceError(f"a strategy must be a plain function, not {type(function).__name__}.")
    parameters = list(inspect.signature(function).parameters.values())
    extra = parameters[len(leading) :]
    numeric = all(isinstance(each.default, Number) and math.isfinite(each.default) for each in extra)
    if len(parameters) < len(leading) or not numeric:
        shape = f"def {function.__name__}({', '.join(leading)}, lean=2.0)"
        raise BalanceError(
            f"{place_of(function)}: a strategy takes {' and '.join(leading)}, then only parameters whose defaults "
            f"are numbers, such as `{shape}`."
        )
    return {each.name: each.default for each in extra}
