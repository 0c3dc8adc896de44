"""A deck in a designer's sheet: a card a row, with its name and copies. Its game reads the other columns."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tabletop_balance.simulate.errors import BalanceError, listing, warn
from tabletop_balance.simulate.options import number
from tabletop_balance.simulate.spreadsheets.grid import Shared, Unreadable
from tabletop_balance.simulate.spreadsheets.reader import FileValue, Row, Sheet, plain

MOST_CARDS, MOST_KINDS, MOST_ROWS = 2000, 500, 5000
BLANK_COPIES = "it is blank, which Squib reads as 0 and Component Studio as 1. Write the number."

Card = dict[str, Any]
_TOTALS = ("total", "totals", "grand total", "sum", "разом", "всього")
_COUNTS = ("number of", "no of", "num of", "num", "nr of", "of", "total")
# In ranks. A later rank is read only where the sheet has none of an earlier one.
COPIES_HEADINGS: list[tuple[str, ...]] = [
    ("qty", "quantity", "count", "copies", "кількість"),
    (
        *("quantities", "counts", "qnty", "how many", "card count", "card qty", "card quantity", "copy count"),
        *(f"{count}in deck" for count in ("", "number ", "no ", "qty ", "copies ")),
        *("quantidade", "qtd", "quantità", "quantité", "cantidad", "anzahl", "копії", "кількість карт"),
        *(f"{count} {things}" for count in _COUNTS for things in ("copies", "cards")),
    ),
    ("amount", "amt"),
    ("number", "num"),
]
SERIAL_HEADINGS = ("number", "num", "no", "nr", "n", "")
_FEWEST_SERIALS = 8
_MOST_NAMED = 5
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# As a workbook holds it, and as Excel saves it in a CSV file: 2024-02-04, 2/4/2024, 4-Feb, Feb-04, 04.févr.
_DATE = re.compile(
    rf"(?:\d{{4}}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](?:19|20)\d\d|\d\d?[./]\d\d?[./][12]\d)(?: [\d:]+)?"
    rf"|\d\d?[-./ ]+{_MONTH}(?:-\d+)?|{_MONTH}[-. ]+\d\d?|0\d[-./] ?[^\W\d]{{3,4}}\.?|\d\d?月\d\d?日",
    re.IGNORECASE,
)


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
            cell = self.row.cells[self.places[column]]
            problem = made_a_date(cell) if _DATE.fullmatch(cell) else problem
            return self.table.error(self.row, self.places[column], problem)
        return BalanceError(f"{self.table.source}, row {self.row.number}: {problem}")


def made_a_date(text: str) -> str:
    return (
        f'"{text}" is a date: a spreadsheet makes one of what is typed as 2-4 or 1/2. Format the column as Text, then '
        'type the cell again. A range that is written "2 to 4" is always left alone.'
    )


def hidden_rows(table: Sheet, cards: Mapping[int, Card]) -> dict[str, list[str]]:
    """For a sheet's value: the cards that are played from hidden rows, if any. `cards` are by their rows' numbers."""
    names = list(dict.fromkeys(card["name"] for row, card in cards.items() if row in table.hidden and card["qty"]))
    if names:
        warn(hidden_note(table.source, names))
    return {"hidden": names} if names else {}


def hidden_note(file: str, names: Sequence[str]) -> str:
    named = listing([*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"] if names[_MOST_NAMED:] else names)
    return f"{file}: hidden rows are played too: {named}. To leave a card out, give it 0 copies or delete its row."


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
        raise row.error("qty", BLANK_COPIES)
    return whole_number(row, "qty", MOST_CARDS, blank=1)


def card_lines(table: Sheet, places: Mapping[str, int], never_blank: Collection[str]) -> Iterator[Line]:
    """Leaves out totals, and rows that hold nothing of their own, such as the lower half of a tall card."""
    above: list[dict[str, str]] = []
    for row in table.rows:
        cells = {column: row.cells[place] for column, place in places.items()}
        is_header = all(cells[column] == table.header.cells[place] for column, place in places.items())
        if is_header or all(not cell or isinstance(cell, Shared) for cell in cells.values()):
            continue
        if not _is_total(row, cells, above, never_blank):
            above.append(cells)
            yield Line(table, row, places)


def _is_total(
    row: Row, cells: Mapping[str, str], above: Sequence[Mapping[str, str]], never_blank: Collection[str]
) -> bool:
    """A card may be called Total, so the row must also have gaps, add up a column, or mostly exceed every card.

    The last is for sums that are out of date, as after a change of prices.
    """
    words = [cell for cell in row.cells if re.search(r"[^\W\d]", cell) and not isinstance(cell, Unreadable)]
    if len(words) != 1 or words[0].lower().rstrip(":") not in _TOTALS:
        return False
    numbers = {column: value for column, cell in cells.items() if (value := number(cell)) and len(above) > 1}
    columns = [(value, [number(card[column]) or 0 for card in above]) for column, value in numbers.items()]
    adds_up = any(value == sum(column) for value, column in columns)
    exceeds = 2 * sum(value > max(column) for value, column in columns) > len(columns)
    return adds_up or exceeds or not all(cells.get(column, "not needed") for column in never_blank)


def read_cards(
    table: Sheet, label: str, places: Mapping[str, int], read_card: Callable[[Line], Card], never_blank: Collection[str]
) -> FileValue:
    """`places` has each column's position by its name. Equal cards are joined, and their copies added up."""
    cards: dict[tuple[object, ...], Card] = {}
    total, rows, by_row = 0, [], {}
    for line in card_lines(table, places, never_blank):
        if not line.text("name"):
            raise line.error("name", "it is empty. Name the card, or delete the row.")
        rows.append(line.row)
        card = {"name": " ".join(line.text("name").split()), **read_card(line)}
        if copies := _quantity(line):
            cards.setdefault(tuple(card.values()), {**card, "qty": 0})["qty"] += copies
            by_row[line.row.number] = cards[tuple(card.values())]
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
    content = list(cards.values())
    value = FileValue(
        {"file": label, "content": content, **hidden_rows(table, by_row)}, table.summary(found, places.values())
    )
    value.cards = [by_row.get(row.number) for row in rows]
    return value.read_from(table, rows, places)


def with_cards(deck: Mapping[str, Any], cards: Sequence[Card]) -> dict[str, Any]:
    """A deck from `read_cards` with other numbers on the same cards, which also go into its rows."""
    value = {**deck, "content": list(cards)}
    if not isinstance(deck, FileValue):
        return value
    header, *rows = map(list, deck.cells)
    news = [old and cards[deck["content"].index(old)] for old in deck.cards]
    for row, old, new in zip(rows, deck.cards, news, strict=True):
        if old and new:
            for column in (each for each in new if new[each] != old[each]):
                row[deck.places[column]] = str(new[column])
    changed = deck.changed(value, [header, *rows])
    changed.cards = news
    return changed
