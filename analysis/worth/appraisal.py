"""Values the cards and named options at each table of one version of a game, and finds cures for the faulty."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.worth import DEAD, DEALT, DOMINANT, FINE, Card, Edit, Valuation, Worth, unit_of
from tabletop_balance.analysis.worth import prices as pricing
from tabletop_balance.analysis.worth.allowance import FOR_A_RECHECK, Allowance
from tabletop_balance.analysis.worth.examiner import Examiner, Worker
from tabletop_balance.analysis.worth.subjects import Edits, Subject, cards_in_use, price_cells
from tabletop_balance.analysis.worth.verdicts import Look
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.setting import Setting

_WAYS = {DEAD: -1, DOMINANT: 1}


@dataclass(frozen=True)
class Table:
    place: int  # In its run.
    setting: Setting
    slack: float  # What better players could gain on its learned one, as a reward.


def appraise(
    tables: Sequence[Table], seed: int, margin: float, worker: Worker, allowance: Allowance, only: Collection[Card] = ()
) -> list[Valuation]:
    """`margin` is a fraction of 1. If `only` some cards are wanted, no cure is sought."""
    appraisals = []
    for table in tables:
        examiner = Examiner(table.setting, seed, margin, table.slack, worker, allowance)
        first = examiner.first_look([each for each in examiner.subjects if each.card in only])
        appraisals.append(_Appraisal(table, examiner, first, only))
    seeks_cures = not only and all(each.can_try_more for each in appraisals)
    for each in appraisals:
        each.settle(seeks_cures=seeks_cures)
    agreed = _agreed(appraisals)
    failed = {card for each in appraisals for card in each.failing(agreed)}
    edits = {card: edit for card, edit in agreed.items() if card not in failed}
    return [valuation for each in appraisals if (valuation := each.valuation(edits)).rows]


def reappraise(
    table: Table, rules: Rules, cards: Collection[Card], seed: int, margin: float, worker: Worker
) -> Valuation:
    """The verdicts on these cards under edited `rules`, by the table's own players once they have learned the edit."""
    # These are the sweep's own jobs, which are most likely kept.
    before = Examiner(table.setting, seed, margin, table.slack, worker).screening()
    table = replace(table, setting=replace(table.setting, rules=rules))
    examiner = Examiner(table.setting, seed, margin, table.slack, worker, Allowance(FOR_A_RECHECK))
    look = examiner.second_look(before, [each for each in examiner.subjects if each.card in cards])
    appraisal = _Appraisal(table, examiner, look, cards)
    appraisal.settle(seeks_cures=False)
    return appraisal.valuation({})


