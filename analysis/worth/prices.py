"""The smallest edits that mend some cards. All of them move at once, so many cards take no longer than one."""

import math
import statistics
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from tabletop_balance.analysis.results.worth import FINE, Card, Cell, Edit
from tabletop_balance.analysis.worth.examiner import Examiner
from tabletop_balance.analysis.worth.subjects import Edits, Subject, box_of, price_cells, prices_of
from tabletop_balance.analysis.worth.verdicts import Look
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.card_cells import amounts_in
from tabletop_balance.simulate.spreadsheets.card_columns import NAME
from tabletop_balance.simulate.spreadsheets.card_values import Column

_RETESTS = 2
_SEARCHERS = 2  # Trainings. They only point the way, and all of them take the retest.

Row = Mapping[str, Any]  # Of a sheet.


@dataclass(frozen=True)
class Ladder:
    """What to try in one cell, in one direction, nearest first."""

    column: str
    was: Cell
    values: Sequence[Cell]
    is_price: bool = False
    is_last_resort: bool = False  # It gives the card an effect that it does not have.

    def __len__(self) -> int:
        return len(self.values)

    def edit(self, place: int) -> Edit:
        return Edit(self.column, self.was, self.values[place], place + 1, self.is_price)


Ladders = Mapping[Card, Sequence[Ladder]]  # The likeliest first.


