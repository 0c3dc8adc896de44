"""`table.choose` and `table.choose_all`: the questions that a decision comes to, and what the rules get from it."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import unrolled
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.box import PLAYERS, Choice, Part
from tabletop_balance.simulate.game.seating import NO_POLICY
from tabletop_balance.simulate.game.table.asking import as_declared
from tabletop_balance.simulate.game.table.base import Numbers
from tabletop_balance.simulate.game.table.offering import OfferingTable, can_pay, options_given
from tabletop_balance.simulate.game.table.weighing import Picks, Tuples, is_pass
from tabletop_balance.simulate.game.values import NUMBERS, WHOLES
from tabletop_balance.simulate.spreadsheets.decks import MOST_CARDS
from tabletop_balance.simulate.strategy import Decision

Option = TypeVar("Option")
View = tuple[object, ...]
Budget = float | Numbers
Count = int | tuple[int, int]


class ChoosingTable(OfferingTable):
    def choose(
        self,
        decision: Decision,
        seat: int,
        view: View | None = None,
        allowed: Numbers | Callable[[Option], object] | None = None,
        budget: Budget | None = None,
        *,
        among: Iterable[Option] | None = None,
        count: Count | None = None,
    ) -> Option:
        """Asks the player in `seat`, and gives the option.

        `allowed` is a function of the option, or holds True or False for each. `among` lists those that are legal.
        Cards whose price is above `budget` are not offered. `count` is for a decision of several options: how many,
        or the least and the most.
        """
        choice = self._choice(decision)
        chosen: Option = self._choose(choice, self._seat(seat), view, allowed, budget, among, count, False)
        return chosen

    def choose_all(
        self,
        decision: Decision,
        view: View | Callable[[int], View] | None = None,
        allowed: Numbers | Callable[[int, Option], object] | None = None,
        budget: Budget | Callable[[int], Budget] | None = None,
        *,
        among: Iterable[Option] | Callable[[int], Iterable[Option]] | None = None,
        count: Count | Callable[[int], Count] | None = None,
        seats: Iterable[int] | None = None,
    ) -> list[Option]:
        """Asks every seat, or those in `seats`, at once and in secret. Gives a list by seat.

        The other arguments are those of `choose`, or functions that take the seat first. A seat that is not asked
        passes.
        """
        choice, asked = self._choice(decision), self._sheet.everyone
        if self._narrator and inspect.isfunction(allowed) and len(inspect.signature(allowed).parameters) < 2:
            raise BalanceError(
                "in choose_all, `allowed` takes the seat and then the option: lambda seat, option: ... To list each "
                "seat's options, write among=lambda seat: [...]"
            )
        if seats is not None:
            asked = 0
            for seat in seats:
                if isinstance(seat, (bool, np.bool_)):
                    raise BalanceError("seats lists the seats that choose, as in seats=[0, 2], and not True or False")
                asked |= 1 << self._seat(seat)
        return [
            self._choose_in_secret(choice, seat, view, allowed, budget, among, count)
            if seats is None or asked >> seat & 1
            else _nothing(choice)
            for seat in range(self.players)
        ]

    def asks(self, decision: Decision, seat: int) -> bool:
        """Whether the player in `seat` makes an optional decision."""
        choice = self._choice(decision)
        return bool(self._policies.by_decision[choice.number]) and self._seated(choice, self._seat(seat)) != NO_POLICY

    def _choose_in_secret(
        self, choice: Choice, seat: int, view: Any, allowed: Any, budget: Any, among: Any, count: Any
    ) -> Any:
        own = (lambda option: allowed(seat, option)) if callable(allowed) else allowed
        return self._choose(
            choice, seat, _for(seat, view), own, _for(seat, budget), _for(seat, among), _for(seat, count), True
        )

    def _choice(self, decision: Decision) -> Choice:
        if not isinstance(decision, Decision):
            raise BalanceError("table.choose takes a decision from game.decision(...) first, and then the seat")
        return self._design.box.choices[decision.name]

    def _choose(
        self, choice: Choice, seat: int, view: Any, allowed: Any, budget: Any, among: Any, count: Any, is_secret: bool
    ) -> Any:
        own = as_declared(choice, view)
        if choice.is_several:
            return self._choose_several(choice, seat, own, allowed, budget, among, count, is_secret)
        if count is not None:
            raise BalanceError(f'count is for several options. Declare game.decision("{choice.name}", several=True)')
        if choice.option is not None:
            return self._choose_parts(choice, seat, own, allowed, budget, among, is_secret)
        part = choice.parts[0]
        is_free = allowed is None and budget is None and not self._policies.counts_choices
        if is_free and among is None and (part.is_plain or (part.among == PLAYERS and not part.passing)):
            if not (every := range(self._end(part))):
                raise BalanceError(_nothing_allowed(part.name))
            self._make_room(part, len(every))
            number = self._ask(choice, part, seat, own, every, None, is_secret)
        elif is_free and part.is_plain and part.is_numbered and _is_run(part, among):
            self._make_room(part, len(among))
            number = self._ask(choice, part, seat, own, among, None, is_secret)
        else:
            offered = self._offer(part, seat, allowed, budget, among, bool(part.passing))
            if len(offered) == 0:
                raise BalanceError(_nothing_allowed(part.name))
            number = self._ask(choice, part, seat, own, offered, None, is_secret)
        if self._narrator:
            self._narrator.choice(choice, seat, own, [number])
        if part.passing and not part.is_from_setting and number == part.nothing:
            return None
        return self._taken(part, seat, number)

    def _choose_several(
        self, choice: Choice, seat: int, own: Any, allowed: Any, budget: Any, among: Any, count: Any, is_secret: bool
    ) -> list[Any]:
        """Where there are too few to be had, it takes what there is."""
        part = choice.parts[0]
        least, most = _least_and_most(count)
        given = None if among is None else options_given(among)
        legal, picks = [int(each) for each in self._offer(part, seat, allowed, budget, given, False)], Picks(most)
        copies, left = self._copies_of(part, seat, legal, given), None if budget is None else _spendable(budget)
        while len(picks.numbers) < most:
            offered, may_stop = self._offered, len(picks.numbers) >= least
            offered[0], found = part.nothing, int(may_stop and part.is_from_setting)
            for at in range(len(legal)):
                offered[found] = legal[at]
                found += copies[at] > 0 and (left is None or can_pay(self._prices(part), legal[at], left))
            if may_stop and not part.is_from_setting:
                offered[found] = part.nothing
                found += 1
            if found == may_stop:
                break
            number = self._ask(choice, part, seat, own, offered[:found], picks, is_secret)
            if number == part.nothing:
                break
            picks.numbers.append(number)
            copies[legal.index(number)] -= 1
            if left is not None:
                left = left - self._prices(part)[number]
        if self._narrator:
            self._narrator.choice(choice, seat, own, picks.numbers)
        return [self._taken(part, seat, number) for number in picks.numbers]

    def _choose_parts(
        self, choice: Choice, seat: int, own: Any, allowed: Any, budget: Any, among: Any, is_secret: bool
    ) -> Any:
        if budget is not None or not (allowed is None or callable(allowed)):
            raise BalanceError(
                f"`{choice.name}` is in parts. List what is legal as among=[(...), ...], or make `allowed` a function"
            )
        rows = self._every_row(choice, seat) if among is None else self._rows_among(choice, seat, among)
        if allowed is not None:
            rows = [row for row in rows if allowed(self._taken_tuple(choice, seat, row))]
        if choice.parts[0].passing:
            rows.append(tuple(0 if part.place else part.nothing for part in unrolled(choice.parts)))
        if not rows:
            raise BalanceError(_nothing_allowed(choice.name))
        tuples = Tuples(rows)
        for part in unrolled(choice.parts):
            if not (part.place and is_pass(choice, tuples.rows[0])):
                offered = self._values_left(part, tuples)
                tuples.keep(part.place, self._ask(choice, part, seat, own, offered, tuples, is_secret))
        if self._narrator:
            self._narrator.choice(choice, seat, own, tuples.rows[0])
        if choice.parts[0].passing and is_pass(choice, tuples.rows[0]):
            return None
        return self._taken_tuple(choice, seat, tuples.rows[0])

    def _taken_tuple(self, choice: Choice, seat: int, row: tuple[int, ...]) -> Any:
        return choice.option(*tuple(self._taken(part, seat, row[part.place]) for part in unrolled(choice.parts)))


def _for(seat: int, given: Any) -> Any:
    return given(seat) if callable(given) else given


def _nothing(choice: Choice) -> Any:
    if choice.is_several:
        return []
    return 0 if choice.option is None and choice.parts[0].is_from_setting else None


def _is_run(part: Part, among: Any) -> bool:
    """Of the part's own numbers, which can be offered as it stands."""
    return isinstance(among, range) and among.step == 1 and 0 <= among.start < among.stop <= part.count


def _least_and_most(count: Any) -> tuple[int, int]:
    if count is None:
        return 0, MOST_CARDS
    least, most = count if isinstance(count, (tuple, list)) else (count, count)
    if not isinstance(least, WHOLES) or not isinstance(most, WHOLES) or not 0 <= least <= most:
        raise BalanceError(f"count is how many to choose, or the least and the most, as in count=(0, 3), not {count}")
    return int(least), int(most)


def _spendable(budget: Any) -> Any:
    return budget if isinstance(budget, NUMBERS) else np.array(budget)


def _nothing_allowed(name: str) -> str:
    return f"no option of `{name}` is allowed. Ask only when there is a choice, or declare it with may_pass=True"
