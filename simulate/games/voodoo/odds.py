"""The exact chance of paying one cost, by dynamic programming in fractions.

Keeping every die that the cost needs is best, since rerolling one only adds a missing ingredient. So a position is just
the pattern still missing, the dice in play and the free rerolls left.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from tabletop_balance.simulate.games.voodoo.costs import FACES, Cost
from tabletop_balance.simulate.games.voodoo.rerolls import Rerolls

Pattern = tuple[int, ...]


@dataclass(frozen=True)
class Odds:
    chance: Fraction
    dice_left: Fraction  # Expected when the rolling ends, whether or not the cost can be paid.
    spare_dice: Fraction  # Expected after paying, on the turns that pay.


@dataclass(frozen=True)
class Move:
    keep: tuple[int, ...]  # Of each ingredient.
    discarded: int
    rerolled: int  # 0 means stop.
    chance: Fraction


def odds(cost: Cost, dice: int, rule: Rerolls) -> Odds:
    chance, left, spare = _roll(cost.pattern, dice, _Position(cost.size, cost.stars, dice, rule))
    return Odds(chance, left, spare / chance if chance else Fraction(0))


def best_move(cost: Cost, roll: tuple[int, ...], rule: Rerolls) -> Move:
    keep = tuple(map(min, cost.counts, roll))
    missing = Cost(tuple(needed - kept for needed, kept in zip(cost.counts, keep, strict=True))).pattern
    position = _Position(cost.size, cost.stars, sum(roll), rule)
    after = position.after_reroll() if missing else None
    discarded, rerolled = (position.dice - after.dice, after.dice - sum(keep)) if after else (0, 0)
    return Move(keep, discarded, rerolled, _roll(missing, 0, position)[0])


def shapes(dice: int) -> list[Cost]:
    """One cost of every shape that this many dice can pay, the cheapest first."""
    return [
        Cost((*pattern, *[0] * (FACES - len(pattern))), stars)
        for size in range(1, dice + 1)
        for stars in range(size)
        for pattern in _partitions(size - stars, size)
        if len(pattern) <= FACES
    ]


def _partitions(total: int, largest: int) -> Iterator[Pattern]:
    if total == 0:
        yield ()
    for first in range(1, min(total, largest) + 1):
        yield from ((first, *rest) for rest in _partitions(total - first, first))


@dataclass(frozen=True)
class _Position:
    size: int
    stars: int
    dice: int
    rule: Rerolls

    def after_reroll(self) -> "_Position | None":
        """None where no reroll is allowed, or the cost would be out of reach."""
        discarded, later = self.rule.next_reroll()
        left = self.dice - discarded
        return _Position(self.size, self.stars, left, later) if left >= self.size else None


@cache
def _roll(missing: Pattern, in_the_air: int, position: _Position) -> tuple[Fraction, ...]:
    """The chance, the dice left and the spare dice, with the dice in the air landing one at a time."""
    if in_the_air and missing:
        hits = [Cost((*missing[:face], count - 1, *missing[face + 1 :])).pattern for face, count in enumerate(missing)]
        landings = [_roll(rest, in_the_air - 1, position) for rest in hits + [missing] * (FACES - len(hits))]
        return tuple(sum(figures, Fraction(0)) / FACES for figures in zip(*landings, strict=True))
    if missing and (after := position.after_reroll()):
        kept = position.size - position.stars - sum(missing)
        return _roll(missing, after.dice - kept, after)
    paid = not missing and position.dice >= position.size
    return Fraction(paid), Fraction(position.dice), Fraction(paid * (position.dice - position.size))
