"""Vudù's dice, and the rule for rerolling them.

Some dice are one whole number, with a byte for each ingredient that counts the dice showing it. So are the ingredients
of a cost. `kept + rolled` and `dice - cost` then mean what they say, and take the processor one step.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any

INGREDIENTS = ("skull", "pumpkin", "ghost", "crow", "bat", "wormwood")
FACES = len(INGREDIENTS)
NO_DICE = 0
FEWEST_DICE, PRINTED_DICE, MOST_DICE = 2, 5, 8
MOST_FREE_REROLLS = 10
DRAW_COST = 2
UNAFFORDABLE = MOST_DICE  # A die must remain, so nobody can pay this for a reroll.

_EACH_BYTE, _TOP_BITS, _ALL_BITS = 0x010101010101, 0x808080808080, 0xFFFFFFFFFFFF
_SEVEN_TOP_BITS = 0x80808080808080


@dataclass(frozen=True)
class Rerolls:
    """Some rerolls for nothing, then as many as a player will pay for in dice."""

    cost: int = 1  # Dice discarded for each reroll that is not free.
    free: int = 0

    def next_reroll(self) -> tuple[int, "Rerolls"]:
        """The dice that it costs, and the rule for the rest of the turn."""
        return (0, Rerolls(self.cost, self.free - 1)) if self.free else (self.cost, self)


PRINTED_REROLLS = Rerolls()
REROLL_RULES = {"none": Rerolls(UNAFFORDABLE), "discard": PRINTED_REROLLS, "free": Rerolls(UNAFFORDABLE, free=2)}


def rerolls_of(rules: Any) -> Rerolls:
    """From the settings' values by name."""
    if rules["reroll"] == "discard":
        return Rerolls(rules["reroll_cost"], rules["free_rerolls"])
    return REROLL_RULES[rules["reroll"]]


def packed(counts: Iterable[int]) -> int:
    return sum(int(count) << 8 * face for face, count in enumerate(counts))


def counts_of(dice: int) -> tuple[int, ...]:
    return dice & 255, dice >> 8 & 255, dice >> 16 & 255, dice >> 24 & 255, dice >> 32 & 255, dice >> 40


def one_die(face: int) -> int:
    return 1 << 8 * int(face)


def faces_of(dice: int) -> list[int]:
    """An ingredient's number for each die."""
    return [face for face in range(FACES) for _ in range(dice >> 8 * face & 255)]


def running_totals(dice: int) -> int:
    """In each byte, the dice that show that ingredient or an earlier one."""
    return int(dice) * _EACH_BYTE & _ALL_BITS


def how_many(dice: int) -> int:
    return running_totals(dice) >> 40


def lacking(cost: int, dice: int) -> int:
    """The ingredients of `cost` that the dice do not show: a subtraction in each byte that stops at 0."""
    difference = (cost | _TOP_BITS) - dice
    enough = difference & _TOP_BITS
    return difference & (enough - (enough >> 7))


def with_total(dice: int, total: int) -> int:
    """The seventh byte counts all the dice, whatever they show."""
    return int(dice) + (int(total) << 8 * FACES)


def covers(have: int, need: int) -> bool:
    """Whether no byte of `have` is less than that of `need`. Both are `with_total`."""
    return bool((have | _SEVEN_TOP_BITS) - need & _SEVEN_TOP_BITS == _SEVEN_TOP_BITS)


def matching(cost: int, dice: int) -> int:
    return cost - lacking(cost, dice)


def in_words(dice: int, stars: int = 0) -> str:
    names = [INGREDIENTS[face] for face in faces_of(dice)]
    return " ".join(names + ["any"] * stars) or "nothing"


def _falls(first: int, digits: int) -> tuple[int, ...]:
    """By a count of dice, and then a number in base 6: those of the dice from `first` on that its digits stand for."""
    falls = list(product(range(FACES), repeat=digits))
    return tuple(sum(map(one_die, fall[: max(count - first, 0)])) for count in range(MOST_DICE + 1) for fall in falls)


_FIRST_THREE, _NEXT_TWO, _LAST_THREE = _falls(0, 3), _falls(3, 2), _falls(5, 3)


def rolled(table: Any, count: int) -> int:
    """One random number rolls up to five dice, with a digit for each."""
    number = table.below(FACES**5)
    dice: int = _FIRST_THREE[216 * count + number // 36] + _NEXT_TWO[36 * count + number % 36]
    if count > 5:
        dice += _LAST_THREE[216 * count + table.below(FACES**3)]
    return dice


def after_paying(table: Any, dice: int, count: int) -> int:
    """Where any dice will do, players pay with their commonest ingredient. Ties start from a random one."""
    if count == how_many(dice):
        return NO_DICE
    first = table.below(FACES)
    dice = _rotated(dice, first)
    for _ in range(count):
        best = 0
        for face in range(FACES):  # Each count goes above its face, so that finding the largest needs no branch.
            best = max(best, (dice >> 8 * face & 255) << 3 | 7 - face)
        dice -= 1 << 8 * (7 - (best & 7))
    return _rotated(dice, FACES - first)


def _rotated(dice: int, first: int) -> int:
    return dice >> 8 * first | (dice & (1 << 8 * first) - 1) << 8 * (FACES - first)
