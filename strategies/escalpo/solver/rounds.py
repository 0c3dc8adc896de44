"""A round of the card game as a small game of its own, and the deals that give rise to each."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.characters import plan_deal
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT, Character, characters_in_box, names_in_box
from tabletop_balance.simulate.games.escalpo.rules import NO_CARD
from tabletop_balance.simulate.options import Rules

Array: TypeAlias = NDArray[Any]
Relabelling = tuple[int, ...]
RELABELLINGS: list[Relabelling] = list(itertools.permutations(range(CARD_COUNT)))


@dataclass(frozen=True, order=True)
class Survivor:
    preferred: tuple[int, ...]  # Sorted.
    bonus: int

    def relabelled(self, cards: Relabelling) -> "Survivor":
        return Survivor(renamed(self.preferred, cards), self.bonus)

    def cubes(self, card: Array) -> Array:
        """For escaping with the card."""
        return np.where(np.isin(card, self.preferred), 1 + self.bonus, 1)


def renamed(actions: tuple[int, ...], cards: Relabelling) -> tuple[int, ...]:
    return tuple(sorted(cards[action] for action in actions))


@dataclass(frozen=True)
class Deal:
    killer: int
    characters: tuple[int, ...]  # Of the survivors.
    survivors: tuple[Survivor, ...]
    actions: tuple[tuple[int, ...], ...]  # The killer's, then each survivor's, with the first one first.
    printed: tuple[bool, ...]  # By survivor: their action is neither stolen nor chosen.
    chosen: int  # By the survivor who chooses, or NO_CARD.
    share: float  # The chance of that choice for a built-in player.


def chooser_of(players: int, rules: Rules) -> int | None:
    """The character who chooses a preferred action, if one can be dealt."""
    box = characters_in_box(rules)
    choosers = [each for each in plan_deal(names_in_box(rules), players, rules).possible(players) if box[each].chooses]
    if len(choosers) > 1:
        raise BalanceError(
            f"{listing(box[each].name for each in choosers)} each choose their action, and `solve` and `optimal` can "
            "follow only one who does. Let one choose, or sweep with --survivor greedy --killer hunter."
        )
    return choosers[0] if choosers else None


def deals(players: int, rules: Rules) -> Iterator[Deal]:
    """Every way to cast a round, all equally likely over a game, with every choice of a preferred action."""
    plan, box = plan_deal(names_in_box(rules), players, rules), characters_in_box(rules)
    chooser = chooser_of(players, rules)
    certain = {character for place, character in enumerate(plan.lineup[:players]) if place not in plan.open_places}
    for table in itertools.combinations(plan.possible(players), players):
        if certain <= set(table):
            for killer in table:
                yield from _choices(box, killer, tuple(each for each in table if each != killer), chooser)


def _choices(box: list[Character], killer: int, others: tuple[int, ...], chooser: int | None) -> Iterator[Deal]:
    given = {each: box[killer if box[each].steals else each].cards for each in others}
    shares = {NO_CARD: 1.0}
    if chooser in others:
        unclaimed = set(range(CARD_COUNT)).difference(*given.values()) or set(range(CARD_COUNT))
        shares = {card: 1 / len(unclaimed) if card in unclaimed else 0.0 for card in range(CARD_COUNT)}
    printed = tuple(not (box[each].steals or box[each].chooses) for each in others)
    for chosen, share in shares.items():
        actions = {each: (chosen,) if each == chooser else cards for each, cards in given.items()}
        kinds = tuple(Survivor(tuple(sorted(own)), box[each].bonus if own else 0) for each, own in actions.items())
        yield Deal(killer, others, kinds, (box[killer].cards, *actions.values()), printed, chosen, share)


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
