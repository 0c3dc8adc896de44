"""The sheet of cards that a designer's game declares: read from a file, and changed cell by cell.

As a setting's value it is a dict. `file` is the file as typed, and `content` has a dict for each row, of the columns
that the game reads. `whole` keeps every column: `headings`, `rows`, each read column's place in `places`, and each
card's row in `lines`. `edits` lists the cells that were changed. A default that could not be read has a `problem`.
"""

import copy
import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.errors import BalanceError, find_name, fold, listing, warn
from tabletop_balance.simulate.files import restore_text
from tabletop_balance.simulate.options import PRINTED, Option, shown
from tabletop_balance.simulate.spreadsheets import card_cells, card_columns
from tabletop_balance.simulate.spreadsheets.card_columns import COPIES, LEAST_PLAYERS, NAME, PLAYERS
from tabletop_balance.simulate.spreadsheets.card_values import Cards, Column, card_names
from tabletop_balance.simulate.spreadsheets.decks import MOST_CARDS, MOST_KINDS, Card, card_lines
from tabletop_balance.simulate.spreadsheets.reader import FileValue, Sheet, plain, read_table, tab_names

FORMAT = 1
_READERS = {"int": card_cells.whole, "float": card_cells.fraction, "bool": card_cells.truth}
_MOST_NAMED = 5

Value = Mapping[str, Any]


@dataclass(frozen=True)
class CardSheet:
    name: str
    file: str
    folder: Path  # Of the game's file.
    columns: tuple[Column, ...]
    tab: str | None = None
    price: str | None = None
    plain: str | None = None

    @property
    def layout(self) -> tuple[tuple[str, str], ...]:
        return Cards.layout(self.columns)

    def cards(self, value: Value, players: int) -> Cards:
        return Cards(self.columns, value["content"], players, shown(value))

    def option(self) -> Option:
        default = self._default()
        columns = listing([*(column.name for column in self.columns), COPIES])
        told = f"A sheet of cards, with {columns}. Set a file, or a cell such as {self._example(default)}."
        return Option(self.name, default, self.parse, PRINTED, told, sheet=self)

    def _example(self, value: Value) -> str:
        return next(iter(self.cells(value)), f"{self.name}.Gold.{COPIES}")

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
        _check_size(value["content"], shown(value))
        if self.plain:
            try:
                find_name(self.plain, card_names(value["content"]), "card")
            except BalanceError as error:
                raise BalanceError(f"{value['file']} lacks the game's plain card: {error}") from None

    def cells(self, value: Value) -> dict[str, Any]:
        """Each value that can be set, by its key, such as `cards.Gold.cost`."""
        columns = [*(column.name for column in self.columns), COPIES]
        return {f"{self.name}.{card[NAME]}.{column}": card[column] for card in value["content"] for column in columns}

    def read_cell(self, key: str, typed: object, value: Value) -> tuple[str, Any]:
        """The key as `value` spells it, and its checked value. The card may be one that only another sheet has."""
        card, _, column = key.partition(".")[2].rpartition(".")
        if not card.strip():
            raise BalanceError(f"name a card and a column, as in {self._example(value)}.")
        column = find_name(column, [*(each.name for each in self.columns), COPIES], "column")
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
                _edit(new, find_name(typed, card_names(new["content"]), "card"), column, cell)
            except BalanceError as error:
                raise BalanceError(f"{key}, in {value['file']}: {error}") from None
        if not isinstance(value, FileValue):
            return new
        whole = new["whole"]
        changed = value.changed(new, [whole["headings"], *(whole["rows"][line] for line in whole["lines"])])
        changed.places = whole["places"]
        return changed

    def _value(self, column: str, text: str) -> Any:
        if column == COPIES:
            return card_cells.copies(text)
        declared = next(each for each in self.columns if each.name == column)
        return card_cells.kinds(text, declared.words) if declared.words else _READERS[declared.kind](text)

    def _read(self, path: Path, label: str) -> FileValue:
        needed = [column.name for column in self.columns]
        tab = self.tab if self.tab and len(tab_names(path, label)) > 1 else None
        fit = functools.partial(card_columns.fit, needed=needed)
        table = read_table(path, label, fit=fit, tab=tab, usual_tabs=[self.name])
        places = card_columns.find_places(table, needed)
        found = dict(self._rows(table, places))
        content = list(found.values())
        if not content:
            raise BalanceError(f"{table.source} has no cards under its header. Add one card a row.")
        _tell_apart(content)
        _check_size(content, table.source)
        whole = {
            "format": FORMAT,
            "headings": list(map(str, table.header.cells)),
            "rows": [[restore_text(str(cell)) for cell in row.cells] for row in table.rows],
            "places": places,
            "lines": [line for line, row in enumerate(table.rows) if row.number in found],
        }
        value = FileValue({"file": label, "content": content, "whole": whole}, _summary(table, places, content))
        return value.read_from(table, (row for row in table.rows if row.number in found), places)

    def _rows(self, table: Sheet, places: Mapping[str, int]) -> Iterator[tuple[int, Card]]:
        is_least = PLAYERS in places and plain(table.header.cells[places[PLAYERS]]) in LEAST_PLAYERS
        uncounted = []
        for line in card_lines(table, places, places):
            card: Card = {NAME: " ".join(line.text(NAME).split())}
            if not card[NAME]:
                raise line.error(NAME, "it is empty. Name the card, or delete the row.")
            for column in (*(each.name for each in self.columns), COPIES, *[PLAYERS] * (PLAYERS in places)):
                text = line.text(column) if column in places else "1"
                try:
                    is_sizes = column == PLAYERS
                    card[column] = (
                        card_cells.table_sizes(text, is_least=is_least) if is_sizes else self._value(column, text)
                    )
                except BalanceError as error:
                    raise line.error(column, error) from None
            uncounted += [card[NAME]] if COPIES in places and not line.text(COPIES) else []
            yield line.row.number, card
        if uncounted:
            uncounted[_MOST_NAMED:] = ["others"] if uncounted[_MOST_NAMED:] else []
            heading = table.header.cells[places[COPIES]]
            warn(f'{table.source}: "{heading}" is blank for {listing(uncounted)}, which is read as no copies.')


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


