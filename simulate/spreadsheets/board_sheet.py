"""The sheet of a board: a named space a row, with its neighbours in one cell and any values beside them.

It is stored as a sheet of cards is, without copies. A row's neighbours are a list of names, in the sheet's order. A
border that only one of its two spaces names is in both lists.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from tabletop_balance.simulate.errors import BalanceError, fold, listing, suggestion
from tabletop_balance.simulate.game.boards import MOST_SPACES, Board, board_of
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.spreadsheets.card_columns import NAME, Usual
from tabletop_balance.simulate.spreadsheets.card_values import card_names, column_values
from tabletop_balance.simulate.spreadsheets.cards import RowSheet, Value
from tabletop_balance.simulate.spreadsheets.decks import Card, Line, card_lines
from tabletop_balance.simulate.spreadsheets.reader import Sheet, plain

_PLACES = ("space", "region", "territory", "city", "town", "province", "area", "location", "place", "spot", "country")
_SEPARATOR = re.compile(r"([,;/|+&\n\r、]|\s+and\s+|\s+[-\u2013\u2014]\s+)")
_NOBODY = ("", "-", "\u2013", "\u2014", "none")
_MOST_NAMED = 3


@dataclass(frozen=True)
class BoardSheet(RowSheet):
    neighbours: str | None = None  # The column that lists them.

    noun: ClassVar[str] = "space"
    usual: ClassVar[Usual] = {NAME: [("name", "назва", *(f"{each} name" for each in _PLACES))]}

    def cards(self, value: Value, _players: int) -> Board:
        content = value["content"]
        numbers = {name: number for number, name in enumerate(card_names(content), 1)}
        borders = [[numbers[name] for name in row[self.neighbours]] if self.neighbours else [] for row in content]
        return board_of(shown(value), list(numbers), borders, column_values(self.columns, content))

    @property
    def _needed(self) -> list[str]:
        return [*super()._needed, *filter(None, [self.neighbours])]

    def _help(self) -> str:
        return f"A board's spaces, with {listing(self._needed or ['their names'])}."

    def _value(self, column: str, text: str) -> Any:
        """Neighbours stay text until they are edited into a sheet, whose names they must be."""
        return text if column == self.neighbours else super()._value(column, text)

    def _places(self, table: Sheet) -> dict[str, int]:
        places = super()._places(table)
        if NAME not in places and table.rows:  # Spaces that go by numbers.
            headings = [plain(heading) for heading in table.header.cells]
            free = (place for place, heading in enumerate(headings) if place not in places.values())
            place = next((each for each in free if headings[each] in (*_PLACES, "id", "number", "no", "")), None)
            if place is None:
                raise BalanceError(f'{table.source}: no column names the spaces. Add one with the heading "Name".')
            places[NAME] = place
        return places

    def _rows(self, table: Sheet, places: Mapping[str, int]) -> Iterator[tuple[int, Card]]:
        lines = list(card_lines(table, places, places))
        if len(lines) > MOST_SPACES:
            raise BalanceError(f"{table.source} has {len(lines):,} spaces. The limit is {MOST_SPACES:,}. Remove some.")
        rows = [self._row(line, [each for each in self._needed if each != self.neighbours]) for line in lines]
        firsts: dict[str, Line] = {}
        for line, row in zip(lines, rows, strict=True):
            if (first := firsts.setdefault(fold(row[NAME]), line)) is not line:
                raise line.error(NAME, f'"{row[NAME]}" is also in row {first.row.number}. Give each space one row.')
        if column := self.neighbours:
            names = _spellings(rows)
            for line, row in zip(lines, rows, strict=True):
                text = line.text(column)
                try:
                    row[column] = _neighbours(text, row[NAME], names)
                except BalanceError as error:
                    raise line.error(column, error) from None
            _join_both_ways(rows, column)
        return zip((line.row.number for line in lines), rows, strict=True)

    def _summary(self, table: Sheet, places: Mapping[str, int], content: list[Card]) -> str:
        found = f"{len(content):,} space{'s' * (len(content) != 1)}"
        if column := self.neighbours:
            borders, names = sum(len(row[column]) for row in content), _spellings(content)
            lines = zip(card_lines(table, places, places), content, strict=True)
            named = {row[NAME]: _neighbours(line.text(column), row[NAME], names) for line, row in lines}
            one_way = [f"{name} to {other}" for name in named for other in named[name] if name not in named[other]]
            notes = [f"{borders // 2:,} border{'s' * (borders != 2)}"]
            if one_way:
                notes.append(f"named in one direction only, and read in both: {_some(one_way)}")
            if alone := [row[NAME] for row in content if not row[column]]:
                notes.append(f"without neighbours: {_some(alone)}")
            found += f" ({'; '.join(notes)})"
        return table.summary(found, places.values())

    def _edit(self, value: dict[str, Any], name: str, column: str, cell: Any) -> None:
        if column != self.neighbours:
            super()._edit(value, name, column, cell)
            return
        # A border that is left out must go from the other space's cell too, or that would bring it back.
        content, whole = value["content"], value["whole"]
        wanted, before = _neighbours(cell, name, _spellings(content)), [row[column] for row in content]
        for row in content:
            row[column] = wanted if row[NAME] == name else [each for each in row[column] if each != name]
        _join_both_ways(content, column)
        for row, line, old in zip(content, whole["lines"], before, strict=True):
            if row[column] != old:
                whole["rows"][line][whole["places"][column]] = "; ".join(row[column])
                value.setdefault("edits", {})[f"{name}.{column}"] = wanted


def _some(names: Sequence[str]) -> str:
    return listing([*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"] if names[_MOST_NAMED:] else names)


def _key(name: str) -> str:
    return "".join(fold(name).split())


def _spellings(rows: Sequence[Card]) -> dict[str, str]:
    return {_key(row[NAME]): row[NAME] for row in rows} | {row[NAME]: row[NAME] for row in rows}


def _neighbours(text: str, own: str, names: Mapping[str, str]) -> list[str]:
    """A name may hold a separator itself, as in `Bosnia and Herzegovina`, so the longest name that fits is taken."""
    pieces, found = _SEPARATOR.split(text), list[str]()  # Words and separators by turns.
    while pieces:
        runs = ("".join(pieces[:end]).strip() for end in range(1, min(len(pieces), 9) + 1, 2))
        known = [(count, names.get(run) or names.get(_key(run))) for count, run in enumerate(runs, 1)]
        count, name = max(((count, name) for count, name in known if name), default=(1, None))
        found += [name] if name else _loose_names(pieces[0], names)
        del pieces[: 2 * count]
    if own in found:
        raise BalanceError(f"{own} is listed as its own neighbour. Remove it, or name the space that you meant.")
    return list(dict.fromkeys(found))


def _loose_names(text: str, names: Mapping[str, str]) -> list[str]:
    """What is no name as it stands: nothing, a name with a full stop, or short names parted by spaces."""
    if fold(text) in _NOBODY:
        return []
    for words in ([text.strip(" .")], text.split()):
        if all(_key(word) in names for word in words):
            return [names[_key(word)] for word in words]
    raise BalanceError(f'the board has no space "{text.strip()}". {_hint(text, set(names.values()))}')


def _hint(text: str, names: Collection[str]) -> str:
    hint = suggestion(text, sorted(names))
    return hint if hint.endswith("?") else "Give it a row, or name the neighbours as their own rows do."


def _join_both_ways(rows: Sequence[Card], column: str) -> None:
    joined = {row[NAME]: set(row[column]) for row in rows}
    for row in rows:
        for other in row[column]:
            joined[other].add(row[NAME])
    order = {name: place for place, name in enumerate(joined)}
    for row in rows:
        row[column] = sorted(joined[row[NAME]], key=order.__getitem__)
