"""A deck in a designer's sheet: a card a row, with its name and copies. Its game reads the other columns."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.options import number
from tabletop_balance.simulate.spreadsheets.grid import Shared, Unreadable
from tabletop_balance.simulate.spreadsheets.reader import FileValue, Row, Sheet, plain

MOST_CARDS, MOST_KINDS = 2000, 500

Card = dict[str, Any]
_TOTALS = ("total", "totals", "grand total", "sum", "разом", "всього")
_COUNTS = ("number of", "no of", "num of", "num", "nr of", "of", "total")
# In ranks. A later rank is read only where the sheet has none of an earlier one.
COPIES_HEADINGS: list[tuple[str, ...]] = [
    ("qty", "quantity", "count", "copies", "кількість"),
    (
        *("quantities", "counts", "qnty", "how many", "card count", "card qty", "card quantity", "copy count"),
        *("quantidade", "qtd", "quantità", "quantité", "cantidad", "anzahl", "копії", "кількість карт"),
        *(f"{count} {things}" for count in _COUNTS for things in ("copies", "cards")),
    ),
    ("amount", "amt"),
    ("number", "num"),
]
SERIAL_HEADINGS = ("number", "num", "no", "nr", "n", "")
_FEWEST_SERIALS = 8


@dataclass(frozen=True)
class Line:
    """A row of the sheet, by the names of its columns."""

    table: Sheet
    row: Row
    places: Mapping[str, int]

    def text(self, column: str) -> str:
        return self.table.text(self.row, self.places[column]) if column in self.places else ""

    def error(self, column: str, problem: object) -> BalanceError:
        if column in self.places:
            return self.table.error(self.row, self.places[column], problem)
        return BalanceError(f"{self.table.source}, row {self.row.number}: {problem}")


def whole_number(row: Line, column: str, most: int, blank: int | None = None) -> int:
    text = row.text(column)
    if not text and blank is not None:
        return blank
    # Three zeros after a point or comma might be thousands.
    found = re.fullmatch(r"'?\+?\s*(\d{1,9}(?:[.,](?:0{1,2}|0{4,}|\d+(?=[eE])))?(?:[eE]\+?\d{1,2})?)", text)
    value = found and number(found[1].replace(",", "."))
    if not isinstance(value, int) or value > most:
        what = f'"{text}" is not' if text else "it is empty. Write"
        raise row.error(column, f"{what} a whole number from 0 to {most:,}.")
    return value


def holds_quantities(table: Sheet, place: int) -> bool:
    """`Number` may as well hold each card's number in the set."""
    cells = [row.cells[place] for row in table.rows if row.cells[place]]
    if all(number(cell) is None and cell[0] not in "#=" for cell in cells):
        return False
    if plain(table.header.cells[place]) not in SERIAL_HEADINGS:
        return True
    values = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    counts_up = len(values) > 2 and values == list(range(values[0], values[0] + len(values)))
    all_differ = len(set(values)) == len(values) >= _FEWEST_SERIALS
    return not (counts_up or all_differ or any(len(cell) > 1 and cell[0] == "0" for cell in cells))


def _quantity(row: Line) -> int:
    if "qty" in row.places and not row.text("qty"):
        raise row.error("qty", "it is blank, which Squib reads as 0 and Component Studio as 1. Write the number.")
    return whole_number(row, "qty", MOST_CARDS, blank=1)


def card_lines(table: Sheet, places: Mapping[str, int], never_blank: Collection[str]) -> Iterator[Line]:
    """Leaves out totals, and rows that hold nothing of their own, such as the lower half of a tall card."""
    sums = dict.fromkeys(places, 0.0)
    count = 0
    for row in table.rows:
        cells = {column: row.cells[place] for column, place in places.items()}
        is_header = all(cells[column] == table.header.cells[place] for column, place in places.items())
        if is_header or all(not cell or isinstance(cell, Shared) for cell in cells.values()):
            continue
        if not _is_total(row, cells, sums if count > 1 else {}, never_blank):
            count += 1
            sums = {column: total + (number(cells[column]) or 0) for column, total in sums.items()}
            yield Line(table, row, places)


def _is_total(row: Row, cells: Mapping[str, str], sums: Mapping[str, float], never_blank: Collection[str]) -> bool:
    """A card may be called Total, so the row must also have gaps or add up a column."""
    words = [cell for cell in row.cells if re.search(r"[^\W\d]", cell) and not isinstance(cell, Unreadable)]
    if len(words) != 1 or words[0].lower().rstrip(":") not in _TOTALS:
        return False
    adds_up = any(total and number(cells[column]) == total for column, total in sums.items())
    return adds_up or not all(cells.get(column, "not needed") for column in never_blank)


def read_cards(
    table: Sheet, label: str, places: Mapping[str, int], read_card: Callable[[Line], Card], never_blank: Collection[str]
) -> FileValue:
    """`places` has each column's position by its name. Equal cards are joined, and their copies added up."""
    cards: dict[tuple[object, ...], Card] = {}
    total, rows = 0, []
    for line in card_lines(table, places, never_blank):
        if not line.text("name"):
            raise line.error("name", "it is empty. Name the card, or delete the row.")
        rows.append(line.row)
        card = {"name": " ".join(line.text("name").split()), **read_card(line)}
        if copies := _quantity(line):
            cards.setdefault(tuple(card.values()), {**card, "qty": 0})["qty"] += copies
            total += copies
        if total > MOST_CARDS or len(cards) > MOST_KINDS:
            raise BalanceError(
                f"{table.source}, row {line.row.number}: a deck holds at most {MOST_CARDS:,} cards, {MOST_KINDS} of "
                "them different. Remove some."
            )
    if not cards:
        raise BalanceError(f"{table.source} has no cards under its header. Add one card a row.")
    copies_from = f'copies from "{table.header.cells[places["qty"]]}"' if "qty" in places else "one a row"
    found = f"{total:,} card{'s' if total > 1 else ''} ({len(cards)} different, {copies_from})"
    value = FileValue({"file": label, "content": list(cards.values())}, table.summary(found, places.values()))
    return value.read_from(table, rows, places)
