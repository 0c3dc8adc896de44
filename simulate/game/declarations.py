"""Reads the arguments of `Game(...)`, and refuses a mistake in them at the designer's line."""

import inspect
import itertools
import keyword
import math
from collections.abc import Mapping, Sequence
from types import FrameType
from typing import Any

from tabletop_balance.simulate.columns import MEASURE_COLUMNS, SETTING_COLUMNS, WIN_RATE_COLUMNS
from tabletop_balance.simulate.ending import Ending
from tabletop_balance.simulate.errors import BalanceError, fold, suggestion
from tabletop_balance.simulate.game.design import BY_CHARACTER, BY_ITEM, BY_SEAT, Split
from tabletop_balance.simulate.game.limits import MOST_PARTS, MOST_PLAYERS, MOST_TEAMS
from tabletop_balance.simulate.strategy import Decision, plain_number

RESERVED = {*SETTING_COLUMNS, *WIN_RATE_COLUMNS, *MEASURE_COLUMNS, "cast", "seating", "quantity"}
_SHARE_SLACK = 0.021  # Enough for thirds and sixths that are written to two places.


def calling_frame() -> FrameType | None:
    """Where the designer's file called this package."""
    frame, games = inspect.currentframe(), __package__
    while frame and str(frame.f_globals.get("__name__")).startswith((f"{games}.", Decision.__module__)):
        frame = frame.f_back
    return frame


def mistake(problem: str) -> BalanceError:
    frame = calling_frame()
    return BalanceError(f"{frame.f_code.co_filename}, line {frame.f_lineno}: {problem}" if frame else problem)


def as_whole(value: object) -> int | None:
    number = plain_number(value)
    return int(number) if number is not None and not isinstance(number, bool) and number % 1 == 0 else None


def read_table_sizes(players: object) -> list[int]:
    sizes = {as_whole(each) or 0 for each in listed(players) or [players]}
    if not all(1 <= size <= MOST_PLAYERS for size in sizes):
        raise mistake(f"players must be whole numbers from 1 to {MOST_PLAYERS}, such as [2, 3, 4].")
    return sorted(sizes)


def in_order(names: object, what: str) -> list[Any]:
    found = [] if names is None or (isinstance(names, str) and not names) else listed(names)
    if found is None:
        raise mistake(f'{what} must be a list of names, such as ["first", "second"].')
    if isinstance(names, set | frozenset) and len(found) > 1 and any(isinstance(each, str) for each in found):
        raise mistake(f"{what} are numbered in order, and a set has none. Write them in square brackets.")
    return found


def read_meanings(measures: object) -> dict[str, str]:
    names = [] if measures is None else [measures] if isinstance(measures, str) else listed(measures)
    given = measures if isinstance(measures, Mapping) else {}
    if names is None or not all(isinstance(name, str) and isinstance(given.get(name), str | None) for name in names):
        raise mistake('measures must be a dict of names and meanings, such as {"turns": "Turns in a game."}.')
    ordered = sorted(names) if isinstance(measures, set | frozenset) else names
    return {name: given.get(name) or "" for name in ordered if name}


def read_ending(cooperative: object, teams: object) -> Ending:
    names = in_order(teams, "teams")
    if cooperative is not None and cooperative is not False:
        if names:
            raise mistake("a game is cooperative or has teams, not both. For a traitor, keep teams alone.")
        band = [as_real(each) for each in listed(cooperative) or ()]
        if len(band) != 2 or not 0 <= band[0] < band[1] <= 1:
            raise mistake(
                "cooperative must be the least and the most of their games that the players should win, from 0 to 1, "
                "such as cooperative=(0.4, 0.6)."
            )
        return Ending(band=(band[0], band[1]))
    if not names:
        return Ending()
    if not 2 <= len(names) <= MOST_TEAMS or not are_names(names):
        raise mistake(f'teams must be 2 to {MOST_TEAMS} different names, such as ["Crew", "Spy"].')
    shares = [as_real(each) for each in teams.values()] if isinstance(teams, Mapping) else [1 / len(names)] * len(names)
    if not (all(share > 0 for share in shares) and abs(sum(shares) - 1) <= _SHARE_SLACK):
        raise mistake('the teams\' fair shares must be above 0 and add up to 1, as in {"Crew": 0.6, "Spy": 0.4}.')
    return Ending(teams=tuple(names), shares=tuple(share / math.fsum(shares) for share in shares))


def read_splits(split: object, measures: Sequence[str], characters: Sequence[str], seats: int) -> dict[str, Split]:
    how = 'split gives a measure "character", "seat" or a list of different names, as in split={"busts": "seat"}.'
    if not isinstance(split, Mapping | None):
        raise mistake(how)
    known = {BY_CHARACTER: characters, BY_SEAT: [str(seat + 1) for seat in range(seats)]}
    splits, first, taken = {}, 0, set(measures)
    for name, by in (split or {}).items():
        if name not in measures:
            raise mistake(f'split names "{name}", which is not in measures. {suggestion(str(name), measures)}')
        if isinstance(by, str) and by == BY_CHARACTER and not characters:
            raise mistake(f'"{name}" is split by character, and the game has none. Split it by "seat".')
        names = known.get(by, ()) if isinstance(by, str) else list(map(str, in_order(by, f"the parts of {name}")))
        if not names or not (isinstance(by, str) or are_names(names)):
            raise mistake(how)
        for part in taken & (parts := {f"{name}.{each}" for each in names}):
            raise mistake(f'"{part}" is both a measure and a part of "{name}". Rename the measure.')
        splits[name] = Split(by if isinstance(by, str) else BY_ITEM, tuple(names), first)
        first, taken = first + len(names), taken | parts
    if first > MOST_PARTS:
        raise mistake(f"the measures are split into {first:,} parts, and the limit is {MOST_PARTS:,}. Split fewer.")
    return splits


def check_word(word: object, what: str) -> None:
    if not isinstance(word, str) or not word.isidentifier() or keyword.iskeyword(word) or word.startswith("_"):
        raise mistake(f"{what} cannot be called {word!r}. Use a plain word, with _ for a space, as in victory_points.")


def as_real(value: object) -> float:
    """NaN, which fails every comparison, for what is no number."""
    number = plain_number(value)
    return math.nan if number is None or isinstance(number, bool) else float(number)


def are_names(names: Sequence[object]) -> bool:
    return len({fold(each) for each in names if isinstance(each, str) and each.strip()}) == len(names)


def listed(values: Any) -> list[Any] | None:
    """Stops well past every limit, so that an endless series is refused like a long one."""
    try:
        found = None if isinstance(values, str | bytes) else list(itertools.islice(values, 10_000))
    except TypeError:
        return None
    return found and [str(each) if isinstance(each, str) and hasattr(each, "dtype") else each for each in found]
