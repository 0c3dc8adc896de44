"""Constant lists that mix whole numbers and fractions, such as `[6, 0.25]`.

Compiled code can take `CARD[0]` from a tuple of any types, but `CARD[i]` and loops need one type. So a list is tried
as written first, and its whole numbers become fractions only as far as the code that uses it requires.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

_MOST_TRIES = 12
_CURE = (
    " A list that mixes whole numbers and fractions holds only fractions once it is looped over or indexed by a "
    "variable: use int(...) there, or keep two lists."
)


def readings(constants: Sequence[Any]) -> Iterator[dict[str, Any]]:
    """Ways to compile these constants, the most faithful first. Each maps a constant's repr to its stand-in."""
    ways = {repr(each): (each, _by_column([each])[0], _by_row(each), _as_floats(each)) for each in constants}
    distinct = [list({repr(way): way for way in each}.values()) for each in ways.values()]
    alike = zip(*ways.values(), strict=True)
    choices = itertools.chain(alike, itertools.islice(itertools.product(*distinct), _MOST_TRIES))
    for choice in {repr(each): each for each in choices}.values():
        yield dict(zip(ways, choice, strict=True))


def most_telling(errors: Sequence[Exception]) -> tuple[Exception, str]:
    """Of the errors of each reading in turn: the first that a further reading could not mend, and any advice."""
    error = next((each for each in errors if not re.search(r"\bTuple\(", str(each))), errors[-1])
    return error, "" if error is errors[0] else _CURE


def retyped(value: Any, model: Any) -> Any:
    """The model's numbers in the value's own tuples, whose classes belong to one copy of the code."""
    if isinstance(value, tuple):
        return _like(value, map(retyped, value, model))
    return model if isinstance(model, float) else value


def is_mixed(value: Any) -> bool:
    leaves = list(_leaves(value))
    return any(type(each) is int for each in leaves) and any(isinstance(each, float) for each in leaves)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        yield from (leaf for each in value for leaf in _leaves(each))
    else:
        yield value


def _like(model: Any, values: Any) -> Any:
    return type(model)(*values) if hasattr(model, "_fields") else type(model)(values)


def _by_column(rows: list[Any]) -> list[Any]:
    """Gives rows of one length the same types, place by place."""
    if not all(isinstance(row, tuple) and len(row) == len(rows[0]) for row in rows):
        return list(_as_floats(tuple(rows))) if is_mixed(tuple(rows)) else rows
    if not rows[0]:
        return rows
    if all(isinstance(cell, tuple) for row in rows for cell in row):
        cells = iter(_by_column([cell for row in rows for cell in row]))
        return [_like(row, [next(cells) for _ in row]) for row in rows]
    columns = [_by_column(list(column)) for column in zip(*rows, strict=True)]
    return [_like(row, cells) for row, cells in zip(rows, zip(*columns, strict=True), strict=True)]


def _by_row(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    is_mixed_row = not hasattr(value, "_fields") and set(map(type, value)) == {int, float}
    return _as_floats(value) if is_mixed_row else _like(value, map(_by_row, value))


def _as_floats(value: Any) -> Any:
    if isinstance(value, tuple):
        return _like(value, map(_as_floats, value))
    return float(value) if type(value) is int else value
