"""What `balance odds` prints."""

from collections.abc import Callable
from fractions import Fraction

from tabletop_balance.reports.render.columns import columns
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.games.voodoo import odds as dice_odds
from tabletop_balance.simulate.games.voodoo.costs import Cost, named
from tabletop_balance.simulate.games.voodoo.dice import PRINTED_REROLLS, REROLL_RULES, Rerolls

_RULES = {"discard": "printed rule", "none": "no reroll", "free": "two free rerolls"}
Format = Callable[[Fraction], str]


def _formats(exact: bool) -> tuple[Format, Format]:
    """For a chance, and for an amount."""
    if exact:
        return (lambda value: f"{value} = {float(value):.2%}"), (lambda value: f"{value} = {float(value):.2f}")
    return (lambda value: f"{float(value):.2%}"), (lambda value: f"{float(value):.2f}")


def _compared(rule: Rerolls) -> dict[str, Rerolls]:
    """The rules to show, by name. The one that was asked for comes first."""
    usual = {name: REROLL_RULES[key] for key, name in _RULES.items()}
    return usual if rule == PRINTED_REROLLS else {"your rule": rule, **usual}


def _explained(rule: Rerolls) -> list[str]:
    if rule == PRINTED_REROLLS:
        return []
    free = {0: "", 1: "one free reroll, then "}.get(rule.free, f"{rule.free} free rerolls, then ")
    return [f"Your rule: {free}discard {_dice(rule.cost)} for each reroll, as long as a die remains."]


def _dice(count: int) -> str:
    return "one die" if count == 1 else f"{count} dice"


def _whose(rule: Rerolls) -> str:
    return "the printed rule" if rule == PRINTED_REROLLS else "your rule"


def one_cost(cost: Cost, dice: int, rule: Rerolls, *, exact: bool) -> str:
    chance, amount = _formats(exact)
    rows = []
    for name, each in _compared(rule).items():
        found = dice_odds.odds(cost, dice, each)
        spare = amount(found.spare_dice) if found.chance else "-"
        rows.append([name, chance(found.chance), amount(found.dice_left), spare])
    lines = [
        f"{cost}, with {dice} dice, playing for it as well as possible. These odds are exact.",
        *_explained(rule),
        columns(["", "chance", "dice left when rolling ends", "spare after paying"], rows),
    ]
    if cost.size > dice:
        lines.append(f"It takes {cost.size} dice, so {dice} can never pay it.")
    return "\n".join(lines)


def all_shapes(dice: int, rule: Rerolls, *, exact: bool) -> str:
    chance, amount = _formats(exact)
    rows = []
    for cost in dice_odds.shapes(dice):
        found = [dice_odds.odds(cost, dice, each) for each in _compared(rule).values()]
        rows.append([cost.shape, *(chance(each.chance) for each in found), amount(found[0].dice_left)])
    heading = f"Exact chances with {dice} dice. Letters are different ingredients; dice left are under {_whose(rule)}."
    return "\n".join([heading, *_explained(rule), columns(["cost", *_compared(rule), "dice left"], rows)])


def best_move(cost: Cost, roll: Cost, rule: Rerolls, *, exact: bool) -> str:
    chance, _ = _formats(exact)
    move = dice_odds.best_move(cost, roll.counts, rule)
    if move.rerolled:
        keep = listing(named(move.keep)) or "nothing"
        then = f"The chance is then {chance(move.chance)}."
        discard = f"discard {_dice(move.discarded)}, " if move.discarded else ""
        advice = f"Keep {keep}, {discard}and reroll the other {move.rerolled}. {then}"
    else:
        advice = "Stop: the cost is paid." if move.chance else "Stop: too few dice would be left to pay it."
    unused = ", with no free reroll used yet" if rule.free else ""
    return f"Showing {roll}, under {_whose(rule)}{unused}:\n{advice}"
