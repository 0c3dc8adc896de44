"""The table's piles of cards, and what a seat sees of them."""

from collections.abc import MutableSequence
from typing import Any, TypeVar

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import is_compiled, leading, outlined, read_only, unrolled
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.box import ALL, NO_CARD, NO_SLOT, NOBODY, OWNER, Pile
from tabletop_balance.simulate.game.cards import knowledge
from tabletop_balance.simulate.game.cards.stack import ABSENT, SHARED, Stack
from tabletop_balance.simulate.game.cards.unfollowed import UnfollowedStack
from tabletop_balance.simulate.game.counting import LEARNER
from tabletop_balance.simulate.game.seating import RANDOM_CARD
from tabletop_balance.simulate.game.table.base import Array, Numbers
from tabletop_balance.simulate.game.table.setups import SetupTable
from tabletop_balance.simulate.game.values import WHOLES, listed, seat_after
from tabletop_balance.simulate.learning.probe import note_deal
from tabletop_balance.simulate.rng import WORD
from tabletop_balance.simulate.spreadsheets.card_values import Kinds
from tabletop_balance.simulate.spreadsheets.decks import MOST_CARDS

Thing = TypeVar("Thing")
Wholes = np.ndarray[tuple[int, ...], np.dtype[np.int64]]
BY_CARD = "this takes an entry for each card, as a column of the pile's own sheet has"


