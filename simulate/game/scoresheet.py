"""What is written down during one game, and how what the rules return settles who won."""

from typing import Any

import numpy as np

from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE, TEAMS
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.limits import TOGETHER, WINNERS
from tabletop_balance.simulate.game.values import NUMBERS, is_whole, zeros

_HOW_TO_END = {
    RIVALS: "Return a seat from 0 to {last}, table.highest(scores) or table.unfinished()",
    COOPERATIVE: "Return table.all_win(), table.all_lose() or table.unfinished()",
    TEAMS: "Return table.team_wins(team) or table.unfinished()",
    SCORE: "Return table.highest([score]). If it is won or lost instead, add cooperative=(0.4, 0.6) to Game(...)",
}


class EndingError(BalanceError):
    """The rules have returned, so no line of theirs is in its traceback."""


class Scoresheet:
    """`joined`, `scored` and `winners` have a bit for each seat. Tags and sources of points go by their `name_hash`."""

    def __init__(self, design: Design, players: int) -> None:
        self.design, self.players = design, players
        self.dealt = zeros(players)  # Characters.
        self.setups: list[int] = []  # By setup, and within that by seat: a place among the values of all setups.
        self.totals = zeros(design.total_count, 0.0)  # The measures, and then their parts.
        self.teams, self.joined = zeros(players if design.ending.teams else 0), 0
        self.scores, self.scored = zeros(players, 0.0), 0
        self.is_ranked = False  # The scores are those given to `table.highest`, for want of any from `table.score`.
        self.tags: list[int] = []
        self.tagged: list[int] = []  # By tag, a bit for each seat.
        self.sources: list[int] = []
        self.gained: list[float] = []  # By source, and within that by seat.
        self.are_scores_open = False  # They are the points that all have seen. Only a game that is told sets it.
        self.result, self.winners, self.sharing = WINNERS, 0, 1
        self.forced = 0  # Questions that had only one option.
        self.all_zero = False  # A strategy gave every option the weight 0.

    @property
    def is_for_score(self) -> bool:
        return self.design.has_rivals and self.players == 1

    @property
    def everyone(self) -> int:
        return (1 << self.players) - 1

    @property
    def kind(self) -> str:
        return self.design.ending.kind(self.players)

    @property
    def how_to_end(self) -> str:
        return _HOW_TO_END[self.kind].format(last=self.players - 1)

    def setup_value(self, number: int, seat: int) -> int:
        return self.setups[number * self.players + seat]

    def share(self, seat: int) -> float:
        """Of the win. Rivals who tie share it, and each member of a team has it whole."""
        return 1 / self.sharing if self.winners >> seat & 1 else 0.0

    def gained_from(self, source: int, seat: int) -> float:
        return self.gained[self.sources.index(source) * self.players + seat] if source in self.sources else 0.0

    def settle(self, returned: Any) -> None:
        """Takes what the rules returned as the result."""
        result = -1
        if isinstance(returned, NUMBERS) and not isinstance(returned, (bool, np.bool_)) and is_whole(returned):
            result = int(returned)
        if not (self._settle_rivals(result) if self.design.has_rivals else self._settle_sides(result)):
            raise EndingError(f"the game {self._problem(returned)}. {self.how_to_end}")

    def _settle_rivals(self, result: int) -> bool:
        if 0 <= result < self.players:
            result = WINNERS | 1 << result
        elif self.is_ranked:
            self.scored = self.everyone
        if result >> self.players << self.players != WINNERS:
            return False
        self.result, self.winners, sharing = result, result - WINNERS, 0
        for seat in range(self.players):
            sharing += result >> seat & 1
        self.sharing = sharing
        return self.players > 1 or self.scored != 0 or result == WINNERS

    def _settle_sides(self, result: int) -> bool:
        self.result, side = result, result - TOGETHER
        if result == WINNERS:
            return True
        if not self.design.ending.teams:
            self.winners = self.everyone if side == 1 else 0
            return 0 <= side <= 1
        for seat in range(self.players):
            self.winners |= int(self.teams[seat] == side) << seat
        return 0 <= side < len(self.design.ending.teams) and self.joined == self.everyone

    def _problem(self, returned: object) -> str:
        if returned is None:
            return "ended with no winner"
        if self.kind == SCORE:
            return "has one player, and ended with no score"
        if self.kind == RIVALS:
            return f"returned {returned!r}, which is not a seat at the table"
        game = "a co-operative game" if self.kind == COOPERATIVE else "a game of teams"
        return f"returned {returned!r}, which cannot end {game}"
