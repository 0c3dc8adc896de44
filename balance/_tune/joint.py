"""Changes that touch several seats at once, such as a head start for all but the last.

Where many seats are behind, a gift to one of them leaves the worst gap as it was, so a search by single steps stalls.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.analysis.results.run import SEAT, SettingResult
from tabletop_balance.analysis.search import Lever, Move
from tabletop_balance.simulate.options import Option

# How far the seat that is furthest behind moves. As for one lever, a few tries cross a long range.
_STRIDES = (1, 2, 4, 8, 3, 16, 6, 12)
_NEARBY = 2  # The most that a number without a range moves, unless a step for each seat takes more.
_FEWEST_SEATS = 3
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_WORD = re.compile(r"\d+|[^\W\d_]+")

Steps = Mapping[int, int]  # What is added to each seat's number. Seats count from 0.


class Joint(NamedTuple):
    levers: Sequence[Lever]  # With the values that the moves need.
    moves: Sequence[Move]  # The likeliest first.


def joint_moves(levers: Sequence[Lever], results: Sequence[SettingResult], builder: SettingBuilder) -> Joint:
    """For each setting that may go by seat, moves that follow how far behind each seat is in `results`.

    That is a list of numbers, unless its values were named, or settings whose names differ in one word.
    """
    widened, groups, options = [], [], builder.options
    for lever in levers:
        if lever.name in options and _is_list(lever.values[0]) and not lever.is_named:
            lever, moves = _list_moves(lever, results, options[lever.name].limits)
            groups.append(moves)
        widened.append(lever)
    # A sheet's cells and the characters' own settings go by no seat.
    settings = [each for each in levers if each.name in options and not _is_of_character(options[each.name])]
    groups += [list(_family_moves(family, results)) for family in _families(settings)]
    return Joint(widened, list(dict.fromkeys(filter(None, itertools.chain(*itertools.zip_longest(*groups))))))


def _is_of_character(option: Option) -> bool:
    return option.is_by_character or option.character is not None


def _is_list(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 1 and all(type(each) is int for each in value)


def _list_moves(
    lever: Lever, results: Sequence[SettingResult], limits: tuple[float, float] | None
) -> tuple[Lever, list[Move]]:
    now, values, moves = lever.values[0], list(lever.values), []
    low, high = limits or (min(0, *now), float("inf"))
    for steps in _steps(results, lever.players):
        if not limits and max(map(abs, steps.values())) > max(_NEARBY, len(steps) - 1):
            continue
        for seats in _seatings(len(now), len(steps)):
            new = [number + steps.get(seat, 0) for number, seat in zip(now, seats, strict=True)]
            if new != now and low <= min(new) and max(new) <= high:
                values += [new] * (new not in values)
                moves.append(((lever.name, values.index(new)),))
    return replace(lever, values=values), list(moves)


def _families(levers: Sequence[Lever]) -> list[dict[str, Lever]]:
    """Such as `start.1` and `start.2`, or `north_gold` and `east_gold`. Each lever is under its own word."""
    families: dict[object, dict[str, Lever]] = {}
    for lever in (each for each in levers if type(each.values[0]) is int):
        for word in _WORD.finditer(lever.name):
            rest = lever.name[: word.start()], lever.name[word.end() :], lever.players
            if any(rest[:2]):
                families.setdefault(rest, {})[word[0].lower()] = lever
    return [family for family in families.values() if len(family) > 1]


def _family_moves(family: Mapping[str, Lever], results: Sequence[SettingResult]) -> Iterator[Move]:
    levers = list(family.values())
    for steps in _steps(results, levers[0].players):
        for seats in _named_seats(list(family), len(steps)) or _seatings(len(levers), len(steps)):
            pairs = zip(levers, seats, strict=True)
            choices = [_choice(lever, lever.values[0] + steps.get(seat, 0)) for lever, seat in pairs]
            if None not in choices and sum(map(bool, choices)) > 1:
                yield tuple((lever.name, choice or 0) for lever, choice in zip(levers, choices, strict=True))


def _choice(lever: Lever, wanted: int) -> int | None:
    """The nearest value, since a long range is tried in strides. None if it is out of range."""
    if not min(lever.values) <= wanted <= max(lever.values):
        return None
    return min(range(len(lever.values)), key=lambda choice: abs(lever.values[choice] - wanted))


def _named_seats(words: Sequence[str], players: int) -> list[Sequence[int]]:
    """The seat of each word, if all of them name one."""
    if all(word.isdecimal() for word in words):
        first = min(1, *map(int, words))
        return [[int(word) - first for word in words]]
    seats = {word: seat for seat, word in enumerate(_ORDINALS)} | {"last": players - 1}
    return [[seats[word] for word in words]] if set(words) <= seats.keys() else []


def _seatings(numbers: int, players: int) -> list[Sequence[int]]:
    """Whose each of some numbers may be. They may leave out the first seat or the last."""
    firsts = (0,) if numbers >= players else (0, 1) if numbers == players - 1 else ()
    return [range(first, first + numbers) for first in firsts]


def _steps(results: Sequence[SettingResult], players: int | None) -> Iterator[Steps]:
    """A number may help or harm, and either end of the field may be the one to stay as it is."""
    tables = _shortfalls([each for each in results if players in (None, each.setting.players)])
    shapes = [[int(each > 0) for each in table] for table in tables]
    shapes += [_scaled(table, stride) for stride in _STRIDES for table in tables]
    for shape in shapes:
        for sign, still in itertools.product((1, -1), (0, max(shape))):
            yield {seat: sign * (step - still) for seat, step in enumerate(shape)}


def _shortfalls(results: Sequence[SettingResult]) -> list[list[float]]:
    """How far each seat is below its fair share: at each table size, the most unequal first."""
    by_size: dict[int, list[list[float]]] = {}
    for result in results:
        if len(seats := [-rate.excess for rate in result.rates if rate.by == SEAT]) >= _FEWEST_SEATS:
            by_size.setdefault(len(seats), []).append(seats)
    tables = (list(map(fmean, zip(*each, strict=True))) for each in by_size.values())
    return sorted((each for each in tables if max(each) > min(each)), key=lambda each: min(each) - max(each))


def _scaled(shortfalls: Sequence[float], stride: int) -> list[int]:
    least, most = min(shortfalls), max(shortfalls)
    return [round(stride * (each - least) / (most - least)) for each in shortfalls]
