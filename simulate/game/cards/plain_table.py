"""The `table` of a game with cards, in plain Python. It checks each call, passes it to `piles.py`, and tells of it."""

import numbers
from collections.abc import Callable, Iterator, MutableSequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.cards import decisions, piles
from tabletop_balance.simulate.game.cards.box import CARDS, PLAYERS, Pile
from tabletop_balance.simulate.game.cards.memory import PileMemory
from tabletop_balance.simulate.game.cards.narrator import PileNarrator
from tabletop_balance.simulate.game.cards.state import NO_CARD
from tabletop_balance.simulate.game.plain_table import Array, Card, Numbers, Table
from tabletop_balance.simulate.game.plain_view import as_declared
from tabletop_balance.simulate.spreadsheets.decks import MOST_CARDS
from tabletop_balance.simulate.strategy import Decision

Wholes = np.ndarray[tuple[int], np.dtype[np.int64]]


class CardTable(Table):
    def __init__(self, memory: PileMemory, *arguments: Any, explaining: bool = False) -> None:
        super().__init__(*arguments, explaining=explaining)
        self._memory, self._box, self._state = memory, self._design.box, memory.plain()
        self._tell = PileNarrator(self._narrator, self._state, memory.cards)
        if self._box.piles:
            piles.begin(self._state, self._stream.word())

    @property
    def _luck(self) -> SimpleNamespace:
        """Made each time, since a cycle would keep the players' weights until the collector ran."""
        return SimpleNamespace(below=self._below)

    def fill(self, pile: Pile, only: Numbers | None = None) -> None:
        """Puts in every copy that the sheet has for this table, or `only` of the cards for which that is true."""
        before = self.size(pile)
        self._call(piles.fill, pile.slot, only if only is None else _by_card(only))
        self._tell.added(pile, self.size(pile) - before)

    def add(self, card: int, pile: Pile, count: int = 1) -> None:
        """Puts in new copies of a card, from outside the game."""
        before = self.size(pile)
        self._call(piles.add, _whole(card), _slot(pile), _whole(count), number=card)
        self._tell.added(pile, self.size(pile) - before)

    def shuffle(self, cards: Pile | MutableSequence[Card] | Array) -> None:
        """Shuffles a pile, an array or a list in place."""
        if not isinstance(cards, Pile):
            super().shuffle(cards)
            return
        self._call(piles.shuffle, _slot(cards))
        self._tell.shuffled(cards)

    def draw(self, source: Pile, target: Pile, count: int = 1) -> int:
        """Moves cards from the top, one by one. Gives the last, or 0 if the cards ran out first."""
        card = self._between(piles.draw, source, target, (self._luck,), min(_whole(count), 0))
        for _ in range(min(int(count), MOST_CARDS)):
            refills = self._state.refills
            card = self._between(piles.draw, source, target, (self._luck,), 1)
            self._tell_refill(source, refills)
            if card == NO_CARD:
                break
            self._tell.drawn(source, target, 1)
        return int(card)

    def deal(self, source: Pile, target: Pile, count: int = 1) -> None:
        """Draws `count` cards to each seat's `target`, going round from seat 0."""
        if not isinstance(target, Pile) or not target.seats:
            raise BalanceError("table.deal needs a pile that each seat has, with no [seat]: table.deal(deck, hand, 5)")
        before = [self.size(target[seat]) for seat in range(self.players)]
        names, refills = {"source": _label(source), "target": target.name}, self._state.refills
        self._call(piles.deal, self._luck, source.slot, target.slot, _whole(count), **names)
        self._tell_refill(source, refills)
        for seat, had in enumerate(before):
            self._tell.drawn(source, target[seat], self.size(target[seat]) - had, "deal")

    def move(self, card: int, source: Pile, target: Pile, under: bool = False) -> None:
        """Moves one copy of a card onto the target, or `under` it. Card 0 moves nothing."""
        self._between(piles.move, source, target, (self._luck, _whole(card)), under, card=card)
        if card != NO_CARD:
            self._tell.moved(source, target, under)

    def move_all(self, source: Pile, target: Pile) -> None:
        """Puts one pile on another."""
        moved = self.size(source)
        self._between(piles.move_all, source, target, (self._luck,))
        self._tell.moved_all(source, target, moved)

    def peek(self, seat: int, pile: Pile, count: int = MOST_CARDS) -> int:
        """Shows one seat a pile, or its top `count` cards. Gives the top card."""
        card = self._call(piles.peek, self._luck, self._seat(seat), _slot(pile), _whole(count))
        self._tell.shown(pile, count, int(seat))
        return int(card)

    def reveal(self, pile: Pile, count: int = MOST_CARDS) -> int:
        """Shows every seat a pile, or its top `count` cards. Gives the top card."""
        card = self._call(piles.reveal, self._luck, _slot(pile), _whole(count))
        self._tell.shown(pile, count)
        return int(card)

    def size(self, pile: Pile) -> int:
        """How many cards a pile holds."""
        return int(self._call(piles.size, _slot(pile)))

    def copies(self, card: int, pile: Pile) -> int:
        """How many of one card a pile holds."""
        return int(self._call(piles.copies, _whole(card), _slot(pile), number=card))

    def total(self, column: Numbers, pile: Pile) -> float:
        """The sum of a column over a pile's cards. For a kind, that is how many are of it."""
        return np.asarray(self._call(piles.total, _by_card(column), _slot(pile))).item()  # type: ignore[no-any-return]

    def top(self, pile: Pile, depth: int = 0) -> int:
        """The top card, or the one `depth` below it, or 0. Nobody is shown it."""
        return int(self._call(piles.top, self._luck, _slot(pile), _whole(depth)))

    def cards(self, pile: Pile) -> Wholes:
        """A copy of a pile's cards, from the top down."""
        self._call(piles.decide_top, self._luck, _slot(pile), MOST_CARDS)
        size = self._call(piles.spread, _slot(pile))
        return np.array(self._state.cards[pile.slot, :size][::-1], np.int64)

    def choose(
        self,
        decision: Decision,
        seat: int,
        view: tuple[object, ...] | None = None,
        allowed: Numbers | None = None,
        budget: float | None = None,
    ) -> int:
        """Asks the strategy in `seat`. Cards whose price is above `budget` are not offered."""
        self._check_decision(decision)
        choice, state, seat = self._box.choices[decision.name], self._state, self._seat(seat)
        number, names = list(self._box.choices).index(decision.name), self._memory.options[decision.name]
        if budget is not None and not (choice.among == CARDS and self._box.sheets[choice.sheet].price):
            raise BalanceError('a budget is for a choice of cards that have a price: game.sheet(..., price="cost")')
        if choice.among == CARDS:
            offer = seat, choice.sheet, choice.slot, choice.may_pass, allowed, budget
            self._call(decisions.offer_cards, *offer, entry="card")
        elif choice.among == PLAYERS:
            self._call(decisions.offer_players, seat, len(names), allowed, entry="seat")
        else:
            self._call(decisions.offer_named, seat, len(names), allowed, entry="option")
        self._call(decisions.list_offer, number, seat, decision=decision.name)
        if choice.own is None and view is not None:
            raise BalanceError(f"`{decision.name}` is declared with no view of its own. Pass none, or name the rest")
        own = as_declared(view, choice.own) if choice.own else ()
        unbarred = state.offer.options[: state.offer.count].tolist()
        options = np.flatnonzero(state.offer.allowed[: state.offer.width]).tolist()
        chosen = self._ask(decision, seat, decision.view(*own, *self._look(seat)), options, unbarred)
        decisions.take(state, number, seat, chosen)
        other = int(decisions.seat_after(state, seat, chosen))
        option = other if choice.among == PLAYERS else names[chosen]
        self._narrator.choice(decision.name, seat, own, None if (choice.among, chosen) == (CARDS, NO_CARD) else option)
        return other if choice.among == PLAYERS else chosen

    def _reseed(self, seed: int) -> None:
        super()._reseed(seed)
        if self._box.piles:
            self._state.spare = self._stream.word()

    def _look(self, seat: int) -> Iterator[object]:
        decisions.look(self._state, seat)
        at = 0
        for field in self._box.view_fields():
            shape = field.shape(self.players, self._state.width)
            numbers = self._state.seen[at : (at := at + int(np.prod(shape)))].reshape(shape).copy()
            numbers.flags.writeable = False
            yield numbers if shape else int(numbers)

    def _call(self, function: Callable[..., Any], *arguments: object, **names: object) -> Any:
        try:
            return function(self._state, *arguments)
        except piles.PileError as error:
            raise BalanceError(str(error).format(players=self.players, last=self.players - 1, **names)) from None

    def _between(
        self,
        function: Callable[..., Any],
        source: Pile,
        target: Pile,
        first: tuple[object, ...],
        *rest: object,
        card: int = 0,
    ) -> Any:
        slots = _slot(source), _slot(target)
        name = self._memory.cards[source.sheet].name[int(card) : int(card) + 1]
        names = {"source": _label(source), "target": _label(target), "number": card, "card": "".join(name)}
        return self._call(function, *first, *slots, *rest, **names)

    def _tell_refill(self, pile: Pile, before: int) -> None:
        if self._state.refills != before:
            self._tell.shuffled(pile, "refill")


def _label(pile: Pile) -> str:
    _slot(pile)
    return f"the {pile.name}" if pile.owner is None else f"seat {pile.owner + 1}'s {pile.name}"


def _slot(pile: Pile) -> int:
    if not isinstance(pile, Pile):
        raise BalanceError(f"a pile from game.pile(...) is needed here, not {pile!r}. Check the order of the arguments")
    if pile.seats:
        raise BalanceError(f"each seat has its own {pile.name}. Say whose: {pile.name}[seat]")
    return pile.slot


def _whole(value: object) -> int:
    if isinstance(value, str):
        raise BalanceError(f'cards go by number. For the one with this name, write rules.cards["{value}"]')
    if not isinstance(value, numbers.Integral | np.bool_):
        given = "a pile" if isinstance(value, Pile) else value
        raise BalanceError(f"a card or a whole number is needed here, not {given}")
    return int(value)


def _by_card(entries: Numbers) -> Numbers:
    if not isinstance(entries, np.ndarray):
        raise BalanceError("a column such as rules.cards.qty is needed here, or an array made from one")
    return entries
