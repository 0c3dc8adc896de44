"""The sheet of cards that a designer's game declares: read from a file, and changed cell by cell.

As a setting's value it is a dict. `file` is the file as typed, and `content` has a dict for each row, of the columns
that the game reads. `whole` keeps every column: `headings`, `rows`, each read column's place in `places`, and each
card's row in `lines`. `edits` lists the cells that were changed, and `hidden` the cards in hidden rows. A default that
could not be read has a `problem`.

In format 1, `places` always had the names, and a blank under the copies stood for none.
"""

import copy
import functools
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from tabletop_balance.simulate.errors import BalanceError, find_name, fold, listing
from tabletop_balance.simulate.files import restore_text
from tabletop_balance.simulate.options import PRINTED, Option, name_of, number, shown
from tabletop_balance.simulate.spreadsheets import card_cells, card_columns
from tabletop_balance.simulate.spreadsheets.card_columns import COPIES, LEAST_PLAYERS, NAME, PLAYERS, Usual
from tabletop_balance.simulate.spreadsheets.card_values import (
    AMOUNTS,
    Cards,
    Column,
    Rows,
    card_names,
    cards_of,
)
from tabletop_balance.simulate.spreadsheets.decks import (
    MOST_CARDS,
    MOST_KINDS,
    MOST_ROWS,
    Card,
    Line,
    card_lines,
    hidden_rows,
)
from tabletop_balance.simulate.spreadsheets.reader import FileValue, Sheet, plain, read_table, tab_names

FORMAT = 2
_READERS = {"int": card_cells.whole, "float": card_cells.fraction, "bool": card_cells.truth}
_FEWEST_SUMMED = 3

Value = Mapping[str, Any]


@dataclass(frozen=True)
class RowSheet(ABC):
    """What the sheets of cards and of boards share."""

    name: str
    file: str
    folder: Path  # Of the game's file.
    columns: tuple[Column, ...]
    tab: str | None = None

    noun: ClassVar[str]
    usual: ClassVar[Usual]

    @abstractmethod
    def cards(self, value: Value, players: int) -> Rows:
        """As the rules read it."""

    @abstractmethod
    def _help(self) -> str: ...

    @abstractmethod
    def _rows(self, table: Sheet, places: Mapping[str, int]) -> Iterator[tuple[int, Card]]:
        """Each with its number in the sheet."""

    @abstractmethod
    def _summary(self, table: Sheet, places: Mapping[str, int], content: list[Card]) -> str: ...

    @property
    def _needed(self) -> list[str]:
        """The columns that its file must have."""
        return [column.name for column in self.columns if not column.parts]

    @property
    def _editable(self) -> list[str]:
        return self._needed

    def option(self) -> Option:
        default = self._default()
        told = f"{self._help()} Set a file, or a cell such as {self._example(default)}."
        return Option(self.name, default, self.parse, PRINTED, told, sheet=self)

    def _example(self, value: Value) -> str:
        return next(iter(self.cells(value)), f"{self.name}.NAME.COLUMN")

    def _default(self) -> Value:
        """A fault in it matters only to a run that uses it: a stored one has its own copy."""
        try:
            return self._read(self.folder / Path(self.file).expanduser(), self.file)
        except BalanceError as error:
            return {"file": self.file, "content": [], "problem": str(error)}

    def parse(self, typed: object, folder: Path) -> Value:
        path = folder / Path(str(typed)).expanduser()
        if str(typed) == self.file and not path.exists():
            path = self.folder / self.file
        return self._read(path, str(typed))

    def check(self, value: Value) -> None:
        if "problem" in value:
            raise BalanceError(value["problem"])

    def cells(self, value: Value) -> dict[str, Any]:
        """Each value that can be set, by its key, such as `cards.Gold.cost`."""
        columns = self._editable
        return {f"{self.name}.{card[NAME]}.{column}": card[column] for card in value["content"] for column in columns}

    def read_cell(self, key: str, typed: object, value: Value) -> tuple[str, Any]:
        """The key as `value` spells it, and its checked value. The card may be one that only another sheet has."""
        card, _, column = key.partition(".")[2].rpartition(".")
        if not card.strip():
            raise BalanceError(f"name a {self.noun} and a column, as in {self._example(value)}.")
        column = find_name(column, self._editable, "column")
        card = next((name for name in card_names(value["content"]) if fold(name) == fold(card)), card.strip())
        return f"{self.name}.{card}.{column}", self._value(column, str(shown(typed)))

    def edited(self, value: Value, cells: Mapping[str, Any]) -> Value:
        """`cells` are as `read_cell` gives them."""
        if not cells or "problem" in value:
            return value
        new = copy.deepcopy(dict(value))
        for key, cell in cells.items():
            typed, _, column = key.partition(".")[2].rpartition(".")
            try:
                self._edit(new, find_name(typed, card_names(new["content"]), self.noun), column, cell)
            except BalanceError as error:
                raise BalanceError(f"{key}, in {value['file']}: {error}") from None
        if not isinstance(value, FileValue):
            return new
        changed = value.changed(new, stored_table(new))
        changed.places = new["whole"]["places"]
        return changed

    def _edit(self, value: dict[str, Any], name: str, column: str, cell: Any) -> None:
        whole = value["whole"]
        for card, line in zip(value["content"], whole["lines"], strict=True):
            if card[NAME] == name and card[column] != cell:
                card[column], whole["rows"][line][whole["places"][column]] = cell, str(shown(cell))
                value.setdefault("edits", {})[f"{name}.{column}"] = cell

    def _value(self, column: str, text: str) -> Any:
        declared = next(each for each in self.columns if each.name == column)
        if declared.kind == AMOUNTS:
            return card_cells.amounts(text, list(map(name_of, declared.resources)))
        return card_cells.kinds(text, declared.words) if declared.words else _READERS[declared.kind](text)

    def _places(self, table: Sheet) -> dict[str, int]:
        return card_columns.find_places(table, self._needed, self.usual)

    def _read(self, path: Path, label: str) -> FileValue:
        tab = self.tab if self.tab and len(tab_names(path, label)) > 1 else None
        fit = functools.partial(card_columns.fit, needed=self._needed, usual=self.usual)
        table = read_table(path, label, fit=fit, tab=tab, usual_tabs=[self.name], most_rows=MOST_ROWS)
        places = self._places(table)
        found = dict(self._rows(table, places))
        content = list(found.values())
        if not content:
            raise BalanceError(f"{table.source} has no {self.noun}s under its header. Add one {self.noun} a row.")
        whole = {
            "format": FORMAT,
            "headings": list(map(str, table.header.cells)),
            "rows": [[restore_text(str(cell)) for cell in row.cells] for row in table.rows],
            "places": places,
            "lines": [line for line, row in enumerate(table.rows) if row.number in found],
        }
        hidden = hidden_rows(table, found) if COPIES in self.usual else {}
        stored = {"file": label, "content": content, "whole": whole, **hidden}
        value = FileValue(stored, self._summary(table, places, content))
        return value.read_from(table, (row for row in table.rows if row.number in found), places)

    def _row(self, line: Line, columns: Sequence[str]) -> Card:
        row: Card = {NAME: " ".join(line.text(NAME).split())}
        if NAME in line.places and not row[NAME]:
            raise line.error(NAME, f"it is empty. Name the {self.noun}, or delete the row.")
        for column in columns:
            text = line.text(column)
            try:
                row[column] = self._value(column, text)
            except BalanceError as error:
                raise line.error(column, error) from None
        return row


