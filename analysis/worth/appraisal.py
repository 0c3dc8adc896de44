"""Values the cards and named options at each table of one version of a game, and finds prices for the faulty."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.worth import DEAD, DEALT, DOMINANT, FINE, Card, Valuation, Worth, unit_of
from tabletop_balance.analysis.worth import prices as pricing
from tabletop_balance.analysis.worth.examiner import Examiner, Worker
from tabletop_balance.analysis.worth.subjects import Prices, Subject, cards_in_use, price_cells
from tabletop_balance.analysis.worth.verdicts import Look
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.setting import Setting


@dataclass(frozen=True)
class Table:
    place: int  # In its run.
    setting: Setting
    slack: float  # What better players could gain on its learned one, as a reward.


def appraise(
    tables: Sequence[Table], seed: int, margin: float, worker: Worker, only: Collection[Card] = ()
) -> list[Valuation]:
    """`margin` is a fraction of 1. If `only` some cards are wanted, no price is sought."""
    appraisals = [_Appraisal(each, seed, margin, worker, only) for each in tables]
    seeks_prices = not only and all(each.can_try_more for each in appraisals)
    for each in appraisals:
        each.settle(seeks_prices=seeks_prices)
    agreed = _agreed(appraisals)
    failed = {card for each in appraisals for card in each.failing(agreed)}
    prices = {card: price for card, price in agreed.items() if card not in failed}
    return [valuation for each in appraisals if (valuation := each.valuation(prices)).rows]


class _Appraisal:
    """One table's verdicts, and the prices that mend its own faults."""

    def __init__(self, table: Table, seed: int, margin: float, worker: Worker, only: Collection[Card]) -> None:
        self.table, self._only, self._unit = table, only, unit_of(table.setting.game.ending.kind(table.setting.players))
        self._examiner = examiner = Examiner(table.setting, seed, margin, table.slack, worker)
        activity = f"Taking each card and option away from one seat at a table of {table.setting.players}"
        wanted = [each for each in examiner.subjects if each.card in only]
        self.first = examiner.look(examiner.printed, activity, changed=wanted)
        self._cells = price_cells(table.setting)
        in_use = cards_in_use(table.setting)
        self.verdicts = {each: _verdict(self.first, each) for each in _rows(self.first, in_use)}
        self.prices: dict[Card, int] = {}
        self._barred: list[Subject] = []  # What is dominant, and has no price that mends it.

    @property
    def can_try_more(self) -> bool:
        """Where better players gain much, no further trial could clear a card, or show it dead."""
        return self.table.slack <= self.first.margin and self._examiner.can_retrain

    def settle(self, *, seeks_prices: bool) -> None:
        """A sound card that a dominant one crowds out is not dead. It is tried with that one mended, and gone."""
        examiner, first, latest = self._examiner, self.first, None
        strong = [each for each in self.verdicts if self.verdicts[each] == DOMINANT]
        if seeks_prices:
            barred = [each for each in strong if not self._has_a_price_to_change(each) and not each.is_dealt]
            self.prices, latest = pricing.mend(examiner, first, self._faulty(DOMINANT), {}, barred, 1)
        if latest:
            self._reconsider(latest)
        unsure = [each for each in self.verdicts if self.verdicts[each] == UNDECIDED and first.suspicion(each) >= 1]
        if gone := [each for each in (*strong, *unsure) if not each.is_dealt]:
            self._try_without(gone)
        self._barred = [each for each in strong if not each.is_dealt and each.card not in self.prices]
        if seeks_prices:
            weak = [each for each in self._faulty(DEAD) if each.card not in self.prices]
            self.prices |= pricing.mend(examiner, latest or first, weak, self.prices, self._barred, -1)[0]

    def _has_a_price_to_change(self, subject: Subject) -> bool:
        return self.first.price(subject) is not None and subject.card in self._cells

    def _faulty(self, verdict: str) -> list[Subject]:
        """Those with a price, and a verdict that better play could not overturn."""
        found = (each for each in self.verdicts if self.verdicts[each] == verdict and self._has_a_price_to_change(each))
        sure = [each for each in found if self.first.leeway(each, verdict) >= self.table.slack]
        return [each for each in sure if verdict != DEAD or each.is_dealt or not self._is_taken(each.card)]

    def _is_taken(self, card: Card) -> bool:
        """Whether any way of gaining it by choice is not dead."""
        ways = (
            each for each in self.verdicts if each.card == card and not each.is_dealt and self.first.is_gained(each)
        )
        return any(self.verdicts[each] != DEAD for each in ways)

    @property
    def ways(self) -> dict[Card, int]:
        """Whether each faulty card's price should go up or down."""
        return {each.card: way for verdict, way in ((DEAD, -1), (DOMINANT, 1)) for each in self._faulty(verdict)}

    def _shunned(self) -> list[Subject]:
        doubted = (each for each, verdict in self.verdicts.items() if verdict != FINE and self._is_wanted(each))
        return [each for each in doubted if self.verdicts[each] != DOMINANT and self.first.is_shunned(each)]

    def _is_wanted(self, subject: Subject) -> bool:
        return not self._only or subject.card in self._only

    def _try_without(self, gone: Sequence[Subject]) -> None:
        if not any(self.first.evidence[each].is_a_choice for each in self._shunned()):
            return
        if self.can_try_more:
            with contextlib.suppress(UnlearnableError):
                version = self._examiner.relearned(gone, "Learning the game without what is dominant")
                self._reconsider(self._examiner.look(version, "Valuing what is left", self.first))
                return
        self.verdicts |= {each: UNDECIDED for each in self._shunned() if self.first.evidence[each].is_a_choice}

    def _reconsider(self, second: Look) -> None:
        """Each subject that was shunned. As the next best, it may well dominate in its turn."""
        for each in self._shunned():
            if second.evidence[each].is_a_choice:
                verdict = second.verdict(each) if second.is_shunned(each) else FINE
                # Its row shows the first look's figures, which must bear the verdict out.
                self.verdicts[each] = verdict if self.first.leeway(each, verdict) >= 0 else UNDECIDED

    def failing(self, agreed: Prices) -> set[Card]:
        """The cards whose new price leaves a fault at this table, or makes one."""
        subjects = [each for each in self.verdicts if each.card in agreed and self.first.price(each) is not None]
        prices = {each.card: agreed[each.card] for each in subjects}
        if prices.items() <= self.prices.items():
            return set()
        try:
            look = pricing.retest(self._examiner, self.first, subjects, prices, self._barred)
        except UnlearnableError:
            return set(prices)

        def passes(subject: Subject) -> bool:
            if self.verdicts[subject] in (DOMINANT, DEAD):
                return pricing.is_mended(self._examiner, look, subject)
            return not look.is_shunned(subject) and look.suspicion(subject) < 1

        return {each.card for each in subjects if not passes(each)}

    def valuation(self, prices: Prices) -> Valuation:
        rows = [self._row(each, prices) for each in self.verdicts if self._is_wanted(each)]
        return Valuation(self.table.place, self._unit * self.first.margin, rows, is_whole=not self._only)

    def _row(self, subject: Subject, prices: Prices) -> Worth:
        look, verdict = self.first, self.verdicts[subject]
        found, price = look.evidence[subject], look.price(subject)
        figures = found.worth.value, found.worth.low, found.worth.high
        worth, low, high = (round(self._unit * each, 6) + 0.0 if found.offered else 0.0 for each in figures)
        return Worth(
            decision=subject.decision or DEALT,
            name=subject.name,
            offered=round(found.offered, 6),
            taken=round(found.taken, 6),
            worth=worth,
            low=low,
            high=high,
            verdict=verdict,
            suggested_price=prices.get(subject.card) if price is not None and verdict in (DOMINANT, DEAD) else None,
            price=price,
            cell=self._cells.get(subject.card, "") if price is not None else "",
            sheet=subject.sheet,
            is_card=look.is_gained(subject),
            is_retrained=found.screened is not None,
            victims=look.victims(subject) if verdict == DOMINANT else [],
            leeway=round(self._unit * look.leeway(subject, verdict), 6),
        )


