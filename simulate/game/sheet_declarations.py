"""Reads the arguments of `game.sheet`, `game.board` and `game.grid`, and refuses a mistake at the designer's line."""

import collections
import enum
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError, fold, listing, suggestion
from tabletop_balance.simulate.game.boards import SHAPES, Board, GridShape
from tabletop_balance.simulate.game.declarations import (
    RESERVED,
    are_names,
    as_whole,
    calling_frame,
    check_word,
    in_order,
    mistake,
)
from tabletop_balance.simulate.options import Option, name_of
from tabletop_balance.simulate.spreadsheets.board_sheet import BoardSheet
from tabletop_balance.simulate.spreadsheets.card_columns import COPIES, NAME, PLAYERS
from tabletop_balance.simulate.spreadsheets.card_values import AMOUNTS, Cards, Column, Rows, attributes
from tabletop_balance.simulate.spreadsheets.cards import CardSheet
from tabletop_balance.simulate.spreadsheets.reader import plain as plain_heading

MOST_COLUMNS = 100
PRICE = "price"
_HOW_COLUMNS = 'columns is a list of names, or a dict such as {"cost": int, "odds": float, "type": ["spell", "ally"]}.'
_HOW_AMOUNTS = (
    'give each resource its column, as in {"wood": "cost_wood", "clay": "cost_clay"}. For one cell such as '
    '"2 wood, 1 clay", write {"wood": int, "clay": int}.'
)


def read_sheet(
    name: str, file: object, columns: object, taken: Collection[str], *, price: object, plain: object, tab: object
) -> CardSheet:
    """`taken` are the names of the game's settings and sheets so far."""
    _check_name(name, "sheet", taken)
    if not isinstance(file, str | Path) or not isinstance(plain, str | None) or not isinstance(tab, str | None):
        raise mistake('file, tab and plain are names in quotes, as in game.sheet("cards", "cards.csv").')
    given = _given(columns)
    if not isinstance(price, str | None):
        if PRICE in given:
            raise mistake(f'a price in several resources is read as .{PRICE}, so leave "{PRICE}" out of columns.')
        given[PRICE] = price if isinstance(price, Mapping) else {each: each for each in in_order(price, "price")}
        price = PRICE
    declared = _columns(given, Cards, always_read=(NAME, COPIES, PLAYERS))
    prices = [column.name for column in declared if column.kind in ("int", AMOUNTS) and not column.words]
    if price is not None and price not in prices:
        raise mistake(f'the price "{price}" must be one of the columns of whole numbers. {suggestion(price, prices)}')
    return CardSheet(name, str(file), _folder_of_the_game(), declared, tab, price, plain)


def read_board(
    name: str, file: object, columns: object, taken: Collection[str], *, neighbours: object, tab: object
) -> Option:
    _check_name(name, "board", taken)
    if not isinstance(file, str | Path) or not isinstance(neighbours, str | None) or not isinstance(tab, str | None):
        raise mistake('file, neighbours and tab are names in quotes: game.board("map", "map.csv", neighbours="roads").')
    heading = None if neighbours is None else _as_word(neighbours)
    given = {column: kind for column, kind in _given(columns).items() if _as_word(column) != heading}
    declared = _columns(given, Board, always_read=(NAME,))
    return BoardSheet(name, str(file), _folder_of_the_game(), declared, tab, neighbours=heading).option()


def read_grid(name: str, width: object, height: object, taken: Collection[str], shape: str, diagonal: bool) -> Option:
    _check_name(name, "grid", taken)
    if shape not in SHAPES:
        raise mistake(f"a grid's shape is {listing((f'{each!r}' for each in SHAPES), 'or')}, not {shape!r}.")
    if diagonal and shape != SHAPES[0]:
        raise mistake("only squares have diagonal neighbours. Leave out diagonal=True.")
    if as_whole(width) is None or as_whole(height) is None:
        raise mistake('a grid needs its width and height as whole numbers, as in game.grid("field", 7, 6).')
    try:
        return GridShape(shape, bool(diagonal)).option(name, f"{as_whole(width)}x{as_whole(height)}")
    except BalanceError as error:
        raise mistake(str(error)) from None


def _check_name(name: str, noun: str, taken: Collection[str]) -> None:
    check_word(name, f"a {noun}")
    if fold(name) in map(fold, (*RESERVED, *taken)):
        raise mistake(f'"{name}" is already the name of a setting. Call the {noun} something else.')


def _folder_of_the_game() -> Path:
    frame = calling_frame()
    file = Path(frame.f_globals.get("__file__", "") if frame else "").resolve()
    return file.parent if file.is_file() else Path.cwd()


def _given(columns: object) -> dict[str, object]:
    return dict(columns) if isinstance(columns, Mapping) else dict.fromkeys(in_order(columns, "columns"), int)


def _as_word(heading: object) -> str:
    """`Cost: Wood` as `cost_wood`, which finds the same heading."""
    text = str(heading)
    return text if text.isidentifier() else plain_heading(text).replace(" ", "_")


def _columns(given: Mapping[str, object], holder: type[Rows], always_read: Sequence[str]) -> tuple[Column, ...]:
    found = [each for name, kind in given.items() if name not in always_read for each in _column(name, kind)]
    columns = tuple(dict.fromkeys(found))  # A resource's column may be listed by itself too.
    names = [name for name, _ in attributes(columns)]
    own = [*(name for name in dir(holder) if not name.startswith("_")), *holder.__dataclass_fields__]
    for word in (word for word, count in collections.Counter([*names, *set(own)]).items() if count > 1):
        cure = f"Write {word}_, which finds the same word in the sheet." if word in own else "Use another word."
        raise mistake(f'"{word}" is taken, by another column or kind or by .{word} itself. {cure}')
    if len(names) > MOST_COLUMNS:
        raise mistake(f"a sheet has at most {MOST_COLUMNS} columns and kinds that the game reads. Leave some out.")
    return columns


def _column(name: str, kind: object) -> Iterator[Column]:
    check_word(name, "a column")
    if isinstance(kind, Mapping):
        resources, headings = tuple(kind), list(kind.values())
        are_named = all(isinstance(each, str | enum.Enum) for each in resources)
        is_one_cell = all(each is int for each in headings)
        if not (kind and are_named and are_names(list(map(name_of, kind))) and (is_one_cell or are_names(headings))):
            raise mistake(f"for {name}, {_HOW_AMOUNTS}")
        parts = () if is_one_cell else tuple(map(_as_word, headings))
        for part in parts:
            yield from _column(part, int)
        yield Column(name, AMOUNTS, resources=resources, parts=parts)
    elif isinstance(kind, list | tuple) and kind:
        spelled = {plain_heading(word) for word in kind if isinstance(word, str) and not set(word) & set(",;/&+|")}
        if len(spelled - {""}) < len(kind):
            raise mistake(f"the kinds of {name} are different names in quotes, with none of , ; / & + | in them.")
        yield Column(name, "int", tuple(kind))
    elif isinstance(kind, type) and kind in (int, float, bool):
        yield Column(name, kind.__name__)
    elif kind is str:
        raise mistake(f'for a column of text, list the words that it may hold, as in "{name}": ["draw two", "skip"].')
    else:
        raise mistake(_HOW_COLUMNS)
