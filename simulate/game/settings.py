"""Reads the `settings` of `Game(...)`. Each number, list or choice of words becomes an `Option`."""

import dataclasses
import enum
import functools
import keyword
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import read_only
from tabletop_balance.simulate.errors import fold, listing
from tabletop_balance.simulate.game.declarations import RESERVED, are_names, as_real, as_whole, listed, mistake
from tabletop_balance.simulate.game.limits import LARGEST_SETTING
from tabletop_balance.simulate.options import (
    PRINTED,
    Option,
    Parser,
    choice,
    name_of,
    real,
    several,
    shown,
    switch,
    whole,
)
from tabletop_balance.simulate.strategy import Number, plain_number

MOST_VALUES, LONGEST_LIST, DEEPEST = 2000, 200, 4


@dataclass(frozen=True)
class Ranged:
    """A setting's default, with the least and the most that each number in it may be."""

    default: "Default"
    low: float
    high: float


class OneOf:
    """A setting that is one of these words. The first is its default."""

    def __init__(self, *words: str) -> None:
        self.words = words


Default = (
    float | enum.Enum | Sequence[float | enum.Enum] | Ranged | OneOf | Mapping[str, "Default"] | Mapping[int, "Default"]
)


@dataclass(frozen=True)
class _Leaf:
    """One value of a setting, and its place there."""

    keys: tuple[Hashable, ...] = ()
    players: int | None = None
    is_by_character: bool = False
    ranged: Ranged | None = None
    value: Any = None

    @property
    def numbers(self) -> list[Number]:
        return [each for each in self.entries if not isinstance(each, OneOf | enum.Enum)]

    @property
    def entries(self) -> list[Any]:
        return self.value if isinstance(self.value, list) else [self.value]

    @property
    def peers(self) -> tuple[Hashable, ...]:
        """Equal for values that stand in for each other, and so are all whole numbers or none."""
        return self.keys[:-1] if self.is_by_character else self.keys


def read_settings(settings: object, characters: Sequence[str], sizes: Sequence[int]) -> list[Option]:
    """A ready `Option` is taken as it is. The built-in games use that for their help and their own parsers."""
    if not isinstance(settings, Mapping) and (settings is not None and listed(settings) != []):
        raise mistake('settings must be a dict of names and defaults, such as {"goal": 100}.')
    options = []
    for name, given in settings.items() if isinstance(settings, Mapping) else ():
        if isinstance(given, Option):
            options.append(dataclasses.replace(given, keys=given.keys or ()))
            continue
        if not (name == "mode" and isinstance(given, OneOf)):  # Tables of results have a column for just that.
            _check_name(name)
        leaves = list(_leaves(name, _Leaf(value=given), characters, sizes))
        if len(options) + len(leaves) > MOST_VALUES:
            raise mistake(f"a game's settings hold at most {MOST_VALUES:,} values. Keep a large table in a sheet.")
        options += [_option(name, leaf, [each for each in leaves if each.peers == leaf.peers]) for leaf in leaves]
    if len({fold(option.name) for option in options}) < len(options):
        names = [fold(option.name) for option in options]
        twice = next(option.name for option in options if names.count(fold(option.name)) > 1)
        raise mistake(f'two settings would both be called "{twice}". Rename one.')
    return options


def _check_name(name: object) -> None:
    if not isinstance(name, str):
        raise mistake(f'a setting needs a name in quotes, such as "goal", not {name!r}.')
    if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_") or name in RESERVED:
        raise mistake(f'a setting cannot be called "{name}". Use another plain word, such as {name.strip("_")}_rule.')


def _leaves(name: str, place: _Leaf, characters: Sequence[str], sizes: Sequence[int]) -> Iterator[_Leaf]:
    given = place.value
    if isinstance(given, Ranged):
        yield from _leaves(name, dataclasses.replace(place, value=given.default, ranged=given), characters, sizes)
    elif isinstance(given, Mapping) and given and len(place.keys) < DEEPEST:
        for inner in _entries(name, place, characters, sizes):
            yield from _leaves(name, inner, characters, sizes)
    else:
        yield dataclasses.replace(place, value=_checked(name, given))


def _entries(name: str, place: _Leaf, characters: Sequence[str], sizes: Sequence[int]) -> list[_Leaf]:
    """Those of a dict by table size, by character, or by any other names."""
    given = place.value
    if not place.players and all(as_whole(key) is not None and not isinstance(key, enum.Enum) for key in given):
        if lacking := [size for size in sizes if size not in given]:
            raise mistake(
                f'the setting "{name}" needs a number for each table size, and has none for {listing(lacking)}. '
                "For numbers that go by another number, write a list."
            )
        return [dataclasses.replace(place, players=size, value=given[size]) for size in sizes]
    if not all(isinstance(key, str | enum.Enum) for key in given) or not are_names(list(map(name_of, given))):
        raise mistake(f'the setting "{name}" must go by different names in quotes, or by table size.')
    is_by_character = any(key in characters for key in given)
    if is_by_character and set(given) != set(characters):
        raise mistake(f'the setting "{name}" needs a number for each character, and for nobody else.')
    return [
        dataclasses.replace(place, keys=(*place.keys, key), is_by_character=is_by_character, value=given[key])
        for key in (characters if is_by_character else given)
    ]


