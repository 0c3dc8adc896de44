"""A short search on a fixed number of games: the one change that helps most, and then perhaps another."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from tabletop_balance._tune.aims import Lever

Choices = Mapping[str, int]  # By lever, the place of its value. A lever that is left out stays as it is.
_MOST_STEPS, _MOST_VERSIONS, _ROUNDS, _FEWEST_GAMES = 3, 24, 3, 150
# As shares of the first gap: what a further change must gain, and what a smaller change may give away.
_WORTHWHILE, _NEGLIGIBLE = 0.2, 0.1
_STRIDES = {places: turn for turn, places in enumerate((1, 4, 16, 2, 8, 32))}


@dataclass(frozen=True)
class Standing:
    cost: float  # How far the version is from its targets, in points.
    is_off: bool  # Whether it is shown to miss them.


class Climb:
    """`judge` plays versions up to so many games a table. It gives None for one that the game refuses."""

    def __init__(
        self, levers: Sequence[Lever], tables: int, judge: Callable[[Sequence[Choices], int], list[Standing | None]]
    ) -> None:
        self._levers, self._tables, self._judge = {lever.name: lever for lever in levers}, tables, judge
        self.tried: set[frozenset[tuple[str, int]]] = set()

    def best(self, start: Choices, games: int) -> Choices:
        """Plays no more than `games` in all."""
        now, gap = start, 0.0
        for step in range(_MOST_STEPS):
            standings = self._race(now, games >> (step + 1))
            if len(standings) < 2 or standings[0][0] is not now:
                break
            (_, present), *others = standings
            gap = gap or present.cost
            least = min(standing.cost for _, standing in others)
            if not least < present.cost - _WORTHWHILE * gap / (2 if now is start else 1):
                break
            close = [each for each in others if each[1].cost <= least + _NEGLIGIBLE * gap]
            now, standing = min(close, key=lambda each: (self._size(each[0]), each[1].cost))
            if not standing.is_off:
                break
        return now

    def _size(self, version: Choices) -> int:
        return sum(self._levers[name].size(choice) for name, choice in version.items() if name in self._levers)

    def _race(self, now: Choices, games: int) -> list[tuple[Choices, Standing]]:
        """Each round keeps the best third, and `now`, which comes first."""
        share = games // _ROUNDS // self._tables
        versions = [now, *self._neighbours(now)[: max(0, min(_MOST_VERSIONS, share // _FEWEST_GAMES - 1))]]
        standings: list[tuple[Choices, Standing]] = []
        played = 0
        for _ in range(_ROUNDS if len(versions) > 1 else 0):
            played += share // len(versions)
            judged = zip(versions, self._judge(versions, played), strict=True)
            standings = [(version, standing) for version, standing in judged if standing]
            others = sorted((each for each in standings if each[0] is not now), key=lambda each: each[1].cost)
            self.tried.update(frozenset(version.items()) for version, _ in others if version)
            # Of many that meet the targets, the smallest changes go on.
            others.sort(key=lambda each: (each[1].cost, self._size(each[0])))
            versions = [now, *(version for version, _ in others[: max(2, len(others) // 3)])]
        return standings

    def _neighbours(self, now: Choices) -> list[Choices]:
        """The levers take turns, so that a few versions still try them all."""
        moves = [
            [(name, each) for each in _near_first(lever, now.get(name, 0))] for name, lever in self._levers.items()
        ]
        in_turn = (move for turn in itertools.zip_longest(*moves) for move in turn if move)
        return [{name: choice for name, choice in {**now, key: value}.items() if choice} for key, value in in_turn]


def _near_first(lever: Lever, now: int) -> list[int]:
    """The values 1, 4 and 16 places away, then 2, 8 and 32, then the rest: a few tries cross a long range."""
    places = list(range(len(lever.values)))
    if all(isinstance(value, int | float) for value in lever.values):
        places.sort(key=lambda choice: lever.values[choice])
    away = {choice: abs(place - places.index(now)) for place, choice in enumerate(places) if choice != now}
    return sorted(away, key=lambda choice: (_STRIDES.get(away[choice], len(_STRIDES)), away[choice]))
