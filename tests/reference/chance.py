"""The luck of the plain card game, from the very stream that its kernel draws on."""

from tabletop_balance.simulate.rng import WORD, Stream


def mixed(word):
    for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1):
        word &= WORD
        word = (word ^ word >> shift) * factor
    return word


class KernelChance(Stream):
    """Spends words as the kernel does, so that both play the same game."""

    def _begin(self, key, game):
        high, low = divmod(game, 2**32)
        self._a = mixed(low ^ key[0])
        self._b = mixed(self._a + high ^ key[1])
        self._c = mixed(self._b + low ^ key[2])
        self.counter, self.spare = 1, None

    def small_below(self, limit):
        return int(self.coarse_fraction() * limit)

    def coarse_fraction(self):
        """A word gives two, the second with its halves swapped."""
        if self.spare is None:
            word = self.word()
            self.spare = word << 16 | word >> 16
        else:
            word, self.spare = self.spare, None
        return (word % 2**23 + 0.5) / 2**23
