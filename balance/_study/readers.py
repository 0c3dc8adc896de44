"""Reads one typed value, from a flag, a keyword or a study file."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal

from tabletop_balance.simulate.errors import BalanceError

MOST_GAMES = 10**12


@contextmanager
def blaming(place: str) -> Iterator[None]:
    try:
        yield
    except BalanceError as error:
        raise BalanceError(f"{place}: {error}") from None


def game_count(typed: object) -> int:
    """2000000, 2_000_000, 2,000,000, 2e6 or 2M."""
    text = str(typed).strip().lower().replace("_", "")
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        text = text.replace(",", "")
    if found := re.fullmatch(r"(\d{1,20}(?:\.\d{1,20})?(?:e\+?\d{1,2})?) ?([kmbg]?)", text):
        count = Decimal(found[1]) * {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}[found[2]]
        if count == int(count) and 1 <= count <= MOST_GAMES:
            return int(count)
    raise BalanceError(f'"{typed}" is not a whole number from 1 to {MOST_GAMES:,}. Write it as 200000, 2e5 or 200k.')


def yes_or_no(typed: object) -> bool:
    if not isinstance(typed, bool):
        raise BalanceError(f'"{typed}" should be true or false.')
    return typed


def switch(typed: object) -> bool:
    """From Python, where 0 and 1 serve too. Text does not: "no" would count as yes."""
    if not (isinstance(typed, Hashable) and typed in (None, 0, 1)):
        raise BalanceError(f"{typed!r} should be True or False.")
    return bool(typed)


def headings(typed: object) -> dict[str, str]:
    if not isinstance(typed, Mapping):
        raise BalanceError(f'{typed!r} should be a dict, such as {{"character": "Totem"}}.')
    return {str(field): str(heading) for field, heading in typed.items()}


def as_list(values: object) -> list[object]:
    if not isinstance(values, Iterable) or isinstance(values, str | bytes) or getattr(values, "ndim", 1) == 0:
        return [values]
    return list(values)


def words(typed: object) -> list[str]:
    return [part.strip() for each in as_list(typed) for part in str(each).split(",")]
