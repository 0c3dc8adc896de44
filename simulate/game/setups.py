"""Reads the arguments of `game.setup`, and refuses a mistake at the designer's line."""

import dataclasses
import enum
from collections.abc import Collection

from tabletop_balance.simulate.characters import ANYONE, Setup
from tabletop_balance.simulate.errors import fold
from tabletop_balance.simulate.game.box import Box, Dealt
from tabletop_balance.simulate.game.components import check_seen_by, check_table_name, checked
from tabletop_balance.simulate.game.declarations import RESERVED, are_names, in_order, mistake
from tabletop_balance.simulate.game.limits import MOST_CHARACTERS, MOST_SETUPS
from tabletop_balance.simulate.game.words import words_for

# Win rates and targets go by these words already.
_JUDGED = {"character", "characters", "seat", "seats", "team", "teams", "table", "difficulty", "cards", "score"}


def with_setup(
    box: Box, name: str, given: object, seats: int, seen_by: str, taken: Collection[str], *, per_seat: bool
) -> Box:
    """`seats` are those of the largest table, and `taken` the names of the game's settings."""
    key = name.replace(" ", "_") if isinstance(name, str) else name
    if isinstance(key, str) and (fold(key) in _JUDGED or fold(key) in map(fold, (*RESERVED, *taken))):
        raise mistake(f'"{name}" is taken, by a setting or by the results. Call the setup something else.')
    check_table_name(box, key, "a setup")
    check_seen_by(seen_by, per_seat)
    if len(box.setups) == MOST_SETUPS:
        raise mistake(f"a game has at most {MOST_SETUPS} setups. Deal the rest as cards.")
    values = in_order(given, f"the values of {name}")
    names = [words_for(each) for each in values]
    are_simple = all(isinstance(each, str | int | float | enum.Enum) for each in values)
    if not values or not are_simple or not are_names([*names, ANYONE]):
        raise mistake(f'a setup takes a list of different names other than "{ANYONE}", such as ["North", "South"].')
    if len(values) > MOST_CHARACTERS:
        raise mistake(f"a setup has at most {MOST_CHARACTERS} values, and {name} has {len(values):,}. Remove some.")
    if per_seat and len(values) < seats:
        raise mistake(
            f"each seat is dealt another {name}, so {seats} players need {seats}, and there are {len(values)}. Add "
            "some, or for one that the whole table shares, write per_seat=False."
        )
    first = sum(len(each.values) for each in box.setups)
    dealt = Dealt(Setup(name, tuple(names), per_seat, seen_by), len(box.setups), first, tuple(values))
    return checked(dataclasses.replace(box, setups=(*box.setups, dealt)))
