"""`odds`: the exact chance of paying a Vudù cost."""

import re
from fractions import Fraction

from tabletop_balance.reports.voodoo import odds_text
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.games.voodoo import odds as dice_odds
from tabletop_balance.simulate.games.voodoo.costs import INGREDIENTS, Cost, parse_cost
from tabletop_balance.simulate.options import whole_number

PRINTED_DICE = dice_odds.PRINTED_DICE


def odds(cost: str, *, dice: int = PRINTED_DICE, reroll: str = "discard") -> Fraction:
    """The chance to pay a cost such as `skull pumpkin` in one turn, playing for it as well as possible."""
    return dice_odds.odds(
        read_cost(cost), read_dice(dice), find_name(reroll, dice_odds.REROLL_RULES, "reroll rule")
    ).chance


def odds_printout(cost: str | None, *, dice: int | str, roll: str | None, exact: bool) -> str:
    """With no cost, the odds of every shape. With a roll, the best move too."""
    count = read_dice(dice)
    if cost is None:
        if roll:
            raise BalanceError(
                '--roll needs a cost, as in: balance odds "skull pumpkin" --roll "skull bat bat crow ghost"'
            )
        return odds_text.all_shapes(count, exact=exact)
    wanted = read_cost(cost)
    chances = odds_text.one_cost(wanted, count, exact=exact)
    return f"{chances}\n\n{odds_text.best_move(wanted, _read_roll(roll, count), exact=exact)}" if roll else chances


def _read_roll(typed: str, dice: int) -> Cost:
    try:
        roll = read_cost(typed)
    except BalanceError as error:
        raise BalanceError(f"--roll: {error}") from None
    if roll.stars or roll.size > dice:
        raise BalanceError(
            f"--roll: name the ingredient on each die in play, at most {dice} of them. Change --dice for more."
        )
    return roll


def read_cost(text: str) -> Cost:
    """As in a deck, or as a shape such as `A A B`."""
    if not isinstance(text, str):
        raise BalanceError(f'a cost is text, such as "skull pumpkin", not {type(text).__name__}.')
    return parse_cost(re.sub(r"(?<![\w'])[A-F](?!\w)", lambda letter: INGREDIENTS[ord(letter[0]) - ord("A")], text))


def read_dice(typed: object) -> int:
    try:
        return whole_number(typed, dice_odds.FEWEST_DICE, dice_odds.MOST_DICE)
    except BalanceError as error:
        raise BalanceError(f"dice: {error}") from None
