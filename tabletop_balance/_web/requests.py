"""Reads what the browser sends. Anything of the wrong shape or size is refused before any work."""

from typing import Any, TypeVar

from tabletop_balance._api.workbench_records import CardSheet, Draft
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.options import real_number, whole_number

MOST_ROWS, MOST_COLUMNS, MOST_LETTERS = 2000, 200, 10_000
Kind = TypeVar("Kind")


def checked(value: object, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise BalanceError("the page sent a request that cannot be read. Reload the page.")
    return value


def text(value: object) -> str:
    if len(found := checked(value, str)) > MOST_LETTERS:
        raise BalanceError(f'"{found[:30]}…" is longer than {MOST_LETTERS:,} letters, the limit. Shorten it.')
    return found


def texts(value: object, most: int = MOST_COLUMNS) -> list[str]:
    return [text(each) for each in _short(value, most, "columns or choices")]


def draft(value: object) -> Draft:
    sent = checked(value, dict)
    values, sheets, style = (checked(sent.get(name, {}), dict) for name in ("values", "sheets", "style"))
    return Draft(
        checked(sent.get("players"), int),
        {role: text(key) for role, key in style.items()},
        {name: each if isinstance(each, int | float) else text(each) for name, each in values.items()},
        {name: _sheet(checked(each, dict)) for name, each in sheets.items()},
        None if sent.get("margin") is None else real_number(sent["margin"], 0, 50),
    )


def _sheet(sent: dict[str, Any]) -> CardSheet:
    columns, rows = texts(sent.get("columns")), [texts(row) for row in _short(sent.get("rows"), MOST_ROWS, "rows")]
    read = {name: whole_number(at, 0, len(columns) - 1) for name, at in checked(sent.get("read", {}), dict).items()}
    if any(len(row) != len(columns) for row in rows):
        raise BalanceError("the page sent a sheet whose rows differ in length. Reload the page.")
    return CardSheet(columns, rows, read)


def _short(value: object, most: int, what: str) -> list[Any]:
    if len(items := checked(value, list)) > most:
        raise BalanceError(f"the page takes at most {most:,} {what}. Remove some.")
    return items
