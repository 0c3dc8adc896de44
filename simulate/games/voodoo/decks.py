"""Vudù's three decks, read from a designer's sheets. docs/decks.md describes the columns."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.errors import BalanceError, find_name, listing, suggestion, warn
from tabletop_balance.simulate.games.voodoo.costs import checked_cost, parse_cost
from tabletop_balance.simulate.games.voodoo.dice import INGREDIENTS
from tabletop_balance.simulate.games.voodoo.pieces import EFFECTS
from tabletop_balance.simulate.options import Parser, number
from tabletop_balance.simulate.spreadsheets.decks import (
    COPIES_HEADINGS,
    MOST_ROWS,
    SERIAL_HEADINGS,
    Card,
    Line,
    holds_quantities,
    read_cards,
    whole_number,
    with_cards,
)
from tabletop_balance.simulate.spreadsheets.reader import (
    FileValue,
    Fit,
    Sheet,
    near_miss,
    plain,
    read_own_table,
    read_table,
)
from tabletop_balance.simulate.spreadsheets.writer import repriced_name

MOST_POINTS = 99
STAND_IN = "stand-in"
STAND_IN_FOLDER = Path(__file__).parent / "stand_in"

_NEVER_BLANK = ("name", "ingredients", "effect", "points")
COST_COLUMNS = (*INGREDIENTS, "any")
# For each column, its headings in ranks. A later rank is read only where the sheet has none of an earlier one.
_HEADINGS: dict[str, list[tuple[str, ...]]] = {
    "name": [("name", "card name", "назва")],
    "ingredients": [("ingredients", "ingredient", "інгредієнти")],
    "points": [("points", "point", "pts", "бали"), ("victory points", "vp")],
    "qty": COPIES_HEADINGS,
    "penalty": [("penalty", "штраф"), ("penalties", "penalty points", "штрафи")],
    "effect": [("effect",), ("effects",)],
    "amount": [("amount",), ("amounts", "amt")],
}


class Columns:
    def __init__(self, required: Sequence[str], optional: Sequence[str]) -> None:
        self._required, self._columns = required, [*required, *optional]
        ranked = [
            (plain(heading), (rank, column))
            for column in self._columns
            for rank, headings in enumerate(_HEADINGS[column])
            for heading in headings
        ]
        self._meanings = dict(sorted(ranked, key=lambda each: -each[1][0]))

    def _meaning(self, heading: str) -> tuple[int, str] | None:
        if not heading or len(heading) > 40:
            return None
        found = self._meanings.get(plain(heading))
        return found or (_ingredient(heading) if "ingredients" in self._columns else None)

    def fit(self, cells: Sequence[str]) -> Fit:
        found = {meaning[1] for meaning in map(self._meaning, cells) if meaning}
        needed = len(found.intersection(self._required))
        return Fit(needed == len(self._required), 100 * needed + len(found))

    def places(self, table: Sheet) -> dict[str, int]:
        """Where each column is. Warns of any other that looks meant to be read."""
        headings, start = table.header.cells, f"{table.source}, row {table.header.number}"
        meanings = sorted((each, place) for place, each in enumerate(map(self._meaning, headings)) if each)
        places: dict[str, int] = {}
        ranks: dict[str, int] = {}
        for (rank, column), place in meanings:
            if rank and column == "qty" and not holds_quantities(table, place):
                continue
            if ranks.get(column) == rank:
                both = f'"{headings[places[column]]}" and "{headings[place]}"'
                raise BalanceError(f"{start}: {both} both mean {column}. Remove or rename one.")
            places.setdefault(column, place)
            ranks.setdefault(column, rank)
        for column in self._required:
            if column not in places:
                near = suggestion(column, filter(None, headings)).removeprefix("Did you mean ")
                hint = f"Rename {near[:-1]} if that is it." if near.endswith("?") else None
                hint = hint or f"It needs {listing(self._required)}."
                raise BalanceError(f'{start}: the header has no "{column}" column. {hint}')
        if "ingredients" in self._columns and places.keys().isdisjoint(["ingredients", *COST_COLUMNS]):
            raise BalanceError(f'{start}: the header has no "ingredients" column. Add one, or a column per ingredient.')
        self._warn_of_near_misses(table, places)
        return places

    def _warn_of_near_misses(self, table: Sheet, places: dict[str, int]) -> None:
        absent = {
            heading: column for column in self._columns if column not in places for heading in _HEADINGS[column][0]
        }
        if "qty" in absent:
            absent |= dict.fromkeys(("frequency", "freq", "in deck", "number in deck", "cards in deck"), "qty")
        if "ingredients" in absent:
            absent |= {column: column for column in (*COST_COLUMNS, "wild", "star") if column not in places}
        for place, heading in enumerate(table.header.cells):
            values = [row.cells[place] for row in table.rows if row.cells[place]]
            if place in places.values() or not heading or not any(map(_may_count, values)):
                continue
            column = absent.get(near_miss(heading, absent) or "")
            if "qty" in absent and (self._meaning(heading) or plain(heading) in SERIAL_HEADINGS):
                meaning = self._meaning(heading)
                is_quantity = meaning[1] == "qty" if meaning else len(set(values)) < len(values)
                column = "qty" if is_quantity else None
            if column:
                warn(
                    f'{table.source}: the column "{heading}" was not read. If it means {column}, rename it "{column}".'
                )


@lru_cache(maxsize=1024)
def _ingredient(heading: str) -> tuple[int, str] | None:
    for rank, text in enumerate((heading, plain(heading))):
        try:
            cost = parse_cost(text)
        except BalanceError:
            continue
        return (rank, str(cost)) if cost.size == 1 else None
    return None


def _may_count(cell: str) -> bool:
    """A number, or something as short as `x`, `x2` or `two`."""
    return len(cell) <= 3 or number(cell) is not None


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


def sheet_rows(deck: str, cards: Sequence[Card]) -> list[Card]:
    """With the columns that pieces.py declares."""
    if deck != "curses":
        return list(cards)
    costs = (parse_cost(card["ingredients"]) for card in cards)
    return [
        {"name": card["name"], **dict(zip(INGREDIENTS, cost.counts, strict=True)), "stars": cost.stars}
        | {column: card[column] for column in ("points", "penalty", "qty")}
        for card, cost in zip(cards, costs, strict=True)
    ]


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
