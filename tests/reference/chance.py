"""The luck of the plain card game, from the very stream that its kernel draws on."""

from tabletop_balance.simulate.rng import Stream


class KernelChance(Stream):
    """Spends words as the kernel does, so that both play the same game."""

    def small_below(self, limit):
        spare = 3 if limit <= 8 else 4
        return (self.word() >> spare) * limit >> 32 - spare

    def coarse_fraction(self):
        return (self.word() >> 8 | 1) / 2**24
