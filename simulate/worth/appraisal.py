"""Values every card and named option at one table, and finds the prices that mend the faulty."""

from collections.abc import Mapping, Sequence

from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.results.statistics import UNDECIDED
from tabletop_balance.simulate.results.worth import DEAD, DEALT, DOMINANT, FINE, Valuation, Worth
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.card_values import Cards
from tabletop_balance.simulate.worth import prices as pricing
from tabletop_balance.simulate.worth.examiner import Examiner, Worker
from tabletop_balance.simulate.worth.subjects import Card, Subject, box_of, price_cells
from tabletop_balance.simulate.worth.verdicts import Look


def appraise(setting: Setting, place: int, seed: int, margin: float, worker: Worker) -> Valuation:
    """`place` is the setting's in its run, and `margin` is a fraction of 1."""
    examiner = Examiner(setting, seed, margin, worker)
    first = examiner.look(examiner.printed, "Taking each card and option away from one seat")
    verdicts = {each: _verdict(setting, first, each) for each in _rows(first)}
    strong = [each for each in verdicts if verdicts[each] == DOMINANT]
    barred = [each for each in strong if first.price(each) is None and not each.is_dealt]
    prices, latest = pricing.mend(examiner, first, _priced(first, strong), {}, barred, 1)

    # A sound card that a dominant one crowds out is not dead. It is tried with that one mended, and with it gone.
    if latest:
        verdicts |= _second_thoughts(verdicts, first, latest)
    suspects = [each for each in verdicts if verdicts[each] == UNDECIDED and first.suspicion(each) >= 1]
    gone = [each for each in (*strong, *suspects) if not each.is_dealt]
    if gone and any(
        verdicts[each] != FINE and first.evidence[each].is_a_choice and first.is_shunned(each) for each in verdicts
    ):
        try:
            version = examiner.relearned(gone, "Learning the game without what is dominant")
            verdicts |= _second_thoughts(verdicts, first, examiner.look(version, "Valuing what is left", first))
        except UnlearnableError:
            verdicts |= {each: UNDECIDED for each in verdicts if verdicts[each] == DEAD}
    barred = [each for each in strong if each in gone and each.card not in prices]

    weak = [each for each in verdicts if verdicts[each] == DEAD and each.card not in prices]
    cheaper, _ = pricing.mend(examiner, latest or first, _priced(first, weak), prices, barred, -1)
    prices |= cheaper
    unit = 1 if setting.game.ending.kind(setting.players) == SCORE else 100
    rows = [_row(setting, first, each, verdict, prices, unit) for each, verdict in verdicts.items()]
    return Valuation(place, unit * first.margin, rows)


def _second_thoughts(verdicts: Mapping[Subject, str], first: Look, second: Look) -> dict[Subject, str]:
    """On each subject that was shunned. As the next best, it may well dominate in its turn."""
    doubted = [each for each, verdict in verdicts.items() if verdict in (DEAD, UNDECIDED) and first.is_shunned(each)]
    now = {each: second.verdict(each) for each in doubted if second.evidence[each].is_a_choice}
    return {each: verdict if second.is_shunned(each) else FINE for each, verdict in now.items()}


def _rows(look: Look) -> list[Subject]:
    """What came up. A card that never did keeps one row: that of its purchase, if it is for sale."""
    met = {each.card for each, found in look.evidence.items() if found.offered}
    missing: dict[Card, Subject] = {}
    for each in sorted(look.evidence, key=lambda each: (each.is_dealt, not look.is_gained(each))):
        if each.sheet and each.card not in met:
            missing.setdefault(each.card, each)
    kept = set(missing.values())
    return [each for each, found in look.evidence.items() if found.offered or each in kept or not each.sheet]


def _verdict(setting: Setting, look: Look, subject: Subject) -> str:
    """A card that is in the box but never offered, since nobody can afford it, is dead too."""
    price = look.price(subject)
    if (
        look.evidence[subject].offered
        or price is None
        or subject.is_dealt
        or not _cards(setting, subject).qty[subject.number]
    ):
        return look.verdict(subject)
    offered = [each for each, found in look.evidence.items() if each.decision == subject.decision and found.offered]
    return DEAD if offered and all(look.prices[each.card] < price for each in offered) else UNDECIDED


def _cards(setting: Setting, subject: Subject) -> Cards:
    sheet = next(each for each in box_of(setting.game).sheets if each.name == subject.sheet)
    return sheet.cards(setting.rules[sheet.name], setting.players)


def _priced(look: Look, subjects: Sequence[Subject]) -> list[Subject]:
    return [each for each in subjects if look.price(each) is not None]


def _row(setting: Setting, look: Look, subject: Subject, verdict: str, prices: dict[Card, int], unit: int) -> Worth:
    found, price = look.evidence[subject], look.price(subject)
    figures = found.worth.value, found.worth.low, found.worth.high
    worth, low, high = (round(unit * each, 6) + 0.0 if found.offered else 0.0 for each in figures)
    is_mended = price is not None and verdict in (DOMINANT, DEAD) and subject.card in prices
    return Worth(
        decision=subject.decision or DEALT,
        name=subject.name,
        offered=round(found.offered, 6),
        taken=round(found.taken, 6),
        worth=worth,
        low=low,
        high=high,
        verdict=verdict,
        suggested_price=prices[subject.card] if is_mended else None,
        price=price,
        cell=next(iter(price_cells(setting.game, {subject.card: price}))) if price is not None else "",
        sheet=subject.sheet,
        is_card=look.is_gained(subject),
        is_retrained=found.is_retrained,
        victims=look.victims(subject) if verdict == DOMINANT else [],
    )
