"""A learned player: an encoding and its weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning.encoding import Encoding, Strand, view_keys
from tabletop_balance.simulate.learning.layout import (
    AS_GOOD,
    FURTHEST_AMOUNT,
    LEAST_LOGIT,
    PER_DOUBLING,
    PER_SPACE,
    SECOND_BIAS,
    TABLE_GAIN,
    UNIT_GAP,
    WIDTH,
)
from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape

_AT_ONCE, _AT_ONCE_WITH_ITEMS = 4096, 256  # Views.


@dataclass(frozen=True, eq=False)
class LearnedPlayer:
    encoding: Encoding
    weights: NDArray[np.float32]  # Rows of WIDTH numbers.

    @classmethod
    def untrained(cls, shape: GameShape) -> "LearnedPlayer":
        """Picks any allowed option."""
        encoding = Encoding.blind(shape).taught_by("")
        return cls(encoding, np.zeros((encoding.rows, WIDTH), np.float32))

    @property
    def shape(self) -> GameShape:
        return self.encoding.shape

    @cached_property
    def folded(self) -> NDArray[np.float32]:
        return self.encoding.folded(self.weights)

    def without_teacher(self) -> "LearnedPlayer":
        encoding = self.encoding.taught_by("")
        return LearnedPlayer(encoding, self.weights[: encoding.rows])

    def chances(
        self, decision: str | int, view: Any, allowed: Any = None, seat: int = 0, character: int = 0
    ) -> NDArray[np.float64]:
        """The chance that it picks each option."""
        view = self.shape.decisions[self.shape.number_of(decision)].flatten(view)
        return np.asarray(self.many_chances(decision, view[None], allowed, seat, character)[0])

    def many_chances(
        self, decision: str | int, views: Any, allowed: Any = None, seat: int = 0, character: int = 0
    ) -> NDArray[np.float64]:
        """The same for a flat view in each row. `allowed` holds for all of them, or has a row for each."""
        number = self.shape.number_of(decision)
        options = self.shape.decisions[number].options
        allowed = np.ones(options, bool) if allowed is None else np.asarray(allowed, bool)
        if allowed.shape[-1:] != (options,) or not allowed.any(-1).all():
            raise BalanceError(f"`allowed` needs True or False for each of {options} options, and at least one True.")
        for what, value, count in (("seat", seat, self.shape.players), ("character", character, self.shape.characters)):
            if not 0 <= value < max(1, count):
                raise BalanceError(f"there is no {what} {value}. Give a number from 0 to {max(1, count) - 1}.")
        allowed = np.broadcast_to(allowed, (len(views), options))
        values = np.hstack([views, allowed], dtype=np.float32)
        logits = np.where(allowed, self.outputs(number, values, seat, character)[:, :-1], -np.inf)
        weights = np.exp(np.maximum(logits - logits.max(1, keepdims=True), LEAST_LOGIT)) * allowed
        return np.asarray(weights / weights.sum(1, keepdims=True))

    def outputs(
        self, number: int, values: NDArray[np.float32], seat: int, character: int, grades: Any = None
    ) -> NDArray[np.float64]:
        """For each row of values: the options' logits, then the reward expected. `grades` are a teacher's."""
        parts = np.array_split(values, len(values) // (_AT_ONCE_WITH_ITEMS if self.encoding.traits else _AT_ONCE) + 1)
        return np.vstack([self._outputs(number, part, seat, character, grades) for part in parts])

    def _outputs(
        self, number: int, values: NDArray[np.float32], seat: int, character: int, grades: Any
    ) -> NDArray[np.float64]:
        """The network, written plainly. `layers.py` compiles the same."""
        encoding, weights, decision = self.encoding, self.weights, self.shape.decisions[number]
        blocks, first_row, name = encoding.blocks, encoding.first_row, decision.name
        first = np.zeros((len(values), WIDTH))
        for row in (first_row("decision", name), first_row("seat") + seat, first_row("character") + character):
            first += weights[row]
        for source in encoding.sources(decision):
            numbers = values[:, source.place_for(seat, self.shape.players)].astype(np.float64)
            first += encoding.columns[source.name].inputs(numbers) @ weights[blocks["column", source.name]]
        by_item = {strand: self._by_item(strand, values) for strand in encoding.strands(decision)}
        for strand, numbers in by_item.items():
            amounts = _limited(numbers * encoding.channels[strand.name].per_unit)
            first += amounts @ self.folded[blocks["channel", strand.name]]
        first = np.maximum(first, 0)
        second = first @ weights[:WIDTH] + weights[SECOND_BIAS]
        items = {each: self._items(each, decision, values, by_item, first) for each in encoding.traits}
        for catalogue, units in items.items():
            second += encoding.share_in_pool(catalogue) * units.sum(1) @ weights[blocks["pool", ""]]
        second = np.maximum(second, 0)
        outputs = second @ self.folded[blocks["outputs", name]].T
        if grades is not None:
            nearness = (UNIT_GAP - grades) / (2 * PER_DOUBLING)
            amounts = np.where(grades <= AS_GOOD, [[1], [0]], np.array([[0], [1]]) * nearness)
            outputs[:, :-1] += second @ weights[blocks["advice", name]].T @ amounts
        if encoding.weighs_items(decision):
            query = _through(weights[blocks["query", name]], second)
            outputs[:, :-1] += np.einsum("viu,vu->vi", items[decision.among], query)
        outputs += weights[blocks["biases", name]].reshape(-1)[: decision.options + 1]
        gains = np.append(np.full(decision.options, TABLE_GAIN), 1)
        return np.asarray(outputs + self._entries(number, values, seat, character) * gains)

    def _entries(self, number: int, values: NDArray[np.float32], seat: int, character: int) -> NDArray[np.float64]:
        """From the tables, or zeros."""
        entries = np.zeros((len(values), self.shape.decisions[number].options + 1))
        for known, askers in (
            (self.encoding.keys[number], ()),
            (self.encoding.own_keys.get(number, ()), (seat, character)),
        ):
            if len(known):
                keys = view_keys(values, *askers)
                places = np.searchsorted(known, keys) % len(known)
                is_known = np.take(known, places) == keys
                entries[is_known] = self.encoding.table(self.weights, number, is_own=bool(askers))[places[is_known]]
        return entries

    def _by_item(self, strand: Strand, values: NDArray[np.float32]) -> NDArray[np.float64]:
        numbers = np.nan_to_num(values[:, strand.places].astype(np.float64))
        if not strand.names_an_item:
            return numbers
        items = np.arange(len(self.shape.catalogue(strand.catalogue).items))
        return np.asarray((np.trunc(numbers) == items) & (numbers > 0), np.float64)

    def _items(
        self,
        catalogue: str,
        decision: DecisionShape,
        values: NDArray[np.float32],
        by_item: Mapping[Strand, NDArray[np.float64]],
        first: NDArray[np.float64],
    ) -> NDArray[np.float64]:
        """The item layer, by view, item and unit. It is 0 for an item of which the view says nothing."""
        encoding, listed = self.encoding, self.shape.catalogue(catalogue)
        borders = np.zeros((len(listed.items),) * 2)
        for item, near in enumerate(listed.neighbours):
            borders[item, list(near)] = 1
        # Each has how much a row counts, by view and item, and whether it mentions the item.
        inputs: list[tuple[int, NDArray[Any], NDArray[Any]]] = []
        if catalogue == decision.among:
            offered = values[:, decision.numbers :]
            inputs.append((encoding.first_row("offered", decision.name), offered, offered))
        for strand, numbers in by_item.items():
            channel = encoding.channels[strand.name]
            if strand.catalogue == catalogue and channel.bins:
                row, amounts, is_there = (
                    encoding.first_row("local", strand.name),
                    _limited(numbers / channel.spread),
                    numbers != 0,
                )
                bins = range(1, channel.bins + 1)
                inputs += [(row + each, numbers == each, is_there) for each in bins]
                inputs.append((row, amounts * ~np.isin(numbers, bins), is_there))
                if listed.neighbours:
                    inputs.append((encoding.first_row("near", strand.name), amounts @ borders, is_there @ borders))
        marks = {strand.name: numbers != 0 for strand, numbers in by_item.items() if strand.catalogue == catalogue}
        for name in (each for each in marks if encoding.channels[each].has_groups):
            every = [marks.get(each, np.zeros_like(marks[name])) for each in encoding.marks[catalogue]]
            amounts = _groups(np.stack(every, axis=2), encoding.marks[catalogue].index(name), borders)
            inputs += [(encoding.first_row("groups", name) + row, each, each) for row, each in enumerate(amounts)]
        if not inputs:
            return np.zeros((len(values), len(listed.items), WIDTH))
        rows, amounts, mentions = zip(*inputs, strict=True)
        units = np.stack(amounts, axis=2, dtype=np.float64) @ self.folded[list(rows)]
        units += self.folded[encoding.blocks["item", catalogue]]
        units += _through(self.weights[encoding.blocks["context", ""]], first)[:, None]
        return np.asarray(np.maximum(units, 0) * np.any(mentions, axis=0)[..., None])


def _groups(marks: NDArray[np.bool_], own: int, borders: NDArray[np.float64]) -> NDArray[np.float64]:
    """How much each row of one channel's groups counts, by row, view and space. `marks` go by view, space and mark."""
    views, spaces, count = marks.shape
    amounts = np.zeros((2, count, views, spaces))
    for view, marked in enumerate(marks):
        left = marked[:, own].copy()
        while left.any():
            group = np.arange(spaces) == left.argmax()
            while (more := (group @ borders > 0) & left & ~group).any():
                group |= more
            left &= ~group
            beside = (group @ borders > 0) & ~marked.any(1)
            for mark in np.flatnonzero(marked[group].any(0)):
                size = min(PER_SPACE * (group.sum() - (mark == own)), FURTHEST_AMOUNT)
                amounts[0, mark, view, group] = size if mark == own else 1
                amounts[1, mark, view, beside] += size
    return amounts.reshape(2 * count, views, spaces)


def _through(layer: NDArray[np.float32], units: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(units @ layer[:WIDTH] + layer[WIDTH])


def _limited(amounts: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.clip(amounts, -FURTHEST_AMOUNT, FURTHEST_AMOUNT)
