"""`odds`: the exact chance of paying a Vudù cost."""

import re
from fractions import Fraction

from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.games.voodoo import odds as exact
from tabletop_balance.simulate.games.voodoo.costs import INGREDIENTS, Cost, parse_cost
from tabletop_balance.simulate.options import whole_number


def odds(cost: str, *, dice: int = exact.PRINTED_DICE, reroll: str = "discard") -> Fraction:
    """The chance to pay a cost such as `skull pumpkin` in one turn, playing for it as well as possible."""
    return exact.odds(read_cost(cost), read_dice(dice), find_name(reroll, exact.REROLL_RULES, "reroll rule")).chance


def read_cost(text: str) -> Cost:
    """As in a deck, or as a shape such as `A A B`."""
    if not isinstance(text, str):
        raise BalanceError(f'a cost is text, such as "skull pumpkin", not {type(text).__name__}.')
    return parse_cost(re.sub(r"(?<![\w'])[A-F](?!\w)", lambda letter: INGREDIENTS[ord(letter[0]) - ord("A")], text))


def read_dice(typed: object) -> int:
    try:
        return whole_number(typed, exact.FEWEST_DICE, exact.MOST_DICE)
    except BalanceError as error:
        raise BalanceError(f"dice: {error}") from None
