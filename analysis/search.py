"""The search for the smallest change that meets a designer's targets.

Versions of a game race: each round gives more games to those still in contention (Maron and Moore, 1994). A budget
also limits how many go on, as in successive halving. The caller's `Judge` plays the games.
"""

import itertools
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tabletop_balance.analysis.results.targets import Miss

# The levers that are moved, each by its name and the place of its value.
Version = frozenset[tuple[str, int]]
# Several levers that are set at once, in the same way. Place 0 puts one back.
Move = tuple[tuple[str, int], ...]
# Plays versions up to so many games a table. It gives None for one that the game refuses.
Judge = Callable[[Sequence[Version], int], Sequence[Miss | None]]

UNCHANGED: Version = frozenset()
MOST_VERSIONS = 400
_FIRST_GAMES, _GROWTH, _BEAM, _FINALISTS = 2000, 4, 2, 3
# On a budget: the share of what is left that one round may spend, and the most versions and fewest games in a race.
_ROUND_SHARE, _MOST_IN_RACE, _FEWEST_GAMES = 1 / 3, 24, 150
# As shares of the first gap: what a further change must gain, and what a smaller change may give away.
_WORTHWHILE, _NEGLIGIBLE = 0.2, 0.1
_STRIDES = {places: turn for turn, places in enumerate((1, 4, 16, 2, 8, 32))}


@dataclass(frozen=True)
class Lever:
    """A setting that the search may change."""

    name: str
    values: Sequence[Any]  # The present one comes first.
    players: int | None = None  # The only table size at which it has an effect.
    is_granted: bool = False  # Whether the designer gave its values, with --allow or a declared range.
    is_named: bool = False  # Whether they came with --allow, so that no others may be tried.

    def size(self, choice: int) -> int:
        """Tokens, points or dice moved. Any other change counts as 1."""
        now, value = self.values[0], self.values[choice]
        if isinstance(now, list) and len(now) == len(value) and all(isinstance(each, int) for each in (*now, *value)):
            return sum(abs(new - old) for old, new in zip(now, value, strict=True))
        return int(abs(value - now)) if isinstance(value, int | float) else int(choice > 0)

    def near_first(self, now: int) -> list[int]:
        """The values 1, 4 and 16 places away, then 2, 8 and 32, then the rest: a few tries cross a long range."""
        places = list(range(len(self.values)))
        if all(isinstance(value, int | float) for value in self.values):
            places.sort(key=lambda choice: self.values[choice])
        away = {choice: abs(place - places.index(now)) for place, choice in enumerate(places) if choice != now}
        return sorted(away, key=lambda choice: (_STRIDES.get(away[choice], len(_STRIDES)), away[choice]))


def changes_of(version: Version, levers: Iterable[Lever]) -> dict[str, Any]:
    choices = dict(version)
    return {lever.name: lever.values[choices[lever.name]] for lever in levers if lever.name in choices}


