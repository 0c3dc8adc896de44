"""The cards that lie in one pile, and who knows where.

A shuffle only marks the cards as loose. Which of them lies at a place is decided when that place is drawn from or
looked at, by one step of a Fisher-Yates shuffle. So a saved game does not hold the order of its decks.
"""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import copy_into, growing, leading, outlined
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.box import NO_CARD
from tabletop_balance.simulate.game.limits import MOST_PLAYERS
from tabletop_balance.simulate.game.luck import Luck
from tabletop_balance.simulate.game.values import zeros
from tabletop_balance.simulate.spreadsheets.decks import MOST_CARDS

SHARED = -1  # In the place of an owner.
LOOSE = MOST_PLAYERS
SEATS = (1 << LOOSE) - 1
ABSENT = -1  # In the place of the seats that saw a card taken.
_LEAST_ROOM = 8


class Stack:
    """`seen_by`, `placed_by` and `shown_to` have a bit for each seat."""

    def __init__(self, width: int, owner: int, seen_by: int, minds: int | None) -> None:
        """`width` is one more than the sheet's different cards. `minds` are the seats whose memory is kept."""
        self.width, self.owner, self.seen_by, self.size = width, owner, seen_by, 0
        self.counts = np.zeros(width, np.int64)
        # From the bottom up: each card, and a bit for each seat that knows it to lie there. From bit LOOSE on, `placed`
        # also counts the places just below that were shuffled with this one, and are still in no order. Both have room
        # beyond `size`.
        self.cards, self.placed = zeros(_LEAST_ROOM), zeros(_LEAST_ROOM)
        self.is_loose = False  # Some place may be undecided.
        self.placed_by = 0  # The seats that may know where some card lies.
        self.shown_to = 0  # Those that were just shown the top card.
        # A face-up pile that was only filled and picked from is in the sheet's order. Until that order is needed, it
        # is kept as `counts` alone, so that a large supply costs no more than a small one.
        self.is_sorted = False
        # A seat is sure of `known - missed` copies of a card, where `missed` counts the cards that left unseen.
        if minds is not None:
            self.known, self.missed = np.zeros((minds, width), np.int64), zeros(minds)

    def counted(self) -> Any:
        """The copies of each card."""
        return self.counts

    def spread(self) -> None:
        """Makes sure that the cards are laid out one by one."""
        if self.is_sorted:
            self._spread_sorted()

    @growing
    def _spread_sorted(self) -> None:
        self.size, self.is_sorted = 0, False
        self._lay_out(self.counts)

    def make_room(self, more: int) -> None:
        if self.size + more > len(self.cards):
            self._enlarge(self.size + more)

    @growing
    def _enlarge(self, size: int) -> None:
        room = self._room_for(size)
        cards, placed = zeros(room), zeros(room)
        for place in range(self.size):
            cards[place], placed[place] = self.cards[place], self.placed[place]
        self.cards, self.placed = cards, placed

    def _room_for(self, size: int) -> int:
        if size > MOST_CARDS:
            raise BalanceError(f"a pile holds at most {MOST_CARDS:,} cards")
        return min(max(size, 2 * self.size), MOST_CARDS)

    def put(self, card: int, witnesses: int) -> None:
        place = self.size
        if place == len(self.cards):
            self._enlarge(place + 1)
        self.cards[place], self.size = card, place + 1
        self.counts[card] += 1
        self.placed[place], self.shown_to = witnesses, 0
        self.placed_by |= witnesses

    def put_all(self, copies: Any) -> None:
        """So many of each card, in the sight of those who see the stack."""
        self._lay_out(copies)
        for card in range(self.width):
            self.counts[card] += copies[card]
        self.shown_to = 0
        self.placed_by |= self.seen_by

    def _lay_out(self, copies: Any) -> None:
        total = 0
        for card in range(self.width):
            total += copies[card]
        self.make_room(total)
        cards, placed, seen_by, place = self.cards, self.placed, self.seen_by, self.size
        for card in range(self.width):
            for _ in range(copies[card]):
                cards[place], placed[place] = card, seen_by
                place += 1
        self.size = place

    def put_top_under(self) -> None:
        rotate(self.cards, self.size)
        rotate(self.placed, self.size)

    def shuffle(self) -> None:
        self.spread()
        for place in range(self.size):
            self.placed[place] = place << LOOSE
        self.placed_by, self.is_loose = 0, True

    def _decide(self, luck: Luck, place: int) -> int:
        """Gives the card at a place. Those above it must be decided already."""
        cards, loose = self.cards, self.placed[place] >> LOOSE
        if loose:
            other = place - luck.below(loose + 1)
            cards[place], cards[other] = cards[other], cards[place]
            self.placed[place] &= SEATS
        return int(cards[place])

    def decide_top(self, luck: Luck, count: int) -> None:
        self.spread()
        if self.is_loose:
            self._decide_top(luck, count)

    @outlined
    def _decide_top(self, luck: Luck, count: int) -> None:
        for depth in range(min(count, self.size)):
            self._decide(luck, self.size - 1 - depth)
        self.is_loose = count < self.size

    def top(self, luck: Luck, depth: int) -> int:
        self.spread()
        place = self.size - 1 - depth
        if place < 0:
            return NO_CARD
        # Only the place above it tells that the lowest card of a shuffle is still loose.
        if (self.placed[place] | self.placed[place + min(depth, 1)]) >> LOOSE:
            self.decide_top(luck, depth + 1)
        return int(self.cards[place])

    def top_known(self, seat: int) -> int:
        if not self.is_sorted:
            is_known = self.size > 0 and self.placed[self.size - 1] >> seat & 1 == 1
            return int(self.cards[self.size - 1]) if is_known else NO_CARD
        card = self.width - 1
        while card != NO_CARD and self.counts[card] == 0:
            card -= 1
        return card

    def take_top(self, luck: Luck) -> tuple[int, int]:
        """Gives the card, and the seats that knew it by its place."""
        cards, place = self.cards, self.size - 1
        mark = int(self.placed[place])
        found = place - luck.below((mark >> LOOSE) + 1) if mark >> LOOSE else place
        card, cards[found] = int(cards[found]), cards[place]  # As in `_decide`, with half of the swap.
        self.size = place
        self.counts[card] -= 1
        self.shown_to = 0
        return card, mark & SEATS

    def take(self, luck: Luck, card: int) -> int:
        """Takes out the topmost copy of a card, and gives the seats that knew it by its place, or ABSENT.

        All can see from where in a face-down pile a card is taken. An owner picks from a hand out of sight, so there
        the others can follow only a card that they were just shown.
        """
        if not self.counts[card]:
            return ABSENT
        self.size -= 1
        self.counts[card] -= 1
        if self.is_sorted:
            return 0
        found = self.size
        while self._decide(luck, found) != card:
            found -= 1
        _close_up(self.cards, found, self.size)
        followers = int(self.placed[found])
        _close_up(self.placed, found, self.size)
        if self.seen_by:
            followers &= self.shown_to if found == self.size else 0
            for place in range(self.size):
                self.placed[place] &= self.seen_by | ~SEATS
        self.shown_to = 0
        return followers

    def take_all_of(self, luck: Luck, source: "Stack") -> None:
        marks, count, below = 0, source.size, self.size
        self.make_room(count)
        for place in range(count):
            card, mark = source.cards[place], source.placed[place]
            source.counts[card] = source.placed[place] = 0
            self.cards[below + place], self.placed[below + place] = card, mark | self.seen_by
            self.counts[card] += 1
            marks |= mark
        source.size, self.size, self.shown_to = 0, below + count, 0
        self.placed_by |= source.placed_by
        if marks >> LOOSE:
            self.is_loose = True
            if self.seen_by:
                self._decide_top(luck, count)

    def swap_in(self, _source: "Stack") -> bool:
        """An empty stack takes all of another's cards, shuffled, if that needs no copying. Gives whether it did."""
        return False

    def show(self, luck: Luck, seat: int, count: int) -> None:
        self.decide_top(luck, count)
        for place in range(max(0, self.size - count), self.size):
            self.placed[place] |= 1 << seat
        self.placed_by |= 1 << seat
        self.shown_to = self.shown_to & ~(1 << seat) | int(count == 1) << seat

    def show_all(self, luck: Luck) -> None:
        """To those who see the stack, which has just come to them."""
        self.decide_top(luck, self.size)
        for place in range(self.size):
            self.placed[place] |= self.seen_by
        self.placed_by |= self.seen_by


def rotate(row: Any, size: int) -> None:
    """The last of so many entries becomes the first."""
    last = row[size - 1]
    copy_into(row, 1, leading(row, size - 1))
    row[0] = last


def _close_up(row: Any, gap: int, size: int) -> None:
    above = min(gap + 1, size)  # The first step needs no branch, and in a small hand it is the only one.
    row[gap] = row[above]
    for place in range(above, size):
        row[place] = row[place + 1]
