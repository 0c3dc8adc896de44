"""The exact chance of paying one cost, by dynamic programming in fractions.

A position is the needed dice that are kept, the dice in play and the free rerolls left. Keeping every needed die is
usually best, but not always: for four skulls and a bat, a lone bat is better rerolled, since it comes back easily.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from tabletop_balance.simulate.games.voodoo.costs import Cost
from tabletop_balance.simulate.games.voodoo.dice import FACES, Rerolls

Pattern = tuple[int, ...]
# For each ingredient of a cost: how many are needed, and how many are kept. Sorted, since its name does not matter.
Progress = tuple[tuple[int, int], ...]
Figures = tuple[Fraction, ...]  # The chance, the dice left and the spare dice.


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
    chance, left, spare = _roll(_progress(cost, [0] * FACES), dice, _Position(cost.size, dice, rule))
    return Odds(chance, left, spare / chance if chance else Fraction(0))


def best_move(cost: Cost, roll: tuple[int, ...], rule: Rerolls) -> Move:
    needed = tuple(map(min, cost.counts, roll))
    position = _Position(cost.size, sum(roll), rule)
    after, chance = position.after_reroll(), _roll(_progress(cost, needed), 0, position)[0]
    if needed == cost.counts or not after:
        return Move(needed, 0, 0, chance)
    keeps = sorted(itertools.product(*(range(count + 1) for count in needed)), key=sum, reverse=True)
    keep = max(keeps, key=lambda keep: _reroll(_progress(cost, keep), after)[0])
    return Move(keep, position.dice - after.dice, after.dice - sum(keep), chance)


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
    dice: int
    rule: Rerolls

    def after_reroll(self) -> "_Position | None":
        """None where no reroll is allowed, or the cost would be out of reach."""
        discarded, later = self.rule.next_reroll()
        left = self.dice - discarded
        return _Position(self.size, left, later) if left >= self.size else None


def _progress(cost: Cost, kept: Iterable[int]) -> Progress:
    return tuple(sorted(pair for pair in zip(cost.counts, kept, strict=True) if pair[0]))


def _changed(progress: Progress, face: int, by: int) -> Progress:
    needed, kept = progress[face]
    return tuple(sorted((*progress[:face], (needed, kept + by), *progress[face + 1 :])))


@cache
def _roll(progress: Progress, in_the_air: int, position: _Position) -> Figures:
    """With the dice in the air landing one at a time."""
    missing = [face for face, (needed, kept) in enumerate(progress) if kept < needed]
    if in_the_air and missing:
        hits = [_roll(_changed(progress, face, +1), in_the_air - 1, position) for face in missing]
        miss = _roll(progress, in_the_air - 1, position)
        return tuple(sum(hit, missed * (FACES - len(hits))) / FACES for missed, *hit in zip(miss, *hits, strict=True))
    if missing and (after := position.after_reroll()):
        return _best_reroll(progress, after)
    paid = not missing and position.dice >= position.size
    return Fraction(paid), Fraction(position.dice), Fraction(position.dice - position.size if paid else 0)


@cache
def _best_reroll(progress: Progress, after: _Position) -> Figures:
    """Keeping these dice or fewer. A tie goes to keeping them."""
    fewer = (_best_reroll(_changed(progress, face, -1), after) for face, (_, kept) in enumerate(progress) if kept)
    return max([_reroll(progress, after), *fewer], key=lambda figures: figures[0])


def _reroll(progress: Progress, after: _Position) -> Figures:
    return _roll(progress, after.dice - sum(kept for _, kept in progress), after)
