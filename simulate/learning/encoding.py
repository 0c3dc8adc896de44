"""How a game's views become a network's inputs, and which rows of the weights belong to what."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.layout import FURTHEST_AMOUNT, HASH_FACTOR, SECOND_BIAS, WIDTH
from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape


class Column(NamedTuple):
    """One number of a view. Nobody says whether it is an amount or a kind, so it is read as both.

    Its first row counts by its distance from `centre`. Each further row belongs to one bin, from `low` upwards, and a
    number between two bins counts toward both. A `sparse` number is mostly `centre`, and then costs nothing.
    """

    centre: float
    spread: float
    sparse: bool
    low: float
    step: float
    bins: int

    def amounts(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.clip((values - self.centre) / self.spread, -FURTHEST_AMOUNT, FURTHEST_AMOUNT)

    def inputs(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each value, how much each of the column's rows counts."""
        amounts = self.amounts(values)
        positions = np.clip((values - self.low) / self.step, 0, self.bins - 1)
        inputs = np.column_stack([amounts, np.maximum(1 - np.abs(positions[:, None] - np.arange(self.bins)), 0)])
        inputs[np.isnan(values) | (self.sparse & (values == self.centre))] = 0
        return inputs


class Source(NamedTuple):
    """Where a column's number lies among a decision's values."""

    name: str
    place: int
    onward: int = -1  # From 0, it lies at `place` plus the seat that comes this many after the player's own.

    def place_for(self, seat: NDArray[np.int16] | int, players: int) -> NDArray[np.int64]:
        return self.place + (np.asarray(seat, np.int64) + self.onward) % players * (self.onward >= 0)


def sources(decision: DecisionShape, players: int) -> Iterator[Source]:
    """An array as long as the table is read twice: as it stands, and from the player's own seat on.

    If it holds a number for each seat, the second reading lets seats learn as one. The games tell: see `Optimiser`.
    """
    place = 0
    for name, length in decision.fields:
        yield from (Source(f"{name}[{index}]", place + index) for index in range(length))
        if length == players > 1:
            yield from (Source(f"{name}[seat+{onward}]", place, onward) for onward in range(players))
        place += length
    yield from (Source(f"{decision.name} allows {option}", place + option) for option in range(decision.options))


def view_keys(values: NDArray[np.float32]) -> NDArray[np.int32]:
    """A hash of each row of values, by which a small game's table is searched."""
    hashed = np.zeros(len(values), np.int64)
    for bits in values.view(np.int32).T:
        hashed = (hashed + bits + 1) * HASH_FACTOR
        hashed ^= hashed >> 29
    return ((hashed * HASH_FACTOR) >> 32).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Encoding:
    """A number that never varied has no column. A decision with few views has a table entry for each of its `keys`."""

    shape: GameShape
    columns: Mapping[str, Column]
    keys: tuple[NDArray[np.int32], ...]  # Sorted, by decision.
    reward_centre: float = 0.0
    reward_spread: float = 1.0

    @classmethod
    def blind(cls, shape: GameShape) -> "Encoding":
        return cls(shape, {}, tuple(np.zeros(0, np.int32) for _ in shape.decisions))

    @cached_property
    def blocks(self) -> dict[tuple[str, str], slice]:
        """The rows of each part of the network. A decision's outputs are its options, then the reward expected."""
        sizes = {("hidden", ""): SECOND_BIAS + 1, ("seat", ""): self.shape.players}
        sizes["character", ""] = max(1, self.shape.characters)
        sizes |= {("column", name): 1 + column.bins for name, column in self.columns.items()}
        for decision, keys in zip(self.shape.decisions, self.keys, strict=True):
            outputs = decision.options + 1
            sizes |= {("decision", decision.name): 1, ("outputs", decision.name): outputs}
            sizes["biases", decision.name] = -(-outputs // WIDTH)
            sizes["table", decision.name] = -(-outputs * len(keys) // WIDTH)
        ends = np.cumsum(list(sizes.values())).tolist()
        return {part: slice(end - size, end) for (part, size), end in zip(sizes.items(), ends, strict=True)}

    @property
    def rows(self) -> int:
        return int(next(reversed(self.blocks.values())).stop)

    @cached_property
    def bins(self) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """For each row that is a bin's: the first row of its column, and the amount there. Any other row has 0."""
        amount_rows, amounts = np.zeros(self.rows, np.int32), np.zeros(self.rows, np.float32)
        for name, column in self.columns.items():
            rows = self.blocks["column", name]
            amount_rows[rows] = rows.start
            amounts[rows][1:] = column.amounts(column.low + column.step * np.arange(column.bins))
        return amount_rows, amounts

    def folded(self, weights: NDArray[np.float32], way: int = 1) -> NDArray[np.float32]:
        """With its amount added into each bin's row, so that play reads one row for a number. -1 undoes that."""
        amount_rows, amounts = self.bins
        return weights + weights[amount_rows] * (way * amounts)[:, None]

    def first_row(self, part: str, name: str = "") -> int:
        return int(self.blocks[part, name].start)

    def sources(self, decision: DecisionShape) -> list[Source]:
        return [source for source in sources(decision, self.shape.players) if source.name in self.columns]

    @cached_property
    def table_long_arrays(self) -> dict[str, list[slice]]:
        """By field that has as many varying numbers as there are seats: the rows that read each, from the first on."""
        players, found = self.shape.players, {}
        for name, length in dict.fromkeys(field for each in self.shape.decisions for field in each.fields):
            numbers = [f"{name}[{index}]" for index in range(length)]
            if length == players > 1 and all(each in self.columns for each in numbers):
                found[name] = [self.blocks["column", each] for each in numbers]
        return found

    def seat_telling_rows(self, by_seat: Collection[str]) -> NDArray[np.intp]:
        """Rows that read these arrays from seat 0 on. With them a player could tell seats apart that are alike."""
        telling = np.zeros(self.rows, bool)
        for rows in (rows for name in by_seat for rows in self.table_long_arrays[name]):
            telling[rows] = True
        for decision in self.shape.decisions:
            telling[self.blocks["table", decision.name]] = any(name in by_seat for name, _ in decision.fields)
        return np.flatnonzero(telling)

    def table(self, weights: NDArray[np.float32], number: int) -> NDArray[np.float32]:
        """A decision's table as a part of `weights`, with a row for each key."""
        decision, entries = self.shape.decisions[number], len(self.keys[number])
        numbers = weights[self.blocks["table", decision.name]].reshape(-1)
        return numbers[: entries * (decision.options + 1)].reshape(entries, decision.options + 1)
