"""Vudù's three decks, read from a designer's sheets. docs/decks.md describes the columns."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.games.voodoo.columns import COST_COLUMNS, Columns
from tabletop_balance.simulate.games.voodoo.costs import checked_cost, parse_cost
from tabletop_balance.simulate.games.voodoo.view import EFFECTS
from tabletop_balance.simulate.options import Parser
from tabletop_balance.simulate.spreadsheets.decks import MOST_ROWS, Card, Line, read_cards, whole_number, with_cards
from tabletop_balance.simulate.spreadsheets.reader import FileValue, Sheet, read_own_table, read_table
from tabletop_balance.simulate.spreadsheets.writer import repriced_name

MOST_POINTS = 99
STAND_IN = "stand-in"
STAND_IN_FOLDER = Path(__file__).parent / "stand_in"

_NEVER_BLANK = ("name", "ingredients", "effect", "points")


def _curse(row: Line) -> Card:
    by_column = [
        whole_number(row, column, MOST_POINTS, blank=0) if row.text(column) != "-" else 0 for column in COST_COLUMNS
    ]
    written = row.text("ingredients")
    try:
        cost = parse_cost(written) if written else checked_cost(by_column)
        if written and any(by_column) and cost != checked_cost(by_column):
            raise BalanceError(f'"{written}" disagrees with the ingredient columns. Keep one of the two.')
    except BalanceError as error:
        raise row.error("ingredients", error) from None
    points, penalty = whole_number(row, "points", MOST_POINTS), whole_number(row, "penalty", MOST_POINTS, blank=1)
    return {"ingredients": str(cost), "points": points, "penalty": penalty}


def _artifact(row: Line) -> Card:
    written = row.text("effect")
    try:
        effect = find_name(written, EFFECTS, "effect")
    except BalanceError as error:
        raise row.error("effect", error) from None
    amount = whole_number(row, "amount", MOST_POINTS, blank=1)
    if amount != 1 and effect not in ("gain", "take"):
        raise row.error("amount", f"a {effect} artifact works once. Write 1, or leave it blank.")
    return {"effect": effect, "amount": amount}


_DECKS: dict[str, tuple[Columns, Sequence[str], Callable[[Line], Card]]] = {
    "curses": (Columns(("name", "points"), ("ingredients", "qty", "penalty")), ("curses", "curse"), _curse),
    "artifacts": (Columns(("name", "effect"), ("amount", "qty")), ("artifacts", "artifact", "artefacts"), _artifact),
    "permanent": (Columns(("name",), ("qty",)), ("permanent", "permanents", "permanent curses"), lambda _row: {}),
}


def _read(deck: str, path: Path, label: str) -> FileValue:
    columns, names, _ = _DECKS[deck]
    tabs = [f"{name}{ending}" for ending in ("", " deck", " cards") for name in names]
    return _cards(deck, read_table(path, label, fit=columns.fit, usual_tabs=tabs, noun="deck", most_rows=MOST_ROWS))


def _cards(deck: str, table: Sheet) -> FileValue:
    columns, _, read_card = _DECKS[deck]
    return read_cards(table, table.file, columns.places(table), read_card, _NEVER_BLANK)


def read_deck(deck: str, path: Path, label: str) -> list[Card]:
    """One entry for each different card, in the order of the sheet."""
    return list(_read(deck, path, label)["content"])


@cache
def stand_in(deck: str) -> dict[str, Any]:
    return {
        "file": STAND_IN,
        "content": _cards(deck, read_own_table(STAND_IN_FOLDER / f"{deck}.csv", STAND_IN))["content"],
    }


def repriced_deck(curses: Mapping[str, Any], cards: Sequence[Card]) -> dict[str, Any]:
    """The deck with these cards' points, under the name that `balance tune` writes it by."""
    deck = with_cards(curses, cards)
    deck["file"] = repriced_name("curses", curses)
    return deck


def deck_parser(deck: str) -> Parser:
    def parse(typed: object, folder: Path) -> dict[str, Any]:
        name = str(typed)
        if name == STAND_IN:
            return stand_in(deck)
        if name.lower() == "none" and deck != "curses":
            return {"file": "none", "content": []}
        return _read(deck, folder / Path(name).expanduser(), name)

    return parse
