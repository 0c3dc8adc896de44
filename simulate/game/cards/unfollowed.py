"""A pile at a table where nobody asks who knows where a card lies. It holds the very cards that a `Stack` would."""

from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import copy_into, growing, is_compiled, leading, outlined, unset_words
from tabletop_balance.simulate.game.box import NO_CARD
from tabletop_balance.simulate.game.cards.stack import ABSENT, Stack, rotate
from tabletop_balance.simulate.game.luck import Luck

_LEAST_ROOM = 32


class UnfollowedStack(Stack):
    """It has no `placed`, and no `counts` until they are asked for.

    Cards that were shuffled together and are still in no order are a *run*, from the place `low` up to before `high`.
    A run of one card is no run. Only a pile that has had one shuffled pile put on another has more, which are `buried`.
    """

    def __init__(self, width: int, owner: int, seen_by: int, _minds: int | None) -> None:
        self.width, self.owner, self.seen_by, self.size = width, owner, seen_by, 0
        self.cards, self.counts = _room(_LEAST_ROOM), np.zeros(0, np.int64)
        self.low = self.high = 0
        self.buried: list[tuple[int, int]] | None = None  # The lowest first.
        self.is_sorted = self.is_counted = False

    def counted(self) -> Any:
        """From now on they are kept up."""
        if not self.is_counted:
            self._count_all()
        return self.counts

    @growing
    def _count_all(self) -> None:
        self.counts, self.is_counted = np.zeros(self.width, np.int64), True
        for place in range(self.size):
            self.counts[self.cards[place]] += 1

    @growing
    def _enlarge(self, size: int) -> None:
        cards = _room(self._room_for(size))
        copy_into(cards, 0, leading(self.cards, self.size))
        self.cards = cards

    def put(self, card: int, _witnesses: int) -> None:
        place = self.size
        if place == len(self.cards):
            self._enlarge(place + 1)
        self.cards[place], self.size = card, place + 1
        if self.is_counted:
            self.counts[card] += 1

    def put_all(self, copies: Any) -> None:
        self._lay_out(copies)
        for card in range(self.width if self.is_counted else 0):
            self.counts[card] += copies[card]

    def _lay_out(self, copies: Any) -> None:
        for card in range(self.width):
            count = copies[card]
            self.make_room(count)
            for place in range(self.size, self.size + count):
                self.cards[place] = card
            self.size += count

    def put_top_under(self) -> None:
        rotate(self.cards, self.size)
        self.low, self.high = self.low + 1, self.high + 1
        if self.buried is not None:
            self._lift_buried()

    def shuffle(self) -> None:
        self.spread()
        self.low, self.high, self.buried = 0, self.size, None

    def _is_loose(self) -> bool:
        return self.high - self.low > 1 or self.buried is not None

    def _pick(self, luck: Luck, place: int) -> int:
        """Where the card lies that is to come to a place. Those above it must be decided already."""
        if self.buried is not None and place < self.low:
            self._uncover()
        if not self.low < place < self.high:
            return place
        self.high = place
        return place - luck.below(place - self.low + 1)

    def _decide(self, luck: Luck, place: int) -> int:
        cards, other = self.cards, self._pick(luck, place)
        cards[place], cards[other] = cards[other], cards[place]
        return int(cards[place])

    def decide_top(self, luck: Luck, count: int) -> None:
        self.spread()
        if self._is_loose():
            self._decide_top(luck, count)

    @outlined
    def _decide_top(self, luck: Luck, count: int) -> None:
        for depth in range(min(count, self.size)):
            self._decide(luck, self.size - 1 - depth)

    @outlined
    def _decide_down_to(self, luck: Luck, card: int) -> None:
        place = self.size - 1
        while place >= 0 and self._decide(luck, place) != card:
            place -= 1

    def top(self, luck: Luck, depth: int) -> int:
        self.spread()
        place = self.size - 1 - depth
        if place < 0:
            return NO_CARD
        if _is_in_run(place, self.low, self.high) or (self.buried is not None and self._is_buried(place)):
            self._decide_top(luck, depth + 1)
        return int(self.cards[place])

    def take_top(self, luck: Luck) -> tuple[int, int]:
        cards, place = self.cards, self.size - 1
        found = self._pick(luck, place)
        card, cards[found] = int(cards[found]), cards[place]  # As in `_decide`, with half of the swap.
        self.size = place
        if self.is_counted:
            self.counts[card] -= 1
        return card, 0

    def take(self, luck: Luck, card: int) -> int:
        """Compiled, a search that finds nothing leaves the pile in disorder, since the game stops there."""
        if self.is_counted:
            if not self.counts[card]:
                return ABSENT
            self.counts[card] -= 1
        elif not is_compiled() and card not in leading(self.cards, self.size):
            return ABSENT
        if not self.is_sorted:
            if self._is_loose():
                self._decide_down_to(luck, card)
            # Each card that lies above it moves down as it is passed.
            cards, place, passed = self.cards, self.size, NO_CARD
            while passed != card:
                if place == 0:
                    return ABSENT
                place -= 1
                passed, cards[place] = cards[place], passed
        self.size -= 1
        return 0

    def take_all_of(self, luck: Luck, source: Any) -> None:
        count, below = source.size, self.size
        self.make_room(count)
        copy_into(self.cards, below, leading(source.cards, count))
        for place in range(count if self.is_counted else 0):
            self.counts[source.cards[place]] += 1
        for place in range(count if source.is_counted else 0):
            source.counts[source.cards[place]] = 0
        source.size, self.size = 0, below + count
        if source._is_loose():
            self._take_runs_of(source, below)
            if self.seen_by:
                self._decide_top(luck, count)

    def swap_in(self, source: Any) -> bool:
        if self.is_counted or source.is_counted or source._is_loose():
            return False
        self.cards, source.cards = source.cards, self.cards
        self.size, source.size = source.size, 0
        self.low, self.high, self.buried = 0, self.size, None
        return True

    def show(self, luck: Luck, _seat: int, count: int) -> None:
        self.decide_top(luck, count)

    def show_all(self, luck: Luck) -> None:
        self.decide_top(luck, self.size)

    # Piles of several runs.

    @growing
    def _take_runs_of(self, source: "UnfollowedStack", below: int) -> None:
        runs = self._runs()
        for low, high in source._runs():
            runs.append((below + low, below + high))
        self.buried, source.buried, source.high = runs, None, 0
        self._uncover()

    def _runs(self) -> list[tuple[int, int]]:
        buried = self.buried
        runs = [] if buried is None else buried
        if self.high - self.low > 1:
            runs.append((self.low, self.high))
        return runs

    @outlined
    def _uncover(self) -> None:
        buried = self.buried
        if buried is not None:
            self.low, self.high = buried.pop()
            self.buried = buried if buried else None

    @outlined
    def _lift_buried(self) -> None:
        buried = self.buried
        if buried is not None:
            for at, (low, high) in enumerate(buried):
                buried[at] = low + 1, high + 1

    @outlined
    def _is_buried(self, place: int) -> bool:
        buried = self.buried
        return buried is not None and any(_is_in_run(place, low, high) for low, high in buried)


def _is_in_run(place: int, low: int, high: int) -> bool:
    return low <= place < high and high - low > 1


def _room(count: int) -> Any:
    return unset_words(count) if is_compiled() else [NO_CARD] * count
