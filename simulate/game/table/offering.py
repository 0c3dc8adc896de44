"""Which options a decision offers, from its components and from what the rules allow, list or can pay for."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import (
    Named,
    is_compiled,
    leading,
    merged,
    nonzero_places,
    outlined,
    unrolled,
)
from tabletop_balance.simulate.errors import BalanceError, listing, suggestion
from tabletop_balance.simulate.game.box import CARDS, LISTED, PLAYERS, Choice, Dice, Part
from tabletop_balance.simulate.game.limits import MOST_TUPLES
from tabletop_balance.simulate.game.table.asking import AskingTable
from tabletop_balance.simulate.game.table.piles import BY_CARD
from tabletop_balance.simulate.game.table.weighing import Tuples, is_pass
from tabletop_balance.simulate.game.values import NUMBERS, WHOLES, listed, seat_after, zeros
from tabletop_balance.simulate.rng import WORD
from tabletop_balance.simulate.spreadsheets.card_values import is_name

_SCATTER = 0x9E3779B1  # Knuth's multiplier for hashing.
_RADIX = 1031  # A prime beyond the numbers of most options.
_TRUTHS = "It holds True or False for each {}, as counts > 0 does. To list the options themselves, write among=[...]"


class OfferingTable(AskingTable):
    def _offer(self, part: Part, seat: int, allowed: Any, budget: Any, among: Any, may_pass: bool) -> Any:
        """The numbers of the options, in order. Where the rules list them, it takes time only by those listed."""
        self._check_offer(part, allowed, budget)
        candidates = range(part.first, self._end(part)) if among is None else self._numbers(part, seat, among)
        stock, flags, count = listed(self._stock(part, seat)), listed(allowed), 0
        self._make_room(part, len(candidates) + 1)
        # A designer's function may itself ask a question.
        offered = zeros(len(candidates) + 1) if callable(allowed) else self._offered
        if may_pass and part.is_from_setting:
            offered[0], count = part.nothing, 1
        prices = None if budget is None else self._prices(part)
        for number in _sifted(part, candidates, among, stock, flags):
            offered[count] = number
            count += (budget is None or can_pay(prices, number, budget)) and (
                allowed is None or self._is_allowed(part, seat, number, flags)
            )
        if may_pass and not part.is_from_setting:
            offered[count] = part.nothing
            count += 1
        return leading(offered, count)

    def _numbers(self, part: Part, seat: int, among: Any) -> Any:
        """Of the options that the rules list, each once and without a pass. Sorted, unless order breaks ties."""
        given = options_given(among)
        numbers, count, is_in_order = zeros(len(given)), 0, True
        for option in given:
            number = numbers[count] = self._number(part, seat, option)
            if number >= part.first:
                is_in_order &= count == 0 or number > numbers[count - 1]
                count += 1
        numbers = leading(numbers, count)
        if is_in_order:
            return numbers
        return _each_once(numbers, self._end(part)) if part.keeps_order else _sorted_once(numbers, self._end(part))

    def _end(self, part: Part) -> int:
        """The number after the last option that is not a pass."""
        if part.is_from_setting:
            return int(self._inputs.widths[part.number])
        return self.players - 1 if part.among == PLAYERS else part.count

    def _stock(self, part: Part, seat: int) -> Any:
        """By number, how many there are of each option. None if there is one of each."""
        if part.piles:
            stock = self._own_stack(part.piles[0], seat).counted()
            for pile in unrolled(part.piles[1:]):
                stock = stock + self._own_stack(pile, seat).counted()
            return stock
        if part.among == CARDS:
            return self._inputs.copies[part.sheet]
        if isinstance(part.stock, Dice):
            return self._own_face_counts(part.stock, seat)
        if part.stock is not None:
            values = self._counters[part.stock.number]
            return values[seat] if part.stock.per_seat else values
        return None

    def _is_allowed(self, part: Part, seat: int, number: int, allowed: Any) -> bool:
        if callable(allowed):
            return bool(allowed(self._taken(part, seat, number)))
        return _is_true(part, allowed[seat_after(seat, number, self.players) if part.among == PLAYERS else number])

    def _check_offer(self, part: Part, allowed: Any, budget: Any) -> None:
        if budget is not None:
            self._check_budget(part, budget)
        if allowed is None or callable(allowed):
            return
        if not is_compiled() and not hasattr(allowed, "__getitem__"):
            raise BalanceError(f"`allowed` is a function of the option, or a list. {_TRUTHS.format(_entry(part))}")
        wanted = self.players if part.among == PLAYERS else self._end(part)
        if len(allowed) != wanted:
            if part.among == CARDS:
                raise BalanceError(f"`allowed` has {len(allowed)} entries, and {BY_CARD}. To list cards, write among=")
            raise BalanceError(
                f"`allowed` has {len(allowed)} entries for {wanted} {_entry(part)}s. {_TRUTHS.format(_entry(part))}"
            )

    def _check_budget(self, part: Part, budget: Any) -> None:
        if not part.price:
            raise BalanceError('a budget is for a choice of cards that have a price: game.sheet(..., price="cost")')
        prices = self._prices(part)
        if prices.ndim == 1:
            if not isinstance(budget, NUMBERS):
                raise BalanceError(f"the price of {part.setting} is one number, and so must the budget be")
        elif isinstance(budget, NUMBERS) or isinstance(budget, dict) or len(budget) != prices.shape[1]:  # noqa: SIM101
            raise BalanceError(
                f"the price of {part.setting} is in {prices.shape[1]} kinds, so the budget is a row with a number for "
                "each, in that order. For a rule such as a wild kind, write allowed=lambda card: ..."
            )

    def _prices(self, part: Part) -> Any:
        return getattr(getattr(self._inputs.rules, part.setting), part.price)

    def _number(self, part: Part, seat: int, option: Any) -> int:
        """Of an option as the rules know it."""
        if part.among == PLAYERS:
            if self._seat(option) == seat:
                raise BalanceError(f"`{part.name}` is a choice of another player, so leave seat {seat} out of `among`")
            return (int(option) - seat - 1) % self.players
        number = -1
        if part.is_from_setting and is_name(option):
            number = getattr(self._inputs.rules, part.setting)[option]
        elif isinstance(option, Named) and part.numbers is not None and option.name in part.numbers:
            number = part.numbers[option.name]  # It may be numbered as in another list.
        elif (part.is_numbered or part.is_from_setting) and isinstance(option, WHOLES):
            number = int(option) if option < self._end(part) else -1
        elif part.is_from_setting:
            number = -1
        elif isinstance(part.values, range):
            number = _place_in_range(part.values, option)
        elif part.numbers is not None:
            number = part.numbers.get(option, -1)
        elif option in part.values:
            number = part.values.index(option)
        if number < 0:
            raise BalanceError(_no_option(part, option))
        return number

    def _copies_of(self, part: Part, seat: int, legal: list[int], among: Any) -> list[int]:
        """How often each may be taken: as often as it is held, or else listed."""
        stock = listed(self._stock(part, seat))
        if stock is not None:
            return [int(stock[number]) for number in legal]
        if among is None:
            return [1] * len(legal)
        listings = zeros(self._end(part) + 1)
        for each in among:
            listings[self._number(part, seat, each)] += 1
        return [int(listings[number]) for number in legal]

    def _values_left(self, part: Part, tuples: Tuples) -> Any:
        """The numbers that a part has among the whole options that are still open."""
        numbers, count = zeros(int(self._inputs.widths[part.number])), 0
        for row in tuples.rows:
            numbers[row[part.place]] = 1
        for number in range(len(numbers)):
            if numbers[number]:
                numbers[count] = number
                count += 1
        self._make_room(part, count)
        return numbers[:count]

    def _rows_among(self, choice: Choice, seat: int, among: Any) -> list[tuple[int, ...]]:
        """A tuple that is listed twice counts once. A card or a space may be 0, for a part that does not apply."""
        rows = []
        for option in options_given(among):
            if not isinstance(option, (tuple, list)) or len(option) != len(choice.parts):
                raise BalanceError(
                    f"`among` holds {option!r}, and each option of `{choice.name}` is a tuple "
                    f"({', '.join(choice.option._fields)})"
                )
            row = tuple(self._number(part, seat, option[part.place]) for part in unrolled(choice.parts))
            if is_pass(choice, row):
                raise BalanceError(
                    f"`among` holds {option!r}, but 0 in the first part stands for passing, which `{choice.name}` "
                    "offers by itself. Leave it out, or put another part first"
                )
            rows.append(row)
        _check_tuples(choice, len(rows))
        rows = _without_repeats(rows)
        for part in unrolled(choice.parts):
            stock = listed(self._stock(part, seat))
            if stock is not None:
                rows = [row for row in rows if row[part.place] < part.first or stock[row[part.place]] > 0]
        return rows

    def _every_row(self, choice: Choice, seat: int) -> list[tuple[int, ...]]:
        columns = [self._in_stock(part, seat) for part in unrolled(choice.parts)]
        count = 1
        for column in columns:
            count *= len(column)
            _check_tuples(choice, count)
        rows, places = [], zeros(len(columns))
        for _ in range(count):
            rows.append(tuple(columns[part.place][places[part.place]] for part in unrolled(choice.parts)))
            for place in range(len(columns) - 1, -1, -1):  # As an odometer counts.
                places[place] += 1
                if places[place] < len(columns[place]):
                    break
                places[place] = 0
        return rows

    def _in_stock(self, part: Part, seat: int) -> list[int]:
        stock = listed(self._stock(part, seat))
        return [number for number in range(part.first, self._end(part)) if stock is None or stock[number] > 0]


def can_pay(prices: Any, card: int, budget: Any) -> bool:
    if prices.ndim == 1:
        return bool(prices[card] <= budget)
    is_short = False
    for kind in range(prices.shape[1]):
        is_short |= bool(prices[card, kind] > budget[kind])
        if not is_compiled() and is_short:  # Compiled, a branch that cannot be foreseen costs more than the rest.
            break
    return not is_short


def _sifted(part: Part, candidates: Any, among: Any, stock: Any, allowed: Any) -> Iterator[int]:
    """The candidates that are in stock. Compiled, it skips many at a time of those that are absent or not allowed."""
    is_every_one = is_compiled() and among is None
    if is_every_one and part.is_from_setting and isinstance(allowed, np.ndarray) and _is_mask(allowed):
        yield from (number for number in nonzero_places(allowed) if number and (stock is None or stock[number] > 0))
    elif is_every_one and part.piles:
        yield from nonzero_places(stock)
    else:
        yield from (number for number in candidates if stock is None or stock[number] > 0)


@merged
def _is_mask(allowed: Any) -> bool:
    return bool(allowed.ndim == 1 and allowed.dtype == np.bool_)


def _is_true(part: Part, entry: Any) -> bool:
    if not isinstance(entry, NUMBERS) or (entry != 0 and entry != 1):
        raise BalanceError(f"`allowed` holds {entry}. {_TRUTHS.format(_entry(part))}")
    return bool(entry)


def _entry(part: Part) -> str:
    return {LISTED: "option", PLAYERS: "seat", CARDS: "card"}.get(part.among, "space")


def options_given(among: Any) -> Any:
    if isinstance(among, str) or isinstance(among, NUMBERS) or callable(among):  # noqa: SIM101
        raise BalanceError("`among` is a list of the options that are legal. A test of each option goes in `allowed`")
    return listed(among) if isinstance(among, (list, tuple, range, np.ndarray)) else list(among)


def _each_once(numbers: Any, end: int) -> Any:
    kept, is_met = 0, np.zeros(end + 1, np.bool_)
    for number in numbers:
        if not is_met[number]:
            numbers[kept], is_met[number] = number, True
            kept += 1
    return numbers[:kept]


@outlined
def _sorted_once(numbers: Any, end: int) -> Any:
    kept, is_met = 0, np.zeros(end + 1, np.bool_)
    for number in numbers:
        is_met[number] = True
    for number in nonzero_places(is_met):
        numbers[kept] = number
        kept += 1
    return numbers[:kept]


def _without_repeats(rows: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """Compiled, it keeps a hash table of its own, which is made once and for these very keys. It may change `rows`."""
    if not is_compiled():
        return list(dict.fromkeys(rows))
    bits = (4 * len(rows)).bit_length()
    slots, kept = np.zeros(1 << bits, np.int32), 0  # Each has a place among the rows that are kept, plus 1.
    for row in rows:
        key = 0
        for number in unrolled(row):
            key = key * _RADIX + number
        slot = (key * _SCATTER & WORD) >> 32 - bits
        while slots[slot] and rows[slots[slot] - 1] != row:
            slot = slot + 1 & len(slots) - 1
        if not slots[slot]:
            rows[kept], slots[slot] = row, kept + 1
            kept += 1
    return rows if kept == len(rows) else rows[:kept]


def _place_in_range(values: range, option: Any) -> int:
    if isinstance(option, WHOLES) and option in values:
        return (int(option) - values.start) // values.step
    return -1


def _check_tuples(choice: Choice, count: int) -> None:
    if count > MOST_TUPLES:
        raise BalanceError(
            f"`{choice.name}` has more than {MOST_TUPLES:,} whole options. List only the legal ones in `among`, or "
            "make it two decisions"
        )


def _no_option(part: Part, option: object) -> str:
    if part.is_from_setting:
        cure = f"The {part.among} of {part.setting} are numbered from 1"
    elif isinstance(option, str):
        cure = suggestion(option, part.names).rstrip(".")
    else:
        cure = f"It has {listing(part.names if part.count <= 8 else [*part.names[:3], '...', part.names[-1]])}"
    return f"`among` holds {option!r}, which is no option of `{part.name}`. {cure}"
