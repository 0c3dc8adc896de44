"""A round of the card game as a small game of its own, and the deals that give rise to each."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.characters import plan_deal
from tabletop_balance.simulate.games.escalpo.match import bonuses, own_actions
from tabletop_balance.simulate.games.escalpo.state import CARD_COUNT, STEAL
from tabletop_balance.simulate.games.escalpo.view import CHARACTERS, NO_CARD
from tabletop_balance.simulate.options import Rules

Array: TypeAlias = NDArray[Any]
Relabelling = tuple[int, ...]
RELABELLINGS: list[Relabelling] = list(itertools.permutations(range(CARD_COUNT)))


@dataclass(frozen=True, order=True)
class Survivor:
    preferred: int
    bonus: int

    def relabelled(self, cards: Relabelling) -> "Survivor":
        return self if self.preferred == NO_CARD else Survivor(cards[self.preferred], self.bonus)

    def cubes(self, card: Array) -> Array:
        """For escaping with the card."""
        return 1 + self.bonus * (card == self.preferred)


@dataclass(frozen=True)
class Deal:
    killer: int
    killer_action: int
    characters: tuple[int, ...]  # Of the survivors.
    survivors: tuple[Survivor, ...]


def deals(players: int, rules: Rules) -> Iterator[Deal]:
    """Every way to cast a round, all equally likely over a game."""
    plan, actions, bonus = plan_deal(CHARACTERS, players, rules), own_actions(rules), bonuses(rules)
    certain = {character for place, character in enumerate(plan.lineup[:players]) if place not in plan.open_places}
    for table in itertools.combinations(plan.possible(players), players):
        if certain <= set(table):
            for killer in table:
                stolen = NO_CARD if actions[killer] == STEAL else actions[killer]
                others = tuple(character for character in table if character != killer)
                preferred = [stolen if actions[each] == STEAL else actions[each] for each in others]
                kinds = (
                    Survivor(card, bonus[each] * (card != NO_CARD))
                    for card, each in zip(preferred, others, strict=True)
                )
                yield Deal(killer, stolen, others, tuple(kinds))


@cache
def attacks(cards: int) -> Array:
    """One row for each set of cards that the killer can play: 1 where it holds the card."""
    sets = itertools.combinations(range(CARD_COUNT), cards)
    return np.array([[card in chosen for card in range(CARD_COUNT)] for chosen in sets], float)


def attack_chances(weights: Array, cards: int) -> Array:
    """The chance of each of `attacks`, when cards are drawn by weight one at a time. `weights` is [state, card]."""
    chance_of = {frozenset[int](): np.ones(len(weights))}
    for _ in range(cards):
        drawn: dict[frozenset[int], Array] = {}
        for taken, chance in chance_of.items():
            rest = [card for card in range(CARD_COUNT) if card not in taken]
            share = chance / weights[:, rest].sum(axis=1)
            for card in rest:
                drawn[taken | {card}] = drawn.get(taken | {card}, 0) + share * weights[:, card]
        chance_of = drawn
    return np.stack([chance_of[frozenset(each)] for each in itertools.combinations(range(CARD_COUNT), cards)], axis=1)


def cards_in(hands: Array) -> Array:
    """For hands of equal size, given as bits: the cards of each, along a new last axis."""
    held = (hands[..., None] >> np.arange(CARD_COUNT)) & 1
    return np.nonzero(held)[-1].reshape(*hands.shape, -1)


def average_out(tensor: Array, chances: list[Array], keep: tuple[int, ...]) -> Array:
    """`tensor` is [state, one axis per player]. Averages over the choices of every player but those in `keep`."""
    for player in reversed(range(tensor.ndim - 1)):
        if player not in keep:
            axes = list(range(tensor.ndim))
            rest = [axis for axis in axes if axis != player + 1]
            unaffected = tensor.shape[player + 1] == 1
            tensor = (
                tensor.squeeze(player + 1)
                if unaffected
                else np.einsum(tensor, axes, chances[player], [0, player + 1], rest)
            )
    return tensor


def along(values: Array, player: int, players: int) -> Array:
    """Reshapes [state, choice, attack] to broadcast over [state, one axis per survivor, attack]."""
    shape = [len(values), *[1] * players, values.shape[-1]]
    shape[player + 1] = values.shape[1]
    return values.reshape(shape)
