"""Card sheets as the page edits them: in the designer's own columns and order, where those are known."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tabletop_balance._api.workbench_records import CardSheet
from tabletop_balance.simulate.errors import fold
from tabletop_balance.simulate.options import Option, essence, number
from tabletop_balance.simulate.spreadsheets.card_columns import NAME
from tabletop_balance.simulate.spreadsheets.cards import stored_table
from tabletop_balance.simulate.spreadsheets.reader import FileValue
from tabletop_balance.simulate.spreadsheets.writer import from_table

Row = Sequence[str]


def is_sheet(option: Option) -> bool:
    return isinstance(option.default, dict)


def as_sheet(value: Mapping[str, Any], option: Option) -> CardSheet:
    if isinstance(value, FileValue) and value.cells:
        (columns, *rows), read = value.cells, value.places
    elif "whole" in value:
        (columns, *rows), read = stored_table(value), value["whole"]["places"]
    else:
        cards = essence(value)
        columns = list(dict.fromkeys(column for card in cards or essence(option.default) for column in card))
        rows = [[str(card.get(column, "")) for column in columns] for card in cards]
        read = {column: place for place, column in enumerate(columns)}
    return CardSheet(columns, rows, read, list(range(len(rows))))


def printed_and_edited(
    value: Mapping[str, Any], edited: Mapping[str, Any], option: Option
) -> tuple[CardSheet, CardSheet]:
    """In the same columns: to set a card's copies adds a column to a sheet that has a row for each."""
    printed, changed = as_sheet(value, option), as_sheet(edited, option)
    added = ["1"] * (len(changed.columns) - len(printed.columns))
    printed = dataclasses.replace(changed, rows=[[*row, *added] for row in printed.rows])
    return printed, dataclasses.replace(changed, base=printed)


def played_file(sheet: CardSheet) -> bytes:
    """Without the columns that were not read. Once rows have changed, serial numbers could pass for quantities."""
    places = sorted(sheet.read.values()) or range(len(sheet.columns))
    return from_table("", [[row[at] for at in places] for row in (sheet.columns, *sheet.rows)]).content


def with_changes(sheet: CardSheet, old: Sequence[Mapping[str, Any]], new: Sequence[Mapping[str, Any]]) -> CardSheet:
    """The sheet of the cards `old`, with the numbers that differ in `new` written into its rows."""
    rows = [list(row) for row in sheet.rows]
    for before, after in zip(old, new, strict=False):
        changed = {at: field for field, at in sheet.read.items() if before.get(field) != after.get(field)}
        for was, row in zip(sheet.rows, rows, strict=True):
            if " ".join(was[sheet.read.get("name", 0)].split()) == before.get("name"):
                for at, field in changed.items():
                    row[at] = str(after[field]) if number(was[at]) in (before[field], None) else row[at]
    return dataclasses.replace(sheet, rows=rows)


def laid_over(edited: CardSheet, printed: CardSheet) -> tuple[CardSheet, list[str]]:
    """A three-way merge: `printed` with the edits that `edited` made to its base, and those that lost their cell.

    Where both changed a cell, the page's edit wins. An upload replaces the printed sheet, and is left as it is.
    """
    base = edited.base
    if edited.upload or not printed.columns or base == printed:
        return edited, []
    if base is None:  # What it was made from is not known, so all that differs counts as an edit.
        if list(edited.columns) != list(printed.columns):
            return edited, []
        pairs = _same_rows(edited, printed, _same_columns(edited, printed))
        return replace(edited, base=printed, origins=[pairs.get(at) for at in range(len(edited.rows))]), []

    columns = _same_columns(base, printed)
    pairs = _same_rows(base, printed, columns)
    removed = {pairs[at] for at in pairs.keys() - set(edited.origins)}
    rows = {at: list(row) for at, row in enumerate(printed.rows) if at not in removed}
    # A card that was added on the page may have been added to the file too.
    new_here = replace(edited, rows=[row for row, at in zip(edited.rows, edited.origins, strict=True) if at is None])
    new_there = [at for at in range(len(printed.rows)) if at not in pairs.values()]
    twins = _same_rows(new_here, replace(printed, rows=[printed.rows[at] for at in new_there]), columns, loosely=False)

    added, lost = [], []
    for at, row in enumerate(new_here.rows):
        if at in twins:
            target = rows[new_there[twins[at]]]
        else:
            added.append(target := [""] * len(printed.columns))
        for column, place in columns.items():
            target[place] = row[column] or target[place]
    for row, origin in zip(edited.rows, edited.origins, strict=True):
        if origin is None:
            continue
        for column in (each for each, cell in enumerate(row) if cell != base.rows[origin][each]):
            if origin in pairs and column in columns:
                rows[pairs[origin]][columns[column]] = row[column]
            elif not any(all(each[place] == row[at] for at, place in columns.items()) for each in printed.rows):
                card = base.rows[origin][base.read[NAME]] if NAME in base.read else f"row {origin + 2}"
                lost.append(f"{card}'s {base.columns[column]} of {row[column] or 'blank'}")
    return replace(printed, rows=[*rows.values(), *added], origins=[*rows, *[None] * len(added)], base=printed), lost


def _same_columns(old: CardSheet, new: CardSheet) -> dict[int, int]:
    """Where each column now is: by what the game reads from it, or else by its heading."""
    pairs = {place: new.read[name] for name, place in old.read.items() if name in new.read}
    _pair(pairs, [fold(each) for each in old.columns], [fold(each) for each in new.columns])
    return pairs


def _same_rows(old: CardSheet, new: CardSheet, columns: dict[int, int], *, loosely: bool = True) -> dict[int, int]:
    """Where each card now is. The surest signs go first: all its cells, those that are read, and then its name.

    `loosely`, a card is also known by all but one of the cells that are read, if no other could be meant. That finds
    one that was renamed, or one without a name that was changed.
    """
    read = [at for at in columns if at in old.read.values()] or list(columns)
    pairs: dict[int, int] = {}

    def pair_by(places: Sequence[int], spelling: Callable[[str], str] = str, *, if_unique: bool = False) -> None:
        olds = [tuple(spelling(row[at]) for at in places) for row in old.rows]
        news = [tuple(spelling(row[columns[at]]) for at in places) for row in new.rows]
        _pair(pairs, olds, news, if_unique=if_unique)

    pair_by(list(columns))
    pair_by(read)
    if (name := old.read.get(NAME)) in columns:
        pair_by([name], lambda cell: fold(" ".join(cell.split())))
    for changed in read if loosely and len(read) > 1 else ():
        pair_by([at for at in read if at != changed], if_unique=True)
    return pairs


def _pair(pairs: dict[int, int], old: Iterable[Hashable], new: Iterable[Hashable], *, if_unique: bool = False) -> None:
    """Adds to `pairs` the places, not yet in it, whose keys are equal. Repeats are paired in their order."""
    taken, free = set(pairs.values()), defaultdict(list)
    for at, key in enumerate(new):
        if at not in taken:
            free[key].append(at)
    waiting = {at: key for at, key in enumerate(old) if at not in pairs}
    repeats = Counter(waiting.values())
    for at, key in waiting.items():
        if free[key] and (not if_unique or len(free[key]) == repeats[key] == 1):
            pairs[at] = free[key].pop(0)