def _summary(table: Sheet, places: Mapping[str, int], content: list[Card]) -> str:
    headings, total = table.header.cells, sum(card[COPIES] for card in content)
    notes = [f"{len(card_names(content))} different"]
    if plain(headings[places[NAME]]) != NAME:
        notes.append(f'names from "{headings[places[NAME]]}"')
    notes.append(f'copies from "{headings[places[COPIES]]}"' if COPIES in places else "one a row")
    if PLAYERS in places:
        notes.append(f'table sizes from "{headings[places[PLAYERS]]}"')
    return table.summary(f"{total:,} card{'s' * (total != 1)} ({', '.join(notes)})", places.values())


def _edit(value: dict[str, Any], name: str, column: str, cell: object) -> None:
    whole = value["whole"]
    rows = [(card, line) for card, line in zip(value["content"], whole["lines"], strict=True) if card[NAME] == name]
    if column == COPIES and len(rows) > 1:
        raise BalanceError(f"the copies of {name} are spread over {len(rows)} rows. Change them in the sheet.")
    if column not in whole["places"]:  # The copies, in a sheet that had a row for each.
        whole["places"][column] = len(whole["headings"])
        whole["headings"].append(column)
        for line, row in enumerate(whole["rows"]):
            row.append("1" if line in whole["lines"] else "")
    for card, line in rows:
        if card[column] != cell:
            card[column], whole["rows"][line][whole["places"][column]] = cell, str(shown(cell))
            value.setdefault("edits", {})[f"{name}.{column}"] = cell
