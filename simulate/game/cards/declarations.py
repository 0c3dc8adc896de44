"""Reads the arguments of `game.sheet`, `game.pile` and decisions over cards. Each adds to the box, or refuses."""

import collections
import dataclasses
from collections.abc import Sequence
from typing import Any

from tabletop_balance.simulate.errors import suggestion
from tabletop_balance.simulate.game.cards.box import ALL, CARDS, NOBODY, OWNER, PLAYERS, Box, Choice, Pile
from tabletop_balance.simulate.game.cards.state import MOST_PILES, MOST_SHEETS, MOST_SLOTS, NO_SLOT
from tabletop_balance.simulate.game.declarations import check_word, mistake
from tabletop_balance.simulate.spreadsheets.cards import CardSheet
from tabletop_balance.simulate.strategy import field_kinds


def with_sheet(box: Box, sheet: CardSheet) -> Box:
    if len(box.sheets) == MOST_SHEETS:
        raise mistake(f"a game has at most {MOST_SHEETS} sheets. Join some, with a column that tells them apart.")
    return dataclasses.replace(box, sheets=(*box.sheets, sheet))


def with_pile(box: Box, name: str, seen_by: str, seats: int, refill: Pile | None, sheet: str | None) -> Box:
    """`seats` is 0 for a shared pile."""
    check_word(name, "a pile")
    if not box.sheets:
        raise mistake('a pile holds the cards of a sheet. Declare that first: game.sheet("cards", "cards.csv").')
    if box.choices:
        raise mistake("declare every pile before the first decision, since a decision's view shows them.")
    if seen_by not in ((ALL, OWNER, NOBODY) if seats else (ALL, NOBODY)):
        raise mistake(f'seen_by is "{ALL}" or "{NOBODY}", or with per_seat=True, also "{OWNER}".')
    if sheet is None and len(box.sheets) > 1:
        raise mistake(f'the game has several sheets. Say whose cards {name} holds, as in sheet="{box.sheets[0].name}".')
    number = 0 if sheet is None else _sheet_number(box, sheet)
    if refill is not None and (refill not in box.piles or (refill.sheet, refill.seats) != (number, seats)):
        raise mistake("refill must be an earlier pile of the same sheet, and per_seat if this one is.")
    pile = Pile(name, number, box.slots, seats, seen_by, refill.slot if refill else NO_SLOT)
    box = dataclasses.replace(box, piles=(*box.piles, pile))
    _check_distinct([field.name for field in box.view_fields()])
    if len(box.piles) > MOST_PILES or box.slots > MOST_SLOTS:
        raise mistake(f"a game declares at most {MOST_PILES} piles, and has at most {MOST_SLOTS} on the table.")
    return box


def _sheet_number(box: Box, name: str) -> int:
    names = [sheet.name for sheet in box.sheets]
    if name not in names:
        raise mistake(f'the game has no sheet "{name}". {suggestion(str(name), names)}')
    return names.index(name)


def _check_distinct(fields: Sequence[str]) -> None:
    for name in (name for name, count in collections.Counter(fields).items() if count > 1):
        raise mistake(f'views would have two fields called "{name}". Rename the pile, or the field of your own.')


def read_choice(box: Box, options: object, may_pass: bool) -> Choice:
    if isinstance(options, Pile):
        if options not in box.piles:
            raise mistake(f"write options={options.name}, with no [seat]. Each seat then chooses from its own.")
        if options.seen_by == NOBODY:
            raise mistake(f"nobody sees {options.name}, so nobody can choose from it. Draw to a pile that they see.")
        return Choice(CARDS, options.sheet, options.slot, may_pass)
    if isinstance(options, str) and options != PLAYERS and box.sheets:
        return Choice(CARDS, _sheet_number(box, options), NO_SLOT, may_pass)
    if may_pass:
        raise mistake("may_pass is for a choice of cards. Otherwise list passing as an option, or ask that first.")
    return Choice(PLAYERS) if isinstance(options, str) and options == PLAYERS else Choice()


def other_players(seats: int) -> list[str]:
    return [f"{step} seat{'s' * (step > 1)} on" for step in range(1, max(2, seats))]


def whole_view(box: Box, own: Any) -> Any:
    """The designer's view class, if there is one, followed by what a seat sees of the piles."""
    if not box.piles:
        return own
    kinds = [*zip(own._fields, field_kinds(own), strict=True)] if own else []
    kinds += [(field.name, field.kind) for field in box.view_fields()]
    _check_distinct([name for name, _ in kinds])
    view = collections.namedtuple(own.__name__ if own else "View", [name for name, _ in kinds])  # type: ignore[misc]
    view.__annotations__ = dict(kinds)
    return view
