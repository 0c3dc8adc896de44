"""What `balance odds` prints."""

from collections.abc import Callable
from fractions import Fraction

from tabletop_balance.reports.render.columns import columns
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.games.voodoo import odds as dice_odds
from tabletop_balance.simulate.games.voodoo.costs import Cost, named

_RULES = {"discard": "printed rule", "none": "no reroll", "free": "two free rerolls"}
Format = Callable[[Fraction], str]


def _formats(exact: bool) -> tuple[Format, Format]:
    """For a chance, and for an amount."""
    if exact:
        return (lambda value: f"{value} = {float(value):.2%}"), (lambda value: f"{value} = {float(value):.2f}")
    return (lambda value: f"{float(value):.2%}"), (lambda value: f"{float(value):.2f}")


def one_cost(cost: Cost, dice: int, *, exact: bool) -> str:
    chance, amount = _formats(exact)
    rows = []
    for rule, name in _RULES.items():
        found = dice_odds.odds(cost, dice, rule)
        spare = amount(found.spare_dice) if found.chance else "-"
        rows.append([name, chance(found.chance), amount(found.dice_left), spare])
    lines = [
        f"{cost}, with {dice} dice, playing for it as well as possible. These odds are exact.",
        columns(["", "chance", "dice left when rolling ends", "spare after paying"], rows),
    ]
    if cost.size > dice:
        lines.append(f"It takes {cost.size} dice, so {dice} can never pay it.")
    return "\n".join(lines)


def all_shapes(dice: int, *, exact: bool) -> str:
    chance, amount = _formats(exact)
    rows = []
    for cost in dice_odds.shapes(dice):
        found = {rule: dice_odds.odds(cost, dice, rule) for rule in _RULES}
        rows.append([cost.shape, *(chance(each.chance) for each in found.values()), amount(found["discard"].dice_left)])
    heading = (
        f"Exact chances with {dice} dice. Letters are different ingredients; dice left are under the printed rule."
    )
    return f"{heading}\n{columns(['cost', *_RULES.values(), 'dice left'], rows)}"


def best_move(cost: Cost, roll: Cost, *, exact: bool) -> str:
    chance, _ = _formats(exact)
    move = dice_odds.best_move(cost, roll.counts, "discard")
    if move.rerolled:
        keep = listing(named(move.keep)) or "nothing"
        then = f"The chance is then {chance(move.chance)}."
        advice = f"Keep {keep}, discard one die, and reroll the other {move.rerolled}. {then}"
    else:
        advice = "Stop: the cost is paid." if move.chance else "Stop: too few dice would be left to pay it."
    return f"Showing {roll}, under the printed rule:\n{advice}"
