"""The table as a learned player sees it: rivals by their standing, and cards by who prefers and holds them.

No card or character goes by its name, and cards that look alike come in a random order. So characters who differ only
in the name of their preferred action are exactly equal, however well or badly the player has learned.
"""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.games.escalpo.options import (
    CARD_COUNT,
    CHOOSE,
    FULL_HAND,
    KILLER,
    PREFER,
    SEATS,
    STEAL,
    SURVIVOR,
)
from tabletop_balance.simulate.games.escalpo.rules import NO_CARD, TURNS, View
from tabletop_balance.simulate.learning.glossary import Glossary, Term, Views, by_endings
from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape

# All that it knows of its own character.
PRINTED, STEALS, CHOOSES, NO_PREFERENCE = _KINDS = range(4)

# A lead counts half cubes, of which the tie-break is one, and includes what random play would bring from here on.
OWN_FIELDS = ("turn", "rounds left", "chance of winning", "rounds until killer")
SEAT_FIELDS = ("lead", "yet to kill", "wipe-out open")
CARD_FIELDS = ("holders", "bonus", "holders' chances")
NUMBERS = len(OWN_FIELDS) + SEATS * len(SEAT_FIELDS) + CARD_COUNT * len(CARD_FIELDS)
ATTACKS = FULL_HAND + 1  # The killer picks a set of cards, as one bit for each.

_FIRST_CARD = len(OWN_FIELDS) + SEATS * len(SEAT_FIELDS)
_FURTHEST_LEAD = 13
_HALF_CUBE = 32  # In the tie-break, where it beats any number of kills.
_BYTE_EACH = tuple(sum((hand >> card & 1) << 8 * card for card in range(CARD_COUNT)) for hand in range(FULL_HAND + 1))
_SHUFFLES = np.array(list(itertools.permutations(range(CARD_COUNT))))
# Roughly, under random play: the rounds in which a bonus is taken, and the variance of a survivor's cubes in a turn.
_BONUS_CHANCE, _TURN_VARIANCE = 0.4, 0.25


def shape(players: int) -> GameShape:
    """Survivor 1 is oneself, or for the killer the leader. Card 1 is the one that they prefer, and so on."""

    def decision(name: str, role: str, options: int) -> DecisionShape:
        seats = ["killer", *(f"survivor {rank}" for rank in range(1, SEATS))]
        around = [f"{seat}: {field}" for seat in seats for field in SEAT_FIELDS]
        around += [f"card {slot + 1}: {field}" for slot in range(CARD_COUNT) for field in CARD_FIELDS]
        fields = [*OWN_FIELDS, *(f"{field} (as {role})" for field in around)]
        return DecisionShape(name, tuple((field, 1) for field in fields), options)

    options = {SURVIVOR: CARD_COUNT, KILLER: ATTACKS, PREFER: CARD_COUNT}
    return GameShape(players, len(_KINDS), tuple(decision(each.name, each.role, n) for each, n in options.items()))


def kind_of(printed: Sequence[int]) -> int:
    return STEALS if STEAL in printed else CHOOSES if CHOOSE in printed else PRINTED if len(printed) else NO_PREFERENCE


def cubes_to_come(players: int, killer_cards: Sequence[int]) -> NDArray[np.float64]:
    """What random play would still bring, bonuses aside: by round, turn and seat, in all and as the killer."""
    expected = np.zeros((players, TURNS, players, 2))
    for now, this_turn, seat in np.ndindex(players, TURNS, players):
        banked = taken = 0.0
        for killer in range(now, players):
            for turn in range(this_turn if killer == now else 0, TURNS):
                hit = killer_cards[turn] / CARD_COUNT
                taken += (seat == killer) * hit * (players - 1)
                banked += (seat != killer) * (1 - hit)
        expected[now, this_turn, seat] = banked + taken, taken
    return expected


class Variant(NamedTuple):
    """The rules that change how a table is read. The defaults are the printed ones."""

    rewards_killing: bool = False
    goes_left: bool = True  # Whether the order of the killers is known.
    ties_go_earlier: bool = False
    last_loses_ties: bool = False
    is_secret: bool = False


