"""A setting with a learned player is played by several trainings of it, which take turns game by game."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.tallies import Tallies, add, of_training

if TYPE_CHECKING:
    from tabletop_balance.simulate.spec import Match


def training_key(key: Key, number: int) -> Key:
    return stream_key(number, list(key))


class TakingTurns:
    """Of four matches, the first plays games 0, 4, 8 and so on, as its own games 0, 1, 2."""

    def __init__(self, matches: Sequence["Match"]) -> None:
        self._matches = matches

    def play(self, first: int, count: int) -> Tallies:
        total: Tallies = {}
        for number, match in enumerate(self._matches):
            start, end = (len(range(number, games, len(self._matches))) for games in (first, first + count))
            if start < end:
                total = add(total, of_training(number, end - start, match.play(start, end - start)))
        return total

    def replay(self, number: int) -> Replay:
        own, turn = divmod(number, len(self._matches))
        return self._matches[turn].replay(own)
