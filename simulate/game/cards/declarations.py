"""Reads the arguments of `game.sheet`, `game.pile` and decisions over cards. Each adds to the box, or refuses."""

import collections
import dataclasses
import keyword
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.errors import fold, suggestion
from tabletop_balance.simulate.game.cards.box import ALL, CARDS, NOBODY, OWNER, PLAYERS, Box, Choice, Pile
from tabletop_balance.simulate.game.cards.state import MOST_COLUMNS, MOST_PILES, MOST_SHEETS, MOST_SLOTS, NO_SLOT
from tabletop_balance.simulate.game.declarations import RESERVED, calling_frame, in_order, mistake
from tabletop_balance.simulate.spreadsheets import card_columns, card_values
from tabletop_balance.simulate.spreadsheets.card_values import Cards, Column
from tabletop_balance.simulate.spreadsheets.cards import CardSheet
from tabletop_balance.simulate.strategy import field_kinds

_HOW_COLUMNS = 'columns is a list of names, or a dict such as {"cost": int, "odds": float, "type": ["spell", "ally"]}.'
_ALWAYS_READ = (card_columns.NAME, card_columns.COPIES, card_columns.PLAYERS)


def with_sheet(
    box: Box, name: str, file: str | Path, columns: object, settings: Collection[str], **named: str | None
) -> Box:
    """`named` are the sheet's `tab`, `price` and `plain`."""
    _check_word(name, "a sheet")
    if fold(name) in map(fold, (*RESERVED, *settings, *(sheet.name for sheet in box.sheets))):
        raise mistake(f'"{name}" is already the name of a setting. Call the sheet something else.')
    if len(box.sheets) == MOST_SHEETS:
        raise mistake(f"a game has at most {MOST_SHEETS} sheets. Join some, with a column that tells them apart.")
    if not isinstance(file, str | Path) or not all(isinstance(each, str | None) for each in named.values()):
        raise mistake('file, tab, price and plain are names in quotes, as in game.sheet("cards", "cards.csv").')
    declared = tuple(_columns(columns))
    arrays = [name for name, _ in Cards.layout(declared)]
    for word in (word for word, count in collections.Counter([*arrays, card_columns.NAME]).items() if count > 1):
        raise mistake(f'"{word}" is taken, by another column or kind or by cards.{card_values.ALL}. Use another word.')
    if len(arrays) > MOST_COLUMNS:
        raise mistake(f"a sheet has at most {MOST_COLUMNS} columns and kinds that the game reads. Leave some out.")
    wholes = [column.name for column in declared if column.kind == "int" and not column.words]
    if (price := named["price"]) is not None and price not in wholes:
        raise mistake(f'the price "{price}" must be one of the columns of whole numbers. {suggestion(price, wholes)}')
    frame = calling_frame()
    home = Path(frame.f_globals.get("__file__", "") if frame else "").resolve()
    sheet = CardSheet(name, str(file), home.parent if home.is_file() else Path.cwd(), declared, **named)
    return dataclasses.replace(box, sheets=(*box.sheets, sheet))


def _columns(columns: object) -> Iterator[Column]:
    given = columns if isinstance(columns, Mapping) else dict.fromkeys(in_order(columns, "columns"), int)
    for name, kind in given.items():
        _check_word(name, "a column")
        if name in _ALWAYS_READ:
            continue
        if isinstance(kind, list | tuple) and kind:
            for word in kind:
                _check_word(word, "a kind")
            yield Column(name, "int", tuple(kind))
        elif kind in (int, float, bool):
            yield Column(name, kind.__name__)
        else:
            raise mistake(_HOW_COLUMNS)


def _check_word(word: object, what: str) -> None:
    if not isinstance(word, str) or not word.isidentifier() or keyword.iskeyword(word) or word.startswith("_"):
        raise mistake(f"{what} cannot be called {word!r}. Use a plain word, with _ for a space, as in victory_points.")


def with_pile(box: Box, name: str, seen_by: str, seats: int, refill: Pile | None, sheet: str | None) -> Box:
    """`seats` is 0 for a shared pile."""
    _check_word(name, "a pile")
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