class Search:
    def __init__(
        self, levers: Sequence[Lever], judge: Judge, games: int, budget: float = math.inf, joint: Sequence[Move] = ()
    ) -> None:
        """No version gets more than `games` a table, and all together get no more than `budget`.

        A `joint` move counts as one step, if it keeps to these levers.
        """
        self._levers, self._judge = {lever.name: lever for lever in levers}, judge
        self._joint = [move for move in joint if all(name in self._levers for name, _ in move)]
        self._most_games, self._left = games, budget
        self.possible = math.prod(len(lever.values) for lever in levers)
        self.exhaustive = self.possible <= MOST_VERSIONS and math.isinf(budget)
        self.misses: dict[Version, Miss] = {}
        self.games: dict[Version, int] = {}

    def size(self, version: Version) -> int:
        return sum(self._levers[name].size(choice) for name, choice in version if name in self._levers)

    def ranked(self, versions: Iterable[Version]) -> list[Version]:
        """The smallest of those that seem to meet the targets come first, and then the nearest."""

        def rank(version: Version) -> tuple[float, ...]:
            miss = self.misses[version]
            return max(miss.value, 0), self.size(version), miss.value

        return sorted(versions, key=rank)

    def finalists(self) -> list[Version]:
        """The changes that are worth a retest. One that is shown to miss, and by more than the best, is not."""
        best = self.ranked(version for version in self.misses if version != UNCHANGED)[:_FINALISTS]
        return [each for each in best if self.misses[each].low <= max(self.misses[best[0]].high, 0)]

    def explore(self) -> None:
        """Races all that could be smaller than the best so far, or if they are too many, the neighbours of the best."""
        while batch := self._untried():
            self.race(batch)

    def climb(self, start: Version) -> Version:
        """Takes the one change that helps most, and then perhaps another, while the budget lasts.

        A short race shows little for sure. So the leader runs in each, and is judged on the same luck as its rivals.
        """
        leader, gap = start, 0.0
        while (room := min(_MOST_IN_RACE, self._room(_FEWEST_GAMES) - 1)) > 0:
            fresh = list(self._neighbours(leader))[:room]
            rivals = self.race(fresh, leader) if fresh else []
            if not rivals or leader not in self.misses:
                break
            present, least = self.misses[leader].value, min(self.misses[each].value for each in rivals)
            gap = gap or present
            if not least < present - _WORTHWHILE * gap / (2 if leader == start else 1):
                break
            close = [each for each in rivals if self.misses[each].value <= least + _NEGLIGIBLE * gap]
            leader = min(close, key=lambda each: (self.size(each), self.misses[each].value))
            if not self.misses[leader].failed:
                break
        return leader

    def race(self, versions: Sequence[Version], *pacers: Version) -> list[Version]:
        """Gives those that meet the targets, or last to the end. `pacers` play in every round, whatever they show."""
        entered, games = versions, min(_FIRST_GAMES, self._most_games, self._room(len(versions) + len(pacers)))
        while True:
            self._play([*pacers, *versions], games)
            more = min(games * _GROWTH, self._most_games)
            room = self._room(more - games) - len(pacers) if more > games else 0
            contenders = self.ranked(each for each in versions if each in self.misses and self._contends(each))
            if room < 1 or not contenders:
                judged = (each for each in entered if each in self.misses)
                return [each for each in judged if each in versions or self.misses[each].met]
            versions, games = contenders[:room], more

    def _room(self, each: int) -> int:
        """How many times a round can afford `each`."""
        return int(min(self._left * _ROUND_SHARE / each, sys.maxsize))

    def _play(self, versions: Sequence[Version], games: int) -> None:
        for version, miss in zip(versions, self._judge(versions, games), strict=True):
            self._left -= max(0, games - self.games.get(version, 0))
            self.games[version] = games
            if miss:
                self.misses[version] = miss
            else:
                self.misses.pop(version, None)

    def _contends(self, version: Version) -> bool:
        """It may yet meet the targets, or, while nothing does, be among the nearest."""
        miss = self.misses[version]
        if miss.met or not miss.failed:
            return not miss.met
        if version == UNCHANGED:  # It needs a change, and the retest will tell how badly.
            return False
        could_be_nearest = miss.low < min(each.high for each in self.misses.values()) and miss.high > miss.low
        return could_be_nearest and version in self.ranked(self.misses)[:_FINALISTS]

    def _untried(self) -> list[Version]:
        best = min((self.size(version) for version, miss in self.misses.items() if miss.met), default=math.inf)
        if self.exhaustive:
            choices = itertools.product(*(range(len(lever.values)) for lever in self._levers.values()))
            near = [_version(zip(self._levers, each, strict=True)) for each in choices]
        else:
            calmest = sorted(self.misses, key=lambda version: self.misses[version].strain)[:_BEAM]
            near = [each for version in [*self.ranked(self.misses)[:1], *calmest] for each in self._neighbours(version)]
        fresh = [version for version in dict.fromkeys(near) if version not in self.games and self.size(version) < best]
        if self.exhaustive and fresh:
            smallest = min(map(self.size, fresh))
            fresh = [version for version in fresh if self.size(version) == smallest]
        return sorted(fresh, key=self.size)[: MOST_VERSIONS - len(self.games)]

    def _neighbours(self, version: Version) -> Iterator[Version]:
        """Those not yet played. The levers take turns, so that a few versions still try them all.

        Every other one is a joint move, while there are any.
        """
        now = dict(version)

        def fresh(moves: Iterable[Move]) -> Iterator[Version]:
            moved = (_version((now | dict(move)).items()) for move in moves)
            return (each for each in moved if each != version and each not in self.games)

        singles = _in_turn(
            fresh([((name, choice),) for choice in lever.near_first(now.get(name, 0))])
            for name, lever in self._levers.items()
        )
        return iter(dict.fromkeys(_in_turn([singles, fresh(self._joint)])))


def _in_turn(queues: Iterable[Iterable[Version]]) -> Iterator[Version]:
    return (each for turn in itertools.zip_longest(*queues) for each in turn if each is not None)


def _version(choices: Iterable[tuple[str, int]]) -> Version:
    return frozenset((name, choice) for name, choice in choices if choice)