@dataclass(frozen=True)
class CardSheet(RowSheet):
    price: str | None = None  # Its column.
    plain: str | None = None

    noun: ClassVar[str] = "card"
    usual: ClassVar[Usual] = card_columns.FOR_CARDS

    @property
    def price_column(self) -> Column | None:
        return next((column for column in self.columns if column.name == self.price), None)

    @property
    def price_kinds(self) -> tuple[Hashable, ...]:
        """The resources of a price that is in several."""
        return self.price_column.resources if self.price_column else ()

    def cards(self, value: Value, players: int) -> Cards:
        return cards_of(self.columns, value["content"], players, shown(value))

    @property
    def _editable(self) -> list[str]:
        return [*self._needed, COPIES]

    def _help(self) -> str:
        return f"A sheet of cards, with {listing(self._editable)}."

    def check(self, value: Value) -> None:
        super().check(value)
        _check_size(value["content"], shown(value))
        if self.plain:
            try:
                find_name(self.plain, card_names(value["content"]), "card")
            except BalanceError as error:
                raise BalanceError(f"{value['file']} lacks the game's plain card: {error}") from None

    def _edit(self, value: dict[str, Any], name: str, column: str, cell: Any) -> None:
        whole, rows = value["whole"], sum(card[NAME] == name for card in value["content"])
        if column == COPIES and rows > 1:
            raise BalanceError(f"the copies of {name} are spread over {rows} rows. Change them in the sheet.")
        if column not in whole["places"]:  # The copies, in a sheet that had a row for each.
            whole["places"][column] = len(whole["headings"])
            whole["headings"].append(column)
            for line, row in enumerate(whole["rows"]):
                row.append("1" if line in whole["lines"] else "")
        super()._edit(value, name, column, cell)

    def _value(self, column: str, text: str) -> Any:
        return card_cells.copies(text) if column == COPIES else super()._value(column, text)

    def _rows(self, table: Sheet, places: Mapping[str, int]) -> Iterator[tuple[int, Card]]:
        is_least = PLAYERS in places and plain(table.header.cells[places[PLAYERS]]) in LEAST_PLAYERS
        lines = list(card_lines(table, places, places))
        if NAME not in places:
            _refuse_blank_rows(table, places)
            _refuse_unlabelled_total(lines)
        content = []
        for line in lines:
            card = self._row(line, [each for each in self._editable if each in places])
            card.setdefault(COPIES, 1)
            if PLAYERS in places:
                text = line.text(PLAYERS)
                try:
                    card[PLAYERS] = card_cells.table_sizes(text, is_least=is_least)
                except BalanceError as error:
                    raise line.error(PLAYERS, error) from None
            card[NAME] = card[NAME] or self._name_by_values(card)
            content.append(card)
        _tell_apart(content)
        _check_size(content, table.source)
        return zip((line.row.number for line in lines), content, strict=True)

    def _name_by_values(self, card: Card) -> str:
        """Such as `tier 2 gem jade points 1`. It leaves out what is 0, blank or no."""
        values = ((column, card[column]) for column in self._needed if card[column])
        words = (name if value is True else f"{name} {shown(value)}".replace("/", " ") for name, value in values)
        return " ".join(words) or "blank"

    def _summary(self, table: Sheet, places: Mapping[str, int], content: list[Card]) -> str:
        headings, total = table.header.cells, sum(card[COPIES] for card in content)
        notes = [f"{len(card_names(content))} different"]
        if NAME not in places:
            notes.append("named by their values")
        elif plain(headings[places[NAME]]) != NAME:
            notes.append(f'names from "{headings[places[NAME]]}"')
        notes.append(f'copies from "{headings[places[COPIES]]}"' if COPIES in places else "one a row")
        if PLAYERS in places:
            notes.append(f'table sizes from "{headings[places[PLAYERS]]}"')
        return table.summary(f"{total:,} card{'s' * (total != 1)} ({', '.join(notes)})", places.values())