@dataclass(frozen=True)
class Search:
    examiner: Examiner
    known: Look
    subjects: Sequence[Subject]
    settled: Edits  # Of other cards.
    barred: Collection[Subject]
    way: int  # 1 for cards that are too strong, and -1 for those too weak.

    def mend(self, ladders: Ladders) -> tuple[dict[Card, Edit], Look | None]:
        """The edits that passed a retest on fresh luck, and a look at the game with them and the settled ones."""
        best, places, hopeful = self._smallest(ladders)
        edits, look, overshot = self._confirm(best, places)
        # One step of a coarse number, such as a count of draws, may turn one fault into the other.
        finer = {card: [each for each in hopeful[card] if each is not best[card]] for card in overshot}
        if not any(finer.values()) or self.examiner.allowance.is_spent:
            return edits, look
        search = replace(self, settled={**self.settled, **edits})
        more, last, _ = search._confirm(*search._smallest(finer)[:2])
        return edits | more, last or look

    def _smallest(self, ladders: Ladders) -> tuple[dict[Card, Ladder], dict[Card, int], Ladders]:
        """The ladder and the place of each card's smallest edit, and all its ladders that may hold one."""
        best: dict[Card, Ladder] = {}
        places: dict[Card, int] = {}
        hopeful: dict[Card, list[Ladder]] = {card: [] for card in ladders}
        for turn in range(max(map(len, ladders.values()), default=0)):
            if self.examiner.allowance.is_spent:
                break
            tried = {card: own[turn] for card, own in ladders.items() if turn < len(own)}
            tried = {card: own for card, own in tried.items() if not (own.is_last_resort and card in best)}
            # Only a smaller edit than the best so far is of use.
            shorter = {card: replace(own, values=own.values[: places.get(card)]) for card, own in tried.items()}
            search = replace(self, settled={**self.settled, **_edits(best, places)})
            for card, place in search._bisect(shorter, starts_far=turn > 0).items():
                hopeful[card] += [tried[card]] * (place < len(tried[card]))
                if place < len(shorter[card]):
                    best[card], places[card] = tried[card], place
        return best, places, hopeful

    def _bisect(self, ladders: Mapping[Card, Ladder], *, starts_far: bool) -> dict[Card, int]:
        """Each card's first place on its ladder at which it is clear of its fault. Past the end, if there is none.

        Most numbers are not to blame. If it `starts_far`, one trial at the ladder's end shows that.
        """
        # A price beyond every other leaves no peer to crowd out, so it needs no trial.
        spans = {card: (0, len(own) - (self.way > 0 and own.is_price)) for card, own in ladders.items()}
        ends = {card: len(own) for card, own in ladders.items()}
        while any(low < high for low, high in spans.values()):
            tried = {card: high - 1 if starts_far else (low + high) // 2 for card, (low, high) in spans.items()}
            starts_far, open_cards = False, [card for card, (low, high) in spans.items() if low < high]
            faulty = self._faulty(_edits(ladders, tried), open_cards)
            for card in open_cards:
                low, high = spans[card]
                if card not in faulty:  # The game broke, so only a nearer number can do.
                    ends[card] = tried[card]
                spans[card] = (tried[card] + 1, high) if faulty.get(card) else (low, tried[card])
        return {card: low if low < ends[card] else len(ladders[card]) for card, (low, _) in spans.items()}

    def _faulty(self, edits: Edits, cards: Sequence[Card]) -> dict[Card, bool]:
        """Whether each of these cards keeps its fault. One whose edit breaks the game is left out."""
        try:
            activity = "Learning the game with other numbers on some cards"
            version = self.examiner.adapted({**self.settled, **edits}, self.barred, "search", activity, _SEARCHERS)
            look = self.examiner.glance(version, self.subjects, self.known, "Trying those numbers")
        except BalanceError:  # With some numbers, such as no price at all, a game stops or never ends.
            alone = (self._faulty({card: edits[card]}, [card]) for card in cards if len(edits) > 1)
            return {card: is_faulty for each in alone for card, is_faulty in each.items()}
        is_faulty = look.still_crowds if self.way > 0 else look.is_shunned
        return {card: any(is_faulty(each) for each in self.subjects if each.card == card) for card in cards}

    def _confirm(
        self, ladders: Mapping[Card, Ladder], places: dict[Card, int]
    ) -> tuple[dict[Card, Edit], Look | None, set[Card]]:
        """The edits that pass, the look that passed them, and the other cards whose edit went too far."""
        overshot: set[Card] = set()
        for attempt in range(1, _RETESTS + 1):
            if not (edits := _edits(ladders, places)):
                break
            try:
                look = retest(self.examiner, self.known, self.subjects, {**self.settled, **edits}, self.barred)
            except BalanceError:
                break
            # Each card that failed, with its next step: onward, or back if the edit has overshot.
            failed = {
                each.card: self.way * _fault(look, each) or 1
                for each in self.subjects
                if each.card in edits and not is_mended(self.examiner, look, each)
            }
            passed = {card: edit for card, edit in edits.items() if card not in failed}
            overshot |= {card for card, step in failed.items() if step < 0}
            places = {card: place + failed.get(card, 0) for card, place in places.items()}
            is_last = attempt == _RETESTS or self.examiner.allowance.is_spent
            if is_last or not any(0 <= places[card] < len(ladders[card]) for card in failed):
                return passed, look if passed else None, overshot - passed.keys()
        return {}, None, overshot


def _edits(ladders: Mapping[Card, Ladder], places: Mapping[Card, int]) -> dict[Card, Edit]:
    return {card: ladders[card].edit(place) for card, place in places.items() if 0 <= place < len(ladders[card])}


def retest(
    examiner: Examiner,
    known: Look,
    subjects: Sequence[Subject],
    edits: Edits,
    barred: Collection[Subject],
    *,
    is_narrow: bool = False,
) -> Look:
    """The game with these edits, on fresh luck, once its players have learned it. `is_narrow` is as in `look`."""
    version = examiner.adapted(edits, barred, "retest", "Learning the game with the changed cards")
    return examiner.look(version, "Retesting the changed cards", known, subjects, is_narrow=is_narrow)


def is_mended(examiner: Examiner, look: Look, subject: Subject) -> bool:
    return look.verdict(subject) == FINE and look.leeway(subject, FINE) >= examiner.slack


def _fault(look: Look, subject: Subject) -> int:
    """1 if it is too strong, and -1 if too weak. It is 0 for a card on the edge of a fault, or too vague a retest."""
    return -1 if look.is_shunned(subject) else int(look.still_crowds(subject))


def price_ladder(table: Setting, card: Card, way: int) -> Ladder:
    """In the sheet's own steps: up to past the dearest card, or down to nothing."""
    prices, column = prices_of(table), price_cells(table)[card].removeprefix(".".join(card) + ".")
    others = [price for (sheet, _), price in prices.items() if sheet == card[0]]
    step = way * (math.gcd(*others) or 1)
    tried = range(prices[card] + step, (max(others) + step if way > 0 else min(0, *others)) + way, step)
    return Ladder(column, prices[card], tried, is_price=True)


def other_ladders(table: Setting, card: Card, way: int, *, is_paid: bool) -> list[Ladder]:
    """For the resources of a mixed price, if it is paid, and then for the numbers that most set the card apart."""
    sheet = next(each for each in box_of(table.game).sheets if each.name == card[0])
    rows, price = table.rules[sheet.name]["content"], sheet.price_column
    own = next(row for row in rows if row[NAME] == card[1])
    ladders: list[Ladder] = []
    if price and is_paid and card not in price_cells(table):
        ladders += [each.ladder(way) for each in _numbers(price, own, rows) if each.value]
    ranked = []
    for column in (each for each in sheet.columns if not price or each.name not in (price.name, *price.parts)):
        for value, every, ladder_for in _numbers(column, own, rows):
            apart = (value - statistics.median(every)) / (max(every) - min(every) or 1)
            # More is usually better, but a number may be a drawback. A 0 is mostly an effect that the card lacks.
            for direction in (-way, way) if way * apart < 0 else (-way,):
                is_toward_the_others = direction * apart < 0
                rank = value == 0, not is_toward_the_others, direction == way, -abs(apart)
                ranked.append((rank, replace(ladder_for(direction), is_last_resort=value == 0)))
    ladders += [ladder for _, ladder in sorted(ranked, key=lambda each: each[0])]
    return list(filter(None, ladders))


class _Number(NamedTuple):
    value: float
    every: Sequence[float]  # On all the cards.
    ladder: Callable[[int], Ladder]  # Takes the direction.


def _numbers(column: Column, own: Row, rows: Sequence[Row]) -> Iterator[_Number]:
    """A card's number in a column, or its number of each resource. One cell may hold them all: `2 wood/1 clay`."""
    if column.resources and not column.parts:
        for resource, count in amounts_in(own[column.name]).items():
            counts = [amounts_in(row[column.name]).get(resource, 0) for row in rows]
            yield _Number(count, counts, partial(_mix_ladder, column.name, own[column.name], resource, counts))
    elif column.parts or (column.kind in ("int", "float") and not column.words):
        for name in column.parts or (column.name,):
            every = [row[name] for row in rows]
            yield _Number(own[name], every, partial(_ladder, name, own[name], every))


def _ladder(column: str, value: float, every: Sequence[float], direction: int) -> Ladder:
    return Ladder(column, value, _values(value, every, direction))


def _values(value: float, every: Sequence[float], direction: int) -> Sequence[float]:
    """Nearest first: down to nothing, or up to the sheet's largest or to double. Fractions are those of other cards."""
    if any(each % 1 for each in every):
        return sorted({each for each in every if direction * (each - value) > 0}, reverse=direction < 0)
    whole, start = list(map(int, every)), int(value)
    step = direction * (math.gcd(*whole) if len(set(whole) - {0}) > 1 else 1)
    return range(start + step, (max(*whole, 2 * start, 0) if direction > 0 else min(0, *whole)) + direction, step)


def _mix_ladder(column: str, cell: str, resource: str, every: Sequence[float], direction: int) -> Ladder:
    mix = amounts_in(cell)
    mixes = ({**mix, resource: each} for each in _values(mix[resource], every, direction))
    texts = ("/".join(f"{amount} {name}" for name, amount in each.items() if amount) for each in mixes)
    return Ladder(column, cell, list(texts))
