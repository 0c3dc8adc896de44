"""The events of a designer's game, and who sees each. What the rules do not show to a seat, it does not see."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.events import EVERYONE, NO_ONE, Event, Thing
from tabletop_balance.simulate.game.cards.box import ALL, NOBODY

SENTENCES = {
    "roll": "{things:A die shows|The dice show} {things}.",
    "roll other die": "{things:A|The} d{sides}{things: shows|s show} {things}.",
    "below": "{things:A random number|Random numbers} below {limit} {things:comes|come} up {things}.",
    "chance": "A chance of {percent:.4g}% comes off.",
    "no chance": "A chance of {percent:.4g}% does not come off.",
    "choose": "{seat:Seat}{sees} chooses {option}{decision}.",
    "choose player": "{seat:Seat}{sees} chooses {option:seat}{decision}.",
    "pass": "{seat:Seat}{sees} passes{decision}.",
    "say": "{text:said}",
    "join": "{seat:Seat} joins team {team}.",
    "score": "{seat:Seat} ends with a score of {points:,.10g}.",
    "unfinished": "The game stops unfinished.",
    "solo score": "The game ends with a score of {points:,.10g}.",
    "solo win": "The player wins.",
    "solo loss": "The player loses.",
    "all win": "The players all win.",
    "all lose": "The players all lose.",
    "team wins": "Team {team} wins.",
    "win": "{winners:said} wins.",
    "shared win": "{winners:said} share the win.",
}
# Two of Unicode's noncharacters mark a seat's place in a line, while the line's own braces are escaped.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_AS_SAID = str.maketrans({"{": "{{", "}": "}}", _OPEN: "{", _CLOSE: "}"})
_HOW_SEEN = f'seen_by is "{ALL}", "{NOBODY}", a seat, several seats, or True or False for each seat'


class Narrator:
    def __init__(self, events: list[Event], players: int, decisions: int) -> None:
        self._events, self._players, self._has_several_decisions = events, players, decisions > 1
        self._last_seen: dict[tuple[int, str], str] = {}  # By seat and field of a view.

    def note(self, kind: str, seen_by: int, things: Sequence[Thing] = (), **facts: object) -> None:
        self._events.append(Event(kind, seen_by, facts, things))

    def roll(self, sides: int, face: int) -> None:
        self.note("roll" if sides == 6 else "roll other die", NO_ONE, [Thing(str(face))], sides=int(sides))

    def below(self, limit: int, number: int) -> None:
        self.note("below", NO_ONE, [Thing(str(number))], limit=int(limit))

    def chance(self, probability: float, happens: bool) -> None:
        self.note("chance" if happens else "no chance", NO_ONE, percent=100 * float(probability))

    def choice(self, decision: str, seat: int, view: Any, option: str | int | None) -> None:
        """`option` is a name, another seat, or None for a pass."""
        news = listing(self._news(int(seat), view))
        self.note(
            "pass" if option is None else "choose" if isinstance(option, str) else "choose player",
            1 << int(seat),
            seat=int(seat),
            sees=f" sees {news}, and" if news else "",
            option=option,
            decision=f" ({in_words(decision)})" if self._has_several_decisions else "",
        )

    def _news(self, seat: int, view: Any) -> Iterator[str]:
        """The fields of a view that have changed since the seat last saw them."""
        for name, value in view._asdict().items() if view else ():
            shown = _shown(value)
            if self._last_seen.get((seat, name)) != shown:
                self._last_seen[seat, name] = shown
                yield f"{in_words(name)} {shown}"

    def say(self, text: str, values: Sequence[object], seen_by: object) -> None:
        if not isinstance(text, str):
            raise BalanceError('table.say takes its text first, as in table.say("The pot holds {}.", pot)')
        line = text.format(*(_Whole(each, self._players) if _is_integer(each) else each for each in values))
        self.note("say", self._audience(seen_by), text=line.translate(_AS_SAID))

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
    return type(value) is int or isinstance(value, np.integer)


def _seat(value: Any, players: int, wanted: str) -> int:
    if not _is_integer(value) or not 0 <= value < players:
        raise BalanceError(f"{wanted}, not {value}. With {players} players, seats are 0 to {players - 1}")
    return int(value)


def _shown(value: object) -> str:
    if isinstance(value, np.ndarray):
        return str(value.tolist())
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def in_words(name: str) -> str:
    return name.replace("_", " ")