class PileTable(SetupTable):
    def _lay_out_piles(self) -> None:
        self._stacks: list[Stack] = []  # By slot.
        kind = Stack if self._policies.follows_places else UnfollowedStack
        for pile in self._design.box.piles:
            width, everyone = int(self._inputs.sheet_widths[pile.sheet]), self._sheet.everyone
            minds = (0 if pile.seen_by == ALL else self.players) if self._policies.remembers else None
            for seat in range(max(1, pile.seats)):
                seen_by = everyone if pile.seen_by == ALL else 1 << seat if pile.seen_by == OWNER else 0
                # The slots of seats that this table lacks are never read.
                stack = kind(width, seat if pile.seats else SHARED, seen_by, minds) if seat < self.players else None
                self._stacks.append(self._stacks[0] if stack is None else stack)
        # Swaps have luck of their own, so that they leave the rest of the game's luck as it was.
        self._spare = self._luck.word()

    def fill(self, pile: Pile, only: Numbers | None = None) -> None:
        """Puts in every copy that the sheet has for this table, or `only` of the cards for which that is true."""
        stack = self._stack(pile)
        before, copies = stack.size, listed(self._inputs.copies[pile.sheet])
        if only is not None:
            check_by_card(only, stack.width)
        stack.spread()
        stack.is_sorted = bool(before == 0 and stack.owner == SHARED and stack.seen_by != 0)
        is_whole_deck = only is None and stack.owner == SHARED and not stack.is_sorted
        if is_whole_deck:
            stack.put_all(copies)
        for card in range(1, 1 if is_whole_deck else stack.width):
            count = copies[card] if only is None or only[card] else 0
            if stack.is_sorted:
                stack.counted()[card] = count
                stack.size += count
                continue
            for _ in range(count):
                stack.put(card if stack.owner == SHARED else self._as_dealt(card, pile, stack), stack.seen_by)
        if self._narrator:
            self._narrator.piles.added(pile, stack, stack.size - before)

    def add(self, card: int, pile: Pile, count: int = 1) -> None:
        """Puts in new copies of a card, from outside the game."""
        number, stack = _whole(card), self._stack(pile)
        _check_card(number, stack)
        added = _count(count) if number != NO_CARD else 0
        stack.spread()
        stack.make_room(added)
        for _ in range(added):
            stack.put(number, stack.seen_by)
        if self._narrator:
            self._narrator.piles.added(pile, stack, added)

    def shuffle(self, cards: Pile | MutableSequence[Thing] | Array) -> None:
        """Shuffles a pile, a list or an array in place."""
        if isinstance(cards, Pile):
            self._stack(cards).shuffle()
            if self._narrator:
                self._narrator.piles.shuffled(cards)
        else:
            self._shuffle(cards)

    def draw(self, source: Pile, target: Pile, count: int = 1) -> int:
        """Moves cards from the top, one by one. Gives the last, or 0 if the cards ran out first."""
        giver, taker = self._apart(source, target)
        card = NO_CARD
        for _ in range(min(_count(count), MOST_CARDS)):
            card = self._draw(source, giver, taker)
            if card == NO_CARD:
                break
            if self._narrator:
                self._narrator.piles.drawn(source, target, taker, 1)
        return card

    def deal(self, source: Pile, target: Pile, count: int = 1) -> None:
        """Draws `count` cards to each seat's `target`, going round from seat 0."""
        if not isinstance(target, Pile) or not target.seats:
            raise BalanceError("table.deal needs a pile that each seat has, with no [seat]: table.deal(deck, hand, 5)")
        before = [self._stacks[target.slot + seat].size for seat in range(self.players)] if self._narrator else None
        for _ in range(min(_count(count), MOST_CARDS)):
            for seat in range(self.players):
                giver, taker = self._apart(source, target[seat])
                self._draw(source, giver, taker)
        if self._narrator:
            for seat, had in enumerate(before or ()):
                taker = self._stack(target[seat])
                self._narrator.piles.drawn(source, target[seat], taker, taker.size - had, "deal")

    def move(self, card: int, source: Pile, target: Pile, under: bool = False) -> None:
        """Moves one copy of a card onto the target, or `under` it. Card 0 moves nothing."""
        number = _whole(card)
        giver, taker = self._pair(source, target)
        _check_card(number, giver)
        if number == NO_CARD:
            return
        followers = giver.take(self._luck, number)
        if followers == ABSENT:
            raise BalanceError(
                f"there is no {self._name(number, source)} in {source.label}. Check first with table.copies(card, pile)"
            )
        witnesses = followers | giver.seen_by | taker.seen_by
        taker.put(number, witnesses)
        if self._policies.remembers and source.slot != target.slot:
            knowledge.note_move(self.players, number, number, giver, taker, witnesses)
        if under:
            taker.put_top_under()
        if self._narrator:
            self._narrator.piles.moved(source, target, taker, under)

    def move_all(self, source: Pile, target: Pile) -> None:
        """Puts one pile on another."""
        giver, taker = self._apart(source, target)
        count = giver.size
        self._move_all(giver, taker)
        if self._narrator:
            self._narrator.piles.moved_all(source, target, taker, count, giver.seen_by)

    def pass_on(self, pile: Pile, step: int = 1) -> None:
        """Gives each seat's pile to the seat `step` further on. With -1, it goes the other way round."""
        if not isinstance(pile, Pile) or not pile.seats:
            raise BalanceError("table.pass_on needs a pile that each seat has, with no [seat]: table.pass_on(hand)")
        onward = _whole(step) % self.players
        if onward == 0:
            return
        for seat, stack in enumerate(self._stacks[pile.slot : pile.slot + self.players]):
            taker, seen_by = (seat + onward) % self.players, stack.seen_by
            self._stacks[pile.slot + taker] = stack
            stack.owner = taker
            if self._policies.follows_places:
                stack.shown_to = 0
            if pile.seen_by == OWNER:
                if self._policies.remembers:
                    knowledge.learn_all(stack, seat)
                stack.seen_by = 1 << taker
            if pile.seen_by != NOBODY:
                stack.show_all(self._luck)
            if self._narrator:
                self._narrator.piles.moved_all(pile[seat], pile[taker], stack, stack.size, seen_by)

    def peek(self, seat: int, pile: Pile, count: int = MOST_CARDS) -> int:
        """Shows one seat a pile, or its top `count` cards. Gives the top card."""
        card = self._show(self._seat(seat), self._stack(pile), _count(count))
        if self._narrator:
            self._narrator.piles.shown(pile, self._stack(pile), count, int(seat))
        return card

    def reveal(self, pile: Pile, count: int = MOST_CARDS) -> int:
        """Shows every seat a pile, or its top `count` cards. Gives the top card."""
        stack, card = self._stack(pile), NO_CARD
        for seat in range(self.players):
            card = self._show(seat, stack, _count(count))
        if self._narrator:
            self._narrator.piles.shown(pile, stack, count)
        return card

    def size(self, pile: Pile) -> int:
        """How many cards a pile holds."""
        return self._stack(pile).size

    def copies(self, card: int, pile: Pile) -> int:
        """How many of one card a pile holds."""
        number, stack = _whole(card), self._stack(pile)
        _check_card(number, stack)
        return int(stack.counted()[number])

    def total(self, column: Array | Kinds, pile: Pile) -> float | Array:
        """The sum of a column over a pile's cards. For a kind, that is how many are of it. A price gives a row."""
        stack = self._stack(pile)
        if isinstance(column, Kinds):
            return self.total(column.numbers, pile)
        if not isinstance(column, np.ndarray):
            raise BalanceError("a column such as rules.cards.qty is needed here, or an array made from one")
        check_by_card(column, stack.width)
        if pile.may_be_sorted:
            stack.spread()
        found: Any = column[0] * 0
        for place in range(stack.size):
            found += column[stack.cards[place]]
        return found if is_compiled() or column.ndim > 1 else found.item()  # type: ignore[no-any-return]

    def top(self, pile: Pile, depth: int = 0) -> int:
        """The top card, or the one `depth` below it, or 0. Nobody is shown it."""
        return self._stack(pile).top(self._luck, _count(depth))

    def cards(self, pile: Pile) -> Wholes:
        """A copy of a pile's cards, from the top down."""
        stack = self._stack(pile)
        stack.decide_top(self._luck, stack.size)
        found = np.empty(stack.size, np.int64)
        for depth in range(stack.size):
            found[depth] = stack.cards[stack.size - 1 - depth]
        return found

    def stacked(self, pile: Pile) -> Wholes | list[int]:
        """A pile's cards from the bottom up. It is quicker than `cards`, and holds only until the pile changes."""
        stack = self._stack(pile)
        stack.decide_top(self._luck, stack.size)
        return read_only(leading(stack.cards, stack.size)) if is_compiled() else stack.cards[: stack.size]

    def _stack(self, pile: Pile) -> Stack:
        if not isinstance(pile, Pile):
            raise BalanceError(
                f"a pile from game.pile(...) is needed here, not {pile!r}. Check the order of the arguments"
            )
        if pile.seats:
            raise BalanceError(f"each seat has its own {pile.name}. Say whose: {pile.name}[seat]")
        if pile.seat >= self.players:
            raise BalanceError(f"there is no such seat. With {self.players} players, seats are 0 to {self.players - 1}")
        return self._stacks[pile.slot]

    def _pair(self, source: Pile, target: Pile) -> tuple[Stack, Stack]:
        giver, taker = self._stack(source), self._stack(target)
        if source.sheet != target.sheet:
            raise BalanceError(f"{source.label} and {target.label} hold cards of different sheets")
        if target.may_be_sorted:
            taker.spread()
        return giver, taker

    def _apart(self, source: Pile, target: Pile) -> tuple[Stack, Stack]:
        giver, taker = self._pair(source, target)
        if source.slot == target.slot:
            raise BalanceError(f"cards cannot go from {source.label} to the same pile")
        if source.may_be_sorted:
            giver.spread()
        return giver, taker

    def _name(self, card: int, pile: Pile) -> str:
        return str(getattr(self._inputs.rules, self._design.box.sheets[pile.sheet].name).name[card])

    def _draw(self, source: Pile, giver: Stack, taker: Stack) -> int:
        if giver.size == 0 and not self._refill(source, giver):
            return NO_CARD
        card, witnesses = giver.take_top(self._luck)
        arrived = self._as_dealt(card, source, taker) if source.owner is None and taker.owner != SHARED else card
        witnesses |= giver.seen_by | taker.seen_by
        taker.put(arrived, witnesses)
        if self._policies.remembers:
            knowledge.note_move(self.players, card, arrived, giver, taker, witnesses)
        return arrived

    def _refill(self, pile: Pile, stack: Stack) -> bool:
        if pile.refill == NO_SLOT or self._stacks[pile.refill].size == 0:
            return False
        giver = self._stacks[pile.refill]
        if not stack.swap_in(giver):
            self._shuffle_into(giver, stack)
        if self._narrator:
            self._narrator.piles.shuffled(pile, "refill")
        return True

    @outlined
    def _shuffle_into(self, giver: Stack, taker: Stack) -> None:
        giver.spread()
        self._move_all(giver, taker)
        taker.shuffle()

    def _move_all(self, giver: Stack, taker: Stack) -> None:
        if self._policies.remembers:
            knowledge.note_move_of_all(self.players, giver, taker)
        taker.take_all_of(self._luck, giver)

    def _show(self, seat: int, stack: Stack, count: int) -> int:
        stack.show(self._luck, seat, count)
        if self._policies.remembers and not stack.seen_by >> seat & 1:
            knowledge.learn_placed(stack, seat)
        return stack.top(self._luck, 0) if count else NO_CARD

    def _as_dealt(self, card: int, pile: Pile, stack: Stack) -> int:
        """Counts a card that a seat gets by no choice of its own, and gives the card that takes its place."""
        if self._policies.counts_choices and self._counts is not None:
            self._counts.dealt[pile.sheet, stack.owner, card] += 1
        instead = int(self._inputs.swapped[pile.sheet, stack.owner, card]) if self._inputs.has_swaps else NO_CARD
        if instead == NO_CARD and self._counts is not None and self._counts.status[LEARNER]:
            instead = note_deal(int(self._counts.status[LEARNER]), self._game, stack.owner, pile.sheet, card)
        return (
            card if instead == NO_CARD else self._random_other(card, pile.sheet) if instead == RANDOM_CARD else instead
        )

    @outlined
    def _random_other(self, card: int, sheet: int) -> int:
        copies = self._inputs.copies[sheet]
        self._spare = (self._spare * 1_664_525 + 1_013_904_223) & WORD
        left = self._spare * int(copies.sum() - copies[card]) >> 32
        for other in range(len(copies)):
            left -= 0 if other == card else int(copies[other])
            if left < 0:
                return other
        return card

    def _hide_hands(self, seat: int) -> None:
        """After a seat's decision, the next card to leave its hand may be a secret choice."""
        for pile in unrolled(self._design.box.piles):
            if pile.seats and pile.seen_by == OWNER and self._policies.follows_places:
                self._stacks[pile.slot + seat].shown_to = 0

    def _own_stack(self, pile: Pile, seat: int) -> Stack:
        return self._stacks[pile.slot + seat if pile.seats else pile.slot]

    def _cards_known(self, pile: Pile, seat: int) -> Wholes:
        stack = self._own_stack(pile, seat)
        if pile.seen_by == NOBODY:
            return read_only(np.maximum(stack.known[seat] - stack.missed[seat], 0))
        return read_only(stack.counted())

    def _own_size(self, pile: Pile, seat: int) -> int:
        return self._own_stack(pile, seat).size

    def _top_known(self, pile: Pile, seat: int) -> int:
        return self._own_stack(pile, seat).top_known(seat)

    def _others_cards_known(self, pile: Pile, seat: int) -> Wholes:
        known = np.empty((self.players - 1, self._stacks[pile.slot].width), np.int64)
        for step in range(self.players - 1):
            stack = self._stacks[pile.slot + seat_after(seat, step, self.players)]
            if pile.seen_by == ALL:
                known[step] = stack.counted()
            else:
                known[step] = np.maximum(stack.known[seat] - stack.missed[seat], 0)
        return read_only(known)

    def _others_sizes(self, pile: Pile, seat: int) -> Wholes:
        sizes = np.empty(self.players - 1, np.int64)
        for step in range(self.players - 1):
            sizes[step] = self._stacks[pile.slot + seat_after(seat, step, self.players)].size
        return read_only(sizes)


def check_by_card(entries: Any, width: int) -> None:
    if len(entries) != width:
        raise BalanceError(BY_CARD)


def _check_card(card: int, stack: Stack) -> None:
    if not 0 <= card < stack.width:
        raise BalanceError(
            f"there is no card {card} for this pile. Cards are numbered from 1 in the order of their sheet"
        )


def _whole(value: Any) -> int:
    if not isinstance(value, WHOLES):
        raise BalanceError(_why_not_whole(value))
    return int(value)


def _why_not_whole(value: object) -> str:
    if isinstance(value, str):
        return f'cards go by number. For the one with this name, write rules.cards["{value}"]'
    return f"a card or a whole number is needed here, not {'a pile' if isinstance(value, Pile) else value}"


def _count(count: Any) -> int:
    if _whole(count) < 0:
        raise BalanceError("a number of cards cannot be negative. Write max(0, ...)")
    return int(count)
