"""Decisions that a game asks for, and the strategies that answer them."""

import dataclasses
import inspect
import math
import numbers
import sys
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np

from tabletop_balance.simulate.compile.source import SOURCE_NAME, keep_text
from tabletop_balance.simulate.errors import BalanceError, find_name, warn
from tabletop_balance.simulate.options import number

# Vector loops add weights in 32-bit floats, which these limits keep exact enough.
WEIGHT_RANGE = 1e-20, 1e30

# Set while a file of strategies is loaded for a game. They do not join the game's own.
IS_GUEST = ContextVar("is_guest", default=False)

Number = bool | int | float
Label = str | Callable[[Mapping[str, Number]], str]  # A plain name, which may depend on the parameters.
TableBuilder = Callable[[int, Mapping[str, object]], object]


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
    takes_highest: frozenset[str] = field(default=frozenset(), kw_only=True)  # The decisions that it gives scores for.
    # Where several functions share its name: the strategy that each would be alone.
    pieces: tuple["Strategy", ...] = field(default=(), kw_only=True)
    # The rest is set for built-in strategies only.
    label: Label = ""
    traits: frozenset[str] = frozenset()
    limits: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    is_branchless: bool = False  # It only reckons and reads its table, so it can be shown many games at once.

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

    def in_role(self, role: str) -> "Strategy":
        """Itself, or what its namesakes make for another role."""
        fitting = [each for each in self.pieces if each.role == role]
        if role == self.role or not fitting:
            return self
        return dataclasses.replace(_joined(fitting), name=self.name)._with_values_of(self)

    def split(self) -> list["Strategy"]:
        """One for each function of a designer's, since each has its own defaults and table."""
        return [each._with_values_of(self) for each in self.pieces if each.role == self.role] or [self]

    def _with_values_of(self, other: "Strategy") -> "Strategy":
        return self.using(**{name: value for name, value in other.given.items() if name in self.defaults})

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
            least = f"{low:g}" if 0 < low < 1 else f"{low:,.0f}"
            raise BalanceError(f"{self.name}: {name}={typed} {problem}. Use a number from {least} to {high:,.0f}.")
        return int(value) if isinstance(default, int) and value == int(value) else float(value)


