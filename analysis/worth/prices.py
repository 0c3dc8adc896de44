"""The nearest prices that mend some cards. All of them move at once, so many cards take no longer than one."""

import math
from collections.abc import Collection, Mapping, Sequence

from tabletop_balance.analysis.results.worth import FINE, Card
from tabletop_balance.analysis.worth.examiner import Examiner
from tabletop_balance.analysis.worth.subjects import Prices, Subject
from tabletop_balance.analysis.worth.verdicts import Look
from tabletop_balance.simulate.learning.shape import UnlearnableError

_RETESTS = 2


def mend(
    examiner: Examiner, known: Look, subjects: Sequence[Subject], settled: Prices, barred: Collection[Subject], way: int
) -> tuple[dict[Card, int], Look | None]:
    """The prices that passed a retest on fresh luck, and a look at the game with them and the `settled` ones.

    `way` is 1 for cards that are too strong, and -1 for those too weak.
    """
    try:
        return _mend(examiner, known, subjects, settled, barred, way)
    except UnlearnableError:  # At some price, such as none at all, a game never ends.
        return {}, None


def _mend(
    examiner: Examiner, known: Look, subjects: Sequence[Subject], settled: Prices, barred: Collection[Subject], way: int
) -> tuple[dict[Card, int], Look | None]:
    ladders = {each.card: _ladder(known.prices, each.card, way) for each in subjects}
    places = _bisect(examiner, known, subjects, ladders, settled, barred, way)
    for attempt in range(1, _RETESTS + 1):
        prices = {card: ladders[card][place] for card, place in places.items() if 0 <= place < len(ladders[card])}
        if not prices:
            break
        look = retest(examiner, known, subjects, {**settled, **prices}, barred)
        # Each card that failed, with its next step: onward, or back if the price has overshot.
        failed = {
            each.card: way * _step(look, each)
            for each in subjects
            if each.card in prices and not is_mended(examiner, look, each)
        }
        passed = {card: price for card, price in prices.items() if card not in failed}
        places = {card: place + failed.get(card, 0) for card, place in places.items()}
        if attempt == _RETESTS or not any(0 <= places[card] < len(ladders[card]) for card in failed):
            return passed, look if passed else None
    return {}, None


def retest(
    examiner: Examiner, known: Look, subjects: Sequence[Subject], prices: Prices, barred: Collection[Subject]
) -> Look:
    """The game at these prices, on fresh luck, once its players have learned it."""
    version = examiner.adapted(prices, barred, "retest", "Learning the game at the new prices")
    return examiner.look(version, "Retesting the new prices", known, subjects)


def is_mended(examiner: Examiner, look: Look, subject: Subject) -> bool:
    return look.verdict(subject) == FINE and look.leeway(subject, FINE) >= examiner.slack


def _step(look: Look, subject: Subject) -> int:
    """1 if it should cost more, and -1 if less. Where the retest was only too vague, it points neither way."""
    return -1 if look.is_shunned(subject) else int(look.still_crowds(subject))


def _ladder(prices: Prices, card: Card, way: int) -> range:
    """The prices to try, nearest first, in the sheet's own steps: up to past the dearest card, or down to nothing."""
    others = [price for (sheet, _), price in prices.items() if sheet == card[0]]
    step = way * (math.gcd(*others) or 1)
    return range(prices[card] + step, (max(others) + step if way > 0 else min(0, *others)) + way, step)


def _bisect(
    examiner: Examiner,
    known: Look,
    subjects: Sequence[Subject],
    ladders: Mapping[Card, range],
    settled: Prices,
    barred: Collection[Subject],
    way: int,
) -> dict[Card, int]:
    """Each card's first place on its ladder at which it is clear of its fault. Past the end, if there is none."""
    spans = {card: (0, len(ladder) - (way > 0)) for card, ladder in ladders.items()}
    while any(low < high for low, high in spans.values()):
        tried = {card: (low + high) // 2 for card, (low, high) in spans.items()}
        prices = {card: ladders[card][place] for card, place in tried.items() if place < len(ladders[card])}
        version = examiner.adapted({**settled, **prices}, barred, "search", "Learning the game at other prices")
        look = examiner.glance(version, subjects, known, "Trying those prices")
        faulty = {each.card for each in subjects if (look.still_crowds(each) if way > 0 else look.is_shunned(each))}
        for card, (low, high) in spans.items():
            if low < high:
                spans[card] = (tried[card] + 1, high) if card in faulty else (low, tried[card])
    return {card: low for card, (low, _) in spans.items()}
