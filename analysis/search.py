"""The search for the smallest change that meets a designer's targets. Games go only to versions still in contention."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from tabletop_balance._tune.aims import Lever
from tabletop_balance.analysis.results.targets import Miss

# A version is a choice of value for each lever, and all zeros is the game as it is.
Version = tuple[int, ...]
MOST_VERSIONS = 400
_FIRST_GAMES, _GROWTH, _BEAM, _FINALISTS = 2000, 4, 2, 3


class Judge(Protocol):
    def __call__(self, versions: Sequence[Version], games: int, players: int | None) -> list[Miss | None]:
        """Plays versions up to so many games a setting, at one table size or all. None is for one the game refuses."""


class Search:
    def __init__(self, levers: Sequence[Lever], games: int, judge: Judge, players: int | None = None) -> None:
        self._levers, self._most_games, self._judge, self._players = levers, games, judge, players
        self._tried_at_one_size: set[Version] = set()
        self.unchanged: Version = (0,) * len(levers)
        self.possible = math.prod(len(lever.values) for lever in levers)
        self.exhaustive = self.possible <= MOST_VERSIONS
        self.misses: dict[Version, Miss] = {}
        self.games: dict[Version, int] = {}

    @property
    def tried(self) -> int:
        return len(self.games.keys() | self._tried_at_one_size)

    def size(self, version: Version) -> int:
        return sum(lever.size(choice) for lever, choice in zip(self._levers, version, strict=True))

    def changes(self, version: Version) -> dict[str, Any]:
        return {lever.name: lever.values[choice] for lever, choice in zip(self._levers, version, strict=True) if choice}

    def finalists(self) -> list[Version]:
        """Runs the search."""
        self._race([self.unchanged])
        if self.misses[self.unchanged].failed and (combined := self._best_at_each_size()) != self.unchanged:
            self._race([combined])
            if combined in self.misses and self.misses[combined].value <= 0 and not self.exhaustive:
                return [combined]
        # A change is sought only for a game that is shown to need one.
        while self.misses[self.unchanged].failed and (batch := self._next_batch()):
            self._race(batch)
        best = self._ranked(version for version in self.misses if version != self.unchanged)[:_FINALISTS]
        # One that is shown to miss, and by more than the best, is not worth a retest.
        return [each for each in best if self.misses[each].low <= max(self.misses[best[0]].high, 0)]

    def _best_at_each_size(self) -> Version:
        """Levers for different table sizes do not interact, so each size is searched by itself."""
        combined = self.unchanged
        for players in sorted({lever.players for lever in self._levers if lever.players}):
            own = [each if each.players == players else replace(each, values=each.values[:1]) for each in self._levers]
            part = Search(own, self._most_games, self._judge, players)
            part._race([part.unchanged])
            while not part.misses[part.unchanged].met and (batch := part._next_batch()):
                part._race(batch)
            # Left as it is on the target's edge, one size would keep the whole proposal undecided.
            sure = [each for each, miss in part.misses.items() if each != part.unchanged or miss.met]
            best = part._ranked(sure or part.misses)[0]
            combined = tuple(map(max, combined, best))
            self._tried_at_one_size.update(part.games)
        return combined

    def _ranked(self, versions: Iterable[Version]) -> list[Version]:
        def rank(version: Version) -> tuple[float, ...]:
            miss = self.misses[version]
            looks_met = miss.met or (miss.value <= 0 and self.games[version] == self._most_games)
            return (0, self.size(version), miss.value) if looks_met else (1, miss.value, self.size(version))

        return sorted(versions, key=rank)

    def _next_batch(self) -> list[Version]:
        best = min((self.size(version) for version, miss in self.misses.items() if miss.met), default=math.inf)
        if self.exhaustive:
            near: Iterable[Version] = itertools.product(*(range(len(lever.values)) for lever in self._levers))
        else:
            calmest = sorted(self.misses, key=lambda version: self.misses[version].strain)[:_BEAM]
            near = (
                each for version in [*self._ranked(self.misses)[:1], *calmest] for each in self._neighbours(version)
            )
        fresh = [version for version in dict.fromkeys(near) if version not in self.games and self.size(version) < best]
        if self.exhaustive and fresh:
            smallest = min(map(self.size, fresh))
            fresh = [version for version in fresh if self.size(version) == smallest]
        return sorted(fresh, key=self.size)[: MOST_VERSIONS - len(self.games)]

    def _neighbours(self, version: Version) -> Iterable[Version]:
        for index, lever in enumerate(self._levers):
            yield from ((*version[:index], choice, *version[index + 1 :]) for choice in range(len(lever.values)))

    def _race(self, versions: Sequence[Version]) -> None:
        games = min(_FIRST_GAMES, self._most_games)
        while versions:
            for version, miss in zip(versions, self._judge(versions, games, self._players), strict=True):
                self.games[version] = games
                if miss:
                    self.misses[version] = miss
                else:
                    self.misses.pop(version, None)
            if games == self._most_games:
                return
            versions = [version for version in versions if version in self.misses and self._contends(version)]
            games = min(games * _GROWTH, self._most_games)

    def _contends(self, version: Version) -> bool:
        """It may yet meet the targets, or, while nothing does, be among the nearest."""
        miss = self.misses[version]
        if miss.met or not miss.failed:
            return not miss.met
        if version == self.unchanged:  # It needs a change, and the retest will tell how badly.
            return False
        could_be_nearest = miss.low < min(each.high for each in self.misses.values()) and miss.high > miss.low
        return could_be_nearest and version in self._ranked(self.misses)[:_FINALISTS]