def _agreed(appraisals: Sequence[_Appraisal]) -> dict[Card, int]:
    """A card has one price at every table: the furthest that any needs, if each finds one, and in one direction."""
    agreed = {}
    for card in dict.fromkeys(card for each in appraisals for card in each.prices):
        needing = [each for each in appraisals if card in each.ways]
        ways = {each.ways[card] for each in needing}
        if len(ways) == 1 and all(card in each.prices for each in needing):
            agreed[card] = (max if ways == {1} else min)(each.prices[card] for each in needing)
    return agreed


def _rows(look: Look, in_use: Collection[Card]) -> list[Subject]:
    """What came up. A card of this table that never did keeps one row: that of its purchase, if it is for sale."""
    met = [each for each, found in look.evidence.items() if found.offered]
    unseen, dealt_sheets = set(in_use) - {each.card for each in met}, {each.sheet for each in met if each.is_dealt}
    missing: dict[Card, Subject] = {}
    for each in sorted(look.evidence, key=lambda each: (each.is_dealt, not look.is_gained(each))):
        if each.card in unseen and (each.sheet in dealt_sheets or not each.is_dealt):
            missing.setdefault(each.card, each)
    kept = {*met, *missing.values()}
    return [each for each in look.evidence if each in kept or not each.sheet]


def _verdict(look: Look, subject: Subject) -> str:
    """A card that is in the box but never offered, since nobody can afford it, is dead too."""
    price = look.price(subject)
    if look.evidence[subject].offered or price is None or subject.is_dealt:
        return look.verdict(subject)
    offered = [each for each, found in look.evidence.items() if each.decision == subject.decision and found.offered]
    return DEAD if offered and all(look.prices[each.card] < price for each in offered) else UNDECIDED
