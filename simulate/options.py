"""A game's settings: what each means, and how typed text becomes its value. Values are plain JSON data."""

import collections
import enum
import functools
import keyword
import math
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Protocol

from tabletop_balance.simulate.errors import BalanceError, find_name

PRINTED, ASSUMED, WHAT_IF = "printed", "assumed", "what-if"

# Takes what the user gave, and the folder that relative paths start from.
Parser = Callable[[Any, Path], Any]
Rules = Mapping[str, Any]  # Each option's value, by its name.


@dataclass(frozen=True)
class Domain:
    """What a setting accepts, as far as a slider or a list can offer it."""

    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    lengths: range | None = None  # If it is a list of such numbers or names.


@dataclass(frozen=True)
class Bounded:
    """A parser that knows its domain."""

    read: Parser
    domain: Domain

    def __call__(self, typed: Any, folder: Path) -> Any:
        return self.read(typed, folder)


class SheetOfCards(Protocol):
    """A setting that is a sheet, whose cells are settings too. spreadsheets/cards.py explains each method."""

    @property
    def columns(self) -> tuple[object, ...]: ...
    def check(self, value: Mapping[str, Any]) -> None: ...
    def cards(self, value: Mapping[str, Any], players: int) -> object: ...
    def cells(self, value: Mapping[str, Any]) -> dict[str, Any]: ...
    def read_cell(self, key: str, typed: object, value: Mapping[str, Any]) -> tuple[str, Any]: ...
    def edited(self, value: Mapping[str, Any], cells: Mapping[str, Any]) -> Mapping[str, Any]: ...


@dataclass(frozen=True)
class Option:
    name: str
    default: Any
    parse: Parser
    origin: str
    help: str
    follows: str | None = None  # Unless set, it has this other option's value.
    needs: tuple[str, Any] | None = None  # It has no effect unless this other option has this value.
    insists: bool = False  # Setting it in a run where it never has an effect is an error, not a warning.
    seat: int | None = None  # It has no effect at a table without this seat.
    players: int | None = None  # It has no effect at a table of another size.
    limits: tuple[float, float] | None = None  # The range that the designer allows.
    sheet: SheetOfCards | None = None
    character: str | None = None  # It has no effect unless this character is in the box.
    # Its place in a setting that is a dict, or () if that is none. With None, rules read it only if it is a number.
    keys: tuple[Hashable, ...] | None = None
    is_by_character: bool = False  # Whether its last key is a character.
    reader: Callable[[Any], object] | None = None  # Gives what the rules read in the place of its value.

    @property
    def for_all_sizes(self) -> str:
        """The name that sets it at every table size at once."""
        return self.name.rpartition(".")[0] if self.players else self.name

    @property
    def domain(self) -> Domain:
        return self.parse.domain if isinstance(self.parse, Bounded) else Domain()


def name_of(thing: object) -> str:
    """A word as it is, or the name of an option, a kind or an enum's member."""
    return thing.name if isinstance(thing, enum.Enum) else str(thing)


class ByName(dict[Hashable, Any]):
    """A setting that is a dict, which no game can change."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise BalanceError("a setting cannot be changed during a game. Change a copy, made with dict(...)")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # So `copy.deepcopy` gives one that can be changed.


@dataclass(frozen=True, eq=False)
class RuleField:
    """One attribute of the `rules` that a designer's code reads, and the options that make it up."""

    name: str
    options: tuple[Option, ...]

    @property
    def sheet(self) -> SheetOfCards | None:
        return self.options[0].sheet

    @property
    def kind(self) -> type:
        """Of all its numbers."""
        kinds = {type(each.default) for each in self.options}
        return bool if kinds == {bool} else float if float in kinds else int

    @property
    def is_tuple(self) -> bool:
        """As options such as `start.1` and `start.2` make, which have no keys."""
        return self.options[0].for_all_sizes != self.name and not self.options[0].keys

    @property
    def shape(self) -> tuple[object, ...]:
        """All that stays the same whatever the settings are."""
        if self.sheet:
            return self.name, type(self.sheet).__name__, repr(self.sheet.columns)
        return self.name, *((each.name, type(each.default).__name__) for each in self.options)

    def value(self, rules: Rules, players: int) -> object:
        if self.sheet:
            return self.sheet.cards(rules[self.name], players)
        options = [each for each in self.options if each.players in (None, players)]
        if not self.is_tuple:
            return _nested(options, rules, 0)
        values = [_read(each, rules) for each in options]
        return tuple(map(self.kind, values) if all(isinstance(each, int | float) for each in values) else values)


def _nested(options: Sequence[Option], rules: Rules, depth: int) -> object:
    if depth == len(options[0].keys or ()):
        return _read(options[0], rules)
    branches: dict[Hashable, list[Option]] = {}
    for option in options:
        branches.setdefault((option.keys or ())[depth], []).append(option)
    values = {key: _nested(branch, rules, depth + 1) for key, branch in branches.items()}
    if options[0].is_by_character and all(isinstance(each, int | float) for each in values.values()):
        import numpy as np  # Here, so that `balance --help` starts at once.

        from tabletop_balance.simulate.compile.intrinsics import labelled, read_only

        return labelled(read_only(np.array(list(values.values()))), (tuple(values),))  # A character is a number too.
    return ByName(values)


