"""How the changes of counters are put into words. The sentences are in the format `said` of `events.py`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tabletop_balance.simulate.errors import listing


class Change(NamedTuple):
    """One number of a counter goes up or down."""

    order: Sequence[int]  # The counter's number, and the place within it.
    seat: int | None
    counter: str
    space: str  # Empty unless the counter is on a board.
    kind: str  # Empty unless it has kinds.
    amount: float
    now: float
    names_counter: bool = False  # Its kind alone would not tell it from another counter's.

    @property
    def is_bare(self) -> bool:
        return not (self.kind or self.space)

    def is_said_in(self, line: str) -> bool:
        """As a round's number is in its heading."""
        pattern = rf"\b{re.escape(self.counter)} {self.now:.10g}\b(?![.,]\d)"
        return self.seat is None and self.is_bare and bool(re.search(pattern, line, re.IGNORECASE))


def escaped(text: str) -> str:
    """Text that is to stand as it is in the format `said`."""
    return text.replace("{", "{{").replace("}", "}}")


def amount_of(amount: float, noun: str) -> str:
    """Such as "3 coins", "1 coin" or "1 army"."""
    if amount == 1 and _is_plural(noun):
        noun = re.sub(r"(?<=[a-z]{2}[^aeiou])ies$", "ys", re.sub(r"(ch|sh|ss|x)es$", r"\1s", noun))[:-1]
    return f"{amount:,.10g} {noun}"


def _is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is"))


def sentences(changes: Iterable[Change]) -> Iterator[str]:
    """One for each seat, shared counter or space, and one for each number that counts no things."""
    by_subject: dict[str, list[Change]] = {}
    for change in changes:
        seat, counter = f"{{{change.seat}:Seat}}", escaped(change.counter)
        if change.is_bare and change.seat is None:
            yield f"{counter[0].upper()}{counter[1:]} is now {change.now:,.10g}."
        elif change.is_bare and not _is_plural(counter):
            yield f"{seat}'s {counter} goes from {change.now - change.amount:,.10g} to {change.now:,.10g}."
        else:
            shared = escaped(change.space) or f"The {counter}"
            by_subject.setdefault(shared if change.seat is None else seat, []).append(change)
    for subject, own in by_subject.items():
        moves = dict(_moves(own))
        rest = [each for place, each in enumerate(own) if place not in (*moves, *moves.values())]
        deeds = {
            "moves": [_moved(own[source], own[target]) for source, target in moves.items()],
            "gains": [_changed(each) for each in rest if each.amount > 0],
            "loses": [_changed(each) for each in rest if each.amount < 0],
        }
        told = [f"{verb} {listing(what)}" for verb, what in deeds.items() if what]
        yield f"{subject} {escaped((', and ' if len(own) > 2 else ' and ').join(told))}."


def _moves(changes: Sequence[Change]) -> Iterator[tuple[int, int]]:
    """The places of two changes in which a seat's pieces leave one space, and as many enter one other."""
    by_piece: dict[tuple[str, str], list[int]] = {}
    for place, change in enumerate(changes):
        if change.space and change.seat is not None:
            by_piece.setdefault((change.counter, change.kind), []).append(place)
    for places in by_piece.values():
        if len(places) == 2 and sum(changes[place].amount for place in places) == 0:
            source, target = sorted(places, key=lambda place: changes[place].amount)
            yield source, target


def _moved(source: Change, target: Change) -> str:
    what = amount_of(target.amount, target.kind or target.counter)
    return f"{what} from {source.space} ({_now(source)}) to {target.space} ({_now(target)})"


def _changed(change: Change) -> str:
    where = f" in {change.space}" if change.space and change.seat is not None else ""
    return f"{amount_of(abs(change.amount), change.kind or change.counter)}{where} ({_now(change)})"


def _now(change: Change) -> str:
    return f"{f'{change.counter} ' * change.names_counter}now {change.now:,.10g}"
