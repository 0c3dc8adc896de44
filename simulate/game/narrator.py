"""The events of a designer's game, and who sees each. What the rules do not show to a seat, it does not see."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.changes import Change, amount_of, escaped
from tabletop_balance.simulate.characters import Setup
from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.events import CHANGE, EVERYONE, NO_ONE, Event, Thing
from tabletop_balance.simulate.game.box import ALL, NOBODY, OWNER, PLAYERS, Box, Choice, Counter, Dice, Part
from tabletop_balance.simulate.game.cards.narrator import PileNarrator
from tabletop_balance.simulate.game.limits import MOST_SOURCES, MOST_TAGS
from tabletop_balance.simulate.game.values import seat_after
from tabletop_balance.simulate.game.words import in_words, shown, words_for

SENTENCES = {
    "roll": "{things:A die shows|The dice show} {things}.",
    "roll other die": "{things:A|The} d{sides}{things: shows|s show} {things}.",
    "below": "{things:A random number|Random numbers} below {limit} {things:comes|come} up {things}.",
    "chance": "A chance of {percent:.4g}% comes off.",
    "no chance": "A chance of {percent:.4g}% does not come off.",
    "dice": "{pile:Pile} {things:is|are} rolled{kept}, and {things:shows|show} {things:faces}.",
    "hidden dice": "{pile:Pile} {things:is|are} rolled in secret{kept}: {things:faces}.",
    "gain": "{seat:Seat} {change}{why} (now {now:,.10g}).",
    "choose": "{seat:Seat}{sees} chooses {option:said}{decision}.",
    "pass": "{seat:Seat}{sees} passes{decision}.",
    "say": "{text:said}",
    "say in secret": "{things:lines}",
    "setup": "{seat:Seat} is dealt the {setup} {value}.",
    "shared setup": "The {setup} is {value}.",
    "join": "{seat:Seat} joins team {team}.",
    "score": "{seat:Seat} ends with a score of {points:,.10g}.",
    "unfinished": "The game stops unfinished.",
    "solo score": "The game ends with a score of {points:,.10g}.",
    "solo win": "The player wins.",
    "solo loss": "The player loses.",
    "all win": "The players all win.",
    "all lose": "The players all lose.",
    "team wins": "Team {team} wins.",
    "win": "{winners:said} wins{how}.",
    "shared win": "{winners:said} share the win{how}.",
}
# Two of Unicode's noncharacters mark a seat's place in a line, while the line's own braces are escaped.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_AS_SAID = str.maketrans({"{": "{{", "}": "}}", _OPEN: "{", _CLOSE: "}"})
_HOW_SEEN = f'seen_by is "{ALL}", "{NOBODY}", a seat, several seats, or True or False for each seat'


class Texts:
    """The names of a match's tags and sources of points, by key, as the games that are told come upon them."""

    def __init__(self) -> None:
        self.tags: dict[int, str] = {}
        self.sources: dict[int, str] = {}

    def meet_tag(self, key: int, fact: str) -> None:
        if key not in self.tags and len(self.tags) >= MOST_TAGS:
            raise BalanceError(f'"{fact}" is one tag too many, as a game has at most {MOST_TAGS}. Merge some')
        self.tags[key] = str(fact)

    def meet_source(self, key: int, why: str) -> None:
        if key not in self.sources and len(self.sources) >= MOST_SOURCES:
            raise BalanceError(
                f'"{why}" is one source of points too many, as a game has at most {MOST_SOURCES}. Name the kind of '
                'source, such as "cards", and not each one'
            )
        self.sources[key] = str(why)


