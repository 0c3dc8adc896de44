"""How a game's views become a network's inputs, and which rows of the weights belong to what."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.layout import (
    FURTHEST_AMOUNT,
    HASH_FACTOR,
    MOST_GROUP_INPUTS,
    SECOND_BIAS,
    WIDTH,
)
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


class Channel(NamedTuple):
    """A number that a view has for each item, such as the copies of each card in a hand. Mostly it is 0.

    It reaches the first layer through a row for each item, which includes the channel's rows for that item's traits.
    With `bins` it is also *local*: the item layer reads it for that item, and on a board for the neighbours.
    If it `has_groups`, the item layer is also told of the spaces that it joins together, as stones or tiles do.
    """

    spread: float  # Of the numbers that are not 0.
    crowd: float  # How many of those a view has.
    bins: int  # From 1 upwards.
    has_groups: bool = False

    @property
    def per_unit(self) -> float:
        """In the first layer, where a full pile must not drown the rest."""
        return float(np.float32(1 / self.spread / math.sqrt(math.sqrt(self.crowd))))


class Strand(NamedTuple):
    """Where a channel's numbers lie among a decision's values."""

    name: str
    catalogue: str
    places: range  # By item, unless it is one number that names an item.
    names_an_item: bool


class Fold(NamedTuple):
    """Rows that each include so much of some other rows. Play reads them with that added in."""

    first: int
    first_base: int
    shares: NDArray[np.float32]  # By row and base.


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
    place, linked = 0, {link.field for link in decision.links if not link.is_guess}
    for name, length in decision.fields:
        if name not in linked:
            yield from (Source(f"{name}[{index}]", place + index) for index in range(length))
            if length == players > 1 and name not in decision.by_kind:
                yield from (Source(f"{name}[seat+{onward}]", place, onward) for onward in range(players))
        place += length
    if not decision.among:
        yield from (Source(f"{decision.name} allows {option}", place + option) for option in range(decision.options))


def strands(decision: DecisionShape, shape: GameShape) -> Iterator[Strand]:
    """A field has a channel for each seat and each kind that it is split by."""
    fields = decision.places
    for name, catalogue, each, _ in decision.links:
        places, count = fields[name], len(shape.catalogue(catalogue).items)
        if not each:
            yield Strand(f"{name} of {catalogue}", catalogue, places, names_an_item=True)
        for number in range(len(places) // count if each else 0):
            own = places[number // each * count * each + number % each :][: count * each : each]
            if len(own) == count:
                yield Strand(f"{name}[{number}] of {catalogue}", catalogue, own, names_an_item=False)


def view_keys(values: NDArray[np.float32], *askers: NDArray[np.int64] | int) -> NDArray[np.int32]:
    """A hash of each row of values, by which a small game's table is searched. An own key adds seat and character."""
    hashed = np.zeros(len(values), np.int64)
    for bits in (*values.view(np.int32).T, *askers):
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
    channels: Mapping[str, Channel] = field(default_factory=dict)
    # By catalogue, for each trait that is read: its centre and spread. They stay when a sheet is edited.
    traits: Mapping[str, Mapping[str, tuple[float, float]]] = field(default_factory=dict)
    # By decision, sorted. Such an entry is for one seat and character, in place of the view's. No training has any.
    own_keys: Mapping[int, NDArray[np.int32]] = field(default_factory=dict)

    @classmethod
    def blind(cls, shape: GameShape) -> "Encoding":
        return cls(shape, {}, tuple(np.zeros(0, np.int32) for _ in shape.decisions))

    def taught_by(self, teacher: str) -> "Encoding":
        return replace(self, shape=replace(self.shape, teacher=teacher))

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
        sizes |= self._sizes_for_items()
        for number, keys in sorted(self.own_keys.items()):
            decision = self.shape.decisions[number]
            sizes["own table", decision.name] = -(-(decision.options + 1) * len(keys) // WIDTH)
        sizes |= {("advice", decision.name): 2 for decision in self.shape.decisions if self.shape.teacher}
        ends = np.cumsum(list(sizes.values())).tolist()
        return {part: slice(end - size, end) for (part, size), end in zip(sizes.items(), ends, strict=True)}

    def _sizes_for_items(self) -> dict[tuple[str, str], int]:
        """A layer has a row for each unit before it, and then its bias. The pool shares the second layer's."""
        if not self.traits:
            return {}
        sizes = {("context", ""): WIDTH + 1, ("pool", ""): WIDTH}
        counts = {each.name: len(each.items) for each in self.shape.catalogues}
        for name, count in counts.items():
            sizes |= {("item", name): count, ("item traits", name): len(self.traits[name])}
        for name, catalogue in self.catalogue_of_channel.items():
            bins = self.channels[name].bins
            sizes |= {("channel", name): counts[catalogue], ("channel traits", name): len(self.traits[catalogue]) + 1}
            sizes |= {("local", name): 1 + bins, ("near", name): 1} if bins else {}
            sizes |= {("groups", name): 2 * len(self.marks[catalogue])} if self.channels[name].has_groups else {}
        for decision in (each for each in self.shape.decisions if each.among):
            sizes |= {("query", decision.name): WIDTH + 1, ("offered", decision.name): 1}
            sizes["option traits", decision.name] = len(self.traits[decision.among])
        return sizes

    def strands(self, decision: DecisionShape) -> list[Strand]:
        return [strand for strand in strands(decision, self.shape) if strand.name in self.channels]

    @cached_property
    def catalogue_of_channel(self) -> dict[str, str]:
        return {strand.name: strand.catalogue for each in self.shape.decisions for strand in self.strands(each)}

    @cached_property
    def marks(self) -> dict[str, list[str]]:
        """By catalogue, its local channels that have a number for each item.

        A channel's groups have two rows for each of these: for a space inside a group that has that mark anywhere,
        and for an empty space beside one.
        """
        every = (strand for each in self.shape.decisions for strand in self.strands(each) if not strand.names_an_item)
        local = {strand.name: strand.catalogue for strand in every if self.channels[strand.name].bins}
        return {each.name: [name for name in local if local[name] == each.name] for each in self.shape.catalogues}

    def weighs_items(self, decision: DecisionShape) -> bool:
        """Whether the item layer reads its options."""
        return ("query", decision.name) in self.blocks

    def traits_of(self, catalogue: str) -> NDArray[np.float32]:
        """By item and trait, in spreads from the centre. Item 0 has none."""
        listed, scales = self.shape.catalogue(catalogue), self.traits[catalogue]
        values, table = dict(zip(listed.traits, listed.values, strict=True)), np.zeros((len(listed.items), len(scales)))
        for place, (name, (centre, spread)) in enumerate(scales.items()):
            if name in values:
                table[1:, place] = (np.array(values[name][1:]) - centre) / spread
        return np.clip(table, -FURTHEST_AMOUNT, FURTHEST_AMOUNT).astype(np.float32)

    def most_local_inputs(self, decision: DecisionShape) -> int:
        total = decision.options * self.weighs_items(decision)
        total += MOST_GROUP_INPUTS * any(each.has_groups for each in self.channels.values())
        for strand in (each for each in self.strands(decision) if self.channels[each.name].bins):
            counts = [len(each) for each in self.shape.catalogue(strand.catalogue).neighbours]
            total += len(strand.places) + (max(counts, default=0) if strand.names_an_item else sum(counts))
        return total

    def share_in_pool(self, catalogue: str) -> float:
        return float(np.float32(1 / max(4, 1.5 * math.sqrt(len(self.shape.catalogue(catalogue).items)))))

    @property
    def rows(self) -> int:
        return int(next(reversed(self.blocks.values())).stop)

    @cached_property
    def folds(self) -> list[Fold]:
        """A bin includes the amount there, and an item its traits. So play reads one row for either."""
        row, found = self.first_row, list[tuple[int, int, NDArray[np.floating]]]()
        for name, column in self.columns.items():
            amounts = column.amounts(column.low + column.step * np.arange(column.bins))
            found.append((row("column", name) + 1, row("column", name), amounts[:, None]))
        traits = {name: self.traits_of(name) for name in self.traits}
        found += [(row("item", name), row("item traits", name), table) for name, table in traits.items()]
        for name, catalogue in self.catalogue_of_channel.items():
            channel, table = self.channels[name], traits[catalogue]
            found.append((row("channel", name), row("channel traits", name), np.c_[np.ones(len(table)), table]))
            if channel.bins:
                amounts = np.arange(1, channel.bins + 1)[:, None] / channel.spread
                found.append((row("local", name) + 1, row("local", name), amounts))
        for each in filter(self.weighs_items, self.shape.decisions):
            found.append((row("outputs", each.name), row("option traits", each.name), traits[each.among]))
        return [
            Fold(first, base, np.ascontiguousarray(shares, np.float32)) for first, base, shares in found if shares.size
        ]

    def folded(self, weights: NDArray[np.float32], way: int = 1) -> NDArray[np.float32]:
        """As play reads them. -1 undoes that."""
        folded = weights.copy()
        for first, first_base, shares in self.folds:
            for base, amounts in enumerate(shares.T, first_base):
                folded[first : first + len(shares)] += weights[base] * (way * amounts)[:, None]
        return folded

    def first_row(self, part: str, name: str = "") -> int:
        return int(self.blocks[part, name].start)

    def sources(self, decision: DecisionShape) -> list[Source]:
        return [source for source in sources(decision, self.shape.players) if source.name in self.columns]

    @cached_property
    def table_long_arrays(self) -> dict[str, list[slice]]:
        """By field that has as many varying numbers as there are seats: the rows that read each, from the first on."""
        players, found = self.shape.players, {}
        fields = (field for each in self.shape.decisions for field in each.fields if field[0] not in each.by_kind)
        for name, length in dict.fromkeys(fields):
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

    def table(self, weights: NDArray[np.float32], number: int, *, is_own: bool = False) -> NDArray[np.float32]:
        """A decision's table as a part of `weights`, with a row for each key, or for each own key."""
        decision, entries = self.shape.decisions[number], len((self.own_keys if is_own else self.keys)[number])
        numbers = weights[self.blocks["own table" if is_own else "table", decision.name]].reshape(-1)
        return numbers[: entries * (decision.options + 1)].reshape(entries, decision.options + 1)
