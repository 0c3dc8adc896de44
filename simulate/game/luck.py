"""The random numbers of one game, in plain Python. `compiled_luck.py` gives the same.

Dice and cards come from the game's stream. The words by which strategies pick come from a generator of their own, so
however many decisions are made, the dice fall the same. They are the top half of a 64-bit linear congruential
generator, whose next word is ready at once. Hashing a count instead makes random play a third slower.
"""

from tabletop_balance.simulate.rng import Key, Stream

# A branch's luck is that of a game with this bit in its number, which no run is long enough to reach.
BRANCH = 1 << 62
MULTIPLIER = 6_364_136_223_846_793_005  # That of Knuth's MMIX.


class Luck(Stream):
    _choices: int

    def __init__(self, key: Key, game: int) -> None:
        self._key, self._asked = key, 0
        self._begin(game)

    @property
    def draws(self) -> int:
        """A count that grows by one with each roll and decision."""
        return self.counter + self._asked

    def next_choice(self) -> int:
        """The word by which a strategy's weights become an option."""
        word, self._choices = self._choices >> 32, (self._choices * MULTIPLIER + 1) % 2**64
        self._asked += 1
        return word

    def reseed(self, seed: int) -> None:
        """The count goes on, so that a branch too is stopped if it never ends."""
        counter = self.counter
        self._begin(BRANCH | seed & BRANCH - 1)
        self.counter = counter

    def _begin(self, game: int) -> None:
        super().__init__(self._key, game)
        self._choices = (self._state[0] << 32 | self._state[2]) * MULTIPLIER % 2**64
