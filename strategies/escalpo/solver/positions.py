"""The positions of a round at one turn, and which of them are the same but for the names of cards and survivors."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT, FULL_HAND
from tabletop_balance.strategies.escalpo.solver.rounds import RELABELLINGS, Array, Survivor

# A survivor's situation is their hand as bits, plus this bit if they have been hit on every turn so far.
STREAK = FULL_HAND + 1


@dataclass(frozen=True)
class Round:
    survivors: tuple[Survivor, ...]  # Sorted.
    cards_return: bool
    killer_cards: tuple[int, ...]
    killing: str


@dataclass(frozen=True)
class Orbits:
    """Each position as a relabelling of one that is solved."""

    solved: Array  # The positions to solve.
    twin: Array  # By position: which of those it matches.
    cards: Array  # [position, card]: that card in the twin.
    places: Array  # [position, survivor]: that survivor in the twin.


class Positions:
    """A position's number has one digit for each survivor's situation, the first survivor's leading."""

    def __init__(self, game: Round, turn: int) -> None:
        self._survivors = game.survivors
        held = CARD_COUNT if game.cards_return else CARD_COUNT - turn
        hands = [hand for hand in range(FULL_HAND + 1) if hand.bit_count() == held]
        tracked = game.killing != "off"
        streaks = (STREAK,) if tracked and turn == 0 else (0, STREAK) if tracked else (0,)
        self.situations = np.array([hand | streak for streak in streaks for hand in hands])
        self.digit = np.zeros(2 * STREAK, int)
        for digit, situation in enumerate(self.situations):
            self.digit[[situation] if len(streaks) == 2 else [situation, situation ^ STREAK]] = digit
        self.place_values = len(self.situations) ** np.arange(len(game.survivors))[::-1]
        self.count = len(self.situations) ** len(game.survivors)

    def digits(self, positions: Array) -> Array:
        return positions[:, None] // self.place_values % len(self.situations)

    @cached_property
    def orbits(self) -> Orbits:
        everything, survivors = np.arange(self.count), self._survivors
        # Sorting the digits of survivors who are alike takes care of swapping them.
        kinds = np.array([survivors.index(each) for each in survivors]) * len(self.situations)
        digits = self.digits(everything)
        order = np.argsort(digits + kinds, axis=1, kind="stable")
        in_order, rank = np.take_along_axis(digits, order, axis=1) @ self.place_values, np.argsort(order, axis=1)
        best, moved, chosen = np.full(self.count, self.count), everything.copy(), np.zeros(self.count, int)
        seatings = np.zeros((len(RELABELLINGS), len(survivors)), int)
        for number, cards in enumerate(RELABELLINGS):
            renamed = [each.relabelled(cards) for each in survivors]
            if sorted(renamed) == list(survivors):
                seatings[number] = np.argsort(sorted(range(len(renamed)), key=renamed.__getitem__))
                hands = sum((self.situations >> card & 1) << new for card, new in enumerate(cards))
                digit = self.digit[hands | self.situations & STREAK]
                image = reduce(np.add.outer, [digit * self.place_values[seat] for seat in seatings[number]]).ravel()
                better = in_order[image] < best
                best[better], moved[better], chosen[better] = in_order[image[better]], image[better], number
        solved, twin = np.unique(best, return_inverse=True)
        places = np.take_along_axis(rank[moved], seatings[chosen], axis=1)
        return Orbits(solved, twin, np.array(RELABELLINGS)[chosen], places)
