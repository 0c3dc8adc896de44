"""What a game played in plain Python leaves behind."""

import numbers
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE, TEAMS
from tabletop_balance.simulate.events import EVERYONE, Event, Replay, Thing, seats_said
from tabletop_balance.simulate.game.cards.narrator import PILE_SENTENCES
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.limits import TOGETHER, WINNERS
from tabletop_balance.simulate.game.narrator import SENTENCES
from tabletop_balance.simulate.game.tape import Move

TAG_FACTOR, TAG_MASK = 1_099_511_628_211, 2**62 - 1
_HOW_TO_END = {
    RIVALS: "Return a seat from 0 to {last}, table.highest(scores) or table.unfinished()",
    COOPERATIVE: "Return table.all_win(), table.all_lose() or table.unfinished()",
    TEAMS: "Return table.team_wins(team) or table.unfinished()",
    SCORE: "Return table.highest([score]). If it is won or lost instead, add cooperative=(0.4, 0.6) to Game(...)",
}
_TABLE_ENDINGS = (("solo loss", "solo win"), ("all lose", "all win"))


def tag_key(name: str) -> int:
    """How compiled code knows a tag. It works this out in the same way for a name that is not written out."""
    key = 1
    for letter in name:
        key = (key * TAG_FACTOR + ord(letter)) & TAG_MASK
    return key


def is_whole(value: object) -> bool:
    """2.0 counts, since compiled code cannot tell it from 2 in a variable that may hold either."""
    if isinstance(value, float | np.floating):
        return float(value).is_integer() and abs(float(value)) < 2**63
    return isinstance(value, numbers.Integral | np.bool_) and -(2**63) <= int(value) < 2**63


@dataclass
class GameLog:
    design: Design
    players: int
    events: list[Event] = field(default_factory=list)
    dealt: list[int] = field(default_factory=list)
    totals: dict[str, float] = field(default_factory=dict)  # By measure, and by part of one.
    teams: dict[int, int] = field(default_factory=dict)  # By seat, as are the scores.
    scores: dict[int, float] = field(default_factory=dict)
    ranked: Sequence[float] = ()  # What `table.highest` was given, if those were numbers.
    tags: dict[str, int] = field(default_factory=dict)  # A bit for each seat.
    moves: list[Move] = field(default_factory=list)
    result: int = WINNERS
    draws: int = 0

    @property
    def kind(self) -> str:
        return self.design.ending.kind(self.players)

    @property
    def how_to_end(self) -> str:
        return _HOW_TO_END[self.kind].format(last=self.players - 1)

    def settle(self, returned: object) -> str | None:
        """Takes what the rules returned as the result, or says what is wrong with it."""
        is_number = is_whole(returned) and not isinstance(returned, bool | np.bool_)
        number: int = int(returned) if is_number else -1  # type: ignore[call-overload]
        is_seat = 0 <= number < self.players
        if self.kind in (COOPERATIVE, TEAMS):
            fits = number == WINNERS or 0 <= number - TOGETHER < (len(self.design.ending.teams) or 2)
            is_ready = self.kind == COOPERATIVE or number == WINNERS or len(self.teams) == self.players
            game = "a co-operative game" if self.kind == COOPERATIVE else "a game of teams"
            problem = None if fits and is_ready else f"returned {returned!r}, which cannot end {game}"
        else:
            number = WINNERS | 1 << number if is_seat else number
            fits = number >> self.players << self.players == WINNERS
            problem = None if fits else f"returned {returned!r}, which is not a seat at the table"
            if (
                self.kind == SCORE
                and number != WINNERS
                and not (fits and (self.scores or (self.ranked and not is_seat)))
            ):
                problem = "has one player, and ended with no score"
        self.result = number
        return problem and f"the game {'ended with no winner' if returned is None else problem}. {self.how_to_end}"

    def replay(self) -> Replay:
        """Of a game that has ended. The rules do not say that characters are open, so each is seen by its seat."""
        characters = [Thing(self.design.characters[each], 1 << seat) for seat, each in enumerate(self.dealt)]
        return Replay(SENTENCES | PILE_SENTENCES, characters, [*self.events, *self._final_scores(), self._ending()])

    def _final_scores(self) -> Iterator[Event]:
        scores = {} if self.kind == SCORE and self.result != WINNERS else self.scores or dict(enumerate(self.ranked))
        for seat, points in sorted(scores.items()):
            yield Event("score", 1 << seat, {"seat": seat, "points": float(points)})

    def _ending(self) -> Event:
        if self.result == WINNERS:
            return Event("unfinished", EVERYONE, {})
        if self.kind == SCORE:
            return Event("solo score", EVERYONE, {"points": float((self.scores or self.ranked)[0])})
        if self.kind == COOPERATIVE:
            return Event(_TABLE_ENDINGS[self.players > 1][self.result - TOGETHER], EVERYONE, {})
        if self.kind == TEAMS:
            return Event("team wins", EVERYONE, {"team": self.design.ending.teams[self.result - TOGETHER]})
        winners = [seat for seat in range(self.players) if self.result >> seat & 1]
        return Event("shared win" if winners[1:] else "win", EVERYONE, {"winners": seats_said(winners)})
