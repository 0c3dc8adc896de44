"""Vudù's three decks, read from a designer's sheets. docs/decks.md describes the columns."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.errors import BalanceError, find_name, fold
from tabletop_balance.simulate.options import Parser, number
from tabletop_balance.simulate.sheets import Row, read_rows
from tabletop_balance.simulate.voodoo.costs import INGREDIENTS, checked_cost, parse_cost

MOST_CARDS, MOST_KINDS, MOST_POINTS = 2000, 500, 99
EFFECTS = ("reroll", "turn", "gain", "take", "ward")
STAND_IN = "stand-in"
STAND_IN_FOLDER = Path(__file__).parent / "stand_in"

Card = dict[str, Any]
_COST_COLUMNS = (*INGREDIENTS, "any")
_HEADINGS = {
    "name": ("name", "card name", "назва"),
    "ingredients": ("ingredients", "ingredient", "інгредієнти"),
    "points": ("points", "point", "pts", "бали"),
    "qty": ("qty", "quantity", "count", "copies", "кількість"),
    "penalty": ("penalty", "штраф"),
    "effect": ("effect",),
    "amount": ("amount",),
}


def _column_finder(columns: Sequence[str]) -> Callable[[str], str | None]:
    names = {fold(heading): column for column in columns for heading in _HEADINGS[column]}

    def column_of(heading: str) -> str | None:
        plain = re.sub(r"[\s_]+", " ", fold(heading)).strip("#:. ")
        if plain in names or "ingredients" not in columns or len(plain) > 30:
            return names.get(plain)
        try:
            cost = parse_cost(heading)
        except BalanceError:
            return None
        return str(cost) if cost.size == 1 else None

    return column_of


def _whole(row: Row, column: str, most: int, blank: int | None = None) -> int:
    text = row.cells.get(column, "")
    if not text and blank is not None:
        return blank
    # Three zeros after a point or comma might be thousands.
    found = re.fullmatch(r"'?\+?\s*(\d{1,9}(?:[.,](?:0{1,2}|0{4,}|\d+(?=[eE])))?(?:[eE]\+?\d{1,2})?)", text)
    value = found and number(found[1].replace(",", "."))
    if not isinstance(value, int) or value > most:
        what = f'"{text}" is not' if text else "it is empty. Write"
        raise row.error(column, f"{what} a whole number from 0 to {most:,}.")
    return value


def _quantity(row: Row) -> int:
    if row.cells.get("qty") == "":
        raise row.error("qty", "it is blank, which Squib reads as 0 and Component Studio as 1. Write the number.")
    return _whole(row, "qty", MOST_CARDS, blank=1)


def _curse(row: Row) -> Card:
    by_column = [
        _whole(row, column, MOST_POINTS, blank=0) if row.cells.get(column) != "-" else 0 for column in _COST_COLUMNS
    ]
    written = row.cells.get("ingredients", "")
    try:
        cost = parse_cost(written) if written else checked_cost(by_column)
        if written and any(by_column) and cost != checked_cost(by_column):
            raise BalanceError(f'"{written}" disagrees with the ingredient columns. Keep one of the two.')
    except BalanceError as error:
        raise row.error("ingredients", error) from None
    points, penalty = _whole(row, "points", MOST_POINTS), _whole(row, "penalty", MOST_POINTS, blank=1)
    return {"ingredients": str(cost), "points": points, "penalty": penalty}


def _artifact(row: Row) -> Card:
    try:
        effect = find_name(row.cells["effect"], EFFECTS, "effect")
    except BalanceError as error:
        raise row.error("effect", error) from None
    amount = _whole(row, "amount", MOST_POINTS, blank=1)
    if amount != 1 and effect not in ("gain", "take"):
        raise row.error("amount", f"a {effect} artifact works once. Write 1, or leave it blank.")
    return {"effect": effect, "amount": amount}


_DECKS: dict[str, tuple[Sequence[str], Sequence[str], Callable[[Row], Card]]] = {
    "curses": (("name", "points"), ("ingredients", "qty", "penalty"), _curse),
    "artifacts": (("name", "effect"), ("amount", "qty"), _artifact),
    "permanent": (("name",), ("qty",), lambda _row: {}),
}


def read_deck(deck: str, path: Path, label: str) -> list[Card]:
    """One entry for each different card, in the order of the sheet."""
    required, optional, read_card = _DECKS[deck]
    rows = read_rows(path, label, _column_finder([*required, *optional]), required, deck)
    if deck == "curses" and rows and rows[0].cells.keys().isdisjoint(["ingredients", *_COST_COLUMNS]):
        raise BalanceError(f'{label}: the header has no "ingredients" column. Add one, or a column per ingredient.')
    cards: dict[tuple[Any, ...], Card] = {}
    total = 0
    for row in rows:
        if not row.cells["name"]:
            raise row.error("name", "it is empty. Name the card, or delete the row.")
        card = {"name": " ".join(row.cells["name"].split()), **read_card(row)}
        if copies := _quantity(row):
            cards.setdefault(tuple(card.values()), {**card, "qty": 0})["qty"] += copies
            total += copies
        if total > MOST_CARDS or len(cards) > MOST_KINDS:
            raise BalanceError(
                f"{label}, row {row.number}: a deck holds at most {MOST_CARDS:,} cards, {MOST_KINDS} of them "
                "different. Remove some."
            )
    if not cards:
        raise BalanceError(f"{label} has no cards under its header. Add one card a row.")
    return list(cards.values())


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
        return {"file": name, "content": read_deck(deck, folder / Path(name).expanduser(), name)}

    return parse
