"""What a game that is told leaves behind."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tabletop_balance.simulate.ending import COOPERATIVE, TEAMS
from tabletop_balance.simulate.events import EVERYONE, Event, Replay, Thing, seats_said
from tabletop_balance.simulate.game.cards.narrator import PILE_SENTENCES
from tabletop_balance.simulate.game.limits import TOGETHER, WINNERS
from tabletop_balance.simulate.game.luck import Luck
from tabletop_balance.simulate.game.narrator import SENTENCES
from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.game.tape import Move

_TABLE_ENDINGS = (("solo loss", "solo win"), ("all lose", "all win"))


@dataclass
class GameLog:
    """It grows as the game goes on."""

    events: list[Event] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    sheet: Scoresheet = field(init=False)
    luck: Luck = field(init=False)
    table: Any = field(init=False)

    def replay(self) -> Replay:
        """Of a game that has ended. The rules do not say that characters are open, so each is seen by its seat."""
        names = self.sheet.design.characters
        characters = [Thing(names[each], 1 << seat) for seat, each in enumerate(self.sheet.dealt) if names]
        ending = [*self._final_scores(), self._ending()] if self.sheet.design.box.is_narrated else []
        return Replay(SENTENCES | PILE_SENTENCES, characters, [*self.events, *ending])

    def _final_scores(self) -> Iterator[Event]:
        sheet = self.sheet
        for seat in range(0 if sheet.is_for_score and sheet.result != WINNERS else sheet.players):
            if sheet.scored >> seat & 1:
                yield Event(
                    "score",
                    EVERYONE if sheet.are_scores_open else 1 << seat,
                    {"seat": seat, "points": sheet.scores[seat]},
                )

    def _ending(self) -> Event:
        sheet = self.sheet
        if sheet.result == WINNERS:
            return Event("unfinished", EVERYONE, {})
        if sheet.is_for_score:
            return Event("solo score", EVERYONE, {"points": sheet.scores[0]})
        if sheet.kind == COOPERATIVE:
            return Event(_TABLE_ENDINGS[sheet.players > 1][sheet.result - TOGETHER], EVERYONE, {})
        if sheet.kind == TEAMS:
            return Event("team wins", EVERYONE, {"team": sheet.design.ending.teams[sheet.result - TOGETHER]})
        winners = [seat for seat in range(sheet.players) if sheet.winners >> seat & 1]
        is_tied = sheet.is_ranked and sheet.scores.count(sheet.scores[winners[0]]) > len(winners)
        facts = {"winners": seats_said(winners), "how": " on the tie-break" * is_tied}
        return Event("shared win" if winners[1:] else "win", EVERYONE, facts)
