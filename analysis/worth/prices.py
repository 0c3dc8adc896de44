"""The smallest edits that mend some cards. All of them move at once, so many cards take no longer than one."""

import contextlib
import math
import statistics
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results.worth import FINE, Card, Cell, Edit
from tabletop_balance.analysis.worth.examiner import Examiner
from tabletop_balance.analysis.worth.subjects import Edits, Subject, box_of, price_cells, prices_of
from tabletop_balance.analysis.worth.verdicts import Look
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.card_cells import amounts_in
from tabletop_balance.simulate.spreadsheets.card_columns import NAME

_RETESTS = 2
_MOST_LADDERS = 3  # For one card. Each takes a few trainings.


@dataclass(frozen=True)
class Ladder:
    """What to try in one cell, in one direction, nearest first."""

    column: str
    was: Cell
    values: Sequence[Cell]
    is_price: bool = False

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
        best: dict[Card, Ladder] = {}
        places: dict[Card, int] = {}
        for turn in range(max(map(len, ladders.values()), default=0)):
            tried = {card: own[turn] for card, own in ladders.items() if turn < len(own)}
            # Only a smaller edit than the best so far is of use.
            shorter = {card: replace(own, values=own.values[: places.get(card)]) for card, own in tried.items()}
            search = replace(self, settled={**self.settled, **_edits(best, places)})
            # With some numbers, such as no price at all, a game breaks or never ends.
            with contextlib.suppress(BalanceError):
                for card, place in search._bisect(shorter).items():
                    if place < len(shorter[card]):
                        best[card], places[card] = tried[card], place
        with contextlib.suppress(BalanceError):
            return self._confirm(best, places)
        return {}, None

    def _bisect(self, ladders: Mapping[Card, Ladder]) -> dict[Card, int]:
        """Each card's first place on its ladder at which it is clear of its fault. Past the end, if there is none."""
        # A price beyond every other leaves no peer to crowd out, so it needs no trial.
        spans = {card: (0, len(own) - (self.way > 0 and own.is_price)) for card, own in ladders.items()}
        while any(low < high for low, high in spans.values()):
            tried = {card: (low + high) // 2 for card, (low, high) in spans.items()}
            edits = {**self.settled, **_edits(ladders, tried)}
            activity = "Learning the game with other numbers on some cards"
            version = self.examiner.adapted(edits, self.barred, "search", activity)
            look = self.examiner.glance(version, self.subjects, self.known, "Trying those numbers")
            is_faulty = look.still_crowds if self.way > 0 else look.is_shunned
            faulty = {each.card for each in self.subjects if is_faulty(each)}
            for card, (low, high) in spans.items():
                if low < high:
                    spans[card] = (tried[card] + 1, high) if card in faulty else (low, tried[card])
        return {card: low for card, (low, _) in spans.items()}

    def _confirm(self, ladders: Mapping[Card, Ladder], places: dict[Card, int]) -> tuple[dict[Card, Edit], Look | None]:
        for attempt in range(1, _RETESTS + 1):
            if not (edits := _edits(ladders, places)):
                break
            look = retest(self.examiner, self.known, self.subjects, {**self.settled, **edits}, self.barred)
            # Each card that failed, with its next step: onward, or back if the edit has overshot.
            failed = {
                each.card: self.way * _step(look, each)
                for each in self.subjects
                if each.card in edits and not is_mended(self.examiner, look, each)
            }
            passed = {card: edit for card, edit in edits.items() if card not in failed}
            places = {card: place + failed.get(card, 0) for card, place in places.items()}
            if attempt == _RETESTS or not any(0 <= places[card] < len(ladders[card]) for card in failed):
                return passed, look if passed else None
        return {}, None


def _edits(ladders: Mapping[Card, Ladder], places: Mapping[Card, int]) -> dict[Card, Edit]:
    return {card: ladders[card].edit(place) for card, place in places.items() if 0 <= place < len(ladders[card])}


def retest(
    examiner: Examiner, known: Look, subjects: Sequence[Subject], edits: Edits, barred: Collection[Subject]
) -> Look:
    """The game with these edits, on fresh luck, once its players have learned it."""
    version = examiner.adapted(edits, barred, "retest", "Learning the game with the changed cards")
    return examiner.look(version, "Retesting the changed cards", known, subjects)


def is_mended(examiner: Examiner, look: Look, subject: Subject) -> bool:
    return look.verdict(subject) == FINE and look.leeway(subject, FINE) >= examiner.slack


def _step(look: Look, subject: Subject) -> int:
    """1 if it is too strong, and -1 if too weak. Where the retest was only too vague, it points neither way."""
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
        paid = [part for part in price.parts if own[part]]
        ladders += [_ladder(part, own[part], [row[part] for row in rows], way) for part in paid]
        if price.resources and not price.parts:
            ladders += _resource_ladders(price.name, own[price.name], [row[price.name] for row in rows], way)
    ranked = []
    for column in sheet.columns:
        is_number = column.kind in ("int", "float") and not column.words
        if not is_number or (price and column.name in (price.name, *price.parts)):
            continue
        value, every = own[column.name], [row[column.name] for row in rows]
        apart = (value - statistics.median(every)) / (max(every) - min(every) or 1)
        # More is usually better, but a number may be a drawback. A 0 is mostly an effect that the card does not have.
        for direction in (-way, way) if way * apart < 0 else (-way,):
            is_toward_the_others = direction * apart < 0
            rank = value == 0, not is_toward_the_others, direction == way, -abs(apart)
            ranked.append((rank, _ladder(column.name, value, every, direction)))
    ladders += [ladder for _, ladder in sorted(ranked, key=lambda each: each[0])]
    return list(filter(None, ladders))[:_MOST_LADDERS]


def _ladder(column: str, value: float, every: Sequence[float], direction: int) -> Ladder:
    return Ladder(column, value, _values(value, every, direction))


def _values(value: float, every: Sequence[float], direction: int) -> Sequence[float]:
    """Nearest first: down to nothing, or up to the sheet's largest or to double. Fractions are those of other cards."""
    if any(each % 1 for each in every):
        return sorted({each for each in every if direction * (each - value) > 0}, reverse=direction < 0)
    whole, start = list(map(int, every)), int(value)
    step = direction * (math.gcd(*whole) if len(set(whole) - {0}) > 1 else 1)
    return range(start + step, (max(*whole, 2 * start, 0) if direction > 0 else min(0, *whole)) + direction, step)


def _resource_ladders(column: str, cell: str, every: Sequence[str], way: int) -> Iterator[Ladder]:
    """Where one cell holds the whole mix, as in `2 wood/1 clay`."""
    paid = amounts_in(cell)
    for resource, count in paid.items():
        counts = _values(count, [amounts_in(each).get(resource, 0) for each in every], way)
        mixes = ({**paid, resource: each} for each in counts)
        texts = ("/".join(f"{amount} {name}" for name, amount in mix.items() if amount) for mix in mixes)
        yield Ladder(column, cell, list(texts))
