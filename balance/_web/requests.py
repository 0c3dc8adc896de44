"""Reads what the browser sends. Anything of the wrong shape or size is refused before any work."""

import re
from typing import Any, TypeVar

from tabletop_balance._api.workbench_records import CardSheet, Draft
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.options import real_number, whole_number
from tabletop_balance.simulate.spreadsheets.decks import MOST_ROWS

MOST_COLUMNS, MOST_LETTERS = 200, 10_000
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
    values, style = (checked(sent.get(name, {}), dict) for name in ("values", "style"))
    return Draft(
        checked(sent.get("players"), int),
        {role: text(key) for role, key in style.items()},
        {name: each if isinstance(each, int | float) else text(each) for name, each in values.items()},
        sheets(sent.get("sheets", {})),
        None if sent.get("margin") is None else real_number(sent["margin"], 0, 50),
    )


def stored_draft(value: object) -> dict[str, Any]:
    """As it was sent. A draft is kept even while its margin cannot be played."""
    draft(checked(value, dict) | {"margin": None})
    return checked(value, dict)


def sheets(value: object) -> dict[str, CardSheet]:
    return {name: _sheet(checked(each, dict)) for name, each in checked(value, dict).items()}


def _sheet(sent: dict[str, Any]) -> CardSheet:
    columns, rows = texts(sent.get("columns")), [texts(row) for row in _short(sent.get("rows"), MOST_ROWS, "rows")]
    read = {name: whole_number(at, 0, len(columns) - 1) for name, at in checked(sent.get("read", {}), dict).items()}
    if any(len(row) != len(columns) for row in rows):
        raise BalanceError("the page sent a sheet whose rows differ in length. Reload the page.")
    base = _sheet(checked(sent["base"], dict) | {"base": None}) if sent.get("base") else None
    upload, name = (text(sent.get(key, "")) for key in ("upload", "upload_name"))
    last = len(base.rows) - 1 if base else MOST_ROWS
    places = _short(sent.get("origins", []), MOST_ROWS, "rows")
    origins = [None if each is None else whole_number(each, 0, last) for each in places]
    is_traced = len(origins) == len(rows) and (not base or len(base.columns) == len(columns))
    if ((base or upload) and not is_traced) or not re.fullmatch("[0-9a-f]*", upload):
        raise BalanceError("the page sent a sheet that cannot be traced to its file. Reload the page.")
    return CardSheet(columns, rows, read, origins, base, upload, name)


def _short(value: object, most: int, what: str) -> list[Any]:
    if len(items := checked(value, list)) > most:
        raise BalanceError(f"the page takes at most {most:,} {what}. Remove some.")
    return items
