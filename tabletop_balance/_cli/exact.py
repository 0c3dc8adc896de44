"""The commands that calculate instead of simulating: odds and solve."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import click

from tabletop_balance._api.odds import read_cost, read_dice
from tabletop_balance._cli.flags import given, with_flags
from tabletop_balance.reports.render.columns import columns
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.games.voodoo import odds as dice_odds
from tabletop_balance.simulate.games.voodoo.costs import Cost, named

_RULES = {"discard": "printed rule", "none": "no reroll", "free": "two free rerolls"}
Format = Callable[[Fraction], str]


@click.command()
@click.argument("cost", nargs=-1)
@click.option("--dice", default=str(dice_odds.PRINTED_DICE), metavar="N", help="From 2 to 8. Default: 5.")
@click.option(
    "--roll", metavar="DICE", help='What the dice show, such as "skull bat bat crow ghost". Prints the best move.'
)
@click.option("--exact", is_flag=True, help="Print fractions.")
def odds(cost: tuple[str, ...], dice: str, roll: str | None, exact: bool) -> None:
    """Exact odds of paying a Vudù cost, such as "skull pumpkin".

    With no cost, prints the table of all cost shapes.
    """
    count = read_dice(dice)
    chance: Format = (lambda value: f"{value} = {float(value):.2%}") if exact else (lambda value: f"{float(value):.2%}")
    amount: Format = (lambda value: f"{value} = {float(value):.2f}") if exact else (lambda value: f"{float(value):.2f}")
    if not cost:
        if roll:
            raise BalanceError(
                '--roll needs a cost, as in: balance odds "skull pumpkin" --roll "skull bat bat crow ghost"'
            )
        click.echo(_all_shapes(count, chance, amount))
        return
    wanted = read_cost(" ".join(cost))
    moves = list(_best_moves(wanted, roll, count, chance)) if roll else []
    rows = []
    for rule, name in _RULES.items():
        found = dice_odds.odds(wanted, count, rule)
        rows.append(
            [name, chance(found.chance), amount(found.dice_left), amount(found.spare_dice) if found.chance else "-"]
        )
    click.echo(f"{wanted}, with {count} dice, playing for it as well as possible. These odds are exact.")
    click.echo(columns(["", "chance", "dice left when rolling ends", "spare after paying"], rows))
    if wanted.size > count:
        click.echo(f"It takes {wanted.size} dice, so {count} can never pay it.")
    for line in moves:
        click.echo(line)


def _all_shapes(dice: int, chance: Format, amount: Format) -> str:
    rows = []
    for cost in dice_odds.shapes(dice):
        found = {rule: dice_odds.odds(cost, dice, rule) for rule in _RULES}
        rows.append([cost.shape, *(chance(each.chance) for each in found.values()), amount(found["discard"].dice_left)])
    heading = (
        f"Exact chances with {dice} dice. Letters are different ingredients; dice left are under the printed rule."
    )
    return f"{heading}\n{columns(['cost', *_RULES.values(), 'dice left'], rows)}"


def _best_moves(cost: Cost, typed: str, dice: int, chance: Format) -> Iterator[str]:
    try:
        roll = read_cost(typed)
    except BalanceError as error:
        raise BalanceError(f"--roll: {error}") from None
    if roll.stars or roll.size > dice:
        raise BalanceError(
            f"--roll: name the ingredient on each die in play, at most {dice} of them. Change --dice for more."
        )
    move = dice_odds.best_move(cost, roll.counts, "discard")
    yield f"\nShowing {roll}, under the printed rule:"
    if move.rerolled:
        keep = listing(named(move.keep)) or "nothing"
        then = f"The chance is then {chance(move.chance)}."
        yield f"Keep {keep}, discard one die, and reroll the other {move.rerolled}. {then}"
    else:
        yield "Stop: the cost is paid." if move.chance else "Stop: too few dice would be left to pay it."


@click.command()
@with_flags("players mode survivor killer set")
def solve(**flags: Any) -> None:
    """Find optimal play for a round of the card game.

    Also measures exactly how much a best response gains against it, and against other strategies.
    """
    from tabletop_balance._api.solve import OPTIMAL, solved_rows
    from tabletop_balance._study.study import Study

    study = Study().updated(**given(flags))
    others = []
    for row in solved_rows(study):
        if row["survivor"] == row["killer"] == OPTIMAL:
            click.echo("\n".join(_advice(row)) + "\n")
        else:
            others.append(row)
    click.echo(_exploits(others))


def _cubes(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}"


def _advice(row: dict[str, Any]) -> Iterator[str]:
    yield f"Optimal play with {row['players']} players, {row['mode']} mode"
    if row["ignores_killing"]:
        yield "  At a table this large, it plays as if there were no cube for a killing."
    if math.isnan(row["killer_cubes"]):
        yield "  Not measured: with the killing cube, this table has too many positions."
        return

    def by_turn(name: str) -> str:
        chances = (row[f"{name}.turn{turn}"] for turn in (1, 2, 3))
        return listing(
            f"{chance:.0%} on turn {turn}" for turn, chance in enumerate(chances, 1) if not math.isnan(chance)
        )

    if not math.isnan(row["preferred_played.turn1"]):
        yield f"  Survivors: while you hold your preferred card, play it {by_turn('preferred_played')}."
        yield f"  Killer: attack a preferred card that is still held {by_turn('preferred_attacked')}."
    elif row["mode"] == "basic":
        yield "  Nobody has a preferred card and all cards come back, so everyone picks evenly at random."
    else:
        yield "  Nobody has a preferred card. The killer favours cards that many hold, and survivors avoid those."
    yield f"  The killer takes {row['killer_cubes']:.2f} cubes a round, and a survivor {row['survivor_cubes']:.2f}."
    killer, survivor = (f"{row[f'{role}_gain']:.4f}" for role in ("killer", "survivor"))
    yield f"  A best response would gain {killer} cubes a round as the killer, and {survivor} as a survivor."


def _exploits(rows: Sequence[dict[str, Any]]) -> str:
    names = ("mode", "players", "survivor", "killer")
    figures = ("killer_cubes", "survivor_cubes", "killer_gain", "survivor_gain")
    cells = [[*(str(row[name]) for name in names), *(_cubes(row[name]) for name in figures)] for row in rows]
    header = [*names, "killer takes", "survivor banks", "killer could gain", "survivor could gain"]
    unmeasured = "\nA dash means too many positions to measure." * any(math.isnan(row["killer_gain"]) for row in rows)
    return f"How exploitable other play is, in cubes a round\n{columns(header, cells)}{unmeasured}" if rows else ""


COMMANDS = [odds, solve]