def stored_table(value: Value) -> list[list[str]]:
    """The header and the cards' rows, with every column. Read again, they give the same cards."""
    whole = value["whole"]
    rows = [list(whole["rows"][line]) for line in whole["lines"]]
    if (place := whole["places"].get(COPIES)) is not None:
        for row in rows:
            row[place] = row[place] or "0"
    return [list(whole["headings"]), *rows]


def _refuse_blank_rows(table: Sheet, places: Mapping[str, int]) -> None:
    """Without names or copies, a card whose values are all blank looks like a note."""
    for row in () if COPIES in places else table.rows:
        if not any(row.cells[place] for place in places.values()):
            raise BalanceError(
                f"{table.source}, row {row.number}: it has no name, and no value that the game reads. If it is a card, "
                "give it either. If not, delete it."
            )


def _refuse_unlabelled_total(lines: Sequence[Line]) -> None:
    """Where cards have names, a row of sums is known by having none."""
    if len(lines) <= _FEWEST_SUMMED:
        return
    *cards, last = lines
    filled = [column for column in last.places if last.text(column)]
    sums = [sum(number(line.text(column)) or 0 for line in cards) for column in filled]
    if any(sums) and sums == [number(last.text(column)) for column in filled]:
        raise BalanceError(
            f'{last.table.source}, row {last.row.number}: it adds up the rows above. If it is no card, write "Total" '
            "in it. If it is one, move it up."
        )


def _tell_apart(content: list[Card]) -> None:
    """Rows with one name are one card if their values agree. If not, the later ones become `Name #2` and so on."""
    taken = {fold(card[NAME]) for card in content}
    versions: dict[str, dict[tuple[object, ...], str]] = {}
    for card in content:
        known = versions.setdefault(fold(card[NAME]), {})
        values = tuple(value for column, value in card.items() if column not in (NAME, COPIES, PLAYERS))
        if values not in known:
            numbered = (f"{card[NAME]} #{number}" for number in range(len(known) + 1, 2 * len(content) + 2))
            known[values] = next(name for name in numbered if fold(name) not in taken) if known else card[NAME]
            taken.add(fold(known[values]))
        card[NAME] = known[values]


def _check_size(content: list[Card], source: str) -> None:
    total, different = sum(card[COPIES] for card in content), len(card_names(content))
    if total > MOST_CARDS or different > MOST_KINDS:
        raise BalanceError(
            f"{source} has {total:,} cards, {different:,} of them different. The limits are {MOST_CARDS:,} and "
            f"{MOST_KINDS}. Remove some."
        )