def _read(option: Option, rules: Rules) -> object:
    """Where it has no effect, a number reads as 0, and anything else as its default."""
    value, is_number = rules[option.name], isinstance(option.default, int | float)
    if option.reader:
        return option.reader(option.default if value is None else value)
    if is_number:
        return type(option.default)(value or 0)
    value = option.default if value is None else value
    return tuple(value) if isinstance(value, list) else value


def rule_fields(options: Sequence[Option]) -> tuple[RuleField, ...]:
    """`die.Otter` and `die.Seal` make the one field `die`."""
    families: dict[str, list[Option]] = {}
    for option in options:
        name = option.name.partition(".")[0]
        is_read = option.keys is not None or option.sheet or isinstance(option.default, int | float)
        if is_read and name.isidentifier() and not keyword.iskeyword(name):
            families.setdefault(name, []).append(option)
    return tuple(
        RuleField(name, tuple([each for each in family if each.name != name] or family))
        for name, family in families.items()
    )


def rules_class(fields: Sequence[RuleField]) -> Any:
    return _named_tuple((*(field.name for field in fields), "players"))


@functools.cache
def _named_tuple(names: tuple[str, ...]) -> Any:
    return collections.namedtuple("Rules", names)


def rules_tuple(fields: tuple[RuleField, ...], players: int, rules: Rules) -> tuple[Any, ...]:
    """The `rules` that a designer's code reads."""
    values: tuple[Any, ...] = rules_class(fields)(*(field.value(rules, players) for field in fields), players)
    return values


def number(typed: object) -> int | float | None:
    """The finite number that `typed` spells, as an int where it is whole."""
    try:
        return int(str(typed))
    except ValueError:
        try:
            value = float(str(typed))
        except ValueError:
            return None
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() else value


def whole_number(typed: object, low: int, high: int) -> int:
    value = number(typed)
    if not isinstance(value, int) or not low <= value <= high:
        raise BalanceError(f'"{typed}" is not a whole number from {low:,} to {high:,}.')
    return value


def real_number(typed: object, low: float, high: float) -> float:
    value = number(typed)
    if value is None or not low <= value <= high:
        fix = " Write a decimal with a point, and list several one by one." * (value is None)
        raise BalanceError(f'"{typed}" is not a number from {low:,.10g} to {high:,.10g}.{fix}')
    return float(value)


def whole(low: int, high: int) -> Parser:
    return Bounded(lambda typed, _: whole_number(typed, low, high), Domain((low, high)))


def real(low: float, high: float) -> Parser:
    return Bounded(lambda typed, _: real_number(typed, low, high), Domain((low, high)))


def choice(names: Sequence[str], what: str = "value") -> Parser:
    domain = Domain(choices=tuple(names))
    return Bounded(lambda typed, _: find_name(shown(typed) if isinstance(typed, bool) else typed, names, what), domain)


def switch(typed: object, _: Path) -> bool:
    spellings = {
        "on": True,
        "off": False,
        "true": True,
        "false": False,
        "yes": True,
        "no": False,
        "1": True,
        "0": False,
    }
    return spellings[find_name(typed, spellings, "value")]


def items(typed: object) -> list[Any]:
    """The parts of a list, which the command line writes with slashes."""
    return list(typed) if isinstance(typed, list | tuple) else [part.strip() for part in str(typed).split("/")]


def several(each: Parser, lengths: range) -> Parser:
    """A list of what the parser `each` reads."""
    domain = each.domain if isinstance(each, Bounded) else Domain()
    things, example = ("names", "/".join(domain.choices[:3])) if domain.choices else ("numbers", "1/2/3")

    def parse(typed: object, folder: Path) -> list[Any]:
        parts = [] if isinstance(typed, str) and typed == "none" else items(typed)
        if len(parts) not in lengths:
            count = (
                f"{lengths[0]}"
                if len(lengths) == 1
                else f"1 to {lengths[-1]}"
                if lengths[0]
                else f"up to {lengths[-1]}"
            )
            raise BalanceError(f'"{typed}" should be {count} {things} parted by slashes, such as {example}.')
        return [each(part, folder) for part in parts]

    return Bounded(parse, Domain(domain.bounds, lengths=lengths))


def wholes(low: int, high: int, lengths: range) -> Parser:
    return several(whole(low, high), lengths)


def shown(value: Any) -> Any:
    """A value as it is typed and shown. A file's content is a dict, shown by its `file`."""
    if isinstance(value, dict):
        edits = ", ".join(f"{cell}={shown(new)}" for cell, new in value.get("edits", {}).items())
        return f"{value['file']} with {edits}" if edits else value["file"]
    if isinstance(value, list):
        return "/".join(str(shown(each)) for each in value) or "none"
    if isinstance(value, bool):
        return "on" if value else "off"
    return int(value) if isinstance(value, float) and value.is_integer() else value


def essence(value: Any) -> Any:
    """What matters about a value: a file's content and not its name."""
    return value["content"] if isinstance(value, dict) else value


def expand_range(typed: object, most: int) -> list[Any]:
    """`4..6` as 4, 5, 6. Anything else stands for itself."""
    ends = re.fullmatch(r"\s*(-?\d{1,18})\s*\.\.\s*(-?\d{1,18})\s*", typed) if isinstance(typed, str) else None
    if not ends:
        return [typed]
    first, last = int(ends[1]), int(ends[2])
    if first > last:
        raise BalanceError(f'the range "{typed}" is empty. Write the smaller number first: {last}..{first}.')
    if last - first >= most:
        raise BalanceError(f'the range "{typed}" has {last - first + 1:,} values, and the limit is {most:,}.')
    return list(range(first, last + 1))