def _checked(name: str, given: object) -> object:
    if isinstance(given, OneOf):
        words = list(given.words[0] if len(given.words) == 1 and listed(given.words[0]) else given.words)
        if not words or not are_names(words) or any("," in word or word != word.strip() for word in words):
            raise mistake(f'the setting "{name}" needs different words without commas: tb.OneOf("open", "secret").')
        return OneOf(*words)
    if isinstance(given, enum.Enum):
        return given
    if (number := plain_number(given)) is not None:
        return number
    entries = None if isinstance(given, Mapping | set | frozenset) else listed(given)
    if entries and isinstance(entries[0], enum.Enum) and len(set(map(type, entries))) == 1:
        return entries
    found = [number for each in entries or () if (number := plain_number(each)) is not None]
    if entries is None or len(found) < len(entries):
        cure = f' For one of several words, write tb.OneOf("{given}", ...).' if isinstance(given, str) else ""
        raise mistake(
            f'the setting "{name}" must be a number of at most 18 digits, True or False, a list of numbers, or a dict '
            f"of those.{cure}"
        )
    if len(found) > LONGEST_LIST:
        raise mistake(f'the list "{name}" is longer than {LONGEST_LIST} numbers. Keep a large table in a sheet.')
    return found


def _option(name: str, leaf: _Leaf, peers: Sequence[_Leaf]) -> Option:
    limits = _limits(name, leaf.ranged, leaf.numbers) if leaf.ranged else None
    kinds = {type(number) for each in peers for number in each.numbers}
    is_list = isinstance(leaf.value, list)
    kind: type = bool if kinds == {bool} and not is_list else int if kinds <= {bool, int} else float
    kind = float if limits and any(end % 1 for end in limits) else kind
    low, high = limits or (-LARGEST_SETTING, LARGEST_SETTING)
    parse: Parser = switch if kind is bool else whole(int(low), int(high)) if kind is int else real(low, high)
    allowed = f" From {shown(low):,} to {shown(high):,}." if limits else ""
    member = next((each for peer in (leaf, *peers) for each in peer.entries if isinstance(each, enum.Enum)), None)
    default: object
    reader = None
    if isinstance(leaf.value, OneOf):
        words = leaf.value.words
        default, parse, allowed = words[0], choice(words), f" One of {listing(words, 'or')}."
    elif member is not None and not leaf.numbers:
        names, reader = list(type(member).__members__), functools.partial(_members, type(member))
        default = [each.name for each in leaf.value] if is_list else leaf.value.name
        parse = several(choice(names), range(LONGEST_LIST + 1)) if is_list else choice(names)
        allowed = f" {'Any' if is_list else 'One'} of {listing(names, 'or')}."
    elif is_list:
        default, parse = list(map(kind, leaf.value)), several(parse, range(min(1, len(leaf.value)), LONGEST_LIST + 1))
    else:
        default = kind(leaf.value)
    players = leaf.players
    table = f", with {players} player{'s' * (players != 1)}" if players else ""
    return Option(
        ".".join([name, *map(name_of, leaf.keys), *([str(players)] if players else [])]),
        default,
        parse,
        PRINTED,
        f"rules.{name} in the game's file{table}.{allowed}",
        players=players,
        limits=limits,
        keys=leaf.keys,
        is_by_character=leaf.is_by_character,
        reader=reader,
    )


def _members(kind: type[enum.Enum], value: str | list[str]) -> object:
    """Those that are numbers come in an array, so that another list of them compiles nothing anew."""
    if isinstance(value, str):
        return kind[value]
    members = tuple(kind[name] for name in value)
    return read_only(np.array(members, np.int64)) if issubclass(kind, int) else members


def _limits(name: str, given: Ranged, defaults: Sequence[Number]) -> tuple[float, float]:
    low, high = as_real(given.low), as_real(given.high)
    has_numbers = defaults and not any(isinstance(each, bool) for each in defaults)
    if not -LARGEST_SETTING <= low <= high <= LARGEST_SETTING or not has_numbers:
        raise mistake(
            f'the setting "{name}" needs a number, then its least and its most within ±{LARGEST_SETTING:,}, as in '
            "Ranged(10, 4, 20)."
        )
    for default in (each for each in defaults if not low <= each <= high):
        raise mistake(f'the setting "{name}" is {default}, outside its range of {low:g} to {high:g}. Change either.')
    return low, high
