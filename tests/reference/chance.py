"""Where a plain game gets its luck: from Python's generator, or from the very stream that a kernel draws on."""

import random

from tabletop_balance.simulate.rng import Stream


class PythonChance:
    def __init__(self, seed):
        generator = random.Random(seed)
        self.below = self.small_below = generator.randrange
        self.fraction = self.coarse_fraction = generator.random
        self.dice = lambda count: generator.choices(range(6), k=count)


class KernelChance(Stream):
    """Spends words as the kernels do, so that both play the same game. The card game uses fewer bits of each."""

    def small_below(self, limit):
        spare = 3 if limit <= 8 else 4
        return (self.word() >> spare) * limit >> 32 - spare

    def coarse_fraction(self):
        return (self.word() >> 8 | 1) / 2**24

    def dice(self, count):
        numbers = [self.below(6**5) for _ in range(0, count, 5)]
        return [number // 6**place % 6 for number in numbers for place in (4, 3, 2, 1, 0)][:count]
