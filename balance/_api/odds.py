"""`odds`: the exact chance of paying a Vudù cost."""

import re
from fractions import Fraction

from tabletop_balance.reports.voodoo import odds_text
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.games.voodoo import odds as dice_odds
from tabletop_balance.simulate.games.voodoo.costs import Cost, parse_cost
from tabletop_balance.simulate.games.voodoo.dice import (
    FEWEST_DICE,
    INGREDIENTS,
    MOST_DICE,
    MOST_FREE_REROLLS,
    PRINTED_DICE,
    PRINTED_REROLLS,
    REROLL_RULES,
    Rerolls,
)
from tabletop_balance.simulate.options import whole_number

__all__ = ["PRINTED_DICE", "odds", "odds_printout"]


def odds(
    cost: str, *, dice: int = PRINTED_DICE, reroll: str = "discard", reroll_cost: int = 1, free_rerolls: int = 0
) -> Fraction:
    """The chance to pay a cost such as `skull pumpkin` in one turn, playing for it as well as possible.

    Under `reroll="discard"`, the first `free_rerolls` cost nothing, and each later one `reroll_cost` dice.
    """
    name, rule = find_name(reroll, REROLL_RULES, "reroll rule"), _read_rule(reroll_cost, free_rerolls)
    if name != "discard":
        if rule != PRINTED_REROLLS:
            raise BalanceError(f'reroll_cost and free_rerolls belong to reroll="discard". Leave out reroll="{name}".')
        rule = REROLL_RULES[name]
    return dice_odds.odds(read_cost(cost), read_dice(dice), rule).chance


def odds_printout(
    cost: str | None, *, dice: int | str, reroll_cost: int | str, free_rerolls: int | str, roll: str | None, exact: bool
) -> str:
    """With no cost, the odds of every shape. With a roll, the best move too."""
    count, rule = read_dice(dice), _read_rule(reroll_cost, free_rerolls)
    if cost is None:
        if roll:
            raise BalanceError(
                '--roll needs a cost, as in: balance odds "skull pumpkin" --roll "skull bat bat crow ghost"'
            )
        return odds_text.all_shapes(count, rule, exact=exact)
    wanted = read_cost(cost)
    chances = odds_text.one_cost(wanted, count, rule, exact=exact)
    if not roll:
        return chances
    return f"{chances}\n\n{odds_text.best_move(wanted, _read_roll(roll, count), rule, exact=exact)}"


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
    return _read_count("dice", typed, FEWEST_DICE, MOST_DICE)


def _read_rule(cost: object, free: object) -> Rerolls:
    return Rerolls(
        _read_count("reroll_cost", cost, 1, MOST_DICE),
        _read_count("free_rerolls", free, 0, MOST_FREE_REROLLS),
    )


def _read_count(name: str, typed: object, low: int, high: int) -> int:
    try:
        return whole_number(typed, low, high)
    except BalanceError as error:
        raise BalanceError(f"{name}: {error}") from None
