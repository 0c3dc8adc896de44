"""Equilibrium play for a round, solved backwards from the last turn. Each player maximises their expected cubes."""

import io
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tabletop_balance.simulate import cache
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT, FULL_HAND
from tabletop_balance.simulate.games.escalpo.rules import TURNS
from tabletop_balance.strategies.escalpo.solver import logit
from tabletop_balance.strategies.escalpo.solver.positions import STREAK, Positions, Round
from tabletop_balance.strategies.escalpo.solver.rounds import (
    Array,
    along,
    attack_chances,
    attacks,
    average_out,
    cards_in,
)

_BATCH = 2000
_FITTING_STEPS, _NEARLY_NEVER = 60, 1e-6


@dataclass(frozen=True)
class Solution:
    """Weights for every position of turn 1, then of turn 2, then of turn 3."""

    survivors: Array  # [position, survivor, card]
    killer: Array  # [position, card]


@lru_cache(maxsize=6)
def solve(game: Round) -> Solution:
    if stored := cache.fetch(repr(game)):
        return Solution(**np.load(io.BytesIO(stored)))
    survivors, killer, values = [], [], _final_rewards(game)
    for turn in reversed(range(TURNS)):
        orbits = Positions(game, turn).orbits
        batches = np.array_split(orbits.solved, -(-len(orbits.solved) // _BATCH))
        chances, weights, worth = map(
            np.concatenate, zip(*(_Turn(game, turn, b, values).solve() for b in batches), strict=True)
        )
        twin = orbits.twin[:, None]
        survivors.append(
            chances.astype(np.float32)[twin[:, :, None], orbits.places[:, :, None], orbits.cards[:, None, :]]
        )
        killer.append(weights.astype(np.float32)[twin, orbits.cards])
        values = np.column_stack([worth[twin, orbits.places], worth[orbits.twin, -1]])
    solution, file = Solution(np.concatenate(survivors[::-1]), np.concatenate(killer[::-1])), io.BytesIO()
    np.savez(file, **vars(solution))
    cache.keep(repr(game), file.getvalue())
    return solution


def _final_rewards(game: Round) -> Array | None:
    """[position, player] after the last turn, with the killer last. None if the round ends with nothing more."""
    if game.killing == "off":
        return None
    end = Positions(game, TURNS)
    wiped_out = (end.situations[end.digits(np.arange(end.count))] >= STREAK).sum(axis=1)
    rewards = np.zeros((end.count, len(game.survivors) + 1))
    rewards[:, -1] = wiped_out if game.killing == "survivor" else wiped_out > 0
    return rewards


class _Turn:
    """One turn in some positions, as games whose payoff is this turn's cubes plus the worth of what follows."""

    def __init__(self, game: Round, turn: int, positions: Array, later: Array | None) -> None:
        here, count = Positions(game, turn), len(game.survivors)
        situations = here.situations[here.digits(positions)]
        self._killer_cards, self._attacks = game.killer_cards[turn], attacks(game.killer_cards[turn])
        self._cards = cards_in(situations & FULL_HAND)
        hit = self._attacks.T[self._cards]  # [position, survivor, choice, attack]
        cubes = np.stack([each.cubes(self._cards[:, seat]) for seat, each in enumerate(game.survivors)], axis=1)
        self._choices = [*[self._cards.shape[2]] * count, len(self._attacks)]
        self._spans = [
            slice(end - size, end) for size, end in zip(self._choices, np.cumsum(self._choices), strict=True)
        ]
        killers = self._spans[-1]
        self._now = np.zeros((len(positions), killers.stop, killers.stop))
        self._now[:, : killers.start, killers] = ((1 - hit) * cubes[..., None]).reshape(
            len(positions), killers.start, -1
        )
        self._now[:, killers, : killers.start] = hit.reshape(len(positions), killers.start, -1).transpose(0, 2, 1)
        self._later = None
        if later is not None:
            after = Positions(game, turn + 1)
            kept = situations[:, :, None] ^ (0 if game.cards_return else 1) << self._cards
            ended = kept[..., None] if game.killing == "off" else kept[..., None] & np.where(hit, -1, FULL_HAND)
            parts = (
                along(after.digit[ended[:, seat]] * after.place_values[seat], seat, count) for seat in range(count)
            )
            self._later = np.ascontiguousarray(later.T[:, sum(parts)])  # [player, position, choices…, attack or 1]

    def solve(self) -> tuple[Array, Array, Array]:
        """The survivors' chances by card, the killer's weights, and what each position is worth to each player."""
        everywhere = np.arange(len(self._now))
        chances = logit.solve(self._payoffs, len(everywhere), self._choices)
        # A strategy can only weigh cards, so the worth is that of the nearest play that weights can give.
        weights = _weights_for(chances[-1] @ self._attacks, self._killer_cards)
        chances[-1] = attack_chances(weights, self._killer_cards)
        payoff = self._payoffs(everywhere, chances)[0]
        worth = np.stack(
            [(payoff[:, span] * own).sum(axis=1) for span, own in zip(self._spans, chances, strict=True)], 1
        )
        by_card = np.zeros((*self._cards.shape[:2], CARD_COUNT))
        np.put_along_axis(by_card, self._cards, np.stack(chances[:-1], axis=1), axis=2)
        return by_card, weights, worth

    def _payoffs(self, games: Array, chances: list[Array]) -> tuple[Array, Array]:
        slopes, spans = self._now[games], self._spans
        payoff = (slopes @ np.concatenate(chances, axis=1)[:, :, None])[:, :, 0]
        if self._later is not None:
            for player, later in enumerate(self._later[:, games]):
                payoff[:, spans[player]] += average_out(later, chances, (player,))
                for other in range(len(spans)):
                    if other != player and min(later.shape[player + 1], later.shape[other + 1]) > 1:
                        block = average_out(later, chances, (player, other))
                        slopes[:, spans[player], spans[other]] += block if player < other else block.transpose(0, 2, 1)
        return payoff, slopes


def _weights_for(wanted: Array, cards: int) -> Array:
    """Weights under which each card is among those drawn with the `wanted` chance."""

    def rate(chance: Array) -> Array:
        rates: Array = -np.log1p(-np.clip(chance, _NEARLY_NEVER, 1 - _NEARLY_NEVER))
        return rates

    weights: Array = np.ones_like(wanted)
    for _ in range(_FITTING_STEPS if 0 < cards < CARD_COUNT else 0):
        weights *= (rate(wanted) / rate(attack_chances(weights, cards) @ attacks(cards))) ** 0.7
        weights = np.maximum(weights / weights.max(axis=1, keepdims=True), 1e-15)
    return weights
