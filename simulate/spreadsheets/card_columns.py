"""Finds the columns that a designer's game needs, and those of names, copies and table sizes."""

import re
from collections.abc import Mapping, Sequence

from tabletop_balance.simulate.errors import BalanceError, listing, warn
from tabletop_balance.simulate.spreadsheets.decks import COPIES_HEADINGS, holds_quantities
from tabletop_balance.simulate.spreadsheets.reader import Fit, Sheet, near_miss, plain

NAME, COPIES, PLAYERS = "name", "qty", "players"
LEAST_PLAYERS = ("min players", "minimum players", "players min")
# The headings of columns that need not be declared, in ranks. A later rank is read only where no earlier one is there.
Usual = Mapping[str, list[tuple[str, ...]]]
FOR_CARDS: Usual = {
    NAME: [("name", "card name", "назва"), ("title", "card title"), ("card", "cards")],
    COPIES: COPIES_HEADINGS,
    PLAYERS: [("players", "player count", "number of players", "no of players", "num players", *LEAST_PLAYERS)],
}
_LIKE_COPIES = (*COPIES_HEADINGS[0], "frequency", "freq", "in deck")
_WORD, _LONGEST_NAME = re.compile(r"[^\W\d_]"), 40


def fit(cells: Sequence[str], needed: Sequence[str], usual: Usual) -> Fit:
    headings = {plain(cell) for cell in cells if cell}
    found = sum(plain(column) in headings for column in needed)
    others = sum(any(headings.intersection(map(plain, rank)) for rank in ranks) for ranks in usual.values())
    return Fit(found == len(needed) and found + others > 0, 100 * found + others)


def find_places(table: Sheet, needed: Sequence[str], usual: Usual) -> dict[str, int]:
    places = {}
    for column in needed:
        if (place := _only(table, column, _under(table, [column]))) is None:
            near = [each for each in table.header.cells if each and near_miss(each, [column])]
            hint = f'Rename "{near[0]}" if that is it.' if near else f"The game needs {listing(needed)}."
            raise BalanceError(f'{_header(table)}: the header has no "{column}" column. {hint}')
        places[column] = place
    for column, ranks in usual.items():
        for rank, headings in enumerate(ranks):
            free = [each for each in _under(table, headings) if each not in places.values()]
            fitting = [each for each in free if _may_hold(table, column, rank, each)]
            if column not in places and (place := _only(table, column, fitting)) is not None:
                places[column] = place
    if NAME in places and not _cells(table, places[NAME]):
        del places[NAME]
    if NAME not in places and (place := _likeliest_names(table, places)) is not None:
        places[NAME] = place
    for place, heading in enumerate(table.header.cells if COPIES in usual.keys() - places.keys() else ()):
        if place not in places.values() and near_miss(heading, _LIKE_COPIES) and holds_quantities(table, place):
            warn(f'{table.source}: the column "{heading}" was not read. If it means copies, rename it "{COPIES}".')
    return places


def _header(table: Sheet) -> str:
    return f"{table.source}, row {table.header.number}"


def _under(table: Sheet, headings: Sequence[str]) -> list[int]:
    wanted = set(map(plain, headings))
    return [place for place, heading in enumerate(table.header.cells) if heading and plain(heading) in wanted]


def _only(table: Sheet, column: str, places: Sequence[int]) -> int | None:
    if len(places) > 1:
        both = listing(f'"{table.header.cells[place]}"' for place in places[:2])
        raise BalanceError(f"{_header(table)}: {both} both mean {column}. Remove or rename one.")
    return places[0] if places else None


def _cells(table: Sheet, place: int) -> list[str]:
    return [row.cells[place] for row in table.rows if row.cells[place]]


def _may_hold(table: Sheet, column: str, rank: int, place: int) -> bool:
    cells = _cells(table, place)
    if column == PLAYERS:  # It might as well say whom a card affects.
        return any(re.search(r"\d", cell) for cell in cells)
    if column == COPIES:
        return not rank or holds_quantities(table, place) or any(re.fullmatch(r"\d+x|x\d+", cell) for cell in cells)
    return not rank or any(map(_WORD.search, cells))


def _likeliest_names(table: Sheet, places: dict[str, int]) -> int | None:
    """The first column of short words that nearly every card has and that mostly differ. Codes come second."""
    rows = [row.cells for row in table.rows if not places or any(row.cells[place] for place in places.values())]
    different = len({tuple(row[place] for place in places.values()) for row in rows})
    found = []
    for place in (each for each in range(len(table.header.cells)) if each not in places.values()):
        words = [row[place] for row in rows if _WORD.search(row[place])]
        names = {word for word in words if len(word) <= _LONGEST_NAME}
        if 2 * len(names) > different and sum(not row[place] for row in rows) <= max(1, len(rows) // 10):
            are_codes = all(re.search(r"\d|\.\w{3}$", name) for name in names)
            found.append((are_codes, -min(len(names) / len(rows), 0.75), place))
    return min(found)[2] if found else None
