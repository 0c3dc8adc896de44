"""The random numbers of one game, in plain Python."""

from tabletop_balance.simulate.rng import Key, Stream

# A branch's luck is that of a game with this bit in its number, which no run is long enough to reach.
BRANCH = 1 << 62


class Luck(Stream):
    def __init__(self, key: Key, game: int) -> None:
        super().__init__(key, game)
        self._key = key

    @property
    def draws(self) -> int:
        """A count that grows by one with each roll and decision."""
        return self.counter

    def next_choice(self) -> int:
        """The word by which a strategy's weights become an option."""
        return self.word()

    def reseed(self, seed: int) -> None:
        """The count goes on, so that a branch too is stopped if it never ends."""
        counter = self.counter
        super().__init__(self._key, BRANCH | seed & BRANCH - 1)
        self.counter = counter
