"""The random numbers of one game.

Dice and cards come from the game's stream. The words by which strategies pick come from a generator of their own, so
however many decisions are made, the dice fall the same. They are the top half of a 64-bit linear congruential
generator, whose next word is ready at once. Hashing a count instead makes random play a third slower.
"""

from tabletop_balance.simulate.compile.intrinsics import is_compiled
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.limits import MOST_DRAWS
from tabletop_balance.simulate.rng import WORD, Key, Stream

# A branch's luck is that of a game with this bit in its number, which no run is long enough to reach.
BRANCH = 1 << 62
MULTIPLIER = 6_364_136_223_846_793_005  # That of Knuth's MMIX.


class Luck(Stream):
    def __init__(self, key: Key, game: int) -> None:
        self.asked = 0
        self._begin(key, game)
        self._choices = _wrapped((self._a << 32 | self._c) * MULTIPLIER)

    @property
    def draws(self) -> int:
        """A count that grows by one with each roll and decision."""
        return self.counter + self.asked

    def below(self, limit: int) -> int:
        check_length(self.counter)
        return self.word() * limit >> 32

    def next_choice(self) -> int:
        """The word by which a strategy's weights become an option."""
        check_length(self.counter + self.asked)
        word, self._choices = self._choices >> 32 & WORD, _wrapped(self._choices * MULTIPLIER + 1)
        self.asked += 1
        return word

    def reseed(self, key: Key, seed: int) -> None:
        """The count goes on, so that a branch too is stopped if it never ends."""
        counter = self.counter
        self._begin(key, BRANCH | seed & BRANCH - 1)
        self.counter, self._choices = counter, _wrapped((self._a << 32 | self._c) * MULTIPLIER)


def check_length(draws: int) -> None:
    if draws > MOST_DRAWS:
        raise BalanceError(f"the game has not ended after {MOST_DRAWS:,} rolls and decisions. Make sure that it can")


def _wrapped(number: int) -> int:
    """Machine code keeps 64 bits by itself."""
    return number if is_compiled() else number & 0xFFFFFFFFFFFFFFFF
