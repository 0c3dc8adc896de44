"""A sheet's cards as the rules read them: numbered from 1, with an array for each column. Card 0 is no card."""

import collections
import hashlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.errors import BalanceError, find_name, fold, suggestion
from tabletop_balance.simulate.spreadsheets.card_cells import is_used
from tabletop_balance.simulate.spreadsheets.card_columns import COPIES, NAME, PLAYERS
from tabletop_balance.simulate.spreadsheets.decks import Card

ALL = "all"
# The words that compiled code reads: an array's length, a hash table of names (key, card), and the arrays.
NAME_SLOTS = 1024
FIRST_NAME, FIRST_ARRAY = 1, 1 + 2 * NAME_SLOTS
DTYPES = {"int": np.int64, "float": np.float64, "bool": np.bool_}


class Column(NamedTuple):
    name: str
    kind: str  # "int", "float" or "bool".
    words: tuple[str, ...] = ()  # If it holds kinds of card. They are numbered from 1.


class _UnknownColumnError(BalanceError, AttributeError):
    pass


def card_names(content: Sequence[Card]) -> list[str]:
    """In the order of their numbers."""
    return list(dict.fromkeys(card[NAME] for card in content))


def name_key(name: str) -> int:
    """How compiled code asks for a card by name. It is never 0."""
    return int.from_bytes(hashlib.sha256(fold(name).encode()).digest()[:7]) + 1


class Cards:
    """Keep it for as long as compiled code holds its address."""

    def __init__(self, columns: Sequence[Column], content: Sequence[Card], players: int, file: str) -> None:
        rows = {card[NAME]: card for card in content}
        layout, width = self.layout(columns), len(rows) + 1
        self._file, self._numbers = file, {name: number for number, name in enumerate(rows, 1)}
        self._words = np.zeros(FIRST_ARRAY + len(layout) * width, np.int64)
        self._words[0], self._address = width, self._words.ctypes.data
        self._index_names()
        copies = dict.fromkeys(rows, 0)
        for card in content:
            copies[card[NAME]] += card[COPIES] * is_used(card.get(PLAYERS, ""), players)
        values = {ALL: range(1, width), COPIES: list(copies.values()), **dict(_values(columns, list(rows.values())))}
        for place, (name, kind) in enumerate(layout):
            array: NDArray[Any] = self._words[FIRST_ARRAY + place * width :].view(DTYPES[kind])[:width]
            array[1:] = values[name]
            array.flags.writeable = False
            vars(self)[name] = array[1:] if name == ALL else array
        self.name = ("no card", *rows)

    @staticmethod
    def layout(columns: Sequence[Column]) -> tuple[tuple[str, str], ...]:
        """Each array's name and kind."""
        words = [(name, "bool") for name in _kind_names(columns).values()]
        return (ALL, "int"), (COPIES, "int"), *((column.name, column.kind) for column in columns), *words

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, name: str) -> int:
        if not isinstance(name, str):
            raise BalanceError('the cards are read by column, as in cards.qty[card], or by name, as in cards["Gold"]')
        try:
            return self._numbers.get(name) or self._numbers[find_name(name, self._numbers, "card")]
        except BalanceError as error:
            raise BalanceError(f"{self._file} has an {error}") from None

    def __iter__(self) -> Iterator[int]:
        raise BalanceError("to go through the cards, write `for card in cards.all`")

    def __getattr__(self, name: str) -> Any:
        known = [each for each in vars(self) if not each.startswith("_")]
        if kinds := [f"cards.{each}" for each in known if each.endswith(f"_{name}")]:
            raise _UnknownColumnError(f'the cards have no plain "{name}". Write {" or ".join(kinds)}')
        raise _UnknownColumnError(
            f'the cards have no "{name}". {suggestion(name, known)} List it in game.sheet(columns=)'
        )

    def _index_names(self) -> None:
        slots = self._words[FIRST_NAME:FIRST_ARRAY].reshape(NAME_SLOTS, 2)
        for name, number in self._numbers.items():
            slot = key = name_key(name)
            while slots[slot % NAME_SLOTS, 0]:
                slot += 1
            slots[slot % NAME_SLOTS] = key, number


def _kind_names(columns: Sequence[Column]) -> dict[tuple[str, str], str]:
    """By column and kind: `red`, or `gives_red` where a column or a kind in another column is also called red."""
    kinds = [(column.name, word) for column in columns for word in column.words]
    uses = collections.Counter([ALL, NAME, COPIES, *(column.name for column in columns), *(word for _, word in kinds)])
    return {(column, word): word if uses[word] == 1 else f"{column}_{word}" for column, word in kinds}


def _values(columns: Sequence[Column], cards: Sequence[Card]) -> Iterator[tuple[str, Any]]:
    names = _kind_names(columns)
    for column in columns:
        if not column.words:
            yield column.name, [card[column.name] for card in cards]
            continue
        kinds = [card[column.name].split("/") for card in cards]
        yield column.name, [("", *column.words).index(each[0]) for each in kinds]
        yield from ((names[column.name, word], [word in each for each in kinds]) for word in column.words)