class Reader:
    """Turns one game's views into the network's `numbers`, and finds the `cards` that fill its five places.

    Sets of cards have a bit for each. Truths are multiplied in, since a branch on them could not be predicted.
    """

    def __init__(self, bonuses: Sequence[int], to_come: NDArray[np.float64], variant: Variant) -> None:
        """`bonuses` are by seat, with 0 for a character who never prefers anything. `to_come` is `cubes_to_come`."""
        players = len(bonuses)
        self._bonuses, self._to_come, self._variant = bonuses, to_come, variant
        # By seat: its round as the killer, from 0, or a guess while that is to come.
        self._rounds = [players] * players
        self.numbers, self.cards = np.zeros(NUMBERS, np.float32), [NO_CARD] * CARD_COUNT
        # By seat: where it is likely to end, in cubes and in the tie-break, and its cards.
        self._cubes, self._ties, self._ranks = [0.0] * players, [0.0] * players, [0.0] * players
        self._chances, self._hands, self._prefers = [0.0] * players, [0] * players, [0] * players
        # By card: the survivors who hold it, the bonuses that it would earn them, and their chances.
        self._holders, self._at_stake, self._holders_chances = [0] * CARD_COUNT, [0] * CARD_COUNT, [0.0] * CARD_COUNT
        # For the seat that looks.
        self._survivors, self._keys = [0] * (players - 1), [0] * CARD_COUNT

    def follow(self, view: View, kills: Sequence[int], killers: Sequence[int]) -> None:
        """Takes in the table. It must have done so since the table last changed, and for each seat if cubes are secret.

        `killers` are by round, this one included.
        """
        variant, now, rounds_left = self._variant, view.round - 1, view.players - view.round
        for seat in range(view.players):
            self._rounds[seat] = seat if variant.goes_left else (now + view.players) // 2
        for number in range(view.round):
            self._rounds[killers[number]] = number
        for seat in range(view.players):
            own_round = self._rounds[seat]
            expected, survives = self._to_come[now, view.turn - 1, own_round], rounds_left - (own_round > now)
            if variant.is_secret and seat != view.seat:  # It is taken to have an average game.
                expected, survives = self._to_come[0, 0, own_round], view.players - 1 - (own_round != now)
            self._cubes[seat] = view.scores[seat] + expected[0] + _BONUS_CHANCE * (survives * self._bonuses[seat])
            taken = 0.0 if variant.is_secret else kills[seat] + expected[1]
            self._ties[seat] = -float(own_round) if variant.ties_go_earlier else taken
            self._ties[seat] -= _HALF_CUBE * (variant.last_loses_ties and seat == view.players - 1)
            self._ranks[seat] = self._cubes[seat] + self._ties[seat] / 256
            self._hands[seat], self._prefers[seat] = _as_set(view.hands[seat]), _as_set(view.seat_prefers[seat])
        turns_left, best, total = TURNS * rounds_left + TURNS + 1 - view.turn, max(self._ranks), 0.0
        per_spread = 1 / math.sqrt(_TURN_VARIANCE * (turns_left + (view.players - 1) / 2))
        for seat in range(view.players):
            behind = (best - self._ranks[seat]) * per_spread
            # A guess at the chance of winning. It falls off like an exponential, whose last bit differs by machine.
            self._chances[seat] = 1 / (1 + behind * (1 + behind * (1 / 2 + behind * (1 / 3))))
            total += self._chances[seat]
        for seat in range(view.players):
            self._chances[seat] /= total
        for card in range(CARD_COUNT):
            holders, at_stake, chances = 0, 0, 0.0
            for seat in range(view.players):
                holds = self._hands[seat] >> card & (seat != view.killer)
                holders += holds
                at_stake += (holds & self._prefers[seat] >> card) * self._bonuses[seat]
                chances += holds * self._chances[seat]
            self._holders[card], self._at_stake[card], self._holders_chances[card] = holders, at_stake, chances

    def read(self, view: View, luck: int) -> None:
        self._order_survivors(view.seat, view.killer, view.players)
        self._order_cards(luck)
        self._show_seats(view)
        self._show_cards(view.seat, view.killer)

    def _order_survivors(self, own: int, killer: int, players: int) -> None:
        """Oneself first, then the best placed. Equals stay in their order round the table."""
        survivors, count = self._survivors, 0
        for onward in range(own, own + players):
            seat, place = onward - players * (onward >= players), count
            if seat != killer:
                while place > (own != killer) and self._ranks[survivors[place - 1]] < self._ranks[seat]:
                    survivors[place] = survivors[place - 1]
                    place -= 1
                survivors[place] = seat
                count += 1

    def _order_cards(self, luck: int) -> None:
        """Each survivor's preferred card takes their place. The rest fill the gaps, those that the first hold first."""
        holders = 0  # A byte for each card, with a bit for each survivor.
        for seat in self._survivors:
            holders = 2 * holders + _BYTE_EACH[self._hands[seat]]
        shuffled, left = _SHUFFLES[luck % len(_SHUFFLES)], FULL_HAND
        for card in range(CARD_COUNT):
            self._keys[card] = ((holders >> 8 * card & 255) * CARD_COUNT + int(shuffled[card])) * 8 + card
            self.cards[card] = NO_CARD
        for place, seat in enumerate(self._survivors):
            if preferred := self._prefers[seat] & left:
                self.cards[place] = card = self._first_of(preferred)
                left ^= 1 << card
        for place in range(CARD_COUNT):
            if self.cards[place] == NO_CARD:
                self.cards[place] = card = self._first_of(left)
                left ^= 1 << card

    def _first_of(self, cards: int) -> int:
        """The one with the highest key, whose lowest bits say which it is."""
        if not cards & cards - 1:
            return cards.bit_length() - 1
        highest = 0
        for card in range(CARD_COUNT):
            highest = max(highest, self._keys[card] * (cards >> card & 1))
        return highest & 7

    def _show_seats(self, view: View) -> None:
        numbers, own, killer = self.numbers, view.seat, view.killer
        numbers[0], numbers[1] = view.turn, view.players - view.round
        numbers[2], numbers[3] = self._chances[own], max(0, self._rounds[own] + 1 - view.round)
        for place in range(view.players):
            seat, at = self._survivors[place - 1] if place else killer, len(OWN_FIELDS) + place * len(SEAT_FIELDS)
            cubes, tie = math.floor(self._cubes[seat] - self._cubes[own] + 0.5), self._ties[seat] - self._ties[own]
            numbers[at] = min(max(2 * cubes + int(tie > 0) - int(tie < 0), -_FURTHEST_LEAD), _FURTHEST_LEAD)
            numbers[at + 1] = (self._rounds[seat] >= view.round) & (seat != own)
            numbers[at + 2] = self._variant.rewards_killing and view.hits[seat] == view.turn - 1 > 0

    def _show_cards(self, own: int, killer: int) -> None:
        """Rivals' chances are in eighths of all the rivals' together."""
        numbers, eighths = self.numbers, 8 / max(1 - self._chances[own], 1e-9)
        hand = 0 if own == killer else self._hands[own]
        for place in range(CARD_COUNT):
            card, at = self.cards[place], _FIRST_CARD + place * len(CARD_FIELDS)
            rivals = self._holders_chances[card] - (hand >> card & 1) * self._chances[own]
            numbers[at], numbers[at + 1] = self._holders[card], self._at_stake[card]
            numbers[at + 2] = math.floor(rivals * eighths + 0.5)


