"""A learned player: an encoding and its weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning.encoding import Encoding, view_keys
from tabletop_balance.simulate.learning.layout import LEAST_LOGIT, SECOND_BIAS, TABLE_GAIN, WIDTH
from tabletop_balance.simulate.learning.shape import GameShape

_AT_ONCE = 4096  # Views.


@dataclass(frozen=True, eq=False)
class LearnedPlayer:
    encoding: Encoding
    weights: NDArray[np.float32]  # Rows of WIDTH numbers.

    @classmethod
    def untrained(cls, shape: GameShape) -> "LearnedPlayer":
        """Picks any allowed option."""
        encoding = Encoding.blind(shape)
        return cls(encoding, np.zeros((encoding.rows, WIDTH), np.float32))

    @property
    def shape(self) -> GameShape:
        return self.encoding.shape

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
        parts = [
            self.outputs(number, part, seat, character) for part in np.array_split(values, len(values) // _AT_ONCE + 1)
        ]
        logits = np.where(allowed, np.vstack(parts)[:, :-1], -np.inf)
        weights = np.exp(np.maximum(logits - logits.max(1, keepdims=True), LEAST_LOGIT)) * allowed
        return np.asarray(weights / weights.sum(1, keepdims=True))

    def outputs(self, number: int, values: NDArray[np.float32], seat: int, character: int) -> NDArray[np.float64]:
        """For each row of values: the options' logits, then the reward expected. `network.py` compiles the same."""
        encoding, weights, decision = self.encoding, self.weights, self.shape.decisions[number]
        blocks, first_row, name = encoding.blocks, encoding.first_row, decision.name
        first = np.zeros((len(values), WIDTH))
        for row in (first_row("decision", name), first_row("seat") + seat, first_row("character") + character):
            first += weights[row]
        for source in encoding.sources(decision):
            numbers = values[:, source.place_for(seat, self.shape.players)].astype(np.float64)
            first += encoding.columns[source.name].inputs(numbers) @ weights[blocks["column", source.name]]
        second = np.maximum(np.maximum(first, 0) @ weights[:WIDTH] + weights[SECOND_BIAS], 0)
        outputs = second @ weights[blocks["outputs", name]].T
        outputs += weights[blocks["biases", name]].reshape(-1)[: decision.options + 1]
        if len(known := encoding.keys[number]):
            keys = view_keys(values)
            entries = np.searchsorted(known, keys) % len(known)
            gains = np.append(np.full(decision.options, TABLE_GAIN), 1)
            outputs += encoding.table(weights, number)[entries] * gains * (known[entries] == keys)[:, None]
        return np.asarray(outputs)