@dataclass(frozen=True)
class Decision:
    """Something a player decides. Use it as a decorator on `function(view, option, **parameters)`."""

    game: str
    name: str
    role: str
    view: type
    options: tuple[str, ...] = ()  # Their names, where the game is a designer's own.
    on_use: Callable[[Strategy], Strategy] | None = field(default=None, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        """Another process declares no strategies, so it is spared the game and all of them."""
        return vars(self) | {"on_use": None}

    @overload
    def __call__(self, function: Callable[..., object], /) -> Strategy: ...

    @overload
    def __call__(
        self, /, *, base: str | Strategy | None = None, table: TableBuilder | None = None, highest: bool = False
    ) -> Callable[[Callable[..., object]], Strategy]: ...

    def __call__(
        self,
        function: Callable[..., object] | None = None,
        /,
        *,
        base: str | Strategy | None = None,
        table: TableBuilder | None = None,
        highest: bool = False,
    ) -> Strategy | Callable[[Callable[..., object]], Strategy]:
        """With `highest`, the function gives scores and not weights. Ties for the highest are drawn evenly."""

        def decorate(function: Callable[..., object]) -> Strategy:
            below = function if isinstance(function, Strategy) else None  # One decorator above another.
            function = _function_of(below) if below else getattr(function, "py_func", function)
            defaults = _defaults(function, ("view", "option", "table")[: 2 if table is None else 3])
            if not isinstance(base, str | Strategy | None):
                raise BalanceError(f'{place_of(function)}: base must be a strategy or its name, as in base="random".')
            if not (table is None or callable(table)):
                raise BalanceError(f"{place_of(function)}: table must be a function, such as build(players, rules).")
            keep_text(function)
            summary = (inspect.getdoc(function) or "").split("\n")[0]
            functions = {self.name: function}
            strategy = Strategy(function.__name__, summary, self.game, self.role, functions, defaults, {}, base, table)
            strategy = dataclasses.replace(strategy, takes_highest=frozenset(functions if highest else ()))
            if self.on_use and not IS_GUEST.get():
                return self.on_use(strategy)
            return with_namesake(below or _bound_to(strategy.name), strategy)

        return decorate if function is None else decorate(function)


def with_namesake(earlier: object, new: Strategy) -> Strategy:
    """Functions of one name for different decisions are one player."""
    if not isinstance(earlier, Strategy) or (earlier.game, earlier.name) != (new.game, new.name) or earlier.label:
        return new
    kept = []
    for piece in earlier.pieces or (earlier,):
        if piece.functions.keys() != new.functions.keys():
            kept.append(piece)
        else:
            _report_repeat(_function_of(piece), _function_of(new))
    return _joined([*kept, new])


def _joined(pieces: list[Strategy]) -> Strategy:
    last = pieces[-1]
    own = [each for each in pieces if each.role == last.role]
    bases = [each.base for each in own if each.base]
    if any(base != bases[0] for base in bases):
        raise BalanceError(f"{place_of(_function_of(last))}: {last.name} is given two different bases. Keep one.")
    return dataclasses.replace(
        last,
        summary=" ".join(dict.fromkeys(each.summary for each in own if each.summary)),
        # The latest comes first: it is the one that a call of the name reaches.
        functions={decision: function for each in own[::-1] for decision, function in each.functions.items()},
        defaults={name: value for each in own for name, value in each.defaults.items()},
        base=bases[0] if bases else None,
        takes_highest=frozenset(decision for each in own for decision in each.takes_highest),
        pieces=tuple(pieces) if len(pieces) > 1 else (),
    )


def _report_repeat(old: Callable[..., Any], new: Callable[..., Any]) -> None:
    """A notebook may define a strategy again, but within files the earlier one would be lost unseen."""
    is_loaded = SOURCE_NAME in old.__globals__ and SOURCE_NAME in new.__globals__
    is_rewritten = place_of(old) != place_of(new)
    problem = f"{place_of(new)}: {new.__name__} already makes this decision ({place_of(old)}). Give each its own name."
    if is_loaded and is_rewritten and new.__name__ == new.__qualname__:
        raise BalanceError(problem)
    file = old.__code__.co_filename
    in_one_script = is_rewritten and file == new.__code__.co_filename == new.__globals__.get("__file__")
    if (is_loaded and old is not new) or (in_one_script and new.__name__ == new.__qualname__):
        warn(problem)


def _function_of(strategy: Strategy) -> Callable[..., Any]:
    return next(iter(strategy.functions.values()))


def _bound_to(name: str) -> object:
    """What the name stands for where the decorator is used."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return frame.f_locals.get(name)


def plain_number(value: object) -> Number | None:
    """As a Python number, if it is one that compiled code can hold."""
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, numbers.Integral):
        return int(value) if -(2**63) <= int(value) < 2**63 else None
    return float(value) if isinstance(value, float) and not math.isnan(value) else None


def field_kinds(view: Any) -> list[str]:
    """For each field of a NamedTuple class: `int`, `float`, `bool`, or anything else for a sequence."""
    notes = (view.__annotations__[name] for name in view._fields)
    return [str(getattr(note, "__forward_arg__", getattr(note, "__name__", note))) for note in notes]


def place_of(function: Callable[..., Any]) -> str:
    return f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}"


def takes_rules(function: Callable[..., Any], place: int) -> bool:
    """Whether it asks for the game's settings, by a parameter `rules` with no default at this place."""
    following = list(inspect.signature(function).parameters.values())[place : place + 1]
    return any(each.name == "rules" and each.default is each.empty for each in following)


def _defaults(function: Callable[..., Any], leading: tuple[str, ...]) -> dict[str, Number]:
    if not inspect.isfunction(function):
        raise BalanceError(f"a strategy must be a plain function, not {type(function).__name__}.")
    parameters = list(inspect.signature(function).parameters.values())
    if takes_rules(function, len(leading)):
        leading += ("rules",)
    extra = {each.name: plain_number(each.default) for each in parameters[len(leading) :]}
    numeric = {name: value for name, value in extra.items() if value is not None and math.isfinite(value)}
    by_position = sum(each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD) for each in parameters)
    if by_position < len(leading) or numeric != extra:
        shape = f"def {function.__name__}({', '.join(leading)}, lean=2.0)"
        raise BalanceError(
            f"{place_of(function)}: a strategy takes {' and '.join(leading)}, then only parameters whose defaults "
            f"are numbers of at most 18 digits, such as `{shape}`. To read the settings, put `rules` before those."
        )
    return numeric
