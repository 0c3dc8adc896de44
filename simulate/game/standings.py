"""The running score after each round, and what it tells of a game: lead changes, comebacks and snowballs."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.spec import STORY_MEASURES, Measure
from tabletop_balance.simulate.tallies import (
    DEFICIT_EDGES,
    DEFICITS,
    MEASURE,
    SHARE_STEPS,
    STANDINGS,
    SUMS,
    Tallies,
    measure_tally,
)

# The rows of the sums: those of STORY_MEASURES, the games that were won by having the best score, and DEFICITS.
_LEAD_CHANGES, _COMEBACK, _RUNAWAY, _SNOWBALL, _WON_ON_POINTS, _DEFICITS = range(6)
SHAPE = (_DEFICITS + len(DEFICIT_EDGES) + 1, SUMS)


class Standings:
    """Rounds go by the measure `rounds`. Without it, one ends when a seat scores again after another has."""

    def __init__(self, players: int, first_draw: int) -> None:
        self.players, self.first_draw = players, first_draw
        # For each round that has ended: its number, when its last points came, and everyone's points by seat.
        self.numbers: list[float] = []
        self.times: list[int] = []
        self.points: list[float] = []
        self.number, self.time, self.last_scorer = 0.0, 0, -1
        self.scorers = 0  # A bit for each seat that has scored in this round.
        self.is_regular = True  # Every seat has scored in every round so far, if only 0.

    def note(self, seat: int, points: Any, number: float, draws: int) -> None:
        """Before a seat's `points` grow. Scoring several things in a row, with no play between, starts no round."""
        is_again = seat != self.last_scorer and self.scorers >> seat & 1 == 1 and draws != self.time
        if self.scorers and (number != self.number or (number == 0 and is_again)):
            self.is_regular &= self.scorers == (1 << self.players) - 1
            self.end_round(points)
        self.number, self.time, self.last_scorer = number, draws, seat
        self.scorers |= 1 << seat

    def end_round(self, points: Any) -> None:
        self.numbers.append(self.number)
        self.times.append(self.time)
        for seat in range(self.players):
            self.points.append(float(points[seat]))
        self.scorers = 0

    def is_whole(self, place: int) -> bool:
        """Until the rules first count a round, we can only guess where one ends."""
        is_counted = self.numbers[-1] != 0
        return not is_counted or place + 1 == len(self.numbers) or self.numbers[place + 1] != self.numbers[place]

    def halfway(self, rounds: float, draws: int) -> int:
        """The place of the last round in the first half, which is rounded up. It is -1 if nobody had scored."""
        if self.numbers[-1] == 0 and self.is_regular:
            return (len(self.numbers) - 1) // 2
        # Rules that count a round as it ends give their first points in round 0.
        last_number, found = (rounds + 1) // 2 - (self.numbers[0] == 0), -1
        for place in range(len(self.numbers)):
            is_early = 2 * self.times[place] <= self.first_draw + draws
            if self.numbers[place] <= last_number if self.numbers[-1] != 0 else is_early:
                found = place
        return found

    def best(self, place: int, sign: int, since: int = -1) -> int:
        """A bit for each seat with the most points after that round, or the most gained `since` an earlier one."""
        most, seats = -np.inf, 0
        for seat in range(self.players):
            before = self.points[since * self.players + seat] if since >= 0 else 0.0
            own = sign * (self.points[place * self.players + seat] - before)
            if own > most:
                most, seats = own, 0
            seats |= int(own == most) << seat
        return seats


def count_standings(
    standings: Standings, sheet: Scoresheet, rounds: float, draws: int, sums: NDArray[np.int64]
) -> None:
    """For a finished game whose last round has been ended. One that is scored all at once has no story."""
    last = len(standings.numbers) - 1
    if last < 1:
        return
    sign, half = _sign(standings, sheet), standings.halfway(rounds, draws)
    changes = leader = 0
    steady = early = _alone(standings.best(half, sign)) if half >= 0 else 0
    for place in range(last + 1):
        if standings.is_whole(place):
            now = _alone(standings.best(place, sign))
            changes += int(now != 0 and leader != 0 and now != leader)
            leader = now if now else leader
            steady = steady & now if place > half else steady
    trailing = standings.best(half, -sign) if half >= 0 else sheet.everyone
    _add(sums, _LEAD_CHANGES, changes, 1)
    _add(sums, _COMEBACK, int(trailing != sheet.everyone and trailing & sheet.winners != 0), 1)
    _add(sums, _RUNAWAY, int(steady != 0), 1)
    _add(sums, _WON_ON_POINTS, int(standings.best(last, sign) & sheet.winners != 0), 1)
    if 0 <= half < last:
        _count_deficits(standings, sheet, half, sign, sums)
    if early and half < last:
        # A race to a goal stops just as its leader scores, so the last round would make any lead seem to grow.
        later, sharing = standings.best(max(last - 1, half + 1), sign, half), 0
        for seat in range(sheet.players):
            sharing += later >> seat & 1
        _add(sums, _SNOWBALL, SHARE_STEPS // sharing if later & early else 0, SHARE_STEPS)


def _count_deficits(standings: Standings, sheet: Scoresheet, half: int, sign: int, sums: NDArray[np.int64]) -> None:
    first, most = half * sheet.players, -np.inf
    for seat in range(sheet.players):
        most = max(most, sign * standings.points[first + seat])
    for seat in range(sheet.players):
        deficit, place = most - sign * standings.points[first + seat], 0
        while place < len(DEFICIT_EDGES) and deficit > DEFICIT_EDGES[place]:
            place += 1
        _add(sums, _DEFICITS + place, (sheet.winners >> seat & 1) * SHARE_STEPS // sheet.sharing, SHARE_STEPS)


def _sign(standings: Standings, sheet: Scoresheet) -> int:
    """-1 where points are penalties, which the rules show by ranking the seats by their negatives."""
    first = len(standings.points) - sheet.players
    for seat in range(sheet.players):
        if sheet.scores[seat] != -standings.points[first + seat]:
            return 1
    return -1


def _alone(seats: int) -> int:
    return 0 if seats & seats - 1 else seats


def _add(sums: NDArray[np.int64], row: int, x: int, y: int) -> None:
    sums[row, 0] += x
    sums[row, 1] += y
    sums[row, 2] += x * x
    sums[row, 3] += x * y
    sums[row, 4] += y * y


def story_measures(taken: Collection[str]) -> Iterator[Measure]:
    """A designer's own measure of one of these names keeps it."""
    return (each for each in STORY_MEASURES if each.name not in taken)


def read_standings(taken: Collection[str], games: int, sums: NDArray[np.int64]) -> Tallies:
    tallies = {
        MEASURE + each.name: measure_tally(games, sums[STORY_MEASURES.index(each)]) for each in story_measures(taken)
    }
    return tallies | {STANDINGS: sums[_WON_ON_POINTS, :2], DEFICITS: sums[_DEFICITS:, :2]}
