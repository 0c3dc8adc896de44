"""Card sheets as the page edits them: in the designer's own columns and order, where those are known."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from tabletop_balance._api.workbench_records import CardSheet
from tabletop_balance.simulate.options import Option, essence, number
from tabletop_balance.simulate.spreadsheets.cards import stored_table
from tabletop_balance.simulate.spreadsheets.reader import FileValue
from tabletop_balance.simulate.spreadsheets.writer import from_table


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