class Narrator:
    def __init__(
        self, events: list[Event], box: Box, rules: Any, texts: Texts | None = None, *, is_explaining: bool = False
    ) -> None:
        """`is_explaining` is for a game known to go wrong, in which causes that cost more to find are looked for."""
        self._box, self._rules, self._players = box, rules, rules.players
        self._said, self._events = events, events if box.is_narrated else []
        self.texts, self.is_explaining = texts or Texts(), is_explaining
        self._last_seen: dict[tuple[int, str], str] = {}  # By seat and field of a view.
        self._watched: list[tuple[NDArray[Any], NDArray[Any]]] = []  # By counter: its numbers, and those last told.
        self._rolls = 0
        self.had_options = False  # In the decision in hand. A pass without any is not worth telling.

    @property
    def piles(self) -> PileNarrator:
        return PileNarrator(self.note, [getattr(self._rules, sheet.name) for sheet in self._box.sheets])

    def note(self, kind: str, seen_by: int, things: Sequence[Thing] = (), /, **facts: object) -> None:
        self.catch_up()
        self._events.append(Event(kind, seen_by, facts, things))

    def watch(self, counters: Sequence[NDArray[Any]]) -> None:
        self._watched = [(values, values.copy()) for values in counters if self._box.is_narrated]

    def catch_up(self) -> None:
        """Tells how the counters have changed since the last event."""
        for counter, (values, told) in zip(self._box.counters, self._watched, strict=False):
            for index in map(tuple, np.argwhere(values != told).tolist()):
                at = dict(zip(counter.axes, index, strict=True))
                change = Change(
                    order=[counter.number, *index],
                    seat=at.get("seat"),
                    counter=in_words(counter.name),
                    space=getattr(self._rules, counter.board).name[at["space"]] if counter.board else "",
                    kind=in_words(words_for(counter.kinds[at["kind"]])) if counter.kinds else "",
                    amount=(values[index] - told[index]).item(),
                    now=values[index].item(),
                    names_counter=bool(counter.kinds) and self._has_namesake(counter, counter.kinds[at["kind"]]),
                )
                self._events.append(Event(CHANGE, _seers(counter, change.seat), change._asdict()))
            told[...] = values

    def _has_namesake(self, counter: Counter, kind: object) -> bool:
        """Whether the same subject, a seat or a space, has that kind in another counter."""
        others = (each for each in self._box.counters if each is not counter and kind in each.kinds)
        place = counter.per_seat, bool(counter.board)
        return any(place) and any((each.per_seat, bool(each.board)) == place for each in others)

    def gaining(self, counter: Counter, seat: int, points: float, why: str) -> None:
        """Just before the points are added."""
        if not self._box.is_narrated:
            return
        self.catch_up()
        told = self._watched[counter.number][1]
        told[seat] += points
        change = f"{'gains' if points > 0 else 'loses'} {amount_of(abs(points), counter.name)}"
        facts = {"seat": seat, "change": change, "why": why and f" for {why}", "now": told[seat].item()}
        self._events.append(Event("gain", _seers(counter, seat), facts))

    def roll(self, sides: int, face: int, seen_by: object) -> None:
        kind = "roll" if sides == 6 else "roll other die"
        self.note(kind, self._audience(seen_by), [Thing(str(face))], sides=int(sides))

    def dice(self, dice: Dice, kept: Sequence[object], faces: Sequence[object]) -> None:
        """All see how many dice are rolled. The roll's number keeps it from sharing a sentence with the next."""
        self._rolls += 1
        name = in_words(dice.name)
        name = name if name.endswith(("dice", "die")) else f"{name} {'dice' if faces[1:] else 'die'}"
        held = listing(map(words_for, kept)) if dice.seen_by == ALL else f"{len(kept)} of them"
        things = [Thing(words_for(face), _seers(dice, dice.owner)) for face in faces]
        facts = {"pile": [name, dice.owner], "kept": f" but for {held}" * bool(kept), "roll": self._rolls}
        if len(faces) > len(kept):
            self.note("dice" if dice.seen_by == ALL else "hidden dice", EVERYONE, things, **facts)

    def dealt(self, setup: Setup, places: Sequence[int]) -> None:
        for seat, place in enumerate(places):
            facts = {"setup": in_words(setup.name), "value": setup.values[place]}
            if setup.per_seat:
                self.note("setup", _seers(setup, seat), seat=seat, **facts)
            else:
                self.note("shared setup", _seers(setup, None), **facts)

    def joined(self, seat: int, team: str) -> None:
        self.note("join", NO_ONE, seat=seat, team=team)

    def below(self, limit: int, number: int) -> None:
        self.note("below", NO_ONE, [Thing(str(number))], limit=int(limit))

    def chance(self, probability: float, happens: bool) -> None:
        self.note("chance" if happens else "no chance", NO_ONE, percent=100 * float(probability))

    def choice(self, choice: Choice, seat: int, view: Any, numbers: Sequence[int]) -> None:
        """`numbers` are those of the option, of each of its parts, or of each of several."""
        had_options, self.had_options = self.had_options, False
        if not self._box.is_narrated:
            return
        first = choice.parts[0]
        if not numbers or (first.passing and numbers[0] == first.nothing):
            if not had_options:
                return
            option = "nothing" if choice.is_several else None
        elif choice.option:
            parts = zip(choice.option._fields, choice.parts, numbers, strict=True)
            told = ((name, part, number) for name, part, number in parts if number >= part.first)
            option = listing(f"{in_words(name)} {self._option(part, seat, number)}" for name, part, number in told)
        else:
            option = listing(self._option(first, seat, number) for number in numbers)
        news = listing(self._news(seat, view))
        self.note(
            "pass" if option is None else "choose",
            1 << seat,
            seat=seat,
            sees=f" sees {news}, and" if news else "",
            option=option,
            decision=f" ({in_words(choice.name)})" if len(self._box.choices) > 1 else "",
        )

    def _option(self, part: Part, seat: int, number: int) -> str:
        if part.among == PLAYERS:
            return f"{{{seat_after(seat, number, self._players)}:seat}}"
        return escaped(part.option_names(self._rules)[number])

    def _news(self, seat: int, view: Any) -> Iterator[str]:
        """The fields of a view that have changed since the seat last saw them."""
        for name, value in view._asdict().items() if view else ():
            told = shown(value)
            if self._last_seen.get((seat, name)) != told:
                self._last_seen[seat, name] = told
                yield f"{in_words(name)} {told}"

    def say(self, text: str, values: Sequence[object], seen_by: object, otherwise: str = "") -> None:
        if not isinstance(text, str):
            raise BalanceError('table.say takes its text first, as in table.say("The pot holds {}.", pot)')
        given = [_Whole(each, self._players) if _is_integer(each) else each for each in values]
        line, other = ((each.format(*given) if given else each).translate(_AS_SAID) for each in (text, otherwise))
        self.catch_up()
        if other:
            secret = Thing(line, self._audience(seen_by))
            self._said.append(Event("say in secret", EVERYONE, {"otherwise": other}, [secret]))
        else:
            self._said.append(Event("say", self._audience(seen_by), {"text": line}))

    def _audience(self, seen_by: Any) -> int:
        if isinstance(seen_by, str):
            if seen_by not in (ALL, NOBODY):
                raise BalanceError(f'{_HOW_SEEN}, not "{seen_by}"')
            return EVERYONE if seen_by == ALL else NO_ONE
        seats = list(seen_by) if isinstance(seen_by, Iterable) else [seen_by]
        if seats and all(isinstance(each, bool | np.bool_) for each in seats) and len(seats) == self._players:
            seats = np.flatnonzero(seats).tolist()
        return sum({1 << _seat(each, self._players, _HOW_SEEN) for each in seats})


@dataclass(repr=False)
class _Whole:
    """A number in a designer's line. As a seat, it is left open: its name depends on whose side is told."""

    value: object
    players: int

    def __format__(self, style: str) -> str:
        if style in ("seat", "Seat"):
            return f"{_OPEN}{_seat(self.value, self.players, f'{{:{style}}} takes a seat')}:{style}{_CLOSE}"
        return format(self.value, style)

    def __repr__(self) -> str:
        return str(self.value)


def _is_integer(value: object) -> bool:
    return type(value) in (int, Named) or isinstance(value, np.integer)


def _seat(value: Any, players: int, wanted: str) -> int:
    if not _is_integer(value) or not 0 <= value < players:
        raise BalanceError(f"{wanted}, not {value}. With {players} players, seats are 0 to {players - 1}")
    return int(value)


def _seers(component: Counter | Dice | Setup, owner: int | None) -> int:
    return {ALL: EVERYONE, OWNER: 1 << (owner or 0), NOBODY: NO_ONE}[component.seen_by]