def _as_set(by_card: Sequence[bool]) -> int:
    return sum(int(by_card[card]) << card for card in range(CARD_COUNT))


# What its options and fields are in a designer's words.

_BY_PREFERENCE = {
    SURVIVOR.name: ("its preferred card", "another preferred card", "a plain card"),
    KILLER.name: ("the leader's preferred card", "only others' preferred cards", "only plain cards"),
    PREFER.name: ("its preferred card", "a card that another prefers", "a card of its own"),
}
_BY_HOLDERS = ("what every survivor still holds", "what someone has played")
_LEADS = (
    "A lead is in cubes over this player, and counts what random play would bring from here on. The tie-break is half "
    "a cube."
)
_PLAIN = "A card is plain if it would earn nobody a bonus. The leader is the best placed survivor."


def glossary(decision: DecisionShape, players: int, has_bonuses: bool) -> Glossary:
    role = KILLER.role if decision.name == KILLER.name else SURVIVOR.role
    suffix = f" (as {role})"
    rival = Term("the leader's lead", [f"survivor 1: lead{suffix}"], 0.5)
    if role == SURVIVOR.role:
        rival = Term("the best other survivor's lead", [f"survivor 2: lead{suffix}"], 0.5)
    amounts = [
        Term("the turn", ["turn"], 1),
        Term("the rounds left", ["rounds left"], 1),
        Term("its rough chance in 100", ["chance of winning"], 100),
        Term("the rounds until it kills", ["rounds until killer"], 1),
        Term("the killer's lead", [f"killer: lead{suffix}"], 0.5),
        rival,
    ]
    groups = {
        "the other leads": [f"lead{suffix}"],
        "who is yet to kill": [f"yet to kill{suffix}"],
        "who may be wiped out": [f"wipe-out open{suffix}"],
        "the bonuses at stake": [f"bonus{suffix}"],
        "who holds each card": [suffix],
    }
    options, terms = np.arange(decision.options), by_endings(decision, amounts, groups)
    sets = options if role == KILLER.role else 1 << options
    cards = sets >> np.arange(CARD_COUNT)[:, None] & 1  # By card and option.
    if has_bonuses:
        return Glossary(_BY_PREFERENCE[decision.name], terms, partial(_preferred, cards, suffix), f"{_PLAIN} {_LEADS}")
    return Glossary(_BY_HOLDERS, terms, partial(_played, cards, suffix, players), _LEADS)


def _of_cards(views: Views, field: str) -> NDArray[np.float32]:
    return np.column_stack([views[f"card {slot + 1}: {field}"] for slot in range(CARD_COUNT)])


def _preferred(cards: NDArray[np.int64], suffix: str, views: Views) -> NDArray[np.int64]:
    pays = _of_cards(views, f"bonus{suffix}") > 0
    return np.where(pays[:, :1] * cards[0], 0, np.where(pays @ cards, 1, 2))


def _played(cards: NDArray[np.int64], suffix: str, players: int, views: Views) -> NDArray[np.int64]:
    return np.where((_of_cards(views, f"holders{suffix}") < players - 1) @ cards, 1, 0)
