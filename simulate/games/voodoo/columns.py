"""Which column of a designer's sheet is which. docs/decks.md lists the headings."""

import functools
from collections.abc import Sequence

from tabletop_balance.simulate.errors import BalanceError, listing, suggestion, warn
from tabletop_balance.simulate.games.voodoo.costs import INGREDIENTS, parse_cost
from tabletop_balance.simulate.options import number
from tabletop_balance.simulate.spreadsheets.decks import COPIES_HEADINGS, SERIAL_HEADINGS, holds_quantities
from tabletop_balance.simulate.spreadsheets.reader import Fit, Sheet, near_miss, plain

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


@functools.lru_cache(maxsize=1024)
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
