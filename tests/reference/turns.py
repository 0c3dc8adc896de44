"""The best way to play a Vudù turn, by trying every keep against every roll."""

import itertools
from collections import Counter
from functools import cache

WIN = 1e7


def ending_value(curses, dice, needed, worth):
    """What casting just these curses is worth, or -1 if the dice cannot pay."""
    spare = dice.total() - sum(curse.size for curse in curses)
    if spare < 0 or not sum((curse.needs for curse in curses), Counter()) <= dice:
        return -1
    points = sum(curse.points for curse in curses)
    return WIN * (points >= needed > 0) + points + worth * (spare // 2)


@cache
def rolls(count):
    """Each way for `count` dice to fall, with its chance."""
    ways = Counter(tuple(sorted(roll)) for roll in itertools.product(range(6), repeat=count))
    return [(roll, times / 6**count) for roll, times in ways.items()]


class Turn:
    """`free` is the number of free rerolls left. Later ones cost `cost` dice, if not None. Dice are sorted tuples."""

    def __init__(self, stop, cost=1):
        self.cost = cost
        self.stop, self.best, self.keeping = cache(stop), cache(self._best), cache(self._keeping)

    def _keeping(self, kept, count, free):
        """The worth of keeping these and rolling up to `count` dice."""
        outcomes = rolls(count - len(kept))
        return sum(chance * self.best(tuple(sorted(kept + roll)), free)[0] for roll, chance in outcomes)

    def after(self, dice, free):
        if free:
            return len(dice), free - 1
        return len(dice) - self.cost if self.cost else 0, 0

    def _best(self, dice, free):
        """The worth of these dice, and which to keep. None means stop."""
        (count, later), value, keep = self.after(dice, free), self.stop(dice), None
        for size in range(count):
            for kept in set(itertools.combinations(dice, size)):
                if self.keeping(kept, count, later) > value + 1e-6:
                    value, keep = self.keeping(kept, count, later), kept
        return value, keep


@cache
def turn_for(hand, cost, needed, worth):
    sets = [chosen for size in range(len(hand) + 1) for chosen in itertools.combinations(hand, size)]
    return Turn(lambda dice: max(ending_value(chosen, Counter(dice), needed, worth) for chosen in sets), cost)


def best_keep(hand, dice, free, cost, needed, worth):
    reachable = min(needed, sum(curse.points for curse in hand) + 1)  # All larger needs play alike.
    turn = turn_for(tuple(sorted(hand, key=id)), cost, reachable, worth)
    keep = turn.best(tuple(sorted(dice.elements())), free)[1]
    return None if keep is None else Counter(keep)