class _Appraisal:
    """One table's verdicts, and the edits that mend its own faults."""

    def __init__(self, table: Table, examiner: Examiner, first: Look, only: Collection[Card]) -> None:
        self.table, self._only, self._unit = table, only, unit_of(table.setting.game.ending.kind(table.setting.players))
        self._examiner, self.first = examiner, first
        self._cells = price_cells(table.setting)
        in_use = cards_in_use(table.setting)
        self.verdicts = {each: _verdict(self.first, each) for each in _rows(self.first, in_use)}
        self._gained = {each.sheet for each in self.verdicts if self.first.is_gained(each)}
        self.edits: dict[Card, Edit] = {}
        self._tried: dict[Card, list[str]] = {}  # The columns besides its price.
        self.put_off: set[Card] = set()  # The allowance ran out before a cure was found.
        self._barred: list[Subject] = []  # What is dominant, and has no edit that mends it.

    @property
    def can_try_more(self) -> bool:
        """Where better players gain much, no further trial could clear a card, or show it dead."""
        return self.table.slack <= self.first.margin and self._examiner.can_retrain

    def settle(self, *, seeks_cures: bool) -> None:
        """A sound card that a dominant one crowds out is not dead. It is tried with that one mended, and gone."""
        first, latest = self.first, None
        strong = [each for each in self.verdicts if self.verdicts[each] == DOMINANT]
        if seeks_cures:
            barred = [each for each in strong if not self._has_a_price_to_change(each) and not each.is_dealt]
            latest = self._reprice(DOMINANT, first, barred)
        if latest:
            self._reconsider(latest)
        unsure = [each for each in self.verdicts if self.verdicts[each] == UNDECIDED and first.suspicion(each) >= 1]
        if gone := [each for each in (*strong, *unsure) if not each.is_dealt]:
            self._try_without(gone)
        if not seeks_cures:
            return
        options = [each for each in strong if not each.sheet]
        latest = self._rewrite(DOMINANT, latest or first, options) or latest or first
        self._barred = [each for each in strong if not each.is_dealt and each.card not in self.edits]
        latest = self._reprice(DEAD, latest, self._barred) or latest
        self._rewrite(DEAD, latest, self._barred)

    def _reprice(self, verdict: str, known: Look, barred: Collection[Subject]) -> Look | None:
        subjects, way = list(filter(self._has_a_price_to_change, self._unmended(verdict))), _WAYS[verdict]
        ladders = {each.card: [pricing.price_ladder(self.table.setting, each.card, way)] for each in subjects}
        return self._mend(pricing.Search(self._examiner, known, subjects, dict(self.edits), barred, way), ladders)

    def _rewrite(self, verdict: str, known: Look, barred: Collection[Subject]) -> Look | None:
        """Where no price mends a card, another of its numbers may. The plain card is what the others are held to."""
        subjects, way = [each for each in self._unmended(verdict) if not each.is_plain], _WAYS[verdict]
        paid = {each.card for each in subjects if self.first.price(each) is not None}
        ladders = {
            each.card: pricing.other_ladders(self.table.setting, each.card, way, is_paid=each.card in paid)
            for each in subjects
        }
        self._tried |= {card: list(dict.fromkeys(each.column for each in own)) for card, own in ladders.items()}
        return self._mend(pricing.Search(self._examiner, known, subjects, dict(self.edits), barred, way), ladders)

    def _mend(self, search: pricing.Search, ladders: pricing.Ladders) -> Look | None:
        if self._examiner.allowance.is_spent:
            self.put_off |= ladders.keys()
            return None
        edits, look = search.mend(ladders)
        if self._examiner.allowance.is_spent:
            self.put_off |= ladders.keys() - edits.keys()
        if look and search.way < 0 and self._ousts_another(search.known, look, edits):
            edits = {card: edit for card, edit in edits.items() if edit.is_price}
        self.edits |= edits
        return look

    def _ousts_another(self, before: Look, after: Look, edits: Edits) -> bool:
        """A stronger card is no cure if it only puts another out of use."""
        others = (each for each in self.verdicts if each.card not in edits and self._judges_its_card(each))
        return any(after.verdict(each) == DEAD and not before.is_shunned(each) for each in others)

    def _has_a_price_to_change(self, subject: Subject) -> bool:
        return self.first.price(subject) is not None and subject.card in self._cells

    def _judges_its_card(self, subject: Subject) -> bool:
        """If nobody gains a sheet's cards, the choices made of them do."""
        return bool(subject.sheet) and (self.first.is_gained(subject) or subject.sheet not in self._gained)

    def _shows(self, subject: Subject, edits: Edits) -> bool:
        """Whether its card is edited in a way that it would feel."""
        if subject.card not in edits:
            return False
        return self.first.price(subject) is not None if edits[subject.card].is_price else self._judges_its_card(subject)

    def _unmended(self, verdict: str) -> list[Subject]:
        return [each for each in self._faulty(verdict) if each.card not in self.edits]

    def _faulty(self, verdict: str) -> list[Subject]:
        """The cards with a verdict that better play could not overturn."""
        found = (each for each in self.verdicts if self.verdicts[each] == verdict and self._judges_its_card(each))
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
        """1 for each card that is too strong, and -1 for each that is too weak."""
        return {each.card: way for verdict, way in _WAYS.items() for each in self._faulty(verdict)}

    def _shunned(self) -> list[Subject]:
        doubted = (each for each, verdict in self.verdicts.items() if verdict != FINE and self._is_wanted(each))
        return [each for each in doubted if self.verdicts[each] != DOMINANT and self.first.is_shunned(each)]

    def _is_wanted(self, subject: Subject) -> bool:
        return not self._only or subject.card in self._only

    def _try_without(self, gone: Sequence[Subject]) -> None:
        if not any(self.first.evidence[each].is_a_choice for each in self._shunned()):
            return
        if self.can_try_more and not self._examiner.allowance.is_spent:
            with contextlib.suppress(UnlearnableError):
                version = self._examiner.relearned(gone, "Learning the game without what may be dominant")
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

    def failing(self, agreed: Edits) -> set[Card]:
        """The cards whose edit leaves a fault at this table, or makes one."""
        subjects = [each for each in self.verdicts if self._shows(each, agreed)]
        edits = {each.card: agreed[each.card] for each in subjects}
        if edits.items() <= self.edits.items():
            return set()
        try:
            look = pricing.retest(self._examiner, self.first, subjects, edits, self._barred, is_narrow=True)
        except BalanceError:  # The game breaks, or never ends.
            return set(edits)

        def passes(subject: Subject) -> bool:
            if self.verdicts[subject] in (DOMINANT, DEAD):
                return pricing.is_mended(self._examiner, look, subject)
            return not look.is_shunned(subject) and look.suspicion(subject) < 1

        return {each.card for each in subjects if not passes(each)}

    def valuation(self, edits: Edits) -> Valuation:
        rows = [self._row(each, edits) for each in self.verdicts if self._is_wanted(each)]
        return Valuation(self.table.place, self._unit * self.first.margin, rows, is_whole=not self._only)

    def _row(self, subject: Subject, edits: Edits) -> Worth:
        look, verdict = self.first, self.verdicts[subject]
        found, price = look.evidence[subject], look.price(subject)
        figures = found.worth.value, found.worth.low, found.worth.high
        worth, low, high = (round(self._unit * each, 6) + 0.0 if found.offered else 0.0 for each in figures)
        edit = edits[subject.card] if verdict in _WAYS and self._shows(subject, edits) else None
        is_put_off = verdict in _WAYS and subject.card in self.put_off and not edit
        return Worth(
            decision=subject.decision or DEALT,
            name=subject.name,
            offered=round(found.offered, 6),
            taken=round(found.taken, 6),
            worth=worth,
            low=low,
            high=high,
            verdict=verdict,
            suggested_price=int(edit.value) if edit and edit.is_price else None,
            price=price,
            cell=self._cells.get(subject.card, "") if price is not None else "",
            sheet=subject.sheet,
            is_card=look.is_gained(subject),
            is_retrained=found.screened is not None,
            victims=look.victims(subject) if verdict == DOMINANT else [],
            leeway=round(self._unit * look.leeway(subject, verdict), 6),
            edit=None if edit and edit.is_price else edit,
            tried=[] if is_put_off else self._tried.get(subject.card, []),
            is_put_off=is_put_off,
        )


def _agreed(appraisals: Sequence[_Appraisal]) -> dict[Card, Edit]:
    """A card is the same at every table: with the largest edit that any needs, if each finds one, for one fault."""
    agreed = {}
    for card in dict.fromkeys(card for each in appraisals for card in each.edits):
        needing = [each for each in appraisals if card in each.ways]
        # A table that could not afford a search of its own only retests what another found.
        searched = [each for each in needing if card in each.edits or card not in each.put_off]
        if (
            len({each.ways[card] for each in needing}) == 1
            and searched
            and all(card in each.edits for each in searched)
        ):
            agreed[card] = max((each.edits[card] for each in searched), key=lambda edit: edit.steps)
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
