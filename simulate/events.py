"""What happens in a game, as events that each know who may see them, and how they are told.

A game words each kind of event as a format string over the event's facts and `things`. Besides Python's own formats:

    {seat:seat}              a seat's name: "Otter" or "seat 2"
    {source:pile}            a pile, given as its name and owner: "the deck", "Otter's hand" or "their hand"
    {things:card}            cards, counted: "Gold x2 and a card". The format is the word for one that is not seen
    {things}                 dice and the like, one by one: "3, 3 and 5"
    {things:faces}           the same, or how many dice there are if their faces are not seen
    {things:goes|go}         the first words for one thing, and the second for several
    {things:lines}           secret lines of text. The fact `otherwise` stands for one that is not seen
    {text:said}              text, such as a designer's line, in which {0:seat} and so on stand for the seats

A format that starts with a capital, such as `Seat`, starts a sentence.
"""

import collections
import itertools
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tabletop_balance.simulate.changes import Change, sentences
from tabletop_balance.simulate.errors import listing

# An audience has a bit for each seat. What no seat sees is still told in the replay of the whole game.
EVERYONE, NO_ONE = -1, 0
_MOST_NAMED = 20
# The kind of event in which a counter changes. It needs no sentence, and its facts are those of `Change`.
CHANGE = "change"


class Thing(NamedTuple):
    """A card, a die's face or a character. A seat may see that a card is drawn, and not which."""

    name: str
    seen_by: int = EVERYONE

    def seen_from(self, seat: int) -> "Thing":
        return Thing(self.name if self.seen_by >> seat & 1 else "")


class Event(NamedTuple):
    kind: str
    seen_by: int
    facts: Mapping[str, Any]  # What JSON can hold. Seats count from 0, and `seat` is the one that acts.
    things: Sequence[Thing] = ()


@dataclass(frozen=True)
class Replay:
    """The events of one game, with all that is needed to tell them."""

    sentences: Mapping[str, str]  # By kind of event.
    characters: Sequence[Thing]  # By seat, if the game has any.
    events: Sequence[Event]

    def seen_from(self, seat: int) -> "Replay":
        """Only what the seat saw. Nothing is left of the rest: not who else saw a thing, nor where unseen cards lay."""

        def as_seen(event: Event) -> Event:
            things = (each.seen_from(seat) for each in event.things)
            return Event(event.kind, EVERYONE, event.facts, sorted(things, key=lambda each: not each.name))

        events = list(_netted(as_seen(each) for each in self.events if each.seen_by >> seat & 1))
        return Replay(self.sentences, [each.seen_from(seat) for each in self.characters], events)

    def told(self, seat: int | None = None) -> list[str]:
        """The lines of the whole game, or of one seat's side of it."""
        if seat is not None:
            return self.seen_from(seat).told()
        names = {seat: each.name for seat, each in enumerate(self.characters) if each.name}
        seating = "; ".join(f"Seat {seat + 1}: {name}" for seat, name in names.items())
        lines = [f"{seating}."] if names else []
        runs = [list(run) for _, run in itertools.groupby(_joined(_netted(self.events)), _is_change)]
        told = [[] if _is_change(run[0]) else self._lines(names, run) for run in runs]
        for place, run in enumerate(runs):
            if _is_change(run[0]):
                after = itertools.chain(*told[place + 1 : place + 2])
                beside = "\n".join([*lines[-1:], next(filter(None, after), "")])
                changes = [each for event in run if not (each := Change(**event.facts)).is_said_in(beside)]
                told[place] = [_Teller(names, run[0]).tell(sentence) for sentence in sentences(changes)]
            lines += told[place]
        return lines[1:] if lines[:1] == [""] else lines

    def _lines(self, names: Mapping[int, str], events: Iterable[Event]) -> list[str]:
        return [line for each in events for line in _Teller(names, each).tell(self.sentences[each.kind]).split("\n")]

    def to_json(self) -> dict[str, Any]:
        used = {each.kind: self.sentences[each.kind] for each in self.events if not _is_change(each)}
        return vars(replace(self, sentences=used))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Replay":
        events = [Event(*start, [Thing(*each) for each in things]) for *start, things in stored["events"]]  # type: ignore[call-arg]
        return cls(stored["sentences"], [Thing(*each) for each in stored["characters"]], events)


def seats_said(seats: Iterable[int]) -> str:
    """A list of seats that starts a sentence, as a fact in the format `said`."""
    return listing(f"{{{seat}:{'seat' if place else 'Seat'}}}" for place, seat in enumerate(seats))


def _is_change(event: Event) -> bool:
    return event.kind == CHANGE


def _netted(events: Iterable[Event]) -> Iterator[Event]:
    """Changes in a row are added up. So nothing shows where an event that a seat did not see came between them."""
    for is_change, run in itertools.groupby(events, _is_change):
        if not is_change:
            yield from run
            continue
        net: dict[tuple[int, ...], Event] = {}
        for event in run:
            order = tuple(event.facts["order"])
            before = net[order].facts["amount"] if order in net else 0
            net[order] = event._replace(facts={**event.facts, "amount": round(before + event.facts["amount"], 9)})
        yield from (event for _, event in sorted(net.items()) if event.facts["amount"])


def _joined(events: Iterable[Event]) -> Iterator[Event]:
    """Things that go the same way one after another share a sentence."""
    run: list[Event] = []
    for event in (*events, Event("", NO_ONE, {})):
        if run and not (event.things and run[0].things and (event.kind, event.facts) == (run[0].kind, run[0].facts)):
            yield run[0]._replace(things=[thing for each in run for thing in each.things])
            run = []
        run.append(event)


class _Teller(string.Formatter):
    def __init__(self, names: Mapping[int, str], event: Event) -> None:
        self._names, self._event = names, event
        self._last_named: int | None = None

    def tell(self, sentence: str) -> str:
        return self.format(sentence, things=self._event.things, **self._event.facts)

    def get_value(self, key: int | str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return key if isinstance(key, int) else kwargs[key]

    def format_field(self, value: Any, style: str) -> str:
        if style == "lines":
            return "\n".join(self.format(each.name or self._event.facts["otherwise"]) for each in value)
        if value is self._event.things:
            return _things([each.name for each in value], style)
        if style in ("seat", "Seat"):
            self._last_named = value
            return self._names.get(value) or f"{style} {value + 1}"
        if style in ("pile", "Pile"):
            return self._pile(*value, starts=style.istitle())
        return self.format(value) if style == "said" else format(value, style)

    def _pile(self, name: str, owner: int | None, *, starts: bool) -> str:
        if owner is None:
            return f"{'The' if starts else 'the'} {name}"
        if owner == self._last_named:
            return f"their {name}"
        return f"{self.format_field(owner, 'Seat' if starts else 'seat')}'s {name}"


def _things(names: Sequence[str], style: str) -> str:
    if "|" in style:
        return style.split("|")[len(names) > 1]
    if not style or (style == "faces" and all(names)):
        return listing(names)
    if style == "faces":
        return f"{len(names)} {'dice' if names[1:] else 'die'}"
    counts = collections.Counter(filter(None, names))
    named = [name + f" x{count}" * (count > 1) for name, count in counts.items()] if len(counts) <= _MOST_NAMED else []
    noun, others = style.lower(), len(names) - counts.total() * bool(named)
    article = "an" if noun[0] in "aeiou" else "a"
    one = f"{article.title() if style.istitle() and not named else article} {noun}"
    return listing([*named, *[one if others == 1 else f"{others:,} {noun}s"] * bool(others)])
