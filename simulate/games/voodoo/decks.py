"""Vudù's three decks, read from a designer's sheets. docs/decks.md describes the columns."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.games.voodoo.columns import COST_COLUMNS, Columns
from tabletop_balance.simulate.games.voodoo.costs import checked_cost, parse_cost
from tabletop_balance.simulate.options import Parser, number
from tabletop_balance.simulate.spreadsheets.grid import Shared, Unreadable
from tabletop_balance.simulate.spreadsheets.reader import FileValue, Row, Sheet, read_table

MOST_CARDS, MOST_KINDS, MOST_POINTS = 2000, 500, 99
EFFECTS = ("reroll", "turn", "gain", "take", "ward")
STAND_IN = "stand-in"
STAND_IN_FOLDER = Path(__file__).parent / "stand_in"

Card = dict[str, Any]
_NEVER_BLANK = ("name", "ingredients", "effect", "points")
_TOTALS = ("total", "totals", "grand total", "sum", "разом", "всього")


@dataclass(frozen=True)
class _Line:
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


def _whole(row: _Line, column: str, most: int, blank: int | None = None) -> int:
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


def _quantity(row: _Line) -> int:
    if "qty" in row.places and not row.text("qty"):
        raise row.error("qty", "it is blank, which Squib reads as 0 and Component Studio as 1. Write the number.")
    return _whole(row, "qty", MOST_CARDS, blank=1)


def _curse(row: _Line) -> Card:
    by_column = [_whole(row, column, MOST_POINTS, blank=0) if row.text(column) != "-" else 0 for column in COST_COLUMNS]
    written = row.text("ingredients")
    try:
        cost = parse_cost(written) if written else checked_cost(by_column)
        if written and any(by_column) and cost != checked_cost(by_column):
            raise BalanceError(f'"{written}" disagrees with the ingredient columns. Keep one of the two.')
    except BalanceError as error:
        raise row.error("ingredients", error) from None
    points, penalty = _whole(row, "points", MOST_POINTS), _whole(row, "penalty", MOST_POINTS, blank=1)
    return {"ingredients": str(cost), "points": points, "penalty": penalty}


def _artifact(row: _Line) -> Card:
    written = row.text("effect")
    try:
        effect = find_name(written, EFFECTS, "effect")
    except BalanceError as error:
        raise row.error("effect", error) from None
    amount = _whole(row, "amount", MOST_POINTS, blank=1)
    if amount != 1 and effect not in ("gain", "take"):
        raise row.error("amount", f"a {effect} artifact works once. Write 1, or leave it blank.")
    return {"effect": effect, "amount": amount}


_DECKS: dict[str, tuple[Columns, Sequence[str], Callable[[_Line], Card]]] = {
    "curses": (Columns(("name", "points"), ("ingredients", "qty", "penalty")), ("curses", "curse"), _curse),
    "artifacts": (Columns(("name", "effect"), ("amount", "qty")), ("artifacts", "artifact", "artefacts"), _artifact),
    "permanent": (Columns(("name",), ("qty",)), ("permanent", "permanents", "permanent curses"), lambda _row: {}),
}


def _card_lines(table: Sheet, places: Mapping[str, int]) -> Iterator[_Line]:
    """Leaves out totals, and rows that hold nothing of their own, such as the lower half of a tall card."""
    sums = dict.fromkeys(places, 0.0)
    count = 0
    for row in table.rows:
        cells = {column: row.cells[place] for column, place in places.items()}
        is_header = all(cells[column] == table.header.cells[place] for column, place in places.items())
        if is_header or all(not cell or isinstance(cell, Shared) for cell in cells.values()):
            continue
        if not _is_total(row, cells, sums if count > 1 else {}):
            count += 1
            sums = {column: total + (number(cells[column]) or 0) for column, total in sums.items()}
            yield _Line(table, row, places)


def _is_total(row: Row, cells: Mapping[str, str], sums: Mapping[str, float]) -> bool:
    """A card may be called Total, so the row must also have gaps or add up a column."""
    words = [cell for cell in row.cells if re.search(r"[^\W\d]", cell) and not isinstance(cell, Unreadable)]
    if len(words) != 1 or words[0].lower().rstrip(":") not in _TOTALS:
        return False
    adds_up = any(total and number(cells[column]) == total for column, total in sums.items())
    return adds_up or not all(cells.get(column, "not needed") for column in _NEVER_BLANK)


def _read(deck: str, path: Path, label: str) -> FileValue:
    columns, names, read_card = _DECKS[deck]
    tabs = [f"{name}{ending}" for ending in ("", " deck", " cards") for name in names]
    table = read_table(path, label, fit=columns.fit, usual_tabs=tabs, noun="deck")
    places = columns.places(table)
    cards: dict[tuple[Any, ...], Card] = {}
    total = 0
    for line in _card_lines(table, places):
        if not line.text("name"):
            raise line.error("name", "it is empty. Name the card, or delete the row.")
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
    found = f"{total:,} card{'s' * (total > 1)} ({len(cards)} different, {copies_from})"
    return FileValue({"file": label, "content": list(cards.values())}, table.summary(found, places.values()))


def read_deck(deck: str, path: Path, label: str) -> list[Card]:
    """One entry for each different card, in the order of the sheet."""
    return list(_read(deck, path, label)["content"])


@cache
def stand_in(deck: str) -> dict[str, Any]:
    return {"file": STAND_IN, "content": read_deck(deck, STAND_IN_FOLDER / f"{deck}.csv", STAND_IN)}


def deck_parser(deck: str) -> Parser:
    def parse(typed: object, folder: Path) -> dict[str, Any]:
        name = str(typed)
        if name == STAND_IN:
            return stand_in(deck)
        if name.lower() == "none" and deck != "curses":
            return {"file": "none", "content": []}
        return _read(deck, folder / Path(name).expanduser(), name)

    return parse
