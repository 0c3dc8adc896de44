"""A game's settings: what each means, and how typed text becomes its value. Values are plain JSON data."""

import collections
import functools
import keyword
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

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
    def layout(self) -> tuple[tuple[str, str], ...]: ...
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

    @property
    def domain(self) -> Domain:
        return self.parse.domain if isinstance(self.parse, Bounded) else Domain()


@dataclass(frozen=True)
class RuleField:
    """One attribute of the `rules` that a designer's code reads: a number, or a tuple of them."""

    name: str
    kind: type
    options: tuple[str, ...]  # If it is a number and has several, each is for one table size.
    is_tuple: bool
    sheet: SheetOfCards | None = None  # If it is neither, but a sheet's cards.

    @property
    def shape(self) -> tuple[str, object, bool]:
        return self.name, self.sheet.layout if self.sheet else self.kind.__name__, self.is_tuple

    def value(self, rules: Rules, players: int) -> object:
        """A rule that has no effect at this table reads as 0."""
        if self.sheet:
            return self.sheet.cards(rules[self.name], players)
        if self.is_tuple:
            return tuple(self.kind(rules[name] or 0) for name in self.options)
        return self.kind(next((rules[name] for name in self.options if rules[name] is not None), 0))


def rule_fields(options: Sequence[Option]) -> tuple[RuleField, ...]:
    """The options that are numbers, switches or sheets. `die.Otter` and `die.Seal` make the one field `die`."""
    families: dict[str, list[Option]] = {}
    for option in options:
        name = option.name.partition(".")[0]
        if isinstance(option.default, int | float) and name.isidentifier() and not keyword.iskeyword(name):
            families.setdefault(name, []).append(option)
    fields = []
    for name, family in families.items():
        members = [each for each in family if each.name != name] or family
        kinds = {type(each.default) for each in members}
        kind = bool if kinds == {bool} else int if kinds <= {bool, int} else float
        is_tuple = members[0].name != name and not members[0].players
        fields.append(RuleField(name, kind, tuple(each.name for each in members), is_tuple))
    sheets = (RuleField(each.name, int, (each.name,), False, each.sheet) for each in options if each.sheet)
    return *fields, *sheets


@functools.cache
def rules_class(fields: tuple[RuleField, ...]) -> Any:
    return collections.namedtuple("Rules", [*(field.name for field in fields), "players"])


def rules_tuple(fields: tuple[RuleField, ...], players: int, rules: Rules) -> tuple[Any, ...]:
    """The `rules` that a designer's code reads."""
    values: tuple[Any, ...] = rules_class(fields)(*(field.value(rules, players) for field in fields), players)
    return values


def rule_numbers(values: tuple[Any, ...]) -> list[Any]:
    """The same in one row, as compiled code reads them. Cards count as their address, so keep `values`."""
    flat = [each for value in values for each in (value if isinstance(value, tuple) else [value])]
    return [getattr(each, "_address", each) for each in flat]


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
    return Bounded(lambda typed, _: find_name("off" if typed is False else typed, names, what), domain)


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


def wholes(low: int, high: int, lengths: range) -> Parser:
    def parse(typed: object, _: Path) -> list[int]:
        parts = [] if typed == "none" else items(typed)
        if len(parts) not in lengths:
            count = f"{lengths[0]}" if len(lengths) == 1 else f"up to {lengths[-1]}"
            raise BalanceError(f'"{typed}" should be {count} numbers parted by slashes, such as 1/2/3.')
        return [whole_number(part, low, high) for part in parts]

    return Bounded(parse, Domain((low, high), lengths=lengths))


def shown(value: Any) -> Any:
    """A value as it is typed and shown. A file's content is a dict, shown by its `file`."""
    if isinstance(value, dict):
        edits = ", ".join(f"{cell}={shown(new)}" for cell, new in value.get("edits", {}).items())
        return f"{value['file']} with {edits}" if edits else value["file"]
    if isinstance(value, list):
        return "/".join(map(str, value)) or "none"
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
